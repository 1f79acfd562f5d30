//! The processor that a function is compiled for.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use inkwell::values::FunctionValue;

/// The attributes that a nest's code takes over from the function that it came from.
const INHERITED: [&str; 9] = [
    "target-cpu",
    "target-features",
    "tune-cpu",
    "frame-pointer",
    "branch-target-enforcement",
    "branch-protection-pauth-lr",
    "guarded-control-stack",
    "sign-return-address",
    "sign-return-address-key",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Inheritance([Option<Attribute>; INHERITED.len()]);

impl Inheritance {
    pub fn of(function: FunctionValue<'_>) -> Self {
        Self(INHERITED.map(|key| function.get_string_attribute(AttributeLoc::Function, key)))
    }

    pub fn give_to(self, function: FunctionValue<'_>) {
        self.0.into_iter().flatten().for_each(|attribute| function.add_attribute(AttributeLoc::Function, attribute));
        // LLVM would shuffle short vectors with SSE4a's `insertq`, which takes a hundred cycles beside AVX.
        let features = setting(function, "target-features");
        if lists(&features, "sse4a") && lists(&features, "avx2") {
            let context = function.get_type().get_context();
            let without = context.create_string_attribute("target-features", &format!("{features},-sse4a"));
            function.add_attribute(AttributeLoc::Function, without);
        }
    }
}

/// A target as the `skewer` command spells it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub triple: &'static str,
    pub cpu: &'static str,
    pub has_fma: bool,
    pub inheritance: Inheritance,
}

fn setting(function: FunctionValue<'_>, key: &str) -> String {
    let attribute = function.get_string_attribute(AttributeLoc::Function, key);
    attribute.map(|attribute| attribute.get_string_value().to_string_lossy().into_owned()).unwrap_or_default()
}

fn x86_level(has: impl Fn(&str) -> bool) -> &'static str {
    match (has("sse4.2"), has("avx2") && has("fma"), has("avx512vl") && has("avx512bw")) {
        (_, true, true) => "x86-64-v4",
        (_, true, _) => "x86-64-v3",
        (true, ..) => "x86-64-v2",
        _ => "x86-64",
    }
}

fn lists(features: &str, feature: &str) -> bool {
    features.split(',').rfind(|each| each.get(1..) == Some(feature)).is_some_and(|each| each.starts_with('+'))
}

impl Target {
    pub fn architecture(&self) -> &'static str {
        self.triple.split('-').next().unwrap_or_default()
    }

    /// `None` unless it is 64-bit Linux on x86 or ARM. IR that names no target is for this machine's architecture.
    pub fn of(module: &Module<'_>, function: FunctionValue<'_>) -> Option<Self> {
        let triple = module.get_triple().as_str().to_string_lossy().into_owned();
        let triple = if triple.is_empty() { format!("{}-linux", std::env::consts::ARCH) } else { triple };
        if !triple.contains("-linux") || triple.ends_with("32") {
            return None;
        }
        let (cpu, features) = (setting(function, "target-cpu"), setting(function, "target-features"));
        let inheritance = Inheritance::of(function);
        match triple.split('-').next()? {
            "aarch64" => Some(Self { triple: "aarch64-unknown-linux-gnu", cpu: "generic", has_fma: true, inheritance }),
            "x86_64" => {
                let level = x86_level(|feature| lists(&features, feature));
                // Only for this very processor are the sizes of the caches known.
                let is_native = TargetMachine::get_host_cpu_name().to_string_lossy() == cpu && {
                    let own = TargetMachine::get_host_cpu_features().to_string();
                    level == x86_level(|feature| lists(&own, feature))
                };
                let has_fma = lists(&features, "fma") || lists(&features, "fma4");
                Some(Self {
                    triple: "x86_64-unknown-linux-gnu",
                    cpu: if is_native { "native" } else { level },
                    has_fma,
                    inheritance,
                })
            }
            _ => None,
        }
    }
}
