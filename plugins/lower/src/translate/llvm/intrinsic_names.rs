//! The intrinsics of LLVM that are lowered. A program may name one by an op or in a call, so they are found by name.

use skewer_ssa::IntOp;

macro_rules! intrinsics {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Intrinsic {
            $($variant),*
        }

        impl Intrinsic {
            /// The one whose name, without `llvm.` and the suffixes for its types, is `name`.
            pub(super) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(super) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

intrinsics! {
    Abs = "abs", Acos = "acos", Annotation = "annotation", ArithmeticFence = "arithmetic.fence", Asin = "asin",
    Assume = "assume", Atan = "atan", Atan2 = "atan2", Bitreverse = "bitreverse", Bswap = "bswap", Ceil = "ceil",
    Copysign = "copysign", Cos = "cos", Cosh = "cosh", Ctlz = "ctlz", Ctpop = "ctpop", Cttz = "cttz",
    DbgDeclare = "dbg.declare", DbgLabel = "dbg.label", DbgValue = "dbg.value", Debugtrap = "debugtrap",
    Donothing = "donothing", Exp = "exp", Exp10 = "exp10", Exp2 = "exp2", Expect = "expect",
    ExpectWithProbability = "expect.with.probability", ExperimentalNoaliasScopeDecl = "experimental.noalias.scope.decl",
    Fabs = "fabs", FakeUse = "fake.use", Floor = "floor", Fma = "fma", Fmuladd = "fmuladd", Frexp = "frexp",
    Fshl = "fshl", Fshr = "fshr", GetActiveLaneMask = "get.active.lane.mask", InvariantEnd = "invariant.end",
    InvariantStart = "invariant.start", IsConstant = "is.constant", IsFpclass = "is.fpclass",
    LaunderInvariantGroup = "launder.invariant.group", Ldexp = "ldexp", LifetimeEnd = "lifetime.end",
    LifetimeStart = "lifetime.start", Llrint = "llrint", Llround = "llround", Log = "log", Log10 = "log10",
    Log2 = "log2", Lrint = "lrint", Lround = "lround", MaskedCompressstore = "masked.compressstore",
    MaskedExpandload = "masked.expandload", MaskedGather = "masked.gather", MaskedLoad = "masked.load",
    MaskedScatter = "masked.scatter", MaskedStore = "masked.store", MatrixColumnMajorLoad = "matrix.column.major.load",
    MatrixColumnMajorStore = "matrix.column.major.store", MatrixMultiply = "matrix.multiply",
    MatrixTranspose = "matrix.transpose", Maximum = "maximum", Maximumnum = "maximumnum", Maxnum = "maxnum",
    Memcpy = "memcpy", MemcpyInline = "memcpy.inline", Memmove = "memmove", Memset = "memset",
    MemsetInline = "memset.inline", Minimum = "minimum", Minimumnum = "minimumnum", Minnum = "minnum",
    Nearbyint = "nearbyint", Pow = "pow", Powi = "powi", Prefetch = "prefetch", PtrAnnotation = "ptr.annotation",
    Ptrmask = "ptrmask", Rint = "rint", Round = "round", Roundeven = "roundeven", SaddSat = "sadd.sat",
    SaddWithOverflow = "sadd.with.overflow", Scmp = "scmp", Sideeffect = "sideeffect", Sin = "sin", Sincos = "sincos",
    Sinh = "sinh", Smax = "smax", Smin = "smin", SmulWithOverflow = "smul.with.overflow", Sqrt = "sqrt",
    SsaCopy = "ssa.copy", SshlSat = "sshl.sat", SsubSat = "ssub.sat", SsubWithOverflow = "ssub.with.overflow",
    Stackrestore = "stackrestore", Stacksave = "stacksave", Stepvector = "stepvector",
    StripInvariantGroup = "strip.invariant.group", Tan = "tan", Tanh = "tanh",
    ThreadlocalAddress = "threadlocal.address", Trap = "trap", Trunc = "trunc", UaddSat = "uadd.sat",
    UaddWithOverflow = "uadd.with.overflow", Ubsantrap = "ubsantrap", Ucmp = "ucmp", Umax = "umax", Umin = "umin",
    UmulWithOverflow = "umul.with.overflow", UshlSat = "ushl.sat", UsubSat = "usub.sat",
    UsubWithOverflow = "usub.with.overflow", VaCopyCall = "va_copy", VaEndCall = "va_end", VaStartCall = "va_start",
    VaCopy = "vacopy", VaEnd = "vaend", VarAnnotation = "var.annotation", VaStart = "vastart",
    VectorDeinterleave2 = "vector.deinterleave2", VectorExtract = "vector.extract", VectorInsert = "vector.insert",
    VectorInterleave2 = "vector.interleave2", VectorReverse = "vector.reverse", VpFma = "vp.fma",
    VpFmuladd = "vp.fmuladd", VpFneg = "vp.fneg", VpLoad = "vp.load", VpMerge = "vp.merge", VpSelect = "vp.select",
    VpStore = "vp.store",
}

/// An integer operation whose overflow is detected.
#[derive(Clone, Copy)]
pub(super) struct Checked {
    pub kind: IntOp,
    pub is_signed: bool,
}

impl Intrinsic {
    /// The operation of an intrinsic that saturates, or that says whether it overflowed.
    pub(super) fn checked_operation(self) -> Option<Checked> {
        let (kind, is_signed) = match self {
            Self::SaddWithOverflow | Self::SaddSat => (IntOp::Add, true),
            Self::UaddWithOverflow | Self::UaddSat => (IntOp::Add, false),
            Self::SsubWithOverflow | Self::SsubSat => (IntOp::Sub, true),
            Self::UsubWithOverflow | Self::UsubSat => (IntOp::Sub, false),
            Self::SmulWithOverflow => (IntOp::Mul, true),
            Self::UmulWithOverflow => (IntOp::Mul, false),
            Self::SshlSat => (IntOp::Shl, true),
            Self::UshlSat => (IntOp::Shl, false),
            _ => return None,
        };
        Some(Checked { kind, is_signed })
    }
}
