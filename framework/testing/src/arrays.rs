//! Ops that are elementwise, and ops that bufferise.

use skewer_framework::prelude::*;
use skewer_framework::{Bufferize, Conversion, Elementwise};
use skewer_upstream::arith::{self, FloatOp, IntOp};
use skewer_upstream::{memref, scf};

use ops::{Blend, Hypot, IsOdd, Mistaken, Reverse, Stutter};

/// Ops on numbers and on tensors.
#[dialect(name = "arrays", uses("memref", "scf"))]
pub mod ops {
    use skewer_framework::{Bufferize, Elementwise};

    /// `x * x + y * y`.
    #[op(pure, same_type, implements(Elementwise))]
    pub struct Hypot<'ir> {
        pub x: Operand<'ir, Float>,
        pub y: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// `x ^ (x >> by)`. Its lowering takes no vector.
    #[op(pure, same_type, implements(Elementwise))]
    pub struct Blend<'ir> {
        pub x: Operand<'ir, Int>,
        pub by: u32,
        pub out: Output<'ir>,
    }

    /// Whether the lowest bit is set. Its syntax has no place for the type of a vector of answers.
    #[op(pure, implements(Elementwise), syntax = "$x `:` type($x)")]
    pub struct IsOdd<'ir> {
        pub x: Operand<'ir, Int>,
        pub out: Output<'ir, Bool>,
    }

    /// Reverses a list of `i32` in place, and gives the sum of its first half as it was.
    #[op(pure, implements(Bufferize))]
    pub struct Reverse<'ir> {
        pub list: Operand<'ir>,
        pub out: Output<'ir>,
        pub sum: Output<'ir>,
    }

    /// Has each element of a list twice.
    #[op(pure, implements(Bufferize))]
    pub struct Stutter<'ir> {
        pub list: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Makes the mistake that it names.
    #[op(pure, implements(Bufferize))]
    pub struct Mistaken<'ir> {
        pub list: Operand<'ir>,
        pub how: &'ir str,
        pub out: Output<'ir>,
    }
}

impl Elementwise for Hypot<'_> {
    fn cost(&self) -> u32 {
        3
    }
}

impl Elementwise for Blend<'_> {}
impl Elementwise for IsOdd<'_> {}

#[pattern]
fn lower_hypot<'ir>(op: Hypot<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    require!(op.out.ty().element().bits() != Some(16), "it has too few bits");
    let [x, y] = [op.x, op.y].map(|side| FloatOp::MulF.build(b, side, side));
    Ok(FloatOp::AddF.build(b, x, y))
}

#[pattern]
fn lower_blend(op: Blend<'_>) -> Option<Rewrite<'_>> {
    op.out.ty().bits()?;
    Some(Rewrite::replace(move |b| {
        let by = arith::int(b, op.out.ty(), op.by.into());
        let shifted = arith::int_binary(b, IntOp::ShRUI, op.x, by);
        arith::int_binary(b, IntOp::XOrI, op.x, shifted)
    }))
}

#[pattern]
fn lower_is_odd<'ir>(op: IsOdd<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String> {
    Ok(arith::cast(b, arith::CastOp::TruncI, op.x, op.out.ty()))
}

impl<'ir> Bufferize<'ir> for Reverse<'ir> {
    fn bufferize(&self, b: &mut Builder<'ir>, _: &[Value<'ir>], results: &[Value<'ir>]) -> Values<'ir> {
        let (list, size, one) = (results[0], memref::sizes(b, results[0])[0], arith::index(b, 1));
        let (half, last) =
            (arith::int_binary(b, IntOp::ShRUI, size, one), arith::int_binary(b, IntOp::SubI, size, one));
        let zero = arith::int(b, self.sum.ty(), 0);
        scf::nest(b, &[half], &[zero], |b, front, sum| {
            let back = &[arith::int_binary(b, IntOp::SubI, last, front[0])];
            let (first, second) = (memref::load(b, list, front), memref::load(b, list, back));
            memref::store(b, second, list, front);
            memref::store(b, first, list, back);
            Values::from_slice(&[arith::int_binary(b, IntOp::AddI, sum[0], first)])
        })
    }

    fn updated_operand(&self, _: usize) -> Option<usize> {
        Some(0)
    }
}

impl<'ir> Bufferize<'ir> for Stutter<'ir> {
    fn bufferize(&self, b: &mut Builder<'ir>, operands: &[Value<'ir>], results: &[Value<'ir>]) -> Values<'ir> {
        let (sizes, one) = (memref::sizes(b, results[0]), arith::index(b, 1));
        scf::nest(b, &sizes, &[], |b, place, _| {
            let source = arith::int_binary(b, IntOp::ShRUI, place[0], one);
            let element = memref::load(b, operands[0], &[source]);
            memref::store(b, element, results[0], place);
            Values::new()
        })
    }

    fn dynamic_sizes(&self, b: &mut Builder<'ir>, operands: &[Value<'ir>], _: usize) -> Values<'ir> {
        let size = memref::sizes(b, operands[0])[0];
        Values::from_slice(&[arith::int_binary(b, IntOp::AddI, size, size)])
    }
}

impl<'ir> Bufferize<'ir> for Mistaken<'ir> {
    fn bufferize(&self, b: &mut Builder<'ir>, operands: &[Value<'ir>], _: &[Value<'ir>]) -> Values<'ir> {
        match self.how {
            "panic" => panic!("asked to"),
            "result" => return Values::from_slice(operands),
            "invalid" => drop(memref::load(b, operands[0], &[])),
            _ => {}
        }
        Values::new()
    }

    fn updated_operand(&self, _: usize) -> Option<usize> {
        (self.how == "operand").then_some(1)
    }
}

fn widen(ty: Type<'_>) -> Option<Type<'_>> {
    (ty.kind() == TypeKind::F16).then(|| ty.context().f32())
}

pub fn register(registry: &mut Registry) {
    registry.dialect(ops::DIALECT).lowerings(&[lower_hypot, lower_blend, lower_is_odd]);
    registry.pass(Pass::new("test-widen", "Convert f16 to f32, where every op is legal", |ir, _| {
        ir.convert(Conversion { is_legal: &|_| true, patterns: &[], types: &[widen] })
    }));
}
