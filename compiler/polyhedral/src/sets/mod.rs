//! Presburger sets and relations.

mod basic;
mod coalesce;
mod divs;
mod gist;
mod hull;
mod lexopt;
mod map;
mod parametric;
mod project;
mod relation;
mod simplify;
mod space;
mod stride;
mod subtract;
mod union;

pub use basic::{BasicMap, BasicSet};
pub(crate) use divs::DivUser;
pub use divs::Divs;
pub(crate) use lexopt::{Extremum, Piece, keep_best};
pub use map::{Map, Set};
pub use space::{Name, Params, Space, Tuple, params};
pub(crate) use space::{Parametric, aligned, merge_params, same_params};
pub(crate) use subtract::subtract_all;
pub use union::{UnionMap, UnionSet};
