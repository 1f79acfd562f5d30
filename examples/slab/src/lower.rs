//! Lowers Slab to `linalg` on tensors, loops and casts. Skewer does the rest.

use skewer_framework::{Bufferize, prelude::*};
use skewer_upstream::arith::{self, CastOp, FloatOp, IntOp};
use skewer_upstream::{linalg, memref, scf, vector};

use crate::dialect::ops::*;
use crate::infer::shape;

pub(crate) fn register(registry: &mut Registry) {
    registry.lowerings(&[lower_ramp, lower_binary, lower_transpose, lower_matmul, lower_sum]);
    registry.lowerings(&[lower_pack, lower_field, lower_repeat, lower_print]);
}

#[pattern]
fn lower_ramp<'ir>(op: Ramp<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    let columns = arith::index(b, shape(op.out.ty())?[1]);
    linalg::map(b, op.out.ty(), &[], |b, _| {
        let (row, column) = (linalg::counter(b, 0), linalg::counter(b, 1));
        let start = arith::int_binary(b, IntOp::MulI, row, columns);
        let place = arith::int_binary(b, IntOp::AddI, start, column);
        let place = arith::cast(b, CastOp::IndexCast, place, b.context().int(64));
        arith::cast(b, CastOp::SIToFp, place, b.context().f64())
    })
}

#[pattern]
fn lower_binary<'ir>(op: Binary<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    let kind = [FloatOp::AddF, FloatOp::SubF, FloatOp::MulF, FloatOp::DivF][op.kind as usize];
    if op.out.ty().is_float() {
        return Ok(kind.build(b, op.lhs, op.rhs));
    }
    let inputs = [op.lhs, op.rhs].map(|it| (it, if it.ty().is_float() { &[][..] } else { &[0, 1] }));
    linalg::map(b, op.out.ty(), &inputs, |b, elements| kind.build(b, elements[0], elements[1]))
}

#[pattern]
fn lower_transpose<'ir>(op: Transpose<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    linalg::map(b, op.out.ty(), &[(op.input, &[1, 0])], |_, elements| elements[0])
}

#[pattern]
fn lower_matmul<'ir>(op: Matmul<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    linalg::reduce(b, op.out.ty(), 0.0, &[(op.lhs, &[0, 2]), (op.rhs, &[2, 1])], |b, so_far, elements| {
        let product = FloatOp::MulF.build(b, elements[0], elements[1]);
        FloatOp::AddF.build(b, so_far, product)
    })
}

#[pattern]
fn lower_sum<'ir>(op: Sum<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    linalg::reduce(b, op.out.ty(), 0.0, &[(op.input, &[0, 1])], |b, so_far, it| FloatOp::AddF.build(b, so_far, it[0]))
}

/// Each element needs the one before it, which `linalg` cannot say. So the op has no lowering, and works on buffers.
impl<'ir> Bufferize<'ir> for Scan<'ir> {
    fn bufferize(&self, b: &mut Builder<'ir>, operands: &[Value<'ir>], results: &[Value<'ir>]) -> Values<'ir> {
        let (sizes, zero) = (memref::sizes(b, results[0]), arith::float(b, b.context().f64(), 0.0));
        scf::nest(b, &sizes[..1], &[], |b, row, _| {
            scf::nest(b, &sizes[1..], &[zero], |b, column, so_far| {
                let element = memref::load(b, operands[0], &[row[0], column[0]]);
                let total = FloatOp::AddF.build(b, so_far[0], element);
                memref::store(b, total, results[0], &[row[0], column[0]]);
                Values::from_slice(&[total])
            });
            Values::new()
        })
    }
}

#[pattern]
fn lower_pack<'ir>(op: Pack<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    Ok(b.join(&op.values, op.out.ty()))
}

#[pattern]
fn lower_field<'ir>(op: Field<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    let (place, _) = op.find()?;
    Ok(b.split(op.record)[place])
}

/// The loop carries a record whole. Once the patterns are done, the framework has it carry the parts.
#[pattern]
fn lower_repeat<'ir>(op: Repeat<'ir>, b: &mut Builder<'ir>) -> Result<Values<'ir>, String> {
    let count = arith::index(b, op.count.into());
    Ok(scf::nest(b, &[count], &[op.initial], |b, _, carried| b.inline_region(op.body, carried)))
}

#[pattern]
fn lower_print<'ir>(op: Print<'ir>, b: &mut Builder<'ir>) -> Result<Op<'ir>, String> {
    Ok(vector::print(b, Some(op.value), None, None))
}
