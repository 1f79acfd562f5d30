//! Memory that the program's allocator does not see, and loads that cannot fault.

use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use crate::kernel::{self, Call};
use crate::plan::Verdict;

const REMAP: Call = Call(25, 216);
const SIGNAL_MASK: Call = Call(14, 135);
const READ_AND_WRITE: usize = 3;
/// `MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE`.
const FRESH: usize = 0x4022;
const MAY_MOVE: usize = 1;
const INVALID_ARGUMENT: isize = -22;
const PAGE: usize = 4096;

pub type Outcome<T = ()> = Result<T, Verdict>;

/// A growing list in a mapping of its own. Zeros are an empty list, and it is freed only by `release`.
pub struct List<T> {
    items: Option<NonNull<T>>,
    bytes: usize,
    length: usize,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { items: None, bytes: 0, length: 0 };

    /// Makes room for `count` items. New room holds zeros.
    pub fn reserve(&mut self, count: usize) -> Outcome<*mut T> {
        let wanted = count.saturating_mul(size_of::<T>());
        if wanted > self.bytes {
            self.items = Some(grow(self.items.map(NonNull::cast), &mut self.bytes, wanted)?.cast());
        }
        Ok(self.items.unwrap_or(NonNull::dangling()).as_ptr())
    }

    pub fn push(&mut self, item: T) -> Outcome {
        let items = self.reserve(self.length + 1)?;
        // SAFETY: there is room.
        unsafe { items.add(self.length).write(item) };
        self.length += 1;
        Ok(())
    }

    /// # Safety
    /// Zeros must be a valid item, and so must whatever the room was last left holding.
    pub unsafe fn set_length(&mut self, length: usize) -> Outcome {
        self.reserve(length)?;
        self.length = length;
        Ok(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Gives the memory back if it is more than `kept` bytes.
    pub fn release_above(&mut self, kept: usize) {
        if let Some(items) = self.items.filter(|_| self.bytes > kept) {
            // SAFETY: the mapping is ours, and is forgotten next.
            unsafe { kernel::call(kernel::UNMAP, [items.as_ptr() as usize, self.bytes]) };
            *self = Self::EMPTY;
        }
    }
}

#[inline(never)]
fn grow(old: Option<NonNull<u8>>, bytes: &mut usize, wanted: usize) -> Outcome<NonNull<u8>> {
    let size = wanted.max(*bytes * 2).checked_next_multiple_of(PAGE).ok_or(Verdict::NoMemory)?;
    // SAFETY: this maps fresh memory, or moves our own.
    let result = unsafe {
        match old {
            None => kernel::call(kernel::MAP, [0, size, READ_AND_WRITE, FRESH, usize::MAX, 0]),
            Some(old) => kernel::call(REMAP, [old.as_ptr() as usize, *bytes, size, MAY_MOVE]),
        }
    };
    let new = NonNull::new(result.max(0) as *mut u8).ok_or(Verdict::NoMemory)?;
    *bytes = size;
    Ok(new)
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: so many items are valid.
        unsafe { core::slice::from_raw_parts(self.items.unwrap_or(NonNull::dangling()).as_ptr(), self.length) }
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: so many items are valid.
        unsafe { core::slice::from_raw_parts_mut(self.items.unwrap_or(NonNull::dangling()).as_ptr(), self.length) }
    }
}

/// Reads the program's memory at addresses that the program itself may never use.
#[derive(Default)]
pub struct Reader {
    /// Pages that were found readable, each plus one.
    pages: [usize; 32],
    next: usize,
}

impl Reader {
    pub fn can_read(&mut self, start: i64, bytes: i64) -> bool {
        let Some(last) = start.checked_add(bytes - 1).filter(|_| start >= PAGE as i64) else { return false };
        (start as usize / PAGE..last as usize / PAGE + 1)
            .all(|page| self.pages.contains(&(page + 1)) || self.probe(page))
    }

    /// The kernel reads a new signal mask before it looks at what to do with it, and -1 is nothing that it can do.
    fn probe(&mut self, page: usize) -> bool {
        // SAFETY: the call fails either way.
        let is_readable = unsafe { kernel::call(SIGNAL_MASK, [usize::MAX, page * PAGE, 0, 8]) } == INVALID_ARGUMENT;
        if is_readable {
            self.next = (self.next + 1) % self.pages.len();
            self.pages[self.next] = page + 1;
        }
        is_readable
    }

    /// The signed integer of 1, 2, 4 or 8 bytes at `address`.
    pub fn load(&mut self, address: i64, bytes: u8) -> Option<i64> {
        // SAFETY: the pages are readable.
        self.can_read(address, bytes.into()).then(|| unsafe {
            match bytes {
                1 => (address as *const i8).read().into(),
                2 => (address as *const i16).read_unaligned().into(),
                4 => (address as *const i32).read_unaligned().into(),
                _ => (address as *const i64).read_unaligned(),
            }
        })
    }
}
