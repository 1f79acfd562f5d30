//! Replaces one type with several.
//!
//! Patterns take a value apart and put one together with casts. Then the ops that only pass values on, which are
//! functions, calls, branches and structured control flow, are rebuilt to pass the parts, and each cast that takes apart
//! what another has put together goes. Any other op keeps the whole value, with casts around it.

use rustc_hash::FxHashMap;

use super::rewrite::CAST;
use crate::ffi::Role;
use crate::interface::Interface;
use crate::{Attr, Block, Builder, Failed, Ir, NewOp, Op, Type, Value, Values, shared};

/// A type, such as a struct, that is lowered to several values.
#[crate::interface(name = "skewer.aggregate")]
pub trait Aggregate<'ir> {
    /// The types of those values, which may be aggregates in turn.
    fn parts(&self) -> Vec<Type<'ir>>;
}

/// How deeply aggregates may nest: as deeply as brackets may in the input.
const DEEPEST: usize = 256;

impl<'ir> Builder<'ir> {
    /// The parts of a value whose type is an [`Aggregate`]; panics if it is none.
    #[track_caller]
    pub fn split(&mut self, whole: Value<'ir>) -> Values<'ir> {
        let Some(aggregate) = whole.ty().interface::<dyn Aggregate>() else { panic!("{} has no parts", whole.ty()) };
        self.split_into(whole, &aggregate.parts())
    }

    /// The value of the [`Aggregate`] type `ty` that has these parts.
    pub fn join(&mut self, parts: &[Value<'ir>], ty: Type<'ir>) -> Value<'ir> {
        self.create(NewOp { name: CAST, operands: parts, results: &[ty], ..NewOp::default() }).result(0)
    }

    fn split_into(&mut self, whole: Value<'ir>, types: &[Type<'ir>]) -> Values<'ir> {
        if types.is_empty() {
            return Values::new();
        }
        self.create(NewOp { name: CAST, operands: &[whole], results: types, ..NewOp::default() }).results().collect()
    }
}

impl Ir<'_> {
    /// Has functions, calls, branches and loops pass the parts of each [`Aggregate`]. Says whether any did.
    pub fn flatten_aggregates(&mut self) -> Result<bool, Failed> {
        let key = <dyn Aggregate as Interface>::NAME;
        if self.read(|root| shared::offers(root.context(), key, <[_]>::is_empty)) {
            return Ok(false);
        }
        for round in 0..=DEEPEST {
            let changed = self.edit(|root, builder| {
                let mut flattener = Flattener { builder, parts: FxHashMap::default(), changed: false };
                root.find_all::<Op>().into_iter().skip(1).for_each(|op| flattener.op(op));
                let changed = flattener.changed;
                Ok(cancel_casts(root, builder) || changed)
            })?;
            if !changed {
                return Ok(round > 0);
            }
        }
        Err(self.read(|root| root.location().error(format!("aggregates nest more than {DEEPEST} deep"))))
    }
}

/// Takes one level off each aggregate.
struct Flattener<'run, 'ir> {
    builder: &'run mut Builder<'ir>,
    parts: FxHashMap<Type<'ir>, Option<Vec<Type<'ir>>>>,
    changed: bool,
}

pub(super) fn passes_through_regions(op: Op<'_>) -> bool {
    op.plays(Role::Callable) || op.plays(Role::RegionBranch)
}

fn only_passes_on(op: Op<'_>) -> bool {
    let leaves_region = || op.is_terminator() && op.parent().is_some_and(passes_through_regions);
    op.successors().len() > 0 || op.plays(Role::Call) || op.plays(Role::RegionBranch) || leaves_region()
}

impl<'ir> Flattener<'_, 'ir> {
    fn parts(&mut self, ty: Type<'ir>) -> Option<Vec<Type<'ir>>> {
        self.parts.entry(ty).or_insert_with(|| Some(ty.interface::<dyn Aggregate>()?.parts())).clone()
    }

    fn has_parts(&mut self, mut values: impl Iterator<Item = Value<'ir>>) -> bool {
        values.any(|value| self.parts(value.ty()).is_some())
    }

    /// For each of `types`, those that replace it.
    fn groups(&mut self, types: impl IntoIterator<Item = Type<'ir>>) -> Vec<Vec<Type<'ir>>> {
        types.into_iter().map(|ty| self.parts(ty).unwrap_or_else(|| vec![ty])).collect()
    }

    fn op(&mut self, op: Op<'ir>) {
        self.builder.before(op);
        for region in op.regions() {
            let blocks: Vec<Block<'ir>> = region.blocks().skip(usize::from(!passes_through_regions(op))).collect();
            blocks.into_iter().for_each(|block| self.block(block));
        }
        if op.plays(Role::Callable) {
            self.signature(op);
        } else if only_passes_on(op) && self.has_parts(op.operands().chain(op.results())) {
            self.rebuild(op);
        }
    }

    fn block(&mut self, block: Block<'ir>) {
        if !self.has_parts(block.arguments()) {
            return;
        }
        self.changed = true;
        let parts: Vec<_> = block.arguments().map(|argument| self.parts(argument.ty())).collect();
        self.builder.rebuild_block(block, |builder, new, old| match &parts[old.index()] {
            Some(types) => {
                let arguments: Values<'ir> = types.iter().map(|&ty| builder.add_argument(new, ty)).collect();
                builder.join(&arguments, old.ty())
            }
            None => builder.add_argument(new, old.ty()),
        });
    }

    fn signature(&mut self, function: Op<'ir>) {
        let Some(old) = function.attr("function_type").and_then(Attr::as_type) else { return };
        let Some((inputs, results)) = old.as_function() else { return };
        let (inputs, results) = (self.groups(inputs), self.groups(results));
        let new = old.context().function(&inputs.concat(), &results.concat());
        if new != old {
            self.changed = true;
            self.builder.set_attr(function, "function_type", Some(new.to_attr()));
            self.spread_marks(function, &inputs, &results);
        }
    }

    /// Gives each part the attributes that its argument or result had.
    fn spread_marks(&mut self, op: Op<'ir>, inputs: &[Vec<Type<'ir>>], results: &[Vec<Type<'ir>>]) {
        for (name, groups) in [("arg_attrs", inputs), ("res_attrs", results)] {
            if let Some(marks) = op.attr(name).and_then(Attr::as_array) {
                let spread: Vec<Attr<'ir>> =
                    marks.iter().zip(groups).flat_map(|(&it, all)| vec![it; all.len()]).collect();
                self.builder.set_attr(op, name, Some(op.context().array_attr(&spread)));
            }
        }
    }

    fn rebuild(&mut self, op: Op<'ir>) {
        self.changed = true;
        let (inputs, outputs) = (self.groups(op.operands().map(Value::ty)), self.groups(op.results().map(Value::ty)));
        let mut operands = Vec::new();
        for operand in op.operands() {
            match self.parts(operand.ty()) {
                Some(types) => operands.extend(self.builder.split_into(operand, &types)),
                None => operands.push(operand),
            }
        }
        let mut attributes = op.attrs();
        for (name, sizes) in &mut attributes {
            if matches!(*name, "operandSegmentSizes" | "case_operand_segments") {
                *sizes = regroup(*sizes, &inputs);
            }
        }
        let new = self.builder.create(NewOp {
            name: op.name(),
            operands: &operands,
            results: &outputs.concat(),
            attributes: &attributes,
            successors: &op.successors().collect::<Vec<_>>(),
            regions: op.regions().len(),
        });
        self.spread_marks(new, &inputs, &outputs);
        for (from, to) in op.regions().zip(new.regions()) {
            from.blocks().for_each(|block| self.builder.move_block(block, to, None));
        }
        let (mut rest, mut replacements) = (new.results(), Values::new());
        for (result, types) in op.results().zip(&outputs) {
            let parts: Values<'ir> = rest.by_ref().take(types.len()).collect();
            let is_whole = self.parts(result.ty()).is_none();
            replacements.push(if is_whole { parts[0] } else { self.builder.join(&parts, result.ty()) });
        }
        self.builder.replace(op, &replacements);
    }
}

/// The sizes of segments that end with the last operand, once each operand has become one of `groups`.
fn regroup<'ir>(sizes: Attr<'ir>, groups: &[Vec<Type<'ir>>]) -> Attr<'ir> {
    let mut groups = groups.iter().rev();
    let count = |size: i64| groups.by_ref().take(size as usize).map(Vec::len).sum::<usize>() as i32;
    let mut new: Vec<i32> = sizes.as_ints().unwrap_or_default().into_iter().rev().map(count).collect();
    new.reverse();
    sizes.context().i32_array_attr(&new)
}

/// Erases the casts that undo others, and those that nothing uses. Says whether there were any.
fn cancel_casts<'ir>(root: Op<'ir>, builder: &mut Builder<'ir>) -> bool {
    let casts: Vec<Op<'ir>> = root.find_all::<Op>().into_iter().filter(|op| op.name() == CAST).collect();
    let mut changed = false;
    for &split in casts.iter().filter(|cast| cast.operand_count() == 1) {
        let join = split.operand(0).defining_op().filter(|join| join.name() == CAST && join.result_count() == 1);
        if let Some(join) = join.filter(|join| join.operands().map(Value::ty).eq(split.results().map(Value::ty))) {
            split.results().zip(join.operands()).for_each(|(part, source)| builder.replace_uses(part, source));
        }
    }
    for cast in casts.into_iter().rev() {
        if !cast.results().any(Value::is_used) {
            builder.erase(cast);
            changed = true;
        }
    }
    changed
}
