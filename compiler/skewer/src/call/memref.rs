//! Slices and ndarray views as memrefs, with no copy.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::sealed::{Described, Pass, Receive};
use super::{Element, Frame};
use crate::{MemRefType, ValueType};

type Extents = SmallVec<[i64; 4]>;

/// Stands for a memref that the function only reads. It takes `&` of a slice, an array or a `Vec`, or an `ArrayView`.
///
/// A slice is taken as row-major, and its length gives the memref's one dynamic size, if it has one.
pub struct In<T>(PhantomData<T>);

/// As [`In`], for a memref that the function may write. It takes `&mut`, or an `ArrayViewMut`.
pub struct InOut<T>(PhantomData<T>);

/// A memref or tensor that a function allocated and returned. Dropping it frees it.
///
/// Whoever calls a function with this result promises that the result is a new allocation, as a tensor always is.
#[derive(Debug)]
pub struct Owned<T> {
    allocation: *mut libc::c_void,
    first: *const T,
    sizes: Vec<usize>,
    strides: Vec<isize>,
}

// SAFETY: it alone holds its allocation, as a `Vec` does.
unsafe impl<T: Element> Send for Owned<T> {}
// SAFETY: likewise, and shared access only reads.
unsafe impl<T: Element> Sync for Owned<T> {}

impl<T: Element> Owned<T> {
    /// The size of each dimension.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The element at `index`, if there is one.
    pub fn get(&self, index: &[usize]) -> Option<T> {
        let inside = index.len() == self.sizes.len() && index.iter().zip(&self.sizes).all(|(at, size)| at < size);
        let offset = || index.iter().zip(&self.strides).map(|(&at, stride)| at as isize * stride).sum();
        // SAFETY: the index is within the sizes.
        inside.then(|| unsafe { self.first.offset(offset()).read() })
    }

    /// The elements, if they are row-major with no gaps.
    pub fn as_slice(&self) -> Option<&[T]> {
        let sizes: Extents = self.sizes.iter().map(|&size| size as i64).collect();
        let mut dimensions = sizes.iter().zip(&self.strides).zip(row_major(&sizes));
        let contiguous = dimensions.all(|((&size, &stride), expected)| size == 1 || stride as i64 == expected);
        match self.sizes.iter().product() {
            0 => Some(&[]),
            // SAFETY: so many elements lie side by side.
            length => contiguous.then(|| unsafe { std::slice::from_raw_parts(self.first, length) }),
        }
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the caller of the function promised that this is a new allocation, and those come from `malloc`.
        unsafe { libc::free(self.allocation) };
    }
}

/// A descriptor is two addresses, an offset, the sizes and the strides.
pub(super) fn descriptor_words(rank: usize) -> usize {
    3 + 2 * rank
}

impl<T: Element> Receive for Owned<T> {
    const IN_MEMORY: bool = true;

    fn describe_all() -> String {
        In::<T>::describe()
    }

    fn matches_all(results: &[ValueType]) -> bool {
        matches!(results, [only] if In::<T>::matches(only))
    }

    fn receive(words: &[u64]) -> Self {
        let extents = &words[descriptor_words(0)..];
        let (sizes, strides) = extents.split_at(extents.len() / 2);
        Self {
            allocation: words[0] as *mut _,
            first: (words[1] as *const T).wrapping_offset(words[2] as isize),
            sizes: sizes.iter().map(|&size| size as usize).collect(),
            strides: strides.iter().map(|&stride| stride as isize).collect(),
        }
    }
}

impl<T: Element> Described for In<T> {
    fn describe() -> String {
        format!("memref of {}", T::describe())
    }

    fn matches(ty: &ValueType) -> bool {
        matches!(ty, ValueType::MemRef(memref) if T::matches(&memref.element))
    }
}

impl<T: Element> Described for InOut<T> {
    fn describe() -> String {
        In::<T>::describe()
    }

    fn matches(ty: &ValueType) -> bool {
        In::<T>::matches(ty)
    }
}

fn row_major(sizes: &[i64]) -> Extents {
    (1..=sizes.len())
        .map(|inner| sizes[inner..].iter().fold(1, |stride: i64, &size| stride.saturating_mul(size)))
        .collect()
}

fn memref(ty: &ValueType) -> &MemRefType {
    let ValueType::MemRef(memref) = ty else { unreachable!("the prototype was checked") };
    memref
}

/// Passes a buffer whose first element is at `first`, if it has the sizes and the layout that `ty` states.
fn pass_view<T>(
    first: *const T,
    sizes: &[i64],
    strides: &[i64],
    ty: &MemRefType,
    frame: &mut Frame,
) -> Result<(), String> {
    pass_elements(first as usize, size_of::<T>(), sizes, strides, ty, frame)
}

/// As [`pass_view`], for elements of `width` bytes.
pub(super) fn pass_elements(
    first: usize,
    width: usize,
    sizes: &[i64],
    strides: &[i64],
    ty: &MemRefType,
    frame: &mut Frame,
) -> Result<(), String> {
    let agrees = |(stated, actual): (&Option<i64>, &i64)| stated.is_none_or(|stated| stated == *actual);
    if sizes.len() != ty.sizes.len() || !ty.sizes.iter().zip(sizes).all(agrees) {
        return Err(format!("its sizes are {sizes:?}"));
    }
    let (required, offset): (Extents, i64) = match &ty.layout {
        None => (row_major(sizes), 0),
        Some((stated, offset)) => {
            (stated.iter().zip(strides).map(|(stated, &own)| stated.unwrap_or(own)).collect(), offset.unwrap_or(0))
        }
    };
    // A stride matters only where there is a second element to reach.
    if !sizes.contains(&0) && (0..sizes.len()).any(|axis| sizes[axis] > 1 && strides[axis] != required[axis]) {
        return Err(format!("its strides are {strides:?}"));
    }
    let base = (first as i64).wrapping_sub(offset.wrapping_mul(width as i64));
    frame.push_descriptor([base, base, offset].iter().chain(sizes).chain(&required).map(|&word| word as u64));
    Ok(())
}

fn pass_slice<T>(first: *const T, length: usize, ty: &MemRefType, frame: &mut Frame) -> Result<(), String> {
    if ty.sizes.iter().filter(|size| size.is_none()).count() > 1 {
        return Err("a slice's length cannot give more than one dynamic size".into());
    }
    let count = |sizes: &mut dyn Iterator<Item = &i64>| sizes.fold(1, |count: i64, &size| count.saturating_mul(size));
    let dynamic = (length as i64).checked_div(count(&mut ty.sizes.iter().flatten())).unwrap_or(0);
    let sizes: Extents = ty.sizes.iter().map(|size| size.unwrap_or(dynamic)).collect();
    if count(&mut sizes.iter()) != length as i64 {
        return Err(format!("its length is {length}"));
    }
    pass_view(first, &sizes, &row_major(&sizes), ty, frame)
}

impl<T: Element, B: AsRef<[T]> + ?Sized> Pass<In<T>> for &B {
    fn pass(self, ty: &ValueType, frame: &mut Frame) -> Result<(), String> {
        let slice = self.as_ref();
        pass_slice(slice.as_ptr(), slice.len(), memref(ty), frame)
    }
}

impl<T: Element, B: AsMut<[T]> + ?Sized> Pass<InOut<T>> for &mut B {
    fn pass(self, ty: &ValueType, frame: &mut Frame) -> Result<(), String> {
        let slice = self.as_mut();
        pass_slice(slice.as_mut_ptr(), slice.len(), memref(ty), frame)
    }
}

#[cfg(feature = "ndarray")]
mod views {
    use ndarray::{ArrayView, ArrayViewMut, Dimension};

    use super::{Element, Extents, Frame, In, InOut, Pass, ValueType, memref, pass_view};

    fn extents(sizes: &[usize], strides: &[isize]) -> (Extents, Extents) {
        (sizes.iter().map(|&size| size as i64).collect(), strides.iter().map(|&stride| stride as i64).collect())
    }

    impl<T: Element, D: Dimension> Pass<In<T>> for ArrayView<'_, T, D> {
        fn pass(self, ty: &ValueType, frame: &mut Frame) -> Result<(), String> {
            let (sizes, strides) = extents(self.shape(), self.strides());
            pass_view(self.as_ptr(), &sizes, &strides, memref(ty), frame)
        }
    }

    impl<T: Element, D: Dimension> Pass<InOut<T>> for ArrayViewMut<'_, T, D> {
        fn pass(mut self, ty: &ValueType, frame: &mut Frame) -> Result<(), String> {
            let (sizes, strides) = extents(self.shape(), self.strides());
            pass_view(self.as_mut_ptr(), &sizes, &strides, memref(ty), frame)
        }
    }
}
