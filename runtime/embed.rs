//! For build scripts: compiles a runtime for built code to carry.
//!
//! That code takes a runtime as assembly text, which unlike bitcode does not tie us to rustc's version of LLVM.

use std::env::var;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FLAGS: &str = "--edition=2024 --crate-type=staticlib --cfg=embedded --cap-lints=allow \
    -Copt-level=s -Clto -Cpanic=abort -Ccodegen-units=1 -Cforce-unwind-tables -Crelocation-model=pic \
    -Cllvm-args=-min-jump-table-entries=1000 -Cllvm-args=-aarch64-min-jump-table-entries=1000";

/// One runtime that built code carries.
pub struct Runtime {
    /// The source file to compile.
    pub root: &'static str,
    /// The name of its COMDAT group.
    pub group: &'static str,
    /// How the name of each entry point starts.
    pub prefix: &'static str,
}

/// Writes `GROUP-x86_64.s` and `GROUP-aarch64.s` in cargo's folder for generated files.
pub fn build(runtime: &Runtime) {
    for architecture in ["x86_64", "aarch64"] {
        let file = PathBuf::from(var("OUT_DIR").unwrap()).join(format!("{}-{architecture}.s", runtime.group));
        let text = match compile(runtime, architecture, &file.with_extension("rustc.s")) {
            Ok(text) => embeddable(runtime, &text, architecture),
            // Without Rust's library for the other architecture, loops that are built for it get no threads.
            Err(problem) if architecture != var("CARGO_CFG_TARGET_ARCH").unwrap() && problem.contains("E0463") => {
                String::new()
            }
            Err(problem) => panic!("cannot compile {} for {architecture}:\n{problem}", runtime.group),
        };
        fs::write(file, text).unwrap();
    }
}

fn compile(runtime: &Runtime, architecture: &str, file: &Path) -> Result<String, String> {
    let mut rustc = Command::new(var("RUSTC").unwrap());
    if architecture == "aarch64" && var("CARGO_CFG_TARGET_ARCH").unwrap() != architecture {
        rustc = Command::new("../../make/aarch64-rust");
        rustc.arg("rustc");
    }
    rustc.arg(format!("--crate-name={}", runtime.group));
    let sources = file.with_extension("d");
    rustc.args(FLAGS.split_whitespace()).arg(format!("--target={architecture}-unknown-linux-gnu"));
    rustc.arg(format!("--emit=asm={}", file.display())).arg(format!("--emit=dep-info={}", sources.display()));
    // Only on the way to a library does rustc bring in what is used of `core`.
    rustc.arg(format!("--emit=link={}", file.with_extension("a").display()));
    // Or its scratch files would be written among the sources.
    rustc.arg("--out-dir").arg(var("OUT_DIR").unwrap());
    let output = rustc.arg(runtime.root).output().map_err(|error| error.to_string())?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    for source in fs::read_to_string(sources).unwrap().lines().filter_map(|line| line.strip_suffix(".rs:")) {
        println!("cargo::rerun-if-changed={source}.rs");
    }
    Ok(fs::read_to_string(file).unwrap())
}

/// The directive for the section of our group that takes the place of the section `name`.
fn section(group: &str, name: &str) -> String {
    let kinds = [
        (".text", "axG", "progbits"),
        (".rodata", "aG", "progbits"),
        (".data.rel.ro", "awG", "progbits"),
        (".data", "awG", "progbits"),
        (".bss", "awG", "nobits"),
        (".init_array", "awG", "init_array"),
        (".fini_array", "awG", "fini_array"),
    ];
    let (prefix, flags, kind) = kinds.iter().find(|kind| name.starts_with(kind.0)).expect(name);
    let suffix = if prefix.ends_with("_array") { String::new() } else { format!(".{group}") };
    format!("\t.section {prefix}{suffix},\"{flags}\",%{kind},{group},comdat\n")
}

/// Rewrites rustc's output so that it can stand in any other assembly file, any number of times.
///
/// Every section joins one COMDAT group, and every label becomes private. An entry point is a weak alias of its code,
/// as a link-time optimiser may drop the name and keep the text.
fn embeddable(&Runtime { group, prefix, .. }: &Runtime, text: &str, architecture: &str) -> String {
    let inner = format!("{group}.");
    let text = text.replace(".L", &format!(".L{inner}")).replace(prefix, &inner).replace("bcmp", "memcmp");
    // Two runtimes in one file may both have a function of `core`.
    let text =
        text.replace("_RN", &format!("{group}_RN")).replace("_ZN4core", &format!("_ZN{}{group}4core", group.len()));
    // The object that carries us may promise that each function starts with a landing pad.
    let landing_pad = if architecture == "x86_64" { "\tendbr64\n" } else { "\thint 34\n" };
    let mut out =
        format!("\t.ifndef .L{group}\n\t.set .L{group}, 1\n\t.pushsection .text\n{}", section(group, ".text"));
    if architecture == "x86_64" {
        out += "\t.att_syntax\n";
    }
    let mut is_dropped = false;
    for line in text.lines().map(str::trim) {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        if matches!(word, ".text" | ".data" | ".bss" | ".section") {
            is_dropped = rest.contains(".note.GNU-stack") || rest.starts_with(".debug");
        }
        match word {
            _ if is_dropped => {}
            ".text" | ".data" | ".bss" => out += &section(group, word),
            ".section" => out += &section(group, rest.trim_matches('"')),
            ".globl" => {
                if let Some(name) = rest.strip_prefix(&inner) {
                    out += &format!("\t.weak {prefix}{name}\n\t.type {prefix}{name},%function\n");
                    out += &format!("\t.set {prefix}{name}, {rest}\n");
                }
            }
            ".cfi_startproc" => out += &format!("\t{line}\n{landing_pad}"),
            ".comm" | ".local" | ".weak" => panic!("'{line}' has no place in a group"),
            "" | ".file" | ".loc" | ".ident" | ".hidden" | ".addrsig" | ".addrsig_sym" => {}
            _ => out += &format!("\t{line}\n"),
        }
    }
    out + "\t.popsection\n\t.endif\n"
}
