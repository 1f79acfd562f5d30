//! Inequalities, equalities and congruences in a normal form.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::symbols::Values;
use super::{Definition, Linear, Quotient, Symbols, Var};
use crate::Int;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    NonNegative,
    Zero,
    MultipleOf(Int),
}

/// What is always or never true is a constant inequality.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Constraint {
    /// A hash that parallel and opposite constraints share. It comes first so that comparisons fail early.
    direction: u64,
    /// How many loops must be open before the constraint can be tested.
    pub level: usize,
    pub kind: Kind,
    pub expr: Linear,
}

pub(crate) type Row = Rc<Constraint>;

impl Constraint {
    pub(crate) fn is_true(&self) -> bool {
        self.expr.is_constant() && !self.expr.constant.is_negative()
    }

    pub(crate) fn is_false(&self) -> bool {
        self.expr.is_constant() && self.expr.constant.is_negative()
    }

    pub(crate) fn is_congruence(&self) -> bool {
        matches!(self.kind, Kind::MultipleOf(_))
    }

    /// `Some(true)` if the terms are the same, `Some(false)` if they are each other's negation.
    pub(crate) fn alignment(&self, other: &Constraint) -> Option<bool> {
        if self.direction != other.direction || self.expr.terms.len() != other.expr.terms.len() {
            return None;
        }
        if self.expr.terms == other.expr.terms {
            return Some(true);
        }
        let mut pairs = self.expr.terms.iter().zip(&other.expr.terms);
        pairs.all(|(own, theirs)| own.0 == theirs.0 && own.1 == -&theirs.1).then_some(false)
    }

    /// The constant sum of two opposite inequalities.
    pub(crate) fn room(&self, other: &Constraint) -> Option<Int> {
        let opposite = self.alignment(other) == Some(false) && [&self.kind, &other.kind] == [&Kind::NonNegative; 2];
        opposite.then(|| &self.expr.constant + &other.expr.constant)
    }

    /// Whether `other` follows from this constraint, going by their constants alone.
    pub(crate) fn plainly_implies(&self, other: &Constraint) -> bool {
        let Some(same) = self.alignment(other) else { return false };
        let (own, theirs) = (&self.expr.constant, &other.expr.constant);
        match (&self.kind, &other.kind) {
            (Kind::NonNegative | Kind::Zero, Kind::NonNegative) if same => own <= theirs,
            (Kind::Zero, Kind::NonNegative) => !(own + theirs).is_negative(),
            (own_kind, their_kind) => same && own_kind == their_kind && own == theirs,
        }
    }
}

impl Symbols<'_> {
    pub(crate) fn non_negative(&self, expr: Linear) -> Row {
        self.row(Kind::NonNegative, expr)
    }

    pub(crate) fn zero(&self, expr: Linear) -> Row {
        self.row(Kind::Zero, expr)
    }

    pub(crate) fn multiple_of(&self, expr: Linear, modulus: &Int) -> Row {
        self.row(Kind::MultipleOf(modulus.clone()), expr)
    }

    pub(crate) fn row(&self, kind: Kind, expr: Linear) -> Row {
        self.worked(1);
        let (kind, expr) = self.normal_form(kind, expr);
        let mut hasher = FxHasher::default();
        let flipped = expr.ends_negative();
        for (var, coefficient) in &expr.terms {
            let small = coefficient.to_i64().unwrap_or(0);
            (var, if flipped { small.wrapping_neg() } else { small }).hash(&mut hasher);
        }
        Rc::new(Constraint { direction: hasher.finish(), level: self.level(&expr), kind, expr })
    }

    fn normal_form(&self, kind: Kind, mut expr: Linear) -> (Kind, Linear) {
        if let Kind::MultipleOf(modulus) = &kind {
            return normal_congruence(expr, modulus);
        }
        let is_equality = kind == Kind::Zero;
        if expr.is_constant() {
            return truth(if is_equality { expr.constant.is_zero() } else { !expr.constant.is_negative() });
        }
        let content = expr.content();
        if is_equality && !expr.constant.is_multiple_of(&content) {
            return truth(false);
        }
        expr.divide(&content);
        for (var, coefficient) in expr.terms.iter().rev() {
            let Some(definition) = self.definition(*var) else { break };
            let Definition::Floor(numerator, denominator) = &*definition else { continue };
            if coefficient.is_unit() && !is_equality {
                // floor(a / m) + r >= 0 iff a + m r >= 0, and r - floor(a / m) >= 0 iff m r + m - 1 - a >= 0.
                let mut unfolded = expr.clone();
                unfolded.take(*var);
                unfolded = unfolded.times(denominator);
                unfolded.add_multiple(coefficient, numerator);
                let slack = if coefficient.is_negative() { denominator - 1 } else { Int::ZERO };
                return self.normal_form(kind, unfolded.plus(&slack));
            }
            if coefficient.abs() == *denominator
                && let Some(normal) = remainder_test(&expr, is_equality, *var, numerator, denominator)
            {
                return normal;
            }
        }
        if is_equality && expr.ends_negative() { (kind, expr.negated()) } else { (kind, expr) }
    }

    /// Disjoint constraints of which one holds exactly where `row` does not.
    pub(crate) fn negate(&self, row: &Row) -> SmallVec<[Row; 2]> {
        let minus_one = Int::new(-1);
        let below = || self.non_negative(row.expr.clone().negated().plus(&minus_one));
        match &row.kind {
            Kind::NonNegative => smallvec![below()],
            Kind::Zero => smallvec![below(), self.non_negative(row.expr.clone().plus(&minus_one))],
            Kind::MultipleOf(modulus) => {
                let mut remainder = row.expr.clone();
                remainder.add_multiple(&-modulus, &self.floor(row.expr.clone(), modulus));
                smallvec![self.non_negative(remainder.plus(&minus_one))]
            }
        }
    }

    /// An equality as two inequalities, and anything else as it is.
    pub(crate) fn halves(&self, row: &Row) -> SmallVec<[Row; 2]> {
        match row.kind {
            Kind::Zero => smallvec![self.non_negative(row.expr.clone()), self.non_negative(row.expr.clone().negated())],
            _ => smallvec![row.clone()],
        }
    }

    pub(crate) fn substitute_in_row<'v>(&self, row: &Row, values: Values<'v>) -> Row {
        match (self.substitute(&row.expr, values), &row.kind) {
            (None, _) => row.clone(),
            (Some(new), Kind::MultipleOf(modulus)) => self.multiple_of(new.numerator, &(modulus * &new.denominator)),
            (Some(new), kind) => self.row(kind.clone(), new.numerator),
        }
    }

    pub(crate) fn replace(&self, row: &Row, var: Var, value: &Quotient) -> Row {
        self.substitute_in_row(row, &|other| (other == var).then_some(value))
    }

    /// The coefficient of the counter at `depth`, if that is the innermost one in `row` and is in no definition.
    pub(crate) fn slope<'r>(&self, row: &'r Row, depth: usize) -> Option<&'r Int> {
        let counter = Var::counter(depth);
        let plain = row.level == depth + 1 && row.expr.vars().all(|var| var <= counter || self.var_level(var) <= depth);
        row.expr.coefficient(counter).filter(|_| plain)
    }

    /// Whether `row` is an inequality or equality that a loop at `depth` can take as a bound.
    pub(crate) fn is_bound(&self, row: &Row, depth: usize) -> bool {
        !row.is_congruence() && self.slope(row, depth).is_some()
    }

    /// Whether the bound `row` limits the counter at `depth` from below.
    pub(crate) fn is_lower_bound(&self, row: &Row, depth: usize) -> bool {
        row.expr.coefficient(Var::counter(depth)).is_some_and(Int::is_positive)
    }

    /// The least or greatest value of the counter at `depth` that the inequality `bound` allows.
    pub(crate) fn limit(&self, bound: &Row, depth: usize) -> Linear {
        let Quotient { numerator, denominator } = Quotient::root(&bound.expr, Var::counter(depth));
        if self.is_lower_bound(bound, depth) {
            self.ceil(numerator, &denominator)
        } else {
            self.floor(numerator, &denominator)
        }
    }
}

fn truth(holds: bool) -> (Kind, Linear) {
    (Kind::NonNegative, Int::new(if holds { 0 } else { -1 }).into())
}

fn normal_congruence(expr: Linear, modulus: &Int) -> (Kind, Linear) {
    let mut expr = expr.reduced(modulus);
    let common = expr.content().gcd(modulus);
    let solvable = expr.constant.is_multiple_of(&common);
    if !solvable || expr.is_constant() {
        return truth(solvable);
    }
    expr.divide(&common);
    let modulus = modulus.div_exact(&common);
    if expr.ends_negative() {
        expr = expr.negated().reduced(&modulus);
    }
    (Kind::MultipleOf(modulus), expr)
}

/// Recognises a constraint on `numerator mod modulus` alone that leaves it one value, all values or none.
fn remainder_test(
    expr: &Linear,
    is_equality: bool,
    floor: Var,
    numerator: &Linear,
    modulus: &Int,
) -> Option<(Kind, Linear)> {
    // expr = rest - sign * remainder
    let mut rest = expr.clone();
    let sign = rest.take(floor).div_exact(modulus);
    rest.add_multiple(&sign, numerator);
    if !rest.is_constant() {
        return None;
    }
    let (edge, top) = (&rest.constant * &sign, modulus - 1);
    let low = if is_equality || sign.is_negative() { edge.clone().max(Int::ZERO) } else { Int::ZERO };
    let high = if is_equality || sign.is_positive() { edge.min(top.clone()) } else { top.clone() };
    if low == high {
        return Some(normal_congruence(numerator.clone().plus(&-low), modulus));
    }
    (low > high || (low.is_zero() && high == top)).then(|| truth(low < high))
}
