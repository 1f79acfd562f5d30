//! Shares among threads a band that has more loops below it, or a whole reduction.

use skewer_poly::{Parallelism, Tiling};
use skewer_polyhedral::{Band, Node, Result};

use super::axis::{Axis, Edge};
use super::cost::{Cost, Sharing};
use super::sizes::Extent;
use super::tiles::{Cut, FEW_ITERATIONS, WAVEFRONT_SIDE};
use super::{Planned, Planner};
use crate::linear::Var;
use crate::model::{Annotation, Group, Reduction, StatementId};

/// At run time, a pass goes to threads if it takes as long as this many starts of a team.
const REGIONS_TO_GAIN: f64 = 3.0;
const REGIONS_TO_GAIN_BY_WAVEFRONTS: f64 = 100.0;

impl<'a, 'ir> Planner<'a, 'ir> {
    pub(super) fn outer_band(
        &mut self,
        axes: &[Axis],
        child: &Node,
        group: &[StatementId],
        edges: &[Edge],
        threads: bool,
    ) -> Result<Planned<'a, 'ir>> {
        let (is_parallel, note) = self.survey(axes, group, edges, threads)?;
        let left = Edge::level(edges, axes.iter(), self.budget)?;
        let below = |planner: &mut Self, threads: bool| -> Result<Planned<'a, 'ir>> {
            planner.outer.extend_from_slice(axes);
            let Planned { node, cost } = planner.node(child, group, &left, threads)?;
            planner.outer.truncate(planner.outer.len() - axes.len());
            let members = axes.iter().map(|axis| axis.member(group, planner.model)).collect();
            Ok(Planned { node: Node::band(Band::new(members), node), cost })
        };
        if let Some((tiling, cuts)) = self.outer_cuts(axes, &is_parallel, group).filter(|_| threads) {
            let before = (self.has_copy, self.estimates.len(), self.schedule.annotations.len());
            let serial = below(self, false)?;
            if is_parallel[0]
                && cuts.len() == 1
                && cuts[0].place == 0
                && let Some(inside) = self.with_axis_inside(axes, child, (group, edges), &serial.cost)?
            {
                return Ok(self.in_strips(inside, (axes, group), note));
            }
            let (planned, is_shared) = self.share(serial, tiling, &cuts, (axes, group), note);
            // With too little work for a whole parallel band, there is less still for those inside it.
            if is_shared || tiling == Tiling::Parallel {
                return Ok(planned);
            }
            self.has_copy = before.0;
            self.estimates.truncate(before.1);
            self.schedule.annotations.truncate(before.2);
        }
        below(self, threads)
    }

    /// The extent of the source loop that `axis` ends in.
    fn extent_of(&self, axis: &Axis, statement: StatementId) -> Extent {
        let dim = axis.coefficients(statement, self.model).iter().rposition(|&factor| factor != 0);
        dim.map_or(Extent::Known(1), |dim| self.shapes.of[statement].extents[dim])
    }

    fn outer_cuts(&self, axes: &[Axis], is_parallel: &[bool], group: &[StatementId]) -> Option<(Tiling, Vec<Cut>)> {
        let main = self.main_statement(group);
        let extent = |place: usize| self.extent_of(&axes[place], main).known().unwrap_or(i64::MAX);
        let cut = |place: usize, size: i64| Cut { place, size, grain: 1 };
        let mut parallel = (0..axes.len()).filter(|&place| is_parallel[place] && extent(place) > 1);
        if let Some(first) = parallel.next() {
            let cuts = match parallel.next().filter(|_| extent(first) < FEW_ITERATIONS) {
                Some(second) => vec![cut(first, 1), cut(second, 0)],
                None => vec![cut(first, 0)],
            };
            return Some((Tiling::Parallel, cuts));
        }
        let side =
            |place| if self.settings.ignore_cost { (extent(place) / 3).clamp(1, 16) } else { WAVEFRONT_SIDE / 4 };
        (axes.len() >= 2).then(|| (Tiling::Wavefront, vec![cut(0, side(0)), cut(1, side(1))]))
    }

    /// Puts `serial` under the note, and on threads if that gains at some sample. Says whether it does.
    pub(super) fn share(
        &mut self,
        serial: Planned<'a, 'ir>,
        tiling: Tiling,
        cuts: &[Cut],
        (axes, group): (&[Axis], &[StatementId]),
        note: Group,
    ) -> (Planned<'a, 'ir>, bool) {
        let (main, is_wavefront) = (self.main_statement(group), tiling == Tiling::Wavefront);
        let sharing = Sharing {
            outer: self.outer.iter().map(|axis| self.extent_of(axis, main)).collect(),
            members: cuts.iter().map(|cut| (self.extent_of(&axes[cut.place], main), cut.size.max(1))).collect(),
            is_wavefront,
        };
        let gains = self.samples.iter().any(|sizes| {
            let cycles = self.cycles(&serial.cost, sizes);
            self.shared_cycles(cycles.into(), &sharing, sizes).known() < Some(0.9 * cycles)
        });
        if !gains && !self.settings.ignore_cost {
            return (Planned { node: self.grouped(note, serial.node), cost: serial.cost }, false);
        }
        let regions = if is_wavefront { REGIONS_TO_GAIN_BY_WAVEFRONTS } else { REGIONS_TO_GAIN };
        let operations_per_cycle =
            self.operations(main) * group.len() as f64 / self.cycles(&serial.cost, &self.samples[0]);
        let threshold = match (self.settings.ignore_cost, self.shapes.are_known()) {
            (true, _) => None,
            (false, true) => Some(0),
            (false, false) => Some((regions * self.settings.machine.prices.region * operations_per_cycle) as u64),
        };
        let node = self.tile(tiling, cuts, cuts.len(), threshold, (axes, group), serial.node);
        (Planned { node: self.grouped(note, node), cost: Cost::Shared(Box::new(serial.cost), sharing) }, true)
    }

    /// Whether `group` is one statement that folds all of its instances from here down into fixed elements.
    pub(super) fn is_one_reduction(&self, group: &[StatementId]) -> bool {
        let &[id] = group else { return false };
        let statement = &self.model.statements[id];
        let is_fixed = |var: Var| {
            let Var::Dim(dim) = var else { return true };
            let ends_in =
                |axis: &Axis| axis.coefficients(id, self.model).iter().rposition(|&it| it != 0) == Some(dim as usize);
            self.outer.iter().any(ends_in) || self.shapes.of[id].extents[dim as usize] == Extent::Known(1)
        };
        let writes = statement.accesses.iter().filter(|access| access.writes);
        let mut subscripts = writes.flat_map(|write| write.subscripts.each().flatten());
        subscripts.all(|subscript| !subscript.mentions(&|var| !is_fixed(var)))
            && Reduction::of(statement, self.settings.fast_math).is_some_and(|it| it.stands_apart(statement))
    }

    pub(super) fn shared_reduction(
        &mut self,
        node: &Node,
        axis: &Axis,
        group: &[StatementId],
        edges: &[Edge],
    ) -> Result<Planned<'a, 'ir>> {
        let serial = self.node(node, group, edges, false)?;
        let statement = self.model.statements[group[0]].name().into();
        let note = Group { statement, parallelism: Parallelism::Possible, obstacle: None, transposed: None };
        let cuts = [Cut { place: 0, size: 0, grain: 1 }];
        Ok(self.share(serial, Tiling::Reduction, &cuts, (std::slice::from_ref(axis), group), note).0)
    }

    pub(super) fn grouped(&mut self, note: Group, node: Node) -> Node {
        self.schedule.annotate(Annotation::Group(note), node)
    }
}
