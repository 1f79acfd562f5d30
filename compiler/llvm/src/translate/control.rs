//! Blocks, branches and traps.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Linkage;
use inkwell::values::FunctionValue;
use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Failed, Op, match_op};
use skewer_ssa as ssa;

use super::Translator;
use crate::emit::{Emitter, Val, built, int};

const TRAP_FUNCTION: &str = "skewer.trap";

impl<'llvm> Emitter<'_, 'llvm> {
    /// The function that takes a message and its length, prints it after the program's output, and aborts.
    fn trap_function(&self) -> FunctionValue<'llvm> {
        self.module.get_function(TRAP_FUNCTION).unwrap_or_else(|| {
            let context = self.context;
            let ty = context.void_type().fn_type(&[self.pointer_type().into(), context.i64_type().into()], false);
            let function = self.module.add_function(TRAP_FUNCTION, ty, Some(Linkage::Internal));
            for flag in ["cold", "noinline", "noreturn", "nounwind"] {
                function.add_attribute(AttributeLoc::Function, self.flag(flag));
            }
            let emit = Emitter { builder: context.create_builder(), ..*self };
            emit.builder.position_at_end(context.append_basic_block(function, ""));
            let (every_stream, standard_error) = (self.pointer_type().const_zero(), int(context.i32_type().into(), 2));
            emit.call_library("fflush", &[every_stream]);
            // A program may well have a `write` of its own. The C library's has a second name.
            let write = if emit.find_symbol("write").is_some() { "__write" } else { "write" };
            emit.call_library(write, &[&[standard_error], &function.get_params()[..]].concat());
            emit.call_library("abort", &[]);
            built(emit.builder.build_unreachable());
            function
        })
    }
}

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

    /// Ends the block by stopping the program.
    fn trap(&self, what: &str, op: Op<'ir>) {
        let emit = self.emit;
        let place = op.location().position().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        let message = format!("{}error: {what}, in function '{}'\n", place.unwrap_or_default(), self.source.sym_name);
        let text = emit.private_global(emit.context.const_string(message.as_bytes(), false), "message");
        text.set_constant(true);
        let arguments = [text.as_pointer_value().into(), emit.word(message.len() as u64).into()];
        built(emit.builder.build_call(emit.trap_function(), &arguments, ""));
        built(emit.builder.build_unreachable());
    }

    /// Stops the program if `condition` holds in any lane.
    pub(super) fn trap_if(&self, condition: Val<'llvm>, what: &str, op: Op<'ir>) {
        let emit = self.emit;
        if condition == condition.get_type().const_zero() {
            return;
        }
        let bits = emit.pack(condition);
        let holds = emit.compare(IntPredicate::NE, bits, bits.get_type().const_zero());
        let failure = emit.context.append_basic_block(self.target, "");
        let rest = emit.context.insert_basic_block_after(emit.current_block(), "");
        built(emit.builder.build_conditional_branch(holds.into_int_value(), failure, rest));
        emit.builder.position_at_end(failure);
        self.trap(what, op);
        emit.builder.position_at_end(rest);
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
            ssa::Trap as it => self.trap(it.message, op),
            else => return false,
        });
        true
    }
}
