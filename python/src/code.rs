//! Compiling, saving and loading.

use std::num::NonZeroU16;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use skewer::{Compiler, Module, Source};

use crate::errors::exception;

/// The attributes of `skewer.options.Settings`.
#[derive(FromPyObject)]
struct Settings {
    named: Vec<(String, String)>,
    threads: Option<NonZeroU16>,
    symbols: Vec<(String, usize)>,
    libraries: Vec<PathBuf>,
    plugins: Vec<PathBuf>,
    specialize: Vec<(String, usize, String)>,
}

impl Settings {
    fn compiler(&self) -> skewer::Result<Compiler> {
        let mut compiler = Compiler::new();
        for (option, value) in &self.named {
            compiler = compiler.set(option, value)?;
        }
        for (name, address) in &self.symbols {
            compiler = compiler.symbol(name, *address as *const ());
        }
        for (function, argument, value) in &self.specialize {
            compiler = compiler.specialize(function, argument, value);
        }
        // SAFETY: the user asked for these to be loaded.
        unsafe {
            compiler = self.libraries.iter().fold(compiler, |compiler, path| compiler.shared_library(path));
            Ok(self.plugins.iter().fold(compiler, |compiler, path| compiler.plugin(path)))
        }
    }
}

/// A module in this process.
#[pyclass(frozen, module = "skewer._native")]
pub struct Code {
    pub module: Module,
    pub threads: Option<NonZeroU16>,
    /// It keeps the callbacks alive, so it is dropped after the module.
    #[pyo3(get)]
    settings: Py<PyAny>,
}

impl Code {
    fn new(given: Bound<'_, PyAny>, make: impl FnOnce(Compiler) -> skewer::Result<Module> + Send) -> PyResult<Self> {
        let settings: Settings = given.extract()?;
        let module = given.py().detach(|| make(settings.compiler()?)).map_err(exception)?;
        Ok(Self { module, threads: settings.threads, settings: given.unbind() })
    }
}

/// The source is text or bytes. Either is read in place, since a model's may be larger than all else.
#[pyfunction]
pub fn compile(name: &str, source: Bound<'_, PyAny>, settings: Bound<'_, PyAny>) -> PyResult<Code> {
    let bytes = match source.cast::<PyString>() {
        Ok(text) => text.to_str()?.as_bytes(),
        Err(_) => source.extract()?,
    };
    Code::new(settings, |compiler| compiler.compile(Source { name, bytes }))
}

#[pyfunction]
pub fn load(saved: &[u8], settings: Bound<'_, PyAny>) -> PyResult<Code> {
    Code::new(settings, |compiler| compiler.load(saved))
}

#[pymethods]
impl Code {
    fn names(&self) -> Vec<&str> {
        self.module.functions().into_iter().map(|(name, _)| name).collect()
    }

    fn remarks(&self) -> Vec<String> {
        self.module.report().diagnostics.iter().map(ToString::to_string).collect()
    }

    fn saved<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut bytes = Vec::new();
        py.detach(|| self.module.save(&mut bytes))?;
        Ok(PyBytes::new(py, &bytes))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        Ok((py.import("skewer._native")?.getattr("load")?, (self.saved(py)?, self.settings.clone_ref(py))))
    }
}
