//! Moves a parallel loop inward, past the loops of an imperfect nest.
//!
//! ```text
//! for j                                for j by 32, on threads
//!   for i                                for i
//!     for k: t[j, i] -= ...     =>         for j in its strip, for k: t[j, i] -= ...
//!     b[j, i] = t[j, i] / ...              for j in its strip: b[j, i] = t[j, i] / ...
//! ```
//!
//! The sum waits for its last term at each step. Several values of `j` then run side by side, and fill those waits.

use skewer_poly::Tiling;
use skewer_polyhedral::{Band, Branch, Member, Node, Result};

use super::axis::{Axis, Edge};
use super::bands::has_band;
use super::candidates::Inner;
use super::cost::Cost;
use super::tiles::Cut;
use super::{Planned, Planner};
use crate::model::{Group, StatementId};

const STRIP: Cut = Cut { place: 0, size: 32, grain: 8 };
/// The loops pass over a whole strip between one statement and the next, so a small gain is not believed.
const GAIN: f64 = 0.7;

fn sunk(node: &Node, member: &Member) -> Node {
    let each = |it: &Branch| Branch { filter: it.filter.clone(), node: sunk(&it.node, member) };
    match node {
        Node::Sequence(branches) | Node::Set(branches) => Node::Sequence(branches.iter().map(each).collect()),
        Node::Band(band, child) if has_band(child) => Node::band(band.clone(), sunk(child, member)),
        _ => Node::band(Band::new(vec![member.clone()]), node.clone()),
    }
}

/// Whether `main` is one chain of scalar steps in `cost`.
fn is_one_chain(cost: &Cost<'_, '_>, main: StatementId) -> bool {
    match cost {
        Cost::Sum(parts) => parts.iter().any(|part| is_one_chain(part, main)),
        Cost::Band { profile, plans, .. } => {
            profile.main == main && plans[0].inner == Inner::InOrder && !profile.may_regroup && profile.is_plain
        }
        Cost::Statement(_) | Cost::Shared(..) => false,
    }
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// The plan with the first of `axes`, which is parallel, inside the others and `child`; if that beats `plain`.
    pub(super) fn with_axis_inside(
        &mut self,
        axes: &[Axis],
        child: &Node,
        (group, edges): (&[StatementId], &[Edge]),
        plain: &Cost<'a, 'ir>,
    ) -> Result<Option<Planned<'a, 'ir>>> {
        if self.has_copy || !is_one_chain(plain, self.main_statement(group)) {
            return Ok(None);
        }
        let (estimates, annotations) = (self.estimates.len(), self.schedule.annotations.len());
        let mut member = axes[0].member(group, self.model);
        member.coincident = true;
        let around = |inner: Node, axis: &Axis| Node::band(Band::new(vec![axis.member(group, self.model)]), inner);
        let tree = axes[1..].iter().rev().fold(sunk(child, &member), around);
        let planned = self.node(&tree, group, edges, false)?;
        let [inside, outside] = [&planned.cost, plain].map(|cost| self.cycles(cost, &self.samples[0]));
        if inside < GAIN * outside && !self.has_copy {
            return Ok(Some(planned));
        }
        self.has_copy = false;
        self.estimates.truncate(estimates);
        self.schedule.annotations.truncate(annotations);
        Ok(None)
    }

    /// Cuts what `with_axis_inside` gave into strips for threads.
    pub(super) fn in_strips(
        &mut self,
        inside: Planned<'a, 'ir>,
        band: (&[Axis], &[StatementId]),
        note: Group,
    ) -> Planned<'a, 'ir> {
        let strip = if self.settings.ignore_cost { Cut { size: STRIP.grain, ..STRIP } } else { STRIP };
        self.share(inside, Tiling::Parallel, &[strip], band, note).0
    }
}
