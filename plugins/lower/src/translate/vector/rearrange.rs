//! The ops that only move lanes.

use skewer_framework::{Op, Value, Values};
use skewer_ssa::IntPredicate;
use skewer_upstream::vector;

use super::grid::{Point, Shape};
use crate::Result;
use crate::translate::{Translator, attribute, unsupported, view};

fn numbers(op: Op<'_>, name: &str) -> Result<Point> {
    // A negative number picks poison, for which any lane will do.
    Ok(attribute::<Vec<i64>>(op, name)?.into_iter().map(|number| number.max(0) as usize).collect())
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn rearrange(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        let grid = |index| self.grid(op.operand(index));
        let shape = op.results().next().map(|result| Shape::of(result.ty())).ok_or_else(|| unsupported(op))?;
        match mnemonic {
            "extract" => self.extract_part(view(op)?),
            "insert" => self.insert_part(view(op)?),
            "broadcast" if op.operand(0).ty().shape().is_none() => {
                self.fill(op, |ty| self.splat(self.operand(op, 0), ty))
            }
            "broadcast" => {
                let source = grid(0);
                let stretched = |point: &[usize]| -> Point {
                    point[shape.rank() - source.shape.rank()..]
                        .iter()
                        .zip(&source.shape.0)
                        .map(|(index, extent)| index % extent)
                        .collect()
                };
                self.define_picked(op, |point| source.at(&stretched(point)))
            }
            "from_elements" => self.bind(
                op.result(0),
                self.all(op.operands()).chunks(shape.width()).map(|row| self.assemble(row)).collect(),
            ),
            "to_elements" => {
                let source = grid(0);
                op.results().enumerate().try_for_each(|(number, result)| {
                    let lane = source.nth(number);
                    self.bind_lane(result, self.lane(lane.vector, lane.index))
                })
            }
            "shape_cast" => {
                let source = grid(0);
                self.define_picked(op, |point| source.nth(shape.number(point)))
            }
            "transpose" => {
                let (source, order) = (grid(0), numbers(op, "permutation")?);
                self.define_picked(op, |point| {
                    let mut origin = Point::from(point);
                    order.iter().zip(point).for_each(|(&dimension, &index)| origin[dimension] = index);
                    source.at(&origin)
                })
            }
            "shuffle" => self.shuffle(op, &numbers(op, "mask")?),
            "interleave" => {
                let (sources, width) = ([grid(0), grid(1)], shape.width());
                self.define_picked(op, |point| sources[shape.number(point) % width % 2].nth(shape.number(point) / 2))
            }
            "deinterleave" => {
                let source = grid(0);
                let half = |parity| self.pick_rows(&shape, |point| source.nth(2 * shape.number(point) + parity));
                self.define_all(op, &[&half(0)[..], &half(1)].concat())
            }
            "extract_strided_slice" => {
                let (source, offsets) = (grid(0), numbers(op, "offsets")?);
                let moved = |point: &[usize]| -> Point {
                    (0..point.len()).map(|axis| point[axis] + offsets.get(axis).unwrap_or(&0)).collect()
                };
                self.define_picked(op, |point| source.at(&moved(point)))
            }
            "insert_strided_slice" => self.insert_slice(op, 0, &numbers(op, "offsets")?),
            _ => Err(unsupported(op)),
        }
    }

    /// Picks along the first dimension of the two operands, laid end to end.
    pub(in crate::translate) fn shuffle(&self, op: Op<'ir>, mask: &[usize]) -> Result {
        let (first, second) = (self.grid(op.operand(0)), self.grid(op.operand(1)));
        let length = first.shape.0.first().copied().unwrap_or(1);
        self.define_picked(op, |point| {
            let (mut origin, picked) = (Point::from(point), mask[point[0]]);
            origin[0] = if picked < length { picked } else { picked - length };
            if picked < length { first.at(&origin) } else { second.at(&origin) }
        })
    }

    /// Puts the operand numbered `piece` into the other of the first two, at `offsets`.
    pub(in crate::translate) fn insert_slice(&self, op: Op<'ir>, piece: usize, offsets: &[usize]) -> Result {
        let (whole, piece) = (self.grid(op.operand(1 - piece)), self.grid(op.operand(piece)));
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
