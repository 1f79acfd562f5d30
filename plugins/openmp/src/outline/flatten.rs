//! Turns one structured op into blocks of the region that holds it, so that a branch can leave it.

use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Op, Position, Region, Value, Values, match_op};
use skewer_upstream::arith::{IntOp, IntPredicate};
use skewer_upstream::{cf, llvm, memref, scf};

use crate::Result;
use crate::emit::Emitter;

pub fn into_blocks<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>) -> Result {
    e.before(op);
    let head = e.position().block();
    let after = e.build(|b| b.split_block(op));
    op.results().for_each(|result| e.replace_uses(result, e.build(|b| b.add_argument(after, result.ty()))));
    e.build(|b| b.set_position(Position::End(head)));
    let flattener = Flattener { e, after };
    match_op!(op {
        scf::If as branch => {
            let [then, otherwise] = [branch.then, branch.otherwise].map(|arm| flattener.arm(arm));
            flattener.branch(branch.condition, (then, &[]), (otherwise, &[]));
        },
        scf::ExecuteRegion as holder => flattener.jump(flattener.arm(holder.body), &[]),
        scf::IndexSwitch as switch => flattener.switch(&switch),
        scf::For as counted => flattener.counted(&counted),
        scf::While as repeated => flattener.repeated(&repeated),
        memref::AllocaScope as scope => {
            let mark = e.build(|b| llvm::stack_save(b, e.ptr));
            flattener.jump(flattener.arm(scope.body), &[]);
            e.build(|b| b.at(Position::Before(op), |b| llvm::stack_restore(b, mark)));
        },
        else => return Err(op.error("cannot be left by a cancelled thread")),
    });
    e.erase(op);
    Ok(())
}

struct Flattener<'run, 'builder, 'ir> {
    e: &'run Emitter<'builder, 'ir>,
    /// What follows the op; its arguments are the op's results.
    after: Block<'ir>,
}

impl<'ir> Flattener<'_, '_, 'ir> {
    fn jump(&self, block: Block<'ir>, arguments: &[Value<'ir>]) {
        self.e.build(|b| cf::br(b, Successor::new(block, arguments)));
    }

    fn branch(
        &self,
        condition: Value<'ir>,
        if_true: (Block<'ir>, &[Value<'ir>]),
        if_false: (Block<'ir>, &[Value<'ir>]),
    ) {
        let [if_true, if_false] = [if_true, if_false].map(|(block, arguments)| Successor::new(block, arguments));
        self.e.build(|b| cf::cond_br(b, condition, if_true, if_false));
    }

    /// Moves the blocks of `region` out, and has `end` replace each op that left it, given that op's operands.
    fn release(&self, region: Region<'ir>, end: impl Fn(&[Value<'ir>])) {
        let outer = self.after.region().expect("the block is in a region");
        for block in region.blocks() {
            self.e.build(|b| b.move_block(block, outer, Some(self.after)));
            let leaves = |op: &Op<'ir>| {
                op.is::<scf::Yield>() || op.is::<scf::Condition>() || op.is::<memref::AllocaScopeReturn>()
            };
            if let Some(last) = block.last().filter(leaves) {
                self.e.at(Position::End(block), || end(&last.operands().collect::<Values>()));
                self.e.erase(last);
            }
        }
    }

    /// The first block of a region that runs once.
    fn arm(&self, region: Region<'ir>) -> Block<'ir> {
        let entry = region.entry().unwrap_or(self.after);
        self.release(region, |results| self.jump(self.after, results));
        entry
    }

    fn switch(&self, switch: &scf::IndexSwitch<'ir>) {
        let e = self.e;
        for (&value, &case) in switch.values.iter().zip(&switch.regions) {
            let next = e.build(|b| b.block_after(b.position().block(), &[]));
            self.branch(
                e.compare(IntPredicate::Eq, switch.selector, e.index(value)),
                (self.arm(case), &[]),
                (next, &[]),
            );
            e.build(|b| b.set_position(Position::End(next)));
        }
        self.jump(self.arm(switch.default), &[]);
    }

    fn counted(&self, counted: &scf::For<'ir>) {
        let (e, body) = (self.e, counted.body.block());
        let below = if counted.unsigned { IntPredicate::Ult } else { IntPredicate::Slt };
        let go_on = |condition: Value<'ir>, counter: Value<'ir>, carried: &[Value<'ir>]| {
            self.branch(condition, (body, &[&[counter], carried].concat()), (self.after, carried));
        };
        go_on(e.compare(below, counted.lower, counted.upper), counted.lower, &counted.initial);
        self.release(counted.body, |carried| {
            // The distance that is left cannot wrap, as the next counter could.
            let left = e.binary(IntOp::SubI, counted.upper, body.argument(0));
            go_on(e.compare(IntPredicate::Ult, counted.step, left), e.add(body.argument(0), counted.step), carried);
        });
    }

    fn repeated(&self, repeated: &scf::While<'ir>) {
        let (test, body) = (repeated.before.block(), repeated.after.block());
        self.jump(test, &repeated.initial);
        self.release(repeated.before, |values| {
            self.branch(values[0], (body, &values[1..]), (self.after, &values[1..]))
        });
        self.release(repeated.after, |state| self.jump(test, state));
    }
}
