//! Frees the memory of each large constant as soon as no op holds it.
//!
//! A constant that was lifted out of the text has pages of its own, which are unmapped. Any other, such as one from
//! bytecode, lies in memory that MLIR keeps as long as the context. Its whole pages are given back to the system, and would
//! read as zeros. That is done only in a context that no later compilation uses.

use std::ffi::{c_char, c_void};
use std::io;
use std::sync::Arc;

use mlir_sys::{MlirContext, MlirOperation, mlirOperationGetContext};
use rustc_hash::FxHashMap;

use super::{Blob, Weight, lend};
use crate::loader::page_size;

unsafe extern "C" {
    fn skewerListElementBytes(
        root: MlirOperation,
        note: unsafe extern "C" fn(*const c_char, *mut c_void),
        state: *mut c_void,
    );
}

type Holders = FxHashMap<*const u8, usize>;

pub(super) struct Originals<'session> {
    context: MlirContext,
    /// How many ops hold the elements at each address. Empty if the context is shared, so that nothing is freed.
    holders: Holders,
    /// The session's list, whose entries are in `lifted` meanwhile.
    resources: &'session mut Vec<Weight>,
    lifted: FxHashMap<*const u8, Weight>,
}

/// Gives back the whole pages within `bytes`.
///
/// # Safety
/// They are in private, writable memory, and nothing reads them again.
unsafe fn discard(bytes: *const [u8]) {
    let (start, page) = (bytes.addr(), page_size());
    let (first, end) = (start.next_multiple_of(page), (start + bytes.len()) / page * page);
    if first < end {
        // SAFETY: the caller's promise.
        unsafe { libc::madvise(bytes.cast::<c_void>().with_addr(first).cast_mut(), end - first, libc::MADV_DONTNEED) };
    }
}

impl<'session> Originals<'session> {
    /// Frees those of `resources` that are unused already. The rest are put back when this is dropped.
    ///
    /// # Safety
    /// The module outlives the result, and no op comes to hold a constant meanwhile.
    pub(super) unsafe fn of(module: MlirOperation, resources: &'session mut Vec<Weight>, owns_context: bool) -> Self {
        unsafe extern "C" fn note(address: *const c_char, holders: *mut c_void) {
            // SAFETY: `holders` is the map below.
            *unsafe { &mut *holders.cast::<Holders>() }.entry(address.cast()).or_default() += 1;
        }
        let mut holders = Holders::default();
        // SAFETY: the module is alive. A resource is made empty before its bytes go.
        unsafe {
            let context = mlirOperationGetContext(module);
            if owns_context {
                skewerListElementBytes(module, note, (&raw mut holders).cast());
                for unused in resources.extract_if(.., |it| !holders.contains_key(&it.blob.bytes().as_ptr())) {
                    lend(context, &unused.name, &[]);
                }
                // Passes that read constants have left their copies of them on the heap, free but resident.
                libc::malloc_trim(0);
            }
            let lifted = resources.drain(..).map(|it| (it.blob.bytes().as_ptr(), it)).collect();
            Self { context, holders, resources, lifted }
        }
    }

    /// Counts one holder less, and says whether it was the last.
    fn let_go(&mut self, elements: *const [u8]) -> bool {
        let Some(count) = self.holders.get_mut(&elements.cast()) else { return false };
        *count -= 1;
        *count == 0
    }

    /// # Safety
    /// An op that held `elements` has given them up, and has not been counted off yet.
    pub(super) unsafe fn release(&mut self, elements: *const [u8]) {
        if !self.let_go(elements) {
            return;
        }
        // SAFETY: no op holds them. A resource is made empty before its bytes go, and MLIR has others on the heap.
        unsafe {
            match self.lifted.remove(&elements.cast()) {
                Some(resource) => lend(self.context, &resource.name, &[]),
                None => discard(elements),
            }
        }
    }

    /// As [`Self::release`], but keeps the contents in a blob. The two are never both whole, unless another op needs them.
    ///
    /// # Safety
    /// As for [`Self::release`].
    pub(super) unsafe fn take(&mut self, elements: *const [u8]) -> io::Result<Arc<Blob>> {
        if let Some(resource) = self.lifted.get(&elements.cast()) {
            return Ok(resource.blob.clone());
        }
        let is_last = self.let_go(elements);
        // SAFETY: each piece lies within the elements, and is discarded after its one reading, if no op holds them.
        let copy = |offset, room: &mut [u8]| unsafe {
            let piece = std::ptr::slice_from_raw_parts(elements.cast::<u8>().add(offset), room.len());
            room.copy_from_slice(&*piece);
            if is_last {
                discard(piece);
            }
        };
        Blob::in_pieces(elements.len(), copy).map(Arc::new)
    }
}

impl Drop for Originals<'_> {
    fn drop(&mut self) {
        self.resources.extend(self.lifted.drain().map(|(_, resource)| resource));
    }
}
