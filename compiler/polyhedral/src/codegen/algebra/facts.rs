//! A growing conjunction that answers "surely" or "don't know".

use std::rc::Rc;

use smallvec::SmallVec;

use super::tableau::{Dense, FIRST_SLACK, Tableau};
use super::{Definition, Kind, Linear, Quotient, Row, Symbols, Var};
use crate::Int;
use crate::arith::gcd;

/// A larger number would soon overflow the tableau, and cost it everything else that it knows.
const MAX_MAGNITUDE: u64 = 1 << 44;

/// Constraints that are known to hold.
///
/// Equalities and congruences are solved over the integers as they arrive, so the variables that are left range over
/// a full lattice, and dividing a new inequality by the gcd of its coefficients takes every stride into account.
#[derive(Clone)]
pub(crate) struct Facts<'s> {
    symbols: &'s Symbols<'s>,
    known: Vec<Row>,
    /// The tableau's variables, from number 1 on. Those that solving brought in have no name.
    variables: SmallVec<[Option<Var>; 16]>,
    /// Solved variables with their values, to be substituted in this order.
    solved: Option<Rc<Vec<(usize, Dense)>>>,
    tableau: Tableau,
}

fn small(value: &Int) -> Option<i64> {
    value.to_i64().filter(|value| value.unsigned_abs() < MAX_MAGNITUDE)
}

fn content(expr: &[i64]) -> i64 {
    let mut common = 0;
    for &coefficient in &expr[1..] {
        if coefficient != 0 && common != 1 {
            common = gcd(coefficient, common);
        }
    }
    common
}

/// Divides by the gcd of the coefficients, rounding the constant down.
fn tighten(expr: &mut [i64]) {
    let common = content(expr);
    if common > 1 {
        expr.iter_mut().for_each(|cell| *cell = cell.div_euclid(common));
    }
}

fn substitute(expr: &mut Dense, variable: usize, value: &[i64]) -> Option<()> {
    let factor = std::mem::take(&mut expr[variable]);
    if factor != 0 {
        for (cell, other) in expr.iter_mut().zip(value) {
            *cell = cell.checked_add(other.checked_mul(factor)?).filter(|sum| sum.unsigned_abs() < MAX_MAGNITUDE)?;
        }
    }
    Some(())
}

impl<'s> Facts<'s> {
    pub(crate) fn new(symbols: &'s Symbols<'s>) -> Self {
        Facts { symbols, known: Vec::new(), variables: SmallVec::new(), solved: None, tableau: Tableau::default() }
    }

    pub(crate) fn known(&self) -> &[Row] {
        &self.known
    }

    pub(crate) fn with<'r>(&self, rows: impl IntoIterator<Item = &'r Row>) -> Self {
        let mut known = Vec::with_capacity(self.known.len() + 8);
        known.extend_from_slice(&self.known);
        let mut facts = Facts { known, ..self.scratch() };
        rows.into_iter().for_each(|row| facts.assume(row));
        facts
    }

    /// A copy for one query, which needs no list of rows.
    fn scratch(&self) -> Self {
        self.symbols.worked(self.tableau.n_rows());
        let (variables, solved) = (SmallVec::from_slice(&self.variables), self.solved.clone());
        Facts { symbols: self.symbols, known: Vec::new(), variables, solved, tableau: self.tableau.clone() }
    }

    pub(crate) fn assume(&mut self, row: &Row) {
        if self.plainly_implies(row) {
            return;
        }
        self.symbols.worked(self.tableau.n_rows());
        self.known.push(row.clone());
        match &row.kind {
            Kind::NonNegative => self.assume_non_negative(&row.expr),
            Kind::Zero => self.introduce(&row.expr).and_then(|expr| self.solve(expr)),
            Kind::MultipleOf(modulus) => self.remainder(&row.expr, modulus).and_then(|expr| self.solve(expr)),
        };
    }

    // Here and below, `None` means that a number was too large. Knowing less is always safe.
    fn assume_non_negative(&mut self, expr: &Linear) -> Option<()> {
        let mut expr = self.introduce(expr)?;
        tighten(&mut expr);
        self.tableau.add_inequality(&expr);
        Some(())
    }

    /// `expr` less an unknown multiple of `modulus`.
    fn remainder(&mut self, expr: &Linear, modulus: &Int) -> Option<Dense> {
        let (mut expr, modulus) = (self.introduce(expr)?, small(modulus)?);
        expr.iter_mut().for_each(|cell| *cell %= modulus);
        let multiple = self.number(None)?;
        self.tableau.add_variable(multiple);
        expr.push(-modulus);
        Some(expr)
    }

    fn number(&mut self, var: Option<Var>) -> Option<usize> {
        (self.variables.len() + 2 < FIRST_SLACK as usize).then(|| {
            self.variables.push(var);
            self.variables.len()
        })
    }

    fn record_solution(&mut self, variable: usize, value: Dense) {
        Rc::make_mut(self.solved.get_or_insert_default()).push((variable, value));
    }

    /// Assumes `expr = 0`. Euclid's algorithm changes variables until one has a unit coefficient.
    fn solve(&mut self, mut expr: Dense) -> Option<()> {
        let common = content(&expr);
        if common == 0 || expr[0] % common != 0 {
            if expr[0] != 0 {
                self.tableau.make_empty();
            }
            return Some(());
        }
        tighten(&mut expr);
        loop {
            let variable = (1..expr.len()).rev().filter(|&at| expr[at] != 0).min_by_key(|&at| expr[at].abs())?;
            let coefficient = expr[variable];
            let mut quotient: Dense = expr.iter().map(|cell| cell / coefficient).collect();
            if coefficient.abs() == 1 {
                self.tableau.add_equality(&expr);
            } else {
                let fresh = self.number(None)?;
                self.tableau.define_variable(fresh, &quotient);
                quotient.push(-1);
                expr.push(0);
            }
            let mut value: Dense = quotient.iter().map(|cell| -cell).collect();
            value[variable] = 0;
            let substituted = substitute(&mut expr, variable, &value);
            self.record_solution(variable, value);
            substituted?;
            if coefficient.abs() == 1 {
                return Some(());
            }
        }
    }

    fn position(&self, var: Var) -> Option<usize> {
        self.variables.iter().position(|&own| own == Some(var)).map(|index| index + 1)
    }

    /// `expr` over the unsolved variables, if all of its variables are known.
    fn dense(&self, expr: &Linear) -> Option<Dense> {
        let mut dense = Dense::from_elem(0, self.variables.len() + 1);
        dense[0] = small(&expr.constant)?;
        for (var, coefficient) in &expr.terms {
            dense[self.position(*var)?] = small(coefficient)?;
        }
        for (variable, value) in self.solved.iter().flat_map(|solved| solved.iter()) {
            substitute(&mut dense, *variable, value)?;
        }
        Some(dense)
    }

    fn introduce(&mut self, expr: &Linear) -> Option<Dense> {
        for var in expr.vars() {
            if self.position(var).is_none() {
                self.introduce_variable(var)?;
            }
        }
        self.dense(expr)
    }

    fn introduce_variable(&mut self, var: Var) -> Option<()> {
        let definition = self.symbols.definition(var);
        if let Some(Definition::Floor(numerator, denominator)) = definition.as_deref()
            && let (Some(numerator), Some(denominator)) = (self.introduce(numerator), small(denominator))
            && content(&numerator) % denominator == 0
        {
            let variable = self.number(Some(var))?;
            self.record_solution(variable, numerator.iter().map(|cell| cell.div_euclid(denominator)).collect());
            return Some(());
        }
        let variable = self.number(Some(var))?;
        self.tableau.add_variable(variable);
        for bound in self.symbols.defining_bounds(var) {
            self.assume_non_negative(&bound);
        }
        Some(())
    }

    /// Runs `query` on `expr` and a tableau that knows the definitions in it.
    fn query<T>(&self, expr: &Linear, query: impl FnOnce(&Tableau, Dense) -> Option<T>) -> Option<T> {
        self.symbols.worked(self.tableau.n_rows());
        if let Some(dense) = self.dense(expr) {
            return query(&self.tableau, dense);
        }
        let mut copy = self.scratch();
        let dense = copy.introduce(expr)?;
        query(&copy.tableau, dense)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tableau.is_empty()
    }

    pub(crate) fn plainly_implies(&self, row: &Row) -> bool {
        row.is_true() || self.known.iter().rev().any(|known| known.plainly_implies(row))
    }

    /// True only if `expr` is negative everywhere.
    pub(crate) fn excludes(&self, expr: &Linear) -> bool {
        let excluded = self.query(expr, |tableau, mut dense| {
            tighten(&mut dense);
            Some(tableau.excludes(&dense))
        });
        excluded.unwrap_or(false)
    }

    /// True only if `row` holds everywhere.
    pub(crate) fn implies(&self, row: &Row) -> bool {
        if self.plainly_implies(row) {
            return true;
        }
        let never_positive = |expr: Linear| self.excludes(&expr.plus(&Int::new(-1)));
        match &row.kind {
            Kind::NonNegative => never_positive(row.expr.clone().negated()),
            Kind::Zero => never_positive(row.expr.clone().negated()) && never_positive(row.expr.clone()),
            Kind::MultipleOf(modulus) => match self.residue(&row.expr, modulus) {
                Some(residue) => residue.is_zero(),
                None => self.symbols.negate(row).iter().all(|other| self.contradicts(other)),
            },
        }
    }

    /// True only if `row` holds nowhere.
    pub(crate) fn contradicts(&self, row: &Row) -> bool {
        if row.kind == Kind::NonNegative {
            return self.excludes(&row.expr);
        }
        let mut copy = self.scratch();
        copy.assume(row);
        copy.is_empty()
    }

    /// A value that `expr` never exceeds.
    pub(crate) fn upper_bound(&self, expr: &Linear) -> Option<Int> {
        self.query(expr, |tableau, dense| tableau.upper_bound(&dense)).map(Int::from)
    }

    /// `expr mod modulus`, if the equalities and congruences fix it.
    pub(crate) fn residue(&self, expr: &Linear, modulus: &Int) -> Option<Int> {
        let expr = expr.clone().reduced(modulus);
        if expr.is_constant() {
            return Some(expr.constant);
        }
        self.solved.as_ref()?;
        let modulus = small(modulus)?;
        self.query(&expr, |_, dense| (content(&dense) % modulus == 0).then(|| Int::from(dense[0].rem_euclid(modulus))))
    }

    /// `floor(numerator / denominator)` without rounding, if the terms that are no known multiples vary too little.
    pub(crate) fn affine_floor(&self, numerator: &Linear, denominator: &Int) -> Option<Quotient> {
        let (mut whole, mut rest) = (Linear::default(), numerator.clone());
        if let Some(residue) = self.residue(numerator, denominator) {
            return Some(Quotient::new(rest.plus(&-residue), denominator.clone()));
        }
        for (var, coefficient) in &numerator.terms {
            let term = Linear::from(*var).times(coefficient);
            if let Some(residue) = self.residue(&term, denominator) {
                whole.add_multiple(&Int::ONE, &term.plus(&-residue));
            }
        }
        rest = rest.minus(&whole);
        let window = self.upper_bound(&rest)?.div_floor(denominator) * denominator;
        let fits = self.excludes(&rest.negated().plus(&(&window - 1)));
        fits.then(|| Quotient::new(whole.plus(&window), denominator.clone()))
    }

    /// For each of `rows`, whether to keep it, such that those kept and these facts imply the others.
    /// Of rows that imply each other, the later ones stay.
    pub(crate) fn irredundant(&self, rows: &[Row]) -> Vec<bool> {
        let mut keep = vec![true; rows.len()];
        self.mark_redundant(rows, &mut keep);
        keep
    }

    /// Halving shares the work of assuming "all the other rows": n log n additions in place of n².
    fn mark_redundant(&self, rows: &[Row], keep: &mut [bool]) {
        match rows {
            [] => {}
            [only] => keep[0] = !self.implies(only),
            _ => {
                let (front, back) = rows.split_at(rows.len() / 2);
                let (keep_front, keep_back) = keep.split_at_mut(front.len());
                self.with(back).mark_redundant(front, keep_front);
                let kept = front.iter().zip(keep_front).filter_map(|(row, keep)| keep.then_some(row));
                self.with(kept).mark_redundant(back, keep_back);
            }
        }
    }

    /// Those of `rows` that [`Self::irredundant`] keeps.
    pub(crate) fn gist(&self, mut rows: Vec<Row>) -> Vec<Row> {
        rows.retain(|row| !self.plainly_implies(row));
        let mut keep = self.irredundant(&rows).into_iter();
        rows.retain(|_| keep.next() == Some(true));
        rows
    }
}
