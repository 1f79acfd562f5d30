//! Guesses why a source did not parse: it is in another language, or in the syntax of an older MLIR.

use std::path::Path;

use skewer_framework::{Diagnostic, Severity};

use crate::Source;

/// How much of a source is searched for the marks of a language.
const SAMPLE_BYTES: usize = 16 * 1024;

struct Language {
    name: &'static str,
    compiler: &'static str,
    extensions: &'static [&'static str],
    /// How its lines may start, in lower case, where those of MLIR cannot.
    openings: &'static [&'static str],
}

const LANGUAGES: [Language; 3] = [
    Language {
        name: "C++",
        compiler: "clang++",
        extensions: &["cc", "cpp", "cxx", "c++", "hh", "hpp"],
        openings: &["using namespace ", "namespace ", "template <", "template<", "#include <iostream>"],
    },
    Language {
        name: "C",
        compiler: "clang",
        extensions: &["c", "h"],
        openings: &["#include <", "#include \"", "#pragma omp", "int main(", "typedef ", "void "],
    },
    Language {
        name: "Fortran",
        compiler: "flang",
        extensions: &["f", "for", "f77", "f90", "f95", "f03", "f08"],
        openings: &["program ", "subroutine ", "implicit none", "end program", "end module"],
    },
];

/// The ops of the former `std` dialect, which were written with no prefix, by the dialect that has them now.
const STANDARD_OPS: [(&str, &str); 5] = [
    (
        "arith",
        "addf addi cmpf cmpi constant divf index_cast mulf muli negf remf select sitofp fptosi subf subi trunci uitofp",
    ),
    ("memref", "alloc alloca dealloc dim load store subview view"),
    ("math", "absf cos exp log sin sqrt tanh"),
    ("cf", "assert br cond_br switch"),
    ("func", "call call_indirect func return"),
];

/// Other ops whose names have changed.
const RENAMED_OPS: [(&str, &str); 27] = [
    ("and", "arith.andi"),
    ("arith.maxf", "arith.maximumf"),
    ("arith.minf", "arith.minimumf"),
    ("bufferization.to_memref", "bufferization.to_buffer"),
    ("builtin.func", "func.func"),
    ("divi_signed", "arith.divsi"),
    ("divi_unsigned", "arith.divui"),
    ("linalg.init_tensor", "tensor.empty"),
    ("llvm.mlir.null", "llvm.mlir.zero"),
    ("loop.for", "scf.for"),
    ("loop.if", "scf.if"),
    ("loop.parallel", "scf.parallel"),
    ("math.abs", "math.absf"),
    ("memref.buffer_cast", "bufferization.to_buffer"),
    ("memref.tensor_load", "bufferization.to_tensor"),
    ("memref_cast", "memref.cast"),
    ("or", "arith.ori"),
    ("remi_signed", "arith.remsi"),
    ("remi_unsigned", "arith.remui"),
    ("scf.foreach_thread", "scf.forall"),
    ("sexti", "arith.extsi"),
    ("splat", "vector.broadcast"),
    ("vector.extractelement", "vector.extract"),
    ("vector.insertelement", "vector.insert"),
    ("vector.splat", "vector.broadcast"),
    ("xor", "arith.xori"),
    ("zexti", "arith.extui"),
];

/// Text that only an older type has, and how such a type is written now.
const OLD_TYPES: [(&[&str], &str); 3] = [
    (
        &["!llvm.ptr<i", "!llvm.ptr<f", "!llvm.ptr<ptr", "!llvm.ptr<array", "!llvm.ptr<struct"],
        "a pointer is '!llvm.ptr'",
    ),
    (&["!llvm.i", "!llvm.float", "!llvm.double"], "LLVM's numbers have the builtin types, such as 'i32' and 'f64'"),
    (&[", strides: ["], "a layout is written 'strided<[4, 1], offset: ?>'"),
];

/// Adds a note on the likely cause to the first error of a source that did not parse.
pub(crate) fn add_to_parse_error(source: Source<'_>, diagnostics: &mut [Diagnostic]) {
    let Some(error) = diagnostics.iter_mut().find(|it| it.severity == Severity::Error) else { return };
    let line =
        error.position.as_ref().filter(|position| position.file == source.name).and_then(|position| {
            source.bytes.split(|&byte| byte == b'\n').nth((position.line as usize).checked_sub(1)?)
        });
    let hint = other_language(source).or_else(|| old_syntax(&String::from_utf8_lossy(line?)));
    let position = error.position.clone();
    error.notes.extend(hint.map(|message| Diagnostic {
        severity: Severity::Note,
        position,
        message,
        notes: Vec::new(),
    }));
}

fn other_language(source: Source<'_>) -> Option<String> {
    let extension = Path::new(source.name).extension().unwrap_or_default();
    let is_named = |language: &&Language| language.extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
    let sample = String::from_utf8_lossy(&source.bytes[..source.bytes.len().min(SAMPLE_BYTES)]).to_ascii_lowercase();
    let is_spoken = |language: &&Language| {
        let mut lines = sample.lines().map(|line| line.trim_start_matches([' ', '\t', '\u{feff}']));
        lines.any(|line| language.openings.iter().any(|opening| line.starts_with(opening)))
    };
    let Language { name, compiler, .. } =
        LANGUAGES.iter().find(is_named).or_else(|| LANGUAGES.iter().find(is_spoken))?;
    Some(format!(
        "this looks like {name}, and Skewer reads MLIR and LLVM IR: compile it with {compiler} and Skewer's plugin (see \
         `skewer flags --help`), or make LLVM IR of it with `{compiler} -O1 -S -emit-llvm`"
    ))
}

fn old_syntax(line: &str) -> Option<String> {
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    let after_results = if line.starts_with('%') { line.split_once('=')?.1 } else { line };
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let name = after_results.trim_start_matches([' ', '\t', '"']).split(|letter| !is_in_name(letter)).next()?;
    // Inside a function these are still right without their prefix, so some other mistake is to blame.
    let is_current = matches!(name, "call" | "call_indirect" | "return") || name == "constant" && line.contains('@');
    let change = match current_name(name.strip_prefix("std.").unwrap_or(name)).filter(|_| !is_current) {
        Some(current) => format!("'{name}' is now '{current}'"),
        None if name.starts_with("std.") => "the ops of 'std' are now in 'arith', 'cf', 'func' and 'memref'".into(),
        None => OLD_TYPES.iter().find(|(marks, _)| marks.iter().any(|mark| line.contains(mark)))?.1.into(),
    };
    Some(format!("this looks like the syntax of an older MLIR, and Skewer reads that of MLIR 22: {change}"))
}

fn current_name(old: &str) -> Option<String> {
    let moved = STANDARD_OPS.iter().find(|(_, names)| names.split(' ').any(|name| name == old));
    let renamed = || RENAMED_OPS.iter().find(|(name, _)| *name == old).map(|&(_, current)| current.into());
    moved.map(|(dialect, _)| format!("{dialect}.{old}")).or_else(renamed)
}
