//! Turns each `gomp` op into a record of what it captures and a call of the runtime.

use rustc_hash::FxHashSet;
use skewer_framework::dialect::Symbol;
use skewer_framework::{Builder, Op, Position, Type, Value, Values, match_op};
use skewer_omp::gomp::{self, Division, Placement};
use skewer_upstream::arith::IntOp;
use skewer_upstream::func;

use crate::Result;
use crate::emit::{Emitter, schedule_takes_chunk, types_of};

// The flags of `GOMP_task` and `GOMP_taskloop`.
const FINAL: i64 = 1 << 1;
const DEPEND: i64 = 1 << 3;
const PRIORITY: i64 = 1 << 4;
const COUNTS_UP: i64 = 1 << 8;
const GRAINSIZE: i64 = 1 << 9;
const DEFERRABLE: i64 = 1 << 10;
const NO_GROUP: i64 = 1 << 11;
const DETACH: i64 = 1 << 13;
const STRICT: i64 = 1 << 14;

pub fn lower_all<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) -> Result {
    let mut launches = Vec::new();
    module.walk(&mut |op| launches.extend((op.dialect() == "gomp").then_some(op)));
    let mut launcher = Launcher { e: &Emitter::new(module, builder)?, taken: FxHashSet::default() };
    for op in launches {
        launcher.e.before(op);
        launcher.lower(op)?;
        launcher.e.erase(op);
    }
    Ok(())
}

struct Launcher<'emitter, 'builder, 'ir> {
    e: &'emitter Emitter<'builder, 'ir>,
    /// The functions that take a record already.
    taken: FxHashSet<&'ir str>,
}

/// What a task is made from.
struct Closure<'parts, 'ir> {
    body: Symbol<'ir>,
    setup: Option<(Symbol<'ir>, Type<'ir>)>,
    /// The fields at the start of the record, which the runtime writes.
    head: &'parts [Type<'ir>],
    /// Whether `body` gets those fields.
    reads_head: bool,
    captures: &'parts [Value<'ir>],
    setup_captures: &'parts [Value<'ir>],
}

impl<'ir> Launcher<'_, '_, 'ir> {
    fn lower(&mut self, op: Op<'ir>) -> Result {
        let e = self.e;
        let placed = |placement: Option<Placement>| {
            e.word(match placement {
                None => 0,
                Some(Placement::Primary) => 2,
                Some(Placement::Close) => 3,
                Some(Placement::Spread) => 4,
            })
        };
        match_op!(op {
            gomp::Parallel as region => {
                let [body, record] = self.send(region.body, &region.captures)?;
                e.runtime("GOMP_parallel", &[body, record, region.threads, placed(region.placement)])
            },
            gomp::Nest as nest => self.nest(&nest),
            gomp::ParallelLoop as region => {
                let [body, record] = self.send(region.body, &region.captures)?;
                let mut arguments = vec![body, record, region.threads, e.index(0), region.count, e.index(1)];
                arguments.extend(schedule_takes_chunk(region.schedule).then_some(region.chunk));
                arguments.push(placed(region.placement));
                e.runtime(&format!("GOMP_parallel_loop_{}", region.schedule.keyword()), &arguments)
            },
            gomp::ParallelSections as region => {
                let [body, record] = self.send(region.body, &region.captures)?;
                let count = e.word(region.count.into());
                e.runtime("GOMP_parallel_sections", &[body, record, region.threads, count, placed(region.placement)])
            },
            gomp::Teams as league => {
                let [body, record] = self.send(league.body, &league.captures)?;
                e.runtime("GOMP_teams_reg", &[body, record, league.teams, league.thread_limit, e.word(0)])
            },
            gomp::Task as task => self.task(&task),
            gomp::Taskloop as tasks => self.taskloop(&tasks),
            else => Ok(()),
        })
    }

    fn with_flag(&self, flags: Value<'ir>, condition: Value<'ir>, flag: i64) -> Value<'ir> {
        self.e.binary(IntOp::OrI, flags, self.e.select(condition, self.e.word(flag), self.e.word(0)))
    }

    fn nest(&mut self, nest: &gomp::Nest<'ir>) -> Result {
        let (e, types) = (self.e, types_of(&nest.captures));
        let record = e.record_type(&types)?;
        let body = self.receive(nest.body, &[&[e.ptr], &types[..]].concat(), 2, |addresses| {
            let mut arguments = unpack(e, addresses[1], record, 0, &types)?;
            arguments.insert(0, addresses[0]);
            Ok(arguments)
        })?;
        let record = if types.is_empty() { e.null() } else { e.pack(record, 0, &nest.captures)? };
        e.runtime("skewer_nest_run", &[body, record, nest.wants_team])
    }

    fn task(&mut self, task: &gomp::Task<'ir>) -> Result {
        let e = self.e;
        let head: Vec<Type<'ir>> = task.event.iter().map(|_| e.ptr).collect();
        let (setup, captures, setup_captures) = (task.setup.zip(task.storage), &task.captures, &task.setup_captures);
        let mut arguments = self.send_task(&Closure {
            body: task.body,
            setup,
            head: &head,
            reads_head: false,
            captures,
            setup_captures,
        })?;
        let flags = PRIORITY | task.dependences.map_or(0, |_| DEPEND) | task.event.map_or(0, |_| DETACH);
        let [dependences, event] = [task.dependences, task.event].map(|address| address.unwrap_or_else(|| e.null()));
        let flags = self.with_flag(e.word(flags), task.is_final, FINAL);
        arguments.extend([task.deferrable, flags, dependences, task.priority, event]);
        e.runtime("GOMP_task", &arguments)
    }

    fn taskloop(&mut self, tasks: &gomp::Taskloop<'ir>) -> Result {
        let e = self.e;
        let (setup, captures, setup_captures) =
            (tasks.setup.zip(tasks.storage), &tasks.captures, &tasks.setup_captures);
        let head = &[e.index; 2];
        let mut arguments =
            self.send_task(&Closure { body: tasks.body, setup, head, reads_head: true, captures, setup_captures })?;
        let division = match tasks.division {
            Division::Tasks => 0,
            Division::Grainsize => GRAINSIZE,
            Division::StrictGrainsize => GRAINSIZE | STRICT,
        };
        let flags = self.with_flag(e.word(COUNTS_UP | NO_GROUP | PRIORITY | division), tasks.is_final, FINAL);
        let flags = self.with_flag(flags, tasks.deferrable, DEFERRABLE);
        arguments.extend([flags, tasks.amount, tasks.priority, e.index(0), tasks.count, e.index(1)]);
        e.runtime("GOMP_taskloop", &arguments)
    }

    /// The function and the record for a region that ends before its sender goes on.
    fn send(&mut self, body: Symbol<'ir>, captures: &[Value<'ir>]) -> Result<[Value<'ir>; 2]> {
        let (e, types) = (self.e, types_of(captures));
        let record = e.record_type(&types)?;
        let function = self.receive(body, &types, 1, |records| unpack(e, records[0], record, 0, &types))?;
        Ok([function, if captures.is_empty() { e.null() } else { e.pack(record, 0, captures)? }])
    }

    /// The function, the sender's record, the copy function, and the size and alignment of the task's own record.
    ///
    /// Both records start with the head and the captures. The sender's goes on with what the copy function reads, and
    /// the task's with the storage that it fills.
    fn send_task(&mut self, closure: &Closure<'_, 'ir>) -> Result<Vec<Value<'ir>>> {
        let (e, head) = (self.e, closure.head.len());
        let (captured, for_setup) = (types_of(closure.captures), types_of(closure.setup_captures));
        let common = [closure.head, &captured].concat();
        let storage = closure.setup.map(|(_, storage)| storage);
        let sent = e.record_type(&[&common[..], &for_setup].concat())?;
        let owned = e.record_type(&[&common, storage.as_slice()].concat())?;

        let given = if closure.reads_head { closure.head } else { &[] };
        let parameters = [given, storage.map(|_| e.ptr).as_slice(), &captured].concat();
        let function = self.receive(closure.body, &parameters, 1, |records| {
            let mut arguments = unpack(e, records[0], owned, 0, given)?;
            arguments.extend(storage.map(|_| e.member(records[0], owned, common.len())));
            arguments.extend(unpack(e, records[0], owned, head, &captured)?);
            Ok(arguments)
        })?;
        let copier = match closure.setup {
            None => e.null(),
            Some((setup, _)) => self.receive(setup, &[&[e.ptr], &for_setup[..]].concat(), 2, |records| {
                let (target, source) = (records[0], records[1]);
                for (number, value) in unpack(e, source, sent, head, &captured)?.into_iter().enumerate() {
                    e.store(value, e.member(target, owned, head + number))?;
                }
                let mut arguments = unpack(e, source, sent, common.len(), &for_setup)?;
                arguments.insert(0, e.member(target, owned, common.len()));
                Ok(arguments)
            })?,
        };
        let record = e.pack(sent, head, &[closure.captures, closure.setup_captures].concat())?;
        Ok(vec![function, record, copier, e.size_of(owned), e.alignment_of(owned)?])
    }

    /// Makes the function `name` take `records` addresses in place of `parameters`, and gives its address.
    fn receive(
        &mut self,
        Symbol(name): Symbol<'ir>,
        parameters: &[Type<'ir>],
        records: usize,
        arguments: impl FnOnce(&[Value<'ir>]) -> Result<Values<'ir>>,
    ) -> Result<Value<'ir>> {
        let e = self.e;
        if !self.taken.insert(name) {
            return Err(e.location().error(format!("'@{name}' serves another gomp op already")));
        }
        let wanted = e.context.function(parameters, &[]);
        let function = e.symbol(name).and_then(Op::cast::<func::Func>).filter(|function| {
            function.function_type == wanted
                && function.sym_visibility == Some("private")
                && function.body.entry().is_some()
        });
        let function = function.ok_or_else(|| {
            e.location().error(format!("'@{name}' must be a private func.func of type '{wanted}', with a body"))
        })?;
        let (old_entry, addresses) = (function.body.block(), vec![e.ptr; records]);
        let ty = e.context.function(&addresses, &[]);
        let entry = e.build(|b| {
            b.set_attr(function.op, "function_type", Some(ty.to_attr()));
            b.set_attr(function.op, "arg_attrs", None);
            let entry = b.append_block(function.body, &addresses);
            b.move_block(entry, function.body, Some(old_entry));
            entry
        });
        e.at(Position::End(entry), || {
            let arguments = arguments(&entry.arguments().collect::<Values>())?;
            e.build(|b| b.inline_block(old_entry, &arguments));
            Ok(())
        })?;
        Ok(e.reinterpret(e.build(|b| func::constant(b, name, ty)), e.ptr))
    }
}

/// Loads values of `types` from the `record` at `address`, from its field `first` on.
fn unpack<'ir>(
    e: &Emitter<'_, 'ir>,
    address: Value<'ir>,
    record: Type<'ir>,
    first: usize,
    types: &[Type<'ir>],
) -> Result<Values<'ir>> {
    types.iter().enumerate().map(|(number, &ty)| e.load(e.member(address, record, first + number), ty)).collect()
}
