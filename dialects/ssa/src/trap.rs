//! Why code traps, and what it tells the function that handles that.

use skewer_framework::{Attr, Builder, Location, Op, SourcePosition};

/// The function that a back end calls for `ssa.trap`, with the address and the length of a [`TrapReport`]'s text. It
/// does not return. `skewer-lower-traps` defines or declares it.
pub const TRAP_HANDLER: &str = "skewer_trap";
/// Where the handler is only declared, `skewer_hold(block, release, extra)` has it call `release(block, extra)`.
pub const HOLD_TEMPORARY: &str = "skewer_hold";
/// `skewer_forget(block)` undoes [`HOLD_TEMPORARY`].
pub const FORGET_TEMPORARY: &str = "skewer_forget";

/// A function that the JIT makes out of another has that one's name, then this, and then a word of its own.
#[doc(hidden)]
pub const PIECE_INFIX: &str = ".skewer.";

/// The function that `name` is a piece of, or else `name`.
#[doc(hidden)]
pub fn source_name(name: &str) -> &str {
    name.split(PIECE_INFIX).next().unwrap_or(name)
}

/// Why code traps: the attribute `code` of an `ssa.trap`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrapCode {
    /// A `cf.assert` failed, or the program asked to stop.
    #[default]
    Assertion,
    /// An integer was divided by zero.
    DivisionByZero,
    /// The smallest integer was divided by -1.
    Overflow,
    /// A checked access was out of range.
    OutOfBounds,
    /// An allocation was refused.
    OutOfMemory,
}

impl TrapCode {
    const ALL: [Self; 5] =
        [Self::Assertion, Self::DivisionByZero, Self::Overflow, Self::OutOfBounds, Self::OutOfMemory];

    /// Its name in the IR.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Assertion => "assertion",
            Self::DivisionByZero => "division_by_zero",
            Self::Overflow => "overflow",
            Self::OutOfBounds => "out_of_bounds",
            Self::OutOfMemory => "out_of_memory",
        }
    }

    /// The code of `trap`.
    pub fn of(trap: Op<'_>) -> Self {
        let keyword = trap.attr("code").and_then(Attr::as_str);
        Self::ALL.into_iter().find(|code| Some(code.keyword()) == keyword).unwrap_or_default()
    }

    /// Builds an `ssa.trap` with this code. The message names the builder's place, which printed IR would lose.
    pub fn build(self, builder: &mut Builder<'_>, message: &str) {
        let message = format!("{}{message}", place(builder.location().position().as_ref()));
        let trap = crate::trap(builder, &message);
        let code = builder.context().string_attr(self.keyword());
        builder.set_attr(trap, "code", Some(code));
    }
}

fn place(position: Option<&SourcePosition>) -> String {
    position.map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column)).unwrap_or_default()
}

/// All that is known of a trap. It prints as `file:line:column: error: message, in function 'name'`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrapReport {
    /// Its kind.
    pub code: TrapCode,
    /// Where it is in the source.
    pub position: Option<SourcePosition>,
    /// What went wrong.
    pub message: String,
    /// The function that it is in, once calls are inlined and regions outlined.
    pub function: String,
}

impl TrapReport {
    /// How many bytes follow the text: the code, the line, the column, and the lengths of the file and the message.
    pub const TRAILER_BYTES: usize = 20;

    /// The report of a trap at `location` in `function`.
    pub fn new(code: TrapCode, message: &str, location: Location<'_>, function: &str) -> Self {
        let position = location.position();
        let message = message.strip_prefix(&place(position.as_ref())).unwrap_or(message);
        Self { code, position, message: message.into(), function: source_name(function).into() }
    }

    /// One line of text, and then a trailer with which to take it apart.
    pub fn encode(&self) -> Vec<u8> {
        let (file, line, column) = self.position.as_ref().map_or((0, 0, 0), |at| (at.file.len(), at.line, at.column));
        let trailer = [self.code as u32, line, column, file as u32, self.message.len() as u32];
        format!("{self}\n").bytes().chain(trailer.into_iter().flat_map(u32::to_le_bytes)).collect()
    }

    /// The inverse of [`Self::encode`].
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (text, trailer) = bytes.split_last_chunk::<{ Self::TRAILER_BYTES }>()?;
        let [code, line, column, file, message] =
            std::array::from_fn(|at| u32::from_le_bytes(trailer.as_chunks().0[at]));
        let text = str::from_utf8(text).ok()?;
        let position = SourcePosition { file: text.get(..file as usize)?.into(), line, column };
        let position = text.starts_with(&place(Some(&position))).then_some(position);
        let rest = text[place(position.as_ref()).len()..].strip_prefix("error: ")?;
        let (message, rest) = rest.split_at_checked(message as usize)?;
        let function = rest.strip_prefix(", in function '")?.strip_suffix("'\n")?;
        Some(Self {
            code: *TrapCode::ALL.get(code as usize)?,
            position,
            message: message.into(),
            function: function.into(),
        })
    }
}

impl std::fmt::Display for TrapReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}error: {}, in function '{}'", place(self.position.as_ref()), self.message, self.function)
    }
}
