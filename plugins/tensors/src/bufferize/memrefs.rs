//! The ops of `bufferization`, where tensors meet the program's own memrefs.

use skewer_framework::{Builder, Value, Values};
use skewer_upstream::arith::{self, IntOp, IntPredicate};
use skewer_upstream::{bufferization, memref};

use super::loans::{Lent, root};
use super::storage::{LASTING, Ownership};
use super::tensor::Tensor;
use super::{Walk, buffers};
use crate::Result;
use crate::size;
use crate::support::{boolean, when};

impl<'ir> Walk<'_, 'ir> {
    pub(super) fn read_buffer(&mut self, read: bufferization::ToTensor<'ir>) -> Result {
        let (ty, exposures) = (read.out.ty(), &self.module.exposures);
        if ty.is_sparse() || ty.shape().is_some() && read.buffer.ty().as_memref().is_none() {
            return Err(read.op.error("needs a dense tensor and a strided buffer"));
        }
        let tensor = if let Some(shown) = exposures.shown_to(read.op) {
            // The program may go on writing through a buffer that it still has.
            let is_fixed = !exposures.is_written(shown) || self.may_overwrite(&self.tensors[&shown], 1);
            let tensor = self.tensor(shown);
            let tensor = if is_fixed { tensor } else { self.take(tensor) };
            Tensor { ty, ..tensor }
        } else {
            let buffer = buffers::cast_space(self.b, read.buffer, buffers::without_space(read.buffer.ty()));
            if read.restrict && ty.shape().is_some() && !exposures.is_read_by(read.op) {
                self.borrow(Lent::Memory(root(read.buffer)), ty, buffer, read.writable)
            } else {
                let tensor = self.lasting(ty, buffer);
                self.copy(&tensor)
            }
        };
        self.define(read.out, tensor);
        Ok(())
    }

    pub(super) fn show_buffer(&mut self, show: bufferization::ToBuffer<'ir>) -> Result {
        if show.tensor.ty().is_sparse() {
            return Err(show.op.error("needs a dense tensor"));
        }
        self.expose(show.out, self.tensor(show.tensor), false)
    }

    /// Replaces the memref `result` with the buffer of `tensor`. Writes to a view are meant to reach its tensor.
    pub(super) fn expose(&mut self, result: Value<'ir>, tensor: Tensor<'ir>, is_view: bool) -> Result {
        let exposures = &self.module.exposures;
        let is_on_loan = tensor.storage().is_some_and(|storage| self.storages.get(storage).is_on_loan);
        let tensor = match () {
            () if exposures.is_given(result) || is_on_loan => self.take(tensor),
            () if exposures.is_written(result) && !is_view => self.updatable(tensor),
            () => tensor,
        };
        let (buffer, tensor) = self.conform(tensor, result.ty())?;
        self.b.replace_uses(result, buffer);
        if exposures.is_given(result) {
            self.unhold(&tensor);
        } else if exposures.is_followed(result) {
            self.define(result, tensor);
        }
        Ok(())
    }

    pub(super) fn materialize(&mut self, put: bufferization::MaterializeInDestination<'ir>) {
        let source = self.tensor(put.source);
        let Some(result) = put.out else {
            if source.buffer() != Some(put.into) {
                self.store(&source, put.into);
            } else if let Some(storage) = source.storage().filter(|&it| self.storages.get(it).is_on_loan) {
                // The memref must keep these elements, whatever becomes of the tensor.
                self.storages.get_mut(storage).ownership = Ownership::Shared;
            }
            return;
        };
        let into = self.tensor(put.into);
        if source.contents == into.contents {
            return self.define_lazily(result, into);
        }
        let source = self.apart_from(source, into.storage().filter(|&it| it != LASTING).as_slice());
        let into = self.overwritable(into);
        self.store(&source, into.memref());
        self.define(result, into);
    }

    pub(super) fn clone_buffer(&mut self, clone: bufferization::CloneBuffer<'ir>) -> Result {
        let source = buffers::cast_space(self.b, clone.source, buffers::without_space(clone.source.ty()));
        let tensor = Tensor::stored(source.ty(), size::measure(self.b, source), source, LASTING);
        let tensor = self.copy(&tensor);
        let (buffer, tensor) = self.conform(tensor, clone.out.ty())?;
        self.unhold(&tensor);
        self.b.replace_uses(clone.out, buffer);
        Ok(())
    }
}

/// Frees each buffer of which some alias has its condition set, once, unless an alias is retained.
pub fn dealloc<'ir>(b: &mut Builder<'ir>, release: &bufferization::Dealloc<'ir>) {
    let mut addresses = |buffers: &[Value<'ir>]| -> Values<'ir> {
        buffers.iter().map(|&buffer| memref::extract_aligned_pointer_as_index(b, buffer)).collect()
    };
    let (freed, retained) = (addresses(&release.buffers), addresses(&release.retained));
    let (no, yes) = (boolean(b, false), boolean(b, true));
    let any = |b: &mut Builder<'ir>, address, others: &[Value<'ir>], conditions: &[Value<'ir>]| {
        others.iter().zip(conditions).fold(no, |found, (&other, &condition)| {
            let is_same = arith::cmpi(b, IntPredicate::Eq, address, other);
            let counts = arith::int_binary(b, IntOp::AndI, is_same, condition);
            arith::int_binary(b, IntOp::OrI, found, counts)
        })
    };
    for (index, (&buffer, &address)) in release.buffers.iter().zip(&freed).enumerate() {
        let is_kept = any(b, address, &retained, &vec![yes; retained.len()]);
        let is_gone = any(b, address, &freed[..index], &release.conditions);
        let stays = arith::int_binary(b, IntOp::OrI, is_kept, is_gone);
        let goes = arith::select(b, stays, no, release.conditions[index]);
        when(b, goes, |b| buffers::free(b, &[buffer]));
    }
    for (&result, &address) in release.owned.iter().zip(&retained) {
        let is_owned = any(b, address, &freed, &release.conditions);
        b.replace_uses(result, is_owned);
    }
}
