//! The `builtin` dialect.

pub use ops::*;

#[skewer_framework::views(name = "builtin")]
mod ops {
    /// The same bits as another type.
    #[op]
    pub struct UnrealizedConversionCast<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }
}
