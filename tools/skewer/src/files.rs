//! Reading input and writing output. `-` stands for the standard streams.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::Failure;

/// The most that is read, so that an endless stream is an error.
const INPUT_LIMIT: u64 = 1 << 30;
/// Enough of an input to tell text from a binary file.
const SAMPLE: u64 = 4096;
/// How MLIR's bytecode and LLVM's bitcode start. Any other binary input will be refused, so its start is enough.
const BINARY_FORMATS: [&[u8]; 2] = [b"ML\xefR", b"BC\xc0\xde"];

pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Faults on small pages would take most of the time that a model takes to read.
fn reserve_huge_pages(bytes: &mut Vec<u8>, size: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    bytes.reserve_exact(size);
    let room = bytes.spare_capacity_mut();
    if let Some(pages) = room.get_mut(room.as_ptr().align_offset(HUGE_PAGE)..) {
        // SAFETY: the memory is ours, and this advice changes no contents.
        unsafe { libc::madvise(pages.as_mut_ptr().cast(), pages.len() / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}

impl Input {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let is_stream = path == Path::new("-");
        let name = if is_stream { "<stdin>".into() } else { path.display().to_string() };
        let (mut bytes, size) = (Vec::new(), if is_stream { 0 } else { path.metadata().map_or(0, |file| file.len()) });
        let mut read = |source: &mut dyn Read| {
            let is_whole = source.take(SAMPLE).read_to_end(&mut bytes)? < SAMPLE as usize;
            if !is_whole && (!bytes.contains(&0) || BINARY_FORMATS.iter().any(|magic| bytes.starts_with(magic))) {
                reserve_huge_pages(&mut bytes, size as usize);
                source.take(INPUT_LIMIT + 1 - SAMPLE).read_to_end(&mut bytes)?;
            }
            Ok(bytes.len() as u64)
        };
        let count = match is_stream {
            true => read(&mut io::stdin()),
            false if size > INPUT_LIMIT => Ok(size),
            false => File::open(path).and_then(|mut file| read(&mut file)),
        };
        match count {
            Ok(count) if count <= INPUT_LIMIT => Ok(Self { name, bytes }),
            Ok(_) => Err(Failure::General(format!("{name} is larger than the limit of 1 GiB"))),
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
