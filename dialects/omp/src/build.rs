//! Short ways to build the common constructs.

use skewer_framework::{Builder, Op, Position, Type, Value, Values};
use skewer_upstream::arith;

use crate::omp::{self, Flags, List, ScheduleKind};

/// Builds an `omp.parallel`, and gives the position before its terminator.
pub fn build_parallel<'ir>(b: &mut Builder<'ir>) -> Position<'ir> {
    let (list, flags) = (List::default(), Flags::default());
    let region = omp::parallel(b, &[], &[], None, None, &[], list, false, None, None, &[], flags, list);
    Position::Before(b.build_block(region.body, &[], |b, _| omp::terminator(b)))
}

/// Builds an `omp.wsloop nowait` over `0..count`, and gives the position inside it and its counter.
///
/// With `dynamic`, threads take one iteration at a time; without, each gets one block of them.
pub fn build_worksharing_loop<'ir>(
    b: &mut Builder<'ir>,
    count: Value<'ir>,
    dynamic: bool,
) -> (Position<'ir>, Value<'ir>) {
    let (zero, one) = (arith::int(b, count.ty(), 0), arith::int(b, count.ty(), 1));
    let chunk = dynamic.then(|| arith::int(b, b.context().int(64), 1));
    let kind = dynamic.then_some(ScheduleKind::Dynamic);
    let (list, flags) = (List::default(), Flags::default());
    let shared = omp::wsloop(
        b,
        &[],
        &[],
        &[],
        &[],
        list,
        true,
        None,
        &[],
        list,
        false,
        None,
        &[],
        flags,
        list,
        kind,
        chunk,
        None,
    );
    let (end, counters) = b.build_block(shared.body, &[], |b, _| build_loop_nest(b, &[zero], &[count], &[one]));
    (Position::Before(end), counters[0])
}

/// Builds an `omp.loop_nest` with all its loops collapsed, and gives its terminator and its counters.
pub fn build_loop_nest<'ir>(
    b: &mut Builder<'ir>,
    lower: &[Value<'ir>],
    upper: &[Value<'ir>],
    steps: &[Value<'ir>],
) -> (Op<'ir>, Values<'ir>) {
    let collapse = (lower.len() > 1).then_some(lower.len() as u64);
    let nest = omp::loop_nest(b, &[lower, upper, steps].concat(), collapse, false, None);
    let types: Vec<Type<'ir>> = lower.iter().map(|bound| bound.ty()).collect();
    b.build_block(nest.body, &types, |b, counters| (omp::yield_(b, &[]), counters.into()))
}
