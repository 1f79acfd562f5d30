//! Integer emptiness, sampling and optimisation: exact eliminations first, then branch and bound.
//!
//! Equalities go by a change of variables, and then those variables that Fourier-Motzkin removes exactly and cheaply.
//! For the rest, the simplex finds a rational point, and a coordinate such as `x = 5/2` splits the problem into `x <=
//! 2` and `x >= 3`. No step gains or loses an integer solution. Branching need not end on an unbounded polyhedron, so
//! after a fixed number of nodes the search in `lattice` takes over.

use smallvec::SmallVec;

use super::{Bounds, Columns, Tidied, lattice};
use crate::{Budget, Int, Matrix, Optimum, Rational, Result, Simplex, System, row};

/// Nodes that plain branch and bound may visit before the search that always ends takes over.
const BRANCH_NODES: usize = 24;

/// The most rows that an exact elimination may add before the simplex is the better tool.
const TOLERATED_GROWTH: isize = 3;

enum Search {
    Found(Vec<Int>),
    Empty,
    GaveUp,
}

impl System {
    /// Whether there is no integer point.
    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        self.clone().into_is_empty(budget)
    }

    pub(crate) fn into_is_empty(mut self, budget: &Budget) -> Result<bool> {
        let mut nothing = Matrix::new(self.width());
        loop {
            if !self.solve_equalities(&mut nothing, budget)? {
                return Ok(true);
            }
            if self.inequalities.rows().all(|row| !row[0].is_negative()) {
                return Ok(false);
            }
            if !self.eliminate_cheaply(budget)? {
                break;
            }
        }
        let (mut columns, mut n_used) = (Columns::from_elem(0, self.width()), 0);
        for column in (1..self.width()).filter(|&column| self.inequalities.uses(column)) {
            n_used += 1;
            columns[column] = n_used;
        }
        let mut compact = System::new(n_used);
        compact.inequalities.append_scattered(&self.inequalities, &columns);
        Ok(compact.search(budget)?.is_none())
    }

    /// Eliminates some variables, where that is exact and adds few rows. False if there were none.
    fn eliminate_cheaply(&mut self, budget: &Budget) -> Result<bool> {
        let mut bounds: SmallVec<[Bounds; 24]> = SmallVec::from_elem(Bounds::default(), self.n_vars());
        for row in self.inequalities.rows() {
            bounds.iter_mut().zip(&row[1..]).for_each(|(bounds, entry)| bounds.count(entry));
        }
        let one_sided: Columns = (1..self.width())
            .filter(|column| (bounds[column - 1].lower == 0) != (bounds[column - 1].upper == 0))
            .collect();
        if !one_sided.is_empty() {
            self.inequalities.retain(|row| one_sided.iter().all(|&column| row[column].is_zero()));
            return Ok(true);
        }
        let exact = bounds.iter().enumerate().filter(|(_, bounds)| bounds.lower > 0 && bounds.is_exact());
        match exact.min_by_key(|(_, bounds)| bounds.growth()) {
            Some((var, bounds)) if bounds.growth() <= TOLERATED_GROWTH => self.combine_bounds(var + 1, budget)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Changes variables until no equality is left, and tidies. False if that shows the system empty.
    fn solve_equalities(&mut self, tracked: &mut Matrix, budget: &Budget) -> Result<bool> {
        loop {
            let weight = self.weight();
            while let Some(last) = self.equalities.len().checked_sub(1) {
                budget.spend_rows(self.len() / 2 * weight, self.width())?;
                if !self.reduce_equality(last) {
                    return Ok(false);
                }
                let unit = self.equalities[last][1..].iter().rposition(Int::is_unit).map(|var| var + 1);
                if let Some(column) = unit.or_else(|| self.isolate(last, &Columns::from_iter(1..self.width()), tracked))
                {
                    self.eliminate_with(last, column);
                    tracked.eliminate(&self.equalities[last], column);
                }
                self.equalities.truncate(last);
            }
            budget.spend_rows(self.len() * weight, self.width())?;
            match self.tidy_inequalities() {
                Tidied::NewEqualities => {}
                outcome => return Ok(outcome == Tidied::Done),
            }
        }
    }

    /// Some integer point.
    pub fn sample(&self, budget: &Budget) -> Result<Option<Vec<Int>>> {
        let mut reduced = self.clone();
        budget.spend_rows(self.width(), self.width())?;
        let mut originals = Matrix::identity(self.width());
        if !reduced.solve_equalities(&mut originals, budget)? {
            return Ok(None);
        }
        let point = reduced.search(budget)?;
        Ok(point.map(|point| originals.rows().skip(1).map(|original| row::evaluate(original, &point)).collect()))
    }

    /// Some integer point of a system without equalities.
    fn search(&self, budget: &Budget) -> Result<Option<Vec<Int>>> {
        let mut nodes = BRANCH_NODES;
        match branch(Simplex::from_system(self, budget)?, &mut nodes, budget)? {
            Search::Found(point) => Ok(Some(point)),
            Search::Empty => Ok(None),
            Search::GaveUp => lattice::search(&self.inequalities, budget),
        }
    }

    /// The least value of `objective` at an integer point.
    pub fn minimize(&self, objective: &[Int], budget: &Budget) -> Result<Optimum<Int>> {
        let mut reduced = self.clone();
        let mut tracked = Matrix::with_capacity(self.width(), 1);
        tracked.push(objective);
        if !reduced.solve_equalities(&mut tracked, budget)? {
            return Ok(Optimum::Empty);
        }
        let objective = &tracked[0];
        let mut simplex = Simplex::from_system(&reduced, budget)?;
        let mut low = match simplex.minimize(objective, budget)? {
            Optimum::Finite(least) => least.ceil(),
            // A rational polyhedron and its integer hull, if that has a point, have the same rays.
            Optimum::Unbounded if !reduced.is_empty(budget)? => return Ok(Optimum::Unbounded),
            _ => return Ok(Optimum::Empty),
        };
        if simplex.sample().iter().all(Rational::is_integer) {
            return Ok(Optimum::Finite(low));
        }
        let Some(point) = reduced.search(budget)? else { return Ok(Optimum::Empty) };
        let mut high = row::evaluate(objective, &point);
        // The answer is mostly near the rational one, so gallop up from there before halving.
        let mut step = Int::ZERO;
        while low < high {
            let limit = (&low + &step).min((&low + &high).div_floor(&Int::new(2)));
            let mut below = reduced.clone();
            let mut cap = row::negated(objective);
            cap[0] += &limit;
            below.add_inequality(&cap);
            if below.into_is_empty(budget)? {
                low = limit + 1;
            } else {
                high = limit;
            }
            step = step * 2 + 1;
        }
        Ok(Optimum::Finite(low))
    }

    /// The greatest value of `objective` at an integer point.
    pub fn maximize(&self, objective: &[Int], budget: &Budget) -> Result<Optimum<Int>> {
        Ok(self.minimize(&row::negated(objective), budget)?.map(|least| -least))
    }

    /// The lexicographically least integer point.
    pub fn lexmin(&self, budget: &Budget) -> Result<Optimum<Vec<Int>>> {
        if self.is_empty(budget)? {
            return Ok(Optimum::Empty);
        }
        let mut fixed = self.clone();
        let mut point = Vec::with_capacity(self.n_vars());
        for column in 1..self.width() {
            let least = fixed.minimize(&row::unit(self.width(), column), budget)?;
            let Optimum::Finite(least) = least else { return Ok(Optimum::Unbounded) };
            fixed.substitute(column, std::slice::from_ref(&least));
            point.push(least);
        }
        Ok(Optimum::Finite(point))
    }
}

fn branch(simplex: Simplex, nodes: &mut usize, budget: &Budget) -> Result<Search> {
    if simplex.is_empty() {
        return Ok(Search::Empty);
    }
    let point = simplex.sample();
    let Some(var) = point.iter().position(|value| !value.is_integer()) else {
        return Ok(Search::Found(point.into_iter().map(|value| value.numerator).collect()));
    };
    if *nodes == 0 {
        return Ok(Search::GaveUp);
    }
    *nodes -= 1;
    let mut above = row::unit(point.len() + 1, var + 1);
    above[0] = -point[var].ceil();
    let below = row::violated(&above);
    for (mut side, bound) in [(simplex.clone(), above), (simplex, below)] {
        side.add_inequality(&bound, budget)?;
        match branch(side, nodes, budget)? {
            Search::Empty => {}
            outcome => return Ok(outcome),
        }
    }
    Ok(Search::Empty)
}
