//! Walks the plan from the outermost dimension inwards.
//!
//! The code is right if three things hold, and all else here is about making it good:
//! - an item's instances are those that satisfy the scope's facts, its required clauses and its deeper levels;
//! - a split yields groups that partition the instances, in the order of the schedule;
//! - a loop covers its items' values, and a statement is guarded by every required clause that is left.
//!
//! The problem and the separation of statements are those of Quilleré, Rajopadhye and Wilde, "Generation of efficient
//! nested loops from polyhedra" (2000). The options follow Grosser, Verdoolaege and Cohen, "Polyhedral AST generation
//! is more than scanning polyhedra" (2015). With `separate`, and for `n >= 1`:
//!
//! ```text
//! A[i] -> [i, 0]     : 0 <= i < n            A(0)
//! B[i] -> [i + 1, 1] : 0 <= i < n     =>     for c = 1 to n - 1:  A(c); B(c - 1)
//!                                            B(n - 1)
//! ```

mod assemble;
mod calls;
mod guards;
mod item;
mod loops;
mod order;
mod split;
mod stride;
mod unroll;

use std::rc::Rc;

use self::assemble::Guarded;
use self::item::Item;
use super::algebra::{Facts, Kind, Linear, Quotient, Row, Symbols, Var};
use super::ast::{Block, Node};
use super::express::Builder;
use super::prepare::{Clause, Context, Dimension, Plan, Prepared};
use crate::{Int, LoopType, Result};

pub(super) fn generate<'s>(
    prepared: &'s Prepared,
    context: Context<'s>,
    allow_endless: bool,
    symbols: &'s Symbols<'s>,
) -> Result<Block> {
    let facts = Rc::new(context.facts);
    let deepest = prepared.pieces.iter().map(|piece| piece.levels.len()).max().unwrap_or(0);
    let mut scanner = Scanner { symbols, values: vec![None; deepest], cases: context.cases, allow_endless };
    let items = prepared.pieces.iter().map(|piece| Item::new(piece, &facts)).collect();
    let scope = Scope { facts: &facts, depth: 0, isolated: false, loop_type: LoopType::Default };
    scanner.block(scope, |scanner, out| scanner.scan(&prepared.plan, items, scope, out))
}

struct Scanner<'s> {
    symbols: &'s Symbols<'s>,
    /// By depth, the schedule's value in terms of the open loops, unless it is just the counter of that depth.
    values: Vec<Option<Quotient>>,
    /// The context as a union, which only unrolling needs.
    cases: Vec<Vec<Row>>,
    allow_endless: bool,
}

type Items<'s> = Vec<Item<'s>>;

/// A place in the generated code.
#[derive(Clone, Copy)]
struct Scope<'a, 's> {
    /// What the context and the enclosing loops and guards ensure.
    facts: &'a Rc<Facts<'s>>,
    /// The number of schedule dimensions that have a value.
    depth: usize,
    /// Whether the band's earlier members lie in its isolated set.
    isolated: bool,
    /// How the current dimension, or else the previous one, is split.
    loop_type: LoopType,
}

impl<'s> Scanner<'s> {
    fn builder<'b>(&self, facts: &'b Facts<'s>) -> Builder<'b, 's> {
        Builder { facts, symbols: self.symbols }
    }

    fn value(&self, var: Var) -> Option<&Quotient> {
        match var {
            Var::Counter(depth) => self.values[depth as usize].as_ref(),
            _ => None,
        }
    }

    /// A constraint of a piece or region, in terms of the open loops.
    fn resolve(&self, row: &Row) -> Row {
        self.symbols.substitute_in_row(row, &|var| self.value(var))
    }

    fn block(
        &mut self,
        scope: Scope<'_, 's>,
        fill: impl FnOnce(&mut Self, &mut Vec<Guarded>) -> Result<()>,
    ) -> Result<Block> {
        let mut entries = Vec::new();
        fill(self, &mut entries)?;
        self.assemble(entries, scope.facts)
    }

    fn scan(&mut self, plan: &Plan, items: Items<'s>, scope: Scope<'_, 's>, out: &mut Vec<Guarded>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        self.symbols.pay()?;
        match plan {
            Plan::Leaf => self.leaf(items, scope, out),
            Plan::Dimension(dimension) => self.dimension(dimension, items, scope, out),
            Plan::Fork { fork, children, .. } => {
                let mut groups: Vec<Items> = children.iter().map(|_| Vec::new()).collect();
                items.into_iter().for_each(|item| groups[item.piece.path[*fork]].push(item));
                children.iter().zip(groups).try_for_each(|(child, group)| self.scan(child, group, scope, out))
            }
            Plan::Mark(name, child) => self.guarded(items, scope, out, |scanner, items, scope| {
                let body = scanner.block(scope, |scanner, out| scanner.scan(child, items, scope, out))?;
                Ok(if body.is_empty() { body } else { vec![Node::Mark { name: name.clone(), body }] }.into())
            }),
            Plan::Context(rows, child) if rows.is_empty() => self.scan(child, items, scope, out),
            Plan::Context(rows, child) => self.guarded(items, scope, out, |scanner, items, scope| {
                let scope = Scope { facts: &Rc::new(scope.facts.with(rows)), ..scope };
                scanner.block(scope, |scanner, out| scanner.scan(child, items, scope, out)).map(Guarded::from)
            }),
        }
    }

    fn dimension(
        &mut self,
        dimension: &Dimension,
        mut items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        let scope = Scope { loop_type: dimension.loop_type, ..scope };
        if let Some(values) = self.fixed_values(dimension, &items, scope.depth) {
            return self.in_order_of(values, &dimension.child, items, scope, out);
        }
        items.retain_mut(|item| self.load(item, scope.depth, 0) && item.may_have_instances());
        for (group, scope) in self.carve(dimension, items, scope) {
            if scope.loop_type == LoopType::Unroll {
                self.unroll(dimension, group, scope, out)?;
                continue;
            }
            for mut component in self.components(&dimension.child, group, scope)? {
                self.shift_together(&mut component, scope);
                if scope.loop_type == LoopType::Separate {
                    self.separate(dimension, component, scope, out)?;
                } else {
                    self.one_loop(dimension, component, scope, out)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the clauses of the dimension at `depth`, but for the first `skip`. False if one of them cannot hold.
    fn load(&self, item: &mut Item, depth: usize, skip: usize) -> bool {
        let mut clauses = item.piece.levels[depth + 1][skip..].iter();
        clauses.all(|clause| item.add(Clause { row: self.resolve(&clause.row), ..*clause }))
    }

    /// Each item's only value, if these differ by constants. This is most dimensions of most schedules.
    fn fixed_values(&self, dimension: &Dimension, items: &[Item], depth: usize) -> Option<Vec<Linear>> {
        if dimension.isolated.is_some() || !dimension.regions.is_empty() {
            return None;
        }
        let mut values: Vec<Linear> = Vec::with_capacity(items.len());
        for item in items {
            let first = item.piece.levels[depth + 1].first().filter(|clause| clause.row.kind == Kind::Zero)?;
            self.symbols.slope(&first.row, depth).filter(|slope| slope.is_unit())?;
            let value = Quotient::root(&first.row.expr, Var::counter(depth));
            let value = self.symbols.substitute(&value.numerator, &|var| self.value(var)).unwrap_or(value);
            let fits = values.first().is_none_or(|other| other.terms == value.numerator.terms);
            let splits_statement = dimension.loop_type == LoopType::Atomic
                && items
                    .iter()
                    .zip(&values)
                    .any(|(other, theirs)| other.piece.statement == item.piece.statement && *theirs != value.numerator);
            if !fits || splits_statement || !value.denominator.is_one() {
                return None;
            }
            values.push(value.numerator);
        }
        Some(values)
    }

    fn in_order_of(
        &mut self,
        values: Vec<Linear>,
        child: &Plan,
        items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        let depth = scope.depth;
        for (value, mut group) in grouped(values.into_iter().zip(items).collect(), |value| &value.constant) {
            self.values[depth] = Some(value.into());
            group.retain_mut(|item| {
                let possible = self.load(item, depth, 1);
                item.close_level(depth + 1);
                possible
            });
            self.scan(child, group, Scope { depth: depth + 1, ..scope }, out)?;
        }
        self.values[depth] = None;
        Ok(())
    }

    /// Goes on to the next dimension, where this one's value is `value` plus each item's shift.
    fn descend(
        &mut self,
        child: &Plan,
        items: Items<'s>,
        value: Quotient,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        let depth = scope.depth;
        let shifted = items.into_iter().map(|mut item| {
            item.close_level(depth + 1);
            (std::mem::take(&mut item.shift), item)
        });
        for (shift, group) in grouped(shifted.collect(), |shift| shift) {
            self.values[depth] = Some(value.plus(&shift)).filter(|it| *it != Linear::from(Var::counter(depth)).into());
            self.scan(child, group, Scope { depth: depth + 1, ..scope }, out)?;
        }
        self.values[depth] = None;
        Ok(())
    }
}

/// The items with equal keys, by increasing key.
fn grouped<'s, K>(mut keyed: Vec<(K, Item<'s>)>, rank: impl Fn(&K) -> &Int) -> Vec<(K, Items<'s>)> {
    keyed.sort_by(|left, right| rank(&left.0).cmp(rank(&right.0)));
    let mut groups: Vec<(K, Items)> = Vec::new();
    for (key, item) in keyed {
        match groups.last_mut() {
            Some((last, group)) if rank(last) == rank(&key) => group.push(item),
            _ => groups.push((key, vec![item])),
        }
    }
    groups
}

/// The classes of an equivalence, each in its first member's place.
fn classes<T>(members: impl IntoIterator<Item = T>, same: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut classes: Vec<Vec<T>> = Vec::new();
    for member in members {
        match classes.iter_mut().find(|class| same(&class[0], &member)) {
            Some(class) => class.push(member),
            None => classes.push(vec![member]),
        }
    }
    classes
}
