//! Keeps a loop from allocating, in each iteration, the buffers of tensors that the program made before the loop.
//!
//! Such a tensor, as of `tensor.empty`, gets a buffer only where it is written. If that buffer is also freed within
//! the iteration, it is allocated before the loop, and serves each later need for one of its type and sizes.

use rustc_hash::FxHashMap;
use skewer_framework::{Op, Position, Type, Value, Values};
use skewer_upstream::{arith, memref};

use super::Walk;
use super::tensor::Tensor;
use crate::size::Size;

impl<'ir> Walk<'_, 'ir> {
    /// Notes that `result` is where `original` is written.
    pub(super) fn note_scratch(&mut self, original: Value<'ir>, result: &Tensor<'ir>) {
        let made_here = result
            .memref()
            .defining_op()
            .filter(|op| op.is::<memref::Allocate>() && op.block() == Some(self.b.position().block()));
        if made_here.is_some() && self.tensors[&original].storage().is_none() {
            self.scratch.entry(result.memref()).or_insert(self.liveness.position_of(original));
        }
    }

    /// Moves such buffers out of a sequential loop, which stood at `position`.
    pub(super) fn hoist_scratch(&mut self, counted: Op<'ir>, position: usize) {
        let body = counted.region(0).block();
        let mut spare: FxHashMap<(Type<'ir>, Vec<Size<'ir>>), Values<'ir>> = FxHashMap::default();
        let mut releases = FxHashMap::default();
        let mut hoisted = Vec::new();
        for op in body.ops().collect::<Vec<_>>() {
            if let Some((key, buffer)) = releases.remove(&op) {
                spare.entry(key).or_default().push(buffer);
                self.b.erase(op);
                continue;
            }
            let Some(made) = op.cast::<memref::Allocate>() else { continue };
            let is_invariant =
                |&size: &Value<'ir>| !size.is_defined_inside(counted) || size.producer::<arith::Constant>().is_some();
            if self.scratch.get(&made.memref).is_none_or(|&origin| origin >= position)
                || !made.sizes.iter().all(is_invariant)
            {
                continue;
            }
            let mut users = made.memref.uses().into_iter().map(|used| used.op);
            let Some(release) = users.find(|user| user.is::<memref::Dealloc>() && user.block() == Some(body)) else {
                continue;
            };
            let key = (made.memref.ty(), made.sizes.iter().map(|&size| Size::of(size)).collect());
            let buffer = match spare.get_mut(&key).and_then(Values::pop) {
                Some(buffer) => {
                    self.b.replace(op, &[buffer]);
                    buffer
                }
                None => {
                    let constants = made
                        .sizes
                        .iter()
                        .filter(|size| size.is_defined_inside(counted))
                        .filter_map(|size| size.defining_op());
                    let moved: Vec<_> = constants.chain([op]).collect();
                    self.b.at(Position::Before(counted), |b| moved.into_iter().for_each(|op| b.move_here(op)));
                    hoisted.push(made.memref);
                    made.memref
                }
            };
            releases.insert(release, (key, buffer));
        }
        self.b.at(Position::after(counted), |b| super::buffers::free(b, &hoisted));
    }
}
