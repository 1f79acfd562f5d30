//! `skewer_value`, and its conversion to and from the engine's values.

use std::ffi::c_void;

use skewer::{Value, ValueType};

pub const MAX_RANK: usize = 8;

/// `skewer_type`, but for `SKEWER_MEMREF`.
const SCALARS: [(u32, ValueType); 12] = [
    (1, ValueType::Int(1)),
    (2, ValueType::Int(8)),
    (3, ValueType::Int(16)),
    (4, ValueType::Int(32)),
    (5, ValueType::Int(64)),
    (6, ValueType::F32),
    (7, ValueType::F64),
    (8, ValueType::Pointer),
    (10, ValueType::F16),
    (11, ValueType::BF16),
    (12, ValueType::ComplexF32),
    (13, ValueType::ComplexF64),
];
const OTHER: u32 = 0;
const MEMREF: u32 = 9;

fn scalar(code: u32) -> Result<ValueType, String> {
    let known = SCALARS.into_iter().find(|&(known, _)| known == code);
    known.map(|(_, ty)| ty).ok_or_else(|| format!("has the unknown type {code}"))
}

pub fn code(ty: &ValueType) -> u32 {
    if let ValueType::MemRef(_) = ty {
        return MEMREF;
    }
    SCALARS.iter().find(|(_, known)| known == ty).map_or(OTHER, |&(code, _)| code)
}

#[repr(C)]
#[derive(Clone, Copy)]
struct MemRef {
    element: u32,
    rank: u32,
    first: *mut c_void,
    sizes: [i64; MAX_RANK],
    strides: [i64; MAX_RANK],
    allocation: *mut c_void,
}

#[repr(C)]
union Payload {
    integer: i64,
    single: f32,
    double: f64,
    pointer: *mut c_void,
    memref: MemRef,
}

#[repr(C)]
pub struct CValue {
    ty: u32,
    payload: Payload,
}

impl CValue {
    /// # Safety
    /// The field that the type names is set; of a memref, all but the allocation and the extents past its rank.
    pub unsafe fn read(&self) -> Result<Value, String> {
        let payload = &self.payload;
        // SAFETY: the caller's promise.
        unsafe {
            if self.ty == MEMREF {
                let (element, rank) = (scalar(payload.memref.element)?, payload.memref.rank as usize);
                if rank > MAX_RANK {
                    return Err(format!("has a rank above {MAX_RANK}"));
                }
                let sizes = (0..rank).map(|axis| payload.memref.sizes[axis]).collect();
                let strides = (0..rank).map(|axis| payload.memref.strides[axis]).collect();
                return Ok(Value::MemRef {
                    element,
                    first: payload.memref.first,
                    sizes,
                    strides,
                    allocation: std::ptr::null_mut(),
                });
            }
            Ok(match scalar(self.ty)? {
                ValueType::Int(bits) => Value::Int { bits, value: payload.integer },
                ValueType::F32 => Value::F32(payload.single),
                ValueType::F64 => Value::F64(payload.double),
                ValueType::Pointer => Value::Pointer(payload.pointer),
                other => return Err(format!("is of {other}, which only a memref can hold")),
            })
        }
    }

    /// A memref's rank is at most [`MAX_RANK`].
    pub fn of(value: &Value) -> Self {
        let padded = |extents: &[i64]| std::array::from_fn(|axis| extents.get(axis).copied().unwrap_or(0));
        let (ty, payload) = match *value {
            Value::Int { bits, value } => (code(&ValueType::Int(bits)), Payload { integer: value }),
            Value::F32(single) => (code(&ValueType::F32), Payload { single }),
            Value::F64(double) => (code(&ValueType::F64), Payload { double }),
            Value::Pointer(pointer) => (code(&ValueType::Pointer), Payload { pointer }),
            Value::MemRef { ref element, first, ref sizes, ref strides, allocation } => {
                let (element, rank) = (code(element), sizes.len() as u32);
                let memref =
                    MemRef { element, rank, first, sizes: padded(sizes), strides: padded(strides), allocation };
                (MEMREF, Payload { memref })
            }
            _ => unreachable!("the engine gives no other kind of value"),
        };
        Self { ty, payload }
    }
}
