//! The Cranelift back end: from a module of `ssa` ops to a position-independent ELF object.
//!
//! `translate` turns each function into Cranelift's IR and legalises on the way, `improve` prepares its loops,
//! `encode` has Cranelift compile it, and `object` gathers the results.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod encode;
mod improve;
mod machine;
mod object;
mod shape;
mod symbols;
mod translate;

use skewer_framework::{Failed, Op};
use target_lexicon::Triple;

/// What to compile for.
#[derive(Clone, Copy, Debug)]
pub struct Options<'target> {
    /// Linux on x86-64 or aarch64.
    pub triple: &'target Triple,
    /// `native`, `generic`, `x86-64`, `x86-64-v2` to `x86-64-v4`, or `neoverse-n1`.
    pub cpu: &'target str,
    /// Whether to spend time on faster code.
    pub optimize: bool,
}

/// What to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// An ELF object.
    Object,
    /// Cranelift's IR, as text.
    Clif,
}

/// Compiles `module`, which holds only `ssa` ops. Errors are reported as diagnostics.
pub fn compile(module: Op<'_>, options: &Options<'_>, output: Output) -> Result<Vec<u8>, Failed> {
    let machine = machine::Machine::new(options).map_err(|problem| module.location().error(problem))?;
    object::compile(module, &machine, output)
}
