//! Checks what a module says of its target, and of itself as a whole.

use skewer_framework::{Attr, Builder, Op};
use skewer_upstream::llvm;

use crate::unit::{Architecture, Unit};
use crate::{Fate, Result};

/// The lines around the nests' runtime in a module's assembly. Input may have it, as all that is built gets it anew.
pub const RUNTIME_MARKS: [&str; 2] = ["/* Skewer's runtime begins */", "/* Skewer's runtime ends */"];

/// Refuses IR that was made for `triple` and `data_layout`, if it would mean something else on `target`. Either may be
/// empty.
pub fn check_target(triple: &str, data_layout: &str, target: &str) -> std::result::Result<(), String> {
    check(triple, data_layout, Architecture::named(target).ok_or_else(|| format!("the target '{target}' is unknown"))?)
}

fn check(triple: &str, data_layout: &str, architecture: Architecture) -> std::result::Result<(), String> {
    if !triple.is_empty() {
        // The vendor decides nothing. Any other system or environment has its own sizes, calls or objects.
        let is_like_linux = |word: &str| matches!(word, "linux" | "gnu" | "musl" | "unknown" | "none" | "elf" | "");
        let words: Vec<&str> = triple.split('-').skip(1).collect();
        let has_vendor = words.len() > 1 && !words[0].starts_with("windows");
        let fits = words[usize::from(has_vendor)..].iter().copied().all(is_like_linux);
        match Architecture::named(triple) {
            Some(own) if fits && own == architecture => {}
            Some(own) if fits => {
                let advice = format!("`skewer build --target={}-linux-gnu` compiles it", own.name());
                return Err(format!("this is IR for '{triple}', but the target is {}; {advice}", architecture.name()));
            }
            _ => return Err(format!("this is IR for '{triple}', but the target is Linux on {}", architecture.name())),
        }
    }
    match data_layout.split('-').find(|rule| contradicts_c(rule)) {
        Some(rule) => Err(format!("the data layout has '{rule}', which is not true of {}", architecture.name())),
        None => Ok(()),
    }
}

/// Whether one rule of a data layout gives memory another shape than `layout` does.
fn contradicts_c(rule: &str) -> bool {
    let mut fields = rule.split(':');
    let (kind, first, second) = (fields.next().unwrap_or_default(), fields.next(), fields.next());
    match kind.split_at_checked(1) {
        Some(("E", "")) => true,
        Some(("p", "" | "0")) => first != Some("64") || second.is_some_and(|alignment| alignment != "64"),
        Some(("i" | "f" | "v", bits @ ("8" | "16" | "32" | "64" | "128"))) => first != Some(bits),
        Some(("f", "80")) => first != Some("128"),
        Some(("v", bits)) => first != Some(bits),
        Some(("a", "" | "0")) => !matches!(first, Some("0" | "8")),
        _ => false,
    }
}

pub(crate) fn check_module<'ir>(unit: &Unit<'ir>, module: Op<'ir>) -> Result {
    let text = |name| module.attr(name).and_then(Attr::as_str).unwrap_or_default();
    let refuse = |problem: String| module.location().error(problem);
    check(text("llvm.target_triple"), text("llvm.data_layout"), unit.settings.architecture).map_err(refuse)?;
    let byte_order = module.attr("dlti.dl_spec").and_then(|spec| spec.data_layout_entry("dlti.endianness"));
    if byte_order.and_then(Attr::as_str) == Some("big") {
        return Err(refuse("the data layout is big-endian, and the target is not".into()));
    }
    // libstdc++'s headers name a symbol in this way, only so that the program needs their library.
    let only_names_an_import = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => true,
        [".globl" | ".global", name] => {
            !name.contains([';', ',']) && unit.symbol(name).is_none_or(|symbol| !symbol.defined)
        }
        _ => false,
    };
    let assembly = module.attr("llvm.module_asm").and_then(Attr::as_array).unwrap_or_default();
    let lines = assembly.into_iter().filter_map(Attr::as_str).flat_map(str::lines);
    match without_runtime(lines).into_iter().find(|line| !only_names_an_import(line)) {
        Some(line) => Err(refuse(format!("the module has assembly, which is not supported: {:?}", line.trim()))),
        None => Ok(()),
    }
}

fn without_runtime<'text>(lines: impl Iterator<Item = &'text str>) -> Vec<&'text str> {
    let [begin, end] = RUNTIME_MARKS;
    let (mut kept, mut start) = (Vec::new(), None);
    for line in lines {
        if line == begin {
            start = Some(kept.len());
        }
        kept.push(line);
        if let Some(start) = start.take_if(|_| line == end) {
            kept.truncate(start);
        }
    }
    kept
}

/// The name of an `#llvm.mlir.module_flag`, and its value if that is a number.
fn module_flag(flag: Attr<'_>) -> Option<(&str, Option<i64>)> {
    let [name, value] = flag.inner_attrs()[..] else { return None };
    Some((name.as_str()?, value.as_int()))
}

/// Refuses what cannot be kept of a module's flags, and hands the rest to the back end.
pub(crate) fn carry_flags_over<'ir>(
    unit: &Unit<'ir>,
    builder: &mut Builder<'ir>,
    source: llvm::ModuleFlags<'ir>,
) -> Result {
    let llvm::ModuleFlags { op, flags } = source;
    let module = op.parent().expect("the op stands in a module");
    let mut forwarded = skewer_ssa::llvm_attributes(module);
    for flag in flags {
        let (name, value) = module_flag(flag).ok_or_else(|| op.error("has a flag with no name"))?;
        match (Fate::of_module_flag(name), value) {
            (Fate::Harmless, _) | (_, Some(0)) => {}
            (Fate::Forwarded, Some(value)) => {
                forwarded.retain(|(earlier, _)| *earlier != name);
                forwarded.push((name, unit.types.i32.int_attr(value)));
            }
            _ => return Err(op.error(format!("has the flag '{name}', which is not supported"))),
        }
    }
    if !forwarded.is_empty() {
        builder.set_attr(module, "ssa.llvm_flags", Some(unit.context.dictionary_attr(&forwarded)));
    }
    Ok(())
}
