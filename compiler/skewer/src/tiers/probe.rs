//! Chooses the units of a module in `ssa`, and puts a probe around each.
//!
//! A unit's own name becomes an import, which the loader resolves to its stub on the switchboard. That first leads here:
//!
//! ```text
//! f.skewer.probe(arguments) {
//!   ticket = enter(tiers, number, f.skewer.cycles(arguments))
//!   if ticket < 0 { return f(arguments) }        // It has just moved up.
//!   results = f.skewer.cranelift(arguments)
//!   leave(tiers, number, ticket)
//!   return results
//! }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::dialect::Successor;
use skewer_framework::{Attr, AttrValue, Builder, Op, Position, Type, TypeKind, Values, match_op};
use skewer_ssa::{self as ssa, Abi, IntPredicate, Linkage};

use super::switchboard::MOST_SLOTS;
use super::{INFIX, Recipe, Split, Unit, estimate, rounding};
use crate::signature::top_level;

pub(super) const TIERS: &str = "skewer.tiers";
pub(super) const ENTER: &str = "skewer.tiers.enter";
pub(super) const LEAVE: &str = "skewer.tiers.leave";
/// Cranelift takes larger stack arrays from the heap, where LLVM's code would overflow the stack.
const MOST_STACK_BYTES: u64 = 1 << 20;

pub(super) fn probe_name(unit: &str) -> String {
    format!("{unit}{INFIX}probe")
}

pub(super) fn body_name(unit: &str) -> String {
    format!("{unit}{INFIX}cranelift")
}

/// Whether both back ends pass such values in the same places.
pub(super) fn is_portable<'ir>(abi: &Abi, inputs: &[Type<'ir>], results: &[Type<'ir>]) -> bool {
    let is_word = |ty: &Type<'_>| match ty.kind() {
        TypeKind::Int(1 | 8 | 16 | 32 | 64) | TypeKind::F32 | TypeKind::F64 => true,
        _ => *ty == ssa::Ptr.get(ty.context()),
    };
    let floats = results.iter().filter(|ty| ty.is_float()).count();
    // LLVM gives a third and a fourth float in registers too, unless the integers send all results to memory.
    let are_results_alike = floats <= 2 || results.len() - floats > 3;
    let is_plain = crate::boundary::is_plain(abi, false) && !abi.returns_twice;
    is_plain && are_results_alike && inputs.iter().chain(results).all(is_word)
}

pub(super) fn ops_of(item: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    item.regions().flat_map(|body| body.blocks()).flat_map(|block| block.ops())
}

/// The symbol that `op` calls or takes the address of.
pub(super) fn reference(op: Op<'_>) -> Option<&str> {
    match op.name() {
        "ssa.call" => op.attr("callee")?.as_symbol(),
        "ssa.address_of" => op.attr("symbol")?.as_symbol(),
        _ => None,
    }
}

/// `root` and the items that it reaches, which lowering has added and so each tier has its own of.
pub(super) fn with_private_parts<'ir>(root: Op<'ir>, private: &FxHashMap<&str, Op<'ir>>) -> Vec<Op<'ir>> {
    let (mut found, mut seen, mut next) = (vec![root], FxHashSet::default(), 0);
    while let Some(&item) = found.get(next) {
        let reached = ops_of(item).filter_map(reference).filter_map(|name| private.get(name).copied());
        found.extend(reached.filter(|&item| seen.insert(item)));
        next += 1;
    }
    found
}

/// The functions that something holds the address of. One may be a signal's handler, in which no probe may run.
fn address_taken(module: Op<'_>) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    for item in top_level(module) {
        match_op!(item {
            ssa::Alias as alias => names.extend([alias.target.0]),
            ssa::Constructor as constructor => names.extend([constructor.function.0]),
            ssa::Global as global => {
                let entries = global.pointers.into_iter().flatten().filter_map(Attr::as_array).flatten();
                names.extend(entries.filter_map(Attr::as_symbol));
            },
            else => names.extend(ops_of(item).filter(|op| op.name() == "ssa.address_of").filter_map(reference)),
        });
    }
    names
}

fn has_small_frame(function: Op<'_>) -> bool {
    let mut sizes =
        ops_of(function).filter_map(Op::cast::<ssa::Alloca<'_>>).map(|it| it.size.constant()?.as_unsigned());
    sizes.try_fold(0_u64, |sum, size| sum.checked_add(size?)).is_some_and(|bytes| bytes <= MOST_STACK_BYTES)
}

fn declare<'ir>(b: &mut Builder<'ir>, name: &str, ty: Type<'ir>, mut abi: Abi) {
    // It adds no way to leave a frame but those that the module had.
    abi.always_returns = true;
    let declaration = ssa::func(b, name, Linkage::External, ty, false);
    abi.write(b, declaration.op);
}

fn add_probe<'ir>(b: &mut Builder<'ir>, function: &ssa::Func<'ir>, number: usize, has_estimate: bool) {
    let (name, ty, abi, context) = (function.sym_name, function.function_type, Abi::of(function.op), b.context());
    let ((inputs, outputs), word) = (ty.as_function().unwrap_or_default(), context.int(64));
    b.set_attr(function.op, "sym_name", Some(context.string_attr(body_name(name))));
    b.set_attr(function.op, "linkage", Linkage::Internal.to_attr(context));
    b.set_attr(function.op, "comdat", None);
    declare(b.before(function.op), name, ty, abi.clone());
    let probe = ssa::func(b, &probe_name(name), Linkage::Internal, ty, false);
    abi.write(b, probe.op);

    let entry = b.append_block(probe.body, &inputs);
    let [moved, stayed] = [(); 2].map(|()| b.append_block(probe.body, &[]));
    let arguments: Values<'ir> = entry.arguments().collect();
    b.set_position(Position::End(entry));
    let [zero, number] = [0, number as i64].map(|value| ssa::constant(b, word.int_attr(value)));
    let tiers = ssa::address_of(b, TIERS);
    let cycles =
        if has_estimate { ssa::call(b, &estimate::name_for(name), &arguments, &[word]).results[0] } else { zero };
    let ticket = ssa::call(b, ENTER, &[tiers, number, cycles], &[word]).results[0];
    let has_moved = ssa::icmp(b, IntPredicate::Slt, ticket, zero);
    let [if_moved, if_not] = [moved, stayed].map(|block| Successor { block, arguments: Values::new() });
    ssa::cond_br(b, has_moved, if_moved, if_not);

    b.set_position(Position::End(moved));
    let results = ssa::call(b, name, &arguments, &outputs).results;
    ssa::return_(b, &results);

    b.set_position(Position::End(stayed));
    let results = ssa::call(b, &body_name(name), &arguments, &outputs).results;
    ssa::call(b, LEAVE, &[tiers, number, ticket], &[]);
    ssa::return_(b, &results);
}

impl Split {
    /// `None` if no function can move up.
    pub(crate) fn add_probes<'ir>(mut self, module: Op<'ir>, b: &mut Builder<'ir>) -> Option<Recipe> {
        let functions: Vec<ssa::Func<'ir>> = top_level(module).filter_map(Op::cast).collect();
        let private = functions.iter().filter(|function| !self.shared.contains(function.sym_name));
        let private: FxHashMap<&str, Op<'ir>> = private.map(|function| (function.sym_name, function.op)).collect();
        let (pinned, is_free) = (address_taken(module), |name: &str| !self.shared.contains(name));
        if ![TIERS, ENTER, LEAVE].into_iter().all(is_free) {
            return None;
        }
        for function in functions.iter().filter(|function| self.candidates.contains(function.sym_name)) {
            let (name, parts) = (function.sym_name, with_private_parts(function.op, &private));
            let (inputs, results) = function.function_type.as_function().unwrap_or_default();
            let can_move = is_portable(&Abi::of(function.op), &inputs, &results)
                && !function.variadic
                && !pinned.contains(name)
                && function.body.entry().is_some()
                && function.op.attr("section").is_none()
                && parts.iter().copied().all(has_small_frame)
                && is_free(&probe_name(name))
                && is_free(&body_name(name));
            if !can_move || self.recipe.units.len() == MOST_SLOTS {
                continue;
            }
            parts.iter().for_each(|&part| rounding::withhold_flags(part, b));
            let estimate = private.get(&*estimate::name_for(name)).and_then(|op| op.cast::<ssa::Func<'ir>>());
            let has_estimate =
                estimate.is_some_and(|it| it.function_type.as_function().unwrap_or_default().0 == inputs);
            add_probe(b, function, self.recipe.units.len(), has_estimate);
            self.recipe.units.push(Unit {
                name: name.into(),
                position: function.op.location().position(),
                is_exported: function.linkage != Linkage::Internal,
                ops: parts.into_iter().flat_map(ops_of).count() as u64,
            });
        }
        if self.recipe.units.is_empty() {
            return None;
        }
        let (context, word) = (module.context(), module.context().int(64));
        let inputs = [ssa::Ptr.get(context), word, word];
        b.set_position(Position::End(module.region(0).block()));
        declare(b, ENTER, context.function(&inputs, &[word]), Abi::default());
        declare(b, LEAVE, context.function(&inputs, &[]), Abi::default());
        ssa::global(b, TIERS, Linkage::External, 0, 1, None, None, false, false);
        Some(self.recipe)
    }
}
