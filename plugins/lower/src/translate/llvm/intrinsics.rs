//! LLVM's intrinsics on scalars and memory.

use skewer_framework::{Attr, Failed, FastMath, Op, TypeKind, Value};
use skewer_ssa::{self as ssa, CastOp, FloatOp, IntOp, IntPredicate, IntUnaryOp};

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
    let operands = match name {
        "trap" | "debugtrap" | "donothing" | "sideeffect" => return Some((0, false)),
        "assume" | "stackrestore" | "va_start" | "va_end" | "fake.use" => return Some((1, false)),
        "va_copy" => return Some((2, false)),
        "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline" | "prefetch" => return Some((4, false)),
        "stacksave" | "stepvector" => 0,
        "acos" | "asin" | "atan" | "ceil" | "cos" | "cosh" | "ctpop" | "exp" | "exp2" | "exp10" | "fabs" | "floor"
        | "log" | "log2" | "log10" | "round" | "roundeven" | "rint" | "nearbyint" | "lround" | "llround" | "lrint"
        | "llrint" | "sin" | "sinh" | "sqrt" | "tan" | "tanh" | "trunc" | "bswap" | "bitreverse" | "frexp"
        | "arithmetic.fence" | "vector.reverse" => 1,
        "abs" | "ctlz" | "cttz" | "smin" | "smax" | "umin" | "umax" | "minimum" | "maximum" | "minnum" | "maxnum"
        | "minimumnum" | "maximumnum" | "pow" | "powi" | "ldexp" | "atan2" | "copysign" | "scmp" | "ucmp"
        | "is.fpclass" | "expect" | "vector.reduce.fadd" | "vector.reduce.fmul" => 2,
        "fma" | "fmuladd" | "fshl" | "fshr" => 3,
        _ if name.starts_with("vector.reduce.") => 1,
        _ if name.ends_with(".sat") || name.ends_with(".with.overflow") => 2,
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

    pub(super) fn intrinsic(&self, op: Op<'ir>, name: &str) -> Result {
        let map = |make: &dyn Fn(&[Value<'ir>]) -> Value<'ir>| self.elementwise(op, |inputs, _| Ok(make(inputs)));
        match name {
            "smin" => self.int_map(op, IntOp::SMin),
            "smax" => self.int_map(op, IntOp::SMax),
            "umin" => self.int_map(op, IntOp::UMin),
            "umax" => self.int_map(op, IntOp::UMax),
            "minimum" => self.float_binary(op, FloatOp::Minimum),
            "maximum" => self.float_binary(op, FloatOp::Maximum),
            "minnum" | "minimumnum" => self.float_binary(op, FloatOp::MinNum),
            "maxnum" | "maximumnum" => self.float_binary(op, FloatOp::MaxNum),
            "abs" => self.math(op, "absi"),
            "fabs" => self.math(op, "absf"),
            "rint" | "nearbyint" => self.math(op, "roundeven"),
            "powi" => self.math(op, "fpowi"),
            "pow" | "exp10" | "ldexp" => self.libm(op, name),
            "acos" | "asin" | "atan" | "atan2" | "ceil" | "copysign" | "cos" | "cosh" | "ctlz" | "ctpop" | "cttz"
            | "exp" | "exp2" | "floor" | "fma" | "log" | "log10" | "log2" | "round" | "roundeven" | "sin"
            | "sincos" | "sinh" | "sqrt" | "tan" | "tanh" | "trunc" => self.math(op, name),
            "fmuladd" if self.unit.settings.fma => self.math(op, "fma"),
            "fmuladd" => map(&|inputs| {
                self.float_op(
                    FloatOp::FAdd,
                    self.float_op(FloatOp::FMul, inputs[0], inputs[1], self.flags(op)),
                    inputs[2],
                    self.flags(op),
                )
            }),
            "lround" | "llround" => {
                self.elementwise(op, |inputs, ty| Ok(self.cast(CastOp::FpToSi, self.call_math("round", inputs)?, ty)))
            }
            "lrint" | "llrint" => self.elementwise(op, |inputs, ty| {
                Ok(self.cast(
                    CastOp::FpToSi,
                    self.float_unary(ssa::FloatUnaryOp::RoundEven, inputs[0], FastMath::empty()),
                    ty,
                ))
            }),
            "frexp" if op.operand(0).ty().kind() != TypeKind::Vector => {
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
            "is.fpclass" => self.classify(op, self.immediate(op, "bit", 1)?),
            "bswap" => self.int_unary_map(op, IntUnaryOp::ByteSwap),
            "bitreverse" => self.int_unary_map(op, IntUnaryOp::BitReverse),
            "fshl" | "fshr" => map(&|inputs| self.funnel_shift(name == "fshl", inputs[0], inputs[1], inputs[2])),
            "scmp" | "ucmp" => self.elementwise(op, |inputs, ty| {
                let below = if name == "scmp" { IntPredicate::Slt } else { IntPredicate::Ult };
                let one_if_below = |lhs, rhs| self.resize(self.icmp(below, lhs, rhs), ty, false);
                Ok(self.sub(one_if_below(inputs[1], inputs[0]), one_if_below(inputs[0], inputs[1])))
            }),
            "sadd.with.overflow" | "uadd.with.overflow" | "ssub.with.overflow" | "usub.with.overflow"
            | "smul.with.overflow" | "umul.with.overflow" => {
                self.elementwise_pair(op, |inputs| Ok(self.overflowing(&name[..4], inputs[0], inputs[1])))
            }
            "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" | "sshl.sat" | "ushl.sat" => {
                map(&|inputs| self.saturating(&name[..4], inputs[0], inputs[1]))
            }
            "ptrmask" => self.elementwise(op, |inputs, ty| {
                let bits = self.reinterpret(inputs[0], self.ints_like(inputs[0], 64));
                Ok(self.reinterpret(self.and(bits, self.resize(inputs[1], bits.ty(), true)), ty))
            }),
            "is.constant" => self.fill(op, |ty| self.zero(ty)),
            "expect"
            | "expect.with.probability"
            | "annotation"
            | "ptr.annotation"
            | "ssa.copy"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "threadlocal.address"
            | "arithmetic.fence" => self.forward(op),
            "invariant.start" => self.fill(op, |ty| self.undefined(ty)),
            _ => self.effect(op, name),
        }
    }

    /// The intrinsics that are called for what they do.
    fn effect(&self, op: Op<'ir>, name: &str) -> Result {
        let operand = |index| self.operand(op, index);
        let length = || match op.attr("len").and_then(Attr::as_unsigned) {
            Some(length) => self.index(length as i64),
            None => self.unsigned_operand(op, 2),
        };
        let is_volatile = || self.immediate(op, "isVolatile", 3).map(|flag| flag != 0);
        // No back end looks into a call by address.
        let call_opaquely = |function: &str, second: Value<'ir>| {
            let (ptr, arguments) = (self.types.ptr, [operand(0), second, length()]);
            self.unit.need_function(function, self.unit.context.function(&arguments.map(Value::ty), &[ptr]));
            self.call_indirect(self.address_of(function), &arguments, None, &[ptr]);
        };
        match name {
            "memcpy" | "memmove" | "memcpy.inline" if is_volatile()? => call_opaquely("memmove", operand(1)),
            "memset" | "memset.inline" if is_volatile()? => {
                call_opaquely("memset", self.resize(operand(1), self.types.i32, false));
            }
            "memcpy" | "memmove" | "memcpy.inline" => self.copy_bytes(operand(0), operand(1), length()),
            "memset" | "memset.inline" => {
                self.call_library(
                    "memset",
                    &[operand(0), self.resize(operand(1), self.types.i32, false), length()],
                    &[self.types.ptr],
                );
            }
            "stacksave" => self.define(op, self.build(ssa::stack_save))?,
            "stackrestore" => drop(self.build(|builder| ssa::stack_restore(builder, operand(0)))),
            "prefetch" => drop(self.build(|builder| ssa::prefetch(builder, operand(0)))),
            "vastart" | "va_start" => drop(self.build(|builder| ssa::va_start(builder, operand(0)))),
            "vacopy" | "va_copy" => self.copy_bytes(operand(0), operand(1), self.index(self.va_list_size())),
            "trap" | "debugtrap" | "ubsantrap" => {
                self.require(self.zero(self.types.bool), skewer_ssa::TrapCode::Assertion, "the program reached a trap")
            }
            "assume"
            | "vaend"
            | "va_end"
            | "lifetime.start"
            | "lifetime.end"
            | "invariant.end"
            | "var.annotation"
            | "dbg.declare"
            | "dbg.value"
            | "dbg.label"
            | "experimental.noalias.scope.decl"
            | "donothing"
            | "sideeffect"
            | "fake.use" => {}
            _ => return self.vector_intrinsic(op, name, &self.all(op.operands())),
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

    /// The wrapped result of `operation`, such as `sadd`, and whether it differs from the true one.
    fn overflowing(&self, operation: &str, lhs: Value<'ir>, rhs: Value<'ir>) -> (Value<'ir>, Value<'ir>) {
        let kind = IntOp::from_keyword(&operation[1..]).expect("the callers list the operations");
        let result = self.int_op(kind, lhs, rhs);
        let both_negative = |first, second| self.icmp_zero(IntPredicate::Slt, self.and(first, second));
        let overflow = match operation {
            "uadd" => self.icmp(IntPredicate::Ult, result, lhs),
            "usub" => self.icmp(IntPredicate::Ult, lhs, rhs),
            "sadd" => both_negative(self.xor(result, lhs), self.xor(result, rhs)),
            "ssub" => both_negative(self.xor(result, lhs), self.xor(lhs, rhs)),
            "umul" => self.icmp_zero(IntPredicate::Ne, self.int_op(IntOp::UMulHi, lhs, rhs)),
            "smul" => self.icmp(IntPredicate::Ne, self.int_op(IntOp::SMulHi, lhs, rhs), self.sign_of(result)),
            "ushl" => self.icmp(IntPredicate::Ne, self.int_op(IntOp::LShr, result, rhs), lhs),
            _ => self.icmp(IntPredicate::Ne, self.int_op(IntOp::AShr, result, rhs), lhs),
        };
        (result, overflow)
    }

    /// All ones for a negative value, and else zero.
    fn sign_of(&self, value: Value<'ir>) -> Value<'ir> {
        self.int_op_by(IntOp::AShr, value, i64::from(self.width(value)) - 1)
    }

    /// A signed result can only overflow in the direction of the sign of `lhs`.
    fn saturating(&self, operation: &str, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let ((result, overflow), ty) = (self.overflowing(operation, lhs, rhs), lhs.ty());
        let limit = match operation {
            "usub" => self.zero(ty),
            "uadd" | "ushl" => self.int(ty, -1),
            _ => self.xor(self.sign_of(lhs), self.int_op_by(IntOp::Xor, self.smallest(ty), -1)),
        };
        self.select(overflow, limit, result)
    }
}
