//! Traps are errors, on any thread, and leave nothing behind.

mod nest_buffers;

use std::num::NonZeroU16;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use skewer::{Backend, Compiler, Error, Level, Module, Owner, Source, TrapCode, TrapReport, Value, with_threads};

use crate::compile;

const SERIAL: (&str, &[&str]) =
    (include_str!("serial.mlir"), &["returned_tensor", "carried_tensor", "grown", "large_frame", "fused"]);
const PARALLEL: (&str, &[&str]) = (
    include_str!("parallel.mlir"),
    &[
        "barrier",
        "critical",
        "ordered",
        "doacross",
        "wavefronts",
        "tasks",
        "tasks_outside_a_region",
        "nested",
        "league",
        "nest",
        "locked_reduction",
    ],
);

/// Runs the test `name` in a process of its own. In that process, it gives `None`.
fn alone(name: &str) -> Option<Output> {
    const ALONE: &str = "SKEWER_TEST_ALONE";
    let mut child = Command::new(std::env::current_exe().unwrap());
    std::env::var_os(ALONE).is_none().then(|| child.args([name, "--nocapture"]).env(ALONE, "1").output().unwrap())
}

fn call(module: &Module, name: &str, argument: i64) -> skewer::Result<i64> {
    unsafe { module.function::<fn(i64) -> i64>(name).unwrap().call(argument) }
}

fn trap_of<T: std::fmt::Debug>(outcome: skewer::Result<T>) -> TrapReport {
    let Err(Error::Trap(report)) = outcome else { panic!("{outcome:?} is no trap") };
    *report
}

#[test]
fn each_kind_of_trap_has_its_code_and_place() {
    let source = r#"func.func @f(%which: i64) -> i64 {
      %index = arith.index_cast %which : i64 to index
      %smallest = arith.constant -9223372036854775808 : i64
      %quotient = arith.divsi %smallest, %which : i64
      %buffer = memref.alloc(%index) : memref<?xi64>
      %three = arith.constant 3 : index
      memref.store %quotient, %buffer[%three] : memref<?xi64>
      %nine = arith.constant 9 : i64
      %small = arith.cmpi slt, %which, %nine : i64
      cf.assert %small, "too large: \E2\88\9E, in function 'g'"
      %loaded = memref.load %buffer[%three] : memref<?xi64>
      memref.dealloc %buffer : memref<?xi64>
      return %loaded : i64
    }"#;
    for backend in [Backend::Cranelift, Backend::Llvm] {
        let compiler = Compiler::new().backend(backend).check_bounds(true);
        let module = compiler.compile(Source { name: "a:b.mlir", bytes: source.as_bytes() }).unwrap();
        for (argument, code, line) in [
            (0, TrapCode::DivisionByZero, 4),
            (-1, TrapCode::Overflow, 4),
            (1 << 59, TrapCode::OutOfMemory, 5),
            (2, TrapCode::OutOfBounds, 7),
            (9, TrapCode::Assertion, 10),
        ] {
            let TrapReport { code: found, position, function, .. } = trap_of(call(&module, "f", argument));
            assert_eq!((found, position.map(|at| at.line), &*function), (code, Some(line), "f"));
        }
        let error = call(&module, "f", 9).unwrap_err().to_string();
        assert_eq!(error, "a:b.mlir:10:7: error: too large: ∞, in function 'g', in function 'f'");
        assert_eq!(call(&module, "f", 4).unwrap(), i64::MIN / 4);
    }
}

fn heap_and_mapped_bytes_and_threads() -> [usize; 3] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = |name: &str| -> usize {
        let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    };
    [unsafe { libc::mallinfo2() }.uordblks, 1024 * field("VmRSS:"), field("Threads:")]
}

#[test]
fn a_hundred_thousand_traps_leave_memory_flat_and_no_thread() {
    if let Some(output) = alone("a_hundred_thousand_traps") {
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let mut cases = Vec::new();
    for compiler in [
        Compiler::new().backend(Backend::Cranelift).level(Level::O0),
        Compiler::new().backend(Backend::Cranelift).ignore_cost(true),
        Compiler::new().backend(Backend::Llvm).ignore_cost(true),
        Compiler::new().backend(Backend::Auto).ignore_cost(true).swap_at_random(1),
    ] {
        cases.extend([SERIAL, PARALLEL].map(|(source, names)| (compiler.compile(source).unwrap(), names)));
    }
    let threads_at_first = heap_and_mapped_bytes_and_threads()[2];
    // Each round has 64 traps. A good call follows some, on the same team.
    let round = |number: u16| {
        for (module, name) in cases.iter().flat_map(|(module, names)| names.iter().map(move |name| (module, name))) {
            with_threads(NonZeroU16::new(number % 7 + 1).unwrap(), || {
                let expected = if *name == "nest" { TrapCode::DivisionByZero } else { TrapCode::Assertion };
                assert_eq!(trap_of(call(module, name, 5)).code, expected, "{name}");
                if number.is_multiple_of(5) {
                    assert_eq!(call(module, name, -1).unwrap(), 7, "{name}");
                }
            });
        }
    };
    // An OpenMP team lasts as long as the thread that leads it.
    std::thread::scope(|scope| {
        let leader = scope.spawn(|| {
            (0..140).for_each(round);
            cases.iter().for_each(|(module, _)| module.wait_for_promotions());
            let before = heap_and_mapped_bytes_and_threads();
            (0..1600).for_each(round);
            let after = heap_and_mapped_bytes_and_threads();
            // One small block for each trap of one function would pass these limits.
            assert!(after[0] < before[0] + 100_000 && after[1] < before[1] + (4 << 20), "from {before:?} to {after:?}");
        });
        leader.join().unwrap();
    });
    drop(cases);
    let have_ended = |_| {
        std::thread::sleep(Duration::from_millis(100));
        heap_and_mapped_bytes_and_threads()[2] <= threads_at_first
    };
    assert!((0..300).any(have_ended), "threads are left");
}

#[test]
fn a_buffer_that_the_module_keeps_survives_a_trap() {
    let module = compile(
        r#"memref.global "private" @kept : memref<memref<4xi64>> = uninitialized
        func.func @keep(%value: i64) -> i64 {
          %buffer = memref.alloc() : memref<4xi64>
          %first = memref.cast %buffer : memref<4xi64> to memref<?xi64>
          affine.store %value, %first[0] : memref<?xi64>
          %home = memref.get_global @kept : memref<memref<4xi64>>
          memref.store %buffer, %home[] : memref<memref<4xi64>>
          %no = arith.constant false
          cf.assert %no, "after keeping it"
          return %value : i64
        }
        func.func @kept_buffer() -> memref<4xi64> {
          %home = memref.get_global @kept : memref<memref<4xi64>>
          %buffer = memref.load %home[] : memref<memref<4xi64>>
          return %buffer : memref<4xi64>
        }
        func.func @fresh_twice() -> (memref<4xi64>, memref<4xi64>) {
          %buffer = memref.alloc() : memref<4xi64>
          return %buffer, %buffer : memref<4xi64>, memref<4xi64>
        }"#,
    );
    trap_of(call(&module, "keep", 42));
    let kept = unsafe { module.call_with_owners("kept_buffer", &[]) }.unwrap();
    let fresh = unsafe { module.call_with_owners("fresh_twice", &[]) }.unwrap();
    let [(Value::MemRef { first, allocation, .. }, Owner::Other)] = kept[..] else { panic!("{kept:?}") };
    let [(Value::MemRef { allocation: other, .. }, Owner::Caller), (_, Owner::Caller)] = fresh[..] else {
        panic!("{fresh:?}")
    };
    // A freed block would have been used again.
    assert_ne!(allocation, other);
    assert_eq!(unsafe { *first.cast::<i64>() }, 42);
    for block in [allocation, other] {
        unsafe { libc::free(block) };
    }
}

const CALLS_HOST: &str = r"
func.func private @host(i64) -> i64
func.func @outer(%x: i64) -> i64 {
  %y = call @host(%x) : (i64) -> i64
  %z = arith.divsi %x, %y : i64
  return %z : i64
}";

#[test]
fn a_trap_in_a_call_from_a_callback_ends_only_that_call() {
    extern "C" fn host(argument: i64) -> i64 {
        call(&compile(SERIAL.0), "grown", argument).unwrap_or(1)
    }
    let module = Compiler::new().symbol("host", host as *const ()).compile(CALLS_HOST).unwrap();
    assert_eq!([5, 14].map(|argument| call(&module, "outer", argument).unwrap()), [5, 2]);
}

#[test]
fn a_trap_never_jumps_over_the_hosts_frames() {
    static GROWN: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn host(argument: i64) -> i64 {
        let grown: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(GROWN.load(Ordering::Relaxed)) };
        grown(argument) + 1
    }
    if let Some(output) = alone("a_trap_never_jumps") {
        assert_eq!(std::os::unix::process::ExitStatusExt::signal(&output.status), Some(libc::SIGABRT));
        return assert!(
            String::from_utf8_lossy(&output.stderr).contains("error: it is the bad one, in function 'check'")
        );
    }
    let inner = compile(SERIAL.0);
    GROWN.store(unsafe { inner.address("grown") }.unwrap().as_ptr() as usize, Ordering::Relaxed);
    _ = call(&Compiler::new().symbol("host", host as *const ()).compile(CALLS_HOST).unwrap(), "outer", 5);
}

#[test]
fn a_nest_on_another_runtimes_threads_recovers() {
    if let Some(output) = alone("a_nest_on_another_runtimes") {
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    unsafe { std::env::set_var("OMP_NUM_THREADS", "3") };
    let compiler = unsafe { Compiler::new().ignore_cost(true).shared_library("libgomp.so.1") };
    let module = compiler.compile(PARALLEL.0).unwrap();
    for name in ["wavefronts", "nest"].repeat(20) {
        trap_of(call(&module, name, 5));
        assert_eq!(call(&module, name, -1).unwrap(), 7);
    }
}

#[test]
fn a_trap_releases_the_arena_of_its_call() {
    static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn counting_malloc(bytes: usize) -> *mut std::ffi::c_void {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        unsafe { libc::malloc(bytes) }
    }
    for backend in [Backend::Cranelift, Backend::Llvm, Backend::Auto] {
        let compiler = Compiler::new().backend(backend).ignore_cost(true).serial(true).swap_at_random(0);
        let module = compiler.symbol("malloc", counting_malloc as *const ()).compile(SERIAL.0).unwrap();
        let allocations_of_a_call = || {
            ALLOCATIONS.store(0, Ordering::Relaxed);
            assert_eq!(call(&module, "fused", -1).unwrap(), 7);
            ALLOCATIONS.load(Ordering::Relaxed)
        };
        let usual = allocations_of_a_call();
        trap_of(call(&module, "fused", 5));
        assert_eq!(allocations_of_a_call(), usual, "{backend:?}");
    }
}
