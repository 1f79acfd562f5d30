//! Arithmetic on several 64-bit limbs, lowest first. Results wrap at the width of all the limbs.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::IntOp;
use smallvec::smallvec;

use super::{Emitter, block_arguments};
use crate::shape::Parts;

impl Emitter<'_> {
    /// A sum or a difference, with its carry or borrow as a limb.
    fn carrying(&mut self, lhs: ir::Value, rhs: ir::Value, subtract: bool) -> (ir::Value, ir::Value) {
        let (result, carry) =
            if subtract { self.ins().usub_overflow(lhs, rhs) } else { self.ins().uadd_overflow(lhs, rhs) };
        (result, self.ins().uextend(I64, carry))
    }

    /// `first + second + third` or `first - second - third`, with the number of carries.
    fn carrying_twice(&mut self, [first, second, third]: [ir::Value; 3], subtract: bool) -> (ir::Value, ir::Value) {
        let (partial, early) = self.carrying(first, second, subtract);
        let (result, late) = self.carrying(partial, third, subtract);
        (result, self.ins().iadd(early, late))
    }

    pub(super) fn wide_sum(&mut self, lhs: &[ir::Value], rhs: &[ir::Value], subtract: bool) -> Parts {
        let mut carry = self.int(I64, 0);
        let mut limbs = Parts::new();
        for (&lhs, &rhs) in lhs.iter().zip(rhs) {
            let limb;
            (limb, carry) = self.carrying_twice([lhs, rhs, carry], subtract);
            limbs.push(limb);
        }
        limbs
    }

    /// Long multiplication. A limb product plus two limbs fits in two limbs, so one limb holds each carry.
    pub(super) fn wide_multiply(&mut self, lhs: &[ir::Value], rhs: &[ir::Value]) -> Parts {
        let zero = self.int(I64, 0);
        let mut product: Parts = smallvec![zero; lhs.len()];
        for (row, &factor) in lhs.iter().enumerate() {
            let mut carry = zero;
            for (limb, &other) in product[row..].iter_mut().zip(rhs) {
                let (low, high) = (self.ins().imul(factor, other), self.ins().umulhi(factor, other));
                (*limb, carry) = self.carrying_twice([*limb, low, carry], false);
                carry = self.ins().iadd(high, carry);
            }
        }
        product
    }

    /// Compares integers of one or more parts, whose signs fill their last part.
    pub(super) fn wide_compare(&mut self, condition: IntCC, lhs: &[ir::Value], rhs: &[ir::Value]) -> ir::Value {
        let mut verdict = None;
        for (index, (&left, &right)) in lhs.iter().zip(rhs).enumerate() {
            let here = if index + 1 == lhs.len() { condition } else { condition.unsigned() };
            let own = self.ins().icmp(here, left, right);
            verdict = Some(verdict.map_or(own, |lower| {
                let differs = self.ins().icmp(IntCC::NotEqual, left, right);
                self.ins().select(differs, own, lower)
            }));
        }
        verdict.expect("an integer has a part")
    }

    /// Shifts by whole limbs, one bit of the amount at a time, and then by the rest.
    pub(super) fn wide_shift(&mut self, kind: IntOp, value: &[ir::Value], amount: ir::Value) -> Parts {
        if let [only] = value {
            return smallvec![self.native_binary(kind, *only, amount)];
        }
        let (mut limbs, left) = (Parts::from_slice(value), kind == IntOp::Shl);
        let fill = match kind {
            IntOp::AShr => self.ins().sshr_imm_u(value[value.len() - 1], 63),
            _ => self.int(I64, 0),
        };
        // Reversed, a left shift too takes each limb from those after it.
        if left {
            limbs.reverse();
        }
        let after = |limbs: &[ir::Value], index: usize| limbs.get(index).copied().unwrap_or(fill);
        for distance in std::iter::successors(Some(1), |distance| Some(distance * 2)).take_while(|&d| d < value.len()) {
            let moved: Parts = (0..value.len()).map(|index| after(&limbs, index + distance)).collect();
            let moves = self.ins().band_imm_u(amount, distance as i64 * 64);
            limbs = self.choose(moves, &moved, &limbs);
        }
        let (toward, away) = if left { (IntOp::Shl, IntOp::LShr) } else { (IntOp::LShr, IntOp::Shl) };
        // Cranelift takes amounts modulo 64, so the neighbour moves by 1 and then by `63 - amount`.
        let (one, rest) = (self.int(I64, 1), self.ins().bnot(amount));
        let shift = |index: usize| {
            let own = self.native_binary(toward, limbs[index], amount);
            let started = self.native_binary(away, after(&limbs, index + 1), one);
            let carried = self.native_binary(away, started, rest);
            self.ins().bor(own, carried)
        };
        let mut shifted: Parts = (0..value.len()).map(shift).collect();
        if left {
            shifted.reverse();
        }
        shifted
    }

    /// The unsigned quotient and remainder, by a loop that finds one bit each round.
    ///
    /// The divisor's top bit must be clear, so that twice a remainder fits.
    pub(super) fn wide_divide(&mut self, dividend: &[ir::Value], divisor: &[ir::Value]) -> (Parts, Parts) {
        let count = dividend.len();
        let (round, state) = self.block_with(&vec![I64; 2 * count + 1]);
        let done = self.builder.create_block();
        let (zero, rounds) = (self.int(I64, 0), self.int(I64, count as u64 * 64));
        self.jump(round, &[dividend, &vec![zero; count], &[rounds]].concat());

        // The dividend's bits move up into the remainder, and the quotient's take their place.
        self.builder.switch_to_block(round);
        let doubled = self.wide_sum(&state[..2 * count], &state[..2 * count], false);
        let (mut quotient, trial) = (Parts::from_slice(&doubled[..count]), &doubled[count..]);
        let fits = self.wide_compare(IntCC::UnsignedGreaterThanOrEqual, trial, divisor);
        let reduced = self.wide_sum(trial, divisor, true);
        let remainder = self.choose(fits, &reduced, trial);
        let bit = self.ins().uextend(I64, fits);
        quotient[0] = self.ins().bor(quotient[0], bit);
        let left = self.ins().iadd_imm_s(state[2 * count], -1);
        self.ins().brif(left, round, &block_arguments(&[&quotient[..], &remainder, &[left]].concat()), done, &[]);
        self.builder.switch_to_block(done);
        (quotient, remainder)
    }
}
