//! The table of floor divisions and maxima, and substitution through it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Linear, Quotient, Var};
use crate::{Budget, Int, Result};

/// The level of whatever depends on a hidden variable.
const HIDDEN_LEVEL: usize = usize::MAX;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Floor(Linear, Int),
    Max(Vec<Linear>),
}

/// Says which variables a substitution replaces, and by what.
pub(crate) type Values<'a> = &'a dyn Fn(Var) -> Option<&'a Quotient>;

/// What all the expressions of one problem share. Equal definitions get the same variable.
pub(crate) struct Symbols<'b> {
    /// Each definition with its level. A definition uses only earlier ones.
    definitions: RefCell<Vec<(Rc<Definition>, usize)>>,
    pub budget: &'b Budget,
    unpaid_work: Cell<u64>,
}

impl<'b> Symbols<'b> {
    pub(crate) fn new(budget: &'b Budget) -> Self {
        Symbols { definitions: RefCell::default(), budget, unpaid_work: Cell::new(0) }
    }

    /// Notes work for the next [`Self::pay`], so that small queries need not return errors.
    pub(crate) fn worked(&self, units: usize) {
        self.unpaid_work.set(self.unpaid_work.get() + units as u64);
    }

    pub(crate) fn pay(&self) -> Result<()> {
        self.budget.spend(self.unpaid_work.take() + 1)
    }

    pub(crate) fn definition(&self, var: Var) -> Option<Rc<Definition>> {
        match var {
            Var::Defined(index) => Some(self.definitions.borrow()[index as usize].0.clone()),
            _ => None,
        }
    }

    /// How many loops must be open before `var` has a value.
    pub(crate) fn var_level(&self, var: Var) -> usize {
        match var {
            Var::Parameter(_) => 0,
            Var::Counter(depth) => depth as usize + 1,
            Var::Hidden(_) => HIDDEN_LEVEL,
            Var::Defined(index) => self.definitions.borrow()[index as usize].1,
        }
    }

    pub(crate) fn level(&self, expr: &Linear) -> usize {
        expr.vars().map(|var| self.var_level(var)).max().unwrap_or(0)
    }

    fn intern(&self, definition: Definition, level: usize) -> Var {
        let mut definitions = self.definitions.borrow_mut();
        self.worked(definitions.len() / 8);
        let found = definitions.iter().position(|(known, at)| *at == level && **known == definition);
        Var::Defined(found.unwrap_or_else(|| {
            definitions.push((Rc::new(definition), level));
            definitions.len() - 1
        }) as u32)
    }

    /// `floor(numerator / denominator)`, for a positive denominator.
    pub(crate) fn floor(&self, mut numerator: Linear, denominator: &Int) -> Linear {
        if denominator.is_one() {
            return numerator;
        }
        let mut whole = Linear::default();
        numerator.terms.retain(|(var, coefficient)| {
            let divides = coefficient.is_multiple_of(denominator);
            if divides {
                whole.terms.push((*var, coefficient.div_exact(denominator)));
            }
            !divides
        });
        let common = numerator.content().gcd(denominator);
        numerator.divide(&common);
        let denominator = denominator.div_exact(&common);
        if numerator.is_constant() {
            return whole.plus(&numerator.constant);
        }
        // floor(-a / m) = -floor((a + m - 1) / m)
        let sign = Int::new(if numerator.ends_negative() { -1 } else { 1 });
        if sign.is_negative() {
            numerator = numerator.negated().plus(&(&denominator - 1));
        }
        whole.constant = &sign * &numerator.constant.div_floor(&denominator);
        numerator.constant = numerator.constant.mod_floor(&denominator);
        let level = self.level(&numerator);
        whole.add_term(self.intern(Definition::Floor(numerator, denominator), level), sign);
        whole
    }

    pub(crate) fn ceil(&self, numerator: Linear, denominator: &Int) -> Linear {
        self.floor(numerator.plus(&(denominator - 1)), denominator)
    }

    /// The greatest of at least one operand.
    pub(crate) fn max(&self, operands: impl IntoIterator<Item = Linear>) -> Linear {
        let mut kept: Vec<Linear> = Vec::new();
        for operand in operands {
            match kept.iter_mut().find(|known| known.terms == operand.terms) {
                Some(known) => known.constant = operand.constant.max(known.constant.clone()),
                None => kept.push(operand),
            }
        }
        if kept.len() == 1 {
            return kept.swap_remove(0);
        }
        let level = kept.iter().map(|operand| self.level(operand)).max().unwrap_or(0);
        self.intern(Definition::Max(kept), level).into()
    }

    pub(crate) fn min(&self, operands: impl IntoIterator<Item = Linear>) -> Linear {
        self.max(operands.into_iter().map(Linear::negated)).negated()
    }

    /// Replaces variables, all at once and inside definitions too. `None` means that nothing changed.
    pub(crate) fn substitute<'v>(&self, expr: &Linear, values: Values<'v>) -> Option<Quotient> {
        let mut result: Option<Quotient> = None;
        for (position, (var, coefficient)) in expr.terms.iter().enumerate() {
            let redefined;
            let value = match values(*var) {
                Some(value) => Some(value),
                None => {
                    redefined = self.redefine(*var, values).map(Quotient::from);
                    redefined.as_ref()
                }
            };
            let Some(value) = value else {
                if let Some(sum) = &mut result {
                    sum.numerator.add_term(*var, coefficient * &sum.denominator);
                }
                continue;
            };
            let sum = result.get_or_insert_with(|| {
                Linear { terms: expr.terms[..position].iter().cloned().collect(), constant: expr.constant.clone() }
                    .into()
            });
            let factor = coefficient * &sum.denominator;
            if !value.denominator.is_one() {
                sum.numerator = std::mem::take(&mut sum.numerator).times(&value.denominator);
                sum.denominator *= &value.denominator;
            }
            sum.numerator.add_multiple(&factor, &value.numerator);
        }
        result.map(|sum| Quotient::new(sum.numerator, sum.denominator))
    }

    pub(crate) fn substitute_in_quotient<'v>(&self, quotient: &Quotient, values: Values<'v>) -> Quotient {
        match self.substitute(&quotient.numerator, values) {
            Some(new) => Quotient::new(new.numerator, new.denominator * &quotient.denominator),
            None => quotient.clone(),
        }
    }

    fn redefine<'v>(&self, var: Var, values: Values<'v>) -> Option<Linear> {
        self.worked(1);
        match &*self.definition(var)? {
            Definition::Floor(numerator, denominator) => {
                let new = self.substitute(numerator, values)?;
                Some(self.floor(new.numerator, &(new.denominator * denominator)))
            }
            Definition::Max(operands) => {
                let new: Vec<_> = operands.iter().map(|operand| self.substitute(operand, values)).collect();
                new.iter().any(Option::is_some).then(|| {
                    self.max(new.into_iter().zip(operands).map(|(new, old)| match new {
                        Some(new) => self.floor(new.numerator, &new.denominator),
                        None => old.clone(),
                    }))
                })
            }
        }
    }

    /// Expressions that are not negative, by the definition of `var`. For a floor division they are exact.
    pub(crate) fn defining_bounds(&self, var: Var) -> Vec<Linear> {
        match self.definition(var).as_deref() {
            None => Vec::new(),
            Some(Definition::Floor(numerator, denominator)) => {
                let mut remainder = numerator.clone();
                remainder.add_term(var, -denominator);
                vec![remainder.clone(), remainder.negated().plus(&(denominator - 1))]
            }
            Some(Definition::Max(operands)) => {
                operands.iter().map(|operand| Linear::from(var).minus(operand)).collect()
            }
        }
    }
}
