//! The plain way to the same answer, as a check of the solver and of an analysis.

use crate::{Analysis, Graph, Solution};

/// Computes everything anew from the last round's answers, until nothing changes. It is slow, and never widens.
///
/// For a monotone analysis that needs no widening it gives what [`solve`](crate::solve) gives; for any other it may
/// not end.
pub fn solve_densely<A: Analysis>(graph: &Graph, analysis: &mut A) -> Solution<A::Fact> {
    let mut last = Solution::start(graph);
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    loop {
        let mut next = Solution::start(graph);
        for at in graph.instructions() {
            if !last.read_inputs(graph, at, &mut inputs) {
                continue;
            }
            if graph.outputs(at).len() > 0 {
                analysis.visit(at, &inputs, &mut outputs);
            }
            for (value, fact) in graph.outputs(at).zip(outputs.drain(..)) {
                next.facts[value.index()] = Some(fact);
            }
            for (successor, edge) in graph.edges(at).enumerate() {
                if analysis.is_feasible(at, successor, &inputs) {
                    next.feasible[edge.index()] = true;
                    next.executable[graph.targets[edge.index()].index()] = true;
                }
            }
        }
        for flow in graph.flows.iter().filter(|flow| last.is_feasible(flow.edge)) {
            if let Some(brought) = last.fact(flow.source) {
                let merged = next.fact(flow.phi).map_or_else(|| brought.clone(), |fact| analysis.merge(fact, brought));
                next.facts[flow.phi.index()] = Some(merged);
            }
        }
        if next == last {
            return next;
        }
        last = next;
    }
}
