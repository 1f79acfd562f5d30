//! The temporaries that a call holds, by address.
//!
//! A block is mostly freed by the thread that allocated it. So each thread has a page of the ledger, whose lock is
//! rarely contended, and looks at the other pages only for a block that is not on its own.

use core::ffi::c_void;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::sync::padded::Padded;

/// Such as `free`, which ignores the second argument, or `munmap`.
pub type Release = unsafe extern "C" fn(*mut c_void, usize);

const WORKERS_PAGES: usize = 64;

struct Entry {
    release: Release,
    extra: usize,
    /// It was returned, and no compiled code has taken it. Whoever got it may have freed it since.
    is_given: bool,
}

type Entries = BTreeMap<usize, Entry>;

#[derive(Default)]
struct Page(Mutex<Entries>);

impl Page {
    fn open(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub struct Ledger {
    callers: Page,
    workers: OnceLock<Vec<Padded<Page>>>,
}

impl Ledger {
    fn own_page(&self, is_caller: bool) -> &Page {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        std::thread_local!(static NUMBER: usize = THREADS.fetch_add(1, Relaxed));
        if is_caller {
            return &self.callers;
        }
        let pages = self.workers.get_or_init(|| (0..WORKERS_PAGES).map(|_| Padded::default()).collect());
        &pages[NUMBER.with(|number| number % WORKERS_PAGES)]
    }

    fn pages(&self) -> impl Iterator<Item = &Page> {
        [&self.callers].into_iter().chain(self.workers.get().into_iter().flatten().map(|page| &page.0))
    }

    /// Offers the pages to `finds`, this thread's first, until it returns true.
    fn search(&self, is_caller: bool, mut finds: impl FnMut(&mut Entries) -> bool) {
        _ = [self.own_page(is_caller)].into_iter().chain(self.pages()).any(|page| finds(&mut page.open()));
    }

    pub fn hold(&self, is_caller: bool, block: usize, release: Release, extra: usize) {
        self.own_page(is_caller).open().insert(block, Entry { release, extra, is_given: false });
    }

    /// An entry that was given may be left from an earlier block at this address, so the search goes on past it.
    pub fn forget(&self, is_caller: bool, block: usize) {
        self.search(is_caller, |entries| entries.remove(&block).is_some_and(|entry| !entry.is_given));
    }

    /// What was given before is not ours to give again, nor for the caller to take. One block may be listed twice.
    pub fn give(&self, is_caller: bool, blocks: &[usize]) {
        let mut held = Vec::new();
        for &block in blocks {
            self.search(is_caller, |entries| {
                let entry = entries.remove(&block).filter(|entry| !entry.is_given);
                entry.map(|entry| held.push((block, Entry { is_given: true, ..entry }))).is_some()
            });
        }
        self.own_page(is_caller).open().extend(held);
    }

    pub fn take(&self, is_caller: bool, block: usize) {
        if let Some(entry) = self.own_page(is_caller).open().get_mut(&block) {
            entry.is_given = false;
        }
    }

    pub fn is_given(&self, block: usize) -> bool {
        self.callers.open().get(&block).is_some_and(|entry| entry.is_given)
    }

    /// # Safety
    /// Nothing uses the blocks that are held.
    pub unsafe fn release_all(&self) {
        for (block, entry) in self.pages().flat_map(|page| core::mem::take(&mut *page.open())) {
            if !entry.is_given {
                // SAFETY: the caller's promise, and that of whoever named this function for the block.
                unsafe { (entry.release)(block as *mut c_void, entry.extra) };
            }
        }
    }
}
