//! What a builder notes of its changes, so that nothing malformed reaches MLIR's C++ code.

use smallvec::SmallVec;

use super::{Builder, Doubts, Position};
use crate::pattern::Driver;
use crate::{Block, Op, Region, ffi, scope, unverified};

impl<'ir> Builder<'ir> {
    /// The position, for an op that is about to go there.
    #[track_caller]
    pub(super) fn place(&mut self) -> (ffi::MlirBlock, ffi::MlirOperation) {
        let position = self.position();
        self.check_live(position.block());
        if let Position::End(block) = position {
            block.last().inspect(|&last| self.disturb(last));
        }
        position.raw()
    }

    /// Notes that `op` may no longer end its block.
    pub(super) fn disturb(&mut self, op: Op<'ir>) {
        if self.tracks && !self.owns_rewriter && op.is_terminator() {
            self.opened.extend(op.block());
        }
    }

    /// Notes that `block` has joined `region`.
    pub(super) fn admit(&mut self, region: Region<'ir>, block: Block<'ir>) {
        if self.tracks && !self.owns_rewriter {
            match region.entry() == Some(block) || !region.parent().is_isolated() {
                true => self.touch(region.parent()),
                false => self.opened.push(block),
            }
        }
    }

    /// Notes that `block` is to leave its region, or to change its arguments.
    pub(super) fn dismiss(&self, block: Block<'ir>) {
        block.region().filter(|region| region.entry() == Some(block)).inspect(|region| self.touch(region.parent()));
    }

    /// What is put into erased IR would be freed behind a driver's back, and what is taken out of it has no operands.
    #[track_caller]
    pub(super) fn check_live(&self, block: Block<'ir>) {
        if self.tracks && scope::has_erased() {
            assert!(block.parent().is_some_and(Op::is_live), "the block was erased, or an op around it was");
        }
    }

    pub(super) fn touch(&self, op: Op<'ir>) {
        if self.tracks {
            unverified::add(op);
        }
    }

    #[inline]
    pub(super) fn doubt(&mut self, note: impl FnOnce(&mut Doubts<'ir>)) {
        if let Some(doubts) = &mut self.doubts {
            note(doubts);
        }
    }

    /// The ops to verify once a pattern has finished, or else what is wrong with its blocks.
    pub(super) fn changed_ops(&mut self) -> Result<SmallVec<[Op<'ir>; 4]>, String> {
        if !self.tracks {
            return Ok(SmallVec::new());
        }
        let live = unverified::take().filter(|op| op.is_live());
        // No folder runs in a conversion, and a region may wait there for its terminator to be lowered.
        if self.driver.is_some_and(Driver::converts) {
            return Ok(live.filter(|&op| unverified::stands_alone(op)).collect());
        }
        let is_open = |block: &Block<'ir>| {
            block.parent().is_some_and(Op::is_live) && !block.last().is_some_and(Op::is_terminator)
        };
        if self.opened.iter().any(is_open) {
            return Err("left a block with no terminator".into());
        }
        let mut changed: SmallVec<[Op; 4]> = live.collect();
        let ends_region = |op: &&Op<'ir>| op.is_terminator() && op.successors().len() == 0;
        let parents: SmallVec<[Op; 2]> = changed.iter().filter(ends_region).filter_map(|op| op.parent()).collect();
        // A return checks itself against its function, which may be far too large to verify after each rewrite.
        changed.extend(parents.into_iter().filter(|parent| !parent.is_isolated()));
        // An op's verifier may read the ops around it.
        changed.sort_by_cached_key(|op| op.ancestors().count());
        Ok(changed)
    }
}
