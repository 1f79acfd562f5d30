//! The `math` dialect.

pub use ops::*;

#[skewer_framework::views(name = "math")]
mod ops {
    /// The functions of one float.
    #[keywords(joined)]
    pub enum UnaryOp {
        AbsF,
        Acos,
        Acosh,
        Asin,
        Asinh,
        Atan,
        Atanh,
        Cbrt,
        Ceil,
        Cos,
        Cosh,
        Erf,
        Erfc,
        Exp,
        Exp2,
        Expm1,
        Floor,
        Log,
        Log10,
        Log1p,
        Log2,
        Round,
        RoundEven,
        Rsqrt,
        Sin,
        Sinh,
        Sqrt,
        Tan,
        Tanh,
        Trunc,
    }

    /// Maps a float.
    #[op]
    pub struct Unary<'ir> {
        #[mnemonic]
        pub kind: UnaryOp,
        pub input: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// The functions of a float and one more number.
    #[keywords(joined)]
    pub enum BinaryOp {
        Atan2,
        CopySign,
        FPowI,
        PowF,
    }

    /// Combines a float with another number.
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

    /// The functions of one integer.
    #[keywords(joined)]
    pub enum IntUnaryOp {
        AbsI,
        Ctlz,
        Cttz,
        Ctpop,
    }

    /// Maps an integer.
    #[op]
    pub struct IntUnary<'ir> {
        #[mnemonic]
        pub kind: IntUnaryOp,
        pub input: Operand<'ir>,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// `lhs * rhs + addend`, rounded once.
    #[op]
    pub struct Fma<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub addend: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(lhs)]
        pub out: Output<'ir>,
    }

    /// Confines a float to a range.
    #[op]
    pub struct Clampf<'ir> {
        pub input: Operand<'ir>,
        pub min: Operand<'ir>,
        pub max: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(input)]
        pub out: Output<'ir>,
    }

    /// The classes of floats.
    #[keywords(joined)]
    pub enum ClassOp {
        IsFinite,
        IsInf,
        IsNan,
        IsNormal,
    }

    /// Whether a float is of a class.
    #[op]
    pub struct Classify<'ir> {
        #[mnemonic]
        pub kind: ClassOp,
        pub input: Operand<'ir>,
        #[like(input, Type::mask)]
        pub out: Output<'ir>,
    }

    /// The sine and the cosine of a float.
    #[op]
    pub struct Sincos<'ir> {
        pub input: Operand<'ir>,
        pub fastmath: FastMath,
        #[like(input)]
        pub sin: Output<'ir>,
        #[like(input)]
        pub cos: Output<'ir>,
    }

    /// An integer to an integer power.
    #[op]
    pub struct Ipowi<'ir> {
        pub base: Operand<'ir>,
        pub exponent: Operand<'ir>,
        #[like(base)]
        pub out: Output<'ir>,
    }
}
