//! The solver beside the dense iteration, on graphs of any shape.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skewer_dataflow::{Analysis, Block, Graph, Instruction, Value, solve, solve_densely};

/// The set of residues modulo 64 that a value may have. An instruction adds its inputs and its own number.
struct Residues;

impl Analysis for Residues {
    type Fact = u64;

    fn visit(&mut self, at: Instruction, inputs: &[u64], outputs: &mut Vec<u64>) {
        let add = |sums: u64, set: &u64| {
            (0..64).filter(|bit| set >> bit & 1 == 1).fold(0, |all, bit| all | sums.rotate_left(bit))
        };
        outputs.push(inputs.iter().fold(1 << (at.index() * 8 % 64), add));
    }

    fn merge(&self, one: &u64, other: &u64) -> u64 {
        one | other
    }

    fn is_feasible(&mut self, _: Instruction, successor: usize, inputs: &[u64]) -> bool {
        inputs.first().is_none_or(|set| set & (0xffff_ffff << (32 * successor)) != 0)
    }
}

/// An instruction's block, its inputs, and for each edge the target, a source and a phi.
type Plan = (usize, Vec<usize>, Vec<(usize, usize, usize)>);

fn graph_of(plans: &[Plan]) -> Graph {
    let mut graph = Graph::default();
    let blocks: Vec<Block> = std::iter::once(Graph::ENTRY).chain((0..7).map(|_| graph.add_block())).collect();
    let phis: Vec<Value> = (0..4).map(|_| graph.add_phi()).collect();
    let mut values = phis.clone();
    for (block, inputs, edges) in plans {
        let inputs: Vec<Value> = inputs.iter().map(|input| values[input % values.len()]).collect();
        let targets: Vec<Block> = edges.iter().map(|edge| blocks[edge.0 % blocks.len()]).collect();
        let at = graph.add_instruction(blocks[block % blocks.len()], &inputs, 1, &targets);
        values.push(graph.output(at, 0));
        for (successor, (_, source, phi)) in edges.iter().enumerate() {
            graph.add_flow(graph.edge(at, successor), values[source % values.len()], phis[phi % phis.len()]);
        }
    }
    graph
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_fixed_point_is_that_of_the_dense_iteration(
        plans in prop::collection::vec((any::<usize>(), prop::collection::vec(any::<usize>(), 0..3), prop::collection::vec(any::<(usize, usize, usize)>(), 0..3)), 0..150),
    ) {
        let graph = graph_of(&plans);
        prop_assert_eq!(solve(&graph, &mut Residues), solve_densely(&graph, &mut Residues));
    }
}

/// The greatest value, where instruction 0 gives zero and the others apply the function.
struct Greatest(fn(u64) -> u64);

impl Analysis for Greatest {
    type Fact = u64;

    fn visit(&mut self, _: Instruction, inputs: &[u64], outputs: &mut Vec<u64>) {
        outputs.push(inputs.first().map_or(0, |&input| self.0(input)));
    }

    fn merge(&self, one: &u64, other: &u64) -> u64 {
        *one.max(other)
    }

    fn is_feasible(&mut self, _: Instruction, _: usize, _: &[u64]) -> bool {
        true
    }

    fn widen(&self, _: &u64, _: u64) -> u64 {
        u64::MAX
    }
}

/// `x = 0; loop { x = f(x) }`, with `x` and the instruction that applies `f`.
fn endless_loop() -> (Graph, Value, Instruction) {
    let mut graph = Graph::default();
    let body = graph.add_block();
    let start = graph.add_instruction(Graph::ENTRY, &[], 1, &[body]);
    let phi = graph.add_phi();
    let step = graph.add_instruction(body, &[phi], 1, &[body]);
    for at in [start, step] {
        graph.add_flow(graph.edge(at, 0), graph.output(at, 0), phi);
    }
    (graph, phi, step)
}

#[test]
fn a_phi_that_keeps_changing_is_widened_and_one_that_settles_is_not() {
    let (graph, phi, _) = endless_loop();
    assert_eq!(solve(&graph, &mut Greatest(|x| x.saturating_add(1))).fact(phi), Some(&u64::MAX));
    assert_eq!(solve(&graph, &mut Greatest(|x| (x + 1).min(2))).fact(phi), Some(&2));
}

#[test]
fn an_answer_that_is_taken_back_is_kept_and_reported() {
    let (graph, _, step) = endless_loop();
    let solution = solve(&graph, &mut Greatest(|x| if x == 0 { 9 } else { 1 }));
    assert_eq!((solution.not_monotone(), solution.fact(graph.output(step, 0))), (Some(step), Some(&9)));
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let mut graph = Graph::default();
    let start = graph.add_instruction(Graph::ENTRY, &[], 1, &[]);
    let end = (0..300_000).fold(start, |last, _| graph.add_instruction(Graph::ENTRY, &[graph.output(last, 0)], 1, &[]));
    assert_eq!(solve(&graph, &mut Greatest(|x| x + 1)).fact(graph.output(end, 0)), Some(&300_000));
}
