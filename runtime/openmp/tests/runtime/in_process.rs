//! The runtime as the JIT uses it.

use std::ffi::c_void;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

macro_rules! entry_point {
    ($name:literal as $signature:ty) => {
        // SAFETY: each use gives the function's C signature.
        unsafe { std::mem::transmute::<*const (), $signature>(skewer_runtime::symbol($name).unwrap()) }
    };
}

#[derive(Default)]
struct Totals {
    sum: AtomicI64,
    saw_whole_sum: AtomicI64,
}

extern "C" fn sum_below_1000(totals: &Totals) {
    let start = entry_point!(
        "GOMP_loop_nonmonotonic_dynamic_start" as extern "C" fn(i64, i64, i64, i64, &mut i64, &mut i64) -> bool
    );
    let next = entry_point!("GOMP_loop_nonmonotonic_dynamic_next" as extern "C" fn(&mut i64, &mut i64) -> bool);
    let (mut first, mut bound) = (0, 0);
    let mut more = start(0, 1000, 1, 3, &mut first, &mut bound);
    while more {
        totals.sum.fetch_add((first..bound).sum(), Relaxed);
        more = next(&mut first, &mut bound);
    }
    entry_point!("GOMP_loop_end" as extern "C" fn())();
    totals.saw_whole_sum.fetch_add((totals.sum.load(Relaxed) == 499_500).into(), Relaxed);
}

#[test]
fn each_calling_thread_gets_the_team_that_it_sets() {
    std::thread::scope(|scope| {
        for threads in 1..5 {
            scope.spawn(move || {
                let totals = Totals::default();
                entry_point!("omp_set_num_threads" as extern "C" fn(i32))(threads);
                let parallel =
                    entry_point!("GOMP_parallel" as extern "C" fn(extern "C" fn(&Totals), &Totals, u32, u32));
                parallel(sum_below_1000, &totals, 0, 0);
                assert_eq!(totals.saw_whole_sum.load(Relaxed), threads.into());
            });
        }
    });
}

/// If the library defined this name too, the test would not link, or would call the wrong function.
#[unsafe(no_mangle)]
extern "C" fn omp_get_num_threads() -> i32 {
    -7
}

#[test]
fn the_c_names_stay_free() {
    assert_eq!(entry_point!("omp_get_num_threads" as extern "C" fn() -> i32)(), 1);
    // SAFETY: the name is a C string.
    let exported: *mut c_void = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"GOMP_parallel".as_ptr()) };
    assert!(exported.is_null());
}
