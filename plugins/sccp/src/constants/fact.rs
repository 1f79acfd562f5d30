//! What constant propagation knows of one value.

use std::rc::Rc;

use skewer_framework::{Attr, Type, TypeKind};

use crate::interval::Interval;
use crate::program::width_of;

/// Lanes and fields from this one on are not tracked one by one, which bounds how often a fact can weaken.
pub const MOST_PARTS: usize = 256;

/// Each thing has one spelling, so facts compare with `==`. Attributes are equal only if their bits are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact<'ir> {
    /// An integer of at most 64 bits, sign-extended.
    Int(i64),
    Constant(Attr<'ir>),
    /// The first lanes of a vector in row-major order, or the first fields of an aggregate. The last is not unknown.
    Parts(Rc<Vec<Fact<'ir>>>),
    Unknown,
}

impl<'ir> Fact<'ir> {
    /// The fact that a value of type `ty` is `attr`.
    ///
    /// Poison is no constant: each use could take it for another. Nor is an address, which may differ between threads.
    pub fn of(attr: Attr<'ir>, ty: Type<'ir>) -> Self {
        let is_constant = match ty.kind() {
            TypeKind::Complex => attr.as_array().is_some(),
            TypeKind::Other => ty.as_llvm().is_none() && attr.as_symbol().is_none() && !is_poison(attr),
            _ => attr.ty() == ty,
        };
        match is_constant {
            true if width_of(ty) > 0 => attr.as_int().map_or(Self::Unknown, Self::Int),
            true => Self::Constant(attr),
            false => Self::Unknown,
        }
    }

    pub fn of_interval(interval: Interval) -> Self {
        interval.as_point().map_or(Self::Unknown, Self::Int)
    }

    pub fn of_parts(mut parts: Vec<Self>) -> Self {
        parts.truncate(MOST_PARTS);
        parts.truncate(parts.iter().rposition(|part| *part != Self::Unknown).map_or(0, |last| last + 1));
        if parts.is_empty() { Self::Unknown } else { Self::Parts(Rc::new(parts)) }
    }

    pub fn to_attr(&self, ty: Type<'ir>) -> Option<Attr<'ir>> {
        match *self {
            Self::Int(number) => Some(ty.int_attr(number)),
            Self::Constant(attr) => Some(attr),
            Self::Parts(_) | Self::Unknown => None,
        }
    }

    pub fn interval(&self) -> Interval {
        if let Self::Int(number) = *self { Interval::point(number) } else { Interval::ANY }
    }

    /// What is known of the first lanes or fields.
    pub fn parts(&self) -> Vec<Self> {
        let items = match self {
            Self::Parts(parts) => return parts.to_vec(),
            Self::Constant(attr) if attr.ty().kind() == TypeKind::Vector => match attr.as_splat() {
                Some(lane) => lane_count(attr.ty()).map(|count| vec![lane; count.min(MOST_PARTS)]),
                None => attr.elements(),
            },
            Self::Constant(attr) => attr.as_array().filter(|items| items.iter().all(|item| item.words().is_some())),
            Self::Int(_) | Self::Unknown => None,
        };
        items.into_iter().flatten().take(MOST_PARTS).map(|item| Self::of(item, item.ty())).collect()
    }

    pub fn merge(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Int(_) | Self::Unknown, _) | (_, Self::Int(_) | Self::Unknown) => Self::Unknown,
            _ => Self::of_parts(self.parts().iter().zip(&other.parts()).map(|(one, other)| one.merge(other)).collect()),
        }
    }
}

pub fn lane_count(vector: Type<'_>) -> Option<usize> {
    let mut sizes = vector.shape().filter(|_| !vector.is_scalable())?.into_iter();
    sizes.try_fold(1usize, |count, size| count.checked_mul(size?.try_into().ok()?))
}

fn is_poison(attr: Attr<'_>) -> bool {
    attr.words().is_none() && matches!(attr.to_string().as_str(), "#ub.poison" | "#llvm.poison" | "#llvm.undef")
}
