//! Doacross loops. Counts and indices are never negative, so the `long` and `unsigned long long` forms are the same.

use core::arch::naked_asm;
use core::ffi::c_void;

use super::loops::{at_run_time, begin_with, clauses, scheduled};
use crate::team::thread::current;
use crate::workshare::Policy::{Guided, Monotonic, Static};
use crate::workshare::space::Space;
use crate::workshare::{Clauses, Loop};

/// The outermost loop's iterations, and `others` with the whole nest's counts added.
///
/// # Safety
/// `counts` must point to `depth` numbers.
unsafe fn nest(depth: u32, counts: *const u64, others: Clauses<'_>) -> (Space, Clauses<'_>) {
    // SAFETY: the caller's promise.
    let doacross = unsafe { super::items(counts, depth as usize) };
    (Space::up_to(doacross.first().copied().unwrap_or(0)), Clauses { doacross, ..others })
}

entry_points! {
    fn GOMP_loop_doacross_static_start | GOMP_loop_ull_doacross_static_start(
        depth: u32, counts: *const u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        // SAFETY: the ABI.
        let (space, clauses) = unsafe { nest(depth, counts, Clauses::default()) };
        begin_with(Loop::new(space, Static, chunk), clauses, Some((first, bound)))
    }

    fn GOMP_loop_doacross_dynamic_start | GOMP_loop_ull_doacross_dynamic_start(
        depth: u32, counts: *const u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        // SAFETY: the ABI.
        let (space, clauses) = unsafe { nest(depth, counts, Clauses::default()) };
        begin_with(Loop::new(space, Monotonic, chunk), clauses, Some((first, bound)))
    }

    fn GOMP_loop_doacross_guided_start | GOMP_loop_ull_doacross_guided_start(
        depth: u32, counts: *const u64, chunk: u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        // SAFETY: the ABI.
        let (space, clauses) = unsafe { nest(depth, counts, Clauses::default()) };
        begin_with(Loop::new(space, Guided, chunk), clauses, Some((first, bound)))
    }

    fn GOMP_loop_doacross_runtime_start | GOMP_loop_ull_doacross_runtime_start(
        depth: u32, counts: *const u64, first: &mut u64, bound: &mut u64,
    ) -> bool {
        // SAFETY: the ABI.
        let (space, clauses) = unsafe { nest(depth, counts, Clauses::default()) };
        begin_with(at_run_time(space, Monotonic), clauses, Some((first, bound)))
    }

    fn GOMP_loop_doacross_start | GOMP_loop_ull_doacross_start(
        depth: u32, counts: *const u64, schedule: i64, chunk: u64, first: Option<&mut u64>, bound: Option<&mut u64>,
        reductions: *mut usize, scratch: Option<&mut *mut c_void>,
    ) -> bool {
        // SAFETY: the ABI.
        let (space, clauses) = unsafe { nest(depth, counts, clauses(reductions, scratch)) };
        begin_with(scheduled(space, schedule, chunk), clauses, first.zip(bound))
    }

    fn GOMP_doacross_post | GOMP_doacross_ull_post(indices: *const u64) {
        // SAFETY: the ABI: there is an index for each loop of the nest.
        current().post_iteration(|depth| unsafe { *indices.add(depth) });
    }
}

const REGISTER_ARGUMENTS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };

unsafe extern "C" fn wait(registers: &[u64; REGISTER_ARGUMENTS], stack: *const u64) {
    // SAFETY: the ABI: there is an argument for each loop of the nest.
    let on_stack = |depth: usize| unsafe { *stack.add(depth - REGISTER_ARGUMENTS) };
    current().await_iteration(|depth| registers.get(depth).copied().unwrap_or_else(|| on_stack(depth)));
    crate::traps::leave_if_trapped();
}

/// Stable Rust cannot define a variadic function, so this stores the argument registers and passes them to [`wait`].
macro_rules! variadic_wait {
    ($name:ident) => {
        #[allow(non_snake_case)]
        #[unsafe(naked)]
        #[cfg_attr(standalone, unsafe(no_mangle))]
        unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!(
                ".cfi_startproc",
                "push rax; push r9; push r8; push rcx; push rdx; push rsi; push rdi",
                ".cfi_def_cfa_offset 64",
                "mov rdi, rsp",
                "lea rsi, [rsp + 64]",
                "call {wait}",
                "add rsp, 56",
                ".cfi_def_cfa_offset 8",
                "ret",
                ".cfi_endproc",
                wait = sym wait,
            );
            #[cfg(target_arch = "aarch64")]
            naked_asm!(
                ".cfi_startproc",
                "stp x29, x30, [sp, -80]!",
                ".cfi_def_cfa_offset 80; .cfi_offset x29, -80; .cfi_offset x30, -72",
                "mov x29, sp",
                "stp x0, x1, [sp, 16]",
                "stp x2, x3, [sp, 32]",
                "stp x4, x5, [sp, 48]",
                "stp x6, x7, [sp, 64]",
                "add x0, sp, 16",
                "add x1, sp, 80",
                "bl {wait}",
                "ldp x29, x30, [sp], 80",
                ".cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30",
                "ret",
                ".cfi_endproc",
                wait = sym wait,
            );
        }
    };
}

variadic_wait!(GOMP_doacross_wait);
variadic_wait!(GOMP_doacross_ull_wait);

pub(super) fn lookup_variadic(name: &str) -> Option<*const ()> {
    match name {
        "GOMP_doacross_wait" => Some(GOMP_doacross_wait as *const ()),
        "GOMP_doacross_ull_wait" => Some(GOMP_doacross_ull_wait as *const ()),
        _ => None,
    }
}
