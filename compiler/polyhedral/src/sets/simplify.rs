//! The normal form of a conjunction, reached without a solver.
//!
//! The equalities are in reduced echelon form, each solved for its last column. A division that an equality is
//! solved for appears nowhere else: that equality is a congruence. No inequality ends in a division with a unit
//! coefficient, and none is parallel to another.

use super::divs::{leans_negative, nearest_residue};
use crate::solver::{Columns, Tidied};
use crate::{BasicMap, Divs, Int, Matrix, row};

/// The constraints contradict each other.
struct Contradiction;

/// Whether a step changed something that the earlier steps must look at again.
type Changed = Result<bool, Contradiction>;

impl BasicMap {
    /// Rewrites the constraints to their normal form. This may renumber the divisions.
    pub fn simplify(&mut self) {
        if self.try_simplify().is_err() {
            self.constraints.make_contradiction();
        }
        self.divs.remove_unused(&mut self.constraints);
    }

    /// As [`BasicMap::simplify`], by value.
    #[inline]
    pub fn simplified(mut self) -> BasicMap {
        self.simplify();
        self
    }

    /// Clears from `row` the columns that the equalities are solved for. Its sign at each point stays the same.
    pub(crate) fn reduce_by_equalities(&self, row: &mut [Int]) {
        for equality in self.equalities().rows() {
            if let Some(column) = row::last_nonzero(equality).filter(|&column| column > 0) {
                row::eliminate(row, equality, column);
            }
        }
    }

    fn try_simplify(&mut self) -> Result<(), Contradiction> {
        loop {
            self.solve_for_last_columns()?;
            if !self.divs.is_empty() && self.simplify_divs()? {
                continue;
            }
            match self.constraints.tidy_inequalities() {
                Tidied::Empty => return Err(Contradiction),
                Tidied::NewEqualities => continue,
                Tidied::Done => {}
            }
            if self.divs.is_empty() || !(self.inline_unit_divs() || self.compare_with_definitions()?) {
                return Ok(());
            }
        }
    }

    fn solve_for_last_columns(&mut self) -> Result<(), Contradiction> {
        let system = &mut self.constraints;
        let mut solved = 0;
        let mut scaled = false;
        for column in (1..system.width()).rev() {
            let count = system.equalities.len();
            if solved == count {
                break;
            }
            let Some(index) = (solved..count).find(|&index| !system.equalities[index][column].is_zero()) else {
                continue;
            };
            system.equalities.swap(solved, index);
            if system.equalities[solved][column].is_negative() {
                row::negate(&mut system.equalities[solved]);
            }
            if !system.equalities[solved][column].is_one() {
                scaled = true;
                row::reduce(&mut system.equalities[solved]);
            }
            system.eliminate_with(solved, column);
            self.divs.eliminate(&system.equalities[solved], column);
            solved += 1;
        }
        let is_solvable = system.equalities.rows().skip(solved).all(|rest| rest[0].is_zero())
            && (!scaled || (0..solved).all(|index| system.reduce_equality(index)));
        system.equalities.truncate(solved);
        if is_solvable { Ok(()) } else { Err(Contradiction) }
    }

    fn simplify_divs(&mut self) -> Changed {
        let first_div = self.divs.column(0);
        let mut congruences = Columns::new();
        for index in 0..self.equalities().len() {
            match row::last_nonzero(&self.equalities()[index]) {
                Some(column) if column >= first_div => {
                    if self.make_congruence(index, column)? {
                        return Ok(true);
                    }
                    congruences.push(column);
                }
                _ => break,
            }
        }
        // The quotient of a congruence is defined by the very equality, so nothing else may rewrite it.
        Ok(self.divs.normalize(&congruences, &mut self.constraints) || self.apply_congruences(&congruences)?)
    }

    /// Turns equality `index`, which is solved for the division in `column`, into a congruence in normal form.
    fn make_congruence(&mut self, index: usize, column: usize) -> Changed {
        let div = column - self.divs.column(0);
        let equality = &self.constraints.equalities[index];
        let is_definition = equality[column] == *self.divs.denominator(div)
            && row::are_opposite(&equality[..column], self.divs.numerator(div));
        if !is_definition {
            self.divs.push_definition(div, &mut self.constraints.inequalities);
            self.constraints.inequalities.eliminate(equality, column);
        }
        let mut modulus = equality[column].clone();
        let mut multiple = row::negated(equality);
        multiple[column] = Int::ZERO;
        normalize_congruence(&mut multiple, &mut modulus)?;
        if modulus.is_one() {
            self.constraints.equalities.remove(index);
            self.divs.forget(div);
            return Ok(true);
        }
        if is_definition && multiple == self.divs.numerator(div) && modulus == *self.divs.denominator(div) {
            return Ok(false);
        }
        let equality = &mut self.constraints.equalities[index];
        equality.iter_mut().zip(&multiple).for_each(|(entry, term)| *entry = -term);
        equality[column] = modulus.clone();
        self.divs.numerators[div].clone_from_slice(&multiple);
        self.divs.denominators[div] = modulus;
        Ok(true)
    }

    /// Uses a congruence on a division whose remainder it fixes.
    fn apply_congruences(&mut self, congruences: &[usize]) -> Changed {
        let divs = &self.divs;
        for &column in congruences {
            let known = column - divs.column(0);
            for other in (0..divs.len()).filter(|&other| other != known) {
                let modulus = divs.denominator(other);
                let (numerator, multiple) = (divs.numerator(other), divs.numerator(known));
                let differs_by_constant = divs.denominator(known).is_multiple_of(modulus)
                    && numerator[1..]
                        .iter()
                        .zip(&multiple[1..])
                        .all(|(own, term)| (own - term).is_multiple_of(modulus));
                if !differs_by_constant {
                    continue;
                }
                let remainder = (&numerator[0] - &multiple[0]).mod_floor(modulus);
                if let Some(index) = congruences.iter().position(|&column| column == divs.column(other)) {
                    if !remainder.is_zero() {
                        return Err(Contradiction);
                    }
                    self.constraints.equalities.remove(index);
                    self.divs.forget(other);
                } else {
                    let mut exact = numerator.to_vec();
                    exact[0] -= remainder;
                    exact[divs.column(other)] = -modulus;
                    self.constraints.add_equality(&exact);
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `floor(f / m) + g >= 0` is `f + m * g >= 0`, and `g - floor(f / m) >= 0` is `m * g - f + m - 1 >= 0`.
    fn inline_unit_divs(&mut self) -> bool {
        let first_div = self.divs.column(0);
        let mut changed = false;
        for inequality in self.constraints.inequalities.rows_mut() {
            while let Some(div) = row::last_nonzero(&inequality[first_div..])
                && inequality[first_div + div].is_unit()
            {
                let sign = std::mem::take(&mut inequality[first_div + div]);
                row::combine(inequality, self.divs.denominator(div), &sign, self.divs.numerator(div));
                if sign.is_negative() {
                    inequality[0] += self.divs.denominator(div) - 1;
                }
                changed = true;
            }
        }
        changed
    }

    /// Settles the inequalities that bound just the remainder of a division.
    fn compare_with_definitions(&mut self) -> Changed {
        let mut equalities = Matrix::new(self.width());
        let mut is_possible = true;
        let divs = &self.divs;
        self.constraints.inequalities.retain(|inequality| {
            let Some((least, most)) = range_as_remainder(inequality, divs) else { return true };
            is_possible &= !most.is_negative();
            if most.is_zero() {
                equalities.push(inequality);
            }
            least.is_negative() && !most.is_zero()
        });
        self.constraints.equalities.append(&equalities);
        if is_possible { Ok(!equalities.is_empty()) } else { Err(Contradiction) }
    }
}

/// The range of `row`, if it is a constant plus or minus the remainder of a division.
fn range_as_remainder(row: &[Int], divs: &Divs) -> Option<(Int, Int)> {
    let div = row::last_nonzero(&row[divs.column(0)..])?;
    let (column, numerator, denominator) = (divs.column(div), divs.numerator(div), divs.denominator(div));
    if row[column].is_negation_of(denominator) && row[1..column] == numerator[1..column] {
        let least = &row[0] - &numerator[0];
        Some((least.clone(), least + denominator - 1))
    } else if row[column] == *denominator && row::are_opposite(&row[1..column], &numerator[1..column]) {
        let most = &row[0] + &numerator[0];
        Some((&most - denominator + 1, most))
    } else {
        None
    }
}

/// Rewrites `multiple = 0 (mod modulus)` with small coefficients, the last being 1 if it can be.
fn normalize_congruence(multiple: &mut [Int], modulus: &mut Int) -> Result<(), Contradiction> {
    let common = row::gcd(&multiple[1..]).gcd(modulus);
    if !multiple[0].is_multiple_of(&common) {
        return Err(Contradiction);
    }
    if !common.is_one() {
        row::divide(multiple, &common);
        *modulus = modulus.div_exact(&common);
    }
    let Some(last) = multiple[1..].iter().rfind(|entry| !entry.is_multiple_of(modulus)) else { return Ok(()) };
    if last.gcd(modulus).is_one() {
        let inverse = last.inverse_modulo(modulus);
        row::scale(multiple, &inverse);
    } else if leans_negative(multiple, modulus) {
        row::negate(multiple);
    }
    multiple[0] = multiple[0].mod_floor(modulus);
    multiple[1..].iter_mut().for_each(|entry| *entry = nearest_residue(entry, modulus));
    Ok(())
}
