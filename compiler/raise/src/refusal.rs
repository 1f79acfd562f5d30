//! Why a nest stays as it is.

use std::fmt;

use crate::ir::{Opcode, Place, Value};

pub type Outcome<T> = Result<T, Refusal>;

#[derive(Debug)]
pub struct Refusal {
    subject: String,
    place: Place,
    /// Finishes "the load at 3:5 ...".
    reason: String,
}

impl Refusal {
    pub fn new(culprit: Value, reason: &str) -> Self {
        let subject = match (culprit.callee(), culprit.opcode()) {
            (Some(callee), _) => format!("call of '{}'", callee.name()),
            (_, Some(Opcode::LLVMBr)) => "branch".into(),
            (_, Some(Opcode::LLVMGetElementPtr)) => "address".into(),
            (_, Some(Opcode::LLVMPHI) | None) => "variable".into(),
            (_, Some(opcode)) => format!("{opcode:?}").trim_start_matches("LLVM").to_lowercase(),
        };
        Self { subject, place: culprit.place(), reason: reason.into() }
    }

    pub fn of_loop(place: Place, reason: &str) -> Self {
        Self { subject: "loop".into(), place, reason: reason.into() }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, place: Place { line, column, .. }, reason } = self;
        let place = if *line > 0 { format!(" at {line}:{column}") } else { String::new() };
        write!(f, "left as it is: the {subject}{place} {reason}")
    }
}
