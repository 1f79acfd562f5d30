//! What can go wrong.

use skewer_framework::Diagnostic;
use skewer_ssa::TrapReport;

/// The result of compiling, or of finding a function.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be compiled, loaded or called.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The program is wrong, or uses what is not supported. Each diagnostic prints as `file:line:column: error: ...`.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Program(Vec<Diagnostic>),
    /// A shared library or a plugin could not be opened, a saved module could not be read, or the code could not be placed in memory.
    #[error("{0}")]
    Load(String),
    /// An option that was set by name does not exist, or cannot have the value.
    #[error("{0}")]
    Option(String),
    /// The module has no public function of this name.
    #[error("there is no public function '{0}'")]
    NoFunction(String),
    /// A function was asked for with another type than it has.
    #[error("'{name}' has the type {actual}, which does not match {requested}")]
    Signature {
        /// The function.
        name: String,
        /// Its type in the IR.
        actual: String,
        /// The type that was asked for.
        requested: String,
    },
    /// An argument does not fit its parameter.
    #[error("argument {index} does not fit {expected}: {problem}")]
    Argument {
        /// Which argument, from 0.
        index: usize,
        /// The parameter's type in the IR.
        expected: String,
        /// What is wrong.
        problem: String,
    },
    /// The code trapped. The call's temporaries are freed, and what it had written stays written.
    #[error("{0}")]
    Trap(Box<TrapReport>),
    /// The process of [`Module::run_isolated`](crate::Module::run_isolated) could not start, trapped or crashed.
    #[error("{0}")]
    Process(String),
}
