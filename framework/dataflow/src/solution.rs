//! What a solver finds.

use crate::{Block, Edge, Graph, Instruction, Value};

/// The blocks that can run, the edges that can be taken, and what is known of each value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution<Fact> {
    pub(crate) facts: Vec<Option<Fact>>,
    pub(crate) executable: Vec<bool>,
    pub(crate) feasible: Vec<bool>,
    pub(crate) not_monotone: Option<Instruction>,
}

impl<Fact: Clone> Solution<Fact> {
    /// The most hopeful guess: nothing runs but the entry.
    pub(crate) fn start(graph: &Graph) -> Self {
        let mut executable = vec![false; graph.block_count as usize];
        executable[Graph::ENTRY.index()] = true;
        let (facts, feasible) = (vec![None; graph.value_count as usize], vec![false; graph.targets.len()]);
        Self { facts, executable, feasible, not_monotone: None }
    }

    /// What holds of `value` in every run; `None` if no run computes it.
    pub fn fact(&self, value: Value) -> Option<&Fact> {
        self.facts[value.index()].as_ref()
    }

    /// Whether some run may get to `block`.
    pub fn is_executable(&self, block: Block) -> bool {
        self.executable[block.index()]
    }

    /// Whether some run may take `edge`.
    pub fn is_feasible(&self, edge: Edge) -> bool {
        self.feasible[edge.index()]
    }

    /// Whether some run may get to `instruction`. If so, `inputs` is left with the facts of its inputs.
    pub fn read_inputs(&self, graph: &Graph, instruction: Instruction, inputs: &mut Vec<Fact>) -> bool {
        inputs.clear();
        let values = graph.inputs(instruction);
        inputs.extend(values.iter().map_while(|&value| self.fact(value).cloned()));
        inputs.len() == values.len() && self.is_executable(graph.block(instruction))
    }

    /// The first instruction of which the analysis took back what it had said, given weaker inputs.
    ///
    /// The solver kept both answers, so the solution holds, but it may depend on the order of the visits.
    pub fn not_monotone(&self) -> Option<Instruction> {
        self.not_monotone
    }
}
