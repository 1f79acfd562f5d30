//! Prints a program as C statements, which need `min`, `max` and `floord` defined.

use std::fmt::{self, Display, Formatter};

use super::ast::{Comparison, Condition, Division, Expr, For, Node, Program};
use super::width::needs_long;

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut prefix = String::from("c");
        while self.parameters.iter().any(|name| is_numbered(name, &prefix)) || calls_numbered(&self.body, &prefix) {
            prefix.push('_');
        }
        let counter_type = if needs_long(&self.body) { "long" } else { "int" };
        Printer { out, program: self, prefix: &prefix, counter_type, indent: 0 }.block(&self.body)
    }
}

fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<usize>().is_ok())
}

fn any_node(block: &[Node], test: &dyn Fn(&Node) -> bool) -> bool {
    block.iter().any(|node| {
        test(node)
            || match node {
                Node::For(For { body, .. }) | Node::Mark { body, .. } => any_node(body, test),
                Node::If { then, otherwise, .. } => any_node(then, test) || any_node(otherwise, test),
                Node::Call { .. } => false,
            }
    })
}

fn calls_numbered(block: &[Node], prefix: &str) -> bool {
    any_node(block, &|node| matches!(node, Node::Call { statement, .. } if is_numbered(statement, prefix)))
}

/// Where an expression stands, from the loosest binding place to the tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Place {
    Alone,
    Compared,
    Dividend,
    Factor,
}

struct Printer<'a, 'f> {
    out: &'a mut Formatter<'f>,
    program: &'a Program,
    /// Starts the name of each iterator, and of nothing else.
    prefix: &'a str,
    counter_type: &'a str,
    indent: usize,
}

impl Printer<'_, '_> {
    fn block(&mut self, block: &[Node]) -> fmt::Result {
        block.iter().try_for_each(|node| self.node(node))
    }

    fn start_line(&mut self) -> fmt::Result {
        (0..self.indent).try_for_each(|_| self.out.write_str("  "))
    }

    fn indented(&mut self, block: &[Node]) -> fmt::Result {
        self.indent += 1;
        self.block(block)?;
        self.indent -= 1;
        Ok(())
    }

    fn node(&mut self, node: &Node) -> fmt::Result {
        self.start_line()?;
        match node {
            Node::For(the_loop) => self.for_loop(the_loop),
            Node::If { condition, then, otherwise } if otherwise.is_empty() => {
                self.if_header(condition)?;
                self.body(then)
            }
            Node::If { condition, then, otherwise } => self.if_chain(condition, then, otherwise),
            Node::Mark { name, body } => {
                // A line break, or a backslash before ours, would move code into or out of the comment.
                writeln!(self.out, "// {}", name.replace(['\n', '\r', '\\'], " "))?;
                self.block(body)
            }
            Node::Call { statement, arguments } => {
                write!(self.out, "{statement}(")?;
                for (position, argument) in arguments.iter().enumerate() {
                    self.out.write_str(if position > 0 { ", " } else { "" })?;
                    self.expr(argument, Place::Alone)?;
                }
                self.out.write_str(");\n")
            }
        }
    }

    fn body(&mut self, body: &[Node]) -> fmt::Result {
        let bare = match body {
            [Node::If { otherwise, .. }] => otherwise.is_empty(),
            [Node::For(_) | Node::Call { .. }] => true,
            _ => false,
        };
        self.out.write_str(if bare { "\n" } else { " {\n" })?;
        self.indented(body)?;
        if bare { Ok(()) } else { self.close() }
    }

    fn close(&mut self) -> fmt::Result {
        self.start_line()?;
        self.out.write_str("}\n")
    }

    fn if_header(&mut self, condition: &Condition) -> fmt::Result {
        self.out.write_str("if (")?;
        self.condition(condition, false)?;
        self.out.write_str(")")
    }

    fn if_chain(&mut self, condition: &Condition, then: &[Node], otherwise: &[Node]) -> fmt::Result {
        self.if_header(condition)?;
        self.out.write_str(" {\n")?;
        self.indented(then)?;
        if otherwise.is_empty() {
            return self.close();
        }
        self.start_line()?;
        self.out.write_str("} else ")?;
        if let [Node::If { condition, then, otherwise }] = otherwise {
            return self.if_chain(condition, then, otherwise);
        }
        self.out.write_str("{\n")?;
        self.indented(otherwise)?;
        self.close()
    }

    fn for_loop(&mut self, the_loop: &For) -> fmt::Result {
        let (prefix, depth) = (self.prefix, the_loop.depth);
        write!(self.out, "for ({} {prefix}{depth} = ", self.counter_type)?;
        self.extreme("max", &the_loop.lower, Place::Alone)?;
        if the_loop.upper.is_empty() {
            self.out.write_str("; 1")?;
        } else if let Some(ends) = the_loop.upper.iter().map(exclusive).collect::<Option<Vec<Expr>>>() {
            write!(self.out, "; {prefix}{depth} < ")?;
            self.extreme("min", &ends, Place::Compared)?;
        } else {
            write!(self.out, "; {prefix}{depth} <= ")?;
            self.extreme("min", &the_loop.upper, Place::Compared)?;
        }
        write!(self.out, "; {prefix}{depth} += {})", the_loop.stride)?;
        self.body(&the_loop.body)
    }

    fn extreme(&mut self, function: &str, operands: &[Expr], place: Place) -> fmt::Result {
        match operands {
            [] => Ok(()),
            [only] => self.expr(only, place),
            [rest @ .., last] => {
                write!(self.out, "{function}(")?;
                self.extreme(function, rest, Place::Alone)?;
                self.out.write_str(", ")?;
                self.expr(last, Place::Alone)?;
                self.out.write_str(")")
            }
        }
    }

    fn condition(&mut self, condition: &Condition, nested: bool) -> fmt::Result {
        let (parts, joint) = match condition {
            Condition::Compare(left, comparison, right) => {
                self.expr(left, Place::Compared)?;
                self.out.write_str(match comparison {
                    Comparison::Equal => " == ",
                    Comparison::AtMost => " <= ",
                    Comparison::AtLeast => " >= ",
                })?;
                return self.expr(right, Place::Compared);
            }
            Condition::And(parts) => (parts, " && "),
            Condition::Or(parts) => (parts, " || "),
        };
        self.out.write_str(if nested { "(" } else { "" })?;
        for (position, part) in parts.iter().enumerate() {
            self.out.write_str(if position > 0 { joint } else { "" })?;
            self.condition(part, true)?;
        }
        self.out.write_str(if nested { ")" } else { "" })
    }

    fn expr(&mut self, expr: &Expr, place: Place) -> fmt::Result {
        let bracketed = match expr {
            Expr::Select(..) => place > Place::Alone,
            Expr::Sum { terms, constant } => {
                place == Place::Factor || (place == Place::Dividend && (terms.len() > 1 || *constant != 0))
            }
            Expr::Divide(Division::Exact | Division::NonNegative, ..) | Expr::Remainder(..) => place >= Place::Dividend,
            _ => false,
        };
        self.out.write_str(if bracketed { "(" } else { "" })?;
        match expr {
            Expr::Constant(value) => write!(self.out, "{value}")?,
            Expr::Parameter(position) => self.out.write_str(&self.program.parameters[*position])?,
            Expr::Iterator(depth) => write!(self.out, "{}{depth}", self.prefix)?,
            Expr::Sum { terms, constant } => self.sum(terms, *constant)?,
            Expr::Divide(Division::Floor, dividend, divisor) => {
                self.out.write_str("floord(")?;
                self.expr(dividend, Place::Alone)?;
                write!(self.out, ", {divisor})")?;
            }
            Expr::Divide(_, dividend, divisor) => {
                self.expr(dividend, Place::Dividend)?;
                write!(self.out, " / {divisor}")?;
            }
            Expr::Remainder(dividend, divisor) => {
                self.expr(dividend, Place::Dividend)?;
                write!(self.out, " % {divisor}")?;
            }
            Expr::Min(operands) => self.extreme("min", operands, Place::Alone)?,
            Expr::Max(operands) => self.extreme("max", operands, Place::Alone)?,
            Expr::Select(condition, then, otherwise) => {
                self.condition(condition, false)?;
                self.out.write_str(" ? ")?;
                self.expr(then, Place::Compared)?;
                self.out.write_str(" : ")?;
                self.expr(otherwise, Place::Alone)?;
            }
        }
        self.out.write_str(if bracketed { ")" } else { "" })
    }

    fn sum(&mut self, terms: &[(i64, Expr)], constant: i64) -> fmt::Result {
        for (position, (coefficient, operand)) in terms.iter().enumerate() {
            self.out.write_str(match (position, *coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            let size = coefficient.unsigned_abs();
            if size != 1 {
                write!(self.out, "{size} * ")?;
            }
            let tight = size != 1 || (position == 0 && *coefficient < 0);
            self.expr(operand, if tight { Place::Factor } else { Place::Compared })?;
        }
        match constant.signum() {
            0 => Ok(()),
            1 => write!(self.out, " + {constant}"),
            _ => write!(self.out, " - {}", constant.unsigned_abs()),
        }
    }
}

/// One more than `bound`, if that reads better.
fn exclusive(bound: &Expr) -> Option<Expr> {
    match bound {
        Expr::Sum { terms, constant } if *constant < 0 => {
            Some(Expr::Sum { terms: terms.clone(), constant: constant + 1 })
        }
        _ => None,
    }
}
