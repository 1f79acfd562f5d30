//! The parts of a memref, and the addresses of its elements.

use skewer_framework::{MemRefType, Op, Type, TypeKind, Value, Values};
use skewer_ssa::IntPredicate;
use smallvec::{SmallVec, smallvec};

use crate::Result;
use crate::emit::Place;
use crate::polynomial::Polynomial;
use crate::translate::{Translator, attribute};

/// Stands for "the next operand" in MLIR's lists of static numbers.
pub const DYNAMIC: i64 = i64::MIN;
/// The parts of a memref of rank 0: two pointers and an offset.
pub const FEWEST_PARTS: usize = 3;

pub type Subscripts = SmallVec<[Polynomial; 3]>;

/// A ranked memref. What its type fixes is a constant here.
#[derive(Clone)]
pub struct Descriptor<'ir> {
    pub allocated: Value<'ir>,
    pub aligned: Value<'ir>,
    pub offset: Value<'ir>,
    pub sizes: Values<'ir>,
    pub strides: Values<'ir>,
}

impl<'ir> Descriptor<'ir> {
    pub fn from_parts(parts: &[Value<'ir>]) -> Self {
        let (sizes, strides) = parts[FEWEST_PARTS..].split_at((parts.len() - FEWEST_PARTS) / 2);
        Self { allocated: parts[0], aligned: parts[1], offset: parts[2], sizes: sizes.into(), strides: strides.into() }
    }

    pub fn to_parts(&self) -> Values<'ir> {
        [self.allocated, self.aligned, self.offset].iter().chain(&self.sizes).chain(&self.strides).copied().collect()
    }
}

/// How many of the last dimensions of `ty`, whose parts are `memref`, leave no gaps.
pub fn contiguous_dimensions<'ir>(ty: Type<'ir>, memref: &MemRefType<'ir>) -> usize {
    if memref.element.memref(&memref.sizes) == ty {
        return memref.sizes.len();
    }
    let mut expected = Some(1i64);
    let dense = memref.sizes.iter().zip(&memref.strides).rev().take_while(|&(&size, &stride)| {
        let fits = size == Some(1) || (stride.is_some() && stride == expected);
        expected = expected.zip(size).and_then(|(inner, size)| inner.checked_mul(size));
        fits
    });
    dense.count()
}

impl<'ir> Translator<'_, 'ir> {
    pub(in crate::translate) fn descriptor(&self, memref: Value<'ir>) -> Descriptor<'ir> {
        Descriptor::from_parts(&self.values.borrow()[&memref])
    }

    pub(super) fn define_memref(&self, op: Op<'ir>, descriptor: Descriptor<'ir>) -> Result {
        self.bind(op.result(0), descriptor.to_parts())
    }

    pub(in crate::translate) fn fix_static_parts(&self, ty: &MemRefType<'ir>, parts: &mut [Value<'ir>]) {
        let numbers = [&ty.offset].into_iter().chain(&ty.sizes).chain(&ty.strides);
        for (part, number) in parts[2..].iter_mut().zip(numbers) {
            *part = number.map_or(*part, |number| self.index(number));
        }
    }

    /// A buffer with no gaps, whose last dimension is contiguous.
    pub(super) fn row_major(&self, allocated: Value<'ir>, aligned: Value<'ir>, sizes: Values<'ir>) -> Descriptor<'ir> {
        Descriptor {
            allocated,
            aligned,
            offset: self.index(0),
            strides: self.nested_strides(self.index(1), &sizes),
            sizes,
        }
    }

    /// The strides of dimensions that tile one whose stride is `innermost`.
    pub(super) fn nested_strides(&self, innermost: Value<'ir>, sizes: &[Value<'ir>]) -> Values<'ir> {
        let mut strides: Values<'ir> = smallvec![innermost; sizes.len()];
        for dimension in (1..sizes.len()).rev() {
            strides[dimension - 1] = self.mul(strides[dimension], sizes[dimension]);
        }
        strides
    }

    /// `numbers` as values, with the next of the source values `dynamic` for each that is [`DYNAMIC`].
    pub(in crate::translate) fn mixed(&self, numbers: &[i64], dynamic: &[Value<'ir>]) -> Values<'ir> {
        let mut dynamic = dynamic.iter();
        let value = |&number: &i64| {
            (number == DYNAMIC)
                .then(|| dynamic.next())
                .flatten()
                .map_or_else(|| self.index(number), |&given| self.one(given))
        };
        numbers.iter().map(value).collect()
    }

    pub(in crate::translate) fn subscripts(&self, indices: impl IntoIterator<Item = Value<'ir>>) -> Subscripts {
        indices.into_iter().map(|index| self.polynomial(self.one(index))).collect()
    }

    /// How many elements lie between the aligned pointer and the one at `subscripts`.
    pub(super) fn position(&self, buffer: &Descriptor<'ir>, subscripts: &[Polynomial]) -> Polynomial {
        let steps =
            subscripts.iter().zip(&buffer.strides).map(|(index, &stride)| index.times(&self.polynomial(stride)));
        steps.fold(self.polynomial(buffer.offset), |sum, step| sum.plus(&step))
    }

    pub(super) fn locate(&self, buffer: &Descriptor<'ir>, subscripts: &[Polynomial], element_size: u64) -> Value<'ir> {
        self.address(buffer.aligned, &self.position(buffer, subscripts).scaled(element_size as i64))
    }

    pub(in crate::translate) fn unchecked_element(
        &self,
        memref: Value<'ir>,
        subscripts: &[Polynomial],
    ) -> Result<Value<'ir>> {
        Ok(self.locate(&self.descriptor(memref), subscripts, self.layout(memref.ty().element())?.size))
    }

    /// Where the element is that `access` reads or writes.
    pub(in crate::translate) fn element(
        &self,
        access: Op<'ir>,
        memref: Value<'ir>,
        subscripts: &[Polynomial],
    ) -> Result<Place<'ir>> {
        self.check_bounds(memref, subscripts);
        Ok(Place { address: self.unchecked_element(memref, subscripts)?, scope: attribute(access, "skewer.scope")? })
    }

    pub(in crate::translate) fn check_bounds(&self, memref: Value<'ir>, subscripts: &[Polynomial]) {
        if self.unit.settings.check_bounds {
            for (dimension, (index, size)) in subscripts.iter().zip(self.descriptor(memref).sizes).enumerate() {
                let inside = self.icmp(IntPredicate::Ult, self.evaluate(index), size);
                let message = format!("index out of bounds in dimension {dimension} of {}", memref.ty());
                self.require(inside, skewer_ssa::TrapCode::OutOfBounds, &message);
            }
        }
    }

    /// The allocated and the aligned pointer of a memref, ranked or not.
    pub(super) fn pointers(&self, memref: Value<'ir>) -> (Value<'ir>, Value<'ir>) {
        let parts = self.parts(memref);
        if memref.ty().kind() == TypeKind::MemRef {
            return (parts[0], parts[1]);
        }
        let field = |offset| self.tentative(self.load(self.types.ptr, self.offset(parts[1], offset)));
        (field(0), field(8))
    }

    pub(in crate::translate) fn descriptor_size(&self, rank: Value<'ir>) -> Value<'ir> {
        self.add(self.mul(rank, self.index(16)), self.index(8 * FEWEST_PARTS as i64))
    }

    /// The rank of `memref` and the address of its descriptor. A `brief` one may be overwritten when this runs again.
    pub(super) fn unranked(&self, memref: Value<'ir>, brief: bool) -> Result<Values<'ir>> {
        let (layout, parts) = (self.layout(memref.ty())?, self.parts(memref));
        let Some(ranked) = &layout.memref else { return Ok(parts) };
        let address = if brief { self.slot(layout.size, 8) } else { self.alloca(self.index(layout.size as i64), 8) };
        self.store_parts(&layout, &parts, address)?;
        Ok(smallvec![self.index(ranked.sizes.len() as i64), address])
    }
}
