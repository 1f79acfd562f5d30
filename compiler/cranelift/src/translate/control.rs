//! Blocks, branches and traps.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_frontend::Switch;
use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Op, match_op};
use skewer_ssa::{self as ssa, TrapCode, TrapReport};

use super::{Emitter, Site, Translator, block_arguments};
use crate::shape::{Legal, Parts};

const UNREACHABLE: ir::TrapCode = ir::TrapCode::unwrap_user(1);

impl Emitter<'_> {
    /// Calls the module's handler of traps. It has one unless the trap cannot happen.
    fn report(&mut self, code: TrapCode, message: &str, site: Site<'_>) {
        let Some(handler) = self.symbols.find(ssa::TRAP_HANDLER) else { return };
        let report = TrapReport::new(code, message, site.location, site.function).encode();
        let text = self.symbols.text(&report);
        let arguments = [self.address_of(text), self.int(I64, (report.len() - TrapReport::TRAILER_BYTES) as u64)];
        self.call_plain(handler, &arguments, &[]);
    }

    /// Ends the block after a call that never returns.
    fn stop(&mut self) {
        self.ins().trap(UNREACHABLE);
        let block = self.builder.current_block().expect("a block is being filled");
        if self.builder.func.layout.entry_block() != Some(block) {
            self.builder.set_cold_block(block);
        }
    }

    /// Has `call` stop the program if `condition` holds.
    pub(super) fn stop_if(&mut self, condition: ir::Value, call: impl FnOnce(&mut Self)) {
        let (failure, rest) = (self.builder.create_block(), self.builder.create_block());
        self.ins().brif(condition, failure, &[], rest, &[]);
        self.builder.switch_to_block(failure);
        call(self);
        self.stop();
        self.builder.switch_to_block(rest);
    }

    pub(super) fn refuse_alloca_if(&mut self, condition: ir::Value, site: Site<'_>) {
        let message = "out of memory for a stack allocation";
        self.stop_if(condition, |emit| emit.report(TrapCode::OutOfMemory, message, site));
    }
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn declare_block(&mut self, block: Block<'ir>) {
        let target = self.emit.builder.create_block();
        self.blocks.insert(block, target);
        for argument in block.arguments() {
            let shape = self.shape(argument);
            let parts = shape.part_types().into_iter().map(|ty| self.emit.builder.append_block_param(target, ty));
            self.values.insert(argument, Legal { shape, parts: parts.collect() });
        }
    }

    fn edge(&mut self, to: &Successor<'ir>) -> (ir::Block, Parts) {
        let arguments = to.arguments.iter().flat_map(|argument| self.emit.canonical(&self.values[argument])).collect();
        (self.blocks[&to.block], arguments)
    }

    fn jump(&mut self, to: &Successor<'ir>) {
        let (block, arguments) = self.edge(to);
        self.emit.jump(block, &arguments);
    }

    /// Translates `op` if it is a terminator.
    pub(super) fn control_op(&mut self, op: Op<'ir>) -> bool {
        match_op!(op {
            ssa::Br as it => self.jump(&it.to),
            ssa::CondBr as it => {
                let condition = self.word(it.condition);
                let ((yes, for_yes), (no, for_no)) = (self.edge(&it.if_true), self.edge(&it.if_false));
                self.emit.ins().brif(condition, yes, &block_arguments(&for_yes), no, &block_arguments(&for_no));
            },
            ssa::Return as it => self.leave(&it.values),
            ssa::Switch as it => self.switch(&it),
            ssa::Unreachable as _ => {
                self.emit.ins().trap(UNREACHABLE);
            },
            ssa::Trap as it => {
                let site = self.site(op);
                self.emit.report(TrapCode::of(op), it.message, site);
                self.emit.stop();
            },
            else => return false,
        });
        true
    }

    fn switch(&mut self, switch: &ssa::Switch<'ir>) {
        let selector = self.get(switch.selector);
        let otherwise = self.emit.builder.create_block();
        let mut edges = vec![(otherwise, &switch.otherwise)];
        let mut table = Switch::new();
        let mut seen = FxHashSet::default();
        for (&value, case) in switch.values.iter().zip(&switch.cases).filter(|(value, _)| seen.insert(**value)) {
            let edge = self.emit.builder.create_block();
            edges.push((edge, case));
            let words = value.words().unwrap_or_default();
            if let ([_], [word]) = (&selector.parts[..], &words[..]) {
                table.set_entry((*word).into(), edge);
            } else {
                let expected = self.emit.scalar_constant(selector.shape.element, &words);
                let matches = self.emit.wide_compare(ir::condcodes::IntCC::Equal, &selector.parts, &expected);
                let next = self.emit.builder.create_block();
                self.emit.ins().brif(matches, edge, &[], next, &[]);
                self.emit.builder.switch_to_block(next);
            }
        }
        table.emit(&mut self.emit.builder, selector.parts[0], otherwise);
        for (edge, case) in edges {
            self.emit.builder.switch_to_block(edge);
            self.jump(case);
        }
    }
}
