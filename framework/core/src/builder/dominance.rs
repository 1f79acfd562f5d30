//! Checks that a rewrite leaves each value defined before its uses and each branch in its region, as upstream assumes.
//!
//! MLIR's exact test renumbers a block that has changed, which would make a driver quadratic. So each change first gets
//! a test of a few steps, which the usual rewrite passes: it builds just before its op, from what that op is computed
//! from. Only the ops that fail this get the exact test, once the rewrite is over.

use std::iter::successors;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::ffi::{self, Slice, mlir};
use crate::{Block, Op, Region, Value};

/// How many ops or values the quick tests look at.
const STEPS: usize = 32;

/// What one rewrite has changed that the quick tests could not vouch for.
pub(super) struct Doubts<'ir> {
    matched: Option<Op<'ir>>,
    /// Ops whose operands need the exact test.
    pub(super) ops: Vec<Op<'ir>>,
    /// Branches that may have new edges, each of which can bypass a definition anywhere in its region.
    pub(super) branches: Vec<Op<'ir>>,
    /// Regions that have lost a block, to which their branches may still lead.
    pub(super) left: Vec<Region<'ir>>,
    old_edges: Vec<(Block<'ir>, Block<'ir>)>,
}

impl<'ir> Doubts<'ir> {
    pub(super) fn new(matched: Option<Op<'ir>>) -> Self {
        Self { matched, ops: Vec::new(), branches: Vec::new(), left: Vec::new(), old_edges: Vec::new() }
    }

    fn is_surely_in_sight(&self, value: Value<'ir>, user: Op<'ir>) -> bool {
        if is_plainly_before(value, user) {
            return true;
        }
        // While nothing is in doubt, all that the matched op is computed from is in sight of it.
        let Some(matched) = self.matched.filter(|_| self.ops.is_empty() && self.branches.is_empty()) else {
            return false;
        };
        let is_beside = user.block().is_some() && (user == matched || user.next() == Some(matched));
        is_beside && value.defining_op() != Some(user) && feeds(value, matched)
    }

    pub(super) fn created(&mut self, op: Op<'ir>) {
        if !op.operands().all(|operand| self.is_surely_in_sight(operand, op)) {
            self.ops.push(op);
        }
        if op.successors().len() > 0 {
            self.branches.push(op);
        }
    }

    /// Notes that `value` has become an operand of `op`.
    pub(super) fn uses(&mut self, op: Op<'ir>, value: Value<'ir>) {
        if !is_plainly_before(value, op) {
            self.ops.push(op);
        }
    }

    pub(super) fn replacing(&mut self, old: Value<'ir>, new: Value<'ir>) {
        if !old.defining_op().is_some_and(|op| self.is_surely_in_sight(new, op)) {
            self.add_users(old);
        }
    }

    pub(super) fn moved(&mut self, op: Op<'ir>) {
        op.walk(&mut |nested| self.ops.push(nested));
        op.results().for_each(|result| self.add_users(result));
        if op.successors().len() > 0 {
            self.branches.push(op);
        }
    }

    pub(super) fn moving_block(&mut self, block: Block<'ir>) {
        self.left.extend(block.region());
        block.arguments().for_each(|argument| self.add_users(argument));
        block.ops().for_each(|op| self.moved(op));
    }

    pub(super) fn redirecting(&mut self, branch: Op<'ir>) {
        self.remember_edges(branch);
        self.branches.push(branch);
    }

    /// Notes the edges of an op that is about to go or to change, if they were there before the rewrite.
    pub(super) fn remember_edges(&mut self, op: Op<'ir>) {
        if op.successors().len() > 0
            && !self.branches.contains(&op)
            && op.is_live()
            && let Some(block) = op.block()
        {
            self.old_edges.extend(op.successors().map(|successor| (block, successor)));
        }
    }

    fn add_users(&mut self, value: Value<'ir>) {
        self.ops.extend(value.uses().iter().map(|user| user.op));
    }

    /// The live ops that need the exact test, or else what is wrong with a branch.
    ///
    /// In a conversion no folder runs, and the verifier follows. There only an op that uses its own result is tested.
    pub(super) fn into_ops(mut self, converts: bool) -> Result<Vec<Op<'ir>>, String> {
        let left: FxHashSet<Region<'ir>> = self.left.iter().copied().collect();
        let ends = left.into_iter().flat_map(Region::blocks).flat_map(Block::last);
        for branch in ends.chain(self.branches.iter().copied()).filter(|branch| branch.is_live()) {
            let region = branch.block().and_then(Block::region);
            if branch.successors().any(|block| block.region().is_some_and(|other| Some(other) != region)) {
                return Err("made a branch that leaves its region".into());
            }
            if branch.successors().any(|block| Some(block) == region.and_then(Region::entry)) {
                return Err("made a branch to the first block of a region".into());
            }
        }
        if converts {
            self.ops.retain(|&op| first_operands(op).any(|it| it.defining_op() == Some(op)) && op.is_live());
            return Ok(self.ops);
        }
        let region_with_new_edge = |branch: &Op<'ir>| {
            let block = branch.block().filter(|_| branch.is_live())?;
            block.region().filter(|_| branch.successors().any(|next| !self.old_edges.contains(&(block, next))))
        };
        let regions: FxHashSet<Region<'ir>> = self.branches.iter().filter_map(region_with_new_edge).collect();
        self.ops.retain(|op| op.is_live());
        for block in regions.into_iter().flat_map(Region::blocks) {
            block.walk(&mut |op| self.ops.push(op));
        }
        Ok(self.ops)
    }
}

/// Whether `value` is an argument of a block around `user`, or the result of an earlier op that is near it or near
/// the start of their block.
fn is_plainly_before<'ir>(value: Value<'ir>, user: Op<'ir>) -> bool {
    let Some(home) = value.block() else { return false };
    let mut outward = successors(Some(user), |op| op.parent().filter(|parent| !parent.is_isolated()));
    let Some(beside) = outward.find(|op| op.block() == Some(home)) else { return false };
    let earlier = successors(beside.previous(), |op| op.previous()).take(STEPS);
    let first = home.ops().take(STEPS).take_while(|&op| op != beside);
    value.defining_op().is_none_or(|definition| earlier.chain(first).any(|op| op == definition))
}

/// An erased op has no operands to read.
fn first_operands(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    let indices = 0..op.operand_count().min(STEPS) as isize;
    indices.map_while(move |index| Value::maybe(mlir!(mlirOperationGetOperand(op.raw, index))))
}

/// `op`, and then the nearest of the ops that it is computed from. One may come up more than once.
pub(crate) fn sources(op: Op<'_>) -> SmallVec<[Op<'_>; STEPS]> {
    let (mut sources, mut next) = (SmallVec::from_slice(&[op]), 0);
    while let Some(&source) = sources.get(next) {
        let room = STEPS - sources.len();
        sources.extend(first_operands(source).filter_map(Value::defining_op).take(room));
        next += 1;
    }
    sources
}

/// Whether `value` is among the nearest of those that `op` is computed from.
fn feeds<'ir>(value: Value<'ir>, op: Op<'ir>) -> bool {
    let uses = |op| first_operands(op).any(|operand| operand == value);
    uses(op) || sources(op).into_iter().any(uses)
}

/// Whether `op`, in IR that is valid, could use `value`.
pub(crate) fn is_in_sight<'ir>(value: Value<'ir>, op: Op<'ir>) -> bool {
    let only = [ffi::Use { value: value.raw, user: op.raw }];
    feeds(value, op) || value.block().is_some() && mlir!(skewerFirstHiddenUse(Slice::new(&only))) == 1
}

/// The exact test. An error finishes the sentence "pattern 'name' ...".
pub(super) fn check(ops: &[Op<'_>]) -> Result<(), String> {
    let uses = ops.iter().flat_map(|op| op.operands().map(|value| ffi::Use { value: value.raw, user: op.raw }));
    let uses: Vec<ffi::Use> = uses.collect();
    if uses.is_empty() {
        return Ok(());
    }
    let Some(hidden) = uses.get(mlir!(skewerFirstHiddenUse(Slice::new(&uses)))) else { return Ok(()) };
    let user = Op::wrap(hidden.user);
    Err(match Value::wrap(hidden.value).defining_op() == Some(user) {
        true => format!("made '{}' use its own result, which `replace_uses_except` avoids", user.name()),
        false => format!("made '{}' use a value that is not defined before it", user.name()),
    })
}
