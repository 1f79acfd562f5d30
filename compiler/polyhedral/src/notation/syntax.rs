//! The grammar of what stands between braces, read into a tree with resolved names.

use std::ops::Range;
use std::rc::Rc;

use super::{Lexer, Token};
use crate::{Int, Params, Result, Tuple};

/// Rows are dense, so far more variables than this would only exhaust the memory.
pub(super) const MAX_VARIABLES: usize = 1000;
const COMPARISONS: [&str; 10] = ["<=", "<", ">=", ">", "=", "!=", "<<", "<<=", ">>", ">>="];

/// An expression or a formula. One grammar serves both, as a parenthesis may open either.
pub(super) struct Node {
    pub offset: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    Number(Int),
    Variable(usize),
    /// An operator or a function, by its spelling. `+`, `and`, `or` and `,` take any number of operands.
    Apply(&'static str, Vec<Rc<Node>>),
    Exists(Range<usize>, Rc<Node>),
}

/// One `tuple -> tuple : formula`.
pub(super) struct Clause {
    pub offset: usize,
    pub tuples: Vec<Tuple>,
    /// What stands in each dimension, unless that is just a new name.
    pub entries: Vec<Option<Rc<Node>>>,
    pub conditions: Vec<Rc<Node>>,
    /// The parameters, the dimensions and the quantified variables.
    pub n_vars: usize,
}

pub(super) struct Grammar<'a, 'l> {
    pub lexer: &'l mut Lexer<'a>,
    scope: Vec<(&'a str, usize)>,
    params: &'l Params,
    clause: Clause,
    /// Between the brackets of a tuple a new variable would take the place of a dimension.
    in_tuple: bool,
    /// A sum that was read before it turned out to start a formula.
    pub read_ahead: Option<Rc<Node>>,
}

/// The parameters of what stands between braces, and the conditions that their list puts on them.
#[derive(Clone, Default)]
pub(super) struct Parameters {
    pub names: Params,
    pub conditions: Vec<Rc<Node>>,
}

/// Reads the value or the range of `parameters.names[index]`, which follows its `=`.
pub(super) fn parameter_range(lexer: &mut Lexer, parameters: &mut Parameters, index: usize) -> Result<()> {
    let variable = node(lexer.offset(), Kind::Variable(index));
    let mut grammar = Grammar::new(lexer, parameters);
    let value = grammar.value_or_range(&variable)?;
    grammar.clause.conditions.extend(value.map(|value| apply("=", vec![variable, value])));
    parameters.conditions = grammar.clause.conditions;
    Ok(())
}

pub(super) fn clause(lexer: &mut Lexer, parameters: &Parameters) -> Result<Clause> {
    let mut grammar = Grammar::new(lexer, parameters);
    if !grammar.lexer.is_at(":") {
        loop {
            let tuple = grammar.tuple()?;
            grammar.clause.tuples.push(tuple);
            if grammar.clause.tuples.len() == 2 || !grammar.lexer.eat("->") {
                break;
            }
        }
    }
    grammar.in_tuple = false;
    if (grammar.lexer.eat(":") || grammar.lexer.eat("|")) && !grammar.lexer.is_at("}") && !grammar.lexer.is_at(";") {
        let condition = grammar.formula()?;
        grammar.clause.conditions.push(condition);
    }
    Ok(grammar.clause)
}

pub(super) fn node(offset: usize, kind: Kind) -> Rc<Node> {
    Rc::new(Node { offset, kind })
}

pub(super) fn apply(operator: &'static str, operands: Vec<Rc<Node>>) -> Rc<Node> {
    node(operands[0].offset, Kind::Apply(operator, operands))
}

pub(super) fn joined(operator: &'static str, mut operands: Vec<Rc<Node>>) -> Rc<Node> {
    if operands.len() == 1 { operands.remove(0) } else { apply(operator, operands) }
}

impl<'a, 'l> Grammar<'a, 'l> {
    fn new(lexer: &'l mut Lexer<'a>, Parameters { names, conditions }: &'l Parameters) -> Self {
        let (offset, conditions) = (lexer.offset(), conditions.clone());
        let clause = Clause { offset, tuples: Vec::new(), entries: Vec::new(), conditions, n_vars: names.len() };
        Grammar { lexer, scope: Vec::new(), params: names, clause, in_tuple: true, read_ahead: None }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<usize> {
        let local = self.scope.iter().rfind(|(bound, _)| *bound == name).map(|(_, var)| *var);
        local.or_else(|| self.params.iter().position(|param| **param == *name))
    }

    fn new_variable(&mut self) -> Result<Rc<Node>> {
        if self.clause.n_vars >= MAX_VARIABLES {
            return Err(self.lexer.error_at(self.lexer.offset(), format!("more than {MAX_VARIABLES} variables")));
        }
        self.clause.n_vars += 1;
        Ok(node(self.lexer.offset(), Kind::Variable(self.clause.n_vars - 1)))
    }

    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lexer.enter()?;
        let result = rule(self)?;
        self.lexer.leave(1);
        Ok(result)
    }

    pub(super) fn separated(
        &mut self,
        separator: &'static str,
        rule: fn(&mut Self) -> Result<Rc<Node>>,
    ) -> Result<Vec<Rc<Node>>> {
        let mut operands = vec![rule(self)?];
        while self.lexer.eat(separator) {
            operands.push(rule(self)?);
        }
        Ok(operands)
    }

    fn tuple(&mut self) -> Result<Tuple> {
        let name = if let Token::Name(_) = self.lexer.peek() { Some(self.lexer.name()?) } else { None };
        if !self.lexer.eat("[") {
            return Err(self.lexer.expected(if name.is_some() { "`[`" } else { "a tuple" }));
        }
        let tuple = if self.is_at_inner_tuple() {
            let first = self.nested(Self::tuple)?;
            self.lexer.expect("->")?;
            Tuple::pair(first, self.nested(Self::tuple)?)
        } else {
            let before = self.clause.entries.len();
            while !self.lexer.is_at("]") && (self.clause.entries.len() == before || self.lexer.eat(",")) {
                self.dimension()?;
            }
            Tuple::anonymous(self.clause.entries.len() - before)
        };
        self.lexer.expect("]")?;
        Ok(tuple.with_name(name))
    }

    /// A bracket may also open an old-style floor, which no arrow follows.
    fn is_at_inner_tuple(&self) -> bool {
        let mut ahead = self.lexer.clone();
        if let Token::Name(_) = ahead.peek() {
            return ahead.peek_second() == Token::Symbol("[");
        }
        let mut open = 0;
        while open > 0 || ahead.is_at("[") {
            open += i32::from(ahead.is_at("[")) - i32::from(ahead.is_at("]"));
            ahead.advance();
            if open == 0 || ahead.peek() == Token::End {
                return open > 0 || ahead.is_at("->");
            }
        }
        false
    }

    /// `*`, `i`, `i = value`, `value`, or a range `low:high` in the place of a value.
    fn dimension(&mut self) -> Result<()> {
        let variable = self.new_variable()?;
        self.clause.entries.push(None);
        if self.lexer.eat("*") {
            return Ok(());
        }
        if let Token::Name(name) = self.lexer.peek()
            && self.lookup(name).is_none()
            && matches!(self.lexer.peek_second(), Token::Symbol("," | "]" | "="))
        {
            self.lexer.advance();
            self.scope.push((name, self.clause.n_vars - 1));
            if !self.lexer.eat("=") {
                return Ok(());
            }
        }
        *self.clause.entries.last_mut().expect("pushed above") = self.value_or_range(&variable)?;
        Ok(())
    }

    /// Gives a value. A range becomes conditions on `variable`.
    fn value_or_range(&mut self, variable: &Rc<Node>) -> Result<Option<Rc<Node>>> {
        let low = if self.lexer.is_at(":") { None } else { Some(self.value()?) };
        if !self.lexer.eat(":") {
            return Ok(low);
        }
        self.clause.conditions.extend(low.map(|low| apply("<=", vec![low, variable.clone()])));
        if !self.lexer.is_at(",") && !self.lexer.is_at("]") {
            let high = self.sum()?;
            self.clause.conditions.push(apply("<=", vec![variable.clone(), high]));
        }
        Ok(None)
    }

    /// A sum, or `condition ? value : value`. Unlike a formula it ends at a comma.
    fn value(&mut self) -> Result<Rc<Node>> {
        let first = self.sum()?;
        if !self.lexer.is_at("?") && !COMPARISONS.iter().any(|comparison| self.lexer.is_at(comparison)) {
            return Ok(first);
        }
        self.read_ahead = Some(first);
        self.formula()
    }

    pub(super) fn formula(&mut self) -> Result<Rc<Node>> {
        self.nested(|this| {
            let mut cases = Vec::new();
            while cases.is_empty() || this.lexer.eat("or") || this.lexer.eat("|") {
                cases.push(joined("and", this.separated("and", Self::literal)?));
            }
            let first = joined("or", cases);
            if this.lexer.eat("implies") {
                Ok(apply("or", vec![apply("not", vec![first]), this.formula()?]))
            } else if this.lexer.eat("?") {
                let then = this.sum()?;
                this.lexer.expect(":")?;
                Ok(apply("?", vec![first, then, this.value()?]))
            } else {
                Ok(first)
            }
        })
    }

    fn literal(&mut self) -> Result<Rc<Node>> {
        if self.lexer.eat("not") {
            return Ok(apply("not", vec![self.nested(Self::literal)?]));
        }
        if self.lexer.is_at("exists") {
            return self.exists();
        }
        let list = |this: &mut Self| this.separated(",", Self::sum).map(|items| joined(",", items));
        let mut left = list(self)?;
        let mut links = Vec::new();
        while let Some(comparison) = COMPARISONS.into_iter().find(|&comparison| self.lexer.eat(comparison)) {
            let right = list(self)?;
            links.push(apply(comparison, vec![left, right.clone()]));
            left = right;
        }
        Ok(if links.is_empty() { left } else { joined("and", links) })
    }

    fn exists(&mut self) -> Result<Rc<Node>> {
        let offset = self.lexer.offset();
        if self.in_tuple {
            return Err(self.lexer.error_at(offset, "`exists` cannot stand inside a tuple"));
        }
        self.lexer.advance();
        let (outer_scope, first) = (self.scope.len(), self.clause.n_vars);
        let is_bracketed = self.lexer.eat("(");
        let mut conditions = Vec::new();
        loop {
            let name = self.lexer.name()?;
            let (variable, var) = (self.new_variable()?, self.clause.n_vars - 1);
            if self.lexer.eat("=") {
                conditions.push(apply("=", vec![variable, self.sum()?]));
            }
            self.scope.push((name, var));
            if !self.lexer.eat(",") {
                break;
            }
        }
        let vars = first..self.clause.n_vars;
        self.lexer.expect(":")?;
        conditions.push(self.formula()?);
        if is_bracketed {
            self.lexer.expect(")")?;
        }
        self.scope.truncate(outer_scope);
        Ok(node(offset, Kind::Exists(vars, joined("and", conditions))))
    }
}
