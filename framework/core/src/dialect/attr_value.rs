//! The Rust types that an attribute field may have.

use super::definition::Notation;
use crate::{AffineMap, Attr, Context, IntegerSet, Type};

/// A Rust value that is stored as an attribute.
pub trait AttrValue<'ir>: Sized {
    /// Finishes the sentence "attribute 'x' must be ...".
    const DESCRIPTION: &'static str;

    #[doc(hidden)]
    const NOTATION: Notation = Notation::Open;

    /// Reads the value; `None` if `attr` is of another kind or out of range.
    fn from_attr(attr: Attr<'ir>) -> Option<Self>;

    /// Stores the value; `None` if leaving the attribute out says it.
    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>>;

    /// What a missing attribute means; `None` if it is required.
    fn absent() -> Option<Self> {
        None
    }
}

/// A reference to a function or a global, such as `@main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol<'name>(pub &'name str);

/// An integer stored as an `i32` attribute, where upstream's ops insist on that. Rust's own are stored as `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct I32(pub i32);

macro_rules! attr_values {
    ($($ty:ty: $description:literal, $notation:ident, |$attr:ident| $read:expr, |$value:ident, $context:pat_param| $store:expr;)*) => {$(
        impl<'ir> AttrValue<'ir> for $ty {
            const DESCRIPTION: &'static str = $description;
            const NOTATION: Notation = Notation::$notation;

            fn from_attr($attr: Attr<'ir>) -> Option<Self> {
                $read
            }

            fn to_attr(&self, $context: Context<'ir>) -> Option<Attr<'ir>> {
                let $value = self;
                Some($store)
            }
        }
    )*};
}

attr_values! {
    Attr<'ir>: "any attribute", Open, |attr| Some(attr), |value, _| *value;
    Type<'ir>: "a type", Closed, |attr| attr.as_type(), |value, _| Type::to_attr(*value);
    AffineMap<'ir>: "an affine map", Closed, |attr| attr.as_affine_map(), |value, _| AffineMap::to_attr(*value);
    IntegerSet<'ir>: "an integer set", Closed, |attr| attr.as_integer_set(), |value, _| IntegerSet::to_attr(*value);
    &'ir str: "a string", Text, |attr| attr.as_str(), |value, context| context.string_attr(value);
    &'ir [u8]: "a string", Text, |attr| attr.as_bytes(), |value, context| context.string_attr(value);
    Symbol<'ir>: "a symbol", Closed, |attr| attr.as_symbol().map(Symbol), |value, context| context.symbol_attr(value.0);
    i64: "an integer", Integer, |attr| attr.as_int(), |value, context| context.int(64).int_attr(*value);
    u64: "an integer", Integer, |attr| attr.as_unsigned(), |value, context| context.int(64).int_attr(*value as i64);
    i32: "a 32-bit integer", Integer, |attr| attr.as_int()?.try_into().ok(), |value, context| context.int(64).int_attr((*value).into());
    u32: "a non-negative 32-bit integer", Integer, |attr| attr.as_int()?.try_into().ok(), |value, context| context.int(64).int_attr((*value).into());
    I32: "a 32-bit integer", Integer, |attr| attr.as_int()?.try_into().ok().map(I32), |value, context| context.int(32).int_attr(value.0.into());
    f64: "a float", Float, |attr| attr.as_float(), |value, context| context.f64().float_attr(*value);
    Vec<i64>: "a list of integers", Integers, |attr| attr.as_ints(), |value, context| context.i64_array_attr(value);
    Vec<AffineMap<'ir>>: "a list of affine maps", Closed, |attr| attr.as_array()?.into_iter().map(Attr::as_affine_map).collect(), |value, context| context.array_attr(&value.iter().map(|&map| AffineMap::to_attr(map)).collect::<Vec<_>>());
    Vec<Type<'ir>>: "a list of types", Closed, |attr| attr.as_array()?.into_iter().map(Attr::as_type).collect(), |value, context| context.array_attr(&value.iter().map(|&ty| Type::to_attr(ty)).collect::<Vec<_>>());
    Vec<&'ir str>: "a list of strings", Closed, |attr| attr.as_array()?.into_iter().map(Attr::as_str).collect(), |value, context| context.array_attr(&value.iter().map(|text| context.string_attr(text)).collect::<Vec<_>>());
    Vec<Attr<'ir>>: "an array", Closed, |attr| attr.as_array(), |value, context| context.array_attr(value);
}

/// A flag: present as `unit`, or absent.
impl<'ir> AttrValue<'ir> for bool {
    const DESCRIPTION: &'static str = "a flag";
    const NOTATION: Notation = Notation::Flag;

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        if attr.is_unit() { Some(true) } else { attr.as_int().map(|value| value != 0) }
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        self.then(|| context.unit_attr())
    }

    fn absent() -> Option<Self> {
        Some(false)
    }
}

impl<'ir, T: AttrValue<'ir>> AttrValue<'ir> for Option<T> {
    const DESCRIPTION: &'static str = T::DESCRIPTION;
    const NOTATION: Notation = T::NOTATION;

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        T::from_attr(attr).map(Some)
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        self.as_ref()?.to_attr(context)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// Lists of dimensions, such as `[[0, 1], [2]]`.
impl<'ir> AttrValue<'ir> for Vec<Vec<usize>> {
    const DESCRIPTION: &'static str = "a list of lists of dimensions";
    const NOTATION: Notation = Notation::Closed;

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        let group = |group: Attr<'ir>| group.as_ints()?.into_iter().map(|place| place.try_into().ok()).collect();
        attr.as_array()?.into_iter().map(group).collect()
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        let group = |group: &Vec<usize>| {
            context.array_attr(&group.iter().map(|&place| context.int(64).int_attr(place as i64)).collect::<Vec<_>>())
        };
        Some(context.array_attr(&self.iter().map(group).collect::<Vec<_>>()))
    }
}
