//! The `ml_program` dialect.

pub use ops::*;

#[skewer_framework::views(name = "ml_program")]
mod ops {
    /// A value that lasts between calls.
    #[op]
    pub struct Global<'ir> {
        pub sym_name: &'ir str,
        pub sym_visibility: Option<&'ir str>,
        #[name = "type"]
        pub ty: Type<'ir>,
        pub is_mutable: bool,
        pub value: Option<Attr<'ir>>,
    }

    /// What a global holds now.
    #[op]
    pub struct GlobalLoad<'ir> {
        pub global: Symbol<'ir>,
        pub out: Output<'ir>,
    }

    /// What a global that is not mutable holds.
    #[op]
    pub struct GlobalLoadConst<'ir> {
        pub global: Symbol<'ir>,
        pub out: Output<'ir>,
    }

    /// Gives a global a new value.
    #[op]
    pub struct GlobalStore<'ir> {
        pub global: Symbol<'ir>,
        pub value: Operand<'ir>,
    }
}
