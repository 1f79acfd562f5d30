//! Task reductions. Each thread has a zeroed block of private copies; compiled code initialises and combines them.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::memory::Buffer;
use crate::team::Member;
use crate::{os, traps};

/// The start of GCC's array that describes a construct's reductions. `count` variables follow it.
#[repr(C)]
struct Descriptor {
    count: usize,
    block_size: usize,
    /// The blocks' alignment, which the runtime replaces by their address.
    blocks: usize,
    allocator: usize,
    next: *mut Descriptor,
    /// The runtime's to use: the buffers, if this descriptor owns them.
    owned: *mut Vec<Buffer>,
    blocks_end: usize,
}

#[repr(C)]
struct Variable {
    original: usize,
    offset: usize,
    unused: usize,
}

unsafe extern "C" fn free_buffers(owned: *mut core::ffi::c_void, _: usize) {
    // SAFETY: the caller passes what `register` stored, once.
    drop(unsafe { Box::from_raw(owned.cast::<Vec<Buffer>>()) });
}

/// A chain of descriptors.
#[derive(Clone, Copy)]
pub struct Reductions(*mut Descriptor);

impl Reductions {
    /// # Safety
    /// `array` must be null, or be such a chain for as long as the result is used.
    pub unsafe fn new(array: *mut usize) -> Option<Self> {
        (!array.is_null()).then_some(Self(array.cast()))
    }

    fn descriptors(self) -> impl Iterator<Item = *mut Descriptor> {
        core::iter::successors(Some(self.0), |&descriptor| {
            // SAFETY: the promise made to `new`.
            Some(unsafe { (*descriptor).next }).filter(|next| !next.is_null())
        })
    }

    /// The blocks for a team of `threads`, to be passed to [`Self::attach`].
    pub fn allocate(self, threads: u32) -> Vec<Buffer> {
        // SAFETY: the promise made to `new`.
        let descriptors = self.descriptors().map(|descriptor| unsafe { &*descriptor });
        descriptors.map(|it| Buffer::zeroed(it.block_size.saturating_mul(threads as usize), it.blocks)).collect()
    }

    pub fn attach(self, buffers: &[Buffer], threads: u32) {
        for (descriptor, buffer) in self.descriptors().zip(buffers) {
            // SAFETY: no task knows the descriptor yet.
            let descriptor = unsafe { &mut *descriptor };
            descriptor.blocks = buffer.start() as usize;
            descriptor.blocks_end = descriptor.blocks + descriptor.block_size * threads as usize;
        }
    }

    /// Gives the chain blocks of its own, until [`Self::unregister`].
    pub fn register(self, threads: u32) {
        let buffers = Box::new(self.allocate(threads));
        self.attach(&buffers, threads);
        // SAFETY: no task knows the descriptor yet, and `free_buffers` takes such a box.
        unsafe {
            (*self.0).owned = Box::into_raw(buffers);
            traps::skewer_hold((*self.0).owned.cast(), free_buffers, 0);
        }
    }

    /// # Safety
    /// Must follow [`Self::register`], once, when the blocks are no longer in use.
    pub unsafe fn unregister(self) {
        // SAFETY: `register` stored the box.
        unsafe {
            traps::skewer_forget((*self.0).owned.cast());
            free_buffers((*self.0).owned.cast(), 0);
        }
    }

    /// Tells compiled code that no task ran, so that there is nothing to combine or unregister.
    pub fn mark_unused(self) {
        // SAFETY: the promise made to `new`.
        unsafe { (*self.0).blocks = 0 };
    }

    /// Thread `number`'s copy of the variable that `address` is the original or any thread's copy of, and the original.
    fn find(self, address: usize, number: usize) -> Option<(usize, usize)> {
        self.descriptors().find_map(|pointer| {
            // SAFETY: the variables follow the descriptor, and neither changes while tasks run.
            let (descriptor, variables) = unsafe {
                (&*pointer, core::slice::from_raw_parts(pointer.add(1).cast::<Variable>(), (*pointer).count))
            };
            let (offset, original) = if (descriptor.blocks..descriptor.blocks_end).contains(&address) {
                let offset = (address - descriptor.blocks) % descriptor.block_size;
                (offset, variables.iter().find(|it| it.offset == offset).map_or(0, |it| it.original))
            } else {
                (variables.iter().find(|it| it.original == address)?.offset, address)
            };
            Some((descriptor.blocks + number * descriptor.block_size + offset, original))
        })
    }
}

impl Member {
    /// This member's copy of the `in_reduction` variable at `address`, and the address of the original.
    pub fn reduction_copy(&self, address: usize) -> (usize, usize) {
        let found = self.task().groups().find_map(|group| group.reductions.get()?.find(address, self.number as usize));
        found.unwrap_or_else(|| os::fatal(format_args!("no enclosing task reduction has the variable at {address:#x}")))
    }
}
