//! Three x86-64 instructions that register tiles need and Cranelift does not choose.
//!
//! - Its multiply-add overwrites a factor, so each accumulator is copied twice in every round of a loop. The `231`
//!   form overwrites the addend.
//! - It loads and then shuffles for a splat that has several uses, where a broadcast would do both.
//! - It has no prefetch.
//!
//! For each we emit a *stand-in*: an instruction with the same registers, address and length, whose opcode is
//! replaced in the machine code. That is sound because Cranelift's optimiser is off, so nothing reasons about what a
//! stand-in computes, and no selection rule merges one into another instruction. Each stand-in has a source location
//! of its own, which tells its bytes. Code is used only if every stand-in was found there exactly once. If not, the
//! function is compiled again without any.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{self, Function, Inst, InstBuilder, InstructionData, Opcode, SourceLoc, Value};

use super::{count_uses, definition, instructions, is_barrier, is_plain_load};

// Opcodes in the VEX map 0F38.
const VPMOVZXDQ: u8 = 0x35;
const VPBROADCASTB: u8 = 0x78;
const VPBROADCASTW: u8 = 0x79;
const VBROADCASTSS: u8 = 0x18;
const VPBROADCASTQ: u8 = 0x59;
/// With operands a, b and c: `a = a * c + b`.
const VFMADD132: u8 = 0x98;
/// `a = b * a + c`.
const VFMADD213: u8 = 0xa8;
/// `a = b * c + a`.
const VFMADD231: u8 = 0xb8;
// What the variants of those three add to the opcode.
const SCALAR: u8 = 1;
const NEGATED_ADDEND: u8 = 2;
const NEGATED_PRODUCT: u8 = 4;

const STORE_BYTE: u8 = 0xc6;
/// What the stand-in of a prefetch stores.
const STORED: u8 = 0xa5;
const PREFETCH: [u8; 2] = [0x0f, 0x18];
/// The `reg` field of a ModRM byte, and its value for a prefetch into every cache.
const REG_FIELD: u8 = 0x38;
const ALL_CACHES: u8 = 0x08;
/// The source location of an unused instruction whose operand is to be prefetched.
const PREFETCH_MARK: u32 = u32::MAX - 1;

enum StandIn {
    /// The opcodes that it may be given, each with its replacement.
    Vex([(u8, u8); 2]),
    /// A store of one constant byte.
    Prefetch,
}

impl StandIn {
    /// Replaces the instruction at the start of `given` in `code`, if it looks like this stand-in.
    fn replace(&self, given: &[u8], code: &mut [u8]) -> Option<()> {
        match (self, given) {
            (Self::Vex(opcodes), &[0xc4, map, prefix, opcode, ..]) if map & 0x1f == 2 && prefix & 3 == 1 => {
                code[3] = opcodes.iter().find(|(stand_in, _)| *stand_in == opcode)?.1;
            }
            (Self::Prefetch, [STORE_BYTE, operands @ ..]) => {
                let (address, [STORED, ..]) = operands.split_at_checked(address_length(operands)?)? else {
                    return None;
                };
                code[..2].copy_from_slice(&PREFETCH);
                code[2..2 + address.len()].copy_from_slice(address);
                code[2] |= ALL_CACHES;
            }
            _ => return None,
        }
        Some(())
    }
}

/// How many bytes encode the memory operand that `bytes` start with, if its `reg` field is 0.
fn address_length(bytes: &[u8]) -> Option<usize> {
    let (&modrm, &next) = bytes.first().filter(|&&modrm| modrm & REG_FIELD == 0).zip(bytes.get(1))?;
    let has_sib = modrm & 7 == 4;
    let displacement = match (modrm >> 6, if has_sib { next } else { modrm } & 7) {
        (0, 5) | (2, _) => 4,
        (0, _) => 0,
        (1, _) => 1,
        _ => return None,
    };
    Some(1 + usize::from(has_sib) + displacement)
}

/// Asks for a prefetch of the operand of `unused`. Without stand-ins, that instruction is dead and the hint is dropped.
pub fn mark_prefetch(function: &mut Function, unused: Value) {
    function.set_srcloc(function.dfg.value_def(unused).unwrap_inst(), SourceLoc::new(PREFETCH_MARK));
}

/// The stand-ins of one function, numbered by their source locations.
#[derive(Default)]
pub struct StandIns(Vec<StandIn>);

impl StandIns {
    /// Puts stand-ins into `function`, for a processor with AVX2 and FMA.
    pub fn insert(function: &mut Function) -> Self {
        let (uses, mut stand_ins) = (count_uses(function), Self::default());
        let needed = needed_values(function);
        for block in function.layout.blocks().collect::<Vec<_>>() {
            for inst in instructions(function, block) {
                let stand_in = match function.dfg.insts[inst] {
                    InstructionData::Unary { arg, .. } if function.srcloc(inst).bits() == PREFETCH_MARK => {
                        Some(prefetch(function, inst, arg))
                    }
                    // Cranelift would drop it, and a stand-in with no bytes cannot be told from one that we missed.
                    _ if !function.dfg.inst_results(inst).iter().any(|&result| needed[result]) => None,
                    InstructionData::Ternary { opcode: Opcode::Fma, args } => accumulate(function, inst, args, &uses),
                    InstructionData::Unary { opcode: Opcode::Splat, arg } => broadcast(function, inst, arg, &uses),
                    _ => None,
                };
                if let Some((inst, stand_in)) = stand_in {
                    function.set_srcloc(inst, SourceLoc::new(stand_ins.0.len() as u32));
                    stand_ins.0.push(stand_in);
                }
            }
        }
        stand_ins
    }

    /// The machine code with the real instructions; `None` if a stand-in is missing, or the bytes of an operand look
    /// like one too.
    pub fn replace(&self, compiled: &CompiledCode) -> Option<Vec<u8>> {
        let mut code = compiled.code_buffer().to_vec();
        let mut found = vec![0u32; self.0.len()];
        for span in compiled.buffer.get_srclocs_sorted().iter().filter(|span| !span.loc.is_default()) {
            let (number, start, end) = (span.loc.bits() as usize, span.start as usize, span.end as usize);
            let count = found.get_mut(number)?;
            for at in start..end {
                let replaced = self.0[number].replace(&compiled.code_buffer()[at..end], &mut code[at..end]);
                *count += u32::from(replaced.is_some());
            }
        }
        found.into_iter().all(|count| count == 1).then_some(code)
    }
}

/// The values that reach a store, a call or a branch.
fn needed_values(function: &Function) -> SecondaryMap<Value, bool> {
    let has_effect = |&inst: &Inst| {
        let opcode = function.dfg.insts[inst].opcode();
        is_barrier(opcode) || opcode.is_terminator()
    };
    let all = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
    let (mut pending, mut needed) = (all.filter(has_effect).collect::<Vec<Inst>>(), SecondaryMap::new());
    while let Some(inst) = pending.pop() {
        for value in function.dfg.inst_values(inst) {
            if !std::mem::replace(&mut needed[value], true) {
                pending.extend(function.dfg.value_def(value).inst());
            }
        }
    }
    needed
}

/// `value` without its negations, and whether their number is odd.
fn without_negation(function: &Function, mut value: Value) -> (Value, bool) {
    let mut negated = false;
    while let Some((_, InstructionData::Unary { opcode: Opcode::Fneg, arg })) = definition(function, value) {
        (value, negated) = (arg, !negated);
    }
    (value, negated)
}

/// Has a multiply-add whose addend has no other use take that as its first operand, which Cranelift overwrites.
fn accumulate(
    function: &mut Function,
    inst: Inst,
    operands: [Value; 3],
    uses: &SecondaryMap<Value, u32>,
) -> Option<(Inst, StandIn)> {
    let [(mut second, flips), (mut third, flips_too), (addend, subtracts)] =
        operands.map(|operand| without_negation(function, operand));
    if is_plain_load(function, second) || uses[second] > uses[third] && !is_plain_load(function, third) {
        (second, third) = (third, second);
    }
    // Cranelift takes the 132 form when it reads its first or second operand from memory, so only one may be a load.
    let addend_is_load = is_plain_load(function, addend);
    if uses[addend] != 1 || addend_is_load && is_plain_load(function, second) {
        return None;
    }
    let scalar = if function.dfg.value_type(addend).is_vector() { 0 } else { SCALAR };
    let variant = scalar | (u8::from(subtracts) * NEGATED_ADDEND) | (u8::from(flips != flips_too) * NEGATED_PRODUCT);
    function.dfg.inst_args_mut(inst).copy_from_slice(&[addend, second, third]);
    let from_memory = if addend_is_load { VFMADD213 } else { VFMADD231 };
    Some((inst, StandIn::Vex([(VFMADD213 | scalar, VFMADD231 | variant), (VFMADD132 | scalar, from_memory | variant)])))
}

/// Turns a load that is only splatted into a widening vector load, in the same place.
fn broadcast(
    function: &mut Function,
    splat: Inst,
    scalar: Value,
    uses: &SecondaryMap<Value, u32>,
) -> Option<(Inst, StandIn)> {
    let (load, InstructionData::Load { opcode: Opcode::Load, arg: address, offset, .. }) =
        definition(function, scalar)?
    else {
        return None;
    };
    if uses[scalar] != 1 {
        return None;
    }
    let vector = function.dfg.first_result(splat);
    let ty = function.dfg.value_type(vector);
    let mut cursor = FuncCursor::new(function).at_inst(load);
    let widened = cursor.ins().uload32x2(ir::MemFlagsData::new().with_notrap(), address, offset);
    function.layout.remove_inst(load);
    function.replace(splat).bitcast(ty, ir::MemFlagsData::new().with_endianness(ir::Endianness::Little), widened);
    let real = match ty.lane_bits() {
        8 => VPBROADCASTB,
        16 => VPBROADCASTW,
        32 => VBROADCASTSS,
        _ => VPBROADCASTQ,
    };
    Some((function.dfg.value_def(widened).inst()?, StandIn::Vex([(VPMOVZXDQ, real); 2])))
}

fn prefetch(function: &mut Function, mark: Inst, address: Value) -> (Inst, StandIn) {
    let mut cursor = FuncCursor::new(function).at_inst(mark);
    let byte = cursor.ins().iconst(ir::types::I8, i64::from(STORED));
    let store = cursor.ins().store(ir::MemFlagsData::new().with_notrap(), byte, address, 0);
    function.layout.remove_inst(mark);
    (store, StandIn::Prefetch)
}
