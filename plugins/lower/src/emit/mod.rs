//! Writes the body of one `ssa.func`. Nothing here knows a source op.
//!
//! Methods take `&self`, so that calls nest as the expressions that they build do.

mod approximate;
mod control;
mod index;
mod lanes;
mod library;
mod memory;
mod scalar;
mod scratch;
mod small_float;
mod temporaries;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Block, Builder, Location, Op, Position, Region, Type, Value};
use skewer_ssa::{self as ssa, CastOp};

pub use control::Range;
pub use lanes::{Combiner, Lane};
pub use memory::Place;
pub use scalar::smallest;
pub use scratch::{SCRATCH_TABLE, Scratch, ScratchSymbols};
pub use small_float::SmallFloat;

use crate::Result;
use crate::layout::{Layout, Types};
use crate::unit::Unit;

pub struct Emitter<'unit, 'ir> {
    pub unit: &'unit Unit<'ir>,
    pub types: &'unit Types<'ir>,
    pub entry: Block<'ir>,
    builder: RefCell<&'unit mut Builder<'ir>>,
    body: Region<'ir>,
    current: Cell<Block<'ir>>,
    last_slot: Cell<Option<Op<'ir>>>,
    /// The order in which blocks were entered. A block comes after all that dominate it.
    levels: RefCell<FxHashMap<Block<'ir>, u32>>,
    constants: RefCell<FxHashMap<Attr<'ir>, Value<'ir>>>,
    indices: RefCell<index::Indices<'ir>>,
    /// Pure values that may end up unused, in the order of their making.
    tentative: RefCell<Vec<Value<'ir>>>,
}

impl<'unit, 'ir> Emitter<'unit, 'ir> {
    /// Starts the body of `function`.
    pub fn new(unit: &'unit Unit<'ir>, builder: &'unit mut Builder<'ir>, function: ssa::Func<'ir>) -> Self {
        let (inputs, _) = function.function_type.as_function().expect("the type was made as a function type");
        let entry = builder.append_block(function.body, &inputs);
        builder.set_position(Position::End(entry));
        Self {
            unit,
            types: &unit.types,
            entry,
            builder: RefCell::new(builder),
            body: function.body,
            current: Cell::new(entry),
            last_slot: Cell::new(None),
            levels: RefCell::new([(entry, 0)].into_iter().collect()),
            constants: RefCell::default(),
            indices: RefCell::default(),
            tentative: RefCell::default(),
        }
    }

    /// Erases what was not needed after all, and leaves the builder just after the function.
    pub fn finish(&self) {
        self.build(|builder| {
            for value in self.tentative.take().into_iter().rev().filter(|value| !value.is_used()) {
                builder.erase(value.defining_op().expect("tentative values are results"));
            }
            builder.set_position(Position::after(self.body.parent()));
        });
    }

    /// Lends the builder. `build` must not call the emitter.
    pub fn build<R>(&self, build: impl FnOnce(&mut Builder<'ir>) -> R) -> R {
        build(&mut self.builder.borrow_mut())
    }

    /// Builds at the end of `block`, which is the current one or dominates it.
    fn build_in<R>(&self, block: Block<'ir>, build: impl FnOnce(&mut Builder<'ir>) -> R) -> R {
        if block == self.current.get() {
            return self.build(build);
        }
        let terminator = block.last().expect("a block is ended before another is entered");
        self.build(|builder| builder.at(Position::Before(terminator), build))
    }

    /// Has `value` erased at the end if nothing uses it.
    pub fn tentative(&self, value: Value<'ir>) -> Value<'ir> {
        self.tentative.borrow_mut().push(value);
        value
    }

    pub fn location(&self) -> Location<'ir> {
        self.builder.borrow().location()
    }

    pub fn layout(&self, ty: Type<'ir>) -> Result<Rc<Layout<'ir>>> {
        self.unit.layout(ty, self.location())
    }

    pub fn flatten(&self, types: impl IntoIterator<Item = Type<'ir>>) -> Result<Vec<Type<'ir>>> {
        self.unit.flatten(types, self.location())
    }

    /// The constant `attr`, which has a machine type. Each is made once, in the entry block.
    pub fn constant(&self, attr: Attr<'ir>) -> Value<'ir> {
        *self.constants.borrow_mut().entry(attr).or_insert_with(|| {
            let value = self.tentative(self.build_in(self.entry, |builder| ssa::constant(builder, attr)));
            if let Some(number) = attr.as_int() {
                self.indices.borrow_mut().known.insert(value, number);
            }
            value
        })
    }

    /// `value` as an integer of type `ty`, or in every lane of it.
    pub fn int(&self, ty: Type<'ir>, value: i64) -> Value<'ir> {
        self.constant(ty.int_attr(value))
    }

    pub fn index(&self, value: i64) -> Value<'ir> {
        self.constant(self.types.i64.bits_attr(&[value as u64]))
    }

    pub fn float(&self, ty: Type<'ir>, value: f64) -> Value<'ir> {
        self.constant(ty.float_attr(SmallFloat::of(ty).map_or(value, |format| format.representable(ty, value))))
    }

    /// The value of a machine type with no bit set.
    pub fn zero(&self, ty: Type<'ir>) -> Value<'ir> {
        match ty {
            _ if ty == self.types.ptr => self.tentative(self.cast(CastOp::IntToPtr, self.index(0), ty)),
            _ if ty.element().is_float() => self.float(ty, 0.0),
            _ => self.int(ty, 0),
        }
    }

    pub fn undefined(&self, ty: Type<'ir>) -> Value<'ir> {
        self.tentative(self.build(|builder| ssa::undefined(builder, ty)))
    }

    /// The sign-extended value of an integer constant.
    pub fn known(&self, value: Value<'ir>) -> Option<i64> {
        self.indices.borrow().known.get(&value).copied()
    }
}
