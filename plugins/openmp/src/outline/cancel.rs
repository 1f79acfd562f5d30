//! Cancellation. A cancellable construct runs in an `scf.execute_region` whose last block is its exit.

use skewer_framework::dialect::Successor;
use skewer_framework::{Op, Position, Value};
use skewer_omp::omp::{self, Cancelled};
use skewer_upstream::{cf, scf};

use super::{Lowering, flatten};
use crate::Result;
use crate::scan::Kind;

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Emits `body`, which a thread leaves early when the construct `number` is cancelled.
    pub(super) fn with_exit(&self, number: usize, body: impl FnOnce() -> Result) -> Result {
        if !self.tree.constructs[number].cancellable {
            return body();
        }
        let (end, exit) = self.e.build(|b| {
            let region = scf::execute_region(b, &[]).body;
            let (entry, exit) = (b.append_block(region, &[]), b.append_block(region, &[]));
            b.at(Position::End(exit), |b| scf::yield_(b, &[]));
            (b.at(Position::End(entry), |b| cf::br(b, Successor::new(exit, &[]))), exit)
        });
        self.exits.borrow_mut().insert(number, exit);
        self.e.at(Position::Before(end), body)
    }

    pub(super) fn cancel(&self, number: usize, what: Cancelled) -> Result {
        let e = self.e;
        let Some(left) = self.tree.cancelled_by(number).filter(|&left| self.tree.constructs[left].cancellable) else {
            return Ok(());
        };
        let which = e.word(match what {
            Cancelled::Parallel => 1,
            Cancelled::Loop => 2,
            Cancelled::Sections => 4,
            Cancelled::Taskgroup => 8,
        });
        let cancelled = match self.op(number).cast::<omp::Cancel>() {
            Some(cancel) => e.runtime_test("GOMP_cancel", &[which, cancel.if_expr.unwrap_or_else(|| e.truth(true))])?,
            None => e.runtime_test("GOMP_cancellation_point", &[which])?,
        };
        self.leave_if(cancelled, number, left)
    }

    /// Goes from the construct `from` to the exit of `left` if `condition` holds, and ends the taskgroups on the way.
    pub(super) fn leave_if(&self, condition: Value<'ir>, from: usize, left: usize) -> Result {
        let crossed = self.tree.outward(from).take_while(|&outer| outer != left);
        let mut groups = crossed.filter(|&outer| self.kind(outer) == Kind::Taskgroup);
        let branch = self.e.when(condition, || groups.try_for_each(|_| self.e.runtime("GOMP_taskgroup_end", &[])))?;
        self.jumps.borrow_mut().push((branch, self.exits.borrow()[&left]));
        Ok(())
    }

    /// Turns what lies between each jump and its exit into blocks, and makes the jump.
    pub(super) fn connect_exits(&self) -> Result {
        for (branch, exit) in self.jumps.take() {
            let arm = branch.then.block();
            let outward = std::iter::once(branch.op).chain(branch.op.ancestors());
            let crossed: Vec<Op<'ir>> = outward.take_while(|&op| Some(op) != exit.parent()).collect();
            crossed.into_iter().rev().try_for_each(|op| flatten::into_blocks(self.e, op))?;
            let end = arm.last().expect("the arm ends in a branch");
            self.e.build(|b| b.set_successor(end, 0, exit));
        }
        Ok(())
    }
}
