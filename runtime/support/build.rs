//! Declares the `standalone` flag, with which the functions get their C names.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(standalone)");
    println!("cargo::rerun-if-changed=build.rs");
}
