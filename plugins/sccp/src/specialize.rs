//! Compiles a function for one value of an argument, or for one shape of a buffer.

use skewer_framework::{Attr, Builder, NewOp, Op, Position, Type, TypeKind, Use, Value};
use skewer_upstream::arith::{self, IntPredicate};
use skewer_upstream::{affine, cf, func, memref, vector};

use crate::Result;
use crate::symbols;

/// Applies one request, written `FUNC:ARG=VALUE`. A call with another value then stops the program.
pub fn apply<'ir>(root: Op<'ir>, builder: &mut Builder<'ir>, request: &str) -> Result {
    let refuse = |at: Op<'ir>, reason: String| at.location().error(format!("cannot specialise '{request}': {reason}"));
    let parts = request.split_once('=').and_then(|(place, value)| Some((place.rsplit_once(':')?, value)));
    let ((name, position), text) = parts.ok_or_else(|| refuse(root, "expected FUNC:ARG=VALUE".into()))?;
    let mut functions =
        symbols::module_body(root).into_iter().flat_map(|body| body.ops()).filter_map(Op::cast::<func::Func>);
    let function = functions.find(|function| function.sym_name == name.trim_start_matches('@'));
    let (function, entry) = function
        .and_then(|function| Some((function.op, function.body.entry()?)))
        .ok_or_else(|| refuse(root, format!("no func.func '{name}' is defined")))?;
    let index = position.trim_start_matches('%').trim_start_matches("arg").parse().ok();
    let argument = index.and_then(|index| entry.arguments().nth(index)).ok_or_else(|| {
        refuse(function, format!("ARG is a position from 0, and the function has {} arguments", entry.argument_count()))
    })?;

    let (ty, uses) = (argument.ty(), argument.uses());
    let message = format!("'{name}' was specialised for argument {position} = {text}, and called with another");
    builder.set_position(Position::start(entry));
    builder.set_location(function.location());
    if ty.kind() == TypeKind::MemRef {
        let sizes = shape(ty, text).ok_or_else(|| refuse(function, format!("'{text}' is not a shape of '{ty}'")))?;
        fix_shape(builder, argument, &uses, &sizes, &message);
        return Ok(());
    }
    let value = number(ty, text).map_err(|reason| refuse(function, reason))?;
    let constant = arith::constant(builder, value);
    let [given, wanted] = [argument, constant].map(|value| match ty.bits().filter(|_| ty.is_float()) {
        Some(bits) => arith::cast(builder, arith::CastOp::Bitcast, value, ty.context().int(bits)),
        None => value,
    });
    require_equal(builder, given, wanted, &message);
    uses.iter().for_each(|place| builder.set_operand(place.op, place.index, constant));
    Ok(())
}

fn require_equal<'ir>(builder: &mut Builder<'ir>, given: Value<'ir>, wanted: Value<'ir>, message: &str) {
    let is_equal = arith::cmpi(builder, IntPredicate::Eq, given, wanted);
    cf::assert(builder, is_equal, message);
}

fn number<'ir>(ty: Type<'ir>, text: &str) -> std::result::Result<Attr<'ir>, String> {
    let is_signless = |bits| ty.kind() == TypeKind::Index || ty == ty.context().int(bits);
    let value = match (ty.kind(), ty.bits()) {
        (TypeKind::F32, _) => text.parse::<f32>().ok().map(|value| ty.float_attr(value.into())),
        _ if ty.is_float() => text.parse().ok().map(|value| ty.float_attr(value)),
        (_, Some(1)) if text == "true" || text == "false" => Some(ty.int_attr((text == "true").into())),
        (_, Some(bits @ 1..=64)) if is_signless(bits) => {
            let fits = |value: &i128| (-(1 << (bits - 1))..1 << bits).contains(value);
            text.parse().ok().filter(fits).map(|value| ty.int_attr(value as i64))
        }
        _ => {
            return Err(format!(
                "the argument has type '{ty}', and not a float, an integer of up to 64 bits or a memref"
            ));
        }
    };
    value.ok_or_else(|| format!("'{text}' is not a value of type '{ty}'"))
}

/// The sizes of `ty`, with those that `text` gives, as in `64x?x8`.
fn shape(ty: Type<'_>, text: &str) -> Option<Vec<Option<i64>>> {
    let declared = ty.as_memref()?.sizes;
    let size = |(text, declared): (&str, Option<i64>)| match text {
        "?" => Some(declared),
        _ => text.parse().ok().filter(|&size| size >= 0 && declared.is_none_or(|fixed| fixed == size)).map(Some),
    };
    let sizes: Vec<Option<i64>> = text.split('x').zip(declared.iter().copied()).map(size).collect::<Option<_>>()?;
    let count = sizes.iter().flatten().try_fold(1i64, |count, &size| count.checked_mul(size.max(1)));
    (text.split('x').count() == declared.len() && count.is_some()).then_some(sizes)
}

fn fix_shape<'ir>(
    builder: &mut Builder<'ir>,
    buffer: Value<'ir>,
    uses: &[Use<'ir>],
    sizes: &[Option<i64>],
    message: &str,
) {
    let Some(mut parts) = buffer.ty().as_memref() else { return };
    for (dimension, size) in (0..).zip(sizes) {
        if let Some(size) = *size {
            let (dimension, wanted) = (arith::index(builder, dimension), arith::index(builder, size));
            let given = memref::dim(builder, buffer, dimension);
            require_equal(builder, given, wanted, message);
        }
    }
    let is_row_major = parts.element.memref(&parts.sizes) == buffer.ty();
    if !is_row_major && parts.to_type() != buffer.ty() {
        // Its memory space or its layout map would be lost in a cast, so only `memref.dim` learns the sizes.
        for dim in uses.iter().filter_map(|place| place.op.cast::<memref::Dim>()) {
            let dimension = dim.op.operand(1).constant().and_then(Attr::as_int);
            if let Some(&Some(size)) = dimension.and_then(|dimension| sizes.get(usize::try_from(dimension).ok()?)) {
                let size = arith::index(builder, size);
                builder.replace_uses(dim.op.result(0), size);
            }
        }
        return;
    }
    parts.sizes = sizes.into();
    let fixed_type = if is_row_major { parts.element.memref(sizes) } else { parts.to_type() };
    let mut cast = |value: Value<'ir>, ty: Type<'ir>| {
        builder.create(NewOp { name: "memref.cast", operands: &[value], results: &[ty], ..NewOp::default() }).result(0)
    };
    let fixed = cast(buffer, fixed_type);
    let as_declared = cast(fixed, buffer.ty());
    for &Use { op, index } in uses {
        let is_stored = index == 0 && (op.is::<affine::Store>() || op.is::<memref::Store>());
        let is_access =
            op.is::<affine::Load>() || op.is::<affine::Store>() || op.is::<memref::Load>() || op.is::<memref::Store>();
        let takes_any_shape =
            is_access && !is_stored || op.is::<vector::Load>() || op.is::<vector::Store>() || op.is::<memref::Dim>();
        builder.set_operand(op, index, if takes_any_shape { fixed } else { as_declared });
    }
}
