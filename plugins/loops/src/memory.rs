//! Loads, stores and the buffers behind them.

use skewer_framework::{AffineMap, Op, Value, Values, match_op};
use skewer_upstream::{affine, memref};

/// An `affine` or `memref` load or store.
pub struct Touch<'ir> {
    pub array: Value<'ir>,
    /// What a store writes.
    pub stored: Option<Value<'ir>>,
    pub operands: Values<'ir>,
    /// Turns the operands into subscripts; without it they are the subscripts.
    pub map: Option<AffineMap<'ir>>,
}

pub fn touch(op: Op<'_>) -> Option<Touch<'_>> {
    let (array, stored, operands, map) = match_op!(op {
        affine::Load as load => (load.memref, None, load.operands, Some(load.map)),
        affine::Store as store => (store.memref, Some(store.value), store.operands, Some(store.map)),
        memref::Load as load => (load.memref, None, load.indices, None),
        memref::Store as store => (store.memref, Some(store.value), store.indices, None),
        else => return None,
    });
    Some(Touch { array: without_casts(array), stored, operands, map })
}

/// A cast renames an array: the same subscripts reach the same elements.
fn without_casts(mut array: Value<'_>) -> Value<'_> {
    let mut best = array;
    while let Some(cast) = array.producer::<memref::Cast>().filter(|cast| cast.source.ty().as_memref().is_some()) {
        array = cast.source;
        let unknowns = |array: Value<'_>| {
            array.ty().as_memref().map(|ty| ty.sizes.iter().chain(&ty.strides).filter(|part| part.is_none()).count())
        };
        if unknowns(array) <= unknowns(best) {
            best = array;
        }
    }
    best
}

/// The buffer that `array` is a view of.
fn root(array: Value<'_>) -> Value<'_> {
    array.view_source().map_or(array, root)
}

/// Whether two arrays are known to share no memory.
pub fn are_apart<'ir>(first: Value<'ir>, second: Value<'ir>) -> bool {
    let (first, second) = (root(first), root(second));
    let is_fresh = |buffer: Value<'ir>| buffer.producer::<memref::Allocate>().is_some();
    let global = |buffer: Value<'ir>| buffer.producer::<memref::GetGlobal>();
    // A function's arguments existed before anything that it allocates.
    let is_argument = |buffer: Value<'ir>| {
        buffer.argument_of().is_some_and(|block| {
            block.parent().is_some_and(Op::is_isolated)
                && block.region().and_then(|region| region.entry()) == Some(block)
        })
    };
    let is_other_than_fresh = |buffer: Value<'ir>| is_fresh(buffer) || is_argument(buffer) || global(buffer).is_some();
    first != second
        && ((is_fresh(first) && is_other_than_fresh(second))
            || (is_fresh(second) && is_other_than_fresh(first))
            || global(first)
                .zip(global(second))
                .is_some_and(|(first, second)| first.name != second.name && is_defined(&first) && is_defined(&second)))
}

/// A global that is only declared may be another name for any other.
fn is_defined(get: &memref::GetGlobal<'_>) -> bool {
    let module = get.op.ancestors().find(|op| op.dialect() == "builtin");
    let mut globals = module.into_iter().flat_map(|module| module.region(0).block().ops()).filter_map(Op::cast);
    globals.any(|global: memref::Global<'_>| global.sym_name == get.name.0 && global.initial_value.is_some())
}
