//! Reads the body's integers and pointers as nodes.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::Code;

use super::counting::Growth;
use super::effects::is_integer_power;
use super::nodes::{Key, Knowledge, NodeId, Operation};
use super::survey::Survey;
use crate::flow::LoopId;
use crate::ir::{Displacement, IntPredicate, Opcode, Scalar, Value};

/// The bits of an integer or a pointer.
pub fn bits(value: Value) -> Option<u8> {
    value.scalar().filter(|scalar| matches!(scalar, Scalar::Int(_) | Scalar::Pointer)).map(|scalar| scalar.bits() as u8)
}

pub fn truncates_a_float(value: Value) -> bool {
    value.has(Opcode::LLVMFPToSI) || value.calls_intrinsic("fptosi.sat")
}

/// The pointer that `pointer` is an offset from, whichever way it is reached.
pub fn root(mut pointer: Value) -> Value {
    while pointer.has(Opcode::LLVMGetElementPtr) {
        pointer = pointer.operand(0);
    }
    let (mut pending, mut seen, mut roots) = (vec![pointer], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if !seen.insert(value) => {}
            Some(Opcode::LLVMGetElementPtr) => pending.push(value.operand(0)),
            Some(Opcode::LLVMPHI) => pending.extend(value.operands()),
            Some(Opcode::LLVMSelect) => pending.extend(value.operands().skip(1)),
            _ => roots.push(value),
        }
    }
    if let [root] = roots[..] { root } else { pointer }
}

impl Survey<'_> {
    pub(super) fn unknown(&mut self, bits: u8, scope: Option<LoopId>) -> NodeId {
        let depth = scope.map_or(0, |scope| self.depth(scope));
        self.nodes.unknown(bits, scope, depth)
    }

    /// `value` as the instructions of `scope` see it.
    pub(super) fn seen_in(&mut self, value: Value, scope: Option<LoopId>) -> NodeId {
        let node = self.node(value);
        let is_visible = |own: Option<LoopId>| {
            own.is_none_or(|own| scope.is_some_and(|scope| self.flow[own].blocks.contains(&self.flow[scope].header)))
        };
        match [Some(node), self.final_values.get(&value).copied()]
            .into_iter()
            .flatten()
            .find(|&node| is_visible(self.nodes[node].scope))
        {
            Some(visible) => visible,
            None => self.unknown(bits(value).unwrap_or(64), scope),
        }
    }

    pub(super) fn growth_in(&mut self, growth: Growth, scope: Option<LoopId>) -> NodeId {
        match growth {
            Growth::Fixed(number) => self.nodes.constant(number),
            Growth::Scaled(value, factor) => {
                let operands = [self.seen_in(value, scope), self.nodes.constant(factor)];
                self.nodes.apply(Code::Multiply, 64, &operands)
            }
        }
    }

    pub(super) fn node(&mut self, value: Value) -> NodeId {
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let scope = value.block().and_then(|block| self.flow.loops_around(block).next());
        let node = bits(value).and_then(|bits| self.read(value, bits, scope));
        let node = node.unwrap_or_else(|| self.unknown(bits(value).unwrap_or(64), scope));
        self.values.insert(value, node);
        node
    }

    fn read(&mut self, value: Value, width: u8, scope: Option<LoopId>) -> Option<NodeId> {
        use Opcode::*;
        if let Some(number) = value.integer().or(value.is_null().then_some(0)) {
            return Some(self.nodes.constant(if width == 1 { number & 1 } else { number } as i64));
        } else if value.is_undefined() {
            return None;
        }
        let Some(opcode) = value.opcode() else { return Some(self.nodes.key(Key::Value(value))) };
        if opcode == LLVMGetElementPtr {
            return self.address(value, scope);
        } else if opcode == LLVMLoad {
            return self.load(value, width, scope);
        } else if opcode == LLVMPHI || !value.is_instruction() {
            return None;
        } else if truncates_a_float(value) {
            return self.whole_part(value.operand(0), width, scope);
        } else if is_integer_power(value) && value.operand(0).integer() == Some(2) {
            let operands = [self.nodes.constant(1), self.seen_in(value.operand(1), scope)];
            return Some(self.nodes.apply(Code::ShiftLeft, width, &operands));
        }
        let from = value.operands().next().and_then(bits)?;
        let operands: Option<Vec<NodeId>> =
            value.operands().map(|each| bits(each).map(|_| self.seen_in(each, scope))).collect();
        let operands = &operands?[..];
        let code = match opcode {
            LLVMAnd => Code::And,
            LLVMOr if width > 1 && value.is_disjoint_or() => Code::Add,
            LLVMOr => Code::Or,
            LLVMXor => Code::Xor,
            LLVMSelect => Code::Select,
            LLVMFreeze => return Some(operands[0]),
            LLVMZExt => return Some(self.unsigned(operands[0], from)),
            LLVMTrunc | LLVMPtrToInt if width < 64 => Code::Truncate,
            LLVMPtrToInt => return Some(operands[0]),
            LLVMICmp => return self.comparison(value.int_predicate()?, from, operands[0], operands[1]),
            _ if from == 1 => return None,
            LLVMSExt => return Some(operands[0]),
            LLVMAdd => Code::Add,
            LLVMSub => Code::Subtract,
            LLVMMul => Code::Multiply,
            LLVMShl => Code::ShiftLeft,
            LLVMAShr => Code::ShiftRight,
            LLVMSDiv => Code::Divide,
            LLVMSRem => Code::Remainder,
            LLVMLShr | LLVMUDiv | LLVMURem => {
                let code = match opcode {
                    LLVMLShr => Code::ShiftRight,
                    LLVMUDiv => Code::Divide,
                    _ => Code::Remainder,
                };
                let operands = [self.unsigned(operands[0], width), self.unsigned(operands[1], width)];
                // A word whose top bit may be set reads as unknown, and the signed remainders of that hold the unsigned.
                let wide = self.nodes.apply(code, 64, &operands);
                return Some(self.nodes.apply(Code::Truncate, width, &[wide]));
            }
            LLVMCall => return self.intrinsic(&value.builtin()?, width, operands),
            _ => return None,
        };
        Some(self.nodes.apply(code, width, operands))
    }

    /// For a size that is kept as a double, at a fixed address.
    fn whole_part(&mut self, float: Value, bits: u8, scope: Option<LoopId>) -> Option<NodeId> {
        let is_loaded = float.has(Opcode::LLVMLoad) && float.scalar() == Some(Scalar::F64);
        let word =
            is_loaded.then(|| self.load(float, 64, scope)).flatten().filter(|&word| self.nodes[word].depths == 0)?;
        Some(self.nodes.apply(Code::WholePart, bits, &[word]))
    }

    fn unsigned(&mut self, node: NodeId, bits: u8) -> NodeId {
        if bits == 1 || self.nodes.number(node).is_some_and(|number| number >= 0) {
            return node;
        }
        self.nodes.operate(Operation { number: bits.into(), ..Operation::new(Code::Unsigned, 64, &[node]) })
    }

    fn comparison(&mut self, predicate: IntPredicate, bits: u8, mut left: NodeId, mut right: NodeId) -> Option<NodeId> {
        use IntPredicate::*;
        if matches!(predicate, LLVMIntULT | LLVMIntULE | LLVMIntUGT | LLVMIntUGE) {
            (left, right) = (self.unsigned(left, bits), self.unsigned(right, bits));
        }
        let holds = match predicate {
            LLVMIntEQ | LLVMIntNE => self.nodes.apply(Code::Equal, 1, &[left, right]),
            _ if bits == 1 => return None,
            LLVMIntSLT | LLVMIntULT | LLVMIntSGE | LLVMIntUGE => self.nodes.apply(Code::Less, 1, &[left, right]),
            _ => self.nodes.apply(Code::Less, 1, &[right, left]),
        };
        let is_negated = matches!(predicate, LLVMIntNE | LLVMIntSGE | LLVMIntUGE | LLVMIntSLE | LLVMIntULE);
        Some(if is_negated { self.nodes.not(holds) } else { holds })
    }

    fn intrinsic(&mut self, name: &str, bits: u8, operands: &[NodeId]) -> Option<NodeId> {
        let predicate = match name {
            "llvm.expect" => return Some(operands[0]),
            "llvm.smin" => IntPredicate::LLVMIntSLT,
            "llvm.smax" => IntPredicate::LLVMIntSGT,
            "llvm.umin" => IntPredicate::LLVMIntULT,
            "llvm.umax" => IntPredicate::LLVMIntUGT,
            _ => return None,
        };
        let is_first = self.comparison(predicate, bits, operands[0], operands[1])?;
        Some(self.nodes.apply(Code::Select, bits, &[is_first, operands[0], operands[1]]))
    }

    fn address(&mut self, value: Value, scope: Option<LoopId>) -> Option<NodeId> {
        let base = self.seen_in(value.operand(0), scope);
        let (mut sum, mut bytes) = self.nodes.split(base);
        for displacement in value.displacements(self.function)? {
            match displacement {
                Displacement::Bytes(added) => bytes = bytes.wrapping_add(added as i64),
                Displacement::Scaled(index, size) => {
                    let operands = [
                        bits(index).filter(|&bits| bits > 1).map(|_| self.seen_in(index, scope))?,
                        self.nodes.constant(size as i64),
                    ];
                    let added = self.nodes.apply(Code::Multiply, 64, &operands);
                    match self.nodes.number(added) {
                        Some(added) => bytes = bytes.wrapping_add(added),
                        None => sum = self.nodes.apply(Code::Add, 64, &[sum, added]),
                    }
                }
            }
        }
        let bytes = self.nodes.constant(bytes);
        Some(self.nodes.apply(Code::Add, 64, &[sum, bytes]))
    }

    fn load(&mut self, load: Value, bits: u8, scope: Option<LoopId>) -> Option<NodeId> {
        let (pointer, root) = (load.operand(0), root(load.operand(0)));
        if bits == 1 || load.is_ordered() || root.has(Opcode::LLVMAlloca) || self.opaque_loads.contains(&load) {
            return None;
        }
        let address = self.seen_in(pointer, scope);
        let (base, offset) = self.nodes.split(address);
        let is_inside =
            root.object_bytes().is_some_and(|size| offset >= 0 && offset as u64 + u64::from(bits / 8) <= size);
        if pointer.is_constant() && is_inside && base == self.node(root) && self.is_unaliased(root) {
            return Some(self.nodes.key(Key::Loaded(load)));
        }
        Some(self.nodes.apply(Code::Load, bits, &[address]))
    }

    pub(super) fn is_unaliased(&mut self, root: Value) -> bool {
        // Another file may call back into this one.
        !self.follows_calls
            && root.is_global()
            && *self.unaliased.entry(root).or_insert_with(|| root.is_unaliased_global())
    }

    /// Whether the runtime may find that `condition` never holds. It cannot for one on data; and one on counters
    /// surely holds in some iteration, unless it `reports_an_error`.
    pub(super) fn may_be_ruled_out(&self, condition: NodeId, reports_an_error: bool) -> bool {
        self.rules_out(condition, reports_an_error, &mut FxHashMap::default())
    }

    fn rules_out(&self, condition: NodeId, reports_an_error: bool, known: &mut FxHashMap<NodeId, bool>) -> bool {
        if let Some(&answer) = known.get(&condition) {
            return answer;
        }
        let node = self.nodes[condition];
        let mut parts = node.operation.inputs().map(|part| self.rules_out(part, reports_an_error, known));
        let answer = match (node.operation.code, node.operation.bits) {
            (Code::And, 1) => parts.any(|may| may),
            (Code::Or, 1) => parts.all(|may| may),
            (Code::Constant | Code::Runs, _) => false,
            _ => node.knowledge == Knowledge::Regular && (node.depths == 0 || reports_an_error),
        };
        known.insert(condition, answer);
        answer
    }
}
