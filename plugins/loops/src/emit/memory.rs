//! Loads and stores the lanes of a vector, and remembers which elements are in registers.

use rustc_hash::FxHashMap;
use skewer_framework::dialect::I32;
use skewer_framework::{Op, TypeKind, Value, Values};
use skewer_upstream::{arith, memref, vector};

use super::Emitter;
use crate::linear::Linear;
use crate::loop_ir::{Place, Storage};
use crate::model::Stride;

/// What one stretch of straight-line code has at hand.
#[derive(Default)]
pub struct Registers<'ir> {
    /// Elements that live here and not in memory. No other access touches them.
    pub held: FxHashMap<Place, Value<'ir>>,
    /// Elements that memory holds too.
    copies: FxHashMap<Storage, FxHashMap<Place, Value<'ir>>>,
    /// Stores that skip elements. They wait for those that fill the gaps.
    waiting: Vec<(Place, Value<'ir>)>,
    pub results: FxHashMap<(Op<'ir>, Values<'ir>), Values<'ir>>,
    broadcasts: FxHashMap<Value<'ir>, Value<'ir>>,
}

impl<'ir> Registers<'ir> {
    pub fn holding(held: FxHashMap<Place, Value<'ir>>) -> Self {
        Self { held, ..Self::default() }
    }

    pub fn remember(&mut self, place: Place, value: Value<'ir>) {
        self.copies.entry(place.storage).or_default().insert(place, value);
    }

    fn forget(&mut self, place: &Place) {
        if let Some(copies) = self.copies.get_mut(&place.storage) {
            copies.retain(|known, _| !known.may_overlap(place));
        }
    }
}

impl<'ir> Emitter<'_, 'ir> {
    fn memory(&self, storage: Storage) -> Value<'ir> {
        match storage {
            Storage::Array(array) => self.arrays[array],
            Storage::Buffer(buffer) => self.buffers[&buffer],
        }
    }

    pub fn load(&mut self, place: &Place) -> Value<'ir> {
        let (array, last) = (self.memory(place.storage), place.subscripts.len() - 1);
        match place.stride {
            Stride::Still => self.load_element(array, &place.subscripts[0]),
            Stride::Forward => self.load_vector(place, 0, 0),
            Stride::Backward => {
                let loaded = self.load_vector(place, last, 0);
                self.reverse(loaded)
            }
            Stride::Skip(skip) => self.load_skipping(place, skip),
            Stride::Far => {
                let elements: Values = place.subscripts.iter().map(|lane| self.load_element(array, lane)).collect();
                vector::from_elements(self.ix.b, &elements, array.ty().element().vector(&[place.lanes()]))
            }
        }
    }

    /// The indices of the element that lies `offset` after that of a lane.
    fn indices_after(&mut self, place: &Place, lane: usize, offset: i64) -> Values<'ir> {
        let mut subscripts = place.subscripts[lane].clone();
        subscripts.last_mut().into_iter().for_each(|last| last.constant += offset);
        self.ix.indices(&subscripts)
    }

    fn load_vector(&mut self, place: &Place, lane: usize, offset: i64) -> Value<'ir> {
        let (array, indices) = (self.memory(place.storage), self.indices_after(place, lane, offset));
        vector::load(self.ix.b, array, &indices, array.ty().element().vector(&[place.lanes()]))
    }

    /// Shuffles the lanes together from whole vectors. Nothing is read beyond the first and the last of them.
    fn load_skipping(&mut self, place: &Place, skip: i64) -> Value<'ir> {
        let (count, last) = (place.lanes(), skip * (place.lanes() - 1));
        let mut gathered = self.load_vector(place, 0, 0);
        for piece in 1..=last / count {
            let start = (piece * count).min(last + 1 - count);
            let loaded = self.load_vector(place, 0, start);
            let source = |lane: i64| match (lane * skip / count == piece, piece) {
                (true, _) => count + lane * skip - start,
                (false, 1) if lane * skip < count => lane * skip,
                (false, _) => lane,
            };
            gathered = vector::shuffle(self.ix.b, gathered, loaded, (0..count).map(source).collect(), loaded.ty());
        }
        gathered
    }

    fn load_element(&mut self, array: Value<'ir>, subscripts: &[Linear]) -> Value<'ir> {
        let indices = self.ix.indices(subscripts);
        memref::load(self.ix.b, array, &indices)
    }

    /// Hints that `place` will be needed. It may lie outside its array.
    pub fn prefetch(&mut self, place: &Place) {
        let (array, indices) = (self.memory(place.storage), self.indices_after(place, place.subscripts.len() - 1, 0));
        let [no, yes] = [0, 1].map(|bit| self.ix.b.context().int(1).int_attr(bit));
        memref::prefetch(self.ix.b, array, &indices, no, I32(3), yes);
    }

    /// `value` is a vector unless the place is one element.
    pub fn store(&mut self, value: Value<'ir>, place: &Place) {
        let array = self.memory(place.storage);
        match place.stride {
            Stride::Still => {
                let indices = self.ix.indices(&place.subscripts[0]);
                memref::store(self.ix.b, value, array, &indices);
            }
            Stride::Forward => self.store_vector(value, place, 0, 0),
            Stride::Backward => {
                let value = self.reverse(value);
                self.store_vector(value, place, place.subscripts.len() - 1, 0);
            }
            Stride::Skip(_) | Stride::Far => {
                for lane in 0..place.subscripts.len() {
                    let element = vector::extract(self.ix.b, value, &[], vec![lane as i64], value.ty().element());
                    self.store(element, &place.lane(lane));
                }
            }
        }
    }

    fn store_vector(&mut self, value: Value<'ir>, place: &Place, lane: usize, offset: i64) {
        let (array, indices) = (self.memory(place.storage), self.indices_after(place, lane, offset));
        vector::store(self.ix.b, value, array, &indices);
    }

    /// Stores lane 0 of each of `values` from the start of `first` on, then lane 1 of each, and so on.
    fn store_interleaved(&mut self, values: &[Value<'ir>], first: &Place) {
        let (lanes, skip) = (first.lanes(), values.len() as i64);
        for piece in 0..skip {
            let mut merged = values[0];
            for (number, &value) in (0..).zip(values).skip(1) {
                let source = |lane: i64| {
                    let at = piece * lanes + lane;
                    match at % skip {
                        own if own == number => lanes + at / skip,
                        0 if number == 1 => at / skip,
                        _ => lane,
                    }
                };
                merged = vector::shuffle(self.ix.b, merged, value, (0..lanes).map(source).collect(), value.ty());
            }
            self.store_vector(merged, first, 0, piece * lanes);
        }
    }

    fn reverse(&mut self, value: Value<'ir>) -> Value<'ir> {
        let lanes = value.ty().lanes().map_or(0, i64::from);
        vector::shuffle(self.ix.b, value, value, (0..lanes).rev().collect(), value.ty())
    }

    /// `value` in `lanes` lanes, if it is the same in all of them and so still a scalar.
    pub fn widen(&mut self, value: Value<'ir>, lanes: i64, registers: &mut Registers<'ir>) -> Value<'ir> {
        if lanes == 1 || value.ty().kind() == TypeKind::Vector {
            return value;
        }
        let ty = value.ty().vector(&[lanes]);
        // Other constants, such as poison, need not be a number of the value's type.
        match value.producer::<arith::Constant>() {
            Some(constant) => self.ix.constant(ty.dense_attr(&[constant.value])),
            None => *registers.broadcasts.entry(value).or_insert_with(|| vector::broadcast(self.ix.b, value, ty)),
        }
    }

    pub fn read(&mut self, place: Place, registers: &mut Registers<'ir>) -> Value<'ir> {
        let copy = || registers.copies.get(&place.storage)?.get(&place);
        if let Some(&value) = registers.held.get(&place).or_else(copy) {
            return value;
        }
        self.store_waiting_before(&place, registers);
        let value = self.load(&place);
        registers.remember(place, value);
        value
    }

    pub fn write(&mut self, value: Value<'ir>, place: Place, registers: &mut Registers<'ir>) {
        let value = self.widen(value, place.lanes(), registers);
        if let Some(held) = registers.held.get_mut(&place) {
            *held = value;
            return;
        }
        self.store_waiting_before(&place, registers);
        registers.forget(&place);
        registers.remember(place.clone(), value);
        let Stride::Skip(skip) = place.stride else { return self.store(value, &place) };
        registers.waiting.push((place.clone(), value));
        let beside = |offset: i64| {
            let mut moved = place.clone();
            moved.subscripts.iter_mut().flat_map(|lane| lane.last_mut()).for_each(|last| last.constant += offset);
            registers.waiting.iter().find(|(known, _)| *known == moved).cloned()
        };
        let whole_run = |first: i64| (first..first + skip).map(beside).collect::<Option<Vec<(Place, Value)>>>();
        if let Some(run) = (1 - skip..=0).find_map(whole_run) {
            registers.waiting.retain(|waiting| !run.contains(waiting));
            self.store_interleaved(&run.iter().map(|(_, value)| *value).collect::<Values>(), &run[0].0);
        }
    }

    /// Stores the lanes of `value` that `mask` picks, to a place that runs forward.
    pub fn write_where(&mut self, mask: Value<'ir>, value: Value<'ir>, place: &Place, registers: &mut Registers<'ir>) {
        self.store_waiting_before(place, registers);
        let [mask, value] = [mask, value].map(|it| self.widen(it, place.lanes(), registers));
        let (array, indices) = (self.memory(place.storage), self.ix.indices(&place.subscripts[0]));
        vector::maskedstore(self.ix.b, array, &indices, mask, value);
        registers.forget(place);
    }

    fn store_waiting_before(&mut self, place: &Place, registers: &mut Registers<'ir>) {
        if registers.waiting.iter().any(|(waiting, _)| waiting.may_overlap(place)) {
            self.store_waiting(registers);
        }
    }

    pub fn store_waiting(&mut self, registers: &mut Registers<'ir>) {
        for (place, value) in std::mem::take(&mut registers.waiting) {
            self.store(value, &place);
        }
    }

    /// Before code that may touch any element.
    pub fn forget_memory(&mut self, registers: &mut Registers<'ir>) {
        self.store_waiting(registers);
        registers.copies.clear();
    }
}
