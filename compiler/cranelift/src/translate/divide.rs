//! Integer division: multiplication takes its place where the divisor is a constant. The divisor has been checked.

use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::IntOp;

use super::Emitter;
use crate::shape::Parts;

impl Emitter<'_> {
    pub(super) fn divide(&mut self, kind: IntOp, lhs: &[ir::Value], rhs: &[ir::Value], bits: u32) -> Parts {
        let signed = matches!(kind, IntOp::SDiv | IntOp::SRem);
        let wants_quotient = matches!(kind, IntOp::SDiv | IntOp::UDiv);
        if bits > 64 {
            return self.divide_limbs(lhs, rhs, bits, signed, wants_quotient);
        }
        let width = if bits <= 32 { 32 } else { 64 };
        let [lhs, rhs] = [lhs, rhs].map(|operand| self.resize(operand, bits, width, signed)[0]);
        let quotient = self.known(rhs).filter(|&divisor| divisor != 0).map(|divisor| match signed {
            true => self.signed_quotient(lhs, (divisor << (64 - width)) as i64 >> (64 - width)),
            false => self.unsigned_quotient(lhs, divisor),
        });
        let result = match (quotient, self.known(rhs)) {
            (None, _) => self.native_binary(kind, lhs, rhs),
            (Some(quotient), _) if wants_quotient => quotient,
            (_, Some(divisor)) if !signed && divisor.is_power_of_two() => {
                self.ins().band_imm_u(lhs, (divisor - 1) as i64)
            }
            (Some(quotient), _) => {
                let multiple = self.native_binary(IntOp::Mul, quotient, rhs);
                self.ins().isub(lhs, multiple)
            }
        };
        self.resize(&[result], width, bits, false)
    }

    fn divide_limbs(&mut self, lhs: &[ir::Value], rhs: &[ir::Value], bits: u32, signed: bool, quotient: bool) -> Parts {
        let [(lhs_sign, dividend), (rhs_sign, divisor)] = [lhs, rhs].map(|operand| {
            let negative = signed.then(|| self.is_negative(operand, bits));
            let magnitude = negative.map_or_else(|| operand.into(), |negative| self.negate_if(negative, operand, bits));
            (negative, self.resize(&magnitude, bits, bits + 1, false))
        });
        let (whole, rest) = self.wide_divide(&dividend, &divisor);
        let magnitude = self.resize(if quotient { &whole } else { &rest }, bits + 1, bits, false);
        let Some((lhs_sign, rhs_sign)) = lhs_sign.zip(rhs_sign) else { return magnitude };
        let negative = if quotient { self.ins().bxor(lhs_sign, rhs_sign) } else { lhs_sign };
        self.negate_if(negative, &magnitude, bits)
    }

    /// By Granlund and Montgomery's method, with a multiplier one bit wider than the dividend.
    fn unsigned_quotient(&mut self, dividend: ir::Value, divisor: u64) -> ir::Value {
        if divisor.is_power_of_two() {
            return self.ins().ushr_imm_u(dividend, i64::from(divisor.ilog2()));
        }
        let (ty, log) = (self.type_of(dividend), divisor.ilog2() + 1);
        let excess = (1u128 << log) - u128::from(divisor);
        let multiplier = self.int(ty, ((excess << ty.bits()) / u128::from(divisor) + 1) as u64);
        let high = self.ins().umulhi(dividend, multiplier);
        let gap = self.ins().isub(dividend, high);
        let half = self.ins().ushr_imm_u(gap, 1);
        let sum = self.ins().iadd(high, half);
        self.ins().ushr_imm_u(sum, i64::from(log - 1))
    }

    /// As for unsigned division, with a correction that rounds negative dividends up.
    fn signed_quotient(&mut self, dividend: ir::Value, divisor: i64) -> ir::Value {
        let (ty, magnitude) = (self.type_of(dividend), divisor.unsigned_abs());
        let floor_log = magnitude.ilog2();
        let sign = self.ins().sshr_imm_u(dividend, i64::from(ty.bits() - 1));
        let quotient = if magnitude == 1 {
            dividend
        } else if magnitude.is_power_of_two() {
            let bias = self.ins().ushr_imm_u(sign, i64::from(ty.bits() - floor_log));
            let biased = self.ins().iadd(dividend, bias);
            self.ins().sshr_imm_u(biased, i64::from(floor_log))
        } else {
            let multiplier = self.int(ty, ((1u128 << (ty.bits() + floor_log)) / u128::from(magnitude) + 1) as u64);
            let high = self.ins().smulhi(dividend, multiplier);
            let sum = self.ins().iadd(dividend, high);
            let floor = self.ins().sshr_imm_u(sum, i64::from(floor_log));
            self.ins().isub(floor, sign)
        };
        if divisor < 0 { self.ins().ineg(quotient) } else { quotient }
    }
}
