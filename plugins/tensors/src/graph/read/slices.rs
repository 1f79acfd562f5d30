//! Slices that are taken, and slices that are put together: pads and concatenations.

use skewer_framework::{Type, Value};
use skewer_upstream::tensor;

use super::{Reader, tabulate};
use crate::graph::body::{Access, Kind};
use crate::graph::polynomial::Polynomial;
use crate::graph::stage::{Stage, counter};
use crate::graph::{Assembly, Origin};
use crate::size;

/// Steps of a slice beyond this are left to the buffers' own arithmetic.
const LONGEST_STEP: i64 = 1 << 16;

/// The dimensions of a slice with these static sizes that a tensor of type `part` keeps.
fn kept(sizes: &[i64], part: Type<'_>) -> Vec<usize> {
    let (shape, mut kept) = (size::shape(part), Vec::new());
    for (place, &size) in sizes.iter().enumerate() {
        if size != 1 || shape.get(kept.len()) == Some(&Some(1)) {
            kept.push(place);
        }
    }
    kept
}

/// A stage that fills the box of `sizes` at `offsets`.
fn piece<'ir>(offsets: &[Polynomial], sizes: &[Polynomial], kind: Kind<'ir>, ty: Type<'ir>) -> Stage<'ir> {
    let mut stage = tabulate(sizes, kind, ty);
    stage.target.subscripts.iter_mut().zip(offsets).for_each(|(subscript, offset)| *subscript = &*subscript + offset);
    stage
}

/// Stages that fill all of a tensor of `whole` but for a box: on both sides of it in each dimension, within the box's
/// range in the dimensions before that.
fn borders<'ir>(
    whole: &[Polynomial],
    starts: &[Polynomial],
    ends: &[Polynomial],
    fill: &Stage<'ir>,
) -> Vec<Stage<'ir>> {
    let (mut offsets, mut sizes) = (vec![Polynomial::default(); whole.len()], whole.to_vec());
    let mut stages = Vec::new();
    for place in 0..whole.len() {
        for (from, to) in [(&0.into(), &starts[place]), (&ends[place], &whole[place])] {
            (offsets[place], sizes[place]) = (from.clone(), to - from);
            if !sizes[place].is(0) {
                stages.push(piece(&offsets, &sizes, fill.body.nodes[fill.value].kind.clone(), fill.element()));
            }
        }
        (offsets[place], sizes[place]) = (starts[place].clone(), &ends[place] - &starts[place]);
    }
    stages
}

impl<'ir> Reader<'_, 'ir> {
    pub(super) fn extract_slice(&mut self, slice: &tensor::ExtractSlice<'ir>) -> Option<()> {
        let tensor = self.tensor(slice.source);
        let mut subscripts = self.extents(&size::mixed(&slice.static_offsets, &slice.offsets))?;
        let all_sizes = self.extents(&size::mixed(&slice.static_sizes, &slice.sizes))?;
        let mut sizes = Vec::new();
        for place in kept(&slice.static_sizes, slice.out.ty()) {
            let step = Some(slice.static_strides[place]).filter(|step| (-LONGEST_STEP..LONGEST_STEP).contains(step))?;
            subscripts[place] = &subscripts[place] + &(&counter(sizes.len()) * step);
            sizes.push(all_sizes[place].clone());
        }
        let stage = tabulate(&sizes, Kind::Load(Access { tensor, subscripts }), slice.out.ty().element());
        self.define(slice.out, sizes, Origin::Computed(stage))
    }

    /// Takes an insertion that replaces nothing that was computed: into a tensor that is undefined, that is one value
    /// throughout, or whose earlier pieces all end before this one starts.
    pub(super) fn insert_slice(&mut self, insert: &tensor::InsertSlice<'ir>) -> Option<()> {
        if insert.static_strides.iter().any(|&step| step != 1) {
            return None;
        }
        let (source, into) = (self.tensor(insert.source), self.tensor(insert.into));
        let offsets = self.extents(&size::mixed(&insert.static_offsets, &insert.offsets))?;
        let sizes = self.extents(&size::mixed(&insert.static_sizes, &insert.sizes))?;
        let ends: Vec<Polynomial> = offsets.iter().zip(&sizes).map(|(offset, size)| offset + size).collect();
        let subscripts = kept(&insert.static_sizes, insert.source.ty()).into_iter().map(counter).collect();
        let copy =
            piece(&offsets, &sizes, Kind::Load(Access { tensor: source, subscripts }), insert.out.ty().element());
        let whole = self.sizes_of(into);
        let fits = |(end, size): (&Polynomial, &Polynomial)| (size - end).known().is_none_or(|room| room >= 0);
        if sizes.iter().any(|size| size.known().is_some_and(|size| size < 1)) || !ends.iter().zip(&whole).all(fits) {
            return None;
        }
        let assembly = match &mut self.graph.tensors[into].origin {
            Origin::Undefined => Assembly { pieces: vec![copy], ends: ends.into_iter().map(Some).collect() },
            Origin::Computed(fill) if is_uniform(fill) => {
                let pieces = [vec![copy], borders(&whole, &offsets, &ends, fill)].concat();
                Assembly { pieces, ends: Vec::new() }
            }
            Origin::Assembled(earlier) if has_one_use(insert.into) && earlier.ends_before(&offsets) => {
                let mut assembly = std::mem::take(earlier);
                assembly.add(copy, ends);
                assembly
            }
            _ => return None,
        };
        self.define(insert.out, whole, Origin::Assembled(assembly))
    }
}

fn has_one_use(value: Value<'_>) -> bool {
    value.uses().len() == 1
}

fn is_uniform(stage: &Stage<'_>) -> bool {
    matches!(stage.body.nodes[stage.value].kind, Kind::Constant(_) | Kind::Scalar(_))
}

impl<'ir> Assembly<'ir> {
    fn ends_before(&self, offsets: &[Polynomial]) -> bool {
        self.ends.iter().zip(offsets).any(|(end, offset)| end.as_ref().is_some_and(|end| (offset - end).is_natural()))
    }

    fn add(&mut self, piece: Stage<'ir>, ends: Vec<Polynomial>) {
        self.pieces.push(piece);
        for (all, own) in self.ends.iter_mut().zip(ends) {
            *all = match all.take() {
                Some(earlier) if (&own - &earlier).is_natural() => Some(own),
                earlier => earlier.filter(|earlier| (earlier - &own).is_natural()),
            };
        }
    }
}
