//! Removing variables: exactly, or by a cheaper superset.
//!
//! ```text
//! { [i] : exists j : 3j <= i <= 3j + 1 }    =>    { [i] : i <= 3 * floor(i / 3) + 1 }
//! ```
//!
//! An exact projection leaves no existential variable, only floor divisions of the variables that remain. So every
//! constraint of every set can be negated as it stands. Equalities and exact Fourier-Motzkin steps are tried first, as
//! in Pugh, "The Omega test" (1991). What they leave goes to the parametric integer programming in `parametric`.

use std::ops::Range;

use super::parametric::{self, Outcome};
use crate::solver::{Columns, Tidied};
use crate::{BasicMap, Budget, Int, Map, Matrix, Result, Space, row};

/// Past this many inequalities, an elimination that adds rows is followed by a search for redundant ones.
const MANY_ROWS: usize = 12;

impl BasicMap {
    /// The exact projection in which variable `keep[v]` becomes variable `v` of `space`.
    pub fn project_onto(&self, space: Space, keep: &[usize], budget: &Budget) -> Result<Map> {
        let mut projection = Map::empty(space);
        self.clone().project_into(keep, &mut projection, budget)?;
        Ok(projection)
    }

    /// Adds the projection to `target`.
    pub(crate) fn project_into(self, keep: &[usize], target: &mut Map, budget: &Budget) -> Result<()> {
        let n_vars = self.space.n_vars();
        let mut vars = Columns::from_elem(usize::MAX, n_vars);
        keep.iter().enumerate().for_each(|(new, &old)| vars[old] = new);
        let hidden = (0..n_vars).filter(|&var| vars[var] == usize::MAX).map(|var| var + 1).collect();
        self.eliminate_exactly(hidden, budget, &mut |part| target.push(part.remap(target.space().clone(), &vars)))
    }

    /// The points for which some value of `vars` is in this set. The space stays the same.
    pub fn eliminate(&self, vars: Range<usize>, budget: &Budget) -> Result<Map> {
        let mut result = Map::empty(self.space.clone());
        let hidden = vars.map(|var| var + 1).collect();
        self.clone().eliminate_exactly(hidden, budget, &mut |part| result.push(part.simplified()))?;
        Ok(result)
    }

    /// A superset without divisions.
    pub fn remove_divs(&self, budget: &Budget) -> Result<BasicMap> {
        self.clone().eliminate_loosely((self.divs.column(0)..self.width()).collect(), budget)
    }

    /// Turns the divisions that are in `hidden`, or depend on it, into plain unknowns listed there.
    pub(super) fn release_divs(&mut self, hidden: &mut Columns) {
        self.divs.add_dependents(hidden);
        for div in hidden.iter().filter_map(|column| column.checked_sub(self.divs.column(0))).collect::<Columns>() {
            self.divs.push_definition(div, &mut self.constraints.inequalities);
            self.divs.forget(div);
        }
    }

    fn eliminate_loosely(mut self, mut hidden: Columns, budget: &Budget) -> Result<BasicMap> {
        if hidden.is_empty() {
            return Ok(self);
        }
        self.release_divs(&mut hidden);
        loop {
            let system = &mut self.constraints;
            budget.spend_rows(system.len(), system.width())?;
            for &column in hidden.iter().rev() {
                let candidates = (0..system.equalities.len()).filter(|&i| !system.equalities[i][column].is_zero());
                if let Some(index) = candidates.min_by_key(|&index| system.equalities[index][column].abs()) {
                    system.eliminate_with(index, column);
                    system.equalities.swap_remove(index);
                }
            }
            match system.tidy_inequalities() {
                Tidied::Empty => return Ok(BasicMap::empty(self.space)),
                Tidied::NewEqualities => continue,
                Tidied::Done => hidden.retain(|column| system.inequalities.uses(*column)),
            }
            match hidden.iter().copied().min_by_key(|&column| system.bounds(column).growth()) {
                Some(column) => self.combine_and_prune(column, budget)?,
                None => return Ok(self.simplified()),
            }
        }
    }

    fn combine_and_prune(&mut self, column: usize, budget: &Budget) -> Result<()> {
        let before = self.inequalities().len();
        self.constraints.combine_bounds(column, budget)?;
        if self.inequalities().len() > before.max(MANY_ROWS) {
            self.prune(budget)?;
        }
        Ok(())
    }

    /// Removes redundant inequalities, using no definition of a division: some may be released.
    fn prune(&mut self, budget: &Budget) -> Result<()> {
        match self.constraints.tidy_inequalities() {
            Tidied::Empty => self.constraints.make_contradiction(),
            _ => drop(self.constraints.remove_redundant(0, true, budget)?),
        }
        Ok(())
    }

    /// Emits parts, not simplified, in which the `hidden` columns are unused.
    fn eliminate_exactly(mut self, mut hidden: Columns, budget: &Budget, emit: &mut dyn FnMut(BasicMap)) -> Result<()> {
        self.release_divs(&mut hidden);
        let (mut next, mut open) = (Some((self, hidden)), Vec::new());
        while let Some((mut map, mut hidden)) = next.take().or_else(|| open.pop()) {
            if map.eliminate_without_cases(&mut hidden, budget)? {
                emit(map);
                continue;
            }
            match parametric::solve_or_slice(&map, &hidden, map.width(), budget)? {
                Outcome::Solved(regions) => regions.into_iter().for_each(|(region, _)| emit(region)),
                Outcome::Slices(equalities) => {
                    for equality in equalities.rows() {
                        let mut slice = map.clone();
                        slice.add_equality(equality);
                        open.push((slice, hidden.clone()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Eliminates exactly as many of the `hidden` columns as leave one conjunction. True if that is all of them.
    /// No definition of a division may use one.
    pub(super) fn eliminate_without_cases(&mut self, hidden: &mut Columns, budget: &Budget) -> Result<bool> {
        let mut is_pruned = false;
        loop {
            budget.spend_rows(self.constraints.len(), self.width())?;
            if !self.solve_hidden(hidden, budget)? {
                self.constraints.make_contradiction();
            }
            hidden.retain(|column| self.constraints.inequalities.uses(*column));
            if hidden.is_empty() {
                return Ok(true);
            }
            match self.constraints.tidy_inequalities() {
                Tidied::Empty => {
                    self.constraints.make_contradiction();
                    return Ok(true);
                }
                Tidied::NewEqualities => continue,
                Tidied::Done => {}
            }
            let candidates = hidden.iter().map(|&column| (column, self.constraints.bounds(column)));
            let exact = candidates.filter(|(column, bounds)| bounds.is_exact() || self.has_no_gaps(*column));
            if let Some((column, _)) = exact.min_by_key(|(_, bounds)| bounds.growth()) {
                self.combine_and_prune(column, budget)?;
                is_pruned = false;
            } else if self.recognize_div(hidden) {
                is_pruned = false;
            } else if !is_pruned {
                self.prune(budget)?;
                is_pruned = true;
            } else if let Some(column) = self.round_one_side(hidden) {
                self.combine_and_prune(column, budget)?;
                is_pruned = false;
            } else if !self.merge_proportional(hidden) {
                return Ok(false);
            }
        }
    }

    /// Uses up the equalities that have a hidden column. False if one has no integer solution.
    fn solve_hidden(&mut self, hidden: &[usize], budget: &Budget) -> Result<bool> {
        loop {
            let system = &mut self.constraints;
            let find = |accept: fn(&Int) -> bool| {
                let mut rows = system.equalities.rows().enumerate();
                rows.find_map(|(index, row)| Some((index, *hidden.iter().rfind(|&&column| accept(&row[column]))?)))
            };
            if let Some((index, column)) = find(Int::is_unit) {
                system.eliminate_with(index, column);
                system.equalities.swap_remove(index);
                continue;
            }
            let Some((index, _)) = find(|entry| !entry.is_zero()) else { return Ok(true) };
            budget.spend_rows(system.len() * system.equalities.weight(), system.width())?;
            if !system.reduce_equality(index) {
                return Ok(false);
            }
            let column = system.isolate(index, hidden, &mut Matrix::new(0)).expect("the row has a hidden column");
            if !system.equalities[index][column].is_unit() {
                let mut bound = system.equalities[index].to_vec();
                if bound[column].is_positive() {
                    row::negate(&mut bound);
                }
                self.fix_at_upper_bound(column, bound);
            }
        }
    }

    /// The column of the greatest value that the upper `bound` allows for `column`.
    fn greatest_value(&mut self, column: usize, mut bound: Vec<Int>) -> usize {
        let denominator = -std::mem::take(&mut bound[column]);
        self.add_div(&bound, &denominator)
    }

    fn fix_at_upper_bound(&mut self, column: usize, bound: Vec<Int>) {
        let quotient = self.greatest_value(column, bound);
        self.constraints.substitute(column, &row::unit(self.width(), quotient));
    }

    /// Whether each steep lower bound is so far below each steep upper bound that an integer lies between.
    fn has_no_gaps(&self, column: usize) -> bool {
        let rows = || self.inequalities().rows();
        rows().filter(|low| low[column] > 1).all(|low| {
            rows().filter(|high| high[column] < -1).all(|high| {
                let (up, down) = (&low[column], -&high[column]);
                low[1..].iter().zip(&high[1..]).all(|(low, high)| (low * &down + high * up).is_zero())
                    && &low[0] * &down + &high[0] * up >= (up - 1) * (&down - 1)
            })
        })
    }

    /// Finds two bounds that leave a hidden column at most one value, and gives it that value.
    fn recognize_div(&mut self, hidden: &[usize]) -> bool {
        let rows = self.inequalities();
        let found = rows.rows().find_map(|high| {
            let column = sole_hidden(high, hidden).filter(|&column| high[column].is_negative())?;
            let is_close = |low: &[Int]| row::are_opposite(&low[1..], &high[1..]) && &low[0] + &high[0] < low[column];
            rows.rows().any(is_close).then(|| (column, high.to_vec()))
        });
        found.map(|(column, bound)| self.fix_at_upper_bound(column, bound)).is_some()
    }

    /// Rounds the steep bounds on one side of a hidden column with divisions, so that eliminating it is exact.
    fn round_one_side(&mut self, hidden: &[usize]) -> Option<usize> {
        let steep = |map: &BasicMap, column: usize, sign: i32| -> Columns {
            let is_steep = |entry: &Int| entry.signum() == sign && !entry.is_unit();
            (0..map.inequalities().len()).filter(|&index| is_steep(&map.inequalities()[index][column])).collect()
        };
        let sides = hidden.iter().flat_map(|&column| [-1, 1].map(|sign| (column, sign, steep(self, column, sign))));
        let (column, sign, indices) = sides
            .filter(|(.., indices)| indices.iter().all(|&i| sole_hidden(&self.inequalities()[i], hidden).is_some()))
            .min_by_key(|(.., indices)| indices.len())?;
        for index in indices {
            let mut bound = self.inequalities()[index].to_vec();
            bound[column] = -bound[column].abs();
            let quotient = self.greatest_value(column, bound);
            let rounded = &mut self.constraints.inequalities[index];
            rounded.fill(Int::ZERO);
            rounded[column] = Int::from(sign);
            rounded[quotient] = Int::ONE;
        }
        Some(column)
    }

    /// Where the hidden columns only ever appear in fewer combinations, changes variables to those.
    fn merge_proportional(&mut self, hidden: &[usize]) -> bool {
        let mut block = Matrix::new(hidden.len());
        for inequality in self.inequalities().rows() {
            block.push_zero().iter_mut().zip(hidden).for_each(|(entry, &column)| *entry = inequality[column].clone());
        }
        let (basis, rank) = block.split_lattice();
        if rank == hidden.len() {
            return false;
        }
        for (inequality, old) in self.constraints.inequalities.rows_mut().zip(block.rows()) {
            hidden.iter().zip(basis.rows()).for_each(|(&column, vector)| inequality[column] = row::dot(old, vector));
        }
        true
    }
}

/// The hidden column of `row`, if it has exactly one.
fn sole_hidden(row: &[Int], hidden: &[usize]) -> Option<usize> {
    let mut present = hidden.iter().copied().filter(|&column| !row[column].is_zero());
    present.next().filter(|_| present.next().is_none())
}
