//! MLIR's own dialects and passes.

use std::sync::{Mutex, Once, OnceLock, PoisonError};

use melior::dialect::DialectRegistry;

use crate::Registry;
use crate::ffi::{self, mlir};
use crate::plugin::{Entry, EntryKind};

/// The passes that this program has added to MLIR's registry, which is one for the whole process.
static ADDED_PASSES: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn register_passes() {
    static DONE: Once = Once::new();
    DONE.call_once(melior::utility::register_all_passes);
}

fn dialects() -> DialectRegistry {
    let dialects = DialectRegistry::new();
    melior::utility::register_all_dialects(&dialects);
    dialects
}

/// Registers upstream's passes and those of `registry`, and gives the dialects of both.
pub(crate) fn together_with(registry: &Registry) -> DialectRegistry {
    register_passes();
    let dialects = dialects();
    let mut added = ADDED_PASSES.lock().unwrap_or_else(PoisonError::into_inner);
    added.extend(registry.pass_names().into_iter().filter(|name| !mlir!(skewerIsPassRegistered(ffi::text(name)))));
    registry.install(dialects.to_raw());
    dialects
}

/// Whether MLIR has a dialect or a pass of this name.
pub(crate) fn defines(entry: &Entry) -> bool {
    static DIALECTS: OnceLock<Vec<String>> = OnceLock::new();
    match entry.kind {
        EntryKind::Dialect => DIALECTS.get_or_init(|| ffi::dialect_names(dialects().to_raw())).contains(&entry.name),
        EntryKind::Pass | EntryKind::Pipeline => {
            register_passes();
            let added = ADDED_PASSES.lock().unwrap_or_else(PoisonError::into_inner);
            mlir!(skewerIsPassRegistered(ffi::text(&entry.name))) && !added.contains(&entry.name)
        }
        EntryKind::Canonicalizer | EntryKind::Lowering => false,
    }
}
