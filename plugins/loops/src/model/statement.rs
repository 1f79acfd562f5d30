//! A statement of a nest, and its accesses.

use skewer_framework::{Block, Op, Value};
use skewer_poly as poly;
use skewer_polyhedral::{Set, Space};
use skewer_ssa as ssa;
use skewer_upstream::{arith, math, memref, scf};

use super::ArrayId;
use crate::linear::Linear;

pub struct Statement<'ir> {
    pub domain: Set,
    pub position: Vec<i64>,
    pub body: Block<'ir>,
    pub accesses: Vec<Access<'ir>>,
    /// Roughly how many machine operations an instance takes.
    pub cost: u64,
    /// Whether the body is straight-line code over scalars, but for stores under a condition, and so can run in lanes.
    pub has_lanes: bool,
    /// Whether it has lanes and no such stores.
    pub is_plain: bool,
    /// The size of the widest value, which decides how many lanes a vector has.
    pub widest_bytes: i64,
    pub(super) most_lanes: i64,
}

pub struct Access<'ir> {
    pub op: Op<'ir>,
    pub array: ArrayId,
    pub subscripts: Subscripts,
    pub writes: bool,
    /// Whether every instance performs it, on the element that its subscripts name.
    pub certain: bool,
}

#[derive(Clone, PartialEq)]
pub enum Subscripts {
    Affine(Vec<Linear>),
    /// Those that depend on data are `None`, and may be anything in their dimension.
    Opaque(Vec<Option<Linear>>),
}

impl Subscripts {
    pub fn affine(&self) -> Option<&[Linear]> {
        if let Self::Affine(all) = self { Some(all) } else { None }
    }

    pub fn each(&self) -> impl Iterator<Item = Option<&Linear>> {
        let (affine, opaque) = match self {
            Self::Affine(all) => (&all[..], &[][..]),
            Self::Opaque(each) => (&[][..], &each[..]),
        };
        affine.iter().map(Some).chain(opaque.iter().map(Option::as_ref))
    }
}

impl Access<'_> {
    /// Whether both touch one element in an instance.
    pub fn is_same_element(&self, other: &Self) -> bool {
        self.array == other.array && self.subscripts.affine().is_some() && self.subscripts == other.subscripts
    }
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

    pub fn writes_to(&self, array: ArrayId) -> bool {
        self.accesses.iter().any(|access| access.writes && access.array == array)
    }

    pub fn lanes(&self, vector_bytes: i64) -> i64 {
        if self.has_lanes { (vector_bytes / self.widest_bytes).clamp(1, self.most_lanes) } else { 1 }
    }

    /// Whether an instance can run on any data, with no trap and no access that depends on it.
    pub fn is_harmless(&self) -> bool {
        self.body.ops().all(|op| op.dialect() == "poly" || op.is_pure())
    }

    pub(super) fn classify(&mut self, is_written: impl Fn(ArrayId) -> bool) {
        let is_number = |value: Value<'_>| value.ty().bits().is_some_and(|bits| bits <= 64);
        let is_scalar = |op: Op<'ir>| match op.dialect() {
            "arith" | "math" => op.results().chain(op.operands()).all(is_number),
            "poly" => op.results().all(is_number),
            "ssa" => op.is::<ssa::Dot>() && op.results().all(is_number),
            _ if op.elementwise_cost().is_some() => op.results().all(is_number),
            _ => op.is::<memref::Load>(),
        };
        // A read whose subscripts depend on data is a gather. Nothing is known of what it might overlap.
        let fits_lanes = |access: &Access<'_>| {
            (access.subscripts.affine().is_some() || !is_written(access.array))
                && element_bytes(access.op.operand(access.writes.into())).is_some()
        };
        self.has_lanes = self.body.ops().all(|op| is_scalar(op) || guarded_stores(op).is_some())
            && self.accesses.iter().all(fits_lanes);
        self.is_plain = self.has_lanes && !self.body.ops().any(Op::is::<scf::If>);
        let values = self.body.ops().flat_map(|op| op.results().chain(op.operands()));
        let widest = values.filter_map(|value| value.ty().bits()).max();
        self.widest_bytes = i64::from(widest.unwrap_or(8).max(8).next_power_of_two() / 8);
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
    let bits = array.ty().element().bits()?;
    (bits.is_power_of_two() && (8..=64).contains(&bits)).then_some(i64::from(bits / 8))
}

/// Roughly how many simple operations `op` is worth. It is the unit of a `poly.tile`'s threshold.
pub fn cost_of(op: Op<'_>) -> u64 {
    if let Some(unary) = op.cast::<math::Unary>() {
        return match unary.kind {
            math::UnaryOp::AbsF | math::UnaryOp::Floor | math::UnaryOp::Ceil => 1,
            math::UnaryOp::Sqrt => 12,
            _ => 60,
        };
    }
    if op.cast::<arith::FloatBinary>().is_some_and(|op| op.kind == arith::FloatOp::DivF) {
        10
    } else if op.is::<math::Binary>() || op.is::<scf::For>() || op.is::<scf::While>() {
        60
    } else {
        op.elementwise_cost().map_or(1, u64::from)
    }
}
