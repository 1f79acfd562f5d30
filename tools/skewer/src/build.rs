//! `skewer build`.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use skewer::{Backend, Emit};

use crate::Failure;
use crate::files::{self, Input};
use crate::flags::CompileFlags;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A program.
    Exe,
    /// An object file.
    Obj,
    /// A shared library.
    Shared,
    /// A C header that declares the public functions.
    Header,
    /// The machine instructions, to read.
    Asm,
    /// Cranelift's IR.
    Clif,
    /// LLVM's IR.
    Llvm,
    /// The ssa dialect that the back end is given.
    Ssa,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    compile: CompileFlags,
    /// The file to write, or - for standard output.
    #[arg(short, default_value = "-", value_name = "OUT")]
    output: PathBuf,
    /// What to write.
    #[arg(long, value_enum, default_value = "obj")]
    emit: Kind,
    /// Also write a C header that declares the public functions.
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,
    /// The triple to compile for.
    #[arg(long, default_value = "host", value_name = "TRIPLE")]
    target: String,
    /// The function that a program runs.
    #[arg(short, default_value = "main", value_name = "FUNCTION")]
    entry: String,
    /// Libraries and objects to link into a program or a shared library.
    #[arg(long, value_delimiter = ',', value_name = "FILE,...")]
    shared_libs: Vec<OsString>,
}

/// Refuses to spoil the input, another output or a terminal.
fn check_outputs(arguments: &Arguments) -> Result<(), Failure> {
    let resolved = |path: &Path| std::fs::canonicalize(path).ok().filter(|path| path.is_file());
    let (input, output, header) = (resolved(&arguments.compile.file), &arguments.output, arguments.header.as_ref());
    let is_binary = matches!(arguments.emit, Kind::Exe | Kind::Obj | Kind::Shared);
    let problem = if input.is_some() && [output].into_iter().chain(header).any(|path| resolved(path) == input) {
        "the output would replace the input"
    } else if header == Some(output) {
        "-o and --header name the same file"
    } else if is_binary && output == Path::new("-") && std::io::stdout().is_terminal() {
        "the output is binary, so name a file with -o"
    } else {
        return Ok(());
    };
    Err(Failure::General(problem.into()))
}

pub fn build(arguments: &Arguments) -> Result<(), Failure> {
    check_outputs(arguments)?;
    let mut compiler = arguments.compile.compiler(&arguments.target)?;
    for library in arguments.shared_libs.iter().filter(|library| !library.is_empty()) {
        // SAFETY: it is only linked, never loaded.
        compiler = unsafe { compiler.shared_library(library) };
    }
    let (emit, compiler) = match arguments.emit {
        Kind::Exe => (Emit::Executable, compiler.entry_point(&arguments.entry)),
        Kind::Obj => (Emit::Object, compiler),
        Kind::Shared => (Emit::SharedLibrary, compiler),
        Kind::Header => (Emit::Header, compiler),
        Kind::Asm => (Emit::Assembly, compiler),
        // The loops are then shaped for the back end whose IR is shown.
        Kind::Clif => (Emit::Clif, compiler.backend(Backend::Cranelift)),
        Kind::Llvm => (Emit::Llvm, compiler.backend(Backend::Llvm)),
        Kind::Ssa => (Emit::Ssa, compiler),
    };
    let input = Input::read(&arguments.compile.file)?;
    let (bytes, report) = compiler.emit(input.source(), emit)?;
    arguments.compile.show(&report);
    if let Some(path) = &arguments.header {
        files::write(path, &compiler.emit(input.source(), Emit::Header)?.0)?;
    }
    let is_loaded = matches!(emit, Emit::Executable | Emit::SharedLibrary);
    if is_loaded { files::write_program(&arguments.output, &bytes) } else { files::write(&arguments.output, &bytes) }
}
