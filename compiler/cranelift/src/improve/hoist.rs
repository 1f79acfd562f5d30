//! Loop-invariant code motion, for what neither reads memory nor traps.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Inst, Opcode, Value, ValueDef};
use cranelift_codegen::loop_analysis::LoopAnalysis;

use super::{instructions, is_barrier};

pub struct Loops {
    pub dominators: DominatorTree,
    pub loops: LoopAnalysis,
}

impl Loops {
    pub fn of(function: &Function) -> Self {
        let graph = ControlFlowGraph::with_function(function);
        let dominators = DominatorTree::with_function(function, &graph);
        let mut loops = LoopAnalysis::new();
        loops.compute(function, &graph, &dominators);
        Self { dominators, loops }
    }
}

fn may_move(function: &Function, inst: Inst) -> bool {
    let opcode = function.dfg.insts[inst].opcode();
    // A frame may move in a loop, as `translate/moving.rs` explains.
    let is_in_frame = matches!(opcode, Opcode::StackAddr | Opcode::GetStackPointer);
    !is_barrier(opcode) && !opcode.can_load() && !opcode.is_terminator() && !is_in_frame
}

pub fn defining_block(function: &Function, value: Value) -> Option<Block> {
    match function.dfg.value_def(value) {
        ValueDef::Param(block, _) => Some(block),
        definition => function.layout.inst_block(definition.inst()?),
    }
}

/// Moves each instruction to just before the outermost loop that defines none of its operands.
///
/// Such an operand dominates its use in the loop from outside, so it dominates the block that dominates the header.
pub fn hoist_invariants(function: &mut Function, Loops { dominators, loops }: &Loops) {
    for &block in dominators.cfg_rpo() {
        if loops.innermost_loop(block).is_none() || function.layout.is_cold(block) {
            continue;
        }
        for inst in instructions(function, block) {
            if !may_move(function, inst) {
                continue;
            }
            let (mut around, mut home) = (loops.innermost_loop(block), block);
            while let Some(current) = around {
                let varies =
                    |&value: &Value| defining_block(function, value).is_none_or(|at| loops.is_in_loop(at, current));
                let Some(before) = dominators.idom(loops.loop_header(current)) else { break };
                if function.dfg.inst_args(inst).iter().any(varies) {
                    break;
                }
                // The block before a loop can be the last of an earlier one, where the work would be repeated.
                around = loops.loop_parent(current);
                if loops.innermost_loop(before) == around {
                    home = before;
                }
            }
            if let Some(end) = function.layout.last_inst(home).filter(|_| home != block) {
                function.layout.remove_inst(inst);
                function.layout.insert_inst(inst, end);
            }
        }
    }
}
