//! Reasons about sums of tile indices, such as the wavefront `floor(i/32) + floor(j/32)`.
//!
//! Rational bounds on each floor lose up to one in every term, which is too much for a sum. So each term becomes
//! a variable of its own, and all that is kept of the pairs is how far a term of the sink is from one of the source.

use crate::{Aff, Budget, Int, Optimum, Result, Simplex, row};

/// The distinct terms of the source's functions, and of the sink's.
#[derive(Default)]
struct Terms {
    ends: [Vec<Aff>; 2],
}

/// A constant, and a weight for some terms, each named by its end and its index there.
type Sum = (Int, Vec<(usize, usize, Int)>);

impl Terms {
    /// `late - early`, as a sum of terms.
    fn difference(&mut self, functions: [&Aff; 2]) -> Sum {
        let (mut constant, mut weights) = (Int::ZERO, Vec::new());
        for (end, function) in functions.into_iter().enumerate() {
            let sign = if end == 0 { -1 } else { 1 };
            let (space, numerator) = (function.space(), function.numerator());
            let first_floor = 1 + space.n_vars();
            constant += &(&numerator[0] * sign);
            let mut add = |term: Aff, weight: Int| {
                let known = &mut self.ends[end];
                let index = known.iter().position(|other| *other == term).unwrap_or(known.len());
                if index == known.len() {
                    known.push(term);
                }
                weights.push((end, index, weight));
            };
            for column in (first_floor..numerator.len()).filter(|&column| !numerator[column].is_zero()) {
                let floor =
                    Aff::new(space.clone(), function.divs().clone(), row::unit(numerator.len(), column), Int::ONE);
                add(floor, &numerator[column] * sign);
            }
            // A constant function has the term zero, to which the other end's terms are compared.
            if !row::is_zero(&numerator[1..first_floor]) || row::is_zero(&numerator[1..]) {
                add(
                    Aff::from_row(space.clone(), &[&[Int::ZERO], &numerator[1..first_floor]].concat()),
                    Int::from(sign),
                );
            }
        }
        (constant, weights)
    }

    fn column(&self, end: usize, index: usize) -> usize {
        1 + end * self.ends[0].len() + index
    }

    fn row(&self, (constant, weights): Sum) -> Vec<Int> {
        let mut row = row::zero(self.column(1, self.ends[1].len()));
        row[0] = constant;
        weights.iter().for_each(|(end, index, weight)| row[self.column(*end, *index)] += weight);
        row
    }
}

/// Tries to prove that `sign · (late - early)` is never negative where each of `levels` has equal ends.
/// `least(terms, sign)` gives a lower bound on `sign · (late - early)` for two single terms.
pub(super) fn is_never_negative(
    functions: [&Aff; 2],
    sign: i64,
    levels: &[[&Aff; 2]],
    mut least: impl FnMut([&Aff; 2], i64) -> Result<Option<Int>>,
    budget: &Budget,
) -> Result<bool> {
    let is_sum_of_floors = |functions: &[&Aff; 2]| {
        functions.iter().all(|function| function.denominator().is_one())
            && functions.iter().any(|function| !function.divs().is_empty())
    };
    if !is_sum_of_floors(&functions) {
        return Ok(false);
    }
    let mut terms = Terms::default();
    let goal = terms.difference(functions);
    let levels: Vec<Sum> =
        levels.iter().filter(|level| is_sum_of_floors(level)).map(|level| terms.difference(*level)).collect();
    let mut facts = Simplex::new(terms.ends[0].len() + terms.ends[1].len());
    for level in levels {
        facts.add_equality(&terms.row(level), budget)?;
    }
    let mut goal = terms.row(goal);
    row::scale(&mut goal, &Int::from(sign));
    // Lower bounds come first, because in a permutable band they are all that it takes.
    for sign in [1, -1] {
        for (source, early) in terms.ends[0].iter().enumerate() {
            for (sink, late) in terms.ends[1].iter().enumerate() {
                if let Some(bound) = least([early, late], sign)? {
                    let fact = (-bound, vec![(0, source, Int::from(-sign)), (1, sink, Int::from(sign))]);
                    facts.add_inequality(&terms.row(fact), budget)?;
                }
            }
        }
        match facts.minimize(&goal, budget)? {
            Optimum::Empty => return Ok(true),
            Optimum::Finite(least) if !least.ceil().is_negative() => return Ok(true),
            _ => {}
        }
    }
    Ok(false)
}
