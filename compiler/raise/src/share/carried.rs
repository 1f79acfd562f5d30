//! Recognises how a variable passes from one iteration of the shared loop to the next.
//!
//! A reduction is a chain of values, through inner loops and branches, from the variable to its next value. Nothing but
//! the chain may use them, since a thread has only its own part of the result.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::{Carried, Fold, takes};

use super::counting::{Cycle, Growth};
use crate::flow::Flow;
use crate::ir::{Block, IntPredicate, Opcode, Scalar, Value};

/// One instruction that folds a new value into the variable.
#[derive(Clone, Copy)]
pub struct Update {
    pub instruction: Value,
    pub old: Value,
    pub new: Value,
}

pub enum Variable {
    Steady(Growth),
    /// Each iteration sets it, and none uses it.
    Overwritten,
    Reduced(Carried, Vec<Update>),
}

impl Variable {
    /// `variable` is a phi of the header. `ignored` may use it.
    pub fn of(variable: Value, cycle: &Cycle<'_>, flow: &Flow, ignored: Option<Value>) -> Option<Self> {
        let users = |value: Value| value.users().filter(move |&user| cycle.defines(user) && Some(user) != ignored);
        if let Some(growth) = cycle.growth(variable) {
            return Some(Self::Steady(growth));
        } else if users(variable).next().is_none() {
            return Some(Self::Overwritten);
        }
        let (mut chain, mut pending) = (FxHashSet::from_iter([variable]), vec![variable]);
        while let Some(value) = pending.pop() {
            pending.extend(users(value).filter(|user| user.ty() == variable.ty() && chain.insert(*user)));
        }
        let (mut updates, mut kinds, mut tests, mut flags) =
            (Vec::new(), Vec::new(), FxHashSet::default(), FxHashSet::default());
        for &value in chain.iter().filter(|&&value| value != variable) {
            let is_chosen = value.has(Opcode::LLVMSelect) && !chain.contains(&value.operand(0));
            let inputs: Vec<Value> = value.operands().skip(is_chosen.into()).collect();
            let (olds, news): (Vec<Value>, Vec<Value>) = inputs.iter().partition(|input| chain.contains(input));
            if (is_chosen || value.has(Opcode::LLVMPHI)) && news.is_empty() {
                continue;
            } else if (is_chosen || value.has(Opcode::LLVMPHI))
                && news.iter().all(|new| new.integer().is_some())
                && !compares(value, &chain)
            {
                flags.extend(news);
                kinds.push(Carried { fold: Fold::Changed, takes: 0 });
                continue;
            }
            let (&[old], Some(&new)) = (&olds[..], news.first()) else { return None };
            let update = Update { instruction: value, old, new };
            kinds.push(kind(update, &mut tests)?);
            updates.push(update);
        }
        let is_closed = |&value: &Value| users(value).all(|user| chain.contains(&user) || tests.contains(&user));
        let is_only_chosen_by = |&test: &Value| {
            users(test).all(|user| tests.contains(&user) || updates.iter().any(|update| update.instruction == user))
        };
        let carried = *kinds.first()?;
        let is_reduction = chain.contains(&variable.incoming(cycle.latch))
            && chain.iter().all(|&value| {
                value == variable || value.block() != Some(cycle.whole.header) || !value.has(Opcode::LLVMPHI)
            })
            && chain.iter().all(is_closed)
            && tests.iter().all(is_only_chosen_by)
            && kinds.iter().all(|&kind| kind == carried)
            && flags.len() <= 1
            && (!counts_updates(carried) || uses_each_update(variable, &chain, &updates, cycle, flow));
        let order: FxHashMap<Value, usize> =
            flow.blocks.iter().flat_map(|block| block.instructions()).zip(0..).take_while(|_| is_reduction).collect();
        updates.sort_by_key(|update| order.get(&update.instruction).copied());
        is_reduction.then_some(Self::Reduced(carried, updates))
    }
}

fn compares(value: Value, chain: &FxHashSet<Value>) -> bool {
    value.has(Opcode::LLVMSelect) && value.operand(0).operands().any(|operand| chain.contains(&operand))
}

/// Whether the body notes something at each update, beside the chain.
pub fn counts_updates(carried: Carried) -> bool {
    carried.fold == Fold::Ordered || carried.takes & takes::NEW_NAN != 0
}

/// Whether each update that runs is part of the result: at any point only the latest value of the chain is used.
fn uses_each_update(
    variable: Value,
    chain: &FxHashSet<Value>,
    updates: &[Update],
    cycle: &Cycle<'_>,
    flow: &Flow,
) -> bool {
    let mut latest: FxHashMap<Block, Value> = FxHashMap::default();
    let blocks = || flow.blocks.iter().copied().filter(|block| cycle.whole.blocks.contains(block));
    let phi = |block: Block| block.phis().find(|phi| chain.contains(phi));
    let mut at_start = FxHashMap::default();
    for block in blocks() {
        let mut value = phi(block)
            .or_else(|| block.predecessors().iter().find_map(|from| latest.get(from).copied()))
            .unwrap_or(variable);
        at_start.insert(block, value);
        for next in block.body().filter(|each| chain.contains(each)) {
            if !updates.iter().any(|update| (update.instruction, update.old) == (next, value)) {
                return false;
            }
            value = next;
        }
        latest.insert(block, value);
    }
    let passes_latest =
        |from: Block, to: Block| latest[&from] == phi(to).map_or(at_start[&to], |phi| phi.incoming(from));
    blocks().all(|from| {
        from.successors().into_iter().filter(|to| at_start.contains_key(to)).all(|to| passes_latest(from, to))
    })
}

fn kind(update: Update, tests: &mut FxHashSet<Value>) -> Option<Carried> {
    let Update { instruction, old, .. } = update;
    let choice = match instruction.scalar()? {
        Scalar::F32 => Fold::Choice32,
        Scalar::F64 => Fold::Choice64,
        Scalar::Int(_) => Fold::Last,
        Scalar::Pointer => return None,
    };
    let is_flag = instruction.scalar() == Some(Scalar::Int(1));
    let fold = match (instruction.opcode()?, instruction.builtin().as_deref()) {
        (Opcode::LLVMAnd, _) => Fold::And,
        (Opcode::LLVMOr, _) if !instruction.is_disjoint_or() => Fold::Or,
        (Opcode::LLVMXor, _) => Fold::Xor,
        _ if is_flag => return None,
        (Opcode::LLVMAdd, _) => Fold::Add,
        (Opcode::LLVMSub, _) if instruction.operand(0) == old => Fold::Add,
        (Opcode::LLVMFAdd, _) => Fold::Ordered,
        (Opcode::LLVMFSub, _) if instruction.operand(0) == old => Fold::Ordered,
        (_, Some("llvm.fmuladd" | "llvm.fma")) if instruction.operand(2) == old => Fold::Ordered,
        (_, Some("llvm.smin")) => Fold::Least,
        (_, Some("llvm.smax")) => Fold::Greatest,
        (_, Some("llvm.umin")) => Fold::LeastUnsigned,
        (_, Some("llvm.umax")) => Fold::GreatestUnsigned,
        (_, Some("llvm.maxnum")) => return Some(Carried { fold: choice, takes: takes::GREATER | takes::OLD_NAN }),
        (_, Some("llvm.minnum")) => return Some(Carried { fold: choice, takes: takes::LESS | takes::OLD_NAN }),
        (Opcode::LLVMSelect, _) => return selection(update, choice, tests),
        _ => return None,
    };
    Some(Carried { fold, takes: 0 })
}

/// A `select` between the old value and a new one, by comparing the two.
fn selection(update: Update, choice: Fold, tests: &mut FxHashSet<Value>) -> Option<Carried> {
    const ALL: u8 = takes::EQUAL | takes::GREATER | takes::LESS | takes::NEW_NAN | takes::OLD_NAN;
    let condition = update.instruction.operand(0);
    let holds = cases(condition, update, tests)?;
    let mut taken = if update.instruction.operand(1) == update.new { holds } else { !holds & ALL };
    let order = taken & (takes::GREATER | takes::LESS);
    if order != takes::GREATER && order != takes::LESS {
        return None;
    }
    if choice == Fold::Last {
        let is_signed = matches!(
            condition.int_predicate()?,
            IntPredicate::LLVMIntSLT | IntPredicate::LLVMIntSLE | IntPredicate::LLVMIntSGT | IntPredicate::LLVMIntSGE
        );
        let folds =
            if is_signed { [Fold::Least, Fold::Greatest] } else { [Fold::LeastUnsigned, Fold::GreatestUnsigned] };
        return Some(Carried { fold: folds[usize::from(order == takes::GREATER)], takes: 0 });
    }
    let has = |flag: &str| [condition, update.instruction].iter().any(|each| each.fast_math().contains(&flag));
    if has("nnan") && has("nsz") {
        taken = order;
    }
    // A piece starts from the initial value if that cannot displace a result, and from an infinity if NaNs start afresh.
    let is_exact = match taken & takes::NEW_NAN {
        0 => taken & takes::EQUAL == 0,
        _ => taken & takes::OLD_NAN != 0 && !has("ninf") && !has("nnan") && condition.has(Opcode::LLVMFCmp),
    };
    is_exact.then_some(Carried { fold: choice, takes: taken })
}

/// The cases in which `condition` holds.
fn cases(condition: Value, update: Update, tests: &mut FxHashSet<Value>) -> Option<u8> {
    use IntPredicate::*;
    tests.insert(condition);
    let opcode = condition.opcode()?;
    let [left, right] = condition.operands().collect::<Vec<Value>>()[..] else { return None };
    // LLVM numbers its float predicates by these bits: equal, greater, less, unordered.
    let bits = match opcode {
        Opcode::LLVMAnd => return Some(cases(left, update, tests)? & cases(right, update, tests)?),
        Opcode::LLVMOr => return Some(cases(left, update, tests)? | cases(right, update, tests)?),
        Opcode::LLVMFCmp => condition.float_predicate() as u8,
        _ => match condition.int_predicate()? {
            LLVMIntSGT | LLVMIntUGT | LLVMIntSGE | LLVMIntUGE => 2,
            LLVMIntSLT | LLVMIntULT | LLVMIntSLE | LLVMIntULE => 4,
            LLVMIntEQ | LLVMIntNE => return None,
        },
    };
    let when = |bit: u8, cases: u8| if bits & bit != 0 { cases } else { 0 };
    let (ordered, nans) = (takes::EQUAL | takes::GREATER | takes::LESS, takes::NEW_NAN | takes::OLD_NAN);
    let Update { old, new, .. } = update;
    match [left, right] {
        pair if pair == [new, old] => Some(bits & ordered | when(8, nans)),
        pair if pair == [old, new] => {
            Some(when(1, takes::EQUAL) | when(2, takes::LESS) | when(4, takes::GREATER) | when(8, nans))
        }
        pair if pair == [new, new] => Some(when(1, ordered | takes::OLD_NAN) | when(8, takes::NEW_NAN)),
        pair if pair == [old, old] => Some(when(1, ordered | takes::NEW_NAN) | when(8, takes::OLD_NAN)),
        _ => None,
    }
}
