//! Plugins: shared objects that add dialects, patterns and passes to a host.

#[doc(hidden)]
pub mod export;
mod interface;
mod load;
mod search;

pub use load::PluginError;
pub use search::{installed, on_search_path, third_party};

pub(crate) use interface::{Entry, EntryKind};
pub(crate) use load::Loaded;
