//! Branches between blocks, of the `cf` and `llvm` dialects.

use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Attr, Op, Value};
use skewer_ssa as ssa;
use skewer_upstream::{cf, llvm, ub};

use super::rules::rules;
use super::{Translator, unsupported};
use crate::{Result, data};

rules!(|t, op| {
    cf::Br as it => t.go_to(it.to),
    llvm::Br as it => t.go_to(it.to),
    cf::CondBr as it => t.go_to_either(it.condition, it.if_true, it.if_false),
    llvm::CondBr as it => t.go_to_either(it.condition, it.if_true, it.if_false),
    cf::Switch as it => t.switch(op, it.selector, it.case_values),
    llvm::Switch as it => t.switch(op, it.selector, it.case_values),
    ub::Unreachable as _ => t.unreachable(),
    llvm::Unreachable as _ => t.unreachable(),
    cf::Assert as it => {
        t.require(t.one(it.condition), ssa::TrapCode::Assertion, it.message);
        Ok(())
    },
});

impl<'ir> Translator<'_, 'ir> {
    fn target(&self, source: Successor<'ir>) -> Successor<'ir> {
        Successor { block: self.twin(source.block), arguments: self.all(source.arguments) }
    }

    fn go_to(&self, source: Successor<'ir>) -> Result {
        let Successor { block, arguments } = self.target(source);
        self.jump(block, &arguments);
        Ok(())
    }

    fn go_to_either(&self, condition: Value<'ir>, if_true: Successor<'ir>, if_false: Successor<'ir>) -> Result {
        self.branch(self.one(condition), self.target(if_true), self.target(if_false));
        Ok(())
    }

    fn switch(&self, op: Op<'ir>, selector: Value<'ir>, values: Option<Attr<'ir>>) -> Result {
        let (selector, targets) = (self.one(selector), self.targets(op)?);
        let (otherwise, cases) = targets.split_first().ok_or_else(|| unsupported(op))?;
        if cases.is_empty() {
            self.jump(otherwise.block, &otherwise.arguments);
            return Ok(());
        }
        let values = values.and_then(Attr::elements).ok_or_else(|| op.error("needs a value for each case"))?;
        let values = values.into_iter().filter_map(|value| data::retyped(value, selector.ty()));
        // Of two cases with one number, the first is taken.
        let mut seen = FxHashSet::default();
        let (values, cases): (Vec<_>, Vec<_>) =
            values.zip(cases.iter().cloned()).filter(|&(value, _)| seen.insert(value)).unzip();
        self.build(|builder| ssa::switch(builder, selector, values, otherwise.clone(), &cases));
        Ok(())
    }

    /// Where the branch `op` may go, and with what.
    pub(super) fn targets(&self, op: Op<'ir>) -> Result<Vec<Successor<'ir>>> {
        let mut targets = Vec::new();
        for (index, block) in op.successors().enumerate() {
            let forwarded = op.forwarded_operands(index).ok_or_else(|| unsupported(op))?;
            targets.push(Successor {
                block: self.twin(block),
                arguments: self.all(forwarded.map(|index| op.operand(index))),
            });
        }
        Ok(targets)
    }

    pub(super) fn unreachable(&self) -> Result {
        self.build(ssa::unreachable);
        Ok(())
    }
}
