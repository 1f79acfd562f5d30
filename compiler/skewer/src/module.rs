//! Compiled code in this process.

use std::ptr::NonNull;

use crate::loader::Image;
use crate::resolve::Resolver;
use crate::signature::Signatures;
use crate::{Error, Report, Result, Signature};

/// A compiled module. Threads may share it. Dropping it frees its code and data.
pub struct Module {
    image: Image,
    signatures: Signatures,
    report: Report,
    // After the image, whose destructors may call these libraries.
    _libraries: Resolver,
}

impl Module {
    pub(crate) fn new(image: Image, signatures: Signatures, report: Report, libraries: Resolver) -> Self {
        Self { image, signatures, report, _libraries: libraries }
    }

    pub(crate) fn image(&self) -> &Image {
        &self.image
    }

    /// Remarks, warnings and timings.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The type of a public function.
    pub fn signature(&self, name: &str) -> Result<&Signature> {
        let signature = self.signatures.0.get(name).filter(|_| self.image.export(name).is_some());
        signature.ok_or_else(|| Error::NoFunction(name.into()))
    }

    /// The public functions and their types, by name, without MLIR's C wrappers.
    pub fn functions(&self) -> Vec<(&str, &Signature)> {
        let names = self.signatures.0.keys().filter(|name| !name.starts_with(crate::call::C_INTERFACE));
        let mut all: Vec<_> = names.filter_map(|name| Some((&**name, self.signature(name).ok()?))).collect();
        all.sort_by_key(|&(name, _)| name);
        all
    }

    /// The address of a public function or global, valid while the module lives.
    ///
    /// # Safety
    /// The first call runs the module's constructors, and has its destructors run when it is dropped.
    pub unsafe fn address(&self, name: &str) -> Option<NonNull<()>> {
        let address = NonNull::new(self.image.export(name)? as *mut ())?;
        // SAFETY: the caller's promise.
        unsafe { self.image.start() };
        Some(address)
    }

    /// Runs what dropping the module would, but frees nothing: a program's threads and buffers last until it exits.
    #[doc(hidden)]
    pub fn finish(&self) {
        self.image.finish();
    }

    /// The name of the function whose code holds `address`. A signal handler may call this.
    pub fn function_at(&self, address: usize) -> Option<&str> {
        self.image.function_at(address)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.signatures.0.iter().map(|(name, ty)| (name, ty.to_string()))).finish()
    }
}
