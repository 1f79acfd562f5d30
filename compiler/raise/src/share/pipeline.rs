//! Shares two nested loops that both carry a dependence, as in Gauss-Seidel or an alignment of sequences.
//!
//! ```text
//! for (i = 1; i < n; i++)                    for (i = first; i < end; i++)                  // a band of rows
//!   for (j = 1; j < m; j++)           ->       for (j = columns[0]; j < columns[1]; j++)    // a strip of it
//!     x[i][j] = f(x[i-1][j], x[i][j-1]);         ...
//! ```
//!
//! The runtime orders the strips, and tests that no iteration meets one that is above it and to its right. What the
//! outer loop does besides the inner one is repeated for each strip, so it must have no effect.

use std::mem::offset_of;

use skewer_share::plan::{Piece, Role};

use super::arrays::Arrays;
use super::body::CARRIES;
use super::counting::{Cycle, Growth};
use super::nodes::Knowledge;
use super::rewrite::{Rewriter, advanced};
use super::survey::{Event, SHARED, Survey, calls};
use crate::flow::LoopId;
use crate::ir::cursor::Cursor;
use crate::ir::{IntPredicate, Opcode, Value};

/// The inner loop.
pub const COLUMNS: LoopId = LoopId(1);

pub fn has_the_form(survey: &Survey<'_>, arrays: &Arrays) -> bool {
    let flow = survey.flow;
    let is_plain = !arrays.is_by_rows && !arrays.may_stop() && !arrays.has(Role::Bins) && survey.calls.is_empty();
    let is_alone = flow.loops.iter().filter(|each| each.parent == Some(SHARED)).count() == 1;
    let Some(counted) = survey.loops.get(&COLUMNS).filter(|counted| is_plain && is_alone && counted.is_whole) else {
        return false;
    };
    let Some(cycle) = Cycle::of(survey.function, flow, &flow[COLUMNS]) else { return false };
    let is_fixed = |id| survey.nodes[id].depths == 0 && survey.nodes[id].knowledge == Knowledge::Regular;
    let can_skip_ahead = |phi: Value| match cycle.growth(phi) {
        Some(Growth::Scaled(by, _)) => !cycle.defines(by),
        growth => growth.is_some(),
    };
    // The variables of the inner loop are not the serial loop's after a strip, so nothing may act on them.
    let mut outside = survey.events.iter().filter(|(site, _)| site.scope == SHARED).map(|&(_, event)| event);
    let only_reads_before =
        outside.by_ref().take_while(|event| !matches!(event, Event::Loop(_))).all(|event| match event {
            Event::Access(index) => {
                !survey.accesses[index].touch.is_write && arrays.role_of(index) != Some(Role::Private)
            }
            other => matches!(other, Event::Work(_) | Event::Leave),
        });
    let is_idle_after = outside.all(|event| matches!(event, Event::Work(_)));
    let is_marker = |each: Value| calls(each, CARRIES) || each.calls_intrinsic("lifetime");
    let reached = || flow[SHARED].blocks.iter().filter(|block| !survey.barred.contains_key(block));
    let mut around = reached().filter(|block| !cycle.whole.blocks.contains(block)).flat_map(|block| block.body());
    // `errno` must be that of the last call to fail, and strips run in another order.
    let may_set_errno = |each: Value| each.callee().is_some() && each.intrinsic().is_none() && !each.is_pure();
    // A local array would carry values along a row unseen.
    let is_local = |each: Value| each.has(Opcode::LLVMAlloca) && !lives_within(each, &cycle);
    is_fixed(counted.count)
        && is_fixed(counted.entry)
        && cycle.whole.header.phis().all(can_skip_ahead)
        && only_reads_before
        && is_idle_after
        && around.all(|each| each.is_speculatable() || each.has(Opcode::LLVMLoad) || is_marker(each))
        && !reached().flat_map(|block| block.body()).any(|each| may_set_errno(each) && !is_marker(each))
        && !survey.function.instructions().any(is_local)
}

/// Whether each iteration of `cycle` has a new `variable`.
fn lives_within(variable: Value, cycle: &Cycle<'_>) -> bool {
    cycle.defines(variable) || super::body::is_local(variable, cycle)
}

/// Has the inner loop run only the columns of `piece`.
pub fn divide_columns(rewriter: &Rewriter<'_>, survey: &Survey<'_>, piece: Value) {
    let cycle = Cycle::of(survey.function, survey.flow, &survey.flow[COLUMNS]).expect("it was surveyed");
    let (header, ending) = (cycle.whole.header, survey.loops[&COLUMNS].ending.expect("it is whole"));
    let word = survey.function.integer_type(64);
    let [first, end] = [0, 8].map(|offset| rewriter.start.load(word, piece, offset_of!(Piece, columns) + offset));
    let before = Cursor::before(cycle.preheader.terminator());
    for phi in header.phis() {
        let growth = cycle.growth(phi).expect("each variable is steady");
        phi.set_incoming(cycle.preheader, advanced(&before, phi.incoming(cycle.preheader), growth, first));
    }
    let counter = Cursor::before(header.instructions().next().expect("a block is not empty")).phi(word);
    let next = Cursor::before(cycle.latch.terminator()).binary(Opcode::LLVMAdd, counter, word.integer(1));
    counter.add_incoming(first, cycle.preheader);
    counter.add_incoming(next, cycle.latch);
    let (test, tested) = (ending.exiting.terminator(), if ending.exiting == cycle.latch { next } else { counter });
    let leaves = ending.exiting.successors()[0] == ending.exit;
    let predicate = if leaves { IntPredicate::LLVMIntEQ } else { IntPredicate::LLVMIntNE };
    test.set_operand(0, Cursor::before(test).compare(predicate, tested, end));
}
