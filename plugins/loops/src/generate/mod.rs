//! Turns a scheduled nest into `scf`, `omp` and `vector` ops.

mod code;
mod emitter;
mod guard;
mod holding;
mod instance;
mod kernel;
mod loops;
mod pack;
mod partials;
mod reduction;
mod registers;
mod rows;
mod skips;
#[cfg(test)]
mod tests;
mod tiles;
mod window;

use skewer_framework::{Builder, Op, Position, Type, Value, Values};
use skewer_poly as poly;
use skewer_polyhedral::{Budget, Error, Result};
use skewer_upstream::{memref, scf};

use crate::affine_map;
use crate::linear::Linear;
use crate::model::{Model, Schedule};
use emitter::Emitter;
pub use tiles::{MAX_THREADS, declare_thread_count};

/// What the loops need to know beyond their schedule.
#[derive(Clone, Copy)]
pub struct Settings {
    pub vector_bytes: i64,
    /// Whether every float op may be regrouped, whatever its flags.
    pub fast_math: bool,
    pub remarks: bool,
}

/// Puts the nest's original in its place.
pub fn keep_original<'ir>(nest: &poly::Nest<'ir>, b: &mut Builder<'ir>) {
    let results = inline_original(nest, b.before(nest.op));
    b.replace(nest.op, &results);
}

fn inline_original<'ir>(nest: &poly::Nest<'ir>, b: &mut Builder<'ir>) -> Values<'ir> {
    let original = nest.original.block();
    let end = original.last().expect("the original ends in a yield");
    let results = end.operands().collect();
    b.erase(end);
    b.inline_block(original, &[]);
    results
}

/// Replaces the nest with the loops of `schedule`. On an error the IR is as it was.
pub fn generate<'ir>(
    model: &Model<'ir>,
    schedule: &Schedule,
    settings: Settings,
    budget: &Budget,
    b: &mut Builder<'ir>,
) -> Result<()> {
    let nest = &model.nest;
    let code = window::unless_empty(code::generate(model, schedule, budget)?);
    let extents = |temporary: poly::Temporary<'ir>| Some((temporary.array, affine_map::read_all(temporary.extents)?));
    let temporaries =
        nest.statements.block().ops().filter_map(Op::cast).map(extents).collect::<Option<Vec<(Value, Vec<Linear>)>>>();
    let temporaries = temporaries.ok_or_else(|| Error::invalid("the extents of a temporary are not quasi-affine"))?;

    let mut emitter = Emitter::new(b.before(nest.op), model, settings, budget);
    let assumptions = emitter.assumptions(&temporaries);
    let transformed = |emitter: &mut Emitter<'_, 'ir>| {
        let buffers: Values = temporaries.iter().map(|(array, extents)| allocate(emitter, *array, extents)).collect();
        let buffer_of =
            |array: Value<'ir>| temporaries.iter().position(|(own, _)| *own == array).map_or(array, |at| buffers[at]);
        emitter.arrays = model.arrays.iter().map(|&array| buffer_of(array)).collect();
        emitter.with_buffers(|emitter| emitter.block(&code));
        emitter.b.set_location(nest.op.location());
        let cells = nest.statements.block().last().into_iter().flat_map(Op::operands);
        let results: Values = cells.map(|cell| memref::load(emitter.b, buffer_of(cell), &[])).collect();
        buffers.iter().for_each(|&buffer| _ = memref::dealloc(emitter.b, buffer));
        results
    };
    let results = match assumptions.decided() {
        Some(true) => transformed(&mut emitter),
        Some(false) => {
            if settings.remarks {
                nest.op
                    .location()
                    .remark("left as it is after all: its arrays or temporaries overlap or are too large");
            }
            inline_original(nest, emitter.b)
        }
        None => {
            let (condition, types) =
                (emitter.test(&assumptions), nest.results.iter().map(|result| result.ty()).collect::<Vec<Type>>());
            let choice = scf::if_(emitter.b, condition, &types);
            let then = emitter.b.append_block(choice.then, &[]);
            emitter.inside(Position::End(then), |emitter| {
                let results = transformed(emitter);
                scf::yield_(emitter.b, &results);
            });
            b.build_block(choice.otherwise, &[], |b, _| {
                let results = inline_original(nest, b);
                scf::yield_(b, &results);
            });
            choice.results
        }
    };
    b.replace(nest.op, &results);
    Ok(())
}

fn allocate<'ir>(emitter: &mut Emitter<'_, 'ir>, temporary: Value<'ir>, extents: &[Linear]) -> Value<'ir> {
    let unknown = temporary.ty().shape().into_iter().flatten().zip(extents).filter(|(size, _)| size.is_none());
    let sizes = emitter
        .indices(&unknown.map(|(_, extent)| Linear::greatest([extent.clone(), 1.into()])).collect::<Vec<Linear>>());
    memref::allocate(emitter.b, memref::AllocOp::Alloc, &sizes, &[], Some(64), temporary.ty())
}
