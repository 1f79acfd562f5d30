//! Reads Slab's source text, and builds its IR on the way.
//!
//! ```text
//! statement = "fn" name "(" names ")" "=" value ";" | "let" name "=" value ";" | "print" value ";"
//! value     = "repeat" count "with" name "=" value "do" value | product {("+" | "-") product}
//! product   = postfix {("*" | "/" | "@") postfix}
//! postfix   = atom {"'" | "." name}
//! atom      = number | name | name "(" values ")" | "(" value ")" | "{" name ":" value {"," name ":" value} "}"
//! ```

use std::collections::HashMap;

use skewer_framework::prelude::*;
use skewer_upstream::{arith, func};

use crate::dialect::ops::{self, Arithmetic, Unknown};
use crate::infer::array;

/// How deeply values may nest.
const DEEPEST: usize = 100;
const RESERVED: [&str; 10] = ["do", "fn", "let", "main", "print", "ramp", "repeat", "scan", "sum", "with"];

type Parsed<T> = Result<T, Failed>;

/// Adds the program's functions to the module at `b`, and a `main` that runs its statements.
pub fn program(b: &mut Builder<'_>, file: &str, source: &str) -> Parsed<()> {
    let (context, module) = (b.context(), b.position());
    let main = func::func(b, "main", context.function(&[], &[]), None);
    let (tokens, unknown) = (tokens(context, file, source), Unknown {}.get(context));
    b.build_block(main.body, &[], |b, _| {
        let (names, arities) = (HashMap::new(), HashMap::new());
        let mut reader = Reader { b, tokens, next: 0, depth: 0, module, unknown, names, arities };
        while !reader.peek().is_empty() {
            reader.statement()?;
        }
        func::return_(reader.b, &[]);
        Ok(())
    })
}

/// Each word, number and mark, with its place; and an empty token at the end.
fn tokens<'text, 'ir>(context: Context<'ir>, file: &str, source: &'text str) -> Vec<(&'text str, Location<'ir>)> {
    let (mut tokens, mut end) = (Vec::new(), context.location(file, 1, 1));
    for (line, number) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
        let code = line.split('#').next().unwrap_or_default().trim_end();
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
            let goes_on = |letter: char| is_word(letter) || letter == '.' && first.is_ascii_digit();
            let length =
                if is_word(first) { rest.find(|it| !goes_on(it)).unwrap_or(rest.len()) } else { first.len_utf8() };
            let column = (code.len() - rest.len() + 1) as u32;
            tokens.push((&rest[..length], context.location(file, number, column)));
            end = context.location(file, number, column + length as u32);
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(("", end));
    tokens
}

struct Reader<'run, 'text, 'ir> {
    b: &'run mut Builder<'ir>,
    tokens: Vec<(&'text str, Location<'ir>)>,
    next: usize,
    depth: usize,
    module: Position<'ir>,
    unknown: Type<'ir>,
    names: HashMap<&'text str, Value<'ir>>,
    /// The functions so far. One can call only those before it, so inlining ends.
    arities: HashMap<&'text str, usize>,
}

impl<'text, 'ir> Reader<'_, 'text, 'ir> {
    fn peek(&self) -> &'text str {
        self.tokens[self.next].0
    }

    fn here(&self) -> Location<'ir> {
        self.tokens[self.next].1
    }

    /// The builder, set to give its ops this place in the source.
    fn at(&mut self, place: Location<'ir>) -> &mut Builder<'ir> {
        self.b.set_location(place);
        self.b
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.next += usize::from(is_next);
        is_next
    }

    /// Takes the next token if `read` makes something of it.
    fn token<T>(&mut self, wanted: &str, read: impl FnOnce(&'text str) -> Option<T>) -> Parsed<T> {
        let found = read(self.peek()).ok_or_else(|| self.here().error(format!("expected {wanted}")))?;
        self.next += 1;
        Ok(found)
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        self.token(&format!("'{token}'"), |next| (next == token).then_some(()))
    }

    fn name(&mut self) -> Parsed<&'text str> {
        self.token("a name", |next| {
            (next.starts_with(char::is_alphabetic) && !RESERVED.contains(&next)).then_some(next)
        })
    }

    fn count(&mut self) -> Parsed<u32> {
        self.token("a whole number below 2^32", |next| next.parse().ok())
    }

    /// Reads items, with commas between them, up to `end`.
    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            if !items.is_empty() {
                self.token(&format!("',' or '{end}'"), |next| (next == ",").then_some(()))?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn statement(&mut self) -> Parsed<()> {
        let place = self.here();
        if self.take("fn") {
            self.function()?;
        } else if self.take("let") {
            let name = self.name()?;
            self.expect("=")?;
            let value = self.value()?;
            self.names.insert(name, value);
        } else {
            self.token("'fn', 'let' or 'print'", |next| (next == "print").then_some(()))?;
            let value = self.value()?;
            let value = self.forget(value);
            ops::print(self.at(place), value);
        }
        self.expect(";")
    }

    fn function(&mut self) -> Parsed<()> {
        let (place, name) = (self.here(), self.name()?);
        if self.arities.contains_key(name) {
            return Err(place.error(format!("'{name}' is defined twice")));
        }
        self.expect("(")?;
        let parameters = self.list(")", Self::name)?;
        self.expect("=")?;
        let (ty, module) =
            (place.context().function(&vec![self.unknown; parameters.len()], &[self.unknown]), self.module);
        let function = self.at(place).at(module, |b| func::func(b, name, ty, Some("private")));
        self.body(function.body, HashMap::new(), &parameters, |b, value| func::return_(b, &[value]))?;
        self.arities.insert(name, parameters.len());
        Ok(())
    }

    /// Reads a value into `region`, where `visible` and `parameters` are in scope, and has `end` hand it over.
    fn body(
        &mut self,
        region: Region<'ir>,
        mut visible: HashMap<&'text str, Value<'ir>>,
        parameters: &[&'text str],
        end: impl FnOnce(&mut Builder<'ir>, Value<'ir>) -> Op<'ir>,
    ) -> Parsed<()> {
        let block = self.b.append_block(region, &vec![self.unknown; parameters.len()]);
        visible.extend(parameters.iter().copied().zip(block.arguments()));
        let (outer, position) = (std::mem::replace(&mut self.names, visible), self.b.position());
        self.b.set_position(Position::End(block));
        let value = self.value()?;
        let value = self.forget(value);
        end(self.b, value);
        self.names = outer;
        self.b.set_position(position);
        Ok(())
    }

    /// `value`, with an unknown type.
    fn forget(&mut self, value: Value<'ir>) -> Value<'ir> {
        if value.ty() == self.unknown { value } else { ops::cast(self.b, value, self.unknown) }
    }

    fn value(&mut self) -> Parsed<Value<'ir>> {
        if self.depth == DEEPEST {
            return Err(self.here().error(format!("values nest more than {DEEPEST} deep")));
        }
        self.depth += 1;
        let value = if self.peek() == "repeat" { self.repeat() } else { self.operators(&["+", "-"], Self::product) };
        self.depth -= 1;
        value
    }

    fn repeat(&mut self) -> Parsed<Value<'ir>> {
        let place = self.here();
        self.expect("repeat")?;
        let count = self.count()?;
        self.expect("with")?;
        let name = self.name()?;
        self.expect("=")?;
        let initial = self.value()?;
        let initial = self.forget(initial);
        self.expect("do")?;
        let repeat = ops::repeat(self.at(place), count, initial);
        self.body(repeat.body, self.names.clone(), &[name], ops::yield_)?;
        Ok(repeat.out)
    }

    fn product(&mut self) -> Parsed<Value<'ir>> {
        self.operators(&["*", "/", "@"], Self::postfix)
    }

    fn operators(&mut self, marks: &[&str], operand: fn(&mut Self) -> Parsed<Value<'ir>>) -> Parsed<Value<'ir>> {
        let mut lhs = operand(self)?;
        while marks.contains(&self.peek()) {
            let ((mark, place), unknown) = (self.tokens[self.next], self.unknown);
            self.next += 1;
            let (rhs, b) = (operand(self)?, self.at(place));
            lhs = match mark {
                "+" => ops::binary(b, Arithmetic::Add, lhs, rhs, unknown),
                "-" => ops::binary(b, Arithmetic::Sub, lhs, rhs, unknown),
                "*" => ops::binary(b, Arithmetic::Mul, lhs, rhs, unknown),
                "/" => ops::binary(b, Arithmetic::Div, lhs, rhs, unknown),
                _ => ops::matmul(b, lhs, rhs, unknown),
            };
        }
        Ok(lhs)
    }

    fn postfix(&mut self) -> Parsed<Value<'ir>> {
        let (mut value, unknown) = (self.atom()?, self.unknown);
        loop {
            let place = self.here();
            if self.take("'") {
                value = ops::transpose(self.at(place), value, unknown);
            } else if self.take(".") {
                let name = self.name()?;
                value = ops::field(self.at(place), value, name, unknown);
            } else {
                return Ok(value);
            }
        }
    }

    fn atom(&mut self) -> Parsed<Value<'ir>> {
        let (token, place) = self.tokens[self.next];
        if token.starts_with(|first: char| first.is_ascii_digit()) {
            let number = self.token("a number", |next| next.parse().ok())?;
            return Ok(arith::constant(self.at(place), place.context().f64().float_attr(number)));
        }
        if self.take("(") {
            let value = self.value()?;
            return self.expect(")").map(|()| value);
        }
        if self.take("{") {
            return self.record(place);
        }
        self.token("a value", |next| next.starts_with(char::is_alphabetic).then_some(()))?;
        if self.take("(") {
            return self.call(token, place);
        }
        self.names.get(token).copied().ok_or_else(|| place.error(format!("'{token}' is not defined")))
    }

    fn record(&mut self, place: Location<'ir>) -> Parsed<Value<'ir>> {
        let fields = self.list("}", |this| Ok((this.name()?, this.expect(":").and_then(|()| this.value())?)))?;
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, value) in fields {
            if names.contains(&name) {
                return Err(place.error(format!("the field '{name}' is given twice")));
            }
            names.extend(place.context().string_attr(name).as_str());
            values.push(value);
        }
        let unknown = self.unknown;
        Ok(ops::pack(self.at(place), names, &values, unknown))
    }

    fn call(&mut self, name: &str, place: Location<'ir>) -> Parsed<Value<'ir>> {
        if name == "ramp" {
            let [rows, columns] = self.list(")", Self::count)?[..] else {
                return Err(place.error("'ramp' takes the numbers of rows and of columns"));
            };
            return Ok(ops::ramp(self.at(place), array(place.context(), [rows.into(), columns.into()])));
        }
        let (arguments, unknown) = (self.list(")", Self::value)?, self.unknown);
        let arity = if matches!(name, "scan" | "sum") { Some(1) } else { self.arities.get(name).copied() };
        match arity {
            None => Err(place.error(format!("there is no function '{name}' before this"))),
            Some(arity) if arity != arguments.len() => {
                Err(place.error(format!("'{name}' takes {arity} values, not {}", arguments.len())))
            }
            _ if name == "scan" => Ok(ops::scan(self.at(place), arguments[0])),
            _ if name == "sum" => Ok(ops::sum(self.at(place), arguments[0], unknown)),
            _ => Ok(ops::call(self.at(place), name, &arguments, unknown)),
        }
    }
}
