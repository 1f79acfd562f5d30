//! Prints a schedule tree in isl's YAML form.

use std::fmt::{self, Display, Formatter};

use super::{Band, Branch, LoopType, Node, ScheduleTree};
use crate::{BasicSet, MultiUnionPwAff, Set, Space, Tuple, UnionSet, params, row};

impl Display for ScheduleTree {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "domain: \"{}\"", self.domain)?;
        Printer { f, indent: 0, depth: 0 }.child(&self.root)
    }
}

struct Printer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    indent: usize,
    /// The number of members of the outer bands.
    depth: usize,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: fmt::Arguments<'_>) -> fmt::Result {
        writeln!(self.f, "{:1$}{text}", "", self.indent)
    }

    fn quoted(&mut self, key: &str, value: &dyn Display) -> fmt::Result {
        self.line(format_args!("{key}: \"{value}\""))
    }

    fn child(&mut self, node: &Node) -> fmt::Result {
        if matches!(node, Node::Leaf) {
            return Ok(());
        }
        self.line(format_args!("child:"))?;
        Printer { f: self.f, indent: self.indent + 2, depth: self.depth }.node(node)
    }

    fn node(&mut self, node: &Node) -> fmt::Result {
        match node {
            Node::Leaf => {}
            Node::Sequence(branches) => return self.branches("sequence", branches),
            Node::Set(branches) => return self.branches("set", branches),
            Node::Band(band, _) => self.band(band)?,
            Node::Filter(filter, _) => self.quoted("filter", filter)?,
            Node::Context(context, _) => self.quoted("context", context)?,
            Node::Mark(name, _) => self.quoted("mark", &name.replace('\\', "\\\\").replace('"', "\\\""))?,
            Node::Extension(extension, _) => self.quoted("extension", extension)?,
        }
        node.children().try_for_each(|child| self.child(child))
    }

    fn branches(&mut self, key: &str, branches: &[Branch]) -> fmt::Result {
        self.line(format_args!("{key}:{}", if branches.is_empty() { " []" } else { "" }))?;
        for branch in branches {
            self.quoted("- filter", &branch.filter)?;
            Printer { f: self.f, indent: self.indent + 2, depth: self.depth }.child(&branch.node)?;
        }
        Ok(())
    }

    fn band(&mut self, band: &Band) -> fmt::Result {
        let members = band.members.iter().map(|member| member.schedule.clone()).collect();
        self.quoted("schedule", &MultiUnionPwAff { name: None, members })?;
        if band.permutable {
            self.line(format_args!("permutable: 1"))?;
        }
        if band.members.iter().any(|member| member.coincident) {
            let flags: Vec<&str> =
                band.members.iter().map(|member| if member.coincident { "1" } else { "0" }).collect();
            self.line(format_args!("coincident: [ {} ]", flags.join(", ")))?;
        }
        let options = options(band, self.depth);
        if !options.maps().is_empty() {
            self.quoted("options", &options)?;
        }
        self.depth += band.members.len();
        Ok(())
    }
}

fn options(band: &Band, depth: usize) -> UnionSet {
    let mut options = UnionSet::empty(params(&[]));
    if let Some(isolate) = &band.isolate {
        let outer = isolate.space().n_out().min(depth);
        let pair = Tuple::pair(Tuple::anonymous(outer), Tuple::anonymous(isolate.space().n_out() - outer));
        options.add(
            isolate.clone().with_space(Space::set(isolate.space().params.clone(), pair.with_name(Some("isolate")))),
        );
    }
    for (index, member) in (0_i64..).zip(&band.members) {
        for (loop_type, name) in LoopType::NAMED {
            let mut request = |tuple: Tuple| {
                let mut position = BasicSet::universe(Space::set(params(&[]), tuple));
                position.add_equality(&row::from_i64(&[-index, 1]));
                options.add(Set::from(position));
            };
            if member.loop_type == loop_type {
                request(Tuple::named(name, 1));
            }
            if member.isolated_loop_type == loop_type {
                request(Tuple::pair(Tuple::named("isolate", 0), Tuple::named(name, 1)));
            }
        }
    }
    options
}
