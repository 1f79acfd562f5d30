//! Presburger sets, dependence analysis, scheduling and loop generation.
//!
//! All arithmetic is exact. Whatever may take long draws on a [`Budget`], and gives up with an error when that
//! runs out. Every object reads and prints isl's notation.
//!
//! ```
//! use skewer_polyhedral::{Budget, Map};
//!
//! let budget = Budget::default();
//! let writers: Map = "[n] -> { A[k] -> S[i, j] : 0 <= i, j < n and i + j = k }".parse()?;
//! let last: Map = "[n] -> { A[k] -> S[min(k, n - 1), max(0, k - n + 1)] : 0 <= k <= 2n - 2 }".parse()?;
//! assert!(writers.lexmax(&budget)?.is_equal(&last, &budget)?);
//! # Ok::<(), skewer_polyhedral::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(unreachable_pub)]

mod arith;
mod budget;
mod calc;
pub mod check;
pub mod codegen;
mod command;
mod error;
pub mod flow;
mod function;
mod notation;
pub mod scheduler;
mod sets;
mod solver;
mod tree;
mod yaml;

pub use arith::{Int, Matrix, Optimum, Rational, row};
pub use budget::Budget;
pub use command::Command;
pub use error::{Error, Result};
pub use flow::{Accesses, Flow};
pub use function::{Aff, MultiAff, MultiUnionPwAff, PwAff, PwMultiAff, UnionPwAff};
pub use notation::Parser;
pub(crate) use sets::merge_params;
pub use sets::{BasicMap, BasicSet, Divs, Map, Name, Params, Set, Space, Tuple, UnionMap, UnionSet, params};
pub(crate) use solver::Simplex;
pub use solver::System;
pub use tree::{Band, Branch, LoopType, Member, Node, ScheduleTree};
