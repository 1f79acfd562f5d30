//! Ops that make a tensor from scalars, measure it, or read and write single elements and vectors.

use skewer_framework::{Op, Value, Values};
use skewer_upstream::{arith, bufferization, memref, tensor, vector};

use super::tensor::{Contents, Tensor};
use super::{Walk, unsupported};
use crate::Result;
use crate::size::{self, Size};
use crate::support::{is_tensor, rebuild};

/// Whether `op` is one of `vector` that takes a memref just as it takes a tensor.
pub fn accesses_vector(op: Op<'_>) -> bool {
    matches!(op.name(), "vector.transfer_read" | "vector.transfer_write" | "vector.gather" | "vector.scatter")
        && op.operands().any(is_tensor)
}

/// Which operand of such an op it updates.
pub fn written_operand(op: Op<'_>) -> Option<usize> {
    op.operands().position(is_tensor).filter(|_| accesses_vector(op) && op.results().any(is_tensor))
}

impl<'ir> Walk<'_, 'ir> {
    /// Defines `result` as a tensor of `value`s, or of undefined elements.
    pub(super) fn uniform(&mut self, result: Value<'ir>, sizes: &[Value<'ir>], value: Option<Value<'ir>>) {
        let (ty, contents) = (result.ty(), value.map_or(Contents::Undefined, Contents::Splat));
        self.define_lazily(result, Tensor { ty, sizes: size::of_type(ty, sizes), contents });
    }

    pub(super) fn alloc_tensor(&mut self, allocate: &bufferization::AllocTensor<'ir>) {
        let Some(original) = allocate.copy else { return self.uniform(allocate.out, &allocate.sizes, None) };
        let copy = self.take(self.tensor(original));
        self.define(allocate.out, copy);
    }

    pub(super) fn list_elements(&mut self, list: &tensor::FromElements<'ir>) {
        if !list.out.is_used() || list.elements.iter().all(|&element| element == list.elements[0]) {
            return self.uniform(list.out, &[], list.elements.first().copied());
        }
        let ty = list.out.ty();
        let result = self.allocate(&Tensor { ty, sizes: size::of_type(ty, &[]), contents: Contents::Undefined });
        let shape: Vec<i64> = size::shape(ty).into_iter().flatten().collect();
        for (mut rest, &element) in (0..).zip(&list.elements) {
            let mut indices = Values::new();
            for extent in shape.iter().rev() {
                indices.insert(0, arith::index(self.b, rest % extent));
                rest /= extent;
            }
            memref::store(self.b, element, result.memref(), &indices);
        }
        self.define(list.out, result);
    }

    pub(super) fn dim(&mut self, dim: tensor::Dim<'ir>) {
        let tensor = self.tensor(dim.tensor);
        let known = Size::of(dim.dimension).known().and_then(|place| tensor.sizes.get(usize::try_from(place).ok()?));
        let size = match known {
            Some(size) => size.value(self.b),
            None if tensor.ty.shape().is_none() => memref::dim(self.b, tensor.memref(), dim.dimension),
            None => tensor.sizes.iter().zip(0..).fold(arith::index(self.b, 0), |found, (size, place)| {
                let (size, place) = (size.value(self.b), arith::index(self.b, place));
                let is_it = arith::cmpi(self.b, arith::IntPredicate::Eq, dim.dimension, place);
                arith::select(self.b, is_it, size, found)
            }),
        };
        self.b.replace_uses(dim.size, size);
    }

    pub(super) fn rank(&mut self, rank: tensor::Rank<'ir>) {
        let count = match rank.tensor.ty().shape() {
            Some(shape) => arith::index(self.b, shape.len() as i64),
            None => memref::rank(self.b, self.tensors[&rank.tensor].memref()),
        };
        self.b.replace_uses(rank.rank, count);
    }

    pub(super) fn element(&mut self, tensor: Tensor<'ir>, indices: &[Value<'ir>]) -> Value<'ir> {
        if let Contents::Splat(value) = tensor.contents {
            return value;
        }
        let buffer = self.in_memory(tensor).memref();
        memref::load(self.b, buffer, indices)
    }

    pub(super) fn extract(&mut self, extract: &tensor::Extract<'ir>) {
        let element = self.element(self.tensor(extract.tensor), &extract.indices);
        self.b.replace_uses(extract.value, element);
    }

    pub(super) fn insert(&mut self, insert: &tensor::Insert<'ir>) {
        let result = self.updatable(self.tensor(insert.into));
        self.note_scratch(insert.into, &result);
        memref::store(self.b, insert.value, result.memref(), &insert.indices);
        self.define(insert.out, result);
    }

    /// Gives `access` a buffer for its tensor, and returns the tensor that it writes, if any.
    fn give_buffer(&mut self, access: Op<'ir>, around: Op<'ir>) -> Result<Option<Tensor<'ir>>> {
        let index = access.operands().position(is_tensor).filter(|_| accesses_vector(access));
        let index = index.ok_or_else(|| unsupported(access))?;
        let (original, writes) = (access.operand(index), written_operand(access).is_some());
        let tensor = self.tensor(original);
        self.b.before(around);
        let tensor = if writes { self.updatable(tensor) } else { self.in_memory(tensor) };
        // A gather or a scatter counts elements from where it starts.
        let tensor = if access.name().starts_with("vector.transfer") { tensor } else { self.whole(tensor) };
        self.note_scratch(original, &tensor);
        self.b.set_operand(access, index, tensor.memref());
        if writes {
            rebuild(self.b.before(access), access, &access.operands().collect::<Values<'ir>>(), &[]);
            self.b.erase(access);
        }
        Ok(writes.then_some(tensor))
    }

    pub(super) fn access_vector(&mut self, access: Op<'ir>) -> Result {
        if let Some(written) = self.give_buffer(access, access)? {
            self.define(access.result(0), written);
        }
        Ok(())
    }

    pub(super) fn masked(&mut self, mask: &vector::Mask<'ir>) -> Result {
        let (op, body) = (mask.op, mask.body.block());
        let Some(access) = body.ops().find(|inner| inner.operands().any(is_tensor)) else { return Ok(()) };
        let end = crate::support::terminator(body);
        if let Some(written) = self.give_buffer(access, op)? {
            self.pass(end, &[]);
            self.replace(op, &op.operands().collect::<Values<'ir>>(), &[]);
            self.define(op.result(0), written);
        }
        Ok(())
    }
}
