//! The `llvm` dialect.

mod attributes;
mod convention;
mod extensions;
mod function;
mod global;
mod intrinsic_names;
mod intrinsics;
mod memory;
mod symbol;
mod variadic;
mod vector_intrinsics;

use std::ops::Range;

use skewer_framework::{Attr, Builder, Op, Value, match_op};
use skewer_ssa::{self as ssa, FloatOp, FloatUnaryOp, IntOp};
use skewer_upstream::arith::CastOp;
use skewer_upstream::llvm::{self, ConversionOp};

pub use attributes::carry_over;
pub use convention::Passing;
pub use function::{is_variadic, machine_type};
pub use global::declare_alias;
pub use global::is_defined;
pub use symbol::{declare_comdats, declare_kept, is_copy, linkage, place};

use super::rules::rules;
use super::vector::rearrange::places;
use super::{Translator, unsupported};
use crate::Result;
use crate::unit::Unit;

/// Translates an op that stands directly in the module.
pub fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    match_op!(op {
        llvm::Func as function => function::define(unit, builder, function),
        llvm::Global as it => if symbol::is_list(it.sym_name) { Ok(()) } else { global::define(unit, builder, it) },
        llvm::Constructors as it => define_constructors(builder, it.functions, it.priorities, false),
        llvm::Destructors as it => define_constructors(builder, it.functions, it.priorities, true),
        llvm::Alias as alias => symbol::define_alias(unit, builder, alias),
        llvm::ModuleFlags as flags => crate::target::carry_flags_over(unit, builder, flags),
        llvm::Comdat as _ => Ok(()),
        // A library that the options name is either linked anyway, or missed with an error.
        llvm::LinkerOptions as _ => Ok(()),
        else => Err(unsupported(op)),
    })
}

fn define_constructors<'ir>(
    builder: &mut Builder<'ir>,
    functions: Vec<Attr<'ir>>,
    priorities: Vec<Attr<'ir>>,
    run_at_exit: bool,
) -> Result {
    let priorities = priorities.into_iter().filter_map(Attr::as_int);
    for (function, priority) in functions.into_iter().filter_map(Attr::as_symbol).zip(priorities) {
        ssa::constructor(builder, function, priority as u32, run_at_exit);
    }
    Ok(())
}

fn machine_int_op(kind: llvm::IntOp) -> IntOp {
    match kind {
        llvm::IntOp::Add => IntOp::Add,
        llvm::IntOp::Sub => IntOp::Sub,
        llvm::IntOp::Mul => IntOp::Mul,
        llvm::IntOp::SDiv => IntOp::SDiv,
        llvm::IntOp::UDiv => IntOp::UDiv,
        llvm::IntOp::SRem => IntOp::SRem,
        llvm::IntOp::URem => IntOp::URem,
        llvm::IntOp::And => IntOp::And,
        llvm::IntOp::Or => IntOp::Or,
        llvm::IntOp::XOr => IntOp::Xor,
        llvm::IntOp::Shl => IntOp::Shl,
        llvm::IntOp::LShr => IntOp::LShr,
        llvm::IntOp::AShr => IntOp::AShr,
    }
}

/// `None` for the remainder, which is a call.
pub(super) fn machine_float_op(kind: llvm::FloatOp) -> Option<FloatOp> {
    match kind {
        llvm::FloatOp::FAdd => Some(FloatOp::FAdd),
        llvm::FloatOp::FSub => Some(FloatOp::FSub),
        llvm::FloatOp::FMul => Some(FloatOp::FMul),
        llvm::FloatOp::FDiv => Some(FloatOp::FDiv),
        llvm::FloatOp::FRem => None,
    }
}

rules!(|t, op| {
    llvm::Constant as it => t.define_constant(op, it.value),
    llvm::Undefined as _ => t.fill(op, |ty| t.undefined(ty)),
    llvm::Zero as _ => t.fill(op, |ty| t.zero(ty)),
    llvm::AddressOf as it => t.define(op, t.address_of(it.global_name.0)),
    llvm::IntBinary as it => t.int_map(op, machine_int_op(it.kind)),
    llvm::FloatBinary as it => t.float_binary_or_remainder(op, machine_float_op(it.kind)),
    llvm::Fneg as _ => t.float_map(op, FloatUnaryOp::FNeg),
    llvm::Icmp as it => t.compare_ints(op, it.predicate.keyword()),
    llvm::Fcmp as it => t.compare_floats(op, it.predicate),
    llvm::Select as _ => t.choose(op),
    llvm::Conversion as it => t.llvm_conversion(op, it.kind),
    llvm::Cast as _ => t.convert_address(op),
    llvm::ExtractValue as it => t.extract_member(it),
    llvm::InsertValue as it => t.insert_member(it),
    llvm::ExtractElement as it => t.bind_lane(it.out, t.extract(t.one(it.vector), t.unsigned(it.position))),
    llvm::InsertElement as it => t.define(op, t.insert(t.one(it.value), t.one(it.vector), t.unsigned(it.position))),
    llvm::ShuffleVector as it => t.types_of([it.out]).and_then(|_| t.shuffle(op, it.lhs, it.rhs, &places(&it.mask.0))),
    llvm::ElementAddress as it => t.element_pointer(it),
    llvm::Load as it => t.llvm_load(it),
    llvm::Store as it => t.llvm_store(it),
    llvm::Alloca as it => t.llvm_alloca(it),
    llvm::AtomicModify as it => t.define(op, t.read_modify_write(it)?),
    llvm::CompareExchange as it => t.llvm_compare_exchange(it),
    llvm::Fence as it => t.llvm_fence(it),
    llvm::AnyCall as it => t.llvm_call(it),
    llvm::CallIntrinsic as it => t.named_intrinsic(op, it.name),
    llvm::Return as _ => t.give_back(op),
    llvm::VaArg as it => t.next_argument(it),
    llvm::BlockAddress as it => t.define(op, t.reinterpret(t.index(extensions::label(op, it.block)?), t.types.ptr)),
    llvm::BlockTag as _ => Ok(()),
    llvm::IndirectBr as it => t.indirect_branch(it),
    llvm::InlineAsm as it => t.empty_assembly(it),
});

impl<'ir> Translator<'_, 'ir> {
    fn llvm_conversion(&self, op: Op<'ir>, kind: ConversionOp) -> Result {
        let kind = match kind {
            ConversionOp::Freeze | ConversionOp::AddrSpaceCast => return self.forward(op),
            ConversionOp::Trunc | ConversionOp::SExt => CastOp::ExtSI,
            ConversionOp::ZExt => CastOp::ExtUI,
            ConversionOp::FpExt | ConversionOp::FpTrunc => CastOp::ExtF,
            ConversionOp::FpToSI => CastOp::FpToSI,
            ConversionOp::FpToUI => CastOp::FpToUI,
            ConversionOp::SIToFp => CastOp::SIToFp,
            ConversionOp::UIToFp => CastOp::UIToFp,
            ConversionOp::Bitcast => CastOp::Bitcast,
        };
        self.convert(op, kind)
    }

    /// From a pointer to an integer, or back.
    fn convert_address(&self, op: Op<'ir>) -> Result {
        self.elementwise(op, |inputs, ty| {
            let bits = if inputs[0].ty() == self.types.ptr { self.as_integer(inputs[0]) } else { inputs[0] };
            let integer = if ty == self.types.ptr { self.types.i64 } else { ty };
            Ok(self.reinterpret(self.resize(bits, integer, false), ty))
        })
    }

    /// The scalar `source`, zero-extended to an `i64`.
    fn unsigned(&self, source: Value<'ir>) -> Value<'ir> {
        self.resize(self.one(source), self.types.i64, false)
    }

    /// Which parts of `container` are its member at `position`.
    fn member_parts(&self, op: Op<'ir>, container: Value<'ir>, position: &[i64]) -> Result<Range<usize>> {
        let member = self.layout(container.ty())?.member(position).ok_or_else(|| unsupported(op))?;
        Ok(member.first_part as usize..(member.first_part + member.layout.part_count) as usize)
    }

    fn extract_member(&self, llvm::ExtractValue { op, container, position, .. }: llvm::ExtractValue<'ir>) -> Result {
        let span = self.member_parts(op, container, &position)?;
        self.define_all(op, &self.parts(container)[span])
    }

    fn insert_member(&self, insert: llvm::InsertValue<'ir>) -> Result {
        let span = self.member_parts(insert.op, insert.container, &insert.position)?;
        let mut parts = self.parts(insert.container);
        parts[span].copy_from_slice(&self.parts(insert.value));
        self.bind(insert.out, parts)
    }
}
