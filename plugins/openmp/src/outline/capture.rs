//! Outlining: what a new function needs from outside, and how it gets that.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Op, Position, Type, TypeKind, Value, Values};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{affine, func, llvm, memref};

use super::Lowering;
use crate::emit::{Emitter, is_alloca, symbol_name, types_of};
use crate::{Result, is_openmp};

/// How long a chain of cheap ops is worth repeating in the function.
const DEEPEST_RECOMPUTATION: usize = 4;

pub struct Outlined<'ir> {
    pub name: &'ir str,
    /// The values for the function's last arguments.
    pub captures: Values<'ir>,
}

/// The values that the regions of `scope` use but do not define, in the order of their first use.
pub fn free_values<'ir>(scope: Op<'ir>) -> Vec<Value<'ir>> {
    let (mut blocks, mut seen, mut used) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    scope.walk(&mut |op| {
        blocks.extend(op.regions().flat_map(|region| region.blocks()));
        used.extend(op.operands().filter(|&value| op != scope && seen.insert(value)));
    });
    used.retain(|value| !value.block().is_some_and(|block| blocks.contains(&block)));
    used
}

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Makes a function of what `body` emits. `body` gets arguments of the types `parameters`, and may also use any
    /// value that is in sight at the current position.
    pub(super) fn outline(
        &self,
        role: &str,
        parameters: &[Type<'ir>],
        body: impl FnOnce(&[Value<'ir>]) -> Result,
    ) -> Result<Outlined<'ir>> {
        let e = self.e;
        let name = self.function_name(role);
        let function = e.define(|b| func::func(b, &name, e.context.function(&[], &[]), Some("private")).op);
        let entry = e.build(|b| b.append_block(function.region(0), parameters));
        let end = e.build(|b| b.at(Position::End(entry), |b| func::return_(b, &[])));
        e.at(Position::Before(end), || body(&entry.arguments().collect::<Values>()))?;

        let free = free_values(function);
        let mut importer =
            Importer { e, free: free.iter().copied().collect(), inside: FxHashMap::default(), captures: Values::new() };
        e.at(Position::start(entry), || free.iter().for_each(|&value| importer.import(value)));
        e.build(|b| {
            let imported: FxHashMap<Value<'ir>, Value<'ir>> = importer.inside;
            function.walk(&mut |op| {
                for (index, operand) in op.operands().enumerate() {
                    if let Some(&inside) = imported.get(&operand) {
                        b.set_operand(op, index, inside);
                    }
                }
            });
            let ty = e.context.function(&types_of(&entry.arguments().collect::<Values>()), &[]);
            b.set_attr(function, "function_type", Some(ty.to_attr()));
        });
        Ok(Outlined { name: symbol_name(function).expect("it was given a name"), captures: importer.captures })
    }

    fn function_name(&self, role: &str) -> String {
        let around =
            self.e.position().block().parent().into_iter().flat_map(|op| std::iter::once(op).chain(op.ancestors()));
        let owner = around.filter_map(symbol_name).next().unwrap_or("module");
        let owner = owner.split(".omp_").next().unwrap_or(owner);
        loop {
            let name = format!("{owner}.omp_{role}.{}", self.function_count.replace(self.function_count.get() + 1));
            if self.e.symbol(&name).is_none() {
                return name;
            }
        }
    }

    /// Reads, once and here, each local variable that `region` reads and that cannot change while it runs, so that it
    /// travels by value. The sender must wait for the region.
    pub(super) fn read_unchanging_variables(&self, region: Op<'ir>) -> Result {
        for variable in free_values(region) {
            let Some(ty) = self.scalar_local(variable) else { continue };
            let (inside, outside): (Vec<_>, Vec<_>) =
                variable.uses().into_iter().partition(|place| region.contains(place.op));
            let is_read = |op: Op<'ir>| {
                let plain =
                    op.cast::<llvm::Load>().is_some_and(|load| !load.volatile && load.ordering.unwrap_or(0) == 0);
                (plain || op.is::<memref::Load>()) && op.result(0).ty() == ty
            };
            // A write in another construct might belong to a task that is still running.
            let is_own_write = |op: Op<'ir>, index: usize| {
                (op.is::<llvm::Store>() || op.is::<memref::Store>()) && index == 1 && !op.ancestors().any(is_openmp)
            };
            if inside.iter().all(|place| is_read(place.op))
                && outside.iter().all(|place| is_read(place.op) || is_own_write(place.op, place.index))
            {
                let value = self.e.load(variable, ty)?;
                inside.iter().for_each(|place| self.e.build(|b| b.replace(place.op, &[value])));
            }
        }
        Ok(())
    }

    /// The type of the one number or address in `variable`, if this function has it on its stack.
    fn scalar_local(&self, variable: Value<'ir>) -> Option<Type<'ir>> {
        let alloca = variable.defining_op().filter(|&op| is_alloca(op))?;
        let ty = match alloca.cast::<llvm::Alloca>() {
            Some(alloca) => (self.e.known(alloca.count) == Some(1)).then_some(alloca.elem_type)?,
            None => variable.ty().as_memref().filter(|memref| memref.sizes.is_empty())?.element,
        };
        (ty.bits().is_some() || ty == self.e.ptr).then_some(ty)
    }
}

/// Brings values into a function, at the start of which the emitter stands.
struct Importer<'run, 'builder, 'ir> {
    e: &'run Emitter<'builder, 'ir>,
    free: FxHashSet<Value<'ir>>,
    inside: FxHashMap<Value<'ir>, Value<'ir>>,
    captures: Values<'ir>,
}

impl<'ir> Importer<'_, '_, 'ir> {
    fn import(&mut self, value: Value<'ir>) {
        if self.inside.contains_key(&value) {
            return;
        }
        if let Some(op) = self.recomputation(value, DEEPEST_RECOMPUTATION) {
            op.operands().for_each(|operand| self.import(operand));
            self.e.build(|b| b.clone_op(op, &mut self.inside));
        } else {
            let argument = self.e.build(|b| b.add_argument(b.position().block(), value.ty()));
            self.inside.insert(value, argument);
            self.captures.push(value);
        }
    }

    /// The op of `value`, if repeating it is cheap and needs nothing to be captured that would not be anyway.
    fn recomputation(&self, value: Value<'ir>, depth: usize) -> Option<Op<'ir>> {
        let op = value.defining_op().filter(|&op| depth > 0 && self.is_cheap(op))?;
        let at_hand =
            |operand: Value<'ir>| self.free.contains(&operand) || self.recomputation(operand, depth - 1).is_some();
        op.operands().all(at_hand).then_some(op)
    }

    fn is_cheap(&self, op: Op<'ir>) -> bool {
        if op.result_count() != 1 || op.regions().len() > 0 {
            return false;
        }
        if let Some(address) = op.cast::<llvm::AddressOf>() {
            // Another thread would get the address of its own copy.
            let global = self.e.symbol(address.global_name.0).and_then(Op::cast::<llvm::Global>);
            return !global.is_some_and(|global| global.thread_local);
        }
        let result = op.result(0);
        let simple =
            op.cast::<arith::IntBinary>().is_some_and(|it| matches!(it.kind, IntOp::AddI | IntOp::SubI | IntOp::MulI));
        let is_view = op.dialect() == "memref" && result.ty().kind() == TypeKind::MemRef;
        let is_index =
            op.is::<memref::Dim>() || op.is::<affine::Evaluate>() || op.is::<arith::Cast>() && result.ty().is_int();
        result.constant().is_some()
            || (simple || is_view || is_index || op.is::<llvm::ElementAddress>()) && op.is_pure()
    }
}
