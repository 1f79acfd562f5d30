//! The three passes.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use skewer_framework::{Builder, Failed, Ir, Op, Options, Pass, Registry};
use skewer_poly::Nest;
use skewer_polyhedral::check::Violation;
use skewer_polyhedral::{Budget, Error, ScheduleTree};
use skewer_upstream::scf;

use crate::extract::{Extractor, nests_in, remark_ignored_directives};
use crate::host::{self, HandBack};
use crate::loop_ir::{Outcome, serial_reason};
use crate::machine::Machine;
use crate::model::{Annotation, Model, Schedule};
use crate::plan::{self, Decision, Settings};
use crate::{emit, transform};

const DEFAULT_BUDGET: &str = "20000000";
/// On a nest that `poly-schedule` has handled, the work that this took: one budget covers both passes.
const SPENT: &str = "poly.spent";
/// On such a nest, if they were asked for, the estimates of its best candidates, as lines of text.
pub const ESTIMATES: &str = "poly.estimates";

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
    let schedule = Pass::new("poly-schedule", "Choose the order, tiles and vectors of each poly.nest", schedule)
        .option("threads", "true", "Whether loops may run on threads")
        .option("estimates", "false", "List on each nest the estimates of its best candidates")
        .option("cycles", "false", "Write before each nest its estimated cycles, as an op marked poly.cycles")
        .option("rank", "0", "Take this candidate, counting from 1 for the best, even if the original is better");
    let uses = &["poly", "arith", "memref", "scf"];
    registry.pass(Machine::declare_options(budget(ignore_cost(remarks(schedule)))).uses(uses));
    let generate = Pass::new("poly-generate", "Check the schedule of each poly.nest, and write its loops", generate);
    let generate = generate
        .option(
            "fall-back",
            "false",
            "If the check refuses a schedule that poly-schedule chose, warn and keep the original loops",
        )
        .option("fma", "false", "Fuse a multiplication and an addition that both allow `contract`");
    registry.pass(
        Machine::declare_vectors(budget(remarks(generate)))
            .uses(&["arith", "func", "math", "memref", "omp", "scf", "vector"]),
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
    emit::keep_original(nest, b);
}

/// Whether the nest still has its original order, and asks for a better one.
pub fn is_automatic(model: &Model<'_>, schedule: &Schedule<'_>) -> bool {
    model.nest.automatic && {
        let original = model.original();
        original.to_string() == ScheduleTree { root: schedule.root.clone(), ..original }.to_string()
    }
}

fn schedule(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let (remarks, limit) = (options.flag("remarks", ir)?, options.get::<u64>("budget", ir)?);
    let settings = Settings {
        machine: Machine::read(options, ir)?,
        threads: options.flag("threads", ir)?,
        ignore_cost: options.flag("ignore-cost", ir)?,
        fast_math: options.flag("fast-math", ir)?,
        has_host: false,
        lists_estimates: options.flag("estimates", ir)?,
        writes_cycles: options.flag("cycles", ir)?,
        rank: options.get::<usize>("rank", ir)?.checked_sub(1),
    };
    ir.edit(|root, b| {
        let mut pending: VecDeque<Op> = nests_in(root).into();
        while let Some(op) = pending.pop_front() {
            let nest = view(op);
            let model = Model::read(nest.clone())?;
            if !is_automatic(&model, &Schedule::read(nest.schedule)?) {
                // Whoever chose this schedule, it may have been edited since.
                b.set_attr(nest.op, SPENT, None);
                continue;
            }
            let (budget, threads) = (Budget::new(limit), settings.threads && !is_in_parallel_region(nest.op));
            let settings = Settings { threads, has_host: HandBack::of(&nest).is_some(), ..settings };
            let dependences = model.dependences(&budget);
            match dependences.and_then(|it| plan::plan(&model, &it.all(), settings, &budget, b.before(nest.op))) {
                Ok(decision) => record(&model, &decision, &budget, remarks, b),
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

/// A nest that stays automatic gets its original back from `poly-generate`.
fn record<'ir>(model: &Model<'ir>, decision: &Decision<'ir>, budget: &Budget, remarks: bool, b: &mut Builder<'ir>) {
    let (nest, context) = (&model.nest, b.context());
    if !decision.estimates.is_empty() {
        b.set_attr(nest.op, ESTIMATES, Some(context.string_attr(decision.estimates.join("\n"))));
    }
    if decision.gains {
        decision.schedule.write(nest.schedule, b.before(nest.op));
        b.set_attr(nest.op, "automatic", None);
        b.set_attr(nest.op, SPENT, Some(context.int(64).int_attr(budget.spent() as i64)));
    } else if remarks {
        let groups = decision.schedule.annotations.iter().filter_map(|it| match it {
            Annotation::Group(group) => Some(group),
            _ => None,
        });
        let mut reasons: Vec<_> = groups.filter_map(|group| serial_reason(group, model)).collect();
        if reasons.is_empty() {
            reasons.push((nest.op.location(), "left as it is: no other order is estimated to be faster".into()));
        }
        reasons.dedup();
        for (location, reason) in reasons {
            location.remark(reason);
        }
    }
}

/// What became of a nest that has a schedule.
enum Generated {
    Written,
    Illegal(Box<Violation>),
    /// The types show that the assumptions of the model fail.
    Impossible,
}

struct Generator {
    settings: transform::Settings,
    remarks: bool,
}

impl Generator {
    /// Checks `schedule`, and replaces the nest with its loops.
    fn nest<'ir>(
        &self,
        model: &Model<'ir>,
        schedule: &Schedule<'ir>,
        budget: &Budget,
        b: &mut Builder<'ir>,
    ) -> Result<Generated, Error> {
        if let Some(violation) = schedule.violation(model, &model.dependences(budget)?.all(), budget)? {
            return Ok(Generated::Illegal(Box::new(violation)));
        }
        if let Some(with_copy) = transform::transpose::apply(model, schedule, budget, b)? {
            let model = Model::read(model.nest.clone()).map_err(|_| Error::invalid("its copy cannot be described"))?;
            return self.nest(&model, &with_copy, budget, b);
        }
        let program = transform::transform(model, schedule, self.settings, budget)?;
        let outcomes = if self.remarks { Outcome::all(&program, model) } else { Vec::new() };
        let mut remarks: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.remark(model)).collect();
        let Ok(results) = emit::emit(model, program, schedule.condition, self.settings, b)? else {
            return Ok(Generated::Impossible);
        };
        remarks.dedup();
        for (location, remark) in remarks {
            location.remark(remark);
        }
        b.replace(model.nest.op, &results);
        Ok(Generated::Written)
    }
}

fn generate(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let (remarks, limit) = (options.flag("remarks", ir)?, options.get::<u64>("budget", ir)?);
    let (falls_back, fast_math) = (options.flag("fall-back", ir)?, options.flag("fast-math", ir)?);
    let (vector_bytes, has_fma) = (Machine::vector_bytes(options, ir)?, options.flag("fma", ir)?);
    let settings = transform::Settings { vector_bytes, has_fma, fast_math };
    let generator = Generator { settings, remarks };
    ir.edit(|root, b| {
        let mut changed: FxHashSet<Op> = FxHashSet::default();
        for op in nests_in(root) {
            let (nest, location, around) = (&view(op), op.location(), op.ancestors().collect::<Vec<Op>>());
            let (model, schedule) = (Model::read(nest.clone())?, Schedule::read(nest.schedule)?);
            if is_automatic(&model, &schedule) {
                emit::keep_original(nest, b);
                continue;
            }
            let spent = op.attr(SPENT).and_then(|spent| spent.as_unsigned()).unwrap_or(0);
            match generator.nest(&model, &schedule, &Budget::new(limit.saturating_sub(spent)), b) {
                Ok(Generated::Written) => changed.extend(around),
                Ok(Generated::Impossible) => {
                    if remarks {
                        location.remark("left as it is: its arrays or temporaries overlap or are too large");
                    }
                    emit::keep_original(nest, b);
                }
                Ok(Generated::Illegal(violation)) if falls_back && spent > 0 => {
                    location.warning(format!("left as it is, as the check refused its plan: {violation}"));
                    emit::keep_original(nest, b);
                }
                Ok(Generated::Illegal(violation)) => {
                    return Err(location.error(format!("illegal schedule: {violation}")));
                }
                Err(error) if spent == 0 && !matches!(error, Error::OutOfBudget) => {
                    return Err(location.error(format!("bad schedule: {error}")));
                }
                Err(error) => give_up(nest, &error, remarks, b),
            }
        }
        host::drop_unchanged(root, |function| changed.contains(&function), b);
        if !changed.is_empty() {
            emit::declare_thread_count(root, b);
        }
        Ok(())
    })
}
