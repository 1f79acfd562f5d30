//! Blocks, branches and traps.

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Failed, Op, match_op};
use skewer_ssa::{self as ssa, TrapCode, TrapReport};

use super::Translator;
use crate::emit::built;

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    pub(super) fn declare_block(&mut self, block: Block<'ir>) -> Result<(), Failed> {
        let emit = self.emit;
        let target = emit.context.append_basic_block(self.target, "");
        emit.builder.position_at_end(target);
        let mut phis = Vec::new();
        for argument in block.arguments() {
            let phi = built(emit.builder.build_phi(emit.held_type(argument.ty(), self.source.op)?, ""));
            self.values.insert(argument, phi.as_basic_value());
            phis.push(phi);
        }
        self.blocks.insert(block, (target, phis));
        Ok(())
    }

    /// Ends the block with a call of the module's handler of traps.
    fn trap(&self, trap: &ssa::Trap<'ir>) {
        let (emit, op) = (self.emit, trap.op);
        let report = TrapReport::new(TrapCode::of(op), trap.message, op.location(), self.source.sym_name).encode();
        let text = emit.private_global(emit.context.const_string(&report, false), "message");
        text.set_constant(true);
        let length = emit.word((report.len() - TrapReport::TRAILER_BYTES) as u64);
        let call = emit.call_library(ssa::TRAP_HANDLER, &[text.as_pointer_value().into(), length.into()]);
        for flag in ["cold", "noinline", "noreturn", "nounwind"] {
            call.add_attribute(AttributeLoc::Function, emit.flag(flag));
        }
        built(emit.builder.build_unreachable());
    }

    /// Passes the arguments from the current block, and gives the block to go to.
    fn edge(&self, to: &Successor<'ir>) -> BasicBlock<'llvm> {
        let (block, phis) = &self.blocks[&to.block];
        for (phi, &argument) in phis.iter().zip(&to.arguments) {
            phi.add_incoming(&[(&self.get(argument), self.emit.current_block())]);
        }
        *block
    }

    /// As [`edge`](Self::edge), for each successor. A phi has one value for each predecessor, so a second edge to a
    /// block with arguments goes through a block of its own.
    fn edges<'op>(&self, successors: impl IntoIterator<Item = &'op Successor<'ir>>) -> Vec<BasicBlock<'llvm>>
    where
        'ir: 'op,
    {
        let (emit, mut seen) = (self.emit, FxHashSet::default());
        let edge = |to: &Successor<'ir>| {
            if to.arguments.is_empty() || seen.insert(to.block) {
                return self.edge(to);
            }
            let from = emit.current_block();
            let detour = emit.context.insert_basic_block_after(from, "");
            emit.builder.position_at_end(detour);
            built(emit.builder.build_unconditional_branch(self.edge(to)));
            emit.builder.position_at_end(from);
            detour
        };
        successors.into_iter().map(edge).collect()
    }

    /// Translates `op` if it is a terminator.
    pub(super) fn control_op(&self, op: Op<'ir>) -> bool {
        let builder = &self.emit.builder;
        match_op!(op {
            ssa::Br as it => _ = built(builder.build_unconditional_branch(self.edge(&it.to))),
            ssa::CondBr as it => {
                let edges = self.edges([&it.if_true, &it.if_false]);
                built(builder.build_conditional_branch(self.get(it.condition).into_int_value(), edges[0], edges[1]));
            },
            ssa::Return as it => self.leave(&it.values),
            ssa::Switch as it => {
                let selector = self.get(it.selector).into_int_value();
                let edges = self.edges([&it.otherwise].into_iter().chain(&it.cases));
                let values = it.values.iter().map(|value| value.words().unwrap_or_default());
                let values = values.map(|words| selector.get_type().const_int_arbitrary_precision(&words));
                let cases: Vec<_> = values.zip(edges[1..].iter().copied()).collect();
                built(builder.build_switch(selector, edges[0], &cases));
            },
            ssa::Unreachable as _ => {
                self.emit.intrinsic("llvm.trap", &[], &[]);
                built(builder.build_unreachable());
            },
            ssa::Trap as it => self.trap(&it),
            else => return false,
        });
        true
    }
}
