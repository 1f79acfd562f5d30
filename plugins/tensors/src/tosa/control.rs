//! Conditions and loops, which become those of `scf`, and variables, which become globals of `ml_program`.

use skewer_framework::{Block, Op, Position, Region, Type, Value, Values};
use skewer_upstream::{ml_program, scf, tosa};

use super::Lowering;
use super::scalar::storage;
use super::sizes::Tensor;
use crate::Result;

impl<'ir> Lowering<'_, 'ir> {
    /// `declared`, or where that has no rank, the type of any tensor of the rank of `example`.
    fn with_rank(&self, declared: Type<'ir>, example: Value<'ir>) -> Result<Type<'ir>> {
        if declared.shape().is_some() {
            return Ok(declared);
        }
        Ok(declared.element().tensor(&vec![None; self.tensor(example)?.rank()]))
    }

    fn conformed(&self, values: impl IntoIterator<Item = Value<'ir>>, types: &[Type<'ir>]) -> Result<Values<'ir>> {
        let conform = |(value, &ty): (Value<'ir>, &Type<'ir>)| match value.ty() == ty {
            true => Ok(value),
            false => Ok(self.cast(self.refined(&self.tensor(value)?, ty)?.value, ty)),
        };
        values.into_iter().zip(types).map(conform).collect()
    }

    /// Puts `values` in the place of the arguments of the one block of `region`, lowers it, and gives its terminator.
    fn enter(&self, region: Region<'ir>, values: &[Value<'ir>]) -> Result<Op<'ir>> {
        let (owner, block) = (region.parent(), region.block());
        for (argument, &value) in block.arguments().zip(values) {
            let passed = self.at(Position::start(block), || self.cast(value, argument.ty()));
            self.build(|b| b.replace_uses(argument, passed));
        }
        self.region(region)?;
        self.start(owner);
        block.last().filter(|end| end.is::<tosa::Yield>()).ok_or_else(|| owner.error("has a region with no tosa.yield"))
    }

    /// Moves the lowered ops before the terminator `end` to `block`, and runs `finish` after them.
    fn leave(&self, end: Op<'ir>, block: Block<'ir>, finish: impl FnOnce() -> Result) -> Result {
        let ops = Position::Before(end).block().ops().take_while(|&op| op != end);
        self.at(Position::End(block), || {
            ops.for_each(|op| self.build(|b| b.move_here(op)));
            finish()
        })
    }

    fn yield_as(&self, end: Op<'ir>, types: &[Type<'ir>]) -> Result {
        let values = self.conformed(end.operands(), types)?;
        self.build(|b| scf::yield_(b, &values));
        Ok(())
    }

    fn replace_by_values(&self, op: Op<'ir>, values: &[Value<'ir>]) -> Result {
        self.replace(op, &values.iter().map(|&value| self.tensor(value)).collect::<Result<Vec<_>>>()?)
    }

    pub fn conditional(&self, branch: tosa::CondIf<'ir>) -> Result {
        let ends = [self.enter(branch.then, &branch.inputs)?, self.enter(branch.otherwise, &branch.inputs)?];
        let types = branch.results.iter().zip(ends[0].operands()).map(|(result, it)| self.with_rank(result.ty(), it));
        let (types, condition) = (types.collect::<Result<Vec<_>>>()?, self.only_element(branch.condition)?);
        let new = self.build(|b| scf::if_(b, condition, &types));
        for (end, region) in ends.into_iter().zip([new.then, new.otherwise]) {
            self.leave(end, self.build(|b| b.append_block(region, &[])), || self.yield_as(end, &types))?;
        }
        self.replace_by_values(branch.op, &new.results)
    }

    pub fn repeat(&self, the_loop: tosa::WhileLoop<'ir>) -> Result {
        let types =
            the_loop.body.block().arguments().zip(&the_loop.initial).map(|(it, &first)| self.with_rank(it.ty(), first));
        let types = types.collect::<Result<Vec<_>>>()?;
        let initial = self.conformed(the_loop.initial.iter().copied(), &types)?;
        let new = self.build(|b| scf::while_(b, &initial, &types));
        let [before, after] = [new.before, new.after].map(|region| self.build(|b| b.append_block(region, &types)));
        let carried: Values = before.arguments().collect();
        let end = self.enter(the_loop.condition, &carried)?;
        self.leave(end, before, || {
            let goes_on = self.only_element(end.operand(0))?;
            self.build(|b| scf::condition(b, goes_on, &carried));
            Ok(())
        })?;
        let end = self.enter(the_loop.body, &after.arguments().collect::<Values>())?;
        self.leave(end, after, || self.yield_as(end, &types))?;
        self.replace_by_values(the_loop.op, &new.results)
    }

    /// A variable with no initial value starts as zeros.
    pub fn declare_variables(&self, module: Op<'ir>) -> Result {
        for variable in module.find_all::<tosa::Variable>() {
            self.start(variable.op);
            let shape = variable.var_shape.as_ints().filter(|shape| shape.iter().all(|&size| size >= 0));
            let Some(shape) = shape else { return self.refuse("needs a shape that is known") };
            let shape: Vec<Option<i64>> = shape.into_iter().map(Some).collect();
            self.check_element(variable.element.tensor(&shape))?;
            let element = storage(variable.element).unwrap_or(variable.element);
            let ty = element.tensor(&shape);
            let value = variable.initial_value.unwrap_or_else(|| ty.dense_attr(&[element.bits_attr(&[0])]));
            if value.ty() != ty {
                return self.refuse(format!("needs an initial value of type '{ty}'"));
            }
            self.variables.borrow_mut().insert(variable.sym_name, ty);
            self.build(|b| {
                ml_program::global(b, variable.sym_name, Some("private"), ty, true, Some(value));
                b.erase(variable.op);
            });
        }
        Ok(())
    }

    fn variable_type(&self, name: &str) -> Result<Type<'ir>> {
        let known = self.variables.borrow().get(name).copied();
        known.map_or_else(|| self.refuse("names no variable"), Ok)
    }

    pub fn read_variable(&self, read: tosa::VariableRead<'ir>) -> Result<Tensor<'ir>> {
        let ty = self.variable_type(read.name)?;
        self.tensor(self.build(|b| ml_program::global_load(b, read.name, ty)))
    }

    pub fn write_variable(&self, write: tosa::VariableWrite<'ir>) -> Result {
        let value = self.conformed([write.value], &[self.variable_type(write.name)?])?[0];
        self.build(|b| ml_program::global_store(b, write.name, value));
        self.replace(write.op, &[])
    }
}
