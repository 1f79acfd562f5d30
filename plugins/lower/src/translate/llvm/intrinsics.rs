//! LLVM's intrinsics on scalars and memory.

use skewer_framework::{Attr, Failed, FastMath, Op, TypeKind, Value};
use skewer_ssa::{self as ssa, CastOp, FloatOp, IntOp, IntPredicate, IntUnaryOp};
use skewer_upstream::math::{BinaryOp, UnaryOp};

use super::intrinsic_names::Checked;
use super::intrinsic_names::Intrinsic::{self, *};
use super::vector_intrinsics::REDUCE_PREFIX;
use crate::Result;
use crate::translate::Translator;

/// Whether `word` is one of the suffixes that name an intrinsic's types, such as `v4f32` or `p0`.
fn is_type_suffix(word: &str) -> bool {
    word.trim_start_matches("nx")
        .trim_start_matches(['v', 'b', 'f', 'i', 'p'])
        .starts_with(|first: char| first.is_ascii_digit())
}

/// For an intrinsic that may be called by name, which no verifier checks: how many operands, and whether a result.
fn arity(name: &str) -> Option<(usize, bool)> {
    let Some(intrinsic) = Intrinsic::named(name) else {
        let is_ordered = matches!(name.strip_prefix(REDUCE_PREFIX)?, "fadd" | "fmul");
        return Some((1 + usize::from(is_ordered), true));
    };
    let operands = match intrinsic {
        Trap | Debugtrap | Donothing | Sideeffect => return Some((0, false)),
        Assume | Stackrestore | VaStartCall | VaEndCall | FakeUse => return Some((1, false)),
        VaCopyCall => return Some((2, false)),
        Memcpy | Memmove | Memset | MemcpyInline | MemsetInline | Prefetch => return Some((4, false)),
        Stacksave | Stepvector => 0,
        Acos | Asin | Atan | Ceil | Cos | Cosh | Ctpop | Exp | Exp2 | Exp10 | Fabs | Floor | Log | Log2 | Log10
        | Round | Roundeven | Rint | Nearbyint | Lround | Llround | Lrint | Llrint | Sin | Sinh | Sqrt | Tan | Tanh
        | Trunc | Bswap | Bitreverse | Frexp | ArithmeticFence | VectorReverse => 1,
        Abs | Ctlz | Cttz | Smin | Smax | Umin | Umax | Minimum | Maximum | Minnum | Maxnum | Minimumnum
        | Maximumnum | Pow | Powi | Ldexp | Atan2 | Copysign | Scmp | Ucmp | IsFpclass | Expect => 2,
        Fma | Fmuladd | Fshl | Fshr => 3,
        _ if intrinsic.checked_operation().is_some() => 2,
        _ => return None,
    };
    Some((operands, true))
}

pub(super) fn unknown(op: Op<'_>, name: &str) -> Failed {
    op.error(format!("has no lowering to ssa: the intrinsic '{name}' is not known"))
}

impl<'ir> Translator<'_, 'ir> {
    /// A call by name passes as operands what the ops have as attributes, but those come last.
    pub(super) fn named_intrinsic(&self, op: Op<'ir>, full_name: &str) -> Result {
        let name = full_name.split('.').skip(1).take_while(|word| !is_type_suffix(word)).collect::<Vec<_>>().join(".");
        let Some((operands, has_result)) = arity(&name) else { return Err(unknown(op, &name)) };
        if op.operand_count() != operands
            || (op.result_count() == 1) != has_result
            || op.operands().any(|value| self.parts(value).len() != 1)
        {
            return Err(op.error(format!("does not have the operands and results of '{full_name}'")));
        }
        self.intrinsic(op, &name)
    }

    /// A constant that is the attribute `name`, or else the operand at `index`.
    pub(super) fn immediate(&self, op: Op<'ir>, name: &str, index: usize) -> Result<i64> {
        let given = op.attr(name).and_then(Attr::as_int).or_else(|| self.known(self.one(op.operands().nth(index)?)));
        given.ok_or_else(|| op.error(format!("needs a constant '{name}'")))
    }

    pub(in crate::translate) fn intrinsic(&self, op: Op<'ir>, name: &str) -> Result {
        match Intrinsic::named(name) {
            Some(intrinsic) => self.listed_intrinsic(op, intrinsic),
            None => self.intrinsic_of_operation(op, name),
        }
    }

    pub(super) fn listed_intrinsic(&self, op: Op<'ir>, intrinsic: Intrinsic) -> Result {
        let map = |make: &dyn Fn(&[Value<'ir>]) -> Value<'ir>| self.elementwise(op, |inputs, _| Ok(make(inputs)));
        let checked = || intrinsic.checked_operation().expect("it is one that detects overflow");
        match intrinsic {
            Smin => self.int_map(op, IntOp::SMin),
            Smax => self.int_map(op, IntOp::SMax),
            Umin => self.int_map(op, IntOp::UMin),
            Umax => self.int_map(op, IntOp::UMax),
            Minimum => self.float_binary(op, FloatOp::Minimum),
            Maximum => self.float_binary(op, FloatOp::Maximum),
            Minnum | Minimumnum => self.float_binary(op, FloatOp::MinNum),
            Maxnum | Maximumnum => self.float_binary(op, FloatOp::MaxNum),
            Abs => self.int_unary_map(op, IntUnaryOp::Abs),
            Ctlz => self.int_unary_map(op, IntUnaryOp::Clz),
            Cttz => self.int_unary_map(op, IntUnaryOp::Ctz),
            Ctpop => self.int_unary_map(op, IntUnaryOp::Popcount),
            Fabs => self.math_unary(op, UnaryOp::AbsF),
            Ceil => self.math_unary(op, UnaryOp::Ceil),
            Floor => self.math_unary(op, UnaryOp::Floor),
            Sqrt => self.math_unary(op, UnaryOp::Sqrt),
            Trunc => self.math_unary(op, UnaryOp::Trunc),
            Roundeven | Rint | Nearbyint => self.math_unary(op, UnaryOp::RoundEven),
            Copysign => self.math_binary(op, BinaryOp::CopySign),
            Powi => self.math_binary(op, BinaryOp::FPowI),
            Sincos => self.sine_and_cosine(op),
            Acos | Asin | Atan | Atan2 | Cos | Cosh | Exp | Exp2 | Exp10 | Ldexp | Log | Log10 | Log2 | Pow | Round
            | Sin | Sinh | Tan | Tanh => self.libm(op, intrinsic.name()),
            Fma => self.fused_multiply_add(op),
            Fmuladd if self.unit.settings.fma => self.fused_multiply_add(op),
            Fmuladd => map(&|inputs| {
                self.float_op(
                    FloatOp::FAdd,
                    self.float_op(FloatOp::FMul, inputs[0], inputs[1], self.flags(op)),
                    inputs[2],
                    self.flags(op),
                )
            }),
            Lround | Llround => {
                self.elementwise(op, |inputs, ty| Ok(self.cast(CastOp::FpToSi, self.call_math("round", inputs)?, ty)))
            }
            Lrint | Llrint => self.elementwise(op, |inputs, ty| {
                Ok(self.cast(
                    CastOp::FpToSi,
                    self.float_unary(ssa::FloatUnaryOp::RoundEven, inputs[0], FastMath::empty()),
                    ty,
                ))
            }),
            Frexp if op.operand(0).ty().kind() != TypeKind::Vector => {
                let (input, exponent) = (self.operand(op, 0), self.slot(4, 4));
                let fraction = self.call_math("frexp", &[input, exponent])?;
                self.define_all(
                    op,
                    &[
                        fraction,
                        self.resize(self.load(self.types.i32, exponent), self.types_of(op.results())?[1], true),
                    ],
                )
            }
            IsFpclass => self.classify(op, self.immediate(op, "bit", 1)?),
            Bswap => self.int_unary_map(op, IntUnaryOp::ByteSwap),
            Bitreverse => self.int_unary_map(op, IntUnaryOp::BitReverse),
            Fshl | Fshr => map(&|inputs| self.funnel_shift(intrinsic == Fshl, inputs[0], inputs[1], inputs[2])),
            Scmp | Ucmp => self.elementwise(op, |inputs, ty| {
                let below = if intrinsic == Scmp { IntPredicate::Slt } else { IntPredicate::Ult };
                let one_if_below = |lhs, rhs| self.resize(self.icmp(below, lhs, rhs), ty, false);
                Ok(self.sub(one_if_below(inputs[1], inputs[0]), one_if_below(inputs[0], inputs[1])))
            }),
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
            | UmulWithOverflow => {
                self.elementwise_pair(op, |inputs| Ok(self.overflowing(checked(), inputs[0], inputs[1])))
            }
            SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat => {
                map(&|inputs| self.saturating(checked(), inputs[0], inputs[1]))
            }
            Ptrmask => self.elementwise(op, |inputs, ty| {
                let bits = self.reinterpret(inputs[0], self.ints_like(inputs[0], 64));
                Ok(self.reinterpret(self.and(bits, self.resize(inputs[1], bits.ty(), true)), ty))
            }),
            IsConstant => self.fill(op, |ty| self.zero(ty)),
            Expect
            | ExpectWithProbability
            | Annotation
            | PtrAnnotation
            | SsaCopy
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ThreadlocalAddress
            | ArithmeticFence => self.forward(op),
            InvariantStart => self.fill(op, |ty| self.undefined(ty)),
            _ => self.effect(op, intrinsic),
        }
    }

    /// The intrinsics that are called for what they do.
    fn effect(&self, op: Op<'ir>, intrinsic: Intrinsic) -> Result {
        let operand = |index| self.operand(op, index);
        let length = || match op.attr("len").and_then(Attr::as_unsigned) {
            Some(length) => self.index(length as i64),
            None => self.unsigned(op.operand(2)),
        };
        let is_volatile = || self.immediate(op, "isVolatile", 3).map(|flag| flag != 0);
        // No back end looks into a call by address.
        let call_opaquely = |function: &str, second: Value<'ir>| {
            let (ptr, arguments) = (self.types.ptr, [operand(0), second, length()]);
            self.unit.need_function(function, self.unit.context.function(&arguments.map(Value::ty), &[ptr]));
            self.call_indirect(self.address_of(function), &arguments, None, &[ptr]);
        };
        match intrinsic {
            Memcpy | Memmove | MemcpyInline if is_volatile()? => call_opaquely("memmove", operand(1)),
            Memset | MemsetInline if is_volatile()? => {
                call_opaquely("memset", self.resize(operand(1), self.types.i32, false));
            }
            Memcpy | Memmove | MemcpyInline => self.copy_bytes(operand(0), operand(1), length()),
            Memset | MemsetInline => {
                self.call_library(
                    "memset",
                    &[operand(0), self.resize(operand(1), self.types.i32, false), length()],
                    &[self.types.ptr],
                );
            }
            Stacksave => self.define(op, self.build(ssa::stack_save))?,
            Stackrestore => drop(self.build(|builder| ssa::stack_restore(builder, operand(0)))),
            Prefetch => drop(self.build(|builder| ssa::prefetch(builder, operand(0)))),
            VaStart | VaStartCall => drop(self.build(|builder| ssa::va_start(builder, operand(0)))),
            VaCopy | VaCopyCall => self.copy_bytes(operand(0), operand(1), self.index(self.va_list_size())),
            Trap | Debugtrap | Ubsantrap => {
                self.require(self.zero(self.types.bool), skewer_ssa::TrapCode::Assertion, "the program reached a trap")
            }
            Assume
            | VaEnd
            | VaEndCall
            | LifetimeStart
            | LifetimeEnd
            | InvariantEnd
            | VarAnnotation
            | DbgDeclare
            | DbgValue
            | DbgLabel
            | ExperimentalNoaliasScopeDecl
            | Donothing
            | Sideeffect
            | FakeUse => {}
            _ => return self.vector_intrinsic(op, intrinsic, &self.all(op.operands())),
        }
        Ok(())
    }

    /// Shifts `high` followed by `low`, and keeps the half that the bits move into.
    fn funnel_shift(&self, leftward: bool, high: Value<'ir>, low: Value<'ir>, by: Value<'ir>) -> Value<'ir> {
        let width = i64::from(self.width(high));
        let by = if width.count_ones() == 1 {
            self.int_op_by(IntOp::And, by, width - 1)
        } else {
            self.int_op_by(IntOp::URem, by, width)
        };
        let (kept, shift, other, opposite) =
            if leftward { (high, IntOp::Shl, low, IntOp::LShr) } else { (low, IntOp::LShr, high, IntOp::Shl) };
        let joined =
            self.or(self.int_op(shift, kept, by), self.int_op(opposite, other, self.sub(self.int(by.ty(), width), by)));
        self.select(self.icmp_zero(IntPredicate::Eq, by), kept, joined)
    }

    /// The wrapped result of `operation`, and whether it differs from the true one.
    fn overflowing(&self, operation: Checked, lhs: Value<'ir>, rhs: Value<'ir>) -> (Value<'ir>, Value<'ir>) {
        let Checked { kind, is_signed } = operation;
        let result = self.int_op(kind, lhs, rhs);
        let both_negative = |first, second| self.icmp_zero(IntPredicate::Slt, self.and(first, second));
        let overflow = match (kind, is_signed) {
            (IntOp::Add, false) => self.icmp(IntPredicate::Ult, result, lhs),
            (IntOp::Sub, false) => self.icmp(IntPredicate::Ult, lhs, rhs),
            (IntOp::Add, true) => both_negative(self.xor(result, lhs), self.xor(result, rhs)),
            (IntOp::Sub, true) => both_negative(self.xor(result, lhs), self.xor(lhs, rhs)),
            (IntOp::Mul, false) => self.icmp_zero(IntPredicate::Ne, self.int_op(IntOp::UMulHi, lhs, rhs)),
            (IntOp::Mul, true) => {
                self.icmp(IntPredicate::Ne, self.int_op(IntOp::SMulHi, lhs, rhs), self.sign_of(result))
            }
            (IntOp::Shl, false) => self.icmp(IntPredicate::Ne, self.int_op(IntOp::LShr, result, rhs), lhs),
            _ => self.icmp(IntPredicate::Ne, self.int_op(IntOp::AShr, result, rhs), lhs),
        };
        (result, overflow)
    }

    /// All ones for a negative value, and else zero.
    fn sign_of(&self, value: Value<'ir>) -> Value<'ir> {
        self.int_op_by(IntOp::AShr, value, i64::from(self.width(value)) - 1)
    }

    /// A signed result can only overflow in the direction of the sign of `lhs`.
    fn saturating(&self, operation: Checked, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let ((result, overflow), ty) = (self.overflowing(operation, lhs, rhs), lhs.ty());
        let limit = match (operation.kind, operation.is_signed) {
            (IntOp::Sub, false) => self.zero(ty),
            (_, false) => self.int(ty, -1),
            _ => self.xor(self.sign_of(lhs), self.int_op_by(IntOp::Xor, self.smallest(ty), -1)),
        };
        self.select(overflow, limit, result)
    }
}
