//! Lends out MLIR contexts. Making one and loading its dialects takes longer than compiling a kernel, but a context
//! keeps every type, constant and location that it has seen, so each serves for a limited amount of input.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use skewer_framework::Host;

use crate::extension::Extension;
use crate::{Result, cache, pipeline};

/// How many bytes of source a context serves for. A source of this size has one to itself.
pub(crate) const ALLOWANCE: usize = 512 * 1024;
/// What a compilation counts for beyond its source.
const BASE_COST: usize = 4 * 1024;
/// A context for a source of this size may have held weights, which `malloc` would not give back by itself.
const MODEL_BYTES: usize = 16 << 20;
const MOST_IDLE: usize = 16;

struct Context {
    host: Host,
    plugins: Vec<Extension>,
    spent: usize,
}

// SAFETY: an MLIR context belongs to no thread, and no IR of it exists while it is idle.
unsafe impl Send for Context {}

static IDLE: Mutex<Vec<Context>> = Mutex::new(Vec::new());

/// The sole use of a context.
pub(crate) struct Lease(Option<Context>);

impl Lease {
    /// A context that has our plugins and these, for a source of so many bytes.
    pub(crate) fn take(plugins: &[Extension], source_bytes: usize) -> Result<Self> {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let suits = |context: &Context| context.plugins == plugins && source_bytes < ALLOWANCE;
        let found = idle.iter().rposition(suits).map(|index| idle.remove(index));
        drop(idle);
        let mut context = found.map_or_else(|| Context::new(plugins), Ok)?;
        context.spent += BASE_COST + source_bytes;
        Ok(Self(Some(context)))
    }
}

impl Context {
    fn new(plugins: &[Extension]) -> Result<Self> {
        let mut registry = pipeline::registry();
        for plugin in plugins {
            // It is noted now, since its file may be replaced before the cache asks.
            plugin.file().and_then(cache::plugin_digest);
            plugin.add_to(&mut registry)?;
        }
        Ok(Self { host: Host::new(&registry), plugins: plugins.into(), spent: 0 })
    }
}

impl Deref for Lease {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.0.as_ref().expect("it is taken only on drop").host
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(context) = self.0.take() else { return };
        if context.spent < ALLOWANCE && !std::thread::panicking() {
            let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
            if idle.len() == MOST_IDLE {
                idle.remove(0);
            }
            idle.push(context);
        } else if context.spent >= MODEL_BYTES {
            drop(context);
            // SAFETY: this only gives free memory back to the system.
            unsafe { libc::malloc_trim(0) };
        }
    }
}
