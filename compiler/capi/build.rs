//! Gives the library its installed name, and keeps it loaded while the OpenMP runtime's threads live.

fn main() {
    skewer_build::link();
    println!("cargo:rustc-link-arg=-Wl,-soname,libskewer.so,-z,nodelete");
}
