//! Runs a Slab program; or with `--bytecode`, writes its IR for `skewer-opt`, `mlir-opt` or `skewer run`.

#![forbid(unsafe_code)]

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use skewer::{Compiler, Source};
use skewer_framework::Registry;

fn run(file: &str, flag: Option<&str>) -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{file}: error: {error}"))?;
    let registry = Registry::of(slab::register);
    let bytes = registry.build_bytecode(file, |b| slab::parse::program(b, file, &text))?;
    if flag == Some("--bytecode") {
        return Ok(std::io::stdout().write_all(&bytes)?);
    }
    let module = Compiler::new().registry(registry).compile(Source { name: file, bytes: &bytes })?;
    if flag == Some("--remarks") {
        module.report().diagnostics.iter().for_each(|remark| eprintln!("{remark}"));
    }
    Ok(module.run_isolated("main")?)
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into()).collect();
    let outcome = match &arguments[..] {
        [file] if !file.starts_with("--") => run(file, None),
        [flag, file] if flag == "--bytecode" || flag == "--remarks" => run(file, Some(flag)),
        _ => Err("usage: slab [--bytecode | --remarks] FILE".into()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
