//! Every change to IR.

mod checks;
pub(crate) mod dominance;
mod lending;
mod lifecycle;

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ptr::null_mut;

use smallvec::SmallVec;

use self::dominance::Doubts;
use crate::ffi::{self, Slice, mlir};
use crate::pattern::Driver;
use crate::{Attr, Block, Context, Location, Op, Region, Type, Value, Values, scope, unverified};

/// Where a [`Builder`] puts new ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position<'ir> {
    /// Just before this op.
    Before(Op<'ir>),
    /// After all that the block holds.
    End(Block<'ir>),
}

impl<'ir> Position<'ir> {
    /// Before all that `block` holds now.
    pub fn start(block: Block<'ir>) -> Self {
        block.first().map_or(Self::End(block), Self::Before)
    }

    /// Between `op` and whatever follows it now.
    pub fn after(op: Op<'ir>) -> Self {
        op.next().map_or_else(|| Self::End(Self::Before(op).block()), Self::Before)
    }

    /// The block that this position is in.
    #[track_caller]
    pub fn block(self) -> Block<'ir> {
        match self {
            Self::Before(op) => op.block().expect("the op was erased, or is the outermost one"),
            Self::End(block) => block,
        }
    }

    #[track_caller]
    fn raw(self) -> (ffi::MlirBlock, ffi::MlirOperation) {
        match self {
            Self::Before(op) => (self.block().raw, op.raw),
            Self::End(block) => (block.raw, ffi::MlirOperation { ptr: null_mut() }),
        }
    }
}

/// The parts of an op of any dialect. Typed builders such as `arith::constant` fill this in.
#[derive(Clone, Copy, Default)]
pub struct NewOp<'parts, 'ir> {
    /// The full name, such as `arith.addi`.
    pub name: &'parts str,
    /// The operands.
    pub operands: &'parts [Value<'ir>],
    /// The types of the results.
    pub results: &'parts [Type<'ir>],
    /// The attributes, inherent or not.
    pub attributes: &'parts [(&'parts str, Attr<'ir>)],
    /// The blocks that it branches to.
    pub successors: &'parts [Block<'ir>],
    /// How many regions it has; they start empty.
    pub regions: usize,
}

impl<'ir> NewOp<'_, 'ir> {
    pub(crate) fn with_raw<R>(&self, location: Location<'ir>, call: impl FnOnce(&ffi::NewOp) -> R) -> R {
        let attributes = location.context().named_attributes(self.attributes);
        call(&ffi::NewOp {
            name: ffi::text(self.name),
            location: location.raw,
            operands: Slice::of(self.operands),
            results: Slice::of(self.results),
            attributes: Slice::new(&attributes),
            successors: Slice::of(self.successors),
            regions: self.regions,
        })
    }
}

/// Creates, moves, changes and erases IR.
pub struct Builder<'ir> {
    rewriter: ffi::Rewriter,
    owns_rewriter: bool,
    /// The op that holds all that the builder can reach.
    root: Option<Op<'ir>>,
    driver: Option<Driver>,
    /// Whether changed ops are noted as [`unverified`].
    tracks: bool,
    position: Option<Position<'ir>>,
    location: Location<'ir>,
    erased_ops: SmallVec<[Op<'ir>; 4]>,
    erased_blocks: Vec<Block<'ir>>,
    /// Blocks that need a terminator, and that a pattern may have left without one.
    opened: Vec<Block<'ir>>,
    /// For a pattern, the uses that may have lost sight of their values.
    doubts: Option<Doubts<'ir>>,
}

impl<'ir> Builder<'ir> {
    /// The context, which makes types and attributes.
    pub fn context(&self) -> Context<'ir> {
        self.location.context()
    }

    /// Where new ops go.
    #[track_caller]
    pub fn position(&self) -> Position<'ir> {
        self.position.expect("the builder has no position")
    }

    /// Chooses where new ops go.
    pub fn set_position(&mut self, position: Position<'ir>) {
        self.position = Some(position);
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location<'ir> {
        self.location
    }

    /// Chooses the location that new ops get.
    pub fn set_location(&mut self, location: Location<'ir>) {
        self.location = location;
    }

    /// Puts new ops before `op`, with its location.
    pub fn before(&mut self, op: Op<'ir>) -> &mut Self {
        self.position = Some(Position::Before(op));
        self.location = op.location();
        self
    }

    /// Runs `build` at `position`, and then comes back.
    pub fn at<R>(&mut self, position: Position<'ir>, build: impl FnOnce(&mut Self) -> R) -> R {
        let saved = (self.position.replace(position), self.location);
        let built = build(self);
        (self.position, self.location) = saved;
        built
    }

    /// Creates an op; panics if its dialect is not loaded.
    #[track_caller]
    pub fn create(&mut self, new: NewOp<'_, 'ir>) -> Op<'ir> {
        let (block, before) = self.place();
        let create =
            || new.with_raw(self.location, |parts| Op::maybe(mlir!(skewerCreate(self.rewriter, block, before, parts))));
        let created = create().or_else(|| {
            self.context().load_dialect_of(new.name);
            create()
        });
        let Some(created) = created else { panic!("no loaded dialect has '{}': name it in `uses`", new.name) };
        self.touch(created);
        self.doubt(|doubts| doubts.created(created));
        created
    }

    /// Copies `op` and all in it. Values that `mapping` has are replaced, and the copy's results are added to it.
    #[track_caller]
    pub fn clone_op(
        &mut self,
        op: Op<'ir>,
        mapping: &mut HashMap<Value<'ir>, Value<'ir>, impl BuildHasher>,
    ) -> Op<'ir> {
        op.assert_live();
        let (block, before) = self.place();
        let copy = Op::wrap(mlir!(skewerClone(self.rewriter, block, before, op.raw)));
        copy.walk(&mut |nested| {
            self.touch(nested);
            for (index, operand) in nested.operands().enumerate() {
                if let Some(&replacement) = mapping.get(&operand) {
                    self.set_operand(nested, index, replacement);
                }
            }
        });
        self.doubt(|doubts| doubts.moved(copy));
        mapping.extend(op.results().zip(copy.results()));
        copy
    }

    /// Asks the dialect of `folded` for an op that makes the constant `value` of type `ty`.
    #[track_caller]
    pub fn materialize(&mut self, folded: Op<'ir>, value: Attr<'ir>, ty: Type<'ir>) -> Option<Value<'ir>> {
        let (block, before) = self.place();
        Op::maybe(mlir!(skewerMaterialize(self.rewriter, block, before, folded.raw, value.raw, ty.raw)))
            .map(|op| op.result(0))
    }

    /// Moves `op` to the builder's position.
    #[track_caller]
    pub fn move_here(&mut self, op: Op<'ir>) {
        let position = self.position();
        if position == Position::Before(op) {
            return self.set_position(Position::after(op));
        }
        self.check_live(op.block().expect("an erased or outermost op cannot move"));
        let holds_position =
            op.regions().len() > 0 && position.block().parent().is_some_and(|owner| op.contains(owner));
        assert!(!holds_position, "an op cannot move into itself");
        let (block, before) = self.place();
        self.disturb(op);
        self.touch(op);
        mlir!(skewerMove(self.rewriter, block, before, op.raw));
        self.doubt(|doubts| doubts.moved(op));
    }

    /// Erases `op` and all in it. By the end of the edit nothing may use its results.
    #[track_caller]
    pub fn erase(&mut self, op: Op<'ir>) {
        assert!(op.block().is_some(), "'{}' is the outermost op, or was erased already", op.name());
        if self.position == Some(Position::Before(op)) {
            self.position = Some(Position::after(op));
        }
        self.disturb(op);
        self.doubt(|doubts| doubts.remember_edges(op));
        mlir!(skewerUnlink(self.rewriter, op.raw));
        self.erased_ops.push(op);
        scope::set_has_erased(true);
    }

    /// Makes the users of `op` use `values`, and erases it.
    #[track_caller]
    pub fn replace(&mut self, op: Op<'ir>, values: &[Value<'ir>]) {
        assert_eq!(values.len(), op.result_count(), "a replacement needs one value for each result");
        for (result, &value) in op.results().zip(values) {
            self.replace_uses(result, value);
        }
        self.erase(op);
    }

    /// Makes every user of `old` use `new`.
    pub fn replace_uses(&mut self, old: Value<'ir>, new: Value<'ir>) {
        if self.tracks && old.ty() != new.ty() {
            unverified::add_users(old);
        }
        if old != new {
            self.doubt(|doubts| doubts.replacing(old, new));
            mlir!(skewerReplaceUses(self.rewriter, old.raw, new.raw));
        }
    }

    /// Makes the users of `old` use `new`, but for `kept` and the ops in them: those that compute `new` from `old`.
    pub fn replace_uses_except(&mut self, old: Value<'ir>, new: Value<'ir>, kept: &[Op<'ir>]) {
        for user in old.uses() {
            if !kept.iter().any(|op| op.contains(user.op)) {
                self.set_operand(user.op, user.index, new);
            }
        }
    }

    /// Changes one operand.
    #[track_caller]
    pub fn set_operand(&mut self, op: Op<'ir>, index: usize, value: Value<'ir>) {
        op.operand(index);
        mlir!(mlirOperationSetOperand(op.raw, index as isize, value.raw));
        self.doubt(|doubts| doubts.uses(op, value));
        self.modified(op);
    }

    /// Changes one successor.
    #[track_caller]
    pub fn set_successor(&mut self, op: Op<'ir>, index: usize, block: Block<'ir>) {
        assert!(index < op.successors().len(), "'{}' has no successor {index}", op.name());
        self.doubt(|doubts| doubts.redirecting(op));
        mlir!(mlirOperationSetSuccessor(op.raw, index as isize, block.raw));
        self.modified(op);
    }

    /// Sets an attribute, or with `None` removes it. One that has a default goes back to that.
    pub fn set_attr(&mut self, op: Op<'ir>, name: &str, value: Option<Attr<'ir>>) {
        let name = ffi::text(name);
        match value {
            Some(value) => mlir!(mlirOperationSetAttributeByName(op.raw, name, value.raw)),
            None => mlir!(skewerRemoveAttr(op.raw, name)),
        }
        self.modified(op);
    }

    /// Changes the type of a value, and of nothing else.
    pub fn set_type(&mut self, value: Value<'ir>, ty: Type<'ir>) {
        if self.tracks && value.ty() != ty {
            unverified::add_users(value);
            value.defining_op().or_else(|| value.argument_of()?.parent()).inspect(|&owner| self.touch(owner));
        }
        mlir!(mlirValueSetType(value.raw, ty.raw));
    }

    fn modified(&mut self, op: Op<'ir>) {
        self.touch(op);
        if !self.owns_rewriter {
            mlir!(skewerModified(self.rewriter, op.raw));
        }
    }

    /// Adds an empty block to the end of `region`.
    pub fn append_block(&mut self, region: Region<'ir>, arguments: &[Type<'ir>]) -> Block<'ir> {
        let locations: SmallVec<[ffi::MlirLocation; 4]> = arguments.iter().map(|_| self.location.raw).collect();
        let block = mlir!(mlirBlockCreate(arguments.len() as isize, Slice::of(arguments).data(), locations.as_ptr()));
        mlir!(mlirRegionAppendOwnedBlock(region.raw, block));
        self.admit(region, Block::wrap(block));
        Block::wrap(block)
    }

    /// Adds a block to `region`, and runs `build` at its end with its arguments.
    pub fn build_block<R>(
        &mut self,
        region: Region<'ir>,
        arguments: &[Type<'ir>],
        build: impl FnOnce(&mut Self, &[Value<'ir>]) -> R,
    ) -> R {
        let block = self.append_block(region, arguments);
        self.at(Position::End(block), |builder| build(builder, &block.arguments().collect::<Values>()))
    }

    /// Gives `block` one more argument.
    pub fn add_argument(&mut self, block: Block<'ir>, ty: Type<'ir>) -> Value<'ir> {
        self.dismiss(block);
        Value::wrap(mlir!(mlirBlockAddArgument(block.raw, ty.raw, self.location.raw)))
    }

    /// Moves `block` into `region`, before the block `before` or else to the end.
    #[track_caller]
    pub fn move_block(&mut self, block: Block<'ir>, region: Region<'ir>, before: Option<Block<'ir>>) {
        assert!(block.region().is_some(), "an erased block cannot move");
        assert!(
            before.is_none_or(|next| next != block && next.region() == Some(region)),
            "`before` is not in the region"
        );
        let owner = region.parent();
        self.check_live(block);
        assert!(!self.tracks || owner.is_live(), "the region's op was erased");
        assert!(
            std::iter::once(owner).chain(owner.ancestors()).all(|op| op.block() != Some(block)),
            "a block cannot move into itself"
        );
        let before = before.map_or(ffi::MlirBlock { ptr: null_mut() }, |next| next.raw);
        self.dismiss(block);
        self.doubt(|doubts| doubts.moving_block(block));
        mlir!(skewerMoveBlock(self.rewriter, region.raw, before, block.raw));
        self.admit(region, block);
    }

    /// Moves `first` and the ops after it to a new block that follows theirs.
    #[track_caller]
    pub fn split_block(&mut self, first: Op<'ir>) -> Block<'ir> {
        let head = Position::Before(first).block();
        let tail = self.block_after(head, &[]);
        self.at(Position::End(tail), |builder| {
            std::iter::successors(Some(first), |op| op.next()).for_each(|op| builder.move_here(op))
        });
        tail
    }

    /// Adds an empty block just after `block`.
    #[track_caller]
    pub fn block_after(&mut self, block: Block<'ir>, arguments: &[Type<'ir>]) -> Block<'ir> {
        let region = block.region().expect("the block was erased");
        let next = block.next();
        let new = self.append_block(region, arguments);
        if next.is_some() {
            self.move_block(new, region, next);
        }
        new
    }

    /// Moves the ops of `block` to the builder's position, with `arguments` for its arguments, and erases it.
    #[track_caller]
    pub fn inline_block(&mut self, block: Block<'ir>, arguments: &[Value<'ir>]) {
        assert_eq!(arguments.len(), block.argument_count(), "inlining needs one value for each argument");
        assert!(self.position().block() != block, "a block cannot move into itself");
        for (argument, &value) in block.arguments().zip(arguments) {
            self.replace_uses(argument, value);
        }
        block.ops().for_each(|op| self.move_here(op));
        self.erase_block(block);
    }

    /// Like [`inline_block`](Self::inline_block) for the only block of `region`. It erases the terminator, and gives that
    /// op's operands.
    #[track_caller]
    pub fn inline_region(&mut self, region: Region<'ir>, arguments: &[Value<'ir>]) -> crate::Values<'ir> {
        let end: Op<'ir> = region.terminator().expect("the region must be one block that ends in a terminator");
        self.inline_block(region.block(), arguments);
        let yielded = end.operands().collect();
        self.erase(end);
        yielded
    }

    /// Replaces `block` with one that has only the arguments that `keep` picks. The caller mends the branches to it.
    #[track_caller]
    pub fn retain_arguments(&mut self, block: Block<'ir>, keep: impl Fn(Value<'ir>) -> bool) -> Block<'ir> {
        self.rebuild_block(block, |builder, new, old| if keep(old) { builder.add_argument(new, old.ty()) } else { old })
    }

    /// Replaces `block` with one that starts with no arguments. `stand_in` gives what replaces each of the old ones.
    #[track_caller]
    pub(crate) fn rebuild_block(
        &mut self,
        block: Block<'ir>,
        mut stand_in: impl FnMut(&mut Self, Block<'ir>, Value<'ir>) -> Value<'ir>,
    ) -> Block<'ir> {
        let new = self.block_after(block, &[]);
        mlir!(skewerReplaceBlockUses(self.rewriter, block.raw, new.raw));
        self.at(Position::End(new), |builder| {
            let arguments: Values = block.arguments().map(|old| stand_in(builder, new, old)).collect();
            builder.inline_block(block, &arguments);
        });
        new
    }

    /// Erases `block` and all in it. By the end of the edit nothing may branch to it or use its values.
    #[track_caller]
    pub fn erase_block(&mut self, block: Block<'ir>) {
        assert!(block.region().is_some(), "the block was erased already");
        block.ops().for_each(|op| self.erase(op));
        self.dismiss(block);
        mlir!(mlirBlockDetach(block.raw));
        self.erased_blocks.push(block);
        scope::set_has_erased(true);
    }
}
