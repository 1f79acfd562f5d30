//! The seam to the back ends. Each turns a module of `ssa` ops into a position-independent ELF object, which the JIT
//! loads and `skewer build` writes, or into text.

use skewer_framework::{Failed, Op};
use skewer_pipelines::{Backend, Level, Settings, Target};
use skewer_ssa as ssa;
use target_lexicon::Triple;

use crate::signature::{symbol_name, top_level};
use crate::surroundings;

/// What to compile to, other than code in this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// A position-independent ELF object, with the print helpers that it calls.
    Object,
    /// A program that calls the first entry point, or `main`. The system's C compiler links it.
    Executable,
    /// A shared library. The system's C compiler links it.
    SharedLibrary,
    /// A C header that declares the public functions.
    Header,
    /// The machine instructions, as text.
    Assembly,
    /// Cranelift's IR, as text.
    Clif,
    /// LLVM's IR after its passes, as text.
    Llvm,
    /// The `ssa` dialect that the back end would be given, as text.
    Ssa,
}

pub(crate) fn triple(target: &Target) -> Triple {
    target.triple().parse().expect("a target has one of two triples")
}

pub(crate) fn object(module: Op<'_>, settings: &Settings, is_for_jit: bool) -> Result<Vec<u8>, Failed> {
    match settings.target.backend() {
        Backend::Llvm => llvm(module, settings, skewer_llvm::Output::Object),
        _ => cranelift(module, settings, skewer_cranelift::Output::Object, is_for_jit),
    }
}

/// Whether the functions of `module` may lie in several objects. Aliases, sections and exit handlers belong to one.
fn is_divisible(module: Op<'_>) -> bool {
    top_level(module).all(|item| {
        let is_of_one_object = matches!(symbol_name(item), Some("atexit" | "__dso_handle"));
        !is_of_one_object && !item.is::<ssa::Alias<'_>>() && item.attr("section").is_none()
    })
}

/// Objects for the JIT's loader to link together.
pub(crate) fn objects_for_jit(module: Op<'_>, settings: &Settings) -> Result<Vec<Vec<u8>>, Failed> {
    if settings.target.backend() != Backend::Llvm || !is_divisible(module) {
        return Ok(vec![object(module, settings, true)?]);
    }
    let &Settings { ref target, level, source_lines, .. } = settings;
    let options =
        skewer_llvm::Options { triple: &triple(target), cpu: target.cpu(), optimize: level > Level::O0, source_lines };
    skewer_llvm::compile_parts(module, &top_level(module).collect::<Vec<_>>(), &options, surroundings::processors())
}

pub(crate) fn assembly(module: Op<'_>, settings: &Settings) -> Result<Vec<u8>, Failed> {
    if settings.target.backend() == Backend::Llvm {
        return llvm(module, settings, skewer_llvm::Output::Assembly);
    }
    let listing = crate::disassemble::listing(&object(module, settings, false)?, &triple(&settings.target));
    listing.map(String::into_bytes).ok_or_else(|| module.location().error("LLVM cannot disassemble the code"))
}

/// Whether `name` is one of Skewer's own functions. No exception may leave a parallel region.
fn always_returns(name: &str) -> bool {
    skewer_support::symbol(name).or_else(|| skewer_runtime::symbol(name)).is_some()
}

pub(crate) fn cranelift(
    module: Op<'_>,
    settings: &Settings,
    output: skewer_cranelift::Output,
    is_for_jit: bool,
) -> Result<Vec<u8>, Failed> {
    let Settings { target, level, .. } = settings;
    let options = skewer_cranelift::Options {
        triple: &triple(target),
        cpu: target.cpu(),
        optimize: *level > Level::O0,
        is_for_jit,
        always_returns,
    };
    skewer_cranelift::compile(module, &options, output)
}

pub(crate) fn llvm(module: Op<'_>, settings: &Settings, output: skewer_llvm::Output) -> Result<Vec<u8>, Failed> {
    let &Settings { ref target, level, source_lines, .. } = settings;
    let options =
        skewer_llvm::Options { triple: &triple(target), cpu: target.cpu(), optimize: level > Level::O0, source_lines };
    skewer_llvm::compile(module, &options, output)
}
