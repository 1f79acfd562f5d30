//! What a module leaves behind, and what the process may do while LLVM is at work.

use std::sync::atomic::{AtomicBool, Ordering};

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

/// Compiles `source` with LLVM again and again, and gives how much the heap grows by in a round.
fn heap_growth_of(source: &str, expected_error: &str) -> usize {
    let heap_after = |rounds| {
        for _ in 0..rounds {
            let error = Compiler::new().backend(Backend::Llvm).compile(source).err().unwrap().to_string();
            assert!(error.contains(expected_error), "{error}");
        }
        unsafe { libc::mallinfo2() }.uordblks
    };
    let before = heap_after(100);
    heap_after(200).saturating_sub(before) / 200
}

#[test]
fn llvm_ir_that_llvm_cannot_compile_leaves_memory_flat() {
    let source = "define [9 x i64] @f(i64 %n) {
        %nine = musttail call [9 x i64] @f(i64 %n)
        ret [9 x i64] %nine
    }";
    if is_alone() {
        let growth = heap_growth_of(source, "'f' must make a tail call, but its results do not fit in registers");
        assert!(growth < 100, "{growth} bytes");
    }
}

#[test]
fn a_fatal_error_of_llvm_frees_the_module() {
    if is_alone() {
        unsafe { std::env::set_var("SKEWER_LLVM_PASSES", "trigger-verifier-error,verify") };
        let data = "x".repeat(200);
        let globals: String = (0..500).map(|number| format!("@g{number} = global [200 x i8] c\"{data}\"\n")).collect();
        let growth = heap_growth_of(&format!("{globals}define void @f() {{ ret void }}"), "Broken module found");
        assert!(growth < 50_000, "{growth} bytes");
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
fn a_child_that_is_forked_while_other_threads_compile_and_trap_can_do_both() {
    fn compile_and_trap() -> bool {
        let source = "func.func @f(%n: i64) -> i64 {\n%q = arith.divsi %n, %n : i64\nreturn %q : i64\n}";
        let module = Compiler::new().compile(source).unwrap();
        let traps = |_| unsafe { module.function::<fn(i64) -> i64>("f").unwrap().call(0) }.is_err();
        (0..20).all(traps) && call(&module, 5) == 1
    }
    if !is_alone() {
        return;
    }
    assert!(compile_and_trap());
    let is_done = AtomicBool::new(false);
    let statuses: Vec<_> = std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    assert!(compile_and_trap());
                }
            });
        }
        let status_of_a_child = |_| unsafe {
            let (child, mut status) = (libc::fork(), -1);
            if child == 0 {
                libc::alarm(20);
                libc::_exit((!compile_and_trap()).into());
            }
            libc::waitpid(child, &mut status, 0);
            status
        };
        let statuses = (0..200).map(status_of_a_child).take_while(|&status| status == 0).collect();
        is_done.store(true, Ordering::Relaxed);
        statuses
    });
    assert_eq!(statuses.len(), 200);
}

#[test]
fn the_process_may_exit_during_a_promotion() {
    if is_alone() {
        let _module = busy_module();
        std::process::exit(0);
    }
}

#[test]
fn an_exit_handler_that_is_older_than_a_module_does_not_start_llvm() {
    static MODULE: std::sync::OnceLock<Module> = std::sync::OnceLock::new();
    extern "C" fn late() {
        let module = MODULE.get().unwrap();
        assert!((0..100).all(|n| call(module, n) == 7 * n));
        module.wait_for_promotions();
        assert!(module.promotions().iter().all(|promotion| !promotion.has_moved));
    }
    if is_alone() {
        unsafe { libc::atexit(late) };
        MODULE.set(counting(&Compiler::new().swap_at_random(0), 7)).unwrap();
    }
}

#[test]
fn a_module_runs_the_exit_handlers_that_another_registered_from_its_code() {
    static RUNS: AtomicBool = AtomicBool::new(false);
    extern "C" fn note() {
        RUNS.store(true, Ordering::Relaxed);
    }
    let source = "llvm.func @note()\nllvm.func @handler() {\nllvm.call @note() : () -> ()\nllvm.return\n}";
    let owner = Compiler::new().symbol("note", note as *const ()).compile(source).unwrap();
    let other = crate::compile(
        "llvm.func @atexit(!llvm.ptr) -> i32
        llvm.func @register(%handler: !llvm.ptr) {
          llvm.call @atexit(%handler) : (!llvm.ptr) -> i32
          llvm.return
        }",
    );
    let register = other.function::<fn(*const u8)>("register").unwrap();
    unsafe { register.call(owner.address("handler").unwrap().as_ptr().cast_const().cast::<u8>()) }.unwrap();
    drop(owner);
    assert!(RUNS.load(Ordering::Relaxed));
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
