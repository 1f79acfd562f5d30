//! What an op of any dialect does to memory.

use super::{Op, Value};
use crate::ffi::{Sink, mlir};

/// A thing that can be done to memory.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// It is read.
    Read,
    /// It is written.
    Write,
    /// It is made.
    Allocate,
    /// It is given up.
    Free,
}

/// One thing that an op does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect<'ir> {
    /// What it does.
    pub kind: EffectKind,
    /// The buffer or pointer that it does it to; `None` for any memory at all.
    pub value: Option<Value<'ir>>,
}

impl<'ir> Op<'ir> {
    /// All that the op, with those in it, does to memory; `None` if it may do anything.
    pub fn effects(self) -> Option<Vec<Effect<'ir>>> {
        self.assert_readable();
        let (effects, is_known) = Sink::collect(|effects| mlir!(skewerEffects(self.raw, effects)));
        is_known.then(|| effects.iter().map(|raw| Effect { kind: raw.kind, value: Value::maybe(raw.value) }).collect())
    }
}

impl Value<'_> {
    /// The buffer whose memory this one shows, if its op is a view: upstream's `ViewLikeOpInterface`.
    pub fn view_source(self) -> Option<Self> {
        self.defining_op()?.assert_readable();
        Self::maybe(mlir!(skewerViewSource(self.raw)))
    }
}
