//! What an inliner has to leave alone.

use skewer_framework::dialect::Inline;

use crate::{Alloca, Func, Linkage};

impl Inline for Func<'_> {
    /// Another definition may replace a weak function, and only a call can pass variadic arguments.
    fn may_inline(&self) -> bool {
        self.linkage != Linkage::Weak && !self.variadic && self.op.attr("no_inline").is_none()
    }
}

impl Inline for Alloca<'_> {
    /// Moved into a caller's loop, it would take more stack in each iteration.
    fn may_inline(&self) -> bool {
        false
    }
}
