//! Slices and reshapes, which share the buffer of their source.

use std::ops::RangeInclusive;

use skewer_framework::{MemRefType, Op, Type, Value};
use skewer_upstream::{memref, scf, tensor};

use super::buffers::{self, Slice, slice_of};
use super::storage::{LASTING, Ownership};
use super::tensor::{Contents, Tensor};
use super::{Walk, unsupported};
use crate::Result;
use crate::size::{self, Size, Sizes};

/// How far back two computations of an offset are compared.
const COMPARED_DEPTH: usize = 4;

impl<'ir> Walk<'_, 'ir> {
    /// The op that replaces the very slice that `cut` takes, if that is the last use of its source, and the positions
    /// at which no other use is left.
    pub(super) fn replacement_of(&self, cut: &tensor::ExtractSlice<'ir>) -> Option<(Op<'ir>, RangeInclusive<usize>)> {
        let (last, open) = self.liveness.final_use(cut.op.block()?, cut.source)?;
        let slice = slice_of!(cut);
        let replaces = |source: Value<'ir>, into, other: Slice<'ir>| {
            into == cut.source && source != into && source.ty() == cut.out.ty() && are_same(&slice, &other)
        };
        let insert = if last.is::<scf::InParallel>() {
            let inserts: Vec<tensor::ParallelInsertSlice<'ir>> = last.find_all();
            let is_read = inserts.iter().any(|it| it.source == cut.source);
            inserts.iter().find(|it| !is_read && replaces(it.source, it.into, slice_of!(it)))?.op
        } else {
            last.cast::<tensor::InsertSlice>().filter(|it| replaces(it.source, it.into, slice_of!(it)))?.op
        };
        Some((insert, open))
    }

    pub(super) fn extract_slice(&mut self, cut: &tensor::ExtractSlice<'ir>) {
        let (slice, ty, replacement) = (slice_of!(cut), cut.out.ty(), self.replacement_of(cut));
        let (mut source, sizes) = (self.tensor(cut.source), slice.sizes(ty));
        let is_local = cut.source.block() == cut.op.block();
        if source.storage().is_none() && replacement.is_some() && is_local {
            // The insertion will need a buffer anyway, and the slice can then be computed in it.
            source = self.copy(&source);
            self.define(cut.source, source.clone());
        }
        let Some(mut storage) = source.storage() else {
            return self.define_lazily(cut.out, Tensor { ty, sizes, contents: source.contents });
        };
        let view = slice.view(self.b, source.memref(), ty);
        if let Some((insert, open)) = replacement.filter(|_| storage != LASTING) {
            self.windows.insert(insert, view);
            storage = self.storages.add(Ownership::Window(open), &[storage]);
        }
        self.define(cut.out, Tensor::stored(ty, sizes, view, storage));
    }

    pub(super) fn insert_slice(&mut self, insert: &tensor::InsertSlice<'ir>) {
        let (source, into) = (self.tensor(insert.source), self.tensor(insert.into));
        let is_in_place = source.buffer().is_some_and(|view| self.windows.get(&insert.op) == Some(&view));
        if is_in_place || source.contents == Contents::Undefined {
            return self.define_lazily(insert.out, into);
        }
        // It is cheaper to copy the slice out of the way than to copy all around it.
        let source = self.apart_from(source, into.storage().filter(|&it| it != LASTING).as_slice());
        let result = self.updatable(into);
        let target = slice_of!(insert).view(self.b, result.memref(), source.ty);
        self.store(&source, target);
        self.define(insert.out, result);
    }

    pub(super) fn cast(&mut self, cast: tensor::Cast<'ir>) {
        let (mut source, ty) = (self.tensor(cast.source), cast.out.ty());
        if ty.shape().is_none() {
            source = self.whole(source);
        }
        let sizes = refined(ty, &source.sizes);
        let Some(storage) = source.storage() else {
            return self.define_lazily(cast.out, Tensor { ty, sizes, contents: source.contents });
        };
        let view_type = match source.is_whole() {
            true => buffers::plain_type(ty),
            false => MemRefType { sizes: size::shape(ty), ..buffers::strided(source.memref()) }.to_type(),
        };
        let view = buffers::cast(self.b, source.memref(), view_type);
        let sizes = if source.ty.shape().is_some() { sizes } else { size::measure(self.b, view) };
        self.define(cast.out, Tensor::stored(ty, sizes, view, storage));
    }

    pub(super) fn expand_shape(&mut self, expand: &tensor::ExpandShape<'ir>) -> Result {
        let source = self.ranked(expand.op, expand.source, expand.out)?;
        let sizes = refined(expand.out.ty(), &size::mixed(&expand.static_output_shape, &expand.output_shape));
        let Some(buffer) = source.buffer().filter(|_| !source.is_whole()) else {
            self.reshape_whole(source, expand.out, sizes);
            return Ok(());
        };
        let (offset, outer) = buffers::layout(self.b, buffer);
        let mut strides = Sizes::new();
        for (group, stride) in expand.reassociation.iter().zip(outer) {
            strides.extend(buffers::nested_strides(self.b, stride, &sizes[strides.len()..][..group.len()]));
        }
        strides.resize(sizes.len(), Size::Known(1));
        let view = buffers::restride(self.b, source.memref(), expand.out.ty(), offset, &sizes, &strides);
        self.define_view(expand.out, &source, sizes, view);
        Ok(())
    }

    pub(super) fn collapse_shape(&mut self, collapse: &tensor::CollapseShape<'ir>) -> Result {
        let source = self.ranked(collapse.op, collapse.source, collapse.out)?;
        let groups = &collapse.reassociation;
        let mut product =
            |group: &Vec<usize>| group.iter().fold(Size::Known(1), |all, &it| all.times(self.b, source.sizes[it]));
        let sizes = refined(collapse.out.ty(), &groups.iter().map(&mut product).collect::<Sizes<'ir>>());
        let strided = source.buffer().filter(|_| !source.is_whole()).map(buffers::strided);
        let innermost: Option<Vec<usize>> =
            strided.and_then(|ty| groups.iter().map(|it| innermost_of_run(&ty, it)).collect());
        match innermost {
            Some(innermost) => {
                let (offset, strides) = buffers::layout(self.b, source.memref());
                let strides: Sizes<'ir> = innermost.into_iter().map(|place| strides[place]).collect();
                let view = buffers::restride(self.b, source.memref(), collapse.out.ty(), offset, &sizes, &strides);
                self.define_view(collapse.out, &source, sizes, view);
            }
            None => self.reshape_whole(source, collapse.out, sizes),
        }
        Ok(())
    }

    pub(super) fn reshape(&mut self, reshape: tensor::Reshape<'ir>) {
        let (source, shape, ty) = (self.tensor(reshape.source), self.tensor(reshape.shape), reshape.out.ty());
        let Some(extents) = ty.shape() else {
            let (source, shape) = (self.whole(source), self.whole(shape));
            let view = memref::reshape(self.b, source.memref(), shape.memref(), buffers::plain_type(ty));
            return self.define_view(reshape.out, &source, Sizes::new(), view);
        };
        let mut sizes = Sizes::new();
        for (extent, place) in extents.into_iter().zip(0..) {
            sizes.push(extent.map(Size::Known).unwrap_or_else(|| {
                let place = Size::Known(place).value(self.b);
                let extent = self.element(shape.clone(), &[place]);
                Size::At(size::as_index(self.b, extent))
            }));
        }
        self.reshape_whole(source, reshape.out, sizes);
    }

    fn ranked(&self, op: Op<'ir>, source: Value<'ir>, result: Value<'ir>) -> Result<Tensor<'ir>> {
        let is_ranked = source.ty().shape().is_some() && result.ty().shape().is_some();
        if is_ranked { Ok(self.tensor(source)) } else { Err(unsupported(op)) }
    }

    /// Defines `result` as the elements of `source` in row-major order.
    fn reshape_whole(&mut self, source: Tensor<'ir>, result: Value<'ir>, sizes: Sizes<'ir>) {
        if source.storage().is_none() {
            return self.define_lazily(result, Tensor { ty: result.ty(), sizes, contents: source.contents });
        }
        let (source, ty) = (self.whole(source), buffers::plain_type(result.ty()));
        let strides = buffers::nested_strides(self.b, Size::Known(1), &sizes);
        // Each view is made of the buffer itself, so that no chain of them grows.
        let earlier = source.memref().producer::<memref::ReinterpretCast>().map(|it| it.source);
        let buffer =
            earlier.filter(|&it| it.ty().shape().is_some() && buffers::is_plain(it)).unwrap_or(source.memref());
        let view = match buffer.ty() == ty
            && sizes.iter().all(|size| size.known().is_some())
            && ty.shape().is_some_and(|it| !it.contains(&None))
        {
            true => buffer,
            false => buffers::reinterpret(self.b, buffer, ty, Size::Known(0), &sizes, &strides),
        };
        self.define_view(result, &source, sizes, view);
    }

    fn define_view(&mut self, result: Value<'ir>, source: &Tensor<'ir>, sizes: Sizes<'ir>, view: Value<'ir>) {
        let storage = source.storage().expect("the source is in memory");
        self.define(result, Tensor::stored(result.ty(), sizes, view, storage));
    }
}

/// `sizes`, with what `ty` states of them.
fn refined<'ir>(ty: Type<'ir>, sizes: &[Size<'ir>]) -> Sizes<'ir> {
    size::shape(ty).into_iter().zip(sizes).map(|(stated, &size)| stated.map_or(size, Size::Known)).collect()
}

/// The dimension whose stride the dimensions of `group` have as one, if they are known to have no gaps between them.
fn innermost_of_run(ty: &MemRefType<'_>, group: &[usize]) -> Option<usize> {
    let long: Vec<usize> = group.iter().copied().filter(|&place| ty.sizes[place] != Some(1)).collect();
    for pair in long.windows(2) {
        if ty.strides[pair[0]]? != ty.strides[pair[1]]?.checked_mul(ty.sizes[pair[1]]?)? {
            return None;
        }
    }
    long.last().or(group.last()).copied()
}

fn are_same<'ir>(first: &Slice<'ir>, second: &Slice<'ir>) -> bool {
    let pairs = [(&first.offsets, &second.offsets), (&first.sizes, &second.sizes), (&first.strides, &second.strides)];
    pairs.into_iter().all(|(first, second)| {
        size::mixed(&first.0, &first.1).into_iter().zip(size::mixed(&second.0, &second.1)).all(|pair| match pair {
            (Size::At(first), Size::At(second)) => are_equal(first, second, COMPARED_DEPTH),
            (first, second) => first == second,
        })
    })
}

/// Whether two numbers are computed in the same way from the same values.
fn are_equal<'ir>(first: Value<'ir>, second: Value<'ir>, depth: usize) -> bool {
    if first == second {
        return true;
    }
    let (Some(one), Some(other), true) = (first.defining_op(), second.defining_op(), depth > 0) else { return false };
    // An op that has been rewritten is in no block, and has no operands to compare.
    let is_arithmetic = |op: Op<'ir>| {
        op.block().is_some()
            && (matches!(op.dialect(), "arith" | "index") || op.is::<skewer_upstream::affine::Evaluate>())
    };
    is_arithmetic(one)
        && is_arithmetic(other)
        && (one.name(), one.operand_count(), one.attrs()) == (other.name(), other.operand_count(), other.attrs())
        && (first.index(), first.ty()) == (second.index(), second.ty())
        && one.operands().zip(other.operands()).all(|(first, second)| are_equal(first, second, depth - 1))
}
