//! A bounded work-stealing deque, after the THE protocol of Cilk-5 (Frigo, Leiserson and Randall, 1998).
//!
//! The owner pushes and pops at `tail` without a lock. Thieves take turns under one, which lets a thief inspect the
//! oldest item and leave it: OpenMP restricts which tasks a waiting thread may run.
//!
//! The race is over the last item. The owner lowers `tail`, the thief raises `claim`, and each fences before reading
//! the other's index, so at least one sees the conflict. The thief then withdraws, and the owner settles it under the
//! lock. `head` moves only after a theft is final, so a slot under inspection is neither reused nor seen as gone.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::mutex;
use super::padded::Padded;
use super::platform::{AtomicPtr, AtomicU32, AtomicUsize, fence};

#[derive(Default)]
struct ThiefEnd {
    lock: AtomicU32,
    head: AtomicUsize,
    claim: AtomicUsize,
}

pub struct Deque<T, const CAPACITY: usize> {
    thieves: Padded<ThiefEnd>,
    tail: Padded<AtomicUsize>,
    slots: [AtomicPtr<T>; CAPACITY],
}

impl<T, const CAPACITY: usize> Default for Deque<T, CAPACITY> {
    fn default() -> Self {
        let slots = core::array::from_fn(|_| AtomicPtr::new(core::ptr::null_mut()));
        Self { thieves: Padded::default(), tail: Padded::default(), slots }
    }
}

impl<T, const CAPACITY: usize> Deque<T, CAPACITY> {
    /// For the owner: the position of the next push.
    #[inline]
    pub fn mark(&self) -> usize {
        self.tail.load(Relaxed)
    }

    /// For the owner: an upper bound on the number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.mark() - self.thieves.head.load(Acquire)
    }

    /// For the owner: adds `item`, unless the deque is full.
    #[inline]
    pub fn push(&self, item: *mut T) -> bool {
        let has_room = self.len() < CAPACITY;
        if has_room {
            let tail = self.mark();
            self.slots[tail % CAPACITY].store(item, Relaxed);
            self.tail.store(tail + 1, Release);
        }
        has_room
    }

    /// For the owner: takes the newest item, if it was pushed at `mark` or later.
    #[inline]
    pub fn pop(&self, mark: usize) -> Option<*mut T> {
        if self.mark() <= mark || self.len() == 0 {
            return None;
        }
        let newest = self.mark() - 1;
        self.tail.store(newest, Release);
        fence(SeqCst);
        if self.thieves.claim.load(Acquire) > newest {
            mutex::lock(&self.thieves.lock);
            let stolen = self.thieves.head.load(Relaxed) > newest;
            if stolen {
                self.tail.store(newest + 1, Release);
            }
            mutex::unlock(&self.thieves.lock);
            if stolen {
                return None;
            }
        }
        Some(self.slots[newest % CAPACITY].load(Relaxed))
    }

    /// Takes the oldest item if `accept`s it. Nobody else can take that item while `accept` runs.
    pub fn steal(&self, accept: impl FnOnce(*mut T) -> bool) -> Option<*mut T> {
        let ThiefEnd { lock, head, claim } = &*self.thieves;
        if head.load(Relaxed) >= self.tail.load(Relaxed) {
            return None;
        }
        mutex::lock(lock);
        let oldest = head.load(Relaxed);
        claim.store(oldest + 1, Release);
        fence(SeqCst);
        let present = oldest < self.tail.load(Acquire);
        let item = present.then(|| self.slots[oldest % CAPACITY].load(Relaxed)).filter(|&item| accept(item));
        match item {
            Some(_) => head.store(oldest + 1, Release),
            None => claim.store(oldest, Release),
        }
        mutex::unlock(lock);
        item
    }
}
