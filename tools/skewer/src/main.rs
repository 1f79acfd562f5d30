//! The `skewer` command: arguments and printing.

mod build;
mod explain;
mod fault;
mod files;
mod flags;
mod host_flags;
mod poly;
mod run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Compiles MLIR to tiled, vectorised, parallel code.
#[derive(Parser)]
#[command(name = "skewer", version, args_override_self = true)]
enum Command {
    /// Compile a program and run it, in place of mlir-runner.
    Run(run::Arguments),
    /// Compile a program to a file.
    Build(build::Arguments),
    /// Show each loop nest's dependences, schedule and generated loops.
    Explain(explain::Arguments),
    /// Print the flags that give clang and flang the loop optimiser.
    Flags(host_flags::Arguments),
    /// Use the polyhedral engine alone, in isl's notation.
    Poly(poly::Arguments),
    /// Write a plugin crate with a dialect, its patterns, its lowering and tests.
    New {
        /// The folder to make, after which the crate and its dialect are named.
        name: std::path::PathBuf,
    },
    /// Manage the cache of compiled programs.
    #[command(subcommand)]
    Cache(CacheCommand),
    /// Print a shell's completion script.
    Completions {
        /// The shell to write it for.
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Subcommand)]
enum CacheCommand {
    /// Remove every entry.
    Clear,
}

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
enum Failure {
    /// Messages that already say where and how serious.
    #[error("{0}")]
    Located(String),
    #[error("skewer: error: {0}")]
    General(String),
}

impl From<skewer::Error> for Failure {
    fn from(error: skewer::Error) -> Self {
        match error {
            skewer::Error::Program(_) => Self::Located(error.to_string()),
            _ => Self::General(error.to_string()),
        }
    }
}

fn main() -> ExitCode {
    // SAFETY: no other thread exists yet. With the default action, a closed pipe ends the process quietly.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let outcome = match Command::parse_from(flags::with_two_dashes(std::env::args_os())) {
        Command::Run(arguments) => run::run(&arguments),
        Command::Build(arguments) => build::build(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Explain(arguments) => explain::explain(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Flags(arguments) => host_flags::print(&arguments).map(|()| ExitCode::SUCCESS),
        Command::Poly(arguments) => poly::poly(&arguments).map(|()| ExitCode::SUCCESS),
        Command::New { name } => skewer_scaffold::new_plugin(&name)
            .map(|()| ExitCode::SUCCESS)
            .map_err(|error| Failure::General(error.to_string())),
        Command::Cache(CacheCommand::Clear) => {
            skewer::Compiler::new().clear_cache().map(|_| ExitCode::SUCCESS).map_err(Failure::from)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "skewer", &mut script);
            files::write("-".as_ref(), &script).map(|()| ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|failure| {
        files::tell(failure);
        ExitCode::FAILURE
    })
}
