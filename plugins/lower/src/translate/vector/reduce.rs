//! Reductions, contractions and scans. Terms are combined in row-major order, starting from the accumulator.

use skewer_framework::{AffineTerm, Attr, Op, Type, Value, Values};
use skewer_ssa::{CastOp, FloatOp, IntOp};

use super::grid::{Grid, Point, Shape};
use crate::Result;
use crate::emit::{Combiner, Lane};
use crate::translate::{Translator, attribute};

const MOST_TERMS: usize = 1 << 21;

/// Gives one row of the grid whose axes are the listed dimensions of an iteration space.
type RowOf<'row, 'ir> = &'row dyn Fn(&Grid<'ir>, &[usize]) -> Value<'ir>;

/// An iteration space, whose dimensions `kept` are those of the result.
struct Space {
    extents: Point,
    kept: Point,
}

/// The reduction called `name` in `#vector.kind`, on elements of type `element`.
fn combiner(name: &str, element: Type<'_>) -> Option<Combiner> {
    use Combiner::{Float, Int};
    Some(match name {
        "add" if element.is_float() => Float(FloatOp::FAdd),
        "mul" if element.is_float() => Float(FloatOp::FMul),
        "minnumf" => Float(FloatOp::MinNum),
        "maxnumf" => Float(FloatOp::MaxNum),
        "minimumf" => Float(FloatOp::Minimum),
        "maximumf" => Float(FloatOp::Maximum),
        "minsi" => Int(IntOp::SMin),
        "maxsi" => Int(IntOp::SMax),
        "minui" => Int(IntOp::UMin),
        "maxui" => Int(IntOp::UMax),
        _ => Int(IntOp::from_keyword(name)?),
    })
}

impl<'ir> Translator<'_, 'ir> {
    fn combiner_of(&self, op: Op<'ir>) -> Result<Combiner> {
        let name = op.attr("kind").map_or("add".into(), |kind| self.unit.keyword(kind));
        combiner(&name, op.result(0).ty().element()).ok_or_else(|| op.error(format!("cannot combine by '{name}'")))
    }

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

    pub(super) fn reduce_dimensions(&self, op: Op<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let (source, combiner) = (self.grid(op.operand(0)), self.combiner_of(op)?);
        if op.result(0).ty().shape().is_none() {
            let enabled = |(number, &row): (usize, &Value<'ir>)| {
                mask.map_or(row, |mask| self.select(mask.rows[number], row, self.neutral(combiner, row.ty())))
            };
            let start = op.operands().nth(1).map(|start| self.one(start));
            let total = source
                .rows
                .iter()
                .enumerate()
                .map(enabled)
                .fold(start, |total, row| Some(self.reduce(combiner, total, row)));
            return self.define_all(op, total.as_slice());
        }
        let reduced: Vec<i64> = attribute(op, "reduction_dims")?;
        let all: Point = (0..source.shape.rank()).collect();
        let kept = all.iter().copied().filter(|&dimension| !reduced.contains(&(dimension as i64))).collect();
        let space = Space { extents: source.shape.0.clone(), kept };
        self.accumulate(op, &space, &self.parts(op.operand(1)), mask, |so_far, row_of| {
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

    pub(super) fn contract(&self, op: Op<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let axes_of = |map: Attr<'ir>| {
            let dimension = |term| if let AffineTerm::Dimension(dimension) = term { Some(dimension) } else { None };
            map.as_affine_map()?.results().map(|result| dimension(result.term())).collect::<Option<Point>>()
        };
        let axes =
            attribute::<Vec<Attr<'ir>>>(op, "indexing_maps")?.into_iter().map(axes_of).collect::<Option<Vec<Point>>>();
        let axes = axes.ok_or_else(|| op.error("has a map that is no permutation"))?;
        let [lhs, rhs, start] = [0, 1, 2].map(|index| self.grid(op.operand(index)));
        let mut extents: Point = attribute::<Vec<Attr<'ir>>>(op, "iterator_types")?.iter().map(|_| 1).collect();
        for (axes, grid) in axes.iter().zip([&lhs, &rhs]) {
            axes.iter().zip(&grid.shape.0).for_each(|(&axis, &extent)| extents[axis] = extent);
        }
        let combiner = self.combiner_of(op)?;
        self.accumulate(op, &Space { extents, kept: axes[2].clone() }, &start.rows, mask, |so_far, row_of| {
            self.add_product(combiner, so_far, row_of(&lhs, &axes[0]), row_of(&rhs, &axes[1]))
        })
    }

    pub(super) fn outer_product(&self, op: Op<'ir>, mask: Option<&Grid<'ir>>) -> Result {
        let (lhs, rhs, combiner) = (self.grid(op.operand(0)), self.grid(op.operand(1)), self.combiner_of(op)?);
        let extents = Shape::of(op.result(0).ty()).0;
        let space = Space { kept: (0..extents.len()).collect(), extents };
        let accumulator = op.operands().nth(2).map(|start| self.parts(start));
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
    pub(super) fn scan(&self, op: Op<'ir>) -> Result {
        let (source, initial, combiner) = (self.grid(op.operand(0)), self.grid(op.operand(1)), self.combiner_of(op)?);
        let (axis, inclusive) = (attribute::<i64>(op, "reduction_dim")? as usize, attribute::<bool>(op, "inclusive")?);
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
        self.bind(op.result(1), sums[sums.len() - 1].rows.clone())
    }
}
