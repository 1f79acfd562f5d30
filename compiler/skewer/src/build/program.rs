//! The C code that calls a program's entry point.

use skewer_framework::{Failed, Op};

use super::is_label;
use crate::ValueType::{F32, F64, Int, Pointer};
use crate::signature::{Signatures, symbol_name, top_level};

/// The source of `__wrap_main`. An `i32` result is the exit status, and another number is printed.
pub(super) fn start(module: Op<'_>, signatures: &Signatures, entry: &str) -> Result<String, Failed> {
    let location = top_level(module).find(|&op| symbol_name(op) == Some(entry)).unwrap_or(module).location();
    let refuse = |problem: &str| location.error(format!("the entry point '{entry}' {problem}"));
    let signature = signatures.0.get(entry).ok_or_else(|| refuse("is not defined"))?;
    let mistyped = |rule: &str| refuse(&format!("has the type {signature}, but it must {rule}"));
    if !is_label(entry) {
        return Err(refuse("needs a name of letters, digits, dots and underscores"));
    }
    let arguments = match &signature.parameters[..] {
        [] => "",
        [Int(32), Pointer] | [Int(32), Pointer, Pointer] => "#define TAKES_ARGUMENTS\n",
        _ => return Err(mistyped("take nothing, or the arguments of C's main")),
    };
    let result = match &signature.results[..] {
        [] => "void",
        [Int(32)] => "int\n#define GIVES_STATUS",
        [Int(64)] => "long\n#define FORMAT \"%ld\\n\"",
        [F32] => "float\n#define FORMAT \"%e\\n\"",
        [F64] => "double\n#define FORMAT \"%e\\n\"",
        _ => return Err(mistyped("return nothing, or one i32, i64, f32 or f64")),
    };
    let symbol = if entry == "main" { "__real_main" } else { entry };
    Ok(format!("#define SYMBOL \"{symbol}\"\n#define RESULT {result}\n{arguments}{}", include_str!("start.c")))
}
