//! What a plugin contributes, and what a host has loaded.

use std::fmt;
use std::sync::Mutex;

use crate::dialect::Dialect;
use crate::interface::Implementation;
use crate::pattern::Rules;
use crate::plugin::{Entry, EntryKind, Loaded};
use crate::{Builder, Failed, Host, Ir, Pass, Pattern, Pipeline, Point, TypeLowering, ffi, shared, upstream};

/// Collects dialects, patterns, passes and pipelines. A plugin's `register` function fills one in.
///
/// It prints as a list of all that it holds.
#[derive(Clone, Default)]
pub struct Registry {
    pub(crate) dialects: Vec<&'static Dialect>,
    passes: Vec<Pass>,
    pipelines: Vec<Pipeline>,
    rules: Rules,
    implementations: Vec<&'static Implementation>,
    additions: Vec<(Point, &'static str)>,
    pub(crate) plugins: Vec<Loaded>,
}

impl Registry {
    /// The registry that a plugin's `register` function fills in.
    pub fn of(register: impl FnOnce(&mut Self)) -> Self {
        let mut registry = Self::default();
        register(&mut registry);
        registry
    }

    /// The bytecode of the module that `build` makes with these dialects, as in [`Host::build`]; or its errors, one to
    /// a line.
    pub fn build_bytecode(
        &self,
        name: &str,
        build: impl for<'ir> FnOnce(&mut Builder<'ir>) -> Result<(), Failed>,
    ) -> Result<Vec<u8>, String> {
        let host = Host::new(self);
        let bytes = host.build(name, build).and_then(|mut module| Ir::of(&mut module).bytecode());
        bytes.map_err(|_| host.take_diagnostics().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))
    }

    /// Adds a dialect.
    pub fn dialect(&mut self, dialect: &'static Dialect) -> &mut Self {
        if !self.dialects.iter().any(|known| std::ptr::eq(*known, dialect)) {
            self.dialects.push(dialect);
        }
        self
    }

    /// Adds a pattern for MLIR's `canonicalize` pass. It may match ops of any dialect.
    pub fn canonicalizer(&mut self, pattern: Pattern) -> &mut Self {
        self.rules.canonicalizers.push(pattern);
        self
    }

    /// Adds a pattern that rewrites an op toward upstream's dialects or `ssa`, for `skewer-convert` to apply.
    pub fn lowering(&mut self, pattern: Pattern) -> &mut Self {
        self.rules.lowerings.push(pattern);
        self
    }

    /// Adds several [lowerings](Self::lowering).
    pub fn lowerings(&mut self, patterns: &[Pattern]) -> &mut Self {
        self.rules.lowerings.extend(patterns);
        self
    }

    /// Adds a rule by which `skewer-convert` replaces types.
    pub fn type_lowering(&mut self, lowering: TypeLowering) -> &mut Self {
        self.rules.type_lowerings.push(lowering);
        self
    }

    /// Adds a pass.
    pub fn pass(&mut self, pass: Pass) -> &mut Self {
        self.passes.push(pass);
        self
    }

    /// Adds a pipeline.
    pub fn pipeline(&mut self, pipeline: Pipeline) -> &mut Self {
        self.pipelines.push(pipeline);
        self
    }

    /// Adds what [`implementation!`](crate::implementation) gives: an interface for an op, a type or a dialect.
    pub fn implement(&mut self, implementation: &'static Implementation) -> &mut Self {
        self.implementations.push(implementation);
        self
    }

    /// Has Skewer's pipeline run `passes`, named as in `--pass-pipeline`, at `point`.
    pub fn passes_at(&mut self, point: Point, passes: &'static str) -> &mut Self {
        self.additions.push((point, passes));
        self
    }

    /// Adds all that `other` holds.
    pub fn include(&mut self, other: &Self) -> &mut Self {
        let Self { dialects, passes, pipelines, rules, implementations, additions, plugins } = other.clone();
        for dialect in dialects {
            self.dialect(dialect);
        }
        self.passes.extend(passes);
        self.pipelines.extend(pipelines);
        self.rules.canonicalizers.extend(rules.canonicalizers);
        self.rules.lowerings.extend(rules.lowerings);
        self.rules.type_lowerings.extend(rules.type_lowerings);
        self.implementations.extend(implementations);
        self.additions.extend(additions);
        self.plugins.extend(plugins);
        self
    }

    /// Does without checks on the passes added so far, which are the compiler's own.
    #[doc(hidden)]
    pub fn trust(&mut self) -> &mut Self {
        self.passes.iter_mut().for_each(|pass| pass.is_trusted = true);
        self
    }

    /// Whether a dialect of this name was added or loaded, or is one of MLIR's.
    pub fn has_dialect(&self, name: &str) -> bool {
        let mut entries = self.all_entries();
        entries.any(|entry| entry.kind == EntryKind::Dialect && entry.name == name)
            || upstream::defines(&Entry::new(EntryKind::Dialect, name, ""))
    }

    /// The reference page, in Markdown, of a dialect that was added or loaded.
    pub fn reference(&self, dialect: &str) -> Option<String> {
        let own = self.dialects.iter().find(|own| own.name == dialect).map(|own| own.reference());
        own.or_else(|| self.plugins.iter().find_map(|plugin| plugin.reference(dialect)))
    }

    /// What was added, but not what plugins bring.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let dialects = self.dialects.iter().map(|dialect| Entry::new(EntryKind::Dialect, dialect.name, dialect.doc));
        let passes = self.passes.iter().map(|pass| Entry::new(EntryKind::Pass, pass.name, pass.summary));
        let pipelines = self.pipelines.iter().map(|line| Entry::new(EntryKind::Pipeline, line.name, line.summary));
        dialects.chain(passes).chain(pipelines).chain(self.rules.entries()).collect()
    }

    fn all_entries(&self) -> impl Iterator<Item = Entry> {
        self.entries().into_iter().chain(self.plugins.iter().flat_map(|plugin| plugin.entries.clone()))
    }

    pub(crate) fn pass_names(&self) -> Vec<String> {
        let passes = self.all_entries().filter(|entry| matches!(entry.kind, EntryKind::Pass | EntryKind::Pipeline));
        passes.map(|entry| entry.name).collect()
    }

    pub(crate) fn install(&self, dialects: ffi::MlirDialectRegistry) {
        self.register_passes();
        self.dialects.iter().for_each(|dialect| dialect.register(dialects));
        self.rules.install(dialects, &self.dialects);
        let declared = self.dialects.iter().flat_map(|dialect| dialect.implementations);
        let interfaces = declared.chain(&self.implementations).flat_map(|implementation| implementation.offers());
        shared::offer(dialects, interfaces.chain(self.additions.iter().map(|(point, passes)| point.offer(passes))));
        self.plugins.iter().for_each(|plugin| (plugin.install)(dialects));
    }

    pub(crate) fn register_passes(&self) {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = ONE_AT_A_TIME.lock();
        self.passes.iter().for_each(Pass::register);
        self.pipelines.iter().for_each(Pipeline::register);
    }
}

impl fmt::Display for Registry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut list = |title: String, entries: &[Entry]| {
            writeln!(f, "{title}")?;
            entries.iter().try_for_each(|Entry { kind, name, summary }| {
                writeln!(f, "{}", format!("  {:<13} {name:<28} {summary}", kind.word()).trim_end())
            })
        };
        let own = self.entries();
        if !own.is_empty() {
            list("built in".into(), &own)?;
        }
        self.plugins.iter().try_for_each(|Loaded { name, version, path, entries, .. }| {
            list(format!("plugin {name} {version} ({})", path.display()), entries)
        })
    }
}
