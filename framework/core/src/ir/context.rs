//! The context and source locations.

use crate::diagnostic::{Failed, Severity, SourcePosition};
use crate::ffi::{self, Slice, mlir};
use crate::{input, scope};

handle!(
    /// The owner of types and attributes, and their maker.
    Context(MlirContext)
);

impl<'ir> Context<'ir> {
    /// The location of what has no place in any source.
    pub fn nowhere(self) -> Location<'ir> {
        Location::wrap(mlir!(mlirLocationUnknownGet(self.raw)))
    }

    /// A place in a source file. Lines and columns count from 1.
    pub fn location(self, file: &str, line: u32, column: u32) -> Location<'ir> {
        Location::wrap(mlir!(mlirLocationFileLineColGet(self.raw, ffi::text(file), line, column)))
    }

    /// Loads the dialect of `qualified_name`, where no other thread can be using the context.
    pub(crate) fn load_dialect_of(self, qualified_name: &str) {
        if !mlir!(skewerIsThreaded(self.raw)) {
            let dialect = qualified_name.split('.').next().unwrap_or_default();
            mlir!(mlirContextGetOrLoadDialect(self.raw, ffi::text(dialect)));
        }
    }

    /// The checked text of a type or an attribute, followed by the zero that MLIR's lexer expects.
    pub(crate) fn text_to_parse(self, text: &str) -> Result<Vec<u8>, Failed> {
        let text = input::check(text.as_bytes(), || self).map_err(|refusal| self.nowhere().error(refusal.message))?;
        // The parser would load the dialect, while other threads read the context.
        if scope::is_in_hook()
            && mlir!(skewerIsThreaded(self.raw))
            && let Some(name) = input::dialects(&text).find(|name| mlir!(skewerIsYetToLoad(self.raw, ffi::bytes(name))))
        {
            let name = name.escape_ascii();
            return Err(self.nowhere().error(format!("the dialect '{name}' is not loaded: name it in `uses`")));
        }
        Ok([&text[..], &[0]].concat())
    }
}

handle!(
    /// Where a piece of IR came from. Diagnostics start here.
    Location(MlirLocation) printed by mlirLocationPrint
);

impl<'ir> Location<'ir> {
    /// The context that owns this location.
    pub fn context(self) -> Context<'ir> {
        Context::wrap(mlir!(mlirLocationGetContext(self.raw)))
    }

    /// This place, as reached by the call at `caller`.
    pub fn called_from(self, caller: Self) -> Self {
        Self::wrap(mlir!(mlirLocationCallSiteGet(self.raw, caller.raw)))
    }

    /// The location of what came both from here and from `other`.
    pub fn fused(self, other: Self) -> Self {
        let (both, metadata) = ([self.raw, other.raw], super::Attr::raw_or_null(None));
        Self::wrap(mlir!(mlirLocationFusedGet(self.context().raw, 2, both.as_ptr(), metadata)))
    }

    /// The file, line and column, if they are known.
    pub fn position(self) -> Option<SourcePosition> {
        let place = Location::maybe(mlir!(skewerFileLocation(self.raw)))?.raw;
        let file = mlir!(mlirIdentifierStr(crate::ffi::mlirLocationFileLineColRangeGetFilename(place)));
        Some(SourcePosition {
            file: String::from_utf8_lossy(ffi::borrow(file)).into_owned(),
            line: mlir!(mlirLocationFileLineColRangeGetStartLine(place)) as u32,
            column: mlir!(mlirLocationFileLineColRangeGetStartColumn(place)) as u32,
        })
    }

    /// Reports an error here.
    pub fn error(self, message: impl AsRef<str>) -> Failed {
        self.error_with_notes(message, &[])
    }

    /// Reports an error here, with notes on other places.
    pub fn error_with_notes(self, message: impl AsRef<str>, notes: &[(Location<'ir>, &str)]) -> Failed {
        self.emit(Severity::Error, message.as_ref(), notes);
        Failed::REPORTED
    }

    /// Reports a warning here.
    pub fn warning(self, message: impl AsRef<str>) {
        self.emit(Severity::Warning, message.as_ref(), &[]);
    }

    /// Says what was done here, or why nothing was.
    pub fn remark(self, message: impl AsRef<str>) {
        self.emit(Severity::Remark, message.as_ref(), &[]);
    }

    fn emit(self, severity: Severity, message: &str, notes: &[(Location<'ir>, &str)]) {
        let notes: Vec<ffi::Note> = notes
            .iter()
            .map(|(location, note)| ffi::Note { location: location.raw, message: ffi::text(note) })
            .collect();
        mlir!(skewerEmit(self.raw, severity as u32, ffi::text(message), Slice::new(&notes)));
    }
}
