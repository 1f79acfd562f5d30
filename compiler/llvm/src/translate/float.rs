//! Float arithmetic, and conversions.

use inkwell::FloatPredicate;
use inkwell::values::{BasicValue, FastMathFlags, InstructionOpcode as Opcode};
use skewer_framework::{Failed, FastMath, Op, TypeKind, Value};
use skewer_ssa::{self as ssa, CastOp, FloatOp, FloatUnaryOp};

use super::Translator;
use crate::emit::{Emitter, Val, element};

const FLAGS: [(FastMath, FastMathFlags); 7] = [
    (FastMath::REASSOC, FastMathFlags::AllowReassoc),
    (FastMath::NNAN, FastMathFlags::NoNaNs),
    (FastMath::NINF, FastMathFlags::NoInfs),
    (FastMath::NSZ, FastMathFlags::NoSignedZeros),
    (FastMath::ARCP, FastMathFlags::AllowReciprocal),
    (FastMath::CONTRACT, FastMathFlags::AllowContract),
    (FastMath::AFN, FastMathFlags::ApproxFunc),
];

fn loosened(result: Val<'_>, allowed: FastMath) -> Val<'_> {
    if let Some(instruction) = result.as_instruction_value().filter(|_| !allowed.is_empty()) {
        let flags = FLAGS.iter().filter(|(ours, _)| allowed.contains(*ours)).map(|&(_, theirs)| theirs).collect();
        instruction.set_fast_math_flags(flags).expect("the instruction computes a float");
    }
    result
}

fn is_bfloat(value: Value<'_>) -> bool {
    value.ty().element().kind() == TypeKind::BF16
}

impl<'llvm> Emitter<'_, 'llvm> {
    /// A minimum or a maximum, spelled out. LLVM 22 cannot select its intrinsics for every float of over 64 bits.
    fn extreme(&self, kind: FloatOp, lhs: Val<'llvm>, rhs: Val<'llvm>) -> Val<'llvm> {
        let is_least = matches!(kind, FloatOp::Minimum | FloatOp::MinNum);
        let (wins, merge) =
            if is_least { (FloatPredicate::OLT, Opcode::Or) } else { (FloatPredicate::OGT, Opcode::And) };
        // Equal numbers differ at most in the sign of a zero.
        let bits = self.ints_like(lhs, element(lhs.get_type()).into_float_type().get_bit_width());
        let merged = self.binary(merge, self.cast(Opcode::BitCast, lhs, bits), self.cast(Opcode::BitCast, rhs, bits));
        let tie = self.cast(Opcode::BitCast, merged, lhs.get_type());
        let nan_wins = matches!(kind, FloatOp::Minimum | FloatOp::Maximum);
        [(lhs, rhs), (rhs, lhs)].into_iter().fold(tie, |otherwise, (own, other)| {
            let decider = if nan_wins { own } else { other };
            let by_nan = self.compare_floats(FloatPredicate::UNO, decider, decider);
            self.select(self.binary(Opcode::Or, self.compare_floats(wins, own, other), by_nan), own, otherwise)
        })
    }
}

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    /// An operand to compute with. A `bf16` comes as an `f32`.
    fn float(&self, value: Value<'ir>, op: Op<'ir>) -> Result<Val<'llvm>, Failed> {
        if is_bfloat(value) {
            return Ok(self.emit.widen_bfloat(self.get(value)));
        }
        self.require_arithmetic(value, op)?;
        Ok(self.get(value))
    }

    fn require_arithmetic(&self, value: Value<'ir>, op: Op<'ir>) -> Result<(), Failed> {
        let is_held_as_bits = element(self.emit.held_type(value.ty(), op)?).is_int_type();
        if is_held_as_bits { Err(op.error(format!("on {} is not supported by LLVM", value.ty()))) } else { Ok(()) }
    }

    /// An `f32` has over twice the digits of a `bf16`, so rounding one operation's result twice does no harm.
    fn rounded(&self, result: Val<'llvm>, out: Value<'ir>) -> Val<'llvm> {
        if is_bfloat(out) { self.emit.round_to_bfloat(result) } else { result }
    }

    pub(super) fn float_binary(&self, op: &ssa::FloatBinary<'ir>) -> Result<Val<'llvm>, Failed> {
        let (emit, lhs, rhs) = (self.emit, self.float(op.lhs, op.op)?, self.float(op.rhs, op.op)?);
        let is_wide = element(lhs.get_type()).into_float_type().get_bit_width() > 64;
        let result = match op.kind {
            FloatOp::Minimum | FloatOp::Maximum | FloatOp::MinNum | FloatOp::MaxNum if is_wide => {
                return Ok(emit.extreme(op.kind, lhs, rhs));
            }
            FloatOp::FAdd => emit.binary(Opcode::FAdd, lhs, rhs),
            FloatOp::FSub => emit.binary(Opcode::FSub, lhs, rhs),
            FloatOp::FMul => emit.binary(Opcode::FMul, lhs, rhs),
            FloatOp::FDiv => emit.binary(Opcode::FDiv, lhs, rhs),
            FloatOp::Minimum => emit.lanewise("llvm.minimum", &[lhs, rhs]),
            FloatOp::Maximum => emit.lanewise("llvm.maximum", &[lhs, rhs]),
            // `llvm.minnum` does not order the zeros.
            FloatOp::MinNum => emit.lanewise("llvm.minimumnum", &[lhs, rhs]),
            FloatOp::MaxNum => emit.lanewise("llvm.maximumnum", &[lhs, rhs]),
            FloatOp::CopySign => emit.lanewise("llvm.copysign", &[lhs, rhs]),
        };
        Ok(self.rounded(loosened(result, op.fastmath), op.out))
    }

    pub(super) fn float_unary(&self, op: &ssa::FloatUnary<'ir>) -> Result<Val<'llvm>, Failed> {
        let (emit, input) = (self.emit, self.float(op.input, op.op)?);
        let result = match op.kind {
            FloatUnaryOp::FNeg => emit.negate_float(input),
            FloatUnaryOp::FAbs => emit.lanewise("llvm.fabs", &[input]),
            FloatUnaryOp::Sqrt => emit.lanewise("llvm.sqrt", &[input]),
            FloatUnaryOp::Floor => emit.lanewise("llvm.floor", &[input]),
            FloatUnaryOp::Ceil => emit.lanewise("llvm.ceil", &[input]),
            FloatUnaryOp::FTrunc => emit.lanewise("llvm.trunc", &[input]),
            FloatUnaryOp::RoundEven => emit.lanewise("llvm.roundeven", &[input]),
        };
        Ok(self.rounded(loosened(result, op.fastmath), op.out))
    }

    pub(super) fn fma(&self, op: &ssa::Fma<'ir>) -> Result<Val<'llvm>, Failed> {
        let inputs = [self.float(op.lhs, op.op)?, self.float(op.rhs, op.op)?, self.float(op.addend, op.op)?];
        Ok(if is_bfloat(op.out) { self.emit.bfloat_fma(inputs) } else { self.emit.lanewise("llvm.fma", &inputs) })
    }

    pub(super) fn float_compare(&self, op: &ssa::Fcmp<'ir>) -> Result<Val<'llvm>, Failed> {
        let predicate = match op.predicate {
            ssa::FloatPredicate::Oeq => FloatPredicate::OEQ,
            ssa::FloatPredicate::Ogt => FloatPredicate::OGT,
            ssa::FloatPredicate::Oge => FloatPredicate::OGE,
            ssa::FloatPredicate::Olt => FloatPredicate::OLT,
            ssa::FloatPredicate::Ole => FloatPredicate::OLE,
            ssa::FloatPredicate::One => FloatPredicate::ONE,
            ssa::FloatPredicate::Ord => FloatPredicate::ORD,
            ssa::FloatPredicate::Ueq => FloatPredicate::UEQ,
            ssa::FloatPredicate::Ugt => FloatPredicate::UGT,
            ssa::FloatPredicate::Uge => FloatPredicate::UGE,
            ssa::FloatPredicate::Ult => FloatPredicate::ULT,
            ssa::FloatPredicate::Ule => FloatPredicate::ULE,
            ssa::FloatPredicate::Une => FloatPredicate::UNE,
            ssa::FloatPredicate::Uno => FloatPredicate::UNO,
        };
        Ok(self.emit.compare_floats(predicate, self.float(op.lhs, op.op)?, self.float(op.rhs, op.op)?))
    }

    pub(super) fn cast(&self, op: &ssa::Cast<'ir>) -> Result<Val<'llvm>, Failed> {
        let (emit, ty) = (self.emit, self.emit.held_type(op.out.ty(), op.op)?);
        let plain = |opcode| emit.cast(opcode, self.get(op.input), ty);
        let makes_float = matches!(op.kind, CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp | CastOp::UiToFp);
        if makes_float && !is_bfloat(op.out) {
            self.require_arithmetic(op.out, op.op)?;
        }
        Ok(match op.kind {
            CastOp::Trunc => plain(Opcode::Trunc),
            CastOp::ZExt => plain(Opcode::ZExt),
            CastOp::SExt => plain(Opcode::SExt),
            CastOp::Bitcast => emit.reinterpret(self.get(op.input), ty),
            CastOp::PtrToInt => plain(Opcode::PtrToInt),
            CastOp::IntToPtr => plain(Opcode::IntToPtr),
            CastOp::SiToFp if is_bfloat(op.out) => emit.int_to_bfloat(Opcode::SExt, self.get(op.input)),
            CastOp::UiToFp if is_bfloat(op.out) => emit.int_to_bfloat(Opcode::ZExt, self.get(op.input)),
            CastOp::SiToFp => emit.int_to_float(Opcode::SIToFP, self.get(op.input), ty),
            CastOp::UiToFp => emit.int_to_float(Opcode::UIToFP, self.get(op.input), ty),
            CastOp::FpToSi => emit.freeze(emit.float_to_int(Opcode::FPToSI, self.float(op.input, op.op)?, ty)),
            CastOp::FpToUi => emit.freeze(emit.float_to_int(Opcode::FPToUI, self.float(op.input, op.op)?, ty)),
            CastOp::FpExt => emit.cast(Opcode::FPExt, self.float(op.input, op.op)?, ty),
            CastOp::FpTrunc if is_bfloat(op.out) => emit.float_to_bfloat(self.float(op.input, op.op)?),
            CastOp::FpTrunc => emit.cast(Opcode::FPTrunc, self.float(op.input, op.op)?, ty),
        })
    }
}
