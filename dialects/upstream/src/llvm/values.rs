//! The ops that compute values.

pub use ops::*;

#[skewer_framework::views(name = "llvm")]
mod ops {
    use crate::I32Vec;
    use crate::arith::{FloatPredicate, IntPredicate};

    /// A constant.
    #[op(name = "mlir.constant")]
    pub struct Constant<'ir> {
        pub value: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// The kinds of unspecified value.
    #[keywords]
    pub enum UndefinedOp {
        #[op(name = "mlir.undef")]
        Undef,
        #[op(name = "mlir.poison")]
        Poison,
    }

    /// A value that the program must not depend on.
    #[op]
    pub struct Undefined<'ir> {
        #[mnemonic]
        pub kind: UndefinedOp,
        pub out: Output<'ir>,
    }

    /// The operations on two integers.
    #[keywords(joined)]
    pub enum IntOp {
        Add,
        Sub,
        Mul,
        SDiv,
        UDiv,
        SRem,
        URem,
        And,
        Or,
        XOr,
        Shl,
        LShr,
        AShr,
    }

    /// Combines two integers.
    #[op]
    pub struct IntBinary<'ir> {
        #[mnemonic]
        pub kind: IntOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs)]
        pub out: Output<'ir>,
    }

    /// The operations on two floats.
    #[keywords(joined)]
    pub enum FloatOp {
        FAdd,
        FSub,
        FMul,
        FDiv,
        FRem,
    }

    /// Combines two floats.
    #[op]
    pub struct FloatBinary<'ir> {
        #[mnemonic]
        pub kind: FloatOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs)]
        pub out: Output<'ir>,
    }

    /// Negates a float.
    #[op]
    pub struct Fneg<'ir> {
        pub input: Operand<'ir>,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// Compares integers or pointers.
    #[op]
    pub struct Icmp<'ir> {
        pub predicate: IntPredicate,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Compares floats.
    #[op]
    pub struct Fcmp<'ir> {
        pub predicate: FloatPredicate,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs, Type::mask)]
        pub out: Output<'ir>,
    }

    /// Picks one of two values.
    #[op]
    pub struct Select<'ir> {
        pub condition: Operand<'ir>,
        pub if_true: Operand<'ir>,
        pub if_false: Operand<'ir>,
        #[like(if_true)]
        pub out: Output<'ir>,
    }

    /// The conversions other than those of [`Cast`](crate::llvm::Cast).
    #[keywords(joined)]
    pub enum ConversionOp {
        Trunc,
        SExt,
        ZExt,
        FpTrunc,
        FpExt,
        FpToSI,
        FpToUI,
        SIToFp,
        UIToFp,
        Bitcast,
        AddrSpaceCast,
        Freeze,
    }

    /// Converts a value.
    #[op]
    pub struct Conversion<'ir> {
        #[mnemonic]
        pub kind: ConversionOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// An aggregate with one member replaced.
    #[op(name = "insertvalue")]
    pub struct InsertValue<'ir> {
        pub container: Operand<'ir>,
        pub value: Operand<'ir>,
        pub position: Vec<i64>,
        #[like(container)]
        pub out: Output<'ir>,
    }

    /// One lane of a vector.
    #[op(name = "extractelement")]
    pub struct ExtractElement<'ir> {
        pub vector: Operand<'ir>,
        pub position: Operand<'ir>,
        #[like(vector, Type::element)]
        pub out: Output<'ir>,
    }

    /// A vector with one lane replaced.
    #[op(name = "insertelement")]
    pub struct InsertElement<'ir> {
        pub vector: Operand<'ir>,
        pub value: Operand<'ir>,
        pub position: Operand<'ir>,
        #[like(vector)]
        pub out: Output<'ir>,
    }

    /// Picks lanes from `lhs` followed by `rhs`.
    #[op(name = "shufflevector")]
    pub struct ShuffleVector<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub mask: I32Vec,
        pub out: Output<'ir>,
    }

    /// Everything that an `atomicrmw` can do.
    #[keywords(numbered)]
    pub enum Modification {
        Exchange,
        Add,
        Sub,
        And,
        Nand,
        Or,
        Xor,
        Max,
        Min,
        UMax,
        UMin,
        FAdd,
        FSub,
        FMax,
        FMin,
        UIncWrap,
        UDecWrap,
        USubCond,
        USubSat,
        FMaximum,
        FMinimum,
    }

    /// An [`AtomicRmw`](crate::llvm::AtomicRmw) of any kind, also on floats.
    #[op(name = "atomicrmw")]
    pub struct AtomicModify<'ir> {
        pub bin_op: Modification,
        pub address: Operand<'ir>,
        pub value: Operand<'ir>,
        pub ordering: i64,
        #[like(value)]
        pub old: Output<'ir>,
    }

    /// The next variadic argument.
    #[op]
    pub struct VaArg<'ir> {
        pub list: Operand<'ir>,
        pub value: Output<'ir>,
    }
}
