//! The local rewrites of the dialect.

use skewer_framework::{Attr, Builder, Op, Rewrite, Values, pattern};

use crate::{Nest, When};

impl<'ir> Nest<'ir> {
    /// Moves the loops as they were written to the builder's position, and gives their results.
    pub fn inline_original(&self, b: &mut Builder<'ir>) -> Values<'ir> {
        let original = self.original.block();
        let end = original.last().expect("the original ends in a yield");
        let results = end.operands().collect();
        b.erase(end);
        b.inline_block(original, &[]);
        results
    }
}

/// Replaces a nest by its loops as they were written.
#[pattern]
pub fn restore_original_loops(nest: Nest<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| nest.inline_original(b)))
}

/// Replaces a nest whose schedule is never used by its loops as they were written.
#[pattern]
pub(crate) fn drop_unused_schedule(nest: Nest<'_>) -> Option<Rewrite<'_>> {
    let root = nest.schedule.entry()?.first().and_then(Op::cast::<When>)?;
    let is_false = root.condition.constant().and_then(Attr::as_int) == Some(0);
    is_false.then(|| Rewrite::replace(move |b| nest.inline_original(b)))
}
