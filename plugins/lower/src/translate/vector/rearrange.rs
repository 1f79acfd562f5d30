//! The ops that only move lanes.

use skewer_framework::{Op, Value, Values};
use skewer_ssa::IntPredicate;
use skewer_upstream::vector;

use super::grid::{Point, Shape};
use crate::Result;
use crate::translate::Translator;
use crate::translate::rules::rules;

/// A negative number picks poison, for which any lane will do.
pub(in crate::translate) fn places(numbers: &[i64]) -> Point {
    numbers.iter().map(|&number| number.max(0) as usize).collect()
}

rules!(|t, op| first t.types_of(op.results())?, {
    vector::Extract as it => t.extract_part(it),
    vector::Insert as it => t.insert_part(it),
    vector::Broadcast as it => t.broadcast(it),
    vector::FromElements as it => t.join_elements(it),
    vector::ToElements as it => t.split_elements(it),
    vector::ShapeCast as it => t.shape_cast(it),
    vector::Transpose as it => t.transpose(it),
    vector::Shuffle as it => t.shuffle(op, it.lhs, it.rhs, &places(&it.mask)),
    vector::Interleave as it => t.interleave(it),
    vector::Deinterleave as it => t.deinterleave(it),
    vector::ExtractStridedSlice as it => t.extract_slice(it),
    vector::InsertStridedSlice as it => t.insert_slice(op, it.value, it.into, &places(&it.offsets.0)),
});

impl<'ir> Translator<'_, 'ir> {
    fn broadcast(&self, vector::Broadcast { op, source, out }: vector::Broadcast<'ir>) -> Result {
        if source.ty().shape().is_none() {
            return self.fill(op, |ty| self.splat(self.one(source), ty));
        }
        let source = self.grid(source);
        let added = Shape::of(out.ty()).rank() - source.shape.rank();
        let stretched = |point: &[usize]| -> Point {
            point[added..].iter().zip(&source.shape.0).map(|(index, extent)| index % extent).collect()
        };
        self.define_picked(op, |point| source.at(&stretched(point)))
    }

    fn join_elements(&self, vector::FromElements { elements, out, .. }: vector::FromElements<'ir>) -> Result {
        let width = Shape::of(out.ty()).width();
        self.bind(out, self.all(elements).chunks(width).map(|row| self.assemble(row)).collect())
    }

    fn split_elements(&self, vector::ToElements { source, elements, .. }: vector::ToElements<'ir>) -> Result {
        let source = self.grid(source);
        for (number, element) in elements.into_iter().enumerate() {
            let lane = source.nth(number);
            self.bind_lane(element, self.lane(lane.vector, lane.index))?;
        }
        Ok(())
    }

    fn shape_cast(&self, vector::ShapeCast { op, source, out }: vector::ShapeCast<'ir>) -> Result {
        let (source, shape) = (self.grid(source), Shape::of(out.ty()));
        self.define_picked(op, |point| source.nth(shape.number(point)))
    }

    fn transpose(&self, vector::Transpose { op, source, permutation, .. }: vector::Transpose<'ir>) -> Result {
        let (source, order) = (self.grid(source), places(&permutation));
        self.define_picked(op, |point| {
            let mut origin = Point::from(point);
            for (&dimension, &index) in order.iter().zip(point) {
                origin[dimension] = index;
            }
            source.at(&origin)
        })
    }

    fn interleave(&self, vector::Interleave { op, lhs, rhs, out }: vector::Interleave<'ir>) -> Result {
        let (sources, shape) = ([self.grid(lhs), self.grid(rhs)], Shape::of(out.ty()));
        self.define_picked(op, |point| sources[shape.number(point) % shape.width() % 2].nth(shape.number(point) / 2))
    }

    fn deinterleave(&self, vector::Deinterleave { op, source, even, .. }: vector::Deinterleave<'ir>) -> Result {
        let (source, shape) = (self.grid(source), Shape::of(even.ty()));
        let half = |parity| self.pick_rows(&shape, |point| source.nth(2 * shape.number(point) + parity));
        self.define_all(op, &[&half(0)[..], &half(1)].concat())
    }

    fn extract_slice(&self, slice: vector::ExtractStridedSlice<'ir>) -> Result {
        let (source, offsets) = (self.grid(slice.source), places(&slice.offsets.0));
        let moved = |point: &[usize]| -> Point {
            (0..point.len()).map(|axis| point[axis] + offsets.get(axis).unwrap_or(&0)).collect()
        };
        self.define_picked(slice.op, |point| source.at(&moved(point)))
    }

    /// Picks along the first dimension of the two operands, laid end to end.
    pub(in crate::translate) fn shuffle(
        &self,
        op: Op<'ir>,
        lhs: Value<'ir>,
        rhs: Value<'ir>,
        mask: &[usize],
    ) -> Result {
        let (first, second) = (self.grid(lhs), self.grid(rhs));
        let length = first.shape.0.first().copied().unwrap_or(1);
        self.define_picked(op, |point| {
            let (mut origin, picked) = (Point::from(point), mask[point[0]]);
            origin[0] = if picked < length { picked } else { picked - length };
            if picked < length { first.at(&origin) } else { second.at(&origin) }
        })
    }

    /// Defines the result of `op` as `whole`, with `piece` at `offsets`.
    pub(in crate::translate) fn insert_slice(
        &self,
        op: Op<'ir>,
        piece: Value<'ir>,
        whole: Value<'ir>,
        offsets: &[usize],
    ) -> Result {
        let (whole, piece) = (self.grid(whole), self.grid(piece));
        let missing = whole.shape.rank() - piece.shape.rank();
        self.define_picked(op, |point| {
            let extent = |axis: usize| axis.checked_sub(missing).map_or(1, |axis| piece.shape.0[axis]);
            let inside = (0..point.len())
                .map(|axis| point[axis].checked_sub(offsets[axis]).filter(|&index| index < extent(axis)));
            inside.collect::<Option<Point>>().map_or_else(|| whole.at(point), |inner| piece.at(&inner[missing..]))
        })
    }

    /// Records a lane as `result`, which is a pointer again if it was one.
    pub(in crate::translate) fn bind_lane(&self, result: Value<'ir>, lane: Value<'ir>) -> Result {
        self.bind_all([result], &[self.reinterpret(lane, self.machine_type(result.ty())?)])
    }

    /// Which group of rows `position` names, how many rows a group has, and the lane if it names one.
    fn resolve(&self, shape: &Shape, position: &[Value<'ir>]) -> (Value<'ir>, usize, Option<Value<'ir>>) {
        let outer = &shape.0[..shape.rank().saturating_sub(1)];
        let step = |group, (&index, &extent): (&Value<'ir>, &usize)| {
            self.add(self.mul(group, self.index(extent as i64)), index)
        };
        let lane = (position.len() == shape.rank()).then(|| position.last().copied().unwrap_or_else(|| self.index(0)));
        (position.iter().zip(outer).fold(self.index(0), step), outer.iter().skip(position.len()).product(), lane)
    }

    fn is_group(&self, group: Value<'ir>, number: usize) -> Value<'ir> {
        self.icmp(IntPredicate::Eq, group, self.index(number as i64))
    }

    /// The rows of `group`; some others, if there is no such group.
    fn rows_of_group(&self, rows: &[Value<'ir>], group: Value<'ir>, size: usize) -> Values<'ir> {
        rows.chunks(size).enumerate().skip(1).fold(rows[..size].into(), |found: Values<'ir>, (number, candidate)| {
            found
                .iter()
                .zip(candidate)
                .map(|(&found, &row)| self.select(self.is_group(group, number), row, found))
                .collect()
        })
    }

    fn extract_part(&self, extract: vector::Extract<'ir>) -> Result {
        let source = self.grid(extract.source);
        let (group, size, lane) = self.resolve(&source.shape, &self.mixed(&extract.static_position, &extract.position));
        let rows = self.rows_of_group(&source.rows, group, size);
        match lane.map(|lane| self.extract(rows[0], lane)) {
            None => self.bind(extract.out, rows),
            Some(scalar) if extract.out.ty().shape().is_some() => self.define(extract.op, self.assemble(&[scalar])),
            Some(scalar) => self.bind_lane(extract.out, scalar),
        }
    }

    fn insert_part(&self, insert: vector::Insert<'ir>) -> Result {
        let (whole, mut new) = (self.grid(insert.into), self.parts(insert.value));
        let (group, size, lane) = self.resolve(&whole.shape, &self.mixed(&insert.static_position, &insert.position));
        if let Some(lane) = lane {
            let scalar = if new[0].ty().lanes().is_some() { self.lane(new[0], 0) } else { new[0] };
            new[0] = self.insert(scalar, self.rows_of_group(&whole.rows, group, 1)[0], lane);
        }
        let rows = whole
            .rows
            .iter()
            .enumerate()
            .map(|(row, &old)| self.select(self.is_group(group, row / size), new[row % size], old));
        self.bind(insert.out, rows.collect())
    }
}
