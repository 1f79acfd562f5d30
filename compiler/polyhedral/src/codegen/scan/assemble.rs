//! Turns a list of guarded blocks into nested `if`s and `else`s.

use std::collections::VecDeque;

use super::Scanner;
use crate::Result;
use crate::codegen::algebra::{Facts, Row};
use crate::codegen::ast::{Block, Node};
use crate::codegen::express::all;

/// Keeps a long unrolled loop, in which each guard implies the one before, from nesting as deep as it is long.
const MAX_NESTING: usize = 32;

/// A block that runs only if all of `guard` holds, and counts on that.
pub(super) struct Guarded {
    pub guard: Vec<Row>,
    pub body: Block,
}

impl From<Block> for Guarded {
    fn from(body: Block) -> Guarded {
        Guarded { guard: Vec::new(), body }
    }
}

/// Removes and returns the `wanted` constraints that guard all of the entries.
pub(super) fn take_shared(entries: &mut [Guarded], wanted: impl Fn(&Row) -> bool) -> Vec<Row> {
    let mut shared = entries.first().map_or(Vec::new(), |first| first.guard.clone());
    shared
        .retain(|row| wanted(row) && entries.iter().all(|entry| entry.guard.iter().any(|it| it.plainly_implies(row))));
    entries.iter_mut().for_each(|entry| entry.guard.retain(|row| !shared.contains(row)));
    shared
}

fn entails(facts: &Facts, guard: &[Row], other: &[Row]) -> bool {
    if other.iter().all(|row| guard.iter().any(|own| own.plainly_implies(row))) {
        return true;
    }
    !guard.is_empty() && {
        let facts = facts.with(guard);
        other.iter().all(|row| facts.implies(row))
    }
}

impl<'s> Scanner<'s> {
    pub(super) fn assemble(&self, entries: Vec<Guarded>, facts: &Facts<'s>) -> Result<Block> {
        self.nest(entries.into(), facts, 0)
    }

    fn nest(&self, mut entries: VecDeque<Guarded>, facts: &Facts<'s>, nesting: usize) -> Result<Block> {
        let mut block = Vec::with_capacity(entries.len());
        while let Some(first) = entries.pop_front() {
            self.symbols.pay()?;
            if first.guard.is_empty() {
                block.extend(first.body);
                continue;
            }
            let mut no_others = VecDeque::new();
            let others = if nesting < MAX_NESTING { &mut entries } else { &mut no_others };
            let (guard, then) = self.run_under_one_guard(first, others, facts, nesting)?;
            let otherwise = self.run_under_negation(&guard, others, facts, nesting)?;
            let condition = self.builder(facts).conjunction(&guard)?;
            block.push(match <[Node; 1]>::try_from(then) {
                Ok([Node::If { condition: inner, then, otherwise: none }])
                    if none.is_empty() && otherwise.is_empty() =>
                {
                    Node::If { condition: all(vec![condition, inner]), then, otherwise }
                }
                Ok(then) => Node::If { condition, then: then.into(), otherwise },
                Err(then) => Node::If { condition, then, otherwise },
            });
        }
        Ok(block)
    }

    /// Takes entries as long as one's guard is implied by all the others', so that sharing it adds no `if`.
    fn run_under_one_guard(
        &self,
        first: Guarded,
        entries: &mut VecDeque<Guarded>,
        facts: &Facts<'s>,
        nesting: usize,
    ) -> Result<(Vec<Row>, Block)> {
        let (mut run, mut weakest) = (vec![first], 0);
        while let Some(next) = entries.front().filter(|next| !next.guard.is_empty()) {
            if !entails(facts, &next.guard, &run[weakest].guard) {
                if !entails(facts, &run[weakest].guard, &next.guard) {
                    break;
                }
                weakest = run.len();
            }
            run.extend(entries.pop_front());
        }
        let guard = std::mem::take(&mut run[weakest].guard);
        if run.len() == 1 {
            return Ok((guard, run.swap_remove(0).body));
        }
        let then = self.nest_under(run, &facts.with(&guard), nesting)?;
        Ok((guard, then))
    }

    /// Takes the entries that cannot run where `guard` holds, if knowing that shortens their own guards.
    fn run_under_negation(
        &self,
        guard: &[Row],
        entries: &mut VecDeque<Guarded>,
        facts: &Facts<'s>,
        nesting: usize,
    ) -> Result<Block> {
        let ([row], Some(false)) = (guard, entries.front().map(|next| next.guard.is_empty())) else {
            return Ok(Vec::new());
        };
        let mut negations = self.symbols.negate(row);
        if negations.len() > 1 {
            negations.retain(|negation| !facts.contradicts(negation));
        }
        let [negation] = &negations[..] else { return Ok(Vec::new()) };
        let excluded = |entry: &&Guarded| entails(facts, &entry.guard, std::slice::from_ref(negation));
        let count = entries.iter().take_while(excluded).count();
        if count == 0 {
            return Ok(Vec::new());
        }
        let facts = facts.with([negation]);
        if !entries.iter().take(count).flat_map(|entry| &entry.guard).any(|row| facts.implies(row)) {
            return Ok(Vec::new());
        }
        self.nest_under(entries.drain(..count).collect(), &facts, nesting)
    }

    fn nest_under(&self, run: Vec<Guarded>, facts: &Facts<'s>, nesting: usize) -> Result<Block> {
        let simplified = run.into_iter().map(|Guarded { guard, body }| Guarded { guard: facts.gist(guard), body });
        self.nest(simplified.collect(), facts, nesting + 1)
    }
}
