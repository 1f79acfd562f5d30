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
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err("the input is UTF-16: convert it to UTF-8"),
        _ if bytes.contains(&0) => Err("the input is binary"),
        _ if bytes.trim_ascii().is_empty() => Err("the input is empty"),
        // Only comments may hold more than ASCII, so their encoding does not matter.
        _ => Ok(String::from_utf8_lossy(&bytes)),
    };
    let text = text.map_err(|problem| Failure::Located(format!("{name}: error: {problem}")))?;
    // A comment must end at a lone carriage return too, or it would hide the lines after it.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let budget = arguments.budget.map_or_else(Budget::default, Budget::new);
    match arguments.command.run(text.trim_start_matches('\u{feff}'), &budget) {
        Ok(output) => files::write(Path::new("-"), output.as_bytes()),
        Err(Error::Parse { line, column, message }) => {
            Err(Failure::Located(format!("{name}:{line}:{column}: error: {message}")))
        }
        Err(error) => Err(Failure::Located(format!("{name}: error: {error}"))),
    }
}
