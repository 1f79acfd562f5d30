//! Compiles MLIR to fast, parallel machine code, and runs it.
//!
//! A [`Compiler`] holds settings. It runs the pipeline, has a back end make an ELF object, and either hands that over
//! or loads it into this process as a [`Module`].

#![warn(unreachable_pub)]

mod artifact;
mod backend;
mod boundary;
mod build;
mod cache;
mod call;
mod compiler;
mod contexts;
mod disassemble;
mod error;
mod extension;
mod hints;
mod import;
mod jit;
mod loader;
mod module;
mod options;
mod pipeline;
mod processor;
mod resolve;
mod session;
mod signature;
mod surroundings;
mod tiers;
mod weights;

pub use backend::Emit;
#[doc(hidden)]
pub use call::frame::call_outermost;
pub use call::{
    Argument, Element, Function, In, InOut, Owned, Owner, Parameter, Prototype, Returned, Value, with_threads,
};
pub use compiler::{Compiler, Source};
pub use error::{Error, Result};
pub use module::Module;
pub use pipeline::Report;
pub use resolve::OpenMp;
pub use signature::{MemRefType, Signature, ValueType};
pub use skewer_framework::{Diagnostic, Severity, SourcePosition, melior};
pub use skewer_loops::Explanation;
pub use skewer_pipelines::{Backend, Level, Target, TargetError};
pub use skewer_ssa::{TrapCode, TrapReport};
pub use tiers::Promotion;
