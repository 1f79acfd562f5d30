//! Computes a schedule tree from constraints on pairs of statement instances.
//!
//! ```
//! use skewer_polyhedral::scheduler::{Constraints, Options};
//! use skewer_polyhedral::{Budget, Node, UnionSet};
//!
//! let domain: UnionSet = "[T, N] -> { S[t, i] : 0 <= t < T and 0 <= i < N }".parse()?;
//! let statement = domain.maps()[0].space().clone();
//! let stencil = "{ S[t, i] -> S[t + 1, j] : i - 1 <= j <= i + 1 }".parse()?;
//! let tree = Constraints::from_dependences(domain, stencil).schedule(&Options::default(), &Budget::default())?;
//!
//! let Node::Band(band, _) = &tree.root else { panic!("expected a band") };
//! assert!(band.permutable);
//! assert_eq!(band.members[1].row(&statement), Some(vec![0, 0, 0, 1, 1])); // t + i
//! # Ok::<(), skewer_polyhedral::Error>(())
//! ```

mod arithmetic;
mod components;
mod feautrier;
mod generators;
mod graph;
mod lexmin;
mod plan;
mod pluto;
mod program;
mod search;
mod sizes;

use crate::{Budget, Result, ScheduleTree, Set, Tuple, UnionMap, UnionSet, yaml};
use graph::{Graph, Precision};
use plan::Planner;

/// What a schedule must, and should, do. Pairs outside the domain, and an instance paired with itself, are ignored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Constraints {
    /// The instances to schedule. Ties go to the order of its statements, and of their dimensions.
    pub domain: UnionSet,
    /// What is known of the parameters.
    pub context: Option<Set>,
    /// The first of each pair must run before the second.
    pub validity: UnionMap,
    /// Pairs that should run close together.
    pub proximity: UnionMap,
    /// Pairs that a coincident member must not tell apart.
    pub coincidence: UnionMap,
}

/// Preferences among valid schedules.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// Which statements share loops when they need not.
    pub fusion: Fusion,
    /// What bands are chosen for.
    pub shape: Shape,
    /// The largest coefficient of a loop variable, unless there is no schedule without a larger one.
    pub max_coefficient: i64,
    /// Asked about each merge that `fusion` would make; `false` keeps the two apart.
    pub allow_merge: Option<&'a dyn Fn(&Merge<'_>) -> bool>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { fusion: Fusion::default(), shape: Shape::default(), max_coefficient: 4, allow_merge: None }
    }
}

impl<'a> Options<'a> {
    /// Sets [`fusion`](Self::fusion).
    pub fn with_fusion(self, fusion: Fusion) -> Self {
        Options { fusion, ..self }
    }

    /// Sets [`shape`](Self::shape).
    pub fn with_shape(self, shape: Shape) -> Self {
        Options { shape, ..self }
    }

    /// Sets [`allow_merge`](Self::allow_merge).
    pub fn with_allow_merge(self, allow_merge: &'a dyn Fn(&Merge<'_>) -> bool) -> Self {
        Options { allow_merge: Some(allow_merge), ..self }
    }
}

/// When statements that are on no common cycle of dependences share a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fusion {
    /// Never.
    Distribute,
    /// When proximity links them at small distances, they are equally deep, and neither loses a member or a coincident member.
    #[default]
    Preserving,
    /// Whenever they can share a loop.
    Maximal,
}

/// What the scheduler looks for in a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// As many permutable members as possible, coincident ones first. Stencils are skewed in time.
    #[default]
    DeepestBand,
    /// The same, but a band with no coincident member ends as soon as the loops below it can start with one.
    OuterCoincidence,
    /// Outer members carry as many dependences as they can, which leaves the inner ones coincident.
    Feautrier,
}

/// A permutable band that the scheduler is considering.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Candidate {
    /// The statements, in the domain's order.
    pub statements: Vec<Tuple>,
    /// For each member and then each statement, `[constant, parameters, dimensions]`.
    pub rows: Vec<Vec<Vec<i64>>>,
    /// How many leading members are coincident.
    pub coincident: usize,
}

/// Two bands, and the one that would replace them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Merge<'a> {
    /// The band that would run first.
    pub first: &'a Candidate,
    /// The band that would run later.
    pub second: &'a Candidate,
    /// The band of both.
    pub merged: &'a Candidate,
}

impl Constraints {
    /// The usual problem: every dependence must be kept, should be short, and stands in the way of parallelism.
    pub fn from_dependences(domain: UnionSet, dependences: UnionMap) -> Constraints {
        let (proximity, coincidence) = (dependences.clone(), dependences.clone());
        Constraints { domain, context: None, validity: dependences, proximity, coincidence }
    }

    /// Reads isl's YAML form.
    ///
    /// A `conditional_validity` constraint is kept whatever its `condition`, and its tags are dropped.
    pub fn parse(text: &str, budget: &Budget) -> Result<Constraints> {
        let document = yaml::parse(text)?;
        let keys = ["domain", "context", "validity", "proximity", "coincidence", "condition", "conditional_validity"];
        let fields = document.fields(&keys)?;
        let domain = fields.require("domain")?.union_set(budget)?;
        let relation = |key: &str| {
            fields.get(key).map_or_else(|| Ok(UnionMap::empty(domain.parameters().clone())), |v| v.union_map(budget))
        };
        let context = fields.get("context").map(|value| value.set(budget)?.params(budget)).transpose()?;
        let (mut validity, proximity, coincidence) =
            (relation("validity")?, relation("proximity")?, relation("coincidence")?);
        relation("condition")?;
        for map in relation("conditional_validity")?.into_maps() {
            let is_tagged = domain.get(None, map.space().range.as_ref().unwrap_or(&Tuple::anonymous(0))).is_none();
            let mut pairs = UnionMap::from(map);
            if is_tagged {
                pairs = pairs.domain_factor_domain(budget)?.range_factor_domain(budget)?;
            }
            pairs.into_maps().into_iter().for_each(|map| validity.add(map));
        }
        Ok(Constraints { domain, context, validity, proximity, coincidence })
    }

    /// A tree of bands and sequences that meets the validity constraints.
    ///
    /// Members are affine, and filters hold whole statements. Coincident members come first in their band, so they
    /// stay coincident however it is permuted or tiled.
    pub fn schedule(&self, options: &Options<'_>, budget: &Budget) -> Result<ScheduleTree> {
        let graph = Graph::new(self, budget)?;
        let everything: Vec<usize> = (0..graph.statements.len()).collect();
        let edges = graph.edges(&everything, Precision::Inhabited, budget)?;
        let root = Planner { graph, options, budget }.plan(&everything, edges)?;
        let domain = match &self.context {
            Some(context) => self.domain.intersect_params(context, budget)?,
            None => self.domain.clone(),
        };
        Ok(ScheduleTree { domain, root })
    }
}

/// Reads schedule constraints, and prints their schedule tree.
pub(crate) fn run(text: &str, budget: &Budget) -> Result<String> {
    Ok(Constraints::parse(text, budget)?.schedule(&Options::default(), budget)?.to_string())
}
