//! Extents, offsets and strides that may be known before the program runs.

use skewer_framework::smallvec::SmallVec;
use skewer_framework::{Builder, Type, TypeKind, Value, Values};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{memref, tensor};

/// What stands for the next operand in an op's list of static numbers.
const DYNAMIC: i64 = i64::MIN;

/// An `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size<'ir> {
    Known(i64),
    At(Value<'ir>),
}

pub type Sizes<'ir> = SmallVec<[Size<'ir>; 4]>;

impl<'ir> Size<'ir> {
    pub fn of(value: Value<'ir>) -> Self {
        let constant = value.producer::<arith::Constant>().and_then(|constant| constant.value.as_int());
        constant.filter(|&number| number != DYNAMIC).map_or(Self::At(value), Self::Known)
    }

    pub fn known(self) -> Option<i64> {
        if let Self::Known(number) = self { Some(number) } else { None }
    }

    pub fn value(self, b: &mut Builder<'ir>) -> Value<'ir> {
        match self {
            Self::Known(number) => arith::index(b, number),
            Self::At(value) => value,
        }
    }

    pub fn plus(self, b: &mut Builder<'ir>, other: Self) -> Self {
        match (self, other) {
            (Self::Known(lhs), Self::Known(rhs)) => Self::Known(lhs.wrapping_add(rhs)),
            (Self::Known(0), size) | (size, Self::Known(0)) => size,
            _ => self.combine(b, IntOp::AddI, other),
        }
    }

    pub fn minus(self, b: &mut Builder<'ir>, other: Self) -> Self {
        match (self, other) {
            (Self::Known(lhs), Self::Known(rhs)) => Self::Known(lhs.wrapping_sub(rhs)),
            _ => self.combine(b, IntOp::SubI, other),
        }
    }

    pub fn times(self, b: &mut Builder<'ir>, other: Self) -> Self {
        match (self, other) {
            (Self::Known(lhs), Self::Known(rhs)) => Self::Known(lhs.wrapping_mul(rhs)),
            (Self::Known(1), size) | (size, Self::Known(1)) => size,
            _ => self.combine(b, IntOp::MulI, other),
        }
    }

    fn combine(self, b: &mut Builder<'ir>, kind: IntOp, other: Self) -> Self {
        let (lhs, rhs) = (self.value(b), other.value(b));
        Self::At(arith::int_binary(b, kind, lhs, rhs))
    }
}

/// The extents that a type states; none for one of unknown rank.
pub fn shape(ty: Type<'_>) -> SmallVec<[Option<i64>; 4]> {
    ty.shape().unwrap_or_default()
}

/// Joins an op's static numbers with the operands that fill their gaps.
pub fn mixed<'ir>(numbers: &[i64], operands: &[Value<'ir>]) -> Sizes<'ir> {
    let mut operands = operands.iter();
    let size = |&number: &i64| match number {
        DYNAMIC => Size::of(*operands.next().expect("the verifier counts the operands")),
        _ => Size::Known(number),
    };
    numbers.iter().map(size).collect()
}

/// The static numbers and the operands that stand for `sizes`.
pub fn split<'ir>(sizes: &[Size<'ir>]) -> (Vec<i64>, Values<'ir>) {
    let operands = sizes.iter().filter_map(|size| if let Size::At(value) = size { Some(*value) } else { None });
    (sizes.iter().map(|size| size.known().unwrap_or(DYNAMIC)).collect(), operands.collect())
}

/// The extents of `ty`, with `operands` for those that it leaves open.
pub fn of_type<'ir>(ty: Type<'ir>, operands: &[Value<'ir>]) -> Sizes<'ir> {
    mixed(&shape(ty).iter().map(|extent| extent.unwrap_or(DYNAMIC)).collect::<Vec<_>>(), operands)
}

/// Those of `sizes` that `ty` leaves open.
pub fn open<'ir>(b: &mut Builder<'ir>, ty: Type<'ir>, sizes: &[Size<'ir>]) -> Values<'ir> {
    shape(ty).iter().zip(sizes).filter(|(extent, _)| extent.is_none()).map(|(_, size)| size.value(b)).collect()
}

/// `sizes`, known exactly where `stated` is, as an op must give them for a type that states so much.
pub fn as_stated<'ir>(b: &mut Builder<'ir>, stated: &[Option<i64>], sizes: &[Size<'ir>]) -> Sizes<'ir> {
    let restate =
        |(stated, size): (&Option<i64>, &Size<'ir>)| stated.map_or_else(|| Size::At(size.value(b)), Size::Known);
    stated.iter().zip(sizes).map(restate).collect()
}

/// The extents of a tensor or a memref.
pub fn measure<'ir>(b: &mut Builder<'ir>, shaped: Value<'ir>) -> Sizes<'ir> {
    let dim = if shaped.ty().kind() == TypeKind::Tensor { tensor::dim } else { memref::dim };
    let extent = |(extent, place): (Option<i64>, i64)| {
        extent.map(Size::Known).unwrap_or_else(|| {
            let place = arith::index(b, place);
            Size::At(dim(b, shaped, place))
        })
    };
    shape(shaped.ty()).into_iter().zip(0..).map(extent).collect()
}

/// `number`, an integer of any width, as an `index`.
pub fn as_index<'ir>(b: &mut Builder<'ir>, number: Value<'ir>) -> Value<'ir> {
    let index = b.context().index();
    if number.ty() == index { number } else { arith::cast(b, arith::CastOp::IndexCast, number, index) }
}
