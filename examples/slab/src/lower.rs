//! Lowers Slab to `linalg` on tensors, loops and casts. Skewer does the rest.

use skewer_framework::prelude::*;
use skewer_upstream::arith::{self, CastOp, FloatOp, IntOp};
use skewer_upstream::{bufferization, linalg, memref, scf, tensor, vector};

use crate::dialect::ops::*;
use crate::infer::shape;

pub(crate) fn register(registry: &mut Registry) {
    registry.lowering(lower_ramp).lowering(lower_binary).lowering(lower_transpose).lowering(lower_matmul);
    registry.lowering(lower_sum).lowering(lower_scan).lowering(lower_pack).lowering(lower_field);
    registry.lowering(lower_repeat).lowering(lower_print);
}

fn float<'ir>(b: &mut Builder<'ir>, kind: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
    arith::float_binary(b, kind, lhs, rhs, FastMath::empty())
}

fn zero<'ir>(b: &mut Builder<'ir>) -> Value<'ir> {
    arith::constant(b, b.context().f64().float_attr(0.0))
}

/// Builds `depth` loops. Each operand comes with the loops that index it, and the last is updated with what `body` gives.
fn loops<'ir>(
    b: &mut Builder<'ir>,
    depth: usize,
    operands: &[(Value<'ir>, &[usize])],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Value<'ir>,
) -> Value<'ir> {
    let map = |picked: &[usize]| b.context().projection_map(depth, picked.iter().copied());
    let operands: Vec<_> = operands.iter().map(|&(value, picked)| (value, map(picked))).collect();
    let (inputs, output) = operands.split_at(operands.len() - 1);
    linalg::nest(b, inputs, output, |b, elements| [body(b, elements)].into_iter().collect())[0]
}

#[pattern]
fn lower_ramp(op: Ramp<'_>) -> Option<Rewrite<'_>> {
    let [_, columns] = shape(op.out.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let out = tensor::empty(b, &[], op.out.ty());
        loops(b, 2, &[(out, &[0, 1])], |b, _| {
            let (row, column, columns) = (linalg::counter(b, 0), linalg::counter(b, 1), arith::index(b, columns));
            let start = arith::int_binary(b, IntOp::MulI, row, columns);
            let place = arith::int_binary(b, IntOp::AddI, start, column);
            let place = arith::cast(b, CastOp::IndexCast, place, b.context().int(64));
            arith::cast(b, CastOp::SIToFp, place, b.context().f64())
        })
    }))
}

#[pattern]
fn lower_binary(op: Binary<'_>) -> Option<Rewrite<'_>> {
    let kind = [FloatOp::AddF, FloatOp::SubF, FloatOp::MulF, FloatOp::DivF][op.kind as usize];
    if op.out.ty().is_float() {
        return Some(Rewrite::replace(move |b| float(b, kind, op.lhs, op.rhs)));
    }
    shape(op.out.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let out = tensor::empty(b, &[], op.out.ty());
        let operands = [op.lhs, op.rhs, out].map(|it| (it, if it.ty().is_float() { &[][..] } else { &[0, 1] }));
        loops(b, 2, &operands, |b, elements| float(b, kind, elements[0], elements[1]))
    }))
}

#[pattern]
fn lower_transpose(op: Transpose<'_>) -> Option<Rewrite<'_>> {
    shape(op.out.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let out = tensor::empty(b, &[], op.out.ty());
        loops(b, 2, &[(op.input, &[1, 0]), (out, &[0, 1])], |_, elements| elements[0])
    }))
}

#[pattern]
fn lower_matmul(op: Matmul<'_>) -> Option<Rewrite<'_>> {
    shape(op.out.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let zero = zero(b);
        let out = tensor::splat(b, zero, &[], op.out.ty());
        loops(b, 3, &[(op.lhs, &[0, 2]), (op.rhs, &[2, 1]), (out, &[0, 1])], |b, elements| {
            let product = float(b, FloatOp::MulF, elements[0], elements[1]);
            float(b, FloatOp::AddF, elements[2], product)
        })
    }))
}

#[pattern]
fn lower_sum(op: Sum<'_>) -> Option<Rewrite<'_>> {
    shape(op.input.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let zero = zero(b);
        let out = tensor::splat(b, zero, &[], zero.ty().tensor(&[]));
        let total = loops(b, 2, &[(op.input, &[0, 1]), (out, &[])], |b, it| float(b, FloatOp::AddF, it[1], it[0]));
        tensor::extract(b, total, &[])
    }))
}

/// Each element needs the one before it, which `linalg` cannot say. So this works on buffers.
#[pattern]
fn lower_scan(op: Scan<'_>) -> Option<Rewrite<'_>> {
    let sizes = shape(op.out.ty()).ok()?;
    Some(Rewrite::replace(move |b| {
        let ([rows, columns], zero) = (sizes.map(|size| arith::index(b, size)), zero(b));
        let out = tensor::empty(b, &[], op.out.ty());
        bufferization::on_buffers(b, &[op.input], &[out], |b, input, out| {
            scf::nest(b, &[rows], &[], |b, row, _| {
                scf::nest(b, &[columns], &[zero], |b, column, so_far| {
                    let element = memref::load(b, input[0], &[row[0], column[0]]);
                    let total = float(b, FloatOp::AddF, so_far[0], element);
                    memref::store(b, total, out[0], &[row[0], column[0]]);
                    Values::from_slice(&[total])
                });
                Values::new()
            });
        })
    }))
}

#[pattern]
fn lower_pack(op: Pack<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| b.join(&op.values, op.out.ty())))
}

#[pattern]
fn lower_field(op: Field<'_>) -> Option<Rewrite<'_>> {
    let (place, _) = op.find()?;
    Some(Rewrite::replace(move |b| b.split(op.record)[place]))
}

/// The loop carries a record whole. Once the patterns are done, the framework has it carry the parts.
#[pattern]
fn lower_repeat(op: Repeat<'_>) -> Option<Rewrite<'_>> {
    let end = op.end()?;
    Some(Rewrite::replace(move |b| {
        let count = arith::index(b, op.count.into());
        scf::nest(b, &[count], &[op.initial], |b, _, carried| {
            b.inline_block(op.body.block(), carried);
            let next = end.op.operands().collect();
            b.erase(end.op);
            next
        })
    }))
}

#[pattern]
fn lower_print(op: Print<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| vector::print(b, Some(op.value), None, None)))
}
