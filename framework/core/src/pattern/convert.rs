//! Rewrites illegal ops and types into legal ones.
//!
//! Patterns run first, and see the old types; a cast stands wherever an old type meets a new one. Then every type is
//! replaced in place, which carries functions, branches and loops across with no pattern of their own, and makes
//! each cast an identity.

use std::cell::Cell;
use std::ffi::c_void;

use super::bridge::{Kind, Retyper, Rule, bridge};
use super::rewrite::CAST;
use super::{Greedy, Pattern};
use crate::{Attr, Builder, Failed, Ir, Op, Type, Value, Values, ffi};

/// Gives the type that replaces another, or `None` to leave it alone.
pub type TypeLowering = for<'ir> fn(Type<'ir>) -> Option<Type<'ir>>;

/// What [`Ir::convert`] does.
#[derive(Clone, Copy)]
pub struct Conversion<'parts> {
    /// Whether an op may stay. Patterns rewrite only the others.
    pub is_legal: &'parts dyn Fn(Op<'_>) -> bool,
    /// The patterns. They may make ops that are illegal in turn.
    pub patterns: &'parts [Pattern],
    /// How types change, also inside other types and attributes. The first that gives a type wins.
    pub types: &'parts [TypeLowering],
}

const WITHOUT_FOLDERS: Greedy = Greedy { fold: false, simplify_regions: false, limit: None, trace: false };

impl Ir<'_> {
    /// Applies a conversion, and verifies the result. An illegal op that no pattern rewrites is an error.
    pub fn convert(&mut self, conversion: Conversion<'_>) -> Result<(), Failed> {
        let Conversion { is_legal, patterns, types } = conversion;
        let types = types.iter().copied().map(Rule::of_type_lowering).collect();
        let retyping = Retyping::new(types);
        let patterns = Rule::of_patterns(Kind::Lowering, patterns);
        let changed = self.drive(&patterns, WITHOUT_FOLDERS, Some(&retyping), &|op| !is_legal(op))?;
        self.finish_conversion(&retyping, changed, is_legal)
    }

    /// Applies the lowerings of every plugin. If a plugin lowers any op of a dialect that it defines, all must go.
    ///
    /// With `simplify`, the folders and canonicalizers of those dialects run first. After the patterns, each
    /// [`Aggregate`](super::Aggregate) gives way to its parts.
    pub fn apply_lowerings(&mut self, simplify: bool) -> Result<(), Failed> {
        let rules = self.read(|root| {
            let is_loaded = |name| bridge!(skewerIsDialectLoaded(root.context().raw, ffi::bytes(name)));
            let mut rules = Rule::shared(root.context());
            rules.retain(|rule| match rule.kind {
                Kind::LoweredDialect => is_loaded(ffi::borrow(rule.name)),
                _ => rule.dialect().is_empty() || is_loaded(rule.dialect()),
            });
            rules
        });
        let of_kind = |kind| rules.iter().copied().filter(move |rule| rule.kind == kind);
        let lowerings: Vec<Rule> = of_kind(Kind::Lowering).collect();
        let dialects: Vec<&[u8]> = of_kind(Kind::LoweredDialect).map(|rule| ffi::borrow(rule.name)).collect();
        if lowerings.is_empty() {
            return Ok(());
        }
        if simplify {
            let simplifying = of_kind(Kind::Folder).chain(of_kind(Kind::Canonicalizer));
            let own: Vec<Rule> = simplifying.filter(|rule| dialects.contains(&rule.dialect())).collect();
            self.drive(&own, WITHOUT_FOLDERS, None, &|_| true)?;
        }
        let is_legal = |op: Op<'_>| !dialects.contains(&op.dialect().as_bytes());
        let retyping = Retyping::new(of_kind(Kind::TypeLowering).collect());
        let changed = self.drive(&lowerings, WITHOUT_FOLDERS, Some(&retyping), &|_| true)?;
        let flattened = self.flatten_aggregates()?;
        self.finish_conversion(&retyping, changed || flattened, &is_legal)
    }

    fn finish_conversion(
        &mut self,
        retyping: &Retyping,
        mut changed: bool,
        is_legal: &dyn Fn(Op<'_>) -> bool,
    ) -> Result<(), Failed> {
        self.edit(|root, builder| {
            let mut ops = Vec::new();
            root.walk(&mut |op| ops.push(op));
            if !retyping.state.rules.is_empty() {
                ops.iter().try_for_each(|&op| retyping.retype(op, builder))?;
                changed |= retyping.state.replacements.get() > 0;
            }
            for op in ops.into_iter().skip(1) {
                if op.name() == CAST && op.operands().map(Value::ty).eq(op.results().map(Value::ty)) {
                    builder.replace(op, &op.operands().collect::<Values>());
                } else if !is_legal(op) {
                    return Err(op.error("has no lowering that applies"));
                }
            }
            Ok(())
        })?;
        if changed { self.verify() } else { Ok(()) }
    }
}

/// How often a type's replacement may be replaced in turn.
const LONGEST_CHAIN: usize = 16;

/// Applies type lowerings, and remembers their answers.
pub(super) struct Retyping {
    raw: Retyper,
    // Boxed, because the retyper holds its address.
    state: Box<RetypingState>,
}

struct RetypingState {
    rules: Vec<Rule>,
    replacements: Cell<usize>,
    /// Whether a lowering panicked, which it says by giving its type back.
    failed: Cell<bool>,
}

impl Retyping {
    fn new(rules: Vec<Rule>) -> Self {
        extern "C" fn lower(state: *const c_void, ty: ffi::MlirType) -> ffi::MlirType {
            // SAFETY: `state` is boxed below, and is dropped after the retyper.
            let state = unsafe { &*state.cast::<RetypingState>() };
            let found = state.rules.iter().find_map(|rule| Type::maybe(rule.lower?(rule.definition, ty)));
            let Some(lowered) = found else { return ffi::MlirType { ptr: std::ptr::null() } };
            state.replacements.update(|count| count + 1);
            state.failed.update(|failed| failed || lowered.raw.ptr == ty.ptr);
            lowered.raw
        }
        let state = Box::new(RetypingState { rules, replacements: Cell::new(0), failed: Cell::new(false) });
        Self { raw: bridge!(skewerRetyperCreate(lower, (&raw const *state).cast())), state }
    }

    /// Repeats `step` until it changes nothing; `None` if it never does.
    fn settle<T: Copy + PartialEq>(&self, mut item: T, step: impl Fn(T) -> Option<T>) -> Option<T> {
        for _ in 0..LONGEST_CHAIN {
            match step(item).filter(|_| !self.state.failed.get())? {
                next if next == item => return Some(item),
                next => item = next,
            }
        }
        None
    }

    pub(super) fn ty<'ir>(&self, ty: Type<'ir>) -> Option<Type<'ir>> {
        self.settle(ty, |ty| Type::maybe(bridge!(skewerRetype(self.raw, ty.raw))))
    }

    fn retype<'ir>(&self, op: Op<'ir>, builder: &mut Builder<'ir>) -> Result<(), Failed> {
        let stuck = |what: &dyn std::fmt::Display| op.location().error(format!("{what} could not be lowered"));
        let arguments = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
        for value in op.results().chain(arguments) {
            builder.set_type(value, self.ty(value.ty()).ok_or_else(|| stuck(&value.ty()))?);
        }
        for (name, attr) in op.attrs() {
            let lowered = self.settle(attr, |attr| Attr::maybe(bridge!(skewerRetypeAttribute(self.raw, attr.raw))));
            if lowered != Some(attr) {
                builder.set_attr(op, name, Some(lowered.ok_or_else(|| stuck(&attr))?));
            }
        }
        Ok(())
    }
}

impl Drop for Retyping {
    fn drop(&mut self) {
        bridge!(skewerRetyperDestroy(self.raw));
    }
}
