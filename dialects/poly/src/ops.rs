//! The declarations of the dialect.

/// Loop nests in the polyhedral model: what runs, what it touches, and in which order.
///
/// Sets and schedules are strings in isl's notation, where the nest's parameters are `p0`, `p1` and so on. In an
/// affine map the dimensions are the coordinates of the statement around it, and the symbols are the parameters.
#[skewer_framework::dialect]
pub mod poly {
    /// A loop nest in two forms.
    ///
    /// The statements run in the order of `schedule` if no two of their arrays overlap and the parameters lie within
    /// 2^31 of zero. Otherwise `original` runs.
    #[op(
        no_terminator,
        syntax = "`(` $parameters `)` (`->` type($results)^)? $statements `schedule` $schedule `original` $original"
    )]
    pub struct Nest<'ir> {
        pub parameters: Operands<'ir, Index>,
        /// Asks `poly-schedule` to choose the order. A schedule that differs from the original order is kept anyway.
        pub automatic: bool,
        /// The most lanes that the automatic schedule may give a vector, from OpenMP's `safelen`.
        pub most_lanes: Option<u32>,
        pub results: Outputs<'ir>,
        /// Temporaries, statements, and a `yield` of the temporaries that hold the results.
        pub statements: Region<'ir>,
        /// One schedule node, or none.
        pub schedule: Region<'ir>,
        /// The loops as they were written, and a `yield` of the results.
        pub original: Region<'ir>,
    }

    /// Ends a region of a nest.
    #[op(returns, syntax = "($values^ `:` type($values))?")]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// An array that lives as long as the nest runs. It holds scalars that pass from one statement to another.
    #[op(allocates, syntax = "$extents `:` type($array)")]
    pub struct Temporary<'ir> {
        pub extents: AffineMap<'ir>,
        pub array: Output<'ir, MemRef>,
    }

    /// Runs its body once for each point of `domain`, whose tuple names it.
    #[op(no_terminator, syntax = "$domain `at` $position $body")]
    pub struct Statement<'ir> {
        pub domain: &'ir str,
        /// Its place in the original order: among its siblings at the top, and then in each loop around it.
        pub position: Vec<i64>,
        pub body: Region<'ir>,
    }

    /// Reads an element.
    #[op(reads, syntax = "$array `at` $subscripts `:` type($array)")]
    pub struct Load<'ir> {
        pub array: Operand<'ir, MemRef>,
        pub subscripts: AffineMap<'ir>,
        #[like(array, Type::element)]
        pub value: Output<'ir>,
    }

    /// Writes an element.
    #[op(writes, syntax = "$value `,` $array `at` $subscripts `:` type($array)")]
    pub struct Store<'ir> {
        #[like(array, Type::element)]
        pub value: Operand<'ir>,
        pub array: Operand<'ir, MemRef>,
        pub subscripts: AffineMap<'ir>,
    }

    /// An affine function of the statement's coordinates, as a value.
    #[op(effectless, syntax = "$function")]
    pub struct Apply<'ir> {
        pub function: AffineMap<'ir>,
        #[implied]
        pub value: Output<'ir, Index>,
    }

    /// Loops: one for each member, outermost first. The members' attributes have one entry each, or are absent.
    #[op(no_terminator, syntax = "$members $child")]
    pub struct Band<'ir> {
        /// Each an affine function for every statement, such as `{ S0[i, j] -> [(i + j)] }`.
        pub members: Vec<Attr<'ir>>,
        /// No dependence goes backward in any member.
        pub permutable: bool,
        /// 1 for a member whose loop carries no dependence.
        pub coincident: Option<Vec<i64>>,
        /// How to split each loop: `default`, `atomic`, `separate` or `unroll`.
        pub loop_types: Option<Vec<Attr<'ir>>>,
        /// The values of the outer members and of these that get loops of their own.
        pub isolate: Option<&'ir str>,
        pub isolated_loop_types: Option<Vec<Attr<'ir>>>,
        pub child: Region<'ir>,
    }

    /// How the tiles of a `tile` run.
    #[keywords]
    pub enum Tiling {
        /// One after the other.
        Serial,
        /// On threads, along the leading members. Tiles may shrink so that the threads get equal shares.
        Parallel,
        /// On threads, along the first two members: a tile waits for its neighbour before it in each.
        Wavefront,
        /// On threads, in pieces of the one member, if the child only folds values into one element and may regroup them.
        Reduction,
        /// As straight-line code, with what is reused held in registers. The last member is not cut.
        Registers,
    }

    /// Cuts the space of `members` into boxes, and runs its child on each. No dependence may go backward in a member.
    #[op(no_terminator, syntax = "$tiling $members `by` $sizes $child")]
    pub struct Tile<'ir> {
        pub tiling: Tiling,
        pub members: Vec<Attr<'ir>>,
        /// The largest extent of a box along each member; 0 sets no limit.
        pub sizes: Vec<i64>,
        /// For `parallel`, how many members lead. No dependence may move along them.
        pub parallel: Option<u32>,
        /// For threads, the work below which one thread runs the child whole. An instance counts its statement's ops.
        pub threshold: Option<u64>,
        /// For each member, a number that the extent of every box but the last is a multiple of, and none is below.
        pub grains: Option<Vec<i64>>,
        /// For `registers`, 1 for each member whose operands are read where they are, and not from a packed copy.
        pub in_place: Option<Vec<i64>>,
        pub child: Region<'ir>,
    }

    /// Runs the loop of its child, a band of one coincident member, `lanes` iterations at a time.
    #[op(no_terminator, syntax = "$lanes $child")]
    pub struct Vectorize<'ir> {
        pub lanes: u32,
        pub child: Region<'ir>,
    }

    /// Runs one of its `filter`s, which each hold all instances. A number past the last one stands for the last.
    #[op(no_terminator, syntax = "$number $filters")]
    pub struct Versions<'ir> {
        pub number: Operand<'ir, Index>,
        pub filters: Region<'ir>,
    }

    /// The root of a schedule that is used only if `condition` holds. Otherwise the nest's `original` runs.
    #[op(no_terminator, syntax = "$condition `:` type($condition) $child")]
    pub struct When<'ir> {
        pub condition: Operand<'ir>,
        pub child: Region<'ir>,
    }

    /// What the planner found out about threads.
    #[keywords]
    pub enum Parallelism {
        /// They were not allowed, or an outer loop has them.
        Unwanted,
        /// No dependence is in the way.
        Possible,
        /// Every loop carries a dependence.
        Blocked,
    }

    /// Marks the loops that were planned together. Each gets one remark, on what was written for it.
    #[op(no_terminator, syntax = "$statement $parallelism $child")]
    pub struct Group<'ir> {
        /// The statement with the most work.
        pub statement: &'ir str,
        pub parallelism: Parallelism,
        /// If blocked, the names of the source and the sink of a dependence that is in the way.
        pub obstacle: Option<Vec<Attr<'ir>>>,
        /// The number, from 0, of an access of the statement that is to read from a transposed copy of its matrix.
        pub transposed: Option<u32>,
        pub child: Region<'ir>,
    }

    /// Whether branches have an order.
    #[keywords]
    pub enum Order {
        /// Runs its `filter`s one after the other.
        Sequence,
        /// Runs its `filter`s in any order.
        Set,
    }

    /// Divides the instances among the `filter`s that it holds.
    #[op(no_terminator, syntax = "$filters")]
    pub struct Branches<'ir> {
        #[mnemonic]
        pub order: Order,
        pub filters: Region<'ir>,
    }

    /// The schedule nodes that consist of one string.
    #[keywords]
    pub enum NodeKind {
        /// Keeps only the instances in a set.
        Filter,
        /// States what is known of the parameters and the outer members.
        Context,
        /// Names its subtree.
        Mark,
        /// Adds instances, as a function of the outer members.
        Extension,
    }

    /// A schedule node that consists of one string.
    #[op(no_terminator, syntax = "$text $child")]
    pub struct Node<'ir> {
        #[mnemonic]
        pub kind: NodeKind,
        pub text: &'ir str,
        pub child: Region<'ir>,
    }
}
