//! The three passes.

use std::collections::VecDeque;

use skewer_framework::{Builder, Failed, Ir, Op, Options, Pass, Registry};
use skewer_poly::Nest;
use skewer_polyhedral::{Budget, Error};
use skewer_upstream::{func, scf};

use crate::extract::{Extractor, nests_in, remark_ignored_directives};
use crate::generate;
use crate::machine::Machine;
use crate::model::{Model, Schedule};
use crate::plan::{self, Report, Settings};

const DEFAULT_BUDGET: &str = "20000000";
/// On a nest that `poly-schedule` has handled, the work that this took: one budget covers both passes.
const SPENT: &str = "poly.spent";

/// Adds the passes to `registry`.
pub fn register(registry: &mut Registry) {
    let remarks = |pass: Pass| pass.option("remarks", "false", "Say what was done to each nest, or why nothing was");
    let ignore_cost =
        |pass: Pass| pass.option("ignore-cost", "false", "Apply every legal transformation, however small the loop");
    let budget =
        |pass: Pass| pass.option("budget", DEFAULT_BUDGET, "The work that one nest may take, in row operations");

    let extract = Pass::new("poly-extract", "Describe loop nests in the poly dialect", extract);
    let extract = extract.option("disable", "false", "Leave every loop as it is");
    registry.pass(ignore_cost(remarks(extract)).uses(&["poly", "arith", "memref"]));
    let schedule = Pass::new("poly-schedule", "Choose the order, tiles and vectors of each poly.nest", schedule);
    let schedule = schedule.option("threads", "true", "Whether loops may run on threads");
    registry.pass(Machine::declare_options(budget(ignore_cost(remarks(schedule)))).uses(&["poly", "arith", "memref"]));
    let generate = Pass::new("poly-generate", "Check the schedule of each poly.nest, and write its loops", generate);
    let generate = generate.option(
        "fall-back",
        "false",
        "If the check refuses a schedule that poly-schedule chose, warn and keep the original loops",
    );
    registry.pass(
        Machine::declare_vectors(budget(remarks(generate))).uses(&["arith", "func", "memref", "omp", "scf", "vector"]),
    );
}

fn extract(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let extractor = Extractor { remarks: options.flag("remarks", ir)?, ignore_cost: options.flag("ignore-cost", ir)? };
    let is_disabled = options.flag("disable", ir)?;
    ir.edit(|root, b| {
        if !is_disabled {
            return extractor.visit(root, b);
        }
        if extractor.remarks {
            remark_ignored_directives(root);
        }
        Ok(())
    })
}

/// Whether threads that the program asked for already run `op`.
fn is_in_parallel_region(op: Op<'_>) -> bool {
    op.ancestors().any(|outer| {
        outer.dialect() == "omp"
            || outer.is::<scf::Parallel>()
            || outer.name().ends_with(".forall")
            || outer.name() == "affine.parallel"
    })
}

/// Replacing one nest changes the operands of those that use its results, so each is viewed only in its turn.
fn view(nest: Op<'_>) -> Nest<'_> {
    nest.cast().expect("only nests are listed")
}

fn give_up<'ir>(nest: &Nest<'ir>, error: &Error, remarks: bool, b: &mut Builder<'ir>) {
    if remarks {
        nest.op.location().remark(match error {
            Error::OutOfBudget => "left as it is: the analysis ran out of its work budget".into(),
            other => format!("left as it is: {other}"),
        });
    }
    generate::keep_original(nest, b);
}

fn is_automatic(model: &Model<'_>, schedule: &Schedule) -> bool {
    let original = model.original();
    model.nest.automatic
        && original.to_string()
            == skewer_polyhedral::ScheduleTree { root: schedule.root.clone(), ..original }.to_string()
}

fn schedule(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let (remarks, limit) = (options.flag("remarks", ir)?, options.get::<u64>("budget", ir)?);
    let settings = Settings {
        machine: Machine::read(options, ir)?,
        threads: options.flag("threads", ir)?,
        ignore_cost: options.flag("ignore-cost", ir)?,
        fast_math: options.flag("fast-math", ir)?,
    };
    ir.edit(|root, b| {
        let mut pending: VecDeque<Op> = nests_in(root).into();
        while let Some(op) = pending.pop_front() {
            let nest = view(op);
            let mut model = Model::read(nest.clone())?;
            if !is_automatic(&model, &Schedule::read(nest.schedule)?) {
                // Whoever chose this schedule, it may have been edited since.
                b.set_attr(nest.op, SPENT, None);
                continue;
            }
            let budget = Budget::new(limit);
            let settings = Settings { threads: settings.threads && !is_in_parallel_region(nest.op), ..settings };
            let plan = |model: &Model<'_>| plan::plan(model, &model.dependences(&budget)?.all(), settings, &budget);
            let mut planned = plan(&model);
            let wants_mirror =
                planned.as_ref().ok().and_then(|(_, reports)| reports.iter().find_map(Report::wants_mirror));
            if wants_mirror.is_some_and(|statement| plan::mirror(&model, statement, &budget, b.before(nest.op))) {
                model = Model::read(nest.clone())?;
                planned = plan(&model);
            }
            match planned {
                Ok((schedule, reports)) => {
                    reports.iter().filter(|_| remarks).for_each(|report| report.remark(&model));
                    if !settings.ignore_cost && !reports.iter().any(Report::did_something) {
                        // A nest that stays automatic gets its original back from `poly-generate`.
                        Schedule::plain(model.original().root).write(nest.schedule, b.before(nest.op));
                        continue;
                    }
                    schedule.write(nest.schedule, b.before(nest.op));
                    b.set_attr(nest.op, "automatic", None);
                    b.set_attr(nest.op, SPENT, Some(b.context().int(64).int_attr(budget.spent() as i64)));
                }
                Err(error) => {
                    let ops: Vec<Op> = nest.original.block().ops().filter(|op| !op.is_terminator()).collect();
                    give_up(&nest, &error, remarks, b);
                    if model.statements.len() > 1 {
                        pending.extend(Extractor { remarks, ignore_cost: settings.ignore_cost }.parts(&ops, b)?);
                    }
                }
            }
        }
        Ok(())
    })
}

fn generate(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let (remarks, limit) = (options.flag("remarks", ir)?, options.get::<u64>("budget", ir)?);
    let falls_back = options.flag("fall-back", ir)?;
    let settings = generate::Settings {
        vector_bytes: Machine::vector_bytes(options, ir)?,
        fast_math: options.flag("fast-math", ir)?,
        remarks,
    };
    ir.edit(|root, b| {
        let nests = nests_in(root);
        for &op in &nests {
            let nest = &view(op);
            let (model, schedule) = (Model::read(nest.clone())?, Schedule::read(nest.schedule)?);
            if is_automatic(&model, &schedule) {
                generate::keep_original(nest, b);
                continue;
            }
            let spent = nest.op.attr(SPENT).and_then(|spent| spent.as_unsigned()).unwrap_or(0);
            let budget = Budget::new(limit.saturating_sub(spent));
            let violation = model
                .dependences(&budget)
                .and_then(|dependences| schedule.violation(&model, &dependences.all(), &budget));
            match violation.and_then(|violation| {
                violation.map_or_else(
                    || generate::generate(&model, &schedule, settings, &budget, b).map(|()| None),
                    |broken| Ok(Some(broken)),
                )
            }) {
                Ok(None) => {}
                Ok(Some(violation)) if falls_back && spent > 0 => {
                    nest.op.location().warning(format!("left as it is, as the check refused its plan: {violation}"));
                    generate::keep_original(nest, b);
                }
                Ok(Some(violation)) => return Err(nest.op.location().error(format!("illegal schedule: {violation}"))),
                Err(error) if spent == 0 && !matches!(error, Error::OutOfBudget) => {
                    return Err(nest.op.location().error(format!("bad schedule: {error}")));
                }
                Err(error) => give_up(nest, &error, remarks, b),
            }
        }
        if !nests.is_empty() {
            let calls = root.find_all::<func::Call>().into_iter().filter(|call| call.callee.0 == generate::MAX_THREADS);
            let mut modules: Vec<Op> =
                calls.filter_map(|call| call.op.ancestors().find(|op| op.dialect() == "builtin")).collect();
            modules.dedup();
            modules.into_iter().for_each(|module| generate::declare_thread_count(module, b));
        }
        Ok(())
    })
}
