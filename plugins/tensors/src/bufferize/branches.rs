//! Regions, the branches between their blocks, and ops that run one of their regions.

use rustc_hash::FxHashSet;
use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Op, Position, Region, Value, Values};
use skewer_upstream::cf;

use super::handover::{Flag, Parcel, Terms};
use super::storage::StorageId;
use super::tensor::{Contents, Tensor};
use super::{Exit, Walk, unsupported};
use crate::Result;
use crate::size::Size;
use crate::support::{is_tensor, rebuild, types_of};

pub fn tensors_among<'ir>(values: impl Iterator<Item = Value<'ir>>) -> Values<'ir> {
    values.filter(|&value| is_tensor(value)).collect()
}

pub fn others_among<'ir>(values: impl Iterator<Item = Value<'ir>>) -> Values<'ir> {
    values.filter(|&value| !is_tensor(value)).collect()
}

impl<'ir> Walk<'_, 'ir> {
    /// Rewrites each block of `region`. `enter` defines the arguments of the first, with the builder at its start.
    pub(super) fn region(&mut self, region: Region<'ir>, enter: impl FnOnce(&mut Self)) -> Result<Vec<Exit<'ir>>> {
        let (mut enter, mut exits) = (Some(enter), Vec::new());
        for block in region.reverse_postorder() {
            let first = block.first();
            self.b.set_position(Position::start(block));
            self.acquire_all(self.liveness.live_in(block));
            match enter.take() {
                Some(enter) => enter(self),
                None => self.enter_target(block),
            }
            exits.extend(self.block(block, first)?);
        }
        Ok(exits)
    }

    /// Rewrites a region of one block.
    pub(super) fn body(&mut self, region: Region<'ir>, enter: impl FnOnce(&mut Self)) -> Result<Exit<'ir>> {
        Ok(self.region(region, enter)?.pop().expect("the body ends in a terminator"))
    }

    /// Runs `finish` before the terminator of `exit`, with its tensors held.
    pub(super) fn leave<R>(&mut self, exit: &Exit<'ir>, finish: impl FnOnce(&mut Self) -> R) -> Result<R> {
        self.b.before(exit.op);
        self.holding(|walk| {
            exit.tensors.iter().for_each(|tensor| _ = walk.hold(tensor.clone()));
            Ok(finish(walk))
        })
    }

    /// Replaces the tensor operands of a terminator with `values`, after its other operands.
    pub(super) fn pass(&mut self, terminator: Op<'ir>, values: &[Value<'ir>]) {
        let operands = [&others_among(terminator.operands())[..], values].concat();
        rebuild(self.b.before(terminator), terminator, &operands, &[]);
        self.b.erase(terminator);
    }

    /// Replaces `op` with one that has `operands`, and results of the types of `added` in place of its tensors. Gives
    /// the new op and those results.
    pub(super) fn replace(
        &mut self,
        op: Op<'ir>,
        operands: &[Value<'ir>],
        added: &[Value<'ir>],
    ) -> (Op<'ir>, Values<'ir>) {
        let kept = others_among(op.results());
        let new = rebuild(self.b.before(op), op, operands, &types_of(&[&kept[..], added].concat()));
        kept.iter().zip(new.results()).for_each(|(&old, new)| self.b.replace_uses(old, new));
        self.b.erase(op);
        (new, new.results().skip(kept.len()).collect())
    }

    fn acquire_all(&mut self, values: &[Value<'ir>]) {
        for storage in values.iter().filter_map(|value| self.tensors[value].storage()) {
            self.storages.acquire(storage);
        }
    }

    /// Takes `values` out of the counts, and frees nothing: each path that goes on from here takes them up again.
    fn suspend_all(&mut self, values: &[Value<'ir>]) {
        for storage in values.iter().filter_map(|value| self.tensors[value].storage()) {
            self.storages.release(storage);
        }
    }

    fn enter_target(&mut self, block: Block<'ir>) {
        let arguments = tensors_among(block.arguments());
        if !arguments.is_empty() {
            self.targets.push(block);
        }
        for argument in arguments {
            let terms = self.terms_for(argument, Terms::BorrowLasting);
            let values = self.add_arguments(block, argument.ty(), terms);
            let tensor = self.receive(argument.ty(), None, Parcel::arriving(&values, terms));
            self.define(argument, tensor);
        }
    }

    /// Gives each edge of a branch a block of its own, which frees what the target does not need, and passes buffers.
    pub(super) fn branch(&mut self, op: Op<'ir>) -> Result {
        let mut seen = FxHashSet::default();
        let live_out = op.successors().flat_map(|target| self.liveness.live_in(target));
        let live_out: Vec<_> = live_out.copied().filter(|&value| seen.insert(value)).collect();
        let operands: Values<'ir> = op.operands().collect();
        let passed = tensors_among(op.operands());
        self.suspend_all(&live_out);
        for (edge, target) in op.successors().enumerate() {
            let staying = self.liveness.live_in(target);
            if passed.is_empty() && staying.len() == live_out.len() {
                continue;
            }
            let arguments = &operands[op.forwarded_operands(edge).ok_or_else(|| unsupported(op))?];
            // The branch keeps its operands, with a buffer for each tensor, and the new block ignores them.
            let stand_in = |&value: &Value<'ir>| if is_tensor(value) { self.tensors[&value].memref() } else { value };
            let types = types_of(&arguments.iter().map(stand_in).collect::<Values<'ir>>());
            let step = self.b.block_after(Position::Before(op).block(), &types);
            self.b.set_successor(op, edge, step);
            self.b.set_position(Position::End(step));
            self.acquire_all(staying);
            let mut values = others_among(arguments.iter().copied());
            values.extend(self.holding(|walk| walk.cross(target, arguments, &[&live_out, &passed[..]].concat()))?);
            cf::br(self.b, Successor::new(target, &values));
            self.suspend_all(staying);
        }
        for (index, operand) in operands.into_iter().enumerate().filter(|(_, operand)| is_tensor(*operand)) {
            self.b.set_operand(op, index, self.tensors[&operand].memref());
        }
        Ok(())
    }

    /// Hands the tensors among `arguments` to `target`, and frees those of `alive` that nothing else holds.
    fn cross(&mut self, target: Block<'ir>, arguments: &[Value<'ir>], alive: &[Value<'ir>]) -> Result<Values<'ir>> {
        let mut tensors = Vec::new();
        for (&value, receiver) in arguments.iter().zip(target.arguments()).filter(|(value, _)| is_tensor(**value)) {
            tensors.push((self.hold(self.tensor(value)), self.terms_for(receiver, Terms::BorrowLasting)));
        }
        self.holding(|walk| Ok(alive.iter().for_each(|&value| _ = walk.hold(walk.tensor(value)))))?;
        let parcels = self.hand_over(&tensors);
        Ok(parcels.iter().zip(&tensors).flat_map(|(parcel, (_, terms))| parcel.values(self.b, *terms)).collect())
    }

    /// Rewrites an op that runs one of its regions once.
    pub(super) fn alternatives(&mut self, op: Op<'ir>) -> Result {
        let first_inner = self.storages.next_id();
        self.suspend_all(self.liveness.deaths(op).map_or(&[], |deaths| &deaths.inherited));
        let mut exits = Vec::new();
        for region in op.regions() {
            exits.extend(self.region(region, |_| {})?);
        }
        let results = tensors_among(op.results());
        // A region may also end the program, with nothing to pass.
        exits.retain(|exit| exit.tensors.len() == results.len());
        if results.is_empty() {
            return Ok(());
        }
        if exits.is_empty() {
            return Err(op.error("never gives its tensors"));
        }
        // A tensor that every region gives, such as one that some update in place, need not be passed at all.
        let mut merged = Vec::new();
        for (index, &result) in results.iter().enumerate() {
            let first = &exits[0].tensors[index];
            if exits.iter().all(|exit| exit.tensors[index] == *first) && is_from_outside(first, op, first_inner) {
                self.define(result, first.clone());
            } else {
                merged.push(index);
            }
        }
        let mut parcels = Vec::new();
        for exit in &exits {
            let tensors: Vec<_> = merged.iter().map(|&index| (exit.tensors[index].clone(), Terms::Borrow)).collect();
            parcels.push(self.leave(exit, |walk| walk.hand_over(&tensors))?);
        }
        let merged: Values<'ir> = merged.into_iter().map(|index| results[index]).collect();
        self.merge(op, &exits, &parcels, &merged);
        Ok(())
    }

    /// Defines `results`, for which each exit has its `parcels`. Only what differs between the exits is passed.
    fn merge(&mut self, op: Op<'ir>, exits: &[Exit<'ir>], parcels: &[Vec<Parcel<'ir>>], results: &[Value<'ir>]) {
        let shares_part = |index: usize, part: usize| {
            let first = parcels[0][index].parts[part];
            parcels.iter().all(|it| it[index].parts[part] == first) && !first.is_defined_inside(op)
        };
        let shares_flag = |index: usize| {
            let first = parcels[0][index].is_owned;
            matches!(first, Flag::Known(_)) && parcels.iter().all(|it| it[index].is_owned == first)
        };
        let shared_parts: Vec<Vec<bool>> = parcels[0]
            .iter()
            .enumerate()
            .map(|(index, it)| (0..it.parts.len()).map(|part| shares_part(index, part)).collect())
            .collect();
        let shared_flags: Vec<bool> = (0..results.len()).map(shares_flag).collect();
        let mut values = Values::new();
        for (exit, parcels) in exits.iter().zip(parcels) {
            self.b.before(exit.op);
            values.clear();
            for (index, parcel) in parcels.iter().enumerate() {
                values.extend(parcel.parts.iter().zip(&shared_parts[index]).filter(|it| !it.1).map(|it| *it.0));
                values.extend((!shared_flags[index]).then(|| parcel.is_owned.value(self.b)));
            }
            self.pass(exit.op, &values);
        }
        let mut passed = self.replace(op, &op.operands().collect::<Values<'ir>>(), &values).1.into_iter();
        let mut next = || passed.next().expect("each value that differs has a result");
        for (index, &result) in results.iter().enumerate() {
            let first = &parcels[0][index];
            let parts = first.parts.iter().zip(&shared_parts[index]);
            let parcel = Parcel {
                parts: parts.map(|(&part, &is_shared)| if is_shared { part } else { next() }).collect(),
                is_owned: if shared_flags[index] { first.is_owned } else { Flag::At(next()) },
                lenders: parcels.iter().flat_map(|it| it[index].lenders.clone()).collect(),
            };
            let tensor = self.receive(result.ty(), None, parcel);
            self.define(result, tensor);
        }
    }
}

/// Whether all that `tensor` is made of was there before `op`, whose regions made the storages from `first_inner` on.
fn is_from_outside<'ir>(tensor: &Tensor<'ir>, op: Op<'ir>, first_inner: StorageId) -> bool {
    let is_outer = |value: &Value<'ir>| !value.is_defined_inside(op);
    tensor.sizes.iter().all(|size| if let Size::At(value) = size { is_outer(value) } else { true })
        && match &tensor.contents {
            Contents::Undefined => true,
            Contents::Splat(value) => is_outer(value),
            Contents::Stored(parts, storage) => *storage < first_inner && parts.iter().all(is_outer),
        }
}
