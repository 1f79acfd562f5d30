//! NumPy arrays over memory that NumPy did not allocate.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};

use crate::view::{Element, Kind, View};

/// What compiled code got from `malloc`.
pub struct Allocation(pub usize);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the call said that its caller owns the block, and no array over it is left.
        unsafe { libc::free(self.0 as *mut c_void) };
    }
}

/// What keeps an array's elements alive.
#[expect(dead_code, reason = "each is only there to be dropped")]
pub enum Keeper {
    Allocation(Arc<Allocation>),
    Object(Py<PyAny>),
}

/// The base of an array: the bytes from its lowest element to its highest.
#[pyclass(frozen, module = "skewer._native")]
struct Memory {
    start: usize,
    length: isize,
    is_writable: bool,
    _keeper: Keeper,
}

#[pymethods]
impl Memory {
    unsafe fn __getbuffer__(this: Bound<'_, Self>, buffer: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let &Self { start, length, is_writable, .. } = this.get();
        // SAFETY: Python passes a buffer to fill in, which then holds this object and so the bytes.
        let status = unsafe {
            ffi::PyBuffer_FillInfo(buffer, this.as_ptr(), start as *mut c_void, length, (!is_writable).into(), flags)
        };
        if status == 0 { Ok(()) } else { Err(PyErr::fetch(this.py())) }
    }
}

/// NumPy's type for `element`, which is that of a buffer in the IR. Each is made once.
fn dtype(py: Python<'_>, element: Element) -> PyResult<&'static Py<PyAny>> {
    static KNOWN: [[PyOnceLock<Py<PyAny>>; 5]; 6] = [const { [const { PyOnceLock::new() }; 5] }; 6];
    KNOWN[element.kind as usize][element.bytes.ilog2() as usize].get_or_try_init(py, || {
        if element.kind == Kind::Brain {
            // It gives NumPy that type.
            py.import("ml_dtypes")?;
        }
        Ok(py.import("numpy")?.call_method1("dtype", (element.name(),))?.unbind())
    })
}

pub fn array_over<'py>(py: Python<'py>, view: &View, keeper: Keeper) -> PyResult<Bound<'py, PyAny>> {
    static ARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let (array, sizes) = (ARRAY.import(py, "numpy", "ndarray")?, PyTuple::new(py, &view.sizes)?);
    let dtype = dtype(py, view.element)?;
    if view.sizes.contains(&0) {
        return array.call1((sizes, dtype));
    }
    let reaches = || view.strides_in_use().map(|(axis, stride)| stride * (view.sizes[axis] - 1));
    let below: i64 = reaches().map(|reach| -reach.min(0)).sum();
    let length = reaches().map(i64::abs).sum::<i64>() as isize + view.element.bytes as isize;
    let memory =
        Memory { start: view.first as usize - below as usize, length, is_writable: view.is_writable, _keeper: keeper };
    if view.is_row_major() {
        return array.call1((sizes, dtype, memory));
    }
    array.call1((sizes, dtype, memory, below, PyTuple::new(py, &view.strides)?))
}
