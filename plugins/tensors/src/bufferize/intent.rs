//! What the program goes on to do with each tensor, so that a copy or a buffer is made where it costs least.
//!
//! The sets only steer: the result is right whatever they hold. Each is the closure of some uses, backward along the
//! flow of values, over the whole module.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Op, Use, Value, match_op};
use skewer_upstream::{bufferization, func, linalg, ml_program, scf, tensor};

use super::exposure::Exposures;
use super::flow::{self, Functions};
use super::{functions, structured};
use crate::support::{blocks_of, is_tensor, terminator};

/// For each value, those that flow into it.
type Sources<'ir> = FxHashMap<Value<'ir>, Vec<Value<'ir>>>;

#[derive(Default)]
pub struct Intent<'ir> {
    updated: FxHashSet<Value<'ir>>,
    recycled: FxHashSet<Value<'ir>>,
    in_memory: FxHashSet<Value<'ir>>,
    origins: FxHashMap<Value<'ir>, Value<'ir>>,
}

/// The edges that the sets spread along.
#[derive(Default)]
struct Graph<'ir> {
    control: Sources<'ir>,
    calls: Sources<'ir>,
    reshapes: Sources<'ir>,
    slices: Sources<'ir>,
}

fn spread<'ir>(set: &mut FxHashSet<Value<'ir>>, edges: &[&Sources<'ir>]) {
    let mut pending: Vec<_> = set.iter().copied().collect();
    while let Some(value) = pending.pop() {
        let sources = edges.iter().filter_map(|sources| sources.get(&value)).flatten();
        pending.extend(sources.filter(|&&source| set.insert(source)));
    }
}

impl<'ir> Intent<'ir> {
    pub fn of(bodies: &[Op<'ir>], functions: &Functions<'ir>, exposures: &Exposures<'ir>) -> Self {
        let (mut intent, mut graph) = (Self::default(), Graph::default());
        for &body in bodies {
            body.walk(&mut |op| intent.note_uses(op, &mut graph, functions, exposures));
            intent.find_origins(body);
        }
        spread(&mut intent.updated, &[&graph.control, &graph.calls, &graph.reshapes]);
        spread(&mut intent.recycled, &[&graph.control, &graph.reshapes]);
        spread(&mut intent.in_memory, &[&graph.reshapes, &graph.slices]);
        intent
    }

    /// Whether some of its elements are replaced, and the others kept.
    pub fn is_updated(&self, value: Value<'ir>) -> bool {
        self.updated.contains(&value)
    }

    /// Whether a result would go in its buffer, if that could be written.
    pub fn is_worth_owning(&self, value: Value<'ir>) -> bool {
        self.is_updated(value) || self.recycled.contains(&value)
    }

    /// Whether an op would need a buffer for it, even if all its elements were the same.
    pub fn needs_memory(&self, value: Value<'ir>) -> bool {
        self.in_memory.contains(&value)
    }

    /// Whether carried value `index` of a counted loop is only ever updated, and so keeps its sizes. This is exact.
    pub fn keeps_its_place(&self, counted: Op<'ir>, index: usize) -> bool {
        self.origin(terminator(counted.region(0).block()).operand(index)) == flow::carried(counted, index)
    }

    fn origin(&self, value: Value<'ir>) -> Value<'ir> {
        self.origins.get(&value).copied().unwrap_or(value)
    }

    fn find_origins(&mut self, parent: Op<'ir>) {
        for op in blocks_of(parent).flat_map(|block| block.ops()) {
            self.find_origins(op);
            for result in op.results().filter(|&result| is_tensor(result)) {
                if let Some(origin) = self.origin_of_result(op, result) {
                    self.origins.insert(result, origin);
                }
            }
        }
    }

    fn origin_of_result(&self, op: Op<'ir>, result: Value<'ir>) -> Option<Value<'ir>> {
        let index = result.index();
        if let Some(destination) = flow::destination(result) {
            Some(self.origin(destination))
        } else if flow::is_counted_loop(op) {
            self.keeps_its_place(op, index).then(|| self.origin(flow::initial(op, index)))
        } else if flow::runs_one_region(op) {
            let exits = blocks_of(op).map(terminator).filter(|end| end.successors().len() == 0);
            let mut origins = exits.map(|end| end.operands().nth(index).map(|value| self.origin(value)));
            let first = origins.next()??;
            origins.all(|origin| origin == Some(first)).then_some(first)
        } else {
            None
        }
    }

    fn note_uses(
        &mut self,
        op: Op<'ir>,
        graph: &mut Graph<'ir>,
        functions: &Functions<'ir>,
        exposures: &Exposures<'ir>,
    ) {
        if flow::only_measures(op) || !op.operands().any(is_tensor) {
            return;
        }
        if let Some(nest) = op.cast::<linalg::Structured>() {
            return self.note_structured(&nest);
        }
        self.updated.extend(op.results().filter(|&result| is_tensor(result)).filter_map(flow::destination));
        for (index, value) in op.operands().enumerate().filter(|(_, value)| is_tensor(*value)) {
            let used = Use { op, index };
            for receiver in flow::receivers(used) {
                graph.control.entry(receiver).or_default().push(value);
            }
            if let Some(parameter) = flow::parameter(used, functions) {
                graph.calls.entry(parameter).or_default().push(value);
            }
            let is_updated = match_op!(op {
                bufferization::ToBuffer as shown => exposures.needs_own_buffer(shown.out),
                func::Call as _ => functions::is_taken(op, index),
                // A function that hands a parameter back had better own it.
                func::Return as _ => value.argument_of().is_some() && value.block() == op.block(),
                else => false,
            });
            if is_updated {
                self.updated.insert(value);
            }
            if index == 0 && flow::reshapes(op) && op.result(0).ty().shape().is_some() {
                graph.reshapes.entry(op.result(0)).or_default().push(value);
            } else if op.is::<tensor::ExtractSlice>() {
                graph.slices.entry(op.result(0)).or_default().push(value);
            } else if !does_without_memory(used) {
                self.in_memory.insert(value);
            }
        }
    }

    fn note_structured(&mut self, nest: &linalg::Structured<'ir>) {
        for (index, &output) in nest.outputs.iter().enumerate() {
            if structured::overwrites(nest, index) {
                self.recycled.insert(output);
                self.recycled.extend(structured::inputs_like(nest, index));
            } else {
                self.updated.insert(output);
            }
        }
    }
}

/// Whether the op needs no buffer for an operand whose elements are all the same, or would copy that buffer anyway.
fn does_without_memory(Use { op, index }: Use<'_>) -> bool {
    flow::is_counted_loop(op)
        || op.is::<scf::While>()
        || op.is::<tensor::Extract>()
        || op.is::<tensor::Insert>()
        || op.is::<tensor::InsertSlice>()
        || op.is::<tensor::ParallelInsertSlice>()
        || op.is::<tensor::Reshape>() && index == 1
        || op.is::<func::Return>()
        || op.is::<ml_program::GlobalStore>()
        || op.is::<bufferization::AllocTensor>()
        || op.is::<bufferization::MaterializeInDestination>()
        || super::elements::written_operand(op) == Some(index)
}
