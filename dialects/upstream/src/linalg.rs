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
