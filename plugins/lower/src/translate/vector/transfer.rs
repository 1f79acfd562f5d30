//! `vector.transfer_read` and `vector.transfer_write`.
//!
//! A row that is contiguous, unmasked and inside the buffer moves at once; any other, lane by lane.

use skewer_framework::{AffineExpr, AffineMap, Attr, Op, Type, Value, Values};
use skewer_ssa::IntPredicate;
use skewer_upstream::vector;
use smallvec::smallvec;

use super::grid::{Grid, Point, Shape};
use super::memory::moved;
use crate::Result;
use crate::emit::Place;
use crate::polynomial::Polynomial;
use crate::translate::Translator;
use crate::translate::memref::Subscripts;

/// The fields that a read and a write have in common.
struct Fields<'op, 'ir> {
    op: Op<'ir>,
    memref: Value<'ir>,
    indices: &'op [Value<'ir>],
    mask: Option<Value<'ir>>,
    map: AffineMap<'ir>,
    in_bounds: &'op [Attr<'ir>],
    vector: Type<'ir>,
}

impl<'op, 'ir> Fields<'op, 'ir> {
    fn of_read(read: &'op vector::TransferRead<'ir>) -> Self {
        let &vector::TransferRead { op, memref, mask, permutation_map: map, value, .. } = read;
        Self { op, memref, indices: &read.indices, mask, map, in_bounds: &read.in_bounds, vector: value.ty() }
    }

    fn of_write(write: &'op vector::TransferWrite<'ir>) -> Self {
        let &vector::TransferWrite { op, memref, mask, permutation_map: map, value, .. } = write;
        Self { op, memref, indices: &write.indices, mask, map, in_bounds: &write.in_bounds, vector: value.ty() }
    }
}

struct Transfer<'ir> {
    op: Op<'ir>,
    memref: Value<'ir>,
    start: Subscripts,
    /// The extents of the vector, less those that each element of the memref has itself.
    shape: Shape,
    /// For each of those dimensions, the memref's that it runs along; `None` where it repeats one element.
    axes: Vec<Option<usize>>,
    in_bounds: Vec<bool>,
    masks: Vec<Grid<'ir>>,
}

/// One row of a transfer, whose lanes are elements of the memref.
struct Row<'ir> {
    start: Subscripts,
    /// The lanes to move.
    enabled: Value<'ir>,
    /// The condition under which one access can move them all.
    whole: Option<Value<'ir>>,
}

impl<'ir> Translator<'_, 'ir> {
    fn transfer(&self, fields: Fields<'_, 'ir>, outer_mask: Option<&Grid<'ir>>) -> Result<Transfer<'ir>> {
        let Fields { op, memref, vector, .. } = fields;
        let axes: Vec<_> = fields.map.results().map(AffineExpr::as_dimension).collect();
        let in_bounds = fields.in_bounds.iter().map(|flag| flag.as_int() != Some(0)).collect();
        let masks: Vec<_> = fields.mask.map(|mask| self.grid(mask)).into_iter().chain(outer_mask.cloned()).collect();
        let element = memref.ty().element();
        if element.element() != vector.element() {
            return Err(op.error("needs a vector and a memref of one element type"));
        }
        if element.shape().is_some() && !masks.is_empty() {
            return Err(op.error("cannot be masked, as the elements of its memref are vectors"));
        }
        let (start, shape) =
            (self.subscripts(fields.indices.iter().copied()), Shape(Shape::of(vector).0[..axes.len()].into()));
        Ok(Transfer { op, memref, start, shape, axes, in_bounds, masks })
    }

    /// The subscripts at `point`, which may lack its last index, and whether they are inside the buffer.
    fn reach(&self, transfer: &Transfer<'ir>, point: &[usize]) -> (Subscripts, Value<'ir>) {
        let (sizes, mut subscripts) = (self.descriptor(transfer.memref).sizes, transfer.start.clone());
        let mut inside = self.int(self.types.bool, 1);
        for (dimension, &index) in point.iter().enumerate() {
            let Some(axis) = transfer.axes[dimension] else { continue };
            subscripts = moved(&subscripts, axis, &Polynomial::constant(index as i64));
            if !transfer.in_bounds[dimension] {
                let fits = self.icmp(IntPredicate::Ult, self.evaluate(&subscripts[axis]), sizes[axis]);
                inside = self.select(inside, fits, inside);
            }
        }
        (subscripts, inside)
    }

    fn row(&self, transfer: &Transfer<'ir>, row: &[usize]) -> Result<Row<'ir>> {
        let (buffer, width) = (self.descriptor(transfer.memref), transfer.shape.width());
        let ((start, inside), numbers) = (self.reach(transfer, row), self.types.i64.vector(&[width as i64]));
        let (axis, mut enabled) = (transfer.axes.last().copied().flatten(), self.splat(inside, numbers.mask()));
        let is_contiguous = width == 1 || axis.is_some_and(|axis| self.known(buffer.strides[axis]) == Some(1));
        let mut whole =
            (is_contiguous && transfer.masks.is_empty() && self.is_packed(transfer.memref)?).then_some(inside);
        if let Some(axis) = axis.filter(|_| transfer.in_bounds.last() == Some(&false)) {
            let (first, size) = (self.evaluate(&start[axis]), buffer.sizes[axis]);
            let indices = self.add(self.splat(first, numbers), self.iota(numbers));
            enabled = self.and(enabled, self.icmp(IntPredicate::Ult, indices, self.splat(size, numbers)));
            let fits = |index| self.icmp(IntPredicate::Ult, index, size);
            whole = whole.map(|inside| {
                self.and(inside, self.and(fits(first), fits(self.add(first, self.index(width as i64 - 1)))))
            });
        }
        for mask in &transfer.masks {
            enabled = self.and(enabled, self.mask_row(transfer, mask, row));
        }
        Ok(Row { start, enabled, whole })
    }

    /// What `mask` says of one row. A mask has the dimensions that do not repeat, in the memref's order.
    fn mask_row(&self, transfer: &Transfer<'ir>, mask: &Grid<'ir>, row: &[usize]) -> Value<'ir> {
        let mut order: Point =
            (0..transfer.axes.len()).filter(|&dimension| transfer.axes[dimension].is_some()).collect();
        order.sort_by_key(|&dimension| transfer.axes[dimension]);
        let lane = |point: &[usize]| mask.at(&order.iter().map(|&dimension| point[dimension]).collect::<Point>());
        self.pick_row(&transfer.shape, row, lane)
    }

    /// The `mask` of `read`, in the shape of its result.
    pub(super) fn mask_of_read(&self, read: &vector::TransferRead<'ir>, mask: &Grid<'ir>) -> Result<Values<'ir>> {
        let transfer = self.transfer(Fields::of_read(read), Some(mask))?;
        Ok(transfer.shape.row_indices().map(|row| self.mask_row(&transfer, mask, &row)).collect())
    }

    fn place_of_lane(&self, transfer: &Transfer<'ir>, row: &Row<'ir>, lane: Value<'ir>) -> Result<Place<'ir>> {
        let axis = transfer.axes.last().copied().flatten();
        let subscripts = axis.map_or_else(|| row.start.clone(), |axis| moved(&row.start, axis, &self.polynomial(lane)));
        self.element(transfer.op, transfer.memref, &subscripts)
    }

    /// Moves `row` with `at_once` where that is possible, and else with `by_lanes`.
    fn move_row(
        &self,
        transfer: &Transfer<'ir>,
        row: &Row<'ir>,
        results: &[Type<'ir>],
        at_once: impl FnOnce(Place<'ir>) -> Values<'ir>,
        by_lanes: impl FnOnce() -> Result<Values<'ir>>,
    ) -> Result<Values<'ir>> {
        let at_once = || {
            self.place_of_lane(transfer, row, self.index(transfer.shape.width() as i64 - 1))?;
            self.place_of_lane(transfer, row, self.index(0)).map(at_once)
        };
        match row.whole {
            None => by_lanes(),
            Some(whole) if self.known(whole).is_some_and(|holds| holds != 0) => at_once(),
            Some(whole) => self.either(whole, results, at_once, by_lanes),
        }
    }

    pub(super) fn transfer_read(&self, read: vector::TransferRead<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let (op, transfer) = (read.op, self.transfer(Fields::of_read(&read), mask)?);
        let (element, padding) = (transfer.memref.ty().element(), self.parts(read.padding));
        let mut rows = Values::new();
        if element.shape().is_some() {
            for point in transfer.shape.points() {
                let (subscripts, inside) = self.reach(&transfer, &point);
                let read = || self.load_parts(&*self.layout(element)?, self.element(op, transfer.memref, &subscripts)?);
                rows.extend(self.when(inside, &padding, read)?);
            }
            return self.define_whole_elements(op, rows);
        }
        let ty = self.machine_type(op.result(0).ty())?;
        for place in transfer.shape.row_indices() {
            let row = self.row(&transfer, &place)?;
            let by_lanes = || {
                Ok(smallvec![self.gather(row.enabled, self.splat(padding[0], ty), |lane| {
                    self.place_of_lane(&transfer, &row, lane)
                })?])
            };
            rows.extend(self.move_row(&transfer, &row, &[ty], |place| smallvec![self.load(ty, place)], by_lanes)?);
        }
        self.bind(op.result(0), rows)
    }

    fn define_whole_elements(&self, op: Op<'ir>, rows: Values<'ir>) -> Result {
        if self.types_of(op.results())?.into_iter().ne(rows.iter().map(|row| row.ty())) {
            return Err(op.error("needs a vector whose last dimensions are the memref's element"));
        }
        self.bind(op.result(0), rows)
    }

    pub(super) fn transfer_write(&self, write: vector::TransferWrite<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let (op, transfer, rows) = (write.op, self.transfer(Fields::of_write(&write), mask)?, self.parts(write.value));
        let element = transfer.memref.ty().element();
        if element.shape().is_some() {
            if self.machine_type(element)? != rows[0].ty() {
                return Err(op.error("needs a vector whose last dimensions are the memref's element"));
            }
            let layout = self.layout(element)?;
            for (point, parts) in transfer.shape.points().zip(rows.chunks(layout.part_count as usize)) {
                let (subscripts, inside) = self.reach(&transfer, &point);
                self.when(inside, &[], || {
                    self.store_parts(&layout, parts, self.element(op, transfer.memref, &subscripts)?)
                        .map(|()| Values::new())
                })?;
            }
            return Ok(());
        }
        for (place, vector) in transfer.shape.row_indices().zip(rows) {
            let row = self.row(&transfer, &place)?;
            let at_once = |place| {
                self.store(vector, place);
                Values::new()
            };
            let by_lanes = || {
                self.scatter(row.enabled, vector, |lane| self.place_of_lane(&transfer, &row, lane))
                    .map(|()| Values::new())
            };
            self.move_row(&transfer, &row, &[], at_once, by_lanes)?;
        }
        Ok(())
    }
}
