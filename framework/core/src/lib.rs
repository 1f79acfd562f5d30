//! MLIR dialects, patterns, passes and plugins in safe Rust.
