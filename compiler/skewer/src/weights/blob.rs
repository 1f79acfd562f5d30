//! The memory of one large constant.

use std::io;

use crate::loader::Mapping;

/// Bytes that start on a page and cannot be written.
pub(crate) struct Blob {
    pages: Mapping,
    length: usize,
}

/// Spares a page fault for each page of `room`, which starts on one, unless the kernel refuses.
fn populate(room: &mut [u8]) {
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(room.as_mut_ptr().cast(), room.len(), libc::MADV_POPULATE_WRITE) };
}

impl Blob {
    /// No page is smaller.
    pub(crate) const ALIGNMENT: usize = 4096;
    const HUGE_PAGE: usize = 2 << 20;

    /// Has `fill` write the contents.
    pub(crate) fn new(length: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> io::Result<Self> {
        Self::unpopulated(length, |room| {
            populate(room);
            fill(room)
        })
    }

    /// Has `fill` write one piece after another, given its offset. A piece takes no memory before its turn.
    pub(crate) fn in_pieces(length: usize, mut fill: impl FnMut(usize, &mut [u8])) -> io::Result<Self> {
        Self::unpopulated(length, |room| {
            for (number, piece) in room.chunks_mut(Self::HUGE_PAGE).enumerate() {
                populate(piece);
                fill(number * Self::HUGE_PAGE, piece);
            }
            Ok(())
        })
    }

    fn unpopulated(length: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> io::Result<Self> {
        let is_huge = length >= Self::HUGE_PAGE;
        let mut pages = Mapping::new(length, if is_huge { Self::HUGE_PAGE } else { 1 })?;
        if is_huge {
            // SAFETY: the advice changes no contents. It spares page faults, and a kernel may refuse it.
            unsafe { libc::madvise(pages.address() as *mut _, length, libc::MADV_HUGEPAGE) };
        }
        fill(pages.bytes())?;
        pages.seal(0..0, 0..length)?;
        Ok(Self { pages, length })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the pages are readable while `self` lives, and nothing can write to them.
        unsafe { std::slice::from_raw_parts(self.pages.address() as *const u8, self.length) }
    }
}
