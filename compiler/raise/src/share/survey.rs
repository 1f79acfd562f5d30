//! Walks the body, and lists its loops and what each block does, with the condition on which it runs.
//!
//! A block with an unknown effect is one that the threads must never reach. The runtime has to show that they will not,
//! so the walk goes on as if the ways there did not exist.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::{Code, MOST_DEPTH};

use super::body::{CARRIES, ENDS, LEAVES};
use super::calls::{Call, is_followed};
use super::counting::{Cycle, Ending};
use super::effects::{self, Size, Touch};
use super::nodes::{Knowledge, NodeId, Nodes, Operation};
use super::paths::Path;
use super::values::{bits, root};
use crate::flow::{Flow, LoopId};
use crate::ir::{Block, Function, Opcode, Value};
use crate::refusal::{Outcome, Refusal};

pub const SHARED: LoopId = LoopId(0);

#[derive(Clone, Copy)]
pub struct Site {
    pub scope: LoopId,
    /// Whether it runs.
    pub reach: NodeId,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub touch: Touch,
    pub root: Value,
    pub address: NodeId,
    pub bytes: NodeId,
    pub site: Site,
}

impl Access {
    pub fn is_argument(&self) -> bool {
        matches!(self.touch.size, Size::Summarised)
    }
}

#[derive(Clone, Copy)]
pub enum Event {
    Loop(LoopId),
    Access(usize),
    Call(usize),
    Leave,
    Work(u64),
    Stack(NodeId),
    Term,
}

#[derive(Clone, Copy)]
pub struct Counted {
    pub count: NodeId,
    pub counter: NodeId,
    pub entry: NodeId,
    pub ending: Option<Ending>,
    /// Whether it runs each of `count` iterations to its end.
    pub is_whole: bool,
}

pub struct Survey<'a> {
    pub function: Function,
    pub flow: &'a Flow,
    pub nodes: Nodes,
    pub loops: FxHashMap<LoopId, Counted>,
    pub accesses: Vec<Access>,
    /// Whether calls into other files are left to their summaries.
    pub follows_calls: bool,
    pub calls: Vec<Call>,
    /// In the order in which one iteration of each loop runs them.
    pub events: Vec<(Site, Event)>,
    /// The edges that the threads never take.
    pub leaves: Vec<[Block; 2]>,
    pub obstacles: Vec<Refusal>,
    pub(super) values: FxHashMap<Value, NodeId>,
    /// What the steady variables of inner loops end as.
    pub(super) final_values: FxHashMap<Value, NodeId>,
    /// The loads that read what the loop itself has written.
    pub(super) opaque_loads: &'a FxHashSet<Value>,
    pub(super) unaliased: FxHashMap<Value, bool>,
    terms: &'a [Value],
    /// The blocks that the threads must not reach, each with the reason.
    pub(super) barred: FxHashMap<Block, Value>,
    pub(super) arrivals: FxHashMap<Block, Vec<(Block, Vec<Path>)>>,
    visited: FxHashSet<Block>,
}

pub fn is_dead_end(block: Block) -> bool {
    block.start().has(Opcode::LLVMUnreachable)
}

pub fn calls(instruction: Value, name: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name() == name)
}

impl<'a> Survey<'a> {
    /// `terms` are the additions of ordered sums.
    pub fn of(
        function: Function,
        flow: &'a Flow,
        terms: &'a [Value],
        opaque_loads: &'a FxHashSet<Value>,
        follows_calls: bool,
    ) -> Outcome<Self> {
        let mut barred = FxHashMap::default();
        for &block in flow.blocks.iter().rev().filter(|&&block| !is_dead_end(block)) {
            let is_unknown = |&each: &Value| {
                effects::touches(each, function).is_none()
                    && !calls(each, CARRIES)
                    && !(follows_calls && is_followed(each))
            };
            let onward: Option<Vec<Value>> = block.successors().iter().map(|next| barred.get(next).copied()).collect();
            let own = block.instructions().find(is_unknown).or(onward.and_then(|all| all.first().copied()));
            // A call that stands for a way out is nothing that the source has.
            let is_inside = flow[SHARED].blocks.contains(&block);
            let own = own.map(|culprit| if is_inside && calls(culprit, LEAVES) { block.terminator() } else { culprit });
            let is_outside = block != function.entry() && !is_inside;
            barred.extend(own.or(is_outside.then(|| block.terminator())).map(|culprit| (block, culprit)));
        }
        let (nodes, loops, accesses, events, leaves, obstacles, values, final_values, unaliased, arrivals, visited) =
            Default::default();
        let mut survey = Self {
            function,
            flow,
            nodes,
            loops,
            accesses,
            follows_calls,
            calls: Vec::new(),
            events,
            leaves,
            obstacles,
            values,
            final_values,
            opaque_loads,
            unaliased,
            terms,
            barred,
            arrivals,
            visited,
        };
        if let Some(&culprit) = survey.barred.get(&flow[SHARED].header) {
            return Err(Refusal::of_effect(culprit));
        }
        let always = survey.nodes.constant(1);
        survey.walk(SHARED, always)?;
        Ok(survey)
    }

    pub fn depth(&self, id: LoopId) -> usize {
        self.flow.loops_around(self.flow[id].header).count() - 1
    }

    /// The edges by which threads may leave loop `id`.
    fn exits(&self, id: LoopId) -> Vec<[Block; 2]> {
        let blocks = &self.flow[id].blocks;
        let sources =
            self.flow.blocks.iter().filter(|block| blocks.contains(block) && !self.barred.contains_key(block));
        let edges = sources.flat_map(|&from| from.successors().into_iter().map(move |to| [from, to]));
        edges.filter(|[_, to]| !blocks.contains(to) && !is_dead_end(*to)).collect()
    }

    fn count(&mut self, cycle: &Cycle<'_>, ending: &Ending) -> NodeId {
        let outer = cycle.whole.parent;
        let width = bits(ending.variable).expect("a steady variable is a number");
        let start =
            [self.seen_in(ending.variable.incoming(cycle.preheader), outer), self.growth_in(ending.offset, outer)];
        let start = self.nodes.apply(Code::Add, width, &start);
        let operands = [start, self.seen_in(ending.limit, outer), self.growth_in(ending.growth, outer)];
        let operation = Operation::new(Code::Count, width, &operands);
        self.nodes.operate(Operation { tag: ending.test as u16, number: ending.is_unsigned.into(), ..operation })
    }

    fn walk(&mut self, id: LoopId, entry: NodeId) -> Outcome<()> {
        let (flow, depth) = (self.flow, self.depth(id));
        let (whole, outer) = (&flow[id], flow[id].parent);
        let cycle = Cycle::of(self.function, flow, whole).filter(|_| depth < MOST_DEPTH);
        let cycle = cycle.ok_or_else(|| Refusal::of_loop(whole.place, "is nested too deeply"))?;
        let ending = cycle.ending();
        let passes = match &ending {
            Some(ending) => self.count(&cycle, ending),
            None => self.unknown(64, outer),
        };
        let is_ended = ending.is_some_and(|ending| ending.exit.instructions().any(|each| calls(each, ENDS)));
        if id == SHARED && (!is_ended || self.nodes[passes].knowledge != Knowledge::Regular) {
            return Err(Refusal::of_loop(whole.place, "has a count that is not known when it starts"));
        }
        // The header runs once more than the rest. If it only reads its bound, it can count as being before the loop.
        let touches = || whole.header.body().filter_map(|each| effects::touches(each, cycle.function)).flatten();
        let only_tests = ending.is_some_and(|ending| ending.exiting != cycle.latch)
            && touches().all(|touch| !touch.is_write && touch.instruction.operands().all(|each| cycle.is_steady(each)))
            && !whole
                .header
                .body()
                .any(|each| each.has(Opcode::LLVMAlloca) || is_followed(each) || self.terms.contains(&each));
        let one = self.nodes.constant(1);
        let count = if id == SHARED || only_tests {
            passes
        } else {
            self.nodes.operate(Operation::new(Code::Add, 64, &[passes, one]))
        };
        let counter = self.nodes.counter(id, depth, count);

        let is_break = |[from, to]: &[Block; 2]| {
            !self.barred.contains_key(to) && ending.is_none_or(|ending| [ending.exiting, ending.exit] != [*from, *to])
        };
        let breaks = self.exits(id).iter().any(is_break);
        let is_whole = !breaks && ending.is_some_and(|ending| only_tests || ending.exiting == cycle.latch);
        self.loops.insert(id, Counted { count, counter, entry, ending, is_whole });
        for phi in whole.header.phis() {
            let Some((growth, width)) = cycle.growth(phi).zip(bits(phi)) else { continue };
            let (start, growth) = (self.seen_in(phi.incoming(cycle.preheader), outer), self.growth_in(growth, outer));
            let [now, finally] = [counter, passes].map(|times| {
                let gained = self.nodes.apply(Code::Multiply, 64, &[times, growth]);
                self.nodes.apply(Code::Add, width, &[start, gained])
            });
            self.values.insert(phi, now);
            self.final_values.extend((!breaks).then_some((phi, finally)));
        }
        let mut inside = entry;
        if let Some(scope) = outer {
            let site = Site { scope, reach: entry };
            if only_tests {
                self.block(whole.header, site);
            }
            self.events.push((site, Event::Loop(id)));
            let runs = self.nodes.apply(Code::Runs, 1, &[count]);
            inside = self.nodes.apply(Code::And, 1, &[entry, runs]);
            if breaks {
                let zero = self.nodes.constant(0);
                let goes_on = [self.nodes.apply(Code::Equal, 1, &[counter, zero]), self.unknown(1, Some(id))];
                let goes_on = self.nodes.apply(Code::Or, 1, &goes_on);
                inside = self.nodes.apply(Code::And, 1, &[inside, goes_on]);
            }
        }

        for &block in flow.blocks.iter().filter(|block| whole.blocks.contains(block)) {
            let inner = flow.loop_headed_by(block).filter(|&inner| inner != id);
            let is_own = inner.map_or(flow.loops_around(block).next(), |inner| flow[inner].parent) == Some(id);
            let paths = if block == whole.header {
                vec![Path::new()]
            } else if is_own {
                self.paths_to(block)
            } else {
                continue;
            };
            if paths.is_empty() {
                continue;
            }
            let condition = self.condition(&paths, 0);
            let site = Site { scope: id, reach: self.nodes.apply(Code::And, 1, &[inside, condition]) };
            if let Some(inner) = inner {
                self.walk(inner, site.reach)?;
                let mut exits = self.exits(inner);
                exits.retain(|edge| self.visited.contains(&edge[0]) && !self.leaves.contains(edge));
                let ways: Vec<_> = exits.into_iter().map(|edge| (edge, self.unknown(1, Some(id)))).collect();
                self.branch(&ways, paths, site);
                continue;
            }
            self.visited.insert(block);
            if block != whole.header {
                self.join(block, id);
            }
            if block != whole.header || !only_tests || id == SHARED {
                self.block(block, site);
            }
            let successors = block.successors();
            if let Some(ending) = ending.filter(|ending| ending.exiting == block) {
                let is_last = id == SHARED || only_tests || block == cycle.latch;
                let stays = if is_last {
                    Path::new()
                } else {
                    vec![(self.nodes.apply(Code::Less, 1, &[counter, passes]), true)]
                };
                let next = successors[usize::from(successors[0] == ending.exit)];
                self.branch(&[([block, next], one)], if is_last { paths } else { vec![stays] }, site);
                continue;
            }
            let ways = self.ways(block, &successors, id);
            self.branch(&ways, paths, site);
        }
        Ok(())
    }

    fn block(&mut self, block: Block, site: Site) {
        let scope = Some(site.scope);
        let mut work = 0;
        for instruction in block.body() {
            if bits(instruction).is_some() {
                self.node(instruction);
            }
            let mut is_hoistable = instruction.has(Opcode::LLVMLoad);
            for touch in effects::touches(instruction, self.function).unwrap_or_default() {
                let bytes = match touch.size {
                    Size::Fixed(bytes) => self.nodes.constant(bytes as i64),
                    Size::Computed(bytes) => self.seen_in(bytes, scope),
                    Size::Summarised => unreachable!("a call touches nothing itself"),
                };
                let (address, root) = (self.seen_in(touch.pointer(), scope), root(touch.pointer()));
                is_hoistable &= self.nodes[address].depths == 0;
                work += self.nodes.number(bytes).map_or(16, |bytes| bytes.max(0) as u64 / 32);
                if !root.has(Opcode::LLVMAlloca) {
                    self.events.push((site, Event::Access(self.accesses.len())));
                    self.accesses.push(Access { touch, root, address, bytes, site });
                }
            }
            work += if is_hoistable || calls(instruction, CARRIES) { 0 } else { effects::cost(instruction) };
            if self.terms.contains(&instruction) {
                self.events.push((site, Event::Term));
            } else if instruction.has(Opcode::LLVMAlloca) {
                self.local_array(instruction, site);
            } else if is_followed(instruction) {
                self.call(instruction, site);
            }
        }
        self.events.extend((work > 0).then_some((site, Event::Work(work))));
    }

    fn local_array(&mut self, array: Value, site: Site) {
        let before = array.block().into_iter().flat_map(Block::instructions).take_while(|&each| each != array);
        let is_freed = |save: Value| {
            save.calls_intrinsic("stacksave") && save.users().any(|user| user.calls_intrinsic("stackrestore"))
        };
        if !{ before }.any(is_freed) {
            self.obstacles.push(Refusal::named(
                "the call of 'alloca'",
                array.place(),
                "takes memory that outlives the iteration",
            ));
        }
        let operands = [
            self.seen_in(array.operand(0), Some(site.scope)),
            self.nodes.constant(array.element_bytes(self.function) as i64),
        ];
        let bytes = self.nodes.apply(Code::Multiply, 64, &operands);
        self.events.push((site, Event::Stack(bytes)));
    }
}
