//! The `complex` dialect.

pub use ops::*;

#[skewer_framework::views(name = "complex")]
mod ops {
    /// A constant, from a list of its two parts.
    #[op]
    pub struct Constant<'ir> {
        pub value: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// The number with these parts.
    #[op]
    pub struct Create<'ir> {
        pub re: Operand<'ir>,
        pub im: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The same bits as another type.
    #[op]
    pub struct Bitcast<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The real functions of a complex number.
    #[keywords(joined)]
    pub enum MeasureOp {
        Re,
        Im,
        Abs,
        Angle,
    }

    /// Maps a complex number to a real one.
    #[op]
    pub struct Measure<'ir> {
        #[mnemonic]
        pub kind: MeasureOp,
        pub input: Operand<'ir>,
        #[like(input, Type::element)]
        pub out: Output<'ir>,
    }

    /// The comparisons.
    #[keywords(joined)]
    pub enum CompareOp {
        Eq,
        Neq,
    }

    /// Compares two numbers.
    #[op]
    pub struct Compare<'ir> {
        #[mnemonic]
        pub kind: CompareOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The functions of one number.
    #[keywords(joined)]
    pub enum UnaryOp {
        Conj,
        Cos,
        Exp,
        Expm1,
        Log,
        Log1p,
        Neg,
        Rsqrt,
        Sign,
        Sin,
        Sqrt,
        Tan,
        Tanh,
    }

    /// Maps a number.
    #[op]
    pub struct Unary<'ir> {
        #[mnemonic]
        pub kind: UnaryOp,
        pub input: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// The functions of two numbers. The exponent of `powi` is an integer.
    #[keywords(joined)]
    pub enum BinaryOp {
        Add,
        Atan2,
        Div,
        Mul,
        Pow,
        Powi,
        Sub,
    }

    /// Combines two numbers.
    #[op]
    pub struct Binary<'ir> {
        #[mnemonic]
        pub kind: BinaryOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(lhs)]
        pub out: Output<'ir>,
    }
}
