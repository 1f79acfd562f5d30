//! The regions that Skewer's own passes make, which run on the nests' runtime and not on the program's OpenMP.
//!
//! Such a region becomes a function whose first argument is the thread's *member*: the address of its number and of
//! its team's size, which the runtime's other entry points take too. That runtime has only what the passes need, so a
//! marked region with anything else in it is lowered as OpenMP.

use skewer_framework::{Op, Value, Values};
use skewer_omp::{NEST_ATTRIBUTE, gomp, omp};
use skewer_upstream::func;

use super::Lowering;
use super::capture::Outlined;
use super::loops::Nest;
use super::schedule::Dealing;
use crate::Result;
use crate::clauses::DataClauses;
use crate::emit::callee;
use crate::scan::Kind;
use crate::space::Chunk;

/// The routines that a member's fields answer, in their order.
const PLACE: [&str; 2] = ["omp_get_thread_num", "omp_get_num_threads"];

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Whether the region `number` is to run on the nests' runtime.
    pub(super) fn is_nest(&self, number: usize) -> bool {
        let region = self.view::<omp::Parallel>(number);
        if region.op.attr(NEST_ATTRIBUTE).is_none() {
            return false;
        }
        let is_plain = |inner: usize| {
            let construct = &self.tree.constructs[inner];
            !construct.cancellable && !DataClauses::of(construct.op).makes_copies()
        };
        let is_served = |inner: usize| match self.kind(inner) {
            Kind::Loop => !matches!(self.dealing(inner), Dealing::Ordered(_)),
            kind => matches!(kind, Kind::Barrier | Kind::Ordered | Kind::Simd | Kind::Masked | Kind::Flush),
        };
        let mut inside = (number + 1..self.tree.constructs.len())
            .take_while(|&inner| self.tree.constructs[inner].depth > self.tree.constructs[number].depth);
        let calls_openmp = |op: Op<'ir>| callee(op).is_some_and(|name| name.starts_with("GOMP_"));
        region.num_threads.is_none()
            && region.proc_bind_kind.is_none()
            && !self.defaults.contains_key(&region.op)
            && is_plain(number)
            && inside.all(|inner| is_plain(inner) && is_served(inner))
            && !crate::holds(region.op, &calls_openmp)
    }

    pub(super) fn nest(&self, number: usize) -> Result {
        let (e, region) = (self.e, self.view::<omp::Parallel>(number));
        self.read_unchanging_variables(region.op)?;
        let wants_team = region.if_expr.unwrap_or_else(|| e.truth(true));
        let Outlined { name, captures } = self.outline("parallel", &[e.ptr], |arguments| {
            self.members.borrow_mut().insert(number, arguments[0]);
            self.answer_queries(region.op, arguments[0])?;
            self.inline_body(number)
        })?;
        e.build(|b| gomp::nest(b, name, wants_team, &captures));
        Ok(())
    }

    /// Replaces the calls in `region` that ask OpenMP for the thread's place.
    fn answer_queries(&self, region: Op<'ir>, member: Value<'ir>) -> Result {
        let e = self.e;
        for call in region.find_all::<func::Call>() {
            let is_declared = e.symbol(call.callee.0).is_some_and(|function| function.region(0).entry().is_none());
            let field = PLACE.iter().position(|&name| name == call.callee.0).filter(|_| is_declared);
            if let (Some(field), &[result]) = (field, &call.results[..])
                && result.ty() == e.i32
            {
                e.replace_uses(result, e.zero_extend(self.field(member, field)?, e.i32));
                e.erase(call.op);
            }
        }
        Ok(())
    }

    fn field(&self, member: Value<'ir>, field: usize) -> Result<Value<'ir>> {
        let e = self.e;
        e.load(e.member(member, e.array_type(PLACE.len(), e.i64)?, field), e.index)
    }

    /// The member that runs the construct `number`, if it is in a nest.
    pub(super) fn member(&self, number: usize) -> Option<Value<'ir>> {
        let region = self.tree.outward(number).find(|&outer| self.kind(outer) == Kind::Parallel)?;
        self.members.borrow().get(&region).copied()
    }

    /// The number of the thread that runs the construct `number`.
    pub(super) fn thread_number(&self, number: usize) -> Result<Value<'ir>> {
        self.member(number).map_or_else(|| self.e.query(PLACE[0]), |member| self.field(member, 0))
    }

    /// The size of that thread's team.
    pub(super) fn thread_count(&self, number: usize) -> Result<Value<'ir>> {
        self.member(number).map_or_else(|| self.e.query(PLACE[1]), |member| self.field(member, 1))
    }

    /// Runs `body` on the parts of `chunk` that `member` gets from a counter that the team shares.
    pub(super) fn share_in_nest(
        &self,
        member: Value<'ir>,
        chunk: Chunk<'ir>,
        body: &dyn Fn(Chunk<'ir>) -> Result,
    ) -> Result {
        let e = self.e;
        let (count, bounds) = (e.sub(chunk.end, chunk.first), [e.slot(e.i64)?, e.slot(e.i64)?]);
        let next = || e.runtime_test("skewer_nest_next", &[member, count, bounds[0], bounds[1]]);
        let run = |_: &[Value<'ir>]| {
            let bound = |slot: Value<'ir>| Ok(e.add(chunk.first, e.load(slot, e.index)?));
            body(Chunk { first: bound(bounds[0])?, end: bound(bounds[1])? })?;
            Ok(Values::new())
        };
        e.repeat(&[], &[], |_| Ok((next()?, Values::new())), run).map(drop)
    }

    /// Deals the rows of the doacross loop `number` out in turn, so that a row's number says which member has it.
    pub(super) fn pipeline_in_nest(
        &self,
        number: usize,
        member: Value<'ir>,
        nest: &Nest<'ir>,
        body: &dyn Fn(Chunk<'ir>) -> Result,
    ) -> Result {
        let e = self.e;
        let steps = self.begin_doacross(number, nest)?.into_iter().fold(e.index(1), |all, count| e.mul(all, count));
        e.runtime("skewer_nest_pipeline", &[member, steps])?;
        let place = [self.thread_number(number)?, self.thread_count(number)?];
        nest.whole.deal_statically(e, place, Some(e.index(1)), body)
    }

    /// Waits for, or posts, the iteration with these `numbers`: its row, and its place in each further loop of `nest`.
    pub(super) fn step_in_nest(
        &self,
        member: Value<'ir>,
        nest: &Nest<'ir>,
        numbers: &[Value<'ir>],
        waits: bool,
    ) -> Result {
        let e = self.e;
        let further = nest.levels[nest.dealt.len()..].iter().zip(&numbers[1..]);
        let step = further.fold(numbers[0], |outer, (level, &own)| e.add(e.mul(outer, level.count), own));
        match waits {
            true => e.runtime("skewer_nest_wait", &[member, numbers[0], step]),
            false => e.runtime("skewer_nest_post", &[member, step]),
        }
    }
}
