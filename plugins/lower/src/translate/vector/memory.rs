//! Vector loads and stores, plain and masked.

use skewer_framework::{Op, Type, TypeKind, Value, Values};
use smallvec::smallvec;

use super::grid::{Grid, Shape};
use crate::Result;
use crate::emit::Place;
use crate::polynomial::Polynomial;
use crate::translate::memref::Subscripts;
use crate::translate::{Translator, unsupported};

/// `subscripts`, with `by` added to the one for `dimension`.
pub(super) fn moved(subscripts: &Subscripts, dimension: usize, by: &Polynomial) -> Subscripts {
    let mut moved = subscripts.clone();
    if let Some(index) = moved.get_mut(dimension) {
        *index = index.clone().plus(by);
    }
    moved
}

/// The subscripts of the start of `row`, for a vector that lies along the last dimensions.
fn row_start(subscripts: &Subscripts, row: &[usize]) -> Subscripts {
    let dimensions = (0..subscripts.len().saturating_sub(1)).rev().zip(row.iter().rev());
    dimensions.fold(subscripts.clone(), |start, (dimension, &index)| {
        moved(&start, dimension, &Polynomial::constant(index as i64))
    })
}

impl<'ir> Translator<'_, 'ir> {
    /// Whether `memref` holds its elements as a vector holds its lanes. It gives each a whole number of bytes.
    pub(super) fn is_packed(&self, memref: Value<'ir>) -> Result<bool> {
        let element = memref.ty().element();
        Ok(u64::from(self.machine_type(element)?.bits().unwrap_or(64)) == self.layout(element)?.size * 8)
    }

    /// The place of `lanes` neighbours along the last dimension.
    pub(super) fn run(&self, op: Op<'ir>, memref: Value<'ir>, start: &Subscripts, lanes: usize) -> Result<Place<'ir>> {
        if self.unit.settings.check_bounds {
            self.check_bounds(
                memref,
                &moved(start, start.len().wrapping_sub(1), &Polynomial::constant(lanes as i64 - 1)),
            );
        }
        self.element(op, memref, start)
    }

    /// The place `distance` elements along the last dimension from `start`.
    fn along(&self, op: Op<'ir>, memref: Value<'ir>, start: &Subscripts, distance: Value<'ir>) -> Result<Place<'ir>> {
        self.element(op, memref, &moved(start, start.len().wrapping_sub(1), &self.polynomial(distance)))
    }

    pub(in crate::translate) fn load_vector(&self, op: Op<'ir>, subscripts: &Subscripts) -> Result {
        let (memref, ty) = (op.operand(0), op.result(0).ty());
        if memref.ty().element().kind() == TypeKind::Vector {
            return self.load_element(op, subscripts);
        }
        let (shape, row_type, is_packed) = (Shape::of(ty), self.machine_type(ty)?, self.is_packed(memref)?);
        let rows = shape.row_indices().map(|row| row_start(subscripts, &row)).map(|start| match is_packed {
            true => Ok(self.load(row_type, self.run(op, memref, &start, shape.width())?)),
            false => {
                self.gather(self.all_lanes(row_type), self.zero(row_type), |lane| self.along(op, memref, &start, lane))
            }
        });
        self.bind(op.result(0), rows.collect::<Result<_>>()?)
    }

    pub(in crate::translate) fn store_vector(&self, op: Op<'ir>, subscripts: &Subscripts) -> Result {
        let (Grid { shape, rows }, memref) = (self.grid(op.operand(0)), op.operand(1));
        if memref.ty().element().kind() == TypeKind::Vector {
            return self.store_element(op, subscripts);
        }
        for (start, row) in shape.row_indices().map(|row| row_start(subscripts, &row)).zip(rows) {
            match self.is_packed(memref)? {
                true => self.store(row, self.run(op, memref, &start, shape.width())?),
                false => self.scatter(self.all_lanes(row.ty()), row, |lane| self.along(op, memref, &start, lane))?,
            }
        }
        Ok(())
    }

    pub(super) fn all_lanes(&self, ty: Type<'ir>) -> Value<'ir> {
        self.int(ty.mask(), 1)
    }

    /// For each row of a masked access: its mask, where it starts, and how far from there each lane is.
    ///
    /// The operands are the memref, its subscripts, any vector of indices, the mask and a vector of data.
    fn masked_rows(&self, op: Op<'ir>, mnemonic: &str) -> Result<Vec<(Value<'ir>, Subscripts, Option<Value<'ir>>)>> {
        let rank = op.operand(0).ty().as_memref().ok_or_else(|| unsupported(op))?.sizes.len();
        let (subscripts, mask) =
            (self.subscripts(op.operands().skip(1).take(rank)), self.grid(op.operand(op.operand_count() - 2)));
        let rows = mask.shape.row_indices().zip(mask.rows).enumerate().map(|(number, (row, enabled))| {
            Ok(match mnemonic {
                "gather" | "scatter" => (enabled, subscripts.clone(), Some(self.parts(op.operand(1 + rank))[number])),
                "expandload" | "compressstore" => (enabled, row_start(&subscripts, &row), Some(self.ranks(enabled)?)),
                _ => (enabled, row_start(&subscripts, &row), None),
            })
        });
        rows.collect()
    }

    fn lane_place(
        &self,
        op: Op<'ir>,
        start: &Subscripts,
        distances: Option<Value<'ir>>,
        lane: Value<'ir>,
    ) -> Result<Place<'ir>> {
        let Some(distances) = distances else { return self.along(op, op.operand(0), start, lane) };
        // Such a distance may lead into another row, so it is not checked against the last extent.
        let distance = self.polynomial(self.resize(self.extract(distances, lane), self.types.i64, true));
        match start.len() {
            1 => self.element(op, op.operand(0), &moved(start, 0, &distance)),
            rank => Ok(self.unchecked_element(op.operand(0), &moved(start, rank.wrapping_sub(1), &distance))?.into()),
        }
    }

    pub(super) fn masked_read(&self, op: Op<'ir>, mnemonic: &str, outer_mask: Option<&Grid<'ir>>) -> Result {
        let fallback = self.parts(op.operand(op.operand_count() - 1));
        let rows = self.masked_rows(op, mnemonic)?.into_iter().enumerate().map(|(number, (mask, start, distances))| {
            let mask = outer_mask.map_or(mask, |outer| self.and(mask, outer.rows[number]));
            self.gather(mask, fallback[number], |lane| self.lane_place(op, &start, distances, lane))
        });
        self.bind(op.result(0), rows.collect::<Result<Values<'ir>>>()?)
    }

    pub(super) fn masked_write(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        let rows = self.masked_rows(op, mnemonic)?.into_iter().zip(self.parts(op.operand(op.operand_count() - 1)));
        rows.into_iter().try_for_each(|((mask, start, distances), row)| {
            let place = |lane| self.lane_place(op, &start, distances, lane);
            // A check of the bounds must not see the lanes that are off.
            if self.unit.settings.check_bounds {
                self.scatter(mask, row, place)
            } else {
                self.scatter_evenly(mask, row, place)
            }
        })
    }

    /// Views a whole buffer as one vector. Rows that are padded in memory would not line up.
    pub(super) fn type_cast(&self, op: Op<'ir>) -> Result {
        let (source, whole) = (self.descriptor(op.operand(0)), self.layout(op.result(0).ty().element())?);
        let count = Shape::of(op.operand(0).ty()).points().count() as u64;
        if op.result(0).ty().shape().is_none_or(|shape| !shape.is_empty())
            || self.layout(op.operand(0).ty().element())?.size * count != whole.size
        {
            return Err(op.error("needs rows that fill a power of two of bytes"));
        }
        self.bind(op.result(0), smallvec![source.allocated, self.unchecked_element(op.operand(0), &[])?, self.index(0)])
    }
}
