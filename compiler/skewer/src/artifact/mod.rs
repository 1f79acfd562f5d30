//! All that a compilation leaves, and from which a module is loaded without MLIR.

pub(crate) mod container;
mod fields;
pub(crate) mod identity;

use std::io::{self, Read, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use skewer_framework::Diagnostic;

pub(crate) use self::container::Digest;
pub(crate) use self::fields::{Field, record};
use crate::signature::Signatures;
use crate::tiers::{Promoted, Recipe};
use crate::weights::{Blob, Weight};

/// Code for the JIT's loader, and what goes with it.
pub(crate) struct Artifact {
    /// The name of the processor that the code is for, or `native`.
    pub cpu: String,
    /// The ELF objects, which are linked together.
    pub objects: Vec<Box<[u8]>>,
    pub weights: Vec<Weight>,
    pub signatures: Signatures,
    pub diagnostics: Vec<Diagnostic>,
    /// How LLVM can take over from Cranelift, if it may.
    pub recipe: Option<Arc<Recipe>>,
}

/// An artefact that has been read.
pub(crate) struct Stored {
    pub artifact: Artifact,
    /// What LLVM had compiled when it was written.
    pub promoted: Vec<Promoted>,
    pub digest: Digest,
}

/// What a processor must be to run code for `cpu`.
fn processor(cpu: &str) -> Option<String> {
    (cpu == "native").then(|| identity::PROCESSOR.clone())
}

impl Artifact {
    pub(crate) fn write(&self, out: &mut impl Write, label: &Digest, promoted: &[&Promoted]) -> io::Result<Digest> {
        // Weights of different types may share their bytes.
        let (mut blobs, mut numbers): (Vec<&Blob>, FxHashMap<*const Blob, usize>) = Default::default();
        let mut weights = Vec::new();
        for Weight { name, blob } in &self.weights {
            let number = *numbers.entry(Arc::as_ptr(blob)).or_insert_with(|| {
                blobs.push(blob);
                blobs.len() - 1
            });
            weights.push((name.clone(), number));
        }
        let mut body = Vec::new();
        (self.cpu.clone(), processor(&self.cpu)).put(&mut body);
        self.objects.put(&mut body);
        weights.put(&mut body);
        self.signatures.0.clone().into_iter().collect::<Vec<_>>().put(&mut body);
        self.diagnostics.put(&mut body);
        self.recipe.as_deref().cloned().put(&mut body);
        promoted.iter().copied().cloned().collect::<Vec<_>>().put(&mut body);
        container::write(out, label, &body, &blobs)
    }

    pub(crate) fn read(source: &mut impl Read, label: &Digest) -> io::Result<Stored> {
        let contents = container::read(source, label)?;
        let rest = &mut &contents.body[..];
        let (cpu, needed): (String, Option<String>) = Field::take(rest)?;
        if needed != processor(&cpu) {
            return Err(io::Error::other("it was compiled for another processor"));
        }
        let objects = Field::take(rest)?;
        let weight = |(name, number): (String, usize)| Weight { name, blob: contents.blobs[number].clone() };
        let weights = Vec::take(rest)?.into_iter().map(weight).collect();
        let signatures = Signatures(Vec::take(rest)?.into_iter().collect());
        let diagnostics = Field::take(rest)?;
        let recipe = <Option<Recipe> as Field>::take(rest)?.map(Arc::new);
        let artifact = Self { cpu, objects, weights, signatures, diagnostics, recipe };
        Ok(Stored { artifact, promoted: Field::take(rest)?, digest: contents.digest })
    }
}
