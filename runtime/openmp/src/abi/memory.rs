//! The allocator routines.

use alloc::collections::BTreeSet;
use core::ffi::c_void;

use super::items;
use crate::allocator::{self, Handle, Trait};
use crate::os;
use crate::sync::locked::Locked;
use crate::team::thread::current;

unsafe fn allocate_zeroed(alignment: usize, count: usize, size: usize, handle: Handle) -> *mut c_void {
    let total = count.saturating_mul(size);
    // SAFETY: the ABI; the block has `total` bytes.
    unsafe {
        let memory = allocator::allocate(alignment, total, handle);
        if !memory.is_null() {
            memory.write_bytes(0, total);
        }
        memory
    }
}

/// The blocks that a Fortran `allocators` construct made, which `deallocate` must give to `omp_free`.
static FORTRAN_BLOCKS: Locked<BTreeSet<usize>> = Locked::new(BTreeSet::new());

entry_points! {
    fn omp_init_allocator(space: usize, count: i32, traits: *const Trait) -> Handle {
        // SAFETY: the ABI.
        allocator::create(space, unsafe { items(traits, count.max(0) as usize) })
    }

    fn omp_init_allocator_(space: &usize, count: &i32, traits: *const Trait) -> Handle {
        // SAFETY: the ABI.
        unsafe { omp_init_allocator(*space, *count, traits) }
    }

    fn omp_init_allocator_8_(space: &usize, count: &i64, traits: *const Trait) -> Handle {
        // SAFETY: the ABI.
        unsafe { omp_init_allocator(*space, *count as i32, traits) }
    }

    fn omp_destroy_allocator(handle: Handle) {
        // SAFETY: the ABI.
        unsafe { allocator::destroy(handle) }
    }

    fn omp_set_default_allocator(handle: Handle) {
        current().change_icvs(|icvs| icvs.allocator = handle.max(allocator::DEFAULT));
    }

    fn omp_get_default_allocator() -> Handle {
        current().icvs().allocator
    }

    fn omp_alloc(size: usize, handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        unsafe { allocator::allocate(1, size, handle) }
    }

    fn omp_aligned_alloc(alignment: usize, size: usize, handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        unsafe { allocator::allocate(alignment, size, handle) }
    }

    fn omp_calloc(count: usize, size: usize, handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        unsafe { allocate_zeroed(1, count, size, handle) }
    }

    fn omp_aligned_calloc(alignment: usize, count: usize, size: usize, handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        unsafe { allocate_zeroed(alignment, count, size, handle) }
    }

    fn omp_realloc(memory: *mut c_void, size: usize, handle: Handle, _old_handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        unsafe { allocator::reallocate(memory, size, handle) }
    }

    fn omp_free | GOMP_free(memory: *mut c_void, _handle: Handle) {
        // SAFETY: the ABI.
        unsafe { allocator::free(memory) }
    }

    /// For the `allocate` clause, whose code does not check for null.
    fn GOMP_alloc(alignment: usize, size: usize, handle: Handle) -> *mut c_void {
        // SAFETY: the ABI.
        let memory = unsafe { allocator::allocate(alignment, size, handle) };
        if memory.is_null() && size > 0 {
            os::fatal(format_args!("cannot allocate {size} bytes"));
        }
        memory
    }

    fn GOMP_add_alloc(memory: usize) {
        if memory != 0 {
            FORTRAN_BLOCKS.with(|blocks| blocks.insert(memory));
        }
    }

    /// It also forgets the block, which is about to be freed or moved.
    fn GOMP_is_alloc(memory: usize) -> bool {
        FORTRAN_BLOCKS.with(|blocks| blocks.remove(&memory))
    }
}
