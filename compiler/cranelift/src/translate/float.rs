//! Float arithmetic and comparison.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_framework::FastMath;
use skewer_ssa::{FloatOp, FloatPredicate, FloatUnaryOp};
use smallvec::smallvec;

use super::Emitter;
use crate::shape::{Legal, Parts, Scalar};

impl Emitter<'_> {
    pub(super) fn float_binary(&mut self, kind: FloatOp, flags: FastMath, lhs: &Legal, rhs: &Legal) -> Legal {
        let element = lhs.shape.element;
        if element.native().is_some() {
            return self.partwise(element, [lhs, rhs], |emit, [lhs, rhs]| emit.native_float(kind, flags, lhs, rhs));
        }
        if let Some(format) = lhs.shape.half_lanes() {
            let [lhs, rhs] = [lhs, rhs].map(|halves| self.halves_to_singles(format, halves));
            let result = self.float_binary(kind, flags, &lhs, &rhs);
            return self.singles_to_halves(format, &result);
        }
        self.lanewise(element, [lhs, rhs], |emit, [lhs, rhs]| match element {
            _ if kind == FloatOp::CopySign => {
                emit.change_sign(lhs, |emit, sign, top| emit.ins().bitselect(sign, rhs[rhs.len() - 1], top))
            }
            // With more than twice the precision, rounding twice gives what rounding once would.
            Scalar::Half(format) => {
                let (lhs, rhs) = (emit.half_to_double(format, lhs[0]), emit.half_to_double(format, rhs[0]));
                let result = emit.native_float(kind, flags, lhs, rhs);
                smallvec![emit.double_to_half(format, result)]
            }
            _ => emit.quad_binary(kind, lhs, rhs),
        })
    }

    /// Edits the last part of a float that is held as an integer, given a mask of its sign bit.
    fn change_sign(
        &mut self,
        value: &[ir::Value],
        edit: impl FnOnce(&mut Self, ir::Value, ir::Value) -> ir::Value,
    ) -> Parts {
        let (mut parts, top) = (Parts::from_slice(value), value.len() - 1);
        let ty = self.type_of(value[top]);
        let sign = self.int(ty, 1 << (ty.bits() - 1));
        parts[top] = edit(self, sign, value[top]);
        parts
    }

    /// Picks by the result of a comparison of scalars or of vectors.
    fn pick(&mut self, condition: ir::Value, yes: ir::Value, no: ir::Value) -> ir::Value {
        let ty = self.type_of(yes);
        if !ty.is_vector() {
            return self.ins().select(condition, yes, no);
        }
        let mask = self.bitcast(ty, condition);
        self.ins().bitselect(mask, yes, no)
    }

    fn native_float(&mut self, kind: FloatOp, flags: FastMath, lhs: ir::Value, rhs: ir::Value) -> ir::Value {
        let ty = self.type_of(lhs);
        let least = matches!(kind, FloatOp::Minimum | FloatOp::MinNum);
        match kind {
            FloatOp::FAdd => self.ins().fadd(lhs, rhs),
            FloatOp::FSub => self.ins().fsub(lhs, rhs),
            FloatOp::FMul => self.ins().fmul(lhs, rhs),
            FloatOp::FDiv => self.ins().fdiv(lhs, rhs),
            FloatOp::CopySign if ty.is_vector() => {
                let sign = self.vector_constant(ty, &[1 << (ty.lane_bits() - 1)]);
                self.ins().bitselect(sign, rhs, lhs)
            }
            FloatOp::CopySign => self.ins().fcopysign(lhs, rhs),
            // This is one x86-64 instruction, where the exact operation is eight.
            _ if self.machine.is_x86 && flags.contains(FastMath::NNAN | FastMath::NSZ) => {
                let (lesser, greater) = if least { (lhs, rhs) } else { (rhs, lhs) };
                let keeps_lhs = self.ins().fcmp(FloatCC::LessThan, lesser, greater);
                self.pick(keeps_lhs, lhs, rhs)
            }
            FloatOp::Minimum => self.ins().fmin(lhs, rhs),
            FloatOp::Maximum => self.ins().fmax(lhs, rhs),
            FloatOp::MinNum | FloatOp::MaxNum => {
                let [lhs, rhs] = [(lhs, rhs), (rhs, lhs)].map(|(own, other)| {
                    let is_nan = self.ins().fcmp(FloatCC::Unordered, own, own);
                    self.pick(is_nan, other, own)
                });
                if least { self.ins().fmin(lhs, rhs) } else { self.ins().fmax(lhs, rhs) }
            }
        }
    }

    pub(super) fn float_unary(&mut self, kind: FloatUnaryOp, input: &Legal) -> Legal {
        let element = input.shape.element;
        if element.native().is_some() {
            return self.partwise(element, [input], |emit, [part]| emit.native_float_unary(kind, part));
        }
        if let Some(format) = input.shape.half_lanes() {
            let singles = self.halves_to_singles(format, input);
            let result = self.float_unary(kind, &singles);
            return self.singles_to_halves(format, &result);
        }
        self.lanewise(element, [input], |emit, [lane]| match (kind, element) {
            (FloatUnaryOp::FNeg, _) => emit.change_sign(lane, |emit, sign, top| emit.ins().bxor(top, sign)),
            (FloatUnaryOp::FAbs, _) => emit.change_sign(lane, |emit, sign, top| emit.ins().band_not(top, sign)),
            (_, Scalar::Half(format)) => {
                let wide = emit.half_to_double(format, lane[0]);
                let result = emit.native_float_unary(kind, wide);
                smallvec![emit.double_to_half(format, result)]
            }
            _ => emit.quad_unary(kind, lane),
        })
    }

    fn native_float_unary(&mut self, kind: FloatUnaryOp, input: ir::Value) -> ir::Value {
        let ins = self.ins();
        match kind {
            FloatUnaryOp::FNeg => ins.fneg(input),
            FloatUnaryOp::FAbs => ins.fabs(input),
            FloatUnaryOp::Sqrt => ins.sqrt(input),
            FloatUnaryOp::Floor => ins.floor(input),
            FloatUnaryOp::Ceil => ins.ceil(input),
            FloatUnaryOp::FTrunc => ins.trunc(input),
            FloatUnaryOp::RoundEven => ins.nearest(input),
        }
    }

    pub(super) fn fma(&mut self, lhs: &Legal, rhs: &Legal, addend: &Legal) -> Legal {
        let (element, inputs) = (lhs.shape.element, [lhs, rhs, addend]);
        match element {
            Scalar::Half(format) => self
                .lanewise(element, inputs, |emit, lanes| smallvec![emit.half_fma(format, lanes.map(|lane| lane[0]))]),
            Scalar::Quad => self.lanewise(element, inputs, |emit, lanes| emit.call_quad("fmaf128", &lanes, element)),
            _ => self.partwise(element, inputs, |emit, [lhs, rhs, addend]| emit.ins().fma(lhs, rhs, addend)),
        }
    }

    pub(super) fn float_compare(&mut self, predicate: FloatPredicate, lhs: &Legal, rhs: &Legal) -> Legal {
        let (element, boolean) = (lhs.shape.element, Scalar::Int(1));
        if element.native().is_some() {
            return self.partwise(boolean, [lhs, rhs], |emit, [lhs, rhs]| {
                emit.compose_comparison(predicate, |emit, condition| emit.ins().fcmp(condition, lhs, rhs))
            });
        }
        if let Some(format) = lhs.shape.half_lanes() {
            let [lhs, rhs] = [lhs, rhs].map(|halves| self.halves_to_singles(format, halves));
            return self.float_compare(predicate, &lhs, &rhs);
        }
        self.lanewise(boolean, [lhs, rhs], |emit, [lhs, rhs]| {
            smallvec![emit.compose_comparison(predicate, |emit, condition| match element {
                Scalar::Half(format) => {
                    let (lhs, rhs) = (emit.half_to_double(format, lhs[0]), emit.half_to_double(format, rhs[0]));
                    emit.ins().fcmp(condition, lhs, rhs)
                }
                _ => emit.quad_compare(condition, lhs, rhs),
            })]
        })
    }

    /// Builds any comparison from the six of C and `Unordered`, which both targets have for vectors too.
    fn compose_comparison(
        &mut self,
        predicate: FloatPredicate,
        compare: impl Fn(&mut Self, FloatCC) -> ir::Value,
    ) -> ir::Value {
        use FloatCC::{Equal, GreaterThan, GreaterThanOrEqual, LessThan, LessThanOrEqual, NotEqual, Unordered};
        let (first, second, negated) = match predicate {
            FloatPredicate::Oeq => (Equal, None, false),
            FloatPredicate::Ogt => (GreaterThan, None, false),
            FloatPredicate::Oge => (GreaterThanOrEqual, None, false),
            FloatPredicate::Olt => (LessThan, None, false),
            FloatPredicate::Ole => (LessThanOrEqual, None, false),
            FloatPredicate::One => (LessThan, Some(GreaterThan), false),
            FloatPredicate::Ord => (Unordered, None, true),
            FloatPredicate::Ueq => (LessThan, Some(GreaterThan), true),
            FloatPredicate::Ugt => (LessThanOrEqual, None, true),
            FloatPredicate::Uge => (LessThan, None, true),
            FloatPredicate::Ult => (GreaterThanOrEqual, None, true),
            FloatPredicate::Ule => (GreaterThan, None, true),
            FloatPredicate::Une => (NotEqual, None, false),
            FloatPredicate::Uno => (Unordered, None, false),
        };
        let mut holds = compare(self, first);
        if let Some(second) = second {
            let other = compare(self, second);
            holds = self.ins().bor(holds, other);
        }
        match negated {
            true if self.type_of(holds).is_vector() => self.ins().bnot(holds),
            true => self.ins().bxor_imm_u(holds, 1),
            false => holds,
        }
    }
}
