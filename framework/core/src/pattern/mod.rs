//! Rewrite patterns, and the drivers that apply them.

mod apply;
mod bridge;
mod budget;
mod convert;
mod greedy;
mod rewrite;
mod rules;

pub use convert::{Conversion, TypeLowering};
pub use greedy::Greedy;
pub use rewrite::{Replacement, Rewrite};

pub(crate) use bridge::Driver;
pub(crate) use rules::Rules;

use crate::Op;

/// The name of a [`pattern`](macro@crate::pattern) function.
pub type Pattern = fn() -> &'static PatternDefinition;

/// What the [`pattern`](macro@crate::pattern) macro writes.
pub struct PatternDefinition {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub benefit: u16,
    #[doc(hidden)]
    pub roots: &'static [&'static str],
    #[doc(hidden)]
    pub uses: &'static str,
    #[doc(hidden)]
    pub matches: for<'ir> fn(Op<'ir>) -> Option<Rewrite<'ir>>,
}
