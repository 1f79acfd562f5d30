//! The LLVM back end: from a module of `ssa` ops to a position-independent ELF object.
//!
//! `translate` writes the module in LLVM's IR, and `machine` runs a short pipeline and generates code.
//!
//! This crate is internal to Skewer, and may change in any release.

#![deny(unsafe_code)]

mod emit;
mod high_products;
mod machine;
mod translate;

use inkwell::context::Context;
use inkwell::targets::FileType;
use skewer_framework::{Failed, Op};
use target_lexicon::{Architecture, Triple};

use crate::machine::Machine;
use crate::translate::{Translation, translate};

/// What to compile for.
#[derive(Clone, Copy, Debug)]
pub struct Options<'target> {
    /// Linux on x86-64 or aarch64.
    pub triple: &'target Triple,
    /// `native`, or a processor as LLVM spells it.
    pub cpu: &'target str,
    /// Whether to spend time on faster code.
    pub optimize: bool,
    /// Whether to record the source line of each instruction.
    pub source_lines: bool,
}

/// What to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// An ELF object.
    Object,
    /// Assembly, as text.
    Assembly,
    /// LLVM's IR after the pipeline, as text.
    Ir,
}

/// Compiles `module`, which holds only `ssa` ops. Errors are reported as diagnostics.
pub fn compile(module: Op<'_>, options: &Options<'_>, output: Output) -> Result<Vec<u8>, Failed> {
    let failure = |problem: String| module.location().error(format!("LLVM cannot compile this: {}", problem.trim()));
    let machine = Machine::new(options).map_err(failure)?;
    let context = Context::create();
    let target = machine.new_module(&context);
    let translation = Translation { attributes: &machine.attributes(), source_lines: options.source_lines };
    translate(module, &context, &target, &translation)?;
    // Past this point, malformed IR would end the process.
    target.verify().map_err(|problem| failure(problem.to_string()))?;
    if options.optimize {
        machine.optimize(&target).map_err(failure)?;
    }
    if options.triple.architecture == Architecture::X86_64 {
        high_products::fence_all(&context, &target);
    }
    match output {
        Output::Ir => Ok(target.print_to_string().to_bytes().to_vec()),
        Output::Assembly => machine.generate(&target, FileType::Assembly).map_err(failure),
        Output::Object => machine.generate(&target, FileType::Object).map_err(failure),
    }
}
