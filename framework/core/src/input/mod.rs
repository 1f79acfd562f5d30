//! Reads source files, and refuses those that MLIR's parser would choke on or misread.

mod affine;
mod bytecode;
mod nesting;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Context;
pub use nesting::{MAX_NESTING, MAX_OPERATORS};

/// The most bytes that an input may have, also with its aliases written out.
pub const MAX_BYTES: usize = 1 << 30;

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads a file, or for `-` standard input. It stops early where parsing is sure to refuse what it has.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, size_message());
    let mut source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ if path.metadata()?.len() > MAX_BYTES as u64 => return Err(too_large()),
        _ => Box::new(File::open(path)?),
    };
    let mut contents = Vec::new();
    source.by_ref().take(4096).read_to_end(&mut contents)?;
    if contents.len() == 4096 && (contents.starts_with(BYTECODE_MAGIC) || !contents.contains(&0)) {
        source.take(MAX_BYTES as u64).read_to_end(&mut contents)?;
    }
    if contents.len() > MAX_BYTES { Err(too_large()) } else { Ok(contents) }
}

fn size_message() -> String {
    format!("the input is larger than the limit of {} GiB", MAX_BYTES >> 30)
}

/// The dialects of the types and attributes that `text` writes out.
pub(crate) fn dialects(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        loop {
            let length = match text.first()? {
                b'"' => nesting::string_length(text).min(text.len()),
                b'!' | b'#' => nesting::length_until(text, |byte| byte == b'.' || nesting::ends_word(byte)),
                _ => 1,
            };
            if let [b'!' | b'#', name @ ..] = text.split_off(..length)? {
                return Some(name);
            }
        }
    })
}

/// Why an input was refused, and where.
#[derive(Debug, PartialEq)]
pub(crate) struct Refusal {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// Gives what is to be parsed: `source` without its byte-order mark, and with its affine sums mended.
///
/// `context` is asked for only if MLIR has to build an expression.
pub(crate) fn check<'ir>(source: &[u8], context: impl FnOnce() -> Context<'ir>) -> Result<Cow<'_, [u8]>, Refusal> {
    let source = source.strip_prefix(BYTE_ORDER_MARK).unwrap_or(source);
    let checked = match source {
        _ if source.len() > MAX_BYTES => Err((0, size_message())),
        _ if source.starts_with(BYTECODE_MAGIC) => {
            bytecode::check(&source[BYTECODE_MAGIC.len()..]).map_err(|message| (0, message))
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err((0, "the input is UTF-16: convert it to UTF-8".into())),
        _ if source.contains(&0) => Err((0, "the input is binary, and neither MLIR text nor bytecode".into())),
        _ => nesting::check(source),
    };
    let mended = checked.and_then(|()| match source {
        _ if !affine::is_at_risk(source) => Ok(source.into()),
        _ if source.starts_with(BYTECODE_MAGIC) => affine::check_bytecode(source, context()).map(|()| source.into()),
        _ => affine::mend(source, context()),
    });
    mended.map_err(|(offset, message)| {
        let lines = || source[..offset].split(|&byte| byte == b'\n');
        let column = lines().next_back().map_or(0, <[u8]>::len) + 1;
        Refusal { line: lines().count() as u32, column: column as u32, message }
    })
}
