//! The dialect of YAML in which isl writes trees and problems.
//!
//! It is not quite YAML, so no YAML crate reads it: a bare `{ S[i] : i > 0 }` is a set rather than a mapping, and
//! runs over any number of lines at any indentation. Scalars stay ranges of the text, so that errors inside them
//! are located in the file.

use std::ops::Range;

use crate::{Budget, Error, Parser, Result, Set, UnionMap};

/// Deeper documents are refused, so that no walk over a tree can overflow the stack.
const MAX_DEPTH: usize = 200;

/// A node of a document.
pub(crate) struct Value<'a> {
    text: &'a str,
    start: usize,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Scalar(Range<usize>),
    List(Vec<Value<'a>>),
    Mapping(Vec<Entry<'a>>),
}

struct Entry<'a> {
    key: &'a str,
    start: usize,
    value: Value<'a>,
}

/// A mapping whose keys are known and distinct.
pub(crate) struct Fields<'v, 'a> {
    mapping: &'v Value<'a>,
    entries: &'v [Entry<'a>],
}

impl<'v, 'a> Fields<'v, 'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'v Value<'a>> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    pub(crate) fn require(&self, key: &str) -> Result<&'v Value<'a>> {
        self.get(key).ok_or_else(|| self.mapping.error(format!("missing key `{key}`")))
    }
}

impl<'a> Value<'a> {
    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        Error::parse_at(self.text, self.start, message.into())
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        matches!(&self.kind, Kind::Mapping(entries) if entries.iter().any(|entry| entry.key == key))
    }

    pub(crate) fn fields(&self, known: &[&str]) -> Result<Fields<'_, 'a>> {
        let expected = || known.iter().map(|key| format!("`{key}`")).collect::<Vec<_>>().join(", ");
        let Kind::Mapping(entries) = &self.kind else {
            return Err(self.error(format!("expected a mapping with keys among {}", expected())));
        };
        for (index, Entry { key, start, .. }) in entries.iter().enumerate() {
            if !known.contains(key) {
                let message = format!("unknown key `{key}`; expected one of {}", expected());
                return Err(Error::parse_at(self.text, *start, message));
            }
            if entries[..index].iter().any(|earlier| earlier.key == *key) {
                return Err(Error::parse_at(self.text, *start, format!("repeated key `{key}`")));
            }
        }
        Ok(Fields { mapping: self, entries })
    }

    pub(crate) fn list(&self) -> Result<&[Value<'a>]> {
        match &self.kind {
            Kind::List(items) => Ok(items),
            _ => Err(self.error("expected a list")),
        }
    }

    fn range(&self) -> Result<Range<usize>> {
        match &self.kind {
            Kind::Scalar(range) => Ok(range.clone()),
            _ => Err(self.error("expected a single value")),
        }
    }

    /// The scalar, with its backslash escapes undone.
    pub(crate) fn string(&self) -> Result<String> {
        let mut characters = self.text[self.range()?].chars();
        let mut string = String::new();
        while let Some(character) = characters.next() {
            string.extend(if character == '\\' { characters.next() } else { Some(character) });
        }
        Ok(string)
    }

    pub(crate) fn flag(&self) -> Result<bool> {
        match &self.text[self.range()?] {
            "0" | "false" => Ok(false),
            "1" | "true" => Ok(true),
            _ => Err(self.error("expected 0 or 1")),
        }
    }

    /// Reads the whole scalar as isl notation.
    pub(crate) fn notation<T>(&self, budget: &Budget, read: impl FnOnce(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let mut parser = Parser::within(self.text, self.range()?, budget);
        let value = read(&mut parser)?;
        parser.finish()?;
        Ok(value)
    }

    /// A union of relations.
    pub(crate) fn union_map(&self, budget: &Budget) -> Result<UnionMap> {
        let union = self.notation(budget, |parser| parser.union_map())?;
        if union.maps().iter().any(|map| !map.space().is_map() && !map.is_plainly_empty()) {
            return Err(self.error("expected a relation, found a set"));
        }
        Ok(union)
    }

    /// A union of sets.
    pub(crate) fn union_set(&self, budget: &Budget) -> Result<UnionMap> {
        let union = self.notation(budget, |parser| parser.union_map())?;
        if union.maps().iter().any(|map| !map.space().is_set() && !map.is_plainly_empty()) {
            return Err(self.error("expected a set of tuples"));
        }
        Ok(union)
    }

    /// A set in one space, or of parameters alone.
    pub(crate) fn set(&self, budget: &Budget) -> Result<Set> {
        let set = self.notation(budget, |parser| parser.map())?;
        if set.space().is_map() { Err(self.error("expected a set, found a relation")) } else { Ok(set) }
    }
}

/// Whether `text` opens as a mapping, rather than as isl notation.
pub(crate) fn starts_with_key(text: &str) -> bool {
    let mut reader = Reader { text, at: 0 };
    reader.skip_blanks();
    reader.key().is_some() || reader.opens_mapping()
}

pub(crate) fn parse(text: &str) -> Result<Value<'_>> {
    let mut reader = Reader { text, at: 0 };
    let value = reader.value(0, false)?;
    reader.skip_blanks();
    if reader.peek().is_some() {
        Err(reader.error("expected a key at the indentation of those above"))
    } else {
        Ok(value)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn error(&self, message: &str) -> Error {
        Error::parse_at(self.text, self.at, message)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn skip_while(&mut self, skip: impl Fn(u8) -> bool) {
        while self.peek().is_some_and(&skip) {
            self.at += 1;
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            if self.peek() != Some(b'#') {
                return;
            }
            self.skip_while(|byte| byte != b'\n');
        }
    }

    fn column(&self) -> usize {
        self.at - self.text[..self.at].rfind('\n').map_or(0, |newline| newline + 1)
    }

    /// Consumes `name:`, if that comes next.
    fn key(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let quoted = ahead.eat(b'"');
        let start = ahead.at;
        ahead.skip_while(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        let key = &self.text[start..ahead.at];
        if key.is_empty() || quoted && !ahead.eat(b'"') {
            return None;
        }
        ahead.skip_while(|byte| byte == b' ');
        ahead.eat(b':').then(|| {
            *self = ahead;
            key
        })
    }

    fn opens_mapping(mut self) -> bool {
        self.eat(b'{') && {
            self.skip_blanks();
            self.key().is_some()
        }
    }

    /// Tells `[ 1, 0 ]` and `[ { filter: .. } ]` from `[N] -> { .. }` and `[{ S[i] -> [i] }]`.
    fn opens_list(mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.skip_blanks();
        if self.peek() == Some(b'{') {
            return self.opens_mapping();
        }
        self.skip_while(|byte| byte != b']');
        self.eat(b']');
        self.skip_blanks();
        !self.text[self.at..].starts_with("->")
    }

    fn opens_item(&self) -> bool {
        self.peek() == Some(b'-') && self.text.as_bytes().get(self.at + 1).is_none_or(u8::is_ascii_whitespace)
    }

    fn value(&mut self, depth: usize, in_brackets: bool) -> Result<Value<'a>> {
        self.skip_blanks();
        if depth > MAX_DEPTH {
            return Err(self.error("the document is nested too deeply"));
        }
        let (start, mut ahead) = (self.at, *self);
        let kind = if self.opens_mapping() {
            Kind::Mapping(self.bracketed(b'}', |reader| reader.entry(depth, None))?)
        } else if self.opens_list() {
            Kind::List(self.bracketed(b']', |reader| reader.value(depth + 1, true))?)
        } else if !in_brackets && self.opens_item() {
            Kind::List(self.block_list(depth)?)
        } else if !in_brackets && ahead.key().is_some() {
            Kind::Mapping(self.block_mapping(depth)?)
        } else if self.peek() == Some(b'"') {
            Kind::Scalar(self.quoted()?)
        } else {
            Kind::Scalar(self.bare(in_brackets)?)
        };
        Ok(Value { text: self.text, start, kind })
    }

    /// Reads `key: value`. In block style, `indent` is the key's column.
    fn entry(&mut self, depth: usize, indent: Option<usize>) -> Result<Entry<'a>> {
        self.skip_blanks();
        let start = self.at;
        let key = self.key().ok_or_else(|| self.error("expected a key"))?;
        let after_key = *self;
        self.skip_blanks();
        let mut ahead = *self;
        if indent.is_some_and(|indent| self.column() <= indent) && ahead.key().is_some() {
            return Err(after_key.error("expected a value"));
        }
        Ok(Entry { key, start, value: self.value(depth + 1, indent.is_none())? })
    }

    fn bracketed<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.at += 1;
        let mut items = Vec::new();
        loop {
            self.skip_blanks();
            if self.eat(close) {
                return Ok(items);
            }
            items.push(item(self)?);
            self.skip_blanks();
            if !self.eat(b',') && self.peek() != Some(close) {
                return Err(self.error(&format!("expected `,` or `{}`", char::from(close))));
            }
        }
    }

    fn block_mapping(&mut self, depth: usize) -> Result<Vec<Entry<'a>>> {
        let indent = self.column();
        let mut entries = Vec::new();
        while self.peek().is_some() && self.column() == indent && !self.opens_item() {
            entries.push(self.entry(depth, Some(indent))?);
            self.skip_blanks();
        }
        Ok(entries)
    }

    fn block_list(&mut self, depth: usize) -> Result<Vec<Value<'a>>> {
        let indent = self.column();
        let mut items = Vec::new();
        while self.opens_item() && self.column() == indent {
            self.at += 1;
            items.push(self.value(depth + 1, false)?);
            self.skip_blanks();
        }
        Ok(items)
    }

    fn quoted(&mut self) -> Result<Range<usize>> {
        let opening = *self;
        self.at += 1;
        loop {
            match self.peek() {
                None => return Err(opening.error("this string is never closed")),
                Some(b'"') => break,
                Some(b'\\') => self.at += 2,
                Some(_) => self.at += 1,
            }
        }
        self.at += 1;
        Ok(opening.at + 1..self.at - 1)
    }

    /// An unquoted scalar ends with its line, unless a bracket is open or an arrow waits for its right side.
    fn bare(&mut self, in_brackets: bool) -> Result<Range<usize>> {
        let start = self.at;
        let mut open = 0_usize;
        while let Some(byte) = self.peek() {
            match byte {
                b'[' | b'{' => open += 1,
                b']' | b'}' if open > 0 => open -= 1,
                b']' | b'}' | b',' if in_brackets && open == 0 => break,
                b'\n' | b'#' if open == 0 && !self.text[start..self.at].trim_end().ends_with("->") => break,
                _ => {}
            }
            self.at += 1;
        }
        let length = self.text[start..self.at].trim_end().len();
        if length == 0 { Err(self.error("expected a value")) } else { Ok(start..start + length) }
    }
}
