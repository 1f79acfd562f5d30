//! Short ways to build the common constructs.

use skewer_framework::{Builder, Position, Type, Value, Values};
use skewer_upstream::arith;

use crate::omp::{self, Flags, List, ScheduleKind};

/// Marks an `omp.parallel` that a pass made, where the program asked for no threads.
pub const NEST_ATTRIBUTE: &str = "skewer.nest";
/// A function `() -> i32`: the most threads that such a region would get now.
pub const NEST_THREADS: &str = "skewer_nest_threads";

/// Builds an `omp.parallel` with the [`NEST_ATTRIBUTE`], and gives the position before its terminator.
pub fn build_parallel<'ir>(b: &mut Builder<'ir>) -> Position<'ir> {
    build_parallel_if(b, None)
}

/// As [`build_parallel`], with a team of one thread where `condition` is false.
pub fn build_parallel_if<'ir>(b: &mut Builder<'ir>, condition: Option<Value<'ir>>) -> Position<'ir> {
    let (list, flags) = (List::default(), Flags::default());
    let region = omp::parallel(b, &[], &[], condition, None, &[], list, false, None, None, &[], flags, list);
    b.set_attr(region.op, NEST_ATTRIBUTE, Some(b.context().unit_attr()));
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
    let (inside, counters) = build_worksharing_nest(b, &[zero], &[count], &[one], dynamic);
    (inside, counters[0])
}

/// As [`build_worksharing_loop`], for a nest whose loops are all collapsed.
pub fn build_worksharing_nest<'ir>(
    b: &mut Builder<'ir>,
    lower: &[Value<'ir>],
    upper: &[Value<'ir>],
    steps: &[Value<'ir>],
    dynamic: bool,
) -> (Position<'ir>, Values<'ir>) {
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
    let (bounds, collapse) = ([lower, upper, steps].concat(), (lower.len() > 1).then_some(lower.len() as u64));
    let nest = b.build_block(shared.body, &[], |b, _| omp::loop_nest(b, &bounds, collapse, false, None));
    let types: Vec<Type<'ir>> = lower.iter().map(|bound| bound.ty()).collect();
    b.build_block(nest.body, &types, |b, counters| (Position::Before(omp::yield_(b, &[])), counters.into()))
}

/// Builds an `omp.wsloop nowait` over rows and columns, and gives the position inside it and its counters.
///
/// Threads take one row at a time. Each iteration waits for the one in the same column of the row before.
pub fn build_pipeline<'ir>(b: &mut Builder<'ir>, counts: [Value<'ir>; 2]) -> (Position<'ir>, [Value<'ir>; 2]) {
    let (zero, one) = (arith::index(b, 0), arith::index(b, 1));
    let (inside, counters) = build_worksharing_nest(b, &[zero; 2], &counts, &[one; 2], true);
    let (word, nest) = (b.context().int(64), inside.block().parent().expect("it is in a nest"));
    b.set_attr(nest, "collapse_num_loops", None);
    b.set_attr(nest.parent().expect("it is in a loop"), "ordered", Some(word.int_attr(2)));
    let post = b.at(inside, |b| {
        let above = arith::int_binary(b, arith::IntOp::SubI, counters[0], one);
        let [above, row, column] =
            [above, counters[0], counters[1]].map(|it| arith::cast(b, arith::CastOp::IndexCast, it, word));
        omp::ordered(b, Some(omp::Doacross::Sink), Some(2), &[above, column]);
        omp::ordered(b, Some(omp::Doacross::Source), Some(2), &[row, column])
    });
    (Position::Before(post), [counters[0], counters[1]])
}
