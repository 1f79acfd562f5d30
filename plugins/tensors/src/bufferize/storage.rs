//! Counts, while compiling, the references to each piece of memory.
//!
//! A storage is held by each live tensor that lies in it, by the op being rewritten for each of its operands, and by
//! each live storage that it lends to. So its count follows from the set of live values, and is the same on every path
//! to a point of the program. It dies when the count reaches 0, and may be overwritten when one operand is all that
//! holds it.
//!
//! ```text
//! a = f()                  a's storage has 1
//! b = insert(a, x)         2, since a is used again: b gets a copy
//! c = insert(a, y)         1, since a dies here: c is written in place
//! ```

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use skewer_framework::smallvec::{SmallVec, smallvec};
use skewer_framework::{Value, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StorageId(usize);

/// Constants and read-only arguments: nothing writes or frees them while the function runs.
pub const LASTING: StorageId = StorageId(0);

pub type Lenders = SmallVec<[StorageId; 1]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ownership<'ir> {
    /// The function may write these buffers, and must free them.
    Owned(Values<'ir>),
    /// Owned if the flag is set at run time, and else lent.
    OwnedIf(Value<'ir>, Values<'ir>),
    /// The function may write it, and someone else frees it.
    Exclusive,
    /// A slice of its one lender. Throughout these positions, all that is left to do with the tensor that it was cut
    /// from is to replace that very slice.
    Window(RangeInclusive<usize>),
    /// It may only be read.
    Shared,
}

pub struct Storage<'ir> {
    pub ownership: Ownership<'ir>,
    /// The storages that it may lie in.
    pub lenders: Lenders,
    /// Whether it may lie in memory that ops on memrefs or globals can change.
    pub is_on_loan: bool,
    holders: usize,
}

pub struct Storages<'ir>(Vec<Storage<'ir>>);

impl<'ir> Storages<'ir> {
    pub fn new() -> Self {
        Self(vec![Storage { ownership: Ownership::Shared, lenders: Lenders::new(), is_on_loan: false, holders: 1 }])
    }

    /// Adds a storage that nothing holds yet.
    pub fn add(&mut self, ownership: Ownership<'ir>, lenders: &[StorageId]) -> StorageId {
        let mut lenders: Lenders = lenders.iter().copied().filter(|&lender| lender != LASTING).collect();
        lenders.sort_unstable();
        lenders.dedup();
        let is_on_loan = lenders.iter().any(|&lender| self.get(lender).is_on_loan);
        self.0.push(Storage { ownership, lenders, is_on_loan, holders: 0 });
        StorageId(self.0.len() - 1)
    }

    /// Greater than every storage so far.
    pub fn next_id(&self) -> StorageId {
        StorageId(self.0.len())
    }

    pub fn get(&self, id: StorageId) -> &Storage<'ir> {
        &self.0[id.0]
    }

    pub fn get_mut(&mut self, id: StorageId) -> &mut Storage<'ir> {
        &mut self.0[id.0]
    }

    pub fn is_live(&self, id: StorageId) -> bool {
        self.get(id).holders > 0
    }

    pub fn acquire(&mut self, id: StorageId) {
        let mut pending: Lenders = smallvec![id];
        while let Some(id) = pending.pop() {
            let storage = self.get_mut(id);
            storage.holders += 1;
            if storage.holders == 1 {
                pending.extend_from_slice(&storage.lenders);
            }
        }
    }

    /// Gives the storages that die.
    pub fn release(&mut self, id: StorageId) -> Lenders {
        let (mut pending, mut dead): (Lenders, _) = (smallvec![id], Lenders::new());
        while let Some(id) = pending.pop() {
            let storage = self.get_mut(id);
            storage.holders = storage.holders.checked_sub(1).expect("a storage is released only by what holds it");
            if storage.holders == 0 {
                dead.push(id);
                pending.extend_from_slice(&storage.lenders);
            }
        }
        dead
    }

    /// Whether the op at `position`, which holds `id` so many times, may write to it.
    pub fn may_overwrite(&self, id: StorageId, holds: usize, position: usize) -> bool {
        let storage = self.get(id);
        storage.holders == holds
            && match (&storage.ownership, &storage.lenders[..]) {
                (Ownership::Owned(_) | Ownership::Exclusive, _) => true,
                // While the window is open, its lender is also held by the tensor that it was cut from.
                (Ownership::Window(open), &[whole]) => {
                    self.may_overwrite(whole, 1 + usize::from(open.contains(&position)), position)
                }
                _ => false,
            }
    }

    /// Whether `id` may lie in `whole`.
    pub fn lies_in(&self, id: StorageId, whole: StorageId) -> bool {
        let (mut pending, mut seen): (Lenders, _) = (smallvec![id], FxHashSet::default());
        while let Some(id) = pending.pop() {
            if id == whole {
                return true;
            }
            // A lender is older than what it lends to.
            pending
                .extend(self.get(id).lenders.iter().copied().filter(|&lender| lender >= whole && seen.insert(lender)));
        }
        false
    }
}
