//! LLVM's intrinsics on vectors and matrices.

use skewer_framework::{Op, Type, Value};
use skewer_ssa::{FloatOp, IntOp, IntPredicate};

use crate::Result;
use crate::emit::{Combiner, Lane, Place};
use crate::translate::{Translator, attribute, unsupported};

/// The operation of `vector.reduce.NAME`.
fn reduction(name: &str) -> Option<Combiner> {
    let float = match name {
        "fmin" => Some(FloatOp::MinNum),
        "fmax" => Some(FloatOp::MaxNum),
        "fminimum" => Some(FloatOp::Minimum),
        "fmaximum" => Some(FloatOp::Maximum),
        _ => FloatOp::from_keyword(name),
    };
    float.map(Combiner::Float).or_else(|| IntOp::from_keyword(name).map(Combiner::Int))
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn vector_intrinsic(&self, op: Op<'ir>, name: &str, inputs: &[Value<'ir>]) -> Result {
        let results = self.types_of(op.results())?;
        if let Some(combiner) = name.strip_prefix("vector.reduce.").and_then(reduction) {
            return self
                .define(op, self.reduce(combiner, (inputs.len() > 1).then(|| inputs[0]), inputs[inputs.len() - 1]));
        }
        if let Some(name) = name.strip_prefix("vp.") {
            return self.predicated(op, name, inputs);
        }
        if let Some(name) = name.strip_prefix("matrix.") {
            return self.matrix(op, name, inputs);
        }
        let count = results.first().and_then(|ty| ty.lanes()).unwrap_or(0) as usize;
        let picked = |source: &dyn Fn(usize) -> (usize, usize)| {
            self.pick(
                &(0..count).map(source).map(|(input, index)| Lane { vector: inputs[input], index }).collect::<Vec<_>>(),
            )
        };
        let pointer = |pointers, lane| Ok(self.reinterpret(self.extract(pointers, lane), self.types.ptr).into());
        let fallback = || inputs.get(2).copied().unwrap_or_else(|| self.zero(results[0]));
        let value = match name {
            "stepvector" => self.iota(results[0]),
            "get.active.lane.mask" => {
                let [base, end] = [0, 1].map(|index| self.unsigned_operand(op, index));
                self.first_lanes(self.sub(self.int_op(IntOp::UMax, end, base), base), results[0])
            }
            "vector.extract" => {
                let start = self.immediate(op, "pos", 1)? as usize;
                picked(&|index| (0, (start + index) % self.lane_count(inputs[0])))
            }
            "vector.insert" => return self.insert_slice(op, 1, &[self.immediate(op, "pos", 2)? as usize]),
            "vector.reverse" => picked(&|index| (0, count - 1 - index)),
            "vector.interleave2" => picked(&|index| (index % 2, index / 2)),
            "vector.deinterleave2" => {
                return self.define_all(op, &[0, 1].map(|parity| picked(&|index| (0, 2 * index + parity))));
            }
            "masked.load" => self.gather(inputs[1], fallback(), |lane| self.lane_at(inputs[0], results[0], lane))?,
            "masked.gather" => self.gather(inputs[1], fallback(), |lane| pointer(inputs[0], lane))?,
            "masked.expandload" => {
                let ranks = self.ranks(inputs[1])?;
                self.gather(inputs[1], fallback(), |lane| {
                    self.lane_at(inputs[0], results[0], self.extract(ranks, lane))
                })?
            }
            "masked.store" => {
                return self.scatter(inputs[2], inputs[0], |lane| self.lane_at(inputs[1], inputs[0].ty(), lane));
            }
            "masked.scatter" => return self.scatter(inputs[2], inputs[0], |lane| pointer(inputs[1], lane)),
            "masked.compressstore" => {
                let ranks = self.ranks(inputs[2])?;
                return self.scatter(inputs[2], inputs[0], |lane| {
                    self.lane_at(inputs[1], inputs[0].ty(), self.extract(ranks, lane))
                });
            }
            _ => return Err(super::intrinsics::unknown(op, name)),
        };
        self.define(op, value)
    }

    /// The place `distance` elements of `vector` past `base`.
    fn lane_at(&self, base: Value<'ir>, vector: Type<'ir>, distance: Value<'ir>) -> Result<Place<'ir>> {
        Ok(self.address(base, &self.polynomial(distance).scaled(self.layout(vector.element())?.size as i64)).into())
    }

    /// The mask, shaped like `ty`, of the lanes below the unsigned `count`.
    fn first_lanes(&self, count: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let numbers = ty.with_element(self.types.i64);
        self.icmp(IntPredicate::Ult, self.iota(numbers), self.splat(self.resize(count, self.types.i64, false), numbers))
    }

    /// A `vp` intrinsic is its plain twin, with a mask and a length after the operands. Lanes that are off are poison.
    fn predicated(&self, op: Op<'ir>, name: &str, inputs: &[Value<'ir>]) -> Result {
        let [.., mask, length] = *inputs else { return Err(unsupported(op)) };
        let enabled = |mask: Value<'ir>| self.and(mask, self.first_lanes(length, mask.ty()));
        if let Some(combiner) = name.strip_prefix("reduce.").and_then(reduction) {
            let terms = self.select(enabled(mask), inputs[1], self.neutral(combiner, inputs[1].ty()));
            return self.define(op, self.reduce(combiner, Some(inputs[0]), terms));
        }
        match (name, IntOp::from_keyword(name)) {
            ("select" | "merge", _) => self.define(op, self.select(enabled(inputs[0]), inputs[1], inputs[2])),
            ("load", _) => {
                let ty = self.machine_type(op.result(0).ty())?;
                self.define(op, self.gather(enabled(mask), self.zero(ty), |lane| self.lane_at(inputs[0], ty, lane))?)
            }
            ("store", _) => {
                self.scatter(enabled(mask), inputs[0], |lane| self.lane_at(inputs[1], inputs[0].ty(), lane))
            }
            // A lane that is off must not trap.
            (_, Some(kind)) => self.define(
                op,
                self.int_op(kind, inputs[0], self.select(enabled(mask), inputs[1], self.int(inputs[1].ty(), 1))),
            ),
            ("frem", _) => self.define(op, self.call_math("fmod", &inputs[..2])?),
            ("fma" | "fmuladd", _) => self.intrinsic(op, name),
            _ => self.llvm(op, name),
        }
    }

    /// A matrix is a vector that holds its columns in turn.
    fn matrix(&self, op: Op<'ir>, name: &str, inputs: &[Value<'ir>]) -> Result {
        let extent = |name: &str| attribute::<u32>(op, name).map(|extent| extent as usize);
        let picked = |vector: Value<'ir>, count: usize, source: &dyn Fn(usize) -> usize| {
            let lanes: Vec<Lane<'ir>> = (0..count).map(|index| Lane { vector, index: source(index) }).collect();
            let fits = !lanes.is_empty() && lanes.iter().all(|lane| lane.index < self.lane_count(vector));
            if fits { Ok(self.pick(&lanes)) } else { Err(op.error("has extents that do not fit its operands")) }
        };
        let place = |base, stride, ty, lane: usize| {
            let rows = extent("rows")?.max(1);
            let column = self.mul(self.resize(stride, self.types.i64, false), self.index((lane / rows) as i64));
            self.lane_at(base, ty, self.add(column, self.index((lane % rows) as i64)))
        };
        if name == "column.major.store" {
            for lane in 0..self.lane_count(inputs[0]) {
                self.store(self.lane(inputs[0], lane), place(inputs[1], inputs[2], inputs[0].ty(), lane)?);
            }
            return Ok(());
        }
        let ty = self.machine_type(op.result(0).ty())?;
        let count = ty.lanes().unwrap_or(1) as usize;
        let value = match name {
            "column.major.load" => {
                let lanes = (0..count).map(|lane| Ok(self.load(ty.element(), place(inputs[0], inputs[1], ty, lane)?)));
                self.assemble(&lanes.collect::<Result<Vec<_>>>()?)
            }
            "transpose" => {
                let (rows, columns) = (extent("rows")?, extent("columns")?.max(1));
                picked(inputs[0], count, &|lane| lane % columns * rows + lane / columns)?
            }
            "multiply" => {
                let (rows, inner) = (extent("lhs_rows")?.max(1), extent("lhs_columns")?);
                let (add, multiply) = match ty.element().is_float() {
                    true => (Combiner::Float(FloatOp::FAdd), Combiner::Float(FloatOp::FMul)),
                    false => (Combiner::Int(IntOp::Add), Combiner::Int(IntOp::Mul)),
                };
                (0..inner).try_fold(self.neutral(add, ty), |sum, step| {
                    let lhs = picked(inputs[0], count, &|lane| step * rows + lane % rows)?;
                    let rhs = picked(inputs[1], count, &|lane| lane / rows * inner + step)?;
                    Ok(self.combine(add, sum, self.combine(multiply, lhs, rhs)))
                })?
            }
            _ => return Err(unsupported(op)),
        };
        self.define(op, value)
    }
}
