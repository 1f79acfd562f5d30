//! What an op's name says about how to read it.

use skewer_framework::TypedOp;
use skewer_omp::omp;
use skewer_ssa::{self as ssa, IntOp};
use skewer_upstream::affine::{self, EvaluateOp};
use skewer_upstream::{arith, cf, func, llvm, math, memref, scf, vector};

use super::Arithmetic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Literal,
    Binary(Arithmetic),
    Compare,
    Select,
    Resize {
        signed: bool,
    },
    Affine(EvaluateOp),
    Part(Access),
    /// Its folder has nothing to say until an operand is constant.
    Numeric,
    /// As `Numeric`, but the folder calls this process's math library.
    Libm,
    /// Its folder is not asked, as it gives poison, or another value than the compiled code.
    Unfoldable,
    /// It names no function, and there is nothing to learn of it.
    Plain,
    Call,
    /// Has the OpenMP runtime call an outlined function.
    Launch,
    Return,
    Yield,
    Condition,
    /// A terminator after which nothing runs.
    Stop,
    Jump,
    Branch,
    Switch,
    If,
    AffineIf,
    IndexSwitch,
    For,
    AffineFor,
    While,
    ExecuteRegion,
    /// A nest whose first operands are its lower bounds, upper bounds and steps.
    Parallel,
    /// An op of a plugin's, or of upstream's that is known only by its traits.
    Other,
}

/// The ops that take vectors and aggregates apart, or put them together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    VectorExtract,
    VectorInsert,
    /// The operands are the vector and the lane's number.
    ExtractLane,
    /// The operand at `whole` is the vector, the other of the first two is the lane, and the third is its number.
    InsertLane {
        whole: usize,
    },
    FromLanes,
    /// The attribute with this name lists the lanes.
    Shuffle(&'static str),
    ExtractValue,
    InsertValue,
    Field(i64),
    FromFields,
}

macro_rules! by_view {
    ($name:ident { $($($view:path)|+ => $class:expr,)* }) => {
        $(if $(<$view as TypedOp<'_>>::has_name($name))||+ {
            return $class;
        })*
    };
}

impl Class {
    pub fn of(name: &str) -> Self {
        by_view!(name {
            arith::Constant | ssa::Constant => Self::Literal,
            arith::Cmpi | ssa::Icmp => Self::Compare,
            arith::Select | ssa::Select => Self::Select,
            vector::Extract => Self::Part(Access::VectorExtract),
            vector::Insert => Self::Part(Access::VectorInsert),
            vector::FromElements => Self::Part(Access::FromLanes),
            vector::Shuffle => Self::Part(Access::Shuffle("mask")),
            ssa::Extract => Self::Part(Access::ExtractLane),
            ssa::Insert => Self::Part(Access::InsertLane { whole: 1 }),
            ssa::Shuffle => Self::Part(Access::Shuffle("lanes")),
            llvm::ExtractValue => Self::Part(Access::ExtractValue),
            arith::FloatBinary | arith::Negf | arith::Cmpf | vector::Broadcast | math::IntUnary => Self::Numeric,
            ssa::FloatBinary | ssa::FloatUnary | ssa::Fma | ssa::Fcmp | ssa::IntUnary => Self::Numeric,
            ssa::Splat | ssa::PtrAdd => Self::Numeric,
            ssa::Undefined => Self::Unfoldable,
            affine::Load | affine::Store | memref::Load | memref::Store | llvm::Load | llvm::Store => Self::Plain,
            vector::Load | vector::Store | vector::Print | ssa::Load | ssa::Store => Self::Plain,
            func::Call | llvm::Call | ssa::Call => Self::Call,
            func::Return | ssa::Return => Self::Return,
            scf::Yield | affine::Yield => Self::Yield,
            scf::Condition => Self::Condition,
            ssa::Unreachable | ssa::Trap => Self::Stop,
            cf::Br | ssa::Br => Self::Jump,
            cf::CondBr | ssa::CondBr => Self::Branch,
            cf::Switch | ssa::Switch => Self::Switch,
            scf::If => Self::If,
            affine::If => Self::AffineIf,
            scf::IndexSwitch => Self::IndexSwitch,
            scf::For => Self::For,
            affine::For => Self::AffineFor,
            scf::While => Self::While,
            scf::ExecuteRegion => Self::ExecuteRegion,
            scf::Parallel | omp::LoopNest => Self::Parallel,
        });
        let (dialect, mnemonic) = name.split_once('.').unwrap_or((name, ""));
        let by_dialect = match dialect {
            "arith" => Self::of_arith(mnemonic),
            "index" => Self::of_index(mnemonic),
            "ssa" => Self::of_machine(mnemonic),
            "llvm" => Self::of_llvm(mnemonic),
            "math" => Some(Self::of_math(mnemonic)),
            "complex" => Some(Self::of_complex(mnemonic)),
            "affine" => EvaluateOp::from_keyword(mnemonic).map(Self::Affine),
            "gomp" => Some(Self::Launch),
            "ub" => Some(if mnemonic == "unreachable" { Self::Stop } else { Self::Unfoldable }),
            _ => None,
        };
        by_dialect.unwrap_or(Self::Other)
    }

    fn of_arith(mnemonic: &str) -> Option<Self> {
        use arith::{CastOp, IntOp as Source};
        if let Some(cast) = CastOp::from_keyword(mnemonic) {
            return Some(match cast {
                CastOp::TruncI | CastOp::ExtSI | CastOp::IndexCast => Self::Resize { signed: true },
                CastOp::ExtUI | CastOp::IndexCastUI => Self::Resize { signed: false },
                _ => Self::Numeric,
            });
        }
        Some(match Source::from_keyword(mnemonic)? {
            Source::FloorDivSI => Self::Binary(Arithmetic::FloorDiv),
            Source::CeilDivSI => Self::Binary(Arithmetic::CeilDiv),
            other => IntOp::from_arith(other).map_or(Self::Numeric, |kind| Self::Binary(Arithmetic::Machine(kind))),
        })
    }

    fn of_index(mnemonic: &str) -> Option<Self> {
        match mnemonic {
            "constant" | "bool.constant" => Some(Self::Literal),
            "casts" | "castu" => Some(Self::Resize { signed: mnemonic == "casts" }),
            // The rest are named as in `arith`, but for its last letter.
            _ => Self::of_arith(&format!("{mnemonic}i")),
        }
    }

    /// The ops that `ssa` and `llvm` name alike.
    fn of_machine(mnemonic: &str) -> Option<Self> {
        match ssa::CastOp::from_keyword(mnemonic) {
            Some(ssa::CastOp::Trunc | ssa::CastOp::SExt) => Some(Self::Resize { signed: true }),
            Some(ssa::CastOp::ZExt) => Some(Self::Resize { signed: false }),
            Some(_) => Some(Self::Numeric),
            None => IntOp::from_keyword(mnemonic).map(|kind| Self::Binary(Arithmetic::Machine(kind))),
        }
    }

    fn of_llvm(mnemonic: &str) -> Option<Self> {
        Some(match mnemonic {
            "mlir.constant" => Self::Literal,
            "mlir.undef" | "mlir.poison" | "mlir.zero" | "getelementptr" => Self::Unfoldable,
            "icmp" => Self::Compare,
            "select" => Self::Select,
            "extractelement" => Self::Part(Access::ExtractLane),
            "insertelement" => Self::Part(Access::InsertLane { whole: 0 }),
            "shufflevector" => Self::Part(Access::Shuffle("mask")),
            "insertvalue" => Self::Part(Access::InsertValue),
            "return" => Self::Return,
            "unreachable" => Self::Stop,
            "br" => Self::Jump,
            "cond_br" => Self::Branch,
            "switch" => Self::Switch,
            _ => return Self::of_machine(mnemonic),
        })
    }

    fn of_math(mnemonic: &str) -> Self {
        use math::UnaryOp::{AbsF, Ceil, Floor, Round, RoundEven, Rsqrt, Sqrt, Trunc};
        match (math::UnaryOp::from_keyword(mnemonic), mnemonic) {
            (Some(AbsF | Ceil | Floor | Round | RoundEven | Sqrt | Trunc), _) => Self::Numeric,
            (_, "copysign" | "ipowi" | "isnan" | "isinf" | "isfinite" | "isnormal") => Self::Numeric,
            // Upstream's folder takes the `atan2` of two zeros for a NaN.
            (Some(Rsqrt), _) | (_, "atan2") => Self::Unfoldable,
            (Some(_), _) | (_, "powf") => Self::Libm,
            _ => Self::Unfoldable,
        }
    }

    /// Upstream's folders take `(a - b) + b` for `a`, and `exp(log(a))` too.
    fn of_complex(mnemonic: &str) -> Self {
        match mnemonic {
            "constant" => Self::Literal,
            "create" => Self::Part(Access::FromFields),
            "re" => Self::Part(Access::Field(0)),
            "im" => Self::Part(Access::Field(1)),
            _ => Self::Unfoldable,
        }
    }
}
