//! A host's side of the interface.

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::interface::{
    Entry, EntryKind, INTERFACE_VERSION, MLIR_VERSION, PluginTable, TABLE_SYMBOL, VERSIONS_SYMBOL, Versions,
};
use crate::{Registry, ffi, upstream};

/// Why a plugin was not loaded.
#[derive(Debug, thiserror::Error)]
#[error("cannot load the plugin '{}': {problem}", path.display())]
pub struct PluginError {
    path: PathBuf,
    problem: Problem,
}

impl PluginError {
    pub(super) fn unreadable(path: &Path, error: io::Error) -> Self {
        Self { path: path.to_owned(), problem: error.into() }
    }
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it is not a whole shared library")]
    NotALibrary,
    #[error("{0}")]
    Refused(String),
    #[error("it is a library but not a Skewer plugin: it has no '{0}', which export_plugin! defines")]
    NotAPlugin(&'static str),
    #[error("it has version {0} of the plugin interface, and this program has {INTERFACE_VERSION}: build it again")]
    Interface(u32),
    #[error("it was built for MLIR {0}, and this program for MLIR {MLIR_VERSION}")]
    Mlir(u32),
    #[error("its {} '{}' is also defined by {owner}", entry.kind.word(), entry.name)]
    Taken { entry: Entry, owner: String },
}

/// A plugin in this process. It is never unloaded, since MLIR's registries keep pointers into it.
#[derive(Clone)]
pub(crate) struct Loaded {
    pub name: String,
    pub version: String,
    pub path: PathBuf,
    pub entries: Vec<Entry>,
    reference: extern "C" fn(ffi::MlirStringRef, super::interface::Visit, *mut c_void),
    pub install: extern "C" fn(ffi::MlirDialectRegistry),
}

impl Loaded {
    fn open(path: PathBuf) -> Result<Self, Problem> {
        check_is_whole(&path)?;
        // SAFETY: the user has asked for this library's code to run. With RTLD_NOW, a missing symbol is an error here.
        let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }.map_err(|error| {
            Problem::Refused(std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string))
        })?;
        let library = std::mem::ManuallyDrop::new(library);
        // SAFETY: every version of the interface gives this symbol this type.
        let versions = unsafe { library.get::<extern "C" fn() -> Versions>(VERSIONS_SYMBOL) };
        match versions.map_err(|_| Problem::NotAPlugin(VERSIONS_SYMBOL))?() {
            Versions { interface: INTERFACE_VERSION, mlir: MLIR_VERSION } => {}
            Versions { interface: INTERFACE_VERSION, mlir } => return Err(Problem::Mlir(mlir)),
            Versions { interface, .. } => return Err(Problem::Interface(interface)),
        }
        // SAFETY: the plugin has our version of the interface.
        let table = unsafe { library.get::<extern "C" fn() -> PluginTable>(TABLE_SYMBOL) };
        let PluginTable { name, version, describe, reference, install } =
            table.map_err(|_| Problem::NotAPlugin(TABLE_SYMBOL))?();
        let mut entries = Vec::<Entry>::new();
        if !describe(collect, (&raw mut entries).cast()) {
            return Err(Problem::Refused(entries.pop().map(|entry| entry.summary).unwrap_or_default()));
        }
        Ok(Self { name: ffi::owned(name), version: ffi::owned(version), path, entries, reference, install })
    }

    pub(crate) fn reference(&self, dialect: &str) -> Option<String> {
        let mut entries = Vec::<Entry>::new();
        (self.reference)(ffi::text(dialect), collect, (&raw mut entries).cast());
        entries.pop().map(|entry| entry.summary)
    }
}

extern "C" fn collect(kind: EntryKind, name: ffi::MlirStringRef, summary: ffi::MlirStringRef, list: *mut c_void) {
    // SAFETY: both callers pass a list of entries that outlives the call.
    let list = unsafe { &mut *list.cast::<Vec<Entry>>() };
    list.push(Entry { kind, name: ffi::owned(name), summary: ffi::owned(summary) });
}

/// The system's loader dies on a library that was cut short. An ELF file ends with its section headers.
fn check_is_whole(path: &Path) -> Result<(), Problem> {
    let metadata = path.metadata()?;
    let mut header = [0; 64];
    if !metadata.is_file() || File::open(path)?.read_exact(&mut header).is_err() || !header.starts_with(b"\x7fELF") {
        return Err(Problem::NotALibrary);
    }
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0u128, |number, &byte| number << 8 | u128::from(byte));
    let end = number(&header[0x28..0x30]) + number(&header[0x3a..0x3c]) * number(&header[0x3c..0x3e]);
    (end <= metadata.len().into()).then_some(()).ok_or(Problem::NotALibrary)
}

impl Registry {
    /// Loads a plugin, and so runs its code. Loading the same file again, or one that is linked in, does nothing.
    pub fn load_plugin(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, PluginError> {
        let path = path.as_ref();
        self.load(path).map_err(|problem| PluginError { path: path.to_owned(), problem })?;
        Ok(self)
    }

    fn load(&mut self, path: &Path) -> Result<(), Problem> {
        let path = path.canonicalize()?;
        if self.plugins.iter().any(|plugin| plugin.path == path) {
            return Ok(());
        }
        let plugin = Loaded::open(path)?;
        let linked = self.entries();
        let is_linked = |entry: &Entry| linked.iter().any(|own| own.kind == entry.kind && own.name == entry.name);
        if plugin.name.starts_with("skewer-") && plugin.entries.iter().all(is_linked) {
            return Ok(());
        }
        for (index, entry) in plugin.entries.iter().enumerate() {
            let claims = |entries: &[Entry]| entries.iter().any(|other| other.clashes_with(entry));
            let owner = match self.plugins.iter().find(|other| claims(&other.entries)) {
                Some(other) => format!("the plugin '{}'", other.path.display()),
                None if claims(&plugin.entries[..index]) => "the plugin itself".into(),
                None if claims(&linked) => "this program".into(),
                None if upstream::defines(entry) => "MLIR".into(),
                None => continue,
            };
            return Err(Problem::Taken { entry: entry.clone(), owner });
        }
        self.plugins.push(plugin);
        Ok(())
    }
}
