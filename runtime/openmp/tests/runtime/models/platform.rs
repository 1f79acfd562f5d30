//! The machine as loom sees it. Threads never spin, so every wait goes through the protocol for sleeping, and a lost
//! wake-up shows as a deadlock.

use std::cell::RefCell;

use loom::sync::atomic::Ordering::Relaxed;
pub use loom::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
use loom::thread::{self, Thread};

std::thread_local! {
    /// The kernel's wait queue. Loom runs a model on one real thread and does not see this cell, so the queue adds no
    /// ordering of its own.
    static SLEEPERS: RefCell<Vec<(usize, Thread)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy)]
pub struct Patience;

impl Patience {
    pub fn in_team(_size: u32) -> Self {
        Self
    }

    pub fn pause(&mut self) -> bool {
        false
    }

    pub fn back_off(&mut self) -> bool {
        false
    }

    pub fn sleep(&mut self, word: &AtomicU32, expected: u32) {
        // A read-modify-write sees the latest value, as the kernel does under its lock.
        if word.fetch_add(0, Relaxed) == expected {
            SLEEPERS.with(|sleepers| sleepers.borrow_mut().push((address(word), thread::current())));
            thread::park();
        }
    }
}

pub fn wake(word: &AtomicU32, count: i32) {
    let woken: Vec<_> = SLEEPERS.with(|sleepers| {
        sleepers.borrow_mut().extract_if(.., |sleeper| sleeper.0 == address(word)).take(count as usize).collect()
    });
    woken.iter().for_each(|(_, thread)| thread.unpark());
}

fn address(word: &AtomicU32) -> usize {
    std::ptr::from_ref(word).addr()
}
