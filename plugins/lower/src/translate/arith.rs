//! The `arith` and `index` dialects.

use skewer_framework::{Attr, AttrValue, FastMath, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{CastOp, FloatOp, FloatPredicate, FloatUnaryOp, IntOp, IntPredicate};
use skewer_upstream::arith::{self, ExtendedOp};

use super::{Translator, attribute, unsupported, view};
use crate::{Result, data};

fn check_rounding(op: Op<'_>) -> Result {
    match attribute::<Option<i64>>(op, "roundingmode")? {
        None | Some(0) => Ok(()),
        Some(_) => Err(op.error("can only round to the nearest value")),
    }
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn arith(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        match mnemonic {
            "constant" => self.define_constant(op, attribute(op, "value")?),
            "addf" => self.float_binary(op, FloatOp::FAdd),
            "subf" => self.float_binary(op, FloatOp::FSub),
            "mulf" => self.float_binary(op, FloatOp::FMul),
            "divf" => self.float_binary(op, FloatOp::FDiv),
            "minimumf" => self.float_binary(op, FloatOp::Minimum),
            "maximumf" => self.float_binary(op, FloatOp::Maximum),
            "minnumf" => self.float_binary(op, FloatOp::MinNum),
            "maxnumf" => self.float_binary(op, FloatOp::MaxNum),
            "remf" => self.libm(op, "fmod"),
            "negf" => self.float_map(op, FloatUnaryOp::FNeg),
            "cmpi" => self.compare_ints(op, view::<arith::Cmpi<'ir>>(op)?.predicate.keyword()),
            "cmpf" => self.compare_floats(op),
            "select" => self.choose(op),
            "scaling_extf" => self.rescale(op, FloatOp::FMul),
            "scaling_truncf" => self.rescale(op, FloatOp::FDiv),
            "addui_extended" | "mulsi_extended" | "mului_extended" => self.extended(view(op)?),
            _ => match (arith::IntOp::from_keyword(mnemonic), arith::CastOp::from_keyword(mnemonic)) {
                (Some(kind), _) => self.int_binary(op, kind),
                (_, Some(kind)) => self.convert(op, kind),
                _ => Err(unsupported(op)),
            },
        }
    }

    pub(super) fn index_dialect(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        match mnemonic {
            "constant" | "bool.constant" => self.define_constant(op, attribute(op, "value")?),
            "sizeof" => self.define(op, self.index(64)),
            "casts" => self.convert(op, arith::CastOp::IndexCast),
            "castu" => self.convert(op, arith::CastOp::IndexCastUI),
            "cmp" => self.compare_ints(op, &self.keyword(op, "pred")?),
            // The rest are named as in `arith`, but for its last letter.
            _ => {
                self.int_binary(op, arith::IntOp::from_keyword(&format!("{mnemonic}i")).ok_or_else(|| unsupported(op))?)
            }
        }
    }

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
    fn rescale(&self, op: Op<'ir>, kind: FloatOp) -> Result {
        check_rounding(op)?;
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

    /// Serves `llvm.fcmp` too, which numbers its predicates alike.
    pub(super) fn compare_floats(&self, op: Op<'ir>) -> Result {
        let predicate: arith::FloatPredicate = attribute(op, "predicate")?;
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
        if op.dialect() != "llvm" {
            return op.attr("fastmath").and_then(FastMath::from_attr).unwrap_or_default();
        }
        match op.attr("fastmathFlags").map(|flags| self.unit.keyword(flags)).as_deref() {
            None | Some("none") => FastMath::empty(),
            Some("fast") => FastMath::all(),
            Some(names) => names.split(',').filter_map(|name| FastMath::from_name(&name.to_uppercase())).collect(),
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
        let contracts =
            |op: Op<'ir>, names: &[&str]| names.contains(&op.name()) && self.flags(op).contains(FastMath::CONTRACT);
        let product = value.defining_op().filter(|&op| contracts(op, &["arith.mulf", "llvm.fmul"]))?;
        let absorbed =
            value.uses().iter().all(|user| contracts(user.op, &["arith.addf", "arith.subf", "llvm.fadd", "llvm.fsub"]));
        (absorbed && matches!(value.ty().element().kind(), TypeKind::F32 | TypeKind::F64)).then_some(product)
    }
}
