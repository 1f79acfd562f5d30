//! Rewrite patterns, and the drivers that apply them.

mod apply;
mod bridge;
mod budget;
mod convert;
mod flatten;
mod greedy;
mod once;
mod retype;
mod rewrite;
mod rules;
mod state;

pub use convert::{Conversion, TypeLowering};
pub use flatten::Aggregate;
pub use greedy::Greedy;
pub use rewrite::{Replacement, Rewrite};
pub use state::with_pattern_state;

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
