//! From a source to a module in this process: out of the cache if it is there, and else through the pipeline.

use std::io::{BufReader, Read};
use std::sync::Arc;

use skewer_framework::melior::ir::operation::{OperationLike, OperationPrintingFlags};
use skewer_framework::{Diagnostic, Failed, Op, Severity, melior};
use skewer_pipelines::{Backend, Level, Settings};
use skewer_runtime::forks::NoForks;

use crate::artifact::{Artifact, Stored, identity};
use crate::boundary::{self, Destination};
use crate::cache::Cache;
use crate::loader::LoadError;
use crate::module::{Linked, Module};
use crate::resolve::{Resolver, report_unresolved};
use crate::session::{Session, bytecode_of};
use crate::{Compiler, Error, Report, Result, Source, backend, pipeline, tiers, weights};

fn check_processor(cpu: &str) -> Result<()> {
    match crate::processor::missing_feature(cpu) {
        Some(feature) => Err(Error::Load(format!("code for {cpu} cannot run here: this processor lacks {feature}"))),
        None => Ok(()),
    }
}

fn report_load_error(module: Op<'_>, error: &LoadError) -> Failed {
    let LoadError::Unresolved(names) = error else { return module.location().error(error.to_string()) };
    report_unresolved(module, names.iter().map(String::as_str)).expect("a name is missing")
}

/// `module` in a form that another context can read. Its own context lacks our dialects, and is not ours to change.
fn export(module: &melior::ir::Module<'_>) -> Result<Vec<u8>> {
    let (op, context) = (module.as_operation(), module.context());
    // SAFETY: a context outlives its modules.
    let context = unsafe { context.to_ref() };
    let silencer = context.attach_diagnostic_handler(|_| true);
    let is_valid = op.verify();
    context.detach_diagnostic_handler(silencer);
    if is_valid {
        // SAFETY: the module is valid, and it is borrowed.
        return Ok(unsafe { bytecode_of(op.to_raw()) });
    }
    // MLIR can write malformed ops only as text. Reading that gives their errors, at their locations.
    let flags = OperationPrintingFlags::new().print_generic_operation_form().enable_debug_info(true, false);
    let text = op.to_string_with_flags(flags).map_err(|error| Error::Load(format!("cannot read the module: {error}")));
    Ok(text?.into_bytes())
}

impl Compiler {
    /// Compiles `source` into this process. None of its code runs yet.
    pub fn compile<'source>(&self, source: impl Into<Source<'source>>) -> Result<Module> {
        let (source, _no_forks) = (source.into(), NoForks::begin());
        if !self.settings.target.is_host() {
            return Err(Error::Load(format!("code for {} cannot run here", self.settings.target.triple())));
        }
        check_processor(self.settings.target.cpu())?;
        let resolver = Arc::new(Resolver::open(&self.imports)?);
        let Some(cache) = self.cache.open() else { return self.compile_afresh(source, &resolver)?.announce(self) };
        let mut report = Report::default();
        let Some(key) = report.time("hash the source", || self.cache_key(source)) else {
            return self.compile_afresh(source, &resolver)?.announce(self);
        };
        let stored = report.time("read the cache", || cache.get(&key, |file| Artifact::read(file, &key)));
        // A symbol that has gone missing is reported at its place, by compiling.
        if let Some(Ok(module)) = stored.map(|stored| self.link(stored, Some(&cache), &resolver, report.clone())) {
            return module.announce(self);
        }
        let mut module = self.compile_afresh(source, &resolver)?;
        module.report.phases.splice(0..0, report.phases);
        let write = || cache.put(&key, |file| module.artifact.write(file, &key, &[]));
        if let Some((digest, tiers)) = module.report.time("write the cache", write).zip(module.linked.tiers.as_ref()) {
            tiers.share_through(&cache, &digest);
        }
        module.announce(self)
    }

    /// As [`compile`](Self::compile), for a module that was built with melior. It is left as it is.
    pub fn compile_module(&self, module: &melior::ir::Module<'_>) -> Result<Module> {
        self.compile(&crate::surroundings::fit_to_compile(|| export(module))?)
    }

    /// Loads what [`Module::save`] wrote, in this build of Skewer and for this processor. It keeps the settings that it
    /// was compiled with, and gets its symbols, libraries and plugins from this compiler.
    ///
    /// Damage is noticed, but forgery is not: a saved module is machine code, and is to be trusted as a library is.
    pub fn load(&self, saved: impl Read) -> Result<Module> {
        let refuse = |problem: &dyn std::fmt::Display| Error::Load(format!("cannot load the module: {problem}"));
        let mut report = Report::default();
        let stored = report.time("read", || Artifact::read(&mut BufReader::new(saved), &identity::build()));
        let (stored, _no_forks) = (stored.map_err(|error| refuse(&error))?, NoForks::begin());
        check_processor(&stored.artifact.cpu)?;
        let resolver = Arc::new(Resolver::open(&self.imports)?);
        self.link(stored, None, &resolver, report).map_err(|error| refuse(&error))?.announce(self)
    }

    fn link(
        &self,
        Stored { artifact, promoted, digest }: Stored,
        cache: Option<&Cache>,
        resolver: &Arc<Resolver>,
        mut report: Report,
    ) -> std::result::Result<Module, LoadError> {
        let linked = report.time("load", || {
            let linked = Linked::new(&artifact, self, resolver)?;
            if let Some(tiers) = &linked.tiers {
                tiers.restore(promoted);
                if let Some(cache) = cache {
                    tiers.share_through(cache, &digest);
                }
            }
            Ok::<_, LoadError>(linked)
        })?;
        report.diagnostics = artifact.diagnostics.clone();
        Ok(Module { linked, artifact, report })
    }

    fn compile_afresh(&self, source: Source<'_>, resolver: &Arc<Resolver>) -> Result<Module> {
        let mut is_refused = false;
        let outcome = self.with_module(source, |session| {
            let artifact = self.translate(session, &mut is_refused)?;
            let linked = session.report.time("load", || Linked::new(&artifact, self, resolver));
            Ok((linked.map_err(|error| session.ir.read(|module| report_load_error(module, &error)))?, artifact))
        });
        match outcome {
            Ok(((linked, artifact), report)) => Ok(Module {
                linked,
                artifact: Artifact { diagnostics: report.diagnostics.clone(), ..artifact },
                report,
            }),
            Err(Error::Program(refusals)) if is_refused && self.settings.target.backend() == Backend::Auto => {
                let mut module = self.clone().backend(Backend::Llvm).compile_afresh(source, resolver)?;
                let first = refusals.into_iter().find(|refusal| refusal.severity == Severity::Error);
                module.report.diagnostics.extend(first.map(|refusal| {
                    let reason = refusal.message.split("; use --backend").next().unwrap_or_default();
                    let message = format!("the whole module is compiled by LLVM: {reason}");
                    Diagnostic { severity: Severity::Remark, message, ..refusal }
                }));
                module.artifact.diagnostics = module.report.diagnostics.clone();
                Ok(module)
            }
            Err(error) => Err(error),
        }
    }

    /// Takes the module to objects. `is_refused` is set if it is the back end that fails.
    fn translate(&self, session: &mut Session<'_>, is_refused: &mut bool) -> std::result::Result<Artifact, Failed> {
        let settings = &Settings { remarks: true, catch_traps: true, ..self.settings.clone() };
        let has_tiers = settings.target.backend() == Backend::Auto && settings.level > Level::O0;
        // Both tiers share what is decided for the data, such as its layout, so that is decided for the faster one.
        let stages = pipeline::Stages::of(&if has_tiers { tiers::upper(settings) } else { settings.clone() });
        session.run(&stages.shared)?;
        let weights = weights::detach(session)?;
        let split = if has_tiers {
            tiers::split(session, settings, self.swap_seed.is_some())?
        } else {
            session.run(&[stages.extract, stages.plan, stages.lower].concat())?;
            None
        };
        *is_refused = true;
        let mut signatures = std::mem::take(&mut session.signatures);
        let recipe = session.ir.edit(|module, builder| {
            boundary::check(module, builder, &settings.target, Destination::Process, self.entry(), &mut signatures)?;
            weights::import(module, builder, &weights);
            Ok(split.and_then(|split| split.add_probes(module, builder)).map(Arc::new))
        })?;
        let generate = || session.ir.read(|module| backend::objects_for_jit(module, settings));
        let objects = session.report.time("generate code", generate)?.into_iter().map(Vec::into).collect();
        *is_refused = false;
        Ok(Artifact {
            cpu: settings.target.cpu().into(),
            objects,
            weights,
            signatures,
            diagnostics: Vec::new(),
            recipe,
        })
    }
}
