//! Writes `arith`, `scf` and `llvm` ops. Nothing here knows an OpenMP construct.
//!
//! Methods take `&self`, so that calls nest as the expressions that they build do.

mod control;
mod integers;
mod memory;
mod runtime;

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Context, LlvmType, Location, Op, Position, Type, Value};
use skewer_upstream::builtin;

pub use control::inline_region;
pub use memory::{is_alloca, is_storable};
pub use runtime::{callee, schedule_takes_chunk};

use crate::Result;

pub struct Emitter<'builder, 'ir> {
    pub context: Context<'ir>,
    pub i32: Type<'ir>,
    pub i64: Type<'ir>,
    pub index: Type<'ir>,
    pub ptr: Type<'ir>,
    builder: RefCell<&'builder mut Builder<'ir>>,
    module: Op<'ir>,
    symbols: RefCell<FxHashMap<&'ir str, Op<'ir>>>,
}

/// The name that `op` defines.
pub fn symbol_name<'ir>(op: Op<'ir>) -> Option<&'ir str> {
    op.attr("sym_name")?.as_str()
}

pub fn types_of<'ir>(values: &[Value<'ir>]) -> Vec<Type<'ir>> {
    values.iter().map(|value| value.ty()).collect()
}

impl<'builder, 'ir> Emitter<'builder, 'ir> {
    pub fn new(module: Op<'ir>, builder: &'builder mut Builder<'ir>) -> Result<Self> {
        if !module.is::<builtin::Module>() {
            return Err(module.error("is not a module, which the OpenMP passes must run on"));
        }
        let context = builder.context();
        let symbols = module.region(0).block().ops().filter_map(|op| Some((symbol_name(op)?, op))).collect();
        Ok(Self {
            context,
            i32: context.int(32),
            i64: context.int(64),
            index: context.index(),
            ptr: context.llvm_type(&LlvmType::Pointer).expect("the llvm dialect is loaded"),
            builder: RefCell::new(builder),
            module,
            symbols: RefCell::new(symbols),
        })
    }

    /// Lends the builder. `build` must not call the emitter.
    pub fn build<R>(&self, build: impl FnOnce(&mut Builder<'ir>) -> R) -> R {
        build(&mut self.builder.borrow_mut())
    }

    pub fn position(&self) -> Position<'ir> {
        self.builder.borrow().position()
    }

    pub fn location(&self) -> Location<'ir> {
        self.builder.borrow().location()
    }

    /// Puts new ops before `op`, with its location.
    pub fn before(&self, op: Op<'ir>) {
        self.builder.borrow_mut().before(op);
    }

    /// Runs `emit` at `position`, and then comes back.
    pub fn at<R>(&self, position: Position<'ir>, emit: impl FnOnce() -> R) -> R {
        let saved = self.position();
        self.build(|b| b.set_position(position));
        let emitted = emit();
        self.build(|b| b.set_position(saved));
        emitted
    }

    pub fn erase(&self, op: Op<'ir>) {
        self.build(|b| b.erase(op));
    }

    pub fn replace_uses(&self, old: Value<'ir>, new: Value<'ir>) {
        self.build(|b| b.replace_uses(old, new));
    }

    /// Makes the ops in the regions of `scope` use `new` in place of `old`.
    pub fn replace_uses_inside(&self, scope: Op<'ir>, old: Value<'ir>, new: Value<'ir>) {
        for place in old.uses().into_iter().filter(|place| place.op != scope && scope.contains(place.op)) {
            self.build(|b| b.set_operand(place.op, place.index, new));
        }
    }

    pub fn symbol(&self, name: &str) -> Option<Op<'ir>> {
        self.symbols.borrow().get(name).copied()
    }

    pub fn has_symbol(&self, test: impl Fn(&str) -> bool) -> bool {
        self.symbols.borrow().keys().any(|name| test(name))
    }

    /// Adds the symbol that `build` creates to the end of the module.
    pub fn define(&self, build: impl FnOnce(&mut Builder<'ir>) -> Op<'ir>) -> Op<'ir> {
        let op = self.build(|b| b.at(Position::End(self.module.region(0).block()), build));
        self.symbols.borrow_mut().extend(symbol_name(op).map(|name| (name, op)));
        op
    }
}
