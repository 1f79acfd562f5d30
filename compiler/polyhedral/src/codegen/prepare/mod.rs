//! Turns a schedule into a [`Plan`], which orders things, and [`Piece`]s, which hold the instances.

mod convert;
mod hidden;
mod levels;
mod map;
mod tree;

pub(super) use convert::{Converter, is_exactly_empty};
pub(super) use levels::Clause;
pub(super) use map::from_map;
pub(super) use tree::from_tree;

use super::algebra::{Facts, Quotient, Row, Symbols};
use crate::{Error, LoopType, Name, Result, Tuple};

/// The generator recurses once for each dimension, and has to stay within a thread's stack.
const MAX_DEPTH: usize = 128;

fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Error::invalid(format!("the loops would have more than {MAX_DEPTH} dimensions")));
    }
    Ok(())
}

/// A schedule tree without its sets.
#[derive(Default)]
pub(super) enum Plan {
    #[default]
    Leaf,
    Dimension(Box<Dimension>),
    /// Each piece takes the child that its path names at position `fork`.
    Fork {
        fork: usize,
        ordered: bool,
        children: Vec<Plan>,
    },
    Mark(Name, Box<Plan>),
    /// Constraints on the parameters that may be assumed below.
    Context(Vec<Row>, Box<Plan>),
}

/// One band member.
#[derive(Default)]
pub(super) struct Dimension {
    pub coincident: bool,
    pub loop_type: LoopType,
    pub isolated: Option<Isolated>,
    /// Parts of the schedule space that get loops of their own. Where they overlap, the earlier one decides.
    pub regions: Vec<Region>,
    pub child: Plan,
}

/// What a band's isolated set asks of one member.
pub(super) struct Isolated {
    pub starts_band: bool,
    pub rows: Vec<Row>,
    pub loop_type: LoopType,
}

pub(super) struct Region {
    pub rows: Vec<Row>,
    /// `None` for a separation class.
    pub loop_type: Option<LoopType>,
}

/// A convex part of one statement's instances that follows one path through the plan.
pub(super) struct Piece {
    pub statement: Tuple,
    pub path: Vec<usize>,
    /// The constraints by level. The points that satisfy them are in one-to-one correspondence with the instances.
    /// Levels past the schedule's scan whatever it leaves open.
    pub levels: Vec<Vec<Clause>>,
    pub arguments: Vec<Quotient>,
}

/// A piece whose constraints are still on the statement's dimensions, which are the first hidden variables.
#[derive(Clone)]
struct Draft {
    statement: Tuple,
    path: Vec<usize>,
    schedule: Vec<Row>,
    domain: Vec<Row>,
}

impl Draft {
    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.schedule.iter().chain(&self.domain)
    }

    /// `None` if there turn out to be no instances.
    fn finish(self, depth: usize, context: &Facts, symbols: &Symbols) -> Result<Option<Piece>> {
        let rows = self.schedule.into_iter().chain(self.domain).collect();
        let Some(solved) = hidden::solve(rows, self.statement.len(), depth, context, symbols)? else { return Ok(None) };
        check_depth(solved.depth)?;
        let levels = levels::project(solved.rows, solved.depth, context, symbols)?;
        Ok(levels.map(|levels| Piece {
            statement: self.statement,
            path: self.path,
            levels,
            arguments: solved.arguments,
        }))
    }
}

pub(super) struct Prepared {
    pub plan: Plan,
    pub pieces: Vec<Piece>,
}

impl Prepared {
    /// Where one piece's argument is right for all the pieces of its statement, they all take it, and can share code.
    pub(super) fn unify_arguments(&mut self, context: &Facts, symbols: &Symbols) {
        let same_call = |left: &Piece, right: &Piece| {
            left.statement == right.statement && left.path == right.path && left.levels.len() == right.levels.len()
        };
        for pieces in self.pieces.chunk_by_mut(same_call) {
            if pieces.iter().all(|piece| piece.arguments == pieces[0].arguments) {
                continue;
            }
            let facts: Vec<Facts> =
                pieces.iter().map(|piece| context.with(piece.levels.iter().flatten().map(|it| &it.row))).collect();
            for position in 0..pieces[0].arguments.len() {
                let arguments = || pieces.iter().map(|piece| &piece.arguments[position]);
                let suits_all = |candidate: &&Quotient| {
                    arguments().zip(&facts).all(|(own, facts)| {
                        let scaled = own.numerator.clone().times(&candidate.denominator);
                        facts.implies(&symbols.zero(scaled.minus(&candidate.numerator.clone().times(&own.denominator))))
                    })
                };
                if let Some(shared) = arguments().find(suits_all).cloned() {
                    pieces.iter_mut().for_each(|piece| piece.arguments[position] = shared.clone());
                }
            }
        }
    }
}

/// The parameter values that the loops have to handle.
pub(super) struct Context<'s> {
    /// What all the cases share.
    pub facts: Facts<'s>,
    pub cases: Vec<Vec<Row>>,
}

impl<'s> Context<'s> {
    const MAX_CASES: usize = 64;

    pub(super) fn universe(symbols: &'s Symbols<'s>) -> Self {
        Context { facts: Facts::new(symbols), cases: vec![Vec::new()] }
    }

    pub(super) fn restrict(&mut self, cases: &[Vec<Row>], symbols: &Symbols) {
        self.facts = self.facts.with(&common_rows(cases, &self.facts, symbols));
        if cases.len() > 1 && self.cases.len() * cases.len() <= Self::MAX_CASES {
            self.cases = self.cases.iter().flat_map(|old| cases.iter().map(|new| [&old[..], new].concat())).collect();
        }
    }
}

/// The constraints of the `parts` that hold in all of them.
fn common_rows(parts: &[Vec<Row>], context: &Facts, symbols: &Symbols) -> Vec<Row> {
    if let [only] = parts {
        return only.clone();
    }
    let facts: Vec<Facts> = parts.iter().map(|part| context.with(part)).collect();
    let candidates = parts.iter().flatten().flat_map(|row| symbols.halves(row));
    candidates.filter(|row| facts.iter().all(|part| part.implies(row))).collect()
}
