//! Small builders and questions that every stage needs.

use rustc_hash::FxHashSet;
use skewer_framework::{Block, Builder, NewOp, Op, Position, Type, TypeKind, Value, Values};
use skewer_upstream::{arith, scf};

use crate::size::Size;

pub fn is_tensor(value: Value<'_>) -> bool {
    value.ty().kind() == TypeKind::Tensor
}

pub fn is_memref(value: Value<'_>) -> bool {
    matches!(value.ty().kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef)
}

pub fn types_of<'ir>(values: &[Value<'ir>]) -> Vec<Type<'ir>> {
    values.iter().map(|value| value.ty()).collect()
}

pub fn blocks_of(op: Op<'_>) -> impl Iterator<Item = Block<'_>> {
    op.regions().flat_map(|region| region.blocks())
}

pub fn terminator(block: Block<'_>) -> Op<'_> {
    block.last().expect("the verifier asks for a terminator")
}

pub fn boolean<'ir>(b: &mut Builder<'ir>, truth: bool) -> Value<'ir> {
    arith::int(b, b.context().int(1), truth.into())
}

/// The values from outside that the regions of `op` use, in order.
pub fn captures(op: Op<'_>) -> Vec<Value<'_>> {
    let (mut seen, mut captured) = (FxHashSet::default(), Vec::new());
    for block in blocks_of(op) {
        block.walk(&mut |nested| {
            captured.extend(nested.operands().filter(|&value| seen.insert(value) && !value.is_defined_inside(op)));
        });
    }
    captured
}

/// Makes the ops in the regions of `op` use `new` for `old`.
pub fn replace_inside<'ir>(b: &mut Builder<'ir>, op: Op<'ir>, old: Value<'ir>, new: Value<'ir>) {
    for used in old.uses() {
        if used.op != op && op.contains(used.op) {
            b.set_operand(used.op, used.index, new);
        }
    }
}

/// Builds an op like `op` with other operands and results, and moves the regions of `op` to it.
pub fn rebuild<'ir>(b: &mut Builder<'ir>, op: Op<'ir>, operands: &[Value<'ir>], results: &[Type<'ir>]) -> Op<'ir> {
    let (attributes, regions) = (&op.attrs(), op.regions().len());
    let new = b.create(NewOp { name: op.name(), operands, results, attributes, regions, successors: &[] });
    for (from, to) in op.regions().zip(new.regions()) {
        from.blocks().for_each(|block| b.move_block(block, to, None));
    }
    new
}

/// Builds an `scf.if`. `arm` gives the results, for a condition that holds and then for one that does not.
pub fn choose<'ir>(
    b: &mut Builder<'ir>,
    condition: Value<'ir>,
    results: &[Type<'ir>],
    mut arm: impl FnMut(&mut Builder<'ir>, bool) -> Values<'ir>,
) -> Values<'ir> {
    let branch = scf::if_(b, condition, results);
    for (region, holds) in [(branch.then, true), (branch.otherwise, false)] {
        b.build_block(region, &[], |b, _| {
            let values = arm(b, holds);
            scf::yield_(b, &values);
        });
    }
    branch.results
}

/// Builds an `scf.if` with no results and no `else`.
pub fn when<'ir>(b: &mut Builder<'ir>, condition: Value<'ir>, then: impl FnOnce(&mut Builder<'ir>)) {
    let branch = scf::if_(b, condition, &[]);
    b.build_block(branch.then, &[], |b, _| {
        then(b);
        scf::yield_(b, &[]);
    });
}

/// Builds a loop from 0 to each of `bounds`, the first outermost. `body` gets the counters and the carried values,
/// and gives the next of those.
pub fn loop_nest<'ir>(
    b: &mut Builder<'ir>,
    bounds: &[Size<'ir>],
    initial: &[Value<'ir>],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]) -> Values<'ir>,
) -> Values<'ir> {
    if bounds.is_empty() {
        return body(b, &[], initial);
    }
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let bounds: Values<'ir> = bounds.iter().map(|bound| bound.value(b)).collect();
    let types = types_of(initial);
    let arguments = [&[zero.ty()], &types[..]].concat();
    b.at(b.position(), |b| {
        let (mut loops, mut counters, mut carried) = (Vec::new(), Values::new(), Values::from_slice(initial));
        for bound in bounds {
            let counted = scf::for_(b, zero, bound, one, &carried, false, &types);
            let block = b.append_block(counted.body, &arguments);
            b.set_position(Position::End(block));
            counters.push(block.argument(0));
            carried = block.arguments().skip(1).collect();
            loops.push((block, counted.results));
        }
        let mut values = body(b, &counters, &carried);
        for (block, results) in loops.into_iter().rev() {
            b.set_position(Position::End(block));
            scf::yield_(b, &values);
            values = results;
        }
        values
    })
}

/// The names of a module's symbols.
pub struct Names {
    taken: FxHashSet<String>,
    next: usize,
}

impl Names {
    pub fn of(module: Op<'_>) -> Self {
        let names = blocks_of(module).flat_map(Block::ops).filter_map(|op| op.attr("sym_name")?.as_str());
        Self { taken: names.map(String::from).collect(), next: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// A name that starts with `stem`, and that no symbol has.
    pub fn fresh(&mut self, stem: &str) -> String {
        loop {
            let name = format!("{stem}.{}", self.next);
            self.next += 1;
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
