//! The loop IR as text.

use std::fmt::{self, Write};

use super::{Block, Context, Counted, Definition, Instance, Node, Place, Program, Sharing, Source, Steps, Storage};
use super::{BufferId, Team, lift};
use crate::linear::{Atom, Linear, Test, Var};
use crate::model::Model;

fn list<T: fmt::Display>(items: impl IntoIterator<Item = T>, between: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<String>>().join(between)
}

impl fmt::Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter(index) => write!(f, "p{index}"),
            Self::Local(index) => write!(f, "v{index}"),
            Self::Dim(index) => write!(f, "c{index}"),
        }
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Var(var) => var.fmt(f),
            Self::Floor(dividend, divisor) => write!(f, "floord({dividend}, {divisor})"),
            Self::Min(parts) => write!(f, "min({})", list(parts.iter(), ", ")),
            Self::Max(parts) => write!(f, "max({})", list(parts.iter(), ", ")),
            Self::Select(parts) => write!(f, "({} ? {} : {})", parts.0, parts.1, parts.2),
        }
    }
}

impl fmt::Display for Linear {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (atom, factor)) in self.terms().iter().enumerate() {
            f.write_str([["", "-"], [" + ", " - "]][usize::from(index > 0)][usize::from(*factor < 0)])?;
            if factor.abs() == 1 { write!(f, "{atom}") } else { write!(f, "{} * {atom}", factor.abs()) }?;
        }
        match self.constant {
            constant if self.terms().is_empty() => write!(f, "{constant}"),
            0 => Ok(()),
            constant => write!(f, " {} {}", if constant < 0 { '-' } else { '+' }, constant.abs()),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NonNegative(value) => write!(f, "{value} >= 0"),
            Self::All(parts) if parts.is_empty() => f.write_str("true"),
            Self::All(parts) => f.write_str(&list(parts, " and ")),
            Self::Any(parts) => write!(f, "({})", list(parts, " or ")),
        }
    }
}

impl fmt::Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "for {} = {} to {}", self.var, self.low, self.high)?;
        if self.step > 1 { write!(f, " by {}", self.step) } else { Ok(()) }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.storage {
            Storage::Array(array) => write!(f, "A{}", array.index()),
            Storage::Buffer(buffer) => write!(f, "B{}", buffer.index()),
        }?;
        write!(f, "[{}]{}", list(&self.subscripts[0], ", "), times(self.lanes()))
    }
}

fn times(lanes: i64) -> String {
    if lanes > 1 { format!(" x {lanes}") } else { String::new() }
}

pub fn print(program: &Program<'_>, model: &Model<'_>) -> String {
    let mut printer = Printer { program, model, text: String::new(), depth: 0 };
    printer.block(&program.body);
    printer.text
}

struct Printer<'a, 'ir, 'model> {
    program: &'a Program<'ir>,
    model: &'a Model<'model>,
    text: String,
    depth: usize,
}

impl Printer<'_, '_, '_> {
    fn line(&mut self, line: impl fmt::Display) {
        _ = writeln!(self.text, "{:1$}{line}", "", 2 * self.depth);
    }

    fn nested(&mut self, head: impl fmt::Display, body: &Block<'_>) {
        self.line(head);
        self.depth += 1;
        self.block(body);
        self.depth -= 1;
    }

    fn block(&mut self, block: &Block<'_>) {
        for node in block {
            self.node(node);
        }
    }

    fn buffers(&self, buffers: &[BufferId]) -> String {
        let each = |&id: &BufferId| {
            let buffer = &self.program.symbols.buffers[id];
            format!("B{}: {} x {} at {}", id.index(), buffer.count, buffer.element, buffer.address)
        };
        list(buffers.iter().map(each), ", ")
    }

    fn node(&mut self, node: &Node<'_>) {
        match node {
            Node::Let(var, Definition::Sum(value)) => self.line(format_args!("let {var} = {value}")),
            Node::Let(var, Definition::Product(a, b)) => self.line(format_args!("let {var} = ({a}) * ({b})")),
            Node::Let(var, Definition::Quotient(a, b)) => self.line(format_args!("let {var} = ({a}) / ({b})")),
            Node::Let(var, Definition::Threads) => self.line(format_args!("let {var} = threads")),
            Node::Let(var, Definition::Load(place)) => self.line(format_args!("let {var} = {place}")),
            Node::If { test, then, otherwise } => {
                self.nested(format_args!("if {test}"), then);
                if !otherwise.is_empty() {
                    self.nested("else", otherwise);
                }
            }
            Node::For(the_loop) => self.nested(&the_loop.counted, &the_loop.body),
            Node::Team(team) => self.team(team),
            Node::Within(Context::Version(number), body) => self.nested(format_args!("version {number}"), body),
            Node::Within(Context::Compact, body) => self.nested("rarely", body),
            Node::Within(_, body) => self.block(body),
            Node::Allocate(buffers, body) => self.nested(format_args!("with {}", self.buffers(buffers)), body),
            Node::Store(Source::Index(value), place) => self.line(format_args!("{place} = {value}")),
            Node::Store(Source::Constant(value), place) => self.line(format_args!("{place} = {value}")),
            Node::Store(Source::Load(value), place) => self.line(format_args!("{place} = {value}")),
            Node::Run(instances) => self.instances(instances),
            Node::Steps(steps) => self.steps(steps),
            Node::VectorFold(fold) => {
                let targets = list(fold.targets.iter().flatten(), ", ");
                self.line(format_args!("{}, folding into {targets}", fold.counted));
                self.depth += 1;
                self.instances(&fold.chains);
                self.depth -= 1;
            }
            Node::Combine(it) => {
                let (parts, targets) = (list(&it.parts, ", "), list(it.targets.iter().flatten(), ", "));
                self.line(format_args!("{}, folding {parts} into {targets}", it.counted));
            }
            Node::Tile(tile, body) => {
                self.nested(format_args!("{} tiles of {}", tile.tiling.keyword(), list(&tile.sizes, "x")), &lift(body));
            }
            Node::Innermost(it) => self.nested(format_args!("{}{}", it.counted(), times(it.lanes)), &lift(&it.body)),
        }
    }

    fn team(&mut self, team: &Team<'_>) {
        let mut head = match &team.sharing {
            Sharing::Loop { var, count, .. } => format!("on threads, for {var} below {count}"),
            Sharing::Pipeline { vars, counts } => {
                format!("on threads as a pipeline, for {} below {}", list(vars, ", "), list(counts, ", "))
            }
        };
        if team.condition.decided() != Some(true) {
            head += &format!(", if {}", team.condition);
        }
        if !team.buffers.is_empty() {
            head += &format!(", each with {}", self.buffers(&team.buffers));
        }
        self.nested(head, &team.body);
    }

    fn steps(&mut self, steps: &Steps<'_>) {
        if !steps.held.is_empty() || !steps.rolled.is_empty() {
            let places = steps.held.iter().map(|held| &held.place).chain(&steps.rolled);
            self.line(format_args!("in registers: {}", list(places, ", ")));
        }
        let outside = self.depth;
        let unrolled = steps.unrolled.iter().map(|counted| format!("{counted}, unrolled"));
        for head in steps.loops.iter().map(Counted::to_string).chain(unrolled) {
            self.line(head);
            self.depth += 1;
        }
        self.instances(&steps.instances);
        self.depth = outside;
    }

    fn instances(&mut self, instances: &[Instance<'_>]) {
        for instance in instances {
            let name = self.model.statements[instance.statement].name();
            let mut line = format!("{name}({}){}", list(&instance.coordinates[0], ", "), times(instance.lanes()));
            if !instance.given.is_empty() {
                line += &format!(" from {}", list(instance.given.iter().map(|(_, place)| place), ", "));
            }
            if let Some((_, place)) = &instance.saved {
                line = format!("{place} = operand of {line}");
            }
            self.line(line);
        }
    }
}
