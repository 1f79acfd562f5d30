//! `critical`, the atomic fallback, and the lock routines.
//!
//! A name that ends in `_v1` becomes the `OMP_1.0` version of that symbol in `libgomp.so.1`. Programs built before
//! GCC 4.4 use those: their nestable lock has 8 bytes, and belongs to a thread, not a task.

use alloc::boxed::Box;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicUsize};

use crate::sync::mutex;
use crate::team::thread::{ATOMIC_LOCK, CRITICAL_LOCK, current};
use crate::traps;

/// Notes that compiled code has `word`, which a trap must not leave locked.
fn note_locked(word: &AtomicU32) {
    // SAFETY: it gets the address of the word back.
    traps::note_locked((&raw const *word).cast(), |word| mutex::unlock(unsafe { &*word.cast() }));
}

fn lock(word: &AtomicU32) {
    mutex::lock(word);
    note_locked(word);
}

fn try_lock(word: &AtomicU32) -> bool {
    mutex::try_lock(word).then(|| note_locked(word)).is_some()
}

fn unlock(word: &AtomicU32) {
    traps::note_unlocked((&raw const *word).cast());
    mutex::unlock(word);
}

/// `omp_nest_lock_t`.
#[derive(Default)]
#[repr(C)]
pub struct NestLock {
    word: AtomicU32,
    depth: AtomicU32,
    owner: AtomicUsize,
}

impl NestLock {
    /// Returns the new depth, or zero if `acquire` fails.
    fn enter(&self, acquire: impl FnOnce(&AtomicU32) -> bool) -> i32 {
        let task = current().task().as_ptr().addr();
        if self.owner.load(Relaxed) != task {
            if !acquire(&self.word) {
                return 0;
            }
            self.owner.store(task, Relaxed);
            // SAFETY: it gets the address of this lock back.
            traps::note_locked((&raw const *self).cast(), |nest| unsafe { &*nest.cast::<Self>() }.release());
        }
        self.depth.fetch_add(1, Relaxed) as i32 + 1
    }

    fn leave(&self) {
        if self.depth.fetch_sub(1, Relaxed) == 1 {
            traps::note_unlocked((&raw const *self).cast());
            self.release();
        }
    }

    fn release(&self) {
        self.depth.store(0, Relaxed);
        self.owner.store(0, Relaxed);
        mutex::unlock(&self.word);
    }
}

#[derive(Default)]
#[repr(C)]
pub struct OldNestLock {
    word: AtomicU32,
    /// The owner's thread id, which Linux keeps within 22 bits, above 10 bits of depth.
    holder: AtomicU32,
}

impl OldNestLock {
    const DEPTHS: u32 = 1 << 10;

    fn enter(&self, acquire: impl FnOnce(&AtomicU32) -> bool) -> i32 {
        let thread = crate::os::thread_id();
        if self.holder.load(Relaxed) / Self::DEPTHS != thread {
            if !acquire(&self.word) {
                return 0;
            }
            traps::forbid_leaving();
            self.holder.store(thread * Self::DEPTHS, Relaxed);
        }
        match self.holder.fetch_add(1, Relaxed) % Self::DEPTHS + 1 {
            Self::DEPTHS => crate::os::fatal(format_args!("an OpenMP 2.5 lock is nested {} deep", Self::DEPTHS)),
            depth => depth as i32,
        }
    }

    fn leave(&self) {
        if self.holder.fetch_sub(1, Relaxed) % Self::DEPTHS == 1 {
            self.holder.store(0, Relaxed);
            mutex::unlock(&self.word);
        }
    }
}

fn wait_for(word: &AtomicU32) -> bool {
    mutex::lock(word);
    true
}

entry_points! {
    fn GOMP_critical_start() {
        lock(&CRITICAL_LOCK);
    }

    fn GOMP_critical_end() {
        unlock(&CRITICAL_LOCK);
    }

    fn GOMP_atomic_start() {
        lock(&ATOMIC_LOCK);
    }

    fn GOMP_atomic_end() {
        unlock(&ATOMIC_LOCK);
    }

    fn omp_init_lock | omp_init_lock_ | omp_init_lock_v1 | omp_init_lock__v1(word: *mut u32) {
        // SAFETY: the ABI.
        unsafe { word.write(0) }
    }

    /// These locks own nothing.
    fn omp_destroy_lock | omp_destroy_lock_ | omp_destroy_lock_v1 | omp_destroy_lock__v1 | omp_destroy_nest_lock
        | omp_destroy_nest_lock_v1 | omp_destroy_nest_lock__v1(_lock: *mut u32) {}

    /// A named `critical` construct has a zeroed word of its own.
    fn GOMP_critical_name_start | omp_set_lock | omp_set_lock_ | omp_set_lock_v1 | omp_set_lock__v1(word: &AtomicU32) {
        lock(word);
    }

    fn GOMP_critical_name_end | omp_unset_lock | omp_unset_lock_ | omp_unset_lock_v1
        | omp_unset_lock__v1(word: &AtomicU32) {
        unlock(word);
    }

    fn omp_test_lock | omp_test_lock_ | omp_test_lock_v1 | omp_test_lock__v1(word: &AtomicU32) -> i32 {
        try_lock(word).into()
    }

    fn omp_init_nest_lock(nest: *mut NestLock) {
        // SAFETY: the ABI.
        unsafe { nest.write(NestLock::default()) }
    }

    fn omp_set_nest_lock(nest: &NestLock) {
        nest.enter(wait_for);
    }

    fn omp_test_nest_lock(nest: &NestLock) -> i32 {
        nest.enter(mutex::try_lock)
    }

    fn omp_unset_nest_lock(nest: &NestLock) {
        nest.leave();
    }

    /// Fortran's variable has room only for a pointer.
    fn omp_init_nest_lock_(nest: *mut *mut NestLock) {
        // SAFETY: the ABI.
        unsafe { nest.write(Box::into_raw(Box::default())) }
    }

    fn omp_destroy_nest_lock_(nest: &mut Option<Box<NestLock>>) {
        *nest = None;
    }

    fn omp_set_nest_lock_(nest: &&NestLock) {
        nest.enter(wait_for);
    }

    fn omp_test_nest_lock_(nest: &&NestLock) -> i32 {
        nest.enter(mutex::try_lock)
    }

    fn omp_unset_nest_lock_(nest: &&NestLock) {
        nest.leave();
    }

    fn omp_init_nest_lock_v1 | omp_init_nest_lock__v1(nest: *mut OldNestLock) {
        // SAFETY: the ABI.
        unsafe { nest.write(OldNestLock::default()) }
    }

    fn omp_set_nest_lock_v1 | omp_set_nest_lock__v1(nest: &OldNestLock) {
        nest.enter(wait_for);
    }

    fn omp_test_nest_lock_v1 | omp_test_nest_lock__v1(nest: &OldNestLock) -> i32 {
        nest.enter(mutex::try_lock)
    }

    fn omp_unset_nest_lock_v1 | omp_unset_nest_lock__v1(nest: &OldNestLock) {
        nest.leave();
    }
}
