//! The `llvm` dialect.

mod attributes;
mod convention;
mod extensions;
mod function;
mod global;
mod intrinsics;
mod memory;
mod symbol;
mod variadic;
mod vector_intrinsics;

use skewer_framework::dialect::Symbol;
use skewer_framework::{Attr, Builder, Op, Value};
use skewer_ssa::{self as ssa, FloatOp, FloatUnaryOp, IntOp};
use skewer_upstream::arith::{self, CastOp};

pub use attributes::carry_over;
pub use convention::Passing;
pub use function::{is_variadic, machine_type};
pub use global::declare_alias;
pub use global::is_defined;
pub use symbol::{declare_comdats, declare_kept, is_copy, linkage, place};

use super::{Translator, attribute, unsupported};
use crate::Result;
use crate::unit::Unit;

/// Translates an op that stands directly in the module.
pub fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    match op.name() {
        "llvm.func" => function::define(unit, builder, op),
        "llvm.mlir.global" if symbol::is_list(op) => Ok(()),
        "llvm.mlir.global" => global::define(unit, builder, op),
        "llvm.mlir.global_ctors" => define_constructors(builder, op, "ctors"),
        "llvm.mlir.global_dtors" => define_constructors(builder, op, "dtors"),
        "llvm.mlir.alias" => symbol::define_alias(unit, builder, op),
        "llvm.module_flags" => crate::target::carry_flags_over(unit, builder, op),
        // A library that the options name is either linked anyway, or missed with an error.
        "llvm.comdat" | "llvm.linker_options" => Ok(()),
        _ => Err(unsupported(op)),
    }
}

fn define_constructors<'ir>(builder: &mut Builder<'ir>, op: Op<'ir>, list: &str) -> Result {
    let functions = attribute::<Vec<Attr<'ir>>>(op, list)?.into_iter().filter_map(Attr::as_symbol);
    for (function, priority) in functions.zip(attribute::<Vec<i64>>(op, "priorities")?) {
        ssa::constructor(builder, function, priority as u32, list == "dtors");
    }
    Ok(())
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn llvm(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        if let Some(kind) = IntOp::from_keyword(mnemonic) {
            return self.int_map(op, kind);
        }
        if let Some(kind) = FloatOp::from_keyword(mnemonic) {
            return self.float_binary(op, kind);
        }
        match mnemonic {
            "mlir.constant" => self.define_constant(op, attribute(op, "value")?),
            "mlir.undef" | "mlir.poison" => self.fill(op, |ty| self.undefined(ty)),
            "mlir.zero" => self.fill(op, |ty| self.zero(ty)),
            "mlir.addressof" => self.define(op, self.address_of(attribute::<Symbol<'ir>>(op, "global_name")?.0)),
            "blockaddress" => self.define(
                op,
                self.reinterpret(self.index(extensions::label(self.unit, op, "block_addr")?), self.types.ptr),
            ),
            "blocktag" => Ok(()),
            "indirectbr" => self.indirect_branch(op),
            "inline_asm" => self.empty_assembly(op),
            "frem" => self.libm(op, "fmod"),
            "fneg" => self.float_map(op, FloatUnaryOp::FNeg),
            "icmp" => self.compare_ints(op, attribute::<arith::IntPredicate>(op, "predicate")?.keyword()),
            "fcmp" => self.compare_floats(op),
            "select" => self.choose(op),
            "freeze" | "addrspacecast" => self.forward(op),
            "trunc" | "sext" => self.convert(op, CastOp::ExtSI),
            "zext" => self.convert(op, CastOp::ExtUI),
            "fpext" | "fptrunc" => self.convert(op, CastOp::ExtF),
            "fptosi" => self.convert(op, CastOp::FpToSI),
            "fptoui" => self.convert(op, CastOp::FpToUI),
            "sitofp" => self.convert(op, CastOp::SIToFp),
            "uitofp" => self.convert(op, CastOp::UIToFp),
            "bitcast" => self.convert(op, CastOp::Bitcast),
            "ptrtoint" | "inttoptr" => self.elementwise(op, |inputs, ty| {
                let bits = if inputs[0].ty() == self.types.ptr { self.as_integer(inputs[0]) } else { inputs[0] };
                Ok(self
                    .reinterpret(self.resize(bits, if ty == self.types.ptr { self.types.i64 } else { ty }, false), ty))
            }),
            "extractvalue" | "insertvalue" => self.aggregate_member(op),
            "extractelement" => {
                self.bind_lane(op.result(0), self.extract(self.operand(op, 0), self.unsigned_operand(op, 1)))
            }
            "insertelement" => {
                self.define(op, self.insert(self.operand(op, 1), self.operand(op, 0), self.unsigned_operand(op, 2)))
            }
            "shufflevector" => {
                self.types_of(op.results())?;
                self.shuffle(
                    op,
                    &attribute::<Vec<i64>>(op, "mask")?
                        .into_iter()
                        .map(|lane| lane.max(0) as usize)
                        .collect::<Vec<_>>(),
                )
            }
            "br" | "cond_br" | "switch" => self.cf(op, mnemonic),
            "unreachable" => self.unreachable(),
            "return" => self.give_back(op),
            "call" => self.llvm_call(op),
            "va_arg" => self.next_argument(op),
            "call_intrinsic" => self.named_intrinsic(op, attribute(op, "intrin")?),
            _ => match mnemonic.strip_prefix("intr.") {
                Some(name) => self.intrinsic(op, name),
                None => self.llvm_memory(op, mnemonic),
            },
        }
    }

    /// A scalar operand, zero-extended to an `i64`.
    fn unsigned_operand(&self, op: Op<'ir>, index: usize) -> Value<'ir> {
        self.resize(self.operand(op, index), self.types.i64, false)
    }

    fn aggregate_member(&self, op: Op<'ir>) -> Result {
        let member = self
            .layout(op.operand(0).ty())?
            .member(&attribute::<Vec<i64>>(op, "position")?)
            .ok_or_else(|| unsupported(op))?;
        let span = member.first_part as usize..(member.first_part + member.layout.part_count) as usize;
        let mut parts = self.parts(op.operand(0));
        if op.operand_count() == 1 {
            return self.define_all(op, &parts[span]);
        }
        parts[span].copy_from_slice(&self.parts(op.operand(1)));
        self.bind(op.result(0), parts)
    }
}
