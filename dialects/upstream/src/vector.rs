//! The `vector` dialect.

pub use ops::*;

#[skewer_framework::views(name = "vector")]
mod ops {
    /// Reads neighbouring elements.
    #[op]
    pub struct Load<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub value: Output<'ir>,
    }

    /// Writes neighbouring elements.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
    }

    /// Writes the neighbouring elements that a mask picks.
    #[op]
    pub struct Maskedstore<'ir> {
        pub memref: Operand<'ir>,
        pub indices: Operands<'ir>,
        pub mask: Operand<'ir>,
        pub value: Operand<'ir>,
    }

    /// Repeats a scalar or a smaller vector.
    #[op]
    pub struct Broadcast<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// A vector of the given scalars.
    #[op]
    pub struct FromElements<'ir> {
        pub elements: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// Part of a vector. In `static_position`, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Extract<'ir> {
        pub source: Operand<'ir>,
        pub position: Operands<'ir>,
        pub static_position: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// A vector with a part replaced. In `static_position`, `i64::MIN` stands for the next operand.
    #[op]
    pub struct Insert<'ir> {
        pub value: Operand<'ir>,
        pub into: Operand<'ir>,
        pub position: Operands<'ir>,
        pub static_position: Vec<i64>,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// Picks lanes from `lhs` followed by `rhs`.
    #[op]
    pub struct Shuffle<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub mask: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// Runs the one op in its region on the lanes that a mask picks.
    #[op]
    pub struct Mask<'ir> {
        pub mask: Operand<'ir>,
        pub passthru: Option<Operand<'ir>>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Prints a value, punctuation or a string.
    #[op]
    pub struct Print<'ir> {
        pub value: Option<Operand<'ir>>,
        pub punctuation: Option<Attr<'ir>>,
        #[name = "stringLiteral"]
        pub text: Option<&'ir [u8]>,
    }
}
