//! Compiles some units with LLVM, from the snapshot.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Builder, Failed, NewOp, Op, Type, Value, Values, match_op};
use skewer_lower::SCRATCH_TABLE;
use skewer_poly::Nest;
use skewer_ssa::{self as ssa, Abi};
use target_lexicon::Triple;

use super::probe::{is_portable, ops_of, with_private_parts};
use super::{Promoted, Recipe, definitions, estimate, rounding, symbol_names};
use crate::extension::Extension;
use crate::signature::{symbol_name, top_level};
use crate::{Compiler, Error, Severity, Source};

/// Puts back the loops of each nest outside `units`, so that none is planned. The other functions stay for now, as
/// passes draw conclusions from the whole module, such as which buffers escape.
fn skip_other_nests<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, units: &[&str]) {
    estimate::erase(module, b);
    let others = top_level(module).filter(|&item| symbol_name(item).is_none_or(|name| !units.contains(&name)));
    for op in others.flat_map(Op::find_all::<Nest>).map(|nest| nest.op).collect::<Vec<_>>() {
        // Replacing one nest changes the operands of those that use its results.
        skewer_loops::keep_original(&op.cast().expect("it is a nest"), b);
    }
}

/// Empties the functions that `units` cannot reach. They stay defined, which decides what a name such as `exp` means.
fn empty_unreached<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, units: &[&str]) {
    let mut unreached: FxHashMap<&str, Op<'ir>> = definitions(module).collect();
    let mut pending: Vec<Op<'ir>> = units.iter().filter_map(|name| unreached.remove(name)).collect();
    pending.extend(top_level(module).filter(|op| op.dialect() == "omp"));
    while let Some(item) = pending.pop() {
        item.walk(&mut |op| pending.extend(op.attr("callee").and_then(|name| unreached.remove(name.as_symbol()?))));
    }
    for function in unreached.into_values() {
        let blocks: Vec<_> = function.region(0).blocks().collect();
        let types: Vec<Type<'ir>> = blocks[0].arguments().map(Value::ty).collect();
        blocks.into_iter().for_each(|block| b.erase_block(block));
        b.before(function).build_block(function.region(0), &types, |b, _| {
            b.create(NewOp { name: "llvm.unreachable", ..NewOp::default() })
        });
    }
}

/// Refuses a call that may reach Cranelift's code, and that the two back ends would not agree on.
fn check_call<'ir>(op: Op<'ir>, declared: &FxHashMap<&str, ssa::Func<'ir>>, ours: &[Op<'ir>]) -> Result<(), Failed> {
    let types = |values: &Values<'ir>| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
    let is_sound = match_op!(op {
        ssa::Call as call => declared.get(call.callee.0).is_some_and(|callee| {
            let abi = Abi::of(callee.op).at_call(op);
            let is_foreign = callee.body.entry().is_none();
            is_foreign || is_portable(&abi, &types(&call.arguments), &types(&call.results)) || ours.contains(&callee.op)
        }),
        ssa::CallIndirect as call => is_portable(&Abi::of(op), &types(&call.arguments), &types(&call.results)),
        else => true,
    });
    if is_sound { Ok(()) } else { Err(op.location().error("it makes a call that the two back ends pass differently")) }
}

/// The items that the job defines: `units`, and the functions and constants that lowering has added for them.
fn select<'ir>(module: Op<'ir>, units: &[&str], shared: &FxHashSet<String>) -> Result<Vec<Op<'ir>>, Failed> {
    let named: FxHashMap<&str, Op<'ir>> = top_level(module).filter_map(|op| Some((symbol_name(op)?, op))).collect();
    // A variable that lowering adds, such as the lock of a critical region, has the same name in both tiers.
    // Only the table of the nests' buffers is not shared, as one tier may need it and the other not.
    let is_variable = |op: Op<'ir>| {
        op.cast::<ssa::Global<'ir>>()
            .is_some_and(|global| !global.constant && !global.sym_name.starts_with(SCRATCH_TABLE))
    };
    let mut private = named.clone();
    private.retain(|&name, &mut op| !shared.contains(name) && !is_variable(op));
    let mut seen = FxHashSet::default();
    let mut items: Vec<Op<'ir>> = units.iter().flat_map(|name| with_private_parts(named[name], &private)).collect();
    items.retain(|&item| seen.insert(item));

    let functions = named.iter().filter_map(|(&name, op)| Some((name, op.cast()?))).collect();
    items.iter().copied().flat_map(ops_of).try_for_each(|op| check_call(op, &functions, &items))?;
    Ok(items)
}

pub(super) struct Job<'a> {
    pub recipe: &'a Recipe,
    pub plugins: &'a [Extension],
    pub units: &'a [usize],
    pub threads: usize,
    /// It is asked between the steps, so that a drop or an exit need not wait for all of them.
    pub is_wanted: &'a dyn Fn() -> bool,
}

impl Job<'_> {
    /// An error says why, as a clause.
    pub(super) fn run(&self) -> Result<Promoted, String> {
        let &Self { recipe, threads, is_wanted, .. } = self;
        let units: Vec<&str> = self.units.iter().map(|&number| recipe.units[number].name.as_str()).collect();
        let compiler = Compiler { plugins: self.plugins.into(), ..Compiler::default() };
        let outcome = compiler.with_module(Source::from(&recipe.snapshot), |session| {
            let go_on =
                |module: Op<'_>| if is_wanted() { Ok(()) } else { Err(module.location().error("it is too late")) };
            let run = |session: &mut crate::session::Session<'_>, stages: &[String]| {
                stages.iter().try_for_each(|stage| session.ir.run_pipeline(stage).and_then(|()| session.ir.read(go_on)))
            };
            let shared = session.ir.read(symbol_names);
            session.edit(|module, b| skip_other_nests(module, b, &units))?;
            run(session, &recipe.plan)?;
            session.edit(|module, b| empty_unreached(module, b, &units))?;
            run(session, &recipe.lower)?;
            session.ir.edit(|module, b| {
                top_level(module).for_each(|item| b.set_attr(item, "visibility", None));
                let items = select(module, &units, &shared)?;
                items.iter().for_each(|&item| rounding::withhold_flags(item, b));
                let (triple, cpu) = (&Triple::host(), &recipe.cpu);
                let options = skewer_llvm::Options { triple, cpu, optimize: true, source_lines: false };
                skewer_llvm::compile_parts(module, &items, &options, threads)
            })
        });
        match outcome {
            Ok((objects, _)) => {
                Ok(Promoted { units: self.units.into(), objects: objects.into_iter().map(Vec::into).collect() })
            }
            Err(Error::Program(diagnostics)) => {
                let error = diagnostics.into_iter().find(|it| it.severity == Severity::Error);
                Err(error.map(|error| error.message).unwrap_or_default())
            }
            Err(error) => Err(error.to_string()),
        }
    }
}
