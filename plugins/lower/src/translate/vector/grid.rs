//! Places in vectors of any rank.

use skewer_framework::{Op, Type, Value, Values};
use smallvec::SmallVec;

use crate::Result;
use crate::emit::Lane;
use crate::translate::Translator;

/// An index for each dimension.
pub type Point = SmallVec<[usize; 4]>;

/// The extents of a vector. A scalar has none, as a vector of rank 0 has.
#[derive(Clone)]
pub struct Shape(pub Point);

impl Shape {
    pub fn of(ty: Type<'_>) -> Self {
        Self(ty.shape().into_iter().flatten().flatten().map(|extent| extent as usize).collect())
    }

    pub fn rank(&self) -> usize {
        self.0.len()
    }

    /// The number of lanes in a row.
    pub fn width(&self) -> usize {
        self.0.last().copied().unwrap_or(1)
    }

    /// How many places come before `point`, which may lack its last indices, among those of its length.
    pub fn number(&self, point: &[usize]) -> usize {
        point.iter().zip(&self.0).fold(0, |number, (index, extent)| number * extent + index)
    }

    /// Every place, in row-major order.
    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let extents = self.0.clone();
        (0..extents.iter().product()).map(move |mut number: usize| {
            let mut point = extents.clone();
            for index in point.iter_mut().rev() {
                (*index, number) = (number % *index, number / *index);
            }
            point
        })
    }

    /// The place of each row: its indices in all dimensions but the last.
    pub fn row_indices(&self) -> impl Iterator<Item = Point> + use<> {
        Self(self.0[..self.rank().saturating_sub(1)].into()).points()
    }

    /// The place of the lane `index` of the row at `row`.
    pub fn in_row(&self, row: &[usize], index: usize) -> Point {
        row.iter().copied().chain([index]).take(self.rank()).collect()
    }
}

/// A translated vector.
#[derive(Clone)]
pub struct Grid<'ir> {
    pub shape: Shape,
    pub rows: Values<'ir>,
}

impl<'ir> Grid<'ir> {
    pub fn at(&self, point: &[usize]) -> Lane<'ir> {
        self.nth(self.shape.number(point))
    }

    /// The lane with `number` others before it.
    pub fn nth(&self, number: usize) -> Lane<'ir> {
        Lane { vector: self.rows[number / self.shape.width()], index: number % self.shape.width() }
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// A source vector, or a source scalar as a vector of rank 0.
    pub(super) fn grid(&self, value: Value<'ir>) -> Grid<'ir> {
        let mut rows = self.parts(value);
        if rows[0].ty().lanes().is_none() {
            rows[0] = self.assemble(&rows);
        }
        Grid { shape: Shape::of(value.ty()), rows }
    }

    /// Records `rows` for `result`, which may be a scalar.
    pub(super) fn bind_rows(&self, result: Value<'ir>, mut rows: Values<'ir>) -> Result {
        if result.ty().shape().is_none() {
            rows[0] = self.lane(rows[0], 0);
        }
        self.bind(result, rows)
    }

    /// The row at `row` of a vector of `shape` whose lanes `source` finds.
    pub(super) fn pick_row(&self, shape: &Shape, row: &[usize], source: impl Fn(&[usize]) -> Lane<'ir>) -> Value<'ir> {
        self.pick(&(0..shape.width()).map(|index| source(&shape.in_row(row, index))).collect::<Vec<_>>())
    }

    pub(super) fn pick_rows(&self, shape: &Shape, source: impl Fn(&[usize]) -> Lane<'ir>) -> Values<'ir> {
        shape.row_indices().map(|row| self.pick_row(shape, &row, &source)).collect()
    }

    /// Defines the result of `op` by where each of its lanes comes from.
    pub(super) fn define_picked(&self, op: Op<'ir>, source: impl Fn(&[usize]) -> Lane<'ir>) -> Result {
        self.bind(op.result(0), self.pick_rows(&Shape::of(op.result(0).ty()), source))
    }
}
