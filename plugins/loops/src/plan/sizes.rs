//! How many iterations each loop of a statement has, and sample values for those that only run time knows.

use index_vec::{IndexVec, define_index_type};
use skewer_polyhedral::{BasicMap, Int};

use super::amount::{Amount, Formula};
use crate::constraints;
use crate::linear::{Linear, Var};
use crate::model::{Model, Statement, StatementId};

define_index_type! { pub struct SizeId = u32; }

/// Stands for an extent whose bounds hide in divisions.
const UNREADABLE_EXTENT: i64 = 256;
/// The values that unknown extents take in samples.
const SAMPLE_VALUES: [i64; 12] = [1, 2, 3, 4, 8, 16, 32, 64, 256, 1024, 8192, 200_000];
const SAMPLE_COUNT: usize = 24;
/// Every unknown extent has this value in the sample of a nest that is too small to be worth an estimate.
const SMALL_EXTENT: i64 = 12;
/// The samples' numbers of instances lie in this range.
const FEWEST_INSTANCES: f64 = 8192.0;
const MOST_INSTANCES: f64 = (1u64 << 31) as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Known(i64),
    Unknown(SizeId),
}

impl Extent {
    pub fn known(self) -> Option<i64> {
        if let Self::Known(extent) = self { Some(extent) } else { None }
    }
}

/// A statement's domain, as a box that it fills in part.
pub struct Shape {
    pub extents: Vec<Extent>,
    /// For each coordinate, whether it shares a bound with another, as in a triangle.
    pub is_coupled: Vec<bool>,
    pub density: f64,
    /// Combinations of the coordinates that are the same in every instance: the loops of one iteration.
    pub fixed: Vec<Vec<i64>>,
}

pub struct Shapes {
    pub of: IndexVec<StatementId, Shape>,
    unknowns: IndexVec<SizeId, Linear>,
}

/// A value for each unknown extent.
pub struct Sizes<'f>(IndexVec<SizeId, Amount<'f>>);

impl<'f> Sizes<'f> {
    pub fn of(&self, extent: Extent) -> Amount<'f> {
        match extent {
            Extent::Known(extent) => extent.into(),
            Extent::Unknown(id) => self.0[id],
        }
    }

    pub fn product(&self, extents: &[Extent]) -> Amount<'f> {
        extents.iter().map(|&extent| self.of(extent)).product()
    }

    pub fn instances(&self, shape: &Shape) -> Amount<'f> {
        self.product(&shape.extents) * shape.density
    }
}

impl Shapes {
    pub fn of(model: &Model<'_>) -> Self {
        let mut shapes = Self { of: IndexVec::new(), unknowns: IndexVec::new() };
        for statement in &model.statements {
            let shape = shapes.shape(statement);
            shapes.of.push(shape);
        }
        shapes
    }

    pub fn are_known(&self) -> bool {
        self.unknowns.is_empty()
    }

    fn shape(&mut self, statement: &Statement<'_>) -> Shape {
        let (depth, parts) = (statement.depth(), statement.domain.parts());
        let dims: Vec<Var> = (0..depth as u32).map(Var::Dim).collect();
        let mut shape = Shape {
            extents: vec![Extent::Known(1); depth],
            is_coupled: vec![false; depth],
            density: 1.0,
            fixed: Vec::new(),
        };
        for (number, part) in parts.iter().enumerate() {
            let (equalities, mut all) = rows_of(part);
            all.extend(equalities.iter().flat_map(|equality| [equality.clone(), -equality]));
            for dim in 0..depth {
                // The bounds of the loop itself show a band of constant width, which its whole range does not.
                let (lower, upper) =
                    constraints::bounds(&constraints::eliminate(all.clone(), &dims[dim + 1..]), dims[dim]);
                let is_coupled = lower.iter().chain(&upper).any(|bound| bound.mentions(&|var| dims.contains(&var)));
                let extent = match width(&lower, &upper) {
                    Some(width) if is_coupled => {
                        self.whole_extent(&all, &dims, dim).known().map_or(width, |it| it.min(width))
                    }
                    Some(width) => width,
                    None => 0,
                };
                let extent = if extent > 0 { Extent::Known(extent) } else { self.whole_extent(&all, &dims, dim) };
                if is_coupled && width(&lower, &upper).is_none_or(|width| width > 64) {
                    shape.density *= if number == 0 { 0.5 } else { 1.0 };
                    let is_involved =
                        |other: usize| other == dim || lower.iter().chain(&upper).any(|it| it.uses(dims[other]));
                    (0..depth).for_each(|other| shape.is_coupled[other] |= is_involved(other));
                }
                shape.extents[dim] = match (shape.extents[dim], extent) {
                    (Extent::Known(earlier), Extent::Known(extent)) => Extent::Known(earlier.max(extent)),
                    (Extent::Known(_), unknown) | (unknown, _) => unknown,
                };
            }
            if parts.len() == 1 {
                shape.fixed =
                    equalities.iter().map(|it| dims.iter().map(|&dim| it.coefficient(dim)).collect()).collect();
            }
        }
        shape
    }

    /// The length of the range that coordinate `dim` covers over all instances.
    fn whole_extent(&mut self, all: &[Linear], dims: &[Var], dim: usize) -> Extent {
        let others: Vec<Var> = dims.iter().copied().filter(|&other| other != dims[dim]).collect();
        let (lower, upper) = constraints::bounds(&constraints::eliminate(all.to_vec(), &others), dims[dim]);
        if lower.is_empty() || upper.is_empty() {
            return Extent::Known(UNREADABLE_EXTENT);
        }
        if let Some(width) = width(&lower, &upper) {
            return Extent::Known(width);
        }
        let extent = Linear::least(upper) - &Linear::greatest(lower) + 1;
        let known = self.unknowns.position(|known| known.terms() == extent.terms());
        Extent::Unknown(known.unwrap_or_else(|| self.unknowns.push(extent)))
    }

    pub fn instances<'f>(&self, sizes: &Sizes<'f>) -> Amount<'f> {
        self.of.iter().map(|shape| sizes.instances(shape)).sum()
    }

    /// The sizes as run time will have them.
    pub fn open<'f>(&self, formula: &'f Formula) -> Sizes<'f> {
        Sizes(self.unknowns.iter().map(|size| formula.size(size)).collect())
    }

    fn all_equal(&self, value: i64) -> Sizes<'static> {
        Sizes(self.unknowns.iter().map(|_| value.into()).collect())
    }

    pub fn small_sample(&self) -> Sizes<'static> {
        self.all_equal(SMALL_EXTENT)
    }

    /// Sizes at which to compare plans. In the first, every unknown extent is large.
    pub fn samples(&self) -> Vec<Sizes<'static>> {
        let instances = |sizes: &Sizes<'_>| self.instances(sizes).known().unwrap_or_default();
        let large = SAMPLE_VALUES.iter().rev().map(|&value| self.all_equal(value.max(32)));
        let mut samples: Vec<Sizes> = large.filter(|sizes| instances(sizes) <= MOST_INSTANCES).take(1).collect();
        samples.resize_with(1, || self.all_equal(32));
        if self.are_known() {
            return samples;
        }
        let (mut random, mut drawn) = (fastrand::Rng::with_seed(1), Vec::new());
        for _ in 0..20 * SAMPLE_COUNT {
            let values: Vec<i64> =
                self.unknowns.iter().map(|_| SAMPLE_VALUES[random.usize(..SAMPLE_VALUES.len())]).collect();
            let sizes = Sizes(values.iter().map(|&value| value.into()).collect());
            let is_likely = (FEWEST_INSTANCES..=MOST_INSTANCES).contains(&instances(&sizes));
            if is_likely && samples.len() < SAMPLE_COUNT && !drawn.contains(&values) {
                samples.push(sizes);
                drawn.push(values);
            }
        }
        samples
    }
}

/// The least constant distance between a lower and an upper bound, as a number of iterations.
fn width(lower: &[Linear], upper: &[Linear]) -> Option<i64> {
    let spans = upper.iter().flat_map(|high| lower.iter().filter_map(move |low| (high - low).as_constant()));
    spans.min().map(|span| span.max(0) + 1)
}

/// The equalities and the inequalities of `part` that have no division and no huge number.
fn rows_of(part: &BasicMap) -> (Vec<Linear>, Vec<Linear>) {
    let (parameters, depth) = (part.space().n_params() as u32, part.space().n_out() as u32);
    let linear = |row: &[Int]| {
        let numbers: Vec<i64> = row.iter().map(Int::to_i64).collect::<Option<_>>()?;
        let (known, divisions) = numbers[1..].split_at((parameters + depth) as usize);
        let vars = (0..parameters).map(Var::Parameter).chain((0..depth).map(Var::Dim));
        let is_plain =
            divisions.iter().all(|&factor| factor == 0) && numbers.iter().all(|it| it.unsigned_abs() < 1 << 46);
        is_plain.then(|| vars.zip(known).map(|(var, &factor)| Linear::from(var) * factor).sum::<Linear>() + numbers[0])
    };
    (part.equalities().rows().filter_map(linear).collect(), part.inequalities().rows().filter_map(linear).collect())
}
