//! Finds the affine expressions that have a `floordiv`, in the maps, sets and subscripts of a text.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::input::nesting::{MAX_OPERATORS, ends_word, length_until, string_length};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Add,
    Mul,
    FloorDiv,
    CeilDiv,
    Mod,
}

/// One item of an expression in postfix order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Apply(Operator),
}

const NEGATE: [Step; 2] = [Step::Constant(-1), Step::Apply(Operator::Mul)];

#[derive(Default)]
pub(super) struct Expression {
    pub span: Range<usize>,
    pub steps: Vec<Step>,
    /// The offsets of the brackets around whole terms that follow a `+`.
    pub loose_brackets: Vec<usize>,
}

pub(super) struct Reader<'text> {
    text: &'text [u8],
    /// Where the next token starts, and where the last one ended.
    at: usize,
    end: usize,
    /// What each name of the current map or op stands for.
    names: FxHashMap<&'text [u8], Step>,
    /// Whether a bare name is being declared a symbol, as in `[s0, s1]`.
    in_square_brackets: bool,
    expression: Expression,
}

fn token_length(text: &[u8]) -> usize {
    match text {
        [] => 0,
        [b'/', b'/', ..] => length_until(text, |byte| byte == b'\n' || byte == b'\r'),
        [b'"', ..] => string_length(text).min(text.len()),
        [b'-', b'>', ..] => 2,
        [b'0', b'x', ..] => 1 + length_until(&text[1..], |byte| !byte.is_ascii_hexdigit()),
        [b'0'..=b'9', ..] | [b'%', b'0'..=b'9', ..] => length_until(text, |byte| !byte.is_ascii_digit()),
        [b'%' | b'#' | b'!' | b'^', ..] => length_until(text, |byte| ends_word(byte) && byte != b'-'),
        [first, ..] if !ends_word(*first) => length_until(text, ends_word),
        _ => 1,
    }
}

impl<'text> Reader<'text> {
    pub(super) fn new(text: &'text [u8]) -> Self {
        let (names, expression) = Default::default();
        let mut reader = Self { text, at: 0, end: 0, names, in_square_brackets: false, expression };
        reader.skip_blanks();
        reader
    }

    fn peek(&self) -> &'text [u8] {
        let rest = &self.text[self.at..];
        &rest[..token_length(rest)]
    }

    fn skip_blanks(&mut self) {
        while matches!(self.text[self.at..], [b' ' | b'\t' | b'\n' | b'\r', ..] | [b'/', b'/', ..]) {
            self.at += self.peek().len();
        }
    }

    fn take(&mut self) -> &'text [u8] {
        let token = self.peek();
        self.at += token.len();
        self.end = self.at;
        self.skip_blanks();
        token
    }

    fn push(&mut self, steps: &[Step]) {
        self.expression.steps.extend(steps);
    }

    /// A sum, or two that a set compares, which the parser subtracts.
    fn constraint(&mut self) -> Option<()> {
        self.sum()?;
        let (relation, count) = (self.peek(), self.expression.steps.len());
        if !matches!(relation, b"<" | b">" | b"=") || !self.text[self.at + 1..].trim_ascii_start().starts_with(b"=") {
            return Some(());
        }
        self.take();
        self.take();
        self.sum()?;
        if relation == b"<" {
            self.expression.steps.rotate_left(count);
        }
        self.push(&NEGATE);
        self.push(&[Step::Apply(Operator::Add)]);
        Some(())
    }

    fn sum(&mut self) -> Option<()> {
        self.product()?;
        while let sign @ (b"+" | b"-") = self.peek() {
            self.take();
            let brackets = self.product()?;
            match sign {
                b"+" => self.expression.loose_brackets.extend(brackets.into_iter().flatten()),
                _ => self.push(&NEGATE),
            }
            self.push(&[Step::Apply(Operator::Add)]);
        }
        Some(())
    }

    /// Gives the offsets of the brackets, if the term is all in one pair.
    fn product(&mut self) -> Option<Option<[usize; 2]>> {
        let start = self.at;
        self.operand()?;
        let mut brackets = (self.text[start] == b'(').then(|| [start, self.end - 1]);
        loop {
            let operator = match self.peek() {
                b"*" => Operator::Mul,
                b"floordiv" => Operator::FloorDiv,
                b"ceildiv" => Operator::CeilDiv,
                b"mod" => Operator::Mod,
                _ => return Some(brackets),
            };
            self.take();
            self.operand()?;
            self.push(&[Step::Apply(operator)]);
            brackets = None;
        }
    }

    fn operand(&mut self) -> Option<()> {
        let mut negations = 0;
        while self.peek() == b"-" {
            self.take();
            negations += 1;
        }
        match self.take() {
            b"(" => {
                self.sum()?;
                (self.take() == b")").then_some(())?;
            }
            b"symbol" if self.peek() == b"(" => {
                let [_, name, _] = [(); 3].map(|()| self.take());
                self.name(name, true);
            }
            [b'0', b'x', digits @ ..] => self.number(digits, 16)?,
            digits @ [b'0'..=b'9', ..] => self.number(digits, 10)?,
            name @ [b'%', ..] => self.name(name, false),
            name @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => self.name(name, self.in_square_brackets),
            _ => return None,
        }
        self.push(&NEGATE.repeat(negations));
        // Within brackets, nothing longer has passed the check of nesting; outside, it is no affine expression.
        (self.expression.steps.len() <= 8 * MAX_OPERATORS).then_some(())
    }

    fn number(&mut self, digits: &[u8], radix: u32) -> Option<()> {
        self.push(&[Step::Constant(i64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?)]);
        Some(())
    }

    fn name(&mut self, name: &'text [u8], is_symbol: bool) {
        let new = if is_symbol { Step::Symbol } else { Step::Dimension }(self.names.len());
        let step = *self.names.entry(name).or_insert(new);
        self.push(&[step]);
    }
}

impl Iterator for Reader<'_> {
    type Item = Expression;

    fn next(&mut self) -> Option<Expression> {
        loop {
            match self.take() {
                b"" => return None,
                b"(" | b"," | b"=" => {}
                b"[" => self.in_square_brackets = true,
                other => {
                    self.in_square_brackets &= !matches!(other, b"]" | b"<" | b"{");
                    if other == b"<" && self.peek() != b"=" || other.starts_with(b"affine.") {
                        self.names = FxHashMap::default();
                    }
                    continue;
                }
            }
            let start = self.at;
            self.expression = Expression::default();
            if self.constraint().is_some() && self.expression.steps.contains(&Step::Apply(Operator::FloorDiv)) {
                self.expression.span = start..self.end;
                return Some(std::mem::take(&mut self.expression));
            }
            self.at = start;
        }
    }
}
