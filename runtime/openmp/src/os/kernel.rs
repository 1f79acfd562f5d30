//! System calls, made directly.
//!
//! ISO C leaves names such as `read` and `syscall` to the program, so the C library's wrappers may not be there to
//! call. Going without them also leaves `errno` alone, and makes nothing a cancellation point.

use core::arch::asm;
use core::sync::atomic::AtomicU32;

/// A call's number on x86-64, and on aarch64.
#[derive(Clone, Copy)]
pub struct Call(pub usize, pub usize);

pub const READ: Call = Call(0, 63);
pub const WRITE: Call = Call(1, 64);
pub const CLOSE: Call = Call(3, 57);
pub const MAP: Call = Call(9, 222);
pub const UNMAP: Call = Call(11, 215);
pub const YIELD: Call = Call(24, 124);
pub const PROCESS_ID: Call = Call(39, 172);
pub const SYSTEM_NAME: Call = Call(63, 160);
pub const LOCK_MEMORY: Call = Call(149, 228);
pub const THREAD_ID: Call = Call(186, 178);
pub const FUTEX: Call = Call(202, 98);
pub const GET_AFFINITY: Call = Call(204, 123);
pub const EXIT_PROCESS: Call = Call(231, 94);
pub const OPEN_AT: Call = Call(257, 56);

/// The call's result, or its error number negated.
///
/// # Safety
/// The arguments must be what the call's manual page asks for.
#[inline]
pub unsafe fn call<const N: usize>(Call(x86_64, aarch64): Call, arguments: [usize; N]) -> isize {
    let [a, b, c, d, e, f] = core::array::from_fn(|place| arguments.get(place).copied().unwrap_or(0));
    let number = if cfg!(target_arch = "x86_64") { x86_64 } else { aarch64 };
    let result;
    // SAFETY: the kernel's calling convention, and the caller's promise.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!(
            "syscall",
            inlateout("rax") number => result,
            in("rdi") a, in("rsi") b, in("rdx") c, in("r10") d, in("r8") e, in("r9") f,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "svc 0",
            in("x8") number,
            inlateout("x0") a => result,
            in("x1") b, in("x2") c, in("x3") d, in("x4") e, in("x5") f,
            options(nostack),
        );
    }
    result
}

pub fn yield_cpu() {
    // SAFETY: it takes no argument.
    unsafe { call(YIELD, []) };
}

/// Laid out as `struct timespec`.
#[derive(Default)]
#[repr(C)]
pub struct Time {
    pub seconds: i64,
    pub nanoseconds: i64,
}

const FUTEX_WAIT_PRIVATE: usize = 128;
const FUTEX_WAKE_PRIVATE: usize = 129;

/// Sleeps unless `word` differs from `expected`. It may return early.
pub fn sleep_on(word: &AtomicU32, expected: u32, limit: Option<&Time>) {
    let limit = limit.map_or(0, |limit| &raw const *limit as usize);
    // SAFETY: the kernel only reads the word and the limit.
    unsafe { call(FUTEX, [word.as_ptr() as usize, FUTEX_WAIT_PRIVATE, expected as usize, limit]) };
}

/// Wakes up to `count` of the threads that sleep on `word`.
#[cold]
pub fn wake(word: &AtomicU32, count: i32) {
    // SAFETY: the kernel only uses the address.
    unsafe { call(FUTEX, [word.as_ptr() as usize, FUTEX_WAKE_PRIVATE, count as usize]) };
}

/// Gives `consume` the contents of a file, piece by piece. False if there is none at the path, which comes in parts.
pub fn read_pieces(path: &[&[u8]], consume: &mut dyn FnMut(&[u8])) -> bool {
    const CURRENT_FOLDER: usize = -100isize as usize;
    const READ_ONLY_AND_CLOSED_ON_EXEC: usize = 0o2000000;
    let mut block = [0u8; 1024];
    let mut room = block.iter_mut();
    for &byte in path.iter().copied().flatten().chain(&[0]) {
        let Some(place) = room.next() else { return false };
        *place = byte;
    }
    // SAFETY: the path ends in a NUL, the block has room for what is asked, and the descriptor is ours.
    unsafe {
        let file = call(OPEN_AT, [CURRENT_FOLDER, block.as_ptr() as usize, READ_ONLY_AND_CLOSED_ON_EXEC]);
        if file < 0 {
            return false;
        }
        while let count @ 1.. = call(READ, [file as usize, block.as_mut_ptr() as usize, block.len()]) {
            consume(block.get(..count as usize).unwrap_or_default());
        }
        call(CLOSE, [file as usize]);
    }
    true
}

/// Gives `visit` each line of a file, without allocating. Very long lines are skipped.
pub fn read_lines(path: &[&[u8]], visit: &mut dyn FnMut(&[u8])) {
    let (mut line, mut length) = ([0u8; 1024], 0);
    read_pieces(path, &mut |piece| {
        for &byte in piece {
            if byte == b'\n' {
                visit(line.get(..core::mem::take(&mut length)).unwrap_or_default());
                continue;
            }
            if let Some(place) = line.get_mut(length) {
                *place = byte;
            }
            length += 1;
        }
    });
}

pub const MONOTONIC_CLOCK: i32 = 1;

unsafe extern "C" {
    /// Only the C library can reach the kernel's fast clock.
    safe fn clock_gettime(clock: i32, time: &mut Time) -> i32;
}

/// The monotonic clock, in nanoseconds.
pub fn now() -> u64 {
    let mut time = Time::default();
    clock_gettime(MONOTONIC_CLOCK, &mut time);
    time.seconds as u64 * 1_000_000_000 + time.nanoseconds as u64
}
