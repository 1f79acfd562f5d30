//! The Cranelift back end: from a module of `ssa` ops to a position-independent ELF object.
//!
//! `translate` turns each function into Cranelift's IR and legalises on the way, `improve` prepares its loops,
//! `encode` has Cranelift compile it, `object` gathers the results, and `elf` writes them.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

mod data;
mod elf;
mod encode;
mod improve;
mod machine;
mod object;
mod protection;
mod shape;
mod stubs;
mod symbols;
mod translate;

use skewer_framework::{Failed, Op};
use target_lexicon::Triple;

/// What to compile for.
#[derive(Clone, Copy, Debug)]
pub struct Options<'target> {
    /// Linux on x86-64 or aarch64.
    pub triple: &'target Triple,
    /// `native`, `generic`, `x86-64`, `x86-64-v2` to `x86-64-v4`, `cascadelake` or `neoverse-n1`.
    pub cpu: &'target str,
    /// Whether to spend time on faster code.
    pub optimize: bool,
    /// Whether the object is only loaded into this process, where no loader reads its notes.
    pub is_for_jit: bool,
    /// Whether the function of this name is known never to be left by an exception or a `longjmp`.
    pub always_returns: fn(&str) -> bool,
}

/// What to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// An ELF object.
    Object,
    /// Cranelift's IR, as text.
    Clif,
}

/// Reports that `op` needs what only the other back end has. `problem` starts the message.
fn refuse(op: Op<'_>, problem: &str) -> Failed {
    op.error(format!("{problem} is not supported by Cranelift; use --backend=llvm"))
}

/// Compiles `module`, which holds only `ssa` ops. Errors are reported as diagnostics.
pub fn compile(module: Op<'_>, options: &Options<'_>, output: Output) -> Result<Vec<u8>, Failed> {
    let machine = machine::Machine::new(options).map_err(|problem| module.location().error(problem))?;
    object::compile(module, &machine, options, output)
}
