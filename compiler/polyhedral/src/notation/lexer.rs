//! Tokens, read one at a time.

use std::ops::Range;

use crate::{Error, Result};

/// How deep brackets and operators may nest, so that recursion stays far from the end of a thread's stack.
const MAX_DEPTH: usize = 100;

/// Longest first. Each spelling is followed by the symbol that it stands for.
const SYMBOLS: [(&str, &str); 38] = [
    ("<<=", "<<="),
    (">>=", ">>="),
    ("->", "->"),
    ("<=", "<="),
    (">=", ">="),
    ("==", "="),
    ("!=", "!="),
    ("<<", "<<"),
    (">>", ">>"),
    ("&&", "and"),
    ("/\\", "and"),
    ("||", "or"),
    ("\\/", "or"),
    ("//", "//"),
    (":=", ":="),
    ("&", "and"),
    ("|", "|"),
    ("!", "not"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("%", "%"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    ("{", "{"),
    ("}", "}"),
    (",", ","),
    (";", ";"),
    (":", ":"),
    ("?", "?"),
    (".", "."),
];

const KEYWORDS: [&str; 8] = ["and", "or", "not", "implies", "exists", "mod", "true", "false"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    /// Punctuation, or a keyword in lower case.
    Symbol(&'static str),
    /// A character that starts no token.
    Stray(char),
    End,
}

/// A position in a text. Clone it to look ahead.
#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    /// From the start of the file, so that errors are located there.
    text: &'a str,
    token: Token<'a>,
    span: Range<usize>,
    depth: usize,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, range: Range<usize>) -> Lexer<'a> {
        let text = &text[..text.floor_char_boundary(range.end)];
        let start = text.floor_char_boundary(range.start);
        let mut lexer = Lexer { text, token: Token::End, span: start..start, depth: 0 };
        lexer.advance();
        lexer
    }

    pub(crate) fn peek(&self) -> Token<'a> {
        self.token
    }

    pub(crate) fn peek_second(&self) -> Token<'a> {
        let mut ahead = self.clone();
        ahead.advance();
        ahead.token
    }

    /// The byte offset of the next token.
    pub(crate) fn offset(&self) -> usize {
        self.span.start
    }

    /// Whether the next token follows a minus sign with no blank between.
    pub(crate) fn touches_minus(&self) -> bool {
        self.text[..self.span.start].ends_with('-')
    }

    pub(crate) fn advance(&mut self) {
        let rest = skip_blanks(&self.text[self.span.end..]);
        let prefix = |accept: fn(char) -> bool| &rest[..rest.find(|next| !accept(next)).unwrap_or(rest.len())];
        let (token, len) = match rest.chars().next() {
            None => (Token::End, 0),
            Some('0'..='9') => {
                let digits = prefix(|next| next.is_ascii_digit());
                (Token::Number(digits), digits.len())
            }
            Some(first) if first.is_alphabetic() || first == '_' => {
                let word = prefix(|next| next.is_alphanumeric() || next == '_' || next == '\'');
                let keyword = KEYWORDS.iter().find(|keyword| keyword.eq_ignore_ascii_case(word));
                (keyword.map_or(Token::Name(word), |keyword| Token::Symbol(keyword)), word.len())
            }
            Some(first) => match SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling)) {
                Some((spelling, symbol)) => (Token::Symbol(symbol), spelling.len()),
                None => (Token::Stray(first), first.len_utf8()),
            },
        };
        let start = self.text.len() - rest.len();
        (self.token, self.span) = (token, start..start + len);
    }

    pub(crate) fn is_at(&self, symbol: &'static str) -> bool {
        self.token == Token::Symbol(symbol)
    }

    /// Passes `symbol` if it is next.
    pub(crate) fn eat(&mut self, symbol: &'static str) -> bool {
        let found = self.is_at(symbol);
        if found {
            self.advance();
        }
        found
    }

    pub(crate) fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub(crate) fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.token else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    pub(crate) fn expected(&self, wanted: &str) -> Error {
        let found = match self.token {
            Token::End => "the end of the input".to_string(),
            Token::Stray(stray) => format!("`{}`", stray.escape_debug()),
            _ => format!("`{}`", self.text[self.span.clone()].chars().take(40).collect::<String>()),
        };
        self.error_at(self.offset(), format!("expected {wanted}, found {found}"))
    }

    pub(crate) fn error_at(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::parse_at(self.text, offset, message)
    }

    /// Counts one level of nesting, until [`Lexer::leave`].
    pub(crate) fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error_at(self.offset(), format!("this nests more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    pub(crate) fn leave(&mut self, levels: usize) {
        self.depth -= levels;
    }
}

/// Passes white space, byte order marks, comments, and backslashes that continue a line.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|next: char| next.is_whitespace() || next == '\u{feff}');
        if text.starts_with('#') {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        } else if text.starts_with("\\\n") || text.starts_with("\\\r") {
            text = &text[1..];
        } else {
            return text;
        }
    }
}
