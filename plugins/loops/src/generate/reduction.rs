//! Vectorises a serial loop that only folds values into one element, where the order of folding cannot matter.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Builder, FastMath, Op, Type, Value, Values, match_op};
use skewer_upstream::arith::{self, FloatOp, IntOp};
use skewer_upstream::vector;

use super::code::{Call, Loop};
use super::emitter::Emitter;
use super::instance::{Lanes, Place, Registers};
use crate::linear::{Linear, Test};
use crate::model::Statement;
use crate::plan::Stride;

/// Separate vectors of partial results, so that one need not wait for the other.
const CHAINS: i64 = 4;

/// A statement that is `element = element op term`, and may store the same in further places.
pub struct Reduction<'ir> {
    combine: Op<'ir>,
    term: Value<'ir>,
    /// The ops that compute the term.
    ops: Vec<Op<'ir>>,
    /// What leaves a partial result as it is; `None` if folding in a value twice does.
    identity: Option<Attr<'ir>>,
}

impl<'ir> Reduction<'ir> {
    pub fn of(statement: &Statement<'ir>, fast_math: bool) -> Option<Self> {
        let stores: Vec<_> = statement.accesses.iter().filter(|access| access.writes).collect();
        let store =
            stores.first().filter(|first| stores.iter().all(|store| store.op.operand(0) == first.op.operand(0)))?;
        let combine = store
            .op
            .operand(0)
            .defining_op()
            .filter(|op| op.block() == Some(statement.body) && op.operand_count() == 2)?;
        let mut rereads = statement
            .accesses
            .iter()
            .filter(|access| !access.writes && access.array == store.array && access.subscripts == store.subscripts);
        let load = rereads.next().filter(|_| rereads.next().is_none())?.op;
        let side = combine.operands().position(|operand| operand == load.result(0))?;
        let (term, ty) = (combine.operand(1 - side), load.result(0).ty());
        let ops = statement.body.ops().filter(|op| ![load, combine].contains(op) && op.result_count() > 0).collect();
        let is_private = load.result(0).uses().len() == 1 && combine.result(0).uses().len() == stores.len();
        Some(Self { combine, term, ops, identity: identity(combine, ty, fast_math).filter(|_| is_private)? })
    }

    /// Whether `statement` is plain, and reads nothing but the running value from the arrays that it writes.
    pub fn stands_apart(statement: &Statement<'_>) -> bool {
        let rereads = statement.accesses.iter().filter(|access| !access.writes && statement.writes_to(access.array));
        statement.is_plain() && rereads.count() == 1
    }

    /// The first value of a partial result, given the element's own.
    pub(super) fn start(&self, before: Value<'ir>, emitter: &mut Emitter<'_, 'ir>) -> Value<'ir> {
        self.identity.map_or(before, |identity| emitter.constant(identity))
    }

    pub(super) fn combine(&self, left: Value<'ir>, right: Value<'ir>, b: &mut Builder<'ir>) -> Value<'ir> {
        let combined = crate::copy_shell(b, self.combine, &[left, right], &[left.ty()]);
        // A partial result may overflow where the whole does not.
        b.set_attr(combined, "overflowFlags", None);
        combined.result(0)
    }
}

/// `None` unless `op` is associative and commutative, exactly or by its flags.
fn identity<'ir>(op: Op<'ir>, ty: Type<'ir>, fast_math: bool) -> Option<Option<Attr<'ir>>> {
    match_op!(op {
        arith::IntBinary as op => match op.kind {
            IntOp::AddI | IntOp::XOrI => Some(Some(ty.int_attr(0))),
            IntOp::MulI => Some(Some(ty.int_attr(1))),
            IntOp::AndI | IntOp::OrI | IntOp::MinSI | IntOp::MaxSI | IntOp::MinUI | IntOp::MaxUI => Some(None),
            _ => None,
        },
        arith::FloatBinary as op => match (op.kind, fast_math || op.fastmath.contains(FastMath::REASSOC)) {
            (FloatOp::MinimumF | FloatOp::MaximumF, _) => Some(None),
            (FloatOp::AddF, true) => Some(Some(ty.float_attr(-0.0))),
            (FloatOp::MulF, true) => Some(Some(ty.float_attr(1.0))),
            _ => None,
        },
        else => None,
    })
}

impl<'ir> Emitter<'_, 'ir> {
    /// Runs in vectors as many iterations of `the_loop` as fill them, and returns the first one that is left.
    /// `targets` are all that the statement writes, and no other access of the loop touches them.
    pub fn reduce(&mut self, the_loop: &Loop, call: &Call, targets: &[&Place]) -> Option<Linear> {
        let (statement, var) = (&self.model.statements[call.statement], the_loop.var);
        let lanes = statement.lanes(self.settings.vector_bytes);
        let reduction = Reduction::of(statement, self.settings.fast_math).filter(|_| lanes > 1 && !self.is_cold)?;
        let chain = |chain: i64| Lanes::of(call, &[(var, Linear::from(var) + chain * lanes)], lanes);
        // The term must not see the running value, under whichever subscripts.
        let sees_target = |op: &Op<'ir>| {
            statement
                .access(*op)
                .and_then(|read| self.place(read, &Lanes::of(call, &[], 1)))
                .is_some_and(|place| targets.contains(&&place))
        };
        let gathers = |access| self.place(access, &chain(0)).is_none_or(|place| place.stride == Stride::Far);
        if reduction.ops.iter().any(sees_target) || statement.accesses.iter().any(gathers) {
            return None;
        }
        let element = self.place(statement.accesses.iter().find(|access| access.writes)?, &Lanes::of(call, &[], 1))?;
        let ((low, high), width) = (the_loop.range(), lanes * CHAINS);
        let low = self.settle(low);
        let end = self.settle(Linear::greatest([high + 1 - &low, 0.into()]).floor_div(width) * width + &low);
        self.when(&Test::all([&end - &low - 1]), |this| {
            let before = this.load(&element);
            let start = reduction.start(before, this);
            let start = this.widen(start, lanes, &mut Registers::default());

            let partials = this.carry(var, (&low, &(&end - 1)), width, &[start; CHAINS as usize], |this, partials| {
                let mut registers = Registers::default();
                let step = |(index, &partial): (i64, &Value<'ir>)| {
                    let mut values = FxHashMap::default();
                    this.run(&reduction.ops, &chain(index), &mut values, &mut registers);
                    let term = this.widen(
                        values.get(&reduction.term).copied().unwrap_or(reduction.term),
                        lanes,
                        &mut registers,
                    );
                    reduction.combine(partial, term, this.b)
                };
                (0..).zip(partials).map(step).collect::<Values>()
            });
            let all = partials[1..].iter().fold(partials[0], |all, &partial| reduction.combine(all, partial, this.b));
            let total = (0..lanes).fold(before, |total, lane| {
                let part = vector::extract(this.b, all, &[], vec![lane], before.ty());
                reduction.combine(total, part, this.b)
            });
            targets.iter().for_each(|target| this.store(total, target));
        });
        Some(end)
    }
}
