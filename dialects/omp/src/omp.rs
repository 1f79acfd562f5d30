//! Views of upstream's `omp` ops. Fields keep upstream's names, as its documentation explains them.

pub use ops::*;

pub use crate::clauses::*;

#[skewer_framework::views(name = "omp")]
mod ops {
    use crate::clauses::*;

    /// Runs its region on every thread of a new team. The region's arguments are the private copies and then the
    /// partial results of the reductions, here and in the other constructs.
    #[op]
    pub struct Parallel<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub if_expr: Option<Operand<'ir>>,
        pub num_threads: Option<Operand<'ir>>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub proc_bind_kind: Option<ProcBind>,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub body: Region<'ir>,
    }

    /// Runs its region once for each team of a league.
    #[op]
    pub struct Teams<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub if_expr: Option<Operand<'ir>>,
        pub num_teams_lower: Option<Operand<'ir>>,
        pub num_teams_upper: Option<Operand<'ir>>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub thread_limit: Option<Operand<'ir>>,
        pub body: Region<'ir>,
    }

    /// Ends the region of a construct.
    #[op]
    pub struct Terminator<'ir> {}

    /// Ends an iteration, or a region of a declaration with its results.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// The loops of a loop construct. `bounds` holds the lower bounds, the upper bounds and then the steps.
    #[op]
    pub struct LoopNest<'ir> {
        pub bounds: Operands<'ir>,
        pub collapse_num_loops: Option<u64>,
        pub loop_inclusive: bool,
        pub tile_sizes: Option<Attr<'ir>>,
        pub body: Region<'ir>,
    }

    /// Deals the iterations of the nest in it out to the threads of the team.
    #[op]
    pub struct Wsloop<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub linear_vars: Operands<'ir>,
        pub linear_step_vars: Operands<'ir>,
        pub linear_var_types: List<'ir>,
        pub nowait: bool,
        pub ordered: Option<u64>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub schedule_kind: Option<ScheduleKind>,
        pub schedule_chunk: Option<Operand<'ir>>,
        pub schedule_mod: Option<ScheduleModifier>,
        pub body: Region<'ir>,
    }

    /// Lets the iterations of the nest in it run in the lanes of vectors.
    #[op]
    pub struct Simd<'ir> {
        pub aligned_vars: Operands<'ir>,
        pub if_expr: Option<Operand<'ir>>,
        pub linear_vars: Operands<'ir>,
        pub linear_step_vars: Operands<'ir>,
        pub linear_var_types: List<'ir>,
        pub nontemporal_vars: Operands<'ir>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub safelen: Option<u64>,
        pub body: Region<'ir>,
    }

    /// Deals the iterations of the nest in it out to the teams of the league.
    #[op]
    pub struct Distribute<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub dist_schedule_chunk_size: Option<Operand<'ir>>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub body: Region<'ir>,
    }

    /// Deals the iterations of the nest in it out to new tasks. The `in_reduction` arguments come first.
    #[op]
    pub struct Taskloop<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub final_expr: Option<Operand<'ir>>,
        pub grainsize_mod: Option<Attr<'ir>>,
        pub grainsize: Option<Operand<'ir>>,
        pub if_expr: Option<Operand<'ir>>,
        pub in_reduction_vars: Operands<'ir>,
        pub in_reduction_byref: Flags<'ir>,
        pub in_reduction_syms: List<'ir>,
        pub mergeable: bool,
        pub nogroup: bool,
        pub num_tasks_mod: Option<Attr<'ir>>,
        pub num_tasks: Option<Operand<'ir>>,
        pub priority: Option<Operand<'ir>>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub untied: bool,
        pub body: Region<'ir>,
    }

    /// Lets the iterations of the nest in it run in any order.
    #[op(name = "loop")]
    pub struct GenericLoop<'ir> {
        pub bind_kind: Option<Binding>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub body: Region<'ir>,
    }

    /// Deals the sections in it out to the threads of the team.
    #[op]
    pub struct Sections<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub nowait: bool,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub reduction_mod: Option<ReductionModifier>,
        pub reduction_vars: Operands<'ir>,
        pub reduction_byref: Flags<'ir>,
        pub reduction_syms: List<'ir>,
        pub body: Region<'ir>,
    }

    /// One of the `sections`; it repeats their arguments.
    #[op]
    pub struct Section<'ir> {
        pub body: Region<'ir>,
    }

    /// Runs its region on one thread of the team.
    #[op]
    pub struct Single<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub copyprivate_vars: Operands<'ir>,
        pub copyprivate_syms: List<'ir>,
        pub nowait: bool,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub body: Region<'ir>,
    }

    /// Runs its region on thread 0.
    #[op]
    pub struct Master<'ir> {
        pub body: Region<'ir>,
    }

    /// Runs its region on one chosen thread, by default thread 0.
    #[op]
    pub struct Masked<'ir> {
        pub filtered_thread_id: Option<Operand<'ir>>,
        pub body: Region<'ir>,
    }

    /// Runs its region on one thread at a time.
    #[op]
    pub struct Critical<'ir> {
        pub name: Option<Symbol<'ir>>,
        pub body: Region<'ir>,
    }

    /// The name of a `critical`.
    #[op(name = "critical.declare")]
    pub struct CriticalDeclare<'ir> {
        pub sym_name: &'ir str,
    }

    /// Waits for the whole team.
    #[op]
    pub struct Barrier<'ir> {}

    /// Orders the memory accesses around it.
    #[op]
    pub struct Flush<'ir> {
        pub variables: Operands<'ir>,
    }

    /// Waits for earlier iterations, or says that this one is ready.
    #[op]
    pub struct Ordered<'ir> {
        pub doacross_depend_type: Option<Doacross>,
        pub doacross_num_loops: Option<u64>,
        pub doacross_depend_vars: Operands<'ir>,
    }

    /// Runs its region in the order of the iterations.
    #[op(name = "ordered.region")]
    pub struct OrderedRegion<'ir> {
        pub par_level_simd: bool,
        pub body: Region<'ir>,
    }

    /// Runs its region now or later, on any thread of the team. The `in_reduction` arguments come first.
    #[op]
    pub struct Task<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub depend_kinds: List<'ir>,
        pub depend_vars: Operands<'ir>,
        pub final_expr: Option<Operand<'ir>>,
        pub if_expr: Option<Operand<'ir>>,
        pub in_reduction_vars: Operands<'ir>,
        pub in_reduction_byref: Flags<'ir>,
        pub in_reduction_syms: List<'ir>,
        pub mergeable: bool,
        pub priority: Option<Operand<'ir>>,
        pub private_vars: Operands<'ir>,
        pub private_syms: List<'ir>,
        pub private_needs_barrier: bool,
        pub untied: bool,
        pub event_handle: Option<Operand<'ir>>,
        pub body: Region<'ir>,
    }

    /// Runs its region and waits for every task that was made in it.
    #[op]
    pub struct Taskgroup<'ir> {
        pub allocate_vars: Operands<'ir>,
        pub allocator_vars: Operands<'ir>,
        pub task_reduction_vars: Operands<'ir>,
        pub task_reduction_byref: Flags<'ir>,
        pub task_reduction_syms: List<'ir>,
        pub body: Region<'ir>,
    }

    /// Waits for the children of the current task.
    #[op]
    pub struct Taskwait<'ir> {
        pub depend_kinds: List<'ir>,
        pub depend_vars: Operands<'ir>,
        pub nowait: bool,
    }

    /// Lets another task run.
    #[op]
    pub struct Taskyield<'ir> {}

    /// Cancels the innermost region of a kind.
    #[op]
    pub struct Cancel<'ir> {
        pub cancel_directive: Cancelled,
        pub if_expr: Option<Operand<'ir>>,
    }

    /// Leaves the innermost region of a kind if that was cancelled.
    #[op]
    pub struct CancellationPoint<'ir> {
        pub cancel_directive: Cancelled,
    }

    /// Reads `source` atomically and stores the value to `target`.
    #[op(name = "atomic.read")]
    pub struct AtomicRead<'ir> {
        pub source: Operand<'ir>,
        pub target: Operand<'ir>,
        pub element_type: Type<'ir>,
        pub memory_order: Option<MemoryOrder>,
    }

    /// Writes atomically.
    #[op(name = "atomic.write")]
    pub struct AtomicWrite<'ir> {
        pub target: Operand<'ir>,
        pub value: Operand<'ir>,
        pub memory_order: Option<MemoryOrder>,
    }

    /// Atomically replaces a value with what the region makes of it.
    #[op(name = "atomic.update")]
    pub struct AtomicUpdate<'ir> {
        pub target: Operand<'ir>,
        pub memory_order: Option<MemoryOrder>,
        pub body: Region<'ir>,
    }

    /// Does the two atomic ops in it as one.
    #[op(name = "atomic.capture")]
    pub struct AtomicCapture<'ir> {
        pub memory_order: Option<MemoryOrder>,
        pub body: Region<'ir>,
    }

    /// The address of this thread's copy of a global.
    #[op]
    pub struct Threadprivate<'ir> {
        pub global: Operand<'ir>,
        pub address: Output<'ir>,
    }

    /// How a private copy is made and disposed of. Any region may be empty.
    #[op]
    pub struct Private<'ir> {
        pub sym_name: &'ir str,
        #[name = "type"]
        pub ty: Type<'ir>,
        pub data_sharing_type: Privacy,
        pub init: Region<'ir>,
        pub copy: Region<'ir>,
        pub dealloc: Region<'ir>,
    }

    /// How partial results start and are combined. Only `init` and `combiner` must have blocks.
    #[op]
    pub struct DeclareReduction<'ir> {
        pub sym_name: &'ir str,
        #[name = "type"]
        pub ty: Type<'ir>,
        pub alloc: Region<'ir>,
        pub init: Region<'ir>,
        pub combiner: Region<'ir>,
        pub atomic: Region<'ir>,
        pub cleanup: Region<'ir>,
        pub data_pointer: Region<'ir>,
    }

    /// A name for a `canonical_loop`.
    #[op]
    pub struct NewCli<'ir> {
        pub handle: Output<'ir>,
    }

    /// Counts from 0 while below an unsigned `count`.
    #[op]
    pub struct CanonicalLoop<'ir> {
        pub count: Operand<'ir>,
        pub handle: Option<Operand<'ir>>,
        pub body: Region<'ir>,
    }

    /// Asks for a `canonical_loop` to be unrolled.
    #[op]
    pub struct UnrollHeuristic<'ir> {
        pub handle: Operand<'ir>,
    }

    /// Asks for a nest of `canonical_loop`s to be tiled.
    #[op]
    pub struct Tile<'ir> {
        pub generated: Operands<'ir>,
        pub applied: Operands<'ir>,
        pub sizes: Operands<'ir>,
    }
}

impl<'ir> LoopNest<'ir> {
    /// The lower bound, upper bound and step of each loop, outermost first.
    pub fn ranges(&self) -> impl Iterator<Item = [skewer_framework::Value<'ir>; 3]> {
        let depth = self.bounds.len() / 3;
        (0..depth).map(move |level| [0, 1, 2].map(|part| self.bounds[part * depth + level]))
    }
}
