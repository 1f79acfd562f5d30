//! Integer vectors and masks in vector registers.

use cranelift_codegen::ir::types::{I8, I8X16, I16X8, I32X4};
use cranelift_codegen::ir::{self, InstBuilder, Type};
use skewer_ssa::IntOp;

use super::Emitter;
use crate::shape::{Form, Legal, Parts, container, register_count};

impl Emitter<'_> {
    /// Extends or truncates each of the first `lanes` lanes, by doubling or halving.
    pub(super) fn resize_lanes(&mut self, parts: &[ir::Value], lanes: u32, to: Type, signed: bool) -> Parts {
        let mut parts = Parts::from_slice(parts);
        loop {
            let from = self.type_of(parts[0]).lane_type();
            if from.bits() < to.bits() {
                let half = |index: usize| match (signed, index % 2) {
                    (true, 0) => self.ins().swiden_low(parts[index / 2]),
                    (true, _) => self.ins().swiden_high(parts[index / 2]),
                    (false, 0) => self.ins().uwiden_low(parts[index / 2]),
                    (false, _) => self.ins().uwiden_high(parts[index / 2]),
                };
                parts = (0..register_count(container(from.bits() * 2), lanes)).map(half).collect();
            } else if from.bits() > to.bits() {
                parts = parts.chunks(2).map(|pair| self.low_halves(pair[0], pair[pair.len() - 1])).collect();
            } else {
                return parts;
            }
        }
    }

    /// The low half of each lane of two registers, in one.
    fn low_halves(&mut self, first: ir::Value, second: ir::Value) -> ir::Value {
        let ty = self.type_of(first);
        if ty.lane_bits() == 64 {
            return self.permute(I32X4, first, second, &[0, 2, 4, 6]);
        }
        // With the high halves clear, the saturating instruction truncates.
        let kept = self.vector_constant(ty, &[(1 << (ty.lane_bits() / 2)) - 1]);
        let low = self.ins().band(first, kept);
        let high = if second == first { low } else { self.ins().band(second, kept) };
        self.ins().unarrow(low, high)
    }

    pub(super) fn mask_with_lanes(&mut self, mask: &Legal, lane: Type) -> Legal {
        Legal { shape: mask.shape, parts: self.resize_lanes(&mask.parts, mask.shape.lanes, lane, true) }
    }

    /// The parts of `value` in the types of [`Shape::part_types`](crate::shape::Shape::part_types).
    pub(super) fn canonical(&mut self, value: &Legal) -> Parts {
        match value.shape.form() {
            Form::Mask => self.mask_with_lanes(value, value.shape.mask_lane()).parts,
            _ => value.parts.clone(),
        }
    }

    /// `value` with parts of the types that `model` has.
    pub(super) fn alike(&mut self, model: &Legal, value: &Legal) -> Legal {
        match value.shape.form() {
            Form::Mask => self.mask_with_lanes(value, self.lane_type(model)),
            _ => value.clone(),
        }
    }

    /// The operation in vector instructions, if there are such.
    pub(super) fn packed_binary(&mut self, kind: IntOp, lhs: &Legal, rhs: &Legal) -> Option<Legal> {
        let is_bitwise = matches!(kind, IntOp::And | IntOp::Or | IntOp::Xor);
        let rhs = match (lhs.shape.form(), kind) {
            (Form::Mask, _) if is_bitwise => self.alike(lhs, rhs),
            (Form::Packed(_), IntOp::Shl | IntOp::LShr | IntOp::AShr) => {
                let amounts = rhs.parts.iter().map(|&part| self.uniform(part));
                Legal { shape: rhs.shape, parts: amounts.collect::<Option<_>>()? }
            }
            (_, IntOp::SMulHi | IntOp::UMulHi | IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem) => return None,
            (Form::Packed(_), _) => rhs.clone(),
            _ => return None,
        };
        Some(self.partwise(lhs.shape.element, [lhs, &rhs], |emit, [lhs, rhs]| {
            if kind == IntOp::Mul && emit.type_of(lhs).lane_type() == I8 {
                emit.multiply_bytes(lhs, rhs)
            } else {
                emit.native_binary(kind, lhs, rhs)
            }
        }))
    }

    /// Multiplies the even and the odd bytes apart, in 16-bit lanes.
    fn multiply_bytes(&mut self, lhs: ir::Value, rhs: ir::Value) -> ir::Value {
        let (lhs, rhs) = (self.bitcast(I16X8, lhs), self.bitcast(I16X8, rhs));
        let low_bytes = self.vector_constant(I16X8, &[0xff]);
        let even = self.ins().imul(lhs, rhs);
        let (lowered, kept_high) = (self.ins().ushr_imm_u(lhs, 8), self.ins().band_not(rhs, low_bytes));
        let odd = self.ins().imul(lowered, kept_high);
        let product = self.ins().bitselect(low_bytes, even, odd);
        self.bitcast(I8X16, product)
    }
}
