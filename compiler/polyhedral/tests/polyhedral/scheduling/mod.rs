//! Schedule trees, the scheduler and the checker.

mod checker;
mod nests;
mod oracle;
mod scheduler;
mod trees;
