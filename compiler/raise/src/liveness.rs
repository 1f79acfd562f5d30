//! Finds the values that the raised nest must compute as data, and those that enter and leave it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::LoopId;
use crate::ir::{Block, Opcode, Scalar, Value};
use crate::polynomial::Polynomial;
use crate::refusal::{Outcome, Refusal};
use crate::structure::Scanner;
use crate::write::instructions;

#[derive(Default)]
pub struct Liveness {
    pub live: FxHashSet<Value>,
    /// What the guard hands over.
    pub inputs: Vec<Value>,
    /// What is used after the nest.
    pub outputs: Vec<Value>,
    /// The same, but invariant, so that the guard computes it. It can be a pointer.
    pub fixed_outputs: Vec<Value>,
    /// For each loop, its values that are used after it.
    pub escaping: FxHashMap<LoopId, Vec<Value>>,
    /// The square roots that set `errno` if their operand is negative.
    pub checked_roots: Vec<Value>,
    /// Integers that need not be carried from one iteration to the next.
    pub closed_forms: FxHashMap<Value, Polynomial>,
}

/// Refuses an instruction that does more than compute a value or touch plain memory.
pub fn check_effects(instruction: Value) -> Outcome<()> {
    let refuse = |reason: &str| Err(Refusal::new(instruction, reason));
    if instruction.access().is_some() {
        return if instruction.is_ordered() { refuse("is volatile or atomic") } else { Ok(()) };
    }
    let is_hint = |name: String| {
        let is_scope = instruction.callee().is_some_and(|callee| callee.name().contains("noalias.scope.decl"));
        name == "llvm.assume" || is_scope
    };
    match instruction.builtin() {
        _ if instruction.is_pure() && !instruction.has(Opcode::LLVMAlloca) => Ok(()),
        Some(name) if is_hint(name.clone()) => Ok(()),
        _ if is_checked_root(instruction) => Ok(()),
        Some(name) if instructions::math_op(&name).is_some() => {
            refuse("may set errno; -fno-math-errno says that it need not")
        }
        _ => refuse("may have side effects"),
    }
}

fn is_checked_root(instruction: Value) -> bool {
    let is_root = matches!(instruction.builtin().as_deref(), Some("sqrt" | "sqrtf"));
    is_root && instruction.has(Opcode::LLVMCall) && !instruction.is_pure() && instructions::is_known(instruction)
}

impl Liveness {
    pub fn of(scanner: &mut Scanner<'_>, blocks: &[Block], exit: Block) -> Outcome<Self> {
        let mut liveness = Self::default();
        let mut pending = scanner.tested.clone();
        for (instruction, block) in blocks.iter().flat_map(|&block| block.instructions().map(move |each| (each, block)))
        {
            if is_checked_root(instruction) {
                liveness.checked_roots.push(instruction);
                pending.push((instruction, block));
            }
            if instruction.has(Opcode::LLVMStore) {
                pending.push((instruction, block));
            } else if instruction.users().any(|user| !scanner.reader.defines(user)) {
                if scanner.reader.is_invariant(instruction) {
                    liveness.fixed_outputs.push(instruction);
                } else {
                    liveness.outputs.push(instruction);
                    pending.push((instruction, exit));
                }
            }
        }
        while let Some((value, user)) = pending.pop() {
            liveness.mark(value, user, scanner, &mut pending)?;
        }
        Ok(liveness)
    }

    fn mark(
        &mut self,
        value: Value,
        user: Block,
        scanner: &mut Scanner<'_>,
        pending: &mut Vec<(Value, Block)>,
    ) -> Outcome<()> {
        let flow = scanner.reader.flow;
        let refuse =
            |reason: &str| Err(Refusal::new(if value.block().is_some() { value } else { user.terminator() }, reason));
        if matches!(value.scalar(), None | Some(Scalar::Pointer)) && !value.has(Opcode::LLVMStore) {
            return refuse("handles data that is no integer, float or double");
        } else if instructions::is_literal(value) {
            return Ok(());
        }
        let Some(block) = value.block().filter(|_| scanner.reader.defines(value)) else {
            self.add_input(value);
            return Ok(());
        };
        let shape = flow.loop_headed_by(block).and_then(|id| flow[id].shape);
        // Such a header runs once more than the body, which is where the bounds of the arrays end.
        if (value.access().is_some() || is_checked_root(value)) && shape.is_some_and(|shape| !shape.is_rotated()) {
            if !scanner.reader.is_invariant(value) {
                return refuse("is part of a loop's test");
            }
            self.add_input(value);
            return Ok(());
        }
        let mut escapes = false;
        for id in flow.loops_left(block, user) {
            let escaping = self.escaping.entry(id).or_default();
            escaping.extend((!escaping.contains(&value)).then_some(value));
            escapes = true;
        }
        let is_carried = shape.is_some() && value.has(Opcode::LLVMPHI);
        if (is_carried || escapes)
            && !scanner.reader.is_invariant(value)
            && let Some(form) = scanner.reader.read(value, block).filter(|form| form.needs.is_empty())
        {
            self.closed_forms.insert(value, scanner.shifted(&form.polynomial));
        }
        if !self.live.insert(value) || self.closed_forms.contains_key(&value) {
            return Ok(());
        }
        match value.opcode() {
            Some(Opcode::LLVMLoad) => {}
            Some(Opcode::LLVMStore) => pending.push((value.operand(0), block)),
            Some(Opcode::LLVMPHI) => {
                let is_taken =
                    |from: &Block| scanner.domains.contains_key(from) || !scanner.reader.region.contains(from);
                pending.extend(value.edges().filter(|(_, from)| is_taken(from)).map(|(operand, _)| (operand, block)));
            }
            _ if instructions::is_known(value) => pending.extend(value.operands().map(|operand| (operand, block))),
            _ => return refuse("has no counterpart in MLIR's arith and math"),
        }
        Ok(())
    }

    fn add_input(&mut self, value: Value) {
        if !self.inputs.contains(&value) {
            self.inputs.push(value);
        }
    }
}
