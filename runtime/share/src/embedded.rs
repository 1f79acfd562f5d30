//! The root of this runtime as built code carries it. `build.rs` compiles it to assembly, with `--cfg embedded`.

#![no_std]

mod combine;
mod decide;
mod footprint;
mod interpret;
#[path = "../../openmp/src/os/kernel.rs"]
mod kernel;
mod memo;
mod memory;
mod pipeline;
mod plan;
mod private;
mod rows;
mod run;
mod team;
mod value;

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = run::release;
