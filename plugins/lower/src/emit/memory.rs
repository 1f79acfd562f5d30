//! Loads, stores, the stack and atomic updates.

use skewer_framework::dialect::Successor;
use skewer_framework::{Position, Type, Value, Values};
use skewer_ssa::{self as ssa, IntPredicate, Ordering};

use super::Emitter;
use crate::Result;
use crate::layout::Layout;
use crate::unit::parts_of;

/// An address, with the alias scope of what it points to.
#[derive(Clone, Copy)]
pub struct Place<'ir> {
    pub address: Value<'ir>,
    pub scope: Option<u32>,
}

impl<'ir> From<Value<'ir>> for Place<'ir> {
    fn from(address: Value<'ir>) -> Self {
        Self { address, scope: None }
    }
}

impl<'ir> Emitter<'_, 'ir> {
    pub fn load(&self, ty: Type<'ir>, place: impl Into<Place<'ir>>) -> Value<'ir> {
        let Place { address, scope } = place.into();
        self.build(|builder| ssa::load(builder, address, scope, ty))
    }

    pub fn store(&self, value: Value<'ir>, place: impl Into<Place<'ir>>) {
        let Place { address, scope } = place.into();
        self.build(|builder| ssa::store(builder, value, address, scope));
    }

    pub fn displaced(&self, place: Place<'ir>, bytes: u64) -> Place<'ir> {
        Place { address: self.offset(place.address, bytes as i64), ..place }
    }

    /// Reads every part of a value.
    pub fn load_parts(&self, layout: &Layout<'ir>, place: impl Into<Place<'ir>>) -> Result<Values<'ir>> {
        let (place, parts) = (place.into(), parts_of(layout, self.location())?);
        Ok(parts.iter().map(|part| self.tentative(self.load(part.ty, self.displaced(place, part.offset)))).collect())
    }

    /// Writes every part of a value.
    pub fn store_parts(&self, layout: &Layout<'ir>, values: &[Value<'ir>], place: impl Into<Place<'ir>>) -> Result {
        let place = place.into();
        for (part, &value) in parts_of(layout, self.location())?.iter().zip(values) {
            self.store(value, self.displaced(place, part.offset));
        }
        Ok(())
    }

    /// Stack memory that is new each time that control gets here.
    pub fn alloca(&self, size: Value<'ir>, alignment: u64) -> Value<'ir> {
        self.build(|builder| ssa::alloca(builder, size, alignment))
    }

    /// Stack memory that is the same throughout one call of the function.
    ///
    /// It is made before all else: after a `stack_save`, restoring that mark would free it.
    pub fn slot(&self, size: u64, alignment: u64) -> Value<'ir> {
        let position = self.last_slot.get().map_or_else(|| Position::start(self.entry), Position::after);
        let slot = self.build(|builder| {
            builder.at(position, |builder| {
                let size = ssa::constant(builder, self.types.i64.bits_attr(&[size]));
                ssa::alloca(builder, size, alignment)
            })
        });
        self.last_slot.set(slot.defining_op());
        slot
    }

    /// The address of a slot that holds `values`.
    pub fn spill(&self, layout: &Layout<'ir>, values: &[Value<'ir>]) -> Result<Value<'ir>> {
        let slot = self.slot(layout.size, layout.alignment);
        self.store_parts(layout, values, slot).map(|()| slot)
    }

    pub fn address_of(&self, symbol: &str) -> Value<'ir> {
        self.tentative(self.build(|builder| ssa::address_of(builder, symbol)))
    }

    /// Refuses a type that no machine updates in one piece.
    pub fn check_atomic(&self, ty: Type<'ir>) -> Result {
        match super::scalar::width(ty) * ty.lanes().unwrap_or(1) {
            8 | 16 | 32 | 64 => Ok(()),
            _ => Err(self.location().error(format!("an atomic access needs 8, 16, 32 or 64 bits, not '{ty}'"))),
        }
    }

    /// Stores `desired` if memory has the bits of `expected`. Gives the old value, and whether it had them.
    pub fn compare_exchange(
        &self,
        ordering: Ordering,
        address: Value<'ir>,
        expected: Value<'ir>,
        desired: Value<'ir>,
    ) -> (Value<'ir>, Value<'ir>) {
        let (bits, desired) = (self.as_integer(expected), self.as_integer(desired));
        let old = self.build(|builder| ssa::compare_exchange(builder, ordering, address, bits, desired));
        (self.reinterpret(old, expected.ty()), self.icmp(IntPredicate::Eq, old, bits))
    }

    /// Replaces the `ty` at `address` with what `update` makes of it, in one piece, and gives the old value.
    pub fn update_atomically(
        &self,
        ordering: Ordering,
        address: Value<'ir>,
        ty: Type<'ir>,
        update: impl FnOnce(Value<'ir>) -> Result<Value<'ir>>,
    ) -> Result<Value<'ir>> {
        self.check_atomic(ty)?;
        let (retry, done) = (self.new_block(&[ty]), self.new_block(&[]));
        let bits = self.unit.context.int(super::scalar::width(ty) * ty.lanes().unwrap_or(1));
        let first = self.build(|builder| ssa::atomic_load(builder, Ordering::Relaxed, address, bits));
        self.jump(retry, &[self.reinterpret(first, ty)]);
        let guess = self.enter(retry)[0];
        let (found, stored) = self.compare_exchange(ordering, address, guess, update(guess)?);
        self.branch(stored, Successor::new(done, &[]), Successor::new(retry, &[found]));
        self.enter(done);
        Ok(guess)
    }
}
