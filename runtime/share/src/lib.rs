//! The run-time half of the plugin's shared loops: it decides whether a loop's iterations are independent, and if so
//! shares them among the threads of the nests' runtime.
//!
//! The compiler describes a loop by a [`plan`]: the integer steps from which its addresses, bounds and conditions are
//! computed. When the loop is reached, all sizes and pointers are plain numbers. `interpret` then runs the plan once,
//! with each counter standing for its whole range, and yields a `footprint` for each access. `decide` tests those
//! against each other, and `memo` keeps the answer for as long as the same numbers recur.
//!
//! Built code carries this as assembly, made from `embedded.rs`, so it needs neither `alloc` nor another crate. The
//! library itself gives the compiler that text and the layouts, and has the tests.
//!
//! This crate is internal to Skewer, and may change in any release.

#![allow(dead_code, reason = "only built code calls most of it")]

mod combine;
mod decide;
mod footprint;
mod interpret;
#[path = "../../openmp/src/os/kernel.rs"]
mod kernel;
mod memo;
mod memory;
mod pipeline;
pub mod plan;
mod private;
mod report;
mod rows;
mod run;
mod team;
mod value;

/// The parts as assembly text.
pub struct Assembly {
    /// Defines [`plan::RUN`], and calls the nests' runtime.
    pub sharing: &'static str,
    /// Defines [`plan::ENTER`] and [`plan::LEAVE`].
    pub report: &'static str,
}

/// The text for `architecture`, if this build has it.
pub fn assembly(architecture: &str) -> Option<Assembly> {
    macro_rules! texts {
        ($architecture:literal) => {
            Assembly {
                sharing: include_str!(concat!(env!("OUT_DIR"), "/skewer_shares1-", $architecture, ".s")),
                report: include_str!(concat!(env!("OUT_DIR"), "/skewer_reports1-", $architecture, ".s")),
            }
        };
    }
    let texts = match architecture {
        "x86_64" => texts!("x86_64"),
        "aarch64" => texts!("aarch64"),
        _ => return None,
    };
    (!texts.sharing.is_empty()).then_some(texts)
}
