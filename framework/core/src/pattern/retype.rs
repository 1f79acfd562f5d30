//! Gives values their lowered types, in place.
//!
//! An op that only moves a value takes the new type: a function, a call, a branch, a loop, a load or a store. So does
//! any op of upstream's on a type of a plugin's, since it cannot compute with that. Every other legal op is left as it
//! is, and casts stand between it and the ops that have changed.

use std::cell::Cell;
use std::ffi::c_void;

use rustc_hash::FxHashSet;

use super::bridge::{Retyper, Rule, bridge};
use super::flatten::passes_through_regions;
use super::rewrite::CAST;
use crate::ffi::{self, Role};
use crate::plugin::{Entry, EntryKind};
use crate::{Attr, Builder, Failed, NewOp, Op, Position, Type, TypeKind, Value, upstream};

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
    pub(super) fn new(rules: Vec<Rule>) -> Self {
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

    /// Retypes `ops`, which are listed outermost first, but for those that `may_stay` and do more than move values.
    /// Says whether any type was lowered.
    pub(super) fn apply<'ir>(
        &self,
        ops: &[Op<'ir>],
        may_stay: &dyn Fn(Op<'_>) -> bool,
        builder: &mut Builder<'ir>,
    ) -> Result<bool, Failed> {
        if self.state.rules.is_empty() {
            return Ok(false);
        }
        let mut kept = FxHashSet::default();
        for &op in ops.iter().skip(1) {
            let stays = match op.parent() {
                Some(parent) if op.is_terminator() && op.successors().len() == 0 => kept.contains(&parent),
                _ => may_stay(op) && !self.only_moves(op),
            };
            if stays {
                kept.insert(op);
            }
        }
        let mut casts = Vec::new();
        for &op in ops.iter().filter(|op| kept.contains(op)) {
            self.shield(op, &kept, &mut casts, builder);
        }
        for &op in ops.iter().chain(&casts) {
            self.retype(op, kept.contains(&op), builder)?;
        }
        Ok(self.state.replacements.get() > 0)
    }

    fn changes(&self, value: Value<'_>) -> bool {
        self.ty(value.ty()) != Some(value.ty())
    }

    fn only_moves(&self, op: Op<'_>) -> bool {
        if op.name() == CAST || op.successors().len() > 0 || op.plays(Role::Call) || passes_through_regions(op) {
            return true;
        }
        let changed = || op.operands().chain(definitions(op)).filter(|&value| self.changes(value)).map(Value::ty);
        let is_buffer = |ty: Type<'_>| matches!(ty.kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef);
        if matches!(op.dialect(), "memref" | "affine") && changed().any(is_buffer) {
            return true;
        }
        changed().all(|ty| ty.element().bits().is_none())
            && upstream::defines(&Entry::new(EntryKind::Dialect, op.dialect(), ""))
    }

    /// Puts a cast on each value that passes between the kept `op` and an op that changes. Those that follow `op` go in
    /// `casts`, to be retyped.
    fn shield<'ir>(
        &self,
        op: Op<'ir>,
        kept: &FxHashSet<Op<'ir>>,
        casts: &mut Vec<Op<'ir>>,
        builder: &mut Builder<'ir>,
    ) {
        let cast = |builder: &mut Builder<'ir>, value: Value<'ir>| {
            builder.create(NewOp { name: CAST, operands: &[value], results: &[value.ty()], ..NewOp::default() })
        };
        for (index, operand) in op.operands().enumerate().filter(|&(_, operand)| self.changes(operand)) {
            let entered =
                || operand.argument_of().filter(|&block| block.region().and_then(|it| it.entry()) == Some(block));
            if !operand.defining_op().or_else(|| entered()?.parent()).is_some_and(|owner| kept.contains(&owner)) {
                let old = cast(builder.before(op), operand);
                builder.set_operand(op, index, old.result(0));
            }
        }
        for value in definitions(op).filter(|&value| self.changes(value)) {
            let mut uses = value.uses();
            uses.retain(|used| !kept.contains(&used.op));
            if uses.is_empty() {
                continue;
            }
            builder.before(op).set_position(value.argument_of().map_or(Position::after(op), Position::start));
            let new = cast(builder, value);
            uses.iter().for_each(|used| builder.set_operand(used.op, used.index, new.result(0)));
            casts.push(new);
        }
    }

    /// Of an op that `is_kept`, only the blocks that branches lead to change.
    fn retype<'ir>(&self, op: Op<'ir>, is_kept: bool, builder: &mut Builder<'ir>) -> Result<(), Failed> {
        let stuck = |what: &dyn std::fmt::Display| op.location().error(format!("{what} could not be lowered"));
        let targets = op.regions().flat_map(|region| region.blocks().skip(1)).flat_map(|block| block.arguments());
        let own = (!is_kept).then(|| definitions(op));
        for value in own.into_iter().flatten().chain(targets) {
            builder.set_type(value, self.ty(value.ty()).ok_or_else(|| stuck(&value.ty()))?);
        }
        if is_kept {
            return Ok(());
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

/// The results of `op`, and the arguments with which its regions start.
fn definitions(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.results().chain(op.regions().filter_map(|region| region.entry()).flat_map(|entry| entry.arguments()))
}

impl Drop for Retyping {
    fn drop(&mut self) {
        bridge!(skewerRetyperDestroy(self.raw));
    }
}
