//! A value behind a [`mutex`].

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicU32;

use super::mutex;

#[derive(Default)]
pub struct Locked<T> {
    word: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: `with` lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self { word: AtomicU32::new(0), value: UnsafeCell::new(value) }
    }

    /// # Safety
    /// No thread that holds the lock may exist any more, as after a fork.
    #[cfg(not(standalone))]
    pub unsafe fn break_lock(&self) {
        self.word.store(0, core::sync::atomic::Ordering::Relaxed);
    }

    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        mutex::lock(&self.word);
        // SAFETY: the lock is held.
        let result = action(unsafe { &mut *self.value.get() });
        mutex::unlock(&self.word);
        result
    }
}
