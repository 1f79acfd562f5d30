//! Blocks, branches and traps.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, TrapCode};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Op, match_op};
use skewer_ssa as ssa;

use super::{Emitter, Site, Translator, block_arguments};
use crate::encode::Job;
use crate::machine::Machine;
use crate::shape::{Legal, Parts};
use crate::symbols::Symbols;

const UNREACHABLE: TrapCode = TrapCode::unwrap_user(1);

/// The function that takes a message and its length, prints it after the program's output, and aborts.
pub fn trap_function(machine: &Machine, symbols: &mut Symbols, scratch: &mut FunctionBuilderContext) -> Job {
    let mut target = ir::Function::new();
    target.signature = ir::Signature::new(machine.isa.default_call_conv());
    target.signature.params = vec![AbiParam::new(I64); 2];
    let mut emit = Emitter { builder: FunctionBuilder::new(&mut target, scratch), machine, symbols };
    let (entry, message) = emit.block_with(&[I64, I64]);
    emit.builder.switch_to_block(entry);
    let (every_stream, standard_error) = (emit.int(I64, 0), emit.int(I32, 2));
    emit.call_library("fflush", &[every_stream], &[]);
    // A program may well have a `write` of its own. The C library's has a second name.
    let write = if emit.symbols.find("write").is_some() { "__write" } else { "write" };
    emit.call_library(write, &[standard_error, message[0], message[1]], &[]);
    emit.call_library("abort", &[], &[]);
    emit.ins().trap(UNREACHABLE);
    emit.finish();
    Job { function: target, optimize: false }
}

impl Emitter<'_> {
    /// Makes the call that prints `what` and aborts.
    fn report(&mut self, what: &str, site: Site<'_>) {
        let place = site.location.position().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        let message = format!("{}error: {what}, in function '{}'\n", place.unwrap_or_default(), site.function);
        let text = self.symbols.text(&message);
        let arguments = [self.address_of(text), self.int(I64, message.len() as u64)];
        let trap = self.symbols.trap_function();
        self.call_plain(trap, &arguments, &[]);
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

    pub(super) fn trap_if(&mut self, condition: ir::Value, what: &str, site: Site<'_>) {
        self.stop_if(condition, |emit| emit.report(what, site));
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
                self.emit.report(it.message, site);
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
