//! The `func` dialect.

pub use ops::*;

#[skewer_framework::views(name = "func")]
mod ops {
    /// A function; with an empty body, one that is defined elsewhere.
    #[op]
    pub struct Func<'ir> {
        pub sym_name: &'ir str,
        pub function_type: Type<'ir>,
        pub sym_visibility: Option<&'ir str>,
        pub body: Region<'ir>,
    }

    /// Calls a function by name.
    #[op]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// Calls a function value.
    #[op]
    pub struct CallIndirect<'ir> {
        pub callee: Operand<'ir>,
        pub arguments: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// A function as a value.
    #[op]
    pub struct Constant<'ir> {
        pub value: Symbol<'ir>,
        pub out: Output<'ir>,
    }

    /// Leaves the function.
    #[op]
    pub struct Return<'ir> {
        pub values: Operands<'ir>,
    }
}
