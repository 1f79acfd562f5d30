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

    /// An [`UnrealizedConversionCast`] between any numbers of values.
    #[op(name = "unrealized_conversion_cast")]
    pub struct ConversionOfMany<'ir> {
        pub inputs: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// A list of functions and globals.
    #[op]
    pub struct Module<'ir> {
        pub body: Region<'ir>,
    }
}
