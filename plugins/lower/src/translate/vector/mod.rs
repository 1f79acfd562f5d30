//! The `vector` dialect. A vector of any rank is the list of its rows, each a one-dimensional `ssa` vector.

mod grid;
mod memory;
mod print;
pub(super) mod rearrange;
mod reduce;
mod transfer;

use skewer_framework::{Op, Value, Values, match_op};
use skewer_ssa::IntPredicate;
use skewer_upstream::vector;

use grid::{Grid, Shape};

use super::Translator;
use super::rules::rules;
use crate::Result;

// A result type that has no lowering is refused first, so no rule meets a scalable or a huge vector.
rules!(|t, op| first t.types_of(op.results())?, {
    vector::Load as it => t.load_vector(op, it.memref, &t.subscripts(it.indices)),
    vector::Store as it => t.store_vector(op, it.value, it.memref, &t.subscripts(it.indices)),
    vector::MaskedRead as it => t.masked_read(it.into(), None),
    vector::Gather as it => t.masked_read(it.into(), None),
    vector::Maskedstore as it => t.masked_write(it.into()),
    vector::Compressstore as it => t.masked_write(it.into()),
    vector::Scatter as it => t.masked_write(it.into()),
    vector::TransferRead as it => t.transfer_read(it, None),
    vector::TransferWrite as it => t.transfer_write(it, None),
    vector::TypeCast as it => t.type_cast(it),
    vector::Reduction as it => t.reduce_all(op, it.kind, it.source, it.accumulator, None),
    vector::MultiReduction as it => t.reduce_dimensions(it, None),
    vector::Contract as it => t.contract(it, None),
    vector::Outerproduct as it => t.outer_product(it, None),
    vector::Scan as it => t.scan(it),
    vector::Fma as _ => t.fused_multiply_add(op),
    vector::Print as it => t.print(it),
    vector::Step as _ => t.fill(op, |ty| t.iota(ty)),
    vector::Bitcast as _ => t.elementwise(op, |inputs, ty| Ok(t.reinterpret(inputs[0], ty))),
    vector::CreateMask as it => t.leading_mask(op, &t.all(it.bounds)),
    vector::ConstantMask as it => t.leading_mask(op, &t.mixed(&it.bounds, &[])),
    vector::Mask as it => t.masked_region(it),
});

impl<'ir> Translator<'_, 'ir> {
    /// Translates the op in a `vector.mask`.
    fn under_mask(&self, op: Op<'ir>, mask: &Grid<'ir>) -> Result {
        match_op!(op {
            vector::TransferRead as it => self.transfer_read(it, Some(mask)),
            vector::TransferWrite as it => self.transfer_write(it, Some(mask)),
            vector::Gather as it => self.masked_read(it.into(), Some(mask)),
            vector::Reduction as it => self.reduce_all(op, it.kind, it.source, it.accumulator, Some(mask)),
            vector::MultiReduction as it => self.reduce_dimensions(it, Some(mask)),
            vector::Contract as it => self.contract(it, Some(mask)),
            vector::Outerproduct as it => self.outer_product(it, Some(mask)),
            else => Err(op.error("cannot be masked")),
        })
    }

    fn masked_region(&self, vector::Mask { op, mask, passthru, body, .. }: vector::Mask<'ir>) -> Result {
        let (block, mask) = (body.block(), self.grid(mask));
        for inner in block.ops().filter(|inner| !inner.is_terminator()) {
            self.under_mask(inner, &mask)?;
        }
        let mut results = self.all(block.last().into_iter().flat_map(Op::operands));
        let fallbacks = self.all(passthru);
        let enabled = match block.first().and_then(Op::cast::<vector::TransferRead>) {
            Some(read) if !fallbacks.is_empty() => self.mask_of_read(&read, &mask)?,
            _ => mask.rows,
        };
        for ((row, enabled), fallback) in results.iter_mut().zip(enabled).zip(fallbacks) {
            *row = self.select(enabled, *row, fallback);
        }
        self.define_all(op, &results)
    }

    /// The mask of the places whose every index is below its bound.
    fn leading_mask(&self, op: Op<'ir>, bounds: &[Value<'ir>]) -> Result {
        let shape = Shape::of(op.result(0).ty());
        let (&last, outer) = bounds.split_last().ok_or_else(|| op.error("has no bound"))?;
        let numbers = self.types.i64.vector(&[shape.width() as i64]);
        let row = self.icmp(IntPredicate::Slt, self.iota(numbers), self.splat(last, numbers));
        let restrict = |row: Value<'ir>, (index, &bound): (usize, &Value<'ir>)| {
            self.select(self.icmp(IntPredicate::Slt, self.index(index as i64), bound), row, self.zero(row.ty()))
        };
        self.bind(
            op.result(0),
            shape.row_indices().map(|place| place.into_iter().zip(outer).fold(row, restrict)).collect::<Values<'ir>>(),
        )
    }
}
