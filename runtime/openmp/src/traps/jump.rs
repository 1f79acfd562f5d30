//! Calls a C function whose arguments are known only at run time, and comes back from it early.

use core::arch::naked_asm;
use core::cell::Cell;
use core::ffi::c_void;

/// A function, and arguments of at most 64 bits where the target's C convention has them.
pub struct Registers<'a> {
    /// The function's address.
    pub function: usize,
    /// On x86-64, only the first six count.
    pub integers: [u64; 8],
    /// The bits of the floats.
    pub floats: [u64; 8],
    /// An even number of words, so that the stack stays aligned.
    pub stack: &'a [u64],
}

impl Registers<'_> {
    pub(super) fn of_pointers(function: usize, [first, second]: [*mut c_void; 2]) -> Self {
        Self { function, integers: [first as u64, second as u64, 0, 0, 0, 0, 0, 0], floats: [0; 8], stack: &[] }
    }
}

/// Where [`resume`] goes on. [`enter`] fills it in.
#[derive(Default)]
#[repr(C)]
pub struct Target {
    stack_pointer: Cell<usize>,
    address: Cell<usize>,
}

impl Target {
    /// The address that the function would return to.
    pub fn address(&self) -> usize {
        self.address.get()
    }
}

#[repr(C)]
struct Results {
    integer: u64,
    float: u64,
}

/// Gives the first integer and the first float result register. To an unwinder the stack ends here, so neither an
/// exception nor `pthread_exit` goes on into Rust's frames.
///
/// # Safety
/// The function is sound to call with these arguments.
#[inline]
pub unsafe fn enter(registers: &Registers<'_>, target: &Target) -> [u64; 2] {
    let Registers { function, integers, floats, stack } = registers;
    // SAFETY: the caller's promise.
    let results = unsafe { call(*function, integers, floats, stack.as_ptr(), stack.len(), target) };
    [results.integer, results.float]
}

/// Saves every register that a callee keeps, since the frames that [`resume`] skips do not restore theirs.
#[unsafe(naked)]
unsafe extern "C" fn call(
    function: usize,
    integers: &[u64; 8],
    floats: &[u64; 8],
    stack: *const u64,
    words: usize,
    target: &Target,
) -> Results {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "push rbp; push rbx; push r12; push r13; push r14; push r15; push rax",
        "mov rbx, rsp",
        "lea rax, [rip + 4f]",
        "mov [r9], rbx",
        "mov [r9 + 8], rax",
        "2: sub r8, 1",
        "jb 3f",
        "push qword ptr [rcx + 8 * r8]",
        "jmp 2b",
        "3: mov r11, rdi",
        "movq xmm0, [rdx]; movq xmm1, [rdx + 8]; movq xmm2, [rdx + 16]; movq xmm3, [rdx + 24]",
        "movq xmm4, [rdx + 32]; movq xmm5, [rdx + 40]; movq xmm6, [rdx + 48]; movq xmm7, [rdx + 56]",
        "mov rdi, [rsi]; mov rdx, [rsi + 16]; mov rcx, [rsi + 24]; mov r8, [rsi + 32]; mov r9, [rsi + 40]",
        "mov rsi, [rsi + 8]",
        "mov eax, 8",
        "call r11",
        "4: mov rsp, rbx",
        "movq rdx, xmm0",
        "pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp",
        "ret",
        ".cfi_endproc",
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined x30",
        "stp x29, x30, [sp, -160]!",
        "mov x29, sp",
        "stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]",
        "stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]",
        "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]",
        "adr x9, 4f",
        "stp x29, x9, [x5]",
        "add x10, x3, x4, lsl 3",
        "2: cmp x10, x3",
        "b.eq 3f",
        "ldp x12, x13, [x10, -16]!",
        "stp x12, x13, [sp, -16]!",
        "b 2b",
        "3: mov x11, x0",
        "ldp d0, d1, [x2]; ldp d2, d3, [x2, 16]; ldp d4, d5, [x2, 32]; ldp d6, d7, [x2, 48]",
        "ldp x6, x7, [x1, 48]; ldp x4, x5, [x1, 32]; ldp x2, x3, [x1, 16]; ldp x0, x1, [x1]",
        "blr x11",
        "4: mov sp, x29",
        "fmov x1, d0",
        "ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]",
        "ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]",
        "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]",
        "ldp x29, x30, [sp], 160",
        "ret",
        ".cfi_endproc",
    );
}

/// Makes the [`enter`] that filled in `target` return, with any results.
///
/// # Safety
/// That call is still running, on this thread, and no frame since has anything to drop.
#[unsafe(naked)]
pub unsafe extern "C" fn resume(target: &Target) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov rbx, [rdi]", "jmp [rdi + 8]");
    #[cfg(target_arch = "aarch64")]
    naked_asm!("ldp x29, x30, [x0]", "ret");
}
