//! A module's functions and their types, as C reads them. Each struct starts with the fields that the header shows.

use std::ffi::{CString, c_char};

use skewer::{Signature, ValueType};

use crate::boundary::{c_string, guarded};
use crate::value::code;
use crate::{Module, given};

/// `SKEWER_DYNAMIC`.
const DYNAMIC: i64 = -1;

#[repr(C)]
struct TypeInfo {
    text: *const c_char,
    ty: u32,
    element: u32,
    rank: usize,
    sizes: *const i64,
    is_tensor: bool,
    _owned: (CString, Vec<i64>),
}

#[repr(C)]
pub struct FunctionInfo {
    name: *const c_char,
    text: *const c_char,
    parameter_count: usize,
    result_count: usize,
    parameters: Vec<TypeInfo>,
    results: Vec<TypeInfo>,
    _owned: [CString; 2],
}

impl TypeInfo {
    fn of(ty: &ValueType) -> Self {
        let memref = if let ValueType::MemRef(memref) = ty { Some(memref) } else { None };
        let text = c_string(&ty.to_string());
        let sizes: Vec<i64> = memref.iter().flat_map(|it| &it.sizes).map(|size| size.unwrap_or(DYNAMIC)).collect();
        Self {
            text: text.as_ptr(),
            ty: code(ty),
            element: memref.map_or(0, |memref| code(&memref.element)),
            rank: sizes.len(),
            sizes: sizes.as_ptr(),
            is_tensor: memref.is_some_and(|memref| memref.is_tensor),
            _owned: (text, sizes),
        }
    }
}

impl FunctionInfo {
    pub fn of((name, signature): (&str, &Signature)) -> Self {
        let (name, text) = (c_string(name), c_string(&signature.to_string()));
        Self {
            name: name.as_ptr(),
            text: text.as_ptr(),
            parameter_count: signature.parameters.len(),
            result_count: signature.results.len(),
            parameters: signature.parameters.iter().map(TypeInfo::of).collect(),
            results: signature.results.iter().map(TypeInfo::of).collect(),
            _owned: [name, text],
        }
    }
}

fn item<'list, T>(list: Option<&'list Vec<T>>, index: usize, what: &str) -> Option<&'list T> {
    guarded(|| {
        let list = list.ok_or("the module or the function is null")?;
        Ok(list.get(index).ok_or_else(|| format!("there is no {what} {index}: there are {}", list.len()))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn skewer_module_function_count(module: Option<&Module>) -> usize {
    guarded(|| Ok(given(module)?.functions.len())).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn skewer_module_function(module: Option<&Module>, index: usize) -> Option<&FunctionInfo> {
    item(module.map(|module| &module.functions), index, "function")
}

#[unsafe(no_mangle)]
extern "C" fn skewer_function_parameter(function: Option<&FunctionInfo>, index: usize) -> Option<&TypeInfo> {
    item(function.map(|function| &function.parameters), index, "parameter")
}

#[unsafe(no_mangle)]
extern "C" fn skewer_function_result(function: Option<&FunctionInfo>, index: usize) -> Option<&TypeInfo> {
    item(function.map(|function| &function.results), index, "result")
}
