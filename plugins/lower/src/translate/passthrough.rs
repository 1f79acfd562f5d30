//! `ssa` ops that the input has already, and the casts that join them to the rest.

use skewer_framework::{Block, Builder, NewOp, Op, Values};
use skewer_ssa as ssa;

use super::{Translator, view, write_body};
use crate::Result;
use crate::unit::Unit;

pub fn has_foreign_ops(function: Op<'_>) -> bool {
    function.region(0).blocks().flat_map(Block::ops).any(|op| op.dialect() != "ssa")
}

/// Translates an `ssa.func` that holds ops of other dialects.
pub fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: Op<'ir>) -> Result {
    let twin =
        builder.create(NewOp { name: source.name(), attributes: &source.attrs(), regions: 1, ..NewOp::default() });
    let function: ssa::Func<'ir> = view(twin)?;
    write_body(unit, builder, function, |translator, arguments| translator.region(source.region(0), arguments, None))
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn copy_ssa(&self, op: Op<'ir>) -> Result {
        if let Some(constant) = op.cast::<ssa::Constant<'ir>>() {
            return self.define(op, self.constant(constant.value));
        }
        if op.regions().len() > 0 {
            return Err(op.error("cannot be inside a function"));
        }
        let new = NewOp {
            name: op.name(),
            operands: &self.all(op.operands()),
            results: &self.types_of(op.results())?,
            attributes: &op.attrs(),
            successors: &op.successors().map(|block| self.twin(block)).collect::<Vec<_>>(),
            regions: 0,
        };
        self.define_all(op, &self.build(|builder| builder.create(new)).results().collect::<Values<'ir>>())
    }

    /// A cast between types with the same parts, such as a memref and its descriptor, changes nothing.
    pub(super) fn conversion_cast(&self, op: Op<'ir>) -> Result {
        if self.types_of(op.operands())? != self.types_of(op.results())? {
            return Err(op.error("joins types that do not lower to the same machine values"));
        }
        self.define_all(op, &self.all(op.operands()))
    }
}
