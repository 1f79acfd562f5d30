//! What can go wrong.

/// Why an operation gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The [`Budget`](crate::Budget) ran out. The input may be fine.
    #[error("the work budget ran out")]
    OutOfBudget,
    /// The text is malformed.
    #[error("{line}:{column}: {message}")]
    Parse {
        /// Counted from 1.
        line: usize,
        /// Counted from 1, in characters.
        column: usize,
        /// What was wrong there.
        message: String,
    },
    /// Something that needs a bound has none.
    #[error("{0}")]
    Unbounded(String),
    /// The operands do not fit the operation.
    #[error("{0}")]
    Invalid(String),
}

/// The result of an operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A parse error at byte `offset` of `text`.
    pub(crate) fn parse_at(text: &str, offset: usize, message: impl Into<String>) -> Error {
        let before = &text[..text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Error::Parse {
            line: before.matches('\n').count() + 1,
            column: last_line.trim_start_matches('\u{feff}').chars().count() + 1,
            message: message.into(),
        }
    }

    /// An [`Error::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Error {
        Error::Invalid(message.into())
    }
}
