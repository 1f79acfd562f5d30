//! `skewer._native`: compiled code and its functions, for the Python package in `../skewer`, which documents them.

mod arguments;
mod code;
mod dlpack;
mod errors;
mod function;
mod memory;
mod results;
mod view;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::code::{Code, compile, load};
    #[pymodule_export]
    use crate::function::Function;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
