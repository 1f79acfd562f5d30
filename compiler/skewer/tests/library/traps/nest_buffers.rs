//! The buffers that the loop optimiser adds to a nest.

use std::cell::Cell;

use skewer::{Backend, Compiler, Module, TrapCode};

use super::{call, trap_of};

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    static FREED: Cell<usize> = const { Cell::new(0) };
}

fn count_with_signals_blocked(counter: &'static std::thread::LocalKey<Cell<usize>>) {
    let is_blocked = unsafe {
        let mut mask = std::mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), &mut mask);
        libc::sigismember(&mask, libc::SIGALRM) == 1
    };
    assert!(is_blocked, "a handler could jump out of the allocator");
    counter.set(counter.get() + 1);
}

extern "C" fn allocate(size: usize) -> *mut libc::c_void {
    count_with_signals_blocked(&ALLOCATED);
    unsafe { libc::malloc(size) }
}

extern "C" fn free(block: *mut libc::c_void) {
    count_with_signals_blocked(&FREED);
    unsafe { libc::free(block) }
}

/// `sum(divisor)` adds 1,600 quotients of 6, which the optimiser first puts in a buffer.
fn summing() -> [Module; 2] {
    let source = r#"memref.global "private" @cells : memref<40x40xi64> = dense<6>
        func.func @cells_address() -> memref<40x40xi64> {
          %cells = memref.get_global @cells : memref<40x40xi64>
          return %cells : memref<40x40xi64>
        }
        func.func @sum(%divisor: i64) -> i64 {
          %cells = memref.get_global @cells : memref<40x40xi64>
          %zero = arith.constant 0 : i64
          %total = affine.for %i = 0 to 40 iter_args(%outer = %zero) -> i64 {
            %row = affine.for %j = 0 to 40 iter_args(%sum = %outer) -> i64 {
              %cell = affine.load %cells[%i, %j] : memref<40x40xi64>
              %quotient = arith.divsi %cell, %divisor : i64
              %next = arith.addi %sum, %quotient : i64
              affine.yield %next : i64
            }
            affine.yield %row : i64
          }
          return %total : i64
        }"#;
    let counting = Compiler::new().symbol("malloc", allocate as *const ()).symbol("free", free as *const ());
    [counting.clone().backend(Backend::Cranelift), counting.swap_at_random(0)]
        .map(|compiler| compiler.ignore_cost(true).compile(source).unwrap())
}

#[test]
fn they_come_from_the_heap_once_traps_have_left_every_spare_taken_and_a_trap_then_frees_them() {
    fn trap_at_each_depth(module: &Module, depth: usize) {
        assert_eq!(trap_of(call(module, "sum", 0)).code, TrapCode::DivisionByZero);
        if depth > 0 {
            trap_at_each_depth(module, std::hint::black_box(depth - 1));
        }
        assert_eq!(call(module, "sum", 3).unwrap(), 3200);
    }
    for module in summing() {
        let before = ALLOCATED.get();
        (0..50).for_each(|_| trap_at_each_depth(&module, 0));
        assert_eq!(ALLOCATED.get(), before);
        trap_at_each_depth(&module, 50);
        assert!(ALLOCATED.get() > before);
        assert_eq!(FREED.get(), ALLOCATED.get());
    }
}
