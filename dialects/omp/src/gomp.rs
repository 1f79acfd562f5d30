//! The declarations of the `gomp` dialect.

pub use ops::*;

/// OpenMP after outlining: each op has the GOMP runtime run a private `func.func`, which serves that op alone.
///
/// The function's last arguments are the op's `captures`. It has no results.
#[skewer_framework::dialect(name = "gomp")]
mod ops {
    /// Allows `!llvm.ptr`.
    pub struct Address;

    impl Constraint for Address {
        const IS_SINGLE: bool = true;

        fn allows(ty: Type<'_>) -> bool {
            Self::only(ty.context()) == Some(ty)
        }

        fn describe() -> String {
            "!llvm.ptr".into()
        }

        fn only(context: Context<'_>) -> Option<Type<'_>> {
            context.llvm_type(&skewer_framework::LlvmType::Pointer)
        }
    }

    /// What becomes of the values that a region uses and no clause names.
    #[keywords]
    pub enum Sharing {
        /// The region uses the originals.
        Shared,
        /// Each thread or task gets new memory, with no value in it.
        Private,
        /// Each thread or task gets a copy.
        Firstprivate,
        /// Each is an error.
        None,
    }

    /// OpenMP's `default` clause. It goes on an `omp.parallel`, `teams`, `task` or `taskloop`, as `gomp.default`.
    #[attr_def(name = "default")]
    pub struct DefaultSharing {
        pub sharing: Sharing,
    }

    /// OpenMP's `shared` clause: the innermost region around it that has a `gomp.default` shares these values.
    #[op(syntax = "$values `:` type($values)")]
    pub struct Shared<'ir> {
        pub values: Operands<'ir>,
    }

    impl Verify for Shared<'_> {
        fn verify(&self) -> Result<(), String> {
            if self.values.is_empty() { Err("must name a value".into()) } else { Ok(()) }
        }
    }

    /// Where the threads of a team are placed.
    #[keywords]
    pub enum Placement {
        Primary,
        Close,
        Spread,
    }

    /// Runs `body` on each thread of a new team, and waits. With 0 `threads`, the runtime chooses.
    #[op(syntax = "$body `threads` $threads (`captures` $captures^ `:` type($captures))?")]
    pub struct Parallel<'ir> {
        pub body: Symbol<'ir>,
        pub placement: Option<Placement>,
        pub threads: Operand<'ir, IntOf<32>>,
        pub captures: Operands<'ir>,
    }

    /// Runs `body` on each thread of a team from the nests' runtime, and waits. Without `wants_team`, the team is the
    /// caller alone. The first argument of `body` is the `!llvm.ptr` by which that runtime knows the thread.
    #[op(syntax = "$body `if` $wants_team (`captures` $captures^ `:` type($captures))?")]
    pub struct Nest<'ir> {
        pub body: Symbol<'ir>,
        pub wants_team: Operand<'ir, Bool>,
        pub captures: Operands<'ir>,
    }

    /// The schedules that a team can start with, named as the runtime's entry points are.
    #[keywords]
    pub enum Schedule {
        Dynamic,
        Guided,
        Runtime,
        NonmonotonicDynamic,
        NonmonotonicGuided,
        NonmonotonicRuntime,
        MaybeNonmonotonicRuntime,
    }

    /// As `parallel`, with a loop over `0..count` already begun: `body` asks only for its next chunks.
    #[op(
        syntax = "$body `threads` $threads $schedule `count` $count `chunk` $chunk (`captures` $captures^ `:` type($captures))?"
    )]
    pub struct ParallelLoop<'ir> {
        pub body: Symbol<'ir>,
        pub placement: Option<Placement>,
        pub schedule: Schedule,
        pub threads: Operand<'ir, IntOf<32>>,
        pub count: Operand<'ir, Index>,
        /// A schedule that is chosen at run time brings its own.
        pub chunk: Operand<'ir, Index>,
        pub captures: Operands<'ir>,
    }

    /// As `parallel`, with `count` sections already begun: `body` asks only for its next section.
    #[op(syntax = "$body `threads` $threads `count` $count (`captures` $captures^ `:` type($captures))?")]
    pub struct ParallelSections<'ir> {
        pub body: Symbol<'ir>,
        pub placement: Option<Placement>,
        pub count: u32,
        pub threads: Operand<'ir, IntOf<32>>,
        pub captures: Operands<'ir>,
    }

    /// Runs `body` once for each team of a league, and waits. Where a number is 0, the runtime chooses.
    #[op(syntax = "$body `teams` $teams `thread_limit` $thread_limit (`captures` $captures^ `:` type($captures))?")]
    pub struct Teams<'ir> {
        pub body: Symbol<'ir>,
        pub teams: Operand<'ir, IntOf<32>>,
        pub thread_limit: Operand<'ir, IntOf<32>>,
        pub captures: Operands<'ir>,
    }

    /// Makes a task that runs `body`.
    ///
    /// With a `setup`, the task owns memory of the type `storage`. `setup` gets its address and `setup_captures` when
    /// the task is made, and `body` gets its address before `captures`.
    #[op(
        syntax = "$body `if` $deferrable `final` $is_final `priority` $priority (`depend` $dependences^)? (`detach` $event^)? (`captures` $captures^ `:` type($captures))? (`setup_captures` $setup_captures^ `:` type($setup_captures))?"
    )]
    pub struct Task<'ir> {
        pub body: Symbol<'ir>,
        pub setup: Option<Symbol<'ir>>,
        pub storage: Option<Type<'ir>>,
        pub deferrable: Operand<'ir, Bool>,
        pub is_final: Operand<'ir, Bool>,
        pub priority: Operand<'ir, IntOf<32>>,
        /// The runtime's array of dependences.
        pub dependences: Option<Operand<'ir, Address>>,
        /// Where the runtime stores the event that completes the task.
        pub event: Option<Operand<'ir, Address>>,
        pub captures: Operands<'ir>,
        pub setup_captures: Operands<'ir>,
    }

    impl Verify for Task<'_> {
        fn verify(&self) -> Result<(), String> {
            verify_setup(self.setup, self.storage, &self.setup_captures)
        }
    }

    /// What the `amount` of a `taskloop` counts.
    #[keywords]
    pub enum Division {
        /// Tasks; for 0, the runtime chooses.
        Tasks,
        /// The fewest iterations of a task.
        Grainsize,
        /// The iterations of every task but the last.
        StrictGrainsize,
    }

    /// Divides `0..count` among new tasks, which are made as by `task`, and does not wait for them. The first two
    /// arguments of `body` are the bounds of its part.
    #[op(
        syntax = "$body `count` $count $division $amount `if` $deferrable `final` $is_final `priority` $priority (`captures` $captures^ `:` type($captures))? (`setup_captures` $setup_captures^ `:` type($setup_captures))?"
    )]
    pub struct Taskloop<'ir> {
        pub body: Symbol<'ir>,
        pub setup: Option<Symbol<'ir>>,
        pub storage: Option<Type<'ir>>,
        pub division: Division,
        pub count: Operand<'ir, Index>,
        pub amount: Operand<'ir, Index>,
        pub deferrable: Operand<'ir, Bool>,
        pub is_final: Operand<'ir, Bool>,
        pub priority: Operand<'ir, IntOf<32>>,
        pub captures: Operands<'ir>,
        pub setup_captures: Operands<'ir>,
    }

    impl Verify for Taskloop<'_> {
        fn verify(&self) -> Result<(), String> {
            verify_setup(self.setup, self.storage, &self.setup_captures)
        }
    }

    fn verify_setup(
        setup: Option<Symbol<'_>>,
        storage: Option<Type<'_>>,
        captures: &[Value<'_>],
    ) -> Result<(), String> {
        match (setup, storage) {
            (Some(_), None) | (None, Some(_)) => Err("must have both 'setup' and 'storage', or neither".into()),
            (None, None) if !captures.is_empty() => Err("has 'setup_captures' but no 'setup'".into()),
            _ => Ok(()),
        }
    }
}

/// The name under which a region carries its [`DefaultSharing`].
pub const DEFAULT_ATTRIBUTE: &str = "gomp.default";
