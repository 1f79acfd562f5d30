//! SSA values and their uses.

use smallvec::SmallVec;

use super::{Attr, Block, Location, Op, Type};
use crate::ffi::mlir;
use crate::{TypedOp, unverified};

handle!(
    /// The result of an op, or the argument of a block.
    Value(MlirValue)
);

/// A short list of values.
pub type Values<'ir> = SmallVec<[Value<'ir>; 4]>;

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'ir> {
    /// The op that uses the value.
    pub op: Op<'ir>,
    /// Which of its operands does.
    pub index: usize,
}

impl<'ir> Value<'ir> {
    /// The value's type.
    pub fn ty(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirValueGetType(self.raw)))
    }

    /// Where the value is defined in the source.
    pub fn location(self) -> Location<'ir> {
        Location::wrap(mlir!(mlirValueGetLocation(self.raw)))
    }

    /// The op whose result this is; `None` for a block argument.
    pub fn defining_op(self) -> Option<Op<'ir>> {
        Op::maybe(mlir!(skewerDefiningOp(self.raw)))
    }

    /// The op whose result this is, if it is a `T`.
    pub fn producer<T: TypedOp<'ir>>(self) -> Option<T> {
        self.defining_op()?.cast()
    }

    /// The block whose argument this is; `None` for a result.
    pub fn argument_of(self) -> Option<Block<'ir>> {
        mlir!(mlirValueIsABlockArgument(self.raw)).then(|| Block::wrap(mlir!(mlirBlockArgumentGetOwner(self.raw))))
    }

    /// The block in which the value is defined.
    pub fn block(self) -> Option<Block<'ir>> {
        self.defining_op().map_or_else(|| self.argument_of(), Op::block)
    }

    /// The value's place among its op's results or its block's arguments.
    pub fn index(self) -> usize {
        match self.defining_op() {
            Some(_) => mlir!(mlirOpResultGetResultNumber(self.raw)) as usize,
            None => mlir!(mlirBlockArgumentGetArgNumber(self.raw)) as usize,
        }
    }

    /// The value's constant, if a constant op of any dialect defines it.
    pub fn constant(self) -> Option<Attr<'ir>> {
        if unverified::any() {
            unverified::check(self.defining_op()?);
        }
        Attr::maybe(mlir!(skewerConstantOf(self.raw)))
    }

    /// Whether anything uses the value.
    pub fn is_used(self) -> bool {
        !mlir!(mlirValueGetFirstUse(self.raw)).ptr.is_null()
    }

    /// The uses that the value has now.
    pub fn uses(self) -> SmallVec<[Use<'ir>; 4]> {
        let mut uses = SmallVec::new();
        let mut operand = mlir!(mlirValueGetFirstUse(self.raw));
        while !operand.ptr.is_null() {
            let op = Op::wrap(mlir!(mlirOpOperandGetOwner(operand)));
            uses.push(Use { op, index: mlir!(mlirOpOperandGetOperandNumber(operand)) as usize });
            operand = mlir!(mlirOpOperandGetNextUse(operand));
        }
        uses
    }

    /// Whether the value is defined somewhere in the regions of `op`.
    pub fn is_defined_inside(self, op: Op<'ir>) -> bool {
        self.block().and_then(Block::parent).is_some_and(|owner| op.contains(owner))
    }
}
