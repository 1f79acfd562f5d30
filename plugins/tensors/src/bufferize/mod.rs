//! Gives each tensor a buffer, writes in place where nothing else can see it, and frees each buffer after its last use.
//!
//! It is one forward walk over each function, which counts the references to each buffer as it goes (`storage`). It
//! needs to know only where each value dies (`liveness`), so it never asks whether two buffers alias, and never goes
//! back on a choice. This is Perceus's reuse of unique references (Reinking and others, 2021), with the counts kept by
//! the compiler. Where paths meet and only one brings a buffer of its own, a flag says which at run time (`handover`).
//!
//! An op joins in with one rule, which uses the methods in `tensor`. A rule cannot make a write that another tensor
//! sees, nor a leak.

mod branches;
mod buffers;
mod constants;
mod elements;
mod exposure;
mod flow;
mod forall;
mod functions;
mod handover;
mod intent;
mod kernels;
mod liveness;
mod loans;
mod loops;
mod memrefs;
pub mod plugins;
mod scratch;
mod storage;
mod structured;
mod tensor;
mod views;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Builder, Op, Position, Value, match_op};
use skewer_upstream::{affine, arith, bufferization, func, linalg, ml_program, scf, tensor as ops, vector};

pub use functions::{Layouts, TAKES, VIEWS};

use self::constants::Constants;
use self::exposure::Exposures;
use self::flow::Functions;
use self::functions::Conventions;
use self::intent::Intent;
use self::liveness::Liveness;
use self::loans::{Globals, Loans};
use self::storage::{StorageId, Storages};
use self::tensor::Tensor;
use crate::Result;
use crate::support::{blocks_of, is_tensor};

/// What is known of the whole module.
struct Module<'ir> {
    layouts: Layouts<'ir>,
    conventions: Conventions<'ir>,
    exposures: Exposures<'ir>,
    intent: Intent<'ir>,
    globals: Globals<'ir>,
}

/// The walk over one function.
struct Walk<'walk, 'ir> {
    b: &'walk mut Builder<'ir>,
    module: &'walk Module<'ir>,
    constants: &'walk mut Constants<'ir>,
    liveness: &'walk Liveness<'ir>,
    storages: Storages<'ir>,
    tensors: FxHashMap<Value<'ir>, Tensor<'ir>>,
    /// What the op being rewritten holds.
    held: Vec<StorageId>,
    /// The position of that op.
    position: usize,
    /// For an op that inserts a slice, the view that was cut from that very place.
    windows: FxHashMap<Op<'ir>, Value<'ir>>,
    loans: Loans<'ir>,
    /// The live values that may lie in a loan.
    borrowers: FxHashSet<Value<'ir>>,
    /// Buffers made for a tensor with no memory, and the position at which that was defined.
    scratch: FxHashMap<Value<'ir>, usize>,
    /// Blocks that branches lead to, which lose their tensor arguments when the function is done.
    targets: Vec<Block<'ir>>,
}

/// A terminator that leaves its region, with its tensor operands. It does not hold them.
struct Exit<'ir> {
    op: Op<'ir>,
    tensors: Vec<Tensor<'ir>>,
}

/// Rewrites `bodies`, the isolated ops of `root` that have work for this pass.
pub fn run<'ir>(root: Op<'ir>, b: &mut Builder<'ir>, bodies: &[Op<'ir>], layouts: Layouts<'ir>) -> Result {
    let symbols = || blocks_of(root).flat_map(Block::ops);
    let functions: Functions<'ir> = symbols().filter_map(Op::cast::<func::Func>).map(|it| (it.sym_name, it)).collect();
    let exposures = Exposures::of(b, bodies, &functions);
    let intent = Intent::of(bodies, &functions, &exposures);
    let conventions = Conventions::of(root, &functions, &intent, &layouts)?;
    let globals = Globals::define(root, b, &functions)?;
    let (module, mut constants) = (Module { layouts, conventions, exposures, intent, globals }, Constants::of(root));
    for &body in bodies {
        let mut walk = Walk {
            b,
            module: &module,
            constants: &mut constants,
            liveness: &Liveness::of(body, &module.exposures),
            storages: Storages::new(),
            tensors: FxHashMap::default(),
            held: Vec::new(),
            position: 0,
            windows: FxHashMap::default(),
            loans: Loans::default(),
            borrowers: FxHashSet::default(),
            scratch: FxHashMap::default(),
            targets: Vec::new(),
        };
        walk.function(body)?;
    }
    Ok(())
}

fn unsupported(op: Op<'_>) -> skewer_framework::Failed {
    op.error("has no lowering from tensors to buffers")
}

impl<'ir> Walk<'_, 'ir> {
    /// Rewrites a block whose arguments are defined, and gives its terminator unless that is a branch.
    fn block(&mut self, block: Block<'ir>, first: Option<Op<'ir>>) -> Result<Option<Exit<'ir>>> {
        let outer = std::mem::take(&mut self.loans);
        self.b.set_position(first.map_or(Position::End(block), Position::Before));
        self.liveness.unused(block).iter().for_each(|&value| self.retire(value));
        let (mut next, mut exit) = (first, None);
        while let Some(op) = next {
            next = op.next();
            self.b.before(op);
            self.position = self.liveness.position(op);
            self.call_in_loans(op);
            if op.is_terminator() {
                exit = self.terminator(op)?;
                continue;
            }
            self.holding(|walk| {
                walk.hold_operands(op);
                walk.rewrite(op)?;
                walk.b.before(op).set_position(next.map_or(Position::End(block), Position::Before));
                walk.retire_after(op);
                Ok(())
            })?;
        }
        self.loans = outer;
        Ok(exit)
    }

    fn hold_operands(&mut self, op: Op<'ir>) -> Vec<Tensor<'ir>> {
        let operands = liveness::operands(op, &self.module.exposures);
        let tensors = operands.into_iter().map(|operand| self.hold(self.tensor(operand))).collect();
        self.liveness.deaths(op).into_iter().flat_map(|it| &it.operands).for_each(|&value| self.retire(value));
        tensors
    }

    fn retire_after(&mut self, op: Op<'ir>) {
        self.liveness.deaths(op).into_iter().flat_map(|it| &it.after).for_each(|&value| self.retire(value));
    }

    fn terminator(&mut self, op: Op<'ir>) -> Result<Option<Exit<'ir>>> {
        if op.regions().len() > 0 && !flow::is_wrapper(op) {
            if self.liveness.deaths(op).is_some() {
                return Err(unsupported(op));
            }
            self.opaque(op)?;
            self.b.before(op);
        }
        let outer = std::mem::take(&mut self.held);
        let tensors = self.hold_operands(op);
        self.retire_after(op);
        // Each way on takes up the operands again, and frees what it does not pass on.
        for storage in std::mem::replace(&mut self.held, outer) {
            self.storages.release(storage);
        }
        if op.successors().len() > 0 {
            return self.branch(op).map(|()| None);
        }
        Ok(Some(Exit { op, tensors }))
    }

    fn rewrite(&mut self, op: Op<'ir>) -> Result {
        let has_tensors = op.operands().chain(op.results()).any(is_tensor);
        if !has_tensors && op.regions().len() == 0 && !matches!(op.dialect(), "bufferization" | "linalg") {
            return Ok(());
        }
        if op.dialect() == "builtin" && self.call_kernel(op).is_some() {
            return Ok(());
        }
        match_op!(op {
            linalg::Structured as it => self.structured(&it)?,
            linalg::Counter as _ => return Ok(()),
            arith::Constant as it => self.constant(it),
            ops::Empty as it => self.uniform(it.out, &it.sizes, None),
            ops::Splat as it => self.uniform(it.out, &it.sizes, Some(it.value)),
            ops::FromElements as it => self.list_elements(&it),
            ops::Dim as it => self.dim(it),
            ops::Rank as it => self.rank(it),
            ops::Extract as it => self.extract(&it),
            ops::Insert as it => self.insert(&it),
            ops::ExtractSlice as it => self.extract_slice(&it),
            ops::InsertSlice as it => self.insert_slice(&it),
            ops::Cast as it => self.cast(it),
            ops::ExpandShape as it => self.expand_shape(&it)?,
            ops::CollapseShape as it => self.collapse_shape(&it)?,
            ops::Reshape as it => self.reshape(it),
            bufferization::AllocTensor as it => self.alloc_tensor(&it),
            bufferization::ToTensor as it => self.read_buffer(it)?,
            bufferization::ToBuffer as it => self.show_buffer(it)?,
            bufferization::MaterializeInDestination as it => self.materialize(it),
            bufferization::CloneBuffer as it => self.clone_buffer(it)?,
            bufferization::Dealloc as it => memrefs::dealloc(self.b, &it),
            ml_program::GlobalLoad as it => self.load_global(op, it.global.0, it.out)?,
            ml_program::GlobalLoadConst as it => self.load_global(op, it.global.0, it.out)?,
            ml_program::GlobalStore as it => self.store_global(it)?,
            func::Call as it => self.call(op, Some(it.callee.0))?,
            func::CallIndirect as _ => self.call(op, None)?,
            scf::Forall as it => self.forall(&it)?,
            scf::For as _ => return self.counted_loop(op),
            affine::For as _ => return self.counted_loop(op),
            scf::While as it => return self.while_loop(&it),
            vector::Mask as it => return self.masked(&it),
            else => return match () {
                () if flow::runs_one_region(op) => self.alternatives(op),
                () if elements::accesses_vector(op) => self.access_vector(op),
                () if has_tensors || op.dialect() == "linalg" => Err(unsupported(op)),
                () => self.opaque(op),
            },
        });
        self.b.erase(op);
        Ok(())
    }

    /// Rewrites the regions of an op that passes no tensors. They may run any number of times, on any threads.
    fn opaque(&mut self, op: Op<'ir>) -> Result {
        if op.is_isolated() { Ok(()) } else { self.regions_without_tensors(op) }
    }

    fn regions_without_tensors(&mut self, op: Op<'ir>) -> Result {
        for region in op.regions() {
            if region.entry().is_some_and(|entry| entry.arguments().any(is_tensor)) {
                return Err(unsupported(op));
            }
            if let Some(exit) = self.region(region, |_| {})?.iter().find(|exit| !exit.tensors.is_empty()) {
                return Err(unsupported(exit.op));
            }
        }
        Ok(())
    }
}
