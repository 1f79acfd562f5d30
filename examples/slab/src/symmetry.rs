//! Drops the transpose of a matrix that is symmetric.

use skewer_framework::analysis::{Lattice, forward};
use skewer_framework::prelude::*;

use crate::dialect::ops::{Binary, Matmul, Transpose};

/// Whether a value is sure to equal its transpose. A number does.
#[derive(Clone, PartialEq)]
struct Symmetric(bool);

impl Lattice for Symmetric {
    fn join(&self, other: &Self) -> Self {
        Self(self.0 && other.0)
    }
}

fn transfer<'ir>(result: Value<'ir>, operands: &[Symmetric]) -> Symmetric {
    let op = result.defining_op().expect("a result has an op");
    let mirrors = |one: Value<'ir>| one.producer().map(|Transpose { input, .. }| input);
    Symmetric(match_op!(op {
        Binary as _ => operands.iter().all(|operand| operand.0),
        Transpose as _ => operands[0].0,
        Matmul as it => mirrors(it.rhs) == Some(it.lhs) || mirrors(it.lhs) == Some(it.rhs),
        else => result.ty().is_float(),
    }))
}

pub(crate) fn pass() -> Pass {
    Pass::new("slab-symmetry", "Drop the transposes of symmetric matrices", |ir, _| {
        ir.edit(|root, b| {
            let facts = forward(root, Symmetric(false), transfer);
            for Transpose { input, out, op } in root.find_all() {
                if facts.get(input) == Some(&Symmetric(true)) && input.ty() == out.ty() {
                    b.replace(op, &[op.operand(0)]);
                }
            }
            Ok(())
        })
    })
}
