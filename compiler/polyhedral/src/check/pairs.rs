//! A convex part of a dependence, narrowed on its way down the tree.
//!
//! Nearly every question is settled by linear programming on a rational superset of the pairs. The exact set, with
//! its floor divisions, is built from a record of the steps, and only when the superset leaves a doubt.

use super::tiles;
use crate::{Aff, Band, BasicMap, Budget, Int, Map, Optimum, PwAff, Result, Set, Simplex, Space, Tuple, UnionSet, row};

#[derive(Clone)]
pub(super) struct Pairs<'a> {
    pub dependence: &'a Map,
    /// The source and sink statements.
    pub ends: [&'a Tuple; 2],
    part: &'a BasicMap,
    steps: Vec<Step<'a>>,
    superset: Simplex,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    /// The source and the sink lie in these sets.
    Within([&'a Set; 2]),
    Assume(&'a Set),
    /// These functions of the source and of the sink are equal.
    Level([&'a PwAff; 2]),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// A band member at the sink, less that member at the source.
pub(super) struct Distance<'a> {
    functions: [&'a PwAff; 2],
    /// Rows over the pairs that are at most the distance and at most its negation; none if it is piecewise.
    floors: Option<[Quotient; 2]>,
}

/// An affine row over a positive denominator.
struct Quotient {
    row: Vec<Int>,
    denominator: Int,
    is_exact: bool,
}

impl<'a> Pairs<'a> {
    /// `None` if there plainly are no such pairs in the domain.
    pub(super) fn new(
        dependence: &'a Map,
        part: &'a BasicMap,
        domain: &'a UnionSet,
        budget: &Budget,
    ) -> Result<Option<Pairs<'a>>> {
        let (Some(source), Some(sink)) = (&part.space().domain, &part.space().range) else { return Ok(None) };
        let (Some(sources), Some(sinks)) = (domain.get(None, source), domain.get(None, sink)) else { return Ok(None) };
        let superset = Simplex::from_system(&part.to_system(), budget)?;
        let steps = vec![Step::Within([sources, sinks])];
        Ok((!superset.is_empty()).then_some(Pairs { dependence, ends: [source, sink], part, steps, superset }))
    }

    pub(super) fn confine(&mut self, ends: [&'a Set; 2]) {
        self.steps.push(Step::Within(ends));
    }

    pub(super) fn assume(&mut self, context: &'a Set) {
        self.steps.push(Step::Assume(context));
    }

    /// One for each member. `None` if the band does not schedule both ends, so that no pair reaches it.
    pub(super) fn distances(&self, band: &'a Band) -> Option<Vec<Distance<'a>>> {
        let distance = |member: &'a crate::Member| {
            let functions = [member.schedule.get(self.ends[0])?, member.schedule.get(self.ends[1])?];
            let floors = affine_ends(functions);
            Some(Distance { functions, floors: floors.map(|ends| [1, -1].map(|sign| self.floor(ends, sign))) })
        };
        band.members.iter().map(distance).collect()
    }

    /// An affine function that is at most `sign · (late - early)`.
    fn floor(&self, functions: [&Aff; 2], sign: i64) -> Quotient {
        let space = self.part.space();
        let mut total = Quotient { row: row::zero(self.part.width()), denominator: Int::ONE, is_exact: true };
        for (end, function) in functions.into_iter().enumerate() {
            let aligned = (function.space().params != space.params).then(|| function.align_params(&space.params));
            let term = affine_floor(aligned.as_ref().unwrap_or(function), if end == 0 { -sign } else { sign });
            row::scale(&mut total.row, &term.denominator);
            for (column, entry) in term.row.iter().enumerate().filter(|(_, entry)| !entry.is_zero()) {
                let offset = if column > space.n_params() { end * space.n_in() } else { 0 };
                total.row[column + offset].add_mul(entry, &total.denominator);
            }
            total.denominator *= &term.denominator;
            total.is_exact &= term.is_exact;
        }
        total
    }

    /// The pairs whose sink comes at a later, or an earlier, value than their source. `None` if plainly there are none.
    pub(super) fn moving(
        &mut self,
        distance: &Distance<'a>,
        direction: Direction,
        budget: &Budget,
    ) -> Result<Option<Map>> {
        if let Some(floors) = &distance.floors {
            let floor = &floors[usize::from(direction == Direction::Forward)];
            // An integer that is greater than -1 is not negative.
            match self.superset.minimize(&floor.row, budget)? {
                Optimum::Empty => return Ok(None),
                Optimum::Finite(least)
                    if (&least.numerator + &floor.denominator * &least.denominator).is_positive() =>
                {
                    return Ok(None);
                }
                _ => {}
            }
        }
        if let Some(functions) = affine_ends(distance.functions) {
            let level = |step: &Step<'a>| if let Step::Level(ends) = step { affine_ends(*ends) } else { None };
            let levels: Vec<_> = self.steps.iter().filter_map(level).collect();
            let least = |terms: [&Aff; 2], sign: i64| {
                let floor = self.floor(terms, sign);
                let least = self.superset.minimize(&floor.row, budget)?.finite();
                Ok(least.map(|least| least.numerator.div_ceil(&(&least.denominator * &floor.denominator))))
            };
            let sign = if direction == Direction::Forward { -1 } else { 1 };
            if tiles::is_never_negative(functions, sign, &levels, least, budget)? {
                return Ok(None);
            }
        }
        select(&self.exact(budget)?, distance.functions, Some(direction), budget).map(Some)
    }

    /// Keeps the pairs at distance zero. False if plainly there are none.
    pub(super) fn keep_level(&mut self, distance: &Distance<'a>, budget: &Budget) -> Result<bool> {
        self.steps.push(Step::Level(distance.functions));
        if let Some([floor, _]) = distance.floors.as_ref().filter(|[floor, _]| floor.is_exact) {
            self.superset.add_equality(&floor.row, budget)?;
        }
        Ok(!self.superset.is_empty())
    }

    /// The pairs of two different instances. `None` if plainly there are none.
    pub(super) fn distinct(&mut self, budget: &Budget) -> Result<Option<Map>> {
        if self.ends[0] != self.ends[1] {
            return self.exact(budget).map(Some);
        }
        let space = self.part.space();
        for (dimension, sign) in (0..space.n_in()).flat_map(|dimension| [(dimension, 1_i64), (dimension, -1)]) {
            let mut step = row::zero(self.part.width());
            (step[space.in_column(dimension)], step[space.out_column(dimension)]) = (Int::from(-sign), Int::from(sign));
            if !matches!(self.superset.minimize(&step, budget)?, Optimum::Finite(least) if !least.ceil().is_negative())
            {
                return self.exact(budget)?.subtract(&Map::identity(space.range_space()), budget).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn exact(&self, budget: &Budget) -> Result<Map> {
        let mut pairs = Map::from(self.part.clone());
        for step in &self.steps {
            pairs = match *step {
                Step::Within([sources, sinks]) => {
                    pairs.intersect_domain(sources, budget)?.intersect_range(sinks, budget)?
                }
                Step::Assume(context) => pairs.intersect_params(&context.params(budget)?, budget)?,
                Step::Level(functions) => select(&pairs, functions, None, budget)?,
            };
        }
        Ok(pairs)
    }
}

/// The two functions, unless one is piecewise.
fn affine_ends(functions: [&PwAff; 2]) -> Option<[&Aff; 2]> {
    Some([functions[0].as_aff()?, functions[1].as_aff()?])
}

/// An affine function that is at most `sign · function`: each floor division gives way to one of its two bounds.
fn affine_floor(function: &Aff, sign: i64) -> Quotient {
    let mut floor =
        Quotient { row: function.numerator().to_vec(), denominator: function.denominator().clone(), is_exact: true };
    row::scale(&mut floor.row, &Int::from(sign));
    let divisions = function.divs();
    for division in (0..divisions.len()).rev() {
        let weight = std::mem::take(&mut floor.row[divisions.column(division)]);
        if weight.is_zero() {
            continue;
        }
        let divisor = divisions.denominator(division);
        row::combine(&mut floor.row, divisor, &weight, divisions.numerator(division));
        if weight.is_positive() {
            floor.row[0] -= &(&weight * &(divisor - 1));
        }
        floor.denominator *= divisor;
        floor.is_exact = false;
    }
    floor
}

/// The pairs on which `functions` of the source and of the sink move in `direction`, or are equal if there is none.
fn select(pairs: &Map, functions: [&PwAff; 2], direction: Option<Direction>, budget: &Budget) -> Result<Map> {
    let space = pairs.space();
    let mut selected = Map::empty(space.clone());
    for (sources, early) in &functions[0].pieces {
        for (sinks, late) in &functions[1].pieces {
            let step = over_pairs(late, space, space.n_in()).sub(&over_pairs(early, space, 0));
            for mut part in pairs.intersect_domain(sources, budget)?.intersect_range(sinks, budget)?.into_parts() {
                let mut constraint = part.import_aff(&step);
                if direction == Some(Direction::Backward) {
                    row::negate(&mut constraint);
                }
                if direction.is_some() {
                    constraint[0] -= &Int::ONE;
                    part.add_inequality(&constraint);
                } else {
                    part.add_equality(&constraint);
                }
                selected.push(part);
            }
        }
    }
    Ok(selected)
}

/// A function of one end of a pair, whose dimensions start at `offset`, as a function of the pair.
fn over_pairs(function: &Aff, pairs: &Space, offset: usize) -> Aff {
    let first = pairs.n_params() + offset;
    let variables: Vec<usize> = (0..pairs.n_params()).chain(first..first + function.space().n_out()).collect();
    function.align_params(&pairs.params).remap(pairs.wrapped(), &variables)
}
