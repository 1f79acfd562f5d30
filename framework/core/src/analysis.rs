//! Data flow over the IR, forward and backward. An author writes the lattice, and what one op does.
//!
//! Facts follow the operands that branches pass on, and those that pass through any op which tells of its
//! [`region_flows`](Op::region_flows). Every edge counts as taken, and a call is an op like any other.
//!
//! ```
//! use skewer_framework::Op;
//! use skewer_framework::analysis::{Facts, Lattice, backward};
//!
//! #[derive(Clone, PartialEq)]
//! struct Needed(bool);
//!
//! impl Lattice for Needed {
//!     fn join(&self, other: &Self) -> Self {
//!         Self(self.0 || other.0)
//!     }
//! }
//!
//! /// Finds dead values, even those that only feed each other around a loop.
//! fn needed(root: Op<'_>) -> Facts<'_, Needed> {
//!     backward(root, Needed(false), |operand, results| {
//!         Needed(!operand.op.is_removable() || operand.op.regions().len() > 0 || results.contains(&Needed(true)))
//!     })
//! }
//! ```

use std::marker::PhantomData;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_dataflow::{self as flow, Graph, Solution};

use crate::{Op, Use, Value};

/// An analysis that asks about one op more often than this is taken never to end.
const MOST_VISITS: u32 = 1 << 18;

/// What is known of a value.
pub trait Lattice: Clone + PartialEq {
    /// What is known where either this or `other` may hold.
    fn join(&self, other: &Self) -> Self;

    /// Weakens `joined`, the next fact of a value that keeps changing around a loop, so that it can change only a few
    /// times more. A lattice whose facts cannot weaken for ever needs none.
    fn widen(&self, joined: Self) -> Self {
        joined
    }
}

/// The lattice of a property that a value has only if it has it on every path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Must(pub bool);

impl Lattice for Must {
    fn join(&self, other: &Self) -> Self {
        Self(self.0 && other.0)
    }
}

/// The lattice of a property that a value has if it has it on any path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct May(pub bool);

impl Lattice for May {
    fn join(&self, other: &Self) -> Self {
        Self(self.0 || other.0)
    }
}

/// What an analysis has found.
pub struct Facts<'ir, F> {
    names: FxHashMap<Value<'ir>, flow::Value>,
    solution: Solution<F>,
}

impl<'ir, F: Clone> Facts<'ir, F> {
    /// The fact of a value in the analysed op; `None` if no run computes it.
    pub fn get(&self, value: Value<'ir>) -> Option<&F> {
        self.solution.fact(*self.names.get(&value)?)
    }
}

/// Finds what holds of each value in `root`, from the definitions on.
///
/// `transfer` gives the fact of a result from those of its op's operands. What nothing tells of, such as a function's
/// argument or a loop's counter, is `unknown`.
pub fn forward<'ir, F: Lattice>(
    root: Op<'ir>,
    unknown: F,
    transfer: impl FnMut(Value<'ir>, &[F]) -> F,
) -> Facts<'ir, F> {
    let (passings, mut problem) = (Passings::of(root), Problem::new());
    for op in root.find_all::<Op>() {
        if op == root {
            continue;
        }
        // A value from outside the root has no definition here.
        op.operands().filter(|it| !it.is_defined_inside(root)).for_each(|it| problem.feed(problem.start, it));
        if !passings.structured.contains(&op) {
            op.results().for_each(|result| problem.compute(result, op.operands(), result));
        }
    }
    for (operand, target) in passings.edges {
        let source = operand.map_or(problem.start, |Use { op, index }| problem.name(op.operand(index)));
        problem.feed(source, target);
    }
    problem.solve(unknown, transfer)
}

/// Finds what the uses of each value in `root` ask of it.
///
/// `transfer` gives what one use asks, from the facts of its op's results. It is not asked about an operand that is only
/// passed on. A value's fact joins those of its uses with `unused`.
pub fn backward<'ir, F: Lattice>(root: Op<'ir>, unused: F, transfer: impl FnMut(Use<'ir>, &[F]) -> F) -> Facts<'ir, F> {
    let (passings, mut problem) = (Passings::of(root), Problem::new());
    let key = |Use { op, index }| (op, index);
    let passed: FxHashSet<(Op<'ir>, usize)> = passings.edges.iter().filter_map(|edge| edge.0.map(key)).collect();
    for op in root.find_all::<Op>().into_iter().rev() {
        let arguments = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
        op.results().chain(arguments).for_each(|value| problem.feed(problem.start, value));
        for (index, operand) in op.operands().enumerate().filter(|&(index, _)| !passed.contains(&(op, index))) {
            problem.compute(Use { op, index }, op.results(), operand);
        }
    }
    for (operand, target) in passings.edges {
        if let Some(Use { op, index }) = operand {
            let source = problem.name(target);
            problem.feed(source, op.operand(index));
        }
    }
    problem.solve(unused, transfer)
}

/// Where block arguments, and the results of structured control flow, come from.
#[derive(Default)]
struct Passings<'ir> {
    /// An operand, or `None` for what is unknown, and the value that it becomes.
    edges: Vec<(Option<Use<'ir>>, Value<'ir>)>,
    /// The ops whose results are among those values.
    structured: FxHashSet<Op<'ir>>,
}

impl<'ir> Passings<'ir> {
    fn of(root: Op<'ir>) -> Self {
        let mut passings = Self::default();
        root.walk(&mut |op| passings.add(op, op == root));
        passings
    }

    fn add(&mut self, op: Op<'ir>, is_root: bool) {
        for (place, block) in op.successors().enumerate().filter(|_| !is_root) {
            let passed = op.forwarded_operands(place);
            let operand = |argument: Value<'ir>| Some(Use { op, index: passed.clone()?.nth(argument.index())? });
            self.edges.extend(block.arguments().map(|argument| (operand(argument), argument)));
        }
        let flows = if is_root || op.regions().len() == 0 { None } else { op.region_flows() };
        let Some(flows) = flows else {
            let entries = op.regions().filter_map(|region| region.entry());
            return self.edges.extend(entries.flat_map(|entry| entry.arguments()).map(|argument| (None, argument)));
        };
        self.structured.insert(op);
        for flow in flows {
            let edge = |(target, index): (_, Option<usize>)| (index.map(|index| Use { op: flow.from, index }), target);
            self.edges.extend(flow.values().into_iter().map(edge));
        }
    }
}

/// The solver's graph. Each value is a phi, all is in one block, and each instruction but the first is a `Step`.
struct Problem<'ir, Step> {
    graph: Graph,
    names: FxHashMap<Value<'ir>, flow::Value>,
    steps: Vec<Step>,
    /// Has the fact that the analysis starts from.
    start: flow::Value,
    always: flow::Edge,
}

impl<'ir, Step: Copy> Problem<'ir, Step> {
    fn new() -> Self {
        let mut graph = Graph::default();
        let nowhere = graph.add_block();
        let first = graph.add_instruction(Graph::ENTRY, &[], 1, &[nowhere]);
        let (start, always) = (graph.output(first, 0), graph.edge(first, 0));
        Self { graph, names: FxHashMap::default(), steps: Vec::new(), start, always }
    }

    fn name(&mut self, value: Value<'ir>) -> flow::Value {
        *self.names.entry(value).or_insert_with(|| self.graph.add_phi())
    }

    fn feed(&mut self, source: flow::Value, target: Value<'ir>) {
        let target = self.name(target);
        self.graph.add_flow(self.always, source, target);
    }

    fn compute(&mut self, step: Step, inputs: impl Iterator<Item = Value<'ir>>, target: Value<'ir>) {
        let inputs: Vec<flow::Value> = inputs.map(|input| self.name(input)).collect();
        let at = self.graph.add_instruction(Graph::ENTRY, &inputs, 1, &[]);
        self.steps.push(step);
        self.feed(self.graph.output(at, 0), target);
    }

    fn solve<F: Lattice>(self, start: F, mut transfer: impl FnMut(Step, &[F]) -> F) -> Facts<'ir, F> {
        let mut visits = vec![0; self.steps.len()];
        let visit = |at: flow::Instruction, inputs: &[F]| {
            let Some(step) = at.index().checked_sub(1) else { return start.clone() };
            visits[step] += 1;
            assert!(visits[step] < MOST_VISITS, "an analysis does not end: its `Lattice` needs `widen`");
            transfer(self.steps[step], inputs)
        };
        let solution = flow::solve(&self.graph, &mut Client(visit, PhantomData));
        Facts { names: self.names, solution }
    }
}

struct Client<Visit, F>(Visit, PhantomData<F>);

impl<F: Lattice, Visit: FnMut(flow::Instruction, &[F]) -> F> flow::Analysis for Client<Visit, F> {
    type Fact = F;

    fn visit(&mut self, at: flow::Instruction, inputs: &[F], outputs: &mut Vec<F>) {
        outputs.push((self.0)(at, inputs));
    }

    fn merge(&self, one: &F, other: &F) -> F {
        one.join(other)
    }

    fn is_feasible(&mut self, _: flow::Instruction, _: usize, _: &[F]) -> bool {
        true
    }

    fn widen(&self, before: &F, merged: F) -> F {
        before.widen(merged)
    }
}
