//! The LLVM back end: from a module of `ssa` ops to a position-independent ELF object.
//!
//! `translate` writes the module in LLVM's IR, and `machine` runs a short pipeline and generates code. For the
//! JIT, `parts` does both for several objects at once.
//!
//! This crate is internal to Skewer, and may change in any release.

#![deny(unsafe_code)]

mod emit;
mod guarded;
mod high_products;
mod machine;
mod parts;
mod translate;

use inkwell::context::Context;
use inkwell::module::Module;
use rustc_hash::FxHashSet;
use skewer_framework::{Failed, Op};
use target_lexicon::{Architecture, Triple};

use crate::machine::Machine;
pub use crate::machine::pipeline;
pub use crate::parts::compile_parts;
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
    compile_items(module, None, options, output)
}

fn failure(module: Op<'_>) -> impl FnOnce(String) -> Failed {
    move |problem| module.location().error(format!("LLVM cannot compile this: {}", problem.trim()))
}

fn compile_items<'ir>(
    module: Op<'ir>,
    part: Option<&FxHashSet<Op<'ir>>>,
    options: &Options<'_>,
    output: Output,
) -> Result<Vec<u8>, Failed> {
    let (machine, context) = (Machine::new(options).map_err(failure(module))?, Context::create());
    let target = translated(module, part, &context, &machine, options)?;
    finish(machine, &context, target, options, output)
        .inspect_err(|_| std::mem::forget(context))
        .map_err(failure(module))
}

fn translated<'llvm, 'ir>(
    module: Op<'ir>,
    part: Option<&FxHashSet<Op<'ir>>>,
    context: &'llvm Context,
    machine: &Machine,
    options: &Options<'_>,
) -> Result<Module<'llvm>, Failed> {
    let target = machine.new_module(context);
    let translation = Translation { attributes: &machine.attributes(), source_lines: options.source_lines, part };
    translate(module, context, &target, &translation)?;
    // Past this point, malformed IR would end the process.
    target.verify().map_err(|problem| failure(module)(problem.to_string()))?;
    Ok(target)
}

/// After an error, the context has been freed, and the caller must forget it.
fn finish<'llvm>(
    machine: Machine,
    context: &'llvm Context,
    target: Module<'llvm>,
    options: &Options<'_>,
    output: Output,
) -> Result<Vec<u8>, String> {
    let run = || {
        if options.optimize {
            machine.optimize(&target)?;
        }
        if options.triple.architecture == Architecture::X86_64 {
            high_products::fence_all(context, &target);
        }
        match output {
            Output::Ir => Ok(target.print_to_string().to_bytes().to_vec()),
            Output::Assembly | Output::Object => machine.generate(&target, output == Output::Assembly),
        }
    };
    run().inspect_err(|_| {
        std::mem::forget(target);
        machine.forget_freed();
    })
}
