//! The `func` dialect.

use skewer_framework::{Builder, Op, Type};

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

/// What `@name` means at the builder's position. If that is nothing, it becomes a function of type `ty` that is defined
/// elsewhere. Panics where [`Builder::declare`] does.
#[track_caller]
pub fn declare<'ir>(builder: &mut Builder<'ir>, name: &str, ty: Type<'ir>) -> Op<'ir> {
    builder.declare(name, |builder| func(builder, name, ty, Some("private")).op)
}
