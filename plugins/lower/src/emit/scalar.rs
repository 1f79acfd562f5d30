//! Arithmetic on scalars, and lane by lane on vectors.

use std::cmp::Ordering;

use skewer_framework::{Attr, FastMath, Type, Value};
use skewer_ssa::{self as ssa, CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp, IntPredicate, IntUnaryOp};

use super::{Emitter, SmallFloat};

/// The width of a scalar or of each lane.
pub(super) fn width(ty: Type<'_>) -> u32 {
    ty.element().bits().unwrap_or(64)
}

/// The smallest signed integer of `ty`: its top bit alone.
pub fn smallest(ty: Type<'_>) -> Attr<'_> {
    let top = width(ty) as usize - 1;
    let mut words = vec![0; top / 64 + 1];
    words[top / 64] = 1 << (top % 64);
    let lane = ty.element().bits_attr(&words);
    if ty.lanes().is_some() { ty.dense_attr(&[lane]) } else { lane }
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn width(&self, value: Value<'ir>) -> u32 {
        width(value.ty())
    }

    /// Integers of `bits` bits, in the shape of `value`.
    pub fn ints_like(&self, value: Value<'ir>, bits: u32) -> Type<'ir> {
        value.ty().with_element(self.unit.context.int(bits))
    }

    pub fn int_op(&self, kind: IntOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        if lhs.ty() == self.types.i64 {
            return self.index_op(kind, lhs, rhs);
        }
        self.build(|builder| ssa::int_binary(builder, kind, lhs, rhs))
    }

    /// Combines `lhs` with a constant.
    pub fn int_op_by(&self, kind: IntOp, lhs: Value<'ir>, rhs: i64) -> Value<'ir> {
        self.int_op(kind, lhs, self.int(lhs.ty(), rhs))
    }

    pub fn add(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::Add, lhs, rhs)
    }

    pub fn sub(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::Sub, lhs, rhs)
    }

    pub fn mul(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::Mul, lhs, rhs)
    }

    pub fn and(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::And, lhs, rhs)
    }

    pub fn or(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::Or, lhs, rhs)
    }

    pub fn xor(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_op(IntOp::Xor, lhs, rhs)
    }

    pub fn smallest(&self, ty: Type<'ir>) -> Value<'ir> {
        self.constant(smallest(ty))
    }

    pub fn int_unary(&self, kind: IntUnaryOp, input: Value<'ir>) -> Value<'ir> {
        self.build(|builder| ssa::int_unary(builder, kind, input))
    }

    pub fn float_op(&self, kind: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>, flags: FastMath) -> Value<'ir> {
        let [left, right] = [lhs, rhs].map(|value| self.computable(value));
        self.convert_float(self.build(|builder| ssa::float_binary(builder, kind, left, right, flags)), lhs.ty())
    }

    pub fn float_unary(&self, kind: FloatUnaryOp, input: Value<'ir>, flags: FastMath) -> Value<'ir> {
        let wide = self.computable(input);
        self.convert_float(self.build(|builder| ssa::float_unary(builder, kind, wide, flags)), input.ty())
    }

    pub fn fma(&self, lhs: Value<'ir>, rhs: Value<'ir>, addend: Value<'ir>) -> Value<'ir> {
        let ty = lhs.ty();
        let wide = if SmallFloat::of(ty).is_some() { ty.with_element(self.unit.context.f64()) } else { ty };
        let [lhs, rhs, addend] = [lhs, rhs, addend].map(|value| self.convert_float(value, wide));
        self.convert_float(self.build(|builder| ssa::fma(builder, lhs, rhs, addend)), ty)
    }

    pub fn icmp(&self, predicate: IntPredicate, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let decided = match (predicate, self.known(lhs), self.known(rhs)) {
            (IntPredicate::Slt, Some(left), Some(right)) => left < right,
            (IntPredicate::Eq, Some(left), Some(right)) => left == right,
            // Sign extension keeps the unsigned order.
            (IntPredicate::Ult, Some(left), Some(right)) => (left as u64) < right as u64,
            _ => return self.build(|builder| ssa::icmp(builder, predicate, lhs, rhs)),
        };
        self.int(self.types.bool, decided.into())
    }

    pub fn icmp_zero(&self, predicate: IntPredicate, value: Value<'ir>) -> Value<'ir> {
        self.icmp(predicate, value, self.zero(value.ty()))
    }

    pub fn fcmp(&self, predicate: FloatPredicate, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let [lhs, rhs] = [lhs, rhs].map(|value| self.computable(value));
        self.build(|builder| ssa::fcmp(builder, predicate, lhs, rhs))
    }

    pub fn select(&self, condition: Value<'ir>, if_true: Value<'ir>, if_false: Value<'ir>) -> Value<'ir> {
        match self.known(condition) {
            Some(0) => if_false,
            _ if if_true == if_false => if_true,
            Some(_) => if_true,
            None => self.build(|builder| ssa::select(builder, condition, if_true, if_false)),
        }
    }

    /// Converts `input`, unless it has the type already.
    pub fn cast(&self, kind: CastOp, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if input.ty() == ty { input } else { self.build(|builder| ssa::cast(builder, kind, input, ty)) }
    }

    /// Truncates or extends an integer.
    pub fn resize(&self, input: Value<'ir>, ty: Type<'ir>, signed: bool) -> Value<'ir> {
        if let Some(number) = self.known(input).filter(|&number| signed || number >= 0) {
            return self.int(ty, number);
        }
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if width(ty) < self.width(input) { CastOp::Trunc } else { extension }, input, ty)
    }

    /// Applies `SiToFp` or `UiToFp`.
    pub fn int_to_float(&self, kind: CastOp, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if SmallFloat::of(ty).is_some() { self.int_to_small_float(kind, input, ty) } else { self.cast(kind, input, ty) }
    }

    /// Rounds or extends a float.
    pub fn convert_float(&self, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if input.ty() == ty {
            return input;
        }
        let input = self.computable(input);
        if let Some(format) = SmallFloat::of(ty) {
            return self.narrow(input, ty, format);
        }
        match self.width(input).cmp(&width(ty)) {
            Ordering::Less => self.cast(CastOp::FpExt, input, ty),
            Ordering::Greater => self.cast(CastOp::FpTrunc, input, ty),
            Ordering::Equal if input.ty() == ty => input,
            Ordering::Equal => {
                let wide = self.cast(CastOp::FpExt, input, ty.with_element(self.unit.context.f64()));
                self.cast(CastOp::FpTrunc, wide, ty)
            }
        }
    }

    /// The same bits as another machine type, pointers included.
    pub fn reinterpret(&self, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let (i64, ptr) = (self.types.i64, self.types.ptr);
        match (input.ty() == ptr, ty == ptr) {
            (true, false) => self.cast(CastOp::Bitcast, self.cast(CastOp::PtrToInt, input, i64), ty),
            (false, true) => self.cast(CastOp::IntToPtr, self.cast(CastOp::Bitcast, input, i64), ptr),
            _ => self.cast(CastOp::Bitcast, input, ty),
        }
    }

    /// The bits of a machine value as one integer.
    pub fn as_integer(&self, input: Value<'ir>) -> Value<'ir> {
        self.reinterpret(input, self.unit.context.int(self.width(input) * input.ty().lanes().unwrap_or(1)))
    }
}
