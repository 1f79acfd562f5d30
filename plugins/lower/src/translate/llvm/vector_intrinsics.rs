//! LLVM's intrinsics on vectors and matrices.

use skewer_framework::{Op, Type, Value};
use skewer_ssa::{FloatOp, FloatUnaryOp, IntOp, IntPredicate};
use skewer_upstream::llvm;

use super::intrinsic_names::Intrinsic::{self, *};
use super::intrinsics::unknown;
use super::machine_float_op;
use crate::Result;
use crate::emit::{Combiner, Lane, Place};
use crate::translate::{Translator, attribute, unsupported};

pub(super) const REDUCE_PREFIX: &str = "vector.reduce.";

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
    /// A reduction or a predicated intrinsic, whose name ends in that of an operation.
    pub(super) fn intrinsic_of_operation(&self, op: Op<'ir>, name: &str) -> Result {
        self.types_of(op.results())?;
        let inputs = self.all(op.operands());
        if let Some(combiner) = name.strip_prefix(REDUCE_PREFIX).and_then(reduction) {
            let start = (inputs.len() > 1).then(|| inputs[0]);
            return self.define(op, self.reduce(combiner, start, inputs[inputs.len() - 1]));
        }
        self.predicated(op, name.strip_prefix("vp.").ok_or_else(|| unknown(op, name))?, &inputs)
    }

    pub(super) fn vector_intrinsic(&self, op: Op<'ir>, intrinsic: Intrinsic, inputs: &[Value<'ir>]) -> Result {
        let results = self.types_of(op.results())?;
        let count = results.first().and_then(|ty| ty.lanes()).unwrap_or(0) as usize;
        let picked = |source: &dyn Fn(usize) -> (usize, usize)| {
            self.pick(
                &(0..count).map(source).map(|(input, index)| Lane { vector: inputs[input], index }).collect::<Vec<_>>(),
            )
        };
        let pointer = |pointers, lane| Ok(self.reinterpret(self.extract(pointers, lane), self.types.ptr).into());
        let fallback = || inputs.get(2).copied().unwrap_or_else(|| self.zero(results[0]));
        let value = match intrinsic {
            Stepvector => self.iota(results[0]),
            GetActiveLaneMask => {
                let [base, end] = [0, 1].map(|index| self.unsigned(op.operand(index)));
                self.first_lanes(self.sub(self.int_op(IntOp::UMax, end, base), base), results[0])
            }
            VectorExtract => {
                let start = self.immediate(op, "pos", 1)? as usize;
                picked(&|index| (0, (start + index) % self.lane_count(inputs[0])))
            }
            VectorInsert => {
                return self.insert_slice(op, op.operand(1), op.operand(0), &[self.immediate(op, "pos", 2)? as usize]);
            }
            VectorReverse => picked(&|index| (0, count - 1 - index)),
            VectorInterleave2 => picked(&|index| (index % 2, index / 2)),
            VectorDeinterleave2 => {
                return self.define_all(op, &[0, 1].map(|parity| picked(&|index| (0, 2 * index + parity))));
            }
            MaskedLoad => self.gather(inputs[1], fallback(), |lane| self.lane_at(inputs[0], results[0], lane))?,
            MaskedGather => self.gather(inputs[1], fallback(), |lane| pointer(inputs[0], lane))?,
            MaskedExpandload => {
                let ranks = self.ranks(inputs[1])?;
                self.gather(inputs[1], fallback(), |lane| {
                    self.lane_at(inputs[0], results[0], self.extract(ranks, lane))
                })?
            }
            MaskedStore => {
                return self.scatter(inputs[2], inputs[0], |lane| self.lane_at(inputs[1], inputs[0].ty(), lane));
            }
            MaskedScatter => return self.scatter(inputs[2], inputs[0], |lane| pointer(inputs[1], lane)),
            MaskedCompressstore => {
                let ranks = self.ranks(inputs[2])?;
                return self.scatter(inputs[2], inputs[0], |lane| {
                    self.lane_at(inputs[1], inputs[0].ty(), self.extract(ranks, lane))
                });
            }
            VpSelect | VpMerge => self.select(self.enabled(inputs[0], inputs[3]), inputs[1], inputs[2]),
            VpLoad => {
                let (mask, ty) = (self.enabled(inputs[1], inputs[2]), results[0]);
                self.gather(mask, self.zero(ty), |lane| self.lane_at(inputs[0], ty, lane))?
            }
            VpStore => {
                let mask = self.enabled(inputs[2], inputs[3]);
                return self.scatter(mask, inputs[0], |lane| self.lane_at(inputs[1], inputs[0].ty(), lane));
            }
            VpFneg => return self.float_map(op, FloatUnaryOp::FNeg),
            VpFma => return self.listed_intrinsic(op, Fma),
            VpFmuladd => return self.listed_intrinsic(op, Fmuladd),
            _ => return self.matrix(op, intrinsic, inputs),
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

    /// The lanes of a `vp` intrinsic that are on: those of `mask` below `length`.
    fn enabled(&self, mask: Value<'ir>, length: Value<'ir>) -> Value<'ir> {
        self.and(mask, self.first_lanes(length, mask.ty()))
    }

    /// A `vp` intrinsic is its plain twin, with a mask and a length after the operands. Lanes that are off are poison.
    fn predicated(&self, op: Op<'ir>, twin: &str, inputs: &[Value<'ir>]) -> Result {
        let [.., mask, length] = *inputs else { return Err(unsupported(op)) };
        if let Some(combiner) = twin.strip_prefix("reduce.").and_then(reduction) {
            let terms = self.select(self.enabled(mask, length), inputs[1], self.neutral(combiner, inputs[1].ty()));
            self.define(op, self.reduce(combiner, Some(inputs[0]), terms))
        } else if let Some(kind) = IntOp::from_keyword(twin) {
            // A lane that is off must not trap.
            let rhs = self.select(self.enabled(mask, length), inputs[1], self.int(inputs[1].ty(), 1));
            self.define(op, self.int_op(kind, inputs[0], rhs))
        } else if let Some(kind) = llvm::FloatOp::from_keyword(twin) {
            match machine_float_op(kind) {
                Some(kind) => self.float_binary(op, kind),
                None => self.define(op, self.call_math("fmod", &inputs[..2])?),
            }
        } else if let Some(kind) = llvm::ConversionOp::from_keyword(twin) {
            self.llvm_conversion(op, kind)
        } else if llvm::CastOp::from_keyword(twin).is_some() {
            self.convert_address(op)
        } else {
            Err(unsupported(op))
        }
    }

    /// A matrix is a vector that holds its columns in turn.
    fn matrix(&self, op: Op<'ir>, intrinsic: Intrinsic, inputs: &[Value<'ir>]) -> Result {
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
        if intrinsic == MatrixColumnMajorStore {
            for lane in 0..self.lane_count(inputs[0]) {
                self.store(self.lane(inputs[0], lane), place(inputs[1], inputs[2], inputs[0].ty(), lane)?);
            }
            return Ok(());
        }
        let ty = self.machine_type(op.result(0).ty())?;
        let count = ty.lanes().unwrap_or(1) as usize;
        let value = match intrinsic {
            MatrixColumnMajorLoad => {
                let lanes = (0..count).map(|lane| Ok(self.load(ty.element(), place(inputs[0], inputs[1], ty, lane)?)));
                self.assemble(&lanes.collect::<Result<Vec<_>>>()?)
            }
            MatrixTranspose => {
                let (rows, columns) = (extent("rows")?, extent("columns")?.max(1));
                picked(inputs[0], count, &|lane| lane % columns * rows + lane / columns)?
            }
            MatrixMultiply => {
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
