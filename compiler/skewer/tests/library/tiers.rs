//! `Backend::Auto`: what moves up, and that no result shows it.

use std::sync::OnceLock;

use skewer::{Backend, Compiler, Error, In, InOut, Module, Owned};

pub fn source(flags: &str) -> String {
    include_str!("tiers.mlir").replace("FLAGS", flags)
}

pub fn moved(module: &Module) -> Vec<String> {
    module.wait_for_promotions();
    module.promotions().into_iter().filter(|it| it.has_moved).map(|it| it.function).collect()
}

pub fn scale(module: &Module, x: &mut [f32], by: f32) -> i64 {
    unsafe { module.function::<fn(InOut<f32>, f32) -> i64>("scale").unwrap().call(x, by) }.unwrap()
}

fn products(module: &Module) -> Vec<u32> {
    let numbers = |count: usize| (0..count).map(|at| ((at * 7919 % 1009) as f32 - 500.0) / 37.0).collect::<Vec<_>>();
    let (matrix, x, mut y) = (numbers(61 * 203), numbers(203), numbers(61));
    let function = module.function::<fn(In<f32>, In<f32>, InOut<f32>)>("products").unwrap();
    unsafe { function.call(&matrix, &x, &mut y) }.unwrap();
    y.into_iter().map(f32::to_bits).collect()
}

#[test]
fn a_hot_function_moves_up_with_its_state_and_cold_ones_stay() {
    let module = crate::compile(&source(""));
    products(&module);
    let (mut x, mut calls) = (vec![1.0; 1000], 0);
    while module.promotions().is_empty() {
        calls += 1;
        assert_eq!(scale(&module, &mut x, -1.0), calls);
    }
    assert_eq!(moved(&module), ["scale"]);
    assert_eq!(scale(&module, &mut x, 2.0), calls + 1);
    assert_eq!(x, vec![if calls % 2 == 0 { 2.0 } else { -2.0 }; 1000]);
}

#[test]
fn the_other_back_ends_have_no_tiers() {
    for backend in [Backend::Cranelift, Backend::Llvm] {
        let module = Compiler::new().backend(backend).swap_at_random(0).compile(&source("")).unwrap();
        assert_eq!((0..20).map(|_| scale(&module, &mut [1.0], 1.0)).last(), Some(20));
        assert!(moved(&module).is_empty());
    }
}

#[test]
fn both_tiers_give_the_same_bits_whatever_the_flags_allow() {
    let cases = [
        ("", "serial"),
        ("fastmath<contract>", "serial"),
        ("fastmath<contract>", "ignore-cost"),
        ("fastmath<reassoc,arcp>", "ignore-cost"),
        ("", "relaxed-math"),
        ("", "fast-math"),
    ];
    for (flags, option) in cases {
        let compiler = Compiler::new().set(option, "true").unwrap();
        let expected = products(&compiler.compile(&source(flags)).unwrap());
        let module = compiler.swap_at_random(0).compile(&source(flags)).unwrap();
        while moved(&module).is_empty() {
            assert_eq!(products(&module), expected, "{flags} {option}");
        }
        assert_eq!(products(&module), expected, "{flags} {option}");
    }
}

#[test]
fn code_that_has_moved_up_returns_buffers_and_traps() {
    let module = Compiler::new().swap_at_random(0).compile(&source("")).unwrap();
    let quotients = module.function::<fn(In<i64>, i64) -> Owned<i64>>("quotients").unwrap();
    for _ in 0..20 {
        assert_eq!(unsafe { quotients.call(&[7, -9, 100], 3) }.unwrap().as_slice(), Some(&[2, -3, 33][..]));
        let Err(Error::Trap(trap)) = (unsafe { quotients.call(&[1], 0) }) else { panic!("there is no trap") };
        assert_eq!((&*trap.message, &*trap.function), ("division by zero", "quotients"));
    }
    assert_eq!(moved(&module), ["quotients"]);
}

#[test]
fn a_trap_frees_no_buffer_that_only_a_cold_caller_keeps() {
    let module = Compiler::new().swap_at_random(0).compile(&source("")).unwrap();
    let keep = module.function::<fn(i64, i64) -> i64>("keep_and_divide").unwrap();
    for value in 0..20 {
        assert!(unsafe { keep.call(value, 0) }.is_err());
        assert_eq!(unsafe { module.function::<fn() -> i64>("take_kept").unwrap().call() }.unwrap(), value);
    }
    assert_eq!(moved(&module), ["filled"]);
}

/// A job makes LLVM's static objects, and may still use them when `exit` is called. The handler below stands for such a
/// job: it is older than those objects, so it would run after their destructors unless these were held back.
#[test]
fn exit_on_another_thread_destroys_nothing_of_llvm_before_the_worker_has_stopped() {
    extern "C" fn use_llvm() {
        let compile = || products(&Compiler::new().backend(Backend::Llvm).compile(&source("")).unwrap());
        if std::thread::spawn(compile).join().ok().as_ref() != EXPECTED.get() {
            unsafe { libc::_exit(1) };
        }
    }
    static EXPECTED: OnceLock<Vec<u32>> = OnceLock::new();
    if !crate::is_alone() {
        return;
    }
    // Freed memory is overwritten, so that a use of it shows.
    unsafe { libc::mallopt(libc::M_PERTURB, 0x5a) };
    let [first, second] = [(); 2].map(|()| crate::compile(&source("")));
    EXPECTED.set(products(&first)).unwrap();
    let start_a_job = |module: &Module| {
        let mut numbers = vec![1.0; 100_000];
        while !module.is_promoting() && module.promotions().is_empty() {
            scale(module, &mut numbers, 1.0);
        }
    };
    let exit_during_a_job = || {
        start_a_job(&first);
        unsafe { libc::atexit(use_llvm) };
        assert_eq!(moved(&first), ["scale"]);
        start_a_job(&second);
        std::process::exit(0)
    };
    std::thread::scope(|threads| threads.spawn(exit_during_a_job).join().unwrap())
}

#[test]
fn options_are_set_by_name() {
    let refusal = |option, value| Compiler::new().set(option, value).err().unwrap().to_string();
    assert_eq!(refusal("cache", "yes"), "cache is true or false, not 'yes'");
    assert_eq!(refusal("cash", "true"), "unknown option 'cash'");
    assert_eq!(refusal("backend", "gcc"), "unknown back end 'gcc'; the back ends are auto, cranelift and llvm");
}
