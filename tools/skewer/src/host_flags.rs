//! `skewer flags`.

use std::path::{Path, PathBuf};

use crate::{Failure, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the flag with which clang and flang load the plugin.
    #[arg(long)]
    cflags: bool,
    /// Print the flags that link code which the plugin compiled.
    #[arg(long)]
    libs: bool,
}

fn installed(file: &str) -> Result<PathBuf, Failure> {
    let program = std::env::current_exe().unwrap_or_default();
    let path = program.ancestors().nth(2).unwrap_or(Path::new("/")).join("lib/skewer").join(file);
    let missing = format!("{} is missing; `make install` puts it there", path.display());
    path.is_file().then_some(path).ok_or(Failure::General(missing))
}

/// Quotes a word as pkg-config does, for the shell that runs a Makefile's recipe.
fn escaped(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/.,_-+=:@".contains(letter);
    word.chars().flat_map(|letter| (!is_plain(letter)).then_some('\\').into_iter().chain([letter])).collect()
}

pub fn print(&Arguments { cflags, libs }: &Arguments) -> Result<(), Failure> {
    let mut words = Vec::new();
    if cflags || !libs {
        words.push(format!("-fpass-plugin={}", installed("libskewer_llvm.so")?.display()));
    }
    if libs || !cflags {
        // Each object carries the threads of its nests. An OpenMP runtime here would take the place of the program's.
        words.extend(["-pthread".into(), "-lm".into()]);
    }
    let line = words.iter().map(|word| escaped(word)).collect::<Vec<String>>().join(" ") + "\n";
    files::write(Path::new("-"), line.as_bytes())
}
