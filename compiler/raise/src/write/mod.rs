//! Writes a nest as MLIR text. Text needs no libMLIR, which a host should load only if there is work for it.

pub mod instructions;
mod signature;

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;
pub use signature::{Signature, slot};

use crate::Options;
use crate::arrays::Element;
use crate::flow::LoopId;
use crate::ir::{Block, Opcode, Place, Scalar, Value};
use crate::nest::Nest;
use crate::polynomial::{Atom, Polynomial};
use crate::structure::{Condition, Loop, Node};

fn spell_scalar(scalar: Scalar) -> String {
    format!("{}{}", if matches!(scalar, Scalar::Int(_)) { 'i' } else { 'f' }, scalar.bits())
}

fn spell(value: Value) -> String {
    spell_scalar(value.scalar().expect("data is a number"))
}

fn types(values: &[Value]) -> String {
    values.iter().map(|&value| spell(value)).collect::<Vec<String>>().join(", ")
}

struct Writer<'a> {
    nest: &'a Nest,
    /// What locations give as their file.
    file: &'a str,
    has_fma: bool,
    text: String,
    place: Place,
    fresh: usize,
    names: FxHashMap<Value, String>,
    counters: FxHashMap<LoopId, String>,
    parameters: BTreeSet<usize>,
}

/// The nest as a `func.func` called `name`, and how to call it.
pub fn write(nest: &Nest, name: &str, options: Options) -> (String, Signature) {
    let has_fma = options.has_fma;
    let (text, fresh, names, counters, parameters) = Default::default();
    let place = nest.places[0];
    let mut writer = Writer { nest, file: name, has_fma, text, place, fresh, names, counters, parameters };
    for (index, &input) in nest.liveness.inputs.iter().enumerate() {
        let name = match input.scalar() {
            Some(Scalar::Int(..64)) => writer.op(&format!("arith.trunci %input{index} : i64 to {}", spell(input))),
            _ => format!("%input{index}"),
        };
        writer.names.insert(input, name);
    }
    writer.nodes(&nest.tree);
    for (index, &output) in nest.liveness.outputs.iter().enumerate() {
        let (mut name, slot) = (writer.name(output), spell_scalar(signature::slot(output)));
        if slot != spell(output) {
            name = writer.op(&format!("arith.extui {name} : i1 to {slot}"));
        }
        writer.line(&format!("memref.store {name}, %output{index}[] : memref<{slot}>"));
    }
    writer.place = place;
    writer.line("return");
    writer.line("}");
    let signature =
        Signature { parameters: writer.parameters.into_iter().collect(), can_hand_back: options.is_in_host };
    let (arguments, attributes) = (signature.declare(nest), signature.attributes(nest));
    (format!("func.func @{name}({arguments}) {attributes} {{\n{}", writer.text), signature)
}

impl Writer<'_> {
    fn line(&mut self, text: &str) {
        _ = writeln!(self.text, "{text} loc(\"{}\":{}:{})", self.file, self.place.line, self.place.column);
    }

    fn fresh(&mut self) -> String {
        self.fresh += 1;
        format!("%v{}", self.fresh)
    }

    fn op(&mut self, text: &str) -> String {
        let name = self.fresh();
        self.line(&format!("{name} = {text}"));
        name
    }

    /// Starts an op with a region, and returns the names of its results.
    fn open(&mut self, head: &str, results: &[Value]) -> Vec<String> {
        let names: Vec<String> = results.iter().map(|_| self.fresh()).collect();
        _ = match results {
            [] => writeln!(self.text, "{head} {{"),
            _ => writeln!(self.text, "{} = {head} -> ({}) {{", names.join(", "), types(results)),
        };
        names
    }

    fn yield_(&mut self, values: &[Value]) {
        if !values.is_empty() {
            let names = self.all_names(values).join(", ");
            self.line(&format!("scf.yield {names} : {}", types(values)));
        }
    }

    fn name(&mut self, value: Value) -> String {
        match self.nest.liveness.closed_forms.get(&value) {
            _ if instructions::is_literal(value) => self.literal(value),
            Some(form) => {
                let index = self.index(form);
                self.op(&format!("arith.index_cast {index} : index to {}", spell(value)))
            }
            None => self.names[&value].clone(),
        }
    }

    fn all_names(&mut self, values: &[Value]) -> Vec<String> {
        values.iter().map(|&value| self.name(value)).collect()
    }

    fn arithmetic(&mut self, op: &str, left: &str, right: &str) -> String {
        self.op(&format!("arith.{op} {left}, {right} : index"))
    }

    fn constant(&mut self, value: i128) -> String {
        self.op(&format!("arith.constant {} : index", value as i64))
    }

    fn index(&mut self, polynomial: &Polynomial) -> String {
        let mut sum: Option<String> = None;
        for (monomial, coefficient) in polynomial.terms() {
            let mut factors = Vec::new();
            for atom in monomial {
                factors.push(match *atom {
                    Atom::Counter(id) => self.counters[&id].clone(),
                    Atom::Parameter(index) => {
                        self.parameters.insert(index);
                        format!("%parameter{index}")
                    }
                    Atom::Base(_) | Atom::Unknown(_) => unreachable!("an index has counters and parameters"),
                });
            }
            factors.extend((coefficient != 1 || monomial.is_empty()).then(|| self.constant(coefficient)));
            let term = factors.into_iter().reduce(|product, factor| self.arithmetic("muli", &product, &factor));
            sum = sum.into_iter().chain(term).reduce(|sum, term| self.arithmetic("addi", &sum, &term));
        }
        sum.unwrap_or_else(|| self.constant(0))
    }

    /// Whether a value is written where it stands, and not worked out from the counters at each use.
    fn is_computed(&self, value: Value) -> bool {
        self.nest.liveness.live.contains(&value) && !self.nest.liveness.closed_forms.contains_key(&value)
    }

    fn phis(&self, block: Block) -> Vec<Value> {
        block.phis().filter(|&phi| self.is_computed(phi)).collect()
    }

    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Body(block) => self.body(*block),
                Node::Edge { from, to } => {
                    let phis = self.phis(*to);
                    let names = self.all_names(&phis.iter().map(|phi| phi.incoming(*from)).collect::<Vec<Value>>());
                    self.names.extend(phis.into_iter().zip(names));
                }
                Node::If { condition, arms, join, branch } => self.condition(condition, arms, *join, branch.place()),
                Node::Loop(counted) => self.counted_loop(counted),
            }
        }
    }

    fn body(&mut self, block: Block) {
        for instruction in block.body() {
            if !self.is_computed(instruction) {
                continue;
            }
            self.place = instruction.place();
            let name = match self.nest.arrays.elements.get(&instruction) {
                Some(Element { array, subscripts }) => {
                    let subscripts: Vec<String> = subscripts.iter().map(|subscript| self.index(subscript)).collect();
                    let ty = signature::memref_type(&self.nest.arrays.arrays[*array]);
                    let element = format!("%array{array}[{}] : {ty}", subscripts.join(", "));
                    if instruction.has(Opcode::LLVMStore) {
                        let stored = self.name(instruction.operand(0));
                        self.line(&format!("memref.store {stored}, {element}"));
                        continue;
                    }
                    self.op(&format!("memref.load {element}"))
                }
                None => self.instruction(instruction),
            };
            if self.nest.liveness.checked_roots.contains(&instruction) {
                self.note_if_negative(instruction.operand(0));
            }
            self.names.insert(instruction, name);
        }
    }

    /// The guard sets `errno` afterwards. Every root that fails sets it alike, so their order does not matter.
    fn note_if_negative(&mut self, operand: Value) {
        let (name, ty) = (self.name(operand), spell(operand));
        let zero = self.op(&format!("arith.constant 0.0 : {ty}"));
        let fails = self.op(&format!("arith.cmpf olt, {name}, {zero} : {ty}"));
        let fails = self.op(&format!("arith.extui {fails} : i1 to i32"));
        let earlier = self.op("memref.load %domain_error[] : memref<i32>");
        let any = self.op(&format!("arith.ori {earlier}, {fails} : i32"));
        self.line(&format!("memref.store {any}, %domain_error[] : memref<i32>"));
    }

    fn condition(&mut self, condition: &Condition, arms: &[Vec<Node>; 2], join: Block, place: Place) {
        self.place = place;
        let test = match condition {
            Condition::Data(test) => self.name(*test),
            Condition::Affine(constraints) => {
                let zero = self.constant(0);
                let holds = |constraint: &Polynomial| {
                    let value = self.index(constraint);
                    self.arithmetic("cmpi sge,", &value, &zero)
                };
                let tests: Vec<String> = constraints.iter().map(holds).collect();
                let all = tests.into_iter().reduce(|all, test| self.op(&format!("arith.andi {all}, {test} : i1")));
                all.expect("a condition has a constraint")
            }
        };
        let phis = self.phis(join);
        let results = self.open(&format!("scf.if {test}"), &phis);
        for (side, arm) in arms.iter().enumerate() {
            self.text += if side == 0 { "" } else { "} else {\n" };
            self.nodes(arm);
            self.yield_(&phis);
        }
        self.place = place;
        self.line("}");
        self.names.extend(phis.into_iter().zip(results));
    }

    fn counted_loop(&mut self, counted: &Loop) {
        let Loop { id, shape, first, limits, body, place } = counted;
        self.place = *place;
        let (lower, one) = (self.index(first), self.constant(1));
        let mut ends = Vec::new();
        for limit in limits {
            let mut end = self.index(&(first * limit.step + &limit.excess));
            if limit.step > 1 {
                let step = self.constant(limit.step);
                end = self.arithmetic("ceildivsi", &end, &step);
            }
            ends.push(end);
        }
        let upper = ends.into_iter().reduce(|least, end| self.arithmetic("minsi", &least, &end));
        let upper = upper.expect("a loop has a limit");

        let phis = self.phis(shape.header);
        let mut starts = self.all_names(&phis.iter().map(|phi| phi.incoming(shape.preheader)).collect::<Vec<Value>>());
        let mut nexts: Vec<Value> = phis.iter().map(|phi| phi.incoming(shape.latch)).collect();
        let escaping = self.nest.liveness.escaping.get(id).map_or(&[][..], Vec::as_slice);
        // A rotated loop hands on what its last iteration computed, so that is carried too.
        for &value in escaping.iter().filter(|_| shape.is_rotated()) {
            if self.is_computed(value) && !nexts.contains(&value) {
                starts.push(self.literal(value));
                nexts.push(value);
            }
        }
        let (counter, arguments): (String, Vec<String>) = (self.fresh(), starts.iter().map(|_| self.fresh()).collect());
        let pairs: Vec<String> =
            arguments.iter().zip(&starts).map(|(name, start)| format!("{name} = {start}")).collect();
        let carried = if pairs.is_empty() { String::new() } else { format!(" iter_args({})", pairs.join(", ")) };
        let results = self.open(&format!("scf.for {counter} = {lower} to {upper} step {one}{carried}"), &nexts);
        self.counters.insert(*id, counter);
        self.names.extend(phis.iter().copied().zip(arguments));
        self.nodes(body);
        self.yield_(&nexts);
        self.place = *place;
        self.line("}");

        if escaping.is_empty() {
            return;
        }
        if shape.is_rotated() {
            let last = self.arithmetic("subi", &upper, &one);
            self.counters.insert(*id, last);
            self.names.extend(nexts.into_iter().zip(results).filter(|(value, _)| escaping.contains(value)));
        } else {
            let last = self.arithmetic("maxsi", &lower, &upper);
            self.counters.insert(*id, last);
            self.names.extend(phis.into_iter().zip(results));
            self.body(shape.header);
        }
    }
}
