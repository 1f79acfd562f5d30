//! Maps in several spaces at once.

use super::{Parametric, aligned, same_params};
use crate::{Budget, Map, Params, Result, Set, Space, Tuple, merge_params};

/// At most one [`Map`] for each pair of tuples, in the order of insertion, all over the same parameters.
///
/// Each operation applies that of [`Map`] wherever the tuples fit, and ignores the other spaces.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct UnionMap {
    params: Params,
    maps: Vec<Map>,
}

/// A [`UnionMap`] of sets.
pub type UnionSet = UnionMap;

impl From<Map> for UnionMap {
    fn from(map: Map) -> UnionMap {
        UnionMap::from_iter([map])
    }
}

impl FromIterator<Map> for UnionMap {
    fn from_iter<I: IntoIterator<Item = Map>>(maps: I) -> UnionMap {
        let mut union = UnionMap::default();
        maps.into_iter().for_each(|map| union.add(map));
        union
    }
}

impl Parametric for UnionMap {
    fn param_names(&self) -> &Params {
        &self.params
    }

    fn realigned(&self, params: &Params) -> UnionMap {
        let params = merge_params(params, &self.params);
        UnionMap { maps: self.maps.iter().map(|map| map.realigned(&params)).collect(), params }
    }
}

impl UnionMap {
    /// No points at all.
    pub fn empty(params: Params) -> UnionMap {
        UnionMap { params, maps: Vec::new() }
    }

    /// The names of the parameters.
    pub fn parameters(&self) -> &Params {
        &self.params
    }

    /// The maps, of which none is plainly empty.
    pub fn maps(&self) -> &[Map] {
        &self.maps
    }

    /// The maps, by value.
    pub fn into_maps(self) -> Vec<Map> {
        self.maps
    }

    /// Adds the points of `map`.
    pub fn add(&mut self, mut map: Map) {
        if self.maps.is_empty() && self.params.is_empty() {
            self.params = map.space().params.clone();
        } else if !same_params(&self.params, &map.space().params) {
            let params = merge_params(&self.params, &map.space().params);
            if params.len() > self.params.len() {
                *self = self.realigned(&params);
            }
            map = map.align_params(&params);
        }
        if map.is_plainly_empty() {
            return;
        }
        match self.maps.iter_mut().find(|own| own.space().has_same_tuples(map.space())) {
            Some(own) => map.into_parts().into_iter().for_each(|part| own.push(part)),
            None => self.maps.push(map),
        }
    }

    /// The map with these tuples; a set has no `domain`.
    pub fn get(&self, domain: Option<&Tuple>, range: &Tuple) -> Option<&Map> {
        self.maps.iter().find(|map| map.space().range.as_ref() == Some(range) && map.space().domain.as_ref() == domain)
    }

    fn like(&self, space: &Space) -> Option<&Map> {
        self.maps.iter().find(|map| map.space().has_same_tuples(space))
    }

    /// The same points over `params`, followed by any parameters that those lack.
    pub fn align_params(&self, params: &Params) -> UnionMap {
        self.over(params).into_owned()
    }

    /// Whether there are no maps.
    pub fn is_plainly_empty(&self) -> bool {
        self.maps.is_empty()
    }

    fn each(&self, transform: impl Fn(&Map) -> Option<Map>) -> UnionMap {
        let mut result = UnionMap::empty(self.params.clone());
        self.maps.iter().filter_map(transform).for_each(|map| result.add(map));
        result
    }

    /// The union of what `transform` gives for each map.
    pub(crate) fn try_map(&self, mut transform: impl FnMut(&Map) -> Result<Map>) -> Result<UnionMap> {
        self.try_each(|map| Some(transform(map)))
    }

    fn try_each(&self, transform: impl FnMut(&Map) -> Option<Result<Map>>) -> Result<UnionMap> {
        let mut result = UnionMap::empty(self.params.clone());
        for map in self.maps.iter().filter_map(transform) {
            result.add(map?);
        }
        Ok(result)
    }

    fn each_pair(
        &self,
        other: &UnionMap,
        fits: impl Fn(&Space, &Space) -> bool,
        operation: fn(&Map, &Map, &Budget) -> Result<Map>,
        budget: &Budget,
    ) -> Result<UnionMap> {
        let (left, right) = aligned(self, other);
        let mut result = UnionMap::empty(left.params.clone());
        for first in &left.maps {
            budget.spend(right.maps.len() as u64 / 8)?;
            for second in right.maps.iter().filter(|second| fits(first.space(), second.space())) {
                result.add(operation(first, second, budget)?);
            }
        }
        Ok(result)
    }

    /// The points of either.
    pub fn union(&self, other: &UnionMap) -> UnionMap {
        let (left, right) = aligned(self, other);
        let mut both = left.into_owned();
        right.maps.iter().for_each(|map| both.add(map.clone()));
        both
    }

    /// The inverse relation.
    pub fn reverse(&self) -> UnionMap {
        self.each(|map| Some(map.reverse()))
    }

    /// The set of the pairs.
    pub fn wrap(&self) -> UnionSet {
        self.each(|map| Some(map.wrap()))
    }

    /// The maps whose pairs these sets hold.
    pub fn unwrap(&self) -> UnionMap {
        self.each(|set| set.unwrap().ok())
    }

    /// All of each space.
    pub fn universe(&self) -> UnionMap {
        self.each(|map| Some(Map::universe(map.space().clone())))
    }

    /// Each point of these sets to itself.
    pub fn identity(&self) -> UnionMap {
        self.each(|set| set.space().is_set().then(|| set.range_map()))
    }

    /// Each wrapped pair to its first point.
    pub fn domain_map(&self) -> UnionMap {
        self.each(|map| map.space().is_map().then(|| map.domain_map()))
    }

    /// Each wrapped pair to its second point.
    pub fn range_map(&self) -> UnionMap {
        self.each(|map| map.space().is_map().then(|| map.range_map()))
    }

    /// The points of both.
    pub fn intersect(&self, other: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        let fits = |own: &Space, other: &Space| own.has_same_tuples(other) || own.is_params() || other.is_params();
        self.each_pair(other, fits, Map::intersect, budget)
    }

    /// The pairs that start in `set`.
    pub fn intersect_domain(&self, set: &UnionSet, budget: &Budget) -> Result<UnionMap> {
        let fits = |own: &Space, set: &Space| set.is_params() || (set.is_set() && own.domain == set.range);
        self.each_pair(set, fits, Map::intersect_domain, budget)
    }

    /// The pairs that end in `set`.
    pub fn intersect_range(&self, set: &UnionSet, budget: &Budget) -> Result<UnionMap> {
        let fits = |own: &Space, set: &Space| set.is_params() || (set.is_set() && own.range == set.range);
        self.each_pair(set, fits, Map::intersect_range, budget)
    }

    /// The points whose parameters are allowed by `allowed`.
    pub fn intersect_params(&self, allowed: &Set, budget: &Budget) -> Result<UnionMap> {
        let (union, allowed) = aligned(self, allowed);
        union.try_map(|map| map.intersect_params(&allowed, budget))
    }

    /// The points that are not in `other`.
    pub fn subtract(&self, other: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        let (left, right) = aligned(self, other);
        left.try_map(|map| right.like(map.space()).map_or_else(|| Ok(map.clone()), |other| map.subtract(other, budget)))
    }

    /// The pairs that do not start in `set`.
    pub fn subtract_domain(&self, set: &UnionSet, budget: &Budget) -> Result<UnionMap> {
        self.subtract(&self.universe().intersect_domain(set, budget)?, budget)
    }

    /// This map, then `next`.
    pub fn apply_range(&self, next: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(next, |own, next| next.is_map() && own.range == next.domain, Map::apply_range, budget)
    }

    /// This map, with `change` applied to its domain.
    pub fn apply_domain(&self, change: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(change, |own, change| change.is_map() && own.domain == change.domain, Map::apply_domain, budget)
    }

    /// The image of this set under `map`.
    pub fn apply(&self, map: &UnionMap, budget: &Budget) -> Result<UnionSet> {
        self.apply_range(map, budget)
    }

    /// Each point of `domain` to each point of `range`.
    pub fn from_domain_and_range(domain: &UnionSet, range: &UnionSet, budget: &Budget) -> Result<UnionMap> {
        domain.each_pair(range, |from, to| from.is_set() && to.is_set(), Map::from_domain_and_range, budget)
    }

    /// The points that have an image.
    pub fn domain(&self, budget: &Budget) -> Result<UnionSet> {
        self.try_map(|map| map.domain(budget))
    }

    /// The images.
    pub fn range(&self, budget: &Budget) -> Result<UnionSet> {
        self.try_map(|map| map.range(budget))
    }

    /// The values of the parameters for which there is a point.
    pub fn params(&self, budget: &Budget) -> Result<Set> {
        let allowed = self.try_map(|map| map.params(budget))?.maps.pop();
        Ok(allowed.unwrap_or_else(|| Set::empty(Space::parameters(self.params.clone()))))
    }

    /// The differences between an image and its origin, where both are in one space.
    pub fn deltas(&self, budget: &Budget) -> Result<UnionSet> {
        self.try_each(|map| {
            (map.space().is_map() && map.space().domain == map.space().range).then(|| map.deltas(budget))
        })
    }

    /// See [`Map::product`].
    pub fn product(&self, other: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(other, |own, other| own.is_map() == other.is_map(), Map::product, budget)
    }

    /// See [`Map::range_product`].
    pub fn range_product(&self, other: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(other, |own, other| own.domain == other.domain, Map::range_product, budget)
    }

    /// See [`Map::flat_range_product`].
    pub fn flat_range_product(&self, other: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(other, |own, other| own.domain == other.domain, Map::flat_range_product, budget)
    }

    /// `a -> c` for each `[a -> b] -> c`.
    pub fn domain_factor_domain(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_each(|map| {
            let (kept, _) = map.space().domain.as_ref()?.as_pair()?;
            Some(map.select([Some(kept.clone()), map.space().range.clone()], [0, map.space().n_in()], budget))
        })
    }

    /// `a -> b` for each `a -> [b -> c]`.
    pub fn range_factor_domain(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_each(|map| {
            let (kept, _) = map.space().range.as_ref()?.as_pair()?;
            Some(map.select([map.space().domain.clone(), Some(kept.clone())], [0, map.space().n_in()], budget))
        })
    }

    /// Whether there is no point, for any value of the parameters.
    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        self.all(|map| map.is_empty(budget))
    }

    fn all(&self, test: impl Fn(&Map) -> Result<bool>) -> Result<bool> {
        self.maps.iter().map(test).find(|outcome| *outcome != Ok(true)).unwrap_or(Ok(true))
    }

    /// Whether every point is in `other`.
    pub fn is_subset(&self, other: &UnionMap, budget: &Budget) -> Result<bool> {
        self.all(|map| {
            other.like(map.space()).map_or_else(|| map.is_empty(budget), |other| map.is_subset(other, budget))
        })
    }

    /// Whether both have the same points.
    pub fn is_equal(&self, other: &UnionMap, budget: &Budget) -> Result<bool> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }

    /// The same points, without the parts that have none.
    pub fn remove_empty(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_map(|map| map.remove_empty(budget))
    }

    /// See [`Map::coalesce`].
    pub fn coalesce(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_map(|map| map.coalesce(budget))
    }

    /// See [`Map::gist`].
    pub fn gist(&self, context: &UnionMap, budget: &Budget) -> Result<UnionMap> {
        self.each_pair(context, Space::has_same_tuples, Map::gist, budget)
    }

    /// See [`Map::gist_params`].
    pub fn gist_params(&self, context: &Set, budget: &Budget) -> Result<UnionMap> {
        self.try_map(|map| map.gist_params(context, budget))
    }

    /// The lexicographically least image within each space.
    pub fn lexmin(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_map(|map| map.lexmin(budget))
    }

    /// The lexicographically greatest image within each space.
    pub fn lexmax(&self, budget: &Budget) -> Result<UnionMap> {
        self.try_map(|map| map.lexmax(budget))
    }
}
