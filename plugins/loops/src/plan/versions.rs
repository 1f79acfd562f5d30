//! Plans a band with no loops below it: prices its candidates, and keeps the best one, or a few for different sizes.
//!
//! Each plan is priced at a set of sample sizes. The best for large sizes is always kept. Another joins it only while
//! it saves enough of the whole nest's time over the samples, which is a greedy cover. For a product of unknown size,
//! that might give a packed register tile for large matrices, and plain vector loops for small ones. Every version is
//! checked for legality on its own, so a wrong estimate costs only time.

use std::rc::Rc;

use skewer_poly::Tiling;
use skewer_polyhedral::{Branch, Result};

use super::axis::{Axis, Edge};
use super::candidates::{self, Inner};
use super::estimate::estimate;
use super::profile::{Members, Profile};
use super::sizes::Sizes;
use super::tiles::{Blocking, Plan, Tiler};
use super::{Planned, Planner};
use crate::model::StatementId;
use crate::transform::transpose::copied_shape;

const MOST_VERSIONS: usize = 4;
/// A further version must save this share of the whole nest's time, as a geometric mean over the samples.
const LEAST_SAVING: f64 = 0.06;
/// The other statements are taken to run in this share of their time as written.
const OTHERS_SHARE: f64 = 0.5;
/// At each sample, this many of the best serial plans are also tried on threads.
const TRIED_ON_THREADS: usize = 5;
/// The cycles that an element of a transposed copy takes to make.
const COPY_CYCLES: f64 = 4.0;
/// The work, in the budget's units, of one estimate for each reference.
const ESTIMATE_WORK: u64 = 8;

/// A plan, with its cycles at each sample.
struct Candidate {
    plan: Plan,
    cycles: Vec<f64>,
}

impl<'a, 'ir> Planner<'a, 'ir> {
    /// The first `permutable` of `axes` may be permuted and tiled. If there are more, those that carry dependences keep
    /// their order, and only the parallel ones move.
    pub(super) fn innermost_band(
        &mut self,
        axes: &[Axis],
        permutable: usize,
        group: &[StatementId],
        edges: &[Edge],
        threads: bool,
    ) -> Result<Planned<'a, 'ir>> {
        let (mut is_parallel, mut note) = self.survey(&axes[..permutable], group, edges, threads)?;
        is_parallel.resize(axes.len(), false);
        let outer = self.outer.clone();
        let members = Members { axes, outer: &outer, permutable, is_parallel: &is_parallel };
        let mut profile = self.band_profile(group, members, edges, None)?;
        let mut candidates = self.candidates(&profile, threads)?;
        if let Some((access, copy_cycles)) = self.transposable(&profile, &candidates[0].plan) {
            let transposed = self.band_profile(group, members, edges, Some(access))?;
            let others = self.candidates(&transposed, threads)?;
            if self.settings.ignore_cost || others[0].cycles[0] + copy_cycles < candidates[0].cycles[0] {
                (profile, candidates, note.transposed, self.has_copy) = (transposed, others, Some(access), true);
            }
        }
        self.list(&profile, &candidates);
        let plans = self.keep(candidates, group);

        let mut versions = Vec::new();
        for (plan, sample) in &plans {
            let node = self.write_plan(plan, &profile, members, group, edges, *sample)?;
            versions.push(Branch { filter: self.model.filter(group), node });
        }
        let (node, choice) = match versions.len() {
            1 => (versions.remove(0).node, None),
            _ => {
                let (node, choice) = self.schedule.versions(None, versions);
                (node, Some(choice))
            }
        };
        let plans = plans.into_iter().map(|(plan, _)| plan).collect();
        let cost = self.band_cost(Rc::new(profile), plans, choice, group);
        Ok(Planned { node: self.grouped(note, node), cost })
    }

    pub(super) fn band_profile(
        &self,
        group: &[StatementId],
        members: Members<'_>,
        edges: &[Edge],
        transposed: Option<usize>,
    ) -> Result<Profile<'a, 'ir>> {
        let own = Edge::within(edges, &[self.main_statement(group)]);
        let is_free = |_, place: usize| {
            let others = members.axes.iter().enumerate().filter(|(other, _)| *other != place).map(|(_, other)| other);
            Ok(members.is_parallel[place] || Edge::level(&own, others, self.budget)?.is_empty())
        };
        self.profile(group, members, transposed, is_free)
    }

    /// An access that a pinned innermost loop reads by columns, and the cycles that a copy of its matrix would take.
    fn transposable(&self, profile: &Profile<'a, 'ir>, best: &Plan) -> Option<(usize, f64)> {
        let is_pinned = best.inner == Inner::InOrder && profile.accumulates(profile.loops().next_back()?.0);
        let mut accesses = profile.statement.accesses.iter().enumerate().filter(|_| is_pinned && !self.has_copy);
        let (access, [rows, columns]) =
            accesses.find_map(|(at, it)| Some((at, copied_shape(self.model, profile.statement, it)?)))?;
        Some((access, (rows * columns) as f64 * COPY_CYCLES))
    }

    pub(super) fn price(&self, profile: &Profile<'a, 'ir>, plan: &Plan, sizes: &Sizes<'_>) -> Result<f64> {
        self.budget.spend(ESTIMATE_WORK * profile.references.len() as u64)?;
        let machine = &self.settings.machine;
        Ok(estimate(profile, plan, machine, sizes).cycles(&machine.prices).known().expect("samples are known"))
    }

    fn candidate(&self, profile: &Profile<'a, 'ir>, plan: Plan) -> Result<Candidate> {
        let cycles = self.samples.iter().map(|sizes| self.price(profile, &plan, sizes)).collect::<Result<_>>()?;
        Ok(Candidate { plan, cycles })
    }

    /// The best at the first sample comes first.
    fn candidates(&self, profile: &Profile<'a, 'ir>, threads: bool) -> Result<Vec<Candidate>> {
        let (machine, ignore_cost) = (&self.settings.machine, self.settings.ignore_cost);
        let tiler = Tiler { profile, machine, ignore_cost };
        let (mut all, mut blockings): (Vec<Candidate>, Vec<Blocking>) = (Vec::new(), Vec::new());
        for (inner, blocking) in candidates::propose(profile, machine).iter().flat_map(|inner| tiler.blockings(inner)) {
            all.push(self.candidate(profile, tiler.serial(&inner, blocking))?);
            blockings.push(blocking);
        }
        let mut is_promising = vec![ignore_cost; all.len()];
        for sample in 0..self.samples.len() {
            // A wavefront needs tiles, even where one thread is better off without.
            for is_blocked in [false, true] {
                let mut ranked: Vec<usize> =
                    (0..all.len()).filter(|&at| (blockings[at] != Blocking::None) == is_blocked).collect();
                ranked.sort_by(|&one, &other| all[one].cycles[sample].total_cmp(&all[other].cycles[sample]));
                let count = if sample == 0 { TRIED_ON_THREADS } else { 1 };
                ranked.into_iter().take(count).for_each(|at| is_promising[at] = true);
            }
        }
        for at in (0..blockings.len()).filter(|&at| threads && is_promising[at]) {
            for plan in tiler.on_threads(&all[at].plan.inner.clone(), blockings[at]) {
                all.push(self.candidate(profile, plan)?);
            }
        }
        if ignore_cost {
            let most = all.iter().map(|candidate| ambition(&candidate.plan)).max();
            all.retain(|candidate| Some(ambition(&candidate.plan)) == most);
        }
        all.sort_by(|one, other| one.cycles[0].total_cmp(&other.cycles[0]));
        all.dedup_by(|one, other| one.plan == other.plan);
        Ok(all)
    }

    /// The plans to write, each with a sample at which it is the best. The first is the one for large sizes.
    fn keep(&self, mut candidates: Vec<Candidate>, group: &[StatementId]) -> Vec<(Plan, usize)> {
        let first = candidates.remove(self.settings.rank.unwrap_or(0).min(candidates.len() - 1));
        let mut best = first.cycles.clone();
        for (best, sizes) in best.iter_mut().zip(&self.samples).filter(|_| !self.settings.ignore_cost) {
            *best = best.min(self.to_beat(Some(group), sizes).known().unwrap_or(f64::MAX));
        }
        let others = |sizes: &Sizes<'_>| {
            let cycles = self.to_beat(None, sizes) - self.to_beat(Some(group), sizes);
            cycles.known().unwrap_or(0.0).max(0.0) * OTHERS_SHARE
        };
        let others: Vec<f64> = self.samples.iter().map(others).collect();
        let mut kept = vec![(first.plan, 0)];
        while kept.len() < MOST_VERSIONS && self.samples.len() > 1 {
            let saving = |candidate: &Candidate, sample: usize| {
                ((best[sample] + others[sample]) / (candidate.cycles[sample] + others[sample])).max(1.0).ln()
            };
            let mean = |candidate: &Candidate| {
                (0..best.len()).map(|it| saving(candidate, it)).sum::<f64>() / best.len() as f64
            };
            let next = candidates.iter().max_by(|one, other| mean(one).total_cmp(&mean(other)));
            let Some(next) = next.filter(|next| mean(next) >= LEAST_SAVING) else { break };
            let sample = (0..best.len()).max_by(|&one, &other| saving(next, one).total_cmp(&saving(next, other)));
            kept.push((next.plan.clone(), sample.unwrap_or(0)));
            best.iter_mut().zip(&next.cycles).for_each(|(best, cycles)| *best = best.min(*cycles));
        }
        kept
    }

    /// Notes the best candidates, for `skewer explain` and the estimator's benchmark.
    fn list(&mut self, profile: &Profile<'a, 'ir>, candidates: &[Candidate]) {
        if !self.settings.lists_estimates {
            return;
        }
        for candidate in candidates {
            let terms = estimate(profile, &candidate.plan, &self.settings.machine, &self.samples[0]).named();
            let terms: Vec<String> =
                terms.iter().map(|(name, it)| format!("{name}={:.0}", it.known().unwrap_or(0.0))).collect();
            let (name, plan) = (profile.statement.name(), describe(&candidate.plan, profile));
            self.estimates.push(format!("{:.0} cycles for {name}: {plan} [{}]", candidate.cycles[0], terms.join(" ")));
        }
    }
}

/// Where cost is ignored, only the plans that do the most are kept, so that small tests reach all of the code.
fn ambition(plan: &Plan) -> impl Ord + Copy + use<> {
    let strips = plan.inner.registers().map_or(&[][..], |tile| &tile.strips);
    let is_packed = strips.iter().any(|strip| strip.is_packed);
    (
        plan.shared > 0,
        is_packed,
        strips.len().min(2),
        plan.inner.lanes() > 1 && strips.is_empty(),
        plan.inner != Inner::InOrder,
    )
}

fn describe(plan: &Plan, profile: &Profile<'_, '_>) -> String {
    let name = |place: usize| format!("loop {}", profile.movements[place].as_ref().map_or(0, |it| it.dim + 1));
    let mut parts = vec![match &plan.inner {
        Inner::InOrder => "in order".into(),
        Inner::Diagonals => "by diagonals".into(),
        Inner::Sweep { along, .. } => format!("{} innermost", name(*along)),
        Inner::Registers(tile) => {
            let side = |it: &candidates::Strip| {
                format!("{} of {}{}", it.size, name(it.place), if it.is_packed { " (packed)" } else { "" })
            };
            format!("{} in registers", tile.strips.iter().map(side).collect::<Vec<String>>().join(" x "))
        }
    }];
    parts.extend((plan.inner.lanes() > 1).then(|| format!("{} lanes", plan.inner.lanes())));
    for (at, cut) in plan.cuts.iter().enumerate() {
        let size = if cut.size > 0 { format!(" in tiles of {}", cut.size) } else { String::new() };
        let threads = match plan.tiling {
            _ if at >= plan.shared => "",
            Tiling::Wavefront => " by wavefronts",
            _ => " on threads",
        };
        parts.push(format!("{}{size}{threads}", name(cut.place)));
    }
    parts.join(", ")
}
