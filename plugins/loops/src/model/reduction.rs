//! Recognises a statement that only folds values into elements, in an order that cannot matter.

use skewer_framework::{Attr, Builder, FastMath, Op, Type, Value, match_op};
use skewer_upstream::arith::{self, FloatOp, IntOp};

use super::{Access, Statement};

pub struct Reduction<'ir> {
    pub folds: Vec<Fold<'ir>>,
    /// The ops that compute the terms.
    pub ops: Vec<Op<'ir>>,
}

/// `element = element op term`, which may be stored in further places too.
#[derive(Clone)]
pub struct Fold<'ir> {
    pub load: Op<'ir>,
    op: Op<'ir>,
    pub term: Value<'ir>,
    /// The first goes to the element that is loaded.
    pub stores: Vec<Op<'ir>>,
    /// What leaves a partial result as it is; `None` if folding in a value twice does.
    pub identity: Option<Attr<'ir>>,
}

impl<'ir> Reduction<'ir> {
    pub fn of(statement: &Statement<'ir>, fast_math: bool) -> Option<Self> {
        let stores: Vec<&Access> = statement.accesses.iter().filter(|access| access.writes).collect();
        let mut folds: Vec<Fold> = Vec::new();
        for (at, store) in stores.iter().enumerate() {
            let is_alike = |other: &&&Access<'ir>| other.op.operand(0) == store.op.operand(0);
            if !stores[..at].iter().all(|other| is_alike(&other) || never_meet(store, other)) {
                return None;
            }
            if !stores[..at].iter().any(|other| is_alike(&other)) {
                folds.push(Fold::of(
                    statement,
                    &stores.iter().filter(is_alike).copied().collect::<Vec<_>>(),
                    fast_math,
                )?);
            }
        }
        let is_for_terms =
            |op: &Op<'ir>| op.result_count() > 0 && folds.iter().all(|fold| ![fold.load, fold.op].contains(op));
        let ops = statement.body.ops().filter(is_for_terms).collect();
        (!folds.is_empty() && statement.is_plain).then_some(Self { folds, ops })
    }

    /// Whether the terms read nothing from the arrays that `statement` writes.
    pub fn stands_apart(&self, statement: &Statement<'ir>) -> bool {
        self.ops.iter().filter_map(|&op| statement.access(op)).all(|read| !statement.writes_to(read.array))
    }
}

fn never_meet(one: &Access<'_>, other: &Access<'_>) -> bool {
    let mut pairs = one.subscripts.each().zip(other.subscripts.each()).filter_map(|(one, other)| one.zip(other));
    one.array != other.array || pairs.any(|(one, other)| (one - other).as_constant().is_some_and(|gap| gap != 0))
}

impl<'ir> Fold<'ir> {
    /// `stores` all write one value.
    fn of(statement: &Statement<'ir>, stores: &[&Access<'ir>], fast_math: bool) -> Option<Self> {
        let op = stores[0]
            .op
            .operand(0)
            .defining_op()
            .filter(|op| op.block() == Some(statement.body) && op.operand_count() == 2)?;
        let is_reread = |access: &&Access<'ir>| !access.writes && access.is_same_element(stores[0]);
        let mut rereads = statement.accesses.iter().filter(is_reread);
        let load = rereads.next().filter(|_| rereads.next().is_none())?.op;
        let term = op.operand(1 - op.operands().position(|operand| operand == load.result(0))?);
        let is_private = load.result(0).uses().len() == 1 && op.result(0).uses().len() == stores.len();
        let identity = identity(op, term.ty(), fast_math).filter(|_| is_private)?;
        Some(Self { load, op, term, stores: stores.iter().map(|store| store.op).collect(), identity })
    }

    pub fn combine(&self, left: Value<'ir>, right: Value<'ir>, b: &mut Builder<'ir>) -> Value<'ir> {
        let combined = crate::copy_shell(b, self.op, &[left, right], &[left.ty()]);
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
