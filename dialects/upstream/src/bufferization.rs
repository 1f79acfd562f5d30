//! The `bufferization` dialect.

use skewer_framework::{Builder, Type, TypeKind, Value, Values};

pub use ops::*;

#[skewer_framework::views(name = "bufferization")]
mod ops {
    /// A tensor in a new buffer: a copy, or undefined.
    #[op]
    pub struct AllocTensor<'ir> {
        pub sizes: Operands<'ir>,
        pub copy: Option<Operand<'ir>>,
        pub size_hint: Option<Operand<'ir>>,
        pub out: Output<'ir>,
    }

    /// Says that a tensor is no longer needed.
    #[op]
    pub struct DeallocTensor<'ir> {
        pub tensor: Operand<'ir>,
    }

    /// What a buffer holds, as a tensor.
    #[op]
    pub struct ToTensor<'ir> {
        pub buffer: Operand<'ir>,
        pub restrict: bool,
        pub writable: bool,
        pub out: Output<'ir>,
    }

    /// A buffer that holds a tensor.
    #[op]
    pub struct ToBuffer<'ir> {
        pub tensor: Operand<'ir>,
        pub read_only: bool,
        pub out: Output<'ir>,
    }

    /// Puts a tensor in the place of another, or in a buffer.
    #[op]
    pub struct MaterializeInDestination<'ir> {
        pub source: Operand<'ir>,
        pub into: Operand<'ir>,
        pub restrict: bool,
        pub writable: bool,
        pub out: Option<Output<'ir>>,
    }

    /// A new buffer with the same elements.
    #[op(name = "clone")]
    pub struct CloneBuffer<'ir> {
        pub source: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Frees each buffer whose condition holds, unless it is retained, and says which retained ones would have been.
    #[op]
    pub struct Dealloc<'ir> {
        pub buffers: Operands<'ir>,
        pub conditions: Operands<'ir>,
        pub retained: Operands<'ir>,
        pub owned: Outputs<'ir>,
    }
}

/// Computes tensors with code that works on buffers: the lowering of an op that has no form in `linalg`.
///
/// `body` gets `inputs`, with a buffer that it must only read for each tensor, and a new buffer to fill for each of
/// `outputs`. Those are tensors of the results' types, such as a `tensor.empty`, whose elements the buffers start with.
/// The bufferiser places the allocations, copies and frees.
pub fn on_buffers<'ir>(
    builder: &mut Builder<'ir>,
    inputs: &[Value<'ir>],
    outputs: &[Value<'ir>],
    body: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]),
) -> Values<'ir> {
    let buffer_type =
        |ty: Type<'ir>| ty.shape().map_or_else(|| ty.element().unranked_memref(), |shape| ty.element().memref(&shape));
    let mut expose = |value: Value<'ir>, read_only| match value.ty().kind() {
        TypeKind::Tensor => to_buffer(builder, value, read_only, buffer_type(value.ty())),
        _ => value,
    };
    let read: Values<'ir> = inputs.iter().map(|&input| expose(input, true)).collect();
    let written: Values<'ir> = outputs.iter().map(|&output| expose(output, false)).collect();
    body(builder, &read, &written);
    written.iter().zip(outputs).map(|(&buffer, output)| to_tensor(builder, buffer, true, true, output.ty())).collect()
}
