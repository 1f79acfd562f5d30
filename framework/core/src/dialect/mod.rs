//! What [`dialect`](macro@crate::dialect) and [`views`](macro@crate::views) declarations are made of.
//!
//! A syntax that could not be parsed back does not compile. Here, nothing says which integer type `input` has:
//!
//! ```compile_fail,E0080
//! #[skewer_framework::dialect]
//! mod bits {
//!     #[op(syntax = "$input")]
//!     pub struct Check<'ir> { pub input: Operand<'ir, Int> }
//! }
//! ```
//!
//! And here, MLIR would take the `:` for part of the attribute:
//!
//! ```compile_fail,E0080
//! #[skewer_framework::dialect]
//! mod bits {
//!     #[op(syntax = "$value `:` type($out)")]
//!     pub struct Literal<'ir> { pub value: Attr<'ir>, pub out: Output<'ir> }
//! }
//! ```

mod attr_value;
mod bufferize;
pub mod constraints;
#[doc(hidden)]
pub mod definition;
pub(crate) mod elementwise;
#[doc(hidden)]
pub mod fields;
mod hooks;
pub(crate) mod models;
mod numbers;
#[doc(hidden)]
pub mod probe;
mod properties;
mod reference;
mod register;
mod syntax;
mod verify;

pub use attr_value::{AttrValue, I32, Symbol};
pub use bufferize::Bufferize;
pub use definition::Dialect;
pub use elementwise::Elementwise;
pub use hooks::{
    Constants, Converts, Fold, Folded, InferTypes, Inline, RegionBranch, RegionEdge, Verify, VerifySymbols,
};
pub use models::Symbols;
pub use numbers::{FloatConstant, IntConstant};
pub use syntax::{Parser, Printer, Syntax};

use crate::{Block, Op, Value, Values};
use constraints::{Any, Carries};

/// A struct that gives names to the parts of an op.
pub trait TypedOp<'ir>: Sized {
    /// The names of the ops that are one of these; empty if any op may be.
    const NAMES: &'static [&'static str] = &[];

    /// Whether an op called `name` is one of these.
    fn has_name(name: &str) -> bool;

    /// Reads the fields of an op with such a name; `None` if it is malformed.
    #[doc(hidden)]
    fn read(op: Op<'ir>) -> Option<Self>;

    /// [`Op::cast`], for an op that a driver has picked by [`NAMES`](Self::NAMES).
    #[doc(hidden)]
    #[inline]
    fn read_root(op: Op<'ir>) -> Option<Self> {
        if Self::NAMES.is_empty() { op.cast() } else { Self::read(op) }
    }

    /// [`Op::cast`], for a caller that has the name at hand.
    #[doc(hidden)]
    #[inline]
    fn from_named(op: Op<'ir>, name: &str) -> Option<Self> {
        Self::has_name(name).then(|| Self::read(op))?
    }
}

impl<'ir> TypedOp<'ir> for Op<'ir> {
    fn has_name(_: &str) -> bool {
        true
    }

    fn read(op: Op<'ir>) -> Option<Self> {
        Some(op)
    }
}

/// A field that is one operand, of a type that `C` allows. It is a plain [`Value`].
pub type Operand<'ir, C = Any> = <C as Carries<'ir>>::One;
/// A field that is any number of operands. It is a plain [`Values`].
pub type Operands<'ir, C = Any> = <C as Carries<'ir>>::Many;
/// A field that is one result, of a type that `C` allows. It is a plain [`Value`].
pub type Output<'ir, C = Any> = <C as Carries<'ir>>::One;
/// A field that is any number of results. It is a plain [`Values`].
pub type Outputs<'ir, C = Any> = <C as Carries<'ir>>::Many;

/// A field that is a block to branch to, with the operands that become its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Successor<'ir> {
    /// Where the branch goes.
    pub block: Block<'ir>,
    /// What it passes.
    pub arguments: Values<'ir>,
}

impl<'ir> Successor<'ir> {
    /// A branch to `block` with `arguments`.
    pub fn new(block: Block<'ir>, arguments: &[Value<'ir>]) -> Self {
        Self { block, arguments: Values::from_slice(arguments) }
    }
}
