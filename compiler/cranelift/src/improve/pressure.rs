//! Keeps what an innermost loop reads in registers.
//!
//! The register allocator weighs a value by its uses over its whole life, so it spills one that lives through a whole
//! nest, and reloads it in every round even where registers are free. A copy made just before the loop is short-lived.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, InstructionData, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::hoist::{Loops, defining_block};
use super::{definition, instructions};

/// The most copies of each kind, integer or not, that a loop gets. More would be spilled in their turn.
const MOST_COPIES: usize = 12;

/// Whether instruction selection makes the value part of each instruction that uses it.
fn needs_no_register(function: &Function, value: Value) -> bool {
    definition(function, value).is_some_and(|(_, data)| match data {
        InstructionData::UnaryImm { imm, .. } => {
            i32::try_from(imm.bits()).is_ok() || function.dfg.value_type(value).bits() <= 32
        }
        _ => matches!(data.opcode(), Opcode::StackAddr | Opcode::Fneg),
    })
}

fn copy(function: &mut Function, value: Value, before: Inst) -> Value {
    let (ty, made_by) = (function.dfg.value_type(value), definition(function, value));
    let mut cursor = FuncCursor::new(function).at_inst(before);
    match made_by {
        // Instruction selection still sees a constant.
        Some((_, InstructionData::UnaryConst { opcode: Opcode::Vconst, constant_handle })) => {
            cursor.ins().vconst(ty, constant_handle)
        }
        // Cranelift has no move, and sees through a block parameter that never changes.
        _ => cursor.ins().bor(value, value),
    }
}

pub fn copy_invariants(function: &mut Function, Loops { dominators, loops }: &Loops) {
    let outer: FxHashSet<_> = loops.loops().filter_map(|inner| loops.loop_parent(inner)).collect();
    let mut bodies: FxHashMap<_, Vec<Block>> = FxHashMap::default();
    for block in function.layout.blocks() {
        if let Some(around) = loops.innermost_loop(block).filter(|around| !outer.contains(around)) {
            bodies.entry(around).or_default().push(block);
        }
    }
    for current in loops.loops() {
        let (Some(body), Some(before)) = (bodies.get(&current), dominators.idom(loops.loop_header(current))) else {
            continue;
        };
        let body: Vec<_> = body.iter().flat_map(|&block| instructions(function, block)).collect();
        let calls = body.iter().any(|&inst| function.dfg.insts[inst].opcode().is_call());
        let follows_a_loop = loops.innermost_loop(before) != loops.loop_parent(current);
        let Some(end) = function.layout.last_inst(before).filter(|_| !calls && !follows_a_loop) else { continue };

        let (mut copies, mut counts) = (FxHashMap::default(), [0, 0]);
        for inst in body {
            let mut arguments: SmallVec<[Value; 3]> = function.dfg.inst_args(inst).into();
            for argument in &mut arguments {
                let from_afar = defining_block(function, *argument)
                    .is_some_and(|home| home != before && !loops.is_in_loop(home, current));
                if from_afar && !needs_no_register(function, *argument) {
                    let count = &mut counts[usize::from(function.dfg.value_type(*argument).is_int())];
                    *argument = *copies.entry(*argument).or_insert_with(|| {
                        *count += 1;
                        if *count <= MOST_COPIES { copy(function, *argument, end) } else { *argument }
                    });
                }
            }
            function.dfg.inst_args_mut(inst).copy_from_slice(&arguments);
        }
    }
}
