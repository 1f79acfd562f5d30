//! What the compiler and the runtime agree on. A change of layout needs a new number in the entry points' names.

use core::sync::atomic::{AtomicU32, AtomicU64};

/// `(site, plan, record, body, size) -> Verdict`: runs the loop on a team, or does nothing.
pub const RUN: &str = "skewer_share1_run";
/// `(site) -> time`: zero unless `SKEWER_REPORT` is set, and then also marks the site as quiet.
pub const ENTER: &str = "skewer_report1_enter";
/// `(site, name, time, verdict)`: counts one run of a nest.
pub const LEAVE: &str = "skewer_report1_leave";

/// How deeply the loops of a plan may nest, the shared one included.
pub const MOST_DEPTH: usize = 8;
/// How many arrays a loop may write.
pub const MOST_ARRAYS: usize = 32;
/// How many variables may pass from one iteration to the next.
pub const MOST_CARRIED: usize = 16;
/// A loop with less work than this runs sooner alone. A load, a store and a multiplication count one each.
pub const LEAST_WORK: u64 = 120_000;
/// The bytes of a term of an ordered sum: which addition it is for, and two operands.
pub const TERM_BYTES: usize = 24;
/// Terms are added by one thread, so threads gain only if there is this much work for each.
pub const WORK_FOR_A_TERM: u64 = 32;
/// How the symbol of a function's [`Summary`] starts. Its signature and its name follow.
pub const SUMMARY: &str = "__skewer_summary1";
/// How many parameters a function with a summary may have.
pub const MOST_ARGUMENTS: usize = 64;
/// The most bytes of a local array whose size is not constant.
pub const MOST_STACK: i64 = 32 << 10;

/// What a step does. `a`, `b` and `c` are the values of earlier steps.
///
/// A value is the signed reading of an integer of `bits` bits, or 0 or 1 if that is one bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Code {
    /// `number`.
    Constant,
    /// Word `number` of the record. In a summary it is that argument, and from [`MOST_ARGUMENTS`] on an address.
    Key,
    /// Any value.
    Unknown,
    /// What memory holds at `a`.
    Load,
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a << b`.
    ShiftLeft,
    /// `a >> b`.
    ShiftRight,
    /// `a / b`.
    Divide,
    /// `a % b`.
    Remainder,
    /// `a & b`.
    And,
    /// `a | b`.
    Or,
    /// `a ^ b`.
    Xor,
    /// The low bits of `a`.
    Truncate,
    /// The unsigned reading of `a`, which has `number` bits.
    Unsigned,
    /// The integer part of the double whose bits are `a`.
    WholePart,
    /// `a == b`.
    Equal,
    /// `a < b`.
    Less,
    /// `a ? b : c`.
    Select,
    /// How often a variable that starts at `a` and grows by `c` passes a [`Test`] against `b`. `tag` is the test, and
    /// `number` is one if it is unsigned.
    Count,
    /// Whether a loop that runs `a` times is sure to reach each value of its counter.
    Runs,
    /// If `b`, runs the steps before step `c` for `a` times. Its value is the counter, and `tag` its depth. `number` is
    /// one if the iterations differ in ways that only running each would show.
    Loop,
    /// If `c`, reads `b` bytes at `a + number`. `tag` is the array, if that is written too.
    Read,
    /// The same for a write.
    Write,
    /// If `c`, counts in the bins of array `tag`, which start at `a` and have no known end.
    OpenBins,
    /// If `c`, does what only the serial loop may: it leaves early, or calls an unknown function.
    Leave,
    /// If `c`, does `number` units of work.
    Work,
    /// If `c`, takes `a` bytes of stack.
    Stack,
    /// If `c`, adds a term to an ordered sum.
    Term,
    /// Passes `a`, which points into array `tag`, to the next call. If `number` is not zero, it passes the address of
    /// a variable of so many bits that holds `a`.
    Argument,
    /// If `c`, calls the function at `b`, whose summary is at `a`, with the `number` steps before this. `tag` is the
    /// depth of the loop that it is in.
    Call,
}

/// The condition on which a counted loop goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
#[allow(missing_docs)]
pub enum Test {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Differs,
}

/// The `tag` of a read from an array that the loop does not write.
pub const NO_ARRAY: u16 = u16::MAX;
/// The `tag` of an argument that points into the caller's own stack frame.
pub const LOCAL: u16 = u16::MAX - 1;

/// What a function does, for the loops of other files that call it. The addresses that its steps use follow it.
///
/// In those steps, the `tag` of an access or an argument is the parameter that it points into.
#[repr(C)]
pub struct Summary {
    /// The definition that this is true of. The program may have been linked with another of that name.
    pub function: i64,
    /// The first step.
    pub steps: *const Step,
    /// The number of steps.
    pub length: u64,
    /// A bit for each parameter that must not point into a copy, since the function stores or compares the address.
    pub pinned: u64,
}

/// One step of a plan; see [`Code`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Step {
    pub code: Code,
    pub bits: u8,
    pub tag: u16,
    pub operands: [u32; 3],
    pub number: i64,
}

/// How threads use an array that the loop writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Role {
    /// Each iteration has its own elements.
    #[default]
    Shared,
    /// Each iteration writes what it reads, so each thread can have a copy.
    Private,
    /// Integers are only added to its elements, so each thread can count from zero.
    Bins,
}

/// An array that the loop writes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Array {
    /// How threads use it.
    pub role: Role,
    /// The bytes of one bin.
    pub width: u8,
}

/// How the values that a variable has after each piece of the loop make its final one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Fold {
    #[default]
    Last,
    Add,
    Xor,
    And,
    Or,
    Least,
    Greatest,
    LeastUnsigned,
    GreatestUnsigned,
    /// The last that is not the initial value.
    Changed,
    Choice32,
    Choice64,
    /// A float sum, whose terms the body adds in order afterwards.
    Ordered,
}

/// A variable that passes from one iteration to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Carried {
    /// How its final value is found.
    pub fold: Fold,
    /// For a choice among floats, the cases in which a new one replaces the old.
    pub takes: u8,
}

/// The cases of [`Carried::takes`].
#[allow(missing_docs)]
pub mod takes {
    pub const EQUAL: u8 = 1;
    pub const GREATER: u8 = 2;
    pub const LESS: u8 = 4;
    /// The new one is not a number.
    pub const NEW_NAN: u8 = 8;
    /// Only the old one is not a number.
    pub const OLD_NAN: u8 = 16;
}

/// The start of a plan. The steps of its three parts follow it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub struct Plan {
    /// The number of steps for the accesses that move with the shared loop, for those that do not, and for those of
    /// private arrays.
    pub lengths: [u32; 3],
    /// How many words at the start of the record the steps read. The carried variables come next.
    pub keys: u32,
    /// How many of `carried` are in use.
    pub carried_count: u8,
    /// Whether the body tests some addresses itself, and may stop halfway.
    pub may_stop: bool,
    /// Whether to take any work for enough.
    pub ignores_cost: bool,
    /// Whether the host may fuse or regroup the body's floats, and so give other bits than in its own loop. The body then
    /// runs even on one thread, in pieces that do not depend on the team.
    pub is_relaxed: bool,
    /// A bit for each private array that the loop only reads and passes on. It needs copies only if a callee writes it.
    pub undecided: u32,
    /// The arrays that are written.
    pub arrays: [Array; MOST_ARRAYS],
    /// The variables that are carried.
    pub carried: [Carried; MOST_CARRIED],
    /// Whether the loop is around one other, and an iteration of that may use those above it and to its left.
    pub is_pipeline: bool,
    /// Zeros.
    pub padding: [u8; 7],
}

/// Where one written array is, for one thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Window {
    /// The first byte that the loop may write.
    pub start: u64,
    /// How many bytes from there on it may write.
    pub length: u64,
    /// For a private array, the distance to the thread's copy. For bins, the address of the thread's own.
    pub copy: u64,
    /// For bins, the bitwise or of the offsets that the thread has used.
    pub used: u64,
}

/// What a run of consecutive iterations yields.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Piece {
    /// The first iteration.
    pub first: u64,
    /// The one after the last.
    pub end: u64,
    /// The same two for the inner loop of a pipeline.
    pub columns: [u64; 2],
    /// Not zero once all have run.
    pub is_done: u64,
    /// Where the next term of an ordered sum goes.
    pub terms: u64,
    /// The carried variables after them, with integers sign-extended.
    pub values: [u64; MOST_CARRIED],
    /// For a choice that takes NaNs: zero if there was none to make, and three if one met a NaN.
    pub seen: [u8; MOST_CARRIED],
    /// What they set `errno` to, or zero.
    pub errno: i32,
}

/// What the runtime keeps of one loop in the program. It starts as zeros.
#[derive(Default)]
#[repr(C)]
pub struct Site {
    /// Not zero once it is known that no report is wanted.
    pub is_quiet: AtomicU32,
    pub(crate) report_row: AtomicU32,
    /// Unlike the site's address, this is never reused.
    pub(crate) number: AtomicU32,
    /// How many more runs up to `small_size` are left serial without a look. That is the greatest size if a callee has
    /// no summary.
    pub(crate) skips: AtomicU32,
    pub(crate) small_size: AtomicU64,
    /// The work that has gone into decisions, and that runs of the loop have not yet paid for.
    pub(crate) debt: AtomicU64,
    /// What its runs have earned while they waited for a costly test.
    pub(crate) savings: AtomicU64,
}

/// Which version of a nest ran, or why the host's loops did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[allow(missing_docs)]
pub enum Verdict {
    Shared,
    Optimised,
    TooSmall,
    NoThreads,
    Overlap,
    Unbounded,
    Leaves,
    CarriedInWorkArray,
    Stopped,
    TooCostly,
    NoMemory,
    NoSummary,
    AssumptionFailed,
    HandedBack,
}

impl Plan {
    /// The plan with its `parts`, as the runtime reads it.
    #[cfg(not(embedded))]
    pub fn encode(mut self, parts: [&[Step]; 3]) -> Vec<u8> {
        const _: () = assert!(size_of::<Plan>() == 32 + 2 * (MOST_ARRAYS + MOST_CARRIED));
        self.lengths = parts.map(|part| part.len() as u32);
        // SAFETY: the type has no padding, as its size shows.
        let start = unsafe { core::slice::from_raw_parts((&raw const self).cast(), size_of::<Self>()) };
        [start, Step::encode(parts[0]), Step::encode(parts[1]), Step::encode(parts[2])].concat()
    }
}

impl Step {
    /// The steps as the runtime reads them.
    #[cfg(not(embedded))]
    pub fn encode(steps: &[Self]) -> &[u8] {
        const _: () = assert!(size_of::<Step>() == 24);
        // SAFETY: the type has no padding, as its size shows.
        unsafe { core::slice::from_raw_parts(steps.as_ptr().cast(), size_of_val(steps)) }
    }
}

/// A plan with its steps, and the numbers that they start from.
#[derive(Clone, Copy)]
pub(crate) struct Loop<'a> {
    pub plan: &'a Plan,
    pub moving: &'a [Step],
    pub fixed: &'a [Step],
    pub private: &'a [Step],
    pub keys: &'a [i64],
}
