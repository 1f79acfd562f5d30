//! Differences and inclusion.
//!
//! To remove `c1 and c2 and ...` from a set, take its points where `c1` fails, then those where `c1` holds and `c2`
//! fails, and so on. These parts are disjoint by construction, and the empty ones are dropped:
//!
//! ```text
//! { [i] : 0 <= i <= 9 } - { [i] : 3 <= i <= 5 }    =>    { [i] : 0 <= i <= 2 or 6 <= i <= 9 }
//! ```

use super::aligned;
use crate::{BasicMap, Budget, Map, Matrix, Result, System, row};

impl BasicMap {
    /// This set with the divisions of `other` added, and the constraints of `other` over its columns.
    pub(super) fn beside(&self, other: &BasicMap) -> (BasicMap, System) {
        let mut widened = self.with_room(other.inequalities().len());
        if self.divs == other.divs {
            return (widened, other.constraints.clone());
        }
        let columns = widened.import_columns(&other.divs, 0..other.space.n_vars());
        let mut rows = System::new(widened.width() - 1);
        rows.equalities.append_scattered(other.equalities(), &columns);
        rows.inequalities.append_scattered(other.inequalities(), &columns);
        (widened, rows)
    }

    /// This set with the divisions of `other`, and those of the inequalities of `other` that it may violate.
    fn open_constraints(&self, other: &BasicMap) -> (BasicMap, Matrix) {
        let (widened, rows) = self.beside(other);
        let mut open = if rows.equalities.is_empty() { rows.inequalities } else { rows.halves() };
        open.retain(|row| !widened.constraints.plainly_implies(row));
        (widened, open)
    }

    /// Whether every point is in `other`.
    pub fn is_subset(&self, other: &BasicMap, budget: &Budget) -> Result<bool> {
        let (left, right) = aligned(self, other);
        let (widened, open) = left.open_constraints(&right);
        for constraint in open.rows() {
            if !widened.implies(constraint, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The points that are not in `other`, in disjoint parts of which none is empty.
    pub fn subtract(&self, other: &BasicMap, budget: &Budget) -> Result<Map> {
        let (left, right) = aligned(self, other);
        let mut parts = Vec::new();
        if !left.is_empty(budget)? {
            left.as_ref().clone().subtract_into(&right, &mut parts, budget)?;
        }
        Ok(Map::from_parts(left.space.clone(), parts))
    }

    /// Appends the parts of the difference. If this set is not empty, none of them is.
    pub(crate) fn subtract_into(self, other: &BasicMap, parts: &mut Vec<BasicMap>, budget: &Budget) -> Result<()> {
        budget.spend_rows(self.constraints.len() + other.constraints.len(), self.width())?;
        let (mut inside, mut open) = self.open_constraints(other);
        if open.is_empty() {
            return Ok(());
        }
        let mut both = inside.to_system();
        both.inequalities.append(&open);
        if both.into_is_empty(budget)? {
            parts.push(self);
            return Ok(());
        }
        // Each constraint makes a part, so first drop those that follow from the rest.
        if open.len() > 2 {
            let mut both = inside.to_system();
            let protected = both.inequalities.len();
            both.inequalities.append(&open);
            both.remove_redundant(protected, true, budget)?;
            open = both.inequalities;
            open.retain_indexed(|index, _| index >= protected);
        }
        for constraint in open.rows() {
            if !inside.implies(constraint, budget)? {
                let mut outside = inside.with_room(1);
                outside.add_inequality(&row::violated(constraint));
                parts.push(outside.simplified());
                inside.add_inequality(constraint);
            }
        }
        Ok(())
    }
}

/// What is left of `parts` outside all of `removed`, which are over the same parameters.
pub(crate) fn subtract_all<'a>(
    mut parts: Vec<BasicMap>,
    removed: impl IntoIterator<Item = &'a BasicMap>,
    budget: &Budget,
) -> Result<Vec<BasicMap>> {
    for other in removed {
        for part in std::mem::take(&mut parts) {
            part.subtract_into(other, &mut parts, budget)?;
        }
    }
    Ok(parts)
}

impl Map {
    /// The points that are not in `other`. No part of the result is empty.
    pub fn subtract(&self, other: &Map, budget: &Budget) -> Result<Map> {
        self.space()
            .require(other.space().is_params() || self.space().has_same_tuples(other.space()), other.space())?;
        let (left, right) = aligned(self, other);
        let parts = subtract_all(left.remove_empty(budget)?.into_parts(), right.parts(), budget)?;
        Ok(Map::from_parts(left.space().clone(), parts))
    }

    /// The rest of the space.
    pub fn complement(&self, budget: &Budget) -> Result<Map> {
        Map::universe(self.space().clone()).subtract(self, budget)
    }

    /// The same points in parts that neither overlap nor are empty.
    pub fn make_disjoint(&self, budget: &Budget) -> Result<Map> {
        let parts = self.remove_empty(budget)?.into_parts();
        let mut disjoint = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            disjoint.append(&mut subtract_all(vec![part.clone()], &parts[..index], budget)?);
        }
        Ok(Map::from_parts(self.space().clone(), disjoint))
    }

    /// Whether every point is in `other`.
    pub fn is_subset(&self, other: &Map, budget: &Budget) -> Result<bool> {
        self.space()
            .require(other.space().is_params() || self.space().has_same_tuples(other.space()), other.space())?;
        let (left, right) = aligned(self, other);
        let Some((last, others)) = right.parts().split_last() else { return left.is_empty(budget) };
        for part in left.parts().iter().filter(|part| !right.parts().contains(part)) {
            // Depth first, so that a point outside is met before the whole difference is built.
            let mut open = vec![(part.clone(), 0)];
            while let Some((rest, next)) = open.pop() {
                if let Some(removed) = others.get(next) {
                    let mut pieces = Vec::new();
                    rest.subtract_into(removed, &mut pieces, budget)?;
                    open.extend(pieces.into_iter().map(|piece| (piece, next + 1)));
                } else if !rest.is_subset(last, budget)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Whether both have the same points.
    pub fn is_equal(&self, other: &Map, budget: &Budget) -> Result<bool> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }
}
