//! Writes a survey as the plan or the summary that the runtime interprets.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::{Carried, Code, LOCAL, MOST_ARGUMENTS, NO_ARRAY, Plan, Role, Step};

use super::arrays::{Arrays, Safety};
use super::calls::{Argument, Call};
use super::nodes::{Key, Knowledge, NodeId, Operation};
use super::survey::{Event, SHARED, Site, Survey};
use crate::flow::LoopId;
use crate::ir::Value;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Moving,
    Fixed,
    Private,
}

/// What is surveyed.
#[derive(Clone, Copy)]
enum Subject<'a> {
    Loop(&'a Arrays),
    /// With these parameters. All of it is one part.
    Function(&'a [Value]),
}

pub struct Program {
    pub bytes: Vec<u8>,
    /// What the record starts with.
    pub keys: Vec<Key>,
}

enum Item {
    Loop(LoopId),
    Effect(Operation),
}

struct Writer<'a> {
    survey: &'a Survey<'a>,
    subject: Subject<'a>,
    part: Part,
    items: FxHashMap<LoopId, Vec<Item>>,
    needed: BTreeSet<NodeId>,
    places: FxHashMap<NodeId, u32>,
    steps: Vec<Step>,
    keys: &'a mut Vec<Key>,
}

pub fn write(survey: &Survey<'_>, arrays: &Arrays, carried: &[Carried], ignore_cost: bool) -> Program {
    let mut keys = Vec::new();
    let [moving, fixed, private] = [Part::Moving, Part::Fixed, Part::Private].map(|part| {
        let mut writer = Writer::new(survey, Subject::Loop(arrays), part, &mut keys);
        if part == Part::Moving || !writer.items.is_empty() {
            writer.need_loop(SHARED);
            writer.nodes_of(None);
            writer.write_loop(SHARED);
        }
        writer.steps
    });
    let mut plan = Plan {
        keys: keys.len() as u32,
        carried_count: carried.len() as u8,
        may_stop: arrays.may_stop(),
        ignores_cost: ignore_cost,
        is_pipeline: arrays.is_pipeline,
        // A callee may have such a loop of its own, which is shared only if this one is not.
        is_relaxed: !survey.calls.is_empty() || survey.function.instructions().any(|each| !each.fast_math().is_empty()),
        undecided: arrays.written.iter().rev().fold(0, |mask, array| mask << 1 | u32::from(array.is_undecided)),
        ..Plan::default()
    };
    plan.carried[..carried.len()].copy_from_slice(carried);
    plan.arrays.iter_mut().zip(&arrays.written).for_each(|(kind, array)| *kind = array.kind);
    Program { bytes: plan.encode([&moving, &fixed, &private]), keys }
}

/// The steps of one iteration of the surveyed loop, which stands for one call of a function, and the addresses that
/// they use.
pub fn summarise(survey: &Survey<'_>, parameters: &[Value]) -> (Vec<Step>, Vec<Key>) {
    let mut keys = Vec::new();
    let mut writer = Writer::new(survey, Subject::Function(parameters), Part::Moving, &mut keys);
    writer.nodes_of(None);
    writer.write_iteration(SHARED);
    (writer.steps, keys)
}

impl<'a> Writer<'a> {
    fn new(survey: &'a Survey<'a>, subject: Subject<'a>, part: Part, keys: &'a mut Vec<Key>) -> Self {
        let (items, needed, places, steps) = Default::default();
        let mut writer = Self { survey, subject, part, items, needed, places, steps, keys };
        writer.gather();
        writer
    }

    fn tag(&self, access: usize) -> u16 {
        let array = match self.subject {
            Subject::Loop(arrays) => arrays.array_of(access),
            Subject::Function(parameters) => parameters.iter().position(|&it| it == self.survey.accesses[access].root),
        };
        array.map_or(NO_ARRAY, |array| array as u16)
    }

    /// The steps of a call, if it matters to this part.
    fn call(&self, call: &Call, site: Site) -> Vec<Operation> {
        let is_private = |argument: &Argument| match (*argument, self.subject) {
            (Argument::Pointer(access), Subject::Loop(arrays)) => arrays.role_of(access) == Some(Role::Private),
            _ => false,
        };
        if self.part == Part::Fixed || self.part == Part::Private && !call.arguments.iter().any(is_private) {
            return Vec::new();
        }
        let pass = |argument: &Argument| {
            let (value, tag, bits) = match *argument {
                Argument::Number(value) => (value, NO_ARRAY, 0),
                Argument::Pointer(access) => (self.survey.accesses[access].address, self.tag(access), 0),
                Argument::Local(address) => (address, LOCAL, 0),
                Argument::Variable { value, bits } => (value, LOCAL, bits),
            };
            Operation { tag, number: bits.into(), ..Operation::new(Code::Argument, 64, &[value]) }
        };
        let last = Operation {
            tag: self.survey.depth(site.scope) as u16,
            number: call.arguments.len() as i64,
            ..Operation::new(Code::Call, 64, &[call.summary, call.callee, site.reach])
        };
        call.arguments.iter().map(pass).chain([last]).collect()
    }

    fn access(&self, index: usize) -> Option<(Part, Operation)> {
        let (access, nodes) = (self.survey.accesses[index], &self.survey.nodes);
        let (mut base, mut number) = nodes.split(access.address);
        let mut code = if access.touch.is_write { Code::Write } else { Code::Read };
        let step = |code: Code, base: NodeId, number: i64| Operation {
            tag: self.tag(index),
            number,
            ..Operation::new(code, 64, &[base, access.bytes, access.site.reach])
        };
        let Subject::Loop(arrays) = self.subject else {
            let is_harmless = code == Code::Read && access.root.is_read_only_global();
            return (!is_harmless).then(|| (self.part, step(code, base, number)));
        };
        let array = arrays.array_of(index);
        if let Some(bins) = array.map(|array| &arrays.written[array]).filter(|array| array.is_open) {
            (code, base, number) = (Code::OpenBins, bins.root, 0);
        }
        let tables = self.table_depths(base);
        let part = match arrays.role_of(index) {
            _ if self.part == Part::Moving && array.is_some_and(|array| arrays.written[array].is_undecided) => {
                Part::Moving
            }
            Some(Role::Private) => Part::Private,
            // In `x[j][i]` the rows are the same for all iterations, so they are listed once.
            _ if !access.touch.is_write && tables != 0 && tables & 1 == 0 => Part::Fixed,
            _ if nodes[base].moves || nodes[access.bytes].moves => Part::Moving,
            _ => Part::Fixed,
        };
        (arrays.safety[index] == Safety::Planned).then(|| (part, step(code, base, number)))
    }

    /// The depths of the loops whose counters index the tables that `id` is loaded from.
    fn table_depths(&self, id: NodeId) -> u8 {
        let (mut pending, mut seen, mut depths) = (vec![id], FxHashSet::default(), 0);
        while let Some(id) = pending.pop() {
            let node = self.survey.nodes[id];
            if node.knowledge == Knowledge::Tabled && seen.insert(id) {
                match node.operation.code {
                    Code::Load | Code::Loop => depths |= node.depths | u8::from(node.moves),
                    _ => pending.extend(node.operation.inputs()),
                }
            }
        }
        depths
    }

    /// Lists this part's effects under their loops. Backwards, a loop's items are complete when it is met.
    fn gather(&mut self) {
        let mut seen = FxHashSet::default();
        let mut work: FxHashMap<(LoopId, NodeId), usize> = FxHashMap::default();
        let mut listed: Vec<(LoopId, Item)> = Vec::new();
        for &(site, event) in &self.survey.events {
            let effect =
                |code: Code, operand: NodeId| (Part::Moving, Operation::new(code, 64, &[operand, operand, site.reach]));
            let (part, mut operation) = match event {
                Event::Loop(id) => {
                    listed.push((site.scope, Item::Loop(id)));
                    continue;
                }
                Event::Call(index) => {
                    let steps = self.call(&self.survey.calls[index], site);
                    listed.extend(steps.into_iter().map(|step| (site.scope, Item::Effect(step))));
                    continue;
                }
                Event::Access(index) => match self.access(index) {
                    Some(access) if seen.insert((site.scope, access.1)) => access,
                    _ => continue,
                },
                Event::Leave => effect(Code::Leave, site.reach),
                Event::Term => effect(Code::Term, site.reach),
                Event::Stack(bytes) => effect(Code::Stack, bytes),
                Event::Work(_) => effect(Code::Work, site.reach),
            };
            if part != self.part {
                continue;
            }
            if let Event::Work(units) = event {
                let first = *work.entry((site.scope, site.reach)).or_insert(listed.len());
                if let Some((_, Item::Effect(earlier))) = listed.get_mut(first) {
                    earlier.number += units as i64;
                    continue;
                }
                operation.number = units as i64;
            }
            listed.push((site.scope, Item::Effect(operation)));
        }
        for (scope, item) in listed.into_iter().rev() {
            match item {
                Item::Loop(id) if !self.items.contains_key(&id) => continue,
                Item::Loop(id) => self.need_loop(id),
                Item::Effect(operation) => self.need(operation.inputs().collect()),
            }
            self.items.entry(scope).or_default().push(item);
        }
    }

    fn need_loop(&mut self, id: LoopId) {
        self.need(vec![self.survey.loops[&id].count, self.survey.loops[&id].entry]);
    }

    fn need(&mut self, mut pending: Vec<NodeId>) {
        while let Some(node) = pending.pop() {
            if self.needed.insert(node) {
                pending.extend(self.survey.nodes[node].operation.inputs());
            }
        }
    }

    fn nodes_of(&mut self, scope: Option<LoopId>) {
        let nodes = &self.survey.nodes;
        let is_own = |&id: &NodeId| nodes[id].scope == scope && nodes[id].operation.code != Code::Loop;
        for id in self.needed.iter().copied().filter(is_own).collect::<Vec<NodeId>>() {
            let mut step = nodes[id].operation.step(|operand| self.places[&operand]);
            if step.code == Code::Key {
                step.number = self.number_of(nodes.keys[step.number as usize]) as i64;
            }
            self.places.insert(id, self.steps.len() as u32);
            self.steps.push(step);
        }
    }

    fn number_of(&mut self, key: Key) -> usize {
        let mut first = 0;
        if let Subject::Function(parameters) = self.subject {
            match parameters.iter().position(|&parameter| Key::Value(parameter) == key) {
                Some(index) => return index,
                None => first = MOST_ARGUMENTS,
            }
        }
        self.keys.extend((!self.keys.contains(&key)).then_some(key));
        first + self.keys.iter().position(|&other| other == key).expect("it was just added")
    }

    fn write_loop(&mut self, id: LoopId) {
        let (counted, nodes, start) = (self.survey.loops[&id], &self.survey.nodes, self.steps.len());
        let is_unrolled = match self.part {
            // A summary also serves for the trace of private arrays.
            Part::Moving => matches!(self.subject, Subject::Function(_)) && self.needed.contains(&counted.counter),
            Part::Fixed => self
                .needed
                .iter()
                .any(|&node| nodes[node].scope == Some(id) && nodes[node].operation.code == Code::Load),
            Part::Private => self.needed.contains(&counted.counter),
        };
        let operands = [self.places[&counted.count], self.places[&counted.entry], 0];
        self.steps.push(Step {
            code: Code::Loop,
            bits: 64,
            tag: self.survey.depth(id) as u16,
            operands,
            number: is_unrolled.into(),
        });
        self.places.insert(counted.counter, start as u32);
        self.write_iteration(id);
        self.steps[start].operands[2] = self.steps.len() as u32;
    }

    fn write_iteration(&mut self, id: LoopId) {
        self.nodes_of(Some(id));
        for item in self.items.remove(&id).unwrap_or_default().into_iter().rev() {
            match item {
                Item::Loop(inner) => self.write_loop(inner),
                Item::Effect(operation) => self.steps.push(operation.step(|operand| self.places[&operand])),
            }
        }
    }
}
