//! Band members as rows, and how dependences and accesses move along them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::IndexVec;
use petgraph::Direction;
use petgraph::algo::condensation;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_polyhedral::{BasicMap, Budget, Int, Matrix, Member, Result, UnionMap, row};

use crate::linear::{Linear, Var};
use crate::model::{Access, Model, StatementId};

/// A band member: for each statement, the row `[constant, parameters, coordinates]`. Empty for those outside the band.
#[derive(Clone, PartialEq)]
pub struct Axis(IndexVec<StatementId, Vec<i64>>);

impl Axis {
    pub fn of(member: &Member, group: &[StatementId], model: &Model<'_>) -> Option<Self> {
        let mut rows = index_vec::index_vec![Vec::new(); model.statements.len()];
        for &id in group {
            rows[id] = member.row(model.statements[id].space())?;
        }
        Some(Self(rows))
    }

    /// The source loop at `dim`.
    pub fn coordinate(dim: usize, group: &[StatementId], model: &Model<'_>) -> Self {
        let mut rows = index_vec::index_vec![Vec::new(); model.statements.len()];
        for &id in group {
            let space = model.statements[id].space();
            rows[id] = (0..=space.n_vars()).map(|column| (column == space.out_column(dim)).into()).collect();
        }
        Self(rows)
    }

    pub fn member(&self, group: &[StatementId], model: &Model<'_>) -> Member {
        Member::from_rows(group.iter().map(|&index| (model.statements[index].space().clone(), self.0[index].clone())))
    }

    pub fn plus(&self, other: &Axis) -> Axis {
        Axis(
            self.0
                .iter()
                .zip(&other.0)
                .map(|(left, right)| left.iter().zip(right).map(|(a, b)| a + b).collect())
                .collect(),
        )
    }

    pub fn row(&self, statement: StatementId) -> &[i64] {
        &self.0[statement]
    }

    pub fn coefficients(&self, statement: StatementId, model: &Model<'_>) -> &[i64] {
        &self.0[statement][1 + model.parameters.len()..]
    }

    /// The step in the coordinates of `statement` that raises this axis and keeps all of `others`, if there is just one.
    /// It also keeps the `fixed` combinations, which leaves out the loops of one iteration.
    pub fn direction<'a>(
        &self,
        statement: StatementId,
        others: impl Iterator<Item = &'a Axis>,
        fixed: &[Vec<i64>],
        model: &Model<'_>,
    ) -> Option<Vec<i64>> {
        let mut kept = Matrix::new(model.statements[statement].depth());
        for coefficients in
            others.map(|other| other.coefficients(statement, model)).chain(fixed.iter().map(Vec::as_slice))
        {
            kept.push(&row::from_i64(coefficients));
        }
        let basis = kept.null_space();
        let step: Vec<i64> =
            basis.rows().next().filter(|_| basis.len() == 1)?.iter().map(Int::to_i64).collect::<Option<_>>()?;
        let rise: i64 = step.iter().zip(self.coefficients(statement, model)).map(|(a, b)| a * b).sum();
        (rise != 0).then(|| step.iter().map(|part| part * rise.signum()).collect())
    }
}

/// How each subscript of `access` changes with a step in `direction`, if that is the same everywhere.
pub fn changes(access: &Access<'_>, direction: &[i64]) -> Option<Vec<i64>> {
    function_changes(access.subscripts.affine()?, direction)
}

pub fn function_changes(functions: &[Linear], direction: &[i64]) -> Option<Vec<i64>> {
    let change = |function: &Linear| {
        let moved = direction.iter().enumerate().filter(|(_, step)| **step != 0);
        moved.map(|(dim, step)| function.slope(Var::Dim(dim as u32))?.checked_mul(*step)).sum::<Option<i64>>()
    };
    functions.iter().map(change).collect()
}

/// A convex, non-empty part of the dependences between two statements.
#[derive(Clone)]
pub struct Edge {
    pub source: StatementId,
    pub sink: StatementId,
    pairs: BasicMap,
}

impl Edge {
    pub fn all(dependences: &UnionMap, model: &Model<'_>) -> Vec<Edge> {
        let mut edges = Vec::new();
        for map in dependences.maps() {
            let index = |tuple: &Option<skewer_polyhedral::Tuple>| model.statement_named(tuple.as_ref()?.name()?);
            let (source, sink) =
                index(&map.space().domain).zip(index(&map.space().range)).expect("dependences join statements");
            edges.extend(map.parts().iter().map(|part| Edge {
                source,
                sink,
                pairs: part.align_params(&model.parameters),
            }));
        }
        edges
    }

    pub fn within(edges: &[Edge], group: &[StatementId]) -> Vec<Edge> {
        let group: FxHashSet<StatementId> = group.iter().copied().collect();
        edges.iter().filter(|edge| group.contains(&edge.source) && group.contains(&edge.sink)).cloned().collect()
    }

    fn distance(&self, axis: &Axis) -> Vec<Int> {
        let (from, to) = (axis.row(self.source), axis.row(self.sink));
        let shared = 1 + self.pairs.space().n_params();
        let difference = (0..shared).map(|column| to[column] - from[column]);
        difference
            .chain(from[shared..].iter().map(|factor| -factor))
            .chain(to[shared..].iter().copied())
            .map(Int::new)
            .collect()
    }

    /// Whether some pair moves along `axis`, given that none moves backward.
    pub fn moves(&self, axis: &Axis, budget: &Budget) -> Result<bool> {
        let mut beyond = self.distance(axis);
        beyond[0] -= Int::ONE;
        let mut moving = self.pairs.clone();
        moving.add_inequality(&beyond);
        Ok(!moving.is_empty(budget)?)
    }

    /// The pairs of `edges` that agree on all of `axes`.
    pub fn level<'a>(
        edges: &[Edge],
        axes: impl Iterator<Item = &'a Axis> + Clone,
        budget: &Budget,
    ) -> Result<Vec<Edge>> {
        let mut left = Vec::new();
        for edge in edges {
            let mut pairs = edge.pairs.clone();
            axes.clone().for_each(|axis| pairs.add_equality(&edge.distance(axis)));
            pairs.simplify();
            if !pairs.is_plainly_empty() && !pairs.is_empty(budget)? {
                left.push(Edge { pairs, ..*edge });
            }
        }
        Ok(left)
    }

    /// The first of `edges` that moves along `axis`.
    pub fn first_moving<'edges>(edges: &'edges [Edge], axis: &Axis, budget: &Budget) -> Result<Option<&'edges Edge>> {
        for edge in edges {
            if edge.moves(axis, budget)? {
                return Ok(Some(edge));
            }
        }
        Ok(None)
    }
}

/// The strongly connected parts of `group`, in an order that `edges` allow and otherwise in that of `group`.
pub fn components(group: &[StatementId], edges: &[Edge]) -> Vec<Vec<StatementId>> {
    if group.len() == 1 {
        return vec![group.to_vec()];
    }
    let mut graph = DiGraph::<usize, ()>::new();
    let nodes: FxHashMap<StatementId, NodeIndex> =
        group.iter().enumerate().map(|(at, &id)| (id, graph.add_node(at))).collect();
    graph.extend_with_edges(edges.iter().map(|edge| (nodes[&edge.source], nodes[&edge.sink])));
    let mut parts = condensation(graph, true);
    parts.node_weights_mut().for_each(|places| places.sort_unstable());
    let mut waiting: Vec<usize> =
        parts.node_indices().map(|it| parts.neighbors_directed(it, Direction::Incoming).count()).collect();
    let first_of = |part: NodeIndex| Reverse((parts[part][0], part));
    let mut ready: BinaryHeap<_> = parts.externals(Direction::Incoming).map(first_of).collect();
    let mut ordered = Vec::new();
    while let Some(Reverse((_, part))) = ready.pop() {
        ordered.push(parts[part].iter().map(|&at| group[at]).collect());
        for next in parts.neighbors(part) {
            waiting[next.index()] -= 1;
            ready.extend((waiting[next.index()] == 0).then(|| first_of(next)));
        }
    }
    ordered
}
