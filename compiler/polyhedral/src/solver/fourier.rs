//! Fourier-Motzkin elimination, and the removal of the redundant rows that it breeds.
//!
//! A variable is removed by combining each of its lower bounds with each of its upper bounds:
//!
//! ```text
//! 0 <= j, i <= j, j <= n    =>    0 <= n, i <= n
//! ```
//!
//! Over the rationals the result is exactly the projection. Over the integers it holds for every projected point, and
//! is exact if one side has only unit coefficients, as in Pugh, "The Omega test" (1991).

use std::ops::Range;

use super::{Columns, Tidied};
use crate::{Budget, Int, Result, Simplex, System, row};

/// How the inequalities bound one variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub lower: usize,
    pub upper: usize,
    steep_lower: bool,
    steep_upper: bool,
}

impl Bounds {
    /// The number of rows that elimination adds, less those that it removes.
    pub(crate) fn growth(&self) -> isize {
        (self.lower * self.upper) as isize - (self.lower + self.upper) as isize
    }

    /// Whether elimination is exact over the integers because one side has only unit coefficients.
    pub(crate) fn is_exact(&self) -> bool {
        !(self.steep_lower && self.steep_upper)
    }

    #[inline]
    pub(crate) fn count(&mut self, coefficient: &Int) {
        if coefficient.is_zero() {
        } else if coefficient.is_positive() {
            self.lower += 1;
            self.steep_lower |= !coefficient.is_unit();
        } else {
            self.upper += 1;
            self.steep_upper |= !coefficient.is_unit();
        }
    }
}

impl System {
    pub(crate) fn bounds(&self, column: usize) -> Bounds {
        let mut bounds = Bounds::default();
        self.inequalities.rows().for_each(|row| bounds.count(&row[column]));
        bounds
    }

    /// Replaces the inequalities that have `column` by the combination of each lower with each upper bound.
    pub(crate) fn combine_bounds(&mut self, column: usize, budget: &Budget) -> Result<()> {
        let rows = &mut self.inequalities;
        let (mut lower, mut upper) = (Columns::new(), Columns::new());
        let mut weight = 1;
        for (index, row) in rows.rows().enumerate().filter(|(_, row)| !row[column].is_zero()) {
            if row[column].is_positive() { &mut lower } else { &mut upper }.push(index);
            weight = weight.max(row[column].weight());
        }
        // The square stops an explosion of rows well before it fills the memory.
        let count = rows.len() + lower.len() * upper.len();
        budget.spend_rows(count.saturating_mul(weight + count / 64), rows.width())?;
        let Some((&last, others)) = upper.split_last().filter(|_| !lower.is_empty()) else {
            rows.retain(|row| row[column].is_zero());
            return Ok(());
        };
        for &low in &lower {
            for &high in others {
                let fresh = rows.len();
                rows.push_zero();
                let (target, source) = rows.pair_mut(fresh, low);
                target.clone_from_slice(source);
                let (target, pivot) = rows.pair_mut(fresh, high);
                row::eliminate(target, pivot, column);
            }
            let (target, pivot) = rows.pair_mut(low, last);
            row::eliminate(target, pivot, column);
        }
        upper.iter().rev().for_each(|&high| rows.swap_remove(high));
        Ok(())
    }

    /// Eliminates the variables of `columns`, last first, and leaves only inequalities. The columns stay, as zeros.
    ///
    /// Rows are tightened to the integers at each step, so the result holds for every integer point, and perhaps for
    /// others. False if that shows that there is none.
    pub fn project_loosely(&mut self, columns: Range<usize>, budget: &Budget) -> Result<bool> {
        self.split_equalities();
        for column in columns.rev() {
            if !self.tighten() {
                return Ok(false);
            }
            self.combine_bounds(column, budget)?;
        }
        Ok(self.tighten())
    }

    fn tighten(&mut self) -> bool {
        let is_empty = self.tidy_inequalities() == Tidied::Empty;
        self.split_equalities();
        !is_empty
    }

    fn split_equalities(&mut self) {
        if !self.equalities.is_empty() {
            self.inequalities = self.halves();
            self.equalities.truncate(0);
        }
    }

    /// Projects out the variables of `columns` over the rationals. The columns stay, filled with zeros.
    pub(crate) fn eliminate_rational(&mut self, columns: Range<usize>, budget: &Budget) -> Result<()> {
        let mut pending = Columns::new();
        for column in columns.rev() {
            let candidates = (0..self.equalities.len()).filter(|&index| !self.equalities[index][column].is_zero());
            if let Some(index) = candidates.min_by_key(|&index| self.equalities[index][column].abs()) {
                budget.spend_rows(self.len() * self.equalities[index][column].weight(), self.width())?;
                self.eliminate_with(index, column);
                self.equalities.remove(index);
                self.equalities.rows_mut().chain(self.inequalities.rows_mut()).for_each(row::reduce);
            } else {
                pending.push(column);
            }
        }
        self.equalities.retain(|row| !row::is_zero(row));
        while let Some(position) = (0..pending.len()).min_by_key(|&position| self.bounds(pending[position]).growth()) {
            let before = self.inequalities.len();
            self.combine_bounds(pending.swap_remove(position), budget)?;
            self.inequalities.rows_mut().for_each(row::reduce);
            if self.inequalities.len() > before && !pending.is_empty() {
                self.remove_redundant_rational(budget)?;
            }
        }
        self.remove_redundant_rational(budget)
    }

    /// Removes the inequalities that the others imply over the rationals. An empty system becomes `1 = 0`.
    pub(crate) fn remove_redundant_rational(&mut self, budget: &Budget) -> Result<()> {
        self.remove_redundant(0, false, budget).map(|_| ())
    }

    /// Removes the implied inequalities, but for the first `protected`. False if there is no rational point.
    pub(crate) fn remove_redundant(&mut self, protected: usize, integral: bool, budget: &Budget) -> Result<bool> {
        let mut simplex = Simplex::from_system(self, budget)?;
        if simplex.is_empty() {
            self.make_contradiction();
            return Ok(false);
        }
        // Of rows that imply each other, the one with the earliest and fewest variables should survive.
        let mut order: Columns = (protected..self.inequalities.len()).collect();
        order.sort_by_cached_key(|&index| {
            let row = &self.inequalities[index];
            (row::last_nonzero(row), row[1..].iter().filter(|entry| !entry.is_zero()).count())
        });
        let mut dropped = vec![false; self.inequalities.len()];
        for &index in order.iter().rev() {
            dropped[index] = simplex.drop_if_redundant(self.equalities.len() + index, integral, budget)?;
        }
        self.inequalities.retain_indexed(|index, _| !dropped[index]);
        Ok(true)
    }
}
