//! Compiles the calls that LLVM's C API lacks. The host plugin and the engine share this script.

fn main() {
    let prefix = skewer_build::llvm_prefix();
    println!("cargo:rerun-if-changed=bridge");
    let mut build = cc::Build::new();
    build.cpp(true).compiler(prefix.join("bin/clang++")).std("c++17").opt_level(1).debug(false).define("NDEBUG", None);
    build.flag(format!("-isystem{}", prefix.join("include").display()));
    build.flags(["-fno-exceptions", "-fno-rtti", "-Wno-unused-parameter"]);
    let package = std::env::var("CARGO_PKG_NAME").expect("cargo names the package");
    let sources = std::fs::read_dir("bridge").expect("the package has a bridge").flatten();
    build.files(sources.map(|source| source.path())).compile(&format!("{package}-bridge"));
    skewer_build::link();
}
