//! What the nests of a built program learn from around them: the environment, and the program's OpenMP runtime.
//!
//! That runtime is reached through weak references, so a program needs none. Stubs of its routines are never called:
//! a routine counts only if it is in the same file as `GOMP_parallel`, which GCC's, LLVM's and our runtime all have.

use core::ffi::{CStr, c_char};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::os::cpus::CpuSet;
use crate::os::{kernel, quota, ranks};
use crate::sync::platform::{SPIN_NANOSECONDS, USABLE_CPUS};
use crate::words::{self, DEFAULT_SPIN_NANOSECONDS};

/// Zero until the environment is read. Storing it publishes the rest.
static TEAM_SIZE: AtomicU32 = AtomicU32::new(0);
static THREAD_LIMIT: AtomicU32 = AtomicU32::new(0);
static STACK_SIZE: AtomicUsize = AtomicUsize::new(0);
static HAS_RUNTIME: AtomicBool = AtomicBool::new(false);

/// One of OpenMP's queries, which ignores the arguments that it does not take.
type Routine = unsafe extern "C" fn(i32, *mut i32) -> i32;

#[repr(C)]
struct Runtime {
    parallel: Option<Routine>,
    level: Option<Routine>,
    max_threads: Option<Routine>,
    binding: Option<Routine>,
    places: Option<Routine>,
    cpus_in_place: Option<Routine>,
    list_place: Option<Routine>,
    /// Only LLVM's runtime has it. That one starts at the first query, which takes time and memory, but not at this.
    known_threads: Option<Routine>,
}

// Stable Rust has no weak references. `.weakref`, unlike `.weak`, leaves the program's own references strong.
core::arch::global_asm!(
    ".section .data.rel.ro,\"aw\",%progbits",
    ".balign 8",
    "skewer_programs_runtime:",
    ".irp name, GOMP_parallel, omp_get_level, omp_get_max_threads, omp_get_proc_bind, omp_get_num_places, \
     omp_get_place_num_procs, omp_get_place_proc_ids, __kmpc_global_num_threads",
    ".weakref skewer_weak_\\name, \\name",
    ".quad skewer_weak_\\name",
    ".endr",
    ".text",
);

unsafe extern "C" {
    #[link_name = "skewer_programs_runtime"]
    safe static RUNTIME: Runtime;
    fn getenv(name: *const c_char) -> *const c_char;
    safe fn dladdr(address: usize, found: &mut [usize; 4]) -> i32;
}

/// Where the file that defines `routine` is loaded. In a static program it is zero for all.
fn home_of(routine: Option<Routine>) -> Option<usize> {
    let mut found = [0; 4];
    dladdr(routine? as usize, &mut found);
    Some(found[1])
}

fn variable(names: &[&CStr]) -> &'static [u8] {
    // SAFETY: `getenv` takes a C string, and returns one or null.
    unsafe {
        let value = names.iter().map(|name| getenv(name.as_ptr())).find(|value| !value.is_null());
        value.map_or(&[], |value| CStr::from_ptr(value).to_bytes())
    }
}

/// The first of a list of positive numbers.
fn count(list: &[u8]) -> Option<u32> {
    let first = words::split_at(list, b',').map_or(list, |(first, _)| first);
    u32::try_from(words::number(first)?).ok().filter(|&count| count > 0)
}

/// Threads may race here, and all store the same.
pub extern "C" fn read_environment() {
    let quota = ranks::cpus_for_rank(quota::cpu_quota(&kernel::read_lines), &|name| variable(&[name]), &kernel::read_lines);
    let cpus = (CpuSet::available().len() as u32).min(quota).max(1);
    USABLE_CPUS.store(cpus, Relaxed);
    let policy = words::wait_policy(variable(&[c"OMP_WAIT_POLICY", c"OMP_WAIT_POLICY_ALL"]));
    let spin = words::spin_count(variable(&[c"GOMP_SPINCOUNT"])).or(policy);
    SPIN_NANOSECONDS.store(spin.unwrap_or(DEFAULT_SPIN_NANOSECONDS), Relaxed);
    let stack_size = words::stack_size(variable(&[c"OMP_STACKSIZE", c"OMP_STACKSIZE_ALL", c"GOMP_STACKSIZE"]));
    STACK_SIZE.store(stack_size.unwrap_or(0), Relaxed);
    THREAD_LIMIT.store(count(variable(&[c"OMP_THREAD_LIMIT", c"OMP_THREAD_LIMIT_ALL"])).unwrap_or(u32::MAX), Relaxed);
    let home = home_of(RUNTIME.parallel);
    // A static program has only the parts of a runtime that it calls.
    let is_stub = |routine| home_of(routine).is_some_and(|own| Some(own) != home);
    let has_stubs = [RUNTIME.level, RUNTIME.max_threads, RUNTIME.binding].into_iter().any(is_stub);
    HAS_RUNTIME.store(home.is_some() && !has_stubs, Relaxed);
    TEAM_SIZE.store(count(variable(&[c"OMP_NUM_THREADS", c"OMP_NUM_THREADS_ALL"])).unwrap_or(cpus), Release);
}

/// `None` if the program has no runtime, or one that has not started.
#[inline]
fn ask(routine: Option<Routine>, place: i32, list: *mut i32) -> Option<i32> {
    // Another constructor may run a nest before ours has run.
    if TEAM_SIZE.load(Acquire) == 0 {
        read_environment();
    }
    // SAFETY: each is one of OpenMP's queries, and `list` has room for what `place_of` asks for.
    let call = |routine: Routine| unsafe { routine(place, list) };
    routine.filter(|_| HAS_RUNTIME.load(Relaxed) && RUNTIME.known_threads.map(call) != Some(0)).map(call)
}

#[inline]
fn query(routine: Option<Routine>) -> Option<i32> {
    ask(routine, 0, core::ptr::null_mut())
}

#[inline]
pub fn is_in_region() -> bool {
    query(RUNTIME.level) > Some(0)
}

#[inline]
pub fn team_size() -> u32 {
    query(RUNTIME.max_threads).map_or(TEAM_SIZE.load(Relaxed), |size| size as u32).min(THREAD_LIMIT.load(Relaxed))
}

pub fn stack_size() -> Option<usize> {
    Some(STACK_SIZE.load(Relaxed)).filter(|&bytes| bytes > 0)
}

/// A runtime that binds threads has confined the caller to one place, which new threads would all inherit.
pub fn place_of(member: usize) -> Option<CpuSet> {
    query(RUNTIME.binding).filter(|&binding| binding != 0)?;
    let places = query(RUNTIME.places).filter(|&places| places > 0)?;
    USABLE_CPUS.fetch_max(places as u32, Relaxed);
    let (place, mut cpus) = (member as i32 % places, [0; 1024]);
    let count = ask(RUNTIME.cpus_in_place, place, core::ptr::null_mut())?;
    let cpus = cpus.get_mut(..count as usize)?;
    ask(RUNTIME.list_place, place, cpus.as_mut_ptr())?;
    Some(cpus.iter().map(|&cpu| cpu as usize).collect())
}
