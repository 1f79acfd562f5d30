//! Turns a plan into schedule nodes: tiles, and in them a given order of members, with the statements distributed as
//! far as they can be.

use skewer_poly::Tiling;
use skewer_polyhedral::{Band, Branch, Node, Result};

use super::Planner;
use super::axis::{Axis, Edge, components};
use super::candidates::{self, Inner, Strip};
use super::estimate::joined;
use super::profile::{Members, Profile};
use super::tiles::{Cut, Plan, Tiler};
use crate::model::{Annotation, Schedule, StatementId, Tile};

enum Step {
    /// `is_joined` if it is to become a part of the vector loop inside it.
    Loop { axis: Axis, lanes: i64, is_joined: bool },
    /// A register tile around the steps that follow, for statements of at least `depth` loops.
    Registers { strips: Vec<(Axis, Strip)>, last: Axis, depth: usize },
}

fn steps(plan: &Plan, profile: &Profile<'_, '_>, axes: &[Axis]) -> Vec<Step> {
    let (order, joined) = (plan.inner.order(axes.len()), joined(profile, plan));
    let mut loops: Vec<Axis> = order.iter().map(|&place| axes[place].clone()).collect();
    if let (Inner::Diagonals, [.., row, column]) = (&plan.inner, &mut loops[..]) {
        *column = row.plus(column);
        std::mem::swap(row, column);
    }
    let step = |(axis, place): (Axis, &usize)| {
        let lanes = if Some(place) == order.last() { plan.inner.lanes() } else { 1 };
        Step::Loop { axis, lanes, is_joined: joined.contains(place) }
    };
    let mut steps: Vec<Step> = loops.into_iter().zip(&order).map(step).collect();
    if let Inner::Registers(tile) = &plan.inner {
        let strips = tile.strips.iter().map(|strip| (axes[strip.place].clone(), *strip)).collect();
        let registers =
            Step::Registers { strips, last: axes[tile.depths[0]].clone(), depth: profile.statement.depth() };
        steps.insert(steps.len() - tile.strips.len() - tile.depths.len(), registers);
    }
    steps
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// Statements that can have loops of their own inside a tile get those that are best at the sample.
    pub(super) fn write_plan(
        &mut self,
        plan: &Plan,
        profile: &Profile<'a, 'ir>,
        members: Members<'_>,
        group: &[StatementId],
        edges: &[Edge],
        sample: usize,
    ) -> Result<Node> {
        let axes = members.axes;
        // Recurrences that feed each other overlap their waits if they share the loop that carries them.
        let is_shared =
            |place: usize| plan.inner.registers().is_some_and(|it| it.is_recurrence && it.depths == [place]);
        let apart: Vec<&Axis> = (0..axes.len()).filter(|&place| !is_shared(place)).map(|place| &axes[place]).collect();
        let points = self.distribute(group, edges, &apart, |planner, part, edges| {
            let steps = if part.contains(&profile.main) {
                steps(plan, profile, axes)
            } else {
                let profile = planner.band_profile(part, members, &edges, None)?;
                steps(&planner.best_within(plan, &profile, sample)?, &profile, axes)
            };
            planner.scan(part, &edges, &steps)
        })?;
        if plan.cuts.is_empty() {
            return Ok(points);
        }
        let threshold = (plan.shared > 0 && !self.settings.ignore_cost).then_some(0);
        Ok(self.tile(plan.tiling, &plan.cuts, plan.shared, threshold, (axes, group), points))
    }

    fn best_within(&self, tiles: &Plan, profile: &Profile<'a, 'ir>, sample: usize) -> Result<Plan> {
        let tiler = Tiler { profile, machine: &self.settings.machine, ignore_cost: self.settings.ignore_cost };
        let mut best = (f64::INFINITY, Plan::untiled(Inner::InOrder));
        for (inner, _) in candidates::propose(profile, tiler.machine).iter().flat_map(|inner| tiler.blockings(inner)) {
            let plan = Plan { inner, tiling: Tiling::Serial, cuts: tiles.cuts.clone(), shared: 0 };
            let cycles = self.price(profile, &plan, &self.samples[sample])?;
            if cycles < best.0 {
                best = (cycles, plan);
            }
        }
        Ok(best.1)
    }

    pub(super) fn tile(
        &mut self,
        tiling: Tiling,
        cuts: &[Cut],
        parallel: usize,
        threshold: Option<u64>,
        (axes, group): (&[Axis], &[StatementId]),
        child: Node,
    ) -> Node {
        let members = cuts.iter().map(|cut| axes[cut.place].member(group, self.model)).collect();
        let tile = Tile::new(tiling, members, cuts.iter().map(|cut| cut.size).collect());
        let grains = cuts.iter().map(|cut| cut.grain).collect();
        self.schedule.annotate(Annotation::Tile(Tile { parallel, threshold, grains, ..tile }), child)
    }

    /// Runs `each` on the parts into which `group` can be distributed, and puts the results in sequence.
    ///
    /// Neighbours with the same iterations stay together if `next` carries nothing between them, to share their loads.
    fn distribute(
        &mut self,
        group: &[StatementId],
        edges: &[Edge],
        next: &[&Axis],
        mut each: impl FnMut(&mut Self, &[StatementId], Vec<Edge>) -> Result<Node>,
    ) -> Result<Node> {
        let mut parts: Vec<Vec<StatementId>> = Vec::new();
        for part in components(group, edges) {
            match parts.last_mut() {
                Some(last) if self.can_share_loops(last, &part, edges, next)? => last.extend(part),
                _ => parts.push(part),
            }
        }
        let mut branches = Vec::new();
        for part in parts {
            let filter = self.model.filter(&part);
            branches.push(Branch { filter, node: each(self, &part, Edge::within(edges, &part))? });
        }
        Ok(Schedule::sequence(branches))
    }

    fn can_share_loops(
        &self,
        first: &[StatementId],
        second: &[StatementId],
        edges: &[Edge],
        axes: &[&Axis],
    ) -> Result<bool> {
        let [statement] = *second else { return Ok(false) };
        let (one, other) = (&self.model.statements[first[0]], &self.model.statements[statement]);
        let same_places =
            one.depth() == other.depth() && axes.iter().all(|axis| axis.row(first[0]) == axis.row(statement));
        if axes.is_empty() || !same_places || (one.is_plain, one.has_lanes) != (other.is_plain, other.has_lanes) {
            return Ok(false);
        }
        let joining: Vec<Edge> =
            edges.iter().filter(|edge| edge.sink == statement && first.contains(&edge.source)).cloned().collect();
        for axis in axes {
            if Edge::first_moving(&joining, axis, self.budget)?.is_some() {
                return Ok(false);
            }
        }
        // A recurrence would keep its neighbour out of vectors.
        let recurs = |id: StatementId| edges.iter().any(|edge| edge.source == id && edge.sink == id);
        Ok(recurs(first[0]) == recurs(statement)
            && one.domain.is_equal(&other.domain.with_space(one.space().clone()), self.budget)?)
    }

    fn scan(&mut self, group: &[StatementId], edges: &[Edge], steps: &[Step]) -> Result<Node> {
        let Some((step, rest)) = steps.split_first() else { return Ok(Node::Leaf) };
        let (axis, lanes, is_joined) = match step {
            Step::Loop { axis, lanes, is_joined } => (axis, *lanes, *is_joined),
            Step::Registers { strips, last, depth } => {
                let child = self.scan(group, edges, rest)?;
                if group.iter().all(|&id| self.model.statements[id].depth() < *depth) {
                    return Ok(child);
                }
                let members = strips.iter().map(|(axis, _)| axis).chain([last]).map(|it| it.member(group, self.model));
                let sizes = strips.iter().map(|(_, strip)| strip.size).chain([0]).collect();
                let in_place = strips.iter().map(|(_, strip)| !strip.is_packed).chain([true]).collect();
                let tile = Tile { in_place, ..Tile::new(Tiling::Registers, members.collect(), sizes) };
                return Ok(self.schedule.annotate(Annotation::Tile(tile), child));
            }
        };
        let needs_rest = group.len() > 1 || !rest.is_empty();
        let left = if needs_rest { Edge::level(edges, std::iter::once(axis), self.budget)? } else { Vec::new() };
        let below: Vec<&Axis> =
            rest.iter().filter_map(|step| if let Step::Loop { axis, .. } = step { Some(axis) } else { None }).collect();
        let child = self.distribute(group, &left, &below, |planner, part, edges| planner.scan(part, &edges, rest))?;
        let mut member = axis.member(group, self.model);
        member.coincident = (lanes > 1 || is_joined) && Edge::first_moving(edges, axis, self.budget)?.is_none();
        let in_vectors = member.coincident && lanes > 1;
        let band = Node::band(Band::new(vec![member]), child);
        Ok(if in_vectors { self.schedule.annotate(Annotation::Vectorize(lanes as u32), band) } else { band })
    }
}
