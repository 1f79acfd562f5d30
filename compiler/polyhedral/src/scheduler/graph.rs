//! The dependence graph: statements, and the pairs of instances that the schedule so far leaves open.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Constraints;
use super::arithmetic::{Overflow, narrow, restrict_span, unit_basis};
use super::generators::{Conjunction, Generators};
use super::sizes::Sizes;
use crate::{BasicMap, Budget, Int, Matrix, Optimum, Result, Set, Space, System, Tuple, merge_params, row};

/// One statement's part of a band member: `[constant, parameters, sizes, dimensions]`.
pub(super) type Row = Vec<i64>;

pub(super) struct Statement {
    pub space: Space,
    pub tuple: Tuple,
    /// A basis of the directions in which instances differ while the rows so far do not.
    pub free: Vec<Vec<i64>>,
    /// For each dimension, the largest coefficient that cannot merge two loops of constant length into one.
    pub limits: Vec<i64>,
    /// The rows so far.
    pub rows: Vec<Row>,
}

/// Which kinds of constraint an edge stands for.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds {
    pub validity: bool,
    pub proximity: bool,
    pub coincidence: bool,
}

/// A convex superset of some open pairs.
#[derive(Clone)]
pub(super) struct Edge {
    pub source: usize,
    pub sink: usize,
    pub kinds: Kinds,
    /// Over `[1, source, sink, parameters]`; within one statement only the distance matters, so `[1, sink - source]`.
    pub pairs: Rc<Generators>,
    /// Every face holds an integer point, and no row so far has been left out.
    pub exact: bool,
}

/// A convex part of a constraint, within the domain, over `[1, parameters, source, sink, locals]`.
struct Piece {
    sink: usize,
    kinds: Kinds,
    pairs: Conjunction,
}

/// How hard to work at closing the gap between rational and integer points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// Drop the pieces that hold no integer point.
    Inhabited,
    /// Also give the sizes their values, and bound each dimension's distance by its integer extremes.
    Tight,
}

pub(super) struct Graph {
    pub statements: Vec<Statement>,
    /// The problem's parameters, and the sizes.
    pub n_params: usize,
    sizes: Sizes,
    /// By source statement.
    pieces: Vec<Vec<Piece>>,
}

impl Graph {
    pub(super) fn new(constraints: &Constraints, budget: &Budget) -> Result<Graph> {
        let Constraints { domain, context, validity, proximity, coincidence } = constraints;
        let relations = [validity, proximity, coincidence];
        let others = relations.map(|relation| relation.parameters()).into_iter();
        let others = others.chain(context.as_ref().map(|context| &context.space().params));
        let params = others.fold(domain.parameters().clone(), |all, more| merge_params(&all, more));

        let mut graph =
            Graph { statements: Vec::new(), n_params: params.len(), sizes: Sizes::default(), pieces: Vec::new() };
        let mut domains = Vec::new();
        let mut index_of = FxHashMap::default();
        for instances in domain.maps() {
            let Some(tuple) = &instances.space().range else { continue };
            let instances = match context {
                Some(context) => instances.intersect_params(context, budget)?.align_params(&params),
                None => instances.align_params(&params),
            };
            index_of.insert(tuple, domains.len());
            graph.statements.push(Statement::new(tuple, &instances)?);
            graph.pieces.push(Vec::new());
            domains.push(instances.parts().iter().map(conjunction).collect::<Vec<_>>());
        }

        // The three relations are usually the same, so equal parts are converted once.
        let mut parts: Vec<(usize, usize, Conjunction, Kinds)> = Vec::new();
        let mut by_ends: FxHashMap<(usize, usize), Vec<usize>> = FxHashMap::default();
        for (kind, relation) in relations.into_iter().enumerate() {
            let aligned = (*relation.parameters() != params).then(|| relation.align_params(&params));
            for map in aligned.as_ref().unwrap_or(relation).maps() {
                let index = |tuple: &Option<Tuple>| index_of.get(tuple.as_ref()?).copied();
                let (Some(source), Some(sink)) = (index(&map.space().domain), index(&map.space().range)) else {
                    continue;
                };
                let known = by_ends.entry((source, sink)).or_default();
                for pairs in map.parts().iter().map(conjunction) {
                    let position = known.iter().copied().find(|&index| parts[index].2 == pairs).unwrap_or_else(|| {
                        known.push(parts.len());
                        parts.push((source, sink, pairs, Kinds::default()));
                        parts.len() - 1
                    });
                    parts[position].3.add(Kinds { validity: kind == 0, proximity: kind == 1, coincidence: kind == 2 });
                }
            }
        }
        graph.sizes = Sizes::of(domains.iter().flatten().chain(parts.iter().map(|part| &part.2)));
        graph.n_params += graph.sizes.values().len();
        for conjunction in domains.iter_mut().flatten().chain(parts.iter_mut().map(|part| &mut part.2)) {
            graph.sizes.abstract_from(conjunction, 1 + params.len());
        }
        for (source, sink, pairs, kinds) in parts {
            let (n_source, n_sink) = (graph.statements[source].tuple.len(), graph.statements[sink].tuple.len());
            for (from, to) in domains[source].iter().flat_map(|from| domains[sink].iter().map(move |to| (from, to))) {
                budget.spend(pairs.width as u64)?;
                let pairs = within(&pairs, 1 + graph.n_params, [(from, n_source), (to, n_sink)]);
                graph.pieces[source].push(Piece { sink, kinds, pairs });
            }
        }
        Ok(graph)
    }

    /// A row with the sizes folded into its constant: `[constant, parameters, dimensions]`.
    pub(super) fn concrete(&self, row: &[i64]) -> Result<Vec<i64>, Overflow> {
        let first_size = 1 + self.n_params - self.sizes.values().len();
        let mut concrete = [&row[..first_size], &row[1 + self.n_params..]].concat();
        for (&factor, value) in row[first_size..].iter().zip(self.sizes.values()) {
            concrete[0] = narrow(i128::from(concrete[0]) + i128::from(factor) * i128::from(value))?;
        }
        Ok(concrete)
    }

    /// The distinct edges within `group`, which is sorted, worked out afresh from the constraints and the rows so far.
    pub(super) fn edges(&self, group: &[usize], precision: Precision, budget: &Budget) -> Result<Vec<Edge>> {
        let mut edges: Vec<Edge> = Vec::new();
        let mut seen: FxHashMap<(usize, usize, Rc<Generators>), usize> = FxHashMap::default();
        for &source in group {
            for piece in self.pieces[source].iter().filter(|piece| group.binary_search(&piece.sink).is_ok()) {
                let Some(edge) = self.edge(source, piece, precision, budget)? else { continue };
                match seen.entry((source, edge.sink, edge.pairs.clone())) {
                    Entry::Occupied(index) => {
                        edges[*index.get()].kinds.add(edge.kinds);
                        edges[*index.get()].exact &= edge.exact;
                    }
                    Entry::Vacant(slot) => {
                        slot.insert(edges.len());
                        edges.push(edge);
                    }
                }
            }
        }
        Ok(edges)
    }

    fn edge(&self, source: usize, piece: &Piece, precision: Precision, budget: &Budget) -> Result<Option<Edge>> {
        let (from, to) = (&self.statements[source], &self.statements[piece.sink]);
        let first_source = 1 + self.n_params;
        let first_sink = first_source + from.tuple.len();
        let first_local = first_sink + to.tuple.len();
        let mut pairs = std::borrow::Cow::Borrowed(&piece.pairs);
        for (early, late) in from.rows.iter().zip(&to.rows) {
            let mut distance = vec![0; pairs.width];
            for column in 0..first_source {
                distance[column] = difference(late[column], early[column])?;
            }
            distance[first_source..first_sink].iter_mut().zip(&early[first_source..]).for_each(|(d, c)| *d = -c);
            distance[first_sink..first_local].copy_from_slice(&late[first_source..]);
            pairs.to_mut().equalities.extend(distance);
        }
        if precision == Precision::Tight {
            for (column, value) in (1..first_source).rev().zip(self.sizes.values().rev()) {
                let mut fixed = vec![0; pairs.width];
                (fixed[0], fixed[column]) = (-value, 1);
                pairs.to_mut().equalities.extend(fixed);
            }
        }
        let view = |point: &[i64]| {
            let (early, late) = (&point[first_source..first_sink], &point[first_sink..first_local]);
            if source == piece.sink {
                let distances = late.iter().zip(early).map(|(late, early)| difference(*late, *early));
                std::iter::once(Ok(point[0])).chain(distances).collect()
            } else {
                Ok([&point[..1], early, late, &point[1..first_source]].concat())
            }
        };
        let mut found = Generators::of(&pairs, view, budget)?;
        if matches!(found, Some((_, false))) {
            let system = system(&pairs);
            if system.is_empty(budget)? {
                return Ok(None);
            }
            if precision == Precision::Tight {
                for (dimension, sign) in (0..from.tuple.len().min(to.tuple.len())).flat_map(|d| [(d, 1), (d, -1)]) {
                    let mut bound = vec![0; pairs.width];
                    (bound[first_source + dimension], bound[first_sink + dimension]) = (-sign, sign);
                    if let Optimum::Finite(least) = system.minimize(&row::from_i64(&bound), budget)? {
                        bound[0] = small(&-least).ok_or(Overflow)?;
                        pairs.to_mut().inequalities.extend(bound);
                    }
                }
                found = Generators::of(&pairs, view, budget)?;
            }
        }
        let edge = |(pairs, exact)| Edge { source, sink: piece.sink, kinds: piece.kinds, pairs: Rc::new(pairs), exact };
        Ok(found.map(edge).filter(|edge| !edge.is_identity()))
    }
}

impl Kinds {
    fn add(&mut self, other: Kinds) {
        self.validity |= other.validity;
        self.proximity |= other.proximity;
        self.coincidence |= other.coincidence;
    }
}

impl Statement {
    fn new(tuple: &Tuple, instances: &Set) -> Result<Statement> {
        let (first, size) = (1 + instances.space().n_params(), tuple.len());
        let mut free = unit_basis(size);
        let mut limits = vec![i64::MAX; size];
        if let [only] = instances.parts() {
            let Conjunction { width, equalities, inequalities } = conjunction(only);
            for equality in equalities.chunks_exact(width).filter(|row| row[first + size..].iter().all(|&c| c == 0)) {
                restrict_span(&mut free, &equality[first..])?;
            }
            for dimension in 0..size {
                let bound = |sign: i64| {
                    let alone =
                        |row: &&[i64]| (1..width).all(|c| row[c] == if c == first + dimension { sign } else { 0 });
                    inequalities.chunks_exact(width).filter(alone).map(|row| row[0]).min()
                };
                let (Some(lower), Some(upper)) = (bound(1), bound(-1)) else { continue };
                let half = (lower.saturating_add(upper).saturating_add(1) / 2).max(1);
                limits.iter_mut().enumerate().filter(|(d, _)| *d != dimension).for_each(|(_, l)| *l = half.min(*l));
            }
        }
        Ok(Statement { space: instances.space().clone(), tuple: tuple.clone(), free, limits, rows: Vec::new() })
    }

    /// Commits to the next row.
    pub(super) fn push(&mut self, row: Row) -> Result<(), Overflow> {
        restrict_span(&mut self.free, &row[row.len() - self.tuple.len()..])?;
        self.rows.push(row);
        Ok(())
    }
}

impl Edge {
    /// An instance need not run after itself.
    fn is_identity(&self) -> bool {
        self.source == self.sink && self.pairs.is_origin()
    }

    /// Writes `sign` times the distance under two rows as a form over `pairs`. `n_shifts` counts the entries of a
    /// row that come before its dimensions.
    pub(super) fn distance(
        &self,
        rows: [&[i64]; 2],
        n_shifts: usize,
        sign: i64,
        form: &mut Vec<i64>,
    ) -> Result<(), Overflow> {
        let [early, late] = rows;
        form.clear();
        form.push(sign * difference(late[0], early[0])?);
        if self.source != self.sink {
            form.extend(early[n_shifts..].iter().map(|entry| -sign * entry));
        }
        form.extend(late[n_shifts..].iter().map(|entry| sign * entry));
        if self.source != self.sink {
            for column in 1..n_shifts {
                form.push(sign * difference(late[column], early[column])?);
            }
        }
        Ok(())
    }

    /// The pairs that stay open under the statements' latest rows.
    pub(super) fn after_last_row(&self, graph: &Graph) -> Result<Option<Edge>, Overflow> {
        let last = |statement: usize| graph.statements[statement].rows.last().map_or(&[][..], Vec::as_slice);
        let mut form = Vec::new();
        for sign in [1, -1] {
            self.distance([last(self.source), last(self.sink)], 1 + graph.n_params, sign, &mut form)?;
            match self.pairs.minimum(&form)? {
                Some(1..) => return Ok(None),
                Some(0) => {
                    let face = Edge { pairs: Rc::new(self.pairs.lowest_face(&form)?), ..self.clone() };
                    return Ok((!face.is_identity()).then_some(face));
                }
                _ => {}
            }
        }
        // The row cuts through the middle, which it may do if this is no validity edge.
        Ok(Some(Edge { exact: false, ..self.clone() }))
    }
}

fn difference(a: i64, b: i64) -> Result<i64, Overflow> {
    narrow(i128::from(a) - i128::from(b))
}

fn small(value: &Int) -> Option<i64> {
    value.to_i64().filter(|&value| value != i64::MIN)
}

/// Constraints that do not fit in machine words are dropped, which leaves a superset.
fn conjunction(part: &BasicMap) -> Conjunction {
    let flatten = |matrix: &Matrix| {
        let mut flat = Vec::with_capacity(matrix.len() * matrix.width());
        for row in matrix.rows() {
            let start = flat.len();
            flat.extend(row.iter().map_while(small));
            if flat.len() - start < row.len() {
                flat.truncate(start);
            }
        }
        flat
    };
    let defined = (part.n_divs() > 0).then(|| part.to_system());
    let inequalities = defined.as_ref().map_or(part.inequalities(), |system| &system.inequalities);
    Conjunction { width: part.width(), equalities: flatten(part.equalities()), inequalities: flatten(inequalities) }
}

fn system(conjunction: &Conjunction) -> System {
    let mut system = System::new(conjunction.width - 1);
    conjunction.equalities.chunks_exact(conjunction.width).for_each(|r| system.add_equality(&row::from_i64(r)));
    conjunction.inequalities.chunks_exact(conjunction.width).for_each(|r| system.add_inequality(&row::from_i64(r)));
    system
}

/// Confines `pairs` to the domains of its two ends, each given with its number of dimensions.
/// All three start with the same `shared` columns.
fn within(pairs: &Conjunction, shared: usize, ends: [(&Conjunction, usize); 2]) -> Conjunction {
    let width = pairs.width + ends.iter().map(|(domain, size)| domain.width - shared - size).sum::<usize>();
    let mut joint = Conjunction { width, ..Conjunction::default() };
    let mut append = |part: &Conjunction, size: usize, dimensions: usize, locals: usize| {
        for (rows, all) in [(&part.equalities, &mut joint.equalities), (&part.inequalities, &mut joint.inequalities)] {
            for row in rows.chunks_exact(part.width) {
                let start = all.len();
                all.resize(start + width, 0);
                let (earlier, new) = all.split_at_mut(start);
                new[..shared].copy_from_slice(&row[..shared]);
                new[dimensions..][..size].copy_from_slice(&row[shared..][..size]);
                new[locals..][..part.width - shared - size].copy_from_slice(&row[shared + size..]);
                if earlier.chunks_exact(width).any(|old| old[0] == new[0] && old == new) {
                    all.truncate(start);
                }
            }
        }
    };
    append(pairs, pairs.width - shared, shared, width);
    let (mut dimensions, mut locals) = (shared, pairs.width);
    for (domain, size) in ends {
        append(domain, size, dimensions, locals);
        dimensions += size;
        locals += domain.width - shared - size;
    }
    joint
}
