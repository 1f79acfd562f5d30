//! Rewrites illegal ops and types into legal ones.
//!
//! Patterns run first, and see the old types; a cast stands wherever an old type meets a new one. Then `retype`
//! replaces types in place, which carries functions, branches and loops across with no pattern of their own, and makes
//! each of those casts an identity.

use super::bridge::{Kind, Rule, bridge};
use super::retype::Retyping;
use super::rewrite::CAST;
use super::{Greedy, Pattern};
use crate::dialect::elementwise;
use crate::{Failed, Ir, Op, Type, Value, Values, ffi};

/// Gives the type that replaces another, or `None` to leave it alone.
pub type TypeLowering = for<'ir> fn(Type<'ir>) -> Option<Type<'ir>>;

/// What [`Ir::convert`] does.
#[derive(Clone, Copy)]
pub struct Conversion<'parts> {
    /// Whether an op may stay. Patterns rewrite only the others. It keeps its types too, unless it only moves values.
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
        self.finish_conversion(&retyping, changed, is_legal, is_legal)
    }

    /// Replaces types in every op, legal or not, and verifies the result.
    pub fn replace_types(&mut self, types: &[TypeLowering]) -> Result<(), Failed> {
        let retyping = Retyping::new(types.iter().copied().map(Rule::of_type_lowering).collect());
        self.finish_conversion(&retyping, false, &|_| true, &|_| false)
    }

    /// Applies the lowerings of every plugin. If a plugin lowers any op of a dialect that it defines, all must go, but
    /// for those that can [`Bufferize`](crate::Bufferize).
    ///
    /// With `simplify`, the folders and canonicalizers of those dialects run first. After the patterns, each
    /// [`Aggregate`](super::Aggregate) gives way to its parts.
    pub fn apply_lowerings(&mut self, simplify: bool) -> Result<(), Failed> {
        self.lower_plugins(simplify, false)
    }

    /// [`apply_lowerings`](Self::apply_lowerings), but it leaves the ops that are
    /// [`Elementwise`](crate::Elementwise), which the optimiser understands.
    pub fn apply_early_lowerings(&mut self, simplify: bool) -> Result<(), Failed> {
        self.lower_plugins(simplify, true)
    }

    fn lower_plugins(&mut self, simplify: bool, is_early: bool) -> Result<(), Failed> {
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
        let is_foreign = |op: Op<'_>| !dialects.contains(&op.dialect().as_bytes());
        let waits = |op: Op<'_>| is_early && op.elementwise_cost().is_some();
        let is_legal = |op: Op<'_>| is_foreign(op) || waits(op) || op.can_bufferize();
        let retyping = Retyping::new(of_kind(Kind::TypeLowering).collect());
        let mut changed = self.drive(&lowerings, WITHOUT_FOLDERS, Some(&retyping), &|op| !waits(op))?;
        if !is_early && self.unroll_elementwise(&is_foreign)? {
            self.drive(&lowerings, WITHOUT_FOLDERS, Some(&retyping), &|_| true)?;
            changed = true;
        }
        let flattened = self.flatten_aggregates()?;
        self.finish_conversion(&retyping, changed || flattened, &is_legal, &is_legal)
    }

    /// Splits into lanes the elementwise ops on vectors that no lowering has matched. Says whether there were any.
    fn unroll_elementwise(&mut self, is_legal: &dyn Fn(Op<'_>) -> bool) -> Result<bool, Failed> {
        self.edit(|root, builder| {
            let mut left = Vec::new();
            root.walk(&mut |op| {
                if !is_legal(op) && op.elementwise_cost().is_some() {
                    left.extend(elementwise::unrollable_shape(op.result(0).ty()).map(|shape| (op, shape)));
                }
            });
            left.iter().for_each(|(op, shape)| elementwise::unroll(*op, shape, builder));
            Ok(!left.is_empty())
        })
    }

    fn finish_conversion(
        &mut self,
        retyping: &Retyping,
        mut changed: bool,
        is_legal: &dyn Fn(Op<'_>) -> bool,
        keeps_types: &dyn Fn(Op<'_>) -> bool,
    ) -> Result<(), Failed> {
        self.edit(|root, builder| {
            let mut ops = Vec::new();
            root.walk(&mut |op| ops.push(op));
            changed |= retyping.apply(&ops, keeps_types, builder)?;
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
