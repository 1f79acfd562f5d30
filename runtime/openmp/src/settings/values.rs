//! Parsers for the values of `OMP_*` variables. Case and the spaces around words do not matter.

use alloc::vec::Vec;

use super::Offload;
use super::icvs::{Binding, Kind, Schedule};

pub const KINDS: [(&str, Kind); 4] =
    [("STATIC", Kind::Static), ("DYNAMIC", Kind::Dynamic), ("GUIDED", Kind::Guided), ("AUTO", Kind::Auto)];
pub const BINDINGS: [(&str, Binding); 6] = [
    ("FALSE", Binding::False),
    ("TRUE", Binding::True),
    ("PRIMARY", Binding::Primary),
    ("MASTER", Binding::Primary),
    ("CLOSE", Binding::Close),
    ("SPREAD", Binding::Spread),
];
pub const OFFLOADS: [(&str, Offload); 3] =
    [("DEFAULT", Offload::Default), ("MANDATORY", Offload::Mandatory), ("DISABLED", Offload::Disabled)];

pub fn keyword<T: Copy>(text: &str, words: &[(&str, T)]) -> Option<T> {
    crate::words::keyword(text.as_bytes(), words)
}

/// A number that fits a C `int` and is not negative.
pub fn count(text: &str) -> Option<u32> {
    text.trim_ascii().parse().ok().filter(|&number| number <= i32::MAX as u32)
}

pub fn positive(text: &str) -> Option<u32> {
    count(text).filter(|&number| number > 0)
}

pub fn team_sizes(text: &str) -> Option<Vec<u32>> {
    text.split(',').map(positive).collect()
}

pub fn bindings(text: &str) -> Option<Vec<Binding>> {
    let list: Vec<Binding> = text.split(',').map(|word| keyword(word, &BINDINGS)).collect::<Option<_>>()?;
    (list.len() == 1 || !list.iter().any(|binding| matches!(binding, Binding::False | Binding::True))).then_some(list)
}

pub fn schedule(text: &str) -> Option<Schedule> {
    let (monotonic, text) = match text.split_once(':') {
        Some((modifier, rest)) => (Some(keyword(modifier, &[("monotonic", true), ("nonmonotonic", false)])?), rest),
        None => (None, text),
    };
    let (kind, chunk) = text.split_once(',').unwrap_or((text, "0"));
    let kind = keyword(kind, &KINDS)?;
    Some(Schedule::new(kind, monotonic.unwrap_or(kind == Kind::Static), count(chunk)?))
}
