//! The part of a piece that reaches one place in the generated code.

use std::rc::Rc;

use crate::Int;
use crate::codegen::algebra::{Facts, Kind, Quotient, Row, Symbols, Var};
use crate::codegen::prepare::{Clause, Piece};

#[derive(Clone)]
pub(super) struct Item<'s> {
    pub piece: &'s Piece,
    /// What no enclosing loop or guard ensures yet, in terms of the open loops and the current counter.
    pub pending: Vec<Clause>,
    /// The schedule's current dimension less its counter.
    pub shift: Int,
    /// True of every instance. It includes `pending` as of the last [`Item::refresh`].
    pub facts: Rc<Facts<'s>>,
}

impl<'s> Item<'s> {
    pub(super) fn new(piece: &'s Piece, context: &Rc<Facts<'s>>) -> Self {
        Item { piece, pending: piece.levels[0].clone(), shift: Int::ZERO, facts: context.clone() }
    }

    /// False if the clause cannot hold.
    pub(super) fn add(&mut self, clause: Clause) -> bool {
        let possible = !clause.row.is_false();
        if !clause.row.is_true() {
            self.pending.push(clause);
        }
        possible
    }

    /// The instances that satisfy `rows`, unless there are surely none.
    pub(super) fn restricted(&self, rows: &[Row]) -> Option<Self> {
        let mut item = self.clone();
        item.pending.extend(rows.iter().cloned().map(Clause::required));
        item.may_have_instances().then_some(item)
    }

    pub(super) fn refresh(&mut self) {
        if let Some(first) = self.pending.iter().position(|clause| !self.facts.plainly_implies(&clause.row)) {
            let facts = Rc::make_mut(&mut self.facts);
            self.pending[first..].iter().for_each(|clause| facts.assume(&clause.row));
        }
    }

    pub(super) fn may_have_instances(&mut self) -> bool {
        self.refresh();
        !self.facts.is_empty()
    }

    pub(super) fn close_level(&mut self, level: usize) {
        self.pending.retain(|clause| clause.is_required() || clause.implied_at > level);
    }

    /// Puts `value` in place of the counter at `depth`. False if that leaves no instance.
    pub(super) fn replace_counter(&mut self, depth: usize, value: &Quotient, symbols: &Symbols) -> bool {
        for clause in self.pending.iter_mut().filter(|clause| clause.row.level > depth) {
            clause.row = symbols.replace(&clause.row, Var::counter(depth), value);
        }
        self.pending.retain(|clause| !clause.row.is_true());
        !self.pending.iter().any(|clause| clause.row.is_false())
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.pending.iter().map(|clause| &clause.row)
    }

    /// The equality that gives the counter at `depth` its only value.
    pub(super) fn equality(&self, depth: usize, symbols: &Symbols) -> Option<&Row> {
        self.rows().find(|row| row.kind == Kind::Zero && symbols.is_bound(row, depth))
    }

    /// The inequalities that bound the counter at `depth`.
    pub(super) fn bounds(&self, depth: usize, symbols: &Symbols) -> Vec<Row> {
        match self.equality(depth, symbols) {
            Some(equality) => symbols.halves(equality).into_vec(),
            None => self.rows().filter(|row| symbols.is_bound(row, depth)).cloned().collect(),
        }
    }

    /// The required constraints that can be tested where `depth` dimensions have values.
    pub(super) fn guard(&self, depth: usize) -> Vec<Row> {
        let testable = self.pending.iter().filter(|clause| clause.is_required() && clause.row.level <= depth);
        testable.map(|clause| clause.row.clone()).collect()
    }

    /// Whether the two would get the same code, but for their guards, once `levels` levels are loaded.
    pub(super) fn is_twin_of(&self, other: &Item, depth: usize, levels: usize) -> bool {
        let (own, theirs) = (self.piece, other.piece);
        let inner = |clause: &&Clause| clause.row.level > depth;
        own.statement == theirs.statement
            && own.path == theirs.path
            && self.shift == other.shift
            && own.arguments == theirs.arguments
            && own.levels[levels..] == theirs.levels[levels..]
            && self.pending.iter().filter(inner).eq(other.pending.iter().filter(inner))
    }

    pub(super) fn name(&self) -> &str {
        self.piece.statement.name().unwrap_or("S")
    }
}
