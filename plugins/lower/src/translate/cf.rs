//! Branches between blocks, of the `cf` and `llvm` dialects.

use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Attr, Op};
use skewer_ssa as ssa;
use skewer_upstream::cf;

use super::{Translator, attribute, unsupported, view};
use crate::{Result, data};

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn cf(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        if mnemonic == "assert" {
            let cf::Assert { condition, message, .. } = view(op)?;
            self.require(self.one(condition), ssa::TrapCode::Assertion, message);
            return Ok(());
        }
        match (mnemonic, &self.targets(op)?[..]) {
            ("br" | "switch", [only]) => self.jump(only.block, &only.arguments),
            ("cond_br", [if_true, if_false]) => self.branch(self.operand(op, 0), if_true.clone(), if_false.clone()),
            ("switch", [otherwise, cases @ ..]) => {
                let selector = self.operand(op, 0);
                let values = attribute::<Attr<'ir>>(op, "case_values")?.elements().unwrap_or_default();
                let values = values.into_iter().filter_map(|value| data::retyped(value, selector.ty()));
                // Of two cases with one number, the first is taken.
                let mut seen = FxHashSet::default();
                let (values, cases): (Vec<_>, Vec<_>) =
                    values.zip(cases.iter().cloned()).filter(|&(value, _)| seen.insert(value)).unzip();
                self.build(|builder| ssa::switch(builder, selector, values, otherwise.clone(), &cases));
            }
            _ => return Err(unsupported(op)),
        }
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
