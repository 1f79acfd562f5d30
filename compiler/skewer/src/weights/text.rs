//! Lifts large hexadecimal constants out of MLIR's text, before MLIR sees it.
//!
//! The parser would copy the whole text, decode each constant into a string, and copy that into the context. Here each
//! is decoded once, into the pages that compiled code will read:
//!
//! ```text
//! arith.constant dense<"0x0000803F..."> : tensor<768x768xf32>
//! arith.constant dense_resource<skewer_lifted_0> : tensor<768x768xf32>
//! ```
//!
//! An entry of the file's own `dialect_resources` keeps only its alignment. Whatever is in any way unusual stays in the
//! text, so that the parser reads or refuses it as ever. No line changes its number.

use std::io;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::{Blob, LEAST_BYTES, Weight};

const NAME_PREFIX: &str = "skewer_lifted_";
const OPENING: &[u8] = b"dense<";
/// What may stand before [`OPENING`]. These ops take a resource as well.
const OWNERS: [&[u8]; 2] = [b"arith.constant ", b"\"tosa.const\"() <{values = "];
/// The digits that give the alignment of a resource.
const ALIGNMENT_DIGITS: usize = 8;
/// No type that is lifted has a longer text.
const LONGEST_TYPE: usize = 256;

/// A text without its large constants, and the contents of the resources that stand for them.
pub(crate) struct Lifted {
    pub text: Vec<u8>,
    pub resources: Vec<Weight>,
}

/// The size of the tensor whose type follows a constant, as in `> : tensor<2x3xf32>`.
fn stated_bytes(after: &[u8]) -> Option<usize> {
    let ty = after[..after.len().min(LONGEST_TYPE)].strip_prefix(b"> : tensor<")?;
    let mut parts = std::str::from_utf8(&ty[..memchr::memchr(b'>', ty)?]).ok()?.rsplit('x');
    let element: usize = match parts.next()? {
        "i8" | "si8" | "ui8" => 1,
        "i16" | "f16" | "bf16" => 2,
        "i32" | "f32" => 4,
        "i64" | "f64" => 8,
        _ => return None,
    };
    parts.try_fold(element, |bytes, extent| bytes.checked_mul(extent.parse().ok()?))
}

/// MLIR stores such a constant as one element, and passes make use of that.
fn may_be_splat(digits: &[u8]) -> bool {
    const WIDEST_ELEMENT: usize = 16;
    digits[WIDEST_ELEMENT..].eq_ignore_ascii_case(&digits[..digits.len() - WIDEST_ELEMENT])
}

/// The name of the builtin dialect's resource whose value follows `text`.
fn resource_name(text: &[u8]) -> Option<&str> {
    let line = &text[memchr::memrchr(b'\n', text)?..];
    let name = std::str::from_utf8(line).ok()?.trim().strip_suffix(':')?;
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$.-/".contains(&byte));
    let section = &text[memmem::rfind(text, b"dialect_resources: {")?..];
    let entries = &section[memmem::find(section, b"builtin: {")?..];
    (is_plain && !entries.contains(&b'}')).then_some(name)
}

fn decode(digits: &[u8]) -> Option<Arc<Blob>> {
    let fill =
        |room: &mut [u8]| const_hex::decode_to_slice(digits, room).map_err(|_| io::ErrorKind::InvalidData.into());
    Blob::new(digits.len() / 2, fill).ok().map(Arc::new)
}

/// `None` if `source`, which is text, has nothing to lift.
pub(crate) fn lift(source: &[u8]) -> Option<Lifted> {
    let (mut text, mut resources) = (Vec::new(), Vec::new());
    let mut names: FxHashMap<&[u8], String> = FxHashMap::default();
    let (mut rest, finder) = (source, memmem::Finder::new(b"\"0x"));
    let keep = |text: &mut Vec<u8>, piece: &[u8]| {
        memmem::find(piece, NAME_PREFIX.as_bytes()).is_none().then(|| text.extend_from_slice(piece))
    };
    while let Some(quote) = finder.find(rest) {
        let Some(length) = memchr::memchr(b'"', &rest[quote + 1..]) else { break };
        let (literal, after) = rest[quote..].split_at(length + 2);
        let digits = &literal[3..literal.len() - 1];
        keep(&mut text, &rest[..quote])?;
        rest = after;
        let is_large = digits.len() >= 2 * LEAST_BYTES;
        let owner = text.strip_suffix(OPENING).filter(|before| OWNERS.iter().any(|owner| before.ends_with(owner)));
        if is_large && owner.is_some() && stated_bytes(after) == Some(digits.len() / 2) && !may_be_splat(digits) {
            if !names.contains_key(digits)
                && let Some(blob) = decode(digits)
            {
                names.insert(digits, format!("{NAME_PREFIX}{}", resources.len()));
                resources.push(Weight { name: format!("{NAME_PREFIX}{}", resources.len()), blob });
            }
            if let Some(name) = names.get(digits) {
                text.truncate(text.len() - OPENING.len());
                text.extend(format!("dense_resource<{name}").bytes());
                continue;
            }
        } else if is_large
            && let Some(name) = resource_name(&text)
            && let Some(blob) = decode(&digits[ALIGNMENT_DIGITS..])
        {
            resources.push(Weight { name: name.into(), blob });
            text.extend([b"\"0x", &digits[..ALIGNMENT_DIGITS], b"\""].concat());
            continue;
        }
        keep(&mut text, literal)?;
    }
    if resources.is_empty() {
        return None;
    }
    keep(&mut text, rest)?;
    Some(Lifted { text, resources })
}
