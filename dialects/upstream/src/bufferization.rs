//! The `bufferization` dialect.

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
