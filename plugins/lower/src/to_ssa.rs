//! The pass `skewer-to-ssa`.

use skewer_framework::{Builder, Ir, Op, Options, Position, match_op};
use skewer_ssa as ssa;
use skewer_upstream::{self as upstream, asynchronous, builtin};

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
    if !module.is::<builtin::Module>() {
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
        if has_mlir_convention(item) {
            func::define(&unit, builder, item)?;
        } else if let Some(global) = item.cast() {
            memref::define_global(&unit, builder, global)?;
        } else if item.is::<ssa::Func>() && passthrough::has_foreign_ops(item) {
            passthrough::define(&unit, builder, item)?;
        } else if item.dialect() == "ssa" {
            passthrough::check_symbols(&unit, item)?;
            continue;
        } else if item.dialect() == "llvm" {
            llvm::define(&unit, builder, item)?;
        } else if !is_transform_script(item) {
            return Err(item.error("has no lowering to ssa outside a function"));
        }
        builder.erase(item);
    }
    builder.set_position(Position::End(body));
    builder.set_location(module.location());
    if let Some(scratch) = unit.scratch.get() {
        scratch.define(&unit, builder)?;
    }
    unit.build_needed(builder);
    unit.library_calls.get()?;
    crate::globals::check(body)
}

fn is_transform_script(item: Op<'_>) -> bool {
    item.dialect() == "transform" || item.attr("transform.with_named_sequence").is_some()
}

fn has_mlir_convention(item: Op<'_>) -> bool {
    item.is::<upstream::func::Func>() || item.is::<asynchronous::Func>()
}

pub fn declare<'ir>(unit: &Unit<'ir>, item: Op<'ir>) -> Result {
    let Some(name) = item.attr("sym_name").and_then(|name| name.as_str()) else { return Ok(()) };
    let data = Symbol { defined: !llvm::is_copy(item), source: Some(item), ..Symbol::default() };
    let function = |ty, variadic| {
        let defined = data.defined && item.region(0).entry().is_some();
        Symbol { function_type: Some(ty), defined, variadic, ..data }
    };
    let symbol = match_op!(item {
        ssa::Func as it => function(it.function_type, it.variadic),
        upstream::llvm::Func as it => function(llvm::machine_type(unit, it)?, llvm::is_variadic(it)?),
        upstream::llvm::Comdat as table => return llvm::declare_comdats(unit, table),
        upstream::llvm::Alias as alias => Symbol { alias_of: Some(llvm::declare_alias(unit, alias)?), ..data },
        upstream::llvm::Global as global => {
            llvm::declare_kept(unit, global);
            Symbol { defined: llvm::is_defined(global), ..data }
        },
        else => match has_mlir_convention(item) {
            true => function(func::machine_type(unit, item)?, item.attr("variadic").is_some()),
            false => data,
        },
    });
    unit.add_symbol(name, symbol);
    Ok(())
}
