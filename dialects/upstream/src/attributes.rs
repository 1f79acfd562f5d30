//! The forms in which upstream's ops store enums and lists of integers.

use skewer_framework::{Attr, AttrValue, Context};

/// Declares enums that are stored in an attribute of their own, such as `#vector.kind<add>`.
#[doc(hidden)]
#[macro_export]
macro_rules! enum_attributes {
    ($($(#[$doc:meta])* $name:ident = $attribute:literal { $($variant:ident = $keyword:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant),*
        }

        impl $name {
            /// How upstream writes this value.
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$variant => $keyword),* }
            }
        }

        impl<'ir> ::skewer_framework::AttrValue<'ir> for $name {
            const DESCRIPTION: &'static str = concat!("one of:", $(" ", $keyword),*);

            fn from_attr(attr: ::skewer_framework::Attr<'ir>) -> Option<Self> {
                match attr.as_keyword().filter(|_| attr.name() == $attribute)? {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn to_attr(&self, context: ::skewer_framework::Context<'ir>) -> Option<::skewer_framework::Attr<'ir>> {
                context.keyword_attr($attribute, self.keyword())
            }
        }
    )*};
}

macro_rules! integer_lists {
    ($($(#[$doc:meta])* $name:ident = |$numbers:ident, $context:ident| $store:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name(pub Vec<i64>);

        impl<'ir> AttrValue<'ir> for $name {
            const DESCRIPTION: &'static str = "a list of integers";

            fn from_attr(attr: Attr<'ir>) -> Option<Self> {
                attr.as_ints().map(Self)
            }

            fn to_attr(&self, $context: Context<'ir>) -> Option<Attr<'ir>> {
                let $numbers = self.0.iter().copied();
                Some($store)
            }
        }
    )*};
}

integer_lists! {
    /// Integers that are stored as `array<i32: 1, 2>`.
    I32Vec = |numbers, context| context.i32_array_attr(&numbers.map(|number| number as i32).collect::<Vec<_>>());
    /// Integers that are stored as `[1, 2]`.
    I64Vec = |numbers, context| context.array_attr(&numbers.map(|it| context.int(64).int_attr(it)).collect::<Vec<_>>());
    /// Integers that are stored as `dense<[1, 2]> : tensor<2xi32>`.
    I32Tensor = |numbers, context| {
        let elements: Vec<_> = numbers.map(|number| context.int(32).int_attr(number)).collect();
        context.int(32).tensor(&[Some(elements.len() as i64)]).dense_attr(&elements)
    };
}
