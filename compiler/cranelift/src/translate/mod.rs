//! Turns an `ssa` function into Cranelift's IR, and what Cranelift lacks into what it has.
//!
//! An op on vectors uses vector instructions where both targets have them, and otherwise goes lane by lane.

mod abi;
mod bits;
mod call;
mod cast;
mod control;
mod divide;
mod dot;
mod float;
mod half;
mod half_vectors;
mod integer;
mod lanes;
mod memory;
mod moving;
mod packed;
mod passing;
mod quad;
mod reentry;
mod stack;
mod variadic;
mod wide;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, Opcode, Type};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use skewer_framework::{Block, Failed, Location, Op, TypeKind, Value, match_op};
use skewer_ssa as ssa;
use smallvec::smallvec;

use crate::elf::Symbol;
use crate::encode::Job;
use crate::machine::Machine;
use crate::refuse;
use crate::shape::{Legal, Parts, Scalar, Shape};
use crate::symbols::Symbols;

const STACK_ALIGNMENT: u64 = 16;
/// The most that one function's allocas take from the stack on entry.
const FRAME_LIMIT: u64 = 1 << 20;

/// Adds instructions to a function. It knows shapes and parts, and nothing of MLIR's values or blocks.
struct Emitter<'func> {
    builder: FunctionBuilder<'func>,
    machine: &'func Machine,
    symbols: &'func mut Symbols,
}

impl<'func> Emitter<'func> {
    fn ins(&mut self) -> FuncInstBuilder<'_, 'func> {
        self.builder.ins()
    }

    fn type_of(&self, value: ir::Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    fn definition(&self, value: ir::Value) -> Option<InstructionData> {
        let dfg = &self.builder.func.dfg;
        Some(dfg.insts[dfg.value_def(value).inst()?])
    }

    /// The low bits of `bits` as a constant.
    fn int(&mut self, ty: Type, bits: u64) -> ir::Value {
        self.ins().iconst(ty, (bits & (u64::MAX >> (64 - ty.bits()))) as i64)
    }

    /// The bits of an integer constant.
    fn known(&self, value: ir::Value) -> Option<u64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits() as u64),
            _ => None,
        }
    }

    fn bitcast(&mut self, ty: Type, value: ir::Value) -> ir::Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.ins().bitcast(ty, ir::MemFlagsData::new().with_endianness(ir::Endianness::Little), value)
    }

    /// Converts between Cranelift's integer types.
    fn fit(&mut self, ty: Type, value: ir::Value, signed: bool) -> ir::Value {
        let from = self.type_of(value).bits();
        if let Some(bits) = self.known(value).filter(|_| from != ty.bits()) {
            let spare = if signed { 64 - from } else { 0 };
            return self.int(ty, ((bits << spare) as i64 >> spare) as u64);
        }
        match from.cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
            std::cmp::Ordering::Less if signed => self.ins().sextend(ty, value),
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
        }
    }

    /// Picks one of two values, part by part.
    fn choose(&mut self, condition: ir::Value, if_true: &[ir::Value], if_false: &[ir::Value]) -> Parts {
        if_true.iter().zip(if_false).map(|(&yes, &no)| self.ins().select(condition, yes, no)).collect()
    }

    fn block_with(&mut self, types: &[Type]) -> (ir::Block, Parts) {
        let block = self.builder.create_block();
        (block, types.iter().map(|&ty| self.builder.append_block_param(block, ty)).collect())
    }

    fn jump(&mut self, block: ir::Block, arguments: &[ir::Value]) {
        self.ins().jump(block, &block_arguments(arguments));
    }

    fn finish(mut self) {
        self.builder.seal_all_blocks();
        self.builder.finalize(self.machine.isa.frontend_config());
    }
}

fn block_arguments(values: &[ir::Value]) -> smallvec::SmallVec<[ir::BlockArg; 8]> {
    values.iter().map(|&value| ir::BlockArg::Value(value)).collect()
}

/// Where a trap would be, for its message.
#[derive(Clone, Copy)]
struct Site<'ir> {
    location: Location<'ir>,
    function: &'ir str,
}

/// Walks the ops of one function.
struct Translator<'func, 'ir> {
    emit: Emitter<'func>,
    name: &'ir str,
    values: FxHashMap<Value<'ir>, Legal>,
    blocks: FxHashMap<Block<'ir>, ir::Block>,
    shapes: FxHashMap<skewer_framework::Type<'ir>, Shape>,
    frame: stack::Frame<'ir>,
    /// What a variadic function's named arguments take up, and where it has saved the registers.
    variadic: Option<(abi::Usage, stack::Room)>,
    /// For results in memory, their layout and the slot that holds their address.
    result_record: Option<(abi::ResultRecord, ir::StackSlot)>,
    reentry: Option<reentry::Reentry<'ir>>,
}

/// Translates `function`, which has a body. `may_map` says whether large allocas may be mapped.
pub fn function(
    function: &ssa::Func<'_>,
    symbol: Symbol,
    machine: &Machine,
    symbols: &mut Symbols,
    may_map: &dyn Fn() -> bool,
    scratch: &mut FunctionBuilderContext,
) -> Result<Job, Failed> {
    let (order, mut target) = (function.body.reverse_postorder(), ir::Function::new());
    let convention = symbols.convention(symbol).expect("the function has been declared");
    if let Some(other) = convention.abi.convention.filter(|_| function.variadic) {
        return Err(refuse(function.op, &format!("that is variadic in the convention '{}'", other.keyword())));
    }
    let reentry = reentry::Reentry::of(&order, symbols);
    // `improve` would make values that live across a second return, and have no home.
    let optimize = machine.optimize && reentry.is_none();
    let mut translator = Translator {
        emit: Emitter { builder: FunctionBuilder::new(&mut target, scratch), machine, symbols },
        name: function.sym_name,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        shapes: FxHashMap::default(),
        frame: stack::Frame::default(),
        variadic: None,
        result_record: None,
        reentry,
    };
    let spare = translator.enter(function, order[0], &convention.abi);
    translator.plan_frame(function.op, &order, spare, may_map);
    order[1..].iter().for_each(|&block| translator.declare_block(block));
    for (index, &block) in order.iter().enumerate() {
        if index > 0 {
            translator.emit.builder.switch_to_block(translator.blocks[&block]);
        }
        translator.keep(block.arguments());
        block.ops().try_for_each(|op| translator.op(op))?;
    }
    translator.emit.finish();
    Ok(Job { function: target, optimize })
}

impl<'ir> Translator<'_, 'ir> {
    fn shape(&mut self, value: Value<'ir>) -> Shape {
        let ty = value.ty();
        *self.shapes.entry(ty).or_insert_with(|| Shape::of(ty))
    }

    /// The shape of a float that is computed with.
    fn arithmetic_shape(&mut self, op: Op<'ir>, value: Value<'ir>) -> Result<Shape, Failed> {
        let shape = self.shape(value);
        match shape.element {
            Scalar::OtherFloat(_) => match value.ty().element().bits() {
                Some(80) => Err(refuse(op, &format!("on {}", value.ty()))),
                _ => Err(op.error(format!("on {} is not supported by Cranelift", value.ty()))),
            },
            _ => Ok(shape),
        }
    }

    fn get(&self, value: Value<'ir>) -> Legal {
        self.values[&value].clone()
    }

    /// A pointer, or a scalar of at most 64 bits.
    fn word(&self, value: Value<'ir>) -> ir::Value {
        self.values[&value].parts[0]
    }

    fn set_pointer(&mut self, value: Value<'ir>, address: ir::Value) {
        self.values.insert(value, Legal::scalar(Scalar::Int(I64.bits()), smallvec![address]));
    }

    fn site(&self, op: Op<'ir>) -> Site<'ir> {
        Site { location: op.location(), function: self.name }
    }

    fn op(&mut self, op: Op<'ir>) -> Result<(), Failed> {
        self.reload(op);
        if let Some(result) = self.computation(op)? {
            self.values.insert(op.result(0), result);
        } else if !(self.memory_op(op)? || self.control_op(op) || self.call_op(op)? || self.stack_op(op)) {
            return Err(op.error("was not lowered to the ssa dialect"));
        }
        self.keep(op.results());
        Ok(())
    }

    /// The result of `op`, if it is one that only computes a value.
    fn computation(&mut self, op: Op<'ir>) -> Result<Option<Legal>, Failed> {
        Ok(Some(match_op!(op {
            ssa::IntBinary as it => self.emit.int_binary(it.kind, &self.values[&it.lhs], &self.values[&it.rhs]),
            ssa::PtrAdd as it => self.emit.int_binary(ssa::IntOp::Add, &self.values[&it.base], &self.values[&it.offset]),
            ssa::Constant as it => {
                let shape = self.shape(it.out);
                self.emit.constant(shape, it.value).ok_or_else(|| op.error("has a value that cannot be read"))?
            },
            ssa::FloatBinary as it => {
                self.arithmetic_shape(op, it.out)?;
                self.emit.float_binary(it.kind, it.fastmath, &self.values[&it.lhs], &self.values[&it.rhs])
            },
            ssa::Fma as it => {
                self.arithmetic_shape(op, it.out)?;
                self.emit.fma(&self.values[&it.lhs], &self.values[&it.rhs], &self.values[&it.addend])
            },
            ssa::Dot as it => self.emit.dot(it.packing, &self.values[&it.lhs], &self.values[&it.rhs]),
            ssa::Icmp as it => self.emit.int_compare(it.predicate, &self.values[&it.lhs], &self.values[&it.rhs]),
            ssa::Splat as it => {
                let shape = self.shape(it.out);
                self.emit.splat(shape, &self.values[&it.input].parts)
            },
            ssa::Select as it => {
                self.emit.select(&self.values[&it.condition], &self.values[&it.if_true], &self.values[&it.if_false])
            },
            ssa::Cast as it => {
                if it.kind != ssa::CastOp::Bitcast {
                    self.arithmetic_shape(op, it.input)?;
                    self.arithmetic_shape(op, it.out)?;
                    // The C library converts f128 to and from no integer wider than 128 bits.
                    let ends = [it.input, it.out].map(|value| value.ty().element());
                    let has = |kind: fn(TypeKind) -> bool| ends.iter().any(|ty| kind(ty.kind()));
                    if has(|kind| kind == TypeKind::OtherFloat(128)) && has(|kind| matches!(kind, TypeKind::Int(129..))) {
                        return Err(refuse(op, &format!("from {} to {}", ends[0], ends[1])));
                    }
                }
                let shape = self.shape(it.out);
                self.emit.cast(it.kind, &self.values[&it.input], shape)
            },
            ssa::Fcmp as it => {
                self.arithmetic_shape(op, it.lhs)?;
                self.emit.float_compare(it.predicate, &self.values[&it.lhs], &self.values[&it.rhs])
            },
            ssa::IntUnary as it => self.emit.int_unary(it.kind, &self.values[&it.input]),
            ssa::FloatUnary as it => {
                self.arithmetic_shape(op, it.out)?;
                self.emit.float_unary(it.kind, &self.values[&it.input])
            },
            ssa::Extract as it => {
                let lane = self.word(it.lane);
                self.emit.extract(&self.values[&it.vector], lane)
            },
            ssa::Insert as it => {
                let lane = self.word(it.lane);
                self.emit.insert(&self.values[&it.vector], lane, &self.values[&it.value].parts)
            },
            ssa::Shuffle as it => self.emit.shuffle(&self.values[&it.lhs], &self.values[&it.rhs], &it.lanes),
            ssa::Undefined as it => {
                let shape = self.shape(it.out);
                self.emit.zero(shape)
            },
            else => return Ok(None),
        })))
    }
}
