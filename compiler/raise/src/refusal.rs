//! Why a nest stays as it is.

use std::fmt;

use crate::ir::{Opcode, Place, Value};
use crate::names;

pub type Outcome<T> = Result<T, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// There is little to gain.
    Cost,
    /// Each iteration needs the one before.
    Recurrence,
    /// An iteration uses elements of its neighbours.
    Neighbours,
    /// A float sum in a fixed order takes most of the time, in whatever order the rest runs.
    Sum,
    /// It calls a function whose effects are not known here.
    Call,
    Other,
}

#[derive(Debug)]
pub struct Refusal {
    subject: String,
    place: Place,
    /// Finishes "the load at 3:5 ...".
    reason: String,
    pub kind: Kind,
}

impl Refusal {
    pub fn named(subject: &str, place: Place, reason: &str) -> Self {
        Self { subject: subject.into(), place: place.in_own_file(), reason: reason.into(), kind: Kind::Other }
    }

    pub fn new(culprit: Value, reason: &str) -> Self {
        let subject = match (culprit.callee(), culprit.opcode()) {
            (Some(callee), _) => call(&callee.name()),
            (_, Some(Opcode::LLVMBr)) => "the branch".into(),
            (_, Some(Opcode::LLVMGetElementPtr)) => "the address".into(),
            (_, Some(Opcode::LLVMAlloca)) => "the local array".into(),
            (_, Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg | Opcode::LLVMFence)) => {
                "the atomic operation".into()
            }
            (_, Some(Opcode::LLVMCall | Opcode::LLVMInvoke)) => "the call".into(),
            (_, Some(Opcode::LLVMPHI) | None) => "the variable".into(),
            (_, Some(opcode)) => format!("the {}", format!("{opcode:?}").trim_start_matches("LLVM").to_lowercase()),
        };
        Self::named(&subject, culprit.place(), reason)
    }

    pub fn of_loop(place: Place, reason: &str) -> Self {
        Self::named("the loop", place, reason)
    }

    pub fn of_cost(place: Place, reason: &str) -> Self {
        Self::of_loop(place, reason).of_kind(Kind::Cost)
    }

    /// For an instruction that may not run on another thread.
    pub fn of_effect(culprit: Value) -> Self {
        if culprit.has(Opcode::LLVMBr) || culprit.has(Opcode::LLVMSwitch) {
            return Self::of_exit(culprit);
        }
        let is_elsewhere = |name: String| !["llvm.", "_Fortran"].iter().any(|prefix| name.starts_with(prefix));
        let reason = match culprit.callee() {
            _ if culprit.access().is_some() && culprit.is_ordered() => "is volatile or atomic",
            _ if culprit.calls_intrinsic("threadlocal") => "has another value on each thread",
            Some(callee) if callee.blocks().next().is_none() && is_elsewhere(callee.name()) => {
                "may have side effects: its body is not in this file"
            }
            _ => "may have side effects",
        };
        Self::new(culprit, reason).of_kind(if culprit.callee().is_some() { Kind::Call } else { Kind::Other })
    }

    pub fn of_exit(branch: Value) -> Self {
        Self::named("the branch", branch.place(), "may leave the loop early")
    }

    /// For a phi of a loop's header, and the value that it takes next.
    pub fn of_carried(variable: Value, next: Value) -> Self {
        let name = names::of(variable).or_else(|| names::of(next));
        let subject = name.map_or_else(|| "the variable set".into(), |name| format!("'{name}' set"));
        let placed =
            [next].into_iter().chain(variable.users()).find(|each| each.is_instruction() && each.place().line > 0);
        Self::named(&subject, placed.unwrap_or(variable).place(), "is used by the next iteration")
            .of_kind(Kind::Recurrence)
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn is_about_cost(&self) -> bool {
        self.kind == Kind::Cost
    }

    /// What is in the way, and where.
    pub fn obstacle(&self) -> String {
        format!("{}{} {}", self.subject, names::at(self.place), self.reason)
    }

    /// Whether both blame the same thing.
    pub fn has_subject_of(&self, other: &Self) -> bool {
        (&self.subject, self.place.line, self.place.column) == (&other.subject, other.place.line, other.place.column)
    }
}

/// What the source has where the host has put a call of `symbol`.
fn call(symbol: &str) -> String {
    let is = |prefixes: &[&str]| prefixes.iter().any(|prefix| symbol.starts_with(prefix));
    match symbol.strip_prefix("llvm.") {
        _ if is(&["llvm.lifetime", "llvm.stack"]) => "the local variable".into(),
        _ if is(&["llvm.memcpy", "llvm.memmove", "_FortranAAssign"]) => "the copy".into(),
        _ if is(&["llvm.memset"]) => "the fill".into(),
        _ if is(&["llvm.threadlocal"]) => "the thread-local variable".into(),
        _ if is(&["_FortranAio"]) => "the input or output".into(),
        Some(intrinsic) => format!("the call of '{}'", intrinsic.split('.').next().unwrap_or(intrinsic)),
        None => format!(
            "the call of '{}'",
            symbol.strip_prefix("_FortranA").map_or_else(|| names::plain(symbol), str::to_lowercase)
        ),
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "left as it is: {}", self.obstacle())
    }
}
