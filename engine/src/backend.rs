//! The seam to the back ends. Each turns a module of `ssa` ops into a position-independent ELF object, which the JIT
//! loads and `skewer build` writes, or into text.

use skewer_framework::{Failed, Op};
use skewer_pipelines::{Backend, Level, Settings};

/// What to compile to, other than code in this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// A position-independent ELF object.
    Object,
    /// The machine instructions, as text.
    Assembly,
    /// Cranelift's IR, as text.
    Clif,
    /// LLVM's IR after its passes, as text.
    Llvm,
    /// The `ssa` dialect that the back end would be given, as text.
    Ssa,
}

pub(crate) fn generate(module: Op<'_>, settings: &Settings, emit: Emit) -> Result<Vec<u8>, Failed> {
    let Settings { target, level, .. } = settings;
    let optimize = *level > Level::O0;
    let llvm = |output: skewer_llvm::Output| {
        let (triple, cpu, source_lines) = (target.triple(), target.cpu(), settings.source_lines);
        skewer_llvm::compile(module, &skewer_llvm::Options { triple, cpu, optimize, source_lines }, output)
    };
    let cranelift = |output: skewer_cranelift::Output| {
        let options = skewer_cranelift::Options { triple: target.triple(), cpu: target.cpu(), optimize };
        skewer_cranelift::compile(module, &options, output)
    };
    match (target.backend(), emit) {
        (_, Emit::Ssa) => Ok(format!("{module}\n").into_bytes()),
        (_, Emit::Clif) => cranelift(skewer_cranelift::Output::Clif),
        (Backend::Cranelift, Emit::Object) => cranelift(skewer_cranelift::Output::Object),
        (Backend::Cranelift, Emit::Assembly) => {
            let listing = crate::disassemble::listing(&cranelift(skewer_cranelift::Output::Object)?, target.triple());
            listing.map(String::into_bytes).ok_or_else(|| module.location().error("LLVM cannot disassemble the code"))
        }
        (_, Emit::Llvm) => llvm(skewer_llvm::Output::Ir),
        (Backend::Llvm, Emit::Object) => llvm(skewer_llvm::Output::Object),
        (Backend::Llvm, Emit::Assembly) => llvm(skewer_llvm::Output::Assembly),
    }
}
