//! Generated loops against enumerating the instances and their times.

mod api;
mod interpreter;
mod problems;
mod random;
