//! An exact, incremental simplex over the rationals.
//!
//! The tableau is in the style of Detlefs, Nelson and Saxe, "Simplify: a theorem prover for program checking" (2005):
//! it keeps one feasible point, and a new constraint pivots only until that point satisfies it. So a question about a
//! polyhedron with one more row costs a few pivots. [`Simplex`] states the invariant.

use crate::{Budget, Int, Matrix, Optimum, Rational, Result, System, row};

const DENOMINATOR: usize = 0;
const CONSTANT: usize = 1;
const FIRST_COLUMN: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Row(usize),
    Column(usize),
    /// Fixed at zero, or dropped.
    Gone,
}

#[derive(Clone, Copy, Debug)]
struct Unknown {
    place: Place,
    nonnegative: bool,
}

/// A rational polyhedron that takes constraints one at a time. Clone it to take a snapshot.
///
/// The unknowns are the variables, then one slack for each constraint. Each row gives an unknown in terms of
/// those in the columns, which are zero at the current point. That point is always feasible, and no slack's
/// row depends on a column that holds a variable. Bland's rule picks the pivots, so nothing cycles.
#[derive(Clone, Debug)]
pub(crate) struct Simplex {
    n_vars: usize,
    tableau: Matrix,
    unknowns: Vec<Unknown>,
    row_owners: Vec<usize>,
    /// Indexed like the entries of a row.
    column_owners: Vec<usize>,
    empty: bool,
}

impl Simplex {
    /// All of the space of `n_vars` variables.
    pub(crate) fn new(n_vars: usize) -> Simplex {
        Simplex::with_capacity(n_vars, 2 * n_vars)
    }

    fn with_capacity(n_vars: usize, constraints: usize) -> Simplex {
        let mut unknowns = Vec::with_capacity(n_vars + constraints + 2);
        unknowns
            .extend((0..n_vars).map(|var| Unknown { place: Place::Column(FIRST_COLUMN + var), nonnegative: false }));
        Simplex {
            n_vars,
            tableau: Matrix::with_capacity(FIRST_COLUMN + n_vars, constraints + 2),
            unknowns,
            row_owners: Vec::with_capacity(constraints + 2),
            column_owners: [usize::MAX; FIRST_COLUMN].into_iter().chain(0..n_vars).collect(),
            empty: false,
        }
    }

    /// The rational points of `system`.
    pub(crate) fn from_system(system: &System, budget: &Budget) -> Result<Simplex> {
        let mut simplex = Simplex::with_capacity(system.n_vars(), system.len());
        system.equalities.rows().try_for_each(|row| simplex.add_equality(row, budget))?;
        system.inequalities.rows().try_for_each(|row| simplex.add_inequality(row, budget))?;
        Ok(simplex)
    }

    /// Whether no rational point is left.
    pub(crate) fn is_empty(&self) -> bool {
        self.empty
    }

    /// Adds `row >= 0`.
    pub(crate) fn add_inequality(&mut self, row: &[Int], budget: &Budget) -> Result<()> {
        if self.empty {
            return Ok(());
        }
        budget.spend_rows(1, row.len())?;
        let slack = self.express(row, false);
        self.unknowns[slack].nonnegative = true;
        let last = self.tableau.len() - 1;
        match self.free_column(last) {
            Some(column) => self.pivot(last, column, budget),
            None => self.restore(slack, budget),
        }
    }

    /// Adds `row = 0`.
    pub(crate) fn add_equality(&mut self, row: &[Int], budget: &Budget) -> Result<()> {
        if self.empty {
            return Ok(());
        }
        budget.spend_rows(1, row.len())?;
        let slack = self.express(row, false);
        self.unknowns[slack].nonnegative = true;
        let last = self.tableau.len() - 1;
        if let Some(column) = self.free_column(last) {
            self.pivot(last, column, budget)?;
        } else {
            if self.tableau[last][CONSTANT].is_positive() {
                row::negate(&mut self.tableau[last][CONSTANT..]);
            }
            // This stops as soon as the slack reaches zero.
            self.restore(slack, budget)?;
            if self.empty {
                return Ok(());
            }
        }
        if let Place::Row(index) = self.unknowns[slack].place {
            match row::last_nonzero(&self.tableau[index]).filter(|&column| column >= FIRST_COLUMN) {
                Some(column) => self.pivot(index, column, budget)?,
                None => self.drop_row(index),
            }
        }
        if let Place::Column(column) = self.unknowns[slack].place {
            self.tableau.rows_mut().for_each(|row| row[column] = Int::ZERO);
            self.unknowns[slack].place = Place::Gone;
        }
        Ok(())
    }

    /// The least value of `row`. If there is one, [`Simplex::sample`] then attains it.
    pub(crate) fn minimize(&mut self, row: &[Int], budget: &Budget) -> Result<Optimum<Rational>> {
        self.optimize(row, false, budget)
    }

    /// The greatest value of `row`.
    pub(crate) fn maximize(&mut self, row: &[Int], budget: &Budget) -> Result<Optimum<Rational>> {
        let least = self.optimize(row, true, budget)?;
        Ok(least.map(|least| Rational { numerator: -least.numerator, denominator: least.denominator }))
    }

    fn optimize(&mut self, row: &[Int], negate: bool, budget: &Budget) -> Result<Optimum<Rational>> {
        if self.empty {
            return Ok(Optimum::Empty);
        }
        self.with_objective(row, negate, budget, |simplex, index| {
            let bounded = simplex.descend(index, |_| false, budget)?;
            Ok(if bounded { Optimum::Finite(simplex.value_of_row(index)) } else { Optimum::Unbounded })
        })
    }

    /// Whether `row > -1` everywhere, so that every integer point has `row >= 0`.
    pub(crate) fn implies(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        self.stays_above_minus_one(row, false, budget)
    }

    /// Whether `row < 1` everywhere, so that every integer point has `row <= 0`.
    pub(crate) fn implies_nonpositive(&mut self, row: &[Int], budget: &Budget) -> Result<bool> {
        self.stays_above_minus_one(row, true, budget)
    }

    fn stays_above_minus_one(&mut self, row: &[Int], negate: bool, budget: &Budget) -> Result<bool> {
        if self.empty {
            return Ok(true);
        }
        self.with_objective(row, negate, budget, |simplex, index| simplex.descend(index, reaches_minus_one, budget))
    }

    /// The current point. It means nothing once the polyhedron is empty.
    pub(crate) fn sample(&self) -> Vec<Rational> {
        let value = |unknown: &Unknown| match unknown.place {
            Place::Row(index) => self.value_of_row(index),
            _ => Rational::new(Int::ZERO, Int::ONE),
        };
        self.unknowns[..self.n_vars].iter().map(value).collect()
    }

    /// Drops the constraint that was added as number `constraint`, an inequality, if the others imply it:
    /// at integer points if `integral`, and otherwise at all. The polyhedron must not be empty.
    pub(crate) fn drop_if_redundant(&mut self, constraint: usize, integral: bool, budget: &Budget) -> Result<bool> {
        let slack = self.n_vars + constraint;
        if let Place::Column(column) = self.unknowns[slack].place {
            let Some(blocker) = self.blocking_row(column, -1) else { return Ok(false) };
            let step = &self.tableau[blocker];
            if if integral { step[CONSTANT] >= step[column] } else { step[CONSTANT].is_positive() } {
                return Ok(false);
            }
            self.pivot(blocker, column, budget)?;
        }
        let Place::Row(index) = self.unknowns[slack].place else { return Ok(false) };
        self.unknowns[slack].nonnegative = false;
        let too_low = |row: &[Int]| if integral { reaches_minus_one(row) } else { row[CONSTANT].is_negative() };
        let redundant = self.descend(index, too_low, budget)?;
        if redundant {
            self.drop_row(index);
        } else {
            self.unknowns[slack].nonnegative = true;
            self.restore(slack, budget)?;
        }
        Ok(redundant)
    }

    fn value_of_row(&self, index: usize) -> Rational {
        Rational::new(self.tableau[index][CONSTANT].clone(), self.tableau[index][DENOMINATOR].clone())
    }

    fn with_objective<T>(
        &mut self,
        row: &[Int],
        negate: bool,
        budget: &Budget,
        action: impl FnOnce(&mut Simplex, usize) -> Result<T>,
    ) -> Result<T> {
        budget.spend_rows(1, row.len())?;
        self.express(row, negate);
        let index = self.tableau.len() - 1;
        let outcome = action(self, index);
        self.drop_row(index);
        self.unknowns.pop();
        outcome
    }

    /// Appends a row for a new, unrestricted unknown equal to `affine`, and returns that unknown.
    fn express(&mut self, affine: &[Int], negate: bool) -> usize {
        let last = self.tableau.len();
        let fresh = self.tableau.push_zero();
        fresh[DENOMINATOR] = Int::ONE;
        fresh[CONSTANT] = affine[0].clone();
        for (coefficient, unknown) in affine[1..].iter().zip(&self.unknowns[..self.n_vars]) {
            if coefficient.is_zero() {
                continue;
            }
            match unknown.place {
                Place::Column(column) => {
                    let (head, tail) = self.tableau[last].split_at_mut(column);
                    tail[0].add_mul(coefficient, &head[DENOMINATOR]);
                }
                Place::Row(index) => {
                    let (fresh, source) = self.tableau.pair_mut(last, index);
                    let (own_factor, factor) = row::cancelling_factors(&fresh[DENOMINATOR], &source[DENOMINATOR]);
                    fresh[DENOMINATOR] *= &own_factor;
                    row::combine(&mut fresh[CONSTANT..], &own_factor, &-(factor * coefficient), &source[CONSTANT..]);
                }
                Place::Gone => {}
            }
        }
        row::reduce(&mut self.tableau[last]);
        if negate {
            row::negate(&mut self.tableau[last][CONSTANT..]);
        }
        self.row_owners.push(self.unknowns.len());
        self.unknowns.push(Unknown { place: Place::Row(last), nonnegative: false });
        self.unknowns.len() - 1
    }

    fn drop_row(&mut self, index: usize) {
        self.tableau.swap_remove(index);
        let owner = self.row_owners.swap_remove(index);
        self.unknowns[owner].place = Place::Gone;
        if let Some(&moved) = self.row_owners.get(index) {
            self.unknowns[moved].place = Place::Row(index);
        }
    }

    /// A column on which the row depends and that holds a variable, by choice with a unit coefficient.
    fn free_column(&self, index: usize) -> Option<usize> {
        let row = &self.tableau[index];
        let mut found = None;
        for column in (FIRST_COLUMN..row.len()).rev() {
            if !row[column].is_zero() && self.column_owners[column] < self.n_vars {
                if row[column].is_unit() {
                    return Some(column);
                }
                found = found.or(Some(column));
            }
        }
        found
    }

    /// The column whose increase moves the row in the direction `sign`.
    fn entering_column(&self, index: usize, sign: i32) -> Option<usize> {
        let row = &self.tableau[index];
        (FIRST_COLUMN..row.len()).filter(|&column| row[column].signum() == sign).min_by_key(|&c| self.column_owners[c])
    }

    /// The restricted row that first reaches zero as `column` moves in the direction `sign`.
    fn blocking_row(&self, column: usize, sign: i32) -> Option<usize> {
        let mut best: Option<usize> = None;
        for (index, row) in self.tableau.rows().enumerate() {
            if row[column].signum() != -sign || !self.unknowns[self.row_owners[index]].nonnegative {
                continue;
            }
            let is_sooner = |best: usize| {
                let other = &self.tableau[best];
                let order = (&row[CONSTANT] * other[column].abs()).cmp(&(&other[CONSTANT] * row[column].abs()));
                order.then(self.row_owners[index].cmp(&self.row_owners[best])).is_lt()
            };
            if best.is_none_or(is_sooner) {
                best = Some(index);
            }
        }
        best
    }

    /// Raises a negative slack to zero, or finds the polyhedron empty.
    fn restore(&mut self, slack: usize, budget: &Budget) -> Result<()> {
        while let Place::Row(index) = self.unknowns[slack].place
            && self.tableau[index][CONSTANT].is_negative()
        {
            let Some(column) = self.entering_column(index, 1) else {
                self.empty = true;
                break;
            };
            let own = &self.tableau[index];
            let blocker = self.blocking_row(column, 1).filter(|&blocker| {
                let other = &self.tableau[blocker];
                &other[CONSTANT] * &own[column] < &own[CONSTANT] * &other[column]
            });
            self.pivot(blocker.unwrap_or(index), column, budget)?;
        }
        Ok(())
    }

    /// Lowers an unrestricted row. True if it came to its minimum without ever being `too_low`.
    fn descend(&mut self, index: usize, too_low: impl Fn(&[Int]) -> bool, budget: &Budget) -> Result<bool> {
        if self.free_column(index).is_some() {
            return Ok(false);
        }
        while !too_low(&self.tableau[index]) {
            let Some(column) = self.entering_column(index, -1) else { return Ok(true) };
            let Some(blocker) = self.blocking_row(column, 1) else { break };
            self.pivot(blocker, column, budget)?;
        }
        Ok(false)
    }

    fn pivot(&mut self, index: usize, column: usize, budget: &Budget) -> Result<()> {
        // Solve `d * r = rest + a * c` for `c`.
        let solved = &mut self.tableau[index];
        solved.swap(DENOMINATOR, column);
        if solved[DENOMINATOR].is_negative() {
            solved[DENOMINATOR] *= -1;
            solved[column] *= -1;
        } else {
            row::negate(&mut solved[CONSTANT..]);
            solved[column] *= -1;
        }
        let weight = solved[DENOMINATOR].weight().max(solved[CONSTANT].weight());
        for other in 0..self.tableau.len() {
            if other == index || self.tableau[other][column].is_zero() {
                continue;
            }
            let (target, solved) = self.tableau.pair_mut(other, index);
            let factor = std::mem::take(&mut target[column]);
            target[DENOMINATOR] *= &solved[DENOMINATOR];
            row::combine(&mut target[CONSTANT..], &solved[DENOMINATOR], &factor, &solved[CONSTANT..]);
            row::reduce(target);
        }
        std::mem::swap(&mut self.row_owners[index], &mut self.column_owners[column]);
        self.unknowns[self.row_owners[index]].place = Place::Row(index);
        self.unknowns[self.column_owners[column]].place = Place::Column(column);
        budget.spend_rows(self.tableau.len() * weight, self.tableau.width())
    }
}

fn reaches_minus_one(row: &[Int]) -> bool {
    !(&row[CONSTANT] + &row[DENOMINATOR]).is_positive()
}
