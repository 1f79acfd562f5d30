//! Measures how deeply MLIR's parser and printer would recurse on a text.

use rustc_hash::FxHashMap;

use super::MAX_BYTES;

/// How deeply brackets of any kind may nest, counting those that aliases stand for.
pub const MAX_NESTING: usize = 256;
/// How many operators one affine expression may have.
pub const MAX_OPERATORS: usize = 1024;

/// What an alias stands for.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: usize,
    bytes: usize,
}

#[derive(Default)]
struct Scanner<'text> {
    /// Each open bracket, with the count of operators before it.
    open: Vec<(u8, usize)>,
    operators: usize,
    aliases: FxHashMap<&'text [u8], Extent>,
    /// The alias being defined, where its definition starts, and what it has referred to so far.
    defining: Option<(&'text [u8], usize, Extent)>,
    /// Such an alias shares much with others, and is never written out.
    is_debugging_information: bool,
}

/// An error has the offset at which a limit was passed.
pub(super) fn check(text: &[u8]) -> Result<(), (usize, String)> {
    let mut scanner = Scanner::default();
    let mut at = 0;
    while at < text.len() {
        at += scanner.token(text, at).map_err(|message| (at, message))?;
    }
    Ok(())
}

pub(super) fn length_until(text: &[u8], ends: impl Fn(u8) -> bool) -> usize {
    text.iter().skip(1).position(|&byte| ends(byte)).map_or(text.len(), |index| index + 1)
}

pub(super) fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while text.get(length).is_some_and(|byte| !b"\"\n".contains(byte)) {
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length + 1
}

pub(super) fn ends_word(byte: u8) -> bool {
    !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$'))
}

impl<'text> Scanner<'text> {
    /// Takes in the token at `at`, and gives its length.
    fn token(&mut self, text: &'text [u8], at: usize) -> Result<usize, String> {
        let rest = &text[at..];
        match rest {
            [b' ' | b'\n' | b'0'..=b'9', ..] => {}
            [b'/', b'/', ..] => return Ok(length_until(rest, |byte| byte == b'\n' || byte == b'\r')),
            [b'"', ..] => return Ok(string_length(rest)),
            [b'-', b'>', ..] | [b'<', b'=', ..] => return Ok(2),
            [bracket @ (b'(' | b'[' | b'{' | b'<'), ..] => {
                self.open.push((*bracket, self.operators));
                self.reach(Extent::default())?;
            }
            [b'>', ..] => drop(self.open.pop_if(|(bracket, _)| *bracket == b'<')),
            [b')' | b']' | b'}', ..] => {
                while self.open.pop_if(|(bracket, _)| *bracket == b'<').is_some() {}
                self.open.pop();
            }
            [b',' | b':' | b'=', ..] => self.operators = self.open.last().map_or(0, |&(_, before)| before),
            [b'+' | b'-' | b'*', ..] => self.operator()?,
            [b'#' | b'!', ..] => return self.alias(rest, at),
            [first, ..] if !ends_word(*first) => {
                let word = &rest[..length_until(rest, ends_word)];
                if matches!(word, b"floordiv" | b"ceildiv" | b"mod") {
                    self.operator()?;
                } else if self.open.is_empty() && word.contains(&b'.') || word == b"module" {
                    self.end_definition(at);
                }
                return Ok(word.len());
            }
            _ => {}
        }
        Ok(1)
    }

    fn operator(&mut self) -> Result<(), String> {
        self.operators += usize::from(matches!(self.open.last(), Some((b'(' | b'[', _))));
        if self.operators > MAX_OPERATORS {
            return Err(format!("the expression has more than the limit of {MAX_OPERATORS} operators"));
        }
        Ok(())
    }

    fn alias(&mut self, rest: &'text [u8], at: usize) -> Result<usize, String> {
        let (name, after) = rest.split_at(length_until(rest, |byte| ends_word(byte) && byte != b'-'));
        if self.open.is_empty() && after.trim_ascii_start().starts_with(b"=") {
            self.end_definition(at);
            self.defining = Some((name, at, Extent::default()));
            self.is_debugging_information = after.trim_ascii_start()[1..].trim_ascii_start().starts_with(b"#llvm.di_");
        } else if let Some(&extent) = self.aliases.get(name) {
            self.reach(extent)?;
        }
        Ok(name.len())
    }

    fn end_definition(&mut self, at: usize) {
        if let Some((name, start, Extent { depth, bytes })) = self.defining.take() {
            self.aliases.insert(name, Extent { depth, bytes: bytes + (at - start) });
        }
    }

    /// Notes that something of this extent stands inside the open brackets.
    fn reach(&mut self, inner: Extent) -> Result<(), String> {
        let depth = self.open.len() + inner.depth;
        if let Some((_, _, whole)) = &mut self.defining {
            let added = if self.is_debugging_information { 0 } else { inner.bytes };
            *whole = Extent { depth: whole.depth.max(depth), bytes: whole.bytes + added };
            if whole.bytes > MAX_BYTES {
                return Err(format!("the alias stands for more than the limit of {} GiB", MAX_BYTES >> 30));
            }
        }
        if depth > MAX_NESTING { Err(format!("the nesting is deeper than the limit of {MAX_NESTING}")) } else { Ok(()) }
    }
}
