//! The pass `skewer-lower-traps`: leaves `ssa.trap` as the only op that stops a program, and supplies its handler.
//!
//! ```text
//! %q = ssa.udiv %a, %b    =>    ssa.cond_br (%b == 0), ^stop, ^rest
//!                             ^rest: %q = ssa.udiv %a, %b
//!                             ^stop: ssa.trap "division by zero" {code = "division_by_zero"}
//! ```

use skewer_framework::dialect::Successor;
use skewer_framework::{Attr, Builder, Ir, Op, Options, Position, Value, match_op};
use skewer_ssa::{self as ssa, Abi, CastOp, IntOp, IntPredicate, Linkage, TRAP_HANDLER, TrapCode};

use crate::Result;
use crate::emit::Emitter;
use crate::unit::{Settings, Unit};

/// A back end may refuse an `alloca` that is not known to be this small.
const SMALL_ALLOCA: u64 = 1 << 16;

pub fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let is_caught = options.flag("catch-traps", ir)?;
    ir.edit(|module, builder| {
        let (mut divisions, mut may_trap) = (Vec::new(), false);
        let is_division =
            |it: &ssa::IntBinary<'_>| matches!(it.kind, IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem);
        module.walk(&mut |op| {
            match_op!(op {
                ssa::IntBinary as binary => divisions.extend(Some(binary).filter(is_division)),
                ssa::Trap as _ => may_trap = true,
                ssa::Alloca as it => {
                    may_trap |= it.size.constant().and_then(Attr::as_unsigned).is_none_or(|size| size > SMALL_ALLOCA);
                },
                else => {},
            });
        });
        // From the last, so that splitting a block moves each op once.
        for division in divisions.iter().rev() {
            may_trap |= check(builder, division);
        }
        if may_trap { supply_handler(module, builder, is_caught) } else { Ok(()) }
    })
}

/// Whether some lane of `value` may have as many one bits as `ones`.
fn may_have(value: Value<'_>, ones: u32) -> bool {
    let scalar = value.producer::<ssa::Splat<'_>>().map_or(value, |splat| splat.input);
    let Some(constant) = scalar.constant() else { return true };
    let constant = constant.as_splat().unwrap_or(constant);
    let count = |lane: Attr<'_>| lane.words().map(|words| words.iter().map(|word| word.count_ones()).sum());
    let lanes = constant.elements().unwrap_or_else(|| vec![constant]);
    lanes.into_iter().any(|lane| count(lane).is_none_or(|count: u32| count == ones))
}

/// Puts the checks that `division` needs before it, and says whether there are any.
fn check<'ir>(builder: &mut Builder<'ir>, division: &ssa::IntBinary<'ir>) -> bool {
    let (op, ty) = (division.op, division.rhs.ty());
    let bits = ty.element().bits().expect("a division takes integers");
    let equals = |builder: &mut Builder<'ir>, value, number| {
        let constant = ssa::constant(builder, number);
        ssa::icmp(builder, IntPredicate::Eq, value, constant)
    };
    let (may_be_zero, may_overflow) =
        (may_have(division.rhs, 0), division.kind == IntOp::SDiv && may_have(division.rhs, bits));
    if may_be_zero {
        let is_zero = equals(builder.before(op), division.rhs, ty.int_attr(0));
        trap_if(builder, op, is_zero, TrapCode::DivisionByZero, "division by zero");
    }
    if may_overflow {
        let negates = equals(builder.before(op), division.rhs, ty.int_attr(-1));
        let is_smallest = equals(builder, division.lhs, crate::emit::smallest(ty));
        let overflows = ssa::int_binary(builder, IntOp::And, negates, is_smallest);
        trap_if(builder, op, overflows, TrapCode::Overflow, "overflow in the division of the smallest integer by -1");
    }
    may_be_zero || may_overflow
}

/// Traps just before `op`, where the builder is, if `condition` holds in any lane.
fn trap_if<'ir>(builder: &mut Builder<'ir>, op: Op<'ir>, mut condition: Value<'ir>, code: TrapCode, message: &str) {
    if let Some(lanes) = condition.ty().lanes() {
        let word = op.context().int(lanes);
        let (bits, zero) =
            (ssa::cast(builder, CastOp::Bitcast, condition, word), ssa::constant(builder, word.int_attr(0)));
        condition = ssa::icmp(builder, IntPredicate::Ne, bits, zero);
    }
    let head = op.block().expect("the op is in a function");
    let rest = builder.split_block(op);
    let stop = builder.append_block(head.region().expect("the block is in a function"), &[]);
    builder.set_position(Position::End(head));
    ssa::cond_br(builder, condition, Successor::new(stop, &[]), Successor::new(rest, &[]));
    builder.set_position(Position::End(stop));
    code.build(builder, message);
}

/// Declares the handler for the JIT to supply, or defines one that prints the message and aborts.
fn supply_handler<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>, is_caught: bool) -> Result {
    let (unit, body) = (Unit::new(module.context(), Settings::default()), module.region(0).block());
    let ty = module.context().function(&[unit.types.ptr, unit.types.i64], &[]);
    for item in body.ops().collect::<Vec<_>>() {
        if item.attr("sym_name").and_then(Attr::as_str) != Some(TRAP_HANDLER) {
            crate::to_ssa::declare(&unit, item)?;
        } else if item.attr("function_type").and_then(Attr::as_type) == Some(ty) {
            // The input has been through this pass before.
            builder.erase(item);
        } else {
            return Err(item.error(format!("has the name '{TRAP_HANDLER}', which Skewer needs for itself")));
        }
    }
    builder.set_position(Position::End(body));
    builder.set_location(module.location());
    let linkage = if is_caught { Linkage::External } else { Linkage::Internal };
    let handler = ssa::func(builder, TRAP_HANDLER, linkage, ty, false);
    let mut abi = Abi::default();
    abi.always_returns = true;
    abi.write(builder, handler.op);
    if !is_caught {
        print_and_abort(&Emitter::new(&unit, builder, handler));
        unit.build_needed(builder);
    }
    Ok(())
}

fn print_and_abort(emit: &Emitter<'_, '_>) {
    let int = emit.unit.context.int(32);
    // A program may well have a `write` of its own, and the C library's has a second name.
    let write = if emit.unit.symbol("write").is_some() { "__write" } else { "write" };
    emit.call_library("fflush", &[emit.zero(emit.types.ptr)], &[int]);
    emit.call_library(write, &[emit.int(int, 2), emit.entry.argument(0), emit.entry.argument(1)], &[emit.types.i64]);
    emit.call_library("abort", &[], &[]);
    emit.build(ssa::unreachable);
    emit.finish();
}
