//! Takes float and vector constants out of the registers of a loop that has too many, such as a polynomial's.
//!
//! The register allocator would spill them, and then store each one again in every round. Made at its use, a vector
//! constant costs one load.

use cranelift_codegen::ir::{Function, InstructionData, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::hoist::Loops;
use super::{definition, instructions, repeat};

/// The most constants that leave a loop enough registers to compute in.
const MOST_HELD: usize = 10;
/// How many instructions on a copy still serves. A comparison and a selection must share one to become a minimum.
const REACH: usize = 3;

fn float_constant(function: &Function, value: Value) -> Option<InstructionData> {
    let (_, data) = definition(function, value)?;
    matches!(data.opcode(), Opcode::F32const | Opcode::F64const | Opcode::Vconst).then_some(data)
}

pub fn make_at_uses(function: &mut Function, Loops { loops, .. }: &Loops) {
    let mut bodies: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for block in function.layout.blocks() {
        if let Some(around) = loops.innermost_loop(block) {
            bodies.entry(around).or_default().extend(instructions(function, block));
        }
    }
    for body in loops.loops().filter_map(|current| bodies.get(&current)) {
        let arguments = body.iter().flat_map(|&inst| function.dfg.inst_args(inst));
        let held: FxHashSet<_> = arguments.filter_map(|&argument| float_constant(function, argument)).collect();
        if held.len() <= MOST_HELD {
            continue;
        }
        let mut copies = FxHashMap::default();
        for (place, &inst) in body.iter().enumerate() {
            let block = function.layout.inst_block(inst);
            let mut arguments: SmallVec<[Value; 3]> = function.dfg.inst_args(inst).into();
            for argument in &mut arguments {
                let Some(data) = float_constant(function, *argument) else { continue };
                let key = (*argument, block);
                if copies.get(&key).is_none_or(|&(_, made)| place > made + REACH) {
                    copies.insert(key, (repeat(function, data, *argument, inst), place));
                }
                *argument = copies[&key].0;
            }
            function.dfg.inst_args_mut(inst).copy_from_slice(&arguments);
        }
    }
}
