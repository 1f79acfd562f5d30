//! Build-script help for crates that link `skewer-framework`.

#![forbid(unsafe_code)]

use std::path::PathBuf;

/// The variable that names the LLVM 22 installation, shared with `mlir-sys`.
const PREFIX_VARIABLE: &str = "MLIR_SYS_220_PREFIX";

/// The folder in which LLVM and MLIR 22 are installed.
pub fn llvm_prefix() -> PathBuf {
    println!("cargo:rerun-if-env-changed={PREFIX_VARIABLE}");
    std::env::var_os(PREFIX_VARIABLE).map_or_else(|| "/usr/lib/llvm-22".into(), PathBuf::from)
}

/// Lets the calling crate's programs, tests and shared objects find `libMLIR.so`, which is off the loader's path.
///
/// Cargo does not pass link arguments on to dependent crates, so each such crate calls this from its `build.rs`.
pub fn link() {
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", llvm_prefix().join("lib").display());
}
