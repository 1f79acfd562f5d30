//! `skewer poly`.

use std::path::{Path, PathBuf};

use skewer_polyhedral::{Budget, Command, Error};

use crate::Failure;
use crate::files::{self, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// calc, flow, schedule or codegen.
    command: Command,
    /// The input, or - for standard input.
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Give up after this many units of work, each about one row operation.
    #[arg(long, value_name = "UNITS")]
    budget: Option<u64>,
}

pub fn poly(arguments: &Arguments) -> Result<(), Failure> {
    let Input { name, bytes } = Input::read(&arguments.file)?;
    let text =
        std::str::from_utf8(&bytes).map_err(|_| Failure::Located(format!("{name}: error: the input is not text")))?;
    let budget = arguments.budget.map_or_else(Budget::default, Budget::new);
    match arguments.command.run(text.trim_start_matches('\u{feff}'), &budget) {
        Ok(output) => files::write(Path::new("-"), output.as_bytes()),
        Err(Error::Parse { line, column, message }) => {
            Err(Failure::Located(format!("{name}:{line}:{column}: error: {message}")))
        }
        Err(error) => Err(Failure::Located(format!("{name}: error: {error}"))),
    }
}
