//! The stubs through which units are called. Each jumps to the address in its slot, and touches no argument.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::loader::{Mapping, page_size};

/// On aarch64, a stub reaches a slot that is less than 1 MiB away.
pub(super) const MOST_SLOTS: usize = 1 << 16;
pub(super) const STUB_BYTES: usize = size_of::<usize>();

/// Pages of stubs, and as many of slots.
pub(super) struct Switchboard {
    pages: Mapping,
    half: usize,
}

impl Switchboard {
    pub(super) fn new(count: usize) -> io::Result<Self> {
        let half = (count * STUB_BYTES).next_multiple_of(page_size());
        // jmp [rip + half - 6]
        #[cfg(target_arch = "x86_64")]
        let stub = 0xcccc_0000_0000_25ff | (half - 6) << 16;
        // ldr x16, . + half; br x16
        #[cfg(target_arch = "aarch64")]
        let stub = 0xd61f_0200_5800_0010 | (half / 4) << 5;
        let mut pages = Mapping::new(2 * half, 1)?;
        pages.bytes()[..half].as_chunks_mut().0.fill(stub.to_le_bytes());
        pages.seal(0..half, 0..0)?;
        Ok(Self { pages, half })
    }

    pub(super) fn stub(&self, number: usize) -> usize {
        assert!(number * STUB_BYTES < self.half, "there is no such slot");
        self.pages.address() + number * STUB_BYTES
    }

    /// A call that races with this runs either the old code or the new, and both stay mapped.
    pub(super) fn connect(&self, number: usize, code: usize) {
        // SAFETY: the slot is an aligned, writable word of `pages`, which Rust reaches only through this.
        unsafe { AtomicUsize::from_ptr((self.stub(number) + self.half) as *mut usize) }.store(code, Ordering::Release);
    }
}
