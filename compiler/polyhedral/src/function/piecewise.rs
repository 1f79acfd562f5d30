//! Functions given by cases, and by space.

use crate::sets::{Parametric, aligned};
use crate::{
    Aff, BasicMap, BasicSet, Budget, Map, MultiAff, Name, Params, Result, Set, Space, Tuple, UnionMap, UnionSet,
};

/// A partial function with one expression on each of some disjoint sets.
#[derive(Clone, PartialEq, Eq)]
pub struct PwAff {
    /// The space of the argument.
    pub space: Space,
    /// The cases.
    pub pieces: Vec<(Set, Aff)>,
}

impl From<Aff> for PwAff {
    fn from(aff: Aff) -> PwAff {
        PwAff { space: aff.space().clone(), pieces: vec![(Set::universe(aff.space().clone()), aff)] }
    }
}

impl Parametric for PwAff {
    fn param_names(&self) -> &Params {
        &self.space.params
    }

    fn realigned(&self, params: &Params) -> PwAff {
        let space = self.space.realign(params).0;
        let align = |(set, aff): &(Set, Aff)| (set.align_params(&space.params), aff.align_params(&space.params));
        PwAff { pieces: self.pieces.iter().map(align).collect(), space }
    }
}

impl PwAff {
    /// The one expression, if it applies everywhere.
    pub fn as_aff(&self) -> Option<&Aff> {
        match &self.pieces[..] {
            [(set, aff)] if set.is_plainly_universe() => Some(aff),
            _ => None,
        }
    }

    /// The same function over `params`, followed by any parameters that those lack.
    pub fn align_params(&self, params: &Params) -> PwAff {
        self.over(params).into_owned()
    }

    /// Applies `transform`, which must keep the space, to each expression.
    pub fn map(&self, mut transform: impl FnMut(&Aff) -> Aff) -> PwAff {
        let pieces = self.pieces.iter().map(|(set, aff)| (set.clone(), transform(aff))).collect();
        PwAff { space: self.space.clone(), pieces }
    }

    /// Where the function has a value.
    pub fn domain(&self) -> Set {
        Set::from_parts(self.space.clone(), self.pieces.iter().flat_map(|(set, _)| set.parts()).cloned().collect())
    }

    /// The function on `set` alone.
    pub fn intersect_domain(&self, set: &Set, budget: &Budget) -> Result<PwAff> {
        let (function, set) = aligned(self, set);
        let mut restricted = PwAff { space: function.space.clone(), pieces: Vec::new() };
        for (own, aff) in &function.pieces {
            restricted.push(own.intersect(&set, budget)?, aff.clone(), budget)?;
        }
        Ok(restricted)
    }

    fn push(&mut self, set: Set, aff: Aff, budget: &Budget) -> Result<()> {
        if !set.is_empty(budget)? {
            self.pieces.push((set, aff));
        }
        Ok(())
    }

    /// Calls `cases` wherever both have a value.
    fn combine(
        &self,
        other: &PwAff,
        budget: &Budget,
        cases: impl Fn(&mut PwAff, Set, &Aff, &Aff) -> Result<()>,
    ) -> Result<PwAff> {
        self.space.require_same_tuples(&other.space)?;
        let (left, right) = aligned(self, other);
        let mut result = PwAff { space: left.space.clone(), pieces: Vec::new() };
        for (first_set, first) in &left.pieces {
            for (second_set, second) in &right.pieces {
                // Merging two lists of divisions widens the whole matrix once for each.
                let n_divs = first.divs().len() + second.divs().len();
                budget.spend_rows(n_divs * n_divs, first.numerator().len())?;
                cases(&mut result, first_set.intersect(second_set, budget)?, first, second)?;
            }
        }
        Ok(result)
    }

    /// The sum, where both have a value.
    pub fn add(&self, other: &PwAff, budget: &Budget) -> Result<PwAff> {
        self.combine(other, budget, |result, set, first, second| result.push(set, first.add(second), budget))
    }

    /// The difference, where both have a value.
    pub fn sub(&self, other: &PwAff, budget: &Budget) -> Result<PwAff> {
        self.combine(other, budget, |result, set, first, second| result.push(set, first.sub(second), budget))
    }

    /// The lesser value, where both have one.
    pub fn min(&self, other: &PwAff, budget: &Budget) -> Result<PwAff> {
        self.combine(other, budget, |result, set, first, second| {
            let excess = first.sub(second);
            result.push(set.intersect(&excess.neg().nonnegative_set().into(), budget)?, first.clone(), budget)?;
            result.push(set.intersect(&excess.positive_set().into(), budget)?, second.clone(), budget)
        })
    }

    /// The greater value, where both have one.
    pub fn max(&self, other: &PwAff, budget: &Budget) -> Result<PwAff> {
        Ok(self.map(Aff::neg).min(&other.map(Aff::neg), budget)?.map(Aff::neg))
    }

    /// The graph, with an anonymous range of one dimension.
    pub fn to_map(&self, budget: &Budget) -> Result<Map> {
        let space = self.space.with_tuples(self.space.range.clone(), Some(Tuple::anonymous(1)));
        let mut graph = Map::empty(space.clone());
        for (set, aff) in &self.pieces {
            for region in set.parts() {
                budget.spend_rows(region.constraints.len(), region.width())?;
                graph.push(graph_on(&space, region, std::slice::from_ref(aff)));
            }
        }
        Ok(graph)
    }
}

fn graph_on(space: &Space, region: &BasicSet, outputs: &[Aff]) -> BasicMap {
    let mut graph = BasicMap::universe(space.clone());
    graph.add_leading(&region.over(&space.params));
    graph.define_outputs(outputs);
    graph.simplified()
}

/// A partial function with one tuple of expressions on each of some disjoint conjunctions.
#[derive(Clone, PartialEq, Eq)]
pub struct PwMultiAff {
    /// As in [`MultiAff`].
    pub space: Space,
    /// The cases.
    pub pieces: Vec<(BasicSet, MultiAff)>,
}

impl PwMultiAff {
    /// The graph.
    pub fn to_map(&self) -> Map {
        let parts = self.pieces.iter().map(|(region, value)| graph_on(&self.space, region, &value.outputs));
        Map::from_parts(self.space.clone(), parts.collect())
    }
}

/// One [`PwAff`] for each of several spaces.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct UnionPwAff {
    /// At most one for each tuple.
    pub parts: Vec<PwAff>,
}

impl UnionPwAff {
    /// The function on the space of `tuple`.
    pub fn get(&self, tuple: &Tuple) -> Option<&PwAff> {
        self.parts.iter().find(|part| part.space.range.as_ref() == Some(tuple))
    }

    /// Applies `transform`, which must keep the space, to each expression.
    pub fn map(&self, mut transform: impl FnMut(&Aff) -> Aff) -> UnionPwAff {
        UnionPwAff { parts: self.parts.iter().map(|part| part.map(&mut transform)).collect() }
    }

    /// The graph, with an anonymous range of one dimension.
    pub fn to_union_map(&self, budget: &Budget) -> Result<UnionMap> {
        self.parts.iter().map(|part| part.to_map(budget)).collect()
    }
}

/// A tuple of [`UnionPwAff`], such as the members of a band.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct MultiUnionPwAff {
    /// The name of the range.
    pub name: Option<Name>,
    /// One for each dimension of the range.
    pub members: Vec<UnionPwAff>,
}

impl MultiUnionPwAff {
    /// The graph on `domain`.
    pub fn to_union_map(&self, domain: &UnionSet, budget: &Budget) -> Result<UnionMap> {
        let range = Tuple::anonymous(self.members.len()).with_name(self.name.as_deref());
        domain.try_map(|set| {
            let mut graph =
                set.with_space(set.space().with_tuples(set.space().range.clone(), Some(Tuple::anonymous(0))));
            for member in &self.members {
                match set.space().range.as_ref().and_then(|tuple| member.get(tuple)) {
                    Some(function) => graph = graph.flat_range_product(&function.to_map(budget)?, budget)?,
                    None => return Ok(Map::empty(set.space().clone())),
                }
            }
            Ok(graph.with_space(graph.space().with_tuples(graph.space().domain.clone(), Some(range.clone()))))
        })
    }
}
