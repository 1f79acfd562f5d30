//! What the source calls things, as far as the IR tells.

use crate::ir::{Opcode, Place, Value};

/// A symbol without the host's mangling, its scopes and its types.
pub fn plain(symbol: &str) -> String {
    if let Some(parts) = symbol.strip_prefix("_Q") {
        // flang writes each scope as a capital and a name in lower case.
        return parts.rsplit(char::is_uppercase).next().unwrap_or(parts).into();
    }
    let demangled = crate::ir::demangle(symbol);
    let mut depth = 0;
    let outside_templates = demangled.chars().filter(|&letter| {
        depth += i32::from(letter == '<');
        let is_outside = depth <= 0;
        depth -= i32::from(letter == '>');
        is_outside
    });
    let name: String = outside_templates.collect::<String>().replace("(anonymous namespace)::", "");
    let name = name.split('(').next().unwrap_or_default();
    match name.rsplit(' ').next() {
        Some(last) if !last.is_empty() && !name.contains("operator") => last.into(),
        _ => demangled,
    }
}

/// " at 3:5", if the place is known.
pub fn at(Place { line, column, .. }: Place) -> String {
    if line > 0 { format!(" at {line}:{column}") } else { String::new() }
}

/// The name of the variable that is `value`, or that holds it.
pub fn of(value: Value) -> Option<String> {
    let holder = if value.has(Opcode::LLVMLoad) && value.operand(0).is_global() { value.operand(0) } else { value };
    let name = match holder.is_global() {
        // clang calls a function's static variable `function.variable`.
        true => plain(&holder.name()).rsplit(['.', ':']).find(|part| part.parse::<u32>().is_err())?.into(),
        false if holder.is_constant() => return None,
        false => holder.variable_name(),
    };
    Some(name).filter(|name| !name.is_empty())
}

/// The name of the array that `access` reaches from `root`.
pub fn variable(root: Value, access: Value) -> Option<String> {
    let tag = access.metadata("tbaa").map(|tag| tag.type_name());
    tag.and_then(|tag| Some(plain(tag.split_once(" data/")?.1))).or_else(|| of(root))
}

/// The same in quotes, or else "the array".
pub fn array(root: Value, access: Value) -> String {
    variable(root, access).map_or_else(|| "the array".into(), |name| format!("'{name}'"))
}
