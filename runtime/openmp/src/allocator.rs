//! OpenMP's memory allocators. All memory spaces are ordinary memory, which a trait can pin.

use alloc::boxed::Box;
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::os;
use crate::team::thread::current;

/// `omp_allocator_handle_t`: null, a predefined allocator, or the address of an [`Allocator`].
pub type Handle = usize;

const NULL: Handle = 0;
pub const DEFAULT: Handle = 1;
/// GCC's `ompx_gnu_pinned_mem_alloc`.
pub const PINNED: Handle = 200;
/// GCC's `ompx_gnu_managed_mem_alloc`. The host is the only device, so all memory is "managed".
pub const MANAGED: Handle = 201;
/// No allocator has so low an address, whatever handles GCC may yet define.
const LAST_PREDEFINED: Handle = 4095;
pub const MEMORY_SPACES: [(&str, usize); 6] = [
    ("omp_default_mem_space", 0),
    ("omp_large_cap_mem_space", 1),
    ("omp_const_mem_space", 2),
    ("omp_high_bw_mem_space", 3),
    ("omp_low_lat_mem_space", 4),
    ("ompx_gnu_managed_mem_space", 200),
];

/// `omp_alloctrait_t`.
#[repr(C)]
pub struct Trait {
    pub key: i32,
    pub value: usize,
}

/// The numbers that omp.h gives the traits and their values.
pub mod code {
    pub const SYNC_HINT: i32 = 1;
    pub const ALIGNMENT: i32 = 2;
    pub const ACCESS: i32 = 3;
    pub const POOL_SIZE: i32 = 4;
    pub const FALLBACK: i32 = 5;
    pub const FALLBACK_DATA: i32 = 6;
    pub const PINNED: i32 = 7;
    pub const PARTITION: i32 = 8;

    pub const DEFAULT: usize = usize::MAX;
    pub const FALSE: usize = 0;
    pub const TRUE: usize = 1;
    pub const CONTENDED: usize = 3;
    pub const PRIVATE: usize = 6;
    pub const ALL: usize = 7;
    pub const CGROUP: usize = 10;
    pub const DEFAULT_MEMORY_FALLBACK: usize = 11;
    pub const NULL_FALLBACK: usize = 12;
    pub const ABORT_FALLBACK: usize = 13;
    pub const ALLOCATOR_FALLBACK: usize = 14;
    pub const ENVIRONMENT: usize = 15;
    pub const INTERLEAVED: usize = 18;
}

struct Allocator {
    alignment: usize,
    pool_size: usize,
    used: AtomicUsize,
    fallback: usize,
    fallback_allocator: Handle,
    is_pinned: bool,
}

impl Allocator {
    const fn new(is_pinned: bool) -> Self {
        let (used, fallback) = (AtomicUsize::new(0), code::DEFAULT_MEMORY_FALLBACK);
        Self { alignment: 1, pool_size: usize::MAX, used, fallback, fallback_allocator: NULL, is_pinned }
    }
}

static PINNED_ALLOCATOR: Allocator = Allocator::new(true);

/// Stands just before each allocation.
#[derive(Clone, Copy)]
struct Header {
    block: *mut u8,
    size: usize,
    allocator: Handle,
    /// The size of the block if it is pinned, and otherwise zero.
    pinned: usize,
}

/// The null handle if a trait is invalid.
pub fn create(memory_space: usize, traits: &[Trait]) -> Handle {
    let mut allocator = Allocator::new(false);
    for &Trait { key, value } in traits {
        match (key, value) {
            (code::SYNC_HINT..=code::PARTITION, code::DEFAULT)
            | (code::SYNC_HINT, code::CONTENDED..=code::PRIVATE)
            | (code::ACCESS, code::ALL..=code::CGROUP)
            | (code::PARTITION, code::ENVIRONMENT..=code::INTERLEAVED) => {}
            (code::ALIGNMENT, _) if value.is_power_of_two() => allocator.alignment = value,
            (code::PINNED, code::FALSE | code::TRUE) => allocator.is_pinned = value == code::TRUE,
            (code::POOL_SIZE, _) => allocator.pool_size = value,
            (code::FALLBACK, code::DEFAULT_MEMORY_FALLBACK..=code::ALLOCATOR_FALLBACK) => allocator.fallback = value,
            (code::FALLBACK_DATA, _) => allocator.fallback_allocator = value,
            _ => return NULL,
        }
    }
    let is_known = MEMORY_SPACES.iter().any(|&(_, space)| space == memory_space);
    if is_known { Box::into_raw(Box::new(allocator)) as Handle } else { NULL }
}

/// # Safety
/// `handle` must be valid, and is no longer so afterwards.
pub unsafe fn destroy(handle: Handle) {
    if handle > LAST_PREDEFINED {
        // SAFETY: `create` boxed it.
        drop(unsafe { Box::from_raw(handle as *mut Allocator) });
    }
}

/// # Safety
/// `handle` must be valid for as long as the result is used.
unsafe fn custom<'a>(handle: Handle) -> Option<&'a Allocator> {
    if handle == PINNED {
        return Some(&PINNED_ALLOCATOR);
    }
    // SAFETY: the caller's promise.
    (handle > LAST_PREDEFINED).then(|| unsafe { &*(handle as *const Allocator) })
}

/// # Safety
/// `handle` must be valid.
pub unsafe fn allocate(alignment: usize, size: usize, handle: Handle) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe { allocate_replacing(alignment, size, handle, None) }
}

/// Allocates as if the block with the header `replaced` were already free.
unsafe fn allocate_replacing(
    mut alignment: usize,
    size: usize,
    mut handle: Handle,
    replaced: Option<Header>,
) -> *mut c_void {
    if size == 0 || !alignment.is_power_of_two() {
        return null_mut();
    }
    loop {
        if handle == NULL {
            handle = current().icvs().allocator;
        }
        // SAFETY: the caller vouches for the handle, and so for its fallback.
        let Some(allocator) = (unsafe { custom(handle) }) else { return with_header(alignment, size, handle, false) };
        alignment = alignment.max(allocator.alignment);
        let credit = replaced.filter(|old| old.allocator == handle).map_or(0, |old| old.size);
        let reserve = |used: usize| used.checked_add(size).filter(|total| total - credit <= allocator.pool_size);
        if allocator.used.fetch_update(Relaxed, Relaxed, reserve).is_ok() {
            let memory = with_header(alignment, size, handle, allocator.is_pinned);
            if !memory.is_null() {
                return memory;
            }
            allocator.used.fetch_sub(size, Relaxed);
        }
        handle = match allocator.fallback {
            code::NULL_FALLBACK => return null_mut(),
            code::ABORT_FALLBACK => os::fatal(format_args!("cannot allocate {size} bytes")),
            code::ALLOCATOR_FALLBACK if allocator.fallback_allocator != NULL => allocator.fallback_allocator,
            _ => DEFAULT,
        };
    }
}

fn with_header(alignment: usize, size: usize, allocator: Handle, is_pinned: bool) -> *mut c_void {
    let alignment = alignment.max(os::MALLOC_ALIGNMENT);
    // Enough for a block that is aligned as asked, and for one that starts on a page and is aligned less.
    let Some(total) = size_of::<Header>().next_multiple_of(alignment).checked_add(size) else { return null_mut() };
    let block = if is_pinned { os::allocate_pinned(total) } else { os::allocate(total, alignment) };
    if block.is_null() {
        return null_mut();
    }
    let offset = (block.addr() + size_of::<Header>()).next_multiple_of(alignment) - block.addr();
    let header = Header { block, size, allocator, pinned: if is_pinned { total } else { 0 } };
    // SAFETY: the header fits below `offset`, which is aligned.
    unsafe {
        block.add(offset).cast::<Header>().sub(1).write(header);
        block.add(offset).cast()
    }
}

/// # Safety
/// `memory` must be null, or a live allocation whose allocator still exists.
pub unsafe fn free(memory: *mut c_void) {
    if !memory.is_null() {
        // SAFETY: the caller's promise.
        unsafe {
            let header = *memory.cast::<Header>().sub(1);
            if let Some(allocator) = custom(header.allocator) {
                allocator.used.fetch_sub(header.size, Relaxed);
            }
            match header.pinned {
                0 => libc::free(header.block.cast()),
                size => os::free_pinned(header.block, size),
            }
        }
    }
}

/// # Safety
/// As for [`allocate`] and [`free`].
pub unsafe fn reallocate(old: *mut c_void, size: usize, handle: Handle) -> *mut c_void {
    // SAFETY: the caller's promise; the copy fits both blocks.
    unsafe {
        if old.is_null() {
            return allocate(1, size, handle);
        }
        let header = *old.cast::<Header>().sub(1);
        let new = allocate_replacing(1, size, if handle == NULL { header.allocator } else { handle }, Some(header));
        if !new.is_null() {
            new.copy_from_nonoverlapping(old, size.min(header.size));
        }
        if !new.is_null() || size == 0 {
            free(old);
        }
        new
    }
}
