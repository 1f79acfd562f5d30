//! Deals the iterations of a worksharing loop out to the threads of the team.

use skewer_framework::{Value, Values};
use skewer_omp::gomp::Schedule;
use skewer_omp::omp::{self, ScheduleKind, ScheduleModifier};

use super::Lowering;
use super::loops::Nest;
use crate::Result;
use crate::emit::schedule_takes_chunk;
use crate::space::Chunk;

/// Who works out a thread's chunks. Where a schedule is optional, `None` is the static one.
#[derive(Clone, Copy)]
pub enum Dealing {
    /// The thread itself, from its number.
    Computed,
    /// The runtime, on a static schedule: it must know of the loop to cancel it.
    Static,
    Dynamic(Schedule),
    Ordered(Option<Schedule>),
    Doacross(Option<Schedule>),
}

impl<'ir> Lowering<'_, '_, 'ir> {
    pub(super) fn dealing(&self, number: usize) -> Dealing {
        let Some(shared) = self.op(number).cast::<omp::Wsloop>() else { return Dealing::Computed };
        let monotonic = shared.ordered.is_some() || shared.schedule_mod == Some(ScheduleModifier::Monotonic);
        let schedule = match (shared.schedule_kind, monotonic) {
            (Some(ScheduleKind::Dynamic), true) => Some(Schedule::Dynamic),
            (Some(ScheduleKind::Guided), true) => Some(Schedule::Guided),
            (Some(ScheduleKind::Runtime), true) => Some(Schedule::Runtime),
            (Some(ScheduleKind::Dynamic), false) => Some(Schedule::NonmonotonicDynamic),
            (Some(ScheduleKind::Guided), false) => Some(Schedule::NonmonotonicGuided),
            (Some(ScheduleKind::Runtime), false) if shared.schedule_mod == Some(ScheduleModifier::Nonmonotonic) => {
                Some(Schedule::NonmonotonicRuntime)
            }
            (Some(ScheduleKind::Runtime), false) => Some(Schedule::MaybeNonmonotonicRuntime),
            _ => None,
        };
        match (shared.ordered, schedule) {
            (Some(0), _) => Dealing::Ordered(schedule),
            (Some(_), _) => Dealing::Doacross(schedule),
            (None, Some(schedule)) => Dealing::Dynamic(schedule),
            (None, None) if self.tree.constructs[number].cancellable => Dealing::Static,
            (None, None) => Dealing::Computed,
        }
    }

    /// Runs `body` on each of this thread's parts of `chunk`, and does not wait for the others.
    pub(super) fn share_among_threads(
        &self,
        number: usize,
        nest: &Nest<'ir>,
        chunk: Chunk<'ir>,
        body: &dyn Fn(Chunk<'ir>) -> Result,
    ) -> Result {
        let (e, dealing) = (self.e, self.dealing(number));
        let size = self.op(number).cast::<omp::Wsloop>().and_then(|shared| shared.schedule_chunk);
        match (self.member(number), dealing) {
            (Some(member), Dealing::Dynamic(_)) => return self.share_in_nest(member, chunk, body),
            (Some(member), Dealing::Doacross(_)) => return self.pipeline_in_nest(number, member, nest, body),
            _ => {}
        }
        let (start_family, next_family, schedule) = match dealing {
            Dealing::Computed => {
                let place = [self.thread_number(number)?, self.thread_count(number)?];
                return chunk.deal_statically(e, place, size, body);
            }
            Dealing::Static => ("", "", None),
            Dealing::Dynamic(schedule) => ("", "", Some(schedule)),
            Dealing::Ordered(schedule) => ("ordered_", "ordered_", schedule),
            Dealing::Doacross(schedule) => ("doacross_", "", schedule),
        };
        let (name, bounds) = (schedule.map_or("static", Schedule::keyword), [e.slot(e.i64)?, e.slot(e.i64)?]);
        let next = || e.runtime_test(&format!("GOMP_loop_{next_family}{name}_next"), &bounds);
        let has_first = if self.begun.borrow().contains(&self.op(number)) {
            next()?
        } else {
            let mut arguments = match dealing {
                Dealing::Doacross(_) => self.doacross_counts(number, nest)?.to_vec(),
                _ => vec![chunk.first, chunk.end, e.index(1)],
            };
            if schedule.is_none_or(schedule_takes_chunk) {
                arguments.push(size.map_or_else(|| e.index(schedule.is_some().into()), |size| e.positive(size)));
            }
            arguments.extend(bounds);
            e.runtime_test(&format!("GOMP_loop_{start_family}{name}_start"), &arguments)?
        };
        self.with_exit(number, || {
            let run = |_: &[Value<'ir>]| {
                let dealt = Chunk { first: e.load(bounds[0], e.index)?, end: e.load(bounds[1], e.index)? };
                match dealing {
                    Dealing::Doacross(_) => _ = e.when(e.is_nonzero(chunk.end), || body(dealt))?,
                    _ => body(dealt)?,
                }
                Ok(Values::from_slice(&[next()?]))
            };
            e.repeat(&[has_first], &[], |state| Ok((state[0], Values::new())), run).map(drop)
        })?;
        e.runtime("GOMP_loop_end_nowait", &[])
    }
}
