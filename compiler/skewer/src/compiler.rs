//! The settings of a compilation, and the way to a file.

use std::fmt::Display;
use std::path::PathBuf;

use skewer_pipelines::{Backend, Level, Settings, Target};

use crate::boundary::{self, Destination};
use crate::build::{self, Build};
use crate::extension::Extension;
use crate::resolve::{Imports, OpenMp};
use crate::{Emit, Report, Result, cache};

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
    pub(crate) settings: Settings,
    pub(crate) imports: Imports,
    pub(crate) plugins: Vec<Extension>,
    pub(crate) entry_points: Vec<String>,
    pub(crate) perf_map: bool,
    pub(crate) cache: cache::Choice,
    pub(crate) swap_seed: Option<u64>,
}

impl Compiler {
    /// A compiler for this machine, with [`Backend::Auto`], at [`Level::O2`], and with no cache.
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

    /// Sets the triple and the processor. The back end stays, unless `target` names one other than the default.
    pub fn target(mut self, target: Target) -> Self {
        let backend = if target.backend() == Backend::Auto { self.settings.target.backend() } else { target.backend() };
        self.settings.target = target.with_backend(backend);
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
        self.plugins.push(Extension::File(path.into()));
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

    /// Keeps what is compiled in a cache on disk, and takes it from there when it can.
    pub fn cache(mut self, on: bool) -> Self {
        self.cache.is_on = on;
        self
    }

    /// Sets where the cache is, in place of `skewer` under `XDG_CACHE_HOME`. Only its owner may be able to write there.
    pub fn cache_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache.folder = Some(folder.into());
        self
    }

    /// Sets how large the cache may grow, in place of 2 GiB.
    pub fn cache_bytes(mut self, most: u64) -> Self {
        self.cache.most_bytes = Some(most);
        self
    }

    /// For tests: has [`Backend::Auto`] move functions up at random calls, however small and cold they are.
    pub fn swap_at_random(mut self, seed: u64) -> Self {
        self.swap_seed = Some(seed);
        self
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
        self.with_module(source.into(), |session| {
            let settings = &Settings { remarks: true, ..self.settings.clone() };
            session.run(&[skewer_pipelines::optimize(settings), skewer_pipelines::lower(settings)].concat())?;
            let mut signatures = std::mem::take(&mut session.signatures);
            session.ir.edit(|module, builder| {
                boundary::check(module, builder, &settings.target, destination, entry, &mut signatures)
            })?;
            let imports = &self.imports;
            session.ir.read(|module| Build { module, signatures, settings, imports, entry }.emit(emit, session.report))
        })
    }

    /// Shows what the loop optimiser makes of each nest in `source`.
    pub fn explain<'source>(&self, source: impl Into<Source<'source>>) -> Result<(crate::Explanation, Report)> {
        self.with_module(source.into(), |session| {
            let settings = &Settings { remarks: true, estimates: true, ..self.settings.clone() };
            let stages = skewer_pipelines::optimize(settings).into_iter();
            session.run(&stages.take_while(|stage| stage.name != "poly-generate").collect::<Vec<_>>())?;
            session.ir.read(|root| {
                skewer_loops::explain(root, self.settings.target.vector_bits(), self.settings.may_regroup())
            })
        })
    }

    /// The function that a program starts in.
    pub(crate) fn entry(&self) -> &str {
        self.entry_points.first().map_or("main", String::as_str)
    }
}
