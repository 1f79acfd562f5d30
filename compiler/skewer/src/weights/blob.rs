//! The memory of one large constant.

use std::io;

use crate::loader::Mapping;

/// Bytes that start on a page and cannot be written.
pub(crate) struct Blob {
    pages: Mapping,
    length: usize,
}

impl Blob {
    /// No page is smaller.
    pub(crate) const ALIGNMENT: usize = 4096;
    const HUGE_PAGE: usize = 2 << 20;

    /// Has `fill` write the contents.
    pub(crate) fn new(length: usize, fill: impl FnOnce(&mut [u8]) -> io::Result<()>) -> io::Result<Self> {
        let is_huge = length >= Self::HUGE_PAGE;
        let mut pages = Mapping::new(length, if is_huge { Self::HUGE_PAGE } else { 1 })?;
        // SAFETY: neither advice changes the contents. Both spare page faults, and a kernel may refuse them.
        unsafe {
            if is_huge {
                libc::madvise(pages.address() as *mut _, length, libc::MADV_HUGEPAGE);
            }
            libc::madvise(pages.address() as *mut _, length, libc::MADV_POPULATE_WRITE);
        }
        fill(pages.bytes())?;
        pages.seal(0..0, 0..length)?;
        Ok(Self { pages, length })
    }

    pub(crate) fn copy_of(bytes: &[u8]) -> io::Result<Self> {
        Self::new(bytes.len(), |room| {
            room.copy_from_slice(bytes);
            Ok(())
        })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the pages are readable while `self` lives, and nothing can write to them.
        unsafe { std::slice::from_raw_parts(self.pages.address() as *const u8, self.length) }
    }
}
