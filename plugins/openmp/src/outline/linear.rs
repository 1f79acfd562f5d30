//! The `linear` clause: a private variable that starts each iteration at `start + number * step`.

use skewer_framework::{Op, Type, Value};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::llvm;

use super::Lowering;
use crate::Result;
use crate::clauses::DataClauses;
use crate::emit::Emitter;
use crate::space::Chunk;

pub struct Linear<'ir> {
    variable: Value<'ir>,
    start: Value<'ir>,
    step: Value<'ir>,
}

impl<'ir> Linear<'ir> {
    /// Gives `copy` its value for the iteration `number`.
    pub fn set(&self, e: &Emitter<'_, 'ir>, copy: Value<'ir>, number: Value<'ir>) -> Result {
        e.store(e.add(self.start, e.mul(e.zero_extend(number, self.step.ty()), self.step)), copy)
    }
}

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Reads the values that the linear variables of a loop's wrappers have before it.
    pub(super) fn read_linear(&self, wrappers: &[usize]) -> Result<Vec<Linear<'ir>>> {
        let (e, mut found) = (self.e, Vec::<Linear<'ir>>::new());
        for op in wrappers.iter().map(|&wrapper| self.op(wrapper)) {
            let clauses = DataClauses::of(op);
            let declared = clauses.linear_types.items();
            for (place, &(variable, step)) in clauses.linear.iter().enumerate() {
                if found.iter().any(|linear| linear.variable == variable) {
                    continue;
                }
                if [variable, step].iter().any(|value| value.is_defined_inside(self.op(wrappers[0]))) {
                    return Err(
                        op.error("has a linear variable or step that is a private copy, which is not supported")
                    );
                }
                let ty = declared.get(place).and_then(|ty| ty.as_type()).or_else(|| evident_type(variable));
                let ty = ty.filter(|ty| ty.is_int() && step.ty().is_int());
                let ty = ty.ok_or_else(|| op.error("needs an integer type and step for each linear variable"))?;
                let ty = if ty == e.index { ty } else { e.storable(ty)? };
                found.push(Linear { variable, start: e.load(variable, ty)?, step: e.sign_extend(step, ty) });
            }
        }
        Ok(found)
    }

    /// Makes the copy that `nest` then uses.
    pub(super) fn copy_linear(&self, linear: &Linear<'ir>, nest: Op<'ir>) -> Result<Value<'ir>> {
        let copy = self.single_value_like(linear.variable, linear.start.ty())?;
        self.e.replace_uses_inside(nest, linear.variable, copy);
        Ok(copy)
    }

    /// Leaves the originals as the last iteration left the copies, if `chunk` had that iteration.
    pub(super) fn write_back_linear(
        &self,
        linear: &[Linear<'ir>],
        copies: &[Value<'ir>],
        chunk: Chunk<'ir>,
        whole: Chunk<'ir>,
    ) -> Result {
        if linear.is_empty() {
            return Ok(());
        }
        let e = self.e;
        let (ends, ran) =
            (e.compare(IntPredicate::Eq, chunk.end, whole.end), e.compare(IntPredicate::Ne, chunk.first, chunk.end));
        let write =
            |(linear, &copy): (&Linear<'ir>, &Value<'ir>)| e.store(e.load(copy, linear.start.ty())?, linear.variable);
        e.when(e.binary(IntOp::AndI, ends, ran), || linear.iter().zip(copies).try_for_each(write)).map(drop)
    }
}

fn evident_type(variable: Value<'_>) -> Option<Type<'_>> {
    let of_memref = variable.ty().as_memref().map(|memref| memref.element);
    of_memref.or_else(|| Some(variable.producer::<llvm::Alloca>()?.elem_type))
}
