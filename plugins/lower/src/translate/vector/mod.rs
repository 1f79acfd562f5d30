//! The `vector` dialect. A vector of any rank is the list of its rows, each a one-dimensional `ssa` vector.

mod grid;
mod memory;
mod print;
mod rearrange;
mod reduce;
mod transfer;

use skewer_framework::{Op, Value, Values};
use skewer_ssa::IntPredicate;

use grid::{Grid, Shape};

use super::{Translator, attribute};
use crate::Result;

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn vector(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        self.types_of(op.results())?;
        match mnemonic {
            "load" => self.load_vector(op, &self.subscripts(op.operands().skip(1))),
            "store" => self.store_vector(op, &self.subscripts(op.operands().skip(2))),
            "fma" => self.math(op, mnemonic),
            "print" => self.print(op),
            "step" => self.fill(op, |ty| self.iota(ty)),
            "bitcast" => self.elementwise(op, |inputs, ty| Ok(self.reinterpret(inputs[0], ty))),
            "create_mask" => self.leading_mask(op, &self.all(op.operands())),
            "constant_mask" => self.leading_mask(op, &self.mixed(&attribute::<Vec<i64>>(op, "mask_dim_sizes")?, &[])),
            "type_cast" => self.type_cast(op),
            "mask" => self.masked_region(op),
            _ => self.maskable(op, mnemonic, None),
        }
    }

    /// Translates an op that may stand in a `vector.mask`, or else one that moves lanes.
    fn maskable(&self, op: Op<'ir>, mnemonic: &str, mask: Option<&Grid<'ir>>) -> Result {
        match mnemonic {
            "transfer_read" => self.transfer_read(op, mask),
            "transfer_write" => self.transfer_write(op, mask),
            "maskedload" | "expandload" | "gather" => self.masked_read(op, mnemonic, mask),
            "maskedstore" | "compressstore" | "scatter" => self.masked_write(op, mnemonic),
            "reduction" | "multi_reduction" => self.reduce_dimensions(op, mask),
            "contract" => self.contract(op, mask),
            "outerproduct" => self.outer_product(op, mask),
            "scan" => self.scan(op),
            _ => self.rearrange(op, mnemonic),
        }
    }

    fn masked_region(&self, op: Op<'ir>) -> Result {
        let (block, mask) = (op.region(0).block(), self.grid(op.operand(0)));
        for inner in block.ops().filter(|inner| !inner.is_terminator()) {
            match inner.name().strip_prefix("vector.") {
                Some(mnemonic) => self.maskable(inner, mnemonic, Some(&mask))?,
                None => return Err(inner.error("cannot be masked")),
            }
        }
        let mut results = self.all(block.last().into_iter().flat_map(Op::operands));
        let fallbacks = self.all(op.operands().skip(1));
        let enabled = match block.first().filter(|inner| inner.name() == "vector.transfer_read") {
            Some(read) if !fallbacks.is_empty() => self.mask_of_read(read, &mask)?,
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
