//! The algebra of relations: composition, products, domains and ranges.

use super::aligned;
use crate::solver::Columns;
use crate::{BasicMap, Budget, Error, Int, Map, Result, Set, Space, Tuple, row};

/// A map, and the dimensions of a joint space at which its domain and its range start.
type Placed<'a> = (&'a Map, [usize; 2]);

/// Lays two maps over the tuples `domain` and `range` followed by `hidden` dimensions, and projects those out.
fn join(
    left: Placed,
    right: Placed,
    [domain, range]: [Option<Tuple>; 2],
    hidden: usize,
    budget: &Budget,
) -> Result<Map> {
    let (first, second) = aligned(left.0, right.0);
    let space = first.space().with_tuples(domain, range);
    let joint = match hidden {
        0 => space.clone(),
        _ => space.with_tuples(None, Some(Tuple::anonymous(space.n_in() + space.n_out() + hidden))),
    };
    let (first_vars, second_vars) = (first.space().placed_at(left.1), second.space().placed_at(right.1));
    let keep: Columns = (0..space.n_vars()).collect();
    let may_grow = first.parts().len() * second.parts().len() > 1;
    let mut result = Map::empty(space);
    for first in first.parts() {
        for second in second.parts() {
            let mut both = BasicMap::universe(joint.clone());
            both.add_constraints(first, first_vars.iter().copied());
            both.add_constraints(second, second_vars.iter().copied());
            // Composition multiplies coefficients, so their size can double each time.
            let weight =
                both.constraints.weight().max(both.divs.denominators.iter().map(Int::weight).max().unwrap_or(1));
            budget
                .spend_rows((both.constraints.len() + both.n_divs()) * weight + result.parts().len(), both.width())?;
            if hidden == 0 || !both.divs.is_empty() {
                both.simplify();
            }
            if may_grow && both.is_empty(budget)? {
                continue;
            }
            match hidden {
                0 => result.push(both),
                _ => both.project_into(&keep, &mut result, budget)?,
            }
        }
    }
    Ok(result)
}

fn paired(first: &Option<Tuple>, second: &Option<Tuple>) -> Option<Tuple> {
    first.clone().zip(second.clone()).map(|(first, second)| Tuple::pair(first, second))
}

impl Map {
    /// The pairs of points of the set space `space` that agree in their first `shared` dimensions.
    fn sharing(space: &Space, shared: usize) -> BasicMap {
        let mut pairs = BasicMap::universe(space.with_tuples(space.range.clone(), space.range.clone()));
        (0..shared).for_each(|index| pairs.equate(pairs.space.out_column(index), pairs.space.in_column(index)));
        pairs
    }

    /// Each point of the set space `space` to itself.
    pub fn identity(space: Space) -> Map {
        Map::sharing(&space, space.n_out()).simplified().into()
    }

    /// Each point of `domain` to each point of `range`.
    pub fn from_domain_and_range(domain: &Set, range: &Set, budget: &Budget) -> Result<Map> {
        let (from, to) = (domain.space(), range.space());
        from.require(from.is_set() && to.is_set(), to)?;
        join((domain, [0, 0]), (range, [0, from.n_out()]), [from.range.clone(), to.range.clone()], 0, budget)
    }

    /// The inverse relation.
    pub fn reverse(&self) -> Map {
        self.remap(self.space().reversed(), &self.space().placed_at([self.space().n_out(), 0]))
    }

    /// The set of this map's pairs.
    pub fn wrap(&self) -> Set {
        self.with_space(self.space().wrapped())
    }

    /// The map whose pairs this set holds.
    pub fn unwrap(&self) -> Result<Map> {
        let space = self.space();
        match space.range.as_ref().and_then(Tuple::as_pair).filter(|_| space.is_set()) {
            Some((from, to)) => Ok(self.with_space(Space::map(space.params.clone(), from.clone(), to.clone()))),
            None => Err(Error::Invalid(format!("{space} is not a set of pairs"))),
        }
    }

    /// The same points, with each nested tuple as a flat one without a name.
    pub fn flatten(&self) -> Map {
        let flat =
            |tuple: &Tuple| if tuple.as_pair().is_some() { Tuple::anonymous(tuple.len()) } else { tuple.clone() };
        let space = self.space();
        self.with_space(space.with_tuples(space.domain.as_ref().map(flat), space.range.as_ref().map(flat)))
    }

    /// Each point, or wrapped pair, to its `tuple` of dimensions from `start` on.
    pub(crate) fn to_own_dimensions(&self, start: usize, tuple: Option<Tuple>) -> Map {
        let space = self.space().with_tuples(self.space().wrapped().range, tuple);
        self.map_parts(space, |part, space| {
            let mut map = BasicMap::universe(space);
            map.add_leading(part);
            for index in 0..map.space.n_out() {
                map.equate(map.space.out_column(index), map.space.in_column(start + index));
            }
            map.simplified()
        })
    }

    /// Each wrapped pair to its first point.
    pub fn domain_map(&self) -> Map {
        self.to_own_dimensions(0, Some(self.space().domain.clone().unwrap_or_else(|| Tuple::anonymous(0))))
    }

    /// Each wrapped pair to its second point.
    pub fn range_map(&self) -> Map {
        self.to_own_dimensions(self.space().n_in(), self.space().range.clone())
    }

    /// The projection onto new tuples, whose dimensions start at `starts` among the old ones.
    pub(crate) fn select(
        &self,
        [domain, range]: [Option<Tuple>; 2],
        starts: [usize; 2],
        budget: &Budget,
    ) -> Result<Map> {
        let space = self.space().with_tuples(domain, range);
        let keep = space.placed_at(starts);
        self.project_onto(space, &keep, budget)
    }

    /// The points that have an image.
    pub fn domain(&self, budget: &Budget) -> Result<Set> {
        self.select([None, self.space().domain.clone()], [0, 0], budget)
    }

    /// The images.
    pub fn range(&self, budget: &Budget) -> Result<Set> {
        self.select([None, self.space().range.clone()], [0, self.space().n_in()], budget)
    }

    /// The values of the parameters for which there is a point.
    pub fn params(&self, budget: &Budget) -> Result<Set> {
        if self.space().is_params() { Ok(self.clone()) } else { self.select([None, None], [0, 0], budget) }
    }

    fn restrict(&self, set: &Set, tuple: &Option<Tuple>, start: usize, budget: &Budget) -> Result<Map> {
        let space = self.space();
        space.require(set.space().is_params() || (set.space().is_set() && set.space().range == *tuple), set.space())?;
        join((self, [0, space.n_in()]), (set, [0, start]), [space.domain.clone(), space.range.clone()], 0, budget)
    }

    /// The pairs that start in `set`.
    pub fn intersect_domain(&self, set: &Set, budget: &Budget) -> Result<Map> {
        self.restrict(set, &self.space().domain, 0, budget)
    }

    /// The pairs that end in `set`.
    pub fn intersect_range(&self, set: &Set, budget: &Budget) -> Result<Map> {
        self.restrict(set, &self.space().range, self.space().n_in(), budget)
    }

    /// This map, then `next`.
    pub fn apply_range(&self, next: &Map, budget: &Budget) -> Result<Map> {
        let (from, to) = (self.space(), next.space());
        from.require(to.is_map() && from.range == to.domain, to)?;
        let middle = from.n_in() + to.n_out();
        let tuples = [from.domain.clone(), to.range.clone()];
        join((self, [0, middle]), (next, [middle, from.n_in()]), tuples, from.n_out(), budget)
    }

    /// This map, with `change` applied to its domain.
    pub fn apply_domain(&self, change: &Map, budget: &Budget) -> Result<Map> {
        let (own, other) = (self.space(), change.space());
        own.require(other.is_map() && own.domain == other.domain, other)?;
        let middle = other.n_out() + own.n_out();
        let tuples = [other.range.clone(), own.range.clone()];
        join((self, [middle, other.n_out()]), (change, [middle, 0]), tuples, own.n_in(), budget)
    }

    /// The image of this set under `map`.
    pub fn apply(&self, map: &Map, budget: &Budget) -> Result<Set> {
        self.apply_range(map, budget)
    }

    /// The differences between an image and its origin.
    pub fn deltas(&self, budget: &Budget) -> Result<Set> {
        let space = self.space();
        space.require(space.is_map() && space.n_in() == space.n_out(), &space.reversed())?;
        let shifted = self.map_parts(space.clone(), |part, _| {
            let mut part = part.clone();
            for index in 0..space.n_out() {
                let mut image = row::unit(part.width(), space.out_column(index));
                image[space.in_column(index)] = Int::ONE;
                part.constraints.substitute(space.out_column(index), &image);
                part.divs.numerators.substitute(space.out_column(index), &image);
            }
            part.simplified()
        });
        shifted.range(budget)
    }

    /// `[a -> c] -> [b -> d]` for `a -> b` here and `c -> d` in `other`; for two sets, their wrapped pairs.
    pub fn product(&self, other: &Map, budget: &Budget) -> Result<Map> {
        let (left, right) = (self.space(), other.space());
        left.require(left.is_map() == right.is_map() && !left.is_params() && !right.is_params(), right)?;
        let n_in = left.n_in() + right.n_in();
        let tuples = [paired(&left.domain, &right.domain), paired(&left.range, &right.range)];
        join((self, [0, n_in]), (other, [left.n_in(), n_in + left.n_out()]), tuples, 0, budget)
    }

    fn with_both_ranges(&self, other: &Map, range: Option<Tuple>, budget: &Budget) -> Result<Map> {
        let (left, right) = (self.space(), other.space());
        left.require(left.domain == right.domain && !left.is_params() && !right.is_params(), right)?;
        join(
            (self, [0, left.n_in()]),
            (other, [0, left.n_in() + left.n_out()]),
            [left.domain.clone(), range],
            0,
            budget,
        )
    }

    /// `a -> [b -> c]` for `a -> b` here and `a -> c` in `other`.
    pub fn range_product(&self, other: &Map, budget: &Budget) -> Result<Map> {
        self.with_both_ranges(other, paired(&self.space().range, &other.space().range), budget)
    }

    /// `a -> [b, c]` for `a -> b` here and `a -> c` in `other`.
    pub fn flat_range_product(&self, other: &Map, budget: &Budget) -> Result<Map> {
        self.with_both_ranges(other, Some(Tuple::anonymous(self.space().n_out() + other.space().n_out())), budget)
    }

    /// Whether no point has two images.
    pub fn is_single_valued(&self, budget: &Budget) -> Result<bool> {
        let space = self.space();
        let is_defined = |part: &BasicMap, column: usize| {
            part.equalities().rows().any(|equality| row::last_nonzero(equality) == Some(column))
        };
        let is_plain = |part: &BasicMap| (0..space.n_out()).all(|index| is_defined(part, space.out_column(index)));
        if space.n_out() == 0 || matches!(self.parts(), [only] if is_plain(only)) {
            return Ok(true);
        }
        let twice = self.flat_range_product(self, budget)?;
        for part in twice.parts() {
            // The product is symmetric, so one direction of each difference is enough.
            for index in 0..space.n_out() {
                let mut difference = row::unit(part.width(), space.out_column(index));
                difference[space.out_column(space.n_out() + index)] = Int::new(-1);
                if !part.implies(&difference, budget)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether no two points share an image.
    pub fn is_injective(&self, budget: &Budget) -> Result<bool> {
        self.reverse().is_single_valued(budget)
    }
}
