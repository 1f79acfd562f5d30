//! Changes the IR by what an analysis has found. Code that no run reaches is erased or left as it is.

use rustc_hash::FxHashSet;
use skewer_dataflow::{self as flow, Analysis, Solution};
use skewer_framework::{Attr, Block, Builder, NewOp, Op, Region, Type, Value, Values};

use crate::materialize::Pool;
use crate::program::{Host, Kind, Program};

/// How the facts of an analysis are put to use.
pub trait Findings<'ir>: Analysis {
    fn is_constant(fact: &Self::Fact) -> bool;

    /// The constant that a value of type `ty` is, with an op whose dialect can make it if it is no plain number.
    fn constant(&self, fact: &Self::Fact, ty: Type<'ir>) -> Option<(Attr<'ir>, Option<Op<'ir>>)>;

    /// A cheaper value for the one result of `op`.
    fn simplify(
        &self,
        at: flow::Instruction,
        op: Op<'ir>,
        inputs: &[Self::Fact],
        builder: &mut Builder<'ir>,
    ) -> Option<Value<'ir>>;
}

pub fn rewrite<'ir, A: Findings<'ir>>(
    program: &Program<'ir>,
    analysis: &A,
    solution: &Solution<A::Fact>,
    builder: &mut Builder<'ir>,
) {
    let mut rewriter = Rewriter { program, analysis, solution, builder, pool: Pool::default() };
    for guarded in &program.guarded_uses {
        let operand = guarded.op.operand(guarded.index);
        if let Some(constant) = rewriter.constant(guarded.name, operand, guarded.host) {
            rewriter.builder.set_operand(guarded.op, guarded.index, constant);
        }
    }
    rewriter.take_decided_branches();
    for joined in &program.joined {
        rewriter.replace_by_constant(joined.name, joined.value, joined.host);
    }
    // Users come before what they use, so no constant is made for an op that then goes.
    let mut inputs = Vec::new();
    for at in program.graph.instructions().rev() {
        let Some(op) = program.instructions[at.index()].op else { continue };
        if solution.read_inputs(&program.graph, at, &mut inputs) {
            match program.graph.edges(at).len() {
                0 => rewriter.simplify_operation(at, op, &inputs),
                _ if op.regions().len() > 0 => rewriter.simplify_structure(at, op),
                _ => {}
            }
        }
    }
    rewriter.pool.erase_unused(rewriter.builder);
}

struct Rewriter<'run, 'ir, A: Analysis> {
    program: &'run Program<'ir>,
    analysis: &'run A,
    solution: &'run Solution<A::Fact>,
    builder: &'run mut Builder<'ir>,
    pool: Pool<'ir>,
}

impl<'ir, A: Findings<'ir>> Rewriter<'_, 'ir, A> {
    fn constant(&mut self, name: flow::Value, value: Value<'ir>, host: Host) -> Option<Value<'ir>> {
        let fact = self.solution.fact(name).filter(|fact| A::is_constant(fact) && value.is_used())?;
        let ty = value.ty();
        self.pool.get(self.builder, self.program.hosts[host as usize], self.analysis.constant(fact, ty)?, ty)
    }

    fn replace_by_constant(&mut self, name: flow::Value, value: Value<'ir>, host: Host) -> bool {
        self.constant(name, value, host).map(|constant| self.builder.replace_uses(value, constant)).is_some()
    }

    /// The one edge that `at` can take.
    fn decision(&self, at: flow::Instruction) -> Option<usize> {
        let mut taken = self.program.graph.edges(at).enumerate().filter(|&(_, edge)| self.solution.is_feasible(edge));
        taken.next().filter(|_| taken.next().is_none()).map(|(successor, _)| successor)
    }

    fn take_decided_branches(&mut self) {
        let mut entries = self.program.with_stray_blocks.clone();
        for (at, instruction) in self.program.graph.instructions().zip(&self.program.instructions) {
            let (Kind::Branch | Kind::Switch(_), Some(op)) = (&instruction.kind, instruction.op) else { continue };
            let Some(successor) = self.decision(at) else { continue };
            let Some(target) = op.successors().nth(successor) else { continue };
            let Some(forwarded) = op.forwarded_operands(successor) else { continue };
            let operands: Values<'ir> = forwarded.map(|index| op.operand(index)).collect();
            entries.extend(op.block().and_then(Block::region).and_then(Region::entry));
            let name = &format!("{}.br", op.dialect());
            self.builder.before(op).create(NewOp {
                name,
                operands: &operands,
                successors: &[target],
                ..NewOp::default()
            });
            self.builder.erase(op);
        }
        // All are looked for before any goes, as one may hold another's region.
        let mut seen = FxHashSet::default();
        let stray: Vec<Block<'ir>> =
            entries.into_iter().filter(|&entry| seen.insert(entry)).flat_map(stray_blocks).collect();
        let doomed: FxHashSet<Block<'ir>> = stray.iter().copied().collect();
        let is_nested = |block: Block<'ir>| {
            std::iter::successors(block.parent().and_then(Op::block), |outer| outer.parent()?.block())
                .any(|outer| doomed.contains(&outer))
        };
        let outermost: Vec<Block<'ir>> = stray.into_iter().filter(|&block| !is_nested(block)).collect();
        outermost.into_iter().for_each(|block| self.builder.erase_block(block));
    }

    fn simplify_operation(&mut self, at: flow::Instruction, op: Op<'ir>, inputs: &[A::Fact]) {
        let instruction = &self.program.instructions[at.index()];
        let is_literal = matches!(instruction.kind, Kind::Int(_) | Kind::Literal(_)) && op.operand_count() == 0;
        let mut is_used = false;
        for (result, name) in op.results().zip(self.program.graph.outputs(at)) {
            if !result.is_used() || !is_literal && self.replace_by_constant(name, result, instruction.host) {
                continue;
            }
            let simpler = match instruction.kind {
                Kind::Same(value) => Some(value),
                _ => self.analysis.simplify(at, op, inputs, self.builder),
            };
            match simpler {
                Some(value) => self.builder.replace_uses(result, value),
                None => is_used = true,
            }
        }
        if !is_used && op.is_effectless() {
            self.builder.erase(op);
        }
    }

    /// Replaces a choice with the region that it runs, and a loop that never runs with its initial values.
    fn simplify_structure(&mut self, at: flow::Instruction, op: Op<'ir>) {
        let is_loop = matches!(self.program.instructions[at.index()].kind, Kind::Enter(_));
        let is_empty = |region: Region<'ir>| region.blocks().all(|block| block.first() == block.last());
        match self.decision(at) {
            Some(1) if is_loop => {
                let initial: Values<'ir> = op.operands().skip(op.operand_count() - op.result_count()).collect();
                self.builder.replace(op, &initial);
            }
            Some(taken) if !is_loop => {
                let mut results = Values::new();
                if let Some((block, last)) = op.region(taken).entry().and_then(|block| Some((block, block.last()?))) {
                    results.extend(last.operands());
                    self.builder.erase(last);
                    self.builder.before(op).inline_block(block, &[]);
                }
                self.builder.replace(op, &results);
            }
            _ if op.regions().all(is_empty) && !op.results().any(Value::is_used) => self.builder.erase(op),
            _ => {}
        }
    }
}

/// The blocks of the region of `entry` that no branch leads to from it.
fn stray_blocks(entry: Block<'_>) -> Vec<Block<'_>> {
    let (mut reached, mut pending) = (FxHashSet::from_iter([entry]), vec![entry]);
    while let Some(block) = pending.pop() {
        pending.extend(block.last().into_iter().flat_map(Op::successors).filter(|&next| reached.insert(next)));
    }
    let blocks = std::iter::successors(Some(entry), |block| block.next());
    let stray: Vec<Block<'_>> = blocks.filter(|block| !reached.contains(block)).collect();
    let has_address = |block: &Block<'_>| block.ops().any(|op| op.name() == "llvm.blocktag");
    if stray.iter().any(has_address) { Vec::new() } else { stray }
}
