//! Compiled code in this process.

use std::io::{self, BufWriter, Write};
use std::ptr::NonNull;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::artifact::{Artifact, identity};
use crate::loader::{Image, LoadError};
use crate::resolve::Resolver;
use crate::tiers::Tiers;
use crate::{Compiler, Error, Promotion, Report, Result, Signature};

/// A compiled module. Threads may share it. Dropping it frees its code and data.
pub struct Module {
    pub(crate) linked: Linked,
    // After the code, whose destructors may read the weights.
    pub(crate) artifact: Artifact,
    pub(crate) report: Report,
}

/// An artefact's code, ready to run.
pub(crate) struct Linked {
    image: Image,
    // After the image, whose destructors may call the code of both.
    pub tiers: Option<Arc<Tiers>>,
    _libraries: Arc<Resolver>,
}

impl Linked {
    /// `artifact` must outlive the result.
    pub(crate) fn new(
        artifact: &Artifact,
        compiler: &Compiler,
        libraries: &Arc<Resolver>,
    ) -> std::result::Result<Self, LoadError> {
        let tiers = artifact.recipe.as_ref().map(|recipe| Tiers::new(recipe, compiler, libraries)).transpose()?;
        let weights = artifact.weights.iter().map(|it| (it.name.as_str(), it.blob.bytes().as_ptr() as usize));
        let own: FxHashMap<&str, usize> = weights.chain(tiers.iter().flat_map(Tiers::symbols)).collect();
        let mut image =
            Image::load(&artifact.objects, None, |name| own.get(name).copied().or_else(|| libraries.find(name)))?;
        if let Some(tiers) = &tiers {
            image.add_symbols(own.iter().map(|(&name, &address)| (name, address)));
            tiers.attach(&mut image);
        }
        Ok(Self { image, tiers, _libraries: libraries.clone() })
    }
}

impl Drop for Linked {
    fn drop(&mut self) {
        if let Some(tiers) = &self.tiers {
            tiers.close();
        }
    }
}

impl Module {
    /// Tells profilers of the code, if `compiler` says to.
    pub(crate) fn announce(self, compiler: &Compiler) -> Result<Self> {
        if compiler.perf_map {
            let written = self.image().add_to_perf_map();
            written.map_err(|error| Error::Load(format!("cannot write the perf map: {error}")))?;
        }
        Ok(self)
    }

    pub(crate) fn image(&self) -> &Image {
        &self.linked.image
    }

    /// Remarks, warnings and timings.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The functions that have become hot so far, and what LLVM made of each. Only `Backend::Auto` has any.
    pub fn promotions(&self) -> Vec<Promotion> {
        self.linked.tiers.as_ref().map(|tiers| tiers.promotions()).unwrap_or_default()
    }

    /// Waits until LLVM has compiled each function that is known to be hot.
    pub fn wait_for_promotions(&self) {
        if let Some(tiers) = &self.linked.tiers {
            tiers.wait();
        }
    }

    /// Writes the module for [`Compiler::load`]: its code, weights, signatures and remarks, and what LLVM has compiled
    /// of it so far. Its variables are saved as they were at the start.
    pub fn save(&self, out: impl Write) -> io::Result<()> {
        let promoted = self.linked.tiers.as_ref().map(|tiers| tiers.promoted()).unwrap_or_default();
        let mut out = BufWriter::new(out);
        self.artifact.write(&mut out, &identity::build(), &promoted)?;
        out.flush()
    }

    /// The type of a public function.
    pub fn signature(&self, name: &str) -> Result<&Signature> {
        let signature = self.artifact.signatures.0.get(name).filter(|_| self.image().export(name).is_some());
        signature.ok_or_else(|| Error::NoFunction(name.into()))
    }

    /// The public functions and their types, by name, without MLIR's C wrappers.
    pub fn functions(&self) -> Vec<(&str, &Signature)> {
        let names = self.artifact.signatures.0.keys().filter(|name| !name.starts_with(crate::call::C_INTERFACE));
        let mut all: Vec<_> = names.filter_map(|name| Some((&**name, self.signature(name).ok()?))).collect();
        all.sort_by_key(|&(name, _)| name);
        all
    }

    /// The address of a public function or global, valid while the module lives.
    ///
    /// # Safety
    /// The first call runs the module's constructors, and has its destructors run when it is dropped.
    pub unsafe fn address(&self, name: &str) -> Option<NonNull<()>> {
        let address = NonNull::new(self.image().export(name)? as *mut ())?;
        // SAFETY: the caller's promise.
        unsafe { self.image().start() };
        Some(address)
    }

    /// Runs what dropping the module would, but frees nothing: a program's threads and buffers last until it exits.
    #[doc(hidden)]
    pub fn finish(&self) {
        self.image().finish();
    }

    /// Whether LLVM is at work on this module. An `exit` would wait for it.
    #[doc(hidden)]
    pub fn is_promoting(&self) -> bool {
        self.linked.tiers.as_ref().is_some_and(|tiers| tiers.is_busy())
    }

    /// The name of the function whose code holds `address`. A signal handler may call this.
    pub fn function_at(&self, address: usize) -> Option<&str> {
        let promoted = || self.linked.tiers.as_ref()?.function_at(address);
        self.image().function_at(address).or_else(promoted).map(skewer_ssa::source_name)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.artifact.signatures.0.iter().map(|(name, ty)| (name, ty.to_string()))).finish()
    }
}
