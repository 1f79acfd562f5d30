//! A small OpenMP runtime with libgomp's ABI.
//!
//! As a Rust library it exports no C symbol: a JIT finds the entry points through [`symbol`]. A shared object that
//! links it needs `-z nodelete`, because workers outlive the calls that start them.
//!
//! Built with `--cfg standalone`, it drops `std` and exports every entry point under its C name. That build becomes
//! `libgomp.so.1` and `libskewer_gomp.a`.
//!
//! [`nests`] is the second, smaller runtime in this crate: it gives threads to the loops that Skewer makes parallel.
//!
//! Its C ABI is stable. As a Rust crate it is internal to Skewer, and may change in any release.

#![cfg_attr(standalone, no_std)]

extern crate alloc;

mod abi;
mod affinity_format;
mod allocator;
#[cfg(not(standalone))]
pub mod forks;
mod memory;
#[cfg(not(standalone))]
pub mod nests;
mod os;
mod settings;
#[cfg(standalone)]
mod standalone;
mod sync;
mod task;
mod team;
mod text;
#[cfg(not(standalone))]
pub mod traps;
#[cfg(standalone)]
#[path = "traps/absent.rs"]
mod traps;
mod words;
mod workshare;

/// The address of the `GOMP_*` or `omp_*` function called `name`, which has the C signature that GCC gives it.
///
/// ```
/// let address = skewer_runtime::symbol("omp_get_level").unwrap();
/// // SAFETY: this is the function's signature in omp.h.
/// let level: extern "C" fn() -> i32 = unsafe { std::mem::transmute(address) };
/// assert_eq!(level(), 0);
/// assert!(skewer_runtime::symbol("printf").is_none());
/// ```
pub fn symbol(name: &str) -> Option<*const ()> {
    abi::lookup(name)
}

/// Reads the `OMP_*` variables and the machine's limits, if that has not been done, as loading the C library does.
///
/// Without this call the first entry point does it, and the first parallel region waits.
pub fn read_environment() {
    settings::settings();
}

/// Runs `work` while the nests and regions that this thread starts get teams of `size`, as after `omp_set_num_threads`.
pub fn with_team_size<R>(size: core::num::NonZeroU32, work: impl FnOnce() -> R) -> R {
    let member = team::thread::current();
    let outer = member.icvs().team_size;
    member.change_icvs(|icvs| icvs.team_size = size.get());
    let result = work();
    member.change_icvs(|icvs| icvs.team_size = outer);
    result
}

/// Completes the tasks that the calling thread has left outside any region, as the end of a program does. Their code
/// may then be unloaded.
pub fn finish_tasks() {
    team::thread::finish_tasks();
}
