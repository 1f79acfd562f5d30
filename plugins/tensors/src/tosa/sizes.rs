//! The sizes of tensors, as numbers where those are known.

use rustc_hash::FxHashMap;
use skewer_framework::{Block, Position, Type, TypeKind, Value};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::{cf, tensor};

use super::Lowering;
use super::scalar::{signless, storage};
use crate::Result;
use crate::size::{Size, Sizes};

impl Size<'_> {
    pub const ZERO: Self = Self::Known(0);
    pub const ONE: Self = Self::Known(1);
}

/// A ranked tensor, whose type has just the sizes that are known.
#[derive(Clone)]
pub struct Tensor<'ir> {
    pub value: Value<'ir>,
    pub sizes: Sizes<'ir>,
}

impl<'ir> Tensor<'ir> {
    pub fn element(&self) -> Type<'ir> {
        self.value.ty().element()
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }
}

/// What each block has computed of sizes, so that the same size is the same value.
pub type Arithmetic<'ir> = FxHashMap<(Block<'ir>, &'static str, Size<'ir>, Size<'ir>), Size<'ir>>;

fn fold(kind: IntOp, lhs: i64, rhs: i64) -> Option<i64> {
    match kind {
        IntOp::AddI => lhs.checked_add(rhs),
        IntOp::SubI => lhs.checked_sub(rhs),
        IntOp::MulI => lhs.checked_mul(rhs),
        IntOp::MinSI => Some(lhs.min(rhs)),
        IntOp::MaxSI => Some(lhs.max(rhs)),
        IntOp::ShLI => (0..63).contains(&rhs).then(|| lhs << rhs),
        _ if rhs <= 0 => None,
        IntOp::FloorDivSI => Some(lhs.div_euclid(rhs)),
        IntOp::CeilDivSI => Some(lhs.div_euclid(rhs) + i64::from(lhs % rhs != 0)),
        IntOp::RemSI => Some(lhs % rhs),
        _ => None,
    }
}

impl<'ir> Lowering<'_, 'ir> {
    /// Fails the current op once it is done. Until then its lowering goes on, with sizes that mean nothing.
    pub fn reject(&self, message: &str) {
        self.outcome.set(self.outcome.get().and_then(|()| self.refuse(message)));
    }

    pub fn value_of(&self, size: Size<'ir>) -> Value<'ir> {
        match size {
            Size::Known(number) => self.index(number),
            Size::At(value) => value,
        }
    }

    pub fn size_op(&self, kind: IntOp, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        let divides = matches!(kind, IntOp::FloorDivSI | IntOp::CeilDivSI | IntOp::RemSI);
        if divides {
            self.require(IntPredicate::Sgt, rhs, Size::ZERO, "divides a size by a number that is not positive");
        }
        match (kind, lhs, rhs) {
            (_, Size::Known(lhs), Size::Known(rhs)) => Size::Known(fold(kind, lhs, rhs).unwrap_or_else(|| {
                self.reject("has a size that is out of range");
                0
            })),
            (IntOp::AddI | IntOp::SubI, _, Size::ZERO)
            | (IntOp::MulI | IntOp::FloorDivSI | IntOp::CeilDivSI, _, Size::ONE) => lhs,
            (IntOp::AddI, Size::ZERO, _) | (IntOp::MulI, Size::ONE, _) => rhs,
            _ => self.once(kind.keyword(), lhs, rhs, || self.int_op(kind, self.value_of(lhs), self.value_of(rhs))),
        }
    }

    /// What `compute` gives, which is some `function` of two sizes, unless this block has it already.
    pub fn once(
        &self,
        function: &'static str,
        lhs: Size<'ir>,
        rhs: Size<'ir>,
        compute: impl FnOnce() -> Value<'ir>,
    ) -> Size<'ir> {
        let key = (self.block(), function, lhs, rhs);
        let earlier = self.arithmetic.borrow().get(&key).copied();
        let size = earlier.unwrap_or_else(|| Size::At(compute()));
        self.arithmetic.borrow_mut().insert(key, size);
        size
    }

    pub fn plus(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        self.size_op(IntOp::AddI, lhs, rhs)
    }

    pub fn minus(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        self.size_op(IntOp::SubI, lhs, rhs)
    }

    pub fn times(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        self.size_op(IntOp::MulI, lhs, rhs)
    }

    /// The quotient, rounded down.
    pub fn over(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        self.size_op(IntOp::FloorDivSI, lhs, rhs)
    }

    /// Makes `complaint` unless the sizes are `Eq`, `Sle` or `Sgt`: now if they are known, and else when the op runs.
    pub fn require(&self, predicate: IntPredicate, lhs: Size<'ir>, rhs: Size<'ir>, complaint: &str) {
        let known = if lhs == rhs { Some((0, 0)) } else { lhs.known().zip(rhs.known()) };
        let holds = known.map(|(lhs, rhs)| match predicate {
            IntPredicate::Eq => lhs == rhs,
            IntPredicate::Sle => lhs <= rhs,
            _ => lhs > rhs,
        });
        match holds {
            Some(true) => {}
            Some(false) => self.reject(complaint),
            None => drop(self.once(predicate.keyword(), lhs, rhs, || {
                let holds = self.cmpi(predicate, self.value_of(lhs), self.value_of(rhs));
                self.assert(holds, complaint);
                holds
            })),
        }
    }

    pub fn assert(&self, condition: Value<'ir>, complaint: &str) {
        let message = self.context.string_attr(format!("'{}' op {complaint}", self.op.get().name()));
        self.build(|b| cf::assert(b, condition, message.as_str().unwrap_or_default()));
    }

    /// The better known of two sizes that must be equal.
    pub fn same(&self, lhs: Size<'ir>, rhs: Size<'ir>) -> Size<'ir> {
        self.require(IntPredicate::Eq, lhs, rhs, "has sizes that do not agree");
        if rhs.known().is_some() { rhs } else { lhs }
    }

    pub fn tensor_type(&self, element: Type<'ir>, sizes: &[Size<'ir>]) -> Type<'ir> {
        if sizes.iter().any(|size| size.known().is_some_and(i64::is_negative)) {
            self.reject("would have a negative size");
        }
        element.tensor(&sizes.iter().map(|size| Some(size.known()?.max(0))).collect::<Vec<_>>())
    }

    /// All that is known of the operand `value`.
    pub fn tensor(&self, value: Value<'ir>) -> Result<Tensor<'ir>> {
        self.if_ranked(value).map_or_else(|| self.assume_rank(value, self.rank_like_result()?), Ok)
    }

    /// The same, or `None` if only the run knows its rank.
    pub fn if_ranked(&self, mut value: Value<'ir>) -> Option<Tensor<'ir>> {
        let shape = loop {
            if let Some(known) = self.tensors.borrow().get(&value) {
                return Some(known.clone());
            }
            match (value.ty().shape(), value.producer::<tensor::Cast>()) {
                (Some(shape), _) if value.ty().kind() == TypeKind::Tensor => break shape,
                (_, Some(cast)) => value = cast.source,
                _ => return None,
            }
        };
        // Asked for where the tensor is defined, a size serves every use.
        let position = value.defining_op().map(Position::after).or(value.argument_of().map(Position::start));
        let ask = |dimension: usize| {
            let dimension = self.index(dimension as i64);
            Size::At(self.tentative(self.build(|b| tensor::dim(b, value, dimension))))
        };
        let size = |(dimension, size): (usize, Option<i64>)| size.map_or_else(|| ask(dimension), Size::Known);
        let position = position.expect("a value is a result or an argument");
        let tensor = Tensor { value, sizes: self.at(position, || shape.into_iter().enumerate().map(size).collect()) };
        self.tensors.borrow_mut().insert(value, tensor.clone());
        Some(tensor)
    }

    pub fn ranked(&self, value: Value<'ir>, rank: usize) -> Result<Tensor<'ir>> {
        match self.if_ranked(value) {
            None => self.assume_rank(value, rank),
            Some(tensor) if tensor.rank() == rank => Ok(tensor),
            Some(tensor) => self.refuse(format!("has an operand of rank {}, not {rank}", tensor.rank())),
        }
    }

    pub fn axis(&self, tensor: &Tensor<'ir>, axis: i64) -> Result<usize> {
        match usize::try_from(axis) {
            Ok(axis) if axis < tensor.rank() => Ok(axis),
            _ => self.refuse(format!("names dimension {axis} of a tensor of rank {}", tensor.rank())),
        }
    }

    /// `value` with more or less known of its shape.
    pub fn cast(&self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if value.ty() == ty { value } else { self.tentative(self.build(|b| tensor::cast(b, value, ty))) }
    }

    /// `tensor` with `sizes`, which are known to be its own.
    pub fn with_sizes(&self, tensor: &Tensor<'ir>, sizes: &[Size<'ir>]) -> Tensor<'ir> {
        let is_alike = sizes.iter().map(|size| size.known()).eq(tensor.sizes.iter().map(|size| size.known()));
        let value =
            if is_alike { tensor.value } else { self.cast(tensor.value, self.tensor_type(tensor.element(), sizes)) };
        Tensor { value, sizes: sizes.into() }
    }

    /// `tensor` with elements of another type.
    pub fn converted(&self, tensor: &Tensor<'ir>, element: Type<'ir>) -> Tensor<'ir> {
        let from = tensor.element();
        let stored = |ty| storage(ty).unwrap_or(ty);
        if from == element {
            tensor.clone()
        } else if stored(from) == stored(element) {
            Tensor { value: self.retyped(tensor.value, self.tensor_type(element, &tensor.sizes)), ..tensor.clone() }
        } else {
            self.map(&[tensor], element, |x| self.convert_element(x[0], from, element))
        }
    }

    /// `tensor` with the element type of `declared`, and with the sizes that either of them knows.
    pub fn refined(&self, tensor: &Tensor<'ir>, declared: Type<'ir>) -> Result<Tensor<'ir>> {
        let tensor = self.converted(tensor, declared.element());
        let Some(shape) = declared.shape() else { return Ok(tensor) };
        if shape.len() != tensor.rank() {
            return self.refuse(format!("has a tensor of rank {} for the type '{declared}'", tensor.rank()));
        }
        let better = |(&size, stated): (_, Option<i64>)| stated.map_or(size, |it| self.same(size, Size::Known(it)));
        Ok(self.with_sizes(&tensor, &tensor.sizes.iter().zip(shape).map(better).collect::<Sizes>()))
    }

    /// The signless element of `tensor` at `indices`.
    pub fn extract(&self, tensor: &Tensor<'ir>, indices: &[Value<'ir>]) -> Value<'ir> {
        let element = self.tentative(self.build(|b| tensor::extract(b, tensor.value, indices)));
        self.retyped(element, signless(tensor.element()))
    }

    /// The signless element that a constant has in every place.
    pub fn uniform(&self, tensor: &Tensor<'ir>) -> Option<Value<'ir>> {
        self.number(tensor.value.constant()?.as_splat()?)
    }

    /// The one element of a zero point, a shift or a condition.
    pub fn only_element(&self, value: Value<'ir>) -> Result<Value<'ir>> {
        let tensor = self.elements_of(value);
        for &size in &tensor.sizes {
            self.same(size, Size::ONE);
        }
        Ok(self.uniform(&tensor).unwrap_or_else(|| self.extract(&tensor, &vec![self.index(0); tensor.rank()])))
    }
}
