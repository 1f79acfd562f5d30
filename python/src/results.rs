//! Results as Python's objects.

use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use skewer::{Owner, Value, ValueType};
use smallvec::SmallVec;

use crate::arguments::Hold;
use crate::code::Code;
use crate::memory::{Allocation, Keeper, array_over};
use crate::view::{Element, View};

pub struct Results<'call, 'py> {
    pub code: &'call Bound<'py, Code>,
    pub types: &'call [ValueType],
    pub arguments: &'call [Hold<'py>],
}

impl<'py> Results<'_, 'py> {
    /// `None`, the one result, or a tuple.
    pub fn convert(&self, returned: Vec<(Value, Owner)>) -> PyResult<Bound<'py, PyAny>> {
        // Before anything can fail, so that each is freed, and once.
        let mut owned = SmallVec::<[Arc<Allocation>; 4]>::new();
        for (value, owner) in &returned {
            if let (&Value::MemRef { allocation, .. }, Owner::Caller) = (value, owner)
                && !owned.iter().any(|known| known.0 == allocation as usize)
            {
                owned.push(Arc::new(Allocation(allocation as usize)));
            }
        }
        let py = self.code.py();
        let mut objects = returned.into_iter().zip(self.types).map(|((value, _), ty)| self.object(value, ty, &owned));
        match self.types.len() {
            0 | 1 => objects.next().unwrap_or_else(|| py.None().into_bound_py_any(py)),
            _ => Ok(PyTuple::new(py, objects.collect::<PyResult<Vec<_>>>()?)?.into_any()),
        }
    }

    fn object(&self, value: Value, ty: &ValueType, owned: &[Arc<Allocation>]) -> PyResult<Bound<'py, PyAny>> {
        let py = self.code.py();
        match (value, ty) {
            (Value::Int { bits: 1, value }, _) => (value != 0).into_bound_py_any(py),
            (Value::Int { value, .. }, _) => value.into_bound_py_any(py),
            (Value::F32(value), _) => value.into_bound_py_any(py),
            (Value::F64(value), _) => value.into_bound_py_any(py),
            (Value::Pointer(address), _) => (address as usize).into_bound_py_any(py),
            (Value::MemRef { first, sizes, mut strides, allocation, .. }, ValueType::MemRef(ty)) => {
                let element = Element::of(ty).expect("the call has checked the type");
                for stride in &mut strides {
                    *stride = stride.wrapping_mul(element.bytes as i64);
                }
                let (keeper, is_writable) = self.keeper(allocation as usize, owned)?;
                array_over(py, &View { first, element, sizes, strides, is_writable }, keeper)
            }
            _ => unreachable!("a call gives no other kind of value"),
        }
    }

    /// What keeps the buffer of a result alive, and whether it is known not to be a constant.
    fn keeper(&self, allocation: usize, owned: &[Arc<Allocation>]) -> PyResult<(Keeper, bool)> {
        if let Some(block) = owned.iter().find(|block| block.0 == allocation) {
            return Ok((Keeper::Allocation(block.clone()), true));
        }
        let owners = self.arguments.iter().map(|hold| &hold.owner).chain([self.code.as_any()]);
        let owners = PyTuple::new(self.code.py(), owners.collect::<Vec<_>>())?;
        let is_writable = self.arguments.iter().any(|hold| hold.first as usize == allocation && hold.is_writable);
        Ok((Keeper::Object(owners.into_any().unbind()), is_writable))
    }
}
