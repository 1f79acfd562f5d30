//! Band members as rows, and how dependences and accesses move along them.

use skewer_polyhedral::{BasicMap, Budget, Int, Matrix, Member, Result, UnionMap, row};

use crate::linear::{Linear, Var};
use crate::model::{Access, Model};

/// A band member: for each statement, the row `[constant, parameters, coordinates]`. Empty for those outside the band.
#[derive(Clone, PartialEq)]
pub struct Axis(Vec<Vec<i64>>);

impl Axis {
    pub fn of(member: &Member, group: &[usize], model: &Model<'_>) -> Option<Self> {
        let row = |index: usize| {
            if group.contains(&index) { member.row(model.statements[index].space()) } else { Some(Vec::new()) }
        };
        (0..model.statements.len()).map(row).collect::<Option<_>>().map(Self)
    }

    pub fn member(&self, group: &[usize], model: &Model<'_>) -> Member {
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

    pub fn row(&self, statement: usize) -> &[i64] {
        &self.0[statement]
    }

    pub fn coefficients(&self, statement: usize, model: &Model<'_>) -> &[i64] {
        &self.0[statement][1 + model.parameters.len()..]
    }

    /// The step in the coordinates of `statement` that raises this axis and keeps all of `others`, if there is just one.
    pub fn direction<'a>(
        &self,
        statement: usize,
        others: impl Iterator<Item = &'a Axis>,
        model: &Model<'_>,
    ) -> Option<Vec<i64>> {
        let mut fixed = Matrix::new(model.statements[statement].depth());
        others.for_each(|other| fixed.push(&row::from_i64(other.coefficients(statement, model))));
        let basis = fixed.null_space();
        let step: Vec<i64> =
            basis.rows().next().filter(|_| basis.len() == 1)?.iter().map(Int::to_i64).collect::<Option<_>>()?;
        let rise: i64 = step.iter().zip(self.coefficients(statement, model)).map(|(a, b)| a * b).sum();
        (rise != 0).then(|| step.iter().map(|part| part * rise.signum()).collect())
    }
}

/// How an access moves through memory from one iteration to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stride {
    Still,
    Forward,
    Backward,
    Far,
}

/// How each subscript of `access` changes with a step in `direction`, if that is the same everywhere.
pub fn changes(access: &Access<'_>, direction: &[i64]) -> Option<Vec<i64>> {
    let change = |subscript: &Linear| {
        let moved = direction.iter().enumerate().filter(|(_, step)| **step != 0);
        moved.map(|(dim, step)| Some(subscript.slope(Var::Dim(dim as u32))? * step)).sum::<Option<i64>>()
    };
    access.subscripts.as_ref()?.iter().map(change).collect()
}

impl Stride {
    /// From the change of each subscript.
    pub fn of(changes: &[i64], rows_are_contiguous: bool) -> Stride {
        match changes.split_last() {
            None => Stride::Still,
            Some((_, outer)) if outer.iter().any(|&change| change != 0) => Stride::Far,
            Some((0, _)) => Stride::Still,
            Some((1, _)) if rows_are_contiguous => Stride::Forward,
            Some((-1, _)) if rows_are_contiguous => Stride::Backward,
            Some(_) => Stride::Far,
        }
    }
}

/// A convex, non-empty part of the dependences between two statements.
#[derive(Clone)]
pub struct Edge {
    pub source: usize,
    pub sink: usize,
    pairs: BasicMap,
}

impl Edge {
    pub fn all(dependences: &UnionMap, model: &Model<'_>) -> Vec<Edge> {
        let mut edges = Vec::new();
        for map in dependences.maps() {
            let index = |tuple: &Option<skewer_polyhedral::Tuple>| model.index_of(tuple.as_ref()?.name()?);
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

    pub fn within(edges: &[Edge], group: &[usize]) -> Vec<Edge> {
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
pub fn components(group: &[usize], edges: &[Edge]) -> Vec<Vec<usize>> {
    let place =
        |statement: usize| group.iter().position(|&member| member == statement).expect("edges stay within the group");
    let mut reaches = vec![vec![false; group.len()]; group.len()];
    (0..group.len()).for_each(|index| reaches[index][index] = true);
    edges.iter().for_each(|edge| reaches[place(edge.source)][place(edge.sink)] = true);
    for via in 0..group.len() {
        let onward = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut().zip(&onward).for_each(|(known, new)| *known |= new);
        }
    }
    let mut waiting: Vec<usize> = (0..group.len()).collect();
    let mut ordered = Vec::new();
    while let Some(&ready) =
        waiting.iter().find(|&&one| waiting.iter().all(|&other| !reaches[other][one] || reaches[one][other]))
    {
        ordered.push(waiting.extract_if(.., |&mut other| reaches[other][ready]).map(|index| group[index]).collect());
    }
    ordered
}
