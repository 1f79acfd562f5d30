//! How a builder starts, and how it frees what it has erased.

use smallvec::SmallVec;

use super::{Builder, Doubts, Position, dominance};
use crate::ffi::{self, Slice, mlir};
use crate::pattern::Driver;
use crate::{Failed, Location, Op, Value, scope, unverified};

impl<'ir> Builder<'ir> {
    /// A builder that tells a C++ driver of its changes, and that only creates ops.
    pub(crate) fn borrowing(rewriter: ffi::Rewriter, location: Location<'ir>, position: Option<Position<'ir>>) -> Self {
        Self {
            rewriter,
            owns_rewriter: false,
            root: None,
            driver: None,
            tracks: false,
            position,
            location,
            erased_ops: SmallVec::new(),
            erased_blocks: Vec::new(),
            opened: Vec::new(),
            doubts: None,
        }
    }

    /// A builder for a pass, at the end of the first block of `root`.
    pub(crate) fn owning(root: Op<'ir>, tracks: bool) -> Self {
        let body = root.regions().next().and_then(|region| region.entry());
        let rewriter = mlir!(skewerRewriterCreate(root.context().raw));
        let mut builder = Self::borrowing(rewriter, root.location(), body.map(Position::End));
        (builder.owns_rewriter, builder.root, builder.tracks) = (true, Some(root), tracks);
        builder
    }

    /// A builder for a pattern that has matched `op`.
    pub(crate) fn for_pattern(rewriter: ffi::Rewriter, root: Op<'ir>, op: Op<'ir>, driver: Option<Driver>) -> Self {
        let mut builder = Self::borrowing(rewriter, op.location(), Some(Position::Before(op)));
        (builder.driver, builder.root, builder.tracks) = (driver, Some(root), true);
        builder.doubts = Some(Doubts::new(Some(op)));
        builder
    }

    pub(crate) fn driver(&self) -> Option<Driver> {
        self.driver
    }

    fn has_erased(&self) -> bool {
        !self.erased_ops.is_empty() || !self.erased_blocks.is_empty()
    }

    /// An erased op whose results live IR still uses.
    fn erased_but_used(&self) -> Option<Op<'ir>> {
        self.erased_ops.iter().copied().find(|op| op.results().any(Value::is_used))
    }

    /// Frees what was erased, unless live IR still refers to it. No handle of this scope may be used afterwards.
    fn free(&mut self) -> bool {
        if self.has_erased() && mlir!(skewerFree(Slice::of(&self.erased_ops), Slice::of(&self.erased_blocks))) {
            self.erased_ops.clear();
            self.erased_blocks.clear();
        }
        !self.has_erased()
    }

    /// Ends a pass's edit.
    pub(crate) fn finish(mut self) -> Result<(), Failed> {
        if self.free() {
            return Ok(());
        }
        Err(match self.erased_but_used() {
            Some(op) => op.error("was erased, but is still in use"),
            None => self.location.error("erased IR is still in use"),
        })
    }

    /// Ends a pattern's rewrite. An error finishes the sentence "pattern 'name' ...".
    pub(crate) fn finish_rewrite(&mut self) -> Result<(), String> {
        let changed = self.changed_ops()?;
        let converts = self.driver.is_some_and(Driver::converts);
        let doubted = self.doubts.take().map(|doubts| doubts.into_ops(converts)).transpose()?.unwrap_or_default();
        if !self.free() {
            let erased = self.erased_but_used().map_or("IR".into(), |op| format!("'{}'", op.name()));
            return Err(format!("erased {erased}, which is still in use"));
        }
        dominance::check(&doubted)?;
        match changed.into_iter().find(|&op| !unverified::is_valid(op)) {
            Some(op) => Err(format!("left an invalid '{}'", op.name())),
            None => Ok(()),
        }
    }

    /// Gives up on freeing what was erased, after an error, for a driver that may still look at it.
    pub(crate) fn keep_erased(&mut self) {
        self.erased_ops.clear();
        self.erased_blocks.clear();
    }

    /// Empties the root, and leaves an op in it that no verifier accepts.
    ///
    /// A pattern cannot stop its driver, a pass may ignore an error, and C++ code would crash on what is left.
    pub(crate) fn abandon(&mut self) {
        self.position = None;
        for region in self.root.into_iter().flat_map(Op::regions) {
            region.blocks().skip(1).for_each(|block| self.erase_block(block));
            let entry = region.entry().unwrap_or_else(|| self.append_block(region, &[]));
            entry.ops().for_each(|op| self.erase(op));
            mlir!(skewerMarkFailed(entry.raw, self.location.raw));
        }
        self.free();
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        if !self.free() {
            self.abandon();
        }
        if self.root.is_some() {
            scope::set_has_erased(false);
        }
        if self.tracks {
            unverified::clear();
        }
        if self.owns_rewriter {
            mlir!(skewerRewriterDestroy(self.rewriter));
        }
    }
}
