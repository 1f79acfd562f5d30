//! Sparse conditional data flow, after Wegman and Zadeck. It knows no IR, and nothing of constants.
//!
//! Describe a program as a [`Graph`], say what its instructions do in an [`Analysis`], and [`solve`] finds which
//! blocks can run, which edges can be taken, and a fact for each value. This analysis finds the even numbers:
//!
//! ```
//! use skewer_dataflow::{Analysis, Graph, Instruction, solve};
//!
//! enum Kind { Number(i64), Add, JumpIfOdd }
//!
//! struct Evenness(Vec<Kind>);
//!
//! impl Analysis for Evenness {
//!     /// Whether the value is sure to be even.
//!     type Fact = bool;
//!
//!     fn visit(&mut self, at: Instruction, inputs: &[bool], outputs: &mut Vec<bool>) {
//!         match self.0[at.index()] {
//!             Kind::Number(number) => outputs.push(number % 2 == 0),
//!             Kind::Add => outputs.push(inputs[0] && inputs[1]),
//!             Kind::JumpIfOdd => {}
//!         }
//!     }
//!
//!     fn merge(&self, one: &bool, other: &bool) -> bool {
//!         *one && *other
//!     }
//!
//!     fn is_feasible(&mut self, _: Instruction, successor: usize, inputs: &[bool]) -> bool {
//!         successor == 1 || !inputs[0]
//!     }
//! }
//!
//! // x = 2; while x is even { x += 2 }
//! let mut graph = Graph::default();
//! let (entry, body, done) = (Graph::ENTRY, graph.add_block(), graph.add_block());
//! let start = graph.add_instruction(entry, &[], 1, &[]);
//! let two = graph.output(start, 0);
//! let enter = graph.add_instruction(entry, &[two], 0, &[done, body]);
//! let x = graph.add_phi();
//! let add = graph.add_instruction(body, &[x, two], 1, &[]);
//! let next = graph.output(add, 0);
//! let repeat = graph.add_instruction(body, &[next], 0, &[done, body]);
//! graph.add_flow(graph.edge(enter, 1), two, x);
//! graph.add_flow(graph.edge(repeat, 1), next, x);
//!
//! let solution = solve(&graph, &mut Evenness(vec![Kind::Number(2), Kind::JumpIfOdd, Kind::Add, Kind::JumpIfOdd]));
//! assert_eq!(solution.fact(x), Some(&true));
//! assert!(!solution.is_executable(done));
//! ```

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod dense;
mod graph;
mod order;
mod solution;
mod sparse;
mod worklist;

pub use dense::solve_densely;
pub use graph::{Block, Edge, Graph, Instruction, Value};
pub use order::reverse_postorder;
pub use solution::Solution;
pub use sparse::solve;

/// What a client says about its instructions. Given weaker facts, it must not answer with stronger ones.
///
/// The solver asks about an instruction only when its block can run and each of its inputs has a fact.
pub trait Analysis {
    /// What is known of one value.
    type Fact: Clone + PartialEq;

    /// Pushes one fact for each output of `at`; or none, if no run can get here with such inputs.
    fn visit(&mut self, at: Instruction, inputs: &[Self::Fact], outputs: &mut Vec<Self::Fact>);

    /// The strongest fact that follows from either: what a phi knows if two feasible edges bring these.
    fn merge(&self, one: &Self::Fact, other: &Self::Fact) -> Self::Fact;

    /// Whether `at` may go to the successor at this place in its list.
    fn is_feasible(&mut self, at: Instruction, successor: usize, inputs: &[Self::Fact]) -> bool;

    /// Weakens `merged`, the next fact of a phi that keeps changing in a cycle, so that it can change only a few times
    /// more. An analysis whose facts cannot weaken for ever needs none.
    fn widen(&self, _before: &Self::Fact, merged: Self::Fact) -> Self::Fact {
        merged
    }
}
