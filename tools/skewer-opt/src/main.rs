//! `mlir-opt`, with Skewer's plugins and yours.

#![forbid(unsafe_code)]

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use skewer_framework::{Registry, opt_main, plugin};

const OVERVIEW: &str = "\
Skewer's optimiser driver. It takes all that mlir-opt takes, and:

  --load-plugin=FILE        load a plugin, beside the installed ones and those in SKEWER_PLUGIN_PATH
  --list-plugins            list the plugins, with their dialects, passes and patterns
  --dialect-reference=NAME  print the reference page of a plugin's dialect
";

/// The command line. Plugins must load before MLIR's driver reads it, since their passes are options.
#[derive(Default)]
struct Arguments {
    plugins: Vec<OsString>,
    list: bool,
    reference: Option<OsString>,
    for_mlir: Vec<OsString>,
}

impl Arguments {
    fn parse(mut given: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let mut arguments = Self { for_mlir: vec![given.next().unwrap_or_default()], ..Self::default() };
        while let Some(argument) = given.next() {
            let mut parts = argument.as_bytes().splitn(2, |&byte| byte == b'=');
            let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
            let mut value = || {
                let joined = parts.next().map(|value| OsStr::from_bytes(value).to_owned());
                joined.or_else(|| given.next()).ok_or_else(|| format!("{name} needs a value"))
            };
            match name.strip_prefix("--").or(name.strip_prefix('-')) {
                Some("load-plugin") => arguments.plugins.push(value()?),
                Some("dialect-reference") => arguments.reference = Some(value()?),
                Some("list-plugins") => arguments.list = true,
                _ => arguments.for_mlir.push(argument),
            }
        }
        Ok(arguments)
    }
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse(std::env::args_os())?;
    let mut registry = Registry::default();
    let named = arguments.plugins.into_iter().map(Into::into);
    for path in plugin::installed()?.into_iter().chain(plugin::on_search_path()?).chain(named) {
        registry.load_plugin(path)?;
    }
    let text = match arguments.reference.as_deref().map(OsStr::to_string_lossy) {
        Some(name) => registry.reference(&name).ok_or_else(|| format!("no plugin has a dialect '{name}'"))?,
        None if arguments.list => registry.to_string(),
        None => return Ok(opt_main(&registry, OVERVIEW, arguments.for_mlir)),
    };
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}
