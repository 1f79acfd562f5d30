//! The loop IR, which stands between a schedule and MLIR.
//!
//! A program starts as the engine's loops, with [`Node::Tile`] and [`Node::Innermost`] wherever the schedule asks for
//! more. The passes in `transform` replace those, and then each node says exactly what to write. For `y[i] += x[i]`:
//!
//! ```text
//! for c0 = 0 to p0 - 1, 8 lanes        let v1 = max(0, p0)
//!   S0(c0)                       =>    for c0 = 0 to 8 * (v1 / 8) - 1 by 8
//!                                        S0(c0) x 8
//!                                      for c0 = 8 * (v1 / 8) to v1 - 1
//!                                        S0(c0)
//! ```
//!
//! Integers are [`Linear`] expressions. A statement's own ops stay in the `poly.nest`, and nodes only refer to them.

pub mod code;
mod instance;
mod outcome;
mod print;
mod scope;
mod symbols;
#[cfg(test)]
mod tests;
pub mod window;

use std::rc::Rc;

pub use code::{Call, Code, Function, Loop, Mark, Tile};
pub use instance::{Instance, Place, Redirects, Storage, touched_places};
pub use outcome::{Outcome, serial_reason};
pub use print::print;
pub use scope::{Scope, Side, rewrite};
use skewer_framework::{Attr, Op};
pub use symbols::{BufferId, Selector, Symbols};

use crate::linear::{Linear, Test, Var};
use crate::model::{Fold, Group};

pub type Block<'ir> = Vec<Node<'ir>>;

pub struct Program<'ir> {
    pub body: Block<'ir>,
    pub symbols: Symbols<'ir>,
}

pub enum Node<'ir> {
    Let(Var, Definition),
    If {
        test: Test,
        then: Block<'ir>,
        otherwise: Block<'ir>,
    },
    For(For<'ir>),
    Team(Team<'ir>),
    /// Says something of its block, and does nothing itself.
    Within(Context<'ir>, Block<'ir>),
    /// The buffers live while the block runs.
    Allocate(Vec<BufferId>, Block<'ir>),
    Store(Source<'ir>, Place),
    /// Straight-line code.
    Run(Vec<Instance<'ir>>),
    Steps(Box<Steps<'ir>>),
    VectorFold(Box<VectorFold<'ir>>),
    Combine(Box<Combine<'ir>>),
    /// Loops that are still to be cut into tiles.
    Tile(Rc<Tile>, Vec<Code>),
    /// A loop around statements alone, which is still to be given its steps.
    Innermost(Loop),
}

pub enum Definition {
    Sum(Linear),
    Product(Linear, Linear),
    /// Of a non-negative by a positive number.
    Quotient(Linear, Linear),
    /// How many threads a team would have.
    Threads,
    Load(Place),
}

pub enum Source<'ir> {
    Index(Linear),
    Constant(Attr<'ir>),
    Load(Place),
}

/// A loop from `low` to `high`, inclusive.
#[derive(Clone)]
pub struct Counted {
    pub var: Var,
    pub low: Linear,
    pub high: Linear,
    pub step: i64,
}

impl Counted {
    pub fn new(var: Var, low: Linear, high: Linear) -> Self {
        Self { var, low, high, step: 1 }
    }

    pub fn constraints(&self) -> [Linear; 2] {
        [Linear::from(self.var) - &self.low, &self.high - &self.var.into()]
    }

    /// How many values lie in the range, if that is known.
    pub fn length(&self) -> Option<i64> {
        (&self.high - &self.low).as_constant().map(|span| span + 1)
    }
}

pub struct For<'ir> {
    pub counted: Counted,
    /// For a loop of the schedule, its bounds one by one, and whether it carries no dependence.
    pub source: Option<(Vec<Linear>, bool)>,
    pub body: Block<'ir>,
}

/// Runs `body` on threads, once for each value of the counters, which start at 0.
pub struct Team<'ir> {
    pub sharing: Sharing,
    /// Where this fails, the team is one thread.
    pub condition: Test,
    /// Each thread has its own.
    pub buffers: Vec<BufferId>,
    pub body: Block<'ir>,
}

pub enum Sharing {
    /// With `is_dynamic`, threads take one value at a time; without, each gets one run of them.
    Loop { var: Var, count: Linear, is_dynamic: bool },
    /// Threads take rows, and each point waits for the one above it.
    Pipeline { vars: [Var; 2], counts: [Linear; 2] },
}

#[derive(Clone)]
pub enum Context<'ir> {
    Group(Group),
    Version(usize),
    /// All of the loops over these tiles.
    Tiled(Rc<Tile>),
    /// The loops inside one tile.
    Sides(Vec<Side>),
    /// The loops over the boxes of a register tile.
    Boxes(Rc<Boxes>),
    /// Code that rarely runs, so that it had better be short than fast.
    Compact,
    Redirected(Redirects<'ir>),
}

pub struct Boxes {
    pub tile: Rc<Tile>,
    /// For each member but the last, the counter of the loop over boxes. It starts at the member's `origin`.
    pub counters: Vec<Var>,
    /// For each member but the last, its least value in the box. It is less than the counter in a box at the edge.
    pub corner: Vec<Var>,
    /// For each member, its least value, and a bound on how many it has.
    pub origin: Vec<Linear>,
    pub most: Vec<Option<i64>>,
    /// 1 if kernels may run, and else 0. A `Let` at the start of the block defines it.
    pub enabled: Var,
}

impl Boxes {
    /// Non-negative if kernels may run. Only a lack of memory for panels can stop them.
    pub fn can_run(&self) -> Linear {
        let is_in_place = !self.tile.in_place[..self.corner.len()].contains(&false) || self.corner.len() < 2;
        if is_in_place { 0.into() } else { Linear::from(self.enabled) - 1 }
    }
}

/// Innermost loops, whose body is straight-line code. Each of `loops` runs at least once if anything is held or rolled.
#[derive(Default)]
pub struct Steps<'ir> {
    pub loops: Vec<Counted>,
    /// A loop of known length inside those, which is written out.
    pub unrolled: Option<Counted>,
    /// Elements that live in registers throughout.
    pub held: Vec<Held>,
    /// Whether some of those are computed a second time, and must not be stored.
    pub overlaps: Option<Test>,
    /// Elements that each iteration of the only loop hands to the next, which would else load them.
    pub rolled: Vec<Place>,
    /// Fetched into the cache before the loops, and in each iteration.
    pub fetched_before: Vec<Place>,
    pub fetched: Vec<Place>,
    pub instances: Vec<Instance<'ir>>,
    /// An addition that is not to be fused with a multiplication.
    pub unfused: Option<Op<'ir>>,
    pub kernel: Option<Rc<Kernel>>,
}

pub struct Held {
    pub place: Place,
    pub is_written: bool,
    /// Where boxes overlap, the lanes below this keep the value that memory has.
    pub first_lane: Option<Linear>,
}

/// The body of a full register tile.
pub struct Kernel {
    pub calls: Vec<Call>,
    /// Outermost first.
    pub strips: Vec<Strip>,
    /// The counter of the tile's last member, which is not cut.
    pub depth: Var,
    /// That counter less its member.
    pub depth_shift: Linear,
    /// The loops between the depth and the strips.
    pub inner: Vec<Counted>,
    /// Where the whole box is in the kernel, in terms of the depth's counter.
    pub whole: Vec<Linear>,
}

/// A loop over one side of a register tile.
pub struct Strip {
    /// The place of its member in the tile.
    pub member: usize,
    pub var: Var,
    /// The counter's first value in the box.
    pub first: Linear,
    pub size: i64,
    pub lanes: i64,
}

/// A loop that folds terms into vectors of partial results, and then those into `targets`. It runs at least once.
pub struct VectorFold<'ir> {
    pub counted: Counted,
    pub folds: Vec<Fold<'ir>>,
    /// For each fold, the elements that it writes, starting with the one that it reads.
    pub targets: Vec<Vec<Place>>,
    /// What computes the terms, for each separate vector of partial results.
    pub chains: Vec<Instance<'ir>>,
}

/// Folds the partial results of threads into `targets`, in order.
pub struct Combine<'ir> {
    pub counted: Counted,
    pub folds: Vec<Fold<'ir>>,
    pub targets: Vec<Vec<Place>>,
    pub parts: Vec<Place>,
}

impl<'ir> Node<'ir> {
    pub fn blocks(&self) -> impl Iterator<Item = &Block<'ir>> {
        let (first, second) = match self {
            Self::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Self::For(For { body, .. })
            | Self::Team(Team { body, .. })
            | Self::Within(_, body)
            | Self::Allocate(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block<'ir>> {
        let (first, second) = match self {
            Self::If { then, otherwise, .. } => (Some(then), Some(otherwise)),
            Self::For(For { body, .. })
            | Self::Team(Team { body, .. })
            | Self::Within(_, body)
            | Self::Allocate(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn repeat(counted: Counted, body: Block<'ir>) -> Self {
        Self::For(For { counted, source: None, body })
    }
}

/// `then` where `test` holds, and else `otherwise`.
pub fn branch<'ir>(test: Test, then: Block<'ir>, otherwise: Block<'ir>) -> Block<'ir> {
    match test.decided() {
        Some(true) => then,
        Some(false) => otherwise,
        None => vec![Node::If { test, then, otherwise }],
    }
}

/// `block` as nodes.
pub fn lift<'ir>(block: &[Code]) -> Block<'ir> {
    let mut nodes = Vec::new();
    for code in block {
        match code {
            Code::Call(call) => match nodes.last_mut() {
                Some(Node::Run(instances)) => instances.push(Instance::scalar(call)),
                _ => nodes.push(Node::Run(vec![Instance::scalar(call)])),
            },
            Code::Loop(the_loop) if the_loop.calls().is_some() => nodes.push(Node::Innermost(the_loop.clone())),
            Code::Loop(the_loop) => nodes.push(Node::For(For {
                counted: the_loop.counted(),
                source: Some((the_loop.constraints(), the_loop.is_independent)),
                body: lift(&the_loop.body),
            })),
            Code::If { test, then, otherwise } => nodes.extend(branch(test.clone(), lift(then), lift(otherwise))),
            Code::Marked(Mark::Tile(tile), body) => nodes.push(Node::Tile(tile.clone(), body.clone())),
            Code::Marked(Mark::Group(group), body) => {
                nodes.push(Node::Within(Context::Group(Group::clone(group)), lift(body)));
            }
            Code::Marked(Mark::Version(number), body) => {
                nodes.push(Node::Within(Context::Version(*number), lift(body)));
            }
        }
    }
    nodes
}

/// `block` as nodes that are to be short and not fast.
pub fn compact<'ir>(block: &[Code]) -> Block<'ir> {
    vec![Node::Within(Context::Compact, lift(block))]
}
