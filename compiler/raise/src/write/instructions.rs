//! The `arith` and `math` op for each instruction.

use super::{Writer, spell};
use crate::ir::{IntPredicate, Opcode, Scalar, Value};

#[rustfmt::skip]
const SAME_NAME: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "erf", "erfc",
    "exp", "exp2", "expm1", "floor", "fma", "log", "log10", "log1p", "log2", "round", "roundeven", "sin", "sinh", "sqrt",
    "tan", "tanh", "trunc",
];

const FLOAT_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

/// The op for an intrinsic or a function of the C library on floats.
pub fn math_op(name: &str) -> Option<String> {
    let op = |bare: &str| match bare {
        "fabs" => Some("math.absf".into()),
        "pow" => Some("math.powf".into()),
        _ => SAME_NAME.contains(&bare).then(|| format!("math.{bare}")),
    };
    match name.strip_prefix("llvm.") {
        Some("fmuladd") => op("fma"),
        Some(bare @ ("minnum" | "maxnum" | "minimum" | "maximum")) => Some(format!("arith.{bare}f")),
        Some(intrinsic) => op(intrinsic),
        None => op(name).or_else(|| op(name.strip_suffix('f')?)),
    }
}

/// An op whose operands and result have one type, and how many operands it takes.
fn uniform_op(instruction: Value) -> Option<(String, usize)> {
    let scalar = instruction.scalar()?;
    let (mnemonic, arity) = match instruction.opcode()? {
        Opcode::LLVMAdd => ("addi", 2),
        Opcode::LLVMSub => ("subi", 2),
        Opcode::LLVMMul => ("muli", 2),
        Opcode::LLVMSDiv => ("divsi", 2),
        Opcode::LLVMUDiv => ("divui", 2),
        Opcode::LLVMSRem => ("remsi", 2),
        Opcode::LLVMURem => ("remui", 2),
        Opcode::LLVMShl => ("shli", 2),
        Opcode::LLVMAShr => ("shrsi", 2),
        Opcode::LLVMLShr => ("shrui", 2),
        Opcode::LLVMAnd => ("andi", 2),
        Opcode::LLVMOr => ("ori", 2),
        Opcode::LLVMXor => ("xori", 2),
        Opcode::LLVMFAdd => ("addf", 2),
        Opcode::LLVMFSub => ("subf", 2),
        Opcode::LLVMFMul => ("mulf", 2),
        Opcode::LLVMFDiv => ("divf", 2),
        Opcode::LLVMFRem => ("remf", 2),
        Opcode::LLVMFNeg => ("negf", 1),
        Opcode::LLVMCall => match instruction.builtin()?.as_str() {
            "llvm.smin" => ("minsi", 2),
            "llvm.smax" => ("maxsi", 2),
            "llvm.umin" => ("minui", 2),
            "llvm.umax" => ("maxui", 2),
            "llvm.abs" => return Some(("math.absi".into(), 1)),
            "llvm.ctpop" => return Some(("math.ctpop".into(), 1)),
            name => {
                let op = math_op(name).filter(|_| matches!(scalar, Scalar::F32 | Scalar::F64))?;
                let arity = match op.as_str() {
                    "math.fma" => 3,
                    "math.atan2" | "math.copysign" | "math.powf" => 2,
                    _ => 1 + usize::from(op.starts_with("arith.")),
                };
                return instruction.operands().map(Value::scalar).eq(vec![Some(scalar); arity]).then_some((op, arity));
            }
        },
        _ => return None,
    };
    Some((format!("arith.{mnemonic}"), arity))
}

fn cast_op(instruction: Value) -> Option<&'static str> {
    Some(match instruction.opcode()? {
        Opcode::LLVMTrunc => "trunci",
        Opcode::LLVMSExt => "extsi",
        Opcode::LLVMZExt => "extui",
        Opcode::LLVMFPTrunc => "truncf",
        Opcode::LLVMFPExt => "extf",
        Opcode::LLVMFPToSI => "fptosi",
        Opcode::LLVMFPToUI => "fptoui",
        Opcode::LLVMSIToFP => "sitofp",
        Opcode::LLVMUIToFP => "uitofp",
        Opcode::LLVMBitCast => "bitcast",
        _ => return None,
    })
}

pub fn is_known(instruction: Value) -> bool {
    matches!(instruction.opcode(), Some(Opcode::LLVMICmp | Opcode::LLVMFCmp | Opcode::LLVMSelect))
        || cast_op(instruction).is_some()
        || uniform_op(instruction).is_some()
}

pub fn is_literal(value: Value) -> bool {
    value.integer().is_some() || value.float_bits().is_some() || value.is_undefined()
}

fn int_predicate(predicate: IntPredicate) -> String {
    format!("{predicate:?}").trim_start_matches("LLVMInt").to_lowercase()
}

fn fast_math(flags: &[&str]) -> String {
    if flags.is_empty() { String::new() } else { format!(" fastmath<{}>", flags.join(",")) }
}

impl Writer<'_> {
    /// The value of a literal; zero for one that is undefined, or for what is no literal.
    pub(super) fn literal(&mut self, value: Value) -> String {
        let ty = spell(value);
        self.op(&match value.scalar() {
            Some(Scalar::Int(1)) => format!("arith.constant {}", value.integer().unwrap_or(0) != 0),
            Some(Scalar::Int(_)) => format!("arith.constant {} : {ty}", value.integer().unwrap_or(0)),
            _ => format!("arith.constant 0x{:X} : {ty}", value.float_bits().unwrap_or(0)),
        })
    }

    /// Writes an instruction that `is_known`.
    pub(super) fn instruction(&mut self, instruction: Value) -> String {
        let operands: Vec<String> = instruction.operands().map(|operand| self.name(operand)).collect();
        let (all, ty, from) = (operands.join(", "), spell(instruction), spell(instruction.operand(0)));
        let flags = instruction.fast_math();
        let fast = fast_math(&flags);
        if let Some(cast) = cast_op(instruction) {
            return self.op(&format!("arith.{cast} {all} : {from} to {ty}"));
        }
        // The host fuses these where the processor can. A sum that may be reordered must show as a sum.
        if instruction.builtin().as_deref() == Some("llvm.fmuladd") && (!self.has_fma || flags.contains(&"reassoc")) {
            let product = self.op(&format!("arith.mulf {}, {}{fast} : {ty}", operands[0], operands[1]));
            return self.op(&format!("arith.addf {product}, {}{fast} : {ty}", operands[2]));
        }
        self.op(&match (uniform_op(instruction), instruction.int_predicate()) {
            (Some((op, arity)), _) => format!("{op} {}{fast} : {ty}", operands[..arity].join(", ")),
            (_, Some(predicate)) => format!("arith.cmpi {}, {all} : {from}", int_predicate(predicate)),
            _ if instruction.has(Opcode::LLVMSelect) => format!("arith.select {all} : {ty}"),
            _ => format!("arith.cmpf {}, {all}{fast} : {from}", FLOAT_PREDICATES[instruction.float_predicate()]),
        })
    }
}
