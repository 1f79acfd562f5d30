//! The ops that compute each element from those in its place. A dimension of 1 is repeated to fit.

pub use ops::*;

#[skewer_framework::views(name = "tosa")]
mod ops {
    use crate::tosa::{Boolean, NanMode, RoundingMode};

    /// The functions of one element.
    #[keywords]
    pub enum UnaryOp {
        Abs,
        BitwiseNot,
        Cast,
        Ceil,
        Clz,
        Cos,
        Erf,
        Exp,
        Floor,
        Identity,
        Log,
        LogicalNot,
        Reciprocal,
        Rsqrt,
        Sigmoid,
        Sin,
        Tanh,
    }

    /// Maps each element.
    #[op]
    pub struct Unary<'ir> {
        #[mnemonic]
        pub kind: UnaryOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The functions of two elements.
    #[keywords]
    pub enum BinaryOp {
        Add,
        BitwiseAnd,
        BitwiseOr,
        BitwiseXor,
        Equal,
        Greater,
        GreaterEqual,
        Intdiv,
        LogicalAnd,
        LogicalLeftShift,
        LogicalOr,
        LogicalRightShift,
        LogicalXor,
        Pow,
        Sub,
    }

    /// Combines two tensors.
    #[op]
    pub struct Binary<'ir> {
        #[mnemonic]
        pub kind: BinaryOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Which of two elements to take.
    #[keywords]
    pub enum ExtremumOp {
        Maximum,
        Minimum,
    }

    /// The greater or the lesser of each pair.
    #[op]
    pub struct Extremum<'ir> {
        #[mnemonic]
        pub kind: ExtremumOp,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub nan_mode: NanMode,
        pub out: Output<'ir>,
    }

    /// Shifts with the sign, and may round.
    #[op]
    pub struct ArithmeticRightShift<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub round: Boolean,
        pub out: Output<'ir>,
    }

    /// Multiplies. A product of `i32`s is then shifted right, and rounded.
    #[op]
    pub struct Mul<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub shift: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Negates about a zero point.
    #[op]
    pub struct Negate<'ir> {
        pub input: Operand<'ir>,
        pub input_zp: Operand<'ir>,
        pub output_zp: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Confines each element to a range.
    #[op]
    pub struct Clamp<'ir> {
        pub input: Operand<'ir>,
        pub min_val: Attr<'ir>,
        pub max_val: Attr<'ir>,
        pub nan_mode: NanMode,
        pub out: Output<'ir>,
    }

    /// Picks from one of two tensors.
    #[op]
    pub struct Select<'ir> {
        pub condition: Operand<'ir>,
        pub if_true: Operand<'ir>,
        pub if_false: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Looks each element up; an `i16` is interpolated.
    #[op]
    pub struct Table<'ir> {
        pub input: Operand<'ir>,
        pub table: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Takes integers to another scale and zero point.
    #[op]
    pub struct Rescale<'ir> {
        pub input: Operand<'ir>,
        pub multiplier: Operand<'ir>,
        pub shift: Operand<'ir>,
        pub input_zp: Operand<'ir>,
        pub output_zp: Operand<'ir>,
        pub scale32: Boolean,
        pub rounding_mode: RoundingMode,
        pub per_channel: Boolean,
        pub input_unsigned: Boolean,
        pub output_unsigned: Boolean,
        pub out: Output<'ir>,
    }

    /// A product in fixed point, of scalars, vectors or tensors.
    #[op]
    pub struct ApplyScale<'ir> {
        pub value: Operand<'ir>,
        pub multiplier: Operand<'ir>,
        pub shift: Operand<'ir>,
        pub rounding_mode: RoundingMode,
        pub out: Output<'ir>,
    }
}
