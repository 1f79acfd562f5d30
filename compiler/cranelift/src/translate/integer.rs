//! Integer arithmetic and comparison, at any width.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::{IntOp, IntPredicate, IntUnaryOp};
use smallvec::smallvec;

use super::Emitter;
use crate::shape::{Form, Legal, Parts, Scalar, container};

fn condition(predicate: IntPredicate) -> IntCC {
    match predicate {
        IntPredicate::Eq => IntCC::Equal,
        IntPredicate::Ne => IntCC::NotEqual,
        IntPredicate::Slt => IntCC::SignedLessThan,
        IntPredicate::Sle => IntCC::SignedLessThanOrEqual,
        IntPredicate::Sgt => IntCC::SignedGreaterThan,
        IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        IntPredicate::Ult => IntCC::UnsignedLessThan,
        IntPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        IntPredicate::Ugt => IntCC::UnsignedGreaterThan,
        IntPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

impl Emitter<'_> {
    pub(super) fn int_binary(&mut self, kind: IntOp, lhs: &Legal, rhs: &Legal) -> Legal {
        let element = lhs.shape.element;
        self.packed_binary(kind, lhs, rhs).unwrap_or_else(|| {
            self.lanewise(element, [lhs, rhs], |emit, [lhs, rhs]| match kind {
                IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem => emit.divide(kind, lhs, rhs, element.bits()),
                _ => emit.scalar_binary(kind, lhs, rhs, element.bits()),
            })
        })
    }

    /// Cranelift's own instruction for the operation.
    pub(super) fn native_binary(&mut self, kind: IntOp, lhs: ir::Value, rhs: ir::Value) -> ir::Value {
        if kind == IntOp::Mul {
            // A shift is quicker, and can be part of an address.
            for (value, factor) in [(lhs, rhs), (rhs, lhs)] {
                if let Some(factor) = self.known(factor).filter(|factor| factor.is_power_of_two()) {
                    return self.ins().ishl_imm_u(value, i64::from(factor.ilog2()));
                }
            }
        }
        let ins = self.ins();
        match kind {
            IntOp::Add => ins.iadd(lhs, rhs),
            IntOp::Sub => ins.isub(lhs, rhs),
            IntOp::Mul => ins.imul(lhs, rhs),
            IntOp::SMulHi => ins.smulhi(lhs, rhs),
            IntOp::UMulHi => ins.umulhi(lhs, rhs),
            IntOp::SDiv => ins.sdiv(lhs, rhs),
            IntOp::UDiv => ins.udiv(lhs, rhs),
            IntOp::SRem => ins.srem(lhs, rhs),
            IntOp::URem => ins.urem(lhs, rhs),
            IntOp::And => ins.band(lhs, rhs),
            IntOp::Or => ins.bor(lhs, rhs),
            IntOp::Xor => ins.bxor(lhs, rhs),
            IntOp::Shl => ins.ishl(lhs, rhs),
            IntOp::LShr => ins.ushr(lhs, rhs),
            IntOp::AShr => ins.sshr(lhs, rhs),
            IntOp::SMin => ins.smin(lhs, rhs),
            IntOp::SMax => ins.smax(lhs, rhs),
            IntOp::UMin => ins.umin(lhs, rhs),
            IntOp::UMax => ins.umax(lhs, rhs),
        }
    }

    /// Any operation that cannot trap.
    pub(super) fn scalar_binary(&mut self, kind: IntOp, lhs: &[ir::Value], rhs: &[ir::Value], bits: u32) -> Parts {
        let is_native = bits == container(bits).bits();
        let keep_if = |emit: &mut Self, condition: IntCC| {
            let keeps_lhs = emit.scalar_compare(condition, lhs, rhs, bits);
            emit.choose(keeps_lhs, lhs, rhs)
        };
        let unwrapped = match kind {
            IntOp::SMulHi | IntOp::UMulHi if bits != 32 && bits != 64 => {
                let [lhs, rhs] = [lhs, rhs].map(|factor| self.resize(factor, bits, 2 * bits, kind == IntOp::SMulHi));
                let product = self.scalar_binary(IntOp::Mul, &lhs, &rhs, 2 * bits);
                return self.field(&product, bits, bits);
            }
            _ if is_native => return smallvec![self.native_binary(kind, lhs[0], rhs[0])],
            IntOp::And | IntOp::Or | IntOp::Xor => {
                return lhs.iter().zip(rhs).map(|(&lhs, &rhs)| self.native_binary(kind, lhs, rhs)).collect();
            }
            IntOp::SMin => return keep_if(self, IntCC::SignedLessThan),
            IntOp::SMax => return keep_if(self, IntCC::SignedGreaterThan),
            IntOp::UMin => return keep_if(self, IntCC::UnsignedLessThan),
            IntOp::UMax => return keep_if(self, IntCC::UnsignedGreaterThan),
            IntOp::AShr => {
                let signed = self.spread_sign(lhs, bits);
                self.wide_shift(kind, &signed, rhs[0])
            }
            IntOp::Shl | IntOp::LShr => self.wide_shift(kind, lhs, rhs[0]),
            _ if bits < 64 => smallvec![self.native_binary(kind, lhs[0], rhs[0])],
            IntOp::Mul => self.wide_multiply(lhs, rhs),
            _ => self.wide_sum(lhs, rhs, kind == IntOp::Sub),
        };
        self.wrap(unwrapped, bits)
    }

    pub(super) fn int_compare(&mut self, predicate: IntPredicate, lhs: &Legal, rhs: &Legal) -> Legal {
        let (condition, bits) = (condition(predicate), lhs.shape.element.bits());
        if let Form::Packed(_) = lhs.shape.form() {
            return self.partwise(Scalar::Int(1), [lhs, rhs], |emit, [lhs, rhs]| emit.ins().icmp(condition, lhs, rhs));
        }
        self.lanewise(Scalar::Int(1), [lhs, rhs], |emit, [lhs, rhs]| {
            smallvec![emit.scalar_compare(condition, lhs, rhs, bits)]
        })
    }

    pub(super) fn scalar_compare(
        &mut self,
        condition: IntCC,
        lhs: &[ir::Value],
        rhs: &[ir::Value],
        bits: u32,
    ) -> ir::Value {
        if condition == condition.unsigned() {
            return self.wide_compare(condition, lhs, rhs);
        }
        let (lhs, rhs) = (self.spread_sign(lhs, bits), self.spread_sign(rhs, bits));
        self.wide_compare(condition, &lhs, &rhs)
    }

    pub(super) fn is_negative(&mut self, value: &[ir::Value], bits: u32) -> ir::Value {
        self.field(value, bits - 1, 1)[0]
    }

    pub(super) fn negate_if(&mut self, condition: ir::Value, value: &[ir::Value], bits: u32) -> Parts {
        let zero = self.scalar_constant(Scalar::Int(bits), &[]);
        let negated = self.scalar_binary(IntOp::Sub, &zero, value, bits);
        self.choose(condition, &negated, value)
    }

    pub(super) fn int_unary(&mut self, kind: IntUnaryOp, input: &Legal) -> Legal {
        let element = input.shape.element;
        match (kind, input.shape.form()) {
            (IntUnaryOp::Abs, Form::Packed(_)) => self.partwise(element, [input], |emit, [part]| emit.ins().iabs(part)),
            _ => self.lanewise(element, [input], |emit, [lane]| emit.scalar_unary(kind, lane, element.bits())),
        }
    }

    pub(super) fn scalar_unary(&mut self, kind: IntUnaryOp, input: &[ir::Value], bits: u32) -> Parts {
        let ty = container(bits);
        let spare = ty.bits() * input.len() as u32 - bits;
        let count = match kind {
            IntUnaryOp::Abs if bits == ty.bits() => return smallvec![self.ins().iabs(input[0])],
            IntUnaryOp::Abs => {
                let negative = self.is_negative(input, bits);
                return self.negate_if(negative, input, bits);
            }
            IntUnaryOp::ByteSwap if ty == I8 => return input.into(),
            IntUnaryOp::ByteSwap | IntUnaryOp::BitReverse => {
                let reverse = |&part: &ir::Value| match kind {
                    IntUnaryOp::ByteSwap => self.ins().bswap(part),
                    _ => self.ins().bitrev(part),
                };
                let reversed: Parts = input.iter().rev().map(reverse).collect();
                return self.field(&reversed, spare, bits);
            }
            IntUnaryOp::Popcount => {
                let counts: Parts = input.iter().map(|&part| self.ins().popcnt(part)).collect();
                counts.into_iter().reduce(|sum, count| self.ins().iadd(sum, count)).expect("an integer has a part")
            }
            IntUnaryOp::Clz => {
                let zeros = self.count_zeros(input.iter().copied(), |emit, part| emit.ins().clz(part));
                if spare > 0 { self.ins().iadd_imm_s(zeros, -i64::from(spare)) } else { zeros }
            }
            IntUnaryOp::Ctz => {
                let zeros = self.count_zeros(input.iter().rev().copied(), |emit, part| emit.ins().ctz(part));
                let width = self.int(ty, bits.into());
                if spare > 0 { self.ins().umin(zeros, width) } else { zeros }
            }
        };
        self.resize(&[count], bits.min(64), bits, false)
    }

    /// Counts a run of zeros that starts in the last of `limbs`, and goes on through every limb that is zero.
    fn count_zeros(
        &mut self,
        limbs: impl Iterator<Item = ir::Value>,
        count: fn(&mut Self, ir::Value) -> ir::Value,
    ) -> ir::Value {
        let mut total = None;
        for limb in limbs {
            let own = count(self, limb);
            total = Some(total.map_or(own, |beyond| {
                let through = self.ins().iadd(own, beyond);
                self.ins().select(limb, own, through)
            }));
        }
        total.expect("an integer has a part")
    }
}
