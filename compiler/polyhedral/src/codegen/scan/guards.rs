//! Decides which conditions to test, and tests each as far out as possible.

use std::rc::Rc;

use super::{Guarded, Item, Items, Scanner, Scope, classes};
use crate::Result;
use crate::codegen::algebra::{Facts, Row};
use crate::codegen::ast::{Block, Condition, Node};

impl<'s> Scanner<'s> {
    /// Emits what `body` makes of the items, under the conditions that they share.
    pub(super) fn guarded(
        &mut self,
        mut items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
        body: impl FnOnce(&mut Self, Items<'s>, Scope<'_, 's>) -> Result<Guarded>,
    ) -> Result<()> {
        items.retain_mut(|item| {
            item.pending.retain(|clause| !scope.facts.plainly_implies(&clause.row));
            if item.guard(scope.depth).is_empty() {
                return true;
            }
            let possible = item.may_have_instances();
            drop_implied_guards(item, scope);
            possible
        });
        if items.is_empty() {
            return Ok(());
        }
        let guard = self.shared_guard(&mut items, scope);
        let facts = if guard.is_empty() { scope.facts.clone() } else { Rc::new(scope.facts.with(&guard)) };
        if !guard.is_empty() {
            items.iter_mut().for_each(|item| item.pending.retain(|clause| !facts.plainly_implies(&clause.row)));
        }
        let Guarded { guard: inner, body } = body(self, items, Scope { facts: &facts, ..scope })?;
        if !body.is_empty() {
            let guard = if inner.is_empty() { guard } else { scope.facts.gist([guard, inner].concat()) };
            out.push(Guarded { guard, body });
        }
        Ok(())
    }

    fn shared_guard(&self, items: &mut [Item<'s>], scope: Scope<'_, 's>) -> Vec<Row> {
        if let [only] = items {
            return only.guard(scope.depth);
        }
        let mut candidates: Vec<Row> = Vec::new();
        for row in items.iter().flat_map(|item| item.guard(scope.depth)) {
            if !candidates.contains(&row) {
                candidates.push(row);
            }
        }
        if !candidates.is_empty() {
            items.iter_mut().for_each(Item::refresh);
            candidates.retain(|row| items.iter().all(|item| item.facts.implies(row)));
        }
        scope.facts.gist(candidates)
    }

    /// If the items are sets of twins that all have the same guards, keeps one of each, and returns the disjunction
    /// of those guards unless it always holds. The current dimension has been loaded.
    pub(super) fn merge_twins(&self, items: &mut Items<'s>, scope: Scope<'_, 's>) -> Result<Option<Condition>> {
        let depth = scope.depth;
        if items.len() < 2 || items.iter().any(|item| item.guard(depth).is_empty()) {
            return Ok(None);
        }
        let twins = classes(items.iter(), |left, right| left.is_twin_of(right, depth, depth + 2));
        let guards = |class: &[&Item]| class.iter().map(|item| item.guard(depth)).collect::<Vec<_>>();
        let first = guards(&twins[0]);
        if first.len() < 2 || twins[1..].iter().any(|class| guards(class) != first) {
            return Ok(None);
        }
        *items = twins.into_iter().map(|class| class[0].clone()).collect();
        for item in items {
            item.pending.retain(|clause| clause.row.level > depth);
            item.facts = scope.facts.clone();
            item.refresh();
        }
        self.any_of(first, scope.facts)
    }

    /// The disjunction of `cases`, or `None` if it always holds.
    pub(super) fn any_of(&self, mut cases: Vec<Vec<Row>>, facts: &Facts<'s>) -> Result<Option<Condition>> {
        let mut index = 0;
        while index < cases.len() {
            let mut case = facts.gist(cases.remove(index));
            let covered = |part: Facts| cases.iter().any(|other| other.iter().all(|row| part.implies(row)));
            // A row can go if what it keeps out of this case lies in another.
            for position in (0..case.len()).rev() {
                let row = case.remove(position);
                let rest = facts.with(&case);
                if !self.symbols.negate(&row).iter().all(|negation| covered(rest.with([negation]))) {
                    case.insert(position, row);
                }
            }
            if case.is_empty() {
                return Ok(None);
            }
            if !covered(facts.with(&case)) {
                cases.insert(index, case);
                index += 1;
            }
            self.symbols.pay()?;
        }
        let builder = self.builder(facts);
        let mut parts = cases.iter().map(|case| builder.conjunction(case)).collect::<Result<Vec<_>>>()?;
        Ok(Some(if parts.len() == 1 { parts.swap_remove(0) } else { Condition::Or(parts) }))
    }
}

/// Drops the guards that the scope, the other guards and the loops still to come make needless.
fn drop_implied_guards(item: &mut Item, scope: Scope) {
    let testable = item.pending.extract_if(.., |clause| clause.is_required() && clause.row.level <= scope.depth);
    let mut guard: Vec<_> = testable.collect();
    guard.sort_by_key(|clause| (!clause.row.is_congruence(), std::cmp::Reverse(clause.row.expr.terms.len())));
    let rows: Vec<Row> = guard.iter().map(|clause| clause.row.clone()).collect();
    let keep = if item.pending.is_empty() {
        scope.facts.irredundant(&rows)
    } else {
        scope.facts.with(item.rows()).irredundant(&rows)
    };
    item.pending.extend(guard.into_iter().zip(keep).rev().filter_map(|(clause, keep)| keep.then_some(clause)));
}

pub(super) fn under(condition: Option<Condition>, body: Block) -> Block {
    match condition {
        Some(condition) if !body.is_empty() => vec![Node::If { condition, then: body, otherwise: Vec::new() }],
        _ => body,
    }
}
