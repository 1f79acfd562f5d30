//! Prepares a function's loops for Cranelift's instruction selection and register allocation.
//!
//! Arithmetic keeps its order, which the loop optimiser chose to fit the registers.

mod constants;
mod hoist;
mod pressure;
mod remake;
mod stand_in;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, InstBuilderBase, InstructionData, Opcode, Value};
use smallvec::SmallVec;

pub use self::stand_in::{StandIns, mark_prefetch};

pub fn improve(function: &mut Function, has_few_registers: bool) {
    if function.layout.entry_block() == function.layout.last_block() {
        return;
    }
    let loops = hoist::Loops::of(function);
    hoist::hoist_invariants(function, &loops);
    remake::remake_cheap_values(function, &loops);
    if has_few_registers {
        constants::make_at_uses(function, &loops);
        pressure::copy_invariants(function, &loops);
    }
    remake_small_constants(function);
}

fn instructions(function: &Function, block: Block) -> Vec<Inst> {
    function.layout.block_insts(block).collect()
}

fn definition(function: &Function, value: Value) -> Option<(Inst, InstructionData)> {
    function.dfg.value_def(value).inst().map(|inst| (inst, function.dfg.insts[inst]))
}

/// Puts `data`, an instruction whose result is like `original`, before `user`.
fn repeat(function: &mut Function, data: InstructionData, original: Value, user: Inst) -> Value {
    let ty = function.dfg.value_type(original);
    let mut cursor = FuncCursor::new(function).at_inst(user);
    let (inst, graph) = cursor.ins().build(data, ty);
    graph.first_result(inst)
}

fn is_plain_load(function: &Function, value: Value) -> bool {
    definition(function, value).is_some_and(|(_, data)| data.opcode() == Opcode::Load)
}

/// Whether no load may move past such an instruction.
fn is_barrier(opcode: Opcode) -> bool {
    opcode.can_store() || opcode.is_call() || opcode.other_side_effects() || opcode.can_trap()
}

fn count_uses(function: &Function) -> SecondaryMap<Value, u32> {
    let mut uses = SecondaryMap::with_capacity(function.dfg.num_values());
    for inst in function.layout.blocks().flat_map(|block| function.layout.block_insts(block)) {
        function.dfg.inst_values(inst).for_each(|value| uses[value] += 1);
    }
    uses
}

/// Gives each branch and call its own copy of the integer constants that it passes. One copy for the whole function
/// would hold a register throughout, or be spilled.
fn remake_small_constants(function: &mut Function) {
    let mut cursor = FuncCursor::new(function);
    while cursor.next_block().is_some() {
        while let Some(inst) = cursor.next_inst() {
            let opcode = cursor.func.dfg.insts[inst].opcode();
            if !opcode.is_branch() && !opcode.is_call() {
                continue;
            }
            let mut values: SmallVec<[Value; 16]> = cursor.func.dfg.inst_values(inst).collect();
            for value in &mut values {
                if let Some((_, InstructionData::UnaryImm { opcode: Opcode::Iconst, imm })) =
                    definition(cursor.func, *value)
                {
                    let ty = cursor.func.dfg.value_type(*value);
                    *value = cursor.ins().iconst(ty, imm);
                }
            }
            cursor.func.dfg.overwrite_inst_values(inst, values.into_iter());
        }
    }
}

/// Moves each load that has one use down to it, where x86-64 can make it an operand, unless memory may change between.
pub fn sink_loads(function: &mut Function) {
    let uses = count_uses(function);
    // A load may move to any instruction that has its number, which changes at each barrier and each block.
    let mut stretch_of: SecondaryMap<Inst, u32> = SecondaryMap::new();
    let mut stretch = 0;
    for block in function.layout.blocks().collect::<Vec<_>>() {
        stretch += 1;
        for inst in instructions(function, block) {
            let opcode = function.dfg.insts[inst].opcode();
            let computes = !opcode.can_load() && !opcode.is_branch() && !opcode.is_call();
            let arguments: SmallVec<[Value; 3]> = function.dfg.inst_args(inst).into();
            for argument in arguments.into_iter().filter(|&argument| computes && uses[argument] == 1) {
                let load = definition(function, argument).filter(|(_, data)| data.opcode() == Opcode::Load);
                if let Some((load, _)) = load.filter(|&(load, _)| stretch_of[load] == stretch) {
                    function.layout.remove_inst(load);
                    function.layout.insert_inst(load, inst);
                }
            }
            stretch_of[inst] = stretch;
            stretch += u32::from(is_barrier(opcode));
        }
    }
}
