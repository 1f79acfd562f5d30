//! Reading input and writing output. `-` stands for the standard streams.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Failure;

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() };
        match skewer_framework::input::read(path) {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(Failure::General(format!("cannot read {name}: {error}"))),
        }
    }

    pub fn source(&self) -> skewer::Source<'_> {
        skewer::Source { name: &self.name, bytes: &self.bytes }
    }
}

/// Writes all of `bytes`, or leaves an existing file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o666)
}

/// As [`write`], for a file that can be run.
pub fn write_program(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    write_with_mode(path, bytes, 0o777)
}

fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<(), Failure> {
    let outcome = if path == Path::new("-") {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        fs::write(path, bytes)
    } else {
        replace(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), bytes, mode)
    };
    outcome.map_err(|error| Failure::General(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(mode)).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(path)?;
    Ok(())
}

/// Prints a line on standard error. If that fails, there is nowhere to say so.
pub fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}
