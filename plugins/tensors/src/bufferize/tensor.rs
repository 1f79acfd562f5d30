//! What a tensor has become, and all that an op's rule may do with one.
//!
//! Each tensor that a rule is given or makes is held until the op ends. So a rule never frees anything: it asks for a
//! buffer to read or to write, and defines its results.

use skewer_framework::{Type, Value, Values};
use skewer_upstream::memref;

use super::storage::{LASTING, Ownership, StorageId};
use super::{Walk, buffers};
use crate::Result;
use crate::size::{self, Sizes};
use crate::support::{is_memref, when};

#[derive(Clone, PartialEq)]
pub struct Tensor<'ir> {
    pub ty: Type<'ir>,
    /// Empty for a sparse tensor, and for one of unknown rank.
    pub sizes: Sizes<'ir>,
    pub contents: Contents<'ir>,
}

#[derive(Clone, PartialEq)]
pub enum Contents<'ir> {
    /// No elements yet, and so no memory.
    Undefined,
    /// One value in every place, and no memory.
    Splat(Value<'ir>),
    /// One memref, or the buffers and sizes of a sparse tensor.
    Stored(Values<'ir>, StorageId),
}

impl<'ir> Tensor<'ir> {
    pub fn stored(ty: Type<'ir>, sizes: Sizes<'ir>, buffer: Value<'ir>, storage: StorageId) -> Self {
        Self { ty, sizes, contents: Contents::Stored(Values::from_slice(&[buffer]), storage) }
    }

    pub fn storage(&self) -> Option<StorageId> {
        if let Contents::Stored(_, storage) = self.contents { Some(storage) } else { None }
    }

    pub fn parts(&self) -> &[Value<'ir>] {
        if let Contents::Stored(parts, _) = &self.contents { parts } else { &[] }
    }

    pub fn buffer(&self) -> Option<Value<'ir>> {
        self.parts().first().copied()
    }

    /// The buffer of a tensor that has been given one.
    pub fn memref(&self) -> Value<'ir> {
        self.buffer().expect("the tensor is in memory")
    }

    /// Whether it is all of its storage, in row-major order.
    pub fn is_whole(&self) -> bool {
        self.ty.is_sparse() || self.buffer().is_some_and(buffers::is_plain)
    }
}

impl<'ir> Walk<'_, 'ir> {
    pub(super) fn tensor(&self, value: Value<'ir>) -> Tensor<'ir> {
        self.tensors[&value].clone()
    }

    /// Says what `value` has become.
    pub(super) fn define(&mut self, value: Value<'ir>, tensor: Tensor<'ir>) {
        if let Some(storage) = tensor.storage() {
            self.storages.acquire(storage);
            if self.storages.get(storage).is_on_loan {
                self.borrowers.insert(value);
                self.loans.borrowers.push(value);
            }
        }
        self.tensors.insert(value, tensor);
    }

    /// Like `define`, and gives memory to a tensor that has none if some use needs it.
    pub(super) fn define_lazily(&mut self, value: Value<'ir>, tensor: Tensor<'ir>) {
        let tensor = if self.module.intent.needs_memory(value) { self.in_memory(tensor) } else { tensor };
        self.define(value, tensor);
    }

    /// Ends the life of `value`.
    pub(super) fn retire(&mut self, value: Value<'ir>) {
        self.borrowers.remove(&value);
        if let Some(storage) = self.tensors[&value].storage() {
            let dead = self.storages.release(storage);
            self.free(&dead);
        }
    }

    /// Holds `tensor` until the op ends.
    pub(super) fn hold(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        if let Some(storage) = tensor.storage() {
            self.storages.acquire(storage);
            self.held.push(storage);
        }
        tensor
    }

    /// Ends the op's hold on `tensor`, and gives the storages that die, for the caller to free or pass on.
    pub(super) fn unhold(&mut self, tensor: &Tensor<'ir>) -> super::storage::Lenders {
        let Some(storage) = tensor.storage() else { return Default::default() };
        let place = self.held.iter().position(|&held| held == storage).expect("the op holds its tensors");
        self.held.swap_remove(place);
        self.storages.release(storage)
    }

    /// Ends the op's hold on `tensor` early.
    pub(super) fn let_go(&mut self, tensor: &Tensor<'ir>) {
        let dead = self.unhold(tensor);
        self.free(&dead);
    }

    /// Runs `build`, and then ends the holds that it has taken.
    pub(super) fn holding<R>(&mut self, build: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let outer = std::mem::take(&mut self.held);
        let built = build(self)?;
        for storage in std::mem::replace(&mut self.held, outer) {
            let dead = self.storages.release(storage);
            self.free(&dead);
        }
        Ok(built)
    }

    pub(super) fn free(&mut self, dead: &[StorageId]) {
        for &storage in dead {
            match &self.storages.get(storage).ownership {
                Ownership::Owned(owned) => buffers::free(self.b, owned),
                Ownership::OwnedIf(flag, owned) => when(self.b, *flag, |b| buffers::free(b, owned)),
                Ownership::Exclusive | Ownership::Window(_) | Ownership::Shared => {}
            }
        }
    }

    /// The extents of a tensor of type `ty` that lies in `parts`.
    pub(super) fn measure(&mut self, ty: Type<'ir>, parts: &[Value<'ir>]) -> Sizes<'ir> {
        if ty.is_sparse() { Sizes::new() } else { size::measure(self.b, parts[0]) }
    }

    /// The tensor in `parts`, which the function now owns.
    pub(super) fn adopt(&mut self, ty: Type<'ir>, sizes: Sizes<'ir>, parts: Values<'ir>) -> Tensor<'ir> {
        let storage = self.storages.add(Ownership::Owned(buffers_among(&parts)), &[]);
        self.hold(Tensor { ty, sizes, contents: Contents::Stored(parts, storage) })
    }

    /// The tensor in a buffer that nothing changes.
    pub(super) fn lasting(&mut self, ty: Type<'ir>, buffer: Value<'ir>) -> Tensor<'ir> {
        Tensor::stored(ty, size::measure(self.b, buffer), buffer, LASTING)
    }

    /// A new buffer with the shape of `like`.
    pub(super) fn allocate(&mut self, like: &Tensor<'ir>) -> Tensor<'ir> {
        let buffer = buffers::allocate(self.b, buffers::plain_type(like.ty), &like.sizes);
        self.adopt(like.ty, like.sizes.clone(), Values::from_slice(&[buffer]))
    }

    /// The same tensor in a new buffer.
    pub(super) fn copy(&mut self, tensor: &Tensor<'ir>) -> Tensor<'ir> {
        let parts = duplicate(self.b, tensor);
        self.adopt(tensor.ty, tensor.sizes.clone(), parts)
    }

    /// Stores the elements of `tensor` in `target`, which must not overlap it.
    pub(super) fn store(&mut self, tensor: &Tensor<'ir>, target: Value<'ir>) {
        match tensor.contents {
            Contents::Undefined => {}
            Contents::Splat(value) => buffers::fill(self.b, target, &tensor.sizes, value),
            Contents::Stored(..) => _ = memref::copy_all(self.b, tensor.memref(), target),
        }
    }

    /// `tensor`, with a buffer to read.
    pub(super) fn in_memory(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        if tensor.storage().is_some() { tensor } else { self.copy(&tensor) }
    }

    /// `tensor`, in a buffer whose type states no layout.
    pub(super) fn whole(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        if tensor.is_whole() { tensor } else { self.copy(&tensor) }
    }

    /// Whether nothing but `holds` of the op's operands can see a write to the buffer of `tensor`.
    pub(super) fn may_overwrite(&self, tensor: &Tensor<'ir>, holds: usize) -> bool {
        tensor.storage().is_some_and(|storage| self.storages.may_overwrite(storage, holds, self.position))
    }

    /// `tensor`, in a buffer that the op may write.
    pub(super) fn updatable(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        if self.may_overwrite(&tensor, 1) { tensor } else { self.take(tensor) }
    }

    /// A buffer to write all of, in place of `tensor`.
    pub(super) fn overwritable(&mut self, tensor: Tensor<'ir>) -> Tensor<'ir> {
        if self.may_overwrite(&tensor, 1) {
            return tensor;
        }
        self.let_go(&tensor);
        self.allocate(&tensor)
    }

    /// Whether `tensor` may lie in `whole`.
    pub(super) fn lies_in(&self, tensor: &Tensor<'ir>, whole: StorageId) -> bool {
        tensor.storage().is_some_and(|storage| self.storages.lies_in(storage, whole))
    }

    /// A memref of type `ty` with the elements of `tensor`, and the tensor whose buffer that is.
    pub(super) fn conform(&mut self, tensor: Tensor<'ir>, ty: Type<'ir>) -> Result<(Value<'ir>, Tensor<'ir>)> {
        let wanted = buffers::without_space(ty);
        let tensor = if tensor.buffer().is_some_and(|buffer| buffers::has_layout_of(buffer.ty(), wanted)) {
            tensor
        } else if buffers::has_layout_of(buffers::plain_type(tensor.ty), wanted) {
            self.copy(&tensor)
        } else if wanted.as_memref().is_some_and(|it| it.offset.is_some() && it.strides.iter().all(Option::is_some)) {
            let buffer = buffers::allocate(self.b, wanted, &tensor.sizes);
            self.store(&tensor, buffer);
            self.adopt(tensor.ty, tensor.sizes, Values::from_slice(&[buffer]))
        } else {
            return Err(self.b.location().error(format!("a tensor cannot be laid out as '{ty}'")));
        };
        let buffer = buffers::cast(self.b, tensor.memref(), wanted);
        Ok((buffers::cast_space(self.b, buffer, ty), tensor))
    }
}

pub fn buffers_among<'ir>(parts: &[Value<'ir>]) -> Values<'ir> {
    parts.iter().copied().filter(|&part| is_memref(part)).collect()
}

/// The parts of a copy of `tensor`.
pub fn duplicate<'ir>(b: &mut skewer_framework::Builder<'ir>, tensor: &Tensor<'ir>) -> Values<'ir> {
    match &tensor.contents {
        Contents::Stored(parts, _) if tensor.ty.is_sparse() => {
            let copy = |&part: &Value<'ir>| {
                let sizes = size::measure(b, part);
                if is_memref(part) { buffers::duplicate(b, part, &sizes) } else { part }
            };
            parts.iter().map(copy).collect()
        }
        Contents::Stored(parts, _) => Values::from_slice(&[buffers::duplicate(b, parts[0], &tensor.sizes)]),
        contents => {
            let buffer = buffers::allocate(b, buffers::plain_type(tensor.ty), &tensor.sizes);
            if let Contents::Splat(value) = *contents {
                buffers::fill(b, buffer, &tensor.sizes, value);
            }
            Values::from_slice(&[buffer])
        }
    }
}
