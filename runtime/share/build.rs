//! Compiles these runtimes for built code to carry.

#[path = "../embed.rs"]
mod embed;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(embedded)");
    println!("cargo::rerun-if-changed=build.rs");
    // The number is that of the layouts in `plan.rs`, so that objects from several releases can be linked together.
    embed::build(&embed::Runtime { root: "src/embedded.rs", group: "skewer_shares1", prefix: "skewer_share1_" });
    embed::build(&embed::Runtime {
        root: "src/embedded_report.rs",
        group: "skewer_reports1",
        prefix: "skewer_report1_",
    });
}
