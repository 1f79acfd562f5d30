//! Bands: the loops of a schedule tree.

use crate::{Aff, PwAff, Set, Space, UnionPwAff, row};

/// Consecutive loops, outermost first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Band {
    /// One for each loop.
    pub members: Vec<Member>,
    /// No dependence that outer nodes leave open runs backward in any member, so the band may be permuted and tiled.
    pub permutable: bool,
    /// The part of the loops to generate apart from the rest, such as the full tiles.
    /// Its dimensions are the members of all outer bands, and then of this one.
    pub isolate: Option<Set>,
}

/// One loop of a [`Band`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// The iteration of this loop in which each instance runs. It has no denominator.
    pub schedule: UnionPwAff,
    /// The loop is parallel where it stands: it carries no coincidence constraint.
    pub coincident: bool,
    /// How to generate the loop outside the isolated part.
    pub loop_type: LoopType,
    /// How to generate the loop within the isolated part.
    pub isolated_loop_type: LoopType,
}

/// How loop generation splits the iterations of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoopType {
    /// As it sees fit.
    #[default]
    Default,
    /// One loop, in which each statement appears once.
    Atomic,
    /// One loop for each range over which the same statements run.
    Separate,
    /// No loop: one copy of the body for each iteration.
    Unroll,
}

impl LoopType {
    /// The types that a band's options can ask for, with their names there.
    pub(super) const NAMED: [(LoopType, &str); 3] =
        [(LoopType::Atomic, "atomic"), (LoopType::Separate, "separate"), (LoopType::Unroll, "unroll")];
}

pub(crate) fn has_fractions(schedule: &UnionPwAff) -> bool {
    schedule.parts.iter().flat_map(|part| &part.pieces).any(|(_, function)| !function.denominator().is_one())
}

impl Band {
    /// A band that claims nothing and has no options.
    pub fn new(members: Vec<Member>) -> Band {
        Band { members, ..Band::default() }
    }
}

impl Member {
    /// A member that claims nothing and has no options. A function with a denominator is rounded down.
    pub fn new(schedule: UnionPwAff) -> Member {
        let schedule = if has_fractions(&schedule) { schedule.map(|function| function.floor()) } else { schedule };
        Member { schedule, coincident: false, loop_type: LoopType::Default, isolated_loop_type: LoopType::Default }
    }

    /// A member from each statement's set space and its row `[constant, parameters, dimensions]`.
    pub fn from_rows(rows: impl IntoIterator<Item = (Space, Vec<i64>)>) -> Member {
        let part = |(space, entries): (Space, Vec<i64>)| PwAff::from(Aff::from_row(space, &row::from_i64(&entries)));
        Member::new(UnionPwAff { parts: rows.into_iter().map(part).collect() })
    }

    /// The row `[constant, parameters, dimensions]` of the statement with this set space.
    /// There is none if its function is missing, piecewise, divides, or needs other parameters.
    pub fn row(&self, statement: &Space) -> Option<Vec<i64>> {
        let function = self.schedule.get(statement.range.as_ref()?)?.as_aff()?;
        let (space, numerator) = (function.space(), function.numerator());
        let (variables, divisions) = numerator.split_at(1 + space.n_vars());
        if !function.denominator().is_one() || !row::is_zero(divisions) {
            return None;
        }
        let mut entries = vec![0; 1 + statement.n_vars()];
        for (column, entry) in variables.iter().enumerate().filter(|(_, entry)| !entry.is_zero()) {
            let target = match column.checked_sub(1) {
                None => 0,
                Some(variable) if variable < space.n_params() => {
                    1 + statement.params.iter().position(|name| *name == space.params[variable])?
                }
                Some(_) => column - space.n_params() + statement.n_params(),
            };
            entries[target] = entry.to_i64()?;
        }
        Some(entries)
    }
}
