//! Floor divisions, which stand in the last columns of a set or an expression.

use crate::solver::Columns;
use crate::{Int, Matrix, System, row};

/// The definitions `floor(numerator / denominator)` of the last columns. Each uses only earlier columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Divs {
    pub(crate) numerators: Matrix,
    pub(crate) denominators: Vec<Int>,
}

/// Rows over the same columns as some [`Divs`], which must follow when those change.
pub(crate) trait DivUser {
    fn uses_column(&self, column: usize) -> bool;
    fn substitute_column(&mut self, column: usize, value: &[Int]);
    fn remove_column(&mut self, column: usize);
}

impl DivUser for System {
    fn uses_column(&self, column: usize) -> bool {
        self.uses(column)
    }

    fn substitute_column(&mut self, column: usize, value: &[Int]) {
        self.substitute(column, value);
    }

    fn remove_column(&mut self, column: usize) {
        self.remove_columns(column, 1);
    }
}

impl DivUser for Vec<Int> {
    fn uses_column(&self, column: usize) -> bool {
        !self[column].is_zero()
    }

    fn substitute_column(&mut self, column: usize, value: &[Int]) {
        row::substitute(self, column, value);
    }

    fn remove_column(&mut self, column: usize) {
        self.remove(column);
    }
}

/// The residue of `value` in `(-modulus / 2, modulus / 2]`.
pub(super) fn nearest_residue(value: &Int, modulus: &Int) -> Int {
    if value.is_zero() || value.is_one() {
        return value.clone();
    }
    let residue = value.mod_floor(modulus);
    if &residue * 2 > *modulus { residue - modulus } else { residue }
}

/// Whether the last coefficient whose residue has a sign is negative.
pub(super) fn leans_negative(numerator: &[Int], modulus: &Int) -> bool {
    let mut residues = numerator[1..].iter().rev().map(|entry| nearest_residue(entry, modulus));
    residues.find(|residue| !residue.is_zero() && residue * 2 != *modulus).is_some_and(|residue| residue.is_negative())
}

impl Divs {
    /// No divisions after `n_vars` variables.
    #[inline]
    pub fn new(n_vars: usize) -> Divs {
        Divs { numerators: Matrix::new(1 + n_vars), denominators: Vec::new() }
    }

    /// The number of divisions.
    #[inline]
    pub fn len(&self) -> usize {
        self.denominators.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.denominators.is_empty()
    }

    /// What is divided, as a row over all the columns.
    #[inline]
    pub fn numerator(&self, div: usize) -> &[Int] {
        &self.numerators[div]
    }

    /// The positive divisor.
    #[inline]
    pub fn denominator(&self, div: usize) -> &Int {
        &self.denominators[div]
    }

    /// The column that holds the quotient.
    #[inline]
    pub fn column(&self, div: usize) -> usize {
        self.width() - self.len() + div
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.numerators.width()
    }

    /// The column of this division, which is appended if it is new.
    pub(crate) fn intern(&mut self, numerator: &[Int], denominator: &Int) -> usize {
        let is_same = |div: &usize| {
            let (shared, rest) = self.numerators[*div].split_at(numerator.len());
            self.denominators[*div] == *denominator && shared == numerator && row::is_zero(rest)
        };
        if let Some(div) = (0..self.len()).find(is_same) {
            return self.column(div);
        }
        self.numerators.insert_columns(self.width(), 1);
        self.numerators.push(numerator);
        self.denominators.push(denominator.clone());
        self.width() - 1
    }

    /// Takes in the divisions of `other`, whose variable `v` is variable `vars[v]` here.
    /// Returns the column here of each of its columns.
    pub(crate) fn import(&mut self, other: &Divs, vars: impl Iterator<Item = usize>) -> Columns {
        let mut columns: Columns = std::iter::once(0).chain(vars.map(|var| var.wrapping_add(1))).collect();
        assert_eq!(columns.len(), other.column(0), "each variable needs a place");
        for div in 0..other.len() {
            let numerator = row::scattered(other.numerator(div), &columns, self.width());
            columns.push(self.intern(&numerator, other.denominator(div)));
        }
        columns
    }

    /// Appends the two inequalities that define a division.
    pub(crate) fn push_definition(&self, div: usize, inequalities: &mut Matrix) {
        let (numerator, denominator) = (self.numerator(div), self.denominator(div));
        let remainder = inequalities.push_zero();
        remainder[..numerator.len()].clone_from_slice(numerator);
        remainder[self.column(div)] = -denominator;
        let room = inequalities.push_zero();
        row::add_multiple(room, &Int::new(-1), numerator);
        room[self.column(div)] = denominator.clone();
        room[0] += denominator - 1;
    }

    /// Adds to `columns` the divisions that depend on any of them.
    pub(crate) fn add_dependents(&self, columns: &mut Columns) {
        for (div, numerator) in self.numerators.rows().enumerate() {
            if columns.iter().any(|&column| !numerator[column].is_zero()) && !columns.contains(&self.column(div)) {
                columns.push(self.column(div));
            }
        }
    }

    /// Whether `row` depends on `column`, perhaps through a division.
    pub(crate) fn row_involves(&self, row: &[Int], column: usize) -> bool {
        let mut columns = Columns::from_slice(&[column]);
        self.add_dependents(&mut columns);
        columns.iter().any(|&column| !row[column].is_zero())
    }

    /// `point`, followed by the value of each division there.
    pub(crate) fn extend_point(&self, point: &[Int]) -> Vec<Int> {
        assert_eq!(point.len() + 1, self.column(0), "the point needs a value for each variable");
        let mut extended = point.to_vec();
        for div in 0..self.len() {
            extended.push(row::evaluate(self.numerator(div), &extended).div_floor(self.denominator(div)));
        }
        extended
    }

    /// Clears `column` from the definitions with an equality that has no later column.
    #[inline]
    pub(crate) fn eliminate(&mut self, equality: &[Int], column: usize) {
        for div in 0..self.len() {
            let numerator = &mut self.numerators[div];
            if !numerator[column].is_zero() {
                let (own_factor, factor) = row::cancelling_factors(&numerator[column], &equality[column]);
                row::combine(numerator, &own_factor, &factor, equality);
                self.denominators[div] *= own_factor;
            }
        }
    }

    /// Makes a division the constant 0, which the next simplification removes.
    pub(crate) fn forget(&mut self, div: usize) {
        self.numerators[div].fill(Int::ZERO);
        self.denominators[div] = Int::ONE;
    }

    fn remove(&mut self, div: usize, user: &mut impl DivUser) {
        let column = self.column(div);
        self.numerators.remove(div);
        self.denominators.remove(div);
        self.numerators.remove_columns(column, 1);
        user.remove_column(column);
    }

    pub(crate) fn remove_unused(&mut self, user: &mut impl DivUser) {
        for div in (0..self.len()).rev() {
            if !user.uses_column(self.column(div)) && !self.numerators.uses(self.column(div)) {
                self.remove(div, user);
            }
        }
    }

    fn substitute(&mut self, div: usize, value: &[Int], user: &mut impl DivUser) {
        let column = self.column(div);
        self.numerators.substitute(column, value);
        user.substitute_column(column, value);
    }

    /// Brings each division, but for the columns `exempt`, to a normal form and merges equal ones.
    /// True if the user's rows may have changed.
    pub(crate) fn normalize(&mut self, exempt: &[usize], user: &mut impl DivUser) -> bool {
        let mut changed = false;
        let (mut div, mut removed) = (0, 0);
        while div < self.len() {
            if exempt.contains(&(self.column(div) + removed)) {
                div += 1;
                continue;
            }
            changed |= self.normalize_one(div, user);
            let is_twin = |other: &usize| {
                self.denominators[*other] == self.denominators[div] && self.numerators[*other] == self.numerators[div]
            };
            let value = match (0..div).find(is_twin) {
                _ if self.denominators[div].is_one() => self.numerators[div].to_vec(),
                Some(twin) => row::unit(self.width(), self.column(twin)),
                None => {
                    div += 1;
                    continue;
                }
            };
            self.substitute(div, &value, user);
            self.remove(div, user);
            removed += 1;
            changed = true;
        }
        changed
    }

    fn normalize_one(&mut self, div: usize, user: &mut impl DivUser) -> bool {
        let (width, column, first_div) = (self.width(), self.column(div), self.column(0));
        let mut changed = false;
        loop {
            let (numerator, denominator) = (&mut self.numerators[div], &mut self.denominators[div]);
            let common = row::gcd(&numerator[1..]).gcd(denominator);
            if !common.is_one() {
                row::divide(numerator, &common);
                *denominator = denominator.div_exact(&common);
            }
            if denominator.is_one() {
                return changed;
            }
            let flip = leans_negative(numerator, denominator);
            let is_reduced = !numerator[0].is_negative()
                && numerator[0] < *denominator
                && numerator[1..].iter().all(|entry| nearest_residue(entry, denominator) == *entry);
            if flip || !is_reduced {
                if flip {
                    // floor(f / m) = -floor((m - 1 - f) / m)
                    row::negate(numerator);
                    numerator[0] += &*denominator - 1;
                }
                let mut old_value = row::unit(width, column);
                for (index, entry) in numerator[..column].iter_mut().enumerate() {
                    let rest =
                        if index == 0 { entry.mod_floor(denominator) } else { nearest_residue(entry, denominator) };
                    old_value[index] = (&*entry - &rest).div_exact(denominator);
                    *entry = rest;
                }
                if flip {
                    row::negate(&mut old_value);
                }
                self.substitute(div, &old_value, user);
                changed = true;
            }
            // floor((floor(f / a) + g) / m) = floor((f + a * g) / (a * m))
            match row::last_nonzero(&self.numerators[div]) {
                Some(inner) if inner >= first_div && self.numerators[div][inner].is_one() => {
                    let scale = self.denominators[inner - first_div].clone();
                    let (outer, source) = self.numerators.pair_mut(div, inner - first_div);
                    outer[inner] = Int::ZERO;
                    row::combine(outer, &scale, &Int::ONE, source);
                    self.denominators[div] *= scale;
                    changed = true;
                }
                _ => return changed,
            }
        }
    }
}
