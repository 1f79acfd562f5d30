//! Turns `ssa` ops into LLVM's IR.
//!
//! Where `ssa` defines what LLVM leaves undefined, as for division by zero, the IR spells the definition out.

mod bfloat;
mod call;
mod control;
mod convert;
mod data;
mod dot;
mod float;
mod integer;
mod lines;
mod memory;
mod packing;
mod placement;
mod symbols;
mod types;
mod vector;

use inkwell::basic_block::BasicBlock;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::{FunctionValue, PhiValue, PointerValue};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Failed, Op, Value, match_op};
use skewer_ssa as ssa;

use self::lines::Lines;
use self::memory::Scopes;
use self::symbols::Symbols;
use crate::emit::{Emitter, Val};

/// How to translate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Translation<'text, 'ir> {
    /// String attributes for each function that is defined, such as `target-cpu`.
    pub attributes: &'text [(&'text str, &'text str)],
    /// Whether to add a compile unit with the source line of each instruction.
    pub source_lines: bool,
    /// The ops at the top of the module that are to be defined, if not all. The others are imported.
    pub part: Option<&'text FxHashSet<Op<'ir>>>,
}

/// Adds the functions and globals of `source`, which holds only `ssa` ops, to `target`, which is in `context` and has
/// its triple set.
///
/// A declaration refers to the symbol of that name in `target`, if there is one. An internal definition is renamed if
/// its name is taken, and for any other that is an error. Errors are reported as diagnostics, and leave part of the
/// translation in `target`.
pub fn translate<'llvm, 'ir>(
    source: Op<'ir>,
    context: &'llvm Context,
    target: &Module<'llvm>,
    translation: &Translation<'_, 'ir>,
) -> Result<(), Failed> {
    let emit = Emitter { context, module: target, builder: context.create_builder() };
    let symbols = Symbols::declare(&emit, source, translation)?;
    let mut lines = translation.source_lines.then(|| Lines::new(&emit, source));
    for (function, target) in &symbols.bodies {
        let mut translator = Translator {
            emit: &emit,
            symbols: &symbols,
            source: function,
            target: *target,
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            scopes: Scopes::of(&emit, function, *target),
        };
        translator.body(lines.as_mut())?;
    }
    Ok(())
}

/// Walks the ops of one function.
struct Translator<'func, 'llvm, 'ir> {
    emit: &'func Emitter<'func, 'llvm>,
    symbols: &'func Symbols<'llvm, 'ir>,
    source: &'func ssa::Func<'ir>,
    target: FunctionValue<'llvm>,
    values: FxHashMap<Value<'ir>, Val<'llvm>>,
    /// Where each block starts, with a phi for each of its arguments.
    blocks: FxHashMap<Block<'ir>, (BasicBlock<'llvm>, Vec<PhiValue<'llvm>>)>,
    scopes: Scopes<'llvm>,
}

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    fn body(&mut self, mut lines: Option<&mut Lines<'llvm>>) -> Result<(), Failed> {
        let order = self.source.body.reverse_postorder();
        if let Some(lines) = &mut lines {
            lines.enter(self.emit, self.source, self.target);
        }
        self.enter(order[0]);
        order[1..].iter().try_for_each(|&block| self.declare_block(block))?;
        for block in order {
            self.emit.builder.position_at_end(self.blocks[&block].0);
            for op in block.ops() {
                if let Some(lines) = &mut lines {
                    lines.move_to(self.emit, op.location());
                }
                self.op(op)?;
                // A tail call has returned already.
                if self.emit.current_block().get_terminator().is_some() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn get(&self, value: Value<'ir>) -> Val<'llvm> {
        self.values[&value]
    }

    fn pointer(&self, value: Value<'ir>) -> PointerValue<'llvm> {
        self.get(value).into_pointer_value()
    }

    fn op(&mut self, op: Op<'ir>) -> Result<(), Failed> {
        if let Some(result) = self.computation(op)? {
            self.values.insert(op.result(0), result);
        } else if !(self.memory_effect(op) || self.control_op(op) || self.call_op(op)?) {
            return Err(op.error("was not lowered to the ssa dialect"));
        }
        Ok(())
    }

    /// The result of `op`, if it is of a kind that always has one.
    fn computation(&self, op: Op<'ir>) -> Result<Option<Val<'llvm>>, Failed> {
        let emit = self.emit;
        Ok(Some(match_op!(op {
            ssa::IntBinary as it => self.accumulated_dot(&it).unwrap_or_else(|| self.int_binary(&it)),
            ssa::PtrAdd as it => emit.offset(self.pointer(it.base), self.get(it.offset).into_int_value()).into(),
            ssa::Constant as it => emit.constant(it.value, op)?,
            ssa::Load as it => self.load(&it)?,
            ssa::FloatBinary as it => self.float_binary(&it)?,
            ssa::Fma as it => self.fma(&it)?,
            ssa::Dot as it => self.dot(&it),
            ssa::Icmp as it => emit.compare(integer::predicate(it.predicate), self.get(it.lhs), self.get(it.rhs)),
            ssa::Splat as it => self.splat(&it)?,
            ssa::Select as it => emit.select(self.get(it.condition), self.get(it.if_true), self.get(it.if_false)),
            ssa::Cast as it => self.cast(&it)?,
            ssa::Fcmp as it => self.float_compare(&it)?,
            ssa::IntUnary as it => self.int_unary(&it),
            ssa::FloatUnary as it => self.float_unary(&it)?,
            ssa::Extract as it => self.extract(&it),
            ssa::Insert as it => self.insert(&it),
            ssa::Shuffle as it => self.shuffle(&it),
            ssa::Undefined as it => emit.held_type(it.out.ty(), op)?.const_zero(),
            ssa::AddressOf as it => self.symbols.address(emit, it.symbol.0, op)?,
            else => return self.memory_result(op),
        })))
    }
}
