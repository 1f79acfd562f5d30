//! `parallel` and `teams`.

use skewer_framework::{Op, Value};
use skewer_omp::gomp::{self, Placement, Schedule};
use skewer_omp::omp::{self, ProcBind};

use super::Lowering;
use super::capture::Outlined;
use super::loops::Nest;
use super::schedule::Dealing;
use crate::clauses::DataClauses;
use crate::emit::is_alloca;
use crate::scan::{Kind, makes_tasks};
use crate::{Result, holds};

/// The worksharing that a team starts with.
enum Beginning<'ir> {
    Nothing,
    Loop { schedule: Schedule, count: Value<'ir>, chunk: Value<'ir> },
    Sections(u32),
}

impl<'ir> Lowering<'_, '_, 'ir> {
    pub(super) fn parallel(&self, number: usize) -> Result {
        let (e, region) = (self.e, self.view::<omp::Parallel>(number));
        self.read_unchanging_variables(region.op)?;
        let threads = self.team_size(region.num_threads, region.if_expr);
        let placement = region.proc_bind_kind.map(|binding| match binding {
            ProcBind::Primary | ProcBind::Master => Placement::Primary,
            ProcBind::Close => Placement::Close,
            ProcBind::Spread => Placement::Spread,
        });
        let beginning = self.beginning(number)?;
        let cancellable = self.tree.constructs[number].cancellable;
        let meet = || {
            if cancellable {
                e.runtime_test("GOMP_barrier_cancel", &[]).map(drop)
            } else {
                e.runtime("GOMP_barrier", &[])
            }
        };
        // The barrier that ends the region comes after the frame has gone, too late for tasks that use it.
        let has_frame = || {
            DataClauses::of(region.op).makes_copies()
                || self.defaults.contains_key(&region.op)
                || holds(region.op, &is_alloca)
        };
        let waits_for_tasks = holds(region.op, &makes_tasks) && has_frame();

        let Outlined { name, captures } = self.outline("parallel", &[], |_| {
            let (waits, copies) = (self.waits_for_copies(number)?, self.make_copies(number)?);
            if waits {
                meet()?;
            }
            self.with_exit(number, || self.inline_body(number))?;
            if waits_for_tasks {
                meet()?;
            }
            self.finish_copies(copies, true)
        })?;
        e.build(|b| match beginning {
            Beginning::Nothing => gomp::parallel(b, name, placement, threads, &captures),
            Beginning::Loop { schedule, count, chunk } => {
                gomp::parallel_loop(b, name, placement, schedule, threads, count, chunk, &captures)
            }
            Beginning::Sections(count) => gomp::parallel_sections(b, name, placement, count, threads, &captures),
        });
        Ok(())
    }

    pub(super) fn teams(&self, number: usize) -> Result {
        let (e, league) = (self.e, self.view::<omp::Teams>(number));
        self.read_unchanging_variables(league.op)?;
        let first = self.prepare_first_team(number)?;
        let teams = self.team_size(league.num_teams_upper, league.if_expr);
        let thread_limit = self.team_size(league.thread_limit, None);
        let Outlined { name, captures } = self.outline("teams", &[], |_| self.team(number, first.as_ref()))?;
        e.build(|b| gomp::teams(b, name, teams, thread_limit, &captures));
        first.map_or(Ok(()), |first| self.finish_first_team(&first))
    }

    /// Moves the region of a construct here, once its arguments have been replaced.
    pub(super) fn inline_body(&self, number: usize) -> Result {
        self.e.inline(self.op(number).region(0), &[]);
        Ok(())
    }

    /// 0 lets the runtime choose.
    fn team_size(&self, wanted: Option<Value<'ir>>, condition: Option<Value<'ir>>) -> Value<'ir> {
        let e = self.e;
        let size = wanted.map_or_else(
            || e.word(0),
            |wanted| e.zero_extend(e.min(e.positive(wanted), e.index(i32::MAX.into())), e.i32),
        );
        condition.map_or(size, |condition| e.select(condition, size, e.word(1)))
    }

    /// Has the runtime begin the first construct of a region along with the team, which saves the threads a race
    /// to set it up. All that it depends on must be known to the sender.
    fn beginning(&self, region: usize) -> Result<Beginning<'ir>> {
        let (e, parallel, first) = (self.e, self.op(region), region + 1);
        let Some(inner) = self.tree.constructs.get(first) else { return Ok(Beginning::Nothing) };
        let leading =
            parallel.region(0).entry().and_then(|entry| entry.ops().find(|&op| !op.is_pure() && !is_alloca(op)));
        let waits_first =
            |number: usize| Ok(self.waits_for_copies(number)? || !DataClauses::of(self.op(number)).linear.is_empty());
        let mut waits = false;
        for number in self.tree.with_parts(first).chain([region]).filter(|_| leading == Some(inner.op)) {
            waits |= waits_first(number)?;
        }
        if leading != Some(inner.op) || self.tree.constructs[region].cancellable || waits {
            return Ok(Beginning::Nothing);
        }
        let beginning = match (inner.kind, self.dealing(first)) {
            (Kind::Sections, _) => Beginning::Sections(
                inner.op.region(0).block().ops().filter(|op: &Op<'ir>| op.is::<omp::Section>()).count() as u32,
            ),
            (Kind::Loop, Dealing::Dynamic(schedule)) => {
                let (nest, chunk) = (self.loop_nest(first)?, self.view::<omp::Wsloop>(first).schedule_chunk);
                let is_known = |&value: &Value<'ir>| e.known(value).is_some() || !value.is_defined_inside(parallel);
                if !nest.bounds.iter().chain(&chunk).all(is_known) {
                    return Ok(Beginning::Nothing);
                }
                let count = Nest::new(e, &nest)?.whole.end;
                Beginning::Loop { schedule, count, chunk: chunk.map_or_else(|| e.index(1), |chunk| e.positive(chunk)) }
            }
            _ => return Ok(Beginning::Nothing),
        };
        self.begun.borrow_mut().insert(inner.op);
        Ok(beginning)
    }
}
