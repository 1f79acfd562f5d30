//! Runs a Slab program; or with `--bytecode`, writes its IR for `skewer-opt`, `mlir-opt` or `skewer run`.

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use skewer::{Compiler, Source};
use skewer_framework::{Host, Ir, Registry};

fn run(file: &str, flag: Option<&str>) -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(file).map_err(|error| format!("{file}: error: {error}"))?;
    let mut registry = Registry::default();
    slab::register(&mut registry);

    let host = Host::new(&registry);
    let built = host.build(file, |b| slab::parse::program(b, file, &text));
    let bytes = built.and_then(|mut module| Ir::of(&mut module).bytecode());
    let bytes = bytes.map_err(|_| host.take_diagnostics().iter().map(ToString::to_string).collect::<String>())?;
    if flag == Some("--bytecode") {
        return Ok(std::io::stdout().write_all(&bytes)?);
    }

    let module = Compiler::new().registry(registry).compile(Source { name: file, bytes: &bytes })?;
    if flag == Some("--remarks") {
        module.report().diagnostics.iter().for_each(|remark| eprintln!("{remark}"));
    }
    // SAFETY: every access of a program whose shapes have been inferred is within its array.
    Ok(unsafe { module.function::<fn()>("main")?.call() }?)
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
