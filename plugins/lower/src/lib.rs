//! Lowers MLIR's own dialects to `ssa`.
//!
//! `skewer-to-ssa` translates each function in one walk: `translate` knows the source ops, and `emit` knows how to
//! write good `ssa`.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod data;
mod emit;
mod fate;
mod globals;
mod layout;
mod polynomial;
mod target;
mod temporaries;
mod to_ssa;
mod translate;
mod traps;
mod unit;

pub use emit::SCRATCH_TABLE;
pub use fate::Fate;
use skewer_framework::{Failed, Pass, Registry};
pub use target::{RUNTIME_MARKS, check_target};

/// In a function's `passthrough` list, says that any of its calls may return twice. An `llvm.call` has no such
/// attribute of its own.
pub const CALLS_RETURN_TWICE: &str = "skewer-calls-return-twice";

type Result<T = ()> = std::result::Result<T, Failed>;

/// Adds the passes `skewer-mark-temporaries`, `skewer-to-ssa` and `skewer-lower-traps` to `registry`.
pub fn register(registry: &mut Registry) {
    registry.pass(
        Pass::new("skewer-to-ssa", "Translate a module to the ssa dialect", to_ssa::run)
            .option("fma", "false", "Fuse a multiplication and an addition that both allow `contract`")
            .option("fast-math", "false", "Treat every float op as if it had all fast-math flags")
            .option("relaxed-math", "false", "Give every float op the flags contract and afn")
            .option("check-bounds", "false", "Trap on a memref access that is out of range")
            .option("target", "host", "The triple whose C calling convention to follow")
            .option("catch-traps", "false", "Tell the JIT of each temporary, so that a call which traps can free it")
            .uses(&["ssa", "arith"]),
    );
    registry.pass(Pass::new("skewer-mark-temporaries", "Find the buffers that a trap may free", temporaries::run));
    registry.pass(
        Pass::new("skewer-lower-traps", "Check divisions, and supply the handler of traps", traps::run)
            .option("catch-traps", "false", "Leave the handler to the JIT, in place of one that prints and aborts")
            .uses(&["ssa"]),
    );
}
