//! A lexicographic dual simplex in machine integers, for problems whose constraints arrive one at a time.
//!
//! The state is a simplicial cone that contains the feasible set, and whose rays are all lexicographically
//! positive. Its apex is therefore a lower bound, and is the minimum once it breaks no constraint. Constraints are
//! not stored, so the state stays small however many there are, and a branch of a search is a cheap copy.

use super::arithmetic::{Overflow, combine, make_primitive};

/// `constant + Σ factor · variable ≥ 0`.
#[derive(Clone, Debug, Default)]
pub(super) struct Cut {
    pub constant: i64,
    pub terms: Vec<(usize, i64)>,
}

impl Cut {
    /// The value at a vector whose last entry is its denominator, which is zero for a direction.
    pub(super) fn at(&self, vector: &[i64]) -> Result<i64, Overflow> {
        let start = self.constant.checked_mul(vector[vector.len() - 1]).ok_or(Overflow)?;
        self.terms.iter().try_fold(start, |sum, &(variable, factor)| {
            factor.checked_mul(vector[variable]).and_then(|term| sum.checked_add(term)).ok_or(Overflow)
        })
    }

    /// `bound - self ≥ 0`.
    pub(super) fn at_most(&self, bound: i64) -> Cut {
        let terms = self.terms.iter().map(|&(variable, factor)| (variable, -factor)).collect();
        Cut { constant: bound - self.constant, terms }
    }
}

/// Minimises some objectives in order, and after them the variables, which are all non-negative.
#[derive(Clone)]
pub(super) struct Cone {
    /// The objectives, then the variables, then the common denominator.
    apex: Vec<i64>,
    /// One ray for each variable, laid out as the apex is.
    rays: Vec<i64>,
    n_objectives: usize,
}

impl Cone {
    /// `weights(variable, objectives)` writes the variable's non-negative weight in each objective.
    pub(super) fn new(n_objectives: usize, n_variables: usize, weights: impl Fn(usize, &mut [i64])) -> Cone {
        let width = n_objectives + n_variables + 1;
        let mut apex = vec![0; width];
        apex[width - 1] = 1;
        let mut rays = vec![0; width * n_variables];
        for (variable, ray) in rays.chunks_exact_mut(width).enumerate() {
            weights(variable, &mut ray[..n_objectives]);
            ray[n_objectives + variable] = 1;
        }
        Cone { apex, rays, n_objectives }
    }

    /// The numerators of the variables, followed by their denominator.
    pub(super) fn point(&self) -> &[i64] {
        &self.apex[self.n_objectives..]
    }

    /// The numerators of the objectives.
    pub(super) fn objectives(&self) -> &[i64] {
        &self.apex[..self.n_objectives]
    }

    pub(super) fn denominator(&self) -> i64 {
        self.apex[self.apex.len() - 1]
    }

    /// Moves the apex onto a cut that it breaks. Returns false if the cone lies wholly outside the cut.
    pub(super) fn pivot(&mut self, cut: &Cut) -> Result<bool, Overflow> {
        let (width, skip) = (self.apex.len(), self.n_objectives);
        let mut slopes = Vec::with_capacity(width);
        let mut best: Option<usize> = None;
        for (index, ray) in self.rays.chunks_exact(width).enumerate() {
            // Most rays have nothing to do with the few statements of a cut.
            let is_level = cut.terms.iter().fold(0, |any, &(variable, _)| any | ray[skip + variable]) == 0;
            let slope = if is_level { 0 } else { cut.at(&ray[skip..])? };
            slopes.push(slope);
            if slope > 0 && best.is_none_or(|best| is_cheaper(ray, slope, &self.rays[best * width..], slopes[best])) {
                best = Some(index);
            }
        }
        let Some(best) = best else { return Ok(false) };
        let (before, rest) = self.rays.split_at_mut(best * width);
        let (entering, after) = rest.split_at_mut(width);
        let others = before.chunks_exact_mut(width).zip(&slopes);
        let others = others.chain(after.chunks_exact_mut(width).zip(&slopes[best + 1..]));
        let violation = cut.at(&self.apex[skip..])?;
        for (vector, &value) in others.chain([(&mut self.apex[..], &violation)]).filter(|(_, value)| **value != 0) {
            combine(vector, slopes[best], value.checked_neg().ok_or(Overflow)?, entering)?;
            if slopes[best] != 1 {
                make_primitive(vector);
            }
        }
        Ok(true)
    }
}

/// Whether `ray / slope` is lexicographically less than `other / other_slope`.
fn is_cheaper(ray: &[i64], slope: i64, other: &[i64], other_slope: i64) -> bool {
    let scaled = |entry: &i64, factor: i64| i128::from(*entry) * i128::from(factor);
    let mut orders = ray.iter().zip(other).map(|(a, b)| scaled(a, other_slope).cmp(&scaled(b, slope)));
    orders.find(|order| order.is_ne()).is_some_and(|order| order.is_lt())
}
