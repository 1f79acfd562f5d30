//! Builds the `memref` ops that make, copy, view and free buffers.

use skewer_framework::{Builder, MemRefType, Type, TypeKind, Value, Values};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::memref::{self, AllocOp};

use crate::size::{self, Size, Sizes};
use crate::support::loop_nest;

/// A cache line.
pub const ALIGNMENT: Option<i64> = Some(64);

/// The row-major memref with the shape and element of `ty`.
pub fn plain_type(ty: Type<'_>) -> Type<'_> {
    ty.shape().map_or_else(|| ty.element().unranked_memref(), |shape| ty.element().memref(&shape))
}

/// Whether the type of `buffer` states no layout. A tensor in such a buffer fills all of its storage.
pub fn is_plain(buffer: Value<'_>) -> bool {
    buffer.ty() == plain_type(buffer.ty())
}

pub fn allocate<'ir>(b: &mut Builder<'ir>, ty: Type<'ir>, sizes: &[Size<'ir>]) -> Value<'ir> {
    let sizes = size::open(b, ty, sizes);
    memref::allocate(b, AllocOp::Alloc, &sizes, &[], ALIGNMENT, ty)
}

pub fn free<'ir>(b: &mut Builder<'ir>, buffers: &[Value<'ir>]) {
    for &buffer in buffers {
        memref::dealloc(b, buffer);
    }
}

pub fn fill<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>, sizes: &[Size<'ir>], value: Value<'ir>) {
    loop_nest(b, sizes, &[], |b, counters, _| {
        memref::store(b, value, buffer, counters);
        Values::new()
    });
}

/// A new row-major buffer with the elements of `buffer`, which has `sizes` if it has a rank.
pub fn duplicate<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>, sizes: &[Size<'ir>]) -> Value<'ir> {
    let copy = match buffer.ty().kind() {
        TypeKind::UnrankedMemRef => allocate_unranked(b, buffer),
        _ => allocate(b, plain_type(buffer.ty()), sizes),
    };
    memref::copy_all(b, buffer, copy);
    copy
}

/// A new row-major buffer with the shape of `like`.
fn allocate_unranked<'ir>(b: &mut Builder<'ir>, like: Value<'ir>) -> Value<'ir> {
    let rank = [Size::At(memref::rank(b, like))];
    let shape = allocate(b, b.context().index().memref(&[None]), &rank);
    let one = arith::index(b, 1);
    let count = loop_nest(b, &rank, &[one], |b, place, count| {
        let extent = memref::dim(b, like, place[0]);
        memref::store(b, extent, shape, place);
        Values::from_slice(&[arith::int_binary(b, IntOp::MulI, count[0], extent)])
    });
    let flat = allocate(b, like.ty().element().memref(&[None]), &[Size::At(count[0])]);
    let buffer = memref::reshape(b, flat, shape, plain_type(like.ty()));
    memref::dealloc(b, shape);
    buffer
}

pub fn cast<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if buffer.ty() == ty { buffer } else { memref::cast(b, buffer, ty) }
}

/// `ty` in the default memory space.
pub fn without_space(ty: Type<'_>) -> Type<'_> {
    ty.shape().map_or_else(|| plain_type(ty), |shape| ty.element().memref_in(&shape, ty.layout(), None))
}

pub fn cast_space<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if buffer.ty() == ty { buffer } else { memref::memory_space_cast(b, buffer, ty) }
}

/// Whether every buffer of type `from` has the layout that `to` states.
pub fn has_layout_of<'ir>(from: Type<'ir>, to: Type<'ir>) -> bool {
    let is_plain = |ty| ty == plain_type(ty);
    if from == to || is_plain(from) && is_plain(to) {
        return true;
    }
    let wanted = if to.shape().is_some() { to } else { plain_type(from) };
    let (Some(actual), Some(stated)) = (from.as_memref(), wanted.as_memref()) else { return false };
    // A plain type promises more than its strides say: that there are no gaps.
    let agrees = |(actual, stated): (&Option<i64>, &Option<i64>)| match stated {
        None => !is_plain(wanted),
        Some(_) => actual == stated,
    };
    actual.strides.iter().zip(&stated.strides).chain([(&actual.offset, &stated.offset)]).all(agrees)
}

pub fn strided(buffer: Value<'_>) -> MemRefType<'_> {
    buffer.ty().as_memref().expect("a ranked tensor lies in a strided buffer")
}

/// A part of a tensor, as an op states it.
pub struct Slice<'ir> {
    pub offsets: (Vec<i64>, Values<'ir>),
    pub sizes: (Vec<i64>, Values<'ir>),
    pub strides: (Vec<i64>, Values<'ir>),
}

/// Reads the [`Slice`] of any op that has one.
macro_rules! slice_of {
    ($op:expr) => {
        $crate::bufferize::buffers::Slice {
            offsets: ($op.static_offsets.clone(), $op.offsets.clone()),
            sizes: ($op.static_sizes.clone(), $op.sizes.clone()),
            strides: ($op.static_strides.clone(), $op.strides.clone()),
        }
    };
}
pub(super) use slice_of;

impl<'ir> Slice<'ir> {
    /// The dimensions that a tensor of type `part` keeps: it may drop those of size 1.
    fn kept(&self, part: Type<'ir>) -> Vec<usize> {
        let (shape, mut kept) = (size::shape(part), Vec::new());
        for (place, &size) in self.sizes.0.iter().enumerate() {
            if size != 1 || shape.get(kept.len()) == Some(&Some(1)) {
                kept.push(place);
            }
        }
        kept
    }

    /// The extents of the slice as a tensor of type `part`.
    pub fn sizes(&self, part: Type<'ir>) -> Sizes<'ir> {
        let sizes = size::mixed(&self.sizes.0, &self.sizes.1);
        self.kept(part).into_iter().map(|place| sizes[place]).collect()
    }

    /// The slice of `buffer`, with the shape of `part`.
    pub fn view(&self, b: &mut Builder<'ir>, buffer: Value<'ir>, part: Type<'ir>) -> Value<'ir> {
        let whole = strided(buffer);
        let times = |stride: Option<i64>, by: i64| match (stride, by) {
            (Some(0), _) | (_, 0) => Some(0),
            (_, i64::MIN) => None,
            _ => Some(stride?.wrapping_mul(by)),
        };
        let (kept, rank) = (self.kept(part), self.sizes.0.len());
        let stride = |place: usize| times(whole.strides[place], self.strides.0[place]);
        // Of two dimensions of size 1 with equal strides, the verifier takes the first to be the one that is dropped.
        let is_mistaken = |&place: &usize| {
            self.sizes.0[place] == 1 && (place..rank).any(|it| !kept.contains(&it) && stride(it) == stride(place))
        };
        if kept.iter().any(is_mistaken) {
            return self.view_in_two_steps(b, buffer, part);
        }
        let mut steps = whole.strides.iter().zip(&self.offsets.0).map(|(&stride, &offset)| times(stride, offset));
        let ty = MemRefType {
            element: whole.element,
            sizes: size::shape(part),
            strides: kept.into_iter().map(stride).collect(),
            offset: whole.offset.and_then(|start| steps.try_fold(start, |sum, step| Some(sum.wrapping_add(step?)))),
        };
        let Self { offsets, sizes, strides } = self;
        let (static_offsets, static_sizes, static_strides) = (offsets.0.clone(), sizes.0.clone(), strides.0.clone());
        memref::subview(
            b,
            buffer,
            &offsets.1,
            &sizes.1,
            &strides.1,
            static_offsets,
            static_sizes,
            static_strides,
            ty.to_type(),
        )
    }

    /// Takes the slice with all its dimensions, and then drops those that `part` lacks.
    fn view_in_two_steps(&self, b: &mut Builder<'ir>, buffer: Value<'ir>, part: Type<'ir>) -> Value<'ir> {
        let extents: Vec<_> = self.sizes.0.iter().map(|&size| (size != i64::MIN).then_some(size)).collect();
        let full = self.view(b, buffer, part.element().tensor(&extents));
        let (offset, strides) = layout(b, full);
        let strides: Sizes<'ir> = self.kept(part).into_iter().map(|place| strides[place]).collect();
        restride(b, full, part, offset, &self.sizes(part), &strides)
    }
}

/// The strides of dimensions of `sizes` that lie one within the next, the last with the stride `innermost`.
pub fn nested_strides<'ir>(b: &mut Builder<'ir>, innermost: Size<'ir>, sizes: &[Size<'ir>]) -> Sizes<'ir> {
    let mut strides = Sizes::from_elem(innermost, sizes.len());
    for place in (1..sizes.len()).rev() {
        strides[place - 1] = strides[place].times(b, sizes[place]);
    }
    strides
}

/// The memory of `buffer` with another layout, as a memref of type `ty`.
pub fn reinterpret<'ir>(
    b: &mut Builder<'ir>,
    buffer: Value<'ir>,
    ty: Type<'ir>,
    offset: Size<'ir>,
    sizes: &[Size<'ir>],
    strides: &[Size<'ir>],
) -> Value<'ir> {
    let stated = ty.as_memref().expect("the type is strided");
    let (static_offsets, offsets) = size::split(&size::as_stated(b, &[stated.offset], &[offset]));
    let (static_sizes, sizes) = size::split(&size::as_stated(b, &stated.sizes, sizes));
    let (static_strides, strides) = size::split(&size::as_stated(b, &stated.strides, strides));
    memref::reinterpret_cast(b, buffer, &offsets, &sizes, &strides, static_offsets, static_sizes, static_strides, ty)
}

/// Like [`reinterpret`], as a memref with the shape of the tensor type `like`, and what is known of the layout.
pub fn restride<'ir>(
    b: &mut Builder<'ir>,
    buffer: Value<'ir>,
    like: Type<'ir>,
    offset: Size<'ir>,
    sizes: &[Size<'ir>],
    strides: &[Size<'ir>],
) -> Value<'ir> {
    let ty = MemRefType {
        element: like.element(),
        sizes: size::shape(like),
        strides: strides.iter().map(|stride| stride.known()).collect(),
        offset: offset.known(),
    };
    reinterpret(b, buffer, ty.to_type(), offset, sizes, strides)
}

/// The offset and the strides of a ranked buffer.
pub fn layout<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>) -> (Size<'ir>, Sizes<'ir>) {
    let (stated, index) = (strided(buffer), b.context().index());
    let rank = stated.sizes.len();
    let parts = memref::extract_strided_metadata(b, buffer, stated.element.memref(&[]), index, &vec![index; 2 * rank]);
    let pick = |stated: Option<i64>, value| stated.map_or(Size::At(value), Size::Known);
    let strides = stated.strides.iter().zip(&parts.layout[rank..]).map(|(&stride, &value)| pick(stride, value));
    (pick(stated.offset, parts.offset), strides.collect())
}
