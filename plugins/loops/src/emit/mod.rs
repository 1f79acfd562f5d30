//! Writes a finished program of the loop IR as `scf`, `omp` and `vector` ops. It chooses instructions, not loops.

mod folds;
mod guard;
mod indices;
mod instance;
mod memory;
mod nodes;
mod steps;

use index_vec::IndexVec;
pub use indices::Indices;
pub use nodes::declare_thread_count;
use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Op, Position, Type, Value, Values};
use skewer_poly as poly;
use skewer_polyhedral::{Error, Result};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{memref, scf};

use crate::affine_map;
use crate::host::HandBack;
use crate::linear::{Linear, Test};
use crate::loop_ir::{BufferId, Program, Symbols};
use crate::model::{ArrayId, Model};
use crate::transform::Settings;

/// On a `memref.alloc` that is to give a null pointer, and not trap, if there is no memory.
const MAY_FAIL: &str = "skewer.may_fail";

struct Emitter<'a, 'ir> {
    ix: Indices<'a, 'ir>,
    model: &'a Model<'ir>,
    settings: Settings,
    symbols: Symbols<'ir>,
    /// What stands for each of the model's arrays.
    arrays: IndexVec<ArrayId, Value<'ir>>,
    buffers: FxHashMap<BufferId, Value<'ir>>,
}

struct Temporary<'ir> {
    array: Value<'ir>,
    extents: Vec<Linear>,
}

/// What the types alone show to be false: that no arrays overlap, and that the temporaries fit.
pub struct Impossible;

/// Puts the nest's original in its place.
pub fn keep_original<'ir>(nest: &poly::Nest<'ir>, b: &mut Builder<'ir>) {
    b.apply_first(&[poly::restore_original_loops], nest.op).expect("this rewrite cannot fail");
}

fn temporaries<'ir>(nest: &poly::Nest<'ir>) -> Result<Vec<Temporary<'ir>>> {
    let read =
        |op: poly::Temporary<'ir>| Some(Temporary { array: op.array, extents: affine_map::read_all(op.extents)? });
    let all = nest.statements.block().ops().filter_map(Op::cast).map(read).collect::<Option<_>>();
    all.ok_or_else(|| Error::invalid("the extents of a temporary are not quasi-affine"))
}

/// Writes `program` before the nest, with the original for where `condition` or an assumption fails, and returns what
/// is to replace the nest's results. On an error the IR is as it was.
pub fn emit<'ir>(
    model: &Model<'ir>,
    program: Program<'ir>,
    condition: Option<Value<'ir>>,
    settings: Settings,
    b: &mut Builder<'ir>,
) -> Result<std::result::Result<Values<'ir>, Impossible>> {
    let (nest, Program { body, symbols }) = (&model.nest, program);
    let (temporaries, hand_back) = (temporaries(nest)?, HandBack::of(nest));
    let arrays = model.arrays.iter().map(|array| array.value).collect();
    let ix = Indices::new(b.before(nest.op), &nest.parameters);
    let mut emitter = Emitter { ix, model, settings, symbols, arrays, buffers: FxHashMap::default() };
    let mut assumptions = vec![emitter.assumptions(&temporaries)];
    if assumptions[0].decided() == Some(false) {
        return Ok(Err(Impossible));
    }
    assumptions.extend(condition.map(|condition| emitter.truth_of(condition)));
    let mut holds = Test::All(assumptions);
    let buffers: Values = temporaries.iter().map(|temporary| emitter.allocate_temporary(temporary, &holds)).collect();
    if !buffers.is_empty() {
        let addresses: Vec<Linear> = buffers.iter().map(|&buffer| emitter.address(buffer) - 1).collect();
        holds = Test::All(vec![holds, Test::all(addresses)]);
    }
    let buffer_of: FxHashMap<Value, Value> = temporaries.iter().map(|it| it.array).zip(buffers.clone()).collect();
    emitter.arrays.iter_mut().for_each(|array| *array = *buffer_of.get(array).unwrap_or(array));

    let transformed = |emitter: &mut Emitter<'_, 'ir>| -> Values<'ir> {
        emitter.bind_selectors();
        emitter.block(&body);
        emitter.ix.b.set_location(nest.op.location());
        let cells = nest.statements.block().last().into_iter().flat_map(Op::operands);
        cells.map(|cell| memref::load(emitter.ix.b, buffer_of[&cell], &[])).collect()
    };
    let results = if holds.decided() == Some(true) {
        transformed(&mut emitter)
    } else {
        let (holds, types) = (emitter.ix.test(&holds), nest.results.iter().map(|it| it.ty()).collect::<Vec<Type>>());
        let choice = scf::if_(emitter.ix.b, holds, &types);
        let then = emitter.ix.b.append_block(choice.then, &[]);
        emitter.inside(Position::End(then), |emitter| {
            let results = transformed(emitter);
            scf::yield_(emitter.ix.b, &results);
        });
        emitter.ix.b.build_block(choice.otherwise, &[], |b, _| {
            let results = match hand_back {
                Some(hand_back) => hand_back.write(&types, b),
                None => nest.inline_original(b),
            };
            scf::yield_(b, &results);
        });
        choice.results
    };
    for buffer in buffers {
        memref::dealloc(b, buffer);
    }
    Ok(Ok(results))
}

impl<'ir> Emitter<'_, 'ir> {
    /// Runs `build` at `position`, and then forgets what it computed.
    fn inside<R>(&mut self, position: Position<'ir>, build: impl FnOnce(&mut Self) -> R) -> R {
        let outside = self.ix.enter(position);
        let built = build(self);
        self.ix.leave(outside);
        built
    }

    /// A new variable for `value`.
    fn name(&mut self, value: Value<'ir>) -> Linear {
        let var = self.symbols.fresh();
        self.ix.bind(var.into(), value);
        var.into()
    }

    fn truth_of(&mut self, condition: Value<'ir>) -> Test {
        let [no, yes] = [0, 1].map(|number| self.ix.index(&number.into()));
        let number = arith::select(self.ix.b, condition, yes, no);
        Test::NonNegative(self.name(number) - 1)
    }

    fn bind_selectors(&mut self) {
        for selector in &self.symbols.selectors {
            let last = self.ix.index(&(selector.last as i64).into());
            let number = arith::int_binary(self.ix.b, IntOp::MinUI, selector.value, last);
            self.ix.bind(selector.var.into(), number);
        }
    }

    fn address(&mut self, array: Value<'ir>) -> Linear {
        let address = memref::extract_aligned_pointer_as_index(self.ix.b, array);
        self.name(address)
    }

    fn try_allocate(&mut self, ty: Type<'ir>, sizes: &[Value<'ir>]) -> Value<'ir> {
        let buffer = memref::allocate(self.ix.b, memref::AllocOp::Alloc, sizes, &[], Some(64), ty);
        let op = buffer.defining_op().expect("an allocation is an op");
        self.ix.b.set_attr(op, MAY_FAIL, Some(op.context().unit_attr()));
        buffer
    }

    /// It is empty unless `is_needed`, so that one branch can serve both a failed assumption and a lack of memory.
    fn allocate_temporary(&mut self, temporary: &Temporary<'ir>, is_needed: &Test) -> Value<'ir> {
        let mut shape = temporary.array.ty().shape().unwrap_or_default();
        let mut extents: Vec<Linear> =
            temporary.extents.iter().map(|extent| Linear::greatest([extent.clone(), 1.into()])).collect();
        if let (Some(first), None) = (shape.first_mut(), is_needed.decided()) {
            let extent = first.take().map_or(extents[0].clone(), Linear::from);
            extents[0] = Linear::select(is_needed.clone(), extent, 0.into());
        }
        let unknown = shape.iter().zip(extents).filter(|(size, _)| size.is_none());
        let sizes = self.ix.indices(&unknown.map(|(_, extent)| extent).collect::<Vec<Linear>>());
        self.try_allocate(temporary.array.ty().element().memref(&shape), &sizes)
    }
}
