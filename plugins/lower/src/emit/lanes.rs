//! One-dimensional vectors, taken apart and put together.

use skewer_framework::{FastMath, Type, Value, Values};
use skewer_ssa::{self as ssa, CastOp, FloatOp, IntOp, IntPredicate};
use smallvec::smallvec;

use super::{Emitter, Place, SmallFloat};
use crate::Result;

/// Up to this many lanes, work on each is written out; beyond, it is a loop.
const MOST_UNROLLED: u32 = 16;

/// One lane of one vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lane<'ir> {
    pub vector: Value<'ir>,
    pub index: usize,
}

/// The operation of a reduction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combiner {
    Int(IntOp),
    Float(FloatOp),
}

impl<'ir> Emitter<'_, 'ir> {
    /// How many lanes `value` has; a scalar has one.
    pub fn lane_count(&self, value: Value<'ir>) -> usize {
        value.ty().lanes().unwrap_or(1) as usize
    }

    /// A scalar as a vector holds it: pointers are integers there.
    fn as_lane(&self, scalar: Value<'ir>) -> Value<'ir> {
        if scalar.ty() == self.types.ptr { self.as_integer(scalar) } else { scalar }
    }

    pub fn splat(&self, scalar: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let scalar = self.as_lane(scalar);
        match scalar.constant() {
            Some(constant) => self.constant(ty.dense_attr(&[constant])),
            None => self.tentative(self.build(|builder| ssa::splat(builder, scalar, ty))),
        }
    }

    pub fn extract(&self, vector: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        self.tentative(self.build(|builder| ssa::extract(builder, vector, lane)))
    }

    pub fn lane(&self, vector: Value<'ir>, index: usize) -> Value<'ir> {
        self.extract(vector, self.index(index as i64))
    }

    pub fn insert(&self, scalar: Value<'ir>, vector: Value<'ir>, lane: Value<'ir>) -> Value<'ir> {
        let scalar = self.as_lane(scalar);
        self.tentative(self.build(|builder| ssa::insert(builder, scalar, vector, lane)))
    }

    /// The vector of `scalars`, of which there is at least one.
    pub fn assemble(&self, scalars: &[Value<'ir>]) -> Value<'ir> {
        let first = self.as_lane(scalars[0]);
        let start = self.splat(first, first.ty().vector(&[scalars.len() as i64]));
        let differing = scalars.iter().zip(0..).filter(|&(&scalar, _)| scalar != scalars[0]);
        differing.fold(start, |vector, (&scalar, index)| self.insert(scalar, vector, self.index(index)))
    }

    /// The vector of `lanes`, by the cheapest means.
    pub fn pick(&self, lanes: &[Lane<'ir>]) -> Value<'ir> {
        let first = lanes[0].vector;
        let ty = first.ty().element().vector(&[lanes.len() as i64]);
        if first.ty() == ty && lanes.iter().enumerate().all(|(index, &lane)| lane == Lane { vector: first, index }) {
            return first;
        }
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.splat(self.lane(first, lanes[0].index), ty);
        }
        let second = lanes.iter().map(|lane| lane.vector).find(|&vector| vector != first).unwrap_or(first);
        if second.ty() != first.ty() || lanes.iter().any(|lane| lane.vector != first && lane.vector != second) {
            return self.assemble(&lanes.iter().map(|lane| self.lane(lane.vector, lane.index)).collect::<Vec<_>>());
        }
        let start = |lane: &Lane<'ir>| if lane.vector == first { 0 } else { self.lane_count(first) };
        let mask = lanes.iter().map(|lane| (start(lane) + lane.index) as i64).collect();
        self.tentative(self.build(|builder| ssa::shuffle(builder, first, second, mask, ty)))
    }

    /// The vector 0, 1, 2 and so on.
    pub fn iota(&self, ty: Type<'ir>) -> Value<'ir> {
        let lanes = 0..ty.lanes().unwrap_or(1);
        self.constant(ty.dense_attr(&lanes.map(|lane| ty.element().int_attr(lane.into())).collect::<Vec<_>>()))
    }

    /// Runs `body` for each lane number, passing values from one to the next.
    pub fn each_lane(
        &self,
        count: usize,
        initial: &[Value<'ir>],
        body: impl Fn(Value<'ir>, &[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        if count > MOST_UNROLLED as usize {
            return self.count(self.up_to(self.index(count as i64)), initial, body);
        }
        (0..count as i64).try_fold(Values::from_slice(initial), |carried, lane| body(self.index(lane), &carried))
    }

    /// A value of type `ty` from `map` applied to each lane of `inputs`. Scalars stand in every lane.
    pub fn map_lanes(
        &self,
        inputs: &[Value<'ir>],
        ty: Type<'ir>,
        map: impl Fn(&[Value<'ir>]) -> Result<Value<'ir>>,
    ) -> Result<Value<'ir>> {
        let Some(count) = ty.lanes() else { return map(inputs) };
        let mapped = self.each_lane(count as usize, &[self.undefined(ty)], |lane, carried| {
            let scalar =
                |&input: &Value<'ir>| if input.ty().lanes().is_some() { self.extract(input, lane) } else { input };
            Ok(smallvec![self.insert(map(&inputs.iter().map(scalar).collect::<Values<'ir>>())?, carried[0], lane)])
        });
        Ok(mapped?[0])
    }

    /// Reads the lanes that `mask` has from their `place`s, and takes the rest from `fallback`.
    pub fn gather(
        &self,
        mask: Value<'ir>,
        fallback: Value<'ir>,
        place: impl Fn(Value<'ir>) -> Result<Place<'ir>>,
    ) -> Result<Value<'ir>> {
        let gathered = self.each_lane(self.lane_count(mask), &[fallback], |lane, carried| {
            self.when(self.extract(mask, lane), carried, || {
                Ok(smallvec![self.insert(self.load(fallback.ty().element(), place(lane)?), carried[0], lane)])
            })
        });
        Ok(gathered?[0])
    }

    /// Writes the lanes that `mask` has to their `place`s, lowest first.
    pub fn scatter(
        &self,
        mask: Value<'ir>,
        vector: Value<'ir>,
        place: impl Fn(Value<'ir>) -> Result<Place<'ir>>,
    ) -> Result {
        let store = |lane| {
            self.store(self.extract(vector, lane), place(lane)?);
            Ok(Values::new())
        };
        self.each_lane(self.lane_count(mask), &[], |lane, _| self.when(self.extract(mask, lane), &[], || store(lane)))
            .map(drop)
    }

    /// As [`scatter`](Self::scatter), but with one branch in all, since a mask is hard to predict: the lanes that are off
    /// go to a slot that nothing reads.
    pub fn scatter_evenly(
        &self,
        mask: Value<'ir>,
        vector: Value<'ir>,
        place: impl Fn(Value<'ir>) -> Result<Place<'ir>>,
    ) -> Result {
        let count = self.lane_count(mask);
        if !(2..=32).contains(&count) || vector.ty().element().bits().is_none_or(|bits| bits > 64) {
            return self.scatter(mask, vector, place);
        }
        let (bits, unread) = (self.cast(CastOp::Bitcast, mask, mask.ty().context().int(count as u32)), self.slot(8, 8));
        let store = |lane: i64| {
            let is_on = self.icmp_zero(IntPredicate::Ne, self.int_op_by(IntOp::And, bits, 1 << lane));
            let place = place(self.index(lane))?;
            let address = self.select(is_on, place.address, unread);
            self.store(self.extract(vector, self.index(lane)), Place { address, ..place });
            Ok(())
        };
        self.when(self.icmp_zero(IntPredicate::Ne, bits), &[], || {
            (0..count as i64).try_for_each(store).map(|()| Values::new())
        })
        .map(drop)
    }

    /// For each lane, how many lanes below it `mask` has, as `i64`s.
    pub fn ranks(&self, mask: Value<'ir>) -> Result<Value<'ir>> {
        let start = [self.zero(self.ints_like(mask, 64)), self.index(0)];
        let counted = self.each_lane(self.lane_count(mask), &start, |lane, carried| {
            let own = self.resize(self.extract(mask, lane), self.types.i64, false);
            Ok(smallvec![self.insert(carried[1], carried[0], lane), self.add(carried[1], own)])
        });
        Ok(counted?[0])
    }

    pub fn combine(&self, combiner: Combiner, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        match combiner {
            Combiner::Int(kind) => self.int_op(kind, lhs, rhs),
            Combiner::Float(kind) => self.float_op(kind, lhs, rhs, FastMath::empty()),
        }
    }

    /// The value that `combiner` leaves every other unchanged with.
    pub fn neutral(&self, combiner: Combiner, ty: Type<'ir>) -> Value<'ir> {
        match combiner {
            Combiner::Int(IntOp::Mul) => self.int(ty, 1),
            Combiner::Int(IntOp::And | IntOp::UMin) => self.int(ty, -1),
            Combiner::Int(IntOp::SMax) => self.smallest(ty),
            Combiner::Int(IntOp::SMin) => self.int_op_by(IntOp::Xor, self.smallest(ty), -1),
            Combiner::Int(_) => self.int(ty, 0),
            Combiner::Float(FloatOp::FMul) => self.float(ty, 1.0),
            Combiner::Float(FloatOp::Minimum) => self.float(ty, f64::INFINITY),
            Combiner::Float(FloatOp::Maximum) => self.float(ty, f64::NEG_INFINITY),
            Combiner::Float(FloatOp::MaxNum) if SmallFloat::of(ty).is_some_and(|format| !format.has_nan()) => {
                self.float(ty, f64::NEG_INFINITY)
            }
            Combiner::Float(FloatOp::MinNum | FloatOp::MaxNum) => self.float(ty, f64::NAN),
            Combiner::Float(_) => self.float(ty, -0.0),
        }
    }

    /// Combines `start`, if any, with the lanes of `vector`, lowest first.
    pub fn reduce(&self, combiner: Combiner, start: Option<Value<'ir>>, vector: Value<'ir>) -> Value<'ir> {
        let lanes = (0..self.lane_count(vector)).map(|index| self.lane(vector, index));
        start
            .into_iter()
            .chain(lanes)
            .reduce(|all, lane| self.combine(combiner, all, lane))
            .expect("a vector has a lane")
    }
}
