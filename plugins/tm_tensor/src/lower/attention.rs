//! Attention as structured ops: two matrix products around a softmax.

use skewer_framework::{AffineMap, Builder, FastMath, Rewrite, Type, Value, pattern};
use skewer_upstream::arith::{self, CastOp, FloatOp, FloatPredicate};
use skewer_upstream::linalg;
use skewer_upstream::math::{self, UnaryOp};

use super::{empty, empty_like, extent, one, shape};
use crate::ops::Attention;

#[pattern]
pub fn lower_attention<'ir>(attention: Attention<'ir>) -> Option<Rewrite<'ir>> {
    Some(Rewrite::replace(move |b| {
        let (query, key, value) = (attention.inputs[0], attention.inputs[1], attention.inputs[2]);
        let widest = attention.op.operands().map(|it| it.ty().element()).filter(|ty| ty.is_float());
        let ty = widest.filter(|ty| ty.bits() > Some(32)).max_by_key(|ty| ty.bits()).unwrap_or(b.context().f32());
        let matrices = Matrices { batch: shape(query).len() - 2, ty };
        let scores = matrices.product(b, query, key, Layout::Transposed);
        let scores = matrices.scale_and_mask(b, scores, &attention);
        let weights = matrices.softmax(b, scores);
        let (mixed, output) = (matrices.product(b, weights, value, Layout::Plain), attention.outputs[0]);
        if mixed.ty() == output.ty() {
            return mixed;
        }
        linalg::nest(b, &[whole(mixed)], &[whole(output)], |b, it| one(convert(b, it[0], it[1].ty())))[0]
    }))
}

/// How the second factor of a product is stored.
#[derive(Clone, Copy)]
enum Layout {
    Plain,
    Transposed,
}

/// Tensors of `batch` dimensions and two more, which are computed in `ty`.
struct Matrices<'ir> {
    batch: usize,
    ty: Type<'ir>,
}

impl<'ir> Matrices<'ir> {
    fn number(&self, b: &mut Builder<'ir>, value: f64) -> Value<'ir> {
        arith::constant(b, self.ty.float_attr(value))
    }

    fn filled(&self, b: &mut Builder<'ir>, extents: &[(Value<'ir>, usize)], value: f64) -> Value<'ir> {
        let (value, blank) = (self.number(b, value), empty(b, self.ty, extents.iter().copied()));
        linalg::nest(b, &[], &[whole(blank)], |_, _| one(value))[0]
    }

    /// The extents of `matrices` but for their columns.
    fn rows(&self, matrices: Value<'ir>) -> Vec<(Value<'ir>, usize)> {
        (0..=self.batch).map(|dimension| (matrices, dimension)).collect()
    }

    fn product(&self, b: &mut Builder<'ir>, lhs: Value<'ir>, rhs: Value<'ir>, layout: Layout) -> Value<'ir> {
        let (context, row, column, term) = (b.context(), self.batch, self.batch + 1, self.batch + 2);
        let map = |last: [usize; 2]| context.projection_map(term + 1, (0..self.batch).chain(last));
        let (rhs_map, columns) = match layout {
            Layout::Plain => (map([term, column]), self.batch + 1),
            Layout::Transposed => (map([column, term]), self.batch),
        };
        let zeros = self.filled(b, &[self.rows(lhs), vec![(rhs, columns)]].concat(), 0.0);
        linalg::nest(b, &[(lhs, map([row, term])), (rhs, rhs_map)], &[(zeros, map([row, column]))], |b, it| {
            let (lhs, rhs) = (convert(b, it[0], self.ty), convert(b, it[1], self.ty));
            let product = combine(b, FloatOp::MulF, lhs, rhs);
            one(combine(b, FloatOp::AddF, it[2], product))
        })[0]
    }

    fn scale(&self, b: &mut Builder<'ir>, attention: &Attention<'ir>) -> Value<'ir> {
        let query = attention.inputs[0];
        let known = shape(query)[self.batch + 1].map(|depth| (depth as f64).sqrt().recip());
        if let Some(scale) = attention.scale.or(known) {
            return self.number(b, scale);
        }
        let depth = extent(b, query, self.batch + 1);
        let depth = arith::cast(b, CastOp::IndexCast, depth, b.context().int(64));
        let depth = arith::cast(b, CastOp::SIToFp, depth, self.ty);
        math::unary(b, UnaryOp::Rsqrt, depth, FastMath::default())
    }

    fn scale_and_mask(&self, b: &mut Builder<'ir>, scores: Value<'ir>, attention: &Attention<'ir>) -> Value<'ir> {
        let (scale, hidden) = (self.scale(b, attention), self.number(b, f64::NEG_INFINITY));
        let inputs: Vec<_> = [scores].iter().chain(attention.inputs.get(3)).map(|&it| whole(it)).collect();
        let blank = empty_like(b, self.ty, scores);
        linalg::nest(b, &inputs, &[whole(blank)], |b, it| {
            let mut score = combine(b, FloatOp::MulF, it[0], scale);
            if let [_, mask, _] = *it {
                score = if mask.ty().is_float() {
                    let bias = convert(b, mask, self.ty);
                    combine(b, FloatOp::AddF, score, bias)
                } else {
                    arith::select(b, mask, score, hidden)
                };
            }
            one(score)
        })[0]
    }

    /// The greatest score of a row is subtracted so that no exponential overflows. It starts from the lowest finite
    /// number, so a row of -inf has only zeros for exponentials, and they are divided by 1.
    fn softmax(&self, b: &mut Builder<'ir>, scores: Value<'ir>) -> Value<'ir> {
        let rows = b.context().projection_map(self.batch + 2, 0..=self.batch);
        let reduce = |b: &mut Builder<'ir>, values, kind, start| {
            let start = self.filled(b, &self.rows(values), start);
            linalg::nest(b, &[whole(values)], &[(start, rows)], |b, it| one(combine(b, kind, it[1], it[0])))[0]
        };
        let lowest = if self.ty.bits() == Some(32) { f32::MIN.into() } else { f64::MIN };
        let (greatest, blank) = (reduce(b, scores, FloatOp::MaximumF, lowest), empty_like(b, self.ty, scores));
        let powers = linalg::nest(b, &[whole(scores), (greatest, rows)], &[whole(blank)], |b, it| {
            let gap = combine(b, FloatOp::SubF, it[0], it[1]);
            one(math::unary(b, UnaryOp::Exp, gap, FastMath::default()))
        })[0];
        let (sums, zero, unit) = (reduce(b, powers, FloatOp::AddF, 0.0), self.number(b, 0.0), self.number(b, 1.0));
        linalg::nest(b, &[whole(powers), (sums, rows)], &[whole(blank)], |b, it| {
            let is_hidden = arith::cmpf(b, FloatPredicate::Oeq, it[1], zero, FastMath::default());
            let divisor = arith::select(b, is_hidden, unit, it[1]);
            one(combine(b, FloatOp::DivF, it[0], divisor))
        })[0]
    }
}

fn whole(tensor: Value<'_>) -> (Value<'_>, AffineMap<'_>) {
    (tensor, tensor.ty().context().identity_map(shape(tensor).len()))
}

fn combine<'ir>(b: &mut Builder<'ir>, kind: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
    arith::float_binary(b, kind, lhs, rhs, FastMath::default())
}

fn convert<'ir>(b: &mut Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if value.ty() == ty {
        return value;
    }
    arith::cast(b, if value.ty().bits() < ty.bits() { CastOp::ExtF } else { CastOp::TruncF }, value, ty)
}
