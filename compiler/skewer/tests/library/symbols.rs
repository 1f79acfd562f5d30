//! What a module takes from its host.

use std::sync::atomic::{AtomicI64, Ordering};

use skewer::{Compiler, OpenMp};

use crate::compile;

#[test]
fn host_functions_and_data_are_symbols() {
    extern "C" fn triple(value: i64) -> i64 {
        3 * value
    }
    static SEED: i64 = 14;
    let source = "llvm.mlir.global external constant @seed() : i64
        llvm.func @triple(i64) -> i64
        llvm.func @f() -> i64 {
          %address = llvm.mlir.addressof @seed : !llvm.ptr
          %seed = llvm.load %address : !llvm.ptr -> i64
          %result = llvm.call @triple(%seed) : (i64) -> i64
          llvm.return %result : i64
        }";
    let compiler = Compiler::new().symbol("triple", triple as *const ());
    assert_eq!(compiler.compile(source).unwrap_err().to_string(), "<source>:1:1: error: unresolved symbol 'seed'");
    let module = compiler.symbol("seed", (&raw const SEED).cast()).compile(source).unwrap();
    assert_eq!(unsafe { module.function::<fn() -> i64>("f").unwrap().call() }.unwrap(), 42);
}

#[test]
fn constructors_run_at_the_first_call_and_destructors_on_drop() {
    static LOG: AtomicI64 = AtomicI64::new(0);
    extern "C" fn note(digit: i64) {
        LOG.store(LOG.load(Ordering::SeqCst) * 10 + digit, Ordering::SeqCst);
    }
    let function = |digit: i32| {
        format!(
            "ssa.func external @f{digit}() {{\n%d = ssa.constant {digit} : i64\nssa.call @note(%d) : (i64) -> ()\nssa.return\n}}\n"
        )
    };
    let source = (1..=5).map(function).collect::<String>()
        + "ssa.func external @note(i64)
           ssa.constructor @f2 {priority = 1000 : i64}
           ssa.constructor @f1 {priority = 200 : i64}
           ssa.constructor @f5 {priority = 200 : i64, at_exit}
           ssa.constructor @f4 {priority = 1000 : i64, at_exit}";
    let module = Compiler::new().symbol("note", note as *const ()).compile(&source).unwrap();
    assert_eq!(LOG.load(Ordering::SeqCst), 0);
    for _ in 0..2 {
        unsafe { module.function::<fn()>("f3").unwrap().call() }.unwrap();
    }
    drop(module);
    assert_eq!(LOG.load(Ordering::SeqCst), 123345);
}

#[test]
fn exit_handlers_run_once_and_before_the_destructors() {
    static LOG: AtomicI64 = AtomicI64::new(0);
    extern "C" fn note(digit: i64) {
        LOG.store(LOG.load(Ordering::SeqCst) * 10 + digit, Ordering::SeqCst);
    }
    let function = |digit: i32| {
        format!(
            "ssa.func internal @f{digit}() {{\n%d = ssa.constant {digit} : i64\nssa.call @note(%d) : (i64) -> ()\nssa.return\n}}\n"
        )
    };
    let source = (1..=3).map(function).collect::<String>()
        + "ssa.func external @note(i64)
           ssa.constructor @f3 {priority = 200 : i64, at_exit}
           llvm.mlir.global external @__dso_handle() : i8
           func.func private @atexit(!ssa.ptr) -> i32
           func.func private @__cxa_atexit(!ssa.ptr, !ssa.ptr, !ssa.ptr) -> i32
           func.func @register() {
             %first = ssa.address_of @f1
             %second = ssa.address_of @f2
             %owner = ssa.address_of @__dso_handle
             %0 = call @atexit(%second) : (!ssa.ptr) -> i32
             %1 = call @__cxa_atexit(%first, %owner, %owner) : (!ssa.ptr, !ssa.ptr, !ssa.ptr) -> i32
             return
           }";
    let compiler = Compiler::new().symbol("note", note as *const ());
    let [finished, dropped] = [(); 2].map(|()| compiler.compile(&source).unwrap());
    for module in [&finished, &dropped] {
        unsafe { module.function::<fn()>("register").unwrap().call() }.unwrap();
    }
    finished.finish();
    assert_eq!(LOG.load(Ordering::SeqCst), 123);
    drop(finished);
    assert_eq!(LOG.load(Ordering::SeqCst), 123);
    drop(dropped);
    assert_eq!(LOG.load(Ordering::SeqCst), 123123);
}

#[test]
fn each_thread_has_its_own_thread_locals() {
    let module = compile(
        "llvm.mlir.global internal thread_local @count(40 : i64) : i64
         llvm.func @next() -> i64 {
           %address = llvm.mlir.addressof @count : !llvm.ptr
           %one = llvm.mlir.constant(1 : i64) : i64
           %old = llvm.load %address : !llvm.ptr -> i64
           %new = llvm.add %old, %one : i64
           llvm.store %new, %address : i64, !llvm.ptr
           llvm.return %new : i64
         }",
    );
    let function = module.function::<fn() -> i64>("next").unwrap();
    let next = || unsafe { function.call() }.unwrap();
    assert_eq!(next(), 41);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| [next(), next()]).join().unwrap()), [41, 42]);
    assert_eq!(next(), 42);
}

#[test]
fn the_process_can_supply_the_openmp_runtime() {
    let source = "func.func private @omp_get_max_threads() -> i32
        func.func @f() -> i32 {
          %count = call @omp_get_max_threads() : () -> i32
          return %count : i32
        }";
    let threads = |runtime: OpenMp| {
        let module = Compiler::new().openmp(runtime).compile(source)?;
        unsafe { module.function::<fn() -> i32>("f")?.call() }
    };
    assert!(threads(OpenMp::Process).unwrap_err().to_string().contains("unresolved symbol 'omp_get_max_threads'"));

    let path = format!("/usr/lib/{}-linux-gnu/libgomp.so.1", std::env::consts::ARCH);
    let gomp = unsafe { libloading::os::unix::Library::open(Some(&path), libc::RTLD_NOW | libc::RTLD_GLOBAL) }.unwrap();
    unsafe { gomp.get::<extern "C" fn(i32)>(b"omp_set_num_threads") }.unwrap()(1234);
    assert_eq!(threads(OpenMp::Process).unwrap(), 1234);
    assert_ne!(threads(OpenMp::Builtin).unwrap(), 1234);
}

#[test]
fn the_perf_map_names_each_function() {
    let module = Compiler::new().perf_map(true).compile(crate::AXPY).unwrap();
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let start = format!("{:x} ", unsafe { module.address("axpy") }.unwrap().addr());
    assert!(map.lines().any(|line| line.starts_with(&start) && line.ends_with(" axpy")), "{map}");
}

#[test]
fn a_target_leaves_the_back_end_as_it_was_chosen() {
    let target = || skewer::Target::new("aarch64-unknown-linux-gnu", None).unwrap();
    let object = |compiler: Compiler| compiler.serial(true).emit(crate::AXPY, skewer::Emit::Object).unwrap().0;
    let of_llvm = object(Compiler::new().target(target()).backend(skewer::Backend::Llvm));
    assert_eq!(object(Compiler::new().backend(skewer::Backend::Llvm).target(target())), of_llvm);
    assert_ne!(object(Compiler::new().target(target())), of_llvm);
}
