//! Tensors that lie in a mutable global or in the program's own memref, for as long as nothing changes that.
//!
//! A loan lasts within one block. Before an op that may change the memory, and before a branch, each tensor that still
//! lies in it moves to a copy. A global may be updated in place if the next thing that happens to it is a store.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Builder, Op, Type, Use, Value, match_op};
use skewer_upstream::{bufferization, func, memref, ml_program};

use super::flow::Functions;
use super::storage::{Ownership, StorageId};
use super::tensor::Tensor;
use super::{Walk, buffers, exposure};
use crate::Result;
use crate::size;
use crate::support::{blocks_of, is_memref};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lent<'ir> {
    Global(&'ir str),
    Memory(Value<'ir>),
}

/// The loans of one block.
#[derive(Default)]
pub struct Loans<'ir> {
    open: FxHashMap<Lent<'ir>, StorageId>,
    /// The values of the block that may lie in one.
    pub borrowers: Vec<Value<'ir>>,
}

/// The buffer that `view` is a view of.
pub fn root(mut view: Value<'_>) -> Value<'_> {
    while let Some(op) = view.defining_op().filter(|op| op.dialect() == "memref" && !op.is::<memref::Load>()) {
        match op.operands().next() {
            Some(source) if is_memref(source) => view = source,
            _ => break,
        }
    }
    view
}

#[derive(Default)]
pub struct Globals<'ir> {
    mutable: FxHashSet<&'ir str>,
    types: FxHashMap<&'ir str, Type<'ir>>,
    /// The functions that are known to reach no mutable global.
    harmless: FxHashSet<&'ir str>,
    /// The loads of a global that is stored before anything else can see it.
    overwritten: FxHashSet<Op<'ir>>,
}

fn accessed(op: Op<'_>) -> Option<&str> {
    match_op!(op {
        ml_program::GlobalLoad as load => Some(load.global.0),
        ml_program::GlobalStore as store => Some(store.global.0),
        else => None,
    })
}

impl<'ir> Globals<'ir> {
    /// Replaces each global of `ml_program`, which by now is a tensor of known shape, with one of `memref`.
    pub fn define(root: Op<'ir>, b: &mut Builder<'ir>, functions: &Functions<'ir>) -> Result<Self> {
        let mut globals = Self::default();
        for global in
            blocks_of(root).flat_map(Block::ops).filter_map(Op::cast::<ml_program::Global>).collect::<Vec<_>>()
        {
            let (name, ty) = (global.sym_name, buffers::plain_type(global.ty));
            let value = crate::expand::initial_value(&global)?;
            memref::global(
                b.before(global.op),
                name,
                global.sym_visibility,
                ty,
                value,
                !global.is_mutable,
                buffers::ALIGNMENT,
            );
            b.erase(global.op);
            globals.types.insert(name, ty);
            globals.mutable.extend(global.is_mutable.then_some(name));
        }
        if !globals.mutable.is_empty() {
            globals.find_harmless(functions);
            root.walk(&mut |op| blocks_of(op).for_each(|block| globals.find_overwritten(block)));
        }
        Ok(globals)
    }

    fn find_harmless(&mut self, functions: &Functions<'ir>) {
        let (mut callers, mut pending): (FxHashMap<&str, Vec<&str>>, _) = (FxHashMap::default(), Vec::new());
        for (&name, function) in functions {
            // A function from elsewhere may call back.
            let mut reaches = function.body.entry().is_none();
            function.op.walk(&mut |op| match op.cast::<func::Call>() {
                Some(call) => callers.entry(call.callee.0).or_default().push(name),
                None => reaches |= accessed(op).is_some() || is_unknown_call(op),
            });
            if reaches { pending.push(name) } else { _ = self.harmless.insert(name) }
        }
        while let Some(name) = pending.pop() {
            pending.extend(callers.remove(name).into_iter().flatten().filter(|caller| self.harmless.remove(caller)));
        }
    }

    fn may_reach_any(&self, op: Op<'ir>) -> bool {
        op.cast::<func::Call>().map_or_else(|| is_unknown_call(op), |call| !self.harmless.contains(call.callee.0))
    }

    fn find_overwritten(&mut self, block: Block<'ir>) {
        if !block.ops().any(|op| op.is::<ml_program::GlobalLoad>()) {
            return;
        }
        let mut stored_next = FxHashSet::default();
        for op in std::iter::successors(block.last(), |op| op.previous()) {
            if let Some(store) = op.cast::<ml_program::GlobalStore>() {
                stored_next.insert(store.global.0);
                continue;
            }
            if accessed(op).is_some_and(|name| stored_next.contains(name)) {
                self.overwritten.insert(op);
            }
            op.walk(&mut |inner| match accessed(inner) {
                Some(name) => _ = stored_next.remove(name),
                None if self.may_reach_any(inner) => stored_next.clear(),
                None => {}
            });
        }
    }
}

fn is_unknown_call(op: Op<'_>) -> bool {
    op.is::<func::CallIndirect>() || op.attr("callee").is_some() || op.name() == "llvm.call"
}

impl<'ir> Walk<'_, 'ir> {
    /// The tensor that `buffer` holds now.
    pub(super) fn borrow(
        &mut self,
        lent: Lent<'ir>,
        ty: Type<'ir>,
        buffer: Value<'ir>,
        is_writable: bool,
    ) -> Tensor<'ir> {
        let storage = *self.loans.open.entry(lent).or_insert_with(|| self.storages.add(Ownership::Shared, &[]));
        let is_shared = matches!(lent, Lent::Memory(_)) && self.storages.is_live(storage);
        let loan = self.storages.get_mut(storage);
        loan.is_on_loan = true;
        loan.ownership = if is_writable && !is_shared { Ownership::Exclusive } else { Ownership::Shared };
        Tensor::stored(ty, size::measure(self.b, buffer), buffer, storage)
    }

    /// Ends the loans whose memory `op` may change.
    pub(super) fn call_in_loans(&mut self, op: Op<'ir>) {
        if self.loans.open.is_empty() || op.is::<ml_program::GlobalLoad>() || self.stores_in_place(op) {
            return;
        }
        let (mut ended, mut reaches_globals) = (Vec::new(), false);
        op.walk(&mut |inner| {
            reaches_globals |= self.module.globals.may_reach_any(inner);
            ended.extend(accessed(inner).map(Lent::Global));
            for (index, operand) in inner.operands().enumerate().filter(|(_, operand)| is_memref(*operand)) {
                let lent = Lent::Memory(root(operand));
                if self.loans.open.contains_key(&lent) && !exposure::only_reads(Use { op: inner, index }) {
                    ended.push(lent);
                }
            }
        });
        let branches = op.successors().len() > 0;
        if branches || reaches_globals {
            ended.extend(self.loans.open.keys().filter(|lent| branches || matches!(lent, Lent::Global(_))));
        }
        let ended: Vec<StorageId> = ended.iter().filter_map(|lent| self.loans.open.remove(lent)).collect();
        if !ended.iter().any(|&storage| self.storages.is_live(storage)) {
            return;
        }
        self.loans.borrowers.retain(|value| self.borrowers.contains(value));
        for value in self.loans.borrowers.clone() {
            let tensor = self.tensor(value);
            if ended.iter().any(|&storage| self.lies_in(&tensor, storage)) {
                let parcel = super::handover::Parcel::owned(super::tensor::duplicate(self.b, &tensor));
                let copy = self.receive(tensor.ty, Some(tensor.sizes), parcel);
                self.retire(value);
                self.define(value, copy);
            }
        }
    }

    /// Whether `op` stores a tensor in the memory that it already fills.
    fn stores_in_place(&self, op: Op<'ir>) -> bool {
        match_op!(op {
            ml_program::GlobalStore as store => self.tensors.get(&store.value).is_some_and(|tensor| {
                tensor.is_whole() && tensor.storage() == self.loans.open.get(&Lent::Global(store.global.0)).copied()
            }),
            bufferization::MaterializeInDestination as put => self.tensors[&put.source].buffer() == Some(put.into),
            else => false,
        })
    }

    fn global_buffer(&mut self, op: Op<'ir>, name: &str) -> Result<Value<'ir>> {
        let ty = self.module.globals.types.get(name).ok_or_else(|| op.error("names no global of this module"))?;
        Ok(memref::get_global(self.b, name, *ty))
    }

    pub(super) fn load_global(&mut self, op: Op<'ir>, name: &'ir str, result: Value<'ir>) -> Result {
        let (globals, buffer) = (&self.module.globals, self.global_buffer(op, name)?);
        let tensor = match globals.mutable.contains(name) {
            true => self.borrow(Lent::Global(name), result.ty(), buffer, globals.overwritten.contains(&op)),
            false => self.lasting(result.ty(), buffer),
        };
        self.define(result, tensor);
        Ok(())
    }

    pub(super) fn store_global(&mut self, store: ml_program::GlobalStore<'ir>) -> Result {
        let tensor = self.tensor(store.value);
        match tensor.storage().filter(|_| self.stores_in_place(store.op)) {
            Some(storage) => self.storages.get_mut(storage).ownership = Ownership::Shared,
            None => {
                let buffer = self.global_buffer(store.op, store.global.0)?;
                self.store(&tensor, buffer);
            }
        }
        Ok(())
    }
}
