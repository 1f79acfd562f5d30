//! Moving values between lanes.

use inkwell::types::VectorType;
use inkwell::values::VectorValue;
use skewer_framework::{Failed, Value};
use skewer_ssa as ssa;

use super::Translator;
use super::integer::is_below;
use crate::emit::{Val, built, shaped};

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    fn vector(&self, value: Value<'ir>) -> VectorValue<'llvm> {
        self.get(value).into_vector_value()
    }

    /// Freezes `result` unless `lane` is known to be one of `vector`.
    fn at_lane(&self, result: Val<'llvm>, vector: VectorValue<'llvm>, lane: Value<'ir>) -> Val<'llvm> {
        if is_below(lane, vector.get_type().get_size()) { result } else { self.emit.freeze(result) }
    }

    pub(super) fn splat(&self, op: &ssa::Splat<'ir>) -> Result<Val<'llvm>, Failed> {
        let emit = self.emit;
        let poison = emit.held_type(op.out.ty(), op.op)?.into_vector_type().get_poison();
        let first = built(emit.builder.build_insert_element(poison, self.get(op.input), emit.word(0), ""));
        let zeros = shaped(emit.context.i32_type(), op.out.ty().lanes()).const_zero().into_vector_value();
        Ok(built(emit.builder.build_shuffle_vector(first, poison, zeros, "")).into())
    }

    pub(super) fn extract(&self, op: &ssa::Extract<'ir>) -> Val<'llvm> {
        let (vector, lane) = (self.vector(op.vector), self.get(op.lane).into_int_value());
        self.at_lane(built(self.emit.builder.build_extract_element(vector, lane, "")), vector, op.lane)
    }

    pub(super) fn insert(&self, op: &ssa::Insert<'ir>) -> Val<'llvm> {
        let (vector, lane) = (self.vector(op.vector), self.get(op.lane).into_int_value());
        let result = built(self.emit.builder.build_insert_element(vector, self.get(op.value), lane, ""));
        self.at_lane(result.into(), vector, op.lane)
    }

    pub(super) fn shuffle(&self, op: &ssa::Shuffle<'ir>) -> Val<'llvm> {
        let index = self.emit.context.i32_type();
        let pick =
            |&lane: &i64| u64::try_from(lane).map_or_else(|_| index.get_poison(), |lane| index.const_int(lane, false));
        let mask = VectorType::const_vector(&op.lanes.iter().map(pick).collect::<Vec<_>>());
        let result = built(self.emit.builder.build_shuffle_vector(self.vector(op.lhs), self.vector(op.rhs), mask, ""));
        if op.lanes.contains(&-1) { self.emit.freeze(result.into()) } else { result.into() }
    }
}
