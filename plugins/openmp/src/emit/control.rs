//! Structured control flow, and the inlining of regions.

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Op, Position, Region, Type, Value, Values};
use skewer_omp::omp;
use skewer_upstream::{llvm, scf};

use super::{Emitter, types_of};
use crate::Result;

fn is_region_end(op: Op<'_>) -> bool {
    op.is::<omp::Terminator>() || op.is::<omp::Yield>() || op.is::<scf::ReduceReturn>()
}

/// Moves the code of `region` here, and gives what it yields. Arguments beyond `arguments` must be unused.
pub fn inline_region<'ir>(b: &mut Builder<'ir>, region: Region<'ir>, arguments: &[Value<'ir>]) -> Values<'ir> {
    let Some(entry) = region.entry() else { return Values::new() };
    let arguments: Values = entry.arguments().map(|own| arguments.get(own.index()).copied().unwrap_or(own)).collect();
    let ends: Vec<Op<'ir>> = region.blocks().filter_map(|block| block.last().filter(|&op| is_region_end(op))).collect();
    if let ([end], None) = (&ends[..], entry.next()) {
        b.inline_block(entry, &arguments);
        let results = end.operands().collect();
        b.erase(*end);
        return results;
    }
    let types: Vec<Type<'ir>> = ends.iter().take(1).flat_map(|end| end.operands().map(Value::ty)).collect();
    let holder = scf::execute_region(b, &types);
    b.build_block(holder.body, &[], |b, _| b.inline_block(entry, &arguments));
    region.blocks().for_each(|block| b.move_block(block, holder.body, None));
    for end in ends {
        b.at(Position::Before(end), |b| scf::yield_(b, &end.operands().collect::<Values>()));
        b.erase(end);
    }
    holder.results
}

impl<'ir> Emitter<'_, 'ir> {
    /// Gives `region` a block that yields what `emit` makes of its arguments.
    pub fn fill(
        &self,
        region: Region<'ir>,
        arguments: &[Type<'ir>],
        emit: impl FnOnce(&[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result {
        let block = self.build(|b| b.append_block(region, arguments));
        self.at(Position::End(block), || {
            let results = emit(&block.arguments().collect::<Values>())?;
            self.build(|b| scf::yield_(b, &results));
            Ok(())
        })
    }

    /// Gives `region` a block with no arguments and no results.
    pub fn fill_plain(&self, region: Region<'ir>, emit: impl FnOnce() -> Result) -> Result {
        self.fill(region, &[], |_| emit().map(|()| Values::new()))
    }

    pub fn when(&self, condition: Value<'ir>, then: impl FnOnce() -> Result) -> Result<scf::If<'ir>> {
        let branch = self.build(|b| scf::if_(b, condition, &[]));
        self.fill_plain(branch.then, then).map(|()| branch)
    }

    /// Counts from `lower` while below `upper`. `body` gets the counter and the carried values.
    pub fn count_carrying(
        &self,
        [lower, upper, step]: [Value<'ir>; 3],
        initial: &[Value<'ir>],
        body: impl FnOnce(Value<'ir>, &[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let carried = types_of(initial);
        let counted = self.build(|b| scf::for_(b, lower, upper, step, initial, false, &carried));
        self.fill(counted.body, &[&[lower.ty()], &carried[..]].concat(), |arguments| {
            body(arguments[0], &arguments[1..])
        })?;
        Ok(counted.results)
    }

    pub fn count(&self, range: [Value<'ir>; 3], body: impl FnOnce(Value<'ir>) -> Result) -> Result {
        self.count_carrying(range, &[], |counter, _| body(counter).map(|()| Values::new())).map(drop)
    }

    /// Runs `test` on the state, and while it holds, `body` on what `test` passes on. Gives what `test` passed last.
    pub fn repeat(
        &self,
        initial: &[Value<'ir>],
        passed: &[Type<'ir>],
        test: impl FnOnce(&[Value<'ir>]) -> Result<(Value<'ir>, Values<'ir>)>,
        body: impl FnOnce(&[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let repeated = self.build(|b| scf::while_(b, initial, passed));
        let before = self.build(|b| b.append_block(repeated.before, &types_of(initial)));
        self.at(Position::End(before), || {
            let (again, values) = test(&before.arguments().collect::<Values>())?;
            Ok(self.build(|b| scf::condition(b, again, &values)))
        })?;
        self.fill(repeated.after, passed, body).map(|()| repeated.results)
    }

    pub fn inline(&self, region: Region<'ir>, arguments: &[Value<'ir>]) -> Values<'ir> {
        self.build(|b| inline_region(b, region, arguments))
    }

    /// Writes a copy of `recipe`, which is a region of an op that stays, and gives what it yields.
    pub fn expand(&self, recipe: Region<'ir>, arguments: &[Value<'ir>]) -> Values<'ir> {
        let owner = recipe.parent();
        let copy = self.build(|b| b.clone_op(owner, &mut FxHashMap::default()));
        let (_, region) = owner.regions().zip(copy.regions()).find(|(own, _)| *own == recipe).expect("it has an owner");
        // Left in place, these would grow the stack each time that the construct runs.
        for alloca in region.entry().iter().flat_map(|entry| entry.ops()).filter_map(Op::cast::<llvm::Alloca>) {
            if let Some(count) = self.known(alloca.count) {
                self.in_frame(|| {
                    let count = self.int(self.i64, count);
                    self.build(|b| {
                        b.set_operand(alloca.op, 0, count);
                        b.move_here(alloca.op);
                    });
                });
            }
        }
        let results = self.inline(region, arguments);
        self.erase(copy);
        results
    }

    /// As [`Self::expand`], for a recipe that must yield one value.
    pub fn expand_value(&self, recipe: Region<'ir>, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
        self.expand(recipe, arguments).first().copied().ok_or_else(|| recipe.parent().error("must yield a value"))
    }
}
