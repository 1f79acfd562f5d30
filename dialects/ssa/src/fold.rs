//! The folders. What would trap, or give an unspecified value, is left for run time.

use std::cmp::Ordering;

use skewer_framework::{Attr, Constants, FloatConstant, Fold, Folded, IntConstant, Type, TypeKind, Value};

use crate::{
    Cast, CastOp, Extract, Fcmp, FloatBinary, FloatOp, FloatPredicate, FloatUnary, FloatUnaryOp, Fma, Icmp, Insert,
    IntBinary, IntOp, IntUnary, PtrAdd, Select, Shuffle, Splat,
};

/// The width and the sign-extended value of an integer of at most 128 bits.
fn integer(attr: Attr<'_>) -> Option<(u32, i128)> {
    IntConstant::of(attr).map(|number| (number.width(), number.signed()))
}

fn int_attr(ty: Type<'_>, number: i128) -> Option<Attr<'_>> {
    IntConstant::new(ty, number as u128).map(IntConstant::to_attr)
}

/// A scalar constant, or the one that a vector has in every lane.
fn uniform<'ir>(known: &Constants<'_, 'ir>, value: Value<'ir>) -> Option<Attr<'ir>> {
    known.get(value).map(|attr| attr.as_splat().unwrap_or(attr))
}

fn in_every_lane<'ir>(ty: Type<'ir>, lane: Attr<'ir>) -> Folded<'ir> {
    if ty.lanes().is_some() { ty.dense_attr(&[lane]) } else { lane }.into()
}

/// Applies `compute` to the operands' constants; for vectors, to each lane of them.
fn lanewise<'ir, const N: usize>(
    known: &Constants<'_, 'ir>,
    operands: [Value<'ir>; N],
    out: Value<'ir>,
    compute: impl Fn([Attr<'ir>; N]) -> Option<Attr<'ir>>,
) -> Option<Folded<'ir>> {
    let constants: Vec<Attr<'ir>> = operands.iter().map(|&operand| known.get(operand)).collect::<Option<_>>()?;
    let Some(count) = out.ty().lanes() else { return compute(constants.try_into().ok()?).map(Folded::from) };
    let lists: Vec<Vec<Attr<'ir>>> = constants.into_iter().map(Attr::elements).collect::<Option<_>>()?;
    let lanes = (0..count as usize).map(|lane| compute(std::array::from_fn(|operand| lists[operand][lane])));
    Some(out.ty().dense_attr(&lanes.collect::<Option<Vec<_>>>()?).into())
}

impl<'ir> Fold<'ir> for IntBinary<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let Self { kind, lhs, rhs, out, .. } = *self;
        let element = out.ty().element();
        let with_constant = |other: Value<'ir>, constant: Value<'ir>| {
            let (width, number) = integer(uniform(known, constant)?)?;
            if kind.is_neutral(width, number) {
                return Some(other.into());
            }
            Some(in_every_lane(out.ty(), int_attr(element, kind.absorb(width, number)?)?))
        };
        let with_itself = || match kind {
            IntOp::Sub | IntOp::Xor => Some(out.ty().int_attr(0).into()),
            IntOp::And | IntOp::Or | IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax => Some(lhs.into()),
            _ => None,
        };
        lanewise(known, [lhs, rhs], out, |[left, right]| {
            let (width, left) = integer(left)?;
            int_attr(element, kind.evaluate(width, left, integer(right)?.1)?)
        })
        .or_else(|| with_constant(lhs, rhs))
        .or_else(|| kind.is_commutative().then(|| with_constant(rhs, lhs))?)
        .or_else(|| (lhs == rhs).then(with_itself)?)
    }
}

impl<'ir> Fold<'ir> for IntUnary<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        lanewise(known, [self.input], self.out, |[input]| {
            let (width, number) = integer(input)?;
            int_attr(input.ty(), self.kind.evaluate(width, number)?)
        })
    }
}

impl<'ir> Fold<'ir> for Icmp<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let ty = self.out.ty();
        if self.lhs == self.rhs {
            return Some(ty.int_attr(self.predicate.holds(0, 0).into()).into());
        }
        lanewise(known, [self.lhs, self.rhs], self.out, |[left, right]| {
            Some(ty.element().int_attr(self.predicate.holds(integer(left)?.1, integer(right)?.1).into()))
        })
    }
}

/// A float that is no NaN. Going through `f64` would change a NaN's bits, which `fneg` and its kin must keep.
fn ordered(attr: Attr<'_>) -> Option<FloatConstant<'_>> {
    FloatConstant::of(attr).filter(|number| !number.value().is_nan())
}

impl<'ir> Fold<'ir> for FloatBinary<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        // These hold for both zeros, the infinities and NaN. `x + 0.0`, `x * 0.0` and `x - x` have no such rule.
        let neutral: Option<f64> = match self.kind {
            FloatOp::FAdd => Some(-0.0),
            FloatOp::FSub => Some(0.0),
            FloatOp::FMul | FloatOp::FDiv => Some(1.0),
            _ => None,
        };
        let is_neutral = |value| {
            let given = uniform(known, value).and_then(FloatConstant::of);
            given.zip(neutral).is_some_and(|(given, neutral)| given.value().to_bits() == neutral.to_bits())
        };
        if is_neutral(self.rhs) {
            return Some(self.lhs.into());
        } else if matches!(self.kind, FloatOp::FAdd | FloatOp::FMul) && is_neutral(self.lhs) {
            return Some(self.rhs.into());
        }
        lanewise(known, [self.lhs, self.rhs], self.out, |[left, right]| {
            let (left, right) = (ordered(left)?, ordered(right)?);
            let is_less = left.value().total_cmp(&right.value()).is_lt();
            let result = match self.kind {
                FloatOp::FAdd => left + right,
                FloatOp::FSub => left - right,
                FloatOp::FMul => left * right,
                FloatOp::FDiv => left / right,
                FloatOp::Minimum | FloatOp::MinNum if is_less => left,
                FloatOp::Maximum | FloatOp::MaxNum if !is_less => left,
                FloatOp::Minimum | FloatOp::MinNum | FloatOp::Maximum | FloatOp::MaxNum => right,
                FloatOp::CopySign => left.with(left.value().copysign(right.value())),
            };
            Some(result.to_attr())
        })
    }
}

impl<'ir> Fold<'ir> for FloatUnary<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let map: fn(f64) -> f64 = match self.kind {
            FloatUnaryOp::FNeg => |number| -number,
            FloatUnaryOp::FAbs => f64::abs,
            FloatUnaryOp::Sqrt => f64::sqrt,
            FloatUnaryOp::Floor => f64::floor,
            FloatUnaryOp::Ceil => f64::ceil,
            FloatUnaryOp::FTrunc => f64::trunc,
            FloatUnaryOp::RoundEven => f64::round_ties_even,
        };
        lanewise(known, [self.input], self.out, |[input]| ordered(input).map(|it| it.with(map(it.value())).to_attr()))
    }
}

impl<'ir> Fold<'ir> for Fma<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        lanewise(known, [self.lhs, self.rhs, self.addend], self.out, |[left, right, addend]| {
            let ty = left.ty();
            let (left, right, addend) = (ordered(left)?.value(), ordered(right)?.value(), ordered(addend)?.value());
            // Rounding to `f64` first would round twice.
            Some(ty.float_attr(match ty.kind() {
                TypeKind::F32 => (left as f32).mul_add(right as f32, addend as f32).into(),
                _ => left.mul_add(right, addend),
            }))
        })
    }
}

impl<'ir> Fold<'ir> for Fcmp<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        use FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, One, Ord, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
        lanewise(known, [self.lhs, self.rhs], self.out, |[left, right]| {
            let holds = match FloatConstant::of(left)?.value().partial_cmp(&FloatConstant::of(right)?.value()) {
                None => matches!(self.predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno),
                Some(Ordering::Less) => matches!(self.predicate, Olt | Ole | One | Ord | Ult | Ule | Une),
                Some(Ordering::Equal) => matches!(self.predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule),
                Some(Ordering::Greater) => matches!(self.predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une),
            };
            Some(self.out.ty().element().int_attr(holds.into()))
        })
    }
}

impl<'ir> Fold<'ir> for Select<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        match uniform(known, self.condition).and_then(Attr::as_int) {
            Some(0) => Some(self.if_false.into()),
            Some(_) => Some(self.if_true.into()),
            None if self.if_true == self.if_false => Some(self.if_true.into()),
            None if self.condition.ty().lanes().is_none() => None,
            None => lanewise(known, [self.condition, self.if_true, self.if_false], self.out, |[condition, yes, no]| {
                Some(if condition.as_int()? != 0 { yes } else { no })
            }),
        }
    }
}

impl<'ir> Fold<'ir> for Cast<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        if self.input.ty().lanes() != self.out.ty().lanes() {
            return None;
        }
        lanewise(known, [self.input], self.out, |[input]| convert(self.kind, input, self.out.ty().element()))
    }
}

fn convert<'ir>(kind: CastOp, input: Attr<'ir>, to: Type<'ir>) -> Option<Attr<'ir>> {
    let int = || IntConstant::of(input);
    let float = |narrow: f32, wide: f64| match to.kind() {
        TypeKind::F32 => Some(to.float_attr(narrow.into())),
        TypeKind::F64 => Some(to.float_attr(wide)),
        _ => None,
    };
    let bits = to.bits()?;
    let whole_part = |least: f64| {
        let number = ordered(input)?.value().trunc();
        (bits <= 64 && (least..least + (1u128 << bits) as f64).contains(&number))
            .then(|| int_attr(to, number as i128))?
    };
    match kind {
        CastOp::Trunc | CastOp::SExt => int_attr(to, int()?.signed()),
        CastOp::ZExt => int_attr(to, int()?.unsigned() as i128),
        CastOp::FpTrunc | CastOp::FpExt => ordered(input).and_then(|it| float(it.value() as f32, it.value())),
        CastOp::FpToSi => whole_part(-(1u128.checked_shl(bits - 1)? as f64)),
        CastOp::FpToUi => whole_part(0.0),
        CastOp::SiToFp => int().and_then(|it| float(it.signed() as f32, it.signed() as f64)),
        CastOp::UiToFp => int().and_then(|it| float(it.unsigned() as f32, it.unsigned() as f64)),
        // Not every pattern of x87's 80 bits survives being a float attribute.
        CastOp::Bitcast => input.words().filter(|_| bits != 80).map(|words| to.bits_attr(&words)),
        CastOp::PtrToInt | CastOp::IntToPtr => None,
    }
}

impl<'ir> Fold<'ir> for Splat<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        Some(in_every_lane(self.out.ty(), known.get(self.input)?))
    }
}

fn lane_number<'ir>(known: &Constants<'_, 'ir>, lane: Value<'ir>) -> Option<usize> {
    known.int(lane)?.unsigned().try_into().ok()
}

impl<'ir> Fold<'ir> for Extract<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        if let Some(Splat { input, .. }) = self.vector.producer() {
            return Some(input.into());
        }
        Some((*known.get(self.vector)?.elements()?.get(lane_number(known, self.lane)?)?).into())
    }
}

impl<'ir> Fold<'ir> for Insert<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let mut lanes = known.get(self.vector)?.elements()?;
        *lanes.get_mut(lane_number(known, self.lane)?)? = known.get(self.value)?;
        Some(self.out.ty().dense_attr(&lanes).into())
    }
}

impl<'ir> Fold<'ir> for Shuffle<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        if self.out.ty() == self.lhs.ty() && self.lanes.iter().copied().eq(0..self.lanes.len() as i64) {
            return Some(self.lhs.into());
        }
        let both = [known.get(self.lhs)?.elements()?, known.get(self.rhs)?.elements()?].concat();
        let picked = self.lanes.iter().map(|&lane| both.get(usize::try_from(lane).ok()?).copied());
        Some(self.out.ty().dense_attr(&picked.collect::<Option<Vec<_>>>()?).into())
    }
}

impl<'ir> Fold<'ir> for PtrAdd<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        (known.int(self.offset)?.unsigned() == 0).then(|| self.base.into())
    }
}
