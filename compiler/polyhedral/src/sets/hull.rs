//! Single conjunctions that contain a whole union.

use crate::{BasicMap, Budget, Int, Map, Matrix, Optimum, Result, System, row};

impl BasicMap {
    /// The least affine subspace that holds all the integer points.
    pub fn affine_hull(&self, budget: &Budget) -> Result<BasicMap> {
        Map::from(self.clone()).affine_hull(budget)
    }
}

impl Map {
    /// The least affine subspace that holds all the integer points.
    pub fn affine_hull(&self, budget: &Budget) -> Result<BasicMap> {
        let Some(first) = self.sample(budget)? else { return Ok(BasicMap::empty(self.space().clone())) };
        let mut hull = BasicMap::universe(self.space().clone());
        let equalities = &mut hull.constraints.equalities;
        for (var, value) in first.iter().enumerate() {
            budget.spend_rows(0, first.len())?;
            let equality = equalities.push_zero();
            (equality[0], equality[var + 1]) = (-value, Int::ONE);
        }
        // Each point off the hull so far costs it one equality. Those before `proved` hold everywhere.
        let mut proved = 0;
        while proved < equalities.len() {
            let Some(point) = self.point_off(&equalities[proved], budget)? else {
                proved += 1;
                continue;
            };
            let broken = equalities[proved].to_vec();
            equalities.remove(proved);
            let miss = row::evaluate(&broken, &point);
            for equality in equalities.rows_mut().skip(proved) {
                let own_miss = row::evaluate(equality, &point);
                row::combine(equality, &miss, &-own_miss, &broken);
                row::reduce(equality);
            }
        }
        Ok(hull.simplified())
    }

    fn point_off(&self, equality: &[Int], budget: &Budget) -> Result<Option<Vec<Int>>> {
        for part in self.parts() {
            for side in [row::violated(equality), row::violated(&row::negated(equality))] {
                let mut beyond = part.with_room(1);
                beyond.add_inequality(&side);
                if !beyond.is_empty(budget)? {
                    return beyond.sample(budget);
                }
            }
        }
        Ok(None)
    }

    /// The constraints of the parts, each shifted until it holds for all of them.
    pub fn simple_hull(&self, budget: &Budget) -> Result<BasicMap> {
        self.hull_of_constraints(true, budget)
    }

    /// Those constraints of the parts that hold for all of them.
    pub fn unshifted_hull(&self, budget: &Budget) -> Result<BasicMap> {
        self.hull_of_constraints(false, budget)
    }

    fn hull_of_constraints(&self, may_shift: bool, budget: &Budget) -> Result<BasicMap> {
        if let [only] = self.parts() {
            return Ok(only.clone());
        }
        let parts = self.remove_empty(budget)?.into_parts();
        if parts.is_empty() {
            return Ok(BasicMap::empty(self.space().clone()));
        }
        let mut hull = BasicMap::universe(self.space().clone());
        parts.iter().for_each(|part| drop(hull.import_divs(&part.divs)));
        let mut candidates = Matrix::new(hull.width());
        let mut members = Vec::with_capacity(parts.len());
        for part in &parts {
            let mut member = hull.clone();
            member.add_leading(part);
            for constraint in member.constraints.halves().rows() {
                budget.spend_rows(candidates.len() / 4, 0)?;
                let is_known =
                    |known: &[Int]| known[1..] == constraint[1..] && (may_shift || known[0] == constraint[0]);
                if !candidates.rows().any(is_known) {
                    candidates.push(constraint);
                }
            }
            members.push((member, None));
        }
        'candidates: for candidate in candidates.rows_mut() {
            let mut least: Option<Int> = None;
            for (member, simplex) in &mut members {
                if !may_shift && member.constraints.plainly_implies(candidate) {
                    continue;
                }
                let simplex = match simplex {
                    Some(simplex) => simplex,
                    None => simplex.insert(member.to_simplex(budget)?),
                };
                if !may_shift {
                    if !simplex.implies(candidate, budget)?
                        && (member.divs.is_empty() || !member.implies(candidate, budget)?)
                    {
                        continue 'candidates;
                    }
                    continue;
                }
                let Optimum::Finite(mut own) = simplex.minimize(candidate, budget)?.map(|least| least.ceil()) else {
                    continue 'candidates;
                };
                if own.is_negative() && !member.divs.is_empty() {
                    own = member.minimize(candidate, budget)?.finite().unwrap_or(own);
                }
                least = least.into_iter().chain([own]).min();
            }
            candidate[0] -= least.unwrap_or_default();
            hull.add_inequality(candidate);
        }
        Ok(hull.simplified())
    }

    /// The integer points of the closed convex hull of the parts, each taken as a rational polyhedron.
    pub fn convex_hull(&self, budget: &Budget) -> Result<BasicMap> {
        let mut hull: Option<System> = None;
        for part in self.coalesce(budget)?.parts() {
            let part = part.remove_divs(budget)?.constraints;
            hull = Some(match hull {
                Some(hull) => convex_hull_of_two(&hull, &part, budget)?,
                None => part,
            });
        }
        let Some(constraints) = hull else { return Ok(BasicMap::empty(self.space().clone())) };
        BasicMap { constraints, ..BasicMap::universe(self.space().clone()) }.remove_redundant(budget)
    }
}

/// A point is in the hull if it is `y + z`, with `y` in `t` times the first and `z` in `1 - t` times the second.
fn convex_hull_of_two(first: &System, second: &System, budget: &Budget) -> Result<System> {
    let width = first.width();
    let lift = |first: &Matrix, second: &Matrix| {
        let mut lifted = Matrix::new(2 * width);
        first.rows().for_each(|row| lifted.push_zero()[width..].clone_from_slice(row));
        second.rows().for_each(|row| lifted.push(&[row, &row::negated(row)].concat()));
        lifted
    };
    let (mut first, mut second) = (first.clone(), second.clone());
    first.add_inequality(&[Int::ONE]);
    second.add_inequality(&[Int::ONE]);
    let mut lifted = System {
        equalities: lift(&first.equalities, &second.equalities),
        inequalities: lift(&first.inequalities, &second.inequalities),
    };
    lifted.eliminate_rational(width..2 * width, budget)?;
    lifted.remove_columns(width, width);
    Ok(lifted)
}
