//! The estimate of a whole nest, beside that of its loops as written, and the choice between them.

use std::rc::Rc;

use skewer_framework::{Builder, Position, Value, Values};
use skewer_polyhedral::Result;
use skewer_upstream::arith::{self, IntPredicate};
use skewer_upstream::scf;

use super::Planner;
use super::amount::{Amount, Formula, MOST_INSTANCES, Writer};
use super::axis::{Axis, Edge};
use super::candidates::Inner;
use super::estimate::{estimate, share_of, wavefront_share};
use super::profile::{Members, Profile};
use super::sizes::{Extent, Sizes};
use super::tiles::Plan;
use crate::emit::Indices;
use crate::model::{Annotation, StatementId};

/// A plan must be estimated to take at most this share of the time of a host's own loops, which are well optimised.
const GAIN_OVER_HOST: f64 = 0.8;
const GAIN: f64 = 0.97;
/// The cycles for each of its operations of a statement that has no profile.
const CYCLES_PER_OPERATION: f64 = 0.25;
/// An estimate at run time must cost little beside the nest. For each operation of a formula, the nest needs this many
/// operations before the loops as written are estimated, and this many cycles of those before its plans are.
const OPERATIONS_PER_ESTIMATE: f64 = 100.0;
const CYCLES_PER_ESTIMATE: f64 = 6.0;
/// The same for the tests that any plan starts with, as operations of a formula.
const ENTRY_OPERATIONS: usize = 150;

pub enum Cost<'a, 'ir> {
    Sum(Vec<Cost<'a, 'ir>>),
    Statement(StatementId),
    /// The least of the plans. `choice` is the annotation that is to say which that is.
    Band {
        profile: Rc<Profile<'a, 'ir>>,
        plans: Vec<Plan>,
        choice: Option<usize>,
    },
    /// Loops that an outer band shares among threads, where that gains.
    Shared(Box<Cost<'a, 'ir>>, Sharing),
}

pub struct Sharing {
    /// The loops around the band.
    pub outer: Vec<Extent>,
    /// The members that are shared, each with the size of its pieces.
    pub members: Vec<(Extent, i64)>,
    pub is_wavefront: bool,
}

/// For each annotation of a choice, the number of the best version.
type Choices<'f> = Vec<(usize, Amount<'f>)>;

struct Verdict<'f> {
    /// 1 if the plans beat the loops as written, and else 0.
    gains: Amount<'f>,
    choices: Choices<'f>,
}

/// Passed where the first of `order` is more than the second.
struct Gate<'v, 'f> {
    order: [Amount<'f>; 2],
    otherwise: &'v Verdict<'f>,
}

impl<'a, 'ir> Planner<'a, 'ir> {
    pub(super) fn cycles(&self, cost: &Cost<'a, 'ir>, sizes: &Sizes<'_>) -> f64 {
        self.evaluate(cost, sizes, &mut Vec::new()).known().expect("samples are known")
    }

    fn evaluate<'f>(&self, cost: &Cost<'a, 'ir>, sizes: &Sizes<'f>, choices: &mut Choices<'f>) -> Amount<'f> {
        let machine = &self.settings.machine;
        match cost {
            Cost::Sum(parts) => parts.iter().map(|part| self.evaluate(part, sizes, choices)).sum(),
            Cost::Statement(id) => {
                sizes.instances(&self.shapes.of[*id]) * (self.model.statements[*id].cost as f64 * CYCLES_PER_OPERATION)
            }
            Cost::Band { profile, plans, choice } => {
                let mut each = plans.iter().map(|plan| estimate(profile, plan, machine, sizes).cycles(&machine.prices));
                let (mut least, mut best) = (each.next().expect("a band has a plan"), Amount::from(0.0));
                for (number, cycles) in (1i64..).zip(each) {
                    (least, best) = (least.min(cycles), least.if_at_most(cycles, best, number));
                }
                choices.extend(choice.map(|choice| (choice, best)));
                least
            }
            Cost::Shared(child, sharing) => {
                let serial = self.evaluate(child, sizes, choices);
                serial.min(self.shared_cycles(serial, sharing, sizes))
            }
        }
    }

    pub(super) fn shared_cycles<'f>(&self, serial: Amount<'f>, sharing: &Sharing, sizes: &Sizes<'f>) -> Amount<'f> {
        let (machine, regions) = (&self.settings.machine, sizes.product(&sharing.outer));
        let pieces: Vec<Amount> =
            sharing.members.iter().map(|&(extent, size)| sizes.of(extent).ceil_div(size)).collect();
        let tasks: Amount = pieces.iter().copied().product();
        if sharing.is_wavefront {
            let each_region = tasks * machine.prices.handover + machine.prices.region;
            serial * wavefront_share(pieces[0], pieces[1], machine) + regions * each_region
        } else {
            serial * share_of(tasks, machine) + regions * machine.prices.region
        }
    }

    /// Each innermost loop body as the source has it, with its statements.
    pub(super) fn as_written(&self, edges: &[Edge]) -> Result<Vec<(Vec<StatementId>, Cost<'a, 'ir>)>> {
        let statements = &self.model.statements;
        let loops_of = |id: StatementId| &statements[id].position[..statements[id].depth()];
        let mut all: Vec<StatementId> = statements.indices().collect();
        all.sort_by_key(|&id| loops_of(id));
        let mut bodies = Vec::new();
        for group in all.chunk_by(|&one, &other| loops_of(one) == loops_of(other)) {
            let depth = loops_of(group[0]).len();
            if depth == 0 {
                continue;
            }
            let axes: Vec<Axis> = (0..depth).map(|dim| Axis::coordinate(dim, group, self.model)).collect();
            let edges = Edge::within(edges, group);
            let members = Members { axes: &axes, outer: &[], permutable: depth, is_parallel: &vec![false; depth] };
            // Only the two innermost loops matter.
            let is_free = |_, place: usize| {
                let inner = (place + 3 >= depth).then(|| Edge::level(&edges, axes[..place].iter(), self.budget));
                inner.map_or(Ok(false), |inner| Ok(Edge::first_moving(&inner?, &axes[place], self.budget)?.is_none()))
            };
            let mut profile = self.profile(group, members, None, is_free)?;
            profile.may_regroup &= self.settings.has_host;
            let mut plans = vec![Plan::untiled(Inner::InOrder)];
            let has_lanes = self.settings.has_host && group.iter().all(|&id| statements[id].has_lanes);
            if let Some((along, _)) = profile.loops().next_back().filter(|(_, it)| it.is_free && has_lanes) {
                plans.push(Plan::untiled(Inner::Sweep { along, lanes: profile.lanes }));
            }
            bodies.push((group.to_vec(), self.band_cost(Rc::new(profile), plans, None, group)));
        }
        Ok(bodies)
    }

    /// The cost of `plans`, and of the statements of `group` that their profile leaves out.
    pub(super) fn band_cost(
        &self,
        profile: Rc<Profile<'a, 'ir>>,
        plans: Vec<Plan>,
        choice: Option<usize>,
        group: &[StatementId],
    ) -> Cost<'a, 'ir> {
        let mut parts: Vec<Cost> =
            group.iter().filter(|id| !profile.alike.contains(id)).map(|&id| Cost::Statement(id)).collect();
        parts.push(Cost::Band { profile, plans, choice });
        Cost::Sum(parts)
    }

    /// The time that a plan must beat.
    pub(super) fn to_beat<'f>(&self, group: Option<&[StatementId]>, sizes: &Sizes<'f>) -> Amount<'f> {
        let is_wanted = |own: &[StatementId]| group.is_none_or(|group| own.iter().any(|id| group.contains(id)));
        let bodies = self.written.iter().filter(|(own, _)| is_wanted(own));
        let cycles: Amount = bodies.map(|(_, cost)| self.evaluate(cost, sizes, &mut Vec::new())).sum();
        cycles * if self.settings.has_host { GAIN_OVER_HOST } else { GAIN }
    }

    /// For each sample, whether `cost` beats the loops as written.
    pub(super) fn gains(&self, cost: &Cost<'a, 'ir>) -> Vec<bool> {
        let gains = |sizes: &Sizes<'_>| Some(self.cycles(cost, sizes)) < self.to_beat(None, sizes).known();
        self.samples.iter().map(|sizes| self.settings.ignore_cost || gains(sizes)).collect()
    }

    /// Writes what chooses at run time among the versions, and if `may_lose`, between those and the original.
    pub(super) fn write_choices(&mut self, cost: &Cost<'a, 'ir>, may_lose: bool, b: &mut Builder<'ir>) {
        let (formula, settings) = (Formula::default(), self.settings);
        let sizes = self.shapes.open(&formula);
        let each = self.shapes.of.iter().zip(&self.model.statements);
        let operations: Amount = each.map(|(shape, statement)| sizes.instances(shape) * statement.cost as f64).sum();
        let (written, written_length) = (self.to_beat(None, &sizes), formula.length());
        let [large, mut small, huge] = [&sizes, &self.shapes.small_sample(), &self.samples[0]].map(|sizes| {
            let mut choices = Vec::new();
            let cycles = self.evaluate(cost, sizes, &mut choices);
            let gains = if may_lose { cycles.if_at_most(self.to_beat(None, sizes), 1.0, 0.0) } else { 1.0.into() };
            Verdict { gains, choices }
        });
        if settings.has_host && !settings.ignore_cost {
            small.gains = 0.0.into();
        }
        let always_gains = large.gains.known() == Some(1.0) && small.gains.known() == Some(1.0);
        if self.shapes.are_known() || (large.choices.is_empty() && always_gains) {
            return;
        }
        let mut gates = Vec::new();
        let least_cycles = CYCLES_PER_ESTIMATE * (formula.length() - written_length) as f64;
        if !settings.ignore_cost {
            let counts =
                self.shapes.of.iter().filter_map(|shape| {
                    shape.extents.iter().map(|&extent| sizes.of(extent)).reduce(Amount::clamped_mul)
                });
            let most = counts.reduce(Amount::max).unwrap_or(0.0.into());
            gates.push(Gate { order: [MOST_INSTANCES.into(), most], otherwise: &huge });
            let least = OPERATIONS_PER_ESTIMATE * written_length.max(ENTRY_OPERATIONS) as f64;
            gates.push(Gate { order: [operations, least.into()], otherwise: &small });
        }
        if !settings.ignore_cost && (may_lose || !large.choices.is_empty()) {
            gates.push(Gate { order: [written, least_cycles.into()], otherwise: &small });
        }
        let mut ix = Indices::new(b, &self.model.nest.parameters);
        let values = write_verdict(&gates, &large, Writer::default(), &mut ix);
        self.schedule.condition = (!always_gains).then(|| is_set(values[0], &mut ix));
        for ((choice, _), &number) in large.choices.iter().zip(&values[1..]) {
            self.schedule.annotations[*choice] = Annotation::Versions(Some(number));
        }
    }
}

/// Writes `large` for where all of `gates` are passed.
fn write_verdict<'ir>(
    gates: &[Gate<'_, '_>],
    large: &Verdict<'_>,
    mut writer: Writer<'ir>,
    ix: &mut Indices<'_, 'ir>,
) -> Values<'ir> {
    let Some((gate, later)) = gates.split_first() else {
        let numbers = large.choices.iter().map(|(_, number)| *number);
        return [large.gains].into_iter().chain(numbers).map(|amount| writer.whole(amount, ix)).collect();
    };
    let is_passed = writer.whole(gate.order[0].if_at_most(gate.order[1], 0.0, 1.0), ix);
    let (is_passed, index) = (is_set(is_passed, ix), ix.b.context().index());
    let branch = scf::if_(ix.b, is_passed, &vec![index; 1 + large.choices.len()]);
    for (region, gates, verdict) in [(branch.then, later, large), (branch.otherwise, &[][..], gate.otherwise)] {
        let block = ix.b.append_block(region, &[]);
        let outside = ix.enter(Position::End(block));
        let values = write_verdict(gates, verdict, writer.clone(), ix);
        scf::yield_(ix.b, &values);
        ix.leave(outside);
    }
    branch.results
}

fn is_set<'ir>(number: Value<'ir>, ix: &mut Indices<'_, 'ir>) -> Value<'ir> {
    let zero = ix.index(&0.into());
    arith::cmpi(ix.b, IntPredicate::Ne, number, zero)
}
