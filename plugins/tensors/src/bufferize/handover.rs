//! Passes tensors to a block, a loop, a callee or a caller.
//!
//! The receiver gets whole row-major buffers, and no two of those that it owns overlap. A buffer that nothing else
//! holds is moved. One that outlives the receiver may be lent. Any other is copied.

use rustc_hash::FxHashSet;
use skewer_framework::{Block, Builder, Type, Value, Values};

use super::Walk;
use super::storage::{LASTING, Lenders, Ownership, StorageId};
use super::tensor::{Contents, Tensor, buffers_among, duplicate};
use crate::size::Sizes;
use crate::support::{boolean, choose, types_of};

/// What a receiver accepts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Terms {
    /// Only a buffer of its own.
    Own,
    /// Also one that nothing writes or frees.
    BorrowLasting,
    /// Also one that stays alive for other reasons. The receiver then holds its lenders.
    Borrow,
}

/// Whether the receiver owns a buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flag<'ir> {
    Known(bool),
    At(Value<'ir>),
}

impl<'ir> Flag<'ir> {
    pub fn value(self, b: &mut Builder<'ir>) -> Value<'ir> {
        match self {
            Self::Known(truth) => boolean(b, truth),
            Self::At(value) => value,
        }
    }
}

/// A tensor on its way.
#[derive(Clone)]
pub struct Parcel<'ir> {
    pub parts: Values<'ir>,
    pub is_owned: Flag<'ir>,
    pub lenders: Lenders,
}

impl<'ir> Parcel<'ir> {
    pub fn owned(parts: Values<'ir>) -> Self {
        Self { parts, is_owned: Flag::Known(true), lenders: Lenders::new() }
    }

    /// The values to pass to a receiver on these terms.
    pub fn values(&self, b: &mut Builder<'ir>, terms: Terms) -> Values<'ir> {
        self.parts.iter().copied().chain((terms != Terms::Own).then(|| self.is_owned.value(b))).collect()
    }

    /// The parcel that arrives as `values`.
    pub fn arriving(values: &[Value<'ir>], terms: Terms) -> Self {
        match values.split_last().filter(|_| terms != Terms::Own) {
            Some((&flag, parts)) => Self { is_owned: Flag::At(flag), ..Self::owned(parts.into()) },
            None => Self::owned(values.into()),
        }
    }
}

impl<'ir> Walk<'_, 'ir> {
    /// Gives up the op's hold on each tensor.
    pub(super) fn hand_over(&mut self, tensors: &[(Tensor<'ir>, Terms)]) -> Vec<Parcel<'ir>> {
        let mut dead: Vec<StorageId> = tensors.iter().flat_map(|(tensor, _)| self.unhold(tensor)).collect();
        let mut moved = FxHashSet::default();
        let mut pack = |(tensor, terms): &(Tensor<'ir>, Terms)| {
            let uncopied = self.pass_uncopied(tensor, *terms, &mut moved);
            uncopied.unwrap_or_else(|| Parcel::owned(duplicate(self.b, tensor)))
        };
        let parcels = tensors.iter().map(&mut pack).collect();
        dead.retain(|storage| !moved.contains(storage));
        self.free(&dead);
        parcels
    }

    fn pass_uncopied(
        &mut self,
        tensor: &Tensor<'ir>,
        terms: Terms,
        moved: &mut FxHashSet<StorageId>,
    ) -> Option<Parcel<'ir>> {
        let id = tensor.storage().filter(|_| tensor.is_whole())?;
        let (storage, parts) = (self.storages.get(id), Values::from_slice(tensor.parts()));
        let may_lend = |lenders: &[StorageId]| match terms {
            Terms::Own => false,
            Terms::BorrowLasting => lenders.iter().all(|&lender| lender == LASTING),
            Terms::Borrow => lenders.iter().all(|&lender| self.storages.is_live(lender)),
        };
        let lent = |is_owned, lenders: &[StorageId]| Parcel { parts: parts.clone(), is_owned, lenders: lenders.into() };
        if self.storages.is_live(id) {
            return may_lend(&[id]).then(|| lent(Flag::Known(false), &[id]));
        }
        match storage.ownership {
            Ownership::Owned(_) => moved.insert(id).then(|| Parcel::owned(parts)),
            Ownership::OwnedIf(flag, _) if moved.insert(id) => Some(if may_lend(&storage.lenders) {
                lent(Flag::At(flag), &storage.lenders)
            } else {
                let arm = |b: &mut Builder<'ir>, is_owned| if is_owned { parts.clone() } else { duplicate(b, tensor) };
                Parcel::owned(choose(self.b, flag, &types_of(&parts), arm))
            }),
            Ownership::Shared if !storage.lenders.is_empty() && may_lend(&storage.lenders) => {
                Some(lent(Flag::Known(false), &storage.lenders))
            }
            _ => None,
        }
    }

    /// The tensor of type `ty` that `parcel` brings. It is measured unless `sizes` are given.
    pub(super) fn receive(&mut self, ty: Type<'ir>, sizes: Option<Sizes<'ir>>, parcel: Parcel<'ir>) -> Tensor<'ir> {
        let Parcel { parts, is_owned, lenders } = parcel;
        let storage = match is_owned {
            Flag::Known(true) => self.storages.add(Ownership::Owned(buffers_among(&parts)), &[]),
            Flag::Known(false) if lenders.iter().all(|&lender| lender == LASTING) => LASTING,
            Flag::Known(false) => self.storages.add(Ownership::Shared, &lenders),
            Flag::At(flag) => self.storages.add(Ownership::OwnedIf(flag, buffers_among(&parts)), &lenders),
        };
        let sizes = sizes.unwrap_or_else(|| self.measure(ty, &parts));
        Tensor { ty, sizes, contents: Contents::Stored(parts, storage) }
    }

    /// `tensor`, in a whole buffer that the function owns and only the op holds.
    pub(super) fn take(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        let (ty, sizes) = (tensor.ty, tensor.sizes.clone());
        let parcel = self.hand_over(&[(tensor, Terms::Own)]).remove(0);
        self.adopt(ty, sizes, parcel.parts)
    }

    /// The terms for a block argument: a tensor that will be written is copied once, before it gets there.
    pub(super) fn terms_for(&self, argument: Value<'ir>, otherwise: Terms) -> Terms {
        if self.module.intent.is_worth_owning(argument) { Terms::Own } else { otherwise }
    }

    /// Adds the arguments to `block` in which a tensor of type `ty` arrives.
    pub(super) fn add_arguments(&mut self, block: Block<'ir>, ty: Type<'ir>, terms: Terms) -> Values<'ir> {
        let flag = (terms != Terms::Own).then(|| ty.context().int(1));
        self.module.layouts.parts(ty).into_iter().chain(flag).map(|ty| self.b.add_argument(block, ty)).collect()
    }
}
