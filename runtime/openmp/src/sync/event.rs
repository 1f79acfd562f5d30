//! Sleeping until a condition holds: an event count.
//!
//! The race is a waiter that finds its condition false, and sleeps just after a notifier has made it true and seen
//! nobody asleep. Each side writes (the condition; the `SLEEPER` bit), fences, and then reads what the other writes.
//! One of the two fences comes first, so either the waiter sees the condition or the notifier sees the bit. In the
//! second case the word changes before the wake-up, so the futex refuses a waiter that comes late.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::platform::{AtomicU32, Patience, fence, wake};

/// Adding one to a word with this bit clears it, and counts a wake-up in the bits above.
const SLEEPER: u32 = 1;

/// Its word starts at zero.
#[derive(Default)]
pub struct Event(pub AtomicU32);

impl Event {
    /// Calls `poll` until it yields. Whoever changes its answer must call [`Event::notify`] afterwards.
    #[inline]
    pub fn wait_for<T>(&self, mut patience: Patience, mut poll: impl FnMut() -> Option<T>) -> T {
        let mut announced = None;
        loop {
            if let Some(found) = poll() {
                return found;
            }
            if let Some(word) = announced.take() {
                patience.sleep(&self.0, word);
            } else if !patience.pause() {
                announced = Some(self.0.fetch_or(SLEEPER, Relaxed) | SLEEPER);
                fence(SeqCst);
            }
        }
    }

    /// Wakes every sleeper. With none, it writes nothing.
    #[inline]
    pub fn notify(&self) {
        fence(SeqCst);
        // If the exchange fails, another notifier is waking them.
        let word = self.0.load(Relaxed);
        if word & SLEEPER != 0 && self.0.compare_exchange(word, word.wrapping_add(1), Relaxed, Relaxed).is_ok() {
            wake(&self.0, i32::MAX);
        }
    }
}
