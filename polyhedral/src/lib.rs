//! Presburger sets, dependence analysis, scheduling and loop generation.
