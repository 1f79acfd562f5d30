//! Compiles the C++ bridge, and stands in for the `libMLIR-C.so` that Debian does not ship.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let prefix = skewer_build::llvm_prefix();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    compile_bridge(&prefix)?;
    write_c_api_script(&prefix.join("lib"), &out)?;
    println!("cargo:rustc-link-search={}", out.display());
    skewer_build::link();
    Ok(())
}

fn compile_bridge(prefix: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=bridge");
    // g++ spells template names differently, which gives traits other TypeIDs than libMLIR.so has.
    let compiler = prefix.join("bin/clang++");
    if !compiler.exists() || !prefix.join("include/mlir/IR/Operation.h").exists() {
        return Err(format!("no MLIR 22 in {}: install clang-22 and libmlir-22-dev", prefix.display()).into());
    }
    cc::Build::new()
        .cpp(true)
        .compiler(compiler)
        .std("c++17")
        .define("NDEBUG", None)
        .flag(format!("-isystem{}", prefix.join("include").display()))
        .flags(["-fno-exceptions", "-fno-rtti", "-Wno-unused-parameter"])
        .files(files_in(Path::new("bridge"), |name| name.ends_with(".cpp"))?)
        .compile("skewer_bridge");
    Ok(())
}

/// Writes a linker script that groups the C API's static archives under the shared library's name.
fn write_c_api_script(libraries: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    if libraries.join("libMLIR-C.so").exists() {
        return Ok(());
    }
    let archives = files_in(libraries, |name| name.starts_with("libMLIRCAPI") && name.ends_with(".a"))?;
    let quoted: Vec<String> = archives.iter().map(|path| format!("\"{}\"", path.display())).collect();
    Ok(fs::write(out.join("libMLIR-C.so"), format!("GROUP({} -lMLIR)\n", quoted.join(" ")))?)
}

fn files_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(&wanted) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
