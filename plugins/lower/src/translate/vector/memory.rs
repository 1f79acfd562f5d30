//! Vector loads and stores, plain and masked.

use skewer_framework::{Op, Type, TypeKind, Value, Values};
use skewer_upstream::vector::{self, MaskedReadOp};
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

/// Where in memory the lanes of a masked access are.
#[derive(Clone, Copy)]
enum Spacing<'ir> {
    /// Each lane has its own element, also if it is off.
    Even,
    /// The lanes that are on are next to each other.
    Packed,
    /// Each lane is at the distance that this vector gives.
    Offsets(Value<'ir>),
}

/// A masked load or store of any kind.
pub(super) struct MaskedAccess<'ir> {
    op: Op<'ir>,
    memref: Value<'ir>,
    indices: Values<'ir>,
    spacing: Spacing<'ir>,
    mask: Value<'ir>,
    /// What a store writes, or what a load gives for the lanes that are off.
    data: Value<'ir>,
}

impl<'ir> From<vector::MaskedRead<'ir>> for MaskedAccess<'ir> {
    fn from(vector::MaskedRead { op, kind, memref, indices, mask, passthru, .. }: vector::MaskedRead<'ir>) -> Self {
        let spacing = if kind == MaskedReadOp::ExpandLoad { Spacing::Packed } else { Spacing::Even };
        Self { op, memref, indices, spacing, mask, data: passthru }
    }
}

impl<'ir> From<vector::Gather<'ir>> for MaskedAccess<'ir> {
    fn from(vector::Gather { op, memref, indices, offsets, mask, passthru, .. }: vector::Gather<'ir>) -> Self {
        Self { op, memref, indices, spacing: Spacing::Offsets(offsets), mask, data: passthru }
    }
}

impl<'ir> From<vector::Maskedstore<'ir>> for MaskedAccess<'ir> {
    fn from(vector::Maskedstore { op, memref, indices, mask, value }: vector::Maskedstore<'ir>) -> Self {
        Self { op, memref, indices, spacing: Spacing::Even, mask, data: value }
    }
}

impl<'ir> From<vector::Compressstore<'ir>> for MaskedAccess<'ir> {
    fn from(vector::Compressstore { op, memref, indices, mask, value }: vector::Compressstore<'ir>) -> Self {
        Self { op, memref, indices, spacing: Spacing::Packed, mask, data: value }
    }
}

impl<'ir> From<vector::Scatter<'ir>> for MaskedAccess<'ir> {
    fn from(vector::Scatter { op, memref, indices, offsets, mask, value, .. }: vector::Scatter<'ir>) -> Self {
        Self { op, memref, indices, spacing: Spacing::Offsets(offsets), mask, data: value }
    }
}

/// One row of a masked access.
struct MaskedRow<'ir> {
    mask: Value<'ir>,
    start: Subscripts,
    /// How far from the start each lane is, unless that is its number.
    distances: Option<Value<'ir>>,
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

    pub(in crate::translate) fn load_vector(&self, op: Op<'ir>, memref: Value<'ir>, subscripts: &Subscripts) -> Result {
        let ty = op.result(0).ty();
        if memref.ty().element().kind() == TypeKind::Vector {
            return self.load_element(op, memref, subscripts);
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

    pub(in crate::translate) fn store_vector(
        &self,
        op: Op<'ir>,
        value: Value<'ir>,
        memref: Value<'ir>,
        subscripts: &Subscripts,
    ) -> Result {
        let Grid { shape, rows } = self.grid(value);
        if memref.ty().element().kind() == TypeKind::Vector {
            return self.store_element(op, value, memref, subscripts);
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

    fn masked_rows(&self, access: &MaskedAccess<'ir>) -> Result<Vec<MaskedRow<'ir>>> {
        if access.memref.ty().as_memref().is_none() {
            return Err(unsupported(access.op));
        }
        let (subscripts, masks) = (self.subscripts(access.indices.clone()), self.grid(access.mask));
        let rows = masks.shape.row_indices().zip(masks.rows).enumerate().map(|(number, (row, mask))| {
            let (start, distances) = match access.spacing {
                Spacing::Offsets(offsets) => (subscripts.clone(), Some(self.parts(offsets)[number])),
                Spacing::Packed => (row_start(&subscripts, &row), Some(self.ranks(mask)?)),
                Spacing::Even => (row_start(&subscripts, &row), None),
            };
            Ok(MaskedRow { mask, start, distances })
        });
        rows.collect()
    }

    fn lane_place(&self, access: &MaskedAccess<'ir>, row: &MaskedRow<'ir>, lane: Value<'ir>) -> Result<Place<'ir>> {
        let (&MaskedAccess { op, memref, .. }, start) = (access, &row.start);
        let Some(distances) = row.distances else { return self.along(op, memref, start, lane) };
        // Such a distance may lead into another row, so it is not checked against the last extent.
        let distance = self.polynomial(self.resize(self.extract(distances, lane), self.types.i64, true));
        match start.len() {
            1 => self.element(op, memref, &moved(start, 0, &distance)),
            rank => Ok(self.unchecked_element(memref, &moved(start, rank.wrapping_sub(1), &distance))?.into()),
        }
    }

    pub(super) fn masked_read(&self, access: MaskedAccess<'ir>, outer_mask: Option<&Grid<'ir>>) -> Result {
        let fallback = self.parts(access.data);
        let rows = self.masked_rows(&access)?.into_iter().enumerate().map(|(number, row)| {
            let mask = outer_mask.map_or(row.mask, |outer| self.and(row.mask, outer.rows[number]));
            self.gather(mask, fallback[number], |lane| self.lane_place(&access, &row, lane))
        });
        self.bind(access.op.result(0), rows.collect::<Result<Values<'ir>>>()?)
    }

    pub(super) fn masked_write(&self, access: MaskedAccess<'ir>) -> Result {
        for (row, data) in self.masked_rows(&access)?.into_iter().zip(self.parts(access.data)) {
            let place = |lane| self.lane_place(&access, &row, lane);
            // A check of the bounds must not see the lanes that are off.
            if self.unit.settings.check_bounds {
                self.scatter(row.mask, data, place)?;
            } else {
                self.scatter_evenly(row.mask, data, place)?;
            }
        }
        Ok(())
    }

    /// Views a whole buffer as one vector. Rows that are padded in memory would not line up.
    pub(super) fn type_cast(&self, vector::TypeCast { op, source: memref, out }: vector::TypeCast<'ir>) -> Result {
        let (source, whole) = (self.descriptor(memref), self.layout(out.ty().element())?);
        let count = Shape::of(memref.ty()).points().count() as u64;
        if out.ty().shape().is_none_or(|shape| !shape.is_empty())
            || self.layout(memref.ty().element())?.size * count != whole.size
        {
            return Err(op.error("needs rows that fill a power of two of bytes"));
        }
        self.bind(out, smallvec![source.allocated, self.unchecked_element(memref, &[])?, self.index(0)])
    }
}
