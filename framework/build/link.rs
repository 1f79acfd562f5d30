//! The build script of every workspace crate that links MLIR.

fn main() {
    skewer_build::link();
}
