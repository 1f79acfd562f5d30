//! Lends a builder to a method of an interface, which may be in another shared object.
//!
//! The borrower works with a builder of its own. It frees nothing, and hands back all that the lender must still check.

use std::mem::{ManuallyDrop, take};

use super::{Builder, Doubts, Position};
use crate::interface::{Message, Portable};
use crate::pattern::Driver;
use crate::{Block, Op, Region, scope, unverified};

impl<'ir> Builder<'ir> {
    pub(crate) fn lend(&self, request: &mut Message<'ir>) {
        request.write_address(self.rewriter);
        request.write_address(self.driver.as_ref().map_or(std::ptr::null(), std::ptr::from_ref).cast());
        (self.owns_rewriter, self.tracks, self.doubts.is_some()).write(request);
        (self.root, self.position, self.location).write(request);
    }

    /// The builder must end in [`give_back`](Self::give_back).
    pub(crate) fn borrow(request: &mut Message<'ir>) -> Option<ManuallyDrop<Self>> {
        let (rewriter, driver) = (request.read_address()?, request.read_address()?);
        let (owns_rewriter, tracks, has_doubts): (bool, bool, bool) = Portable::read(request)?;
        let (root, position, location) = Portable::read(request)?;
        let mut builder = ManuallyDrop::new(Self::borrowing(rewriter, location, position));
        // SAFETY: `lend` wrote null, or the address of a driver in a builder that waits for this call.
        builder.driver = unsafe { driver.cast::<Driver>().as_ref() }.copied();
        (builder.owns_rewriter, builder.tracks, builder.root) = (owns_rewriter, tracks, root);
        builder.doubts = has_doubts.then(|| Doubts::new(None));
        Some(builder)
    }

    pub(crate) fn give_back(mut this: ManuallyDrop<Self>, reply: &mut Message<'ir>) {
        let doubts = this.doubts.take().unwrap_or_else(|| Doubts::new(None));
        (this.position, this.location).write(reply);
        (take(&mut this.erased_ops).into_vec(), take(&mut this.erased_blocks), take(&mut this.opened)).write(reply);
        (unverified::take().collect::<Vec<Op<'ir>>>(), doubts.ops, doubts.branches, doubts.left).write(reply);
    }

    pub(crate) fn take_back(&mut self, reply: &mut Message<'ir>) -> Option<()> {
        (self.position, self.location) = Portable::read(reply)?;
        let (ops, blocks, opened): (Vec<Op<'ir>>, Vec<Block<'ir>>, Vec<Block<'ir>>) = Portable::read(reply)?;
        let (touched, doubted, branches, left): (Vec<Op>, Vec<Op>, Vec<Op>, Vec<Region>) = Portable::read(reply)?;
        if !ops.is_empty() || !blocks.is_empty() {
            scope::set_has_erased(true);
        }
        self.erased_ops.extend(ops);
        self.erased_blocks.extend(blocks);
        self.opened.extend(opened);
        touched.into_iter().for_each(|op| self.touch(op));
        self.doubt(|doubts| {
            doubts.ops.extend(doubted);
            doubts.branches.extend(branches);
            doubts.left.extend(left);
        });
        Some(())
    }
}

impl<'ir> Portable<'ir> for Position<'ir> {
    fn write(&self, message: &mut Message<'ir>) {
        match *self {
            Self::Before(op) => Ok(op),
            Self::End(block) => Err(block),
        }
        .write(message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        Some(Result::read(message)?.map_or_else(Self::End, Self::Before))
    }
}
