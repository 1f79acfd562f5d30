//! The `ub` dialect.

pub use ops::*;

#[skewer_framework::views(name = "ub")]
mod ops {
    /// A value that the program must not depend on.
    #[op]
    pub struct Poison<'ir> {
        pub out: Output<'ir>,
    }

    /// Ends a block that never runs to its end.
    #[op]
    pub struct Unreachable<'ir> {}
}
