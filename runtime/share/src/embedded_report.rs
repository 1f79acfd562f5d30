//! The root of the report as built code carries it. It is apart, since an object without a shared loop needs no more.

#![no_std]

#[path = "../../openmp/src/os/kernel.rs"]
mod kernel;
mod plan;
mod report;

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = report::print;
