//! The ops that move elements, compute shapes, and hold state or regions.

pub use ops::*;

#[skewer_framework::views(name = "tosa")]
mod ops {

    /// A constant tensor.
    #[op]
    pub struct Const<'ir> {
        pub values: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// Joins tensors along one dimension.
    #[op]
    pub struct Concat<'ir> {
        pub inputs: Operands<'ir>,
        pub axis: I32,
        pub out: Output<'ir>,
    }

    /// Adds a border. `padding` has a pair for each dimension.
    #[op]
    pub struct Pad<'ir> {
        pub input: Operand<'ir>,
        pub padding: Operand<'ir>,
        pub value: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The same elements in another shape, of which one size may be -1.
    #[op]
    pub struct Reshape<'ir> {
        pub input: Operand<'ir>,
        pub shape: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Turns one dimension round.
    #[op]
    pub struct Reverse<'ir> {
        pub input: Operand<'ir>,
        pub axis: I32,
        pub out: Output<'ir>,
    }

    /// A part of a tensor. A size of -1 reaches to the end.
    #[op]
    pub struct Slice<'ir> {
        pub input: Operand<'ir>,
        pub start: Operand<'ir>,
        pub size: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Repeats a tensor along each dimension.
    #[op]
    pub struct Tile<'ir> {
        pub input: Operand<'ir>,
        pub multiples: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Reorders dimensions: `perms` lists where each of the result's comes from.
    #[op]
    pub struct Transpose<'ir> {
        pub input: Operand<'ir>,
        pub perms: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// For each batch, the rows that `indices` names.
    #[op]
    pub struct Gather<'ir> {
        pub values: Operand<'ir>,
        pub indices: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// For each batch, replaces the rows that `indices` names.
    #[op]
    pub struct Scatter<'ir> {
        pub into: Operand<'ir>,
        pub indices: Operand<'ir>,
        pub rows: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// A constant shape.
    #[op]
    pub struct ConstShape<'ir> {
        pub values: Attr<'ir>,
        pub out: Output<'ir>,
    }

    /// A shape that holds one size of a tensor.
    #[op]
    pub struct Dim<'ir> {
        pub input: Operand<'ir>,
        pub axis: I32,
        pub out: Output<'ir>,
    }

    /// The functions of shapes.
    #[keywords]
    pub enum ShapeOp {
        AddShape,
        ConcatShape,
        DivCeilShape,
        DivFloorShape,
        #[op(name = "exp2_shape")]
        Exp2Shape,
        #[op(name = "log2_ceil_shape")]
        Log2CeilShape,
        #[op(name = "log2_floor_shape")]
        Log2FloorShape,
        MaxShape,
        MinShape,
        ModShape,
        MulShape,
        SubShape,
    }

    /// Computes a shape from others.
    #[op]
    pub struct ShapeFunction<'ir> {
        #[mnemonic]
        pub kind: ShapeOp,
        pub inputs: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// A part of a shape.
    #[op]
    pub struct SliceShape<'ir> {
        pub input: Operand<'ir>,
        pub start: Operand<'ir>,
        pub size: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Runs one of two regions, which may take the inputs as arguments.
    #[op]
    pub struct CondIf<'ir> {
        pub condition: Operand<'ir>,
        pub inputs: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub then: Region<'ir>,
        pub otherwise: Region<'ir>,
    }

    /// Runs `body` while `condition` yields true.
    #[op]
    pub struct WhileLoop<'ir> {
        pub initial: Operands<'ir>,
        pub results: Outputs<'ir>,
        pub condition: Region<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends a region with its results.
    #[op]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// A tensor that lasts between calls.
    #[op]
    pub struct Variable<'ir> {
        pub sym_name: &'ir str,
        pub var_shape: Attr<'ir>,
        #[name = "type"]
        pub element: Type<'ir>,
        pub initial_value: Option<Attr<'ir>>,
    }

    /// What a variable holds now.
    #[op]
    pub struct VariableRead<'ir> {
        pub name: &'ir str,
        pub out: Output<'ir>,
    }

    /// Gives a variable a new value.
    #[op]
    pub struct VariableWrite<'ir> {
        pub name: &'ir str,
        pub value: Operand<'ir>,
    }
}
