//! Calls whose types are known only at run time, as they are to another language.

use std::alloc::Layout;
use std::ffi::c_void;

use skewer_runtime::traps::Call;
use smallvec::SmallVec;

use super::memref::{descriptor_words, pass_elements};
use super::{C_INTERFACE, Frame};
use crate::{Error, Module, Result, Signature, ValueType};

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

/// Who must free the buffer of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// The caller: it is a tensor, or the call allocated it and kept no hold on it. Two results may share it.
    Caller,
    /// It is no buffer, or that of an argument or a global, or one that other code may know of.
    Other,
}

/// The size and the alignment of a value in memory, if a [`Value`] can hold it.
fn layout(ty: &ValueType) -> Option<(usize, usize)> {
    match ty {
        ValueType::MemRef(memref) => {
            memref.element.element_layout().map(|_| (8 * descriptor_words(memref.sizes.len()), 8))
        }
        ValueType::Int(_) | ValueType::F32 | ValueType::F64 | ValueType::Pointer => {
            ty.element_layout().map(|layout| (layout.size(), layout.align()))
        }
        _ => None,
    }
}

/// No process has addresses from here on.
const END_OF_MEMORY: i128 = 1 << 56;

/// Refuses a view that no buffer could have.
fn check_view(first: usize, element: Layout, sizes: &[i64], strides: &[i64]) -> std::result::Result<(), String> {
    if sizes.len() != strides.len() || sizes.iter().any(|&size| size < 0) {
        return Err(format!("its sizes are {sizes:?} and its strides {strides:?}"));
    }
    if sizes.contains(&0) {
        return Ok(());
    }
    if first == 0 {
        return Err("its address is null".into());
    }
    if !first.is_multiple_of(element.align()) {
        return Err(format!("its address {first:#x} is not a multiple of {}", element.align()));
    }
    let width = element.size() as i128;
    let (mut lowest, mut highest) = (first as i128, first as i128 + width);
    for (&size, &stride) in sizes.iter().zip(strides) {
        let reach = (i128::from(size - 1) * i128::from(stride)).saturating_mul(width);
        let end = if reach < 0 { &mut lowest } else { &mut highest };
        *end = end.saturating_add(reach);
    }
    let count = sizes.iter().try_fold(1_i64, |count, &size| count.checked_mul(size));
    // aarch64 lets the top byte of an address be a tag.
    let tag = if cfg!(target_arch = "aarch64") { first as i128 & -END_OF_MEMORY } else { 0 };
    if count.is_none() || lowest <= tag || highest > tag + END_OF_MEMORY {
        return Err(format!("no memory has the sizes {sizes:?} with the strides {strides:?} at {first:#x}"));
    }
    Ok(())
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
                let element = element.element_layout().expect("the signature was checked");
                check_view(*first as usize, element, sizes, strides)?;
                return pass_elements(*first as usize, element.size(), sizes, strides, ty, frame);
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
                let (rank, width) = (memref.sizes.len(), memref.element.element_layout().map_or(0, |it| it.size()));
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
    /// Calls a public function, if the arguments fit its signature, and gives its results. A trap is an error.
    ///
    /// # Safety
    /// Each buffer is as large as it claims. Compiled code is not checked: it must stay within its buffers and race
    /// with no other call, and so must the module's constructors and destructors.
    pub unsafe fn call(&self, name: &str, arguments: &[Value]) -> Result<Vec<Value>> {
        // SAFETY: the caller's promise.
        unsafe { self.call_within(&Call::default(), name, self.signature(name)?, arguments) }
    }

    /// As [`call`](Self::call), and says of each result who must free it.
    ///
    /// # Safety
    /// As for [`call`](Self::call).
    pub unsafe fn call_with_owners(&self, name: &str, arguments: &[Value]) -> Result<Vec<(Value, Owner)>> {
        let (call, signature) = (Call::default(), self.signature(name)?);
        // SAFETY: the caller's promise.
        let results = unsafe { self.call_within(&call, name, signature, arguments)? };
        let with_owner = |(result, ty): (Value, &ValueType)| match (&result, ty) {
            (Value::MemRef { allocation, .. }, ValueType::MemRef(ty))
                if ty.is_tensor || call.has_given(*allocation) =>
            {
                (result, Owner::Caller)
            }
            _ => (result, Owner::Other),
        };
        Ok(results.into_iter().zip(&signature.results).map(with_owner).collect())
    }

    unsafe fn call_within(
        &self,
        call: &Call,
        name: &str,
        signature: &Signature,
        arguments: &[Value],
    ) -> Result<Vec<Value>> {
        let mismatch = |requested| Error::Signature { name: name.into(), actual: signature.to_string(), requested };
        if signature.parameters.iter().chain(&signature.results).any(|ty| layout(ty).is_none()) {
            return Err(mismatch("what can be passed: integers, f32, f64, pointers, and memrefs of those or of f16, bf16 or complex numbers".into()));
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
        let offsets: SmallVec<[usize; 4]> = signature.results.iter().filter_map(layout).map(place).collect();
        let mut memory = SmallVec::<[u64; 16]>::from_elem(0, end.div_ceil(8));
        let in_memory = matches!(signature.results[..], [ValueType::MemRef(_)] | [_, _, ..]);
        let symbol = if in_memory { &[C_INTERFACE, name].concat() } else { name };
        let address = self.image().export(symbol).ok_or_else(|| Error::NoFunction(symbol.into()))?;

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
            frame.call(address, call)?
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
