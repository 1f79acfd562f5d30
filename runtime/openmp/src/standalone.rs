//! What `std` would supply, and the work done when the library is loaded.

use core::alloc::{GlobalAlloc, Layout};

use crate::os;

struct Malloc;

// SAFETY: `os::allocate` honours the size and the alignment, and `free` releases what it and `calloc` return.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        os::allocate(layout.size(), layout.align())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= os::MALLOC_ALIGNMENT {
            // SAFETY: `calloc` has no precondition. It leaves the pages of a large block untouched.
            return unsafe { libc::calloc(1, layout.size()).cast() };
        }
        let block = os::allocate(layout.size(), layout.align());
        if !block.is_null() {
            // SAFETY: the block has this size.
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from the C allocator.
        unsafe { libc::free(block.cast()) }
    }
}

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    os::warn(format_args!("internal error: {info}"));
    // SAFETY: `abort` has no precondition.
    unsafe { libc::abort() }
}

/// OpenMP reads the environment when the program starts, and ignores later changes.
#[used]
#[unsafe(link_section = ".init_array")]
static READ_ENVIRONMENT: extern "C" fn() = {
    extern "C" fn read_environment() {
        crate::settings::settings();
    }
    read_environment
};
