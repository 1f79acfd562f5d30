//! `skewer explain`.

use std::path::PathBuf;

use crate::Failure;
use crate::files::{self, Input};
use crate::flags::CompileFlags;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    compile: CompileFlags,
    /// Draw each nest's two outer loops, with their dependences and tiles, in place of the text.
    #[arg(long)]
    svg: bool,
    /// The file to write, or - for standard output.
    #[arg(short, default_value = "-", value_name = "OUT")]
    output: PathBuf,
}

pub fn explain(arguments: &Arguments) -> Result<(), Failure> {
    let input = Input::read(&arguments.compile.file)?;
    let (explanation, report) = arguments.compile.compiler("host")?.explain(input.source())?;
    arguments.compile.show(&report);
    files::write(&arguments.output, if arguments.svg { explanation.svg } else { explanation.text }.as_bytes())
}
