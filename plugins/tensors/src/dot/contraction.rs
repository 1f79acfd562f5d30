//! Recognises a structured op that sums products of narrow integers.

use skewer_framework::{AffineExpr, AffineTerm, Context, Op, Use, Value};
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::linalg::Structured;

use super::sum::{self, Frame, Subscripts, Sum, Term, mentions, signed_range, width};
use crate::size;
use crate::support::{is_tensor, terminator};

/// An element of 8 or 16 bits, plus an offset that stays the same throughout a sum: minus the zero point.
#[derive(Clone)]
pub struct Factor<'ir> {
    pub narrow: Term<'ir>,
    pub offset: Sum<'ir>,
}

/// `output[kept] += factors[0] * factors[1]`, whose sums of products 32 bits hold as far as anything needs them.
pub struct Contraction<'ir> {
    pub factors: [Factor<'ir>; 2],
    pub output: Value<'ir>,
    /// The loop of each dimension of the output.
    pub kept: Vec<usize>,
    /// The other loops.
    pub summed: Vec<usize>,
    /// For each loop, a tensor and a dimension of it that is as long.
    pub extents: Vec<(Value<'ir>, usize)>,
}

pub fn counters(context: Context<'_>, places: impl IntoIterator<Item = usize>) -> Subscripts<'_> {
    places.into_iter().map(|place| context.affine_expr(AffineTerm::Dimension(place))).collect()
}

impl<'ir> Factor<'ir> {
    fn of(mut sum: Sum<'ir>, summed: &[usize]) -> Option<Self> {
        let moves = |term: &Term<'ir>| summed.iter().any(|&place| term.moves_with(place));
        let narrow = sum.terms.remove(sum.terms.iter().position(moves)?);
        let is_factor = matches!(narrow.bits(), 8 | 16) && !narrow.is_negated && !sum.terms.iter().any(moves);
        is_factor.then_some(Self { narrow, offset: Sum { range: None, ..sum } })
    }

    /// The dimension of the narrow tensor whose subscript is just the counter of a loop.
    pub fn dimension_of(&self, place: usize) -> Option<usize> {
        self.narrow.subscripts.iter().position(|subscript| subscript.as_dimension() == Some(place))
    }

    /// Whether a loop moves along one dimension of the narrow tensor, and along no other.
    pub fn runs_along(&self, place: usize) -> bool {
        let moved = self.narrow.subscripts.iter().filter(|&&subscript| mentions(subscript, place));
        self.dimension_of(place).is_some() && moved.count() == 1
    }
}

impl<'ir> Contraction<'ir> {
    pub fn of(nest: &Structured<'ir>) -> Option<Self> {
        let &[output] = &nest.outputs[..] else { return None };
        let bits = width(output.ty().element()).filter(|&bits| bits >= 32)?;
        let is_dense = is_tensor(output) && output.ty().encoding().is_none();
        if !is_dense || !nest.body.ops().all(|op| op.is_terminator() || op.is_pure()) {
            return None;
        }
        let written = *nest.maps.last()?;
        let kept: Vec<usize> = written.results().map(AffineExpr::as_dimension).collect::<Option<_>>()?;
        let depth = written.dimension_count();
        let summed: Vec<usize> = (0..depth).filter(|place| !kept.contains(place)).collect();
        if kept.len() + summed.len() != depth || nest.maps.iter().any(|map| map.input_count() != depth) {
            return None;
        }
        let product = added_product(nest)?;
        let frame = Frame { nest, counters: &counters(nest.op.context(), 0..depth) };
        let (lhs, rhs) = (sum::of_value(product.lhs, &frame)?, sum::of_value(product.rhs, &frame)?);
        let magnitude = |sum: &Sum<'ir>| sum.range.map(|(low, high)| low.abs().max(high.abs()));
        let greatest_product = magnitude(&lhs).zip(magnitude(&rhs)).and_then(|(lhs, rhs)| lhs.checked_mul(rhs));
        let factors = [Factor::of(lhs, &summed)?, Factor::of(rhs, &summed)?];
        let extent = |place: usize| match kept.iter().position(|&own| own == place) {
            Some(dimension) => Some((output, dimension)),
            None => factors.iter().find_map(|factor| Some((factor.narrow.source, factor.dimension_of(place)?))),
        };
        let extents = (0..depth).map(extent).collect::<Option<_>>()?;
        let contraction = Self { factors, output, kept, summed, extents };

        let mut lengths = contraction.summed.iter().map(|&place| contraction.known_extent(place));
        let greatest_sum =
            greatest_product.and_then(|it| lengths.try_fold(it, |all, one| all.checked_mul(one?.into())));
        let fits = |greatest: Option<i128>, bits: u32| greatest.is_some_and(|it| it <= signed_range(bits).1);
        let product_bits = width(product.out.ty())?;
        let has_low_bits = product_bits >= 32 || fits(greatest_product, product_bits);
        let needs_no_more = bits == 32 || fits(greatest_sum, 32) || is_only_truncated(nest.op.result(0));
        (has_low_bits && needs_no_more).then_some(contraction)
    }

    pub fn known_extent(&self, place: usize) -> Option<i64> {
        let (tensor, dimension) = self.extents[place];
        size::shape(tensor.ty())[dimension]
    }
}

/// The product that the body adds to its output, with or without extending its sign.
fn added_product<'ir>(nest: &Structured<'ir>) -> Option<arith::IntBinary<'ir>> {
    let sum = terminator(nest.body).operand(0).producer::<arith::IntBinary>().filter(|it| it.kind == IntOp::AddI)?;
    let old = nest.body.arguments().nth(nest.inputs.len())?;
    let (_, added) = [(sum.lhs, sum.rhs), (sum.rhs, sum.lhs)].into_iter().find(|&(own, _)| own == old)?;
    let extension = added.producer::<arith::Cast>().filter(|cast| cast.kind == CastOp::ExtSI);
    extension.map_or(added, |cast| cast.input).producer::<arith::IntBinary>().filter(|it| it.kind == IntOp::MulI)
}

fn is_truncation(op: Op<'_>) -> bool {
    op.cast::<arith::Cast>()
        .is_some_and(|cast| cast.kind == CastOp::TruncI && cast.out.ty().element().bits() <= Some(32))
}

/// The body's argument for an input of a structured op, if nothing reads more than its low 32 bits.
pub fn truncated_element<'ir>(input: Use<'ir>) -> Option<Value<'ir>> {
    let nest = input.op.cast::<Structured>().filter(|nest| input.index < nest.inputs.len())?;
    nest.body.arguments().nth(input.index).filter(|element| element.uses().iter().all(|it| is_truncation(it.op)))
}

fn is_only_truncated(tensor: Value<'_>) -> bool {
    tensor.uses().into_iter().all(|used| is_truncation(used.op) || truncated_element(used).is_some())
}
