//! The places at which plugins add passes to Skewer's pipeline.

use std::str::FromStr;

use crate::shared::{self, Offer};
use crate::{Failed, Ir, ffi};

/// A place in Skewer's pipeline, for [`Registry::passes_at`](crate::Registry::passes_at).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Point {
    /// First of all, before any lowering.
    Source,
    /// Once tensors have become buffers and loops, and before the loop optimiser.
    Buffers,
    /// After the loop optimiser, and before the lowering to `ssa`.
    Optimized,
}

const KEY_PREFIX: &str = "passes at ";

impl Point {
    fn key(self) -> &'static str {
        match self {
            Self::Source => "passes at source",
            Self::Buffers => "passes at buffers",
            Self::Optimized => "passes at optimized",
        }
    }

    pub(crate) fn offer(self, passes: &'static str) -> Offer {
        Offer { key: ffi::text(self.key()), text: ffi::text(passes), definition: std::ptr::null(), serve: None }
    }
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut points = [Self::Source, Self::Buffers, Self::Optimized].into_iter();
        points
            .find(|point| point.key().strip_prefix(KEY_PREFIX) == Some(name))
            .ok_or("the points are source, buffers and optimized")
    }
}

impl Ir<'_> {
    /// Runs the passes that any plugin has added at `point`, and verifies the IR after each.
    pub fn run_passes_at(&mut self, point: Point) -> Result<(), Failed> {
        let texts = |offers: &[Offer]| offers.iter().map(Offer::text).collect::<Vec<&str>>();
        for passes in self.read(|root| shared::offers(root.context(), point.key(), texts)) {
            self.verify_edits()?;
            self.run_passes(passes, true)?;
        }
        Ok(())
    }
}
