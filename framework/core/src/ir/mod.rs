//! Read-only handles to IR.

/// Declares a `Copy` handle that is compared and hashed by address.
///
/// Its lifetime is invariant, so handles of two scopes never mix.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident($raw:ident) $(printed by $print:ident)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<'ir> {
            pub(crate) raw: $crate::ffi::$raw,
            scope: std::marker::PhantomData<fn(&'ir ()) -> &'ir ()>,
        }

        impl $name<'_> {
            pub(crate) fn maybe(raw: $crate::ffi::$raw) -> Option<Self> {
                (!raw.ptr.is_null()).then_some(Self { raw, scope: std::marker::PhantomData })
            }

            #[track_caller]
            pub(crate) fn wrap(raw: $crate::ffi::$raw) -> Self {
                Self::maybe(raw).expect(concat!("this ", stringify!($name), " is invalid or was erased"))
            }
        }

        impl $crate::ffi::Wraps<$crate::ffi::$raw> for $name<'_> {}
        impl Eq for $name<'_> {}

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.raw.ptr == other.raw.ptr
            }
        }

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.raw.ptr.hash(state);
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({:p})", stringify!($name), self.raw.ptr)
            }
        }

        $(impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&$crate::ffi::printed(|write, data| $crate::ffi::mlir!($print(self.raw, write, data))))
            }
        })?
    };
}

mod affine;
mod affine_arithmetic;
mod attr;
mod block;
mod context;
mod control;
mod effects;
mod fast_math;
mod llvm_type;
mod op;
mod parts;
mod quantized;
mod shaped;
mod speculation;
mod symbols;
mod types;
mod value;

pub use affine::{AffineExpr, AffineMap, AffineTerm, IntegerSet};
pub use attr::Attr;
pub use block::{Block, Region};
pub use context::{Context, Location};
pub use control::RegionFlow;
pub use effects::{Effect, EffectKind};
pub use fast_math::FastMath;
pub use llvm_type::LlvmType;
pub use op::Op;
pub use quantized::{QuantizedAxis, QuantizedType};
pub use types::{MemRefType, Type, TypeKind};
pub use value::{Use, Value, Values};

/// Turns a checked index into the C API's.
#[track_caller]
fn checked(index: usize, count: usize, what: &str) -> isize {
    assert!(index < count, "there is no {what} {index} among {count}");
    index as isize
}
