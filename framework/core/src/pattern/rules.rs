//! The patterns that a plugin shares with the rest of the process, through the context.

use std::ffi::c_void;
use std::ptr::null;

use super::bridge::{Kind, Rule, bridge};
use super::{Pattern, PatternDefinition, Rewrite, TypeLowering, apply};
use crate::dialect::Dialect;
use crate::ffi::{self, Slice};
use crate::plugin::export::plugin_name;
use crate::plugin::{Entry, EntryKind};
use crate::{Attr, Context, Folded, Op, Type, Values, scope};

/// The patterns in a registry.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub canonicalizers: Vec<Pattern>,
    pub lowerings: Vec<Pattern>,
    pub type_lowerings: Vec<TypeLowering>,
}

impl Rules {
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry> {
        let entry = |kind| move |pattern: &Pattern| Entry::new(kind, pattern().name, pattern().doc);
        let canonicalizers = self.canonicalizers.iter().map(entry(EntryKind::Canonicalizer));
        canonicalizers.chain(self.lowerings.iter().map(entry(EntryKind::Lowering)))
    }

    /// Makes each context of `registry` hold these rules. `dialects` are those registered beside them.
    pub(crate) fn install(&self, registry: ffi::MlirDialectRegistry, dialects: &[&'static Dialect]) {
        let mut rules = Rule::of_patterns(Kind::Canonicalizer, &self.canonicalizers);
        rules.extend(Rule::of_patterns(Kind::Lowering, &self.lowerings));
        rules.extend(self.type_lowerings.iter().copied().map(Rule::of_type_lowering));
        for dialect in dialects {
            let is_lowered = |name: &str| self.lowerings.iter().any(|pattern| pattern().roots.contains(&name));
            if dialect.ops.iter().any(|op| is_lowered(op.name)) {
                rules.push(Rule::new(Kind::LoweredDialect, dialect.name));
                rules.extend(dialect.ops.iter().map(|op| Rule::of_pattern(Kind::Folder, fold(), op.name)));
            }
        }
        if !rules.is_empty() {
            let plugin = plugin_name().unwrap_or("host").replace('-', "_");
            bridge!(skewerRegisterRules(registry, ffi::text(&plugin), Slice::new(&rules)));
        }
    }
}

impl Rule {
    fn new(kind: Kind, name: &'static str) -> Self {
        let (name, empty) = (ffi::text(name), ffi::text(""));
        Self { kind, benefit: 0, name, root: empty, uses: empty, definition: null(), rewrite: None, lower: None }
    }

    fn of_pattern(kind: Kind, pattern: &'static PatternDefinition, root: &'static str) -> Self {
        Self {
            benefit: pattern.benefit.into(),
            root: ffi::text(root),
            uses: ffi::text(pattern.uses),
            definition: std::ptr::from_ref(pattern).cast(),
            rewrite: Some(apply::rewrite),
            ..Self::new(kind, pattern.name)
        }
    }

    pub(super) fn of_patterns(kind: Kind, patterns: &[Pattern]) -> Vec<Self> {
        let rules = |pattern: &'static PatternDefinition| {
            let roots = if pattern.roots.is_empty() { &[""] } else { pattern.roots };
            roots.iter().map(move |root| Self::of_pattern(kind, pattern, root))
        };
        patterns.iter().flat_map(|pattern| rules(pattern())).collect()
    }

    pub(super) fn of_type_lowering(lowering: TypeLowering) -> Self {
        /// Gives the type itself back after a panic.
        extern "C" fn lower(definition: *const c_void, raw: ffi::MlirType) -> ffi::MlirType {
            // SAFETY: the rule below pairs this function with a pointer of that type.
            let lowering = unsafe { std::mem::transmute::<*const c_void, TypeLowering>(definition) };
            let ty = Type::wrap(raw);
            let culprit = || format!("the lowering of {ty}");
            let lowered =
                scope::guard(ty.context().nowhere(), culprit, || lowering(ty).filter(|&lowered| lowered != ty));
            lowered.unwrap_or(Some(ty)).map_or(ffi::MlirType { ptr: null() }, |lowered| lowered.raw)
        }
        Self { definition: lowering as *const c_void, lower: Some(lower), ..Self::new(Kind::TypeLowering, "") }
    }

    /// The rules of every plugin.
    pub(super) fn shared(context: Context<'_>) -> Vec<Self> {
        extern "C" fn push(rule: &Rule, rules: *mut c_void) {
            // SAFETY: `rules` is the vector below, which outlives the call.
            unsafe { &mut *rules.cast::<Vec<Rule>>() }.push(*rule);
        }
        let mut rules = Vec::<Self>::new();
        bridge!(skewerSharedRules(context.raw, push, (&raw mut rules).cast()));
        rules
    }

    /// The dialect of the op that the rule matches; empty if it matches any.
    pub(super) fn dialect(&self) -> &'static [u8] {
        ffi::borrow(self.root).split(|&byte| byte == b'.').next().unwrap_or_default()
    }
}

/// Folds one op, for a driver that must not run upstream's folders.
#[crate::pattern(benefit = 1000)]
fn fold(op: Op<'_>) -> Option<Rewrite<'_>> {
    if op.results().any(|result| result.constant().is_some()) {
        return None;
    }
    let known: Vec<Option<Attr>> = op.operands().map(|operand| operand.constant()).collect();
    let [folded] = op.fold(&known)?[..] else { return None };
    let ty = op.result(0).ty();
    match folded {
        Folded::Value(value) => Some(Rewrite::with(value)),
        Folded::Constant(constant) => (constant.ty() == ty && ty.element().bits().is_some())
            .then(|| Rewrite::replace(move |builder| Values::from_iter(builder.materialize(op, constant, ty)))),
    }
}
