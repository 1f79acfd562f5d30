//! The `arith` dialect.

use skewer_framework::{Builder, Type, Value};

pub use ops::*;

#[skewer_framework::views(name = "arith")]
mod ops {
    /// A constant.
    #[op]
    pub struct Constant<'ir> {
        pub value: Attr<'ir>,
        #[like(value)]
        pub out: Output<'ir>,
    }

    /// The operations on two integers.
    #[keywords(joined)]
    pub enum IntOp {
        AddI,
        SubI,
        MulI,
        DivSI,
        DivUI,
        CeilDivSI,
        CeilDivUI,
        FloorDivSI,
        RemSI,
        RemUI,
        AndI,
        OrI,
        XOrI,
        ShLI,
        ShRSI,
        ShRUI,
        MinSI,
        MaxSI,
        MinUI,
        MaxUI,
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
        AddF,
        SubF,
        MulF,
        DivF,
        RemF,
        MinimumF,
        MaximumF,
        MinNumF,
        MaxNumF,
    }

    /// Combines two floats.
    #[op]
    pub struct FloatBinary<'ir> {
        #[mnemonic]
        pub kind: FloatOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(lhs)]
        pub out: Output<'ir>,
    }

    /// Negates a float.
    #[op]
    pub struct Negf<'ir> {
        pub input: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// The operations that give a low part, and a carry or a high part.
    #[keywords]
    pub enum ExtendedOp {
        AdduiExtended,
        MulsiExtended,
        MuluiExtended,
    }

    /// Combines two integers without losing the top.
    #[op]
    pub struct Extended<'ir> {
        #[mnemonic]
        pub kind: ExtendedOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs)]
        pub low: Output<'ir>,
        pub high: Output<'ir>,
    }

    /// The conversions.
    #[keywords(joined)]
    pub enum CastOp {
        TruncI,
        ExtSI,
        ExtUI,
        TruncF,
        ExtF,
        FpToSI,
        FpToUI,
        SIToFp,
        UIToFp,
        Bitcast,
        #[op(name = "index_cast")]
        IndexCast,
        #[op(name = "index_castui")]
        IndexCastUI,
    }

    /// Converts a value.
    #[op]
    pub struct Cast<'ir> {
        #[mnemonic]
        pub kind: CastOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// How two integers are compared.
    #[keywords(numbered)]
    pub enum IntPredicate {
        Eq,
        Ne,
        Slt,
        Sle,
        Sgt,
        Sge,
        Ult,
        Ule,
        Ugt,
        Uge,
    }

    /// Compares integers.
    #[op]
    pub struct Cmpi<'ir> {
        pub predicate: IntPredicate,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs, Type::mask)]
        pub out: Output<'ir>,
    }

    /// How two floats are compared.
    #[keywords(numbered)]
    pub enum FloatPredicate {
        False,
        Oeq,
        Ogt,
        Oge,
        Olt,
        Ole,
        One,
        Ord,
        Ueq,
        Ugt,
        Uge,
        Ult,
        Ule,
        Une,
        Uno,
        True,
    }

    /// Compares floats.
    #[op]
    pub struct Cmpf<'ir> {
        pub predicate: FloatPredicate,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub fastmath: FastMath,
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

    /// Widening multiplies by the scale, and narrowing divides by it.
    #[keywords]
    pub enum ScalingOp {
        ScalingExtf,
        ScalingTruncf,
    }

    /// Converts a float with the scale of its block.
    #[op]
    pub struct Scaling<'ir> {
        #[mnemonic]
        pub kind: ScalingOp,
        pub input: Operand<'ir>,
        pub scale: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// What an atomic update of `memref` or a reduction of `affine` does.
    #[keywords(numbered, joined)]
    pub enum AtomicKind {
        AddF,
        AddI,
        AndI,
        Assign,
        MaximumF,
        MaxNumF,
        MaxS,
        MaxU,
        MinimumF,
        MinNumF,
        MinS,
        MinU,
        MulF,
        MulI,
        OrI,
        XOrI,
    }
}

/// Builds the integer constant `value` of type `ty`.
pub fn int<'ir>(builder: &mut Builder<'ir>, ty: Type<'ir>, value: i64) -> Value<'ir> {
    constant(builder, ty.int_attr(value))
}

/// Builds the constant `value` of the float type `ty`.
pub fn float<'ir>(builder: &mut Builder<'ir>, ty: Type<'ir>, value: f64) -> Value<'ir> {
    constant(builder, ty.float_attr(value))
}

impl FloatOp {
    /// Builds this op with no fast-math flag.
    #[track_caller]
    pub fn build<'ir>(self, builder: &mut Builder<'ir>, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        float_binary(builder, self, lhs, rhs, skewer_framework::FastMath::empty())
    }
}

/// Builds the `index` constant `value`.
pub fn index<'ir>(builder: &mut Builder<'ir>, value: i64) -> Value<'ir> {
    int(builder, builder.context().index(), value)
}
