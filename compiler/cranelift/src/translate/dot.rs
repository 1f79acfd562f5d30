//! `ssa.dot`. Cranelift has no such op, but selects `pmaddwd`, `vpdpbusd` and `sdot` for exactly the trees built here.

use cranelift_codegen::ir::types::{I8X16, I16X8};
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::Packing;

use super::Emitter;
use crate::shape::{Legal, Scalar};

impl Emitter<'_> {
    pub(super) fn dot(&mut self, packing: Packing, lhs: &Legal, rhs: &Legal) -> Legal {
        let word = if lhs.shape.lanes == 1 { Self::scalar_dot } else { Self::vector_dot };
        self.partwise(Scalar::Int(32), [lhs, rhs], |emit, [lhs, rhs]| word(emit, packing, lhs, rhs))
    }

    fn scalar_dot(&mut self, packing: Packing, lhs: ir::Value, rhs: ir::Value) -> ir::Value {
        let spare = i64::from(32 - packing.bits());
        let mut sum = self.int(self.type_of(lhs), 0);
        for above in (0..32).step_by(packing.bits() as usize) {
            let (lhs, rhs) = (self.ins().ishl_imm_u(lhs, above), self.ins().ishl_imm_u(rhs, above));
            let lhs = match packing {
                Packing::MixedBytes => self.ins().ushr_imm_u(lhs, spare),
                Packing::Halfwords | Packing::Bytes => self.ins().sshr_imm_u(lhs, spare),
            };
            let rhs = self.ins().sshr_imm_u(rhs, spare);
            let product = self.ins().imul(lhs, rhs);
            sum = self.ins().iadd(sum, product);
        }
        sum
    }

    fn vector_dot(&mut self, packing: Packing, lhs: ir::Value, rhs: ir::Value) -> ir::Value {
        let narrow = if packing == Packing::Halfwords { I16X8 } else { I8X16 };
        let (lhs, rhs) = (self.bitcast(narrow, lhs), self.bitcast(narrow, rhs));
        let (lhs, rhs) = (self.widened(lhs, packing != Packing::MixedBytes), self.widened(rhs, true));
        let [low, high] = [0, 1].map(|half| {
            let products = self.ins().imul(rhs[half], lhs[half]);
            if packing == Packing::Halfwords {
                return products;
            }
            let [low, high] = self.widened(products, true);
            self.ins().iadd_pairwise(low, high)
        });
        self.ins().iadd_pairwise(low, high)
    }

    /// The low and the high half of a register's lanes, at twice their width.
    fn widened(&mut self, register: ir::Value, signed: bool) -> [ir::Value; 2] {
        if signed {
            [self.ins().swiden_low(register), self.ins().swiden_high(register)]
        } else {
            [self.ins().uwiden_low(register), self.ins().uwiden_high(register)]
        }
    }
}
