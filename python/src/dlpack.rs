//! Arrays that are exported through DLPack.
//!
//! The capsule is only borrowed. As its name stays, its own destructor gives the array back.

use std::ffi::c_void;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict};

use crate::view::{Element, Kind, View};

/// Ordinary memory, and that which CUDA or ROCm has pinned.
const HOST_DEVICES: [i32; 3] = [1, 3, 11];
const IS_READ_ONLY: u64 = 1;
const IS_A_COPY: u64 = 2;

/// `DLTensor`, which also starts the unversioned `DLManagedTensor`.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device: [i32; 2],
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    sizes: *const i64,
    /// In elements, or null for row-major.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    version: [u32; 2],
    owner_and_deleter: [usize; 2],
    flags: u64,
    tensor: Tensor,
}

/// `None` if `object` does not have the protocol.
pub fn export<'py>(object: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyCapsule>>> {
    let py = object.py();
    let Some(method) = object.getattr_opt(intern!(py, "__dlpack__"))? else { return Ok(None) };
    // PyTorch would export the elements without the negation that it has yet to apply.
    if let Some(is_negated) = object.getattr_opt(intern!(py, "is_neg"))?
        && is_negated.call0()?.is_truthy()?
    {
        return Err(PyTypeError::new_err("it is a negated view: pass tensor.resolve_neg()"));
    }
    let request = PyDict::new(py);
    request.set_item(intern!(py, "max_version"), (1, 0))?;
    // An exporter from before DLPack 1.0 does not know the keyword.
    let capsule = match method.call((), Some(&request)) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => method.call0()?,
        other => other?,
    };
    Ok(Some(capsule.cast_into()?))
}

pub fn view(capsule: &Bound<'_, PyCapsule>) -> Result<View, String> {
    // SAFETY: a capsule with one of these names holds that struct, which lasts as long as it does. Only the version
    // may be read before it is checked.
    let (tensor, flags) = unsafe {
        if capsule.is_valid_checked(Some(c"dltensor_versioned")) {
            let managed = capsule.pointer_checked(Some(c"dltensor_versioned")).map_err(|error| error.to_string())?;
            let major = managed.cast::<u32>().read();
            if major != 1 {
                return Err(format!("it has version {major} of DLPack"));
            }
            let managed = managed.cast::<Versioned>().as_ref();
            (&managed.tensor, managed.flags)
        } else {
            (
                capsule
                    .pointer_checked(Some(c"dltensor"))
                    .map_err(|error| error.to_string())?
                    .cast::<Tensor>()
                    .as_ref(),
                0,
            )
        }
    };
    if !HOST_DEVICES.contains(&tensor.device[0]) {
        return Err("it is not in this processor's memory".into());
    }
    let kind = match (tensor.code, tensor.lanes, tensor.bits % 8) {
        (0, 1, 0) => Kind::Signed,
        (1, 1, 0) => Kind::Unsigned,
        (2, 1, 0) => Kind::Float,
        (4, 1, 0) => Kind::Brain,
        (5, 1, 0) => Kind::Complex,
        (6, 1, 0) => Kind::Bool,
        (code, ..) => return Err(format!("its elements have DLPack's type {code}, with {} bits", tensor.bits)),
    };
    let element = Element { kind, bytes: usize::from(tensor.bits / 8) };
    // SAFETY: both lists have an entry for each axis.
    let list = |start: *const i64| (0..tensor.rank.max(0) as usize).map(move |axis| unsafe { *start.add(axis) });
    let sizes: Vec<i64> = list(tensor.sizes).collect();
    let strides = if tensor.strides.is_null() {
        View::row_major(&sizes, element.bytes).collect()
    } else {
        list(tensor.strides).map(|stride| stride.saturating_mul(element.bytes as i64)).collect()
    };
    let first = tensor.data.wrapping_byte_add(tensor.byte_offset as usize);
    Ok(View { first, element, sizes, strides, is_writable: flags & (IS_READ_ONLY | IS_A_COPY) == 0 })
}
