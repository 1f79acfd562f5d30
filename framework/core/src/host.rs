//! An MLIR context with upstream's dialects and passes, and ours.

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::ffi::{self, mlir};
use crate::{Builder, Context, Diagnostic, Failed, Ir, Registry, input, upstream};

/// The most that a resource in bytecode may ask for.
const BYTECODE_ALIGNMENT: usize = 4096;

/// Owns a single-threaded MLIR context, and collects its diagnostics.
pub struct Host {
    context: melior::Context,
    // Boxed, because the context holds its address; and after the context, so that it is dropped later.
    diagnostics: Box<Mutex<Vec<Diagnostic>>>,
}

impl Host {
    /// A context that knows upstream's dialects and passes, and those of `registry`. Dialects load on first use.
    pub fn new(registry: &Registry) -> Self {
        let context = melior::Context::new_with_registry(&upstream::together_with(registry), false);

        let diagnostics = Box::new(Mutex::new(Vec::new()));
        let sink: *const Mutex<Vec<Diagnostic>> = &*diagnostics;
        mlir!(mlirContextAttachDiagnosticHandler(context.to_raw(), Some(collect), sink.cast_mut().cast(), None));
        Self { context, diagnostics }
    }

    /// The context, for use with melior.
    pub fn context(&self) -> &melior::Context {
        &self.context
    }

    /// Parses and verifies MLIR text or bytecode. Diagnostics call the file `name`.
    ///
    /// It refuses an empty or binary input, and one past the limits in [`input`].
    pub fn parse(&self, source: &[u8], name: &str) -> Result<melior::ir::Module<'_>, Failed> {
        let context = Context::wrap(self.context.to_raw());
        let refuse = |line, column, message: &str| context.location(name, line, column).error(message);
        let source = input::check(source, || context)
            .map_err(|refusal| refuse(refusal.line, refusal.column, &refusal.message))?;
        if source.trim_ascii().is_empty() {
            return Err(refuse(1, 1, "the input is empty"));
        }
        let parse = |source: &[u8]| {
            let module = mlir!(skewerParse(self.context.to_raw(), ffi::bytes(source), ffi::text(name)));
            // SAFETY: the module is new, so nothing else owns it.
            unsafe { melior::ir::Module::from_option_raw(module) }.ok_or(Failed::REPORTED)
        };
        if !source.starts_with(b"ML\xefR") {
            // MLIR's lexer reads one byte past the end, and expects a zero there.
            return parse(&[&source[..], &[0]].concat()[..source.len()]);
        }
        // Bytecode may be mostly weights, so it is read where it lies, unless its resources need it to be better aligned.
        let earlier = self.diagnostics().len();
        parse(&source).or_else(|_| {
            self.diagnostics().truncate(earlier);
            let mut copy = vec![0; source.len() + BYTECODE_ALIGNMENT];
            let start = copy.as_ptr().align_offset(BYTECODE_ALIGNMENT);
            let aligned = &mut copy[start..][..source.len()];
            aligned.copy_from_slice(&source);
            parse(aligned)
        })
    }

    /// Makes a module of what `build` puts in it, and verifies that. The builder starts inside it, at `name`.
    pub fn build(
        &self,
        name: &str,
        build: impl for<'ir> FnOnce(&mut Builder<'ir>) -> Result<(), Failed>,
    ) -> Result<melior::ir::Module<'_>, Failed> {
        let mut module = melior::ir::Module::new(melior::ir::Location::new(&self.context, name, 0, 0));
        let mut ir = Ir::of(&mut module);
        ir.edit(|_, builder| build(builder))?;
        ir.verify()?;
        Ok(module)
    }

    /// The diagnostics reported since the last call, in order.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics())
    }

    fn diagnostics(&self) -> MutexGuard<'_, Vec<Diagnostic>> {
        self.diagnostics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

unsafe extern "C" fn collect(diagnostic: ffi::MlirDiagnostic, sink: *mut c_void) -> ffi::MlirLogicalResult {
    // SAFETY: `sink` is the host's list, which outlives the context.
    let sink = unsafe { &*sink.cast::<Mutex<Vec<Diagnostic>>>() };
    sink.lock().unwrap_or_else(PoisonError::into_inner).push(Diagnostic::copy(diagnostic));
    ffi::MlirLogicalResult { value: 1 }
}
