//! Walks a source function and emits its `ssa` twin. Each source value maps to a list of machine values: its parts.
//!
//! This is one walk and not a set of patterns, because it runs on every op of every program that the JIT compiles: it
//! builds each `ssa` op once, and needs no worklist and no casts between old and new values. Each dialect's module has
//! a list of rules over typed views, and `rules` finds an op's rule by hashing its name.

mod affine;
mod arith;
mod asynchronous;
mod cf;
mod complex;
pub mod func;
pub mod llvm;
mod math;
pub mod memref;
pub mod passthrough;
mod rules;
mod scf;
mod vector;

use std::cell::RefCell;
use std::ops::Deref;

use rustc_hash::FxHashMap;
use skewer_framework::{AttrValue, Block, Builder, Failed, Op, Region, Type, TypedOp, Value, Values};
use skewer_ssa as ssa;
use smallvec::smallvec;

use crate::Result;
use crate::emit::{Emitter, Scratch};
use crate::unit::{Unit, parts_of};

pub struct Translator<'unit, 'ir> {
    emitter: Emitter<'unit, 'ir>,
    values: RefCell<FxHashMap<Value<'ir>, Values<'ir>>>,
    blocks: RefCell<FxHashMap<Block<'ir>, Block<'ir>>>,
    /// The memrefs that the loop optimiser has added.
    scratch: RefCell<FxHashMap<Value<'ir>, Scratch<'ir>>>,
}

impl<'unit, 'ir> Deref for Translator<'unit, 'ir> {
    type Target = Emitter<'unit, 'ir>;

    fn deref(&self) -> &Self::Target {
        &self.emitter
    }
}

/// Fills in the body of `function` with `body`, which gets the arguments.
fn write_body<'ir>(
    unit: &Unit<'ir>,
    builder: &mut Builder<'ir>,
    function: ssa::Func<'ir>,
    body: impl FnOnce(&Translator<'_, 'ir>, &[Value<'ir>]) -> Result,
) -> Result {
    let emitter = Emitter::new(unit, builder, function);
    let translator =
        Translator { emitter, values: RefCell::default(), blocks: RefCell::default(), scratch: RefCell::default() };
    body(&translator, &translator.entry.arguments().collect::<Values<'ir>>())?;
    translator.finish();
    Ok(())
}

fn unsupported(op: Op<'_>) -> Failed {
    op.error("has no lowering to ssa")
}

fn view<'ir, T: TypedOp<'ir>>(op: Op<'ir>) -> Result<T> {
    op.cast().ok_or_else(|| op.error("is malformed"))
}

/// The attribute `name` of `op`. With an `Option` or a `bool` for `T`, it may be absent.
fn attribute<'ir, T: AttrValue<'ir>>(op: Op<'ir>, name: &str) -> Result<T> {
    op.attr(name)
        .map_or_else(T::absent, T::from_attr)
        .ok_or_else(|| op.error(format!("needs '{name}' to be {}", T::DESCRIPTION)))
}

impl<'ir> Translator<'_, 'ir> {
    fn parts(&self, value: Value<'ir>) -> Values<'ir> {
        self.values.borrow()[&value].clone()
    }

    /// The translation of a value that has one part.
    fn one(&self, value: Value<'ir>) -> Value<'ir> {
        self.values.borrow()[&value][0]
    }

    fn operand(&self, op: Op<'ir>, index: usize) -> Value<'ir> {
        self.one(op.operand(index))
    }

    fn all(&self, values: impl IntoIterator<Item = Value<'ir>>) -> Values<'ir> {
        let known = self.values.borrow();
        values.into_iter().flat_map(|value| known[&value].iter().copied()).collect()
    }

    fn types_of(&self, values: impl IntoIterator<Item = Value<'ir>>) -> Result<Vec<Type<'ir>>> {
        self.flatten(values.into_iter().map(Value::ty))
    }

    /// The machine type of a source type that has one part, or of a vector's rows.
    fn machine_type(&self, ty: Type<'ir>) -> Result<Type<'ir>> {
        let first = parts_of(&*self.layout(ty)?, self.location())?.first().map(|part| part.ty);
        first.ok_or_else(|| self.location().error(format!("the type '{ty}' holds no value")))
    }

    /// Records the parts of `value`. What a memref's type fixes becomes a constant.
    fn bind(&self, value: Value<'ir>, mut parts: Values<'ir>) -> Result {
        if parts.len() >= memref::FEWEST_PARTS
            && let Some(ty) = &self.layout(value.ty())?.memref
        {
            self.fix_static_parts(ty, &mut parts);
        }
        self.values.borrow_mut().insert(value, parts);
        Ok(())
    }

    /// Deals `parts` out to `values`.
    fn bind_all(&self, values: impl IntoIterator<Item = Value<'ir>>, mut parts: &[Value<'ir>]) -> Result {
        for value in values {
            let split = parts.split_at_checked(self.layout(value.ty())?.part_count as usize);
            let (own, rest) =
                split.ok_or_else(|| self.location().error(format!("too few parts for a '{}'", value.ty())))?;
            self.bind(value, Values::from_slice(own))?;
            parts = rest;
        }
        Ok(())
    }

    /// Records the one part of the one result of `op`.
    fn define(&self, op: Op<'ir>, value: Value<'ir>) -> Result {
        self.bind(op.result(0), smallvec![value])
    }

    fn define_all(&self, op: Op<'ir>, parts: &[Value<'ir>]) -> Result {
        self.bind_all(op.results(), parts)
    }

    /// Gives the result of `op` the parts of its first operand.
    fn forward(&self, op: Op<'ir>) -> Result {
        self.bind(op.result(0), self.parts(op.operand(0)))
    }

    /// Defines each part of the result of `op` from its type alone.
    fn fill(&self, op: Op<'ir>, make: impl Fn(Type<'ir>) -> Value<'ir>) -> Result {
        self.define_all(op, &self.types_of(op.results())?.into_iter().map(make).collect::<Values<'ir>>())
    }

    /// The part numbered `row` of each operand of `op`; an operand with one part gives that for every row.
    fn row_of_operands(&self, op: Op<'ir>, row: usize) -> Values<'ir> {
        let known = self.values.borrow();
        op.operands().map(|operand| &known[&operand]).map(|parts| *parts.get(row).unwrap_or(&parts[0])).collect()
    }

    /// Defines each part of the result of `op` from the same parts of the operands, and its type.
    fn elementwise(&self, op: Op<'ir>, make: impl Fn(&[Value<'ir>], Type<'ir>) -> Result<Value<'ir>>) -> Result {
        let layout = self.layout(op.result(0).ty())?;
        let rows = parts_of(&layout, self.location())?.iter().enumerate();
        self.bind(
            op.result(0),
            rows.map(|(row, part)| make(&self.row_of_operands(op, row), part.ty)).collect::<Result<_>>()?,
        )
    }

    /// As [`elementwise`](Self::elementwise), for an op that gives two results or a struct of two.
    fn elementwise_pair(
        &self,
        op: Op<'ir>,
        make: impl Fn(&[Value<'ir>]) -> Result<(Value<'ir>, Value<'ir>)>,
    ) -> Result {
        let rows = 0..self.parts(op.operand(0)).len();
        let (first, second): (Vec<_>, Vec<_>) =
            rows.map(|row| make(&self.row_of_operands(op, row))).collect::<Result<_>>()?;
        self.define_all(op, &[first, second].concat())
    }

    /// Translates a block that ends in a yield, in place, and gives what it yields.
    fn inline(&self, block: Block<'ir>, arguments: &[Value<'ir>]) -> Result<Values<'ir>> {
        let location = self.location();
        let terminator = self.all_but_last(block, arguments)?;
        self.build(|builder| builder.set_location(location));
        Ok(self.all(terminator.operands()))
    }

    /// Translates `block` up to its terminator, which it gives.
    fn all_but_last(&self, block: Block<'ir>, arguments: &[Value<'ir>]) -> Result<Op<'ir>> {
        self.bind_all(block.arguments(), arguments)?;
        let terminator = block.last().ok_or_else(|| self.location().error("a block has no terminator"))?;
        block.ops().take_while(|&op| op != terminator).try_for_each(|op| self.translate(op))?;
        Ok(terminator)
    }

    /// Translates a region of any number of blocks from the current one on. A yield goes to `exit`.
    fn region(&self, region: Region<'ir>, arguments: &[Value<'ir>], exit: Option<Block<'ir>>) -> Result {
        let order = region.reverse_postorder();
        for &block in &order[1..] {
            let twin = self.new_block(&self.types_of(block.arguments())?);
            self.blocks.borrow_mut().insert(block, twin);
        }
        for (index, &block) in order.iter().enumerate() {
            let arguments = if index == 0 { Values::from_slice(arguments) } else { self.enter(self.twin(block)) };
            let terminator = self.all_but_last(block, &arguments)?;
            match exit.filter(|_| terminator.is::<skewer_upstream::scf::Yield<'ir>>()) {
                Some(exit) => self.jump(exit, &self.all(terminator.operands())),
                None => self.translate(terminator)?,
            }
        }
        Ok(())
    }

    fn twin(&self, block: Block<'ir>) -> Block<'ir> {
        self.blocks.borrow()[&block]
    }

    fn translate(&self, op: Op<'ir>) -> Result {
        self.build(|builder| builder.set_location(op.location()));
        if let Some(translate) = rules::find(op) {
            translate(self, op)
        } else if op.dialect() == ssa::DIALECT.name {
            self.copy_ssa(op)
        } else if let Some(intrinsic) = op.cast::<skewer_upstream::llvm::Intrinsic<'ir>>() {
            self.intrinsic(op, intrinsic.name)
        } else {
            Err(unsupported(op))
        }
    }
}
