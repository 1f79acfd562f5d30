//! Branch and bound over a [`Program`], for a row that is integral and independent of the rows before it.
//!
//! The search may miss a row, or the best one: it gives up on a branch that overflows, and on the whole after a
//! fixed number of nodes. A row that it does return has been checked against every constraint.

use super::arithmetic::{Overflow, make_primitive};
use super::graph::Row;
use super::lexmin::{Cone, Cut};
use super::program::{N_OBJECTIVES, Objective, Program};
use crate::{Budget, Result};

/// A statement whose row must vary along at least one of some directions.
pub(super) struct Progress<'a> {
    /// The statement's position in the group.
    pub position: usize,
    pub directions: &'a [Vec<i64>],
}

/// Branches nested deeper than this, per variable, are chasing an unbounded variable.
const DEPTH_PER_VARIABLE: usize = 2;

/// The best row found that meets the program, and on which each of `progress` advances.
pub(super) fn integer_row(
    program: &mut Program<'_>,
    progress: &[Progress<'_>],
    budget: &Budget,
) -> Result<Option<Vec<Row>>> {
    if let Some(values) = unit_row(program, progress, budget)? {
        return Ok(Some(program.rows(&values)));
    }
    let root = program.cone();
    let mut search = Search {
        n_fixed_cuts: program.cuts.len(),
        nodes_left: 200 + 40 * progress.len(),
        may_advance: vec![false; progress.len()],
        best: None,
        program,
        progress,
        budget,
    };
    search.explore(root)?;
    let best = search.best;
    Ok(best.map(|best| program.rows(&best.values)))
}

/// The rational optimum, multiplied up to integers. Only for a program whose solutions stay so when scaled up.
pub(super) fn scaled_row(program: &mut Program<'_>, budget: &Budget) -> Result<Option<Vec<Row>>> {
    let mut cone = program.cone();
    if !settle(program, &mut cone, budget, |_| false)? {
        return Ok(None);
    }
    let mut values = cone.point()[..program.n_variables()].to_vec();
    make_primitive(&mut values);
    Ok(Some(program.rows(&values)))
}

/// Tries the original loops, outermost first, with no shift and no allowance. Nothing is cheaper if one fits.
fn unit_row(program: &mut Program<'_>, progress: &[Progress<'_>], budget: &Budget) -> Result<Option<Vec<i64>>> {
    for level in 0..progress.first().map_or(0, |first| first.directions.len()) {
        budget.spend(program.cost_of_step())?;
        let mut point = vec![0; program.n_variables() + 1];
        point[program.n_variables()] = 1;
        for Progress { position, directions } in progress {
            point[program.positive_part(*position, leading(&directions[level]))] = 1;
        }
        if matches!(program.broken_by(&point), Ok(None)) {
            return Ok(Some(point));
        }
    }
    Ok(None)
}

fn leading(direction: &[i64]) -> usize {
    direction.iter().position(|&entry| entry != 0).unwrap_or(0)
}

/// Pivots until the apex breaks no constraint. False if there is no such point, or once `give_up` holds.
fn settle(
    program: &mut Program<'_>,
    cone: &mut Cone,
    budget: &Budget,
    give_up: impl Fn(&Cone) -> bool,
) -> Result<bool> {
    loop {
        budget.spend(program.cost_of_step())?;
        match program.broken_by(cone.point()) {
            Ok(None) => return Ok(true),
            Ok(Some(cut)) if matches!(cone.pivot(&cut), Ok(true)) && !give_up(cone) => {}
            Ok(Some(_)) | Err(Overflow) => return Ok(false),
        }
    }
}

struct Solution {
    objectives: [i64; N_OBJECTIVES],
    values: Vec<i64>,
}

impl Solution {
    /// Whether no integer point of the cone, with `surcharge` added to its objectives, is better than this.
    fn beats(&self, cone: &Cone, surcharge: [i64; N_OBJECTIVES]) -> bool {
        let denominator = i128::from(cone.denominator());
        for ((&numerator, extra), best) in cone.objectives().iter().zip(surcharge).zip(self.objectives) {
            let excess = i128::from(numerator) - i128::from(best - extra) * denominator;
            if excess != 0 {
                return excess > 0;
            }
        }
        true
    }
}

struct Search<'s, 'a> {
    program: &'s mut Program<'a>,
    progress: &'s [Progress<'s>],
    budget: &'s Budget,
    n_fixed_cuts: usize,
    nodes_left: usize,
    /// The statements known to be able to advance if the others need not.
    may_advance: Vec<bool>,
    best: Option<Solution>,
}

impl Search<'_, '_> {
    fn explore(&mut self, mut cone: Cone) -> Result<()> {
        let depth = self.program.cuts.len() - self.n_fixed_cuts;
        if self.nodes_left == 0 || depth > 16 + DEPTH_PER_VARIABLE * self.program.n_variables() {
            return Ok(());
        }
        self.nodes_left -= 1;
        let beaten = |cone: &Cone| self.best.as_ref().is_some_and(|best| best.beats(cone, [0; N_OBJECTIVES]));
        if !settle(self.program, &mut cone, self.budget, beaten)? {
            return Ok(());
        }
        // Each statement that is yet to advance will need one more coefficient. Counting on that keeps the search
        // from trying every combination of loops for statements that hardly constrain each other.
        let mut surcharge = [0; N_OBJECTIVES];
        let mut stalled = None;
        for (index, Progress { position, directions }) in self.progress.iter().enumerate() {
            if self.program.is_constant_along(cone.point(), *position, directions).unwrap_or(true) {
                stalled = stalled.or(Some(index));
                surcharge[Objective::CoefficientSizes as usize] += 1;
                surcharge[Objective::OriginalOrder as usize] += 2 * leading(&directions[0]) as i64;
            }
        }
        if self.best.as_ref().is_some_and(|best| best.beats(&cone, surcharge)) {
            return Ok(());
        }
        let denominator = cone.denominator();
        let is_fractional = |variable: &usize| cone.point()[*variable] % denominator != 0;
        // Allowances are rounded first: while the leading objective is fractional, no other can prune a branch.
        let allowance = self.program.allowances().find(is_fractional);
        if let (Some(index), None) = (stalled, allowance) {
            self.each_way_to_advance(index, |search| search.explore(cone.clone()))?;
            if self.best.is_none() && depth > 0 && self.nodes_left > 0 && !self.can_advance_alone(index)? {
                self.nodes_left = 0;
            }
            return Ok(());
        }
        if let Some(variable) = allowance.or_else(|| (0..self.program.n_variables()).find(is_fractional)) {
            let floor = cone.point()[variable] / denominator;
            for (constant, sign) in [(floor, -1), (-floor - 1, 1)] {
                self.program.cuts.push(Cut { constant, terms: vec![(variable, sign)] });
                self.explore(cone.clone())?;
                self.program.cuts.pop();
            }
            return Ok(());
        }
        let objectives = std::array::from_fn(|index| cone.objectives()[index] / denominator);
        self.best =
            Some(Solution { objectives, values: cone.point().iter().map(|value| value / denominator).collect() });
        Ok(())
    }

    /// Splits "varies along some direction" by the first such direction and the sign there.
    fn each_way_to_advance(&mut self, index: usize, mut visit: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let Progress { position, directions } = self.progress[index];
        let outer = self.program.cuts.len();
        for direction in directions {
            let mut slope = Cut::default();
            self.program.add_coefficients(&mut slope, position, direction, direction[leading(direction)].signum());
            for cut in [Cut { constant: -1, ..slope.clone() }, slope.at_most(-1)] {
                self.program.cuts.push(cut);
                visit(self)?;
                self.program.cuts.pop();
            }
            self.program.cuts.extend([slope.at_most(0), slope]);
        }
        self.program.cuts.truncate(outer);
        Ok(())
    }

    /// If not, other choices for the statements before it cannot help.
    fn can_advance_alone(&mut self, index: usize) -> Result<bool> {
        if !self.may_advance[index] {
            let branch = self.program.cuts.split_off(self.n_fixed_cuts);
            self.each_way_to_advance(index, |search| {
                if !search.may_advance[index] {
                    let mut cone = search.program.cone();
                    search.may_advance[index] = settle(search.program, &mut cone, search.budget, |_| false)?;
                }
                Ok(())
            })?;
            self.program.cuts.extend(branch);
        }
        Ok(self.may_advance[index])
    }
}
