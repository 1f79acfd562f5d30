//! Stops the build with one message if LLVM and MLIR 22 cannot be used.
//!
//! The check is here because this crate has no dependencies and many dependents, so Cargo runs it ahead of the build
//! scripts of `mlir-sys`, `tblgen` and `llvm-sys`, whose failures do not say what to install.

use std::path::Path;
use std::{env, fs};

const VERSION: &str = "22";
const PREFIX_VARIABLES: [&str; 2] = ["MLIR_SYS_220_PREFIX", "TABLEGEN_220_PREFIX"];
const SHARED_VARIABLE: &str = "MLIR_SYS_LINK_SHARED";
const VERSION_HEADER: &str = "include/llvm/Config/llvm-config.h";
const NEEDED_FILES: [&str; 4] = ["bin/llvm-config", "bin/clang++", "include/mlir/IR/Operation.h", "lib/libMLIR.so"];

const REMEDY: &str = "On Debian, run `apt-get install clang-22 libclang-22-dev libmlir-22-dev libpolly-22-dev \
    libzstd-dev llvm-22-dev zlib1g-dev`. Set MLIR_SYS_220_PREFIX, TABLEGEN_220_PREFIX and LLVM_SYS_221_PREFIX to the \
    installation (/usr/lib/llvm-22 on Debian), and MLIR_SYS_LINK_SHARED to 1.";

fn main() {
    if let Err(fault) = check() {
        println!("cargo::error=Skewer needs LLVM and MLIR {VERSION}, but {fault}. {REMEDY}");
    }
}

fn check() -> Result<(), String> {
    for name in PREFIX_VARIABLES {
        check_installation(Path::new(&variable(name)?))?;
    }
    // A program and its plugins must share one copy of MLIR.
    if variable(SHARED_VARIABLE)? != "1" {
        return Err(format!("{SHARED_VARIABLE} is not 1"));
    }
    Ok(())
}

fn variable(name: &str) -> Result<String, String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_err(|_| format!("{name} is not set"))
}

fn check_installation(prefix: &Path) -> Result<(), String> {
    let header = fs::read_to_string(prefix.join(VERSION_HEADER)).unwrap_or_default();
    match header.lines().find_map(|line| line.strip_prefix("#define LLVM_VERSION_MAJOR ")).map(str::trim) {
        Some(VERSION) => {}
        Some(other) => return Err(format!("{} holds LLVM {other}", prefix.display())),
        None => return Err(format!("{} holds no LLVM headers", prefix.display())),
    }
    match NEEDED_FILES.iter().map(|name| prefix.join(name)).find(|file| !file.exists()) {
        Some(file) => Err(format!("{} is missing", file.display())),
        None => Ok(()),
    }
}
