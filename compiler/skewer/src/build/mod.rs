//! What `skewer build` makes of a module: objects, programs, libraries, C headers and text to read.

mod header;
mod link;
mod nests;
mod program;

use skewer_framework::{Failed, Op};
use skewer_pipelines::{Backend, Settings};

use self::link::Linker;
pub(crate) use self::nests::has_threads_for;
use crate::resolve::Imports;
use crate::signature::Signatures;
use crate::{Emit, Report, backend};

/// A module in `ssa`, and all that decides what is made of it.
pub(crate) struct Build<'build, 'ir> {
    pub module: Op<'ir>,
    pub signatures: Signatures,
    pub settings: &'build Settings,
    pub imports: &'build Imports,
    /// The function that a program calls.
    pub entry: &'build str,
}

impl Build<'_, '_> {
    pub(crate) fn emit(&self, emit: Emit, report: &mut Report) -> Result<Vec<u8>, Failed> {
        let &Self { module, settings, imports, .. } = self;
        let generated = report.time("generate code", || match emit {
            Emit::Object | Emit::Executable | Emit::SharedLibrary => backend::object(module, settings, false),
            Emit::Assembly => backend::assembly(module, settings),
            Emit::Clif => backend::cranelift(module, settings, skewer_cranelift::Output::Clif, false),
            Emit::Llvm => backend::llvm(module, settings, skewer_llvm::Output::Ir),
            Emit::Ssa => Ok(format!("{module}\n").into_bytes()),
            Emit::Header => Ok(header::header(module, &self.signatures).into_bytes()),
        })?;
        let is_code = !matches!(emit, Emit::Clif | Emit::Ssa | Emit::Header);
        if is_code && !has_threads_for(&settings.target) && nests::are_named_in(&generated) {
            let triple = settings.target.triple();
            let advice = format!("run `rustup target add {triple}`, and build Skewer again");
            return Err(module
                .location()
                .error(format!("this Skewer cannot run parallel loops on {triple}; {advice}")));
        }
        let linker = |object| Linker { module, object, target: &settings.target, imports };
        match emit {
            Emit::Object => report.time("link", || linker(generated).object()),
            Emit::SharedLibrary => report.time("link", || linker(generated).shared_library()),
            Emit::Executable => report.time("link", || linker(generated).executable(&self.signatures, self.entry)),
            // Cranelift's is a listing, to be read only.
            Emit::Assembly if settings.target.backend() == Backend::Llvm => {
                Ok(nests::add_to_assembly(generated, &settings.target))
            }
            Emit::Llvm => Ok(nests::add_to_llvm_ir(generated, &settings.target)),
            _ => Ok(generated),
        }
    }
}

/// Whether `symbol` can be the label of a C declaration, which compilers hand to the assembler unquoted.
fn is_label(symbol: &str) -> bool {
    symbol.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
}
