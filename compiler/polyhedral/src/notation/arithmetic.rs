//! The grammar of sums, products and quotients.
//!
//! isl reads a few of them otherwise than arithmetic does: it takes a minus sign to be part of the number after it, and
//! a divisor to be a whole product. Either reading would surprise someone, so those need brackets.

use std::rc::Rc;

use super::Token;
use super::syntax::{Grammar, Kind, Node, apply, joined, node};
use crate::{Int, Result};

const MAX_DIGITS: usize = 1000;
const FUNCTIONS: [&str; 6] = ["floor", "ceil", "floord", "ceild", "min", "max"];

impl Grammar<'_, '_> {
    pub(super) fn sum(&mut self) -> Result<Rc<Node>> {
        if let Some(sum) = self.read_ahead.take() {
            return Ok(sum);
        }
        let mut terms = vec![self.term()?];
        while self.lexer.eat("+") || self.lexer.is_at("-") {
            terms.push(self.term()?);
        }
        Ok(joined("+", terms))
    }

    /// As in isl, a sign or a coefficient applies to the rest of the term: `-2i mod 3` is `-2(i mod 3)`.
    fn term(&mut self) -> Result<Rc<Node>> {
        if self.lexer.eat("-") {
            self.check_negated_quotient()?;
            return Ok(apply("-", vec![self.nested(Self::term)?]));
        }
        let mut product = self.factor()?;
        let mut levels = 0;
        loop {
            let operator = match self.lexer.peek() {
                Token::Symbol(operator @ ("*" | "/" | "//" | "%" | "mod")) => {
                    self.lexer.advance();
                    operator
                }
                Token::Name(_) | Token::Symbol("(" | "[") if matches!(product.kind, Kind::Number(_)) => "*",
                _ => break,
            };
            self.lexer.enter()?;
            levels += 1;
            let is_coefficient = operator == "*" && matches!(product.kind, Kind::Number(_));
            product = apply(operator, vec![product, if is_coefficient { self.term()? } else { self.factor()? }]);
            if matches!(operator, "/" | "//") && self.lexer.is_at("*") {
                let advice = format!("write `(a {operator} b) * c` or `a {operator} (b * c)`");
                return Err(self
                    .lexer
                    .error_at(self.lexer.offset(), format!("`a {operator} b * c` needs brackets: {advice}")));
            }
        }
        self.lexer.leave(levels);
        Ok(product)
    }

    /// Refuses `7 // 2` or `2^3 // 2`, if that is next. A minus sign has just been read.
    fn check_negated_quotient(&self) -> Result<()> {
        let mut ahead = self.lexer.clone();
        let Token::Number(_) = ahead.peek() else { return Ok(()) };
        ahead.advance();
        if ahead.eat("^") {
            ahead.advance();
        }
        if ahead.is_at("//") {
            return Err(self
                .lexer
                .error_at(self.lexer.offset(), "`-a // b` needs brackets: write `(-a) // b` or `-(a // b)`"));
        }
        Ok(())
    }

    /// `digits`, with the exponent that may follow. `minus` is where they start, if a minus sign touches them.
    fn power_of(&mut self, digits: &str, minus: Option<usize>) -> Result<Int> {
        let base: Int = digits.parse()?;
        if !self.lexer.eat("^") {
            return Ok(base);
        }
        let most = MAX_DIGITS / digits.len();
        let exponent = if let Token::Number(exponent) = self.lexer.peek() { exponent.parse().ok() } else { None };
        let exponent: usize = exponent
            .filter(|&exponent| exponent <= most)
            .ok_or_else(|| self.lexer.expected(&format!("an exponent up to {most}")))?;
        if let Some(offset) = minus.filter(|_| exponent.is_multiple_of(2)) {
            return Err(self.lexer.error_at(offset, "`-a^b` needs brackets: write `-(a^b)`, or leave out the sign"));
        }
        self.lexer.advance();
        Ok((0..exponent).fold(Int::ONE, |power, _| power * &base))
    }

    fn factor(&mut self) -> Result<Rc<Node>> {
        let (offset, token) = (self.lexer.offset(), self.lexer.peek());
        if !matches!(token, Token::Number(_) | Token::Name(_) | Token::Symbol("(" | "[" | "-" | "true" | "false")) {
            return Err(self.lexer.expected("an expression"));
        }
        let minus = self.lexer.touches_minus().then_some(offset);
        self.lexer.advance();
        let kind = match token {
            Token::Number(digits) if digits.len() <= MAX_DIGITS => Kind::Number(self.power_of(digits, minus)?),
            Token::Symbol("(") => {
                let inner = self.formula()?;
                self.lexer.expect(")")?;
                return Ok(inner);
            }
            Token::Symbol("[") => {
                let inner = self.nested(Self::sum)?;
                self.lexer.expect("]")?;
                Kind::Apply("floor", vec![inner])
            }
            Token::Symbol("-") => Kind::Apply("-", vec![self.nested(Self::factor)?]),
            Token::Symbol(truth) => Kind::Apply(if truth == "true" { "and" } else { "or" }, Vec::new()),
            Token::Name(name) => match (self.lookup(name), FUNCTIONS.into_iter().find(|known| *known == name)) {
                (_, Some(function)) if self.lexer.eat("(") => {
                    let arguments = self.nested(|this| this.separated(",", Self::sum))?;
                    self.lexer.expect(")")?;
                    Kind::Apply(function, arguments)
                }
                (Some(var), _) => Kind::Variable(var),
                _ => return Err(self.lexer.error_at(offset, format!("`{name}` is not a parameter or a variable"))),
            },
            _ => return Err(self.lexer.error_at(offset, format!("a number may have at most {MAX_DIGITS} digits"))),
        };
        Ok(node(offset, kind))
    }
}
