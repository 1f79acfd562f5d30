//! The coarse way in: a loop whose iterations may be independent is outlined as it is, and shared among threads.
//!
//! Little is proved here. `survey` lists what the loop touches, `program` writes that as a plan, and the runtime in
//! `runtime/share` decides from the actual sizes and pointers. If it says no, the host's own loop runs.

mod arrays;
mod body;
mod calls;
mod carried;
mod counting;
mod effects;
mod entry;
mod estimate;
mod fences;
mod launch;
mod nodes;
mod paths;
mod pipeline;
mod program;
mod rewrite;
mod summary;
mod survey;
mod values;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use skewer_share::plan::{Carried, Fold, MOST_CARRIED, Role, WORK_FOR_A_TERM};

use self::arrays::{Arrays, Safety};
use self::body::Body;
use self::carried::Variable;
use self::counting::{Cycle, Ending, Growth};
pub use self::effects::Callees;
use self::entry::Layout;
pub use self::estimate::{Estimate, SHORT_LOOP};
use self::program::Program;
use self::rewrite::{Addition, Tracked};
pub use self::summary::{is_numerical, summarise};
use self::survey::Survey;
use crate::flow::{Flow, LoopId};
use crate::ir::outline::Provisional;
use crate::ir::{Block, Function, Opcode, Place, Scalar, Value};
use crate::names;
use crate::refusal::{Kind, Refusal};

/// An outer loop of fewer iterations than this leaves the threads to the loops inside it.
const FEWEST_ITERATIONS: i64 = 8;
/// A single loop on integers is tried from this many instructions. Shorter ones are everywhere, and are seldom long.
const LONG_BODY: usize = 40;

/// All that is in the way of sharing a loop.
pub type Obstacles = Vec<Refusal>;

/// A loop that is ready to be shared. While this exists, the module holds its functions.
pub struct Shared {
    pub place: Place,
    /// What the threads do, for a remark.
    pub description: String,
    pub estimate: Estimate,
    pub has_work_arrays: bool,
    /// Whether it calls functions of other files.
    pub follows_calls: bool,
    pub is_pipeline: bool,
    /// Whether it writes, or passes to a callee, a different part of some array in each iteration.
    pub sweeps_an_array: bool,
    header: Block,
    preheader: Block,
    ending: Ending,
    program: Program,
    layout: Layout,
    stubs: Vec<Function>,
    entry: Provisional,
    body: Body,
}

pub struct Request<'a> {
    pub function: Function,
    pub flow: &'a Flow,
    pub id: LoopId,
    /// Of the function that the loop was written in.
    pub name: &'a str,
    pub ignore_cost: bool,
}

impl Shared {
    pub fn of(request: &Request<'_>, callees: &mut Callees) -> Result<Self, Obstacles> {
        let Request { function, flow, id, name, ignore_cost } = *request;
        let place = flow[id].place;
        let refuse = |reason: &str| vec![Refusal::of_loop(place, reason)];
        let outer = Cycle::of(function, flow, &flow[id]).ok_or_else(|| refuse("has more than one way in"))?;
        let follows_calls = callees.follows_calls;
        let ending = glance(&outer, request, callees)?;
        let name = if place.line > 0 { format!("{name}.loop.{}", place.line) } else { format!("{name}.loop") };
        let body = Body::of(&outer, &ending, flow, &name, callees).map_err(|refusal| vec![refusal])?;

        let own = body.function();
        let own_flow = Flow::of(own).ok_or_else(|| refuse("calls a function that jumps into the middle of a loop"))?;
        let marker =
            own.instructions().find(|&each| survey::calls(each, body::CARRIES)).expect("the marker has effects");
        let cycle = own_flow.loops.first().and_then(|whole| Cycle::of(own, &own_flow, whole));
        let cycle =
            cycle.filter(|cycle| marker.block() == Some(cycle.whole.header)).ok_or_else(|| refuse("runs only once"))?;
        let tracked = track(&outer, &cycle, &own_flow, marker)?;
        let additions = Addition::all(&tracked);
        let terms: Vec<Value> = additions.iter().map(|addition| addition.update.instruction).collect();

        let is_promised = outer.latch.terminator().loop_hint("parallel_accesses").is_some();
        let look = |opaque_loads| -> Result<(Survey<'_>, Arrays), Obstacles> {
            let mut survey =
                Survey::of(own, &own_flow, &terms, opaque_loads, follows_calls).map_err(|refusal| vec![refusal])?;
            let arrays = Arrays::of(&mut survey, &body, is_promised);
            if survey.obstacles.is_empty() { Ok((survey, arrays)) } else { Err(survey.obstacles) }
        };
        let none = FxHashSet::default();
        let (mut survey, mut arrays) = look(&none)?;
        let private_loads = arrays.private_loads(&survey);
        if !private_loads.is_empty() {
            (survey, arrays) = look(&private_loads)?;
        }
        if !arrays.private_loads(&survey).is_subset(&private_loads) {
            return Err(refuse("reaches one work array through another"));
        }

        let estimate = Estimate::of(&mut survey, &arrays, &body);
        let small = |reason: &str| vec![Refusal::of_cost(place, reason)];
        let is_reduction = |each: &Tracked| matches!(each.variable, Variable::Reduced(..));
        let sweeps_an_array = arrays.has(Role::Shared);
        let has_results = sweeps_an_array || arrays.has(Role::Bins) || tracked.iter().any(is_reduction);
        if arrays.is_pipeline && tracked.iter().any(is_reduction) {
            return Err(refuse("has a reduction, and each iteration uses the elements of the one before"));
        } else if !has_results && !survey.passes_the_counter() {
            return Err(refuse("writes the same elements in each iteration"));
        } else if estimate.work_for_a_term < WORK_FOR_A_TERM as i64 {
            let is_plain =
                estimate.reuse_depth == 0 && !estimate.is_transposed && !terms[0].fast_math().contains(&"reassoc");
            let refusal =
                Refusal::named("the sum", terms[0].place(), "must be added in order, and there is little else to do");
            return Err(vec![refusal.of_kind(if is_plain { Kind::Sum } else { Kind::Other })]);
        } else if !ignore_cost && estimate.is_too_small() {
            return Err(small("has too little work for threads"));
        } else if !ignore_cost && estimate.is_nest && estimate.count.most() < FEWEST_ITERATIONS {
            return Err(small("has too few iterations for threads"));
        } else if !ignore_cost && !estimate.is_nest && is_a_row(&body, flow, id) {
            return Err(small("is one row of a larger nest, and has too little work for threads"));
        }

        let fold = |each: &Tracked| {
            if let Variable::Reduced(carried, _) = each.variable { carried } else { Carried::default() }
        };
        let carried: Vec<Carried> = tracked.iter().map(fold).collect();
        let program = program::write(&survey, &arrays, &carried, ignore_cost);
        let layout = Layout::of(&body, program.keys.len());
        let description = describe(&survey, &arrays, &body, &carried);
        let mut stubs: Vec<Function> = own
            .instructions()
            .filter_map(Value::callee)
            .filter(|it| [body::ENDS, body::LEAVES].contains(&&*it.name()))
            .collect();
        stubs.sort_by_key(|stub| stub.name());
        stubs.dedup();
        let entry = entry::entry(&body, &layout, &arrays, &additions);
        rewrite::rewrite(&body, &survey, &arrays, &cycle, marker, &tracked);
        assert!(own.is_valid() && entry.function().is_valid(), "a shared loop is not valid IR");
        let (header, preheader, has_work_arrays) = (flow[id].header, outer.preheader, arrays.has(Role::Private));
        Ok(Self {
            place,
            description,
            estimate,
            has_work_arrays,
            follows_calls,
            is_pipeline: arrays.is_pipeline,
            sweeps_an_array,
            header,
            preheader,
            ending,
            program,
            layout,
            stubs,
            entry,
            body,
        })
    }
}

/// The tests that need no copy of the loop. Most loops of most programs fail one.
fn glance(cycle: &Cycle<'_>, request: &Request<'_>, callees: &mut Callees) -> Result<Ending, Obstacles> {
    let (whole, mut obstacles) = (cycle.whole, Vec::new());
    let refuse = |reason: &str| Refusal::of_loop(whole.place, reason);
    obstacles.extend(
        callees
            .obstacle(whole.header, |block| whole.blocks.contains(&block), |block| block == cycle.latch)
            .map(Refusal::of_effect),
    );
    let ending = cycle.ending();
    obstacles.extend(ending.is_none().then(|| refuse("has a count that is not known when it starts")));
    for phi in whole.header.phis().filter(|_| obstacles.is_empty()).take(MOST_CARRIED + 1).collect::<Vec<_>>() {
        // A counter that Fortran passes to a callee goes through memory until that is inlined, and so does a sum.
        let is_in_memory = |value: Value| {
            value.has(Opcode::LLVMStore) || value.callee().is_some_and(|callee| callee.blocks().next().is_some())
        };
        if !phi.users().any(is_in_memory) && Variable::of(phi, cycle, request.flow, None).is_none() {
            obstacles.push(Refusal::of_carried(phi, phi.incoming(cycle.latch)));
        }
    }
    obstacles.extend((whole.header.phis().count() > MOST_CARRIED).then(|| refuse("carries too many variables")));
    let instructions = || whole.blocks.iter().flat_map(|block| block.body());
    let is_telling = |each: Value| {
        let is_float = |value: Value| matches!(value.scalar(), Some(Scalar::F32 | Scalar::F64));
        is_float(each) && !each.has(Opcode::LLVMPHI)
            || each.callee().is_some_and(|callee| callee.blocks().next().is_some())
            || calls::is_followed(each)
    };
    let is_single = !request.flow.loops.iter().any(|other| other.parent == Some(request.id));
    if obstacles.is_empty()
        && !request.ignore_cost
        && is_single
        && instructions().count() < LONG_BODY
        && !instructions().any(is_telling)
    {
        obstacles
            .push(Refusal::of_cost(whole.place, "is a single cheap loop, which the host's vectoriser does as well"));
    }
    ending.filter(|_| obstacles.is_empty()).ok_or(obstacles)
}

/// How each variable of the `outer` loop is carried in the body's own.
fn track(outer: &Cycle<'_>, cycle: &Cycle<'_>, flow: &Flow, marker: Value) -> Result<Vec<Tracked>, Obstacles> {
    let values: Vec<Value> = marker.operands().collect();
    let phis: Vec<Value> = cycle.whole.header.phis().collect();
    let mut obstacles: Obstacles = phis
        .iter()
        .filter(|phi| !values.contains(phi))
        .map(|&phi| Refusal::of_carried(phi, phi.incoming(cycle.latch)))
        .collect();
    let mut tracked = Vec::new();
    for (index, (&value, original)) in values.iter().zip(outer.whole.header.phis()).enumerate() {
        let variable = match value.is_instruction() {
            false => Some(Variable::Overwritten),
            true if phis.contains(&value) && !values[..index].contains(&value) => {
                Variable::of(value, cycle, flow, Some(marker))
            }
            true => None,
        };
        match variable {
            Some(Variable::Steady(Growth::Scaled(by, _))) if cycle.defines(by) => {
                obstacles.push(Refusal::of_carried(original, by))
            }
            Some(variable) => tracked.push(Tracked { value, variable }),
            None => obstacles.push(Refusal::of_carried(original, original.incoming(outer.latch))),
        }
    }
    if obstacles.is_empty() { Ok(tracked) } else { Err(obstacles) }
}

/// Whether the loop uses the counter of one around it, as a loop over a row does and a sweep in a time step does not.
fn is_a_row(body: &Body, flow: &Flow, id: LoopId) -> bool {
    let around: Vec<Block> = flow.loops_around(flow[id].header).skip(1).map(|outer| flow[outer].header).collect();
    let (mut pending, mut seen): (Vec<Value>, FxHashSet<Value>) = (body.passed().collect(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        let is_number = matches!(value.scalar(), Some(Scalar::Int(_) | Scalar::Pointer));
        if value.has(Opcode::LLVMPHI)
            && value.scalar() != Some(Scalar::Pointer)
            && is_number
            && value.block().is_some_and(|block| around.contains(&block))
        {
            return true;
        } else if is_number && value.is_instruction() && !value.has(Opcode::LLVMPHI) && seen.insert(value) {
            pending.extend(value.operands());
        }
    }
    false
}

fn describe(survey: &Survey<'_>, arrays: &Arrays, body: &Body, carried: &[Carried]) -> String {
    let list = |accesses: Vec<usize>| {
        let name = |&index: &usize| {
            names::variable(body.source(survey.accesses[index].root), survey.accesses[index].touch.instruction)
        };
        let mut known: Vec<String> = accesses.iter().filter_map(name).map(|name| format!("'{name}'")).collect();
        let is_whole = known.len() == accesses.len();
        known.sort();
        known.dedup();
        match accesses.len() {
            0 => None,
            _ if is_whole => Some(known.join(", ")),
            1 => Some("an array".into()),
            _ => Some("some arrays".into()),
        }
    };
    let with = |role: Role| {
        let known = arrays.written.iter().filter(|array| array.kind.role == role && !array.is_undecided);
        list(known.map(|array| array.accesses[0]).collect())
    };
    let fenced =
        list((0..survey.accesses.len()).filter(|&index| matches!(arrays.safety[index], Safety::Fenced(_))).collect());
    let has = |is_wanted: fn(Fold) -> bool| carried.iter().any(|each| is_wanted(each.fold));
    let callees: BTreeSet<String> = survey.calls.iter().map(|call| format!("'{}'", names::plain(&call.name))).collect();
    let callees = Vec::from_iter(callees).join(", ");
    let way = match arrays.is_pipeline {
        true => "shared among threads as a pipeline, if a test at run time finds that order safe",
        false => "shared among threads, if a test at run time finds its iterations independent",
    };
    let parts = [
        Some(way.into()),
        (!callees.is_empty()).then(|| format!("that needs {callees} to be compiled with the plugin too")),
        with(Role::Private).map(|names| format!("each has its own copy of {names}")),
        with(Role::Bins).map(|names| format!("each has its own bins for {names}")),
        fenced.map(|names| format!("subscripts of {names} are tested as they are used")),
        has(|fold| !matches!(fold, Fold::Last | Fold::Ordered)).then(|| "an exact reduction".into()),
        has(|fold| fold == Fold::Ordered).then(|| "the terms of a sum are added in order".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join("; ")
}
