//! Constant tensors. Equal ones share a global, and a splat needs no memory for most uses.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Block, Builder, NewOp, Op, Position, Value};
use skewer_upstream::{arith, memref};

use super::{Walk, buffers};
use crate::support::{Names, blocks_of};

/// A splat with more elements is filled in when the program runs, unless it is all zeros, which take no room in a file.
const LARGEST_STORED_SPLAT: i64 = 1 << 16;

pub struct Constants<'ir> {
    root: Op<'ir>,
    names: Names,
    globals: FxHashMap<Attr<'ir>, String>,
}

impl<'ir> Constants<'ir> {
    pub fn of(root: Op<'ir>) -> Self {
        Self { root, names: Names::of(root), globals: FxHashMap::default() }
    }

    fn buffer(&mut self, b: &mut Builder<'ir>, value: Attr<'ir>) -> Value<'ir> {
        let ty = buffers::plain_type(value.ty());
        let name = self.globals.entry(value).or_insert_with(|| {
            let (name, start) = (self.names.fresh("constant"), Position::start(self.root.region(0).block()));
            b.at(start, |b| memref::global(b, &name, Some("private"), ty, Some(value), true, buffers::ALIGNMENT));
            name
        });
        memref::get_global(b, name, ty)
    }
}

/// Builds the scalar that `value` repeats, if an op can make it.
fn repeated<'ir>(b: &mut Builder<'ir>, value: Attr<'ir>) -> Option<Value<'ir>> {
    let (element, ty) = (value.as_splat()?, value.ty().element());
    if element.as_array().is_some() {
        let attributes = &[("value", element)];
        let is_float = ty.element().is_float();
        return is_float.then(|| {
            b.create(NewOp { name: "complex.constant", results: &[ty], attributes, ..NewOp::default() }).result(0)
        });
    }
    let is_signless = ty.is_float() || ty == b.context().index() || ty == b.context().int(ty.bits()?);
    is_signless.then(|| arith::constant(b, element))
}

impl<'ir> Walk<'_, 'ir> {
    pub(super) fn constant(&mut self, constant: arith::Constant<'ir>) {
        let (value, result) = (constant.value, constant.out);
        let count = crate::size::shape(result.ty()).into_iter().flatten().fold(1, i64::saturating_mul);
        if !result.is_used() {
            self.uniform(result, &[], None);
            return;
        }
        let is_zero =
            || value.as_splat().and_then(Attr::words).is_some_and(|words| words.iter().all(|&word| word == 0));
        let is_stored = self.module.intent.needs_memory(result) && (count <= LARGEST_STORED_SPLAT || is_zero());
        if !is_stored && let Some(element) = repeated(self.b, value) {
            self.uniform(result, &[], Some(element));
            return;
        }
        let buffer = self.constants.buffer(self.b, value);
        let tensor = self.lasting(result.ty(), buffer);
        self.define(result, tensor);
    }
}

/// Moves the scalar constants of a function to its start, once each, and drops the sizes that nothing needed. Loop
/// nests then follow one another with nothing in between.
pub fn gather<'ir>(function: Op<'ir>, b: &mut Builder<'ir>) {
    fn collect<'ir>(parent: Op<'ir>, found: &mut Vec<Op<'ir>>) {
        for op in blocks_of(parent).flat_map(Block::ops) {
            if op.is::<arith::Constant>() || op.is::<memref::Dim>() {
                found.push(op);
            } else if matches!(op.dialect(), "scf" | "affine") {
                collect(op, found);
            }
        }
    }
    let Some(entry) = function.region(0).entry() else { return };
    let (mut found, mut first) = (Vec::new(), FxHashMap::default());
    collect(function, &mut found);
    for &op in found.iter().rev() {
        let value = op.cast::<arith::Constant>().map(|it| it.value).filter(|value| value.words().is_some());
        if !op.result(0).is_used() {
            b.erase(op);
        } else if let Some(value) = value {
            match *first.entry(value).or_insert(op) {
                same if same != op => b.replace(op, &[same.result(0)]),
                _ => b.at(Position::start(entry), |b| b.move_here(op)),
            }
        }
    }
}
