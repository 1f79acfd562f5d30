//! A lock in one 32-bit word, which is all that `omp_lock_t` has room for. Zero is free.
//!
//! A thread sleeps only on `CONTENDED`, and `unlock` wakes one sleeper when it replaces that value. The woken thread
//! cannot know whether others still sleep, so it takes the lock as `CONTENDED`, which passes the duty on.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::platform::{AtomicU32, Patience, wake};

const FREE: u32 = 0;
const HELD: u32 = 1;
const CONTENDED: u32 = 2;

#[inline]
pub fn try_lock(word: &AtomicU32) -> bool {
    word.compare_exchange(FREE, HELD, Acquire, Relaxed).is_ok()
}

#[inline]
pub fn lock(word: &AtomicU32) {
    if !try_lock(word) {
        lock_contended(word);
    }
}

#[cold]
fn lock_contended(word: &AtomicU32) {
    let (mut patience, mut taken_as) = (Patience::in_team(1), HELD);
    loop {
        while patience.back_off() {
            if word.load(Relaxed) == FREE && word.compare_exchange(FREE, taken_as, Acquire, Relaxed).is_ok() {
                return;
            }
        }
        if word.swap(CONTENDED, Acquire) == FREE {
            return;
        }
        patience.sleep(word, CONTENDED);
        taken_as = CONTENDED;
    }
}

#[inline]
pub fn unlock(word: &AtomicU32) {
    if word.swap(FREE, Release) == CONTENDED {
        wake(word, 1);
    }
}
