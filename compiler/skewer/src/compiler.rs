//! The settings of a compilation, and the way through it.

use std::fmt::Display;
use std::path::PathBuf;

use skewer_framework::{Attr, Failed, Ir, Op, Severity, Type, TypeKind, melior};
use skewer_pipelines::{Backend, Level, Settings, Target};

use crate::boundary::{self, Destination};
use crate::build::{self, Build};
use crate::contexts::Lease;
use crate::loader::{Image, LoadError};
use crate::resolve::{Imports, OpenMp, Resolver, report_unresolved};
use crate::signature::{Signatures, symbol_name, top_level};
use crate::{Emit, Error, Module, Report, Result, backend, import, pipeline};

/// MLIR or LLVM IR, as text or binary, with the name that diagnostics call it by. A string or bytes convert to it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'source> {
    /// The name of the file.
    pub name: &'source str,
    /// Its contents.
    pub bytes: &'source [u8],
}

impl<'source, T: AsRef<[u8]> + ?Sized> From<&'source T> for Source<'source> {
    fn from(contents: &'source T) -> Self {
        Self { name: "<source>", bytes: contents.as_ref() }
    }
}

/// How to compile. One compiler can be used many times, and from many threads at once.
#[derive(Clone, Default)]
#[must_use]
pub struct Compiler {
    settings: Settings,
    imports: Imports,
    plugins: Vec<PathBuf>,
    entry_points: Vec<String>,
    perf_map: bool,
}

impl Compiler {
    /// A compiler for this machine, on Cranelift, at [`Level::O2`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how much to optimise.
    pub fn level(mut self, level: Level) -> Self {
        self.settings.level = level;
        self
    }

    /// Sets the back end.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.settings.target = self.settings.target.with_backend(backend);
        self
    }

    /// Sets the triple, the processor and the back end.
    pub fn target(mut self, target: Target) -> Self {
        self.settings.target = target;
        self
    }

    /// Treats every float op as if it had all fast-math flags.
    pub fn fast_math(mut self, on: bool) -> Self {
        self.settings.fast_math = on;
        self
    }

    /// Lets float ops be fused, regrouped and approximated, but keeps infinities and NaNs.
    pub fn relaxed_math(mut self, on: bool) -> Self {
        self.settings.relaxed_math = on;
        self
    }

    /// Applies every legal transformation, however small the loop.
    pub fn ignore_cost(mut self, on: bool) -> Self {
        self.settings.ignore_cost = on;
        self
    }

    /// Keeps the loop optimiser from using threads. OpenMP in the source still does.
    pub fn serial(mut self, on: bool) -> Self {
        self.settings.serial = on;
        self
    }

    /// Has a memref access that is out of range trap, naming its source line.
    pub fn check_bounds(mut self, on: bool) -> Self {
        self.settings.check_bounds = on;
        self
    }

    /// Has the LLVM back end put source lines into objects, for debuggers and profilers.
    pub fn source_lines(mut self, on: bool) -> Self {
        self.settings.source_lines = on;
        self
    }

    /// Compiles `function` for one value of an argument, given by its position. Calls must then pass that value.
    pub fn specialize(mut self, function: &str, argument: impl Display, value: impl Display) -> Self {
        self.settings.specialize.push(format!("{function}:{argument}={value}"));
        self
    }

    /// Requires the module to define `function`, and keeps it callable even if it is private.
    pub fn entry_point(mut self, function: &str) -> Self {
        self.entry_points.push(function.into());
        self
    }

    /// Gives the address of a function or of data that modules declare as `name`.
    pub fn symbol(mut self, name: &str, address: *const ()) -> Self {
        self.imports.symbols.insert(name.into(), address as usize);
        self
    }

    /// Adds a shared library in which to look for what modules declare.
    ///
    /// # Safety
    /// Compiling loads the library, which runs its initialisers.
    pub unsafe fn shared_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.imports.libraries.push(path.into());
        self
    }

    /// Adds a plugin, whose dialects modules may then use.
    ///
    /// # Safety
    /// Compiling loads the plugin and runs its code.
    pub unsafe fn plugin(mut self, path: impl Into<PathBuf>) -> Self {
        self.plugins.push(path.into());
        self
    }

    /// Sets which OpenMP runtime parallel code calls.
    pub fn openmp(mut self, runtime: OpenMp) -> Self {
        self.imports.openmp = runtime;
        self
    }

    /// Lists each compiled function in `/tmp/perf-PID.map`, where profilers look for names.
    pub fn perf_map(mut self, on: bool) -> Self {
        self.perf_map = on;
        self
    }

    /// Compiles `source` into this process. None of its code runs yet.
    pub fn compile<'source>(&self, source: impl Into<Source<'source>>) -> Result<Module> {
        if !self.settings.target.is_host() {
            return Err(Error::Load(format!("code for {} cannot run here", self.settings.target.triple())));
        }
        let cpu = self.settings.target.cpu();
        if let Some(feature) = crate::processor::missing_feature(cpu) {
            return Err(Error::Load(format!("code for {cpu} cannot run here: this processor lacks {feature}")));
        }
        let resolver = Resolver::open(&self.imports)?;
        let ((image, signatures), report) =
            self.run(source.into(), Destination::Process, |module, signatures, report| {
                let object = report.time("generate code", || backend::object(module, &self.settings, true))?;
                let image = report.time("load", || Image::load(&object, |name| resolver.find(name)));
                Ok((image.map_err(|error| report_load_error(module, &error))?, signatures))
            })?;
        if self.perf_map {
            image.add_to_perf_map().map_err(|error| Error::Load(format!("cannot write the perf map: {error}")))?;
        }
        Ok(Module::new(image, signatures, report, resolver))
    }

    /// As [`compile`](Self::compile), for a module that was built with melior. It is left as it is.
    pub fn compile_module(&self, module: &melior::ir::Module<'_>) -> Result<Module> {
        use melior::ir::operation::{OperationLike, OperationPrintingFlags};
        // The module's own context lacks our dialects, so it crosses to ours as text, with its locations.
        let flags = OperationPrintingFlags::new().print_generic_operation_form().enable_debug_info(true, false);
        let text = module.as_operation().to_string_with_flags(flags);
        self.compile(&text.map_err(|error| Error::Load(format!("cannot read the module: {error}")))?)
    }

    /// Compiles `source` to a file's contents, for any target.
    pub fn emit<'source>(&self, source: impl Into<Source<'source>>, emit: Emit) -> Result<(Vec<u8>, Report)> {
        if !self.settings.serial && !build::has_threads_for(&self.settings.target) {
            return self.clone().serial(true).emit(source, emit);
        }
        let entry = self.entry();
        let destination = match emit {
            Emit::Object | Emit::SharedLibrary => Destination::Library,
            Emit::Executable | Emit::Assembly => Destination::Program,
            Emit::Header | Emit::Clif | Emit::Llvm | Emit::Ssa => Destination::Text,
        };
        self.run(source.into(), destination, |module, signatures, report| {
            Build { module, signatures, settings: &self.settings, imports: &self.imports, entry }.emit(emit, report)
        })
    }

    /// Shows what the loop optimiser makes of each nest in `source`.
    pub fn explain<'source>(&self, source: impl Into<Source<'source>>) -> Result<(crate::Explanation, Report)> {
        self.with_module(source.into(), |ir, report| {
            pipeline::schedule(ir, &self.settings, report)?;
            ir.read(|root| skewer_loops::explain(root, self.settings.target.vector_bits(), self.settings.may_regroup()))
        })
    }

    /// The function that a program starts in.
    fn entry(&self) -> &str {
        self.entry_points.first().map_or("main", String::as_str)
    }

    /// Parses and lowers `source`, and has `finish` take it from `ssa`.
    fn run<R>(
        &self,
        source: Source<'_>,
        destination: Destination,
        finish: impl FnOnce(Op<'_>, Signatures, &mut Report) -> std::result::Result<R, Failed>,
    ) -> Result<(R, Report)> {
        self.with_module(source, |ir, report| {
            let settings = Settings { catch_traps: destination == Destination::Process, ..self.settings.clone() };
            let mut signatures = pipeline::lower(ir, &settings, report)?;
            ir.edit(|module, builder| {
                boundary::check(module, builder, &self.settings.target, destination, self.entry(), &mut signatures)
            })?;
            ir.read(|module| finish(module, signatures, report))
        })
    }

    /// Parses `source`, runs `work` on it, and gathers the diagnostics.
    fn with_module<R>(
        &self,
        source: Source<'_>,
        work: impl FnOnce(&mut Ir<'_>, &mut Report) -> std::result::Result<R, Failed>,
    ) -> Result<(R, Report)> {
        let mut report = Report::default();
        let host = report.time("start", || Lease::take(&self.plugins, source.bytes.len()))?;
        // flang leaves attributes of its own dialect in what it has lowered.
        let is_from_flang = source.bytes.windows(5).any(|window| matches!(window, b"#fir." | b"!fir."));
        host.context().set_allow_unregistered_dialects(is_from_flang);
        let mut diagnostics = Vec::new();
        let parsed = report.time("parse", || match import::is_llvm_ir(source) {
            true => import::import(&host, source, &self.settings, &mut diagnostics),
            false => host.parse(source.bytes, source.name).ok(),
        });
        let outcome = parsed.and_then(|mut module| {
            let mut ir = Ir::of(&mut module);
            ir.read(|root| self.settings.check().map_err(|problem| root.location().error(problem))).ok()?;
            self.export_entry_points(&mut ir).ok()?;
            request_c_interfaces(&mut ir).ok()?;
            work(&mut ir, &mut report).ok()
        });
        report.diagnostics = [diagnostics, host.take_diagnostics()].concat();
        match outcome {
            Some(result) => Ok((result, report)),
            None => {
                report.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Remark);
                Err(Error::Program(report.diagnostics))
            }
        }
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

fn report_load_error(module: Op<'_>, error: &LoadError) -> Failed {
    let LoadError::Unresolved(names) = error else { return module.location().error(error.to_string()) };
    report_unresolved(module, names.iter().map(String::as_str)).expect("a name is missing")
}
