//! Chooses a nest's schedule.
//!
//! The engine finds bands of permutable loops, by Pluto's algorithm. For each band with no loops below it, `candidates`
//! proposes what to do with the innermost loops and `tiles` how to cut the rest, and `estimate` prices every combination.
//! The loops as written are priced the same way, and stay unless a plan beats them. Where sizes are unknown, `versions`
//! keeps the few plans that together do best over sample sizes, and `cost` writes the estimate as IR to choose among them.

mod amount;
mod axis;
mod bands;
mod candidates;
mod cost;
mod estimate;
mod forecast;
mod outer;
mod points;
mod profile;
mod sink;
mod sizes;
mod tiles;
mod versions;
mod work;

use axis::{Axis, Edge};
use bands::has_band;
use cost::Cost;
pub use forecast::CYCLES;
use sizes::{Shapes, Sizes};
use skewer_framework::Builder;
use skewer_poly::Parallelism;
use skewer_polyhedral::{Band, Branch, Budget, Node, Result, UnionMap};

use crate::machine::Machine;
use crate::model::{Group, Model, Schedule, StatementId};

#[derive(Clone, Copy)]
pub struct Settings {
    pub machine: Machine,
    pub threads: bool,
    pub ignore_cost: bool,
    pub fast_math: bool,
    /// Whether the loops as written are a host compiler's, which vectorises them.
    pub has_host: bool,
    pub lists_estimates: bool,
    pub writes_cycles: bool,
    /// Which candidate to take, counting from the best, whatever the estimate says.
    pub rank: Option<usize>,
}

pub struct Decision<'ir> {
    pub schedule: Schedule<'ir>,
    /// Whether it beats the loops as written, at some sizes.
    pub gains: bool,
    /// For people, if they were asked for.
    pub estimates: Vec<String>,
}

struct Planner<'a, 'ir> {
    model: &'a Model<'ir>,
    settings: Settings,
    budget: &'a Budget,
    shapes: Shapes,
    samples: Vec<Sizes<'static>>,
    /// Each innermost loop body of the source, with its statements.
    written: Vec<(Vec<StatementId>, Cost<'a, 'ir>)>,
    /// The members around the node being planned.
    outer: Vec<Axis>,
    schedule: Schedule<'ir>,
    /// Whether a matrix has a transposed copy. At most one has.
    has_copy: bool,
    estimates: Vec<String>,
}

struct Planned<'a, 'ir> {
    node: Node,
    cost: Cost<'a, 'ir>,
}

/// What run time must decide is written at the position of `b`, which is before the nest.
pub fn plan<'ir>(
    model: &Model<'ir>,
    dependences: &UnionMap,
    settings: Settings,
    budget: &Budget,
    b: &mut Builder<'ir>,
) -> Result<Decision<'ir>> {
    let (shapes, edges) = (Shapes::of(model), Edge::all(dependences, model));
    let mut samples = shapes.samples();
    if !settings.has_host && !shapes.are_known() {
        samples.extend([shapes.small_sample(), shapes.small_sample()]);
    }
    let (written, outer, schedule, has_copy, estimates) = Default::default();
    let mut planner =
        Planner { model, settings, budget, shapes, samples, written, outer, schedule, has_copy, estimates };
    if !settings.ignore_cost {
        planner.written = planner.as_written(&edges)?;
    }
    let tree = bands::find(model, (dependences, &edges), budget)?;
    let all: Vec<StatementId> = model.statements.indices().collect();
    let Planned { node, cost } = planner.node(&tree.root, &all, &edges, settings.threads)?;
    planner.schedule.root = node;

    let gains = planner.gains(&cost);
    let (may_gain, may_lose) = (gains.contains(&true) || settings.rank.is_some(), gains.contains(&false));
    if may_gain {
        planner.write_choices(&cost, may_lose, b);
    }
    if settings.writes_cycles {
        let sample = &planner.samples[0];
        let written = planner.to_beat(None, sample).known().filter(|_| !may_gain);
        planner.write_forecast(written.unwrap_or_else(|| planner.cycles(&cost, sample)), b);
    }
    if settings.lists_estimates && !settings.ignore_cost {
        let written: f64 = planner.written.iter().map(|(_, cost)| planner.cycles(cost, &planner.samples[0])).sum();
        planner.estimates.insert(0, format!("{written:.0} cycles as written"));
    }
    Ok(Decision { schedule: planner.schedule, gains: may_gain, estimates: planner.estimates })
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// `edges` are the dependences within `group` that no outer node has ordered.
    fn node(&mut self, node: &Node, group: &[StatementId], edges: &[Edge], threads: bool) -> Result<Planned<'a, 'ir>> {
        let unplanned =
            || Planned { node: node.clone(), cost: Cost::Sum(group.iter().copied().map(Cost::Statement).collect()) };
        let (band, child) = match node {
            Node::Sequence(branches) | Node::Set(branches) => return self.branches(branches, group, edges, threads),
            Node::Band(band, child) => (band, child),
            _ => return Ok(unplanned()),
        };
        if band.members.len() > 1 && !band.permutable {
            let (first, rest) = band.members.split_at(1);
            let split = Node::band(Band::new(first.to_vec()), Node::band(Band::new(rest.to_vec()), (**child).clone()));
            return self.node(&split, group, edges, threads);
        }
        let Some(axes) = self.axes(band, group) else { return Ok(unplanned()) };
        if threads && self.is_one_reduction(group) {
            return self.shared_reduction(node, &axes[0], group, edges);
        }
        match self.perfect_tail(child, group).filter(|tail| tail.is_empty() || band.members[0].coincident) {
            Some(tail) => self.innermost_band(&[&axes[..], &tail].concat(), axes.len(), group, edges, threads),
            None => self.outer_band(&axes, child, group, edges, threads),
        }
    }

    fn branches(
        &mut self,
        branches: &[Branch],
        group: &[StatementId],
        edges: &[Edge],
        threads: bool,
    ) -> Result<Planned<'a, 'ir>> {
        let (mut planned, mut costs) = (Vec::new(), Vec::new());
        for Branch { filter, node } in branches {
            let names = filter.maps().iter().filter_map(|set| set.space().range.as_ref()?.name());
            let mut part: Vec<StatementId> = names.filter_map(|name| self.model.statement_named(name)).collect();
            part.retain(|id| group.contains(id));
            part.sort_unstable();
            if !part.is_empty() {
                let Planned { node, cost } = self.node(node, &part, &Edge::within(edges, &part), threads)?;
                planned.push(Branch { filter: filter.clone(), node });
                costs.push(cost);
            }
        }
        Ok(Planned { node: Schedule::sequence(planned), cost: Cost::Sum(costs) })
    }

    fn axes(&self, band: &Band, group: &[StatementId]) -> Option<Vec<Axis>> {
        band.members.iter().map(|member| Axis::of(member, group, self.model)).collect()
    }

    /// The members of the bands from `node` down, if nothing but bands lies between them.
    fn perfect_tail(&self, node: &Node, group: &[StatementId]) -> Option<Vec<Axis>> {
        let Node::Band(band, child) = node else { return (!has_band(node)).then(Vec::new) };
        Some([self.axes(band, group)?, self.perfect_tail(child, group)?].concat())
    }

    /// The operations of a statement at the first sample.
    fn operations(&self, id: StatementId) -> f64 {
        self.samples[0].instances(&self.shapes.of[id]).known().unwrap_or(0.0) * self.model.statements[id].cost as f64
    }

    fn main_statement(&self, group: &[StatementId]) -> StatementId {
        let most = group.iter().rev().max_by(|&&one, &&other| self.operations(one).total_cmp(&self.operations(other)));
        *most.expect("a group has a statement")
    }

    /// Which members no dependence moves along, and a note that says what is in the way of threads.
    fn survey(
        &self,
        axes: &[Axis],
        group: &[StatementId],
        edges: &[Edge],
        threads: bool,
    ) -> Result<(Vec<bool>, Group)> {
        let carried: Vec<Option<&Edge>> =
            axes.iter().map(|axis| Edge::first_moving(edges, axis, self.budget)).collect::<Result<_>>()?;
        let is_parallel: Vec<bool> = carried.iter().map(Option::is_none).collect();
        let name = |id: StatementId| self.model.statements[id].name().to_owned();
        let obstacle = carried[0].filter(|_| threads && !is_parallel.contains(&true));
        let parallelism = match (threads, obstacle) {
            (false, _) => Parallelism::Unwanted,
            (true, None) => Parallelism::Possible,
            (true, Some(_)) => Parallelism::Blocked,
        };
        let obstacle = obstacle.map(|edge| [name(edge.source), name(edge.sink)]);
        Ok((
            is_parallel,
            Group { statement: name(self.main_statement(group)), parallelism, obstacle, transposed: None },
        ))
    }
}
