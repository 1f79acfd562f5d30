//! Loops that carry tensors.
//!
//! A tensor that a loop updates is made writable once, before the loop. If the body then hands the same buffer on, the
//! loop carries nothing:
//!
//! ```text
//! %r = scf.for ... iter_args(%t = %start) {       %buffer = a copy of %start, unless it dies here
//!   %next = tensor.insert %x into %t[%i]          scf.for ... {
//!   scf.yield %next                                 memref.store %x, %buffer[%i]
//! }                                               }
//! ```
//!
//! What a loop borrows stays alive throughout, so its body need not know the lenders. Its results hold them all.

use rustc_hash::FxHashSet;
use skewer_framework::{Op, Region, Value, Values};
use skewer_upstream::{affine, scf};

use super::branches::{others_among, tensors_among};
use super::handover::{Flag, Parcel, Terms};
use super::storage::{Lenders, Ownership, StorageId};
use super::tensor::{Contents, Tensor};
use super::{Walk, flow};
use crate::Result;
use crate::size::Sizes;
use crate::support::is_tensor;

/// A tensor that stays in a buffer which cannot be passed around, such as a slice of another.
struct Pinned<'ir> {
    index: usize,
    outside: Tensor<'ir>,
    inside: Tensor<'ir>,
}

/// A tensor whose buffer is passed from each iteration to the next.
struct Carried<'ir> {
    index: usize,
    terms: Terms,
    /// Its sizes, if they never change.
    sizes: Option<Sizes<'ir>>,
    arguments: Values<'ir>,
}

impl<'ir> Walk<'_, 'ir> {
    /// `tensor` as a body sees it: in a storage of its own, which the loop holds for it.
    pub(super) fn pin(&mut self, tensor: &Tensor<'ir>) -> Tensor<'ir> {
        let storage = self.storages.add(Ownership::Exclusive, &[]);
        Tensor { contents: Contents::Stored(tensor.parts().into(), storage), ..tensor.clone() }
    }

    /// `tensor`, or a copy if it lies in one of `targets`.
    pub(super) fn apart_from(&mut self, tensor: Tensor<'ir>, targets: &[StorageId]) -> Tensor<'ir> {
        if !targets.iter().any(|&target| self.lies_in(&tensor, target)) {
            return tensor;
        }
        let copy = self.copy(&tensor);
        self.let_go(&tensor);
        copy
    }

    pub(super) fn is_movable(&self, tensor: &Tensor<'ir>) -> bool {
        tensor.is_whole()
            && tensor.storage().is_some_and(|it| matches!(self.storages.get(it).ownership, Ownership::Owned(_)))
    }

    /// Rewrites an `scf.for` or an `affine.for`.
    pub(super) fn counted_loop(&mut self, op: Op<'ir>) -> Result {
        let position = self.position;
        if !op.results().any(is_tensor) {
            self.opaque(op)?;
            self.hoist_scratch(op, position);
            return Ok(());
        }
        let (pinned, carried, entering) = self.enter_counted(op);
        let exit = self.body(op.region(0), |walk| {
            pinned.iter().for_each(|it| walk.define(flow::carried(op, it.index), it.inside.clone()));
            for Carried { index, terms, sizes, arguments } in &carried {
                let argument = flow::carried(op, *index);
                let tensor = walk.receive(argument.ty(), sizes.clone(), Parcel::arriving(arguments, *terms));
                walk.define(argument, tensor);
            }
        })?;
        let repeating = self.leave(&exit, |walk| walk.repeat(exit.op, &pinned, &carried))?;
        let (new, leaving) = self.close_counted(op, exit.op, &carried, &entering, &repeating);
        self.hoist_scratch(new, position);
        let lenders: Lenders = entering.iter().chain(&repeating).flat_map(|it| it.lenders.clone()).collect();
        for (Carried { index, sizes, .. }, parcel) in carried.into_iter().zip(leaving) {
            let tensor = self.receive(op.result(index).ty(), sizes, Parcel { lenders: lenders.clone(), ..parcel });
            self.define(op.result(index), tensor);
        }
        pinned.into_iter().for_each(|it| self.define(op.result(it.index), it.outside));
        Ok(())
    }

    fn enter_counted(&mut self, op: Op<'ir>) -> (Vec<Pinned<'ir>>, Vec<Carried<'ir>>, Vec<Parcel<'ir>>) {
        let (mut pinned, mut carried, mut handed) = (Vec::new(), Vec::new(), Vec::new());
        let places: Vec<_> =
            tensors_among(op.results()).iter().map(|it| (it.index(), flow::carried(op, it.index()))).collect();
        for &(index, argument) in &places {
            let (tensor, stays) =
                (self.tensor(flow::initial(op, index)), self.module.intent.keeps_its_place(op, index));
            if stays && self.may_overwrite(&tensor, 1) && !self.is_movable(&tensor) && !tensor.ty.is_sparse() {
                pinned.push(Pinned { index, inside: self.pin(&tensor), outside: tensor });
            } else {
                let terms = self.terms_for(argument, Terms::Borrow);
                carried.push(Carried {
                    index,
                    terms,
                    sizes: stays.then(|| tensor.sizes.clone()),
                    arguments: Values::new(),
                });
                handed.push((tensor, terms));
            }
        }
        for it in &mut carried {
            it.arguments = self.add_arguments(op.region(0).block(), op.result(it.index).ty(), it.terms);
        }
        (pinned, carried, self.hand_over(&handed))
    }

    /// Ends an iteration. A pinned tensor that has left its buffer is copied back, once all others have been read.
    fn repeat(&mut self, end: Op<'ir>, pinned: &[Pinned<'ir>], carried: &[Carried<'ir>]) -> Vec<Parcel<'ir>> {
        let targets: Vec<_> = pinned.iter().filter_map(|it| it.inside.storage()).collect();
        let mut strays = Vec::new();
        for it in pinned {
            let tensor = self.tensor(end.operand(it.index));
            if tensor.buffer() != it.inside.buffer() {
                strays.push((self.apart_from(tensor, &targets), it.inside.memref()));
            }
        }
        // What the pinned tensors hold does not outlive the iteration, so it must not be lent.
        let terms = |it: &Carried<'ir>| match it.terms {
            Terms::Borrow if !pinned.is_empty() => Terms::BorrowLasting,
            terms => terms,
        };
        let handed: Vec<_> = carried.iter().map(|it| (self.tensor(end.operand(it.index)), terms(it))).collect();
        let parcels = self.hand_over(&handed);
        strays.iter().for_each(|(tensor, target)| self.store(tensor, *target));
        parcels
    }

    /// Rebuilds the loop with those buffers and flags that change, and gives it with what it leaves.
    fn close_counted(
        &mut self,
        op: Op<'ir>,
        end: Op<'ir>,
        carried: &[Carried<'ir>],
        entering: &[Parcel<'ir>],
        repeating: &[Parcel<'ir>],
    ) -> (Op<'ir>, Vec<Parcel<'ir>>) {
        let (mut initial, mut next, mut fixed) = (Values::new(), Values::new(), FxHashSet::default());
        let mut changes: Vec<Vec<bool>> = Vec::new();
        for ((it, first), later) in carried.iter().zip(entering).zip(repeating) {
            let (starts, ends) =
                (first.values(self.b.before(op), it.terms), later.values(self.b.before(end), it.terms));
            let mut changing = Vec::new();
            for (place, &argument) in it.arguments.iter().enumerate() {
                let is_same_flag = place == first.parts.len() && first.is_owned == later.is_owned;
                let is_fixed = is_same_flag || ends[place] == argument || ends[place] == starts[place];
                changing.push(!is_fixed);
                if is_fixed {
                    fixed.insert((argument, starts[place]));
                } else {
                    initial.push(starts[place]);
                    next.push(ends[place]);
                }
            }
            changes.push(changing);
        }
        self.pass(end, &next);
        fixed.iter().for_each(|&(argument, start)| self.b.replace_uses(argument, start));
        let fixed: FxHashSet<_> = fixed.into_iter().map(|(argument, _)| argument).collect();
        self.b.retain_arguments(op.region(0).block(), |argument| !is_tensor(argument) && !fixed.contains(&argument));
        let operands = [&others_among(op.operands())[..], &initial].concat();
        let bounds = op.cast::<affine::For>().map(|it| [it.lower_operands.len(), it.upper_operands.len()]);
        let (new, results) = self.replace(op, &operands, &initial);
        if let Some([lower, upper]) = bounds {
            let segments = [lower, upper, new.result_count()].map(|count| count as i32);
            self.b.set_attr(new, "operandSegmentSizes", Some(new.context().i32_array_attr(&segments)));
        }
        let mut results = results.into_iter();
        let mut leaving = entering.to_vec();
        for (parcel, changing) in leaving.iter_mut().zip(changes) {
            for (place, result) in (0..changing.len()).filter(|&place| changing[place]).zip(results.by_ref()) {
                match parcel.parts.get_mut(place) {
                    Some(part) => *part = result,
                    None => parcel.is_owned = Flag::At(result),
                }
            }
        }
        (new, leaving)
    }

    pub(super) fn while_loop(&mut self, repeat: &scf::While<'ir>) -> Result {
        let op = repeat.op;
        if !op.operands().chain(op.results()).any(is_tensor) {
            return self.opaque(op);
        }
        let terms = |region: Region<'ir>| -> Vec<Terms> {
            tensors_among(region.block().arguments()).iter().map(|&it| self.terms_for(it, Terms::Borrow)).collect()
        };
        let (before_terms, after_terms) = (terms(repeat.before), terms(repeat.after));
        let mut lenders = Lenders::new();
        let tensors: Vec<_> = tensors_among(op.operands()).iter().map(|&value| self.tensor(value)).collect();
        let initial = self.send(&tensors, &before_terms, &mut lenders);
        let mut leaving = Values::new();
        for (region, incoming, outgoing) in
            [(repeat.after, &after_terms, &before_terms), (repeat.before, &before_terms, &after_terms)]
        {
            let block = region.block();
            let exit = self.body(region, |walk| {
                for (argument, &terms) in tensors_among(block.arguments()).into_iter().zip(incoming) {
                    let values = walk.add_arguments(block, argument.ty(), terms);
                    let tensor = walk.receive(argument.ty(), None, Parcel::arriving(&values, terms));
                    walk.define(argument, tensor);
                }
            })?;
            leaving = self.leave(&exit, |walk| walk.send(&exit.tensors, outgoing, &mut lenders))?;
            self.pass(exit.op, &leaving);
            self.b.retain_arguments(block, |argument| !is_tensor(argument));
        }
        let operands = [&others_among(op.operands())[..], &initial].concat();
        let mut results = self.replace(op, &operands, &leaving).1.into_iter();
        for (result, terms) in tensors_among(op.results()).into_iter().zip(after_terms) {
            let count = self.module.layouts.parts(result.ty()).len() + usize::from(terms != Terms::Own);
            let parcel = Parcel::arriving(&results.by_ref().take(count).collect::<Vec<Value<'ir>>>(), terms);
            let tensor = self.receive(result.ty(), None, Parcel { lenders: lenders.clone(), ..parcel });
            self.define(result, tensor);
        }
        Ok(())
    }

    /// Hands `tensors` over, adds to `lenders`, and gives the values to pass.
    fn send(&mut self, tensors: &[Tensor<'ir>], terms: &[Terms], lenders: &mut Lenders) -> Values<'ir> {
        let parcels = self.hand_over(&tensors.iter().cloned().zip(terms.iter().copied()).collect::<Vec<_>>());
        lenders.extend(parcels.iter().flat_map(|parcel| parcel.lenders.clone()));
        parcels.iter().zip(terms).flat_map(|(parcel, &terms)| parcel.values(self.b, terms)).collect()
    }
}
