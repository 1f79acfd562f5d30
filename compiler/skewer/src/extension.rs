//! What a user adds to the compiler: a plugin's file, or a registry that is linked in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skewer_framework::Registry;

use crate::{Compiler, Error, Result};

#[derive(Clone)]
pub(crate) enum Extension {
    File(PathBuf),
    Linked(Arc<Registry>),
}

impl Extension {
    /// `None` for linked code, of which the cache cannot tell whether it has changed.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Linked(_) => None,
        }
    }

    pub(crate) fn add_to(&self, registry: &mut Registry) -> Result<()> {
        match self {
            Self::File(path) => registry.load_plugin(path).map_err(|error| Error::Load(error.to_string()))?,
            Self::Linked(linked) => registry.include(linked),
        };
        Ok(())
    }
}

impl PartialEq for Extension {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => one == other,
            (Self::Linked(one), Self::Linked(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl Compiler {
    /// Adds dialects, patterns and passes that are linked into this program, as if they were a plugin's.
    pub fn registry(mut self, registry: Registry) -> Self {
        self.plugins.push(Extension::Linked(Arc::new(registry)));
        self
    }
}
