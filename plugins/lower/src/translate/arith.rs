//! The `arith` and `index` dialects.

use skewer_framework::{Attr, AttrValue, FastMath, Op, Type, TypeKind, Value, Values, match_op};
use skewer_ssa::{CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp, IntPredicate};
use skewer_upstream::arith::{self, ExtendedOp, ScalingOp};
use skewer_upstream::{index, llvm};

use super::rules::rules;
use super::{Translator, attribute, unsupported};
use crate::{Result, data};

fn check_rounding(op: Op<'_>) -> Result {
    match attribute::<Option<i64>>(op, "roundingmode")? {
        None | Some(0) => Ok(()),
        Some(_) => Err(op.error("can only round to the nearest value")),
    }
}

/// The `arith` operation that does to two indices what `kind` does.
fn in_arith(kind: index::BinaryOp) -> arith::IntOp {
    use arith::IntOp as Arith;
    use index::BinaryOp as Index;
    match kind {
        Index::Add => Arith::AddI,
        Index::Sub => Arith::SubI,
        Index::Mul => Arith::MulI,
        Index::DivS => Arith::DivSI,
        Index::DivU => Arith::DivUI,
        Index::CeilDivS => Arith::CeilDivSI,
        Index::CeilDivU => Arith::CeilDivUI,
        Index::FloorDivS => Arith::FloorDivSI,
        Index::RemS => Arith::RemSI,
        Index::RemU => Arith::RemUI,
        Index::And => Arith::AndI,
        Index::Or => Arith::OrI,
        Index::XOr => Arith::XOrI,
        Index::MinS => Arith::MinSI,
        Index::MaxS => Arith::MaxSI,
        Index::MinU => Arith::MinUI,
        Index::MaxU => Arith::MaxUI,
        Index::Shl => Arith::ShLI,
        Index::ShrS => Arith::ShRSI,
        Index::ShrU => Arith::ShRUI,
    }
}

/// Which basic float operation `op` is, in either dialect.
fn float_operation(op: Op<'_>) -> Option<FloatOp> {
    match_op!(op {
        arith::FloatBinary as it => machine_float_op(it.kind),
        llvm::FloatBinary as it => super::llvm::machine_float_op(it.kind),
        else => None,
    })
}

/// `None` for the remainder, which is a call.
fn machine_float_op(kind: arith::FloatOp) -> Option<FloatOp> {
    Some(match kind {
        arith::FloatOp::AddF => FloatOp::FAdd,
        arith::FloatOp::SubF => FloatOp::FSub,
        arith::FloatOp::MulF => FloatOp::FMul,
        arith::FloatOp::DivF => FloatOp::FDiv,
        arith::FloatOp::MinimumF => FloatOp::Minimum,
        arith::FloatOp::MaximumF => FloatOp::Maximum,
        arith::FloatOp::MinNumF => FloatOp::MinNum,
        arith::FloatOp::MaxNumF => FloatOp::MaxNum,
        arith::FloatOp::RemF => return None,
    })
}

rules!(|t, op| {
    arith::Constant as it => t.define_constant(op, it.value),
    arith::IntBinary as it => t.int_binary(op, it.kind),
    arith::FloatBinary as it => t.float_binary_or_remainder(op, machine_float_op(it.kind)),
    arith::Negf as _ => t.float_map(op, FloatUnaryOp::FNeg),
    arith::Cmpi as it => t.compare_ints(op, it.predicate.keyword()),
    arith::Cmpf as it => t.compare_floats(op, it.predicate),
    arith::Select as _ => t.choose(op),
    arith::Cast as it => t.convert(op, it.kind),
    arith::Scaling as it => t.rescale(op, it.kind),
    arith::Extended as it => t.extended(it),
    index::Constant as it => t.define_constant(op, it.value),
    index::Sizeof as _ => t.define(op, t.index(64)),
    index::Binary as it => t.int_binary(op, in_arith(it.kind)),
    index::Cmp as it => t.compare_ints(op, it.predicate.keyword()),
    index::Cast as it => match it.kind {
        index::CastOp::CastS => t.convert(op, arith::CastOp::IndexCast),
        index::CastOp::CastU => t.convert(op, arith::CastOp::IndexCastUI),
    },
});

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn define_constant(&self, op: Op<'ir>, value: Attr<'ir>) -> Result {
        let types = self.types_of(op.results())?;
        let parts = self.constant_parts(value, &types);
        self.define_all(op, &parts.ok_or_else(|| op.error("has a value that cannot be lowered to its type"))?)
    }

    fn constant_parts(&self, value: Attr<'ir>, types: &[Type<'ir>]) -> Option<Values<'ir>> {
        if types == [value.ty()] && (value.words().is_some() || value.as_splat().is_some()) {
            return Some([self.constant(value)].into_iter().collect());
        }
        let mut scalars = Vec::new();
        self.list_scalars(value, &mut scalars)?;
        let mut scalars = scalars.into_iter();
        let part = |&ty: &Type<'ir>| {
            let lane = |_| data::retyped(scalars.next()?, ty.element());
            let lanes = (0..ty.lanes().unwrap_or(1)).map(lane).collect::<Option<Vec<_>>>()?;
            Some(self.constant(if ty.lanes().is_some() { ty.dense_attr(&lanes) } else { lanes[0] }))
        };
        types.iter().map(part).collect()
    }

    fn list_scalars(&self, value: Attr<'ir>, scalars: &mut Vec<Attr<'ir>>) -> Option<()> {
        if value.words().is_some() {
            scalars.push(value);
        } else if let Some(text) = value.as_bytes() {
            scalars.extend(text.iter().map(|&byte| self.unit.context.int(8).int_attr(byte.into())));
        } else {
            value
                .as_array()
                .or_else(|| value.elements())?
                .into_iter()
                .try_for_each(|item| self.list_scalars(item, scalars))?;
        }
        Some(())
    }

    pub(super) fn int_map(&self, op: Op<'ir>, kind: IntOp) -> Result {
        self.elementwise(op, |inputs, _| Ok(self.int_op(kind, inputs[0], inputs[1])))
    }

    fn int_binary(&self, op: Op<'ir>, kind: arith::IntOp) -> Result {
        match IntOp::from_arith(kind) {
            Some(direct) => self.int_map(op, direct),
            None => self.elementwise(op, |inputs, _| Ok(self.rounded_quotient(kind, inputs[0], inputs[1]))),
        }
    }

    fn rounded_quotient(&self, kind: arith::IntOp, dividend: Value<'ir>, divisor: Value<'ir>) -> Value<'ir> {
        use arith::IntOp::{CeilDivSI, CeilDivUI, FloorDivSI};
        let by_positive = dividend.ty() == self.types.i64 && self.known(divisor).is_some_and(|divisor| divisor > 0);
        match kind {
            FloorDivSI if by_positive => return self.floor_div(dividend, divisor),
            CeilDivSI if by_positive => return self.ceil_div(dividend, divisor),
            _ => {}
        }
        let quotient = self.int_op(if kind == CeilDivUI { IntOp::UDiv } else { IntOp::SDiv }, dividend, divisor);
        let inexact = self.icmp(IntPredicate::Ne, self.mul(quotient, divisor), dividend);
        // Truncation has rounded a negative quotient up, and a positive one down.
        let on_side = |side| self.and(inexact, self.icmp_zero(side, self.xor(dividend, divisor)));
        let one_if = |condition| self.resize(condition, quotient.ty(), false);
        match kind {
            FloorDivSI => self.sub(quotient, one_if(on_side(IntPredicate::Slt))),
            CeilDivSI => self.add(quotient, one_if(on_side(IntPredicate::Sge))),
            _ => self.add(quotient, one_if(inexact)),
        }
    }

    fn extended(&self, extended: arith::Extended<'ir>) -> Result {
        self.elementwise_pair(extended.op, |inputs| {
            let (lhs, rhs) = (inputs[0], inputs[1]);
            Ok(match extended.kind {
                ExtendedOp::MulsiExtended => (self.mul(lhs, rhs), self.int_op(IntOp::SMulHi, lhs, rhs)),
                ExtendedOp::MuluiExtended => (self.mul(lhs, rhs), self.int_op(IntOp::UMulHi, lhs, rhs)),
                ExtendedOp::AdduiExtended => {
                    let sum = self.add(lhs, rhs);
                    (sum, self.icmp(IntPredicate::Ult, sum, lhs))
                }
            })
        })
    }

    pub(super) fn convert(&self, op: Op<'ir>, kind: arith::CastOp) -> Result {
        use arith::CastOp as Source;
        if op.result(0).ty().kind() == TypeKind::MemRef {
            let size = |value: Value<'ir>| self.layout(value.ty().element()).map(|layout| layout.size);
            return if size(op.operand(0))? == size(op.result(0))? {
                self.forward(op)
            } else {
                Err(op.error("cannot resize the elements of a memref"))
            };
        }
        if kind == Source::TruncF {
            check_rounding(op)?;
        }
        self.elementwise(op, |inputs, ty| {
            Ok(match kind {
                Source::TruncI | Source::ExtSI | Source::IndexCast => self.resize(inputs[0], ty, true),
                Source::ExtUI | Source::IndexCastUI => self.resize(inputs[0], ty, false),
                Source::TruncF | Source::ExtF => self.convert_float(inputs[0], ty),
                Source::FpToSI => self.cast(CastOp::FpToSi, self.computable(inputs[0]), ty),
                Source::FpToUI => self.cast(CastOp::FpToUi, self.computable(inputs[0]), ty),
                Source::SIToFp => self.int_to_float(CastOp::SiToFp, inputs[0], ty),
                Source::UIToFp => self.int_to_float(CastOp::UiToFp, inputs[0], ty),
                Source::Bitcast => self.reinterpret(inputs[0], ty),
            })
        })
    }

    /// Multiplies or divides by a block's scale. That is exact in `f64`, so the result is rounded once.
    fn rescale(&self, op: Op<'ir>, direction: ScalingOp) -> Result {
        check_rounding(op)?;
        let kind = if direction == ScalingOp::ScalingExtf { FloatOp::FMul } else { FloatOp::FDiv };
        self.elementwise(op, |inputs, ty| {
            let scale = self.block_scale(inputs[1]);
            let wide = [ty, inputs[0].ty()].into_iter().find(|ty| ty.element().bits() > Some(64)).unwrap_or(scale.ty());
            let [input, scale] = [inputs[0], scale].map(|value| self.convert_float(value, wide));
            Ok(self.convert_float(self.float_op(kind, input, scale, FastMath::empty()), ty))
        })
    }

    pub(super) fn choose(&self, op: Op<'ir>) -> Result {
        self.elementwise(op, |inputs, _| Ok(self.select(inputs[0], inputs[1], inputs[2])))
    }

    pub(super) fn compare_ints(&self, op: Op<'ir>, predicate: &str) -> Result {
        let predicate = IntPredicate::from_keyword(predicate).ok_or_else(|| unsupported(op))?;
        self.elementwise(op, |inputs, _| Ok(self.icmp(predicate, inputs[0], inputs[1])))
    }

    pub(super) fn compare_floats(&self, op: Op<'ir>, predicate: arith::FloatPredicate) -> Result {
        match FloatPredicate::from_keyword(predicate.keyword()) {
            Some(predicate) => self.elementwise(op, |inputs, _| Ok(self.fcmp(predicate, inputs[0], inputs[1]))),
            None => self.fill(op, |ty| self.int(ty, (predicate == arith::FloatPredicate::True).into())),
        }
    }

    /// What a float op of any dialect allows.
    pub(super) fn flags(&self, op: Op<'ir>) -> FastMath {
        if self.unit.settings.fast_math {
            return FastMath::all();
        }
        // With `arcp`, LLVM would take an estimate for 1 / sqrt(x), which is a NaN at zero and at infinity.
        let relaxed =
            if self.unit.settings.relaxed_math { FastMath::CONTRACT | FastMath::AFN } else { FastMath::empty() };
        relaxed | self.own_flags(op)
    }

    fn own_flags(&self, op: Op<'ir>) -> FastMath {
        let flags = match op.dialect() {
            "llvm" => op.attr("fastmathFlags").and_then(Attr::as_llvm_fast_math),
            _ => op.attr("fastmath").and_then(FastMath::from_attr),
        };
        flags.unwrap_or_default()
    }

    pub(super) fn float_binary_or_remainder(&self, op: Op<'ir>, kind: Option<FloatOp>) -> Result {
        match kind {
            Some(kind) => self.float_binary(op, kind),
            None => self.libm(op, "fmod"),
        }
    }

    pub(super) fn float_map(&self, op: Op<'ir>, kind: FloatUnaryOp) -> Result {
        self.elementwise(op, |inputs, _| Ok(self.float_unary(kind, inputs[0], self.flags(op))))
    }

    pub(super) fn float_binary(&self, op: Op<'ir>, kind: FloatOp) -> Result {
        let flags = self.flags(op);
        let may_fuse = self.unit.settings.fma
            && matches!(kind, FloatOp::FAdd | FloatOp::FSub)
            && flags.contains(FastMath::CONTRACT);
        let fused =
            [1, 0].into_iter().filter(|_| may_fuse).find_map(|side| Some((side, self.fusable(op.operand(side))?)));
        let Some((side, product)) = fused else {
            return self
                .elementwise(op, |inputs, _| Ok(self.tentative(self.float_op(kind, inputs[0], inputs[1], flags))));
        };
        let negated_if =
            |negate: bool, value| if negate { self.float_unary(FloatUnaryOp::FNeg, value, flags) } else { value };
        let rows = self.parts(op.operand(1 - side)).into_iter().enumerate().map(|(row, addend)| {
            let (factors, subtracts) = (self.row_of_operands(product, row), kind == FloatOp::FSub);
            self.fma(
                negated_if(subtracts && side == 1, factors[0]),
                factors[1],
                negated_if(subtracts && side == 0, addend),
            )
        });
        self.bind(op.result(0), rows.collect())
    }

    /// The multiplication that gives `value`, if every user can absorb it, so that fusing saves an op.
    fn fusable(&self, value: Value<'ir>) -> Option<Op<'ir>> {
        let contracts = |op: Op<'ir>, kinds: &[FloatOp]| {
            float_operation(op).is_some_and(|kind| kinds.contains(&kind)) && self.flags(op).contains(FastMath::CONTRACT)
        };
        let product = value.defining_op().filter(|&op| contracts(op, &[FloatOp::FMul]))?;
        let absorbed = value.uses().iter().all(|user| contracts(user.op, &[FloatOp::FAdd, FloatOp::FSub]));
        (absorbed && matches!(value.ty().element().kind(), TypeKind::F32 | TypeKind::F64)).then_some(product)
    }
}
