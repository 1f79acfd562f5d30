//! The memory routines of the only device, which is the host.

use alloc::vec::Vec;
use core::ffi::c_void;
use core::ptr::null_mut;

use libc::EINVAL;

use super::devices::is_host;
use super::items;
use crate::os;
use crate::task::{Dependences, Request};
use crate::team::thread::current;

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

/// What a rectangular copy returns if it is only a question, or is refused.
fn without_copying(to: *mut u8, from: *mut u8, rank: i32, devices: [i32; 2]) -> Option<i32> {
    if to.is_null() && from.is_null() {
        return Some(i32::MAX);
    }
    (rank < 1 || !devices.into_iter().all(is_host)).then_some(EINVAL)
}

unsafe fn copy_rectangle(to: *mut u8, from: *mut u8, element: usize, lists: [&[usize]; 5]) -> i32 {
    let [volume, to_offsets, from_offsets, to_extents, from_extents] = lists;
    let to = Window { array: to, offsets: to_offsets, extents: to_extents };
    let from = Window { array: from, offsets: from_offsets, extents: from_extents };
    // SAFETY: the ABI.
    unsafe { copy_window(to, from, volume, element) }.map_or(EINVAL, |()| 0)
}

/// Makes a task of `work`, with the dependences of `count` objects of type `omp_depend_t`.
///
/// # Safety
/// `work` must be safe to run on any thread of the team, once those allow it.
unsafe fn defer<Work: FnOnce()>(count: i32, objects: *const [usize; 2], work: Work) {
    unsafe extern "C" fn run<Work: FnOnce()>(data: *mut c_void) {
        // SAFETY: `defer` stored it, and the task runs once.
        let work = unsafe { data.cast::<Work>().read() };
        work();
    }
    // SAFETY: the ABI, and the caller's promise. The array has the second of the two layouts.
    unsafe {
        let objects = items(objects, count.max(0) as usize);
        let addresses = objects.iter().map(|object| object.as_ptr() as usize);
        let array: Vec<usize> = [0, objects.len(), 0, 0, 0].into_iter().chain(addresses).collect();
        let request = Request {
            size: size_of::<Work>(),
            alignment: align_of::<Work>(),
            deferrable: true,
            discardable: false,
            dependences: Dependences::new(array.as_ptr()).filter(|_| !objects.is_empty()),
            ..Request::plain(run::<Work>)
        };
        current().spawn(&request, |data, _| data.cast::<Work>().write(work));
    }
}

entry_points! {
    fn omp_target_alloc(size: usize, device: i32) -> *mut u8 {
        if is_host(device) { os::allocate(size, 1) } else { null_mut() }
    }

    fn omp_target_free(memory: *mut c_void, device: i32) {
        if is_host(device) {
            // SAFETY: the ABI.
            unsafe { libc::free(memory) }
        }
    }

    fn omp_target_is_present(memory: *const c_void, device: i32) -> i32 {
        (is_host(device) || memory.is_null()).into()
    }

    fn omp_target_is_accessible(memory: *const c_void, size: usize, device: i32) -> i32 {
        (is_host(device) && !memory.is_null() && size > 0).into()
    }

    fn omp_get_mapped_ptr(memory: *mut c_void, device: i32) -> *mut c_void {
        if is_host(device) { memory } else { null_mut() }
    }

    /// On the host, a function has one address.
    fn GOMP_target_map_indirect_ptr(function: *mut c_void) -> *mut c_void {
        function
    }

    fn omp_target_memset(memory: *mut u8, value: i32, length: usize, device: i32) -> *mut u8 {
        if is_host(device) && length > 0 {
            // SAFETY: the ABI.
            unsafe { memory.write_bytes(value as u8, length) };
        }
        memory
    }

    fn omp_target_memset_async(
        memory: *mut u8, value: i32, length: usize, device: i32, count: i32, objects: *const [usize; 2],
    ) -> *mut u8 {
        // SAFETY: the ABI.
        unsafe { defer(count, objects, move || _ = omp_target_memset(memory, value, length, device)) };
        memory
    }

    fn omp_target_memcpy(
        to: *mut u8, from: *const u8, length: usize, to_offset: usize, from_offset: usize, to_device: i32,
        from_device: i32,
    ) -> i32 {
        if !is_host(to_device) || !is_host(from_device) {
            return EINVAL;
        }
        // SAFETY: the ABI.
        unsafe { to.add(to_offset).copy_from(from.add(from_offset), length) };
        0
    }

    fn omp_target_memcpy_async(
        to: *mut u8, from: *const u8, length: usize, to_offset: usize, from_offset: usize, to_device: i32,
        from_device: i32, count: i32, objects: *const [usize; 2],
    ) -> i32 {
        if !is_host(to_device) || !is_host(from_device) {
            return EINVAL;
        }
        // SAFETY: the ABI.
        unsafe { defer(count, objects, move || to.add(to_offset).copy_from(from.add(from_offset), length)) };
        0
    }

    /// With two null arrays, returns the number of dimensions that it supports.
    fn omp_target_memcpy_rect(
        to: *mut u8, from: *mut u8, element: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_extents: *const usize, from_extents: *const usize, to_device: i32,
        from_device: i32,
    ) -> i32 {
        if let Some(answer) = without_copying(to, from, rank, [to_device, from_device]) {
            return answer;
        }
        // SAFETY: the ABI.
        unsafe {
            let lists = [volume, to_offsets, from_offsets, to_extents, from_extents];
            copy_rectangle(to, from, element, lists.map(|list| items(list, rank as usize)))
        }
    }

    fn omp_target_memcpy_rect_async(
        to: *mut u8, from: *mut u8, element: usize, rank: i32, volume: *const usize, to_offsets: *const usize,
        from_offsets: *const usize, to_extents: *const usize, from_extents: *const usize, to_device: i32,
        from_device: i32, count: i32, objects: *const [usize; 2],
    ) -> i32 {
        if let Some(answer) = without_copying(to, from, rank, [to_device, from_device]) {
            return answer;
        }
        // SAFETY: the ABI. The task has its own lists, as the caller's may be gone when it runs.
        unsafe {
            let lists = [volume, to_offsets, from_offsets, to_extents, from_extents];
            let lists = lists.map(|list| items(list, rank as usize).to_vec());
            defer(count, objects, move || _ = copy_rectangle(to, from, element, lists.each_ref().map(Vec::as_slice)));
        }
        0
    }

    /// Host memory cannot be associated with the host.
    fn omp_target_associate_ptr | omp_target_disassociate_ptr() -> i32 {
        EINVAL
    }
}
