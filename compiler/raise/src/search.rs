//! Chooses the nests of a function: the outermost loops that can be raised, with neighbours joined.

use rustc_hash::FxHashSet;

use crate::Options;
use crate::flow::{Flow, LoopId};
use crate::hoisting;
use crate::ir::{Block, Function, Opcode, Place, Value};
use crate::nest::Nest;
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Outcome, Refusal};
use crate::write::{self, Signature, instructions};

/// Each neighbour that joins has the whole row analysed again.
const MOST_NEIGHBOURS: usize = 8;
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

pub struct Search<'a> {
    pub function: Function,
    pub flow: &'a Flow,
    pub options: Options,
}

impl Search<'_> {
    /// The nests, each after those that it takes values from. The first is called `name(0)`.
    pub fn run(&self, name: impl Fn(usize) -> String, mut refuse: impl FnMut(Place, Refusal)) -> Vec<Found> {
        let (mut found, mut raised): (Vec<Found>, FxHashSet<Block>) = Default::default();
        for (number, the_loop) in self.flow.loops.iter().enumerate() {
            if raised.contains(&the_loop.header) {
                continue;
            }
            let attempt = |loops: &[LoopId]| self.attempt(loops, &raised, name(found.len()));
            let mut loops = vec![LoopId(number)];
            let mut best = match attempt(&loops).and_then(|single| self.if_worthwhile(single)) {
                Ok(single) => single,
                Err(refusal) => {
                    refuse(the_loop.place, refusal);
                    continue;
                }
            };
            while let Some(next) = self.neighbour(&best.nest).filter(|_| loops.len() < MOST_NEIGHBOURS) {
                loops.push(next);
                let Ok(longer) = attempt(&loops) else { break };
                best = longer;
            }
            raised.extend(&best.nest.region);
            found.push(best);
        }
        found
    }

    fn neighbour(&self, nest: &Nest) -> Option<LoopId> {
        let [next] = nest.ends[1].exit.successors()[..] else { return None };
        self.flow
            .loop_headed_by(next)
            .filter(|&id| self.flow[id].shape.is_some_and(|shape| shape.preheader == nest.ends[1].exit))
    }

    fn attempt(&self, loops: &[LoopId], raised: &FxHashSet<Block>, name: String) -> Outcome<Found> {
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
        let is_cheap_loop = nest.places.len() == 1 && !nest.liveness.live.iter().any(is_costly);
        let long_loop = if self.options.is_in_host { LONG_LOOP_IN_HOST } else { LONG_LOOP };
        let may_be_short = iterations.is_none_or(|iterations| iterations < long_loop);
        let reason = match iterations {
            _ if self.options.ignore_cost => return Ok(found),
            Some(iterations) if iterations < FEWEST_ITERATIONS => "has too few iterations to gain",
            _ if is_cheap_loop && may_be_short => "is a single cheap loop, which the host's vectoriser does as well",
            _ if self.options.is_in_host && may_be_short && only_fills(nest) => {
                "only fills memory, which the host does as well"
            }
            _ => return Ok(found),
        };
        Err(Refusal::of_loop(nest.places[0], reason))
    }
}

/// Whether `nest` reads nothing, and stores only values that it does not compute.
fn only_fills(nest: &Nest) -> bool {
    let mut accesses = nest.liveness.live.iter().filter(|each| each.access().is_some()).peekable();
    let is_fill = |access: &Value| {
        access.has(Opcode::LLVMStore) && access.operands().next().is_some_and(|stored| !nest.defines(stored))
    };
    accesses.peek().is_some() && accesses.all(is_fill)
}
