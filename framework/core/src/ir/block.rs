//! Blocks and regions.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::{Op, Value, checked};
use crate::ffi::mlir;

handle!(
    /// A list of ops, with arguments.
    Block(MlirBlock)
);

impl<'ir> Block<'ir> {
    /// The block's arguments.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'ir>> + DoubleEndedIterator + Clone {
        (0..self.argument_count()).map(move |index| self.argument(index))
    }

    /// How many arguments the block has.
    pub fn argument_count(self) -> usize {
        mlir!(mlirBlockGetNumArguments(self.raw)) as usize
    }

    /// The argument at `index`; panics if there is none.
    #[track_caller]
    pub fn argument(self, index: usize) -> Value<'ir> {
        let index = checked(index, self.argument_count(), "argument");
        Value::wrap(mlir!(mlirBlockGetArgument(self.raw, index)))
    }

    /// The block's ops. The one just yielded may be erased or moved.
    pub fn ops(self) -> impl Iterator<Item = Op<'ir>> + Clone {
        successors(self.first(), |op| op.next())
    }

    /// The first op.
    pub fn first(self) -> Option<Op<'ir>> {
        Op::maybe(mlir!(mlirBlockGetFirstOperation(self.raw)))
    }

    /// The last op: the terminator, where the block has one.
    pub fn last(self) -> Option<Op<'ir>> {
        Op::maybe(mlir!(skewerBlockLast(self.raw)))
    }

    /// The blocks that the last op may branch to.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block<'ir>> {
        self.last().into_iter().flat_map(Op::successors)
    }

    /// The region that holds the block; `None` once it is erased.
    pub fn region(self) -> Option<Region<'ir>> {
        Region::maybe(mlir!(mlirBlockGetParentRegion(self.raw)))
    }

    /// The op that holds the block.
    pub fn parent(self) -> Option<Op<'ir>> {
        self.region().map(Region::parent)
    }

    /// The next block of the region.
    pub fn next(self) -> Option<Block<'ir>> {
        self.region()?;
        Block::maybe(mlir!(mlirBlockGetNextInRegion(self.raw)))
    }

    /// Calls `visit` on every op in the block, each before the ops nested in it.
    pub fn walk(self, visit: &mut impl FnMut(Op<'ir>)) {
        self.ops().for_each(|op| op.walk(visit));
    }
}

handle!(
    /// A list of blocks inside an op.
    Region(MlirRegion)
);

impl<'ir> Region<'ir> {
    /// The region's blocks. The one just yielded may be erased or moved.
    pub fn blocks(self) -> impl Iterator<Item = Block<'ir>> + Clone {
        successors(self.entry(), |block| block.next())
    }

    /// The blocks that control can reach, each after those that dominate it.
    pub fn reverse_postorder(self) -> Vec<Block<'ir>> {
        let Some(entry) = self.entry() else { return Vec::new() };
        let mut seen = FxHashSet::default();
        skewer_dataflow::reverse_postorder(entry, Block::successors, |block| seen.insert(block))
    }

    /// The first block; `None` for an empty region.
    pub fn entry(self) -> Option<Block<'ir>> {
        Block::maybe(mlir!(mlirRegionGetFirstBlock(self.raw)))
    }

    /// The first block of a region that must have one; panics if it is empty.
    #[track_caller]
    pub fn block(self) -> Block<'ir> {
        self.entry().expect("the region has no block")
    }

    /// The op that holds the region.
    pub fn parent(self) -> Op<'ir> {
        Op::wrap(mlir!(skewerRegionOwner(self.raw)))
    }
}

impl<'ir> Region<'ir> {
    /// The terminator of the region's only block, if it is a `T`.
    pub fn terminator<T: crate::TypedOp<'ir>>(self) -> Option<T> {
        self.entry().filter(|block| block.next().is_none())?.last().filter(|end| end.is_terminator())?.cast()
    }
}
