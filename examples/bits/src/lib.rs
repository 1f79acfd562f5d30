//! A dialect, its patterns and its lowering.

#![forbid(unsafe_code)]

use skewer_framework::prelude::*;
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{math, memref, scf};

/// Works on the bits of integers.
#[dialect(name = "bits", uses("math", "memref", "scf"))]
pub mod ops {
    /// Counts the one bits of `input`.
    #[op(pure, same_type)]
    pub struct Popcount<'ir> {
        pub input: Operand<'ir, Int>,
        pub count: Output<'ir, Int>,
    }

    /// Rotates `input` left by `by` places.
    #[op(pure, same_type, syntax = "$input `by` $by `:` type($out)")]
    pub struct Rotl<'ir> {
        pub input: Operand<'ir, Int>,
        pub by: u32,
        pub out: Output<'ir, Int>,
    }

    impl<'ir> Fold<'ir> for Rotl<'ir> {
        fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
            if self.by == 0 {
                return Some(self.input.into());
            }
            Some(known.int(self.input)?.rotate_left(self.by).into())
        }
    }

    /// Sets each element of `buffer` to what `body` yields for its index.
    #[op(writes, recursive_effects, syntax = "$buffer `:` type($buffer) $body")]
    pub struct Fill<'ir> {
        pub buffer: Operand<'ir, MemRef>,
        pub body: Region<'ir>,
    }

    impl<'ir> Fill<'ir> {
        /// The op that ends the body's only block.
        pub fn end(&self) -> Option<Yield<'ir>> {
            self.body.entry().filter(|block| block.next().is_none())?.last()?.cast()
        }
    }

    impl Verify for Fill<'_> {
        fn verify(&self) -> Result<(), String> {
            let (buffer, index) = (self.buffer.ty(), self.op.context().index());
            if self.end().is_none_or(|end| end.value.ty() != buffer.element()) {
                return Err("needs one block that yields an element of the buffer".into());
            }
            let rank = buffer.shape().map(|shape| shape.len());
            if rank != Some(1) || !self.body.block().arguments().map(Value::ty).eq([index]) {
                return Err("needs a buffer of one dimension, and a body that takes its index".into());
            }
            Ok(())
        }
    }

    /// Ends the body of a `fill`.
    #[op(returns)]
    pub struct Yield<'ir> {
        pub value: Operand<'ir>,
    }
}

use ops::{Fill, Popcount, Rotl};

/// Rotation moves bits around but cannot change how many are set.
#[pattern]
fn popcount_ignores_rotation(op: Popcount<'_>) -> Option<Rewrite<'_>> {
    let Rotl { input, .. } = op.input.producer()?;
    Some(Rewrite::replace(move |b| ops::popcount(b, input)))
}

/// Upstream has an op for it.
#[pattern]
fn lower_popcount(op: Popcount<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| math::int_unary(b, math::IntUnaryOp::Ctpop, op.input)))
}

/// rotl(x, n) = x << n | x >> (width - n)
#[pattern]
fn lower_rotl(op: Rotl<'_>) -> Option<Rewrite<'_>> {
    let ty = op.out.ty();
    let width = ty.bits()?;
    let left = op.by.checked_rem(width)?;
    Some(Rewrite::replace(move |b| {
        let [high, low] = [(IntOp::ShLI, left), (IntOp::ShRUI, (width - left) % width)].map(|(shift, places)| {
            let places = arith::int(b, ty, places.into());
            arith::int_binary(b, shift, op.input, places)
        });
        arith::int_binary(b, IntOp::OrI, high, low)
    }))
}

/// A plain loop. The optimiser sees for itself that the iterations are independent.
#[pattern]
fn lower_fill(op: Fill<'_>) -> Option<Rewrite<'_>> {
    let end = op.end()?;
    Some(Rewrite::replace(move |b| {
        let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
        let size = memref::dim(b, op.buffer, zero);
        let each = scf::for_(b, zero, size, one, &[], false, &[]);
        b.move_block(op.body.block(), each.body, None);
        memref::store(b.before(end.op), end.value, op.buffer, &[each.body.block().argument(0)]);
        scf::yield_(b, &[]);
        b.erase(end.op);
    }))
}

/// Adds the dialect and its patterns to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(ops::DIALECT);
    registry.canonicalizer(popcount_ignores_rotation);
    registry.lowering(lower_popcount).lowering(lower_rotl).lowering(lower_fill);
}

export_plugin!(register);
