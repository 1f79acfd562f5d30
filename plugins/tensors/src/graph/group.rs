//! Puts neighbouring stages under one outer loop, where each iteration has a slab of every tensor between them to itself.
//!
//! ```text
//! for r: m[r] = max x[r][..]                    for r:
//! for r, c: e[r][c] = exp(x[r][c] - m[r])   ->    m = max x[r][..];  for c: e[c] = exp(x[r][c] - m)
//! ```
//!
//! A slab is then in cache from its writer to its readers, and a tensor that no other stage sees shrinks to one slab.
//!
//! In Halide's terms (Ragan-Kelley and others, 2013), the producers are computed at the consumer's outer loop, with no
//! overlap. A stage joins a group only if each of its accesses to a tensor that the group writes is proved to lie in the slab
//! of the current iteration. The iterations are then independent, and costs decide only whether to join.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::Op;

use super::body::Access;
use super::plan::{self, Tiling};
use super::polynomial::{Polynomial, Var, linearize};
use super::stage::{Indivisible, Role, Stage, counter};
use super::{Graph, Settings, Step, bytes_of};

const MOST_STAGES: usize = 16;
/// How much slower a stage may be estimated to be in a group, for the traffic that the group saves.
const TOLERANCE: f64 = 1.1;
/// The cycles of a call, and those by which a stage waits for the one before it in each iteration.
const CALL_CYCLES: f64 = 100.0;
const HANDOVER_CYCLES: f64 = 25.0;
/// How fast a stage that runs alone gets what does not fit the first cache, beside its own work.
const BYTES_IN_A_CYCLE: f64 = 32.0;
/// If there are few slabs that take no longer than this, all is soon done.
const SHORT_SLAB_CYCLES: f64 = 30_000.0;
/// A larger temporary, such as the scores of attention over a long sequence, would go through main memory at this speed.
/// It is better cut into slabs of many rows, even if those fit only the last cache.
const VAST_BYTES: i64 = 16 << 20;
const FAR_BYTES_IN_A_CYCLE: f64 = 4.0;
const LARGEST_SLAB_BYTES: f64 = (4 << 20) as f64;
const TALL_SLAB_ROWS: [i64; 3] = [256, 128, 64];

pub struct Group<'ir> {
    pub stages: Vec<(Stage<'ir>, Tiling)>,
    /// The iterations of the loop that they share.
    pub shared: Option<Polynomial>,
    /// The tensors of which each iteration touches only its own slab, and the elements of that.
    pub slabs: FxHashMap<usize, Polynomial>,
    pub time: usize,
    cycles: f64,
}

struct Grouper<'a, 'ir> {
    graph: &'a Graph<'ir>,
    settings: &'a Settings,
    times: FxHashMap<Op<'ir>, usize>,
}

/// The stages that write a tensor in `fixed` stay alone.
pub fn group<'ir>(
    graph: &Graph<'ir>,
    steps: Vec<Step<'ir>>,
    fixed: &FxHashSet<usize>,
    settings: &Settings,
) -> Vec<Group<'ir>> {
    let grouper = Grouper { graph, settings, times: graph.ops.iter().copied().zip(0..).collect() };
    let (once, always): (Vec<_>, Vec<_>) =
        steps.into_iter().partition(|step| fixed.contains(&step.stage.target.tensor));
    let alone = |step: &Step<'ir>| {
        let stages = vec![(step.stage.clone(), plan::plan(&step.stage, graph, settings))];
        Group { stages, shared: None, slabs: FxHashMap::default(), time: step.time, cycles: 0.0 }
    };
    let (mut groups, mut rest) = (Vec::from_iter(once.iter().map(alone)), &always[..]);
    while let Some(first) = rest.first() {
        let runs = slab_counts(first, graph)
            .into_iter()
            .map(|count| grouper.longest(&rest[..rest.len().min(MOST_STAGES)], count));
        let best = runs
            .max_by(|one, other| one.stages.len().cmp(&other.stages.len()).then(other.cycles.total_cmp(&one.cycles)));
        let group = best.filter(|group| group.stages.len() > 1).unwrap_or_else(|| alone(first));
        rest = &rest[group.stages.len()..];
        groups.push(group);
    }
    groups.sort_by_key(|group| group.time);
    groups
}

fn has_vast_temporary(stage: &Stage<'_>, graph: &Graph<'_>) -> bool {
    stage.accesses().map(|access| &graph.tensors[access.tensor]).any(|tensor| {
        let bytes = tensor.count().known().map(|count| count * bytes_of(tensor.element()));
        tensor.is_temporary() && bytes > Some(VAST_BYTES)
    })
}

/// The iterations of each run of outer loops or dimensions, and of those with a few of the last one's left inside.
fn slab_counts(step: &Step<'_>, graph: &Graph<'_>) -> Vec<Polynomial> {
    let (stage, target) = (&step.stage, step.stage.target.tensor);
    let sizes = graph.sizes_at(target, step.time);
    let dimensions: Vec<&Polynomial> = graph.tensors[target].order.iter().flatten().map(|&it| &sizes[it]).collect();
    let loops = stage.loops_with(Role::Parallel).map(|place| &stage.loops[place].extent).collect();
    let (mut counts, is_vast) = (vec![Polynomial::from(1)], has_vast_temporary(stage, graph));
    for extents in [dimensions, loops] {
        let mut outer = Polynomial::from(1);
        for extent in extents {
            let greatest_divisor = |most: i64| (1..=most).rev().find(|rows| extent.constant_term() % rows == 0);
            let tall = if is_vast { TALL_SLAB_ROWS.map(greatest_divisor) } else { Default::default() };
            for part in
                tall.into_iter().flatten().chain([8, 4, 1]).filter_map(|left| extent.divide_exactly(&left.into()))
            {
                let count = &outer * &part;
                if !counts.contains(&count) {
                    counts.push(count);
                }
            }
            outer = &outer * extent;
        }
    }
    counts
}

/// The number of the slab that an iteration is in.
fn slab_number(stage: &Stage<'_>) -> Polynomial {
    let shared: Vec<_> =
        stage.loops_with(Role::Shared).map(|place| (counter(place), &stage.loops[place].extent)).collect();
    linearize(shared.iter().map(|(counter, extent)| (counter, *extent)))
}

fn stays_in_slab(stage: &Stage<'_>, access: &Access, slab: &Polynomial) -> bool {
    let within = access.address() - &(&slab_number(stage) * slab);
    !stage.loops_with(Role::Shared).any(|place| within.uses(Var::Loop(place))) && stage.lies_below(&within, slab)
}

/// Makes shared the loops that step through the `count` slabs of the access that `pick` finds.
fn share<'ir>(
    mut stage: Stage<'ir>,
    pick: impl for<'a> Fn(&'a Stage<'ir>) -> Option<&'a Access>,
    slab: &Polynomial,
    count: &Polynomial,
) -> Option<Stage<'ir>> {
    let number = loop {
        match stage.divide(pick(&stage)?.address(), slab) {
            _ if count.is(1) => return Some(stage),
            Ok((number, _)) => break number,
            Err(Indivisible::UntilSplit(place, factor)) => stage.split(place, &factor),
            Err(Indivisible::Never) => return None,
        }
    };
    let (mut shared, others): (Vec<usize>, Vec<usize>) = (0..stage.loops.len())
        .partition(|&place| stage.loops[place].role == Role::Parallel && number.uses(Var::Loop(place)));
    let step = |place: usize| number.slope(Var::Loop(place)).guess();
    shared.sort_by(|&one, &other| step(other).total_cmp(&step(one)));
    shared.iter().for_each(|&place| stage.loops[place].role = Role::Shared);
    stage.arrange(&[shared, others].concat());
    (stage.volume(stage.set_of(Role::Shared)) == *count).then_some(stage)
}

impl<'ir> Grouper<'_, 'ir> {
    /// As many of `steps`, from the first, as can share a loop of `count` iterations.
    fn longest(&self, steps: &[Step<'ir>], count: Polynomial) -> Group<'ir> {
        let mut group = Group {
            stages: Vec::new(),
            shared: Some(count.clone()),
            slabs: FxHashMap::default(),
            time: 0,
            cycles: 0.0,
        };
        let (mut written, mut deadline) = (FxHashSet::default(), usize::MAX);
        for step in steps {
            let Some(stage) = self.join(step, &count, &group.slabs, &written).filter(|_| step.time <= deadline) else {
                break;
            };
            let tiling = plan::plan(&stage, self.graph, self.settings);
            let Some(cycles) = self.cycles_in_group(step, &stage, &tiling, &count) else { break };
            let target = stage.target.tensor;
            if written.insert(target)
                && let Some(slab) =
                    self.slab_of(target, step.time, &count).filter(|it| stays_in_slab(&stage, &stage.target, it))
            {
                group.slabs.insert(target, slab);
            }
            deadline = deadline.min(self.first_use_outside(target));
            (group.time, group.cycles) = (step.time, group.cycles + cycles);
            group.stages.push((stage, tiling));
        }
        group
    }

    fn slab_of(&self, tensor: usize, time: usize, count: &Polynomial) -> Option<Polynomial> {
        self.graph.sizes_at(tensor, time).iter().product::<Polynomial>().divide_exactly(count)
    }

    /// The step's stage with its shared loops, if it keeps to its own slab of all that the group has written.
    fn join(
        &self,
        step: &Step<'ir>,
        count: &Polynomial,
        slabs: &FxHashMap<usize, Polynomial>,
        written: &FxHashSet<usize>,
    ) -> Option<Stage<'ir>> {
        if written.is_empty() {
            let slab = self.slab_of(step.stage.target.tensor, step.time, count)?;
            return share(step.stage.clone(), |stage| Some(&stage.target), &slab, count);
        }
        let link = step.stage.accesses().find(|access| written.contains(&access.tensor))?.tensor;
        let stage =
            share(step.stage.clone(), |it| it.accesses().find(|it| it.tensor == link), slabs.get(&link)?, count)?;
        let is_private = |access: &Access| {
            !written.contains(&access.tensor)
                || slabs.get(&access.tensor).is_some_and(|slab| count.is(1) || stays_in_slab(&stage, access, slab))
        };
        let keeps_to_itself = stage.accesses().all(is_private);
        keeps_to_itself.then_some(stage)
    }

    /// How long the stage takes in a group, unless it does better alone.
    fn cycles_in_group(
        &self,
        step: &Step<'ir>,
        stage: &Stage<'ir>,
        tiling: &Tiling,
        count: &Polynomial,
    ) -> Option<f64> {
        let Settings { cores, l1_bytes, l2_bytes, ignore_cost, .. } = *self.settings;
        let (cores, slabs) = (cores as f64, count.guess());
        let (sets, shared) = (stage.dependences(), stage.set_of(Role::Shared));
        let loads = stage.loads().map(|(id, load)| (load, sets[id]));
        // The bytes that one iteration touches, and those that all do.
        let (mut touched, mut total) = (0.0, 0.0);
        for (access, set) in loads.chain([(&stage.target, !stage.set_of(Role::Reduction))]) {
            let tensor = &self.graph.tensors[access.tensor];
            let bytes = stage.volume(set).guess().min(tensor.count().guess()) * bytes_of(tensor.element()) as f64;
            (touched, total) = (touched + bytes / stage.volume(set & shared).guess(), total + bytes);
        }
        let cycles = tiling.cycles as f64;
        let is_short = stage.volume(!shared).known().is_some() && cycles / slabs <= SHORT_SLAB_CYCLES;
        let fewest = count.terms().next().map_or(1.0, |(_, coefficient)| coefficient.max(1) as f64);
        let threads = if count.known().is_none() && is_short { cores } else { fewest / (fewest / cores).ceil() };
        let (room, speed) = match has_vast_temporary(stage, self.graph) {
            true => (LARGEST_SLAB_BYTES, FAR_BYTES_IN_A_CYCLE),
            false => (l2_bytes / 2.0, BYTES_IN_A_CYCLE),
        };
        let traffic = if total / cores > l1_bytes { total / speed } else { 0.0 };
        let alone = plan::plan(&step.stage, self.graph, self.settings).cycles as f64 + traffic;
        // A group has at least two stages to share the start of its team.
        let time = |cycles: f64, threads: f64, start: f64| cycles.min(cycles / threads + start);
        let pays = touched <= room
            && cycles <= (alone + CALL_CYCLES) * TOLERANCE
            && time(cycles, threads, plan::TEAM_CYCLES / 2.0)
                <= (time(alone, cores, plan::TEAM_CYCLES) + CALL_CYCLES) * TOLERANCE;
        let spilled = if touched > l2_bytes / 2.0 { total / BYTES_IN_A_CYCLE } else { 0.0 };
        let cycles = (cycles + spilled + HANDOVER_CYCLES * slabs) / threads;
        (pays || ignore_cost).then_some(if touched > l1_bytes / 2.0 { cycles * TOLERANCE } else { cycles })
    }

    /// The time of the first op that stays and uses the tensor.
    fn first_use_outside(&self, tensor: usize) -> usize {
        let (tensor, block) = (&self.graph.tensors[tensor], self.graph.ops[0].block());
        if tensor.is_temporary() {
            return usize::MAX;
        }
        let in_block = |op: Op<'ir>| [op].into_iter().chain(op.ancestors()).find(|it| it.block() == block);
        let users = tensor.value.uses().into_iter().filter_map(|used| in_block(used.op));
        let staying = users.filter(|user| !self.graph.taken.contains(user));
        staying.map(|user| self.times.get(&user).copied().unwrap_or(0)).min().unwrap_or(usize::MAX)
    }
}
