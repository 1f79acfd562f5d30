//! A `poly.nest`, read into the terms of the polyhedral engine.

mod dependences;
mod legality;
mod reduction;
mod schedule;
mod statement;

use std::cell::OnceCell;

use index_vec::{IndexVec, define_index_type};
pub use reduction::{Fold, Reduction};
use rustc_hash::FxHashMap;
pub use schedule::{Annotation, Group, Schedule, Tile, original_order};
use skewer_framework::{Failed, Op, Value};
use skewer_poly as poly;
use skewer_polyhedral::{Params, ScheduleTree, Set, Space, UnionSet};
pub use statement::{Access, Statement, Subscripts, cost_of, element_bytes, guarded_stores};

use crate::linear::{Linear, Var};
use crate::{affine_map, constraints, memory};

define_index_type! { pub struct StatementId = u32; }
define_index_type! { pub struct ArrayId = u32; }

/// The furthest that the lanes of a vector may lie apart, in elements, to be picked from whole vectors.
const LONGEST_SKIP: i64 = 4;

pub struct Model<'ir> {
    pub nest: poly::Nest<'ir>,
    pub parameters: Params,
    pub statements: IndexVec<StatementId, Statement<'ir>>,
    pub arrays: IndexVec<ArrayId, Array<'ir>>,
    statement_ids: FxHashMap<String, StatementId>,
    array_ids: FxHashMap<Value<'ir>, ArrayId>,
    domain: OnceCell<UnionSet>,
}

pub struct Array<'ir> {
    pub value: Value<'ir>,
    pub strides: Vec<Option<i64>>,
    pub is_written: bool,
}

/// How an access moves through memory from one iteration to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stride {
    Still,
    Forward,
    Backward,
    /// Forward by a few elements.
    Skip(i64),
    Far,
}

impl Array<'_> {
    /// How many elements further on these `changes` of the subscripts lead, if the type says.
    pub fn distance(&self, changes: &[i64]) -> Option<i64> {
        let mut moved = changes.iter().zip(&self.strides).filter(|(change, _)| **change != 0);
        moved.try_fold(0i64, |distance, (change, &stride)| distance.checked_add(change.checked_mul(stride?)?))
    }

    pub fn stride(&self, changes: &[i64]) -> Stride {
        if changes.iter().all(|&change| change == 0) {
            return Stride::Still;
        }
        match self.distance(changes) {
            // MLIR has vector accesses only for contiguous rows.
            _ if self.strides.last() != Some(&Some(1)) => Stride::Far,
            Some(1) => Stride::Forward,
            Some(-1) => Stride::Backward,
            Some(skip @ 2..=LONGEST_SKIP) => Stride::Skip(skip),
            _ => Stride::Far,
        }
    }
}

impl<'ir> Model<'ir> {
    pub fn read(nest: poly::Nest<'ir>) -> Result<Self, Failed> {
        let parameters = constraints::parameter_names(nest.parameters.len());
        let ops: Vec<poly::Statement> = nest.statements.block().ops().filter_map(Op::cast).collect();
        let (statements, arrays, statement_ids, array_ids, domain) = Default::default();
        let mut model = Self { nest, parameters, statements, arrays, statement_ids, array_ids, domain };
        for op in ops {
            let statement = model.read_statement(&op)?;
            if model.statement_ids.insert(statement.name().into(), model.statements.next_idx()).is_some() {
                return Err(op.op.error("has the name of an earlier statement"));
            }
            model.statements.push(statement);
        }
        for statement in &mut model.statements {
            statement.classify(|array| model.arrays[array].is_written);
        }
        Ok(model)
    }

    fn read_statement(&mut self, statement: &poly::Statement<'ir>) -> Result<Statement<'ir>, Failed> {
        let domain: Set =
            statement.domain.parse().map_err(|error| statement.op.error(format!("has a bad domain: {error}")))?;
        if let Some(unknown) = domain.space().params.iter().find(|name| !self.parameters.contains(name)) {
            return Err(statement.op.error(format!("uses '{unknown}', which is no parameter of the nest")));
        }
        let body = statement.body.entry().ok_or_else(|| statement.op.error("has no body"))?;
        let mut ops = Vec::new();
        body.walk(&mut |op| ops.push(op));
        let mut accesses = Vec::new();
        for &op in &ops {
            let functions =
                |map| affine_map::read_all(map).ok_or_else(|| op.error("is not quasi-affine, or is too large"));
            let (array, subscripts, writes) = if let Some(load) = op.cast::<poly::Load>() {
                (load.array, Subscripts::Affine(functions(load.subscripts)?), false)
            } else if let Some(store) = op.cast::<poly::Store>() {
                (store.array, Subscripts::Affine(functions(store.subscripts)?), true)
            } else if let Some(touch) = memory::touch(op) {
                let writes = touch.stored.is_some();
                let indices = if touch.map.is_some() { &[] } else { &touch.operands[..] };
                let each = indices.iter().map(|&index| self.function_of(index)).collect();
                (op.operand(writes.into()), Subscripts::Opaque(each), writes)
            } else if let Some(apply) = op.cast::<poly::Apply>() {
                functions(apply.function)?;
                continue;
            } else if op.regions().len() > 0 || op.is_effectless() {
                continue;
            } else {
                return Err(op.error("may have side effects, so a statement cannot hold it"));
            };
            let array = self.array_id(array, statement.op);
            let array = array.ok_or_else(|| op.error("needs a strided array from outside its statement"))?;
            self.arrays[array].is_written |= writes;
            let certain = subscripts.affine().is_some() && op.block() == Some(body);
            accesses.push(Access { op, array, subscripts, writes, certain });
        }
        Ok(Statement {
            domain: domain.align_params(&self.parameters),
            position: statement.position.clone(),
            body,
            accesses,
            cost: ops.iter().map(|&op| cost_of(op)).sum(),
            has_lanes: false,
            is_plain: false,
            widest_bytes: 1,
            most_lanes: 1 << self.nest.most_lanes.unwrap_or(u32::MAX).max(1).ilog2(),
        })
    }

    fn array_id(&mut self, value: Value<'ir>, statement: Op<'ir>) -> Option<ArrayId> {
        if let Some(&known) = self.array_ids.get(&value) {
            return Some(known);
        }
        if value.is_defined_inside(statement) {
            return None;
        }
        let strides = value.ty().as_memref()?.strides.to_vec();
        let id = self.arrays.push(Array { value, strides, is_written: false });
        self.array_ids.insert(value, id);
        Some(id)
    }

    /// A value in a statement as a function of its coordinates and the parameters, if it is plainly one.
    fn function_of(&self, value: Value<'ir>) -> Option<Linear> {
        if let Some(apply) = value.producer::<poly::Apply>() {
            return affine_map::read_all(apply.function)?.pop();
        }
        if let Some(constant) = value.constant() {
            return constant.as_int().map(Linear::from).filter(affine_map::is_small);
        }
        let index = self.nest.parameters.iter().position(|&parameter| parameter == value)?;
        Some(Var::Parameter(index as u32).into())
    }

    pub fn statement_named(&self, name: &str) -> Option<StatementId> {
        self.statement_ids.get(name).copied()
    }

    pub fn domain(&self) -> UnionSet {
        self.domain.get_or_init(|| self.statements.iter().map(|statement| statement.domain.clone()).collect()).clone()
    }

    /// The filter that keeps the statements of `group`.
    pub fn filter(&self, group: &[StatementId]) -> UnionSet {
        group.iter().map(|&id| Set::universe(self.statements[id].space().clone())).collect()
    }

    /// The order in which the statements were written, which defines what the nest means.
    pub fn original(&self) -> ScheduleTree {
        let order: Vec<(Space, Vec<i64>)> =
            self.statements.iter().map(|statement| (statement.space().clone(), statement.position.clone())).collect();
        ScheduleTree { domain: self.domain(), root: original_order(&order) }
    }
}
