//! Writes a contraction's sums in 32 bits.

use skewer_framework::{AffineMap, AffineTerm, Builder, Value, Values};
use skewer_ssa::{self as ssa, Packing};
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::linalg;

use super::contraction::{Contraction, counters};
use super::pack::Side;
use super::sum::{Subscripts, Term, substitute};
use super::{blank, constant, word};
use crate::size::{self, Size, Sizes};

/// A shorter loop would fill its words mostly with zeros.
const SHORTEST_PACKED: i64 = 3;
/// How often each word must be used, to pay for packing it.
const LEAST_REUSE: i64 = 4;

fn zeros<'ir>(b: &mut Builder<'ir>, sizes: &[Size<'ir>]) -> Value<'ir> {
    let (zero, blank) = (word(b, 0), blank(b, b.context().int(32), sizes));
    linalg::nest(b, &[], &[(blank, b.context().identity_map(sizes.len()))], |_, _| Values::from_slice(&[zero]))[0]
}

/// A tensor with its subscripts, in terms of the contraction's loops.
type Access<'ir> = (Value<'ir>, Subscripts<'ir>);

fn access<'ir>(term: &Term<'ir>) -> Access<'ir> {
    (term.source, term.subscripts.clone())
}

/// Which dot product to use, and along which loop to pack for it.
fn choose_packing(contraction: &Contraction<'_>, best: Packing) -> Option<(Packing, usize)> {
    let Contraction { factors, kept, summed, .. } = contraction;
    let packing = match best {
        _ if factors.iter().all(|factor| factor.narrow.bits() == 8) => best,
        Packing::Halfwords | Packing::MixedBytes => Packing::Halfwords,
        Packing::Bytes => return None,
    };
    let length = |place: &usize| contraction.known_extent(*place).unwrap_or(i64::MAX);
    let pays = |narrow: &Term<'_>| {
        // A constant is packed once, but it must not grow: with no reuse, reading it is what takes the time.
        let is_free = narrow.bits() == packing.bits() && narrow.source.constant().is_some();
        let reuse = kept.iter().filter(|&&place| !narrow.moves_with(place)).map(length).fold(1, i64::saturating_mul);
        is_free || reuse >= LEAST_REUSE
    };
    let packable = summed.iter().copied().filter(|&place| factors.iter().all(|factor| factor.runs_along(place)));
    let place = packable.max_by_key(length).filter(|place| length(place) >= SHORTEST_PACKED)?;
    factors.iter().all(|factor| pays(&factor.narrow)).then_some((packing, place))
}

pub struct Rewriter<'op, 'ir> {
    contraction: &'op Contraction<'ir>,
    packing: Option<(Packing, usize)>,
    sides: [Side<'ir>; 2],
    extents: Sizes<'ir>,
}

impl<'op, 'ir> Rewriter<'op, 'ir> {
    pub fn new(b: &mut Builder<'ir>, contraction: &'op Contraction<'ir>, best: Option<Packing>) -> Self {
        let (packing, factors) = (best.and_then(|it| choose_packing(contraction, it)), contraction.factors.clone());
        let sides = match packing {
            Some((packing, _)) => Side::both(packing, factors),
            None => factors.map(Side::plain),
        };
        let extents = contraction.extents.iter().map(|&(tensor, dimension)| size::measure(b, tensor)[dimension]);
        Self { contraction, packing, sides, extents: extents.collect() }
    }

    fn sizes(&self, loops: &[usize]) -> Sizes<'ir> {
        loops.iter().map(|&place| self.extents[place]).collect()
    }

    /// Builds a structured op over some of the contraction's `loops`. The body gets an element of each input, and then
    /// the output's.
    fn nest(
        &self,
        b: &mut Builder<'ir>,
        loops: &[usize],
        inputs: &[Access<'ir>],
        output: &Access<'ir>,
        body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Value<'ir>,
    ) -> Value<'ir> {
        let context = b.context();
        let renumber = |place| loops.iter().position(|&own| own == place).unwrap_or_default();
        let new: Subscripts<'ir> =
            (0..self.extents.len()).map(|place| context.affine_expr(AffineTerm::Dimension(renumber(place)))).collect();
        let operand = |(tensor, subscripts): &Access<'ir>| -> (Value<'ir>, AffineMap<'ir>) {
            let subscripts: Subscripts<'ir> = subscripts.iter().map(|&it| substitute(it, &new)).collect();
            (*tensor, context.affine_map(loops.len(), 0, &subscripts))
        };
        let inputs: Vec<_> = inputs.iter().map(operand).collect();
        linalg::nest(b, &inputs, &[operand(output)], |b, elements| Values::from_slice(&[body(b, elements)]))[0]
    }

    /// The result in `i32`; or for a wider output, what is to be added to it.
    pub fn sums(&self, b: &mut Builder<'ir>) -> Value<'ir> {
        let Contraction { output, kept, .. } = self.contraction;
        let (subscripts, is_wide) = (counters(b.context(), kept.clone()), output.ty().element() != b.context().int(32));
        let start = if is_wide { zeros(b, &self.sizes(kept)) } else { *output };
        let mut sums = match self.packing {
            Some((packing, place)) => self.packed_sums(b, packing, place, &(start, subscripts.clone())),
            None => self.plain_sums(b, &(start, subscripts.clone())),
        };
        if self.packing.is_some() && !self.sides.iter().all(|side| side.factor.offset.is_zero()) {
            sums = self.add_offsets(b, (sums, subscripts.clone()));
        }
        sums
    }

    fn all_loops(&self) -> Vec<usize> {
        (0..self.extents.len()).collect()
    }

    /// The whole products, one at a time in 32 bits.
    fn plain_sums(&self, b: &mut Builder<'ir>, start: &Access<'ir>) -> Value<'ir> {
        let factors = self.sides.iter().map(|side| &side.factor);
        let terms = factors.flat_map(|factor| [&factor.narrow].into_iter().chain(factor.offset.elements()));
        self.nest(b, &self.all_loops(), &terms.map(access).collect::<Vec<_>>(), start, |b, elements| {
            let mut next = elements.iter().copied();
            let [lhs, rhs] = self.sides.each_ref().map(|side| {
                let narrow = side.read(b, next.next().expect("each side has an element"));
                let offset = side.factor.offset.build(b, &mut next);
                arith::int_binary(b, IntOp::AddI, narrow, offset)
            });
            let product = arith::int_binary(b, IntOp::MulI, lhs, rhs);
            arith::int_binary(b, IntOp::AddI, elements[elements.len() - 1], product)
        })
    }

    /// The products of the narrow terms alone.
    fn packed_sums(&self, b: &mut Builder<'ir>, packing: Packing, place: usize, start: &Access<'ir>) -> Value<'ir> {
        let words = self.sides.each_ref().map(|side| (side.pack(b, place), side.factor.narrow.subscripts.clone()));
        self.nest(b, &self.all_loops(), &words, start, |b, elements| {
            let products = ssa::dot(b, packing, elements[0], elements[1]);
            arith::int_binary(b, IntOp::AddI, products, elements[2])
        })
    }

    /// The sums of one side's narrow term.
    fn totals(&self, b: &mut Builder<'ir>, side: &Side<'ir>) -> Access<'ir> {
        let (Contraction { kept, summed, .. }, factor) = (self.contraction, &side.factor);
        let moving: Vec<usize> = kept.iter().copied().filter(|&place| factor.narrow.moves_with(place)).collect();
        if let Some(totals) = constant::totals(side, &moving, summed, b.context()) {
            return (arith::constant(b, totals), counters(b.context(), moving));
        }
        let mut inputs = vec![access(&factor.narrow)];
        if summed.iter().any(|&place| factor.dimension_of(place).is_none()) {
            // As in a pooling, an unread operand gives the size of the window.
            inputs.push((blank(b, b.context().int(32), &self.sizes(summed)), counters(b.context(), summed.clone())));
        }
        let mut loops = self.all_loops();
        loops.retain(|place| moving.contains(place) || summed.contains(place));
        let start = (zeros(b, &self.sizes(&moving)), counters(b.context(), moving));
        let totals = self.nest(b, &loops, &inputs, &start, |b, elements| {
            let term = side.read(b, elements[0]);
            arith::int_binary(b, IntOp::AddI, elements[elements.len() - 1], term)
        });
        (totals, start.1)
    }

    /// Adds `p * sum(y) + q * (sum(x) + n * p)`, without the parts that are zero.
    fn add_offsets(&self, b: &mut Builder<'ir>, sums: Access<'ir>) -> Value<'ir> {
        let count = self.sizes(&self.contraction.summed).into_iter().fold(Size::Known(1), |all, one| all.times(b, one));
        let count = count.value(b);
        let count = arith::cast(b, CastOp::IndexCast, count, b.context().int(32));
        let [x, y] = &self.sides;
        let mut parts = vec![(&x.factor.offset, y), (&y.factor.offset, x)];
        parts.retain(|(offset, _)| !offset.is_zero());
        let mut inputs = vec![sums.clone()];
        for (offset, other) in &parts {
            inputs.extend([self.totals(b, other)].into_iter().chain(offset.elements().map(access)));
        }
        let output = (blank(b, b.context().int(32), &self.sizes(&self.contraction.kept)), sums.1);
        self.nest(b, &self.contraction.kept, &inputs, &output, |b, elements| {
            let (mut result, mut next, mut earlier) = (elements[0], elements[1..].iter().copied(), None);
            for (offset, _) in parts {
                let mut total = next.next().expect("each part has a total");
                let offset = offset.build(b, &mut next);
                if let Some(earlier) = earlier.replace(offset) {
                    let repeated = arith::int_binary(b, IntOp::MulI, count, earlier);
                    total = arith::int_binary(b, IntOp::AddI, total, repeated);
                }
                let part = arith::int_binary(b, IntOp::MulI, offset, total);
                result = arith::int_binary(b, IntOp::AddI, result, part);
            }
            result
        })
    }
}
