//! Writes a new plugin crate, for `skewer new`.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use skewer_framework::{LLVM_PREFIX, Registry, plugin};

/// The build files, in which `@WORD@` stands for a name or a folder.
const TEMPLATES: &[(&str, &str)] = &[
    ("Cargo.toml", include_str!("../template/Cargo.toml.in")),
    (".cargo/config.toml", include_str!("../template/config.toml.in")),
    (".gitignore", include_str!("../template/gitignore.in")),
    ("build.rs", include_str!("../template/build.rs.in")),
    ("Makefile", include_str!("../template/Makefile.in")),
    ("tests/lit.cfg.py", include_str!("../template/lit.cfg.py.in")),
];

/// The tutorial's example, whose dialect is called `bits`.
const EXAMPLE: &[(&str, &str)] = &[
    ("src/lib.rs", include_str!("../../../examples/bits/src/lib.rs")),
    ("tests/simplify.mlir", include_str!("../../../examples/bits/tests/simplify.mlir")),
    ("tests/run.mlir", include_str!("../../../examples/bits/tests/run.mlir")),
];

/// Why no crate was written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name would not do for a crate or a dialect.
    #[error("'{0}' cannot name a plugin: start with a small letter, and go on with those, digits, '-' or '_'")]
    BadName(String),
    /// The name is a dialect's.
    #[error("there is a dialect '{0}' already: choose another name")]
    Taken(String),
    /// Something is in the way.
    #[error("'{}' exists already", .0.display())]
    Exists(PathBuf),
    /// Neither an installation nor the checkout has the sources that a plugin is built against.
    #[error("the framework's sources are not in '{}': install Skewer with `make install`", .0.display())]
    NoSources(PathBuf),
    /// A file could not be written.
    #[error("cannot write '{}': {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
}

/// Writes a plugin crate into the new folder `folder`, and names it and its dialect after that folder.
pub fn new_plugin(folder: &Path) -> Result<(), Error> {
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    let is_allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-' | '_');
    if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        return Err(Error::BadName(name.into()));
    }
    let dialect = name.replace('-', "_");
    let mut host = Registry::default();
    // A plugin that does not load takes no name.
    plugin::installed().unwrap_or_default().iter().for_each(|path| drop(host.load_plugin(path)));
    // Stock `mlir-opt` has a dialect of that name.
    if host.has_dialect(&dialect) || dialect == "test" {
        return Err(Error::Taken(dialect));
    }
    if folder.symlink_metadata().is_ok() {
        return Err(Error::Exists(folder.into()));
    }

    let failed = |error| Error::Write(folder.into(), error);
    let programs = env::current_exe().map_err(failed)?.parent().map(Path::to_owned).unwrap_or_default();
    let sources = sources(&programs)?;
    // Each folder lands between double quotes, where TOML and Python escape alike.
    let quoted = |path: &Path| path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    let words = [
        ("@NAME@", name.to_string()),
        ("@DIALECT@", dialect.clone()),
        ("@LLVM@", quoted(LLVM_PREFIX.as_ref())),
        ("@PROGRAMS@", quoted(&programs)),
        ("@SOURCES@", quoted(&sources)),
    ];
    let fill = |text: &str| words.iter().fold(text.to_owned(), |text, (word, value)| text.replace(word, value));
    let rename = |path: &str, text: &str| match path.ends_with(".rs") {
        true => text.replace("name = \"bits\"", &format!("name = \"{dialect}\"")),
        false => ["popcount", "rotl", "fill", "yield"]
            .iter()
            .fold(text.to_owned(), |text, op| text.replace(&format!("bits.{op}"), &format!("{dialect}.{op}"))),
    };
    let mut files: Vec<(&str, String)> = TEMPLATES.iter().map(|&(path, text)| (path, fill(text))).collect();
    files.extend(EXAMPLE.iter().map(|&(path, text)| (path, rename(path, text))));
    // The versions that Skewer was tested with; Cargo drops the rest.
    files.extend(fs::read_to_string(sources.join("Cargo.lock")).map(|lock| ("Cargo.lock", lock)));
    write_whole(folder, &files).map_err(failed)
}

/// The workspace with the framework's sources: the installed one, or else the checkout that this was built from.
fn sources(programs: &Path) -> Result<PathBuf, Error> {
    let installed = programs.with_file_name("lib").join("skewer/src");
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let found = [installed.as_path()].into_iter().chain(checkout).find(|root| root.join("framework/core").is_dir());
    found.map(Path::to_owned).ok_or(Error::NoSources(installed))
}

/// The folder appears only once all is in it.
fn write_whole(folder: &Path, files: &[(&str, String)]) -> io::Result<()> {
    let scratch = tempfile::tempdir_in(folder.parent().filter(|parent| *parent != "").unwrap_or(".".as_ref()))?;
    let partial = scratch.path().join("crate");
    for (path, text) in files {
        let path = partial.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&partial))?;
        fs::write(path, text)?;
    }
    fs::rename(partial, folder)
}
