//! Writes control flow, teams and buffers.

use skewer_framework::{Builder, Op, Position, Region, Type, Value, Values};
use skewer_omp::NEST_THREADS;
use skewer_upstream::arith::{self, CastOp, IntOp};
use skewer_upstream::{func, memref, scf};

use super::Emitter;
use super::memory::Registers;
use crate::linear::{Linear, Test};
use crate::loop_ir::{Block, BufferId, Counted, Definition, Node, Sharing, Source, Team};

/// Stands for the number of threads where the program has its own meaning for [`NEST_THREADS`].
const ASSUMED_THREADS: i64 = 64;

impl<'ir> Emitter<'_, 'ir> {
    pub fn block(&mut self, block: &Block<'ir>) {
        for node in block {
            self.node(node);
        }
    }

    fn node(&mut self, node: &Node<'ir>) {
        match node {
            Node::Let(var, definition) => {
                let value = self.definition(definition);
                self.ix.bind((*var).into(), value);
            }
            Node::If { test, then, otherwise } => {
                let condition = self.ix.test(test);
                let op = scf::if_(self.ix.b, condition, &[]);
                self.arm(op.then, |this| this.block(then));
                if !otherwise.is_empty() {
                    self.arm(op.otherwise, |this| this.block(otherwise));
                }
            }
            Node::For(the_loop) => {
                self.carry(&the_loop.counted, &[], &mut |this, _| {
                    this.block(&the_loop.body);
                    Values::new()
                });
            }
            Node::Team(team) => self.team(team),
            Node::Within(_, body) => self.block(body),
            Node::Allocate(buffers, body) => self.with_buffers(buffers, |this| this.block(body)),
            Node::Store(source, place) => {
                let value = match source {
                    Source::Index(value) => self.ix.index(value),
                    Source::Constant(value) => self.ix.constant(*value),
                    Source::Load(place) => self.load(place),
                };
                self.store(value, place);
            }
            Node::Run(instances) => self.instances(instances, None, &mut Registers::default()),
            Node::Steps(steps) => self.steps(steps),
            Node::VectorFold(fold) => self.vector_fold(fold),
            Node::Combine(combine) => self.combine(combine),
            Node::Tile(..) | Node::Innermost(_) => unreachable!("the passes leave none"),
        }
    }

    fn definition(&mut self, definition: &Definition) -> Value<'ir> {
        match definition {
            Definition::Sum(value) => self.ix.index(value),
            Definition::Product(left, right) => self.ix.combine(IntOp::MulI, left, right),
            Definition::Quotient(left, right) => self.ix.combine(IntOp::DivUI, left, right),
            Definition::Threads => self.thread_count(),
            Definition::Load(place) => self.load(place),
        }
    }

    fn arm(&mut self, region: Region<'ir>, build: impl FnOnce(&mut Self)) {
        let block = self.ix.b.append_block(region, &[]);
        self.inside(Position::End(block), |this| {
            build(this);
            scf::yield_(this.ix.b, &[]);
        });
    }

    /// `values`, or where `test` holds, what `change` makes of them.
    pub fn changed_if(
        &mut self,
        test: &Test,
        values: &[Value<'ir>],
        change: impl FnOnce(&mut Self) -> Values<'ir>,
    ) -> Values<'ir> {
        let (condition, types) = (self.ix.test(test), values.iter().map(|it| it.ty()).collect::<Vec<Type>>());
        let op = scf::if_(self.ix.b, condition, &types);
        let then = self.ix.b.append_block(op.then, &[]);
        self.inside(Position::End(then), |this| {
            let changed = change(this);
            scf::yield_(this.ix.b, &changed);
        });
        self.ix.b.build_block(op.otherwise, &[], |b, _| scf::yield_(b, values));
        op.results
    }

    /// Runs `build` with the counter of `counted` at this many steps after its first value.
    pub fn at_step<R>(&mut self, counted: &Counted, step: i64, build: impl FnOnce(&mut Self) -> R) -> R {
        let counter = self.ix.index(&(&counted.low + step * counted.step));
        self.inside(self.ix.b.position(), |this| {
            this.ix.bind(counted.var.into(), counter);
            build(this)
        })
    }

    /// A loop whose body hands values from one iteration to the next.
    pub fn carry(
        &mut self,
        counted: &Counted,
        initial: &[Value<'ir>],
        body: &mut dyn FnMut(&mut Self, &[Value<'ir>]) -> Values<'ir>,
    ) -> Values<'ir> {
        match counted.length() {
            Some(..=0) => return initial.into(),
            Some(length) if length <= counted.step => return self.at_step(counted, 0, |this| body(this, initial)),
            _ => {}
        }
        let [first, end, step] =
            [&counted.low, &(&counted.high + 1), &Linear::from(counted.step)].map(|value| self.ix.index(value));
        let types: Vec<Type> = std::iter::once(first).chain(initial.iter().copied()).map(Value::ty).collect();
        let op = scf::for_(self.ix.b, first, end, step, initial, false, &types[1..]);
        let block = self.ix.b.append_block(op.body, &types);
        self.inside(Position::End(block), |this| {
            this.ix.bind(counted.var.into(), block.argument(0));
            let next = body(this, &block.arguments().skip(1).collect::<Values>());
            scf::yield_(this.ix.b, &next);
        });
        op.results
    }

    fn with_buffers(&mut self, buffers: &[BufferId], build: impl FnOnce(&mut Self)) {
        for &id in buffers {
            let buffer = &self.symbols.buffers[id];
            let (ty, address) = (buffer.element.memref(&[Some(buffer.count)]), buffer.address);
            let memory = self.try_allocate(ty, &[]);
            let pointer = memref::extract_aligned_pointer_as_index(self.ix.b, memory);
            self.ix.bind(address.into(), pointer);
            self.buffers.insert(id, memory);
        }
        build(self);
        for id in buffers {
            memref::dealloc(self.ix.b, self.buffers[id]);
        }
    }

    fn team(&mut self, team: &Team<'ir>) {
        let condition = (team.condition.decided() != Some(true)).then(|| self.ix.test(&team.condition));
        let counts = match &team.sharing {
            Sharing::Loop { count, .. } => self.ix.indices(std::slice::from_ref(count)),
            Sharing::Pipeline { counts, .. } => self.ix.indices(counts),
        };
        let region = skewer_omp::build_parallel_if(self.ix.b, condition);
        let share = |this: &mut Self| {
            let (inside, counters) = match team.sharing {
                Sharing::Loop { var, is_dynamic, .. } => {
                    let (inside, counter) = skewer_omp::build_worksharing_loop(this.ix.b, counts[0], is_dynamic);
                    (inside, vec![(var, counter)])
                }
                Sharing::Pipeline { vars, .. } => {
                    let (inside, counters) = skewer_omp::build_pipeline(this.ix.b, [counts[0], counts[1]]);
                    (inside, vars.into_iter().zip(counters).collect())
                }
            };
            this.inside(inside, |this| {
                for (var, counter) in counters {
                    this.ix.bind(var.into(), counter);
                }
                this.block(&team.body);
            });
        };
        self.inside(region, |this| this.with_buffers(&team.buffers, share));
    }

    fn thread_count(&mut self) -> Value<'ir> {
        let context = self.ix.b.context();
        let ty = context.function(&[], &[context.int(32)]);
        let is_ours =
            |op: Op<'ir>| op.cast::<func::Func>().is_some_and(|it| it.function_type == ty && it.body.entry().is_none());
        let module = self.model.nest.op.ancestors().find(|op| op.dialect() == "builtin");
        if module.and_then(thread_count_symbol).is_some_and(|op| !is_ours(op)) {
            return self.ix.index(&ASSUMED_THREADS.into());
        }
        let threads = func::call(self.ix.b, NEST_THREADS, &[], &[context.int(32)]).results[0];
        arith::cast(self.ix.b, CastOp::IndexCast, threads, context.index())
    }
}

fn thread_count_symbol(module: Op<'_>) -> Option<Op<'_>> {
    module.region(0).block().ops().find(|op| op.attr("sym_name").and_then(|name| name.as_str()) == Some(NEST_THREADS))
}

/// Declares the runtime function that sizes tiles, in each module under `root` that calls it and lacks it.
pub fn declare_thread_count<'ir>(root: Op<'ir>, b: &mut Builder<'ir>) {
    let calls = root.find_all::<func::Call>().into_iter().filter(|call| call.callee.0 == NEST_THREADS);
    let mut modules: Vec<Op> =
        calls.filter_map(|call| call.op.ancestors().find(|op| op.dialect() == "builtin")).collect();
    modules.dedup();
    for module in modules {
        if thread_count_symbol(module).is_none() {
            let ty = b.context().function(&[], &[b.context().int(32)]);
            b.at(Position::End(module.region(0).block()), |b| func::func(b, NEST_THREADS, ty, Some("private")));
        }
    }
}
