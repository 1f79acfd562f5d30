//! Errors, warnings and remarks, as a host receives them.

use std::fmt;

use crate::ffi::{self, mlir};
use crate::ir::Location;

/// Says that an error has been reported as a diagnostic. [`Location::error`] makes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an error was reported as a diagnostic")]
#[must_use]
pub struct Failed(());

impl Failed {
    pub(crate) const REPORTED: Self = Self(());
}

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// More about another diagnostic.
    Note,
    /// Something that is probably a mistake.
    Warning,
    /// Something that stops the compilation.
    Error,
    /// What an optimisation did, or why it did nothing.
    Remark,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file's name, as it was given.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// One message. It prints as `file:line:column: error: message`, with a further line for each note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// What it is about, where that is known.
    pub position: Option<SourcePosition>,
    /// The text.
    pub message: String,
    /// Related places.
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    pub(crate) fn copy(raw: ffi::MlirDiagnostic) -> Self {
        let notes = 0..mlir!(mlirDiagnosticGetNumNotes(raw));
        Self {
            severity: match mlir!(mlirDiagnosticGetSeverity(raw)) {
                ffi::MlirDiagnosticSeverity_MlirDiagnosticWarning => Severity::Warning,
                ffi::MlirDiagnosticSeverity_MlirDiagnosticNote => Severity::Note,
                ffi::MlirDiagnosticSeverity_MlirDiagnosticRemark => Severity::Remark,
                _ => Severity::Error,
            },
            position: Location::maybe(mlir!(mlirDiagnosticGetLocation(raw))).and_then(Location::position),
            message: ffi::printed(|write, data| mlir!(mlirDiagnosticPrint(raw, write, data))),
            notes: notes.map(|index| Self::copy(mlir!(mlirDiagnosticGetNote(raw, index)))).collect(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.position {
            // Line 0 stands for the whole file.
            Some(SourcePosition { file, line: 0, .. }) => write!(f, "{file}: ")?,
            Some(SourcePosition { file, line, column }) => write!(f, "{file}:{line}:{column}: ")?,
            None => {}
        }
        let severity = match self.severity {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
            Severity::Remark => "remark",
        };
        write!(f, "{severity}: {}", self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}
