//! The root of the nests' runtime as built code carries it. `build.rs` compiles this to assembly, with `--cfg embedded`.

#![no_std]

mod nests;
#[path = "nests/program.rs"]
mod surroundings;
mod words;

mod os {
    pub mod cpus;
    pub mod float;
    pub mod kernel;
    pub mod quota;
    pub mod ranks;
    pub mod signals;
    pub mod threads;
}

mod sync {
    pub mod barrier;
    pub mod event;
    pub mod locked;
    pub mod mutex;
    pub mod padded;
    pub mod platform;
}

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// OpenMP reads the environment when the program starts, and ignores later changes.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = surroundings::read_environment;

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = nests::close;
