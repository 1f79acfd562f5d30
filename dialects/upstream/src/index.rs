//! The `index` dialect.

pub use ops::*;

#[skewer_framework::views(name = "index")]
mod ops {
    use super::Predicate;

    /// A constant is an `index` or an `i1`.
    #[keywords]
    pub enum ConstantOp {
        Constant,
        #[op(name = "bool.constant")]
        BoolConstant,
    }

    /// A constant.
    #[op]
    pub struct Constant<'ir> {
        #[mnemonic]
        pub kind: ConstantOp,
        pub value: Attr<'ir>,
        #[like(value)]
        pub out: Output<'ir>,
    }

    /// How many bits an `index` has.
    #[op]
    pub struct Sizeof<'ir> {
        #[implied]
        pub bits: Output<'ir, Index>,
    }

    /// The operations on two indices.
    #[keywords(joined)]
    pub enum BinaryOp {
        Add,
        Sub,
        Mul,
        DivS,
        DivU,
        CeilDivS,
        CeilDivU,
        FloorDivS,
        RemS,
        RemU,
        And,
        Or,
        XOr,
        Shl,
        ShrS,
        ShrU,
        MinS,
        MaxS,
        MinU,
        MaxU,
    }

    /// Combines two indices.
    #[op]
    pub struct Binary<'ir> {
        #[mnemonic]
        pub kind: BinaryOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[implied]
        pub out: Output<'ir, Index>,
    }

    /// A conversion extends with the sign, or with zeros.
    #[keywords(joined)]
    pub enum CastOp {
        CastS,
        CastU,
    }

    /// Converts an integer to an index, or back.
    #[op]
    pub struct Cast<'ir> {
        #[mnemonic]
        pub kind: CastOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Compares indices.
    #[op]
    pub struct Cmp<'ir> {
        #[name = "pred"]
        pub predicate: Predicate,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        #[like(lhs, Type::mask)]
        pub out: Output<'ir>,
    }
}

crate::enum_attributes! {
    /// How two indices are compared.
    Predicate = "index.cmp_predicate" {
        Eq = "eq", Ne = "ne", Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
        Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    }
}
