//! Reads the ops that have regions.

use skewer_dataflow as flow;
use skewer_framework::{Block, Op, Region};
use skewer_upstream::affine::{self, EvaluateOp};
use skewer_upstream::scf;
use smallvec::SmallVec;

use super::classify::Class;
use super::declared::Ways;
use super::{Counting, Kind, Reader};

/// Where control goes when a region ends.
pub(super) enum Exit<'ir> {
    /// We cannot tell. What follows the region's op is taken to run anyway, with unknown results.
    Unknown,
    /// Back to the callers.
    Function,
    /// To the code after `op`, with its results.
    After { op: Op<'ir>, after: flow::Block },
    /// To the start of the body of a counting loop, or to the code after it.
    Counted { op: Op<'ir>, body: flow::Block, after: flow::Block, counting: Counting, bounds: [flow::Value; 3] },
    /// From the first region of a `while` to its second, or to the code after it.
    Tested { op: Op<'ir>, body: flow::Block, after: flow::Block },
    /// From the second region of a `while` to its first.
    Again { op: Op<'ir>, test: flow::Block },
    /// Wherever the region's op says, through its interface.
    Declared(Ways<'ir>),
}

impl<'ir> Reader<'ir> {
    /// Reads a region from the current block on. The arguments of its entry have their names already.
    pub(super) fn read_region(&mut self, region: Region<'ir>, exit: &Exit<'ir>) {
        let Some(entry) = region.entry() else { return };
        if entry.next().is_some() {
            self.read_blocks(entry, exit);
        } else {
            self.read_block(entry, exit);
        }
    }

    /// Reads all of a block but a last op that has successors, and gives that.
    pub(super) fn read_block(&mut self, block: Block<'ir>, exit: &Exit<'ir>) -> Option<Op<'ir>> {
        let last = block.last();
        for op in block.ops() {
            let class = self.class(op);
            let is_last = Some(op) == last;
            if op.regions().len() > 0 {
                self.read_structure(op, class);
            } else if class == Class::Call {
                self.read_call(op);
            } else if class == Class::Launch {
                self.read_launch(op);
            } else if !is_last || !op.is_terminator() {
                if class == Class::Other {
                    self.note_references(op);
                }
                self.read_operation(op, class);
            }
            if is_last && op.successors().len() > 0 {
                return Some(op);
            } else if is_last && class != Class::Stop {
                self.read_exit(op, class, exit);
            }
        }
        None
    }

    fn read_exit(&mut self, op: Op<'ir>, class: Class, exit: &Exit<'ir>) {
        let mut values = self.operands(op);
        if !matches!(class, Class::Yield | Class::Condition | Class::Return) {
            self.note_references(op);
        }
        if let Exit::Declared(ways) = exit {
            return self.follow(ways, op, &values);
        }
        if matches!(exit, Exit::Function) && class == Class::Return {
            return self.leave_function(&values);
        } else if matches!(exit, Exit::Function) || class == Class::Return {
            self.leave_function(&[]);
        }
        if !matches!(class, Class::Yield | Class::Condition) {
            values.clear();
        }
        match *exit {
            Exit::Unknown | Exit::Function | Exit::Declared(_) => {}
            Exit::After { op: owner, after } => {
                let edge = self.jump(after);
                self.pass(edge, &values, owner.results());
            }
            Exit::Counted { op: owner, body, after, counting, bounds } => {
                let width = self.width(owner.region(0).block().argument(0));
                let at = self.add(Kind::Repeat(counting), None, width, &bounds, 0, &[body, after]);
                self.pass(self.program.graph.edge(at, 0), &values, owner.region(0).block().arguments().skip(1));
                self.pass(self.program.graph.edge(at, 1), &values, owner.results());
            }
            Exit::Tested { op: owner, body, after } => {
                let ways = [self.program.graph.add_block(), self.program.graph.add_block()];
                self.add(Kind::Branch, None, 1, &values[..1], 0, &ways);
                for (way, goes_on) in ways.into_iter().zip([true, false]) {
                    let kept = self.renamed.len();
                    self.block = way;
                    self.assume(op.operand(0), goes_on);
                    // Both edges pass the same operands, so no operand can be replaced for what one edge assumes.
                    let values: SmallVec<[_; 4]> = op.operands().skip(1).map(|value| self.name(value)).collect();
                    let edge = self.jump(if goes_on { body } else { after });
                    match goes_on {
                        true => self.pass(edge, &values, owner.region(1).block().arguments()),
                        false => self.pass(edge, &values, owner.results()),
                    }
                    self.forget(kept);
                }
            }
            Exit::Again { op: owner, test } => {
                let edge = self.jump(test);
                self.pass(edge, &values, owner.region(0).block().arguments());
            }
        }
    }

    fn read_structure(&mut self, op: Op<'ir>, class: Class) {
        let after = self.program.graph.add_block();
        let inputs = self.operands(op);
        match class {
            Class::If => self.read_choice(op, Kind::Branch, inputs[0], after),
            Class::AffineIf if op.is::<affine::If>() => {
                let set = op.attr("condition").and_then(|set| set.as_integer_set());
                let condition = self.helper(set.map_or(Kind::Opaque, Kind::InSet), 1, &inputs);
                self.read_choice(op, Kind::Branch, condition, after);
            }
            Class::IndexSwitch => {
                let cases = op.cast::<scf::IndexSwitch>().map(|switch| Kind::Switch(switch.values.into()));
                self.read_choice(op, cases.unwrap_or(Kind::Opaque), inputs[0], after);
            }
            Class::For => {
                let counting = if op.attr("unsignedCmp").is_some() { Counting::BelowUnsigned } else { Counting::Below };
                self.read_counted(op, counting, [inputs[0], inputs[1], inputs[2]], &inputs[3..], after);
            }
            Class::AffineFor => {
                let the_loop = op.cast::<affine::For>().expect("the loop has been verified");
                let (lower, rest) = inputs.split_at(the_loop.lower_operands.len());
                let (upper, initial) = rest.split_at(the_loop.upper_operands.len());
                let bounds = [
                    self.helper(Kind::Affine(EvaluateOp::Max, the_loop.lower), 64, lower),
                    self.helper(Kind::Affine(EvaluateOp::Min, the_loop.upper), 64, upper),
                    self.helper(the_loop.step.as_int().map_or(Kind::Opaque, Kind::Int), 64, &[]),
                ];
                self.read_counted(op, Counting::Below, bounds, initial, after);
            }
            Class::While => self.read_while(op, &inputs, after),
            Class::ExecuteRegion => self.read_region(op.region(0), &Exit::After { op, after }),
            Class::Other if let Some(ways) = self.ways_through(op, after) => self.read_declared(op, ways, &inputs),
            _ => {
                if class == Class::Parallel {
                    self.define_counters(op, &inputs);
                }
                return self.read_opaque(op);
            }
        }
        self.block = after;
        self.define_phis(op.results());
    }

    /// Any of the regions may run, any number of times, and values from outside keep their facts in them.
    pub(super) fn read_opaque(&mut self, op: Op<'ir>) {
        self.note_references(op);
        let (block, host) = (self.block, self.host);
        let is_isolated = op.is_isolated();
        let function = if is_isolated { self.functions.current.take() } else { self.functions.current };
        for region in op.regions() {
            if let Some(entry) = region.entry().filter(|_| is_isolated) {
                self.enter_host(entry);
            }
            self.block = block;
            self.read_region(region, &Exit::Unknown);
        }
        (self.block, self.host, self.functions.current) = (block, host, function);
    }

    pub(super) fn enter_host(&mut self, entry: Block<'ir>) {
        self.host = self.program.hosts.len() as u32;
        self.program.hosts.push(entry);
    }

    /// Reads an op that runs the one of its regions whose edge `kind` takes.
    fn read_choice(&mut self, op: Op<'ir>, kind: Kind<'ir>, input: flow::Value, after: flow::Block) {
        let ways: SmallVec<[flow::Block; 2]> = op.regions().map(|_| self.program.graph.add_block()).collect();
        let is_branch = matches!(kind, Kind::Branch);
        self.add(kind.clone(), Some(op), if is_branch { 1 } else { 64 }, &[input], 0, &ways);
        for (index, (region, way)) in op.regions().zip(ways).enumerate() {
            self.block = way;
            if region.entry().is_none() {
                self.jump(after);
                continue;
            }
            let kept = self.renamed.len();
            match &kind {
                Kind::Branch if op.is::<scf::If>() => self.assume(op.operand(0), index == 0),
                Kind::Switch(cases) if index > 0 => self.assume_number(op.operand(0), cases[index - 1]),
                _ => {}
            }
            self.read_region(region, &Exit::After { op, after });
            self.forget(kept);
        }
    }

    fn read_counted(
        &mut self,
        op: Op<'ir>,
        counting: Counting,
        bounds: [flow::Value; 3],
        initial: &[flow::Value],
        after: flow::Block,
    ) {
        let (entry, body) = (op.region(0).block(), self.program.graph.add_block());
        let width = self.width(entry.argument(0));
        let at = self.add(Kind::Enter(counting), Some(op), width, &bounds, 0, &[body, after]);
        self.pass(self.program.graph.edge(at, 0), initial, entry.arguments().skip(1));
        self.pass(self.program.graph.edge(at, 1), initial, op.results());
        self.block = body;
        let counter = self.helper(Kind::Counter(counting), width, &bounds);
        self.define_joined(entry.argument(0), counter);
        self.define_phis(entry.arguments().skip(1));
        self.read_region(op.region(0), &Exit::Counted { op, body, after, counting, bounds });
    }

    fn read_while(&mut self, op: Op<'ir>, initial: &[flow::Value], after: flow::Block) {
        let (test, body) = (self.program.graph.add_block(), self.program.graph.add_block());
        let edge = self.jump(test);
        self.pass(edge, initial, op.region(0).block().arguments());
        let exits = [(test, Exit::Tested { op, body, after }), (body, Exit::Again { op, test })];
        for (region, (start, exit)) in op.regions().zip(exits) {
            self.block = start;
            self.define_phis(region.block().arguments());
            self.read_region(region, &exit);
        }
    }

    fn define_counters(&mut self, nest: Op<'ir>, inputs: &[flow::Value]) {
        let counting = if nest.attr("loop_inclusive").is_some() { Counting::UpTo } else { Counting::Below };
        let counters = nest.region(0).block().arguments();
        let depth = counters.len();
        for (level, counter) in counters.enumerate() {
            let bounds = [0, 1, 2].map(|list| inputs[list * depth + level]);
            let width = self.width(counter);
            let name = self.helper(Kind::Counter(counting), width, &bounds);
            self.define_joined(counter, name);
        }
    }
}
