//! Turns what must hold at every iteration into tests of the parameters, which are made once.

use std::collections::BTreeSet;

use crate::polynomial::{Atom, Monomial, Polynomial, is_counter, is_parameter};
use crate::projection::{bounds, project};

/// The iterations in which a block runs.
#[derive(Clone, Default)]
pub struct Domain {
    /// Affine, and not negative.
    pub constraints: Vec<Polynomial>,
    /// Whether the block may be skipped even where the constraints hold.
    pub is_loose: bool,
    /// For each loop around the block, outermost first: the counter, and its first and last values as far as known.
    pub corners: Vec<(Atom, [Polynomial; 2])>,
}

/// A conjunction over the parameters which shows that a block runs at least once.
pub struct Witness {
    /// None is negative.
    pub constraints: Vec<Polynomial>,
    /// Whether it then runs in the first iteration of every loop around it.
    pub is_first_iteration: bool,
}

impl Witness {
    pub fn can_hold(&self) -> bool {
        self.constraints.iter().all(|constraint| constraint.as_constant().is_none_or(|value| value >= 0))
    }
}

impl Domain {
    pub fn and(&self, constraints: impl IntoIterator<Item = Polynomial>) -> Self {
        let mut narrower = self.clone();
        narrower.constraints.extend(constraints);
        narrower
    }

    pub fn loosened(&self) -> Self {
        Self { is_loose: true, ..self.clone() }
    }

    pub fn witnesses(&self) -> Vec<Witness> {
        let at_corner = |end: usize| {
            let place = |constraint: &Polynomial| {
                let corners = self.corners.iter().rev();
                corners.fold(constraint.clone(), |rest, (counter, ends)| rest.substitute(*counter, &ends[end]))
            };
            Witness { constraints: self.constraints.iter().map(place).collect(), is_first_iteration: end == 0 }
        };
        let corners = (0..2).filter(|_| !self.is_loose).map(at_corner);
        corners.filter(|witness| witness.constraints.iter().all(Polynomial::is_computable)).collect()
    }
}

#[derive(Default)]
pub struct Assumptions {
    /// Conjunctions over the parameters. If one holds, the original loops must run.
    pub violations: BTreeSet<Vec<Polynomial>>,
    /// Products of parameters that were taken to be within the limit.
    pub small: BTreeSet<Monomial>,
}

impl Assumptions {
    /// Requires that `need` be not negative anywhere in `domain`. `None` if no test could ever show it.
    pub fn require(&mut self, need: &Polynomial, domain: &[Polynomial]) -> Option<()> {
        let Some(need) = self.affine_floor(need, domain)? else { return Some(()) };
        let Some(mut violation) = project(&[domain, &[-&need + -1]].concat()) else { return Some(()) };
        if let Some(unreachable) = violation.iter().find(|each| each.constant().saturating_add(each.reach()) < 0) {
            self.small.extend(unreachable.variable_terms().map(|(monomial, _)| monomial.clone()));
            return Some(());
        }
        violation.retain(Polynomial::is_computable);
        (!violation.is_empty()).then(|| _ = self.violations.insert(violation))
    }

    /// An affine function that is nowhere above `need`, or `Some(None)` if the domain is empty.
    fn affine_floor(&mut self, need: &Polynomial, domain: &[Polynomial]) -> Option<Option<Polynomial>> {
        let mut floor = Polynomial::default();
        for (monomial, coefficient) in need.terms() {
            let term = Polynomial::term(monomial, coefficient);
            if term.is_affine() {
                floor = floor + &term;
                continue;
            }
            let (&counter, factors) = monomial.split_last().filter(|(last, _)| is_counter(**last))?;
            factors.iter().copied().all(is_parameter).then_some(())?;
            self.require(&Polynomial::term(factors, 1), domain)?;
            let Some(range) = bounds(&counter.into(), domain) else { return Some(None) };
            let (end, _) = range[usize::from(coefficient < 0)].iter().find(|(_, denominator)| *denominator == 1)?;
            floor = floor + &term.substitute(counter, end);
        }
        Some(Some(floor))
    }
}
