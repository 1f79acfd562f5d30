//! The sparse conditional solver, after Wegman and Zadeck, "Constant Propagation with Conditional Branches" (1991).
//!
//! **Model.** A program is in SSA form. Each value has no fact yet, or one fact from the client's lattice. Each edge is
//! feasible or not, and a block is executable once an edge to it is feasible. The solver starts with only the entry
//! executable, and keeps three worklists: blocks that became executable, instructions with a changed input, and phi
//! inputs whose value or edge changed. A phi merges only what its feasible edges bring.
//!
//! **Invariant.** A fact is only ever replaced by a weaker one, and no edge or block is taken back. Whatever a change can
//! affect is on a worklist. So when the lists are empty, the facts hold for every run. `solve_densely` checks this by
//! visiting everything until nothing changes.
//!
//! ```text
//! entry:  goto head(1)               first visit            at the end
//! head(x): if x == 1, a, else b      x = 1, edge to a       x = 1
//! a:      goto head(x)               brings 1               executable
//! b:      goto head(2)               not visited            never executable, so its 2 is never merged
//! ```

use crate::graph::Flow;
use crate::worklist::Worklist;
use crate::{Analysis, Edge, Graph, Instruction, Solution, Value};

/// How often a phi may change along a cycle before it is widened.
const CHANGES_BEFORE_WIDENING: u8 = 2;

/// Finds the strongest facts that `analysis` can prove of `graph`, or with widening, weaker ones.
///
/// The work is the size of the graph times the number of steps in which one fact can weaken.
pub fn solve<A: Analysis>(graph: &Graph, analysis: &mut A) -> Solution<A::Fact> {
    let (values, instructions) = (graph.value_count as usize, graph.instructions());
    let flows = graph.flows.iter().zip(0..);
    let uses = instructions.clone().flat_map(|at| graph.inputs(at).iter().map(move |value| (value.0, at.0)));
    let mut solver = Solver {
        graph,
        analysis,
        solution: Solution::start(graph),
        users: Lists::new(values, uses),
        members: Lists::new(graph.block_count as usize, instructions.clone().map(|at| (graph.block(at).0, at.0))),
        flows_of_value: Lists::new(values, flows.clone().map(|(flow, number)| (flow.source.0, number))),
        flows_of_edge: Lists::new(graph.targets.len(), flows.map(|(flow, number)| (flow.edge.0, number))),
        blocks: Worklist::new(graph.block_count as usize),
        phi_inputs: Worklist::new(graph.flows.len()),
        instructions: Worklist::new(instructions.len()),
        changes: vec![0; values],
    };
    solver.run();
    solver.solution
}

/// One list of numbers for each key, all in one allocation.
struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| starts[key as usize] += 1);
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        // Each list is filled from its end, which leaves its entry of `starts` at its start.
        let mut items = vec![0; starts[keys] as usize];
        pairs.for_each(|(key, item)| {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        });
        Self { starts, items }
    }

    #[inline]
    fn of(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

struct Solver<'run, A: Analysis> {
    graph: &'run Graph,
    analysis: &'run mut A,
    solution: Solution<A::Fact>,
    users: Lists,
    members: Lists,
    flows_of_value: Lists,
    flows_of_edge: Lists,
    blocks: Worklist,
    /// Phis are queued by input, so that one with many edges is not merged over all of them for each.
    phi_inputs: Worklist,
    instructions: Worklist,
    changes: Vec<u8>,
}

impl<A: Analysis> Solver<'_, A> {
    fn run(&mut self) {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        self.blocks.insert(Graph::ENTRY.0);
        loop {
            while let Some(flow) = self.phi_inputs.pop() {
                self.merge(self.graph.flows[flow as usize]);
            }
            while let Some(block) = self.blocks.pop() {
                self.members.of(block).iter().for_each(|&member| self.instructions.insert(member));
            }
            let Some(at) = self.instructions.pop().map(Instruction) else { return };
            if self.solution.read_inputs(self.graph, at, &mut inputs) {
                self.visit(at, &inputs, &mut outputs);
                self.branch(at, &inputs);
            }
        }
    }

    /// An instruction's inputs are older than its outputs, so each cycle has a flow that does not lead to a newer value.
    fn merge(&mut self, Flow { source, phi, .. }: Flow) {
        let Some(brought) = self.solution.fact(source) else { return };
        let Some(before) = self.solution.fact(phi) else { return self.set(phi, brought.clone()) };
        let mut merged = self.analysis.merge(before, brought);
        if merged == *before {
            return;
        }
        if source >= phi {
            match &mut self.changes[phi.index()] {
                &mut CHANGES_BEFORE_WIDENING => merged = self.analysis.widen(before, merged),
                changes => *changes += 1,
            }
        }
        self.set(phi, merged);
    }

    fn visit(&mut self, at: Instruction, inputs: &[A::Fact], outputs: &mut Vec<A::Fact>) {
        let mut values = self.graph.outputs(at);
        if values.len() == 0 {
            return;
        }
        self.analysis.visit(at, inputs, outputs);
        if outputs.is_empty() {
            if values.any(|value| self.solution.fact(value).is_some()) {
                self.solution.not_monotone.get_or_insert(at);
            }
            return;
        }
        assert_eq!(outputs.len(), values.len(), "a visit gives one fact for each output, or none");
        for (value, fact) in values.zip(outputs.drain(..)) {
            match self.solution.fact(value) {
                None => self.set(value, fact),
                Some(before) if *before == fact => {}
                Some(before) => {
                    let merged = self.analysis.merge(before, &fact);
                    let has_changed = merged != *before;
                    if merged != fact {
                        self.solution.not_monotone.get_or_insert(at);
                    }
                    if has_changed {
                        self.set(value, merged);
                    }
                }
            }
        }
    }

    fn branch(&mut self, at: Instruction, inputs: &[A::Fact]) {
        for (successor, edge) in self.graph.edges(at).enumerate() {
            match (self.solution.is_feasible(edge), self.analysis.is_feasible(at, successor, inputs)) {
                (false, true) => self.take(edge),
                (true, false) => drop(self.solution.not_monotone.get_or_insert(at)),
                _ => {}
            }
        }
    }

    fn take(&mut self, edge: Edge) {
        self.solution.feasible[edge.index()] = true;
        self.flows_of_edge.of(edge.0).iter().for_each(|&flow| self.phi_inputs.insert(flow));
        let target = self.graph.targets[edge.index()];
        if !std::mem::replace(&mut self.solution.executable[target.index()], true) {
            self.blocks.insert(target.0);
        }
    }

    fn set(&mut self, value: Value, fact: A::Fact) {
        self.solution.facts[value.index()] = Some(fact);
        for &user in self.users.of(value.0) {
            if self.solution.is_executable(self.graph.block(Instruction(user))) {
                self.instructions.insert(user);
            }
        }
        for &flow in self.flows_of_value.of(value.0) {
            if self.solution.is_feasible(self.graph.flows[flow as usize].edge) {
                self.phi_inputs.insert(flow);
            }
        }
    }
}
