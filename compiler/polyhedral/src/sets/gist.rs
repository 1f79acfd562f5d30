//! Dropping what is implied, and making explicit what is.
//!
//! The gist of a set in a context is a simpler set with the same points inside that context, as in Pugh and Wonnacott,
//! "Going beyond integer programming with the Omega test" (1992):
//!
//! ```text
//! { [i] : 0 <= i < 10 } in the context { [i] : i >= 5 }    =>    { [i] : i < 10 }
//! ```
//!
//! A constraint goes only if the context and the constraints that remain imply it.

use super::aligned;
use crate::{BasicMap, BasicSet, Budget, Map, Matrix, Result, Set, System, row};

impl BasicMap {
    /// The same points, without the inequalities that the others imply.
    pub fn remove_redundant(&self, budget: &Budget) -> Result<BasicMap> {
        let mut lean = self.clone().simplified();
        lean.drop_redundant(budget)?;
        Ok(lean)
    }

    pub(crate) fn drop_redundant(&mut self, budget: &Budget) -> Result<()> {
        if self.inequalities().len() < 2 && self.divs.is_empty() {
            return Ok(());
        }
        let definitions = 2 * self.n_divs();
        if definitions > 0 {
            self.constraints = self.to_system();
        }
        self.constraints.remove_redundant(definitions, true, budget)?;
        self.constraints.inequalities.retain_indexed(|index, _| index >= definitions);
        self.divs.remove_unused(&mut self.constraints);
        Ok(())
    }

    /// The same points, with each inequality that the rational polyhedron keeps below 1 as an equality.
    pub fn detect_equalities(&self, budget: &Budget) -> Result<BasicMap> {
        let mut map = self.clone().simplified();
        loop {
            let system = map.to_system();
            let mut simplex = crate::Simplex::from_system(&system, budget)?;
            let mut found = Matrix::new(map.width());
            for inequality in system.inequalities.rows() {
                if simplex.implies_nonpositive(inequality, budget)? {
                    found.push(inequality);
                }
            }
            if simplex.is_empty() {
                return Ok(BasicMap::empty(map.space));
            }
            // A congruence makes the definition of its own quotient tight, which is no news.
            found.retain(|inequality| {
                let mut rest = inequality.to_vec();
                map.reduce_by_equalities(&mut rest);
                !row::is_zero(&rest)
            });
            if found.is_empty() {
                return Ok(map);
            }
            map.constraints.equalities.append(&found);
            map.simplify();
        }
    }

    /// A simpler set that has the same points within `context`, which may constrain just the parameters.
    pub fn gist(&self, context: &BasicMap, budget: &Budget) -> Result<BasicMap> {
        let (map, context) = aligned(self, context);
        let mut known = BasicMap::universe(map.space.clone());
        known.add_leading(&context);
        known.simplify();

        let mut map = map.into_owned();
        let first_div = map.divs.column(0);
        for equality in known.equalities().rows().filter(|row| row::is_zero(&row[first_div..])) {
            let Some(column) = row::last_nonzero(equality).filter(|&column| column > 0) else { continue };
            map.constraints.equalities.eliminate(&equality[..first_div], column);
            map.constraints.inequalities.eliminate(&equality[..first_div], column);
            map.divs.eliminate(&equality[..first_div], column);
        }
        map.simplify();
        if map.is_plainly_universe() || map.is_plainly_empty() {
            return Ok(map);
        }

        let (mut known, mut open) = known.beside(&map);
        open.inequalities.retain(|row| !known.constraints.plainly_implies(row));
        if open.len() > 0 && !drop_implied(&known, &mut open, budget)? {
            return Ok(BasicMap::empty(map.space));
        }
        known.constraints = open;
        Ok(known.simplified())
    }
}

/// Drops from `open` what `known` and the rest of `open` imply. False if they have no common point.
fn drop_implied(known: &BasicMap, open: &mut System, budget: &Budget) -> Result<bool> {
    let background = known.to_system();
    let with = |rows: &System| {
        let mut system = background.clone();
        system.equalities.append(&rows.equalities);
        system.inequalities.append(&rows.inequalities);
        system
    };
    let is_impossible = |rows: &System, extra: &[crate::Int]| {
        let mut system = with(rows);
        system.add_inequality(extra);
        system.into_is_empty(budget)
    };
    if with(open).into_is_empty(budget)? {
        return Ok(false);
    }
    if !open.inequalities.is_empty() {
        let protected = background.inequalities.len();
        let mut all = with(open);
        all.remove_redundant(protected, true, budget)?;
        open.inequalities = all.inequalities;
        open.inequalities.retain_indexed(|index, _| index >= protected);
    }
    // The simplex sees no lattice, and so misses what follows from a stride.
    if !known.divs.is_empty() || open.equalities.rows().chain(known.equalities().rows()).any(is_steep) {
        for index in (0..open.inequalities.len()).rev() {
            let mut others = open.clone();
            others.inequalities.remove(index);
            if is_impossible(&others, &row::violated(&open.inequalities[index]))? {
                *open = others;
            }
        }
    }
    for index in (0..open.equalities.len()).rev() {
        let mut others = open.clone();
        others.equalities.remove(index);
        let equality = &open.equalities[index];
        if is_impossible(&others, &row::violated(equality))?
            && is_impossible(&others, &row::violated(&row::negated(equality)))?
        {
            *open = others;
        }
    }
    Ok(true)
}

fn is_steep(equality: &[crate::Int]) -> bool {
    row::last_nonzero(equality).is_some_and(|column| !equality[column].is_unit())
}

impl Map {
    /// Applies [`BasicMap::detect_equalities`] to each part.
    pub fn detect_equalities(&self, budget: &Budget) -> Result<Map> {
        self.try_map_parts(|part| part.detect_equalities(budget))
    }

    /// A simpler map that has the same points within `context`.
    pub fn gist(&self, context: &Map, budget: &Budget) -> Result<Map> {
        let fits = context.space().is_params() || self.space().has_same_tuples(context.space());
        self.space().require(fits, context.space())?;
        let (map, context) = aligned(self, context);
        if let [only] = context.parts() {
            let simpler = map.try_map_parts(|part| part.gist(only, budget))?;
            let is_everything = simpler.parts().len() > 1 && map.covers(only, budget)?;
            return Ok(if is_everything { Map::universe(map.space().clone()) } else { simpler });
        }
        let hull = context.unshifted_hull(budget)?;
        let simpler = map.try_map_parts(|part| {
            if Map::from(part.clone()).intersect(&context, budget)?.is_empty(budget)? {
                return Ok(BasicMap::empty(part.space.clone()));
            }
            drop_implied_by_each(part.gist(&hull, budget)?, context.parts(), budget)
        })?;
        for part in context.parts() {
            if !simpler.covers(part, budget)? {
                return Ok(simpler);
            }
        }
        Ok(Map::universe(map.space().clone()))
    }

    fn covers(&self, context: &BasicMap, budget: &Budget) -> Result<bool> {
        Map::from(BasicMap::universe(self.space().clone()).intersect(context)).is_subset(self, budget)
    }

    /// As [`Map::gist`], for a context on the parameters.
    pub fn gist_params(&self, context: &Set, budget: &Budget) -> Result<Map> {
        self.gist(&context.params(budget)?, budget)
    }
}

/// Drops the inequalities that follow from the other constraints within every one of `contexts`.
fn drop_implied_by_each(mut map: BasicMap, contexts: &[BasicSet], budget: &Budget) -> Result<BasicMap> {
    'constraints: for index in (0..map.inequalities().len()).rev() {
        let mut outside = map.clone();
        outside.constraints.inequalities[index].clone_from_slice(&row::violated(&map.inequalities()[index]));
        for context in contexts {
            if !outside.intersect(context).is_empty(budget)? {
                continue 'constraints;
            }
        }
        map.constraints.inequalities.remove(index);
    }
    Ok(map.simplified())
}
