//! Cranelift's settings for a target.

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::Architecture;

use crate::Options;

/// The processor that code is made for.
pub struct Machine {
    pub isa: OwnedTargetIsa,
    pub is_x86: bool,
    pub has_avx2_and_fma: bool,
    /// False only on the oldest x86-64, where Cranelift would call a function that its embedder must supply.
    pub has_shuffle: bool,
    pub optimize: bool,
}

impl Machine {
    pub fn new(options: &Options<'_>) -> Result<Self, String> {
        let is_x86 = options.triple.architecture == Architecture::X86_64;
        let mut builder = isa::lookup(options.triple.clone()).map_err(|error| error.to_string())?;
        match options.cpu {
            "native" => cranelift_native::infer_native_flags(&mut builder)?,
            "generic" | "x86-64" => {}
            "neoverse-n1" => ["has_lse", "has_dotprod"]
                .into_iter()
                .try_for_each(|flag| builder.enable(flag))
                .map_err(|error| error.to_string())?,
            preset => builder.enable(preset).map_err(|_| format!("Cranelift does not know the CPU '{preset}'"))?,
        }
        // Cranelift's x86-64-v3 preset leaves out AVX itself, without which it uses neither AVX2 nor FMA.
        if matches!(options.cpu, "x86-64-v3" | "x86-64-v4") {
            builder.enable("has_avx").map_err(|error| error.to_string())?;
        }

        let mut shared = settings::builder();
        for (name, value) in [
            // Cranelift's optimiser moves arithmetic down to its last use, below all of a loop's loads, which spills
            // a register tile. `improve` does the parts of its work that loops need, and keeps the order.
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("is_pic", "true"),
            ("tls_model", "elf_gd"),
            ("enable_llvm_abi_extensions", "true"),
            ("enable_multi_ret_implicit_sret", "true"),
            ("preserve_frame_pointers", "true"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "true"),
        ] {
            shared.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = builder.finish(settings::Flags::new(shared)).map_err(|error| error.to_string())?;
        let has = |name: &str| isa.isa_flags().iter().any(|flag| flag.name == name && flag.as_bool() == Some(true));
        let has_avx2_and_fma = ["has_avx", "has_avx2", "has_fma"].into_iter().all(has);
        Ok(Self { has_shuffle: !is_x86 || has("has_ssse3"), isa, has_avx2_and_fma, is_x86, optimize: options.optimize })
    }
}
