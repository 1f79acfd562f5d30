//! Turns the structured ops of `linalg`, on tensors or on memrefs, into nests of `scf.for`.

use skewer_framework::{AffineMap, Builder, TypeKind, Value, Values};
use skewer_upstream::linalg::{self, Structured};
use skewer_upstream::{affine, arith, memref};

use super::Walk;
use super::storage::Ownership;
use super::tensor::{Contents, Tensor};
use crate::Result;
use crate::size::{self, Size, Sizes};
use crate::support::{is_tensor, loop_nest, terminator};

/// Where the body's argument for an operand comes from.
#[derive(Clone, Copy)]
enum Source<'ir> {
    Unread,
    Scalar(Value<'ir>),
    Memory(Value<'ir>),
}

fn is_read(nest: &Structured<'_>, operand: usize) -> bool {
    nest.body.arguments().nth(operand).is_some_and(Value::is_used)
}

/// The loops that `map` picks, if each of its results is another one.
fn picked_loops(map: AffineMap<'_>) -> Option<Vec<usize>> {
    let loops: Vec<usize> = map.results().map(|result| result.as_dimension()).collect::<Option<_>>()?;
    loops.iter().enumerate().all(|(place, it)| !loops[..place].contains(it)).then_some(loops)
}

/// Whether each iteration has an element of its own.
fn is_permutation(map: AffineMap<'_>) -> bool {
    picked_loops(map).is_some_and(|loops| loops.len() == map.dimension_count())
}

/// Whether the op replaces each element of output `index`, and reads none.
pub fn overwrites(nest: &Structured<'_>, index: usize) -> bool {
    let operand = nest.inputs.len() + index;
    !is_read(nest, operand) && is_permutation(nest.maps[operand])
}

/// The inputs whose elements are read in the very iterations that write those of output `index`.
pub fn inputs_like<'nest, 'ir>(nest: &'nest Structured<'ir>, index: usize) -> impl Iterator<Item = Value<'ir>> + 'nest {
    let (ty, map) = (nest.outputs[index].ty(), nest.maps[nest.inputs.len() + index]);
    let is_like =
        move |(input, own): &(&Value<'ir>, &AffineMap<'ir>)| input.ty() == ty && **own == map && is_permutation(map);
    nest.inputs.iter().zip(&nest.maps).filter(is_like).map(|(input, _)| *input)
}

impl<'ir> Walk<'_, 'ir> {
    pub(super) fn structured(&mut self, nest: &Structured<'ir>) -> Result {
        if self.fills_lazily(nest) {
            return Ok(());
        }
        let bounds = self.bounds(nest)?;
        let mut sources: Vec<Source<'ir>> = Vec::new();
        for (index, &input) in nest.inputs.iter().enumerate() {
            sources.push(match input.ty().kind() {
                _ if !is_read(nest, index) => Source::Unread,
                TypeKind::MemRef => Source::Memory(input),
                TypeKind::Tensor => match self.tensor(input) {
                    Tensor { contents: Contents::Splat(value), .. } => Source::Scalar(value),
                    tensor => Source::Memory(self.in_memory(tensor).memref()),
                },
                _ => Source::Scalar(input),
            });
        }
        let (mut targets, mut results) = (Values::new(), Vec::new());
        for (index, &output) in nest.outputs.iter().enumerate() {
            let mut source = None;
            if is_tensor(output) {
                let (result, start) = self.destination(nest, index);
                self.note_scratch(output, &result);
                source = start.map(Source::Scalar);
                targets.push(result.memref());
                results.push(result);
            } else {
                targets.push(output);
            }
            let is_read = is_read(nest, nest.inputs.len() + index);
            sources.push(source.unwrap_or(if is_read { Source::Memory(targets[index]) } else { Source::Unread }));
        }
        self.opaque(nest.op)?;
        write_loops(self.b.before(nest.op), nest, &bounds, &sources, &targets);
        nest.op.results().zip(results).for_each(|(value, result)| self.define(value, result));
        Ok(())
    }

    /// Defines the result as a splat, if the op only repeats a scalar and has no buffer at hand to do that in.
    fn fills_lazily(&mut self, nest: &Structured<'ir>) -> bool {
        let (&[output], end) = (&nest.outputs[..], terminator(nest.body)) else { return false };
        if !is_tensor(output)
            || !overwrites(nest, 0)
            || !nest.body.ops().all(|op| op == end || op.is::<arith::Constant>())
        {
            return false;
        }
        let (tensor, mut value) = (self.tensor(output), end.operand(0));
        if self.may_overwrite(&tensor, 1) && !self.is_movable(&tensor) {
            return false;
        }
        if value.argument_of() == Some(nest.body) {
            let input = nest.inputs[value.index()];
            value = match self.tensors.get(&input).map(|it| &it.contents) {
                Some(Contents::Splat(value)) if is_tensor(input) => *value,
                _ if input.ty() == value.ty() => input,
                _ => return false,
            };
        } else if let Some(constant) = value.defining_op().filter(|op| op.block() == Some(nest.body)) {
            self.b.move_here(constant);
        }
        // A buffer that is ours is filled again, rather than freed for a new one.
        if self.may_overwrite(&tensor, 1) {
            self.store(&Tensor { contents: Contents::Splat(value), ..tensor.clone() }, tensor.memref());
            self.define(nest.op.result(0), tensor);
        } else {
            self.define_lazily(nest.op.result(0), Tensor { contents: Contents::Splat(value), ..tensor });
        }
        true
    }

    /// How often each loop runs: the extent of an operand that it alone indexes, a known one if there is one.
    fn bounds(&mut self, nest: &Structured<'ir>) -> Result<Sizes<'ir>> {
        let mut bounds: Vec<Option<Size<'ir>>> = vec![None; nest.maps.first().map_or(0, |map| map.dimension_count())];
        for (operand, map) in nest.op.operands().zip(&nest.maps) {
            let sizes = match operand.ty().kind() {
                TypeKind::Tensor => self.tensors[&operand].sizes.clone(),
                TypeKind::MemRef => size::measure(self.b, operand),
                _ => continue,
            };
            for (place, size) in map.results().zip(sizes).filter_map(|(it, size)| Some((it.as_dimension()?, size))) {
                if bounds[place].is_none_or(|bound| bound.known().is_none() && size.known().is_some()) {
                    bounds[place] = Some(size);
                }
            }
        }
        bounds
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| nest.op.error("has a loop whose length no operand gives"))
    }

    /// The buffer for output `index`, and the scalar that stands for its old elements if they were never stored.
    fn destination(&mut self, nest: &Structured<'ir>, index: usize) -> (Tensor<'ir>, Option<Value<'ir>>) {
        let output = self.tensor(nest.outputs[index]);
        let alike: Vec<Tensor<'ir>> = inputs_like(nest, index).map(|input| self.tensor(input)).collect();
        let readers = |tensor: &Tensor<'ir>| alike.iter().filter(|it| it.contents == tensor.contents).count();
        if self.may_overwrite(&output, 1 + readers(&output)) {
            return (output, None);
        }
        let start = match output.contents {
            Contents::Splat(value) if is_permutation(nest.maps[nest.inputs.len() + index]) => Some(value),
            _ if overwrites(nest, index) => None,
            _ => return (self.take(output), None),
        };
        self.let_go(&output);
        let is_window = |it: &Tensor<'ir>| {
            it.storage().is_some_and(|it| matches!(self.storages.get(it).ownership, Ownership::Window(_)))
        };
        let spent =
            alike.iter().find(|it| (self.is_movable(it) || is_window(it)) && self.may_overwrite(it, readers(it)));
        match spent {
            Some(spent) => (self.hold(spent.clone()), start),
            None => (self.allocate(&output), start),
        }
    }
}

fn subscripts<'ir>(b: &mut Builder<'ir>, map: AffineMap<'ir>, counters: &[Value<'ir>]) -> Values<'ir> {
    let subscript = |result: skewer_framework::AffineExpr<'ir>| match result.term() {
        skewer_framework::AffineTerm::Dimension(place) => counters[place],
        skewer_framework::AffineTerm::Constant(number) => arith::index(b, number),
        _ => affine::evaluate(
            b,
            affine::EvaluateOp::Apply,
            counters,
            b.context().affine_map(counters.len(), 0, &[result]),
        ),
    };
    map.results().map(subscript).collect()
}

fn write_loops<'ir>(
    b: &mut Builder<'ir>,
    nest: &Structured<'ir>,
    bounds: &[Size<'ir>],
    sources: &[Source<'ir>],
    targets: &[Value<'ir>],
) {
    loop_nest(b, bounds, &[], |b, counters, _| {
        for counter in nest.op.find_all::<linalg::Counter>() {
            b.replace(counter.op, &[counters[counter.dim as usize]]);
        }
        let mut elements = Values::new();
        for ((argument, source), &map) in nest.body.arguments().zip(sources).zip(&nest.maps) {
            elements.push(match *source {
                Source::Unread => argument,
                Source::Scalar(value) => value,
                Source::Memory(buffer) => {
                    let subscripts = subscripts(b, map, counters);
                    memref::load(b, buffer, &subscripts)
                }
            });
        }
        let end = terminator(nest.body);
        b.inline_block(nest.body, &elements);
        for ((value, &target), &map) in end.operands().zip(targets).zip(&nest.maps[nest.inputs.len()..]) {
            let subscripts = subscripts(b, map, counters);
            memref::store(b, value, target, &subscripts);
        }
        b.erase(end);
        Values::new()
    });
}
