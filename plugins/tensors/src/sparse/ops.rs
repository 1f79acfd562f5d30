//! The ops of `sparse_tensor` that this plugin builds or looks into.

#![allow(dead_code, reason = "some ops are only built")]

pub use views::*;

#[skewer_framework::views(name = "sparse_tensor")]
mod views {
    /// The same elements in another format, sparse or dense.
    #[op]
    pub struct Convert<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The extent of one level.
    #[op]
    pub struct Lvl<'ir> {
        pub source: Operand<'ir>,
        pub level: Operand<'ir>,
        #[implied]
        pub size: Output<'ir, Index>,
    }

    /// Dense buffers in which to build one row.
    #[op]
    pub struct Expand<'ir> {
        pub tensor: Operand<'ir>,
        pub values: Output<'ir>,
        pub filled: Output<'ir>,
        pub added: Output<'ir>,
        pub count: Output<'ir>,
    }

    /// Runs its body for each stored element.
    #[op]
    pub struct Foreach<'ir> {
        pub tensor: Operand<'ir>,
        pub initial: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Computes from an element that may not be stored. An empty region stores nothing.
    #[op]
    pub struct Unary<'ir> {
        pub x: Operand<'ir>,
        pub out: Output<'ir>,
        pub present: Region<'ir>,
        pub absent: Region<'ir>,
    }

    /// Computes from two elements, of which both, the first or the second are stored.
    #[op]
    pub struct Binary<'ir> {
        pub x: Operand<'ir>,
        pub y: Operand<'ir>,
        pub out: Output<'ir>,
        pub overlap: Region<'ir>,
        pub left: Region<'ir>,
        pub right: Region<'ir>,
    }

    /// Ends a region.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }
}
