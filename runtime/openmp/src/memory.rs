//! Pointers and buffers for data whose lifetime a protocol decides, not the borrow checker.

use alloc::alloc::{alloc_zeroed, dealloc};
use alloc::boxed::Box;
use core::alloc::Layout;
use core::ops::Deref;
use core::ptr::NonNull;

use crate::os::fatal;

/// A pointer that does not own its target. Each type that is linked to says how long it lives.
#[repr(transparent)]
pub struct Link<T>(NonNull<T>);

impl<T> Link<T> {
    /// Moves `value` to the heap, where it stays until [`Link::destroy`].
    pub fn leak(value: T) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value))))
    }

    /// # Safety
    /// `target` must outlive every use of the link.
    pub unsafe fn to(target: &T) -> Self {
        Self(NonNull::from(target))
    }

    /// # Safety
    /// `pointer` must be null, or stay valid for every use of the link.
    pub unsafe fn from_raw(pointer: *mut T) -> Option<Self> {
        NonNull::new(pointer).map(Self)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }

    /// # Safety
    /// The link must come from [`Link::leak`], and no copy of it may be used again.
    pub unsafe fn destroy(self) {
        // SAFETY: the caller hands back the box that `leak` made.
        drop(unsafe { Box::from_raw(self.as_ptr()) });
    }
}

impl<T> Clone for Link<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Link<T> {}

impl<T> PartialEq for Link<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Link<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the constructors and `destroy` oblige their callers to keep the target alive.
        unsafe { self.0.as_ref() }
    }
}

/// Aligned bytes that start as zero, for compiled code to use as it likes.
pub struct Buffer {
    start: NonNull<u8>,
    layout: Layout,
}

impl Buffer {
    pub fn zeroed(size: usize, alignment: usize) -> Self {
        let buffer = Layout::from_size_align(size.max(1), alignment.max(16)).ok().and_then(|layout| {
            // SAFETY: the size is not zero.
            Some(Self { start: NonNull::new(unsafe { alloc_zeroed(layout) })?, layout })
        });
        buffer.unwrap_or_else(|| fatal(format_args!("cannot allocate {size} bytes")))
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: `zeroed` allocated it with this layout.
        unsafe { dealloc(self.start(), self.layout) }
    }
}
