//! Builds expressions and conditions, using what is known where they stand to make divisions cheap.

use super::algebra::{Definition, Facts, Kind, Linear, Quotient, Row, Symbols, Var};
use super::ast::{Comparison, Condition, Division, Expr};
use crate::{Error, Int, Result};

/// The most that is added to a dividend to make it non-negative, unless its divisor is larger. A bound such as
/// `n < 2^31` would allow more, and the sum would overflow.
const MAX_BIAS: i64 = 1 << 12;

pub(super) struct Builder<'b, 's> {
    pub facts: &'b Facts<'s>,
    pub symbols: &'s Symbols<'s>,
}

pub(super) fn word(value: &Int) -> Result<i64> {
    let fitting = value.to_i64().filter(|value| *value != i64::MIN);
    fitting.ok_or_else(|| Error::invalid(format!("the loops need the constant {value}, which does not fit 64 bits")))
}

fn sum(mut terms: Vec<(i64, Expr)>, constant: i64) -> Expr {
    if constant == 0 && matches!(terms[..], [(1, _)]) {
        return terms.swap_remove(0).1;
    }
    if let Some(positive) = terms.iter().position(|(coefficient, _)| *coefficient > 0) {
        terms[..=positive].rotate_right(1);
    }
    if terms.is_empty() { Expr::Constant(constant) } else { Expr::Sum { terms, constant } }
}

/// Joins at least one condition.
pub(super) fn all(conditions: Vec<Condition>) -> Condition {
    let mut flat = Vec::with_capacity(conditions.len());
    for condition in conditions {
        match condition {
            Condition::And(parts) => flat.extend(parts),
            other => flat.push(other),
        }
    }
    if flat.len() == 1 { flat.swap_remove(0) } else { Condition::And(flat) }
}

/// `-expr - 1`, whose remainder and that of `expr` add up to the divisor less one.
fn mirrored(expr: &Linear) -> Linear {
    expr.clone().negated().plus(&Int::new(-1))
}

/// A non-negative expression that is congruent to another, or to its mirror image.
struct Dividend {
    expr: Linear,
    is_mirrored: bool,
}

impl Builder<'_, '_> {
    pub(super) fn linear(&self, expr: &Linear) -> Result<Expr> {
        let (terms, constant) = self.terms(expr.clone(), true)?;
        Ok(sum(terms, constant))
    }

    pub(super) fn quotient(&self, quotient: &Quotient) -> Result<Expr> {
        let numerator = self.linear(&quotient.numerator)?;
        if quotient.denominator.is_one() {
            return Ok(numerator);
        }
        let denominator = word(&quotient.denominator)?;
        Ok(match numerator {
            Expr::Constant(value) => Expr::Constant(value.div_euclid(denominator)),
            numerator => Expr::Divide(Division::Exact, Box::new(numerator), denominator),
        })
    }

    /// The conjunction of at least one row.
    pub(super) fn conjunction(&self, rows: &[Row]) -> Result<Condition> {
        let mut conditions = Vec::with_capacity(rows.len());
        for (position, row) in rows.iter().enumerate() {
            match rows.iter().position(|other| row.room(other) == Some(Int::ZERO)) {
                None => conditions.push(self.condition(row)?),
                Some(other) if other > position => {
                    conditions.push(self.condition(&self.symbols.zero(row.expr.clone()))?)
                }
                Some(_) => {}
            }
        }
        Ok(all(conditions))
    }

    fn condition(&self, row: &Row) -> Result<Condition> {
        if let Kind::MultipleOf(modulus) = &row.kind {
            let remainder = Expr::Remainder(Box::new(self.linear(&row.expr)?), word(modulus)?);
            return Ok(Condition::Compare(remainder, Comparison::Equal, Expr::Constant(0)));
        }
        let (terms, constant) = self.terms(row.expr.clone(), false)?;
        let (positive, mut negative): (Vec<_>, Vec<_>) = terms.into_iter().partition(|term| term.0 > 0);
        negative.iter_mut().for_each(|term| term.0 = -term.0);
        let comparison = |inequality| if row.kind == Kind::Zero { Comparison::Equal } else { inequality };
        Ok(if positive.is_empty() {
            Condition::Compare(sum(negative, 0), comparison(Comparison::AtMost), Expr::Constant(constant))
        } else if negative.is_empty() || constant < 0 {
            Condition::Compare(sum(positive, 0), comparison(Comparison::AtLeast), sum(negative, -constant))
        } else {
            Condition::Compare(sum(positive, constant), comparison(Comparison::AtLeast), sum(negative, 0))
        })
    }

    /// With `absorb`, a quotient may take the constant into its dividend.
    fn terms(&self, mut rest: Linear, absorb: bool) -> Result<(Vec<(i64, Expr)>, i64)> {
        let mut defined = Vec::new();
        // Definitions sort last and use only earlier ones, so this ends although it adds terms.
        while let Some(definition) = rest.terms.last().and_then(|(var, _)| self.symbols.definition(*var)) {
            let Some((_, coefficient)) = rest.terms.pop() else { break };
            defined.extend(match &*definition {
                Definition::Floor(numerator, divisor) => {
                    self.floor(coefficient, numerator, divisor, &mut rest, absorb)?
                }
                Definition::Max(operands) => Some(self.extremum(coefficient, operands, &mut rest)?),
            });
        }
        let mut terms = Vec::with_capacity(rest.terms.len() + defined.len());
        for (var, coefficient) in &rest.terms {
            terms.push(match *var {
                Var::Parameter(index) => (word(coefficient)?, Expr::Parameter(index as usize)),
                Var::Counter(depth) => (word(coefficient)?, Expr::Iterator(depth as usize)),
                Var::Hidden(_) | Var::Defined(_) => unreachable!("hidden variables were solved, defined ones expanded"),
            });
        }
        terms.extend(defined.into_iter().rev());
        Ok((terms, word(&rest.constant)?))
    }

    fn extremum(&self, coefficient: Int, operands: &[Linear], rest: &mut Linear) -> Result<(i64, Expr)> {
        let sign = Int::from(coefficient.signum());
        let constant = if coefficient.is_unit() { std::mem::take(&mut rest.constant) } else { Int::ZERO };
        let operands = operands.iter().map(|operand| self.linear(&operand.clone().times(&sign).plus(&constant)));
        let operands = operands.collect::<Result<_>>()?;
        Ok((word(&coefficient.abs())?, if sign.is_positive() { Expr::Max(operands) } else { Expr::Min(operands) }))
    }

    /// Splits `coefficient * floor(numerator / divisor)` into at most one term, and a part that is added to `rest`.
    fn floor(
        &self,
        coefficient: Int,
        numerator: &Linear,
        divisor: &Int,
        rest: &mut Linear,
        absorb: bool,
    ) -> Result<Option<(i64, Expr)>> {
        if let Some(Quotient { numerator, denominator }) = self.facts.affine_floor(numerator, divisor) {
            if !coefficient.is_multiple_of(&denominator) {
                return self.divide(coefficient, Division::Exact, &numerator, &denominator).map(Some);
            }
            rest.add_multiple(&coefficient.div_exact(&denominator), &numerator);
            return Ok(None);
        }
        let dividend = self.non_negative_dividend(numerator, divisor);
        let Some(Dividend { expr: mut dividend, is_mirrored }) = dividend else {
            let (mut coefficient, mut dividend) = (coefficient, numerator.clone());
            if coefficient.is_negative() {
                (coefficient, dividend) = (-coefficient, dividend.negated().plus(&(divisor - 1)));
            }
            if absorb && coefficient.is_one() {
                dividend.constant.add_mul(&std::mem::take(&mut rest.constant), divisor);
            }
            return self.divide(coefficient, Division::Floor, &dividend, divisor).map(Some);
        };
        // floor(a / m) = -floor((-a - 1) / m) - 1
        let (coefficient, numerator) = if is_mirrored {
            rest.constant -= &coefficient;
            (-coefficient, mirrored(numerator))
        } else {
            (coefficient, numerator.clone())
        };
        let mut whole = numerator.clone().minus(&dividend);
        whole.divide(divisor);
        let mut with_quotient = rest.clone();
        with_quotient.add_multiple(&coefficient, &whole);
        if coefficient.is_multiple_of(divisor) {
            // m floor(a / m) = a - a mod m
            let multiple = coefficient.div_exact(divisor);
            rest.add_multiple(&multiple, &numerator);
            if rest.terms.len() <= with_quotient.terms.len() || !whole.is_constant() {
                let remainder = Expr::Remainder(Box::new(self.linear(&dividend)?), word(divisor)?);
                return Ok(Some((word(&-multiple)?, remainder)));
            }
        }
        *rest = with_quotient;
        if absorb && coefficient.is_unit() && (&rest.constant * &coefficient).is_positive() {
            dividend.constant.add_mul(&std::mem::take(&mut rest.constant).abs(), divisor);
        }
        self.divide(coefficient, Division::NonNegative, &dividend, divisor).map(Some)
    }

    fn divide(&self, coefficient: Int, division: Division, dividend: &Linear, divisor: &Int) -> Result<(i64, Expr)> {
        Ok((word(&coefficient)?, Expr::Divide(division, Box::new(self.linear(dividend)?), word(divisor)?)))
    }

    /// Tries `numerator` itself, then versions of it that take some or all coefficients from a known constraint.
    fn non_negative_dividend(&self, numerator: &Linear, divisor: &Int) -> Option<Dividend> {
        let mut candidates: Vec<Dividend> = Vec::new();
        for (expr, is_mirrored) in [(numerator.clone(), false), (mirrored(numerator), true)] {
            let reduced = expr.clone().reduced(divisor);
            let known = self.facts.known().iter().rev().filter(|row| row.kind == Kind::NonNegative);
            let borrowed = known.filter_map(|row| borrow_coefficients(&reduced, &row.expr, divisor));
            for expr in [expr].into_iter().chain([reduced.clone()]).chain(borrowed) {
                if !candidates.iter().any(|old| old.expr.terms == expr.terms) {
                    candidates.push(Dividend { expr, is_mirrored });
                }
            }
        }
        let own = |candidate: &Dividend| candidate.expr.terms == numerator.terms;
        let opposite = mirrored(numerator);
        candidates.sort_by_key(|candidate| (!own(candidate), candidate.expr.terms != opposite.terms));
        candidates.into_iter().find_map(|Dividend { mut expr, is_mirrored }| {
            let least = -self.facts.upper_bound(&expr.clone().negated())?;
            let residue = expr.constant.mod_floor(divisor);
            expr.constant -= &(least.div_floor(divisor) * divisor);
            // A large lower bound would give a long constant to no purpose.
            expr.constant = expr.constant.max(residue - divisor);
            (expr.constant <= MAX_BIAS || expr.constant <= divisor * 2).then_some(Dividend { expr, is_mirrored })
        })
    }
}

/// `expr` with the coefficients of `known` for the variables that `known` has, if those are congruent.
fn borrow_coefficients(expr: &Linear, known: &Linear, modulus: &Int) -> Option<Linear> {
    let congruent = |(var, theirs): &(Var, Int)| match expr.coefficient(*var) {
        Some(own) => (own - theirs).is_multiple_of(modulus),
        None => !matches!(var, Var::Defined(_)) && theirs.is_multiple_of(modulus),
    };
    known.terms.iter().all(congruent).then(|| {
        let mut result = expr.clone();
        for (var, coefficient) in &known.terms {
            result.take(*var);
            result.add_term(*var, coefficient.clone());
        }
        result
    })
}
