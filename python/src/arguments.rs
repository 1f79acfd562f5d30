//! Python's objects as arguments.

use std::ffi::c_void;

use pyo3::prelude::*;
use skewer::{MemRefType, Value, ValueType};

use crate::errors::misfit;
use crate::memory::{Keeper, array_over};
use crate::view::{Element, Export, Kind, View};

/// Keeps an argument's elements in place during a call.
pub struct Hold<'py> {
    /// Keeps them alive.
    pub owner: Bound<'py, PyAny>,
    pub first: *mut c_void,
    pub is_writable: bool,
    _export: Option<Export<'py>>,
}

pub struct Argument<'py, 'ty> {
    pub object: Bound<'py, PyAny>,
    pub index: usize,
    pub ty: &'ty ValueType,
}

impl<'py> Argument<'py, '_> {
    pub fn convert(self) -> PyResult<(Value, Option<Hold<'py>>)> {
        let scalar = match *self.ty {
            ValueType::MemRef(ref ty) => return self.buffer(ty).map(|(value, hold)| (value, Some(hold))),
            ValueType::Int(bits @ ..=64) => Value::Int { bits, value: self.integer(bits)? },
            ValueType::F32 => Value::F32(self.object.extract().map_err(|_| self.wrong_kind("a float"))?),
            ValueType::F64 => Value::F64(self.object.extract().map_err(|_| self.wrong_kind("a float"))?),
            ValueType::Pointer => Value::Pointer(self.integer(64)? as *mut c_void),
            _ => return Err(self.refuse("Python cannot pass that type".into())),
        };
        Ok((scalar, None))
    }

    fn refuse(&self, problem: String) -> PyErr {
        misfit(self.index, self.ty, problem)
    }

    fn wrong_kind(&self, wanted: &str) -> PyErr {
        let name = self.object.get_type().name().map_or_else(|_| "object".into(), |name| name.to_string());
        self.refuse(format!("its type is {name}, which is not {wanted}"))
    }

    /// An integer has no sign in MLIR, so it may be given as either.
    fn integer(&self, bits: u32) -> PyResult<i64> {
        let number = match self.object.extract::<i64>() {
            Ok(number) => Some(i128::from(number)),
            Err(_) if let Ok(truth) = self.object.extract::<bool>() => Some(truth.into()),
            Err(_) if !self.object.hasattr("__index__")? => return Err(self.wrong_kind("an integer")),
            Err(_) => self.object.extract::<u64>().ok().map(i128::from),
        };
        let number = number.filter(|number| (-1 << bits >> 1..1 << bits).contains(number));
        number.map(|number| number as i64).ok_or_else(|| self.refuse(format!("{} is out of range", self.object)))
    }

    fn buffer(&self, ty: &MemRefType) -> PyResult<(Value, Hold<'py>)> {
        let wanted = Element::of(ty).ok_or_else(|| self.refuse("Python cannot pass that type".into()))?;
        let (mut view, mut hold) = self.borrow(self.object.clone())?;
        if !view.element.serves_as(wanted) {
            return Err(self.refuse(format!("its elements are {}, not {}", view.element.name(), wanted.name())));
        }
        if !ty.is_tensor && !view.is_writable {
            return Err(self.refuse("it is read-only, and a function may write a memref".into()));
        }
        let width = wanted.bytes as i64;
        let is_aligned = |view: &View| {
            let alignment = ty.element.element_layout().map_or(1, |layout| layout.align());
            (view.first as usize).is_multiple_of(alignment) && view.strides_in_use().all(|(_, it)| it % width == 0)
        };
        // A tensor is only its values, so a copy serves as well.
        if ty.is_tensor && !(is_aligned(&view) && (ty.layout.is_some() || view.is_row_major())) {
            let copy = array_over(self.object.py(), &view, Keeper::Object(hold.owner.clone().unbind()))?;
            let (bytes, sizes) = (copy.call_method0("tobytes")?, view.sizes);
            (view, hold) = self.borrow(bytes)?;
            (view.strides, view.sizes) = (View::row_major(&sizes, wanted.bytes).collect(), sizes);
        }
        if view.strides_in_use().any(|(_, stride)| stride % width != 0) {
            return Err(self.refuse(format!("its strides of {:?} bytes are not whole elements", view.strides)));
        }
        let View { first, sizes, mut strides, .. } = view;
        for stride in &mut strides {
            *stride /= width;
        }
        Ok((Value::MemRef { element: ty.element.clone(), first, sizes, strides, allocation: first }, hold))
    }

    fn borrow(&self, object: Bound<'py, PyAny>) -> PyResult<(View, Hold<'py>)> {
        let (view, owner, export) = match Export::of(&object) {
            Ok(Some(export)) => (export.view(), object, Some(export)),
            Ok(None) => {
                let capsule = crate::dlpack::export(&object)
                    .map_err(|error| self.refuse(error.value(object.py()).to_string()))?;
                let capsule = capsule.ok_or_else(|| self.wrong_kind("an array"))?;
                (crate::dlpack::view(&capsule), capsule.into_any(), None)
            }
            // The buffer protocol has no format for the bfloat16 that ml_dtypes adds to NumPy.
            Err(_) if object.getattr_opt("dtype")?.is_some_and(|dtype| dtype.to_string() == "bfloat16") => {
                let (mut view, hold) = self.borrow(object.call_method1("view", ("uint16",))?)?;
                view.element.kind = Kind::Brain;
                return Ok((view, hold));
            }
            Err(error) => return Err(self.refuse(error.value(object.py()).to_string())),
        };
        let view = view.map_err(|problem| self.refuse(problem))?;
        let hold = Hold { owner, first: view.first, is_writable: view.is_writable, _export: export };
        Ok((view, hold))
    }
}
