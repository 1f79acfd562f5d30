//! What a module leaves behind, and what the process may do while LLVM is at work.

use skewer::{Backend, Compiler, Level, Module};

use crate::is_alone;

fn status(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// The system still counts a thread for a moment after it has been joined.
fn threads_fall_to(count: u64) -> bool {
    (0..1000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        status("Threads:") == count
    })
}

/// `f(n)` is `number * n`.
fn counting(compiler: &Compiler, number: i64) -> Module {
    let source = format!(
        "func.func @f(%n: i64) -> i64 {{
           %zero = arith.constant 0 : i64
           %one = arith.constant 1 : i64
           %number = arith.constant {number} : i64
           %sum = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i64 : i64 {{
             %next = arith.addi %sum, %number : i64
             scf.yield %next : i64
           }}
           return %sum : i64
         }}"
    );
    compiler.compile(&source).unwrap()
}

fn call(module: &Module, n: i64) -> i64 {
    unsafe { module.function::<fn(i64) -> i64>("f").unwrap().call(n) }.unwrap()
}

fn rounds_leave_nothing(round: impl Fn(i64)) {
    let threads = status("Threads:");
    (0..1000).for_each(&round);
    let before = ["VmSize:", "VmRSS:"].map(status);
    (1000..11_000).for_each(&round);
    let after = ["VmSize:", "VmRSS:"].map(status);
    // A leak of 100 bytes a round would reach this limit.
    assert!((0..2).all(|kind| after[kind] < before[kind] + 1000), "from {before:?} KiB to {after:?}");
    assert!(threads_fall_to(threads));
}

fn trivial_round(backend: Backend, number: i64) {
    let source = format!("func.func @f{number}() -> i64 {{\n%n = arith.constant {number} : i64\nreturn %n : i64\n}}");
    let module = Compiler::new().backend(backend).level(Level::O1).compile(&source).unwrap();
    assert_eq!(unsafe { module.function::<fn() -> i64>(&format!("f{number}")).unwrap().call() }.unwrap(), number);
}

#[test]
fn ten_thousand_rounds_on_cranelift_leave_memory_flat() {
    if is_alone() {
        rounds_leave_nothing(|number| trivial_round(Backend::Cranelift, number));
    }
}

#[test]
fn ten_thousand_rounds_on_llvm_leave_memory_flat() {
    if is_alone() {
        rounds_leave_nothing(|number| trivial_round(Backend::Llvm, number));
    }
}

/// One round in 25 moves up, and many of those are dropped while LLVM is at work.
#[test]
fn ten_thousand_rounds_with_tiers_leave_memory_flat() {
    if is_alone() {
        rounds_leave_nothing(|number| {
            let compiler = Compiler::new().level(Level::O1);
            let compiler = if number % 25 == 0 { compiler.swap_at_random(number as u64) } else { compiler };
            assert_eq!(call(&counting(&compiler, number), 3), 3 * number);
        });
    }
}

/// A module that LLVM has just begun to work on, in the background.
fn busy_module() -> Module {
    let started = |seed| Some(counting(&Compiler::new().swap_at_random(seed), 7)).filter(|it| call(it, 2) == 14);
    (0..100).filter_map(started).find(Module::is_promoting).unwrap()
}

#[test]
fn a_child_that_is_forked_during_a_promotion_can_run_and_promote() {
    if !is_alone() {
        return;
    }
    for _ in 0..5 {
        let module = busy_module();
        let child = unsafe { libc::fork() };
        if child == 0 {
            unsafe { libc::alarm(60) };
        }
        let is_right = (0..100).all(|n| call(&module, n) == 7 * n);
        module.wait_for_promotions();
        let has_moved = module.promotions().iter().any(|promotion| promotion.has_moved);
        drop(module);
        if child == 0 {
            unsafe { libc::exit((!is_right || !has_moved).into()) };
        }
        let mut status = -1;
        unsafe { libc::waitpid(child, &mut status, 0) };
        assert_eq!((is_right, has_moved, status), (true, true, 0));
    }
}

#[test]
fn the_process_may_exit_during_a_promotion() {
    if is_alone() {
        let _module = busy_module();
        std::process::exit(0);
    }
}

#[test]
fn a_thread_with_a_small_stack_can_compile() {
    let depth = 100;
    let source = format!(
        "func.func @f(%c: i1, %m: memref<i64>, %n: i64) {{\n{}memref.store %n, %m[] : memref<i64>\n{}return\n}}",
        "scf.if %c {\n".repeat(depth),
        "}\n".repeat(depth)
    );
    let compile = move || {
        for backend in [Backend::Auto, Backend::Cranelift, Backend::Llvm] {
            Compiler::new().backend(backend).compile(&source).unwrap().signature("f").unwrap();
        }
        call(&counting(&Compiler::new().swap_at_random(1), 5), 4)
    };
    assert_eq!(std::thread::Builder::new().stack_size(64 << 10).spawn(compile).unwrap().join().unwrap(), 20);
}
