//! Declares the `standalone` flag, which make/runtime.mk sets when it builds the C libraries.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(standalone)");
    println!("cargo::rerun-if-changed=build.rs");
}
