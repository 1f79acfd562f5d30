//! Arithmetic on elements. All integers are signless here, so an op is told which ones are unsigned.

use skewer_framework::{Attr, FastMath, Type, TypeKind, Value};
use skewer_upstream::arith::{self, CastOp, FloatOp, FloatPredicate, IntOp, IntPredicate};
use skewer_upstream::tosa::NanMode;
use skewer_upstream::{builtin, math};

use super::Lowering;

/// The integer that a quantised type or `!tosa.mxint8` is stored as.
pub fn storage(ty: Type<'_>) -> Option<Type<'_>> {
    if ty.kind() != TypeKind::Other {
        return None;
    }
    let fixed_point = || (ty.to_string() == "!tosa.mxint8").then(|| ty.context().int(8));
    ty.as_quantized().map(|quantized| quantized.storage).or_else(fixed_point)
}

/// The type that `arith` takes for an element of type `ty`.
pub fn signless(ty: Type<'_>) -> Type<'_> {
    match ty.kind() {
        TypeKind::Int(bits) => ty.context().int(bits),
        _ => storage(ty).unwrap_or(ty),
    }
}

pub fn is_unsigned(ty: Type<'_>) -> bool {
    ty.is_unsigned() || ty.kind() == TypeKind::Int(1) || ty.as_quantized().is_some_and(|it| !it.is_signed)
}

pub fn width(ty: Type<'_>) -> u32 {
    signless(ty.element()).bits().unwrap_or(64)
}

/// `ty`, or `f32` for a narrower float: what several steps in a row are done in.
pub fn roomy(ty: Type<'_>) -> Type<'_> {
    if ty.is_float() && width(ty) < 32 { ty.context().f32() } else { ty }
}

/// Which end of the order of the elements of some type is sought.
#[derive(Clone, Copy)]
pub struct Extreme {
    pub is_greatest: bool,
    pub is_unsigned: bool,
    pub nan_mode: NanMode,
}

impl Extreme {
    pub fn greatest(element: Type<'_>, nan_mode: NanMode) -> Self {
        Self { is_greatest: true, is_unsigned: is_unsigned(element), nan_mode }
    }

    pub fn opposite(self) -> Self {
        Self { is_greatest: !self.is_greatest, ..self }
    }
}

impl<'ir> Lowering<'_, 'ir> {
    /// The integer or float `attr`, as a signless constant.
    pub fn number(&self, attr: Attr<'ir>) -> Option<Value<'ir>> {
        let signless = signless(attr.ty()).bits_attr(&attr.words()?);
        Some(self.tentative(self.build(|b| arith::constant(b, signless))))
    }

    /// `value` as an integer or a float of type `ty`.
    pub fn int(&self, ty: Type<'ir>, value: i64) -> Value<'ir> {
        let attr = if ty.element().is_float() { ty.float_attr(value as f64) } else { ty.int_attr(value) };
        self.tentative(self.build(|b| arith::constant(b, attr)))
    }

    pub fn index(&self, value: i64) -> Value<'ir> {
        self.int(self.context.index(), value)
    }

    pub fn float(&self, ty: Type<'ir>, value: f64) -> Value<'ir> {
        self.tentative(self.build(|b| arith::constant(b, ty.float_attr(value))))
    }

    pub fn int_op(&self, kind: IntOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.tentative(self.build(|b| arith::int_binary(b, kind, lhs, rhs)))
    }

    pub fn int_op_by(&self, kind: IntOp, lhs: Value<'ir>, rhs: i64) -> Value<'ir> {
        self.int_op(kind, lhs, self.int(lhs.ty(), rhs))
    }

    pub fn float_op(&self, kind: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.build(|b| arith::float_binary(b, kind, lhs, rhs, FastMath::empty()))
    }

    fn int_or_float_op(&self, int: IntOp, float: FloatOp, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        if lhs.ty().is_float() { self.float_op(float, lhs, rhs) } else { self.int_op(int, lhs, rhs) }
    }

    pub fn add(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_or_float_op(IntOp::AddI, FloatOp::AddF, lhs, rhs)
    }

    pub fn sub(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_or_float_op(IntOp::SubI, FloatOp::SubF, lhs, rhs)
    }

    pub fn mul(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_or_float_op(IntOp::MulI, FloatOp::MulF, lhs, rhs)
    }

    pub fn div(&self, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.int_or_float_op(IntOp::DivSI, FloatOp::DivF, lhs, rhs)
    }

    pub fn negf(&self, input: Value<'ir>) -> Value<'ir> {
        self.build(|b| arith::negf(b, input, FastMath::empty()))
    }

    pub fn math(&self, kind: math::UnaryOp, input: Value<'ir>) -> Value<'ir> {
        self.build(|b| math::unary(b, kind, input, FastMath::empty()))
    }

    pub fn cmpi(&self, predicate: IntPredicate, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.tentative(self.build(|b| arith::cmpi(b, predicate, lhs, rhs)))
    }

    pub fn cmpf(&self, predicate: FloatPredicate, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        self.build(|b| arith::cmpf(b, predicate, lhs, rhs, FastMath::empty()))
    }

    pub fn select(&self, condition: Value<'ir>, if_true: Value<'ir>, if_false: Value<'ir>) -> Value<'ir> {
        self.tentative(self.build(|b| arith::select(b, condition, if_true, if_false)))
    }

    pub fn arith_cast(&self, kind: CastOp, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if input.ty() == ty { input } else { self.tentative(self.build(|b| arith::cast(b, kind, input, ty))) }
    }

    /// The same bits as another type: an element as [`signless`], or back.
    pub fn retyped(&self, input: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        if input.ty() == ty {
            return input;
        }
        self.tentative(self.build(|b| builtin::unrealized_conversion_cast(b, input, ty)))
    }

    /// Converts as `tosa.cast` does, to the signless `ty`.
    pub fn convert(&self, input: Value<'ir>, is_unsigned: bool, ty: Type<'ir>) -> Value<'ir> {
        let (from, to) = (input.ty().element(), ty.element());
        let kind = match (from.is_float(), to.is_float()) {
            _ if from == to => return input,
            (true, false) if width(to) == 1 => return self.cmpf(FloatPredicate::Une, input, self.int(from, 0)),
            (true, false) => return self.round_to_int(input, ty, false),
            (true, true) if width(from) == width(to) => {
                return self.convert(self.convert(input, false, self.context.f32()), false, ty);
            }
            (true, true) if width(from) < width(to) => CastOp::ExtF,
            (true, true) => CastOp::TruncF,
            (false, true) if from.kind() == TypeKind::Index => {
                return self.convert(self.convert(input, false, self.context.int(64)), false, ty);
            }
            (false, true) if is_unsigned => CastOp::UIToFp,
            (false, true) => CastOp::SIToFp,
            _ if width(to) == 1 => return self.cmpi(IntPredicate::Ne, input, self.int(input.ty(), 0)),
            _ if from.kind() == TypeKind::Index || to.kind() == TypeKind::Index => CastOp::IndexCast,
            _ if width(from) > width(to) => CastOp::TruncI,
            _ if is_unsigned => CastOp::ExtUI,
            _ => CastOp::ExtSI,
        };
        self.arith_cast(kind, input, ty)
    }

    /// Converts an element of type `from` to one of type `to`.
    pub fn convert_element(&self, input: Value<'ir>, from: Type<'ir>, to: Type<'ir>) -> Value<'ir> {
        if from.is_float() && is_unsigned(to) && width(to) > 1 {
            return self.round_to_int(input, signless(to), true);
        }
        self.convert(input, is_unsigned(from), signless(to))
    }

    /// The nearest integer of type `ty`, with ties to even; 0 for a NaN.
    pub fn round_to_int(&self, input: Value<'ir>, ty: Type<'ir>, is_unsigned: bool) -> Value<'ir> {
        let floats = roomy(input.ty());
        let whole = self.math(math::UnaryOp::RoundEven, self.convert(input, false, floats));
        let end = 2f64.powi(width(ty) as i32 - i32::from(!is_unsigned));
        let (start, end) = (self.float(floats, if is_unsigned { 0.0 } else { -end }), self.float(floats, end));
        let is = |predicate, bound| self.cmpf(predicate, whole, bound);
        let fits = self.int_op(IntOp::AndI, is(FloatPredicate::Oge, start), is(FloatPredicate::Olt, end));
        let kind = if is_unsigned { CastOp::FpToUI } else { CastOp::FpToSI };
        let inside = self.arith_cast(kind, self.select(fits, whole, self.int(floats, 0)), ty);
        let [least, greatest] = self.limits(ty, is_unsigned);
        self.select(is(FloatPredicate::Oge, end), greatest, self.select(is(FloatPredicate::Olt, start), least, inside))
    }

    /// The least and the greatest integer of the signless `ty`.
    fn limits(&self, ty: Type<'ir>, is_unsigned: bool) -> [Value<'ir>; 2] {
        let top = width(ty) as usize - 1;
        let mut least = vec![0; top / 64 + 1];
        least[top / 64] = u64::from(!is_unsigned) << (top % 64);
        let greatest = least.iter().map(|word| !word).collect();
        [least, greatest].map(|words| self.tentative(self.build(|b| arith::constant(b, ty.bits_attr(&words)))))
    }

    /// The signed `input` as the nearest integer of the signless `ty`.
    pub fn saturate(&self, input: Value<'ir>, ty: Type<'ir>, is_unsigned: bool) -> Value<'ir> {
        if width(ty) >= width(input.ty()) {
            return self.convert(input, false, ty);
        }
        let [least, greatest] = self.limits(ty, is_unsigned).map(|limit| self.convert(limit, is_unsigned, input.ty()));
        let confined = self.int_op(IntOp::MinSI, self.int_op(IntOp::MaxSI, input, least), greatest);
        self.arith_cast(CastOp::TruncI, confined, ty)
    }

    pub fn pick(&self, extreme: Extreme, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let Extreme { is_greatest, is_unsigned, nan_mode } = extreme;
        let int = match (is_greatest, is_unsigned) {
            (true, true) => IntOp::MaxUI,
            (true, false) => IntOp::MaxSI,
            (false, true) => IntOp::MinUI,
            (false, false) => IntOp::MinSI,
        };
        let float = match (is_greatest, nan_mode) {
            (true, NanMode::Propagate) => FloatOp::MaximumF,
            (true, NanMode::Ignore) => FloatOp::MaxNumF,
            (false, NanMode::Propagate) => FloatOp::MinimumF,
            (false, NanMode::Ignore) => FloatOp::MinNumF,
        };
        self.int_or_float_op(int, float, lhs, rhs)
    }

    /// The element that [`Self::pick`] takes only where there is no other. A float type must have infinities.
    pub fn never_picked(&self, extreme: Extreme, element: Type<'ir>) -> Value<'ir> {
        match extreme.nan_mode {
            _ if !element.is_float() => {
                self.limits(signless(element), extreme.is_unsigned)[usize::from(!extreme.is_greatest)]
            }
            NanMode::Ignore => self.float(element, f64::NAN),
            NanMode::Propagate => self.float(element, if extreme.is_greatest { -f64::INFINITY } else { f64::INFINITY }),
        }
    }
}
