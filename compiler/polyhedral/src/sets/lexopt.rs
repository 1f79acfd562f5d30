//! Lexicographic minima and maxima as functions of the domain and the parameters.
//!
//! ```text
//! lexmin { [i] -> [j] : j >= 0 and j >= i }    =>    { [i] -> [i] : i >= 0; [i] -> [0] : i < 0 }
//! ```
//!
//! The answer is a list of disjoint regions of the domain, each with an affine value. Where the later outputs project
//! away exactly, the next one is its greatest lower bound, with a case for each bound. Other problems go to Feautrier's
//! method in `parametric`. The parts of a union are solved one by one, and merged by comparing their values.

use super::parametric::{self, Outcome};
use super::subtract_all;
use crate::solver::Columns;
use crate::{Aff, BasicMap, BasicSet, Budget, Error, Int, Map, MultiAff, PwMultiAff, Result, Space, row};

/// Which end of the lexicographic order is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extremum {
    Least,
    Greatest,
}

/// A region that is not empty, and the best value found there so far.
pub(crate) type Piece<T> = (BasicSet, T);

impl Extremum {
    /// Keeps in `best` the better of two functions, each given by disjoint pieces.
    fn merge(self, best: &mut Vec<Piece<Vec<Aff>>>, other: Vec<Piece<Vec<Aff>>>, budget: &Budget) -> Result<()> {
        if best.is_empty() {
            *best = other;
            return Ok(());
        }
        let leads = |new: &Vec<Aff>, old: &Vec<Aff>| {
            let (high, low) = if self == Extremum::Least { (old, new) } else { (new, old) };
            high.iter().zip(low).map(|(high, low)| high.sub(low)).collect()
        };
        other.into_iter().try_for_each(|piece| keep_best(best, piece, &leads, budget))
    }
}

impl BasicMap {
    /// Disjoint regions of the domain, each with the extreme value of the range there.
    pub(crate) fn optimize(self, extremum: Extremum, budget: &Budget) -> Result<Vec<Piece<Vec<Aff>>>> {
        let mut search = Search { domain: self.space.domain_space(), extremum, pieces: Vec::new(), budget };
        let mut map = self;
        if extremum == Extremum::Greatest {
            for column in map.space.out_column(0)..map.divs.column(0) {
                let rows = map.constraints.equalities.rows_mut().chain(map.constraints.inequalities.rows_mut());
                rows.chain(map.divs.numerators.rows_mut()).for_each(|row| row[column] *= -1);
            }
        }
        search.minimize(map, Vec::new())?;
        Ok(search.pieces)
    }
}

struct Search<'a> {
    domain: Space,
    extremum: Extremum,
    pieces: Vec<Piece<Vec<Aff>>>,
    budget: &'a Budget,
}

impl Search<'_> {
    /// Fixes the outputs one at a time. Where the later ones project away to plain bounds on the next, its
    /// minimum is the greatest lower bound, and the cases are those of which bound that is.
    fn minimize(&mut self, map: BasicMap, values: Vec<Aff>) -> Result<()> {
        let end = map.divs.column(0);
        let mut open = vec![(map, values)];
        while let Some((mut map, mut values)) = open.pop() {
            map.simplify();
            self.budget.spend_rows(map.constraints.len(), map.width())?;
            let mut column = map.space.out_column(values.len());
            while column < end
                && let Some(value) = take_definition(&mut map, column)
            {
                values.push(self.value(&map, &value));
                column += 1;
            }
            if map.is_plainly_empty() {
                continue;
            }
            if column == end {
                if !map.is_empty(self.budget)? {
                    self.emit(&map, values);
                }
            } else if let Some(projection) = self.plain_projection(&map, column)? {
                self.branch_on_bounds(map, projection, column, values, &mut open)?;
            } else {
                self.solve_in_general(map, column, &values)?;
            }
        }
        Ok(())
    }

    /// The projection of the outputs after `column`, if it is one conjunction and no division uses an output.
    fn plain_projection(&self, map: &BasicMap, column: usize) -> Result<Option<BasicMap>> {
        let end = map.divs.column(0);
        if (column..end).any(|output| map.divs.numerators.uses(output)) {
            return Ok(None);
        }
        let mut projection = map.clone();
        if column + 1 < end {
            if !projection.eliminate_without_cases(&mut (column + 1..end).collect(), self.budget)? {
                return Ok(None);
            }
            projection.simplify();
        }
        Ok((!projection.divs.numerators.uses(column)).then_some(projection))
    }

    fn branch_on_bounds(
        &self,
        mut map: BasicMap,
        mut projection: BasicMap,
        column: usize,
        values: Vec<Aff>,
        open: &mut Vec<(BasicMap, Vec<Aff>)>,
    ) -> Result<()> {
        if projection.constraints.bounds(column).lower > 1 {
            projection.drop_redundant(self.budget)?;
        }
        let is_lower = |row: &&[Int]| row[column].is_positive();
        let halves = projection.equalities().uses(column).then(|| projection.constraints.halves());
        let bounds: Vec<&[Int]> = match &halves {
            Some(halves) => halves.rows().filter(is_lower).take(1).collect(),
            None => projection.inequalities().rows().filter(is_lower).collect(),
        };
        let Some(last) = bounds.len().checked_sub(1) else {
            return if projection.is_empty(self.budget)? { Ok(()) } else { Err(self.unbounded()) };
        };
        let columns = map.import_columns(&projection.divs, 0..projection.space.n_vars());
        let mut candidates: Vec<Vec<Int>> = Vec::with_capacity(bounds.len());
        for bound in bounds {
            let mut rest = row::scattered(bound, &columns, map.width());
            let coefficient = std::mem::take(&mut rest[column]);
            if !coefficient.is_one() {
                let quotient = map.add_div(&rest, &coefficient);
                rest = row::unit(map.width(), quotient);
            }
            row::negate(&mut rest);
            candidates.push(rest);
        }
        // A lower bound that some point attains is the minimum. Ties go to the earliest bound.
        let mut fix = |mut case: BasicMap, mut values: Vec<Aff>, index: usize| {
            let value = row::resized(&candidates[index], case.width());
            for earlier in &candidates[..index] {
                let mut lead = value.clone();
                row::add_multiple(&mut lead, &Int::new(-1), earlier);
                lead[0] -= 1;
                case.add_inequality(&lead);
            }
            case.constraints.substitute(column, &value);
            values.push(self.value(&case, &value));
            open.push((case, values));
        };
        (1..=last).rev().for_each(|index| fix(map.clone(), values.clone(), index));
        fix(map, values, 0);
        Ok(())
    }

    fn solve_in_general(&mut self, map: BasicMap, column: usize, values: &[Aff]) -> Result<()> {
        let mut unknowns: Columns = (column..map.divs.column(0)).collect();
        let (n_outputs, mut released) = (unknowns.len(), map.clone());
        released.release_divs(&mut unknowns);
        // An equality that ends in a division would not fix an output, and the slicing might never end.
        match parametric::solve_or_slice(&released, &unknowns, map.divs.column(0), self.budget)? {
            Outcome::Solved(regions) => {
                for (region, solution) in regions {
                    let mut values = values.to_vec();
                    for value in &solution[..n_outputs] {
                        values.push(self.value(&region, value.as_ref().ok_or_else(|| self.unbounded())?));
                    }
                    self.emit(&region, values);
                }
            }
            Outcome::Slices(equalities) => {
                let mut best = Vec::new();
                for equality in equalities.rows() {
                    let mut slice = map.clone();
                    slice.add_equality(equality);
                    let mut search = Search { domain: self.domain.clone(), pieces: Vec::new(), ..*self };
                    search.minimize(slice, values.to_vec())?;
                    self.extremum.merge(&mut best, search.pieces, self.budget)?;
                }
                self.pieces.append(&mut best);
            }
        }
        Ok(())
    }

    fn unbounded(&self) -> Error {
        let end = if self.extremum == Extremum::Least { "minimum" } else { "maximum" };
        Error::Unbounded(format!("the lexicographic {end} is unbounded"))
    }

    /// The output that `row`, which uses no output, stands for.
    fn value(&self, map: &BasicMap, row: &[Int]) -> Aff {
        let value = if row::is_zero(&row[map.divs.column(0)..]) {
            Aff::from_row(self.domain.clone(), &row[..=self.domain.n_vars()])
        } else {
            map.aff(row).remap(self.domain.clone(), &Columns::from_iter(0..map.space.n_vars()))
        };
        if self.extremum == Extremum::Least { value } else { value.into_negation() }
    }

    fn emit(&mut self, map: &BasicMap, values: Vec<Aff>) {
        self.pieces.push((map.remap(self.domain.clone(), &Columns::from_iter(0..map.space.n_vars())), values));
    }
}

/// Removes the equality that gives `column` a value in earlier columns, and returns that value.
/// In the normal form no other row has that column.
fn take_definition(map: &mut BasicMap, column: usize) -> Option<Vec<Int>> {
    let defines = |row: &[Int]| row[column].is_one() && row::is_zero(&row[column + 1..]);
    let index = map.equalities().rows().position(defines)?;
    let mut value = row::negated(&map.equalities()[index]);
    value[column] = Int::ZERO;
    map.constraints.equalities.remove(index);
    Some(value)
}

/// Merges a piece into disjoint `pieces`. Where two overlap, the new value wins if the first of
/// `leads(new, old)` that is not zero is positive.
pub(crate) fn keep_best<T: Clone>(
    pieces: &mut Vec<Piece<T>>,
    (region, value): Piece<T>,
    leads: &impl Fn(&T, &T) -> Vec<Aff>,
    budget: &Budget,
) -> Result<()> {
    let mut unclaimed = vec![region.clone()];
    for (old_region, old_value) in std::mem::take(pieces) {
        let overlap = region.intersect(&old_region);
        if overlap.is_empty(budget)? {
            pieces.push((old_region, old_value));
            continue;
        }
        let (won, lost) = split_by_sign(overlap, &leads(&value, &old_value), budget)?;
        if lost.is_empty() {
            let rest = subtract_all(vec![old_region], [&region], budget)?;
            pieces.extend(rest.into_iter().map(|rest| (rest, old_value.clone())));
            continue;
        }
        unclaimed = subtract_all(unclaimed, &lost, budget)?;
        pieces.extend(subtract_all(vec![old_region], &won, budget)?.into_iter().map(|rest| (rest, old_value.clone())));
    }
    pieces.extend(unclaimed.into_iter().map(|region| (region, value.clone())));
    Ok(())
}

/// The parts of `tied` where the first non-zero of `leads` is positive, and the other parts.
fn split_by_sign(mut tied: BasicSet, leads: &[Aff], budget: &Budget) -> Result<(Vec<BasicSet>, Vec<BasicSet>)> {
    let (mut won, mut lost) = (Vec::new(), Vec::new());
    for lead in leads {
        match lead.as_constant().map(|constant| constant.signum()) {
            Some(0) => continue,
            Some(sign) => {
                if sign > 0 { &mut won } else { &mut lost }.push(tied);
                return Ok((won, lost));
            }
            None => {}
        }
        let lead = tied.import_aff(lead);
        for (side, opposite) in [(&mut won, row::negated(&lead)), (&mut lost, lead.clone())] {
            if !tied.implies(&opposite, budget)? {
                let mut part = tied.with_room(1);
                part.add_inequality(&row::violated(&opposite));
                side.push(part.simplified());
            }
        }
        tied.add_equality(&lead);
        tied.simplify();
        if tied.is_empty(budget)? {
            return Ok((won, lost));
        }
    }
    lost.push(tied);
    Ok((won, lost))
}

impl Map {
    fn optimum(&self, extremum: Extremum, budget: &Budget) -> Result<PwMultiAff> {
        let mut pieces = Vec::new();
        for part in self.parts() {
            extremum.merge(&mut pieces, part.clone().optimize(extremum, budget)?, budget)?;
        }
        let space = self.space();
        let pieces = pieces.into_iter().map(|(region, outputs)| (region, MultiAff { space: space.clone(), outputs }));
        Ok(PwMultiAff { space: space.clone(), pieces: pieces.collect() })
    }

    /// For each point of the domain, or value of the parameters, the lexicographically least image.
    pub fn lexmin_function(&self, budget: &Budget) -> Result<PwMultiAff> {
        self.optimum(Extremum::Least, budget)
    }

    /// For each point of the domain, or value of the parameters, the lexicographically greatest image.
    pub fn lexmax_function(&self, budget: &Budget) -> Result<PwMultiAff> {
        self.optimum(Extremum::Greatest, budget)
    }

    /// The graph of [`Map::lexmin_function`].
    pub fn lexmin(&self, budget: &Budget) -> Result<Map> {
        Ok(self.lexmin_function(budget)?.to_map())
    }

    /// The graph of [`Map::lexmax_function`].
    pub fn lexmax(&self, budget: &Budget) -> Result<Map> {
        Ok(self.lexmax_function(budget)?.to_map())
    }

    /// A map that gives each point at most one image, as a function.
    pub fn as_function(&self, budget: &Budget) -> Result<PwMultiAff> {
        if !self.is_single_valued(budget)? {
            return Err(Error::Invalid(format!("the map on {} gives some point several images", self.space())));
        }
        self.lexmin_function(budget)
    }
}
