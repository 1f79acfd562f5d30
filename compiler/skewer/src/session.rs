//! One module's stay in an MLIR context: from its source, through whatever is done to it, to its diagnostics.

use mlir_sys::{MlirOperation, MlirStringRef};
use skewer_framework::{Attr, Builder, Failed, Ir, Op, Severity, Type, TypeKind};
use skewer_pipelines::Stage;

use crate::contexts::{self, Lease};
use crate::signature::{Signatures, Tensors, symbol_name, top_level};
use crate::weights::{self, Lifted, Weight};
use crate::{Compiler, Error, Report, Result, Source, hints, import, surroundings};

/// A module that is being compiled.
pub(crate) struct Session<'session> {
    pub ir: Ir<'session>,
    /// The same module, for MLIR's C API.
    pub root: MlirOperation,
    /// The large constants that were lifted out of the text.
    pub resources: &'session mut Vec<Weight>,
    /// Whether no later compilation will use its context.
    pub owns_context: bool,
    pub report: &'session mut Report,
    /// The types that its functions had once their tensors were buffers.
    pub signatures: Signatures,
}

impl Session<'_> {
    /// Runs passes, one at a time, and keeps account of them.
    pub(crate) fn run(&mut self, stages: &[Stage]) -> std::result::Result<(), Failed> {
        for stage in stages {
            let tensors = (stage.name == "skewer-prepare").then(|| self.ir.read(Tensors::of));
            self.report.time(stage.name, || self.ir.run_pipeline(&stage.to_string()))?;
            if cfg!(debug_assertions) {
                self.ir.verify()?;
            }
            if matches!(stage.name, "skewer-prepare" | "skewer-to-ssa") {
                self.ir.read(|module| self.signatures.add_from(module));
            }
            if let Some(tensors) = tensors {
                tensors.mark(&mut self.signatures);
            }
        }
        Ok(())
    }

    /// Makes a change that cannot fail.
    pub(crate) fn edit<R>(
        &mut self,
        edit: impl for<'ir> FnOnce(Op<'ir>, &mut Builder<'ir>) -> R,
    ) -> std::result::Result<R, Failed> {
        self.ir.edit(|module, builder| Ok(edit(module, builder)))
    }

    /// The module as it is now.
    pub(crate) fn bytecode(&self) -> Vec<u8> {
        // SAFETY: the module is alive, and no edit is under way.
        unsafe { bytecode_of(self.root) }
    }
}

/// melior has no function for this.
///
/// # Safety
/// `op` is alive and valid, and nothing is changing it.
pub(crate) unsafe fn bytecode_of(op: MlirOperation) -> Vec<u8> {
    unsafe extern "C" fn append(piece: MlirStringRef, bytes: *mut std::ffi::c_void) {
        if piece.length > 0 {
            // SAFETY: `bytes` is the vector below, and the piece is valid during this call.
            unsafe {
                let piece = std::slice::from_raw_parts(piece.data.cast(), piece.length);
                (*bytes.cast::<Vec<u8>>()).extend_from_slice(piece);
            }
        }
    }
    let mut bytes = Vec::new();
    // SAFETY: the caller's promise.
    unsafe { mlir_sys::mlirOperationWriteBytecode(op, Some(append), (&raw mut bytes).cast()) };
    bytes
}

fn lift_weights(source: Source<'_>) -> Option<Lifted> {
    let is_text = !source.bytes.starts_with(b"ML\xefR") && !import::is_llvm_ir(source);
    let is_large = (contexts::ALLOWANCE..=skewer_framework::input::MAX_BYTES).contains(&source.bytes.len());
    if is_text && is_large { weights::lift(source.bytes) } else { None }
}

impl Compiler {
    /// Parses `source`, runs `work` on it, and gathers the diagnostics.
    pub(crate) fn with_module<R>(
        &self,
        source: Source<'_>,
        work: impl FnOnce(&mut Session<'_>) -> std::result::Result<R, Failed>,
    ) -> Result<(R, Report)> {
        surroundings::fit_to_compile(|| {
            let mut report = Report::default();
            let start = std::time::Instant::now();
            let (text, mut resources) = lift_weights(source).map(|it| (it.text, it.resources)).unwrap_or_default();
            if !resources.is_empty() {
                report.phases.push(("read the weights", start.elapsed()));
            }
            let owns_context = source.bytes.len() >= contexts::ALLOWANCE;
            let host = report.time("start", || Lease::take(&self.plugins, source.bytes.len()))?;
            let source = if resources.is_empty() { source } else { Source { bytes: &text, ..source } };
            // flang leaves attributes of its own dialect in what it has lowered.
            let is_from_flang = [b"#fir.", b"!fir."].iter().any(|it| memchr::memmem::find(source.bytes, *it).is_some());
            host.context().set_allow_unregistered_dialects(is_from_flang);
            let mut diagnostics = Vec::new();
            let parsed = report.time("parse", || match import::is_llvm_ir(source) {
                true => import::import(&host, source, &self.settings, &mut diagnostics),
                false => host.parse(source.bytes, source.name).ok(),
            });
            let is_parsed = parsed.is_some();
            let outcome = parsed.and_then(|mut module| {
                // SAFETY: a source with any resources is so large that it has a context to itself, which is dropped first.
                unsafe { weights::lend_all(&resources, &host) };
                let root = module.as_operation().to_raw();
                let mut ir = Ir::of(&mut module).trusted();
                ir.read(|root| self.settings.check().map_err(|problem| root.location().error(problem))).ok()?;
                self.export_entry_points(&mut ir).ok()?;
                request_c_interfaces(&mut ir).ok()?;
                let resources = &mut resources;
                let signatures = Signatures::default();
                work(&mut Session { ir, root, resources, owns_context, report: &mut report, signatures }).ok()
            });
            report.diagnostics = [diagnostics, host.take_diagnostics()].concat();
            match outcome {
                Some(result) => Ok((result, report)),
                None => {
                    report.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Remark);
                    if !is_parsed {
                        hints::add_to_parse_error(source, &mut report.diagnostics);
                    }
                    Err(Error::Program(report.diagnostics))
                }
            }
        })
    }

    fn export_entry_points(&self, ir: &mut Ir<'_>) -> std::result::Result<(), Failed> {
        ir.edit(|module, builder| {
            for name in &self.entry_points {
                let is_function = |op: &Op<'_>| op.attr("function_type").is_some() && op.region(0).entry().is_some();
                let function = top_level(module).find(|&op| symbol_name(op) == Some(name)).filter(is_function);
                let function = function
                    .ok_or_else(|| module.location().error(format!("the entry point '{name}' is not defined")))?;
                builder.set_attr(function, "sym_visibility", None);
            }
            Ok(())
        })
    }
}

/// Asks for MLIR's C wrapper around each public function whose results C cannot take from registers.
fn request_c_interfaces(ir: &mut Ir<'_>) -> std::result::Result<(), Failed> {
    ir.edit(|module, builder| {
        for function in top_level(module).filter(|op| op.name() == "func.func" && op.region(0).entry().is_some()) {
            let is_public = function.attr("sym_visibility").and_then(Attr::as_str).is_none_or(|seen| seen == "public");
            let (_, results) =
                function.attr("function_type").and_then(Attr::as_type).and_then(Type::as_function).unwrap_or_default();
            let gives_buffer = results.iter().any(|ty| matches!(ty.kind(), TypeKind::MemRef | TypeKind::Tensor));
            if is_public && (gives_buffer || results.len() > 1) {
                builder.set_attr(function, "llvm.emit_c_interface", Some(module.context().unit_attr()));
            }
        }
        Ok(())
    })
}
