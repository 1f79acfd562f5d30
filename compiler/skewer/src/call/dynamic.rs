//! Calls whose types are known only at run time, as they are to another language.

use std::ffi::c_void;

use super::memref::{descriptor_words, pass_view};
use super::{C_INTERFACE, Frame};
use crate::{Error, Module, Result, ValueType};

/// An argument or a result of [`Module::call`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An integer of 1, 8, 16, 32 or 64 bits. A narrow result is sign-extended, but an `i1` is 0 or 1.
    Int {
        /// Its width.
        bits: u32,
        /// Its value. Only the low bits of an argument count.
        value: i64,
    },
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// An address.
    Pointer(*mut c_void),
    /// A view of a buffer.
    MemRef {
        /// The type of each element.
        element: ValueType,
        /// The address of the element whose subscripts are all zero.
        first: *mut c_void,
        /// The size of each dimension.
        sizes: Vec<i64>,
        /// The distance from one element to the next along each dimension, in elements.
        strides: Vec<i64>,
        /// For a result, what to `free` if the function allocated it. An argument's is not read.
        allocation: *mut c_void,
    },
}

/// The size and the alignment of a value in memory, if a [`Value`] can hold it.
fn layout(ty: &ValueType) -> Option<(usize, usize)> {
    let bytes = match ty {
        ValueType::Int(bits @ (1 | 8 | 16 | 32 | 64)) => bits.div_ceil(8) as usize,
        ValueType::F32 => 4,
        ValueType::F64 | ValueType::Pointer => 8,
        ValueType::MemRef(memref) if !matches!(memref.element, ValueType::MemRef(_)) => {
            return layout(&memref.element).map(|_| (8 * descriptor_words(memref.sizes.len()), 8));
        }
        _ => return None,
    };
    Some((bytes, bytes))
}

impl Value {
    fn pass(&self, ty: &ValueType, frame: &mut Frame) -> std::result::Result<(), String> {
        match (self, ty) {
            (Self::Int { bits: 1, value }, ValueType::Int(1)) => frame.push_integer(*value as u64 & 1),
            (Self::Int { bits, value }, ValueType::Int(wanted)) if bits == wanted => frame.push_integer(*value as u64),
            (Self::F32(value), ValueType::F32) => frame.push_float(value.to_bits().into()),
            (Self::F64(value), ValueType::F64) => frame.push_float(value.to_bits()),
            (Self::Pointer(address), ValueType::Pointer) => frame.push_integer(*address as u64),
            (Self::MemRef { element, first, sizes, strides, .. }, ValueType::MemRef(ty)) if *element == ty.element => {
                if sizes.len() != strides.len() || sizes.iter().any(|&size| size < 0) {
                    return Err(format!("its sizes are {sizes:?} and its strides {strides:?}"));
                }
                if first.is_null() && !sizes.contains(&0) {
                    return Err("its address is null".into());
                }
                // Only the width of an element matters.
                return match layout(element) {
                    Some((1, _)) => pass_view(first.cast::<u8>(), sizes, strides, ty, frame),
                    Some((2, _)) => pass_view(first.cast::<u16>(), sizes, strides, ty, frame),
                    Some((4, _)) => pass_view(first.cast::<u32>(), sizes, strides, ty, frame),
                    _ => pass_view(first.cast::<u64>(), sizes, strides, ty, frame),
                };
            }
            (Self::Int { bits, .. }, _) => return Err(format!("it is an i{bits}")),
            (Self::F32(_), _) => return Err("it is an f32".into()),
            (Self::F64(_), _) => return Err("it is an f64".into()),
            (Self::Pointer(_), _) => return Err("it is a pointer".into()),
            (Self::MemRef { element, .. }, _) => return Err(format!("it is a memref of {element}")),
        }
        Ok(())
    }

    /// The value of type `ty`, which has a layout, that starts in the low bits of `words[0]` past `skipped` bytes.
    fn receive(ty: &ValueType, words: &[u64], skipped: usize) -> Self {
        let word = words[0] >> (8 * skipped);
        match ty {
            ValueType::Int(1) => Self::Int { bits: 1, value: (word & 1) as i64 },
            &ValueType::Int(bits) => Self::Int { bits, value: (word << (64 - bits)) as i64 >> (64 - bits) },
            ValueType::F32 => Self::F32(f32::from_bits(word as u32)),
            ValueType::F64 => Self::F64(f64::from_bits(word)),
            ValueType::MemRef(memref) => {
                let (rank, width) = (memref.sizes.len(), layout(&memref.element).map_or(0, |(bytes, _)| bytes));
                let extents = |start: usize| words[start..][..rank].iter().map(|&word| word as i64).collect();
                Self::MemRef {
                    element: memref.element.clone(),
                    first: words[1].wrapping_add(words[2].wrapping_mul(width as u64)) as *mut c_void,
                    sizes: extents(descriptor_words(0)),
                    strides: extents(descriptor_words(0) + rank),
                    allocation: word as *mut c_void,
                }
            }
            _ => Self::Pointer(word as *mut c_void),
        }
    }
}

impl Module {
    /// Calls a public function, if the arguments fit its signature, and gives its results.
    ///
    /// # Safety
    /// Each buffer is as large as it claims. Compiled code is not checked: it must stay within its buffers and race
    /// with no other call, and so must the module's constructors and destructors.
    pub unsafe fn call(&self, name: &str, arguments: &[Value]) -> Result<Vec<Value>> {
        let signature = self.signature(name)?;
        let mismatch = |requested| Error::Signature { name: name.into(), actual: signature.to_string(), requested };
        if signature.parameters.iter().chain(&signature.results).any(|ty| layout(ty).is_none()) {
            return Err(mismatch("what can be passed: integers, f32, f64, pointers and memrefs of them".into()));
        }
        if arguments.len() != signature.parameters.len() {
            return Err(mismatch(format!("{} arguments", arguments.len())));
        }
        // The results lie in memory as the fields of a C struct do.
        let mut end = 0_usize;
        let place = |(bytes, alignment): (usize, usize)| {
            let start = end.next_multiple_of(alignment);
            end = start + bytes;
            start
        };
        let offsets: Vec<usize> = signature.results.iter().filter_map(layout).map(place).collect();
        let mut memory = vec![0_u64; end.div_ceil(8)];
        let in_memory = matches!(signature.results[..], [ValueType::MemRef(_)] | [_, _, ..]);
        let symbol = if in_memory { format!("{C_INTERFACE}{name}") } else { name.into() };
        let address = self.image().export(&symbol).ok_or(Error::NoFunction(symbol))?;

        let mut frame = Frame::new(in_memory);
        if in_memory {
            frame.push_integer(memory.as_mut_ptr() as u64);
        }
        for (index, (argument, ty)) in arguments.iter().zip(&signature.parameters).enumerate() {
            argument.pass(ty, &mut frame).map_err(|problem| Error::Argument {
                index,
                expected: ty.to_string(),
                problem,
            })?;
        }
        // SAFETY: the arguments agree with the signature, and the caller promises the rest.
        let [integer, float] = unsafe {
            self.image().start();
            frame.call(address)
        };
        if let (false, [ty]) = (in_memory, &signature.results[..]) {
            memory[0] = if matches!(ty, ValueType::F32 | ValueType::F64) { float } else { integer };
        }
        Ok(signature
            .results
            .iter()
            .zip(offsets)
            .map(|(ty, at)| Value::receive(ty, &memory[at / 8..], at % 8))
            .collect())
    }
}
