//! Chooses a nest's schedule: the engine finds bands of loops, and the cost model here decides what to do with each.

mod axis;
mod bands;
mod inner;
mod mirror;
mod points;
mod profile;
mod report;
mod tiles;

pub use axis::Stride;
use axis::{Axis, Edge};
use bands::has_band;
use inner::Inner;
pub use mirror::mirror;
use profile::{GUESSED_EXTENT, Profile};
pub use report::Report;
use skewer_poly::Tiling;
use skewer_polyhedral::{Band, Branch, Budget, Node, Result, UnionMap};
use tiles::Cuts;

use crate::linear::Var;
use crate::machine::Machine;
use crate::model::{Annotation, Model, Reduction, Schedule, Tile};

/// The work, in simple operations, that repays waking threads and moving data to their caches.
const PARALLEL_THRESHOLD: u64 = 150_000;
/// A wavefront may wait at each tile, and starts and ends on one.
const WAVEFRONT_THRESHOLD: u64 = 100 * PARALLEL_THRESHOLD;

#[derive(Clone, Copy)]
pub struct Settings {
    pub machine: Machine,
    pub threads: bool,
    pub ignore_cost: bool,
    pub fast_math: bool,
}

struct Planner<'a, 'ir> {
    model: &'a Model<'ir>,
    settings: Settings,
    budget: &'a Budget,
    /// For each statement, the extent of each coordinate.
    extents: Vec<Vec<Option<i64>>>,
    /// The members around the node being planned.
    outer: Vec<Axis>,
    schedule: Schedule,
    reports: Vec<Report>,
}

/// The schedule, and what was done for each group of statements.
pub fn plan(
    model: &Model<'_>,
    dependences: &UnionMap,
    settings: Settings,
    budget: &Budget,
) -> Result<(Schedule, Vec<Report>)> {
    let extents =
        model.statements.iter().map(|statement| profile::extents(statement, budget)).collect::<Result<_>>()?;
    let mut planner = Planner {
        model,
        settings,
        budget,
        extents,
        outer: Vec::new(),
        schedule: Schedule::default(),
        reports: Vec::new(),
    };
    let edges = Edge::all(dependences, model);
    let tree = bands::find(model, (dependences, &edges), budget)?;
    let all: Vec<usize> = (0..model.statements.len()).collect();
    planner.schedule.root = planner.node(&tree.root, &all, &edges, settings.threads)?;
    Ok((planner.schedule, planner.reports))
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// `edges` are the dependences within `group` that no outer node has ordered.
    fn node(&mut self, node: &Node, group: &[usize], edges: &[Edge], threads: bool) -> Result<Node> {
        if let (true, Node::Band(band, _)) = (threads, node)
            && let Some(axis) = self.reduction_axis(band, group)
        {
            return self.shared_reduction(node, &axis, group, edges);
        }
        match node {
            Node::Sequence(branches) | Node::Set(branches) => {
                let mut planned = Vec::new();
                for Branch { filter, node } in branches {
                    let is_kept = |&index: &usize| {
                        filter.maps().iter().any(|set| set.space().range == self.model.statements[index].space().range)
                    };
                    let part: Vec<usize> = group.iter().copied().filter(is_kept).collect();
                    if !part.is_empty() {
                        planned.push(Branch {
                            filter: filter.clone(),
                            node: self.node(node, &part, &Edge::within(edges, &part), threads)?,
                        });
                    }
                }
                Ok(Schedule::sequence(planned))
            }

            Node::Band(band, child) if band.members.len() > 1 && !band.permutable => {
                let (first, rest) = band.members.split_at(1);
                self.node(
                    &Node::band(Band::new(first.to_vec()), Node::band(Band::new(rest.to_vec()), (**child).clone())),
                    group,
                    edges,
                    threads,
                )
            }
            Node::Band(band, child) => match band
                .members
                .iter()
                .map(|member| Axis::of(member, group, self.model))
                .collect::<Option<Vec<Axis>>>()
            {
                Some(axes) if !has_band(child) => self.innermost_band(&axes, axes.len(), group, edges, threads),
                Some(axes) => match self.perfect_tail(child, group).filter(|_| band.members[0].coincident) {
                    Some(tail) => self.innermost_band(&[&axes[..], &tail].concat(), axes.len(), group, edges, threads),
                    None => self.outer_band(&axes, child, group, edges, threads),
                },
                None => Ok(node.clone()),
            },
            _ => Ok(node.clone()),
        }
    }

    /// The first member of `band`, if `group` is one statement that folds all of its instances from here down into one
    /// element, and may have the work for threads.
    fn reduction_axis(&self, band: &Band, group: &[usize]) -> Option<Axis> {
        let &[index] = group else { return None };
        let statement = &self.model.statements[index];
        let is_fixed = |var: Var| !matches!(var, Var::Dim(dim) if !self.is_outer(index, dim as usize));
        let mut subscripts = statement
            .accesses
            .iter()
            .filter(|access| access.writes)
            .flat_map(|write| write.subscripts.iter().flatten());
        let is_shared = Reduction::of(statement, self.settings.fast_math).is_some_and(|it| it.stands_apart(statement))
            && subscripts.all(|subscript| !subscript.mentions(&|var| !is_fixed(var)))
            && self.work(index, i64::MAX) >= self.threshold(true);
        Axis::of(band.members.first().filter(|_| is_shared)?, group, self.model)
    }

    fn shared_reduction(&mut self, node: &Node, axis: &Axis, group: &[usize], edges: &[Edge]) -> Result<Node> {
        let (cuts, axes) =
            (Cuts { tiling: Tiling::Reduction, strips: vec![(0, 0)], parallel: 1 }, std::slice::from_ref(axis));
        let earlier = self.reports.len();
        let child = self.node(node, group, edges, false)?;
        let mut report = self.reports.drain(earlier..).next_back().unwrap_or_else(|| Report::new(group[0], true, None));
        report.note_cuts(&cuts, axes, self.model);
        self.reports.push(report);
        Ok(self.tile(&cuts, axes, group, Some(self.threshold(true)), child))
    }

    /// The least work that repays threads.
    fn threshold(&self, is_parallel: bool) -> u64 {
        match (self.settings.ignore_cost, is_parallel) {
            (true, _) => 0,
            (false, true) => PARALLEL_THRESHOLD * self.settings.machine.vector_bytes as u64 / 8,
            (false, false) => WAVEFRONT_THRESHOLD,
        }
    }

    /// Whether an outer member fixes a coordinate of `statement`.
    fn is_outer(&self, statement: usize, dim: usize) -> bool {
        let ends_in =
            |axis: &Axis| axis.coefficients(statement, self.model).iter().rposition(|&factor| factor != 0) == Some(dim);
        self.outer.iter().any(ends_in)
    }

    /// The members of the bands from `node` down, if nothing but bands lies between them.
    fn perfect_tail(&self, node: &Node, group: &[usize]) -> Option<Vec<Axis>> {
        let Node::Band(band, child) = node else { return (!has_band(node)).then(Vec::new) };
        let axes =
            band.members.iter().map(|member| Axis::of(member, group, self.model)).collect::<Option<Vec<Axis>>>()?;
        Some([axes, self.perfect_tail(child, group)?].concat())
    }

    /// The most work that one pass over the loops of `statement` below the outer members can be.
    fn work(&self, statement: usize, guess: i64) -> u64 {
        let extents = self.extents[statement].iter().enumerate().filter(|(dim, _)| !self.is_outer(statement, *dim));
        extents.fold(self.model.statements[statement].cost, |work, (_, extent)| {
            work.saturating_mul(extent.unwrap_or(guess) as u64)
        })
    }

    fn main_statement(&self, group: &[usize]) -> usize {
        *group.iter().rev().max_by_key(|&&index| self.work(index, GUESSED_EXTENT)).expect("a group has a statement")
    }

    fn profile(&self, group: &[usize], axes: &[Axis], movable: &[bool], edges: &[Edge]) -> Result<Profile<'a, 'ir>> {
        let main = self.main_statement(group);
        let mut profile =
            Profile::of((main, &self.extents[main]), (&self.outer, axes), edges, self.model, self.budget)?;
        profile.restrict(movable);
        let is_deep = |&&index: &&usize| self.model.statements[index].depth() >= profile.statement.depth();
        profile.may_regroup = group.iter().filter(is_deep).count() == 1
            && Reduction::of(profile.statement, self.settings.fast_math).is_some();
        Ok(profile)
    }

    /// Which members no dependence moves along, the least work for threads, and a report that says what is in the way.
    fn survey(
        &self,
        axes: &[Axis],
        group: &[usize],
        edges: &[Edge],
        threads: bool,
    ) -> Result<(Vec<bool>, Option<u64>, Report)> {
        let carried = axes
            .iter()
            .map(|axis| Edge::first_moving(edges, axis, self.budget))
            .collect::<Result<Vec<Option<&Edge>>>>()?;
        let is_parallel: Vec<bool> = carried.iter().map(Option::is_none).collect();
        let threshold = self.threshold(is_parallel.contains(&true));
        let main = self.main_statement(group);
        let is_enough = self.work(main, i64::MAX).saturating_mul(group.len() as u64) >= threshold;
        let obstacle = carried[0].filter(|_| !is_parallel.contains(&true)).map(|edge| (edge.source, edge.sink));
        Ok((is_parallel, (threads && is_enough).then_some(threshold), Report::new(main, threads, obstacle)))
    }

    fn tile(&mut self, cuts: &Cuts, axes: &[Axis], group: &[usize], threshold: Option<u64>, child: Node) -> Node {
        let (members, sizes) =
            cuts.strips.iter().map(|&(axis, size)| (axes[axis].member(group, self.model), size)).unzip();
        let threshold = threshold.filter(|_| cuts.tiling != Tiling::Serial).unwrap_or(0);
        self.schedule.annotate(
            Annotation::Tile(Tile { tiling: cuts.tiling, members, sizes, parallel: cuts.parallel, threshold }),
            child,
        )
    }

    fn outer_band(
        &mut self,
        axes: &[Axis],
        child: &Node,
        group: &[usize],
        edges: &[Edge],
        threads: bool,
    ) -> Result<Node> {
        let (is_parallel, threshold, mut report) = self.survey(axes, group, edges, threads)?;
        let main = self.main_statement(group);
        let length = |axis: &Axis| {
            let dims = axis.coefficients(main, self.model).iter().zip(&self.extents[main]);
            dims.filter(|(factor, _)| **factor != 0)
                .map(|(_, extent)| extent.unwrap_or(GUESSED_EXTENT))
                .max()
                .unwrap_or(1)
        };
        let lengths: Vec<i64> = axes.iter().map(length).collect();
        let cuts = threshold.and_then(|_| tiles::outer_cuts(&is_parallel, &lengths, self.settings.ignore_cost));
        if let Some(cuts) = &cuts {
            report.note_cuts(cuts, axes, self.model);
            self.reports.push(report);
        }
        let left = Edge::level(edges, axes.iter(), self.budget)?;
        self.outer.extend_from_slice(axes);
        let child = self.node(child, group, &left, threads && cuts.is_none())?;
        self.outer.truncate(self.outer.len() - axes.len());
        let band = Node::band(Band::new(axes.iter().map(|axis| axis.member(group, self.model)).collect()), child);
        Ok(match cuts {
            Some(cuts) => self.tile(&cuts, axes, group, threshold, band),
            None => band,
        })
    }

    /// The first `permutable` of `axes` may be permuted and tiled. If there are more, those that carry dependences keep
    /// their order, and only the parallel ones move.
    fn innermost_band(
        &mut self,
        axes: &[Axis],
        permutable: usize,
        group: &[usize],
        edges: &[Edge],
        threads: bool,
    ) -> Result<Node> {
        let Settings { machine, ignore_cost, .. } = self.settings;
        let (mut is_parallel, threshold, mut report) = self.survey(&axes[..permutable], group, edges, threads)?;
        is_parallel.resize(axes.len(), false);
        let movable: Vec<bool> =
            is_parallel.iter().map(|&is_parallel| is_parallel || permutable == axes.len()).collect();
        let profile = self.profile(group, axes, &movable, edges)?;
        let inner = inner::choose(&profile, &machine);
        let order = inner.order(axes.len());
        let band = tiles::Band {
            profile: &profile,
            is_parallel: &is_parallel,
            order: &order,
            uses_threads: threshold.is_some(),
            ignore_cost,
        };
        let cuts = band.cuts(&inner, permutable, &machine, self.model);
        report.note_inner(&inner, &profile);
        let is_reduction = Reduction::of(profile.statement, self.settings.fast_math).is_some();
        let innermost =
            profile.motions.last().filter(|motion| matches!(inner, Inner::AsScheduled) && profile.accumulates(motion));
        report.note_serial_sum(innermost, is_reduction);
        cuts.iter().for_each(|cuts| report.note_cuts(cuts, axes, self.model));
        self.reports.push(report);

        let main = self.main_statement(group);
        // Recurrences that feed each other overlap their waits if they share the loop that carries them.
        let is_shared =
            |axis: usize| matches!(&inner, Inner::Registers(tile) if tile.is_recurrence && tile.reductions == [axis]);
        let apart: Vec<&Axis> = (0..axes.len()).filter(|&axis| !is_shared(axis)).map(|axis| &axes[axis]).collect();
        let points = self.distribute(group, edges, &apart, |planner, part, edges| {
            let steps = if part.contains(&main) {
                inner.steps(axes, profile.statement.depth())
            } else {
                let profile = planner.profile(part, axes, &movable, &edges)?;
                inner::choose(&profile, &machine).steps(axes, profile.statement.depth())
            };
            planner.scan(part, &edges, &steps)
        })?;
        Ok(match cuts {
            Some(cuts) => self.tile(&cuts, axes, group, threshold, points),
            None => points,
        })
    }
}
