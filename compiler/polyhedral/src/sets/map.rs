//! A union of conjunctions in one space.

use std::ops::Range;

use super::{Parametric, aligned, same_params};
use crate::{Aff, BasicMap, Budget, Int, Optimum, Params, Result, Space, merge_params, row};

/// A Presburger relation. Its parts may overlap, and may be empty unless an operation says otherwise.
///
/// Binary operations match parameters by name, and give [`Error::Invalid`](crate::Error::Invalid) if the tuples
/// do not fit. `==` compares the representation; [`Map::is_equal`] compares the points.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Map {
    space: Space,
    parts: Vec<BasicMap>,
}

/// A [`Map`] whose space has no domain.
pub type Set = Map;

impl From<BasicMap> for Map {
    fn from(part: BasicMap) -> Map {
        Map { space: part.space.clone(), parts: if part.is_plainly_empty() { Vec::new() } else { vec![part] } }
    }
}

impl Parametric for Map {
    fn param_names(&self) -> &Params {
        &self.space.params
    }

    fn realigned(&self, params: &Params) -> Map {
        let (space, vars) = self.space.realign(params);
        self.remap(space, &vars)
    }
}

impl Map {
    /// No point of `space`.
    pub fn empty(space: Space) -> Map {
        Map { space, parts: Vec::new() }
    }

    /// Every point of `space`.
    pub fn universe(space: Space) -> Map {
        BasicMap::universe(space).into()
    }

    /// The union of `parts`, which must have the dimensions of `space`.
    pub fn from_parts(space: Space, parts: Vec<BasicMap>) -> Map {
        if parts.iter().all(|part| same_params(&part.space.params, &space.params) && part.space.has_same_tuples(&space))
            && !parts.iter().any(BasicMap::is_plainly_empty)
        {
            return Map { space, parts };
        }
        let mut map = Map::empty(space);
        parts.into_iter().for_each(|part| map.push(part));
        map
    }

    /// What the variables are.
    #[inline]
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The conjunctions.
    #[inline]
    pub fn parts(&self) -> &[BasicMap] {
        &self.parts
    }

    /// The conjunctions, by value.
    pub fn into_parts(self) -> Vec<BasicMap> {
        self.parts
    }

    /// Adds the points of `part`, which must have as many dimensions.
    pub fn push(&mut self, mut part: BasicMap) {
        if part.is_plainly_empty() {
            return;
        }
        if !same_params(&self.space.params, &part.space.params) {
            let params = merge_params(&self.space.params, &part.space.params);
            if params.len() > self.space.n_params() {
                *self = self.realigned(&params);
            }
            part = part.align_params(&params);
        }
        if !part.space.has_same_tuples(&self.space) {
            part = part.into_space(self.space.clone());
        }
        if !self.parts.contains(&part) {
            self.parts.push(part);
        }
    }

    pub(crate) fn map_parts(&self, space: Space, transform: impl Fn(&BasicMap, Space) -> BasicMap) -> Map {
        let parts = self.parts.iter().map(|part| transform(part, space.clone()));
        Map { parts: parts.filter(|part| !part.is_plainly_empty()).collect(), space }
    }

    pub(crate) fn try_map_parts(&self, mut transform: impl FnMut(&BasicMap) -> Result<BasicMap>) -> Result<Map> {
        let mut result = Map::empty(self.space.clone());
        for part in &self.parts {
            result.push(transform(part)?);
        }
        Ok(result)
    }

    /// Whether there are no parts.
    pub fn is_plainly_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether some part has no constraints.
    pub fn is_plainly_universe(&self) -> bool {
        self.parts.iter().any(BasicMap::is_plainly_universe)
    }

    /// Whether `point`, which has a value for each variable, is in some part.
    pub fn contains(&self, point: &[Int]) -> bool {
        self.parts.iter().any(|part| part.contains(point))
    }

    /// The same constraints in another space with equally many variables.
    pub fn with_space(&self, space: Space) -> Map {
        self.map_parts(space, BasicMap::with_space)
    }

    /// Applies [`BasicMap::remap`] to each part.
    pub(crate) fn remap(&self, space: Space, vars: &[usize]) -> Map {
        self.map_parts(space, |part, space| part.remap(space, vars))
    }

    /// The same points over `params`, followed by any parameters that those lack.
    pub fn align_params(&self, params: &Params) -> Map {
        self.over(params).into_owned()
    }

    /// The points where variable `var` has `value`.
    pub fn fix(&self, var: usize, value: &Int) -> Map {
        let mut equality = row::unit(var + 2, var + 1);
        equality[0] = -value;
        self.map_parts(self.space.clone(), |part, _| {
            let mut fixed = part.clone();
            fixed.add_equality(&equality);
            fixed.simplified()
        })
    }

    /// The points of either.
    pub fn union(&self, other: &Map) -> Result<Map> {
        self.space.require_same_tuples(&other.space)?;
        let (left, right) = aligned(self, other);
        let mut both = left.into_owned();
        right.parts.iter().for_each(|part| both.push(part.clone()));
        Ok(both)
    }

    /// The points of both. Either may constrain just the parameters.
    pub fn intersect(&self, other: &Map, budget: &Budget) -> Result<Map> {
        let fits = self.space.is_params() || other.space.is_params() || self.space.has_same_tuples(&other.space);
        self.space.require(fits, &other.space)?;
        let (left, right) = aligned(self, other);
        let mut both = Map::empty(if left.space.is_params() { &right.space } else { &left.space }.clone());
        let may_grow = left.parts.len() * right.parts.len() > 1;
        for first in &left.parts {
            for second in &right.parts {
                budget
                    .spend_rows(first.constraints.len() + second.constraints.len() + both.parts.len(), first.width())?;
                let part = first.intersect(second);
                if !may_grow || !part.is_empty(budget)? {
                    both.push(part);
                }
            }
        }
        Ok(both)
    }

    /// The points whose parameters are allowed by `allowed`.
    pub fn intersect_params(&self, allowed: &Set, budget: &Budget) -> Result<Map> {
        if allowed.space.is_params() {
            self.intersect(allowed, budget)
        } else {
            self.intersect(&allowed.params(budget)?, budget)
        }
    }

    /// Applies [`BasicMap::project_onto`] to each part.
    pub fn project_onto(&self, space: Space, keep: &[usize], budget: &Budget) -> Result<Map> {
        let mut projection = Map::empty(space);
        self.parts.iter().try_for_each(|part| part.clone().project_into(keep, &mut projection, budget))?;
        Ok(projection)
    }

    /// Applies [`BasicMap::eliminate`] to each part.
    pub fn eliminate(&self, vars: Range<usize>, budget: &Budget) -> Result<Map> {
        let mut result = Map::empty(self.space.clone());
        for part in &self.parts {
            part.eliminate(vars.clone(), budget)?.parts.into_iter().for_each(|part| result.push(part));
        }
        Ok(result)
    }

    /// A superset without divisions.
    pub fn remove_divs(&self, budget: &Budget) -> Result<Map> {
        self.try_map_parts(|part| part.remove_divs(budget))
    }

    /// The same points, without the parts that have none.
    pub fn remove_empty(&self, budget: &Budget) -> Result<Map> {
        let mut inhabited = Map::empty(self.space.clone());
        for part in &self.parts {
            if !part.is_empty(budget)? {
                inhabited.parts.push(part.clone());
            }
        }
        Ok(inhabited)
    }

    /// Whether there is no point, for any value of the parameters.
    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        for part in &self.parts {
            if !part.is_empty(budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether no point is in both.
    pub fn is_disjoint(&self, other: &Map, budget: &Budget) -> Result<bool> {
        self.intersect(other, budget)?.is_empty(budget)
    }

    /// A value for each variable at some point.
    pub fn sample(&self, budget: &Budget) -> Result<Option<Vec<Int>>> {
        self.parts.iter().find_map(|part| part.sample(budget).transpose()).transpose()
    }

    /// The least value of `objective`, rounded down, over all points and values of the parameters.
    pub fn minimize(&self, objective: &Aff, budget: &Budget) -> Result<Optimum<Int>> {
        let (map, objective) = aligned(self, objective);
        let fits = objective.space().is_params() || objective.space().n_vars() == map.space.n_vars();
        map.space.require(fits, objective.space())?;
        let mut least: Option<Int> = None;
        for part in &map.parts {
            let mut part = part.clone();
            let row = part.import_aff(&objective);
            match part.minimize(&row, budget)? {
                Optimum::Unbounded => return Ok(Optimum::Unbounded),
                own => least = least.into_iter().chain(own.finite()).min(),
            }
        }
        Ok(least.map_or(Optimum::Empty, |least| Optimum::Finite(least.div_floor(objective.denominator()))))
    }

    /// The greatest value of `objective`, rounded up, over all points and values of the parameters.
    pub fn maximize(&self, objective: &Aff, budget: &Budget) -> Result<Optimum<Int>> {
        Ok(self.minimize(&objective.neg(), budget)?.map(|least| -least))
    }
}
