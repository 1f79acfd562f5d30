//! Calls.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use skewer::{Signature, Value};
use smallvec::SmallVec;

use crate::arguments::Argument;
use crate::code::Code;
use crate::errors::{ArgumentError, exception};
use crate::results::Results;

/// A compiled function. It keeps its module alive.
#[pyclass(frozen, module = "skewer._native")]
pub struct Function {
    code: Py<Code>,
    #[pyo3(get)]
    name: String,
    signature: Signature,
}

/// Lets values with addresses in them pass into the part of a call that runs without the interpreter's lock.
struct OnThisThread<T>(T);

// SAFETY: `detach` runs its closure on the calling thread, and none of these values is a Python object.
unsafe impl<T> Send for OnThisThread<T> {}

#[pymethods]
impl Function {
    #[new]
    fn new(code: Py<Code>, name: String) -> PyResult<Self> {
        let signature = code.get().module.signature(&name).map_err(exception)?.clone();
        Ok(Self { code, name, signature })
    }

    #[getter]
    fn parameters(&self) -> Vec<String> {
        self.signature.parameters.iter().map(ToString::to_string).collect()
    }

    #[getter]
    fn results(&self) -> Vec<String> {
        self.signature.results.iter().map(ToString::to_string).collect()
    }

    #[pyo3(signature = (*objects))]
    fn __call__<'py>(&self, objects: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, Self { code, name, signature }) = (objects.py(), self);
        if objects.len() != signature.parameters.len() {
            let count = objects.len();
            return Err(ArgumentError::new_err(format!(
                "'{name}' has the type {signature}, but got {count} arguments"
            )));
        }
        let (mut values, mut holds) = (SmallVec::<[Value; 4]>::new(), SmallVec::<[_; 4]>::new());
        for (index, (object, ty)) in objects.iter().zip(&signature.parameters).enumerate() {
            let (value, hold) = Argument { object, index, ty }.convert()?;
            values.push(value);
            holds.extend(hold);
        }
        let (Code { module, threads, .. }, arguments) = (code.get(), OnThisThread(&values[..]));
        let returned = py.detach(move || {
            let arguments = arguments;
            // SAFETY: each buffer is held until the call ends, and the user answers for the code that they compiled.
            let call = || unsafe { module.call_with_owners(name, arguments.0) };
            OnThisThread(threads.map_or_else(call, |threads| skewer::with_threads(threads, call)))
        });
        let results = Results { code: code.bind(py), types: &signature.results, arguments: &holds };
        results.convert(returned.0.map_err(exception)?)
    }

    fn __repr__(&self) -> String {
        format!("<skewer.Function {}: {}>", self.name, self.signature)
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Py<Code>, &str) {
        (self.code.clone_ref(py), &self.name)
    }
}
