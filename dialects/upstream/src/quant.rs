//! The `quant` dialect.

pub use ops::*;

#[skewer_framework::views(name = "quant")]
mod ops {
    /// To a quantised type from a float, back, and between such a type and its storage.
    #[keywords]
    pub enum CastOp {
        Qcast,
        Dcast,
        Scast,
    }

    /// Converts a scalar or a tensor.
    #[op]
    pub struct Cast<'ir> {
        #[mnemonic]
        pub kind: CastOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }
}
