//! The `ssa` dialect: what Skewer's back ends read.

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod abi;
mod calls;
mod canonical;
mod fold;
mod from_arith;
mod inline;
mod integers;
mod marking;
mod ops;
mod placement;
mod trap;
mod verify;

pub use abi::{Abi, Convention, Marks, StackCopy, llvm_attributes};
pub use ops::ssa::*;
pub use placement::{Keep, Placement, Visibility};
use skewer_framework::Registry;
pub use trap::{FORGET_TEMPORARY, HOLD_TEMPORARY, PIECE_INFIX, TRAP_HANDLER, TrapCode, TrapReport, source_name};

/// Adds the dialect to `registry`.
pub fn register(registry: &mut Registry) {
    registry.dialect(DIALECT);
    canonical::register(registry);
}
