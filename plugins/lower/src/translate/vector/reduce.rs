//! Reductions, contractions and scans. Terms are combined in row-major order, starting from the accumulator.

use skewer_framework::{AffineExpr, AffineMap, Op, Type, Value, Values};
use skewer_ssa::{CastOp, FloatOp, IntOp};
use skewer_upstream::vector::{self, CombiningKind};

use super::grid::{Grid, Point, Shape};
use crate::Result;
use crate::emit::{Combiner, Lane};
use crate::translate::Translator;

const MOST_TERMS: usize = 1 << 21;

/// Gives one row of the grid whose axes are the listed dimensions of an iteration space.
type RowOf<'row, 'ir> = &'row dyn Fn(&Grid<'ir>, &[usize]) -> Value<'ir>;

/// An iteration space, whose dimensions `kept` are those of the result.
struct Space {
    extents: Point,
    kept: Point,
}

/// What `kind` does to the elements of the result of `op`. With none given, it adds them.
fn combiner(op: Op<'_>, kind: Option<CombiningKind>) -> Combiner {
    use Combiner::{Float, Int};
    let is_float = op.result(0).ty().element().is_float();
    match kind.unwrap_or(CombiningKind::Add) {
        CombiningKind::Add if is_float => Float(FloatOp::FAdd),
        CombiningKind::Mul if is_float => Float(FloatOp::FMul),
        CombiningKind::MinNumF => Float(FloatOp::MinNum),
        CombiningKind::MaxNumF => Float(FloatOp::MaxNum),
        CombiningKind::MinimumF => Float(FloatOp::Minimum),
        CombiningKind::MaximumF => Float(FloatOp::Maximum),
        CombiningKind::Add => Int(IntOp::Add),
        CombiningKind::Mul => Int(IntOp::Mul),
        CombiningKind::And => Int(IntOp::And),
        CombiningKind::Or => Int(IntOp::Or),
        CombiningKind::Xor => Int(IntOp::Xor),
        CombiningKind::MinSI => Int(IntOp::SMin),
        CombiningKind::MaxSI => Int(IntOp::SMax),
        CombiningKind::MinUI => Int(IntOp::UMin),
        CombiningKind::MaxUI => Int(IntOp::UMax),
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Defines each row of the result of `op` by `step`ping from `start` through the dimensions that are not kept.
    fn accumulate(
        &self,
        op: Op<'ir>,
        space: &Space,
        start: &[Value<'ir>],
        mask: Option<&Grid<'ir>>,
        step: impl Fn(Value<'ir>, RowOf<'_, 'ir>) -> Value<'ir>,
    ) -> Result {
        if space.extents.iter().copied().fold(1, usize::saturating_mul) > MOST_TERMS {
            return Err(op.error(format!("has more than {MOST_TERMS} terms: write it as loops")));
        }
        let all: Point = (0..space.extents.len()).collect();
        let shape = Shape(space.kept.iter().map(|&dimension| space.extents[dimension]).collect());
        let reduced = Shape(
            all.iter()
                .map(|dimension| if space.kept.contains(dimension) { 1 } else { space.extents[*dimension] })
                .collect(),
        );
        let rows = shape.row_indices().zip(start).map(|(row, &start)| {
            reduced.points().fold(start, |so_far, point| {
                let row_of = |grid: &Grid<'ir>, axes: &[usize]| {
                    self.pick_row(&shape, &row, |place| {
                        let index = |&axis: &usize| {
                            space.kept.iter().position(|&kept| kept == axis).map_or(point[axis], |kept| place[kept])
                        };
                        grid.at(&axes.iter().map(index).collect::<Point>())
                    })
                };
                let next = step(so_far, &row_of);
                mask.map_or(next, |mask| self.select(row_of(mask, &all), next, so_far))
            })
        });
        self.bind_rows(op.result(0), rows.collect())
    }

    /// Reduces `source` to a scalar.
    pub(super) fn reduce_all(
        &self,
        op: Op<'ir>,
        kind: CombiningKind,
        source: Value<'ir>,
        accumulator: Option<Value<'ir>>,
        mask: Option<&Grid<'ir>>,
    ) -> Result {
        let (combiner, mut total) = (combiner(op, Some(kind)), accumulator.map(|start| self.one(start)));
        for (number, row) in self.parts(source).into_iter().enumerate() {
            let terms = mask.map_or(row, |mask| self.select(mask.rows[number], row, self.neutral(combiner, row.ty())));
            total = Some(self.reduce(combiner, total, terms));
        }
        self.define_all(op, total.as_slice())
    }

    pub(super) fn reduce_dimensions(&self, reduction: vector::MultiReduction<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let vector::MultiReduction { op, kind, source, accumulator, reduction_dims: reduced, out } = reduction;
        if out.ty().shape().is_none() {
            return self.reduce_all(op, kind, source, Some(accumulator), mask);
        }
        let (source, combiner) = (self.grid(source), combiner(op, Some(kind)));
        let all: Point = (0..source.shape.rank()).collect();
        let kept = all.iter().copied().filter(|&dimension| !reduced.contains(&(dimension as i64))).collect();
        let space = Space { extents: source.shape.0.clone(), kept };
        self.accumulate(op, &space, &self.parts(accumulator), mask, |so_far, row_of| {
            self.combine(combiner, so_far, row_of(&source, &all))
        })
    }

    /// `lhs * rhs`, computed in the type `ty`.
    fn product(&self, lhs: Value<'ir>, rhs: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let widen = |value: Value<'ir>| match (value.ty().element().is_float(), ty.element().is_float()) {
            (true, true) => self.convert_float(value, ty),
            (true, false) => self.cast(CastOp::FpToSi, value, ty),
            (false, true) => self.cast(CastOp::SiToFp, value, ty),
            (false, false) => self.resize(value, ty, true),
        };
        let multiply = if ty.element().is_float() { Combiner::Float(FloatOp::FMul) } else { Combiner::Int(IntOp::Mul) };
        self.combine(multiply, widen(lhs), widen(rhs))
    }

    /// Combines `so_far` with a product. These ops leave it open whether the two are rounded apart.
    fn add_product(&self, combiner: Combiner, so_far: Value<'ir>, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        if combiner == Combiner::Float(FloatOp::FAdd) && lhs.ty() == so_far.ty() && rhs.ty() == so_far.ty() {
            return self.fma(lhs, rhs, so_far);
        }
        self.combine(combiner, so_far, self.product(lhs, rhs, so_far.ty()))
    }

    pub(super) fn contract(&self, contract: vector::Contract<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let op = contract.op;
        let axes_of = |map: AffineMap<'ir>| map.results().map(AffineExpr::as_dimension).collect::<Option<Point>>();
        let axes = contract.indexing_maps.into_iter().map(axes_of).collect::<Option<Vec<Point>>>();
        let axes = axes.ok_or_else(|| op.error("has a map that is no permutation"))?;
        let [lhs, rhs, start] = [contract.lhs, contract.rhs, contract.accumulator].map(|value| self.grid(value));
        let mut extents: Point = contract.iterator_types.iter().map(|_| 1).collect();
        for (axes, grid) in axes.iter().zip([&lhs, &rhs]) {
            axes.iter().zip(&grid.shape.0).for_each(|(&axis, &extent)| extents[axis] = extent);
        }
        let combiner = combiner(op, contract.kind);
        self.accumulate(op, &Space { extents, kept: axes[2].clone() }, &start.rows, mask, |so_far, row_of| {
            self.add_product(combiner, so_far, row_of(&lhs, &axes[0]), row_of(&rhs, &axes[1]))
        })
    }

    pub(super) fn outer_product(&self, product: vector::Outerproduct<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let op = product.op;
        let (lhs, rhs, combiner) = (self.grid(product.lhs), self.grid(product.rhs), combiner(op, product.kind));
        let extents = Shape::of(op.result(0).ty()).0;
        let space = Space { kept: (0..extents.len()).collect(), extents };
        let accumulator = product.accumulator.map(|start| self.parts(start));
        let zeros = || self.types_of(op.results()).map(|types| types.into_iter().map(|ty| self.zero(ty)).collect());
        self.accumulate(op, &space, &accumulator.clone().map_or_else(zeros, Ok)?, mask, |so_far, row_of| {
            let (left, right) = (row_of(&lhs, &[0]), row_of(&rhs, &space.kept[1..]));
            if accumulator.is_some() {
                self.add_product(combiner, so_far, left, right)
            } else {
                self.product(left, right, so_far.ty())
            }
        })
    }

    /// An inclusive scan starts from the first element, and an exclusive one from the initial value.
    pub(super) fn scan(&self, scan: vector::Scan<'ir>) -> Result {
        let (op, axis, inclusive) = (scan.op, scan.reduction_dim as usize, scan.inclusive.0);
        let (source, initial, combiner) =
            (self.grid(scan.source), self.grid(scan.initial), combiner(op, Some(scan.kind)));
        let slice = |index: usize| {
            self.pick_rows(&initial.shape, |point| source.at(&[&point[..axis], &[index], &point[axis..]].concat()))
        };
        let mut sums = vec![Grid { rows: if inclusive { slice(0) } else { initial.rows.clone() }, ..initial.clone() }];
        for index in 1..source.shape.0[axis] {
            let terms = sums[index - 1].rows.iter().zip(slice(if inclusive { index } else { index - 1 }));
            let rows: Values<'ir> = terms.map(|(&so_far, term)| self.combine(combiner, so_far, term)).collect();
            sums.push(Grid { rows, shape: initial.shape.clone() });
        }
        let lane =
            |point: &[usize]| -> Lane<'ir> { sums[point[axis]].at(&[&point[..axis], &point[axis + 1..]].concat()) };
        self.define_picked(op, lane)?;
        self.bind(scan.total, sums[sums.len() - 1].rows.clone())
    }
}
