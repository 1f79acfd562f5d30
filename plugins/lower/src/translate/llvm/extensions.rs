//! What GNU C adds to the `llvm` dialect: addresses of labels, and `asm` with no instructions.

use skewer_framework::dialect::Successor;
use skewer_framework::{Attr, Op, Values};
use skewer_ssa::{self as ssa, Ordering};
use skewer_upstream::llvm;

use crate::Result;
use crate::translate::{Translator, unsupported};

/// The number that stands for the address of the block that `tag` names. It is never null.
pub(super) fn label(op: Op<'_>, tag: Attr<'_>) -> Result<i64> {
    tag.as_llvm_block_tag().map(|number| i64::from(number) + 1).ok_or_else(|| unsupported(op))
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn indirect_branch(&self, llvm::IndirectBr { op, address, .. }: llvm::IndirectBr<'ir>) -> Result {
        let (mut values, mut cases) = (Vec::new(), Vec::new());
        for (block, target) in op.successors().zip(self.targets(op)?) {
            for tag in block.ops().filter_map(Op::cast::<llvm::BlockTag>) {
                let value = self.types.i64.int_attr(label(tag.op, tag.tag)?);
                if !values.contains(&value) {
                    values.push(value);
                    cases.push(target.clone());
                }
            }
        }
        let (selector, nowhere) = (self.as_integer(self.one(address)), self.new_block(&[]));
        self.build(|builder| ssa::switch(builder, selector, values, Successor::new(nowhere, &[]), &cases));
        self.enter(nowhere);
        self.unreachable()
    }

    /// Such `asm` only hides values from the optimiser: an output is the input that is tied to it.
    pub(super) fn empty_assembly(
        &self,
        llvm::InlineAsm { op, asm_string, constraints, .. }: llvm::InlineAsm<'ir>,
    ) -> Result {
        if !asm_string.trim().is_empty() {
            return Err(op.error("has instructions, which cannot be lowered to ssa"));
        }
        let constraints: Vec<&str> = constraints.split(',').collect();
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
