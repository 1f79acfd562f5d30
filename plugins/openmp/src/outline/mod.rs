//! The second walk: lowers each construct of the tree, outermost first.
//!
//! A construct moves its body into the code that it becomes, so the ops of the constructs in it stay valid.

mod atomic;
mod cancel;
mod canonical;
mod capture;
mod defaults;
mod doacross;
mod flatten;
mod league;
mod linear;
mod loops;
mod nests;
mod privates;
mod reductions;
mod regions;
mod schedule;
mod sections;
mod synchronize;
mod task_reductions;
mod tasks;
mod threadprivate;

pub use capture::free_values;

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Builder, Ir, Op, TypedOp, Value};
use skewer_omp::{gomp, omp};
use skewer_upstream::scf;

use crate::clauses::DataClauses;
use crate::emit::Emitter;
use crate::scan::{Kind, Tree, is_declaration};
use crate::{Result, holds, lower_affine, parallel_loops};

pub fn run(ir: &mut Ir<'_>, describe: bool) -> Result {
    ir.edit(|module, builder| {
        // A thread may have to jump out of an affine loop, which only a loop of blocks allows.
        let cancels = |op: Op<'_>| op.is::<omp::Cancel>() || op.is::<omp::CancellationPoint>();
        let e = &Emitter::new(module, builder)?;
        for function in module.region(0).block().ops().filter(|&function| holds(function, &cancels)) {
            lower_affine::all_in(e, function)?;
        }
        let tree = Tree::of(module)?;
        if describe {
            tree.describe();
        }
        let lowering = Lowering::new(e, &tree, defaults::apply(e, &tree, module)?);
        threadprivate::lower_all(e, module)?;
        canonical::lower_all(e, module)?;
        for number in (0..tree.constructs.len()).filter(|&number| !tree.constructs[number].is_part) {
            lowering.lower(number)?;
        }
        lowering.connect_exits()?;
        lowering.defaults.values().for_each(|implied| e.erase(implied.originals));
        module.region(0).block().ops().filter(|&op| is_declaration(op)).for_each(|op| e.erase(op));
        Ok(())
    })
}

/// Lowers just the loops that have a `simd`, where that can be done before the regions around them are outlined.
pub fn expand_simd<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) -> Result {
    let tree = Tree::of(module)?;
    let e = &Emitter::new(module, builder)?;
    Lowering { is_early: true, ..Lowering::new(e, &tree, FxHashMap::default()) }.expand_simd()
}

struct Lowering<'run, 'builder, 'ir> {
    e: &'run Emitter<'builder, 'ir>,
    tree: &'run Tree<'ir>,
    /// The copies that the `gomp.default` of a construct asks for.
    defaults: FxHashMap<Op<'ir>, defaults::Implied<'ir>>,
    /// The loops and sections that the runtime begins along with their team.
    begun: RefCell<FxHashSet<Op<'ir>>>,
    /// The block that ends each cancellable construct, by its number.
    exits: RefCell<FxHashMap<usize, Block<'ir>>>,
    /// Branches whose arm must end in a jump to such a block.
    jumps: RefCell<Vec<(scf::If<'ir>, Block<'ir>)>>,
    /// The nest of each loop with `ordered(N)`, by its number, and whether its team has several threads.
    doacross: RefCell<FxHashMap<usize, (loops::Nest<'ir>, Value<'ir>)>>,
    /// The construct that each variable for a partial result belongs to.
    partial_results: RefCell<FxHashMap<Value<'ir>, usize>>,
    /// The member of each region that runs on the nests' runtime, by its number.
    members: RefCell<FxHashMap<usize, Value<'ir>>>,
    function_count: Cell<usize>,
    /// Whether the regions around stay `omp` ops for now.
    is_early: bool,
}

impl<'run, 'builder, 'ir> Lowering<'run, 'builder, 'ir> {
    fn new(
        e: &'run Emitter<'builder, 'ir>,
        tree: &'run Tree<'ir>,
        defaults: FxHashMap<Op<'ir>, defaults::Implied<'ir>>,
    ) -> Self {
        let (begun, exits, jumps, doacross, partial_results, members, function_count) = Default::default();
        Self {
            e,
            tree,
            defaults,
            begun,
            exits,
            jumps,
            doacross,
            partial_results,
            members,
            function_count,
            is_early: false,
        }
    }

    fn op(&self, number: usize) -> Op<'ir> {
        self.tree.constructs[number].op
    }

    fn kind(&self, number: usize) -> Kind {
        self.tree.constructs[number].kind
    }

    /// The construct as it is now: outlining changes its operands.
    fn view<T: TypedOp<'ir>>(&self, number: usize) -> T {
        self.op(number).cast().expect("the scan saw an op of this kind")
    }

    fn lower(&self, number: usize) -> Result {
        self.e.before(self.op(number));
        match self.kind(number) {
            Kind::Parallel if self.is_nest(number) => self.nest(number),
            Kind::Parallel => self.parallel(number),
            Kind::Teams => self.teams(number),
            Kind::Loop | Kind::Simd | Kind::Distribute | Kind::Taskloop | Kind::ThreadLoop => {
                self.loop_construct(number)
            }
            Kind::Sections => self.sections(number),
            Kind::Section => Err(self.op(number).error("must stand directly in an 'omp.sections'")),
            Kind::Single => self.single(number),
            Kind::Masked => self.masked(number),
            Kind::Critical => self.critical(number),
            Kind::OrderedRegion => self.ordered_region(number),
            Kind::Ordered => self.doacross_point(number),
            Kind::Task => self.task(number),
            Kind::Taskgroup => self.taskgroup(number),
            Kind::Taskwait => self.taskwait(number),
            Kind::Taskyield => self.e.runtime("GOMP_taskyield", &[]),
            Kind::Atomic => atomic::lower(self.e, self.op(number)),
            Kind::Barrier => self.barrier(number),
            Kind::Flush => self.flush(),
            Kind::Cancel(what) | Kind::CancellationPoint(what) => self.cancel(number, what),
        }?;
        self.e.erase(self.op(number));
        Ok(())
    }

    fn expand_simd(&self) -> Result {
        let early: Vec<usize> =
            (0..self.tree.constructs.len()).filter(|&number| self.can_expand_early(number)).collect();
        early.into_iter().try_for_each(|number| self.lower(number))
    }

    fn can_expand_early(&self, number: usize) -> bool {
        let (tree, op) = (self.tree, self.op(number));
        let wrappers: Vec<Kind> = tree.with_parts(number).map(|part| self.kind(part)).collect();
        if tree.constructs[number].is_part || !matches!(wrappers[..], [Kind::Simd] | [Kind::Loop, Kind::Simd]) {
            return false;
        }
        // Once it is calls, no pass could tell that an orphaned loop depends on the team of its caller.
        if wrappers[0] == Kind::Loop && !tree.constructs[number].nested {
            return false;
        }
        // These take their meaning from a construct that would be gone.
        let refers_outward = |inner: Op<'ir>| inner.is::<omp::OrderedRegion>() || inner.is::<gomp::Shared>();
        // Copies go in a frame, which the threads or tasks that run such a loop would have in common.
        let shares_frame =
            op.ancestors().any(|outer| outer.is::<omp::Taskloop>() || parallel_loops::is_parallel_loop(outer));
        let makes_copies = tree.with_parts(number).any(|part| DataClauses::of(self.op(part)).makes_copies());
        let has_default = op.ancestors().any(|outer| outer.attr(gomp::DEFAULT_ATTRIBUTE).is_some());
        !(holds(op, &refers_outward)
            || makes_copies && (shares_frame || has_default)
            || tree.cancellable_team(number).is_some())
    }
}
