//! The allocator routines, and the memory routines of the only device, which is the host.

use core::ffi::c_void;
use core::ptr::null_mut;

use libc::EINVAL;

use super::items;
use super::target::HOST;
use crate::allocator::{self, Handle, Trait};
use crate::os;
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

/// A block within a row-major array.
#[derive(Clone, Copy)]
struct Window<'a> {
    array: *mut u8,
    offsets: &'a [usize],
    extents: &'a [usize],
}

impl Window<'_> {
    /// The window in row `row` of this one. `None` if its address overflows.
    fn row(self, row: usize, element: usize) -> Option<Self> {
        let stride = self.extents[1..].iter().try_fold(element, |size, &extent| size.checked_mul(extent))?;
        let array = self.array.wrapping_add(self.offsets[0].checked_add(row)?.checked_mul(stride)?);
        Some(Self { array, offsets: &self.offsets[1..], extents: &self.extents[1..] })
    }
}

unsafe fn copy_window(to: Window, from: Window, volume: &[usize], element: usize) -> Option<()> {
    // SAFETY: the ABI: both windows lie within their arrays.
    unsafe {
        if let [length] = volume {
            to.row(0, element)?.array.copy_from(from.row(0, element)?.array, length.checked_mul(element)?);
            return Some(());
        }
        (0..volume[0])
            .try_for_each(|row| copy_window(to.row(row, element)?, from.row(row, element)?, &volume[1..], element))
    }
}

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

    fn omp_target_alloc(size: usize, device: i32) -> *mut u8 {
        if device == HOST { os::allocate(size, 1) } else { null_mut() }
    }

    fn omp_target_free(memory: *mut c_void, device: i32) {
        if device == HOST {
            // SAFETY: the ABI.
            unsafe { libc::free(memory) }
        }
    }

    fn omp_target_is_present(memory: *const c_void, device: i32) -> i32 {
        (memory.is_null() || device == HOST).into()
    }

    fn omp_target_memcpy(
        to: *mut u8, from: *const u8, length: usize, to_offset: usize, from_offset: usize, to_device: i32,
        from_device: i32,
    ) -> i32 {
        if to_device != HOST || from_device != HOST {
            return EINVAL;
        }
        // SAFETY: the ABI.
        unsafe { to.add(to_offset).copy_from(from.add(from_offset), length) };
        0
    }

    /// With two null arrays, returns the number of dimensions that it supports.
    fn omp_target_memcpy_rect(
        to: *mut u8, from: *mut u8, element: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_extents: *const usize, from_extents: *const usize, to_device: i32,
        from_device: i32,
    ) -> i32 {
        if to.is_null() && from.is_null() {
            return i32::MAX;
        }
        if to_device != HOST || from_device != HOST || rank < 1 {
            return EINVAL;
        }
        // SAFETY: the ABI.
        unsafe {
            let list = |numbers| items(numbers, rank as usize);
            let to = Window { array: to, offsets: list(to_offsets), extents: list(to_extents) };
            let from = Window { array: from, offsets: list(from_offsets), extents: list(from_extents) };
            copy_window(to, from, list(volume), element).map_or(EINVAL, |()| 0)
        }
    }

    /// Host memory cannot be associated with the host.
    fn omp_target_associate_ptr | omp_target_disassociate_ptr() -> i32 {
        EINVAL
    }
}
