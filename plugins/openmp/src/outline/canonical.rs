//! `omp.canonical_loop`, and the transformations that name one.

use rustc_hash::FxHashMap;
use skewer_framework::{Op, Position, Value, Values};
use skewer_omp::omp;

use crate::Result;
use crate::emit::Emitter;

pub fn lower_all<'ir>(e: &Emitter<'_, 'ir>, module: Op<'ir>) -> Result {
    let loops: Vec<omp::CanonicalLoop<'ir>> = module.find_all();
    if loops.is_empty() {
        return Ok(());
    }
    let mut named: FxHashMap<Value<'ir>, Op<'ir>> = loops.iter().filter_map(|it| Some((it.handle?, it.op))).collect();
    for request in module.find_all::<omp::Tile>() {
        tile(e, &request, &mut named)?;
        e.erase(request.op);
    }
    // The heuristic is ours to choose: the loop optimiser and the back ends unroll.
    module.find_all::<omp::UnrollHeuristic>().iter().for_each(|request| e.erase(request.op));
    for op in module.find_all::<omp::CanonicalLoop>().into_iter().map(|view| view.op) {
        e.before(op);
        let count = op.operand(0);
        e.count([e.index(0), e.zero_extend(count, e.index), e.index(1)], |number| {
            e.inline(op.region(0), &[e.zero_extend(number, count.ty())]);
            Ok(())
        })?;
        e.erase(op);
    }
    module.find_all::<omp::NewCli>().iter().for_each(|name| e.erase(name.op));
    Ok(())
}

/// Replaces the nest with loops over its tiles and loops within a tile, which later requests may name.
fn tile<'ir>(e: &Emitter<'_, 'ir>, request: &omp::Tile<'ir>, named: &mut FxHashMap<Value<'ir>, Op<'ir>>) -> Result {
    let nest: Option<Vec<Op<'ir>>> = request.applied.iter().map(|handle| named.remove(handle)).collect();
    let nest = nest.filter(|nest| !nest.is_empty()).ok_or_else(|| request.op.error("must name loops that exist"))?;
    let is_late = |value: Value<'ir>| {
        let follows = |op: Op<'ir>| std::iter::successors(Some(nest[0]), |op| op.next()).any(|later| later == op);
        e.known(value).is_none() && (value.is_defined_inside(nest[0]) || value.defining_op().is_some_and(follows))
    };
    if nest.iter().map(|op| op.operand(0)).chain(request.sizes.iter().copied()).any(is_late) {
        return Err(request.op.error("needs its sizes and trip counts to be known before the nest"));
    }
    e.before(nest[0]);
    let counts: Values = nest.iter().map(|op| e.zero_extend(op.operand(0), e.index)).collect();
    let sizes: Values = request.sizes.iter().map(|&size| e.positive(size)).collect();
    let tile_counts: Values = counts.iter().zip(&sizes).map(|(&count, &size)| e.div_ceil(count, size)).collect();

    let mut handles = request.generated.iter();
    let mut open = |count: Value<'ir>| {
        let count = e.zero_extend(count, e.i64);
        let counter = e.build(|b| {
            let opened = omp::canonical_loop(b, count, None);
            named.extend(handles.next().map(|&handle| (handle, opened.op)));
            let (end, counter) = b.build_block(opened.body, &[e.i64], |b, counters| (omp::terminator(b), counters[0]));
            b.set_position(Position::Before(end));
            counter
        });
        e.zero_extend(counter, e.index)
    };
    let tiles: Values = tile_counts.iter().map(|&count| open(count)).collect();
    let starts: Values = tiles.iter().zip(&sizes).map(|(&tile, &size)| e.mul(tile, size)).collect();
    let lengths: Values =
        (0..nest.len()).map(|level| e.min(sizes[level], e.sub(counts[level], starts[level]))).collect();
    let within: Values = lengths.iter().map(|&length| open(length)).collect();
    for (level, &op) in nest.iter().enumerate() {
        let variable = e.zero_extend(e.add(starts[level], within[level]), op.operand(0).ty());
        e.inline(op.region(0), &[variable]);
        e.erase(op);
        if let Some(&inner) = nest.get(level + 1) {
            e.before(inner);
        }
    }
    Ok(())
}
