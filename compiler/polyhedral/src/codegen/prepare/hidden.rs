//! Expresses a statement's dimensions and existentials in counters.
//!
//! Every step is a bijection of integer points, so no instance is lost or repeated, and nothing has to be projected
//! out exactly: what the schedule does not determine gets counters of its own.

use super::convert::hidden;
use super::levels::Pool;
use crate::codegen::algebra::{Definition, Facts, Kind, Linear, Quotient, Row, Symbols, Var};
use crate::{Int, Result};

/// Constraints and arguments over parameters and `depth` counters.
pub(super) struct Solved {
    pub rows: Vec<Row>,
    pub arguments: Vec<Quotient>,
    pub depth: usize,
}

/// Removes the hidden variables, of which the first `n_dimensions` are the statement's. `None` if `rows` contradict.
pub(super) fn solve(
    rows: Vec<Row>,
    n_dimensions: usize,
    depth: usize,
    context: &Facts,
    symbols: &Symbols,
) -> Result<Option<Solved>> {
    let arguments = hidden(n_dimensions).map(Quotient::from).collect();
    let mut system =
        System { symbols, context, rows: Vec::new(), arguments, n_hidden: n_dimensions as u32, opened: Vec::new() };
    for row in rows {
        system.add_opened(row);
    }
    loop {
        while system.use_equality() {
            symbols.pay()?;
        }
        let Some(pool) = Pool::of(std::mem::take(&mut system.rows), symbols) else { return Ok(None) };
        system.rows = pool.into_rows();
        if !system.use_equality() && !system.use_floor() {
            return Ok(Some(system.count_the_rest(depth)));
        }
    }
}

struct System<'s> {
    symbols: &'s Symbols<'s>,
    context: &'s Facts<'s>,
    rows: Vec<Row>,
    arguments: Vec<Quotient>,
    n_hidden: u32,
    /// The floor divisions that became hidden variables.
    opened: Vec<(Var, Var)>,
}

fn hidden_terms(expr: &Linear) -> impl DoubleEndedIterator<Item = &(Var, Int)> {
    expr.terms.iter().filter(|(var, _)| var.is_hidden())
}

impl System<'_> {
    fn fresh(&mut self) -> Var {
        self.n_hidden += 1;
        Var::Hidden(self.n_hidden - 1)
    }

    /// Adds `row` with a hidden variable for each floor division, so that equalities can act on those too.
    fn add_opened(&mut self, row: Row) {
        let has_floors = matches!(row.expr.vars().next_back(), Some(Var::Defined(_)));
        if row.level == 0 || !(has_floors || row.is_congruence()) {
            return self.rows.push(row);
        }
        let mut expr = self.open(&row.expr);
        let mut kind = row.kind.clone();
        if let Kind::MultipleOf(modulus) = &row.kind {
            expr.add_term(self.fresh(), -modulus);
            kind = Kind::Zero;
        }
        self.rows.push(self.symbols.row(kind, expr));
    }

    fn open(&mut self, expr: &Linear) -> Linear {
        let mut result = Linear::from(expr.constant.clone());
        for (var, coefficient) in &expr.terms {
            result.add_term(self.open_variable(*var), coefficient.clone());
        }
        result
    }

    fn open_variable(&mut self, var: Var) -> Var {
        if let Some((_, known)) = self.opened.iter().find(|(floor, _)| *floor == var) {
            return *known;
        }
        let definition = self.symbols.definition(var).filter(|_| self.symbols.var_level(var) > 0);
        let Some(Definition::Floor(numerator, denominator)) = definition.as_deref() else { return var };
        let mut remainder = self.open(numerator);
        let quotient = self.fresh();
        self.opened.push((var, quotient));
        remainder.add_term(quotient, -denominator);
        self.rows.push(self.symbols.non_negative(remainder.clone()));
        self.rows.push(self.symbols.non_negative(remainder.negated().plus(&(denominator - 1))));
        quotient
    }

    fn replace(&mut self, var: Var, value: &Quotient) {
        for row in self.rows.iter_mut().filter(|row| row.expr.coefficient(var).is_some()) {
            *row = self.symbols.replace(row, var, value);
        }
        for argument in self.arguments.iter_mut().filter(|argument| argument.numerator.coefficient(var).is_some()) {
            *argument = self.symbols.substitute_in_quotient(argument, &|other| (other == var).then_some(value));
        }
    }

    /// Makes progress on an equality with hidden variables, if there is one.
    ///
    /// The schedule's equalities come first, so that the pieces of one statement tend to get the same arguments.
    fn use_equality(&mut self) -> bool {
        let equalities = self.rows.iter().enumerate().filter(|(_, row)| row.kind == Kind::Zero);
        let choices = equalities.flat_map(|(index, row)| hidden_terms(&row.expr).rev().map(move |term| (index, term)));
        let Some((index, (var, coefficient))) = choices.min_by_key(|(_, (_, coefficient))| coefficient.abs()) else {
            return false;
        };
        let (var, coefficient, row) = (*var, coefficient.clone(), self.rows[index].clone());
        if coefficient.is_unit() || hidden_terms(&row.expr).count() == 1 {
            let value = Quotient::root(&row.expr, var);
            self.rows.remove(index);
            self.replace(var, &value);
            if !value.denominator.is_one() {
                self.rows.push(self.symbols.multiple_of(value.numerator, &value.denominator));
            }
        } else {
            // A step of Euclid's algorithm, which leaves the other coefficients smaller than this one.
            let mut sheared = Linear::from(var);
            for (other, factor) in hidden_terms(&row.expr).filter(|(other, _)| *other != var) {
                sheared.add_term(*other, -factor.div_floor(&coefficient));
            }
            self.replace(var, &sheared.into());
        }
        true
    }

    /// Replaces a hidden variable `h` by `floor(a / m)` if `a - m < m h <= a`, for an `a` with no hidden variable.
    fn use_floor(&mut self) -> bool {
        let mut floors: Vec<(Var, Quotient)> = Vec::new();
        for upper in &self.rows {
            let mut terms = hidden_terms(&upper.expr);
            if let (Some((var, coefficient)), None) = (terms.next(), terms.next())
                && self.rows.iter().filter_map(|lower| lower.room(upper)).any(|room| room < -coefficient)
            {
                floors.push((*var, Quotient::root(&upper.expr, *var)));
            }
        }
        floors.sort_by_key(|(_, floor)| self.symbols.level(&floor.numerator));
        let Some((var, floor)) = floors.first() else { return false };
        let facts = self.context.with(&self.rows);
        match floors.iter().find_map(|(var, it)| Some((*var, facts.affine_floor(&it.numerator, &it.denominator)?))) {
            Some((var, Quotient { numerator, denominator })) => {
                self.rows.push(self.symbols.zero(Linear::from(var).times(&denominator).minus(&numerator)));
            }
            None => self.replace(*var, &self.symbols.floor(floor.numerator.clone(), &floor.denominator).into()),
        }
        true
    }

    fn count_the_rest(mut self, mut depth: usize) -> Solved {
        for var in (0..self.n_hidden).map(Var::Hidden) {
            let mut exprs = self.rows.iter().map(|row| &row.expr).chain(self.arguments.iter().map(|it| &it.numerator));
            if exprs.any(|expr| expr.coefficient(var).is_some()) {
                self.replace(var, &Linear::from(Var::counter(depth)).into());
                depth += 1;
            }
        }
        Solved { rows: self.rows, arguments: self.arguments, depth }
    }
}
