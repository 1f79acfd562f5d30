//! Pages for code and data.

use std::io;
use std::ops::Range;

pub(crate) fn page_size() -> usize {
    // SAFETY: this only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Zeroed memory that is writable until it is sealed, and never writable and executable at once.
pub(crate) struct Mapping {
    whole: Range<usize>,
    aligned: Range<usize>,
}

impl Mapping {
    pub(crate) fn new(size: usize, alignment: usize) -> io::Result<Self> {
        let alignment = alignment.max(page_size());
        let length = size.max(1).saturating_add(alignment - page_size());
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping disturbs nothing.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let (start, aligned) = (start as usize, (start as usize).next_multiple_of(alignment));
        Ok(Self { whole: start..start + length, aligned: aligned..aligned + size })
    }

    pub(crate) fn address(&self) -> usize {
        self.aligned.start
    }

    /// The memory; none once it is sealed.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the range is mapped and writable, and `self` owns it.
        unsafe { std::slice::from_raw_parts_mut(self.aligned.start as *mut u8, self.aligned.len()) }
    }

    /// Makes one range of whole pages executable, and another read-only.
    pub(crate) fn seal(&mut self, code: Range<usize>, constants: Range<usize>) -> io::Result<()> {
        self.aligned.end = self.aligned.start;
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped. No thread has run code there since it was, so none has stale instructions.
            unsafe { __clear_cache(self.address() + code.start, self.address() + code.end) };
        }
        let ranges = [(code, libc::PROT_READ | libc::PROT_EXEC), (constants, libc::PROT_READ)];
        // qemu-user refuses to protect an empty range.
        for (range, access) in ranges.into_iter().filter(|(range, _)| !range.is_empty()) {
            // SAFETY: the pages are ours, and nothing writes to them from now on.
            if unsafe { libc::mprotect((self.address() + range.start) as *mut _, range.len(), access) } != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the pages are ours, and their owner is gone.
        unsafe { libc::munmap(self.whole.start as *mut _, self.whole.len()) };
    }
}
