//! The pass `skewer-parallel-to-omp`: runs the outermost `scf.parallel`, `scf.forall` and `affine.parallel` on a team.

use rustc_hash::FxHashSet;
use skewer_framework::{Block, Ir, Op, Options, Region, Type, TypeKind, Value, Values, match_op};
use skewer_omp::omp;
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::memref::{self, AllocOp};
use skewer_upstream::{affine, func, llvm, scf, vector};

use crate::emit::{Emitter, callee, is_alloca, is_storable, types_of};
use crate::outline::free_values;
use crate::space::{Chunk, Level};
use crate::{Result, has_work, holds, is_openmp, lower_affine};

/// About how many ops it takes to pay for waking a team.
const LEAST_WORK: i64 = 20_000;
/// What a call is taken to cost, and how often a loop with unknown bounds is taken to run.
const UNKNOWN_WORK: i64 = 200;
/// How many partial results a reduction has. As this does not depend on the team, neither does a float's rounding.
const PARTS: i64 = 256;

pub fn is_parallel_loop(op: Op<'_>) -> bool {
    op.is::<scf::Parallel>() || op.is::<scf::Forall>() || op.is::<affine::Parallel>()
}

fn is_call(op: Op<'_>) -> bool {
    op.is::<func::Call>() || op.is::<func::CallIndirect>() || op.is::<llvm::Call>()
}

pub fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let (ignore_cost, remarks) = (options.flag("ignore-cost", ir)?, options.flag("remarks", ir)?);
    if !has_work(ir, is_parallel_loop)? {
        return Ok(());
    }
    ir.edit(|module, builder| {
        let e = &Emitter::new(module, builder)?;
        let has_orphans =
            holds(module, &|op| is_openmp(op) && op.ancestors().all(|outer| !is_openmp(outer)) && binds_to_team(op));
        let quiet = quiet_functions(module);
        let mut loops = Vec::new();
        module.walk(&mut |op| {
            loops.extend((is_parallel_loop(op) && !op.ancestors().any(is_parallel_loop)).then_some(op))
        });
        for op in loops {
            e.before(op);
            let outcome = match obstacle(op, has_orphans, &quiet) {
                Some(reason) => Err(reason),
                // The counters of an OpenMP loop cannot be the dimensions of an affine map.
                None if holds(op, &Op::is::<affine::Parallel>) => {
                    ParallelLoop::read(e, lower_affine::all_in(e, op)?)?.convert(e, ignore_cost)?
                }
                None => ParallelLoop::read(e, op)?.convert(e, ignore_cost)?,
            };
            if remarks {
                e.location().remark(
                    outcome.map_or_else(|reason| format!("left serial: {reason}"), |()| "runs in parallel".into()),
                );
            }
        }
        Ok(())
    })
}

/// Whether a reduction's partial results are small enough to do without the heap, which could refuse them.
fn fits_stack(ty: Type<'_>) -> bool {
    ty.kind() != TypeKind::Vector
}

/// Whether the op would mean something else if it were called from a new team.
fn binds_to_team(op: Op<'_>) -> bool {
    !op.is::<omp::Parallel>() && !crate::scan::is_declaration(op)
}

/// Whether `op` prints, or calls anything but the `quiet` functions and OpenMP's queries.
fn may_print(op: Op<'_>, quiet: &FxHashSet<&str>) -> bool {
    let is_quiet = |name: &str| quiet.contains(name) || name.starts_with("omp_get_");
    op.is::<vector::Print>() || is_call(op) && !callee(op).is_some_and(is_quiet)
}

/// The functions that `module` defines and that cannot print, however deep their calls go.
fn quiet_functions(module: Op<'_>) -> FxHashSet<&str> {
    let mut functions: Vec<(&str, Op<'_>)> = Vec::new();
    module.walk(&mut |op| {
        if (op.is::<func::Func>() || op.is::<llvm::Func>()) && op.region(0).entry().is_some() {
            functions.extend(op.attr("sym_name").and_then(|name| name.as_str()).map(|name| (name, op)));
        }
    });
    let mut quiet: FxHashSet<&str> = functions.iter().map(|&(name, _)| name).collect();
    loop {
        let count = quiet.len();
        for &(name, function) in &functions {
            if quiet.contains(name) && holds(function, &|op| may_print(op, &quiet)) {
                quiet.remove(name);
            }
        }
        if quiet.len() == count {
            return quiet;
        }
    }
}

fn obstacle(op: Op<'_>, has_orphans: bool, quiet: &FxHashSet<&str>) -> Option<&'static str> {
    let fits_memref = |ty: Type<'_>| ty.bits().is_some() || matches!(ty.kind(), TypeKind::Vector | TypeKind::Complex);
    match () {
        () if op.ancestors().any(is_openmp) => Some("it is in an OpenMP region"),
        () if holds(op, &is_openmp) || has_orphans && holds(op, &is_call) => Some("it may run OpenMP constructs"),
        () if holds(op, &|inner| inner.is::<vector::Print>()) => Some("it prints"),
        () if holds(op, &|inner| may_print(inner, quiet)) => Some("it calls a function that may print"),
        () if !op.results().all(|result| fits_memref(result.ty())) => Some("its results are not numbers"),
        () if !free_values(op).iter().all(|value| is_storable(value.ty())) => {
            Some("it uses a value that cannot be sent to another thread")
        }
        () if combiners_borrow(op).iter().any(|value| value.constant().is_none()) => {
            Some("its reduction uses a value of one iteration")
        }
        () if op.region(0).block().argument_count() == 0 => Some("it has one iteration"),
        () => None,
    }
}

/// The values that the combiners of the loop `op` take from its body, other than as their arguments.
fn combiners_borrow(op: Op<'_>) -> Vec<Value<'_>> {
    let used = op.region(0).block().last().filter(|end| end.is::<scf::Reduce>()).into_iter().flat_map(free_values);
    used.filter(|value| value.is_defined_inside(op)).collect()
}

/// About how many ops one run of `block` takes.
fn work<'ir>(block: Block<'ir>) -> i64 {
    let known = |value: Value<'ir>| value.constant()?.as_int();
    let cost = |op: Op<'ir>| {
        let inner =
            op.regions().flat_map(|region| region.blocks()).fold(1, |sum: i64, block| sum.saturating_add(work(block)));
        let times = match op.cast::<scf::For>() {
            Some(it) => (|| known(it.upper)?.checked_sub(known(it.lower)?)?.checked_div(known(it.step)?))(),
            None if is_call(op) || is_parallel_loop(op) || op.is::<scf::While>() || op.is::<affine::For>() => None,
            None => Some(1),
        };
        inner.saturating_mul(times.unwrap_or(UNKNOWN_WORK).max(1))
    };
    block.ops().map(cost).fold(0, i64::saturating_add)
}

struct ParallelLoop<'ir> {
    op: Op<'ir>,
    /// The lower bounds, the upper bounds and the steps.
    bounds: [Values<'ir>; 3],
    initial: Values<'ir>,
    body: Block<'ir>,
}

impl<'ir> ParallelLoop<'ir> {
    fn read(e: &Emitter<'_, 'ir>, op: Op<'ir>) -> Result<Self> {
        let mixed = |constants: &[i64], operands: Values<'ir>| -> Values<'ir> {
            let mut operands = operands.into_iter();
            constants
                .iter()
                .filter_map(|&it| if it == i64::MIN { operands.next() } else { Some(e.index(it)) })
                .collect()
        };
        let (bounds, initial) = match_op!(op {
            scf::Parallel as it => ([it.lower, it.upper, it.step], it.initial),
            scf::Forall as it => {
                let (lower, upper) = (mixed(&it.static_lower, it.lower), mixed(&it.static_upper, it.upper));
                ([lower, upper, mixed(&it.static_step, it.step)], Values::new())
            },
            else => return Err(op.error("could not be turned into an scf.parallel")),
        });
        Ok(Self { op, bounds, initial, body: op.region(0).block() })
    }

    /// The inner result says why the loop stays as it is, if it does.
    fn convert(&self, e: &Emitter<'_, 'ir>, ignore_cost: bool) -> Result<std::result::Result<(), &'static str>> {
        let [lower, upper, step] = &self.bounds;
        let levels = (0..lower.len()).map(|level| Level::new(e, [lower[level], upper[level], step[level]], false));
        let levels = levels.collect::<Result<Vec<Level<'ir>>>>()?;
        let counts: Values = levels.iter().map(|level| level.count).collect();
        let whole = Chunk::whole(e, &counts);
        let fewest = (LEAST_WORK / work(self.body).max(1)).max(2);
        let worthwhile = (!ignore_cost).then(|| e.compare(IntPredicate::Sle, e.index(fewest), whole.end));
        if worthwhile.and_then(|condition| e.known(condition)) == Some(0) {
            return Ok(Err("it has too little work"));
        }
        let condition = worthwhile.filter(|&condition| e.known(condition).is_none());
        if self.initial.is_empty() {
            share(e, condition, [lower, upper, step], |variables| self.run_body(e, variables).map(drop))?;
        } else {
            let results = self.reduce(e, condition, &levels, whole)?;
            self.op.results().zip(results).for_each(|(old, new)| e.replace_uses(old, new));
        }
        e.erase(self.op);
        Ok(Ok(()))
    }

    /// Moves the body here but leaves its terminator behind, and gives what the iteration adds to the reductions.
    fn run_body(&self, e: &Emitter<'_, 'ir>, variables: &[Value<'ir>]) -> Result<Values<'ir>> {
        let end = self.body.last().ok_or_else(|| self.op.error("has no terminator"))?;
        self.body.arguments().zip(variables).for_each(|(argument, &variable)| e.replace_uses(argument, variable));
        let (values, allocates): (Values, _) = (end.operands().collect(), holds(self.op, &is_alloca));
        Ok(e.build(|b| {
            let ops: Vec<Op<'ir>> = self.body.ops().filter(|&op| op != end).collect();
            if !allocates {
                ops.into_iter().for_each(|op| b.move_here(op));
                return values;
            }
            let scope = memref::alloca_scope(b, &types_of(&values));
            b.build_block(scope.body, &[], |b, _| {
                ops.into_iter().for_each(|op| b.move_here(op));
                memref::alloca_scope_return(b, &values);
            });
            scope.results
        }))
    }

    /// Reduces consecutive parts of the loop in parallel, and then combines those in order. A part starts from its
    /// first iteration's value, so a combiner needs no identity, and need not commute.
    fn reduce(
        &self,
        e: &Emitter<'_, 'ir>,
        condition: Option<Value<'ir>>,
        levels: &[Level<'ir>],
        whole: Chunk<'ir>,
    ) -> Result<Values<'ir>> {
        // The combiners also run after the loop.
        for constant in combiners_borrow(self.op).into_iter().filter_map(Value::defining_op) {
            e.build(|b| b.move_here(constant));
        }
        let combiners: Vec<Region<'ir>> = self.body.last().iter().flat_map(|end| end.regions()).collect();
        let combine = |totals: &[Value<'ir>], values: &[Value<'ir>]| -> Result<Values<'ir>> {
            (0..combiners.len())
                .map(|place| e.expand_value(combiners[place], &[totals[place], values[place]]))
                .collect()
        };
        let (types, counts): (_, Values) = (types_of(&self.initial), levels.iter().map(|level| level.count).collect());
        let (zero, one, parts) = (e.index(0), e.index(1), e.min(whole.end, e.index(PARTS)));
        let table = |ty: &Type<'ir>| {
            let allocate = |kind| e.build(|b| memref::allocate(b, kind, &[], &[], None, ty.memref(&[Some(PARTS)])));
            if fits_stack(*ty) { e.in_frame(|| allocate(AllocOp::Alloca)) } else { allocate(AllocOp::Alloc) }
        };
        let tables: Values = types.iter().map(table).collect();

        share(e, condition, [&[zero], &[parts], &[one]], |part| {
            let chunk = whole.even_share(e, part[0], parts);
            let visit = |numbers: &[Value<'ir>], position: Value<'ir>, totals: &[Value<'ir>]| {
                let variables: Values =
                    levels.iter().zip(numbers).map(|(level, &number)| level.variable(e, number)).collect();
                let values = self.run_body(e, &variables)?;
                let is_first = e.compare(IntPredicate::Eq, position, chunk.first);
                let branch = e.build(|b| scf::if_(b, is_first, &types));
                e.fill(branch.then, &[], |_| Ok(values.clone()))?;
                e.fill(branch.otherwise, &[], |_| combine(totals, &values)).map(|()| branch.results)
            };
            for (total, &table) in chunk.walk(e, &counts, &self.initial, visit)?.into_iter().zip(&tables) {
                e.build(|b| memref::store(b, total, table, part));
            }
            Ok(())
        })?;
        let results = e.count_carrying([zero, parts, one], &self.initial, |part, totals| {
            combine(
                totals,
                &tables.iter().map(|&table| e.build(|b| memref::load(b, table, &[part]))).collect::<Values>(),
            )
        })?;
        for (table, _) in tables.into_iter().zip(types).filter(|&(_, ty)| !fits_stack(ty)) {
            e.build(|b| memref::dealloc(b, table));
        }
        Ok(results)
    }
}

/// A parallel region that shares one nest among its threads.
fn share<'ir>(
    e: &Emitter<'_, 'ir>,
    condition: Option<Value<'ir>>,
    [lower, upper, step]: [&[Value<'ir>]; 3],
    body: impl FnOnce(&[Value<'ir>]) -> Result,
) -> Result {
    let (inside, variables) = e.build(|b| {
        let inside = skewer_omp::build_parallel_if(b, condition);
        b.at(inside, |b| skewer_omp::build_worksharing_nest(b, lower, upper, step, false))
    });
    e.at(inside, || body(&variables))?;
    // Code that asks OpenMP which thread it is on needs a team of OpenMP's.
    let may_ask = || e.has_symbol(|name| name.starts_with("omp_get_"));
    let region = inside.block().parent().and_then(|nest| nest.ancestors().find(|outer| outer.is::<omp::Parallel>()));
    if let Some(region) = region.filter(|&region| holds(region, &is_call) && may_ask()) {
        e.build(|b| b.set_attr(region, skewer_omp::NEST_ATTRIBUTE, None));
    }
    Ok(())
}
