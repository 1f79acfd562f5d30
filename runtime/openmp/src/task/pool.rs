//! Memory for task records, each with its data behind it. Blocks go back to the member that allocated them, so a
//! producer and its consumers do not meet in `malloc`.

use core::cell::Cell;
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Task;
use crate::memory::Link;
use crate::os;
use crate::sync::padded::Padded;

const BLOCK_SIZE: usize = 320;
const BLOCK_ALIGNMENT: usize = 64;
const MOST_BLOCKS: u32 = 512;

struct FreeBlock {
    next: *mut FreeBlock,
}

#[derive(Default)]
pub struct Pool {
    free: Cell<*mut FreeBlock>,
    blocks: Cell<u32>,
    /// Other threads push here. The owner takes the whole list at once, so there is no ABA problem.
    returned: Padded<AtomicPtr<FreeBlock>>,
}

impl Pool {
    /// Stores the task that `make` builds from the address of its data and the pool that it belongs to.
    #[inline(always)]
    pub fn place(
        &self,
        size: usize,
        alignment: usize,
        make: impl FnOnce(*mut c_void, Option<Link<Pool>>) -> Task,
    ) -> Link<Task> {
        let offset = (size_of::<Task>() + alignment - 1) & !(alignment - 1);
        let total = offset.saturating_add(size);
        let pooled = if total <= BLOCK_SIZE && alignment <= BLOCK_ALIGNMENT { self.take() } else { None };
        let block = pooled.unwrap_or_else(|| allocate(total, alignment));
        // SAFETY: the block is aligned and large enough. A member's tasks end before the member does.
        unsafe {
            block.cast::<Task>().write(make(block.add(offset).cast(), pooled.map(|_| Link::to(self))));
            Link::from_raw(block.cast()).unwrap_unchecked()
        }
    }

    #[inline]
    fn take(&self) -> Option<*mut u8> {
        let mut block = self.free.get();
        if block.is_null() {
            block = self.returned.swap(null_mut(), Acquire);
        }
        if block.is_null() {
            return (self.blocks.get() < MOST_BLOCKS).then(|| {
                self.blocks.set(self.blocks.get() + 1);
                allocate(BLOCK_SIZE, BLOCK_ALIGNMENT)
            });
        }
        // SAFETY: a listed block starts with its link.
        self.free.set(unsafe { (*block).next });
        Some(block.cast())
    }

    /// Frees `task`. `own` is the calling member's pool.
    ///
    /// # Safety
    /// The task must come from [`Pool::place`], and not be used again.
    #[inline]
    pub unsafe fn release(task: Link<Task>, own: Option<&Pool>) {
        let (home, block) = (task.pool, task.as_ptr().cast::<FreeBlock>());
        // SAFETY: the block is ours until it is on a list.
        unsafe {
            task.as_ptr().drop_in_place();
            match home {
                None => libc::free(block.cast()),
                Some(home) if own.is_some_and(|own| core::ptr::eq(own, &*home)) => {
                    (*block).next = home.free.replace(block)
                }
                Some(home) => {
                    let _ = home.returned.fetch_update(Release, Relaxed, |first| {
                        (*block).next = first;
                        Some(block)
                    });
                }
            }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for _ in 0..self.blocks.get() {
            // SAFETY: every task is done, so every block is on a list.
            unsafe { libc::free(self.take().unwrap_or_default().cast()) };
        }
    }
}

fn allocate(size: usize, alignment: usize) -> *mut u8 {
    let block = os::allocate(size, alignment);
    if block.is_null() {
        os::fatal(format_args!("cannot allocate {size} bytes for a task"));
    }
    block
}
