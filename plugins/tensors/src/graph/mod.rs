//! Compiles the structured ops of a function as a whole: a graph of tensors becomes calls of a few fused kernels.
//!
//! | Step | Gives |
//! |---|---|
//! | `read` | For each tensor, how one element follows from other tensors. Extents are polynomials in a few symbols |
//! | `fuse` | Stages: one loop nest for each tensor that must be stored, with all else computed where it is used |
//! | `layout` | The order of each stored tensor's dimensions, and so addresses |
//! | `group` | Runs of stages that share an outer loop, so that what passes between them stays in cache |
//! | `plan` | For each stage the loop that goes in vectors, the register tile, and what is packed |
//! | `kernel`, `emit` | A function for each distinct group |
//! | `pack`, `gather` | Copies of constants, in the order in which tiles read them |
//! | `launch`, `memory` | The calls, and the memory between them |
//!
//! No dependence needs testing: a stage writes elements that nothing has read, and each is computed by the ops of the
//! program in their own order, unless flags allow another. What does not fit is left to `bufferize` and the loop optimiser.

mod algebra;
mod body;
mod emit;
mod fuse;
mod gather;
mod group;
mod kernel;
mod launch;
mod layout;
mod memory;
mod pack;
mod plan;
mod polynomial;
mod read;
mod settings;
mod stage;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Builder, Op, Type, Value};
use skewer_upstream::{func, linalg, tensor};

pub use self::gather::{Gather, Words};
use self::launch::Library;
pub use self::launch::{CALLEE, WRITTEN};
use self::polynomial::Polynomial;
use self::read::Sizes;
pub use self::settings::Settings;
use self::stage::Stage;
use crate::size;
use crate::support::{blocks_of, is_tensor};

/// A block whose tensors are all smaller does better with its loops in line.
const FEWEST_ELEMENTS: i64 = 1024;

/// The tensors of one block. Each comes after those that it is computed from.
#[derive(Default)]
struct Graph<'ir> {
    /// The block's ops. An op's place here is its time.
    ops: Vec<Op<'ir>>,
    /// The ops that the kernels replace.
    taken: FxHashSet<Op<'ir>>,
    tensors: Vec<Tensor<'ir>>,
    ids: FxHashMap<Value<'ir>, usize>,
    sizes: Sizes<'ir>,
}

struct Tensor<'ir> {
    value: Value<'ir>,
    sizes: Vec<Polynomial>,
    origin: Origin<'ir>,
    /// The time of the op that gives it, if that was read.
    time: Option<usize>,
    constant: Option<Attr<'ir>>,
    /// How its elements follow from those of `constant`, if they are not the same.
    words: Option<Words>,
    /// Whether it is, or is a view of, a tensor whose buffer an op that stays may want to update.
    is_destination: bool,
    /// Whether a load counts on its being in row-major order.
    is_flat: bool,
    /// Its dimensions as they lie in memory, outermost first, once that is chosen.
    order: Option<Vec<usize>>,
}

enum Origin<'ir> {
    /// It is in a row-major buffer that `bufferize` provides.
    Outside,
    Undefined,
    Computed(Stage<'ir>),
    Reshaped(usize),
    Assembled(Assembly<'ir>),
    /// Stages write it. An exported one is used by an op that stays.
    Stored {
        is_exported: bool,
    },
}

/// A tensor that is written in pieces, which do not overlap.
#[derive(Default)]
struct Assembly<'ir> {
    pieces: Vec<Stage<'ir>>,
    /// For each dimension, a subscript that no piece reaches, if one is known.
    ends: Vec<Option<Polynomial>>,
}

/// A stage, and the time of the op in whose place it runs.
#[derive(Clone)]
struct Step<'ir> {
    stage: Stage<'ir>,
    time: usize,
}

impl<'ir> Tensor<'ir> {
    fn new(value: Value<'ir>, sizes: Vec<Polynomial>, origin: Origin<'ir>) -> Self {
        let (time, constant, words, order) = Default::default();
        Self { value, sizes, origin, time, constant, words, is_destination: false, is_flat: false, order }
    }

    fn element(&self) -> Type<'ir> {
        self.value.ty().element()
    }

    fn count(&self) -> Polynomial {
        self.sizes.iter().product()
    }

    /// Whether only kernels see it.
    fn is_temporary(&self) -> bool {
        matches!(self.origin, Origin::Stored { is_exported: false })
    }
}

impl Graph<'_> {
    fn sizes_at(&self, tensor: usize, time: usize) -> Vec<Polynomial> {
        self.tensors[tensor].sizes.iter().map(|size| self.sizes.canonical(size, time)).collect()
    }
}

/// How much room an element takes.
fn bytes_of(element: Type<'_>) -> i64 {
    element.bits().map_or(8, |bits| bits.div_ceil(8).into())
}

/// Rewrites the blocks of those `bodies` that are functions of `module`.
pub fn run<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, bodies: &[Op<'ir>], settings: &Settings) {
    let mut library = Library::new(module, settings);
    let functions = bodies.iter().filter(|body| body.is::<func::Func>() && body.parent() == Some(module));
    for block in functions.flat_map(|&function| blocks_of(function)).filter(|&block| is_worthwhile(block, settings)) {
        let mut graph = read::read(block, b, settings);
        pack::note_constant_words(&mut graph);
        let mut steps = fuse::fuse(&mut graph);
        layout::assign(&mut graph, &mut steps, settings);
        let fixed = library.keep_fixed(&graph, &steps);
        let groups = group::group(&graph, steps, &fixed, settings);
        library.launch(b, &graph, groups, &fixed);
        for &op in graph.ops.iter().rev() {
            if graph.taken.contains(&op) || op.is::<tensor::FromElements>() && !op.result(0).is_used() {
                b.erase(op);
            }
        }
    }
}

fn is_worthwhile(block: Block<'_>, settings: &Settings) -> bool {
    let is_large = |value: Value<'_>| {
        let count = size::shape(value.ty()).into_iter().try_fold(1i64, |count, extent| count.checked_mul(extent?));
        settings.ignore_cost || count.is_none_or(|count| count >= FEWEST_ELEMENTS)
    };
    block.ops().any(|op| op.is::<linalg::Structured>() && op.operands().any(|it| is_tensor(it) && is_large(it)))
}
