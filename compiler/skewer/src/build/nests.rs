//! Gives built code the runtime of its parallel nests, so that whoever links it needs no library for them.

use std::fmt::Write;

use skewer_pipelines::Target;

/// How the name of each entry point starts.
const PREFIX: &str = "skewer_nest_";

fn assembly(target: &Target) -> Option<&'static str> {
    skewer_runtime::nests::assembly(&crate::backend::triple(target).architecture.to_string())
}

/// False for the other architecture, if Skewer was built without Rust's library for it.
pub(crate) fn has_threads_for(target: &Target) -> bool {
    assembly(target).is_some()
}

/// Whether `code` names an entry point.
pub(super) fn are_named_in(code: &[u8]) -> bool {
    let text = String::from_utf8_lossy(code);
    let name_at = |start: usize| text[start..].split(|letter: char| !letter.is_alphabetic() && letter != '_').next();
    let mut names = text.match_indices(PREFIX).filter_map(|(start, _)| name_at(start));
    names.any(|name| skewer_runtime::nests::symbol(name).is_some())
}

fn needed_by(code: &[u8], target: &Target) -> Option<&'static str> {
    assembly(target).filter(|_| are_named_in(code))
}

/// The runtime as a file to assemble.
pub(super) fn assembly_file(target: &Target, is_hidden: bool) -> Option<String> {
    let text = assembly(target)?;
    let names = text.lines().filter_map(|line| line.strip_prefix("\t.weak "));
    let hiding: String = names.filter(|_| is_hidden).map(|name| format!("\t.hidden {name}\n")).collect();
    Some(format!("{text}{hiding}\t.section .note.GNU-stack,\"\",%progbits\n"))
}

pub(super) fn add_to_assembly(mut code: Vec<u8>, target: &Target) -> Vec<u8> {
    code.extend(needed_by(&code, target).unwrap_or_default().bytes());
    code
}

pub(super) fn add_to_llvm_ir(mut code: Vec<u8>, target: &Target) -> Vec<u8> {
    let Some(runtime) = needed_by(&code, target) else { return code };
    let [begin, end] = skewer_lower::RUNTIME_MARKS;
    let mut added = String::new();
    for line in [begin].into_iter().chain(runtime.lines()).chain([end]) {
        _ = writeln!(added, "module asm \"{}\"", line.replace('\\', "\\5C").replace('"', "\\22"));
    }
    code.extend(added.bytes());
    code
}
