//! An array that Python has lent us, however it was exported.

use std::ffi::{CStr, c_void};

use pyo3::ffi;
use pyo3::prelude::*;
use skewer::{MemRefType, ValueType};

/// What an element's bits mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Signed,
    Unsigned,
    Float,
    Brain,
    Complex,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: usize,
}

impl Element {
    /// That of a buffer of `ty`. A signless integer counts as signed, and an address as unsigned.
    pub fn of(ty: &MemRefType) -> Option<Self> {
        let kind = match ty.element {
            ValueType::Int(1) => Kind::Bool,
            ValueType::Int(_) if !ty.is_unsigned => Kind::Signed,
            ValueType::Int(_) | ValueType::Pointer => Kind::Unsigned,
            ValueType::BF16 => Kind::Brain,
            ValueType::ComplexF32 | ValueType::ComplexF64 => Kind::Complex,
            _ => Kind::Float,
        };
        Some(Self { kind, bytes: ty.element.element_layout()?.size() })
    }

    /// From a format of the `struct` module, if it is one number in this machine's byte order.
    fn parse(format: &[u8], bytes: usize) -> Option<Self> {
        let kind = match format
            .strip_prefix(b"@")
            .or(format.strip_prefix(b"="))
            .or(format.strip_prefix(b"<"))
            .unwrap_or(format)
        {
            b"?" => Kind::Bool,
            b"b" | b"h" | b"i" | b"l" | b"q" | b"n" => Kind::Signed,
            b"B" | b"H" | b"I" | b"L" | b"Q" | b"N" | b"P" => Kind::Unsigned,
            b"e" | b"f" | b"d" => Kind::Float,
            b"Zf" | b"Zd" | b"F" | b"D" => Kind::Complex,
            _ => return None,
        };
        Some(Self { kind, bytes })
    }

    /// Whether an array of these serves where `wanted` is asked for. A signless integer takes either sign.
    pub fn serves_as(self, wanted: Self) -> bool {
        self == wanted || (self.kind, wanted.kind) == (Kind::Unsigned, Kind::Signed) && self.bytes == wanted.bytes
    }

    /// NumPy's name for it.
    pub fn name(self) -> String {
        let stem = match self.kind {
            Kind::Bool => return "bool".into(),
            Kind::Signed => "int",
            Kind::Unsigned => "uint",
            Kind::Float => "float",
            Kind::Brain => "bfloat",
            Kind::Complex => "complex",
        };
        format!("{stem}{}", 8 * self.bytes)
    }
}

/// Where the elements of an array are.
pub struct View {
    pub first: *mut c_void,
    pub element: Element,
    pub sizes: Vec<i64>,
    /// In bytes.
    pub strides: Vec<i64>,
    pub is_writable: bool,
}

impl View {
    pub fn row_major(sizes: &[i64], element_bytes: usize) -> impl Iterator<Item = i64> {
        let product =
            move |inner| sizes[inner..].iter().fold(element_bytes as i64, |all, &size: &i64| all.saturating_mul(size));
        (1..=sizes.len()).map(product)
    }

    pub fn is_row_major(&self) -> bool {
        let mut wanted = Self::row_major(&self.sizes, self.element.bytes).enumerate();
        self.strides_in_use().all(|actual| wanted.any(|wanted| wanted == actual))
    }

    /// The strides that reach a second element.
    pub fn strides_in_use(&self) -> impl Iterator<Item = (usize, i64)> {
        let is_empty = self.sizes.contains(&0);
        self.strides.iter().copied().enumerate().filter(move |&(axis, _)| !is_empty && self.sizes[axis] > 1)
    }
}

/// An export through the buffer protocol. While it lasts, the array cannot be resized.
pub struct Export<'py> {
    /// It may point into itself.
    buffer: Box<ffi::Py_buffer>,
    _attached: Python<'py>,
}

impl<'py> Export<'py> {
    /// `None` if `object` does not have the protocol.
    pub fn of(object: &Bound<'py, PyAny>) -> PyResult<Option<Self>> {
        let mut buffer = Box::new(ffi::Py_buffer::new());
        // SAFETY: the object is alive, and the thread attached.
        unsafe {
            if ffi::PyObject_CheckBuffer(object.as_ptr()) == 0 {
                return Ok(None);
            }
            if ffi::PyObject_GetBuffer(object.as_ptr(), &mut *buffer, ffi::PyBUF_RECORDS_RO) != 0 {
                return Err(PyErr::fetch(object.py()));
            }
        }
        Ok(Some(Self { buffer, _attached: object.py() }))
    }

    pub fn view(&self) -> Result<View, String> {
        let ffi::Py_buffer { buf, itemsize, readonly, ndim, format, shape, strides, .. } = *self.buffer;
        // SAFETY: the exporter filled these in as the protocol says.
        let (format, list) = unsafe {
            let list = |start: *mut isize| (0..ndim as usize).map(|axis| *start.add(axis) as i64).collect::<Vec<_>>();
            (if format.is_null() { c"B" } else { CStr::from_ptr(format) }, list)
        };
        let element = Element::parse(format.to_bytes(), itemsize as usize);
        let element = element.ok_or_else(|| format!("its elements have the format {format:?}"))?;
        let sizes = list(shape);
        // ctypes gives none.
        let strides = if strides.is_null() { View::row_major(&sizes, element.bytes).collect() } else { list(strides) };
        Ok(View { first: buf, element, sizes, strides, is_writable: readonly == 0 })
    }
}

impl Drop for Export<'_> {
    fn drop(&mut self) {
        // SAFETY: the buffer was filled in, and the thread is attached.
        unsafe { ffi::PyBuffer_Release(&mut *self.buffer) };
    }
}
