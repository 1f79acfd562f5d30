//! The ops that read or rearrange a memref's descriptor, and leave its elements alone.

use skewer_framework::{AffineExpr, Op, TypeKind, Value, Values};
use skewer_ssa::IntPredicate;
use skewer_upstream::{affine, builtin, memref};
use smallvec::smallvec;

use super::descriptor::{Descriptor, FEWEST_PARTS};
use crate::Result;
use crate::emit::Range;
use crate::polynomial::Polynomial;
use crate::translate::rules::rules;
use crate::translate::{Translator, unsupported};

fn is_ranked(memref: Value<'_>) -> bool {
    memref.ty().kind() == TypeKind::MemRef
}

rules!(|t, op| {
    memref::AssumeAlignment as it => t.define_all(op, &t.parts(it.source)),
    memref::DistinctObjects as it => t.define_all(op, &t.all(it.sources)),
    memref::MemorySpaceCast as it => t.define_all(op, &t.parts(it.source)),
    memref::Cast as it => t.cast_memref(op, it.source),
    memref::Dim as it => t.define(op, t.extent(it.memref, t.one(it.dimension))),
    memref::Rank as it => t.define(op, t.rank(it.memref)),
    memref::ExtractAlignedPointerAsIndex as it => t.define(op, t.as_integer(t.pointers(it.source).1)),
    memref::ExtractStridedMetadata as it => t.strided_metadata(it),
    memref::Reshape as it => t.reshape(op, it.source, it.shape),
    memref::Subview as it => t.define_memref(op, t.subview(it)?),
    memref::CollapseShape as it => t.define_memref(op, t.collapse(it)),
    memref::ExpandShape as it => t.define_memref(op, t.expand(it)),
    memref::ReinterpretCast as it => t.define_memref(op, t.with_new_layout(it)),
    memref::Transpose as it => t.define_memref(op, t.transposed(it)),
    memref::View as it => t.define_memref(op, t.view_of_bytes(it)),
});

impl<'ir> Translator<'_, 'ir> {
    fn rank(&self, memref: Value<'ir>) -> Value<'ir> {
        memref.ty().shape().map_or_else(|| self.one(memref), |shape| self.index(shape.len() as i64))
    }

    fn strided_metadata(&self, extract: memref::ExtractStridedMetadata<'ir>) -> Result {
        let parts = self.parts(extract.source);
        self.define_all(extract.op, &[&parts[..2], &[self.index(0)], &parts[2..]].concat())
    }

    fn expand(&self, expand: memref::ExpandShape<'ir>) -> Descriptor<'ir> {
        let whole = self.descriptor(expand.source);
        let sizes = self.mixed(&expand.static_output_shape, &expand.output_shape);
        let mut strides: Values<'ir> = smallvec![self.index(1); sizes.len()];
        for (group, &stride) in expand.reassociation.iter().zip(&whole.strides) {
            let span = group[0]..group[0] + group.len();
            strides[span.clone()].copy_from_slice(&self.nested_strides(stride, &sizes[span]));
        }
        Descriptor { sizes, strides, ..whole }
    }

    fn with_new_layout(&self, cast: memref::ReinterpretCast<'ir>) -> Descriptor<'ir> {
        let (allocated, aligned) = self.pointers(cast.source);
        let sizes = self.mixed(&cast.static_sizes, &cast.sizes);
        let strides = self.mixed(&cast.static_strides, &cast.strides);
        Descriptor { allocated, aligned, offset: self.mixed(&cast.static_offsets, &cast.offsets)[0], sizes, strides }
    }

    fn transposed(&self, transpose: memref::Transpose<'ir>) -> Descriptor<'ir> {
        let whole = self.descriptor(transpose.source);
        let order = transpose.permutation.results().filter_map(AffineExpr::as_dimension);
        let (sizes, strides) = order.map(|dimension| (whole.sizes[dimension], whole.strides[dimension])).unzip();
        Descriptor { sizes, strides, ..whole }
    }

    fn view_of_bytes(&self, view: memref::View<'ir>) -> Descriptor<'ir> {
        let bytes = self.descriptor(view.source);
        let start = self.ptr_add(bytes.aligned, self.add(bytes.offset, self.one(view.byte_shift)));
        self.row_major(bytes.allocated, start, self.sizes_of(view.out.ty(), &view.sizes))
    }

    fn cast_memref(&self, op: Op<'ir>, source: Value<'ir>) -> Result {
        let result = op.result(0);
        if !is_ranked(result) {
            // Only an op that gives an unranked memref, or a terminator, can keep the descriptor for longer.
            let keeps = |user: Op<'ir>| {
                user.is_terminator()
                    || user.is::<memref::Store>()
                    || user.is::<affine::Store>()
                    || user.results().any(|made| made.ty().kind() == TypeKind::UnrankedMemRef)
                    || user.is::<builtin::ConversionOfMany>()
            };
            return self.bind(result, self.unranked(source, !result.uses().iter().any(|user| keeps(user.op)))?);
        }
        if is_ranked(source) {
            return self.forward(op);
        }
        self.bind(result, self.load_parts(&*self.layout(result.ty())?, self.parts(source)[1])?)
    }

    /// The address of the word numbered `index` in the sizes and strides of the descriptor at `address`.
    fn layout_word(&self, address: Value<'ir>, index: Value<'ir>) -> Value<'ir> {
        self.address(address, &self.polynomial(index).plus(&Polynomial::constant(FEWEST_PARTS as i64)).scaled(8))
    }

    fn extent(&self, memref: Value<'ir>, dimension: Value<'ir>) -> Value<'ir> {
        if !is_ranked(memref) {
            return self.load(self.types.i64, self.layout_word(self.parts(memref)[1], dimension));
        }
        let sizes = self.descriptor(memref).sizes.into_iter().zip(0..);
        sizes.fold(self.index(0), |found, (size, place)| {
            self.select(self.icmp(IntPredicate::Eq, dimension, self.index(place)), size, found)
        })
    }

    fn subview(&self, subview: memref::Subview<'ir>) -> Result<Descriptor<'ir>> {
        let whole = self.descriptor(subview.source);
        let corner: Vec<Polynomial> = self
            .mixed(&subview.static_offsets, &subview.offsets)
            .into_iter()
            .map(|offset| self.polynomial(offset))
            .collect();
        let (sizes, steps) =
            (self.mixed(&subview.static_sizes, &subview.sizes), self.mixed(&subview.static_strides, &subview.strides));
        // A dimension of size 1 may be dropped. Which of several goes matters only to a stride that is never used,
        // so the result's dimensions are matched by size alone.
        let layout = self.layout(subview.out.ty())?;
        let wanted = layout.memref.as_ref().ok_or_else(|| unsupported(subview.op))?;
        let (mut kept_sizes, mut kept_strides) = (Values::new(), Values::new());
        for (dimension, &size) in subview.static_sizes.iter().enumerate() {
            if size != 1 || wanted.sizes.get(kept_sizes.len()) == Some(&Some(1)) {
                kept_sizes.push(sizes[dimension]);
                kept_strides.push(self.mul(whole.strides[dimension], steps[dimension]));
            }
        }
        Ok(Descriptor {
            offset: self.evaluate(&self.position(&whole, &corner)),
            sizes: kept_sizes,
            strides: kept_strides,
            ..whole
        })
    }

    /// A joined dimension has the stride of its innermost member that is longer than 1.
    fn collapse(&self, collapse: memref::CollapseShape<'ir>) -> Descriptor<'ir> {
        let whole = self.descriptor(collapse.source);
        let join = |group: Vec<usize>| {
            group[1..].iter().fold((whole.sizes[group[0]], whole.strides[group[0]]), |(size, stride), &inner| {
                let is_unit = self.icmp(IntPredicate::Eq, whole.sizes[inner], self.index(1));
                (self.mul(size, whole.sizes[inner]), self.select(is_unit, stride, whole.strides[inner]))
            })
        };
        let (sizes, strides) = collapse.reassociation.into_iter().map(join).unzip();
        Descriptor { sizes, strides, ..whole }
    }

    fn reshape(&self, op: Op<'ir>, source: Value<'ir>, shape: Value<'ir>) -> Result {
        let ((allocated, aligned), number) = (self.pointers(source), self.machine_type(shape.ty().element())?);
        let size = |dimension: Value<'ir>| {
            let given = self.load(number, self.unchecked_element(shape, &[self.polynomial(dimension)])?);
            Ok(self.resize(given, self.types.i64, true))
        };
        let offset = if is_ranked(source) {
            self.descriptor(source).offset
        } else {
            self.load(self.types.i64, self.offset(self.parts(source)[1], 16))
        };
        if let Some(extents) = op.result(0).ty().shape() {
            let sizes =
                (0..extents.len() as i64).map(|dimension| size(self.index(dimension))).collect::<Result<_>>()?;
            return self.define_memref(op, Descriptor { offset, ..self.row_major(allocated, aligned, sizes) });
        }
        let rank = self.descriptor(shape).sizes[0];
        let descriptor = self.alloca(self.descriptor_size(rank), 8);
        for (word, part) in (0..).zip([allocated, aligned, offset]) {
            self.store(part, self.offset(descriptor, 8 * word));
        }
        let from_one = Range { lower: self.index(1), ..self.up_to(self.add(rank, self.index(1))) };
        self.count(from_one, &[self.index(1)], |from_end, stride| {
            let dimension = self.sub(rank, from_end);
            let extent = size(dimension)?;
            self.store(extent, self.layout_word(descriptor, dimension));
            self.store(stride[0], self.layout_word(descriptor, self.add(rank, dimension)));
            Ok(smallvec![self.mul(stride[0], extent)])
        })?;
        self.define_all(op, &[rank, descriptor])
    }
}
