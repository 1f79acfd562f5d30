//! Parametric integer programming, after Feautrier: a lexicographic dual simplex with Gomory cuts, which splits
//! the parameters' domain wherever the sign of a row depends on them.
//!
//! See Feautrier, "Parametric integer programming" (1988). The tableau's constants are affine in the parameters, and
//! its point never exceeds the lexicographic minimum. A row that is surely negative is pivoted on. A row that is not
//! integral gets a cut, which may bring in a floor division as a new parameter:
//!
//! ```text
//! the least x with x >= 0 and 2x >= n    =>    0 if n <= 0, and otherwise floor((n + 1) / 2)
//! ```

use std::cmp::Ordering;

use crate::{BasicMap, Budget, Int, Matrix, Result, Simplex, row};

const DENOMINATOR: usize = 0;
/// An unknown `x` is stored as `x + M >= 0`, for an `M` that exceeds, and is a multiple of, any number met.
const BIG: usize = 1;
const FIRST_COLUMN: usize = 2;

/// The value of each unknown as a row over the context's columns, or `None` where it has no lower bound.
pub(super) type Solution = Vec<Option<Vec<Int>>>;

/// The work that parametric programming may take for each slice that would replace it.
const SLICE_COST: u64 = 5000;

pub(super) enum Outcome {
    /// What [`solve`] gives.
    Solved(Vec<(BasicMap, Solution)>),
    /// Equalities on the unknowns, of which each point meets one.
    Slices(Matrix),
}

/// Parametric programming mostly finds few regions, but on some inputs its cuts pile up divisions without an end
/// in sight. Then this cuts the problem across its thinnest constraint on the unknowns instead,
/// among those that stop before column `end`.
pub(super) fn solve_or_slice(map: &BasicMap, unknowns: &[usize], end: usize, budget: &Budget) -> Result<Outcome> {
    let mut simplex = Simplex::from_system(&map.constraints, budget)?;
    let mut slabs = Vec::new();
    let can_slice = |row: &&[Int]| row::is_zero(&row[end..]) && unknowns.iter().any(|&column| !row[column].is_zero());
    for side in map.inequalities().rows().filter(can_slice) {
        let thickness = simplex.maximize(side, budget)?.finite().and_then(|most| most.floor().to_i64());
        // A side that is zero throughout may be so because of a slice that was already taken.
        slabs.extend(thickness.filter(|&thickness| thickness > 0).map(|thickness| (thickness.unsigned_abs(), side)));
    }
    let Some((thickness, side)) = slabs.into_iter().min_by_key(|(thickness, _)| *thickness) else {
        return solve(map, unknowns, budget).map(Outcome::Solved);
    };
    let allowance = (thickness + 1).saturating_mul(SLICE_COST);
    if let Some(regions) = budget.attempt(allowance, |budget| solve(map, unknowns, budget))? {
        return Ok(Outcome::Solved(regions));
    }
    let (mut slices, mut level) = (Matrix::new(map.width()), side.to_vec());
    for _ in 0..=thickness {
        let mut slice = map.constraints.clone();
        slice.add_equality(&level);
        if !slice.into_is_empty(budget)? {
            slices.push(&level);
        }
        level[0] -= 1;
    }
    Ok(Outcome::Slices(slices))
}

/// Disjoint regions of the other columns, which together hold all values for which `map` has a point, each
/// with the lexicographic minimum of the `unknowns` there. No definition of a division may use an unknown.
fn solve(map: &BasicMap, unknowns: &[usize], budget: &Budget) -> Result<Vec<(BasicMap, Solution)>> {
    let (mut open, mut regions) = (vec![Problem::new(map, unknowns)], Vec::new());
    if map.constraints.is_empty(budget)? || open[0].context.is_empty(budget)? {
        return Ok(regions);
    }
    while let Some(mut problem) = open.pop() {
        if problem.optimize(&mut open, budget)? {
            let solution = problem.solution();
            regions.push((problem.context, solution));
        }
    }
    Ok(regions)
}

/// A row holds the denominator, the coefficients of `M` and of the columns, and then a row of the context.
/// The first rows are the unknowns; every column, read down them, is lexicographically positive.
#[derive(Clone)]
struct Problem {
    n_unknowns: usize,
    rows: Matrix,
    /// Rows whose value is known not to be negative anywhere in the context.
    satisfied: Vec<bool>,
    /// Never empty.
    context: BasicMap,
}

enum Violation {
    None,
    Everywhere(usize),
    Somewhere(usize),
}

impl Problem {
    fn new(map: &BasicMap, unknowns: &[usize]) -> Problem {
        let has_unknown = |row: &[Int]| unknowns.iter().any(|&column| !row[column].is_zero());
        let mut context = map.clone();
        context.constraints.equalities.retain(|row| !has_unknown(row));
        context.constraints.inequalities.retain(|row| !has_unknown(row));

        let tail = FIRST_COLUMN + unknowns.len();
        let mut rows = Matrix::new(tail + map.width());
        for index in 0..unknowns.len() {
            let row = rows.push_zero();
            row[DENOMINATOR] = Int::ONE;
            row[FIRST_COLUMN + index] = Int::ONE;
        }
        for constraint in map.constraints.halves().rows().filter(|row| has_unknown(row)) {
            let row = rows.push_zero();
            row[DENOMINATOR] = Int::ONE;
            row[tail..].clone_from_slice(constraint);
            for (index, &column) in unknowns.iter().enumerate() {
                row[BIG] -= &constraint[column];
                row.swap(FIRST_COLUMN + index, tail + column);
            }
        }
        Problem { n_unknowns: unknowns.len(), satisfied: vec![false; rows.len()], rows, context }
    }

    fn tail(&self) -> usize {
        FIRST_COLUMN + self.n_unknowns
    }

    fn value(&self, index: usize) -> &[Int] {
        &self.rows[index][self.tail()..]
    }

    /// Runs to an integer optimum, leaving the other side of each split in `open`. False if there is no point.
    fn optimize(&mut self, open: &mut Vec<Problem>, budget: &Budget) -> Result<bool> {
        loop {
            budget.spend_rows(self.rows.len() * self.rows.weight(), self.rows.width())?;
            self.clear_forced_columns();
            match self.find_violation(budget)? {
                Violation::Everywhere(index) => match self.entering_column(index) {
                    Some(column) => self.pivot(index, column),
                    None => return Ok(false),
                },
                Violation::Somewhere(index) => {
                    let value = self.value(index).to_vec();
                    if let Some(column) = self.entering_column(index) {
                        let mut negative = self.clone();
                        negative.context.add_inequality(&row::violated(&value));
                        negative.pivot(index, column);
                        open.push(negative);
                    }
                    self.context.add_inequality(&value);
                    self.satisfied[index] = true;
                }
                Violation::None => match (0..self.n_unknowns).find(|&index| self.is_fractional(index)) {
                    Some(index) => self.cut(index, budget)?,
                    None => return Ok(true),
                },
            }
        }
    }

    /// A row of value zero that no column raises pins at zero the columns that lower it.
    fn clear_forced_columns(&mut self) {
        for index in self.n_unknowns..self.rows.len() {
            let row = &self.rows[index];
            if !row[BIG].is_zero() || row[..self.tail()][FIRST_COLUMN..].iter().any(Int::is_positive) {
                continue;
            }
            if row::is_zero(self.value(index)) {
                for column in FIRST_COLUMN..self.tail() {
                    if self.rows[index][column].is_negative() {
                        self.rows.rows_mut().for_each(|row| row[column] = Int::ZERO);
                    }
                }
            }
        }
    }

    fn find_violation(&mut self, budget: &Budget) -> Result<Violation> {
        for index in 0..self.rows.len() {
            let (big, value) = (&self.rows[index][BIG], self.value(index));
            if self.satisfied[index] || (big.is_zero() && !row::is_zero(&value[1..])) {
                continue;
            }
            if big.is_negative() || (big.is_zero() && value[0].is_negative()) {
                return Ok(Violation::Everywhere(index));
            }
            self.satisfied[index] = true;
        }
        let mut split: Option<usize> = None;
        for index in 0..self.rows.len() {
            if self.satisfied[index] {
                continue;
            }
            if self.context.implies(self.value(index), budget)? {
                self.satisfied[index] = true;
            } else if self.context.implies(&row::violated(self.value(index)), budget)? {
                return Ok(Violation::Everywhere(index));
            } else if self.entering_column(index).is_none() {
                // This one only narrows the context, which may settle the others.
                return Ok(Violation::Somewhere(index));
            } else {
                split = split.or(Some(index));
            }
        }
        Ok(split.map_or(Violation::None, Violation::Somewhere))
    }

    /// The column that raises the row at the least lexicographic cost.
    fn entering_column(&self, index: usize) -> Option<usize> {
        let violated = &self.rows[index];
        let compare = |&first: &usize, &second: &usize| {
            let unknowns = self.rows.rows().take(self.n_unknowns);
            let mut orders =
                unknowns.map(|row| (&row[first] * &violated[second]).cmp(&(&row[second] * &violated[first])));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        };
        (FIRST_COLUMN..self.tail()).filter(|&column| violated[column].is_positive()).min_by(compare)
    }

    /// Makes row `index` the new meaning of `column`.
    fn pivot(&mut self, index: usize, column: usize) {
        let mut solved = row::negated(&self.rows[index]);
        solved[column] = self.rows[index][DENOMINATOR].clone();
        solved[DENOMINATOR] = Int::ZERO;
        let scale = self.rows[index][column].clone();
        for (row, satisfied) in self.rows.rows_mut().zip(&mut self.satisfied) {
            if !row[column].is_zero() {
                let factor = std::mem::take(&mut row[column]);
                row::combine(row, &scale, &factor, &solved);
                row::reduce(row);
                // The column was raised, or left as it was, so only rows that it lowers can turn negative.
                *satisfied &= factor.is_positive();
            }
        }
    }

    fn is_fractional(&self, index: usize) -> bool {
        !self.value(index).iter().all(|entry| entry.is_multiple_of(&self.rows[index][DENOMINATOR]))
    }

    /// For the unknown `(v + sum a * y) / d` to be an integer, `sum (a mod d) * y` must be at least `-v mod d`.
    fn cut(&mut self, index: usize, budget: &Budget) -> Result<()> {
        let (tail, denominator) = (self.tail(), self.rows[index][DENOMINATOR].clone());
        let mut shortfall: Vec<Int> = self.value(index).iter().map(|entry| (-entry).mod_floor(&denominator)).collect();
        if !row::is_zero(&shortfall[1..]) {
            let quotient = self.context.add_div(&shortfall, &denominator);
            self.rows.insert_columns(self.rows.width(), tail + self.context.width() - self.rows.width());
            shortfall.resize(self.context.width(), Int::ZERO);
            shortfall[quotient] -= &denominator;
        }
        let value = row::negated(&shortfall);
        if self.context.implies(&value, budget)? {
            row::add_multiple(&mut self.rows[index][tail..], &Int::ONE, &shortfall);
            return Ok(());
        }
        let last = self.rows.len();
        self.rows.push_zero();
        self.satisfied.push(false);
        let (cut, source) = self.rows.pair_mut(last, index);
        (FIRST_COLUMN..tail).for_each(|column| cut[column] = source[column].mod_floor(&denominator));
        cut[tail..].clone_from_slice(&value);
        cut[DENOMINATOR] = denominator;
        // The cut is never positive, so it can be pivoted on without asking where it is zero.
        if let Some(column) = self.entering_column(last) {
            self.pivot(last, column);
        }
        Ok(())
    }

    fn solution(&self) -> Solution {
        let solve = |index: usize| {
            let denominator = &self.rows[index][DENOMINATOR];
            let value = self.value(index).iter().map(|entry| entry.div_exact(denominator));
            (self.rows[index][BIG] == *denominator).then(|| value.collect())
        };
        (0..self.n_unknowns).map(solve).collect()
    }
}
