//! Chooses the nests of a function: the outermost loops that can be raised, with neighbours joined, or else shared.
//!
//! Raising pays where tiles, another order of loops or vectors across an outer loop do: when an element is used again
//! and again, an array is walked across its rows, or an inner loop is a recurrence. A nest that only streams through its arrays gains nothing but
//! threads, and sharing gives it those with the host's own code, and without starting the optimiser.

use rustc_hash::FxHashSet;

use crate::Options;
use crate::flow::{Flow, LoopId};
use crate::hoisting;
use crate::ir::{Block, Function, Opcode, Place, Value};
use crate::nest::Nest;
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Kind, Outcome, Refusal};
use crate::share::{Callees, Obstacles, Request, SHORT_LOOP, Shared, is_numerical};
use crate::write::{self, Signature, instructions};

/// Each neighbour that joins has the whole row analysed again.
const MOST_NEIGHBOURS: usize = 8;
/// From this many loops around an element that is used again, tiles gain more than a few threads.
const DEEP_REUSE: usize = 3;
/// A nest of fewer iterations runs sooner as it is than through its guard and a call.
pub const FEWEST_ITERATIONS: i128 = 4096;
/// A single loop of cheap iterations gains from threads only if it is known to have this many.
const LONG_LOOP: i128 = 1 << 16;
/// The same where the host vectorises it anyway, and raising it would start a process.
const LONG_LOOP_IN_HOST: i128 = 1 << 20;

pub struct Found {
    pub nest: Nest,
    pub name: String,
    pub mlir: String,
    pub signature: Signature,
    /// The instructions that the guard runs ahead of the nest and that could trap, in the nest's order.
    pub risks: Vec<Value>,
}

/// What is done with a loop. One that has both is shared only if the optimiser gains nothing.
pub struct Choice {
    pub raised: Option<Found>,
    pub shared: Option<Shared>,
}

/// A loop that is left as it is.
pub struct Left {
    pub id: LoopId,
    pub why_not_raised: Refusal,
    pub why_not_shared: Obstacles,
}

pub struct Search<'a> {
    pub function: Function,
    pub flow: &'a Flow,
    pub options: Options,
    /// The symbol of the function that this is a copy of.
    pub symbol: &'a str,
}

impl Search<'_> {
    /// The choices come each after those that it takes values from. The first raised nest is called `name(0, _)`.
    pub fn run(&self, name: impl Fn(usize, Place) -> String) -> (Vec<Choice>, Vec<Left>) {
        let (mut choices, mut left, mut taken): (Vec<Choice>, Vec<Left>, FxHashSet<Block>) = Default::default();
        let mut callees = [false, true].map(|follows_calls| Callees::new(self.function, follows_calls));
        // The blocks of loops that are shared if their callees turn out to allow it.
        let mut hopeful: FxHashSet<Block> = FxHashSet::default();
        let is_numerical = self.options.ignore_cost || is_numerical(self.function, self.symbol);
        for (id, the_loop) in (0..).map(LoopId).zip(&self.flow.loops) {
            if taken.contains(&the_loop.header) {
                continue;
            }
            let name = name(choices.iter().filter(|choice| choice.raised.is_some()).count(), the_loop.place);
            let raise =
                |id: LoopId| self.attempt(&[id], &taken, name.clone()).and_then(|single| self.if_worthwhile(single));
            let mut shared = self.share(id, &mut callees[0]);
            let is_held_by_a_call = shared.as_ref().is_err_and(|all| all.iter().any(|each| each.kind == Kind::Call));
            if is_held_by_a_call && is_numerical && !hopeful.contains(&the_loop.header) {
                shared = self.share(id, &mut callees[1]);
            }
            let is_held_by = |kind: Kind| shared.as_ref().is_err_and(|all| all.iter().any(|each| each.kind == kind));
            let is_serial = is_held_by(Kind::Sum) || is_held_by(Kind::Recurrence) && self.inside(id).next().is_none();
            let raised = match is_serial && !self.options.ignore_cost {
                true => Err(Refusal::of_cost(the_loop.place, "is one long recurrence")),
                false => raise(id),
            };
            let choice = match (raised, shared) {
                (Ok(_), Ok(shared))
                    if !self.options.ignore_cost && only_streams(&shared, the_loop.parent.is_some()) =>
                {
                    Choice { raised: None, shared: Some(shared) }
                }
                (Ok(single), shared) => {
                    Choice { raised: Some(self.with_neighbours(single, id, &taken)), shared: shared.ok() }
                }
                (Err(_), Ok(shared))
                    if shared.estimate.inner_reuse_depth >= DEEP_REUSE
                        && self.inside(id).any(|inner| raise(inner).is_ok_and(is_deep)) =>
                {
                    continue;
                }
                (Err(_), Ok(shared)) => Choice { raised: None, shared: Some(shared) },
                (Err(why_not_raised), Err(why_not_shared)) => {
                    let is_news = !hopeful.contains(&the_loop.header);
                    left.extend(is_news.then_some(Left { id, why_not_raised, why_not_shared }));
                    continue;
                }
            };
            match (&choice.raised, &choice.shared) {
                (Some(found), _) => taken.extend(&found.nest.region),
                // The loops inside it keep their own chance.
                (None, Some(shared)) if shared.is_pipeline => {}
                (None, Some(shared)) if shared.follows_calls => {
                    hopeful.extend(the_loop.blocks.iter().filter(|_| shared.sweeps_an_array))
                }
                (None, _) => taken.extend(&the_loop.blocks),
            }
            choices.push(choice);
        }
        (choices, left)
    }

    fn share(&self, id: LoopId, callees: &mut Callees) -> Result<Shared, Obstacles> {
        let Self { function, flow, options, symbol } = *self;
        if !options.can_share {
            return Err(Vec::new());
        } else if flow[id]
            .header
            .predecessors()
            .into_iter()
            .any(|from| flow[id].blocks.contains(&from) && is_hands_off(from.terminator()))
        {
            return Err(vec![Refusal::of_loop(flow[id].place, HANDS_OFF)]);
        }
        Shared::of(&Request { function, flow, id, name: symbol, ignore_cost: options.ignore_cost }, callees)
    }

    fn inside(&self, outer: LoopId) -> impl Iterator<Item = LoopId> {
        (outer.0 + 1..self.flow.loops.len())
            .map(LoopId)
            .filter(move |&id| self.flow[outer].blocks.contains(&self.flow[id].header))
    }

    fn with_neighbours(&self, mut best: Found, first: LoopId, taken: &FxHashSet<Block>) -> Found {
        let mut loops = vec![first];
        while let Some(next) = self.neighbour(&best.nest).filter(|_| loops.len() < MOST_NEIGHBOURS) {
            loops.push(next);
            let Ok(longer) = self.attempt(&loops, taken, best.name.clone()) else { break };
            best = longer;
        }
        best
    }

    fn neighbour(&self, nest: &Nest) -> Option<LoopId> {
        let [next] = nest.ends[1].exit.successors()[..] else { return None };
        self.flow
            .loop_headed_by(next)
            .filter(|&id| self.flow[id].shape.is_some_and(|shape| shape.preheader == nest.ends[1].exit))
    }

    fn attempt(&self, loops: &[LoopId], raised: &FxHashSet<Block>, name: String) -> Outcome<Found> {
        if self.options.only_shares {
            return Err(Refusal::of_cost(self.flow[loops[0]].place, "is not tiled, as the options ask"));
        }
        let blocks = loops.iter().flat_map(|&id| &self.flow[id].blocks);
        if let Some(end) = blocks.map(|block| block.terminator()).find(|&end| is_hands_off(end)) {
            return Err(Refusal::of_loop(end.loop_place().unwrap_or(end.place()), HANDS_OFF));
        }
        let mut nest = Nest::of(self.function, self.flow, loops, raised)?;
        let (mlir, signature) = write::write(&nest, &name, self.options);
        let hoisted = hoisting::check(&nest, signature.parameters.iter().map(|&index| Atom::Parameter(index)))?;
        let is_risk = |value: &Value| hoisted.contains(value) && nest.witnesses.contains_key(value);
        let risks: Vec<Value> = nest.instructions().into_iter().filter(is_risk).collect();
        crate::overwrites::rule_out(&mut nest, &risks)?;
        Ok(Found { nest, name, mlir, signature, risks })
    }

    fn if_worthwhile(&self, found: Found) -> Outcome<Found> {
        let nest = &found.nest;
        let product = |extents: &Vec<Polynomial>| {
            extents.iter().try_fold(1i128, |product, extent| Some(product.saturating_mul(extent.as_constant()?.max(0))))
        };
        let iterations = nest.extents.iter().map(product).try_fold(0i128, |sum, each| Some(sum.saturating_add(each?)));
        let is_costly = |value: &Value| {
            let op = value.builtin().and_then(|name| instructions::math_op(&name));
            let is_cheap =
                |op: &str| op.starts_with("arith.") || ["math.fma", "math.absf", "math.copysign"].contains(&op);
            value.has(Opcode::LLVMFDiv) || op.is_some_and(|op| !is_cheap(&op))
        };
        // The host unrolls a short loop, so that hardly counts as one.
        let is_long = |extent: &&Polynomial| extent.as_constant().is_none_or(|count| count >= SHORT_LOOP.into());
        let has_one_long =
            self.options.is_in_host && nest.extents.iter().all(|extents| extents.iter().filter(is_long).count() <= 1);
        let is_inner = self.flow.loops_around(nest.ends[0].header).nth(1).is_some();
        let is_cheap_loop = (nest.places.len() == 1 || has_one_long) && !nest.liveness.live.iter().any(is_costly);
        let long_loop = if self.options.is_in_host { LONG_LOOP_IN_HOST } else { LONG_LOOP };
        let may_be_short = iterations.is_none_or(|iterations| iterations < long_loop);
        let reason = match iterations {
            _ if self.options.ignore_cost => return Ok(found),
            Some(iterations) if iterations < FEWEST_ITERATIONS => "has too few iterations to gain",
            _ if is_cheap_loop && may_be_short => "is a single cheap loop, which the host's vectoriser does as well",
            _ if has_one_long && is_inner && may_be_short => "is one row of a larger nest, and too short to gain",
            _ if self.options.is_in_host && may_be_short && only_fills(nest) => {
                "only fills memory, which the host does as well"
            }
            _ => return Ok(found),
        };
        Err(Refusal::of_cost(nest.places[0], reason))
    }
}

/// A nest inside a loop may be entered very often, and threads alone need far more work than tiles to start.
fn only_streams(shared: &Shared, is_inner: bool) -> bool {
    let estimate = &shared.estimate;
    if shared.is_pipeline {
        false
    } else if shared.has_work_arrays {
        // Such an array chains all lines together for the optimiser, unless it can split their statements.
        estimate.reuse_depth < DEEP_REUSE
    } else {
        estimate.reuse_depth == 0 && (is_inner || !estimate.is_transposed && !estimate.has_recurrence)
    }
}

fn is_deep(found: Found) -> bool {
    found.nest.extents.iter().any(|extents| extents.len() >= DEEP_REUSE)
}

const HANDS_OFF: &str = "has a pragma that forbids vectorising it";

/// Whether `end` closes a loop with `vectorize(disable)` or `novector`.
fn is_hands_off(end: Value) -> bool {
    end.loop_hint("vectorize.width") == Some(Some(1)) || end.loop_hint("vectorize.enable") == Some(Some(0))
}

/// Whether `nest` reads nothing, and stores only values that it does not compute.
fn only_fills(nest: &Nest) -> bool {
    let mut accesses = nest.liveness.live.iter().filter(|each| each.access().is_some()).peekable();
    let is_fill = |access: &Value| {
        access.has(Opcode::LLVMStore) && access.operands().next().is_some_and(|stored| !nest.defines(stored))
    };
    accesses.peek().is_some() && accesses.all(is_fill)
}
