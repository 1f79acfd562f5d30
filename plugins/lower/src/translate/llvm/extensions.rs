//! What GNU C adds to the `llvm` dialect: addresses of labels, and `asm` with no instructions.

use skewer_framework::dialect::Successor;
use skewer_framework::{Op, Values};
use skewer_ssa::{self as ssa, Ordering};

use crate::Result;
use crate::translate::{Translator, attribute, unsupported};
use crate::unit::Unit;

/// The number that stands for the address of the block whose tag is the attribute `name`. It is never null.
pub(super) fn label<'ir>(unit: &Unit<'ir>, op: Op<'ir>, name: &str) -> Result<i64> {
    unit.keyword(attribute(op, name)?).parse::<u32>().map(|id| i64::from(id) + 1).map_err(|_| unsupported(op))
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn indirect_branch(&self, op: Op<'ir>) -> Result {
        let (mut values, mut cases) = (Vec::new(), Vec::new());
        for (block, target) in op.successors().zip(self.targets(op)?) {
            for tag in block.ops().filter(|inner| inner.name() == "llvm.blocktag") {
                let value = self.types.i64.int_attr(label(self.unit, tag, "tag")?);
                if !values.contains(&value) {
                    values.push(value);
                    cases.push(target.clone());
                }
            }
        }
        let (selector, nowhere) = (self.as_integer(self.operand(op, 0)), self.new_block(&[]));
        self.build(|builder| ssa::switch(builder, selector, values, Successor::new(nowhere, &[]), &cases));
        self.enter(nowhere);
        self.unreachable()
    }

    /// Such `asm` only hides values from the optimiser: an output is the input that is tied to it.
    pub(super) fn empty_assembly(&self, op: Op<'ir>) -> Result {
        if !attribute::<&str>(op, "asm_string")?.trim().is_empty() {
            return Err(op.error("has instructions, which cannot be lowered to ssa"));
        }
        let constraints: Vec<&str> = attribute::<&str>(op, "constraints")?.split(',').collect();
        if constraints.iter().any(|constraint| constraint.contains("{memory}") || constraint.contains('*')) {
            self.build(|builder| ssa::fence(builder, Ordering::AcqRel));
        }
        let is_result = |constraint: &str| constraint.starts_with('=') && !constraint.contains('*');
        let inputs = constraints.iter().filter(|constraint| !is_result(constraint)).zip(op.operands());
        let outputs = (0..constraints.len()).filter(|&place| is_result(constraints[place]));
        let results = self.types_of(op.results())?.into_iter().zip(outputs).map(|(ty, place)| {
            match inputs.clone().find(|(constraint, _)| constraint.parse() == Ok(place)) {
                None => Ok(self.undefined(ty)),
                Some((_, input)) if self.types_of([input])? == [ty] => Ok(self.one(input)),
                Some(_) => Err(op.error("ties an output to an input of another type")),
            }
        });
        self.define_all(op, &results.collect::<Result<Values<'ir>>>()?)
    }
}
