//! Loop nests in a short notation, turned into isl's. The tests and the benchmark beside libisl share this.
//!
//! A nest starts with its name and its sizes, as in `scan N=100`. Below that, indented by two spaces a level, come
//! `for i 0 N` (from 0 up to N - 1), `down i 0 N` (the same values, backward), `if i<N-1`, and statements:
//! `a[i] = b[i] c[]` writes its left side and reads its right, and `+=` also reads its left.

use skewer_polyhedral::{Accesses, Budget, Node, Result, ScheduleTree, UnionMap};

/// PolyBench's 30 computations, at its large sizes.
pub const POLYBENCH: &str = include_str!("polybench.nests");

/// Whether a nest's sizes are parameters or numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizes {
    Parametric,
    Constant,
}

/// A nest in isl's notation.
pub struct Nest {
    pub name: String,
    pub reads: String,
    pub writes: String,
    /// The original order, as a tree.
    pub tree: String,
}

/// The nests of a file, which blank lines separate.
pub fn nests(text: &str, sizes: Sizes) -> Vec<Nest> {
    text.split("\n\n").filter(|block| !block.starts_with('#')).map(|block| Nest::new(block, sizes)).collect()
}

impl Nest {
    pub fn new(text: &str, sizes: Sizes) -> Nest {
        let (header, body) = text.split_once('\n').expect("a header line");
        let mut words = header.split(' ');
        let name = words.next().expect("a name").to_owned();
        let (mut body, mut parameters) = (body.to_owned(), Vec::new());
        for (size, value) in words.map(|word| word.split_once('=').expect("a size and its value")) {
            match sizes {
                Sizes::Parametric => parameters.push(size),
                Sizes::Constant => body = body.replace(size, value),
            }
        }
        let head = if parameters.is_empty() { String::new() } else { format!("[{}] -> ", parameters.join(", ")) };
        let mut translator = Translator { head, ..Translator::default() };
        let root = translator.block(&body.lines().collect::<Vec<_>>(), 2);
        let union = |parts: &[String]| format!("{}{{ {} }}", translator.head, parts.join("; "));
        let tree = format!("{{ domain: \"{}\", child: {root} }}", union(&translator.domains));
        Nest { name, reads: union(&translator.reads), writes: union(&translator.writes), tree }
    }

    /// The flow, anti and output dependences, without those that a write in between makes redundant.
    pub fn dependences(&self, budget: &Budget) -> Result<UnionMap> {
        let tree = ScheduleTree::parse(&self.tree, budget)?;
        let (reads, writes): (UnionMap, UnionMap) = (self.reads.parse()?, self.writes.parse()?);
        let none = UnionMap::empty(reads.parameters().clone());
        let between = |sinks: &UnionMap, may_sources: &UnionMap| -> Result<UnionMap> {
            let (sinks, may_sources) = (sinks.clone(), may_sources.clone());
            let accesses = Accesses { sinks, must_sources: writes.clone(), may_sources, kills: none.clone() };
            Ok(accesses.flow(&tree, budget)?.may_dependence)
        };
        Ok(between(&reads, &none)?.union(&between(&writes, &reads)?))
    }
}

/// Tiles every permutable band of two members or more.
pub fn tile_all(node: &mut Node, size: i64) -> Result<()> {
    for index in 0..node.children().count() {
        tile_all(node.child_mut(index).expect("a child"), size)?;
    }
    match node {
        Node::Band(band, _) if band.permutable && band.members.len() > 1 => {
            let sizes = vec![size; band.members.len()];
            node.tile(&sizes)
        }
        _ => Ok(()),
    }
}

#[derive(Default)]
struct Translator<'a> {
    head: String,
    counters: Vec<&'a str>,
    conditions: Vec<String>,
    instances: Vec<String>,
    domains: Vec<String>,
    reads: Vec<String>,
    writes: Vec<String>,
}

impl<'a> Translator<'a> {
    fn block(&mut self, lines: &[&'a str], indent: usize) -> String {
        let mut branches = Vec::new();
        for item in lines.chunk_by(|_, next| next[indent..].starts_with(' ')) {
            let first = self.instances.len();
            let node = self.item(item, indent);
            branches.push((format!("{}{{ {} }}", self.head, self.instances[first..].join("; ")), node));
        }
        if let [(_, only)] = &branches[..] {
            return only.clone();
        }
        let branches: Vec<_> =
            branches.iter().map(|(filter, node)| format!("{{ filter: \"{filter}\", child: {node} }}")).collect();
        format!("{{ sequence: [ {} ] }}", branches.join(", ")).replace(", child: leaf", "")
    }

    fn item(&mut self, lines: &[&'a str], indent: usize) -> String {
        match lines[0].split_whitespace().collect::<Vec<_>>()[..] {
            [kind @ ("for" | "down"), counter, lower, upper] => {
                let first = self.instances.len();
                self.counters.push(counter);
                let body = self.guarded(format!("{lower} <= {counter} < {upper}"), &lines[1..], indent);
                self.counters.pop();
                let sign = if kind == "down" { "-" } else { "" };
                let times: Vec<_> =
                    self.instances[first..].iter().map(|name| format!("{name} -> [({sign}{counter})]")).collect();
                format!("{{ schedule: \"{}[{{ {} }}]\", child: {body} }}", self.head, times.join("; "))
                    .replace(", child: leaf", "")
            }
            ["if", condition] => self.guarded(condition.to_owned(), &lines[1..], indent),
            [target, operator, ref operands @ ..] => {
                let instance = format!("S{}[{}]", self.instances.len(), self.counters.join(", "));
                let conditions =
                    if self.conditions.is_empty() { "0 = 0".into() } else { self.conditions.join(" and ") };
                let access = |element: &&str| format!("{instance} -> {element} : {conditions}");
                self.writes.push(access(&target));
                self.reads.extend(operands.iter().chain((operator == "+=").then_some(&target)).map(access));
                self.domains.push(format!("{instance} : {conditions}"));
                self.instances.push(instance);
                "leaf".into()
            }
            _ => panic!("cannot read `{}`", lines[0]),
        }
    }

    fn guarded(&mut self, condition: String, body: &[&'a str], indent: usize) -> String {
        self.conditions.push(condition);
        let node = self.block(body, indent + 2);
        self.conditions.pop();
        node
    }
}
