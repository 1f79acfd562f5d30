//! MLIR dialects, patterns, passes and plugins in safe Rust.
//!
//! IR is reached through small `Copy` handles ([`Op`], [`Value`], [`Block`], [`Region`], [`Type`], [`Attr`]) that
//! only read. Every change goes through a [`Builder`]. Handles live for one [`Ir::edit`], and what is erased is freed
//! only when that ends, so no handle can dangle.
//!
//! A handle cannot outlive its edit:
//!
//! ```compile_fail,E0521
//! fn keep(ir: &mut skewer_framework::Ir<'_>) {
//!     let mut kept = None;
//!     let _ = ir.edit(|root, _| Ok(kept = Some(root)));
//! }
//! ```
//!
//! Nor can it reach another thread:
//!
//! ```compile_fail,E0277
//! fn share(op: skewer_framework::Op<'_>) {
//!     std::thread::scope(|threads| drop(threads.spawn(move || op.name().len())));
//! }
//! ```

#![warn(unreachable_pub)]

extern crate self as skewer_framework;

pub mod analysis;
mod builder;
mod diagnostic;
pub mod dialect;
mod ffi;
mod host;
pub mod input;
pub mod interface;
mod ir;
mod opt;
mod pass;
mod pattern;
pub mod plugin;
mod point;
mod registry;
mod scope;
mod shared;
mod unverified;
mod upstream;

pub use builder::{Builder, NewOp, Position};
pub use diagnostic::{Diagnostic, Failed, Severity, SourcePosition};
pub use dialect::{
    AttrValue, Bufferize, Constants, Elementwise, FloatConstant, Fold, Folded, Inline, IntConstant, TypedOp, Verify,
};
pub use dialect::{Converts, InferTypes, Parser, Printer, RegionBranch, RegionEdge, Symbols, Syntax, VerifySymbols};
pub use host::Host;
pub use ir::{
    AffineExpr, AffineMap, AffineTerm, Attr, Block, Context, FastMath, IntegerSet, LlvmType, Location, MemRefType, Op,
    Region, Type, TypeKind, Use, Value, Values,
};
pub use ir::{Effect, EffectKind, QuantizedAxis, QuantizedType, RegionFlow};
pub use melior;
pub use opt::opt_main;
pub use pass::{Options, Pass, Pipeline, Setting};
#[doc(hidden)]
pub use pattern::with_pattern_state;
pub use pattern::{Aggregate, Conversion, Greedy, Pattern, PatternDefinition, Replacement, Rewrite, TypeLowering};
pub use point::Point;
pub use registry::Registry;
pub use scope::Ir;
pub use skewer_macros::{dialect, interface, pattern, views};
pub use smallvec;

/// The folder of the LLVM and MLIR installation that this was built against.
pub const LLVM_PREFIX: &str = env!("SKEWER_LLVM_PREFIX");

/// What a dialect or a pass usually needs.
pub mod prelude {
    pub use crate::dialect::constraints::*;
    pub use crate::dialect::{I32, Operand, Operands, Output, Outputs, Successor, Symbol};
    pub use crate::{
        AffineMap, Attr, AttrValue, Block, Builder, Constants, Context, Failed, FastMath, Fold, Folded, Inline,
        IntegerSet, Ir, Location, MemRefType, NewOp, Op, Options, Pass, Pattern, Pipeline, Position, Region, Registry,
        Rewrite, Type, TypeKind, TypedOp, Value, Values, Verify, dialect, export_plugin, match_op, pattern, require,
    };
}
