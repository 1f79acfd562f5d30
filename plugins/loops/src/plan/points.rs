//! Builds the loops inside a tile: a given order of members, with the statements distributed as far as they can be.

use skewer_poly::Tiling;
use skewer_polyhedral::{Band, Branch, Node, Result};

use super::Planner;
use super::axis::{Axis, Edge, components};
use super::inner::Inner;
use crate::model::{Annotation, Schedule, Tile};

pub enum Step {
    Loop(Axis),
    /// A loop that runs this many lanes at a time, if it carries no dependence.
    Vector(Axis, i64),
    /// A register tile around the steps that follow, for statements of at least `depth` loops.
    Registers {
        axes: Vec<Axis>,
        sizes: Vec<i64>,
        depth: usize,
    },
}

impl Inner {
    /// The members of a band of `count`, from the outermost loop to the innermost.
    pub fn order(&self, count: usize) -> Vec<usize> {
        let last: Vec<usize> = match self {
            Inner::AsScheduled | Inner::Diagonals => Vec::new(),
            Inner::Sweep { along, .. } => vec![*along],
            Inner::Registers(tile) => {
                tile.reductions.iter().copied().chain(tile.strips.iter().rev().map(|(axis, _)| *axis)).collect()
            }
        };
        (0..count).filter(|axis| !last.contains(axis)).chain(last.iter().copied()).collect()
    }

    pub fn lanes(&self) -> i64 {
        match self {
            Inner::Sweep { lanes, .. } => *lanes,
            Inner::Registers(tile) => tile.lanes,
            Inner::AsScheduled | Inner::Diagonals => 1,
        }
    }

    pub fn steps(&self, axes: &[Axis], depth: usize) -> Vec<Step> {
        let mut order: Vec<Axis> = self.order(axes.len()).into_iter().map(|axis| axes[axis].clone()).collect();
        if let (Inner::Diagonals, [.., row, column]) = (self, &mut order[..]) {
            *column = row.plus(column);
            std::mem::swap(row, column);
        }
        let innermost =
            order.pop().map(|axis| if self.lanes() > 1 { Step::Vector(axis, self.lanes()) } else { Step::Loop(axis) });
        let mut steps: Vec<Step> = order.into_iter().map(Step::Loop).chain(innermost).collect();
        if let Inner::Registers(tile) = self {
            let (axes, sizes) = tile
                .strips
                .iter()
                .chain(&[(tile.reductions[0], 0)])
                .map(|&(axis, size)| (axes[axis].clone(), size))
                .unzip();
            steps.insert(
                steps.len() - tile.strips.len() - tile.reductions.len(),
                Step::Registers { axes, sizes, depth },
            );
        }
        steps
    }
}

impl Planner<'_, '_> {
    /// Runs `each` on the parts into which `group` can be distributed, and puts the results in sequence.
    ///
    /// Neighbours with the same iterations stay together if `next` carries nothing between them, to share their loads.
    pub(super) fn distribute(
        &mut self,
        group: &[usize],
        edges: &[Edge],
        next: &[&Axis],
        mut each: impl FnMut(&mut Self, &[usize], Vec<Edge>) -> Result<Node>,
    ) -> Result<Node> {
        let mut parts: Vec<Vec<usize>> = Vec::new();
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

    fn can_share_loops(&self, first: &[usize], second: &[usize], edges: &[Edge], axes: &[&Axis]) -> Result<bool> {
        let [statement] = *second else { return Ok(false) };
        let (one, other) = (&self.model.statements[first[0]], &self.model.statements[statement]);
        let same_places =
            one.depth() == other.depth() && axes.iter().all(|axis| axis.row(first[0]) == axis.row(statement));
        if axes.is_empty() || !same_places || (one.is_plain(), one.has_lanes()) != (other.is_plain(), other.has_lanes())
        {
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
        let recurs = |index: usize| edges.iter().any(|edge| edge.source == index && edge.sink == index);
        Ok(recurs(first[0]) == recurs(statement)
            && one.domain.is_equal(&other.domain.with_space(one.space().clone()), self.budget)?)
    }

    pub(super) fn scan(&mut self, group: &[usize], edges: &[Edge], steps: &[Step]) -> Result<Node> {
        let Some((step, rest)) = steps.split_first() else { return Ok(Node::Leaf) };
        let (axis, lanes) = match step {
            Step::Loop(axis) => (axis, 1),
            Step::Vector(axis, lanes) => (axis, *lanes),
            Step::Registers { axes, sizes, depth } => {
                let child = self.scan(group, edges, rest)?;
                if group.iter().all(|&index| self.model.statements[index].depth() < *depth) {
                    return Ok(child);
                }
                let members = axes.iter().map(|axis| axis.member(group, self.model)).collect();
                let tile = Tile { tiling: Tiling::Registers, members, sizes: sizes.clone(), parallel: 0, threshold: 0 };
                return Ok(self.schedule.annotate(Annotation::Tile(tile), child));
            }
        };
        let left = if group.len() > 1 || !rest.is_empty() {
            Edge::level(edges, std::iter::once(axis), self.budget)?
        } else {
            Vec::new()
        };
        let below: Vec<&Axis> = rest
            .iter()
            .filter_map(|step| if let Step::Loop(axis) | Step::Vector(axis, _) = step { Some(axis) } else { None })
            .collect();
        let child = self.distribute(group, &left, &below, |planner, part, edges| planner.scan(part, &edges, rest))?;
        let mut member = axis.member(group, self.model);
        member.coincident = lanes > 1 && Edge::first_moving(edges, axis, self.budget)?.is_none();
        let vectorize = member.coincident.then_some(Annotation::Vectorize(lanes as u32));
        let band = Node::band(Band::new(vec![member]), child);
        Ok(match vectorize {
            Some(annotation) => self.schedule.annotate(annotation, band),
            None => band,
        })
    }
}
