//! A calculator over sets and relations.

use rustc_hash::FxHashMap;

use crate::notation::Token;
use crate::{BasicMap, Budget, Error, Map, Parser, Result, Space, Tuple, UnionMap, row};

#[derive(Clone)]
enum Value {
    Relation(UnionMap),
    Truth(bool),
}

/// The infix operators, from the loosest to the tightest. All group to the left.
const INFIX: [&[&str]; 5] = [&["=", "<=", "<", ">=", ">"], &["->"], &["+", "-"], &["*", "%"], &["."]];

/// Each `wrap (s -> s)` doubles a tuple, so a few lines could otherwise ask for any amount of memory.
const MAX_TUPLE_SIZE: usize = 1000;

/// The number of dimensions and brackets.
fn size(tuple: &Tuple) -> usize {
    1 + tuple.as_pair().map_or(tuple.len(), |(first, second)| size(first) + size(second))
}

type Prefix = fn(&UnionMap, &Budget) -> Result<UnionMap>;

fn prefix_operator(name: &str) -> Option<Prefix> {
    Some(match name {
        "domain" | "dom" => UnionMap::domain,
        "range" | "ran" => UnionMap::range,
        "params" => |union, budget| Ok(union.params(budget)?.into()),
        "deltas" => UnionMap::deltas,
        "lexmin" => UnionMap::lexmin,
        "lexmax" => UnionMap::lexmax,
        "coalesce" => UnionMap::coalesce,
        "sample" => sample,
        "complement" => |union, budget| union.try_map(|map| map.complement(budget)),
        "disjoint" => |union, budget| union.try_map(|map| map.make_disjoint(budget)),
        "affine_hull" | "aff" => |union, budget| union.try_map(|map| Ok(map.affine_hull(budget)?.into())),
        "convex_hull" | "poly" => |union, budget| union.try_map(|map| Ok(map.convex_hull(budget)?.into())),
        "simple_hull" => |union, budget| union.try_map(|map| Ok(map.simple_hull(budget)?.into())),
        "wrap" => |union, _| Ok(union.wrap()),
        "unwrap" => |union, _| union.try_map(Map::unwrap),
        "identity" => |union, _| Ok(union.identity()),
        "domain_map" => |union, _| Ok(union.domain_map()),
        "range_map" => |union, _| Ok(union.range_map()),
        _ => return None,
    })
}

fn sample(union: &UnionMap, budget: &Budget) -> Result<UnionMap> {
    for map in union.maps() {
        if let Some(point) = map.sample(budget)? {
            let mut only = BasicMap::universe(map.space().clone());
            for (var, value) in point.iter().enumerate() {
                let mut equality = row::unit(var + 2, var + 1);
                equality[0] = -value;
                only.add_equality(&equality);
            }
            return Ok(Map::from(only.simplified()).into());
        }
    }
    Ok(UnionMap::empty(union.parameters().clone()))
}

fn apply_infix(operator: &str, left: &UnionMap, right: &UnionMap, budget: &Budget) -> Result<Value> {
    let all = |union: &UnionMap, test: fn(&Space) -> bool| {
        !union.is_plainly_empty() && union.maps().iter().all(|map| test(map.space()))
    };
    let is_map_and_set = all(left, Space::is_map) && all(right, Space::is_set);
    let is_strict_subset =
        |left: &UnionMap, right| Ok::<_, Error>(left.is_subset(right, budget)? && !right.is_subset(left, budget)?);
    Ok(match operator {
        "=" => Value::Truth(left.is_equal(right, budget)?),
        "<=" => Value::Truth(left.is_subset(right, budget)?),
        ">=" => Value::Truth(right.is_subset(left, budget)?),
        "<" => Value::Truth(is_strict_subset(left, right)?),
        ">" => Value::Truth(is_strict_subset(right, left)?),
        _ => Value::Relation(match operator {
            "->" => UnionMap::from_domain_and_range(left, right, budget)?,
            "+" => left.union(right),
            "-" if is_map_and_set => left.subtract_domain(right, budget)?,
            "-" => left.subtract(right, budget)?,
            "*" if is_map_and_set => left.intersect_domain(right, budget)?,
            "*" => left.intersect(right, budget)?,
            "%" if is_map_and_set => left.gist(&left.universe().intersect_domain(right, budget)?, budget)?,
            "%" if all(right, Space::is_params) => left.gist_params(&right.params(budget)?, budget)?,
            "%" => left.gist(right, budget)?,
            _ => left.apply_range(right, budget)?,
        }),
    })
}

struct Calculator<'a> {
    parser: Parser<'a>,
    variables: FxHashMap<&'a str, Value>,
    budget: &'a Budget,
}

impl Calculator<'_> {
    /// The value of a statement, unless it is an assignment.
    fn statement(&mut self) -> Result<Option<Value>> {
        let lexer = &mut self.parser.lexer;
        if lexer.peek_second() != Token::Symbol(":=") {
            return self.infix(0).map(Some);
        }
        let (offset, name) = (lexer.offset(), lexer.name()?);
        if name == "is_empty" || prefix_operator(name).is_some() {
            return Err(lexer.error_at(offset, format!("`{name}` is an operator, and cannot name a value")));
        }
        lexer.advance();
        let value = self.infix(0)?;
        self.variables.insert(name, value);
        Ok(None)
    }

    fn relation(&self, value: Value, offset: usize) -> Result<UnionMap> {
        match value {
            Value::Relation(relation) => {
                let tuples = relation.maps().iter().flat_map(|map| [&map.space().domain, &map.space().range]).flatten();
                if tuples.map(size).max() > Some(MAX_TUPLE_SIZE) {
                    let message = format!("a tuple has more than {MAX_TUPLE_SIZE} dimensions and brackets");
                    return Err(self.parser.lexer.error_at(offset, message));
                }
                Ok(relation)
            }
            Value::Truth(_) => Err(self.parser.lexer.error_at(offset, "expected a set or a map, found a truth value")),
        }
    }

    fn located<T>(&self, outcome: Result<T>, offset: usize) -> Result<T> {
        outcome.map_err(|error| match error {
            Error::Invalid(message) | Error::Unbounded(message) => self.parser.lexer.error_at(offset, message),
            other => other,
        })
    }

    fn infix(&mut self, level: usize) -> Result<Value> {
        let Some(operators) = INFIX.get(level) else { return self.prefix() };
        let mut value = self.infix(level + 1)?;
        loop {
            let offset = self.parser.lexer.offset();
            let Some(operator) = operators.iter().find(|operator| self.parser.lexer.eat(operator)) else {
                return Ok(value);
            };
            let right = self.infix(level + 1)?;
            let (left, right) = (self.relation(value, offset)?, self.relation(right, offset)?);
            value = self.located(apply_infix(operator, &left, &right, self.budget), offset)?;
        }
    }

    fn prefix(&mut self) -> Result<Value> {
        self.parser.lexer.enter()?;
        let offset = self.parser.lexer.offset();
        let value = match self.parser.lexer.peek() {
            Token::Name(name) if name == "is_empty" || prefix_operator(name).is_some() => {
                self.parser.lexer.advance();
                let operand = self.prefix().and_then(|operand| self.relation(operand, offset))?;
                match prefix_operator(name) {
                    Some(operator) => Value::Relation(self.located(operator(&operand, self.budget), offset)?),
                    None => Value::Truth(operand.is_empty(self.budget)?),
                }
            }
            _ => self.postfix()?,
        };
        self.parser.lexer.leave(1);
        Ok(value)
    }

    fn postfix(&mut self) -> Result<Value> {
        let mut value = self.primary()?;
        loop {
            let offset = self.parser.lexer.offset();
            if self.parser.lexer.eat("^") {
                if !self.parser.lexer.eat("-") || self.parser.lexer.peek() != Token::Number("1") {
                    return Err(self.parser.lexer.error_at(offset, "the only power is the inverse, `^-1`"));
                }
                self.parser.lexer.advance();
                value = Value::Relation(self.relation(value, offset)?.reverse());
            } else if self.parser.lexer.is_at("(") {
                let argument = self.primary().and_then(|argument| self.relation(argument, offset))?;
                value = Value::Relation(argument.apply(&self.relation(value, offset)?, self.budget)?);
            } else {
                return Ok(value);
            }
        }
    }

    fn primary(&mut self) -> Result<Value> {
        let lexer = &mut self.parser.lexer;
        match lexer.peek() {
            Token::Symbol("[" | "{") => self.parser.union_map().map(Value::Relation),
            Token::Symbol("(") => {
                lexer.advance();
                let value = self.infix(0)?;
                self.parser.lexer.expect(")").map(|()| value)
            }
            Token::Name(name) => {
                let unknown = || lexer.error_at(lexer.offset(), format!("`{name}` has no value"));
                let value = self.variables.get(name).cloned().ok_or_else(unknown)?;
                lexer.advance();
                Ok(value)
            }
            _ => Err(lexer.expected("a set, a map or a name")),
        }
    }
}

/// Runs statements such as `s := { [i] : 0 <= i < 9 }; lexmax s;`, and gives a line for each value.
pub(crate) fn run(text: &str, budget: &Budget) -> Result<String> {
    let mut calculator = Calculator { parser: Parser::new(text, budget), variables: FxHashMap::default(), budget };
    let mut output = String::new();
    while !calculator.parser.at_end() {
        match calculator.statement()? {
            Some(Value::Relation(relation)) => output += &format!("{}\n", without_redundancy(&relation, budget)?),
            Some(Value::Truth(truth)) => output += &format!("{truth}\n"),
            None => {}
        }
        if !calculator.parser.at_end() {
            calculator.parser.lexer.expect(";")?;
        }
    }
    Ok(output)
}

fn without_redundancy(relation: &UnionMap, budget: &Budget) -> Result<UnionMap> {
    let tidy = |part: &BasicMap| part.detect_equalities(budget)?.remove_redundant(budget);
    relation.try_map(|map| map.remove_empty(budget)?.try_map_parts(tidy))
}
