//! Calls a C function whose arguments are known only at run time.

use std::arch::asm;

use smallvec::SmallVec;

const INTEGER_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };

/// Arguments of at most 64 bits, where both targets pass them: in the next register of their kind, or else in the
/// next word of the stack.
#[derive(Default)]
pub struct Frame {
    integers: SmallVec<[u64; 8]>,
    floats: SmallVec<[u64; 8]>,
    stack: SmallVec<[u64; 32]>,
    /// The descriptors that are passed by address, if they are.
    descriptors: Option<Vec<Vec<u64>>>,
}

impl Frame {
    pub(super) fn new(descriptors_by_address: bool) -> Self {
        Self { descriptors: descriptors_by_address.then(Vec::new), ..Self::default() }
    }

    pub(super) fn push_integer(&mut self, bits: u64) {
        if self.integers.len() < INTEGER_REGISTERS { self.integers.push(bits) } else { self.stack.push(bits) }
    }

    pub(super) fn push_float(&mut self, bits: u64) {
        if self.floats.len() < 8 { self.floats.push(bits) } else { self.stack.push(bits) }
    }

    pub(super) fn push_descriptor(&mut self, words: impl Iterator<Item = u64>) {
        let Some(descriptors) = &mut self.descriptors else { return words.for_each(|word| self.push_integer(word)) };
        descriptors.push(words.collect());
        let address = descriptors[descriptors.len() - 1].as_ptr() as u64;
        self.push_integer(address);
    }

    /// Gives the first integer and the first float result register.
    ///
    /// # Safety
    /// `function` is a C function that is sound to call with these arguments.
    pub(super) unsafe fn call(mut self, function: usize) -> [u64; 2] {
        self.integers.resize(8, 0);
        self.floats.resize(8, 0);
        // The stack stays aligned to two words.
        self.stack.resize(self.stack.len().next_multiple_of(2), 0);
        let [integers, floats] = [&self.integers, &self.floats].map(|all| std::array::from_fn(|at| all[at]));
        // SAFETY: the caller's promise.
        unsafe { enter(function, &integers, &floats, &self.stack) }
    }
}

/// To an unwinder the stack ends here, so neither an exception nor `pthread_exit` goes on into Rust's frames. That holds
/// only in a function with nothing to drop, since the unwinder would resume from its clean-up code.
///
/// # Safety
/// As for [`Frame::call`].
#[inline(never)]
unsafe fn enter(function: usize, integers: &[u64; 8], floats: &[u64; 8], stack: &[u64]) -> [u64; 2] {
    let (integer, float): (u64, u64);
    // SAFETY: the caller's promise. The stack pointer is restored from a register that the callee keeps.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            ".cfi_remember_state",
            ".cfi_undefined rip",
            "mov r12, rsp",
            "2: sub rax, 1",
            "jb 3f",
            "push qword ptr [r10 + 8 * rax]",
            "jmp 2b",
            "3: mov eax, 8",
            "call r11",
            "mov rsp, r12",
            ".cfi_restore_state",
            inout("rax") stack.len() as u64 => integer, in("r10") stack.as_ptr(), in("r11") function, out("r12") _,
            in("rdi") integers[0], in("rsi") integers[1], in("rdx") integers[2], in("rcx") integers[3],
            in("r8") integers[4], in("r9") integers[5],
            inout("xmm0") floats[0] => float, in("xmm1") floats[1], in("xmm2") floats[2], in("xmm3") floats[3],
            in("xmm4") floats[4], in("xmm5") floats[5], in("xmm6") floats[6], in("xmm7") floats[7],
            clobber_abi("C"),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            ".cfi_remember_state",
            ".cfi_undefined x30",
            "mov x20, sp",
            "2: cmp x10, x9",
            "b.eq 3f",
            "ldp x12, x13, [x10, -16]!",
            "stp x12, x13, [sp, -16]!",
            "b 2b",
            "3: blr x11",
            "mov sp, x20",
            ".cfi_restore_state",
            in("x9") stack.as_ptr(), in("x10") stack.as_ptr_range().end, in("x11") function, out("x20") _,
            inout("x0") integers[0] => integer, in("x1") integers[1], in("x2") integers[2], in("x3") integers[3],
            in("x4") integers[4], in("x5") integers[5], in("x6") integers[6], in("x7") integers[7],
            inout("v0") floats[0] => float, in("v1") floats[1], in("v2") floats[2], in("v3") floats[3],
            in("v4") floats[4], in("v5") floats[5], in("v6") floats[6], in("v7") floats[7],
            clobber_abi("C"),
        );
    }
    [integer, float]
}

/// Calls `function` with integers and pointers, as the start of a program does: nothing unwinds past this call. Gives
/// the first integer and the first float result register.
///
/// # Safety
/// `function` is a C function that is sound to call with these arguments.
#[doc(hidden)]
pub unsafe fn call_outermost(function: usize, words: &[usize]) -> [u64; 2] {
    let mut frame = Frame::default();
    for &word in words {
        frame.push_integer(word as u64);
    }
    // SAFETY: the caller's promise.
    unsafe { frame.call(function) }
}
