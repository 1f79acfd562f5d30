//! `skewer poly` without the compiler, and so without MLIR: `poly calc|flow|schedule|codegen FILE`.

use std::io::Write;
use std::process::ExitCode;

use skewer_polyhedral::{Budget, Command, Error};

fn run() -> Result<(), String> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [command, path] = &arguments[..] else { return Err("usage: poly calc|flow|schedule|codegen FILE".into()) };
    let command: Command = command.parse().map_err(|error| format!("error: {error}"))?;
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: error: {error}"))?;
    let output = command.run(&text, &Budget::default()).map_err(|error| match error {
        Error::Parse { line, column, message } => format!("{path}:{line}:{column}: error: {message}"),
        other => format!("{path}: error: {other}"),
    })?;
    std::io::stdout().write_all(output.as_bytes()).map_err(|error| format!("error: {error}"))
}

fn main() -> ExitCode {
    run().inspect_err(|message| eprintln!("{message}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
