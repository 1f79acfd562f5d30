//! The pass `skewer-to-ssa`.

use skewer_framework::{Builder, Ir, Op, Options, Position};

use crate::Result;
use crate::translate::{func, llvm, memref, passthrough};
use crate::unit::{Architecture, Settings, Symbol, Unit};

pub fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let settings = Settings {
        fma: options.flag("fma", ir)?,
        fast_math: options.flag("fast-math", ir)?,
        relaxed_math: options.flag("relaxed-math", ir)?,
        check_bounds: options.flag("check-bounds", ir)?,
        catch_traps: options.flag("catch-traps", ir)?,
        architecture: architecture(options.text("target"), ir)?,
    };
    ir.edit(|module, builder| translate_module(module, builder, settings))
}

fn architecture(target: &str, ir: &Ir<'_>) -> Result<Architecture> {
    let name = if matches!(target, "" | "host" | "native") { std::env::consts::ARCH } else { target };
    let refuse = |root: Op<'_>| root.location().error(format!("the target '{target}' is neither x86_64 nor aarch64"));
    Architecture::named(name).ok_or_else(|| ir.read(refuse))
}

fn translate_module<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>, settings: Settings) -> Result {
    if module.name() != "builtin.module" {
        return Err(module.error("is not a module, which skewer-to-ssa must run on"));
    }
    let unit = Unit::new(module.context(), settings);
    let body = module.region(0).block();
    let items: Vec<Op<'ir>> = body.ops().collect();
    for &item in &items {
        declare(&unit, item)?;
    }
    crate::target::check_module(&unit, module)?;
    for item in items {
        builder.before(item);
        match item.name() {
            "func.func" | "async.func" => func::define(&unit, builder, item)?,
            "memref.global" => memref::define_global(&unit, builder, item)?,
            "ssa.func" if passthrough::has_foreign_ops(item) => passthrough::define(&unit, builder, item)?,
            _ if item.dialect() == "ssa" => {
                passthrough::check_symbols(&unit, item)?;
                continue;
            }
            _ if item.dialect() == "llvm" => llvm::define(&unit, builder, item)?,
            _ if is_transform_script(item) => {}
            _ => return Err(item.error("has no lowering to ssa outside a function")),
        }
        builder.erase(item);
    }
    builder.set_position(Position::End(body));
    builder.set_location(module.location());
    unit.build_needed(builder);
    unit.library_calls.get()?;
    crate::globals::check(body)
}

fn is_transform_script(item: Op<'_>) -> bool {
    item.dialect() == "transform" || item.attr("transform.with_named_sequence").is_some()
}

pub fn declare<'ir>(unit: &Unit<'ir>, item: Op<'ir>) -> Result {
    let Some(name) = item.attr("sym_name").and_then(|name| name.as_str()) else { return Ok(()) };
    let function_type = match item.name() {
        "func.func" | "async.func" => Some(func::machine_type(unit, item)?),
        "llvm.func" => Some(llvm::machine_type(unit, item)?),
        "ssa.func" => item.attr("function_type").and_then(|ty| ty.as_type()),
        _ => None,
    };
    match item.name() {
        "llvm.comdat" => return llvm::declare_comdats(unit, item),
        "llvm.mlir.global" => llvm::declare_kept(unit, item),
        _ => {}
    }
    let defined = match item.name() {
        "llvm.mlir.global" => llvm::is_defined(unit, item)?,
        _ => (function_type.is_none() || item.region(0).entry().is_some()) && !llvm::is_copy(unit, item),
    };
    let variadic = item.attr("variadic").is_some() || (item.name() == "llvm.func" && llvm::is_variadic(item)?);
    let alias_of = (item.name() == "llvm.mlir.alias").then(|| llvm::declare_alias(unit, item)).transpose()?;
    unit.add_symbol(name, Symbol { function_type, defined, variadic, alias_of, source: Some(item) });
    Ok(())
}
