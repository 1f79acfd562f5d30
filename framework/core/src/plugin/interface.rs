//! The C interface between a host and a plugin. The two may come from different Rust compilers.

use std::ffi::c_void;

use crate::ffi::{MlirDialectRegistry, MlirStringRef};

/// Changes whenever [`PluginTable`] or [`EntryKind`] does. A host must go on loading each version that was released.
pub(super) const INTERFACE_VERSION: u32 = 1;
pub(super) const MLIR_VERSION: u32 = 22;
/// The name of a plugin's function that gives its [`Versions`].
pub(super) const VERSIONS_SYMBOL: &str = "skewerPluginVersions";
/// The name of a plugin's function that gives its [`PluginTable`].
pub(super) const TABLE_SYMBOL: &str = "skewerPluginTable";

/// The part of the interface that never changes.
#[repr(C)]
pub struct Versions {
    pub(super) interface: u32,
    pub(super) mlir: u32,
}

/// What a plugin offers. Its texts last as long as the process.
#[repr(C)]
pub struct PluginTable {
    pub(super) name: MlirStringRef,
    pub(super) version: MlirStringRef,
    /// Tells of each entry; or gives false, after one entry whose summary says why the plugin cannot load.
    pub(super) describe: extern "C" fn(Visit, *mut c_void) -> bool,
    /// Tells of one entry, whose summary is the reference page of the named dialect.
    pub(super) reference: extern "C" fn(MlirStringRef, Visit, *mut c_void),
    /// Registers the passes with the process, and all else with the dialect registry.
    pub(super) install: extern "C" fn(MlirDialectRegistry),
}

/// Takes an entry's kind, name and summary, which last only for the call.
pub(super) type Visit = extern "C" fn(EntryKind, MlirStringRef, MlirStringRef, *mut c_void);

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Dialect,
    Pass,
    Pipeline,
    Canonicalizer,
    Lowering,
}

impl EntryKind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Dialect => "dialect",
            Self::Pass => "pass",
            Self::Pipeline => "pipeline",
            Self::Canonicalizer => "canonicalizer",
            Self::Lowering => "lowering",
        }
    }
}

/// One thing that a plugin contributes.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub kind: EntryKind,
    pub name: String,
    pub summary: String,
}

impl Entry {
    pub(crate) fn new(kind: EntryKind, name: &str, doc: &str) -> Self {
        let summary = doc.lines().take_while(|line| !line.is_empty()).collect::<Vec<&str>>().join(" ");
        Self { kind, name: name.into(), summary }
    }

    /// Whether MLIR could not tell the two apart. Passes and pipelines share their names; patterns claim none.
    pub(super) fn clashes_with(&self, other: &Self) -> bool {
        use EntryKind::{Dialect, Pass, Pipeline};
        self.name == other.name
            && matches!((self.kind, other.kind), (Dialect, Dialect) | (Pass | Pipeline, Pass | Pipeline))
    }
}
