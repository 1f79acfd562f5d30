//! What code is compiled for.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use target_lexicon::{Architecture, Environment, OperatingSystem, Triple};

const X86_64: &str = "x86_64-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";
const KIB: u64 = 1024;
const TYPICAL_CORES: u32 = 8;

/// What turns `ssa` into machine code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Starts on Cranelift, and has LLVM compile what proves hot. For a file, it is Cranelift.
    #[default]
    Auto,
    /// Compiles in milliseconds, with vectors of 128 bits.
    Cranelift,
    /// Compiles slowly, with the processor's full vectors.
    Llvm,
}

impl FromStr for Backend {
    type Err = TargetError;

    fn from_str(name: &str) -> Result<Self, TargetError> {
        match name {
            "auto" => Ok(Self::Auto),
            "cranelift" => Ok(Self::Cranelift),
            "llvm" => Ok(Self::Llvm),
            _ => Err(TargetError::Backend(name.into())),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Auto => "auto",
            Self::Cranelift => "cranelift",
            Self::Llvm => "llvm",
        })
    }
}

/// A name that Skewer does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No such triple.
    #[error("unknown target '{0}'; the targets are {X86_64} and {AARCH64}")]
    Triple(String),
    /// No such processor, for the triple.
    #[error("unknown CPU '{name}' for this target; its CPUs are {}", known.join(", "))]
    Cpu {
        /// What was asked for.
        name: String,
        /// What there is.
        known: Vec<&'static str>,
    },
    /// No such back end.
    #[error("unknown back end '{0}'; the back ends are auto, cranelift and llvm")]
    Backend(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cpu {
    name: &'static str,
    vector_bits: u32,
    vector_registers: u32,
    has_fma: bool,
    /// Whether one instruction sums four products of bytes: VNNI on x86-64, `sdot` on aarch64.
    has_byte_dot: bool,
    l1_bytes: u64,
    l2_bytes: u64,
    cores: u32,
}

const fn cpu(name: &'static str, vector_bits: u32, vector_registers: u32, has_fma: bool, caches: [u64; 2]) -> Cpu {
    Cpu {
        name,
        vector_bits,
        vector_registers,
        has_fma,
        has_byte_dot: false,
        l1_bytes: caches[0] * KIB,
        l2_bytes: caches[1] * KIB,
        cores: TYPICAL_CORES,
    }
}

/// The processors of each target, oldest first, with the smallest caches that are common among them.
const X86_64_CPUS: &[Cpu] = &[
    cpu("x86-64", 128, 16, false, [32, 256]),
    cpu("x86-64-v2", 128, 16, false, [32, 256]),
    cpu("x86-64-v3", 256, 16, true, [32, 256]),
    cpu("x86-64-v4", 512, 32, true, [32, 1024]),
    Cpu { has_byte_dot: true, ..cpu("cascadelake", 512, 32, true, [32, 1024]) },
];
const AARCH64_CPUS: &[Cpu] = &[
    cpu("generic", 128, 32, true, [32, 512]),
    Cpu { has_byte_dot: true, ..cpu("neoverse-n1", 128, 32, true, [64, 1024]) },
];

static NATIVE: LazyLock<Cpu> = LazyLock::new(|| {
    let nearest = nearest_named_cpu();
    let l1_bytes = data_cache_bytes(1).unwrap_or(nearest.l1_bytes);
    let cores = present_cores().unwrap_or(nearest.cores);
    Cpu { name: "native", cores, l1_bytes, l2_bytes: data_cache_bytes(2).unwrap_or(nearest.l2_bytes), ..nearest }
});

#[cfg(target_arch = "x86_64")]
fn nearest_named_cpu() -> Cpu {
    let v3 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    let v4 = is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw");
    let has_byte_dot = if v4 { is_x86_feature_detected!("avx512vnni") } else { is_x86_feature_detected!("avxvnni") };
    Cpu { has_byte_dot, ..X86_64_CPUS[1 + usize::from(v3) + usize::from(v3 && v4)] }
}

#[cfg(not(target_arch = "x86_64"))]
fn nearest_named_cpu() -> Cpu {
    Cpu { has_byte_dot: std::arch::is_aarch64_feature_detected!("dotprod"), ..AARCH64_CPUS[0] }
}

/// Not those that this process may use: a program's results must not depend on how many threads it gets.
fn present_cores() -> Option<u32> {
    let ranges = std::fs::read_to_string("/sys/devices/system/cpu/present").ok()?;
    ranges.trim().rsplit(['-', ',']).next()?.parse::<u32>().ok().map(|last| last + 1)
}

fn data_cache_bytes(level: u32) -> Option<u64> {
    (0..4).find_map(|index| {
        let read =
            |file: &str| std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{file}"));
        let matches = read("level").ok()?.trim().parse() == Ok(level) && read("type").ok()?.trim() != "Instruction";
        let size: u64 = matches.then(|| read("size"))?.ok()?.trim().strip_suffix('K')?.parse().ok()?;
        (size > 0).then_some(size * KIB)
    })
}

/// A triple, a processor and a back end, and what follows from them. The default is this machine, on `Auto`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: Triple,
    cpu: Cpu,
    backend: Backend,
}

impl Default for Target {
    fn default() -> Self {
        Self { triple: Triple::host(), cpu: *NATIVE, backend: Backend::default() }
    }
}

impl Target {
    /// The target with this triple, or `host`. Without `cpu`, it has this machine's processor, or another
    /// architecture's oldest.
    pub fn new(triple: &str, cpu: Option<&str>) -> Result<Self, TargetError> {
        let unknown = || TargetError::Triple(triple.into());
        let given = if triple == "host" { Triple::host() } else { triple.parse().map_err(|_| unknown())? };
        let is_linux = matches!(given.operating_system, OperatingSystem::Linux)
            && matches!(given.environment, Environment::Gnu | Environment::Unknown);
        let (canonical, named) = match given.architecture {
            Architecture::X86_64 if is_linux || !triple.contains('-') => (X86_64, X86_64_CPUS),
            Architecture::Aarch64(target_lexicon::Aarch64Architecture::Aarch64)
                if is_linux || !triple.contains('-') =>
            {
                (AARCH64, AARCH64_CPUS)
            }
            _ => return Err(unknown()),
        };
        let native = (given.architecture == Triple::host().architecture).then(|| *NATIVE);
        let cpus = || native.iter().chain(named);
        let cpu = *cpus().find(|known| cpu.is_none_or(|name| name == known.name)).ok_or_else(|| TargetError::Cpu {
            name: cpu.unwrap_or_default().into(),
            known: cpus().map(|known| known.name).collect(),
        })?;
        Ok(Self { triple: canonical.parse().map_err(|_| unknown())?, cpu, backend: Backend::default() })
    }

    /// The same machine, on another back end.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The triple, such as `aarch64-unknown-linux-gnu`.
    pub fn triple(&self) -> &'static str {
        if self.triple.architecture == Architecture::X86_64 { X86_64 } else { AARCH64 }
    }

    /// The processor's name, as LLVM spells it, or `native`.
    pub fn cpu(&self) -> &'static str {
        self.cpu.name
    }

    /// The back end.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Whether this process has the target's architecture.
    pub fn is_host(&self) -> bool {
        self.triple.architecture == Triple::host().architecture
    }

    /// The width of the vector registers that the back end uses.
    pub fn vector_bits(&self) -> u32 {
        if self.backend != Backend::Llvm { 128 } else { self.cpu.vector_bits }
    }

    /// How many vector registers the back end uses.
    pub(crate) fn vector_registers(&self) -> u32 {
        let lacks_avx512 = self.backend != Backend::Llvm && self.triple.architecture == Architecture::X86_64;
        if lacks_avx512 { 16 } else { self.cpu.vector_registers }
    }

    /// Whether a fused multiply-add is one instruction.
    pub fn has_fma(&self) -> bool {
        self.cpu.has_fma
    }

    /// The packing of the widest `ssa.dot` that is one instruction, or `none`.
    pub(crate) fn dot_products(&self) -> &'static str {
        match (self.triple.architecture == Architecture::X86_64, self.cpu.has_byte_dot) {
            (true, true) => "mixed_bytes",
            (true, false) => "halfwords",
            (false, true) => "bytes",
            (false, false) => "none",
        }
    }

    /// How many cores the loop optimiser plans for.
    pub(crate) fn cores(&self) -> u32 {
        self.cpu.cores
    }

    /// The size of one core's first-level data cache.
    pub(crate) fn l1_bytes(&self) -> u64 {
        self.cpu.l1_bytes
    }

    /// The size of one core's second-level cache.
    pub(crate) fn l2_bytes(&self) -> u64 {
        self.cpu.l2_bytes
    }
}
