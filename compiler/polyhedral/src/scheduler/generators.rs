//! Rational polyhedra by their vertices and rays.
//!
//! The scheduler only ever asks how small a linear form gets on a dependence. With generators that is a few dot
//! products, there are no Farkas multipliers to eliminate, and the pairs that a valid row leaves open are the
//! generators on which it vanishes. A box has exponentially many vertices, so a polyhedron is kept as a sum of
//! independent factors.
//!
//! ```text
//! { d : 1 <= d }    =>    the vertex 1 and the ray 1;  c * d >= 0 throughout if c >= 0 at both
//! ```
//!
//! Generators come from the double description method of Motzkin, Raiffa, Thompson and Thrall (1953). They may describe
//! a superset of the dependence, which can cost a schedule but never admits an invalid one.

use super::arithmetic::{Overflow, cancel, combine, dot, make_primitive, narrow, restrict_span, unit_basis};
use crate::arith::gcd;
use crate::{Budget, Result};

/// A conjunction of rows `[constant, coefficients]`, all of one width.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Conjunction {
    pub width: usize,
    pub equalities: Vec<i64>,
    pub inequalities: Vec<i64>,
}

/// The points `(one vertex of each factor, summed) / denominator + any non-negative sum of rays`.
///
/// Vectors are stored back to back. Entry 0 of each is the weight of a form's constant: the denominator in the
/// first factor, and zero elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Generators {
    width: usize,
    factors: Vec<Vec<i64>>,
    rays: Vec<i64>,
}

/// What an upper bound this loose says is lost on small coefficients, and it invites overflow.
const LOOSE_BOUND: i64 = 1 << 30;

impl Generators {
    /// The generators of a superset of the conjunction, each passed through the linear map `view`, which must keep
    /// entry 0. Also says whether every vertex is known to be an integer point. `None` means empty.
    pub(super) fn of(
        conjunction: &Conjunction,
        view: impl Fn(&[i64]) -> Result<Vec<i64>, Overflow>,
        budget: &Budget,
    ) -> Result<Option<(Generators, bool)>> {
        let mut axes = unit_basis(conjunction.width);
        let mut origin = axes.remove(0);
        for equality in conjunction.equalities.chunks_exact(conjunction.width) {
            match restrict_span(&mut axes, equality)? {
                Some((along, slope)) => cancel(&mut origin, equality, &along, slope)?,
                None if dot(&origin, equality)? != 0 => return Ok(None),
                None => {}
            }
        }
        // From here on a point is `origin + Σ y·axis`, and rows are over `[1, y]`.
        let mut rows = Vec::new();
        let mut factor_of: Vec<usize> = (0..axes.len()).collect();
        for inequality in conjunction.inequalities.chunks_exact(conjunction.width).filter(|row| row[0] < LOOSE_BOUND) {
            let start = rows.len();
            for vector in std::iter::once(&origin).chain(&axes) {
                rows.push(dot(vector, inequality)?);
            }
            let row = &rows[start..];
            let Some(first) = row[1..].iter().position(|&entry| entry != 0) else {
                if row[0] < 0 {
                    return Ok(None);
                }
                rows.truncate(start);
                continue;
            };
            for axis in (first + 1..axes.len()).filter(|&axis| row[1 + axis] != 0) {
                let (from, to) = (factor_of[axis], factor_of[first]);
                factor_of.iter_mut().filter(|factor| **factor == from).for_each(|factor| *factor = to);
            }
        }
        budget.spend((rows.len() / (1 + axes.len()) + conjunction.width) as u64)?;

        let mut sum = Sum { base: view(&origin)?, unit: origin[0], factors: Vec::new(), rays: Vec::new() };
        let mut integral = origin[0] == 1;
        let viewed: Vec<Vec<i64>> = axes.iter().map(|axis| view(axis)).collect::<Result<_, _>>()?;
        for factor in 0..axes.len() {
            let members: Vec<usize> = (0..axes.len()).filter(|&axis| factor_of[axis] == factor).collect();
            if members.is_empty() {
                continue;
            }
            let mut cone = DoubleDescription::new(members.len());
            let mut local = Vec::with_capacity(1 + members.len());
            for row in rows.chunks_exact(1 + axes.len()).filter(|row| members.iter().any(|&axis| row[1 + axis] != 0)) {
                local.clear();
                local.push(row[0]);
                local.extend(members.iter().map(|&axis| row[1 + axis]));
                cone.cut(&local, budget)?;
            }
            if cone.rays.iter().all(|ray| ray.vector[0] == 0) {
                return Ok(None);
            }
            integral &= cone.rays.iter().all(|ray| ray.vector[0] <= 1);
            sum.add_factor(&cone, |vector| {
                let mut image = vec![0; viewed[0].len()];
                for (&axis, &weight) in members.iter().zip(&vector[1..]).filter(|(_, weight)| **weight != 0) {
                    combine(&mut image, 1, weight, &viewed[axis])?;
                }
                Ok(image)
            })?;
        }
        Ok(Some((sum.finish()?, integral)))
    }

    pub(super) fn denominator(&self) -> i64 {
        self.factors[0][0]
    }

    fn vectors<'a>(&self, flat: &'a [i64]) -> std::slice::ChunksExact<'a, i64> {
        flat.chunks_exact(self.width)
    }

    /// The vertex of a factor where `form` is least, and the value there.
    fn lowest<'a>(&self, factor: &'a [i64], form: &[i64]) -> Result<(&'a [i64], i64), Overflow> {
        let mut best = (&factor[..self.width], dot(&factor[..self.width], form)?);
        for vertex in self.vectors(&factor[self.width..]) {
            let value = dot(vertex, form)?;
            if value < best.1 {
                best = (vertex, value);
            }
        }
        Ok(best)
    }

    /// The least value of `form`, times the denominator; `None` if it has none. A short form is padded with zeros.
    pub(super) fn minimum(&self, form: &[i64]) -> Result<Option<i64>, Overflow> {
        for ray in self.vectors(&self.rays) {
            if dot(ray, form)? < 0 {
                return Ok(None);
            }
        }
        let mut sum = 0_i128;
        for factor in &self.factors {
            sum += i128::from(self.lowest(factor, form)?.1);
        }
        narrow(sum).map(Some)
    }

    /// A ray along which `form` falls or, failing that, a vertex where it is least.
    pub(super) fn witness(&self, form: &[i64]) -> Result<Vec<i64>, Overflow> {
        for ray in self.vectors(&self.rays) {
            if dot(ray, form)? < 0 {
                return Ok(ray.to_vec());
            }
        }
        let mut vertex = vec![0; self.width];
        for factor in &self.factors {
            combine(&mut vertex, 1, 1, self.lowest(factor, form)?.0)?;
        }
        Ok(vertex)
    }

    /// The face on which `form` takes its least value, which must exist.
    pub(super) fn lowest_face(&self, form: &[i64]) -> Result<Generators, Overflow> {
        let at_level = |flat: &[i64], level: i64| {
            let mut kept = Vec::new();
            for vector in self.vectors(flat) {
                if dot(vector, form)? == level {
                    kept.extend_from_slice(vector);
                }
            }
            Ok(kept)
        };
        let mut factors: Vec<Vec<i64>> = Vec::new();
        for factor in &self.factors {
            let kept = at_level(factor, self.lowest(factor, form)?.1)?;
            match factors.first_mut() {
                Some(base) if kept.len() == self.width => combine(base, 1, 1, &kept)?,
                _ => factors.push(kept),
            }
        }
        Ok(Generators { width: self.width, factors, rays: at_level(&self.rays, 0)? })
    }

    /// A multiple of a point off every proper face: a form that is nowhere negative, and zero here, is zero throughout.
    pub(super) fn inner_point(&self) -> Result<Vec<i64>, Overflow> {
        let count = |factor: &Vec<i64>| (factor.len() / self.width) as i64;
        let scale = self.factors.iter().map(count).max().unwrap_or(1);
        let mut point = vec![0; self.width];
        for factor in &self.factors {
            combine(&mut point, 1, scale - count(factor), &factor[..self.width])?;
        }
        for vector in self.factors.iter().chain([&self.rays]).flat_map(|flat| self.vectors(flat)) {
            combine(&mut point, 1, 1, vector)?;
        }
        make_primitive(&mut point);
        Ok(point)
    }

    /// Whether the origin is the only point.
    pub(super) fn is_origin(&self) -> bool {
        self.rays.is_empty() && self.factors.len() == 1 && self.factors[0][1..].iter().all(|&entry| entry == 0)
    }
}

/// Factors on their way to a common denominator.
struct Sum {
    base: Vec<i64>,
    /// The denominator of `base`, and of the axes.
    unit: i64,
    /// Each factor's vertices, with their own denominators in entry 0.
    factors: Vec<Vec<Vec<i64>>>,
    rays: Vec<Vec<i64>>,
}

impl Sum {
    fn add_factor(
        &mut self,
        cone: &DoubleDescription,
        image: impl Fn(&[i64]) -> Result<Vec<i64>, Overflow>,
    ) -> Result<(), Overflow> {
        let mut vertices = Vec::new();
        for line in &cone.lines {
            let forward = image(line)?;
            self.rays.push(forward.iter().map(|entry| -entry).collect());
            self.rays.push(forward);
        }
        for ray in &cone.rays {
            let mut vector = image(&ray.vector)?;
            vector[0] = ray.vector[0];
            if vector[0] == 0 { &mut self.rays } else { &mut vertices }.push(vector);
        }
        self.factors.push(vertices);
        Ok(())
    }

    fn finish(mut self) -> Result<Generators, Overflow> {
        let mut common = 1_i64;
        for vertex in self.factors.iter().flatten() {
            common = (common / gcd(common, vertex[0])).checked_mul(vertex[0]).ok_or(Overflow)?;
        }
        let scale = |vector: &mut [i64], factor: i64| {
            vector.iter_mut().try_for_each(|entry| narrow(i128::from(*entry) * i128::from(factor)).map(|v| *entry = v))
        };
        self.base[0] = self.unit;
        scale(&mut self.base, common)?;
        let mut factors = vec![self.base];
        for mut vertices in self.factors {
            for vertex in &mut vertices {
                let own = std::mem::take(&mut vertex[0]);
                scale(vertex, common / own)?;
            }
            vertices.sort_unstable();
            vertices.dedup();
            match &vertices[..] {
                [only] => combine(&mut factors[0], 1, 1, only)?,
                _ => factors.push(vertices.concat()),
            }
        }
        self.rays.retain(|ray| ray.iter().any(|&entry| entry != 0));
        self.rays.iter_mut().for_each(|ray| make_primitive(ray));
        self.rays.sort_unstable();
        self.rays.dedup();
        Ok(Generators { width: factors[0].len(), factors, rays: self.rays.concat() })
    }
}

/// Motzkin's double description method, on the cone over a polyhedron. Entry 0 of a vector is its denominator.
struct DoubleDescription {
    lines: Vec<Vec<i64>>,
    rays: Vec<Ray>,
    /// The dimension of the cone's space, less that of its lines.
    pointed: u32,
    n_cuts: u32,
}

struct Ray {
    vector: Vec<i64>,
    /// A bit for each cut on which the ray lies.
    tight: u128,
}

impl DoubleDescription {
    /// The whole space. Cut 0 is that denominators are not negative.
    fn new(n_variables: usize) -> DoubleDescription {
        let mut lines = unit_basis(1 + n_variables);
        let origin = Ray { vector: lines.remove(0), tight: 0 };
        DoubleDescription { lines, rays: vec![origin], pointed: 1, n_cuts: 1 }
    }

    /// Intersects with `row ≥ 0`. Cuts past the 128th are ignored, which leaves a superset.
    fn cut(&mut self, row: &[i64], budget: &Budget) -> Result<()> {
        let Some(bit) = 1_u128.checked_shl(self.n_cuts) else { return Ok(()) };
        budget.spend(self.rays.len() as u64)?;
        if let Some((along, slope)) = restrict_span(&mut self.lines, row)? {
            for ray in &mut self.rays {
                cancel(&mut ray.vector, row, &along, slope)?;
                ray.tight |= bit;
            }
            self.rays.push(Ray { vector: along, tight: bit - 1 });
            self.pointed += 1;
            self.n_cuts += 1;
            return Ok(());
        }
        if self.rays.iter().all(|ray| dot(&ray.vector, row).is_ok_and(|value| value >= 0)) {
            return Ok(());
        }
        let values: Vec<i64> = self.rays.iter().map(|ray| dot(&ray.vector, row)).collect::<Result<_, _>>()?;
        let mut crossings = Vec::new();
        for (outside, _) in self.rays.iter().zip(&values).filter(|(_, value)| **value < 0) {
            budget.spend(1 + self.rays.len() as u64 / 4)?;
            for (inside, &slope) in self.rays.iter().zip(&values).filter(|(_, value)| **value > 0) {
                // Two rays span a face exactly if no third lies on all the cuts that they share.
                let shared = inside.tight & outside.tight;
                if shared.count_ones() + 2 < self.pointed {
                    continue;
                }
                budget.spend(self.rays.len() as u64 / 16)?;
                if self.rays.iter().filter(|ray| ray.tight & shared == shared).nth(2).is_none() {
                    let mut vector = outside.vector.clone();
                    cancel(&mut vector, row, &inside.vector, slope)?;
                    crossings.push(Ray { vector, tight: shared | bit });
                }
            }
        }
        let mut values = values.into_iter();
        self.rays.retain_mut(|ray| {
            let value = values.next().unwrap_or(0);
            ray.tight |= if value == 0 { bit } else { 0 };
            value >= 0
        });
        self.rays.append(&mut crossings);
        self.n_cuts += 1;
        Ok(())
    }
}
