//! `skewer build`.

use std::path::PathBuf;

use skewer::Emit;

use crate::Failure;
use crate::files::{self, Input};
use crate::flags::CompileFlags;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// An object file.
    Obj,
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
    /// The triple to compile for.
    #[arg(long, default_value = "host", value_name = "TRIPLE")]
    target: String,
}

pub fn build(arguments: &Arguments) -> Result<(), Failure> {
    let compiler = arguments.compile.compiler(&arguments.target)?;
    let input = Input::read(&arguments.compile.file)?;
    let emit = match arguments.emit {
        Kind::Obj => Emit::Object,
        Kind::Asm => Emit::Assembly,
        Kind::Clif => Emit::Clif,
        Kind::Llvm => Emit::Llvm,
        Kind::Ssa => Emit::Ssa,
    };
    let (bytes, report) = compiler.emit(input.source(), emit)?;
    arguments.compile.show(&report);
    files::write(&arguments.output, &bytes)
}
