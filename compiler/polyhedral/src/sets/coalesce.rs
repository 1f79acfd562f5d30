//! Merging the parts of a union.
//!
//! For two parts, the candidate is cut out by those of their constraints that hold for both, some tilted until
//! they do. It contains both, and replaces them only once an exact test shows that it contains nothing else.
//!
//! ```text
//! { [i] : 0 <= i <= 4 or 5 <= i <= 9 }    =>    { [i] : 0 <= i <= 9 }
//! ```
//!
//! Verdoolaege, "Integer set coalescing" (2015), describes the problem and the tilting, which it calls wrapping.

use crate::{BasicMap, Budget, Int, Map, Matrix, Optimum, Result, Simplex, System, row};

/// A part, with what the comparisons need to know of it.
#[derive(Clone)]
struct Part {
    map: BasicMap,
    halves: Matrix,
    simplex: Simplex,
}

/// The constraints of one part, sorted by how the other part lies.
struct Sorted {
    valid: Matrix,
    cutting: Matrix,
    /// A constraint that is -1 on all of the other part.
    touching: Option<Vec<Int>>,
}

impl Part {
    fn new(map: BasicMap, budget: &Budget) -> Result<Part> {
        Ok(Part { halves: map.constraints.halves(), simplex: map.to_simplex(budget)?, map })
    }

    fn tidied(map: &BasicMap, budget: &Budget) -> Result<Part> {
        let mut map = map.detect_equalities(budget)?;
        map.drop_redundant(budget)?;
        Part::new(map, budget)
    }

    /// Sorts `constraints`. `None` if one leaves a gap between its part and this.
    fn sort(&mut self, constraints: &Matrix, budget: &Budget) -> Result<Option<Sorted>> {
        let width = constraints.width();
        let mut sorted = Sorted { valid: Matrix::new(width), cutting: Matrix::new(width), touching: None };
        let has_divs = !self.map.divs.is_empty();
        for constraint in constraints.rows() {
            if self.map.constraints.plainly_implies(constraint)
                || self.simplex.implies(constraint, budget)?
                || (has_divs && self.map.implies(constraint, budget)?)
            {
                sorted.valid.push(constraint);
                continue;
            }
            sorted.cutting.push(constraint);
            let Optimum::Finite(most) = self.simplex.maximize(constraint, budget)? else { continue };
            if most.floor() < -1 && !has_divs {
                return Ok(None);
            }
            if most.floor() == -1 && sorted.touching.is_none() {
                let mut relaxed = constraint.to_vec();
                relaxed[0] += 1;
                sorted.touching = self.simplex.implies(&relaxed, budget)?.then(|| constraint.to_vec());
            }
        }
        Ok(Some(sorted))
    }

    /// Tilts each of `constraints` about the hyperplane `height = 0`, on whose positive side this part lies, just
    /// until it holds for this part. On the hyperplane itself nothing changes.
    fn tilt(&self, constraints: &Matrix, height: &[Int], tilted: &mut Matrix, budget: &Budget) -> Result<()> {
        // The least ratio of two affine forms is a linear program over the cone of the part.
        let mut cone = self.map.to_system();
        cone.insert_columns(0, 1);
        cone.add_inequality(&[Int::ZERO, Int::ONE]);
        cone.add_equality(&[&[Int::new(-1)], height].concat());
        let mut cone = Simplex::from_system(&cone, budget)?;
        for constraint in constraints.rows() {
            if let Optimum::Finite(slope) = cone.minimize(&[&[Int::ZERO], constraint].concat(), budget)? {
                let mut row = constraint.to_vec();
                row::combine(&mut row, &slope.denominator, &-slope.numerator, height);
                tilted.push(&row);
            }
        }
        Ok(())
    }
}

/// Whether no point of `candidate` violates both one of `first` and one of `second`.
fn is_covered(candidate: &BasicMap, first: &Matrix, second: &Matrix, budget: &Budget) -> Result<bool> {
    let system: System = candidate.to_system();
    for left in first.rows() {
        for right in second.rows() {
            let mut outside = system.clone();
            outside.add_inequality(&row::violated(left));
            outside.add_inequality(&row::violated(right));
            if !outside.into_is_empty(budget)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

enum Merged {
    IntoFirst,
    IntoSecond,
    New(Box<BasicMap>),
}

fn merge(first: &mut Part, second: &mut Part, budget: &Budget) -> Result<Option<Merged>> {
    if first.map.divs != second.map.divs {
        let (widened, constraints) = first.map.beside(&second.map);
        let other = BasicMap { space: widened.space.clone(), divs: widened.divs.clone(), constraints };
        return merge(&mut Part::new(widened, budget)?, &mut Part::new(other, budget)?, budget);
    }
    budget.spend_rows(first.halves.len() + second.halves.len(), first.map.width())?;
    let Some(of_first) = second.sort(&first.halves, budget)? else { return Ok(None) };
    if of_first.cutting.is_empty() {
        return Ok(Some(Merged::IntoFirst));
    }
    let Some(of_second) = first.sort(&second.halves, budget)? else { return Ok(None) };
    if of_second.cutting.is_empty() {
        return Ok(Some(Merged::IntoSecond));
    }
    let mut candidate = BasicMap {
        space: first.map.space.clone(),
        divs: first.map.divs.clone(),
        constraints: System { equalities: Matrix::new(first.map.width()), inequalities: of_first.valid.clone() },
    };
    candidate.constraints.inequalities.append(&of_second.valid);
    if is_covered(&candidate, &of_first.cutting, &of_second.cutting, budget)? {
        return Ok(Some(Merged::New(candidate.into())));
    }
    let plain = candidate.inequalities().len();
    for (part, own, flat) in [(&*first, &of_first, &of_second), (&*second, &of_second, &of_first)] {
        if let Some(mut height) = own.touching.clone() {
            height[0] += 1;
            part.tilt(&flat.cutting, &height, &mut candidate.constraints.inequalities, budget)?;
        }
    }
    let is_exact = candidate.inequalities().len() > plain
        && is_covered(&candidate, &of_first.cutting, &of_second.cutting, budget)?;
    Ok(is_exact.then(|| Merged::New(candidate.into())))
}

impl Map {
    /// The same points in as few parts as merging pairs gives, none empty and none with a redundant constraint.
    pub fn coalesce(&self, budget: &Budget) -> Result<Map> {
        let mut settled: Vec<Part> = Vec::new();
        'parts: for map in self.parts() {
            if map.is_empty(budget)? {
                continue;
            }
            let mut part = Part::tidied(map, budget)?;
            let mut position = usize::MAX;
            let mut index = 0;
            while index < settled.len() {
                match merge(&mut settled[index], &mut part, budget)? {
                    None => {
                        index += 1;
                        continue;
                    }
                    Some(Merged::IntoFirst) => continue 'parts,
                    Some(Merged::IntoSecond) => {}
                    Some(Merged::New(map)) => part = Part::tidied(&map, budget)?,
                }
                settled.remove(index);
                position = position.min(index);
                index = 0;
            }
            settled.insert(position.min(settled.len()), part);
        }
        Ok(Map::from_parts(self.space().clone(), settled.into_iter().map(|part| part.map).collect()))
    }
}
