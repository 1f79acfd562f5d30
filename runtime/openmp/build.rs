//! Declares the flags of the runtime's other builds, and compiles the nests' runtime for built code to carry.

#[path = "../embed.rs"]
mod embed;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(standalone, embedded)");
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_FEATURE_ASSEMBLY").is_ok() {
        embed::build(&embed::Runtime { root: "src/embedded.rs", group: "skewer_nests", prefix: "skewer_nest_" });
    }
}
