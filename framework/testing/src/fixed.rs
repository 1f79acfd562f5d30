//! A dialect with a type of its own, and its lowering.

use skewer_framework::prelude::*;
use skewer_upstream::arith::{self, IntOp};

/// Fixed-point numbers.
#[dialect]
#[allow(clippy::module_inception, reason = "the inner module gives the dialect its name")]
pub mod fixed {
    /// A 32-bit number with this many bits after the point.
    #[type_def]
    pub struct Number {
        pub fraction: u32,
    }

    /// Takes the bits of an integer as a number.
    #[op(pure, syntax = "$bits `:` type($out)")]
    pub struct FromBits<'ir> {
        pub bits: Operand<'ir, IntOf<32>>,
        pub out: Output<'ir, Number>,
    }

    /// The bits of a number.
    #[op(pure, syntax = "$number `:` type($number)")]
    pub struct ToBits<'ir> {
        pub number: Operand<'ir, Number>,
        #[implied]
        pub bits: Output<'ir, IntOf<32>>,
    }

    /// The product, rounded down.
    #[op(pure, same_type)]
    pub struct Mul<'ir> {
        pub lhs: Operand<'ir, Number>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The product of a number with itself.
    #[op(pure, same_type)]
    pub struct Square<'ir> {
        pub number: Operand<'ir, Number>,
        pub out: Output<'ir>,
    }

    /// Has no lowering.
    #[op(same_type)]
    pub struct Root<'ir> {
        pub number: Operand<'ir, Number>,
        pub out: Output<'ir>,
    }
}

use fixed::{FromBits, Mul, Number, Square, ToBits};

fn lower_number(ty: Type<'_>) -> Option<Type<'_>> {
    match Number::of(ty)?.fraction {
        98 => Some(ty.context().function(&[ty], &[])),
        99 => panic!("too fine"),
        _ => Some(ty.context().int(32)),
    }
}

#[pattern]
fn lower_from_bits(op: FromBits<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::with(op.bits))
}

#[pattern]
fn lower_to_bits(op: ToBits<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| b.lowered(op.number)))
}

/// Makes an op that is illegal in turn.
#[pattern]
fn lower_square(op: Square<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| fixed::mul(b, op.number, op.number)))
}

#[pattern]
fn lower_mul(op: Mul<'_>) -> Option<Rewrite<'_>> {
    let fraction = Number::of(op.out.ty())?.fraction;
    Some(Rewrite::replace(move |b| {
        let (lhs, rhs) = (b.lowered(op.lhs), b.lowered(op.rhs));
        let product = arith::int_binary(b, IntOp::MulI, lhs, rhs);
        let places = arith::constant(b, product.ty().int_attr(fraction.into()));
        arith::int_binary(b, IntOp::ShRSI, product, places)
    }))
}

pub fn register(registry: &mut Registry) {
    registry.dialect(fixed::DIALECT).type_lowering(lower_number);
    registry.lowering(lower_from_bits).lowering(lower_to_bits).lowering(lower_square).lowering(lower_mul);
    // Leaves `mul`, and every type.
    registry.pass(Pass::new("test-expand-squares", "Convert fixed.square alone", |ir, _| {
        let is_legal = &|op: Op<'_>| !op.is::<Square>();
        ir.convert(skewer_framework::Conversion { is_legal, patterns: &[lower_square, lower_to_bits], types: &[] })
    }));
}
