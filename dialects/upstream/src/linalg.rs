//! The `linalg` dialect.

use skewer_framework::{
    AffineMap, Attr, AttrValue, Block, Builder, Context, Op, Type, TypeKind, TypedOp, Value, Values,
};

pub use ops::*;

#[skewer_framework::views(name = "linalg")]
mod ops {
    use super::Iterators;

    /// A loop nest. The body takes an element of each operand, and yields one for each output.
    #[op]
    pub struct Generic<'ir> {
        pub inputs: Operands<'ir>,
        pub outputs: Operands<'ir>,
        pub indexing_maps: Vec<AffineMap<'ir>>,
        pub iterator_types: Iterators,
        pub results: Outputs<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends the body of a structured op.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// The counter of one loop of the structured op around it.
    #[op(name = "index")]
    pub struct Counter<'ir> {
        pub dim: i64,
        #[implied]
        pub out: Output<'ir, Index>,
    }

    /// Scales the exponentials along one dimension to a sum of 1.
    #[op]
    pub struct Softmax<'ir> {
        pub input: Operand<'ir>,
        pub output: Operand<'ir>,
        pub dimension: i64,
        pub results: Outputs<'ir>,
    }

    /// Cuts dimensions into tiles, which become the last dimensions.
    #[op]
    pub struct Pack<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub padding: Option<Operand<'ir>>,
        pub inner_tiles: Operands<'ir>,
        pub outer_dims_perm: Option<Vec<i64>>,
        pub inner_dims_pos: Vec<i64>,
        pub static_inner_tiles: Vec<i64>,
        #[like(into)]
        pub out: Output<'ir>,
    }

    /// Undoes a `pack`.
    #[op]
    pub struct Unpack<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub inner_tiles: Operands<'ir>,
        pub outer_dims_perm: Option<Vec<i64>>,
        pub inner_dims_pos: Vec<i64>,
        pub static_inner_tiles: Vec<i64>,
        #[like(into)]
        pub out: Output<'ir>,
    }
}

/// What one loop of a structured op does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IteratorType {
    /// Each iteration has its own elements of the outputs.
    Parallel,
    /// The iterations update the same elements.
    Reduction,
}

impl IteratorType {
    fn attr(self, context: Context<'_>) -> Option<Attr<'_>> {
        context.iterator_type_attr(self == Self::Reduction)
    }
}

/// What each loop of a [`Generic`] does, outermost first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Iterators(pub Vec<IteratorType>);

impl<'ir> AttrValue<'ir> for Iterators {
    const DESCRIPTION: &'static str = "a list of iterator types";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        let parallel = IteratorType::Parallel.attr(attr.context())?;
        let read = |item| if item == parallel { IteratorType::Parallel } else { IteratorType::Reduction };
        Some(Self(attr.as_array()?.into_iter().map(read).collect()))
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        Some(context.array_attr(&self.0.iter().map(|kind| kind.attr(context)).collect::<Option<Vec<_>>>()?))
    }
}

/// Any structured op: a [`Generic`], or one that has a name, such as `linalg.matmul`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Structured<'ir> {
    /// The op itself.
    pub op: Op<'ir>,
    /// The operands that it only reads.
    pub inputs: Values<'ir>,
    /// The operands that it updates. Each tensor among them has a result.
    pub outputs: Values<'ir>,
    /// For each operand, the map from the loops' counters to its subscripts.
    pub maps: Vec<AffineMap<'ir>>,
    /// Takes an element of each operand, and yields one for each output.
    pub body: Block<'ir>,
}

impl<'ir> TypedOp<'ir> for Structured<'ir> {
    fn has_name(name: &str) -> bool {
        name.strip_prefix("linalg.").is_some_and(|name| {
            !matches!(name, "yield" | "index" | "softmax" | "pack" | "unpack") && !name.starts_with("winograd")
        })
    }

    fn read(op: Op<'ir>) -> Option<Self> {
        let body = op.regions().next()?.entry()?;
        let inputs = op.operand_count().checked_sub(body.last()?.operand_count())?;
        let (outputs, maps) = (op.operands().skip(inputs).collect(), op.indexing_maps()?);
        Some(Self { op, inputs: op.operands().take(inputs).collect(), outputs, maps, body })
    }
}

/// Builds a tensor of type `ty`, each of whose elements `body` computes from an element of each input.
///
/// There is a loop for each dimension of `ty`. Each input comes with the loops that index it: `[1, 0]` reads a matrix
/// transposed, and a number has none. A dynamic size of `ty` is that of an input with the same loop. An error says which
/// type does not fit.
pub fn map<'ir>(
    builder: &mut Builder<'ir>,
    ty: Type<'ir>,
    inputs: &[(Value<'ir>, &[usize])],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Value<'ir>,
) -> Result<Value<'ir>, String> {
    let sizes = dynamic_sizes(builder, ty, inputs)?;
    let output = crate::tensor::empty(builder, &sizes, ty);
    Ok(update(builder, output, inputs, |builder, elements| body(builder, &elements[..inputs.len()])))
}

/// Like [`map`], where the inputs name further loops, after those of `ty`, which may also be the type of one number.
///
/// Each element begins as `start`. In each iteration `body` gets its value so far, and gives the next. For integers,
/// `start` must be a whole number.
pub fn reduce<'ir>(
    builder: &mut Builder<'ir>,
    ty: Type<'ir>,
    start: f64,
    inputs: &[(Value<'ir>, &[usize])],
    body: impl FnOnce(&mut Builder<'ir>, Value<'ir>, &[Value<'ir>]) -> Value<'ir>,
) -> Result<Value<'ir>, String> {
    let start = match ty.element() {
        element if element.is_float() => crate::arith::float(builder, element, start),
        element if element.is_int() && start.fract() == 0.0 => crate::arith::int(builder, element, start as i64),
        element => return Err(format!("a reduction of {element} cannot start at {start}")),
    };
    let whole = if ty.kind() == TypeKind::Tensor { ty } else { ty.tensor(&[]) };
    let sizes = dynamic_sizes(builder, whole, inputs)?;
    let output = crate::tensor::splat(builder, start, &sizes, whole);
    let count = inputs.len();
    let result =
        update(builder, output, inputs, |builder, elements| body(builder, elements[count], &elements[..count]));
    Ok(if whole == ty { result } else { crate::tensor::extract(builder, result, &[]) })
}

/// Checks the ranks too.
fn dynamic_sizes<'ir>(
    builder: &mut Builder<'ir>,
    ty: Type<'ir>,
    inputs: &[(Value<'ir>, &[usize])],
) -> Result<Values<'ir>, String> {
    for (input, loops) in inputs {
        let rank = input.ty().shape().map_or(0, |shape| shape.len());
        skewer_framework::require!(rank == loops.len(), "expected {} dimensions in {}", loops.len(), input.ty());
    }
    let shape = ty.shape().filter(|_| ty.kind() == TypeKind::Tensor);
    let mut sizes = Values::new();
    for (dimension, size) in shape.ok_or_else(|| format!("expected a ranked tensor, not {ty}"))?.into_iter().enumerate()
    {
        if size.is_none() {
            let source =
                inputs.iter().find_map(|(input, loops)| Some((*input, loops.iter().position(|&it| it == dimension)?)));
            let (input, place) = source.ok_or_else(|| format!("no input gives size {dimension} of {ty}"))?;
            let place = crate::arith::index(builder, place as i64);
            sizes.push(crate::tensor::dim(builder, input, place));
        }
    }
    Ok(sizes)
}

/// A [`nest`] whose first loops index `output`.
fn update<'ir>(
    builder: &mut Builder<'ir>,
    output: Value<'ir>,
    inputs: &[(Value<'ir>, &[usize])],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Value<'ir>,
) -> Value<'ir> {
    let (context, rank) = (builder.context(), output.ty().shape().map_or(0, |shape| shape.len()));
    let depth = inputs.iter().flat_map(|(_, loops)| *loops).map(|last| last + 1).fold(rank, usize::max);
    let inputs: Vec<_> =
        inputs.iter().map(|&(it, loops)| (it, context.projection_map(depth, loops.iter().copied()))).collect();
    let outputs = [(output, context.projection_map(depth, 0..rank))];
    nest(builder, &inputs, &outputs, |builder, elements| Values::from_slice(&[body(builder, elements)]))[0]
}

/// Builds a [`Generic`] whose loops are parallel if they index each output. `body` gets an element of each operand,
/// and gives one for each output.
pub fn nest<'ir>(
    builder: &mut Builder<'ir>,
    inputs: &[(Value<'ir>, AffineMap<'ir>)],
    outputs: &[(Value<'ir>, AffineMap<'ir>)],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Values<'ir>,
) -> Values<'ir> {
    let (operands, maps): (Values<'ir>, Vec<AffineMap<'ir>>) = inputs.iter().chain(outputs).copied().unzip();
    let kind = |place| {
        let indexes = |(_, map): &(_, AffineMap<'ir>)| map.results().any(|it| it.as_dimension() == Some(place));
        if outputs.iter().all(indexes) { IteratorType::Parallel } else { IteratorType::Reduction }
    };
    let iterators = Iterators((0..maps.first().map_or(0, |map| map.dimension_count())).map(kind).collect());
    let (inputs, outputs) = operands.split_at(inputs.len());
    let results: Vec<Type<'ir>> = outputs.iter().map(|it| it.ty()).filter(|ty| ty.kind() == TypeKind::Tensor).collect();
    let element = |operand: &Value<'ir>| match operand.ty().kind() {
        TypeKind::Tensor | TypeKind::MemRef => operand.ty().element(),
        _ => operand.ty(),
    };
    let nest = generic(builder, inputs, outputs, maps, iterators, &results);
    builder.build_block(nest.body, &operands.iter().map(element).collect::<Vec<_>>(), |builder, elements| {
        let values = body(builder, elements);
        yield_(builder, &values);
    });
    nest.results
}
