//! A `poly.nest`, read into the terms of the polyhedral engine.

mod dependences;
mod legality;
mod reduction;
mod schedule;

pub use reduction::{Fold, Reduction};
pub use schedule::{Annotation, Schedule, Tile, original_order};
use skewer_framework::{Block, Failed, Op, Value};
use skewer_poly as poly;
use skewer_polyhedral::{Params, ScheduleTree, Set, Space, UnionSet};
use skewer_upstream::scf;

use crate::linear::Linear;
use crate::{affine_map, constraints, memory};

pub struct Model<'ir> {
    pub nest: poly::Nest<'ir>,
    pub parameters: Params,
    pub statements: Vec<Statement<'ir>>,
    pub arrays: Vec<Value<'ir>>,
    /// Of each array. MLIR would work them out again for every question.
    strides: Vec<Vec<Option<i64>>>,
}

pub struct Statement<'ir> {
    pub domain: Set,
    pub position: Vec<i64>,
    pub body: Block<'ir>,
    pub accesses: Vec<Access<'ir>>,
    /// Roughly how many machine operations an instance takes.
    pub cost: u64,
    most_lanes: i64,
}

pub struct Access<'ir> {
    pub op: Op<'ir>,
    pub array: usize,
    /// `None` if they depend on data, so that any element may be meant.
    pub subscripts: Option<Vec<Linear>>,
    pub writes: bool,
    /// Whether every instance performs it.
    pub certain: bool,
}

impl<'ir> Statement<'ir> {
    pub fn space(&self) -> &Space {
        self.domain.space()
    }

    pub fn name(&self) -> &str {
        self.space().range.as_ref().and_then(|tuple| tuple.name()).unwrap_or_default()
    }

    pub fn depth(&self) -> usize {
        self.space().n_out()
    }

    pub fn access(&self, op: Op<'ir>) -> Option<&Access<'ir>> {
        self.accesses.iter().find(|access| access.op == op)
    }

    pub fn writes_to(&self, array: usize) -> bool {
        self.accesses.iter().any(|access| access.writes && access.array == array)
    }

    /// The size of the widest value, which decides how many lanes a vector has.
    pub fn widest_bytes(&self) -> i64 {
        let widths =
            self.body.ops().flat_map(|op| op.results().chain(op.operands())).filter_map(|value| value.ty().bits());
        i64::from(widths.max().unwrap_or(8).max(8).next_power_of_two() / 8)
    }

    pub fn lanes(&self, vector_bytes: i64) -> i64 {
        (vector_bytes / self.widest_bytes()).clamp(1, self.most_lanes)
    }

    /// Whether the body is straight-line code over scalars with affine subscripts, which can run lane by lane.
    pub fn is_plain(&self) -> bool {
        self.has_lanes() && !self.body.ops().any(Op::is::<scf::If>)
    }

    /// As [`is_plain`](Self::is_plain), but stores may stand under a condition.
    pub fn has_lanes(&self) -> bool {
        let has_lanes = |op: Op<'_>| matches!(op.dialect(), "arith" | "math" | "poly");
        let is_number = |value: Value<'_>| value.ty().bits().is_some_and(|bits| bits <= 64);
        let is_scalar = |op: Op<'ir>| {
            has_lanes(op) && op.results().all(is_number) && (op.dialect() == "poly" || op.operands().all(is_number))
        };
        let is_whole_bytes = |access: &Access<'_>| element_bytes(access.op.operand(access.writes.into())).is_some();
        self.body.ops().all(|op| is_scalar(op) || guarded_stores(op).is_some())
            && self.accesses.iter().all(|access| access.subscripts.is_some() && is_whole_bytes(access))
    }
}

/// The stores of `op`, if it is a conditional that does nothing else, and nothing if its condition fails.
pub fn guarded_stores(op: Op<'_>) -> Option<Vec<Op<'_>>> {
    let choice = op.cast::<scf::If>().filter(|choice| choice.results.is_empty())?;
    let [then, otherwise] = [choice.then, choice.otherwise]
        .map(|arm| arm.blocks().flat_map(Block::ops).filter(|op| !op.is_terminator()).collect::<Vec<Op>>());
    (otherwise.is_empty() && then.iter().all(|op| op.is::<poly::Store>())).then_some(then)
}

/// The size of an element of `array`, if it is a scalar that fills a power of two of bytes.
pub fn element_bytes(array: Value<'_>) -> Option<i64> {
    array
        .ty()
        .element()
        .bits()
        .filter(|bits| bits.is_power_of_two() && (8..=64).contains(bits))
        .map(|bits| i64::from(bits / 8))
}

impl<'ir> Model<'ir> {
    pub fn read(nest: poly::Nest<'ir>) -> Result<Self, Failed> {
        let parameters = constraints::parameter_names(nest.parameters.len());
        let ops: Vec<poly::Statement> = nest.statements.block().ops().filter_map(Op::cast).collect();
        let mut model = Self { nest, parameters, statements: Vec::new(), arrays: Vec::new(), strides: Vec::new() };
        for op in ops {
            let statement = model.read_statement(&op)?;
            if model.index_of(statement.name()).is_some() {
                return Err(op.op.error("has the name of an earlier statement"));
            }
            model.statements.push(statement);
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
            let (array, map, writes) = match (op.cast::<poly::Load>(), op.cast::<poly::Store>(), memory::touch(op)) {
                (Some(load), ..) => (load.array, Some(load.subscripts), false),
                (_, Some(store), _) => (store.array, Some(store.subscripts), true),
                (.., Some(touch)) => (op.operand(touch.stored.is_some().into()), None, touch.stored.is_some()),
                _ if op.cast::<poly::Apply>().is_some_and(|apply| affine_map::read_all(apply.function).is_none()) => {
                    return Err(op.error("is not quasi-affine, or is too large"));
                }
                _ if op.regions().len() > 0 || op.is_effectless() => continue,
                _ => return Err(op.error("may have side effects, so a statement cannot hold it")),
            };
            let known = self.arrays.iter().position(|&known| known == array);
            if known.is_none() {
                let ty = array.ty().as_memref().filter(|_| !array.is_defined_inside(statement.op));
                self.strides.push(
                    ty.ok_or_else(|| op.error("needs a strided array from outside its statement"))?.strides.to_vec(),
                );
                self.arrays.push(array);
            }
            let subscripts = map
                .map(|map| affine_map::read_all(map).ok_or_else(|| op.error("is not quasi-affine, or is too large")))
                .transpose()?;
            let certain = subscripts.is_some() && op.block() == Some(body);
            accesses.push(Access { op, array: known.unwrap_or(self.arrays.len() - 1), subscripts, writes, certain });
        }
        let cost = ops.iter().map(|&op| crate::machine::cost_of(op)).sum();
        Ok(Statement {
            domain: domain.align_params(&self.parameters),
            position: statement.position.clone(),
            body,
            accesses,
            cost,
            most_lanes: 1 << self.nest.most_lanes.unwrap_or(u32::MAX).max(1).ilog2(),
        })
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.statements.iter().position(|statement| statement.name() == name)
    }

    pub fn domain(&self) -> UnionSet {
        self.statements.iter().map(|statement| statement.domain.clone()).collect()
    }

    pub fn has_unit_stride(&self, array: usize) -> bool {
        self.strides[array].last() == Some(&Some(1))
    }

    /// How many elements further on these `changes` of the subscripts lead, if that is from two to four.
    pub fn skip(&self, array: usize, changes: &[i64]) -> Option<i64> {
        let strides = self.has_unit_stride(array).then(|| self.strides[array].iter().copied())?;
        let mut moved = changes.iter().zip(strides).filter(|(change, _)| **change != 0);
        let distance =
            moved.try_fold(0i64, |distance, (change, stride)| distance.checked_add(change.checked_mul(stride?)?));
        distance.filter(|distance| (2..=4).contains(distance))
    }

    /// The filter that keeps the statements of `group`.
    pub fn filter(&self, group: &[usize]) -> UnionSet {
        group.iter().map(|&index| Set::universe(self.statements[index].space().clone())).collect()
    }

    pub fn is_written(&self, array: usize) -> bool {
        self.statements.iter().any(|statement| statement.writes_to(array))
    }

    /// The order in which the statements were written, which defines what the nest means.
    pub fn original(&self) -> ScheduleTree {
        let order: Vec<(Space, Vec<i64>)> =
            self.statements.iter().map(|statement| (statement.space().clone(), statement.position.clone())).collect();
        ScheduleTree { domain: self.domain(), root: original_order(&order) }
    }
}
