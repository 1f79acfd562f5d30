//! Whether this machine can run code that was compiled for a named processor.

macro_rules! first_missing {
    ($is_detected:ident: $($feature:tt)*) => {
        [$(($feature, std::arch::$is_detected!($feature))),*].into_iter().find(|(_, has)| !has).map(|(name, _)| name)
    };
}

/// A feature that `cpu` has and this machine lacks.
#[cfg(target_arch = "x86_64")]
pub(crate) fn missing_feature(cpu: &str) -> Option<&'static str> {
    match cpu {
        "x86-64-v2" => first_missing!(is_x86_feature_detected: "sse3" "ssse3" "sse4.1" "sse4.2" "popcnt" "cmpxchg16b"),
        "x86-64-v3" => missing_feature("x86-64-v2")
            .or(first_missing!(is_x86_feature_detected: "avx2" "fma" "bmi1" "bmi2" "f16c" "lzcnt" "movbe")),
        "x86-64-v4" => missing_feature("x86-64-v3")
            .or(first_missing!(is_x86_feature_detected: "avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl")),
        "cascadelake" => missing_feature("x86-64-v4").or(first_missing!(is_x86_feature_detected: "avx512vnni" "adx")),
        _ => None,
    }
}

/// A feature that `cpu` has and this machine lacks.
#[cfg(target_arch = "aarch64")]
pub(crate) fn missing_feature(cpu: &str) -> Option<&'static str> {
    first_missing!(is_aarch64_feature_detected: "lse" "rdm" "fp16" "dotprod" "rcpc").filter(|_| cpu == "neoverse-n1")
}
