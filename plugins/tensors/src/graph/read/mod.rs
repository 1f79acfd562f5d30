//! Reads the ops of a block into a graph. An op that does not fit stays, and its results come from outside the graph.

mod sizes;
mod slices;
mod structured;

use skewer_framework::{Block, Builder, Op, Type, TypeKind, Value, match_op};
use skewer_upstream::{arith, linalg, tensor};

pub use self::sizes::Sizes;
use super::body::{Access, Body, Kind, Node};
use super::emit::Indices;
use super::polynomial::Polynomial;
use super::stage::{Loop, Role, Stage, counter};
use super::{Graph, Origin, Settings, Tensor};
use crate::size::{self, Size};
use crate::support::is_tensor;

/// The graph takes no tensor with more elements or dimensions.
const MOST_ELEMENTS: f64 = (1u64 << 40) as f64;
const HIGHEST_RANK: usize = 12;

struct Reader<'a, 'ir> {
    graph: Graph<'ir>,
    b: &'a mut Builder<'ir>,
    settings: &'a Settings,
    /// The place of the op being read.
    time: usize,
}

pub fn read<'ir>(block: Block<'ir>, b: &mut Builder<'ir>, settings: &Settings) -> Graph<'ir> {
    let mut reader = Reader { graph: Graph { ops: block.ops().collect(), ..Graph::default() }, b, settings, time: 0 };
    for time in 0..reader.graph.ops.len() {
        let op = reader.graph.ops[time];
        reader.time = time;
        reader.b.before(op);
        if !op.operands().chain(op.results()).any(is_tensor) {
            reader.graph.sizes.visit(op, time);
        } else if reader.take(op).is_some() {
            reader.graph.taken.insert(op);
        }
    }
    reader.graph
}

/// Whether vectors of it can be computed with.
fn is_number(ty: Type<'_>) -> bool {
    let context = ty.context();
    matches!(ty.kind(), TypeKind::F16 | TypeKind::BF16 | TypeKind::F32 | TypeKind::F64)
        || ty == context.index()
        || [1, 8, 16, 32, 64].into_iter().any(|bits| ty == context.int(bits))
}

fn fits(ty: Type<'_>) -> bool {
    let has_room = |shape: &[Option<i64>]| {
        let count: f64 = shape.iter().flatten().map(|&extent| extent as f64).product();
        shape.len() <= HIGHEST_RANK && (1.0..MOST_ELEMENTS).contains(&count)
    };
    ty.kind() == TypeKind::Tensor
        && ty.encoding().is_none()
        && is_number(ty.element())
        && ty.shape().is_some_and(|shape| has_room(&shape))
}

/// A stage with a loop for each of `sizes`, whose element is one node.
fn tabulate<'ir>(sizes: &[Polynomial], kind: Kind<'ir>, ty: Type<'ir>) -> Stage<'ir> {
    let mut body = Body::default();
    let value = body.add(Node { kind, ty });
    let loops = sizes.iter().map(|extent| Loop { extent: extent.clone(), role: Role::Parallel }).collect();
    Stage { loops, body, value, target: Access { tensor: 0, subscripts: (0..sizes.len()).map(counter).collect() } }
}

impl<'ir> Reader<'_, 'ir> {
    fn take(&mut self, op: Op<'ir>) -> Option<()> {
        if !op.operands().chain(op.results()).filter(|&value| is_tensor(value)).all(|value| fits(value.ty())) {
            return None;
        }
        match_op!(op {
            linalg::Structured as it => self.structured(&it),
            tensor::Empty as it => {
                let sizes = self.extents(&size::of_type(it.out.ty(), &it.sizes))?;
                self.define(it.out, sizes, Origin::Undefined)
            },
            tensor::Splat as it => {
                let sizes = self.extents(&size::of_type(it.out.ty(), &it.sizes))?;
                let stage = tabulate(&sizes, self.scalar(it.value), it.value.ty());
                self.define(it.out, sizes, Origin::Computed(stage))
            },
            tensor::Dim as it => self.dim(it),
            tensor::Cast as it => self.cast(it),
            tensor::ExpandShape as it => {
                let sizes = self.extents(&size::mixed(&it.static_output_shape, &it.output_shape))?;
                self.reshape(it.source, it.out, sizes)
            },
            tensor::CollapseShape as it => {
                let source = self.tensor(it.source);
                let parts = self.sizes_of(source);
                let sizes = it.reassociation.iter().map(|group| group.iter().map(|&it| &parts[it]).product()).collect();
                self.reshape(it.source, it.out, sizes)
            },
            tensor::Reshape as it => {
                let extents = it.shape.producer::<tensor::FromElements>()?.elements;
                let is_word = extents.iter().all(|extent| extent.ty().bits().is_none_or(|bits| bits == 64));
                let sizes = is_word.then(|| extents.iter().map(|&extent| self.graph.sizes.extent(extent)).collect())?;
                self.reshape(it.source, it.out, sizes)
            },
            tensor::ExtractSlice as it => self.extract_slice(&it),
            tensor::InsertSlice as it => self.insert_slice(&it),
            else => None,
        })
    }

    fn extents(&mut self, sizes: &[Size<'ir>]) -> Option<Vec<Polynomial>> {
        let mut extent = |size: &Size<'ir>| match *size {
            Size::Known(number) => (number >= 0).then(|| number.into()),
            Size::At(value) => Some(self.graph.sizes.extent(value)),
        };
        sizes.iter().map(|size| extent(size).filter(sizes::is_modest)).collect()
    }

    fn scalar(&mut self, value: Value<'ir>) -> Kind<'ir> {
        match (value.producer::<arith::Constant>(), self.graph.sizes.get(value)) {
            (_, Some(index)) if value.ty() == self.b.context().index() => Kind::Index(index),
            (Some(constant), _) => Kind::Constant(constant.value),
            _ => Kind::Scalar(self.graph.sizes.scalar(value)),
        }
    }

    fn sizes_of(&self, tensor: usize) -> Vec<Polynomial> {
        self.graph.sizes_at(tensor, self.time)
    }

    /// The number of a tensor that fits, which is new if it comes from outside.
    fn tensor(&mut self, value: Value<'ir>) -> usize {
        if let Some(&id) = self.graph.ids.get(&value) {
            return id;
        }
        let extent = |size| match size {
            Size::Known(number) => number.into(),
            Size::At(value) => self.graph.sizes.extent(value),
        };
        let sizes: Vec<Polynomial> = size::measure(self.b, value).into_iter().map(extent).collect();
        let constant = value.producer::<arith::Constant>().map(|it| it.value);
        let origin = match constant.and_then(|it| it.as_splat()) {
            Some(element) => Origin::Computed(tabulate(&sizes, Kind::Constant(element), value.ty().element())),
            None => Origin::Outside,
        };
        let tensor = Tensor { constant, is_destination: constant.is_none(), ..Tensor::new(value, sizes, origin) };
        self.add(tensor)
    }

    fn add(&mut self, tensor: Tensor<'ir>) -> usize {
        self.graph.sizes.note_tensor(&tensor.sizes);
        self.graph.ids.insert(tensor.value, self.graph.tensors.len());
        self.graph.tensors.push(tensor);
        self.graph.tensors.len() - 1
    }

    /// Says what a result of the op is. What its type states of its extents counts for more than `sizes`.
    fn define(&mut self, value: Value<'ir>, mut sizes: Vec<Polynomial>, origin: Origin<'ir>) -> Option<()> {
        for (size, stated) in sizes.iter_mut().zip(size::shape(value.ty())) {
            *size = stated.map_or(size.clone(), Polynomial::from);
        }
        let numbers = sizes.iter().map(|size| size.terms().map(|term| term.1.unsigned_abs() as f64).sum::<f64>());
        let is_empty = sizes.iter().any(|size| size.known().is_some_and(|number| number < 1));
        let terms: usize = sizes.iter().map(|size| size.terms().len()).product();
        if is_empty || numbers.product::<f64>() >= MOST_ELEMENTS || terms > 64 {
            return None;
        }
        let op = value.defining_op()?;
        let source = op.operands().next().and_then(|it| self.graph.ids.get(&it)).map(|&it| &self.graph.tensors[it]);
        let is_view = op.dialect() == "tensor" && !op.is::<tensor::InsertSlice>();
        let is_destination = is_view && source.is_some_and(|it| it.is_destination);
        self.add(Tensor { time: Some(self.time), is_destination, ..Tensor::new(value, sizes, origin) });
        Some(())
    }

    /// Answers from the extents, so that the tensor need not exist.
    fn dim(&mut self, dim: tensor::Dim<'ir>) -> Option<()> {
        let (tensor, place) = (self.tensor(dim.tensor), Size::of(dim.dimension).known()?);
        let extent = self.sizes_of(tensor).into_iter().nth(usize::try_from(place).ok()?)?;
        let value = Indices::evaluate_with(self.b, &extent, |symbol| self.graph.sizes.value(symbol));
        self.b.replace_uses(dim.size, value);
        self.graph.sizes.set(value, extent);
        Some(())
    }

    fn cast(&mut self, cast: tensor::Cast<'ir>) -> Option<()> {
        let tensor = self.tensor(cast.source);
        let sizes = self.sizes_of(tensor);
        let access = Access { tensor, subscripts: (0..sizes.len()).map(counter).collect() };
        let stage = tabulate(&sizes, Kind::Load(access), cast.out.ty().element());
        self.define(cast.out, sizes, Origin::Computed(stage))
    }

    fn reshape(&mut self, source: Value<'ir>, result: Value<'ir>, sizes: Vec<Polynomial>) -> Option<()> {
        let source = self.tensor(source);
        let origin = match self.graph.tensors[source].origin {
            Origin::Undefined => Origin::Undefined,
            Origin::Reshaped(first) => Origin::Reshaped(first),
            _ => Origin::Reshaped(source),
        };
        self.define(result, sizes, origin)
    }
}
