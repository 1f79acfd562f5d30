//! Judges the attributes of functions and their values, as MLIR holds them.

use skewer_framework::{Attr, Builder, Op, Type};
use skewer_ssa::Abi;

use crate::fate::is_restriction;
use crate::unit::{Architecture, Unit};
use crate::{Fate, Result};

/// The fields of `llvm.func` that are read where they matter.
const TRANSLATED: &str = "CConv alignment arg_attrs comdat emit_c_interface frame_pointer function_type linkage \
    no_inline passthrough res_attrs section sym_name sym_visibility target_features visibility_";
/// Those that are promises or hints. A personality is only run by the ops for exceptions, which are refused.
const HARMLESS: &str = "always_inline convergent denormal_fp_math denormal_fp_math_f32 dso_local fp_contract \
    function_entry_count inline_hint memory_effects no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math no_unwind \
    optimize_none personality prefer_vector_width readnone reciprocal_estimates target_cpu tune_cpu unnamed_addr \
    uwtable_kind vec_type_hint vscale_range will_return work_group_size_hint";
/// The rest of its fields. An attribute of any other name is its author's note, unless the name starts with `llvm.`.
const REFUSED: &str = "arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za arm_preserves_za \
    arm_streaming arm_streaming_compatible garbageCollector instrument_function_entry instrument_function_exit \
    intel_reqd_sub_group_size reqd_work_group_size";

/// A field of an `llvm` op. A `func.func` holds it for the `llvm.func` that it becomes, with or without `llvm.`.
pub(super) fn property<'ir>(op: Op<'ir>, name: &str) -> Option<Attr<'ir>> {
    match op.dialect() {
        "func" => op.attr(&format!("llvm.{name}")).or_else(|| op.attr(name)),
        _ => op.attr(name),
    }
}

fn refuse<T>(op: Op<'_>, kind: &str, name: &str) -> Result<T> {
    let owner = op.attr("sym_name").and_then(Attr::as_str).map(|name| format!("'{name}' ")).unwrap_or_default();
    Err(op.error(format!("{owner}has the {kind} '{name}', which is not supported")))
}

pub(super) fn check_value<'ir>(op: Op<'ir>, entries: &[(&str, Attr<'ir>)]) -> Result {
    let mut names = entries.iter().filter_map(|(name, _)| name.strip_prefix("llvm."));
    match names.find(|name| Fate::of_value_attribute(name) == Fate::Refused) {
        Some(name) => refuse(op, "argument or result attribute", name),
        None => Ok(()),
    }
}

/// The names and values in the `passthrough` list of `function`.
fn passed_through<'ir>(function: Op<'ir>) -> Result<Vec<(&'ir str, Option<&'ir str>)>> {
    let list = property(function, "passthrough");
    let read = |entry: Attr<'ir>| match entry.as_array().as_deref() {
        None => Some((entry.as_str()?, None)),
        Some([name, value]) => Some((name.as_str()?, Some(value.as_str()?))),
        Some(_) => None,
    };
    let entries = list.map_or(Some(Vec::new()), |list| list.as_array()?.into_iter().map(read).collect());
    entries.ok_or_else(|| function.error("needs 'passthrough' to list names, and pairs of a name and a value"))
}

/// Whether `function` is marked with the LLVM attribute `name`.
pub(super) fn has(function: Op<'_>, name: &str) -> bool {
    passed_through(function).is_ok_and(|entries| entries.iter().any(|(given, _)| *given == name))
}

fn check_fields(function: Op<'_>) -> Result {
    let lists = |words: &str, name: &str| words.split(' ').any(|word| word == name);
    for (name, _) in function.attrs() {
        let is_refused = match name.strip_prefix("llvm.") {
            Some(field) => !lists(TRANSLATED, field) && !lists(HARMLESS, field),
            None => lists(REFUSED, name),
        };
        if is_refused {
            return refuse(function, "attribute", name);
        }
    }
    Ok(())
}

/// Refuses what cannot be kept of the attributes of `source`, and adds the rest to `function` and its `abi`.
pub fn carry_over<'ir>(
    unit: &Unit<'ir>,
    builder: &mut Builder<'ir>,
    source: Op<'ir>,
    function: skewer_ssa::Func<'ir>,
    abi: &mut Abi,
) -> Result {
    check_fields(source)?;
    let context = unit.context;
    for (name, value) in source.attrs() {
        if name == "no_inline" || name.starts_with("skewer.") {
            builder.set_attr(function.op, name, Some(value));
        }
    }

    let mut forwarded = Vec::new();
    if let Some(kind) = property(source, "frame_pointer") {
        let Some(kind) = kind.as_keyword() else { return refuse(source, "frame pointer", &kind.to_string()) };
        forwarded.push(("frame-pointer", context.string_attr(kind)));
    }
    for (name, value) in passed_through(source)? {
        abi.returns_twice |= name == "returns_twice";
        match Fate::of_function_attribute(name, value.unwrap_or_default()) {
            Fate::Refused => return refuse(source, "attribute", name),
            Fate::Forwarded if forwarded.iter().all(|(earlier, _)| *earlier != name) => {
                forwarded.push((name, value.map_or_else(|| context.unit_attr(), |value| context.string_attr(value))));
            }
            _ => {}
        }
    }
    if !forwarded.is_empty() {
        builder.set_attr(function.op, "llvm_attributes", Some(context.dictionary_attr(&forwarded)));
    }

    let Some(features) = property(source, "target_features") else { return Ok(()) };
    let features: Vec<&str> = features.inner_attrs().into_iter().filter_map(Attr::as_str).collect();
    if let Some(feature) = features.iter().find(|feature| is_restriction(feature)) {
        return refuse(source, "target feature", feature);
    }
    let (inputs, results) = function.function_type.as_function().unwrap_or_default();
    let is_wide = |ty: &Type<'ir>| {
        ty.lanes().zip(ty.element().bits()).is_some_and(|(lanes, bits)| u64::from(lanes) * u64::from(bits) > 128)
    };
    if unit.settings.architecture == Architecture::X86_64 && inputs.iter().chain(&results).any(is_wide) {
        let has = |wanted: &str| features.contains(&wanted);
        abi.vector_bits = Some(
            [("+avx512f", 512), ("+avx", 256)].into_iter().find(|(name, _)| has(name)).map_or(128, |(_, bits)| bits),
        );
    }
    Ok(())
}
