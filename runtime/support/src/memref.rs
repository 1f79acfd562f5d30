//! Memref descriptors: printing, comparing and copying what they describe.

use core::ffi::CStr;
use core::marker::PhantomData;
use core::{ptr, slice};

use crate::element::{self, Element, separator, text};

/// The start of a ranked descriptor. The sizes follow, and then the strides.
#[repr(C)]
pub struct Descriptor {
    allocated: *mut u8,
    aligned: *mut u8,
    offset: i64,
}

#[repr(C)]
pub struct Unranked {
    rank: i64,
    descriptor: *const Descriptor,
}

impl Unranked {
    /// # Safety
    /// As for [`View::new`].
    pub unsafe fn view<T>(&self) -> View<'_, T> {
        // SAFETY: the caller's promise.
        unsafe { View::new(self.rank, self.descriptor) }
    }
}

pub struct View<'memref, T> {
    data: *mut u8,
    offset: i64,
    sizes: &'memref [i64],
    strides: &'memref [i64],
    element: PhantomData<T>,
}

impl<T> View<'_, T> {
    /// # Safety
    /// `descriptor` has this rank, and describes live elements of type `T`.
    pub unsafe fn new(rank: i64, descriptor: *const Descriptor) -> Self {
        // SAFETY: the caller's promise.
        let (head, tail) =
            unsafe { (&*descriptor, slice::from_raw_parts(descriptor.add(1).cast(), 2 * rank as usize)) };
        let (sizes, strides) = tail.split_at(rank as usize);
        Self { data: head.aligned, offset: head.offset, sizes, strides, element: PhantomData }
    }

    /// Visits the offsets in `self` and in `other` of each index, as far as dimension `depth`.
    fn zip(&self, other: &Self, depth: usize, visit: &mut impl FnMut(i64, i64)) {
        fn walk(sizes: &[i64], strides: [&[i64]; 2], at: [i64; 2], visit: &mut impl FnMut(i64, i64)) {
            let Some((&size, inner)) = sizes.split_first() else { return visit(at[0], at[1]) };
            for index in 0..size {
                let at = [0, 1].map(|side| at[side] + index * strides[side][0]);
                walk(inner, strides.map(|strides| &strides[1..]), at, visit);
            }
        }
        walk(&self.sizes[..depth], [self.strides, other.strides], [self.offset, other.offset], visit);
    }
}

impl<T: Element> View<'_, T> {
    fn at(&self, offset: i64) -> T {
        // SAFETY: offsets come from indices within the sizes, which `new` was promised are live.
        unsafe { self.data.cast::<T>().offset(offset as isize).read_unaligned() }
    }

    fn print_header(&self, kind: &str) {
        kind.bytes().for_each(|byte| (byte as i8).print());
        text(c"Memref base@ = ");
        element::address(self.data);
        text(c" rank = ");
        (self.sizes.len() as i64).print();
        text(c" offset = ");
        self.offset.print();
        print_list(c" sizes = [", self.sizes);
        print_list(c" strides = [", self.strides);
    }

    pub fn print_shape(&self) {
        self.print_header("Unranked ");
        text(c"\n");
    }

    pub fn print(&self, kind: &str) {
        self.print_header(kind);
        text(c" data = \n");
        if self.sizes.is_empty() {
            text(c"[");
            self.at(self.offset).print();
            text(c"]");
        } else {
            self.print_from(0, self.offset);
        }
        text(c"\n");
    }

    fn print_from(&self, dimension: usize, offset: i64) {
        let Some(&size) = self.sizes.get(dimension) else { return self.at(offset).print() };
        text(c"[");
        for index in 0..size {
            if index > 0 && dimension + 1 < self.sizes.len() {
                text(c", \n");
                (0..=dimension).for_each(|_| text(c" "));
            } else if index > 0 {
                separator(dimension + 1);
            }
            self.print_from(dimension + 1, offset + index * self.strides[dimension]);
        }
        text(c"]");
    }

    /// How many elements differ from those of `expected`, or -1 if the shapes do.
    pub fn count_differences(&self, expected: &Self) -> i64 {
        if self.sizes != expected.sizes {
            return -1;
        }
        let mut count = 0;
        self.zip(expected, self.sizes.len(), &mut |own, other| {
            count += i64::from(!self.at(own).is_close_to(expected.at(other)));
        });
        count
    }
}

fn print_list(opening: &CStr, numbers: &[i64]) {
    text(opening);
    for (index, number) in numbers.iter().enumerate() {
        if index > 0 {
            separator(0);
        }
        number.print();
    }
    text(c"]");
}

/// # Safety
/// Both describe live elements of `element_bytes` each, in the same shape.
pub unsafe fn copy(element_bytes: i64, from: &Unranked, to: &Unranked) {
    // SAFETY: the caller's promise.
    let (from, to) = unsafe { (from.view::<u8>(), to.view::<u8>()) };
    // The innermost dimensions that are contiguous on both sides move in one piece.
    let (mut depth, mut run) = (from.sizes.len(), 1);
    while depth > 0 && from.strides[depth - 1] == run && to.strides[depth - 1] == run {
        depth -= 1;
        run *= from.sizes[depth];
    }
    from.zip(&to, depth, &mut |source, target| {
        let [source, target] = [(&from, source), (&to, target)]
            .map(|(view, offset)| view.data.wrapping_offset((offset * element_bytes) as isize));
        // SAFETY: each run lies within its memref.
        unsafe { ptr::copy(source, target, (run * element_bytes) as usize) };
    });
}
