//! `task`, `taskloop`, `taskgroup` and `taskwait`.

use skewer_framework::dialect::Symbol;
use skewer_framework::{AttrValue, Op, Type, Value, Values};
use skewer_omp::gomp::{self, Division};
use skewer_omp::omp::{self, Dependence, List};
use skewer_upstream::llvm;

use super::Lowering;
use super::capture::Outlined;
use super::privates::{Made, Private};
use super::reductions::Reduction;
use crate::Result;
use crate::clauses::DataClauses;
use crate::emit::is_alloca;
use crate::space::Chunk;

/// When a task's private copy gets its value. The original may be gone by the time that the task runs.
#[derive(Clone, Copy)]
enum Timing<'ir> {
    /// When the task runs, as nothing is read from the original.
    Late,
    /// Now: this value is captured.
    Captured(Value<'ir>),
    /// When the task is made. This field of its storage holds the copy or the memref to free, and the next what
    /// the region gets.
    Setup(usize),
}

/// The functions of a task.
struct Functions<'ir> {
    body: Outlined<'ir>,
    setup: Option<Symbol<'ir>>,
    storage: Option<Type<'ir>>,
    setup_captures: Values<'ir>,
}

impl<'ir> Lowering<'_, '_, 'ir> {
    pub(super) fn task(&self, number: usize) -> Result {
        let (e, task) = (self.e, self.view::<omp::Task>(number));
        let reductions = self.reductions_of(task.op, &DataClauses::of(task.op).task_reductions)?;
        let Functions { body, setup, storage, setup_captures } =
            self.outline_task(number, &[], &reductions, task.event_handle, |_| self.inline_body(number))?;
        let [deferrable, is_final, priority] = self.task_clauses(task.if_expr, task.final_expr, task.priority);
        let dependences = self.dependences(task.depend_kinds, &task.depend_vars)?;
        let event = task.event_handle.map(|event| e.address(event)).transpose()?;
        e.build(|b| {
            gomp::task(
                b,
                body.name,
                setup,
                storage,
                deferrable,
                is_final,
                priority,
                dependences,
                event,
                &body.captures,
                &setup_captures,
            )
        });
        Ok(())
    }

    /// Makes tasks that each run `body` on a part of `0..count`.
    pub(super) fn taskloop(&self, number: usize, count: Value<'ir>, body: impl FnOnce(Chunk<'ir>) -> Result) -> Result {
        let (e, tasks) = (self.e, self.view::<omp::Taskloop>(number));
        let clauses = DataClauses::of(tasks.op);
        let own = self.reductions_of(tasks.op, &clauses.reductions)?;
        let joined = [&self.reductions_of(tasks.op, &clauses.task_reductions)?[..], &own].concat();
        let make = || {
            let Functions { body, setup, storage, setup_captures } =
                self.outline_task(number, &[e.index; 2], &joined, None, |bounds| {
                    body(Chunk { first: bounds[0], end: bounds[1] })
                })?;
            let division = match (tasks.grainsize, tasks.grainsize_mod) {
                (None, _) => Division::Tasks,
                (Some(_), None) => Division::Grainsize,
                (Some(_), Some(_)) => Division::StrictGrainsize,
            };
            let amount = tasks.grainsize.or(tasks.num_tasks).map_or_else(|| e.index(0), |amount| e.positive(amount));
            let [deferrable, is_final, priority] = self.task_clauses(tasks.if_expr, tasks.final_expr, tasks.priority);
            let (name, captures) = (body.name, &body.captures);
            e.build(|b| {
                gomp::taskloop(
                    b,
                    name,
                    setup,
                    storage,
                    division,
                    count,
                    amount,
                    deferrable,
                    is_final,
                    priority,
                    captures,
                    &setup_captures,
                )
            });
            Ok(())
        };
        if tasks.nogroup { make() } else { self.in_taskgroup(&own, make) }
    }

    pub(super) fn taskgroup(&self, number: usize) -> Result {
        let op = self.op(number);
        let reductions = self.reductions_of(op, &DataClauses::of(op).task_reductions)?;
        reductions.iter().for_each(|reduction| self.e.replace_uses(reduction.stand_in, reduction.original));
        self.in_taskgroup(&reductions, || self.inline_body(number))
    }

    pub(super) fn taskwait(&self, number: usize) -> Result {
        let (e, wait) = (self.e, self.view::<omp::Taskwait>(number));
        match (self.dependences(wait.depend_kinds, &wait.depend_vars)?, wait.nowait) {
            (None, false) => e.runtime("GOMP_taskwait", &[]),
            (None, true) => Err(wait.op.error("needs a 'depend' clause for its 'nowait'")),
            (Some(dependences), false) => e.runtime("GOMP_taskwait_depend", &[dependences]),
            (dependences, true) => {
                let empty = self.outline("task", &[], |_| Ok(()))?.name;
                let [deferrable, is_final, priority] = self.task_clauses(None, None, None);
                e.build(|b| {
                    gomp::task(b, empty, None, None, deferrable, is_final, priority, dependences, None, &[], &[])
                });
                Ok(())
            }
        }
    }

    /// The `if`, `final` and `priority` clauses, with their defaults.
    fn task_clauses(
        &self,
        condition: Option<Value<'ir>>,
        is_final: Option<Value<'ir>>,
        priority: Option<Value<'ir>>,
    ) -> [Value<'ir>; 3] {
        let e = self.e;
        let priority = priority.map_or_else(|| e.word(0), |priority| e.sign_extend(priority, e.i32));
        [condition.unwrap_or_else(|| e.truth(true)), is_final.unwrap_or_else(|| e.truth(false)), priority]
    }

    /// The runtime's array: counts, and then the addresses that are written, mutually exclusive, and read.
    fn dependences(&self, kinds: List<'ir>, variables: &[Value<'ir>]) -> Result<Option<Value<'ir>>> {
        if variables.is_empty() {
            return Ok(None);
        }
        let e = self.e;
        let mut groups: [Vec<Value<'ir>>; 3] = Default::default();
        for (kind, &variable) in kinds.items().into_iter().zip(variables) {
            // GOMP has no `inoutset`. Running those tasks in order is one of the orders that it allows.
            let group = match Dependence::from_attr(kind) {
                Some(Dependence::In) => 2,
                Some(Dependence::MutexInOutSet) => 1,
                _ => 0,
            };
            groups[group].push(e.address_bits(e.address(variable)?));
        }
        let [written, exclusive, read] = groups.each_ref().map(Vec::len);
        let total = written + exclusive + read;
        let counts: &[usize] = if exclusive == 0 { &[total, written] } else { &[0, total, written, exclusive, read] };
        let words: Vec<Value<'ir>> =
            counts.iter().map(|&count| e.int(e.i64, count as i64)).chain(groups.concat()).collect();
        e.pack_words(&words).map(Some)
    }

    /// Outlines the task `number`, whose code `body` emits given arguments of the types `bounds`.
    fn outline_task(
        &self,
        number: usize,
        bounds: &[Type<'ir>],
        reductions: &[Reduction<'ir>],
        event: Option<Value<'ir>>,
        body: impl FnOnce(&[Value<'ir>]) -> Result,
    ) -> Result<Functions<'ir>> {
        let (e, mut fields, mut privates) = (self.e, Vec::new(), Vec::new());
        for private in self.privates_of(self.op(number))? {
            let (original, ty) = (private.original, private.original.ty());
            let timing = if !reads_original(&private) {
                Timing::Late
            } else if ty == e.ptr && Some(original) != event && is_plain_scalar(&private, e.ptr) {
                Timing::Captured(e.load(original, private.pointee)?)
            } else {
                self.check_outlasts_frame(&private)?;
                fields.extend([if ty == e.ptr { private.pointee } else { ty }, ty]);
                Timing::Setup(fields.len() - 2)
            };
            privates.push((private, timing));
        }
        let storage = (!fields.is_empty()).then(|| e.record_type(&fields)).transpose()?;
        let setup = storage.map(|storage| self.outline_setup(storage, &privates)).transpose()?;

        let body = self.outline("task", &[bounds, storage.map(|_| e.ptr).as_slice()].concat(), |arguments| {
            let storage = storage.zip(arguments.get(bounds.len()).copied());
            let made = privates.iter().map(|(private, timing)| self.receive_private(private, *timing, storage));
            let made = made.collect::<Result<Vec<Made<'ir>>>>()?;
            privates.iter().zip(&made).for_each(|((private, _), made)| e.replace_uses(private.stand_in, made.value));
            self.join_reductions(reductions)?;
            self.with_exit(number, || body(&arguments[..bounds.len()]))?;
            privates.iter().zip(made).for_each(|((private, _), made)| self.dispose(private, made));
            Ok(())
        })?;
        let (setup, setup_captures) = setup.map(|it| (Symbol(it.name), it.captures)).unzip();
        Ok(Functions { body, setup, storage, setup_captures: setup_captures.unwrap_or_default() })
    }

    fn outline_setup(&self, storage: Type<'ir>, privates: &[(Private<'ir>, Timing<'ir>)]) -> Result<Outlined<'ir>> {
        let e = self.e;
        self.outline("task_setup", &[e.ptr], |arguments| {
            for (private, timing) in privates {
                let &Timing::Setup(field) = timing else { continue };
                let home = e.member(arguments[0], storage, field);
                let made = self.make_private(private, Some(home))?;
                made.heap.map_or(Ok(()), |buffer| e.store(buffer, home))?;
                e.store(made.value, e.member(arguments[0], storage, field + 1))?;
            }
            Ok(())
        })
    }

    fn receive_private(
        &self,
        private: &Private<'ir>,
        timing: Timing<'ir>,
        storage: Option<(Type<'ir>, Value<'ir>)>,
    ) -> Result<Made<'ir>> {
        let (e, ty) = (self.e, private.original.ty());
        match (timing, storage) {
            (Timing::Captured(value), _) => {
                let copy = e.slot(private.pointee)?;
                e.store(value, copy).map(|()| Made { value: copy, heap: None })
            }
            (Timing::Setup(field), Some((storage, address))) => {
                let heap = ty.as_memref().map(|_| e.load(e.member(address, storage, field), ty)).transpose()?;
                Ok(Made { value: e.load(e.member(address, storage, field + 1), ty)?, heap })
            }
            _ => self.make_private(private, None),
        }
    }

    /// A recipe that yields an `alloca`, or sizes one by the original, keeps the copy in a frame that ends too soon.
    fn check_outlasts_frame(&self, private: &Private<'ir>) -> Result {
        let mut ops = private.recipe.iter().flat_map(|recipe| recipe.init.blocks()).flat_map(|block| block.ops());
        let holds_copy = |alloca: Op<'ir>| {
            alloca.operands().any(|size| self.e.known(size).is_none())
                || alloca.result(0).uses().iter().any(|place| place.op.is::<omp::Yield>())
        };
        match ops.find(|&op| is_alloca(op) && holds_copy(op)) {
            None => Ok(()),
            Some(alloca) => Err(self.e.location().error_with_notes(
                "a task's private copy cannot be on the stack of the thread that makes the task",
                &[(alloca.location(), "it is allocated here")],
            )),
        }
    }
}

fn reads_original(private: &Private<'_>) -> bool {
    private.is_first
        || private.recipe.and_then(|recipe| recipe.init.entry()).is_some_and(|init| init.argument(0).is_used())
}

/// Whether the copy is one number or address, and is made by a load and a store.
fn is_plain_scalar<'ir>(private: &Private<'ir>, ptr: Type<'ir>) -> bool {
    let only_assigns = |recipe: omp::Private<'ir>| {
        let block = recipe.copy.entry().filter(|_| recipe.init.entry().is_none())?;
        let [load, store, end] = block.ops().collect::<Vec<Op<'ir>>>()[..] else { return None };
        let (load, store, end) = (load.cast::<llvm::Load>()?, store.cast::<llvm::Store>()?, end.cast::<omp::Yield>()?);
        let (source, target) = (block.argument(0), block.argument(1));
        let moves = (load.address, store.value, store.address) == (source, load.value, target);
        Some(moves && load.value.ty() == private.pointee && end.values[..] == [target])
    };
    (private.pointee.bits().is_some() || private.pointee == ptr)
        && private.recipe.is_none_or(|recipe| only_assigns(recipe) == Some(true))
}
