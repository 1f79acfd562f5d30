//! Strongly connected components of the validity edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::graph::Edge;

/// Statements that must share their next loop, or a union of such.
#[derive(Default)]
pub(super) struct Component {
    /// Sorted.
    pub statements: Vec<usize>,
    pub edges: Vec<Edge>,
    /// The edges, in either direction, between this and earlier components, each with the other's index.
    pub links: Vec<(usize, Edge)>,
}

/// The components of the sorted statements of `group`, in an order that the edges allow and that is otherwise the
/// original one.
pub(super) fn components(group: &[usize], edges: Vec<Edge>) -> Vec<Component> {
    if group.len() == 1 {
        return vec![Component { statements: group.to_vec(), edges, links: Vec::new() }];
    }
    let position = |statement: usize| group.partition_point(|&member| member < statement);
    let arcs = edges.iter().filter(|edge| edge.kinds.validity && edge.source != edge.sink);
    let arcs: Vec<(usize, usize)> = arcs.map(|edge| (position(edge.source), position(edge.sink))).collect();
    let leader = leaders(group.len(), &arcs);

    let mut waiting = vec![0_usize; group.len()];
    let mut successors = vec![Vec::new(); group.len()];
    for (from, to) in arcs.iter().map(|&(from, to)| (leader[from], leader[to])).filter(|(from, to)| from != to) {
        waiting[to] += 1;
        successors[from].push(to);
    }
    let mut ready: BinaryHeap<_> =
        (0..group.len()).filter(|&n| leader[n] == n && waiting[n] == 0).map(Reverse).collect();
    let mut rank = vec![0; group.len()];
    let mut ordered = Vec::new();
    while let Some(Reverse(next)) = ready.pop() {
        rank[next] = ordered.len();
        ordered.push(Component::default());
        for &successor in &successors[next] {
            waiting[successor] -= 1;
            if waiting[successor] == 0 {
                ready.push(Reverse(successor));
            }
        }
    }
    for (node, &statement) in group.iter().enumerate() {
        ordered[rank[leader[node]]].statements.push(statement);
    }
    for edge in edges {
        let [from, to] = [edge.source, edge.sink].map(|end| rank[leader[position(end)]]);
        if from == to {
            ordered[from].edges.push(edge);
        } else {
            ordered[from.max(to)].links.push((from.min(to), edge));
        }
    }
    ordered
}

/// The least node of each node's component.
fn leaders(n_nodes: usize, arcs: &[(usize, usize)]) -> Vec<usize> {
    let mut leader: Vec<usize> = (0..n_nodes).collect();
    for members in kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(arcs)) {
        let least = members.iter().min().expect("a component has a member").index();
        for member in members {
            leader[member.index()] = least;
        }
    }
    leader
}
