//! The `arith` ops that are `ssa` ops under another name.

use skewer_upstream::arith::IntOp as Source;

use crate::IntOp;

impl IntOp {
    /// The operation that does what `source` does; `None` for the divisions that round up or down.
    pub fn from_arith(source: Source) -> Option<Self> {
        Some(match source {
            Source::AddI => Self::Add,
            Source::SubI => Self::Sub,
            Source::MulI => Self::Mul,
            Source::DivSI => Self::SDiv,
            Source::DivUI => Self::UDiv,
            Source::RemSI => Self::SRem,
            Source::RemUI => Self::URem,
            Source::AndI => Self::And,
            Source::OrI => Self::Or,
            Source::XOrI => Self::Xor,
            Source::ShLI => Self::Shl,
            Source::ShRSI => Self::AShr,
            Source::ShRUI => Self::LShr,
            Source::MinSI => Self::SMin,
            Source::MaxSI => Self::SMax,
            Source::MinUI => Self::UMin,
            Source::MaxUI => Self::UMax,
            Source::CeilDivSI | Source::CeilDivUI | Source::FloorDivSI => return None,
        })
    }
}
