//! The routines for places and for displaying affinity. Fortran passes the lengths of its strings last.

use super::{c_text, items};
use crate::affinity_format;
use crate::os;
use crate::settings::settings;
use crate::team::thread::{current, existing_icvs};

fn cpus_of(place: i64) -> impl Iterator<Item = i32> {
    let place = usize::try_from(place).ok().and_then(|place| settings().places.get(place));
    place.into_iter().flat_map(|cpus| cpus.iter()).map(|cpu| cpu as i32)
}

fn partition() -> impl Iterator<Item = i32> {
    current().placement.get().partition().map(|place| place as i32)
}

unsafe fn store<T: From<i32>>(numbers: impl Iterator<Item = i32>, array: *mut T) {
    // SAFETY: the ABI: the program has asked how many there are.
    numbers.enumerate().for_each(|(index, number)| unsafe { array.add(index).write(number.into()) });
}

/// Copies what fits of `text` as a C string, and returns its full length.
unsafe fn to_c(text: &[u8], buffer: *mut u8, size: usize) -> usize {
    if size > 0 && !buffer.is_null() {
        let length = text.len().min(size - 1);
        // SAFETY: the ABI: the buffer has `size` bytes.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr(), length);
            buffer.add(length).write(0);
        }
    }
    text.len()
}

/// Copies what fits of `text`, pads it with blanks, and returns its full length.
unsafe fn to_fortran(text: &[u8], buffer: *mut u8, size: usize) -> i32 {
    // SAFETY: the ABI: the buffer has `size` bytes.
    (0..size).for_each(|index| unsafe { buffer.add(index).write(text.get(index).copied().unwrap_or(b' ')) });
    text.len() as i32
}

entry_points! {
    fn omp_get_proc_bind() -> i32 {
        existing_icvs().binding as i32
    }

    fn omp_get_num_places() -> i32 {
        settings().places.len() as i32
    }

    /// Nothing is bound at load, so an initial thread may have yet to move to the place that this reports.
    fn omp_get_place_num() -> i32 {
        let member = current();
        member.thread.bind(os::this_thread, member.placement.get());
        member.placement.get().place.map_or(-1, |place| place as i32)
    }

    fn omp_get_place_num_procs(place: i32) -> i32 {
        cpus_of(place.into()).count() as i32
    }

    fn omp_get_place_proc_ids(place: i32, cpus: *mut i32) {
        // SAFETY: the ABI.
        unsafe { store(cpus_of(place.into()), cpus) }
    }

    fn omp_get_place_proc_ids_(place: &i32, cpus: *mut i32) {
        // SAFETY: the ABI.
        unsafe { store(cpus_of((*place).into()), cpus) }
    }

    fn omp_get_place_proc_ids_8_(place: &i64, cpus: *mut i64) {
        // SAFETY: the ABI.
        unsafe { store(cpus_of(*place), cpus) }
    }

    fn omp_get_partition_num_places() -> i32 {
        partition().count() as i32
    }

    fn omp_get_partition_place_nums | omp_get_partition_place_nums_(places: *mut i32) {
        // SAFETY: the ABI.
        unsafe { store(partition(), places) }
    }

    fn omp_get_partition_place_nums_8_(places: *mut i64) {
        // SAFETY: the ABI.
        unsafe { store(partition(), places) }
    }

    fn omp_set_affinity_format(format: *const u8) {
        // SAFETY: the ABI.
        affinity_format::set(unsafe { c_text(format) });
    }

    fn omp_set_affinity_format_(format: *const u8, length: usize) {
        // SAFETY: the ABI.
        affinity_format::set(unsafe { items(format, length) });
    }

    fn omp_get_affinity_format(buffer: *mut u8, size: usize) -> usize {
        // SAFETY: the ABI.
        unsafe { to_c(&affinity_format::get(), buffer, size) }
    }

    fn omp_get_affinity_format_(buffer: *mut u8, size: usize) -> i32 {
        // SAFETY: the ABI.
        unsafe { to_fortran(&affinity_format::get(), buffer, size) }
    }

    fn omp_display_affinity(format: *const u8) {
        // SAFETY: the ABI.
        affinity_format::display(unsafe { c_text(format) });
    }

    fn omp_display_affinity_(format: *const u8, length: usize) {
        // SAFETY: the ABI.
        affinity_format::display(unsafe { items(format, length) });
    }

    fn omp_capture_affinity(buffer: *mut u8, size: usize, format: *const u8) -> usize {
        // SAFETY: the ABI.
        unsafe { to_c(&affinity_format::capture(c_text(format)), buffer, size) }
    }

    fn omp_capture_affinity_(buffer: *mut u8, format: *const u8, size: usize, length: usize) -> i32 {
        // SAFETY: the ABI.
        unsafe { to_fortran(&affinity_format::capture(items(format, length)), buffer, size) }
    }
}
