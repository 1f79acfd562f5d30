//! What becomes of each attribute of LLVM. One that is not listed here is refused.

/// What lowering does with an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is a promise, a permission or a hint, so a program means the same without it.
    Harmless,
    /// It is translated to `ssa`.
    Translated,
    /// It shapes a function's machine code, and is handed to the back end by its name.
    Forwarded,
    /// It is an error.
    Refused,
}

/// Promises about what a function does.
const PROMISES: &str = "allockind allocsize alloc-family alloc-variant-zeroed argmemonly convergent \
    inaccessiblememonly inaccessiblemem_or_argmemonly memory modular-format mustprogress nocallback \
    nocreateundeforpoison nodivergencesource nofree norecurse noreturn nosync nounwind readnone readonly speculatable \
    uniform-work-group-size vector-function-abi-variant vscale_range willreturn writeonly";

/// Advice to optimisers, and what only tools and diagnostics read.
const HINTS: &str = "alwaysinline builtin cold dontcall-error dontcall-warn hot inlinehint inline-remark jumptable \
    memprof min-legal-vector-width minsize no-inline-line-tables no-stack-arg-probe noduplicate noinline nomerge \
    nonlazybind nooutline noprofile optdebug optforfuzzing optnone optsize prefer-vector-width profile-sample-accurate \
    sample-profile-suffix-elision-policy skewer-raised skipprofile stack-probe-size target-cpu fmv-features thunk \
    tune-cpu use-sample-profile warn-stack-size";

/// Freedoms with floats, which go unused. Under `strictfp` each operation is an intrinsic, and is judged as one.
const FLOAT_RULES: &str = "approx-func-fp-math correctly-rounded-divide-sqrt-fp-math denormal-fp-math \
    denormal-fp-math-f32 fp-contract less-precise-fpmad no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math \
    no-trapping-math reciprocal-estimates strictfp unsafe-fp-math";

/// What both back ends do unasked.
const ALWAYS_TRUE: &str = "disable-tail-calls null_pointer_is_valid uwtable";

/// Orders to the sanitisers' passes, which have run by the time that a compiler writes IR.
const SANITIZERS: &str = "disable_sanitizer_instrumentation no_sanitize_thread nosanitize_bounds nosanitize_coverage \
    sanitize_address sanitize_alloc_token sanitize_memory sanitize_numerical_stability sanitize_realtime \
    sanitize_realtime_blocking sanitize_thread sanitize_type";

const FORWARDED: &str = "alignstack branch-protection-pauth-lr branch-target-enforcement frame-pointer \
    guarded-control-stack no-jump-tables nobuiltin no-builtins no_caller_saved_registers nocf_check noimplicitfloat \
    noredzone patchable-function-entry patchable-function-prefix sign-return-address sign-return-address-key \
    speculative_load_hardening ssp sspreq sspstrong stack-protector-buffer-size stackrealign zero-call-used-regs";

const ZEROED_REGISTERS: &str = "skip used used-arg used-gpr used-gpr-arg all all-arg all-gpr all-gpr-arg";

const VALUE_PROMISES: &str = "align allocalign allocptr byref captures dead_on_return dead_on_unwind dereferenceable \
    dereferenceable_or_null elementtype immarg initializes nocapture noext nofpclass nofree nonnull noundef range \
    readnone readonly returned writable writeonly";

const MODULE_NOTES: [&str; 22] = [
    "CG Profile",
    "Code Model",
    "Debug Info Version",
    "DWARF64",
    "Dwarf Version",
    "EnableSplitLTOUnit",
    "Large Data Threshold",
    "PIC Level",
    "PIE Level",
    "ProfileSummary",
    "RtLibUseGOT",
    "SDK Version",
    "ThinLTO",
    "UnifiedLTO",
    "Virtual Function Elim",
    "debug-info-assignment-tracking",
    "direct-access-external-data",
    "frame-pointer",
    "min_enum_size",
    "openmp",
    "uwtable",
    "wchar_size",
];

const MODULE_PROTECTIONS: &str = "branch-protection-pauth-lr branch-target-enforcement cf-protection-branch \
    cf-protection-return guarded-control-stack sign-return-address sign-return-address-all \
    sign-return-address-with-bkey";

/// How the features start that take registers or instructions away, or that harden code. Any other only adds
/// instructions, which `--cpu` decides.
const RESTRICTIONS: &str = "+soft-float +reserve- +call-saved- +retpoline +lvi- +seses +harden-sls +strict-align \
    +tagged-globals +execute-only";
const NEEDED_FEATURES: &str = "-sse -sse2 -fp-armv8";

fn lists(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

impl Fate {
    /// That of an attribute of a function or a call, with its value if it has one.
    pub fn of_function_attribute(name: &str, value: &str) -> Self {
        let is_listed = [PROMISES, HINTS, FLOAT_RULES, ALWAYS_TRUE, SANITIZERS].iter().any(|words| lists(words, name));
        match (name, value) {
            (_, "false") | ("probe-stack", "inline-asm") | ("target-abi", "aapcs") => Self::Harmless,
            ("returns_twice" | crate::CALLS_RETURN_TWICE, _) => Self::Translated,
            ("zero-call-used-regs", _) if !lists(ZEROED_REGISTERS, value) => Self::Refused,
            ("target-features", _) if !value.split(',').any(is_restriction) => Self::Harmless,
            // These name the vector variants of `omp declare simd`, which LLVM does not make either.
            _ if is_listed || name.starts_with("_ZGV") => Self::Harmless,
            _ if lists(FORWARDED, name) || name.starts_with("no-builtin-") => Self::Forwarded,
            _ => Self::Refused,
        }
    }

    /// That of an attribute of an argument or a result.
    pub fn of_value_attribute(name: &str) -> Self {
        match name {
            "alignstack" | "byval" | "inreg" | "nest" | "noalias" | "signext" | "sret" | "zeroext" => Self::Translated,
            _ if lists(VALUE_PROMISES, name) => Self::Harmless,
            _ => Self::Refused,
        }
    }

    /// That of a module's flag.
    pub fn of_module_flag(name: &str) -> Self {
        match name {
            _ if MODULE_NOTES.contains(&name) || name.starts_with("nosanitize_") => Self::Harmless,
            // Each function has an attribute that says the same.
            "probe-stack" | "stack-probe-size" | "denormal-fp-math" | "denormal-fp-math-f32" => Self::Harmless,
            _ if lists(MODULE_PROTECTIONS, name) => Self::Forwarded,
            _ => Self::Refused,
        }
    }
}

/// Whether code that ignores the target feature, such as `-sse`, would break a rule.
pub(crate) fn is_restriction(feature: &str) -> bool {
    lists(NEEDED_FEATURES, feature) || RESTRICTIONS.split(' ').any(|start| feature.starts_with(start))
}
