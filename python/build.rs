//! Keeps the module loaded while the runtime's threads live.

fn main() {
    skewer_build::link();
    println!("cargo:rustc-link-arg=-Wl,-z,nodelete");
}
