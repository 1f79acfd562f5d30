//! Presburger sets, dependence analysis, scheduling and loop generation.

pub mod codegen;
