//! The canonical patterns.

use skewer_framework::{Attr, IntConstant, Registry, Rewrite, Value, pattern};

use crate::{self as ssa, Cast, CastOp, CondBr, Icmp, IntBinary, IntOp, PtrAdd, Switch};

pub(crate) fn register(registry: &mut Registry) {
    for pattern in
        [put_constant_last, join_constants, join_offsets, use_bits_for_powers, join_casts, compare_to_constant]
    {
        registry.canonicalizer(pattern);
    }
    registry.canonicalizer(take_decided_branch).canonicalizer(take_decided_case);
}

fn number(value: Value<'_>) -> Option<IntConstant<'_>> {
    IntConstant::of(value.constant()?)
}

/// `a + x` is written `x + a`, and so for every commutative op.
#[pattern]
fn put_constant_last(op: IntBinary<'_>) -> Option<Rewrite<'_>> {
    let is_backward = op.kind.is_commutative() && op.lhs.constant().is_some() && op.rhs.constant().is_none();
    is_backward.then(|| Rewrite::replace(move |b| ssa::int_binary(b, op.kind, op.rhs, op.lhs)))
}

/// `(x + a) + b = x + (a + b)`, and so for every associative op.
#[pattern]
fn join_constants(outer: IntBinary<'_>) -> Option<Rewrite<'_>> {
    let is_associative = outer.kind.is_commutative() && !matches!(outer.kind, IntOp::SMulHi | IntOp::UMulHi);
    let inner = outer.lhs.producer::<IntBinary>().filter(|inner| inner.kind == outer.kind && is_associative)?;
    let (first, second) = (number(inner.rhs)?, number(outer.rhs)?);
    let joined = first.with(outer.kind.evaluate(first.width(), first.signed(), second.signed())? as u128);
    Some(Rewrite::replace(move |b| {
        let joined = ssa::constant(b, joined.to_attr());
        ssa::int_binary(b, outer.kind, inner.lhs, joined)
    }))
}

/// `(p + a) + b = p + (a + b)`
#[pattern]
fn join_offsets(outer: PtrAdd<'_>) -> Option<Rewrite<'_>> {
    let inner: PtrAdd = outer.base.producer()?;
    let sum = number(inner.offset)? + number(outer.offset)?;
    Some(Rewrite::replace(move |b| {
        let sum = ssa::constant(b, sum.to_attr());
        ssa::ptr_add(b, inner.base, sum)
    }))
}

/// Unsigned, `x / 2^k = x >> k` and `x % 2^k = x & (2^k - 1)`.
#[pattern]
fn use_bits_for_powers(op: IntBinary<'_>) -> Option<Rewrite<'_>> {
    let power = number(op.rhs).filter(|power| power.count_ones() == 1)?;
    let (kind, rhs) = match op.kind {
        IntOp::UDiv => (IntOp::LShr, power.with(power.unsigned().trailing_zeros())),
        IntOp::URem => (IntOp::And, power.with(power.unsigned() - 1)),
        _ => return None,
    };
    Some(Rewrite::replace(move |b| {
        let rhs = ssa::constant(b, rhs.to_attr());
        ssa::int_binary(b, kind, op.lhs, rhs)
    }))
}

/// A cast that undoes another goes, and two that extend or truncate alike are one.
#[pattern]
fn join_casts(outer: Cast<'_>) -> Option<Rewrite<'_>> {
    use CastOp::{Bitcast, SExt, Trunc, ZExt};
    let (inner, ty): (Cast, _) = (outer.input.producer()?, outer.out.ty());
    match (inner.kind, outer.kind) {
        (SExt | ZExt, Trunc) | (Bitcast, Bitcast) if inner.input.ty() == ty => Some(Rewrite::with(inner.input)),
        (SExt, SExt) | (ZExt, ZExt | SExt) | (Trunc, Trunc) => {
            Some(Rewrite::replace(move |b| ssa::cast(b, inner.kind, inner.input, ty)))
        }
        _ => None,
    }
}

/// `a < x` is written `x > a`.
#[pattern]
fn compare_to_constant(op: Icmp<'_>) -> Option<Rewrite<'_>> {
    let is_backward = op.lhs.constant().is_some() && op.rhs.constant().is_none();
    is_backward.then(|| Rewrite::replace(move |b| ssa::icmp(b, op.predicate.swapped(), op.rhs, op.lhs)))
}

/// A branch on a constant, or with one way to go, is a jump.
#[pattern]
fn take_decided_branch(op: CondBr<'_>) -> Option<Rewrite<'_>> {
    let holds = op.if_true == op.if_false || op.condition.constant().and_then(Attr::as_int)? != 0;
    Some(Rewrite::replace(move |b| ssa::br(b, if holds { op.if_true } else { op.if_false })))
}

/// A switch on a constant is a jump.
#[pattern]
fn take_decided_case(op: Switch<'_>) -> Option<Rewrite<'_>> {
    let selector = op.selector.constant()?;
    let case = op.values.iter().position(|&value| value == selector);
    Some(Rewrite::replace(move |b| ssa::br(b, case.map_or(op.otherwise, |case| op.cases[case].clone()))))
}
