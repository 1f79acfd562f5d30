//! Turns a statement's conditionals into selects, so that it can run in vectors.
//!
//! Both arms then always run. So they must not trap, and must load only what is known to be there. A store that only one
//! arm makes stays under its condition: storing the old value back could race with another thread.
//!
//! ```text
//! if x[i] > 0: y[i] = x[i]  else: y[i] = 0    =>    y[i] = select(x[i] > 0, x[i], 0)
//! ```
//!
//! This is the if-conversion of Allen, Kennedy, Porterfield and Warren (1983).

use skewer_framework::{AffineMap, Block, Builder, Op, Region, Value, Values};
use skewer_poly as poly;
use skewer_upstream::{arith, memref, scf};

use crate::linear::Linear;
use crate::{affine_map, constraints};

/// The most work, in simple operations, that may be done in vain.
const MOST_WASTED: u64 = 80;

/// Flattens what it can in `body`, innermost first. `domain` is a union of parts, each a list of non-negative values.
pub fn flatten<'ir>(body: Block<'ir>, domain: &[Vec<Linear>], b: &mut Builder<'ir>) {
    let mut choices = Vec::new();
    body.walk(&mut |op| choices.extend(op.cast::<scf::If>()));
    for choice in choices.into_iter().rev() {
        let Some(arms) = Arm::of(choice.then).zip(Arm::of(choice.otherwise)) else { continue };
        let (then, otherwise) = &arms;
        let is_there = |load: Op<'ir>| {
            let touches =
                |mut ops: &mut dyn Iterator<Item = Op<'ir>>| Iterator::any(&mut ops, |op| element(op) == element(load));
            let around =
                std::iter::once(choice.op).chain(choice.op.ancestors()).take_while(|op| !op.is::<poly::Statement>());
            touches(&mut around.filter_map(Op::block).flat_map(Block::ops))
                || (touches(&mut then.ops()) && touches(&mut otherwise.ops()))
                || is_in_range(load, domain)
        };
        let may_run =
            |&op: &Op<'ir>| if op.is::<poly::Load>() { is_there(op) } else { op.is::<poly::Apply>() || op.is_pure() };
        let is_harmless = |arm: &Arm<'ir>| {
            arm.work.iter().all(may_run)
                && arm.work.iter().map(|&op| crate::model::cost_of(op)).sum::<u64>() <= MOST_WASTED
        };
        let stored = |arm: &Arm<'ir>| arm.stores.iter().map(|&store| element(store)).collect::<Vec<_>>();
        let is_number = |value: &Value<'ir>| value.ty().bits().is_some();
        if (stored(then) == stored(otherwise) || then.stores.is_empty() || otherwise.stores.is_empty())
            && is_harmless(then)
            && is_harmless(otherwise)
            && choice.results.iter().all(is_number)
        {
            merge(&choice, then, otherwise, b);
        }
    }
}

/// One side of a conditional, in which no load follows a store.
struct Arm<'ir> {
    work: Vec<Op<'ir>>,
    stores: Vec<Op<'ir>>,
    results: Values<'ir>,
}

impl<'ir> Arm<'ir> {
    fn of(region: Region<'ir>) -> Option<Self> {
        let mut arm = Self { work: Vec::new(), stores: Vec::new(), results: Values::new() };
        for op in region.blocks().flat_map(Block::ops) {
            if op.regions().len() > 0 || (op.is::<poly::Load>() && !arm.stores.is_empty()) {
                return None;
            }
            match (op.is_terminator(), op.is::<poly::Store>()) {
                (true, _) => arm.results = op.operands().collect(),
                (false, true) => arm.stores.push(op),
                (false, false) => arm.work.push(op),
            }
        }
        Some(arm)
    }

    fn ops(&self) -> impl Iterator<Item = Op<'ir>> {
        self.work.iter().chain(&self.stores).copied()
    }
}

fn element(op: Op<'_>) -> Option<(Value<'_>, AffineMap<'_>)> {
    let loaded = op.cast::<poly::Load>().map(|load| (load.array, load.subscripts));
    loaded.or_else(|| op.cast::<poly::Store>().map(|store| (store.array, store.subscripts)))
}

/// Whether the array's type shows that `load` finds an element throughout `domain`.
///
/// Only a global's type and a stack array's are proof: other memory may be freed, or be what a null pointer points to.
fn is_in_range(load: Op<'_>, domain: &[Vec<Linear>]) -> bool {
    let is_on_stack = |made: memref::Allocate<'_>| made.kind == memref::AllocOp::Alloca;
    let exists =
        |array: Value<'_>| array.producer::<memref::GetGlobal>().is_some() || array.producer().is_some_and(is_on_stack);
    let Some((array, map)) = element(load).filter(|&(array, _)| exists(array)) else { return false };
    let Some((sizes, subscripts)) = array.ty().shape().zip(affine_map::read_all(map)) else { return false };
    let never = |beyond: Linear| {
        domain.iter().all(|part| constraints::is_infeasible(&[&part[..], std::slice::from_ref(&beyond)].concat()))
    };
    sizes.iter().zip(&subscripts).all(|(size, at)| size.is_some_and(|size| never(-at - 1) && never(at - size)))
}

fn merge<'ir>(choice: &scf::If<'ir>, then: &Arm<'ir>, otherwise: &Arm<'ir>, b: &mut Builder<'ir>) {
    b.before(choice.op);
    then.work.iter().chain(&otherwise.work).for_each(|&op| b.move_here(op));
    for (&store, other) in then.stores.iter().zip(&otherwise.stores) {
        let value = arith::select(b, choice.condition, store.operand(0), other.operand(0));
        b.move_here(store);
        b.set_operand(store, 0, value);
    }
    if then.stores.len() != otherwise.stores.len() {
        let mut condition = choice.condition;
        if then.stores.is_empty() {
            let always = arith::int(b, condition.ty(), 1);
            condition = arith::int_binary(b, arith::IntOp::XOrI, condition, always);
        }
        let guard = scf::if_(b, condition, &[]);
        b.build_block(guard.then, &[], |b, _| {
            then.stores.iter().chain(&otherwise.stores).for_each(|&store| b.move_here(store));
            scf::yield_(b, &[]);
        });
    }
    let pairs = then.results.iter().zip(&otherwise.results);
    let results: Values = pairs.map(|(&one, &other)| arith::select(b, choice.condition, one, other)).collect();
    b.replace(choice.op, &results);
}
