//! Drops the transpose of a matrix that is symmetric.

use skewer_framework::analysis::{Must, forward};
use skewer_framework::prelude::*;

use crate::dialect::ops::{Binary, Matmul, Transpose};

/// Whether a value is sure to equal its transpose. A number does.
fn is_symmetric<'ir>(result: Value<'ir>, operands: &[Must]) -> Must {
    let op = result.defining_op().expect("a result has an op");
    let mirrors = |one: Value<'ir>| one.producer().map(|Transpose { input, .. }| input);
    Must(match_op!(op {
        Binary as _ => operands.iter().all(|operand| operand.0),
        Transpose as _ => operands[0].0,
        Matmul as it => mirrors(it.rhs) == Some(it.lhs) || mirrors(it.lhs) == Some(it.rhs),
        else => result.ty().is_float(),
    }))
}

pub(crate) fn pass() -> Pass {
    Pass::new("slab-symmetry", "Drop the transposes of symmetric matrices", |ir, _| {
        ir.edit(|root, b| {
            let facts = forward(root, Must(false), is_symmetric);
            for Transpose { input, out, op } in root.find_all() {
                if facts.get(input) == Some(&Must(true)) && input.ty() == out.ty() {
                    b.replace(op, &[op.operand(0)]);
                }
            }
            Ok(())
        })
    })
}
