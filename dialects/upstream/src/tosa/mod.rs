//! The `tosa` dialect.

mod data;
mod elementwise;
mod layers;

use skewer_framework::{Attr, AttrValue, Context};

pub use data::*;
pub use elementwise::*;
pub use layers::*;

/// `true` or `false`, where an op insists on one of the two. Rust's `bool` is stored as a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boolean(pub bool);

impl<'ir> AttrValue<'ir> for Boolean {
    const DESCRIPTION: &'static str = "true or false";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        attr.as_int().map(|value| Self(value != 0))
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        Some(context.int(1).int_attr(self.0.into()))
    }
}

/// MLIR's C API can neither make these attributes nor take them apart, so each is known by its spelling.
macro_rules! modes {
    ($($(#[$doc:meta])* $name:ident = $mnemonic:literal { $($variant:ident = $keyword:literal),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant),*
        }

        impl<'ir> AttrValue<'ir> for $name {
            const DESCRIPTION: &'static str = concat!("one of:", $(" ", $keyword),*);

            fn from_attr(attr: Attr<'ir>) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|mode| mode.to_attr(attr.context()) == Some(attr))
            }

            fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
                context.parse_attr(match self {
                    $(Self::$variant => concat!("#tosa.", $mnemonic, "<", $keyword, ">")),*
                })
            }
        }
    )*};
}

modes! {
    /// Whether a NaN wins a comparison, or loses it.
    NanMode = "nan_mode" { Propagate = "PROPAGATE", Ignore = "IGNORE" }
    /// How a product in fixed point is rounded.
    RoundingMode = "rounding_mode" { Single = "SINGLE_ROUND", Inexact = "INEXACT_ROUND", Double = "DOUBLE_ROUND" }
    /// How an image is sampled between its pixels.
    ResizeMode = "resize_mode" { NearestNeighbor = "NEAREST_NEIGHBOR", Bilinear = "BILINEAR" }
}
