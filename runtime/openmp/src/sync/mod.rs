//! The lock-free protocols. They reach the machine only through `platform`, which the loom models replace.

pub mod barrier;
pub mod deque;
pub mod event;
pub mod locked;
pub mod mutex;
pub mod padded;
pub mod platform;
pub mod ranges;
