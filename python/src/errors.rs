//! The library's errors as the package's exceptions.

use pyo3::prelude::*;
use skewer::{Error, ValueType};

pyo3::import_exception!(skewer.errors, ArgumentError);
pyo3::import_exception!(skewer.errors, CompileError);
pyo3::import_exception!(skewer.errors, Trap);

pub fn exception(error: Error) -> PyErr {
    let text = error.to_string();
    match error {
        Error::Trap(report) => {
            let place = report.position.map(|at| (at.file, at.line, at.column));
            Trap::new_err((text, report.code.keyword(), report.function, place))
        }
        Error::Argument { .. } | Error::Signature { .. } | Error::NoFunction(_) => ArgumentError::new_err(text),
        _ => CompileError::new_err(text),
    }
}

pub fn misfit(index: usize, expected: &ValueType, problem: String) -> PyErr {
    exception(Error::Argument { index, expected: expected.to_string(), problem })
}
