//! Chooses the order in memory of each temporary's dimensions, and turns subscripts into addresses.
//!
//! The first stage that writes a tensor puts innermost whichever dimension makes that stage cheapest, given how its
//! inputs lie. A convolution so comes to write its channels last, and the stages after it follow.
//!
//! ```text
//! y[n][c][h][w] = ...   ->   y[((n * H + h) * W + w) * C + c] = ...
//! ```
//!
//! The choice is greedy, in the order in which stages run. A tensor's order is fixed before anything reads it. One that an op
//! outside the graph sees, or that is read through a reshape which cannot be undone, stays row-major.

use super::body::Access;
use super::polynomial::{Var, linearize};
use super::stage::{Role, Stage};
use super::{Graph, Settings, Step, algebra, plan};

/// What another order must save to be preferred to the program's.
const MARGIN: f64 = 1.001;

pub fn assign<'ir>(graph: &mut Graph<'ir>, steps: &mut [Step<'ir>], settings: &Settings) {
    for tensor in graph.tensors.iter_mut().filter(|tensor| tensor.is_flat || !tensor.is_temporary()) {
        tensor.order = Some((0..tensor.sizes.len()).collect());
    }
    for step in steps {
        algebra::simplify(&mut step.stage, settings);
        let target = step.stage.target.tensor;
        if graph.tensors[target].order.is_none() {
            let sizes = graph.sizes_at(target, step.time);
            let plain: Vec<usize> = (0..sizes.len()).collect();
            let mut best = (f64::INFINITY, plain.clone());
            for (rank, last) in (0..sizes.len()).rev().filter(|&place| !sizes[place].is(1)).enumerate() {
                let order: Vec<usize> = plain.iter().copied().filter(|&place| place != last).chain([last]).collect();
                graph.tensors[target].order = Some(order.clone());
                let cycles = plan::plan(&addressed(graph, step, settings), graph, settings).cycles as f64;
                let cycles = if rank == 0 { cycles } else { cycles * MARGIN };
                if cycles < best.0 {
                    best = (cycles, order);
                }
            }
            graph.tensors[target].order = Some(best.1);
        }
        step.stage = addressed(graph, step, settings);
    }
}

/// The stage with an address for each access, its loops in the order of memory where they may move, and as few as can be.
fn addressed<'ir>(graph: &Graph<'ir>, step: &Step<'ir>, settings: &Settings) -> Stage<'ir> {
    let mut stage = step.stage.clone();
    stage.edit_accesses(|access| {
        let sizes = graph.sizes_at(access.tensor, step.time);
        let order = graph.tensors[access.tensor].order.as_ref().expect("a tensor is written before it is read");
        Access::at(access.tensor, linearize(order.iter().map(|&place| (&access.subscripts[place], &sizes[place]))))
    });
    let stride = |access: &Access, place: usize| access.address().slope(Var::Loop(place)).guess();
    let mut parallel: Vec<usize> = stage.loops_with(Role::Parallel).collect();
    parallel.sort_by(|&one, &other| stride(&stage.target, other).total_cmp(&stride(&stage.target, one)));
    let mut reduced: Vec<usize> = stage.loops_with(Role::Reduction).collect();
    if algebra::is_fold(&stage, settings) {
        // Constants can be packed in any order.
        let varying =
            || stage.loads().map(|(_, load)| load).filter(|load| graph.tensors[load.tensor].constant.is_none());
        let longest = |place: usize| varying().map(|load| stride(load, place)).fold(0.0, f64::max);
        reduced.sort_by(|&one, &other| longest(other).total_cmp(&longest(one)));
    }
    stage.arrange(&[parallel, reduced].concat());
    stage.join_loops();
    stage
}
