//! A plugin's side of the interface, and of stock `mlir-opt`'s. Only `export_plugin!` names these.

#![allow(missing_docs, reason = "only the macro names these")]

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::interface::{EntryKind, INTERFACE_VERSION, MLIR_VERSION, Visit};
pub use super::interface::{PluginTable, Versions};
use crate::{Registry, ffi, scope};

/// Names the plugin and its version, each with a zero after it, and has its `register` function.
pub struct Identity(pub &'static str, pub &'static str, pub fn(&mut Registry));

// Every shared object has its own copy of these.
static IDENTITY: OnceLock<Identity> = OnceLock::new();
static INSTALLED: AtomicBool = AtomicBool::new(false);

/// The name of the plugin that this copy of the framework is part of.
pub(crate) fn plugin_name() -> Option<&'static str> {
    IDENTITY.get().map(|identity| identity.0.trim_end_matches('\0'))
}

fn registry() -> &'static Result<Registry, String> {
    static REGISTRY: OnceLock<Result<Registry, String>> = OnceLock::new();
    REGISTRY.get_or_init(|| {
        let mut registry = Registry::default();
        let registered = scope::catch(|| IDENTITY.get().map(|identity| identity.2(&mut registry)));
        registered.map_err(|message| format!("its register function panicked: {message}"))?;
        crate::dialect::models::check_slots(&registry.dialects)?;
        Ok(registry)
    })
}

pub const VERSIONS: Versions = Versions { interface: INTERFACE_VERSION, mlir: MLIR_VERSION };

pub fn table(identity: Identity) -> PluginTable {
    let Identity(name, version, _) = IDENTITY.get_or_init(|| identity);
    let [name, version] = [name, version].map(|text| ffi::text(text.trim_end_matches('\0')));
    PluginTable { name, version, describe, reference, install }
}

extern "C" fn describe(visit: Visit, data: *mut c_void) -> bool {
    match registry() {
        Ok(registry) => {
            for entry in registry.entries() {
                visit(entry.kind, ffi::text(&entry.name), ffi::text(&entry.summary), data);
            }
        }
        Err(message) => visit(EntryKind::Dialect, ffi::text(""), ffi::text(message), data),
    }
    registry().is_ok()
}

extern "C" fn reference(dialect: ffi::MlirStringRef, visit: Visit, data: *mut c_void) {
    let page = || registry().as_ref().ok()?.reference(std::str::from_utf8(ffi::borrow(dialect)).ok()?);
    if let Ok(Some(page)) = scope::catch(page) {
        visit(EntryKind::Dialect, dialect, ffi::text(&page), data);
    }
}

extern "C" fn install(dialects: ffi::MlirDialectRegistry) {
    INSTALLED.store(true, Ordering::Relaxed);
    if let Ok(registry) = registry() {
        registry.install(dialects);
    }
}

/// Both `mlir::DialectPluginLibraryInfo` and `mlir::PassPluginLibraryInfo`.
#[repr(C)]
pub struct MlirPluginInfo<Callback> {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    callback: Callback,
}

fn mlir_info<Callback>(identity: Identity, callback: Callback) -> MlirPluginInfo<Callback> {
    let Identity(name, version, _) = IDENTITY.get_or_init(|| identity);
    MlirPluginInfo { api_version: 1, name: name.as_ptr().cast(), version: version.as_ptr().cast(), callback }
}

/// `mlir-opt` gives a plugin no way to refuse, and aborts if a dialect is registered twice.
fn refuse(message: &str) -> ! {
    eprintln!("error: cannot load the plugin '{}': {message}", plugin_name().unwrap_or_default());
    std::process::exit(1)
}

pub fn mlir_dialect_info(identity: Identity) -> MlirPluginInfo<extern "C" fn(*mut c_void)> {
    extern "C" fn serve(ptr: *mut c_void) {
        let dialects = ffi::MlirDialectRegistry { ptr };
        let entries = registry().as_ref().unwrap_or_else(|message| refuse(message)).entries();
        let taken = if INSTALLED.load(Ordering::Relaxed) { Vec::new() } else { ffi::dialect_names(dialects) };
        if let Some(entry) =
            entries.iter().find(|entry| entry.kind == EntryKind::Dialect && taken.contains(&entry.name))
        {
            refuse(&format!("there is a dialect '{}' already", entry.name));
        }
        install(dialects);
    }
    mlir_info(identity, serve)
}

pub fn mlir_pass_info(identity: Identity) -> MlirPluginInfo<extern "C" fn()> {
    extern "C" fn serve() {
        registry().as_ref().unwrap_or_else(|message| refuse(message)).register_passes();
    }
    mlir_info(identity, serve)
}

/// Makes this shared object a plugin for Skewer and for stock `mlir-opt`, given its `register` function.
#[macro_export]
macro_rules! export_plugin {
    ($register:path) => {
        const _: () = {
            use $crate::plugin::export as __export;

            const IDENTITY: __export::Identity = __export::Identity(
                concat!(env!("CARGO_PKG_NAME"), "\0"),
                concat!(env!("CARGO_PKG_VERSION"), "\0"),
                $register,
            );

            #[unsafe(no_mangle)]
            extern "C" fn skewerPluginVersions() -> __export::Versions {
                __export::VERSIONS
            }

            #[unsafe(no_mangle)]
            extern "C" fn skewerPluginTable() -> __export::PluginTable {
                __export::table(IDENTITY)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetDialectPluginInfo() -> __export::MlirPluginInfo<extern "C" fn(*mut ::std::ffi::c_void)>
            {
                __export::mlir_dialect_info(IDENTITY)
            }

            #[unsafe(no_mangle)]
            extern "C" fn mlirGetPassPluginInfo() -> __export::MlirPluginInfo<extern "C" fn()> {
                __export::mlir_pass_info(IDENTITY)
            }
        };
    };
}
