//! What an inliner has to leave alone.

use skewer_framework::dialect::Inline;

use crate::{Abi, Alloca, Func, Linkage};

impl Inline for Func<'_> {
    /// Another definition may replace a weak function, and only a call can pass variadic arguments or make a `byval`
    /// copy. A tail call, and one that returns twice, need the frame that they were written in.
    fn may_inline(&self) -> bool {
        let copies = Abi::of(self.op).arguments.iter().any(|marks| marks.byval.is_some());
        let mut ops = self.body.blocks().flat_map(|block| block.ops());
        let needs_frame = ops.any(|op| op.attr("must_tail").or_else(|| op.attr("returns_twice")).is_some());
        self.linkage != Linkage::Weak
            && !self.variadic
            && !copies
            && !needs_frame
            && self.op.attr("no_inline").is_none()
    }
}

impl Inline for Alloca<'_> {
    /// Moved into a caller's loop, it would take more stack in each iteration.
    fn may_inline(&self) -> bool {
        false
    }
}
