//! Integer arithmetic.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode as Opcode;
use skewer_framework::{Attr, Value};
use skewer_ssa::{self as ssa, IntOp, IntUnaryOp};

use super::Translator;
use crate::emit::{Val, int, int_bits};

pub fn predicate(predicate: ssa::IntPredicate) -> IntPredicate {
    match predicate {
        ssa::IntPredicate::Eq => IntPredicate::EQ,
        ssa::IntPredicate::Ne => IntPredicate::NE,
        ssa::IntPredicate::Slt => IntPredicate::SLT,
        ssa::IntPredicate::Sle => IntPredicate::SLE,
        ssa::IntPredicate::Sgt => IntPredicate::SGT,
        ssa::IntPredicate::Sge => IntPredicate::SGE,
        ssa::IntPredicate::Ult => IntPredicate::ULT,
        ssa::IntPredicate::Ule => IntPredicate::ULE,
        ssa::IntPredicate::Ugt => IntPredicate::UGT,
        ssa::IntPredicate::Uge => IntPredicate::UGE,
    }
}

/// Whether `value` is a constant with one number, less than `bound`, in every lane.
pub fn is_below(value: Value<'_>, bound: u32) -> bool {
    let scalar = value.constant().map(|constant| constant.as_splat().unwrap_or(constant));
    scalar.and_then(Attr::as_unsigned).is_some_and(|number| number < bound.into())
}

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    pub(super) fn int_binary(&self, op: &ssa::IntBinary<'ir>) -> Val<'llvm> {
        let (emit, lhs, rhs) = (self.emit, self.get(op.lhs), self.get(op.rhs));
        let bits = int_bits(lhs.get_type());
        let plain = |opcode| emit.binary(opcode, lhs, rhs);
        let shift = |opcode| if is_below(op.rhs, bits) { plain(opcode) } else { emit.freeze(plain(opcode)) };
        let high_half = |extend| {
            let [wide_lhs, wide_rhs] =
                [lhs, rhs].map(|factor| emit.cast(extend, factor, emit.ints_like(lhs, 2 * bits)));
            let high = emit.with_int(Opcode::LShr, emit.binary(Opcode::Mul, wide_lhs, wide_rhs), bits.into());
            emit.cast(Opcode::Trunc, high, lhs.get_type())
        };
        match op.kind {
            IntOp::Add => plain(Opcode::Add),
            IntOp::Sub => plain(Opcode::Sub),
            IntOp::Mul => plain(Opcode::Mul),
            IntOp::SMulHi => high_half(Opcode::SExt),
            IntOp::UMulHi => high_half(Opcode::ZExt),
            IntOp::SDiv => plain(Opcode::SDiv),
            IntOp::UDiv => plain(Opcode::UDiv),
            IntOp::SRem => self.signed_remainder(lhs, rhs),
            IntOp::URem => plain(Opcode::URem),
            IntOp::And => plain(Opcode::And),
            IntOp::Or => plain(Opcode::Or),
            IntOp::Xor => plain(Opcode::Xor),
            IntOp::Shl => shift(Opcode::Shl),
            IntOp::LShr => shift(Opcode::LShr),
            IntOp::AShr => shift(Opcode::AShr),
            IntOp::SMin => emit.lanewise("llvm.smin", &[lhs, rhs]),
            IntOp::SMax => emit.lanewise("llvm.smax", &[lhs, rhs]),
            IntOp::UMin => emit.lanewise("llvm.umin", &[lhs, rhs]),
            IntOp::UMax => emit.lanewise("llvm.umax", &[lhs, rhs]),
        }
    }

    /// LLVM leaves the remainder of the smallest integer by -1 undefined. Every remainder by -1 is zero.
    fn signed_remainder(&self, dividend: Val<'llvm>, divisor: Val<'llvm>) -> Val<'llvm> {
        let (emit, ty) = (self.emit, divisor.get_type());
        let negates = emit.compare(IntPredicate::EQ, divisor, int(ty, -1));
        let may_negate = negates != negates.get_type().const_zero();
        emit.binary(
            Opcode::SRem,
            if may_negate { emit.select(negates, int(ty, 0), dividend) } else { dividend },
            divisor,
        )
    }

    pub(super) fn int_unary(&self, op: &ssa::IntUnary<'ir>) -> Val<'llvm> {
        let (emit, input) = (self.emit, self.get(op.input));
        let total = |name| emit.lanewise(name, &[input, emit.context.bool_type().const_zero().into()]);
        match op.kind {
            IntUnaryOp::Abs => total("llvm.abs"),
            IntUnaryOp::Clz => total("llvm.ctlz"),
            IntUnaryOp::Ctz => total("llvm.cttz"),
            IntUnaryOp::Popcount => emit.lanewise("llvm.ctpop", &[input]),
            IntUnaryOp::BitReverse => emit.lanewise("llvm.bitreverse", &[input]),
            IntUnaryOp::ByteSwap => {
                // The intrinsic needs an even number of bytes.
                let bits = int_bits(input.get_type());
                let even = emit.cast(Opcode::ZExt, input, emit.ints_like(input, bits.next_multiple_of(16)));
                let swapped = emit.with_int(Opcode::LShr, emit.lanewise("llvm.bswap", &[even]), (bits % 16).into());
                emit.cast(Opcode::Trunc, swapped, input.get_type())
            }
        }
    }
}
