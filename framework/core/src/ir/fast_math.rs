//! The flags that loosen floating-point rules.

use super::{Attr, Context};
use crate::AttrValue;
use crate::ffi::mlir;

bitflags::bitflags! {
    /// What an op allows beyond IEEE arithmetic; stored as `#arith.fastmath<...>`, and absent when empty.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FastMath: u32 {
        /// Operations may be regrouped.
        const REASSOC = 1;
        /// No operand or result is a NaN.
        const NNAN = 2;
        /// No operand or result is infinite.
        const NINF = 4;
        /// The sign of a zero does not matter.
        const NSZ = 8;
        /// A division may become a multiplication by the reciprocal.
        const ARCP = 16;
        /// A multiplication and an addition may be fused.
        const CONTRACT = 32;
        /// Functions may be approximated.
        const AFN = 64;
    }
}

impl<'ir> AttrValue<'ir> for FastMath {
    const DESCRIPTION: &'static str = "fast-math flags";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        u32::try_from(mlir!(skewerFastMathBits(attr.raw))).ok().map(Self::from_bits_truncate)
    }

    fn to_attr(&self, context: Context<'ir>) -> Option<Attr<'ir>> {
        (!self.is_empty()).then(|| {
            context.load_dialect_of("arith");
            Attr::wrap(mlir!(skewerFastMathAttr(context.raw, self.bits())))
        })
    }

    fn absent() -> Option<Self> {
        Some(Self::empty())
    }
}
