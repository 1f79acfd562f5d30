//! Branches and calls.

use skewer_framework::{Op, TypedOp};

pub use ops::*;

#[skewer_framework::views(name = "llvm")]
mod ops {
    use crate::llvm::TailCall;

    /// Goes to a block.
    #[op]
    pub struct Br<'ir> {
        pub to: Successor<'ir>,
    }

    /// Goes to one of two blocks.
    #[op]
    pub struct CondBr<'ir> {
        pub condition: Operand<'ir>,
        pub if_true: Successor<'ir>,
        pub if_false: Successor<'ir>,
    }

    /// Goes to the case with the selector's value. `case_operand_segments` divides `case_arguments` among the cases.
    #[op]
    pub struct Switch<'ir> {
        pub selector: Operand<'ir>,
        pub default_arguments: Operands<'ir>,
        pub case_arguments: Operands<'ir>,
        pub case_values: Option<Attr<'ir>>,
        pub case_operand_segments: Attr<'ir>,
        pub default: Block<'ir>,
        pub cases: Vec<Block<'ir>>,
    }

    /// Goes to the block with this address. `segments` divides `arguments` among the targets.
    #[op(name = "indirectbr")]
    pub struct IndirectBr<'ir> {
        pub address: Operand<'ir>,
        pub arguments: Operands<'ir>,
        #[name = "indbr_operand_segments"]
        pub segments: Attr<'ir>,
        pub targets: Vec<Block<'ir>>,
    }

    /// The address of a block that has a [`BlockTag`].
    #[op(name = "blockaddress")]
    pub struct BlockAddress<'ir> {
        #[name = "block_addr"]
        pub block: Attr<'ir>,
        pub address: Output<'ir>,
    }

    /// Names the block that it stands in.
    #[op(name = "blocktag")]
    pub struct BlockTag<'ir> {
        pub tag: Attr<'ir>,
    }

    /// Leaves the function.
    #[op]
    pub struct Return<'ir> {
        pub value: Option<Operand<'ir>>,
    }

    /// Ends a block that never runs to its end.
    #[op]
    pub struct Unreachable<'ir> {}

    /// Calls a function by name, or else by the address that is its first operand.
    #[op(name = "call")]
    pub struct AnyCall<'ir> {
        pub callee: Option<Symbol<'ir>>,
        pub operands: Operands<'ir>,
        pub bundles: Operands<'ir>,
        pub op_bundle_sizes: Attr<'ir>,
        pub op_bundle_tags: Option<Vec<Attr<'ir>>>,
        pub var_callee_type: Option<Type<'ir>>,
        #[name = "TailCallKind"]
        pub tail: Option<TailCall>,
        pub results: Outputs<'ir>,
    }

    /// A call that goes on in `unwind` if it throws.
    #[op]
    pub struct Invoke<'ir> {
        pub operands: Operands<'ir>,
        pub normal_arguments: Operands<'ir>,
        pub unwind_arguments: Operands<'ir>,
        pub bundles: Operands<'ir>,
        pub op_bundle_sizes: Attr<'ir>,
        pub results: Outputs<'ir>,
        pub normal: Block<'ir>,
        pub unwind: Block<'ir>,
    }

    /// Calls an intrinsic that has no op of its own.
    #[op]
    pub struct CallIntrinsic<'ir> {
        #[name = "intrin"]
        pub name: &'ir str,
        pub arguments: Operands<'ir>,
        pub bundles: Operands<'ir>,
        pub op_bundle_sizes: Attr<'ir>,
        pub results: Outputs<'ir>,
    }

    /// Runs assembly text.
    #[op]
    pub struct InlineAsm<'ir> {
        pub operands: Operands<'ir>,
        pub asm_string: &'ir str,
        pub constraints: &'ir str,
        pub results: Outputs<'ir>,
    }
}

/// Any op whose name starts with `llvm.intr.`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Intrinsic<'ir> {
    /// The op itself.
    pub op: Op<'ir>,
    /// The rest of its name, such as `smax`.
    pub name: &'ir str,
}

const INTRINSIC_PREFIX: &str = "llvm.intr.";

impl<'ir> TypedOp<'ir> for Intrinsic<'ir> {
    fn has_name(name: &str) -> bool {
        name.starts_with(INTRINSIC_PREFIX)
    }

    fn read(op: Op<'ir>) -> Option<Self> {
        Some(Self { op, name: op.name().strip_prefix(INTRINSIC_PREFIX)? })
    }
}
