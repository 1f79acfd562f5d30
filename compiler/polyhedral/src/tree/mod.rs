//! Schedule trees: their types, their text, their meaning as a map, and transformations of them.

mod band;
mod flatten;
mod node;
mod print;
mod read;
mod transform;

pub(crate) use band::has_fractions;
pub use band::{Band, LoopType, Member};
pub use node::{Branch, Node, ScheduleTree};
