//! Keeps MLIR's parser from changing the value of an affine expression.
//!
//! MLIR simplifies each sum as it builds it, and takes `x + ((x floordiv q) * q - 1)` for `x mod q`. Nothing of the
//! mistake is left to see afterwards. So each expression with a `floordiv` is first built here, step by step as the
//! parser will, and each step is evaluated at a few points. Where one is wrong, the brackets of `a + (b + c)` become
//! spaces, which moves no column; if that does not help, the input is refused.

mod read;
mod replay;

use std::borrow::Cow;

use memchr::memmem;

use super::nesting;
use crate::Context;
use read::Reader;

const KEYWORD: &[u8] = b"floordiv";

/// Whether `source` has anything that [`mend`] looks at.
pub(super) fn is_at_risk(source: &[u8]) -> bool {
    memmem::find(source, KEYWORD).is_some()
}

/// A text with the same meaning that MLIR reads rightly. An error has the offset of the expression.
pub(super) fn mend<'text>(text: &'text [u8], context: Context<'_>) -> Result<Cow<'text, [u8]>, (usize, String)> {
    let mut text = Cow::Borrowed(text);
    loop {
        let mut brackets = Vec::new();
        for expression in Reader::new(&text).filter(|expression| !replay::keeps_value(&expression.steps, context)) {
            if expression.loose_brackets.is_empty() {
                return Err((expression.span.start, complaint(&text[expression.span])));
            }
            brackets.extend(expression.loose_brackets);
        }
        if brackets.is_empty() {
            return Ok(text);
        }
        for offset in brackets {
            text.to_mut()[offset] = b' ';
        }
    }
}

/// Bytecode holds maps and sets as text. It is not mended, since that text could be a string of the user's.
pub(super) fn check_bytecode(bytes: &[u8], context: Context<'_>) -> Result<(), (usize, String)> {
    let is_text = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let mut end = 0;
    while let Some(found) = memmem::find(&bytes[end..], KEYWORD).map(|offset| end + offset) {
        let start = found - bytes[end..found].iter().rev().take_while(is_text).count();
        end = found + bytes[found..].iter().take_while(is_text).count();
        let text = &bytes[start..end];
        nesting::check(text).map_err(|(_, message)| (0, message))?;
        if let Some(wrong) = Reader::new(text).find(|expression| !replay::keeps_value(&expression.steps, context)) {
            return Err((0, complaint(&text[wrong.span])));
        }
    }
    Ok(())
}

fn complaint(expression: &[u8]) -> String {
    format!(
        "MLIR would simplify the affine expression '{}' to another value: multiply it out, with its constant last",
        String::from_utf8_lossy(expression)
    )
}
