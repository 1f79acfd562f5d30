//! The integer computations of a loop, as a graph in which equal ones are one node.

use std::ops::Index;

use rustc_hash::FxHashMap;
use skewer_share::plan::{Code, Step};

use crate::flow::LoopId;
use crate::ir::Value;
use crate::polynomial::{Atom, Polynomial};

const MOST_TERMS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

/// How much the runtime will be able to say of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    /// It follows from the counters, and from memory at fixed addresses.
    Regular,
    /// It depends on data, but within limits.
    Bounded,
    /// It comes from a table that one counter indexes, and is known only iteration by iteration.
    Tabled,
    Unknown,
}

/// A number that the caller puts in the record.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    /// An argument of the body, or a constant address.
    Value(Value),
    /// What this load reads, from a global. Handing out the global's address would cost the host what it knows of it.
    Loaded(Value),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operation {
    pub code: Code,
    pub bits: u8,
    pub tag: u16,
    pub operands: [Option<NodeId>; 3],
    pub number: i64,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub operation: Operation,
    /// The innermost loop that it changes in.
    pub scope: Option<LoopId>,
    /// A bit for the depth of each loop that it changes in.
    pub depths: u8,
    /// Whether it, or the range of a counter in it, changes in the shared loop.
    pub moves: bool,
    pub knowledge: Knowledge,
}

#[derive(Default)]
pub struct Nodes {
    all: Vec<Node>,
    known: FxHashMap<Operation, NodeId>,
    pub keys: Vec<Key>,
    polynomials: FxHashMap<NodeId, Polynomial>,
}

impl Index<NodeId> for Nodes {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.all[id.0]
    }
}

impl Operation {
    pub fn new(code: Code, bits: u8, operands: &[NodeId]) -> Self {
        Self { code, bits, tag: 0, operands: [0, 1, 2].map(|index| operands.get(index).copied()), number: 0 }
    }

    pub fn inputs(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.operands.into_iter().flatten()
    }

    pub fn step(&self, place: impl Fn(NodeId) -> u32) -> Step {
        let Self { code, bits, tag, operands, number } = *self;
        Step { code, bits, tag, operands: operands.map(|operand| operand.map_or(0, &place)), number }
    }
}

impl Nodes {
    fn push(&mut self, node: Node) -> NodeId {
        *self.known.entry(node.operation).or_insert_with(|| {
            self.all.push(node);
            NodeId(self.all.len() - 1)
        })
    }

    fn leaf(&mut self, code: Code, number: i64) -> NodeId {
        let operation = Operation { number, ..Operation::new(code, 64, &[]) };
        self.push(Node { operation, scope: None, depths: 0, moves: false, knowledge: Knowledge::Regular })
    }

    pub fn constant(&mut self, number: i64) -> NodeId {
        self.leaf(Code::Constant, number)
    }

    pub fn number(&self, id: NodeId) -> Option<i64> {
        Some(self[id].operation).filter(|operation| operation.code == Code::Constant).map(|operation| operation.number)
    }

    pub fn key(&mut self, key: Key) -> NodeId {
        let address =
            |key: Key| if let Key::Loaded(load) = key { Some((load.operand(0), load.scalar())) } else { None };
        let known = self
            .keys
            .iter()
            .position(|&other| other == key || address(key).is_some() && address(other) == address(key));
        self.keys.extend(known.is_none().then_some(key));
        self.leaf(Code::Key, known.unwrap_or(self.keys.len() - 1) as i64)
    }

    /// A value that may differ each time that `scope`, which is at `depth`, computes it.
    pub fn unknown(&mut self, bits: u8, scope: Option<LoopId>, depth: usize) -> NodeId {
        let operation = Operation { number: self.all.len() as i64, ..Operation::new(Code::Unknown, bits, &[]) };
        let depths = if scope.is_some() { u8::MAX >> (7 - depth) } else { 0 };
        let knowledge = if bits == 1 { Knowledge::Bounded } else { Knowledge::Unknown };
        self.push(Node { operation, scope, depths, moves: scope.is_some(), knowledge })
    }

    /// The counter of a loop that runs `count` times.
    pub fn counter(&mut self, id: LoopId, depth: usize, count: NodeId) -> NodeId {
        let operation = Operation { tag: depth as u16, number: id.0 as i64, ..Operation::new(Code::Loop, 64, &[]) };
        let Node { moves, knowledge, .. } = self[count];
        self.push(Node { operation, scope: Some(id), depths: 1 << depth, moves: moves || depth == 0, knowledge })
    }

    pub fn apply(&mut self, code: Code, bits: u8, operands: &[NodeId]) -> NodeId {
        let number = |index: usize| operands.get(index).and_then(|&operand| self.number(operand));
        match (code, bits, number(0), number(1)) {
            (Code::Add, 64, Some(a), Some(b)) => self.constant(a.wrapping_add(b)),
            (Code::Multiply, 64, Some(a), Some(b)) => self.constant(a.wrapping_mul(b)),
            (Code::Add, _, _, Some(0))
            | (Code::Multiply, _, _, Some(1))
            | (Code::And, 1, _, Some(1))
            | (Code::Or, 1, _, Some(0)) => operands[0],
            (Code::Add, 64, Some(0), _) | (Code::And, 1, Some(1), _) | (Code::Or, 1, Some(0), _) => operands[1],
            (Code::Select, _, Some(condition), _) => operands[if condition == 0 { 2 } else { 1 }],
            (Code::Select, ..) if operands[1] == operands[2] => operands[1],
            _ => self.operate(Operation::new(code, bits, operands)),
        }
    }

    pub fn not(&mut self, condition: NodeId) -> NodeId {
        let one = self.constant(1);
        self.apply(Code::Xor, 1, &[condition, one])
    }

    pub fn operate(&mut self, operation: Operation) -> NodeId {
        let mut node = Node { operation, scope: None, depths: 0, moves: false, knowledge: Knowledge::Regular };
        for (index, input) in operation.inputs().enumerate() {
            let Node { scope, depths, moves, knowledge, .. } = self[input];
            let is_condition = operation.code == Code::Select && index == 0;
            node.knowledge =
                node.knowledge.max(if is_condition { knowledge.min(Knowledge::Bounded) } else { knowledge });
            (node.scope, node.depths, node.moves) = (node.scope.max(scope), node.depths | depths, node.moves || moves);
        }
        let is_small = |id: NodeId| self.number(id).is_some_and(|number| (0..=1 << 16).contains(&number));
        let is_bounded = match operation.code {
            Code::And => operation.inputs().any(is_small),
            Code::Remainder => operation.operands[1].is_some_and(is_small),
            Code::Unsigned => operation.number <= 8,
            _ => false,
        };
        if is_bounded || operation.bits == 1 {
            node.knowledge = node.knowledge.min(Knowledge::Bounded);
        }
        if operation.code == Code::Load && (node.depths != 0 || node.knowledge != Knowledge::Regular) {
            let is_table =
                node.depths.count_ones() == 1 && matches!(node.knowledge, Knowledge::Regular | Knowledge::Tabled);
            node.knowledge = if is_table { Knowledge::Tabled } else { Knowledge::Unknown };
        }
        if node.knowledge == Knowledge::Unknown {
            // The runtime need not compute what it cannot bound.
            node.operation =
                Operation { number: self.all.len() as i64, ..Operation::new(Code::Unknown, operation.bits, &[]) };
        }
        self.push(node)
    }

    /// An address as a node and a constant that is added to it.
    pub fn split(&self, id: NodeId) -> (NodeId, i64) {
        match self[id].operation {
            Operation { code: Code::Add, bits: 64, operands: [Some(base), Some(added), _], .. } => {
                self.number(added).filter(|bytes| bytes.unsigned_abs() < 1 << 40).map_or((id, 0), |bytes| (base, bytes))
            }
            _ => (id, 0),
        }
    }

    /// The node as a polynomial, if nothing wrapped around. That is good enough for guesses, and is used for no proof.
    pub fn polynomial(&mut self, id: NodeId) -> Polynomial {
        if let Some(known) = self.polynomials.get(&id) {
            return known.clone();
        }
        let Operation { code, operands, number, .. } = self[id].operation;
        let shift = operands[1].and_then(|shift| self.number(shift)).filter(|shift| (0..32).contains(shift));
        let mut operand = |index: usize| self.polynomial(operands[index].expect("the code has this operand"));
        let polynomial = match (code, shift) {
            (Code::Constant, _) => Some(Polynomial::from(i128::from(number))),
            (Code::Loop, _) => Some(Atom::Counter(LoopId(number as usize)).into()),
            (Code::Add, _) => Some(operand(0) + &operand(1)),
            (Code::Subtract, _) => Some(operand(0) - &operand(1)),
            (Code::Multiply, _) => Some(operand(0) * &operand(1)),
            (Code::ShiftLeft, Some(shift)) => Some(operand(0).map_coefficients(|each| each << shift)),
            (Code::Truncate | Code::Unsigned, _) => Some(operand(0)),
            _ => None,
        };
        let is_tame = |it: &Polynomial| {
            it.terms().count() <= MOST_TERMS && it.terms().all(|(atoms, each)| atoms.len() < 12 && each.abs() < 1 << 48)
        };
        let polynomial = polynomial.filter(is_tame).unwrap_or_else(|| Atom::Parameter(id.0).into());
        self.polynomials.insert(id, polynomial.clone());
        polynomial
    }

    /// What `id` gains in one iteration of `the_loop`, as far as that is linear.
    pub fn stride(&mut self, id: NodeId, the_loop: LoopId) -> Polynomial {
        let counter = [Atom::Counter(the_loop)];
        let polynomial = self.polynomial(id);
        polynomial
            .terms()
            .filter_map(|(atoms, each)| Some((crate::polynomial::divide(atoms, &counter)?, each)))
            .collect()
    }
}
