//! The reductions of a league whose partial results start from the original.
//!
//! Teams may run one after another, so they cannot meet before the first combines, and a variable that is reduced by
//! reference cannot be saved either, as only its recipe knows its shape. So the original is left alone until the league
//! has ended. The first team's partial result is made before the league, the other teams combine theirs into it once
//! that team is done, and the sender combines it into the original.

use skewer_framework::{Value, Values};
use skewer_omp::omp::MemoryOrder;
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::scf;

use super::Lowering;
use super::atomic::Atomic;
use super::reductions::Reduction;
use crate::Result;
use crate::clauses::DataClauses;

/// What the first team keeps in the sender's frame.
pub struct FirstTeam<'ir> {
    partial_results: Vec<(Reduction<'ir>, Value<'ir>)>,
    /// Points to an `i32`.
    is_done: Value<'ir>,
}

impl<'ir> FirstTeam<'ir> {
    fn partial_result(&self, reduction: &Reduction<'ir>) -> Option<Value<'ir>> {
        let found = self.partial_results.iter().find(|(own, _)| own.stand_in == reduction.stand_in);
        found.map(|&(_, partial)| partial)
    }
}

impl<'ir> Lowering<'_, '_, 'ir> {
    /// `None` if no reduction of the league `number` starts from its original.
    pub(super) fn prepare_first_team(&self, number: usize) -> Result<Option<FirstTeam<'ir>>> {
        let (e, league) = (self.e, self.op(number));
        let mut partial_results = Vec::new();
        for reduction in self.reductions_of(league, &DataClauses::of(league).reductions)? {
            if reduction.starts_from_original() {
                partial_results.push((reduction, self.start_reduction(&reduction)?));
            }
        }
        if partial_results.is_empty() {
            return Ok(None);
        }
        let is_done = e.slot(e.i32)?;
        e.store(e.word(0), is_done)?;
        Ok(Some(FirstTeam { partial_results, is_done }))
    }

    /// What each team of the league `number` runs.
    pub(super) fn team(&self, number: usize, first: Option<&FirstTeam<'ir>>) -> Result {
        let e = self.e;
        let Some(first) = first else {
            let copies = self.make_copies(number)?;
            self.inline_body(number)?;
            return self.finish_copies(copies, true);
        };
        let team_number = e.query("omp_get_team_num")?;
        let is_later = e.is_nonzero(team_number);
        let copies = self.make_copies_by(number, |reduction| {
            let Some(of_first) = first.partial_result(reduction) else { return self.start_reduction(reduction) };
            let branch = e.build(|b| scf::if_(b, is_later, &[of_first.ty()]));
            e.fill(branch.then, &[], |_| Ok(Values::from_slice(&[self.start_reduction(reduction)?])))?;
            e.fill(branch.otherwise, &[], |_| Ok(Values::from_slice(&[of_first])))?;
            Ok(branch.results[0])
        })?;
        self.inline_body(number)?;

        // A runtime that runs teams in turn begins with the first, so only one that runs them at once ever waits.
        let is_done = Atomic::new(e, first.is_done, e.i32, Some(MemoryOrder::AcqRel))?;
        let is_running =
            |_: &[Value<'ir>]| Ok((e.compare(IntPredicate::Eq, is_done.read()?, e.word(0)), Values::new()));
        let branch = e.when(is_later, || e.repeat(&[], &[], is_running, |_| Ok(Values::new())).map(drop))?;
        e.fill_plain(branch.otherwise, || is_done.write(e.word(1)))?;
        self.finish_copies_by(copies, |reduction, partial| {
            let Some(of_first) = first.partial_result(reduction) else {
                return self.finish_reduction(reduction, partial, true);
            };
            e.when(is_later, || self.finish_reduction(&reduction.with_original(of_first), partial, true)).map(drop)
        })
    }

    pub(super) fn finish_first_team(&self, first: &FirstTeam<'ir>) -> Result {
        for (reduction, partial) in &first.partial_results {
            self.finish_reduction(reduction, *partial, true)?;
        }
        Ok(())
    }
}
