//! Reads regions of many blocks, each block after those that dominate it.

use rustc_hash::FxHashMap;
use skewer_dataflow as flow;
use skewer_framework::{Block, Op, Value};
use smallvec::SmallVec;

use super::classify::Class;
use super::dominators::{Neighbours, dominated};
use super::regions::Exit;
use super::{Kind, Names, Reader};

struct Node<'ir> {
    block: Block<'ir>,
    start: flow::Block,
    edges_in: usize,
    /// What its only edge assumes.
    assumed: Vec<(Value<'ir>, flow::Value)>,
}

enum Step {
    Read(usize),
    Forget(usize),
}

impl<'ir> Reader<'ir> {
    pub(super) fn read_blocks(&mut self, entry: Block<'ir>, exit: &Exit<'ir>) {
        let blocks = || std::iter::successors(Some(entry), |block| block.next());
        let numbers: FxHashMap<Block<'ir>, usize> = blocks().zip(0..).collect();
        let successors_of = |block: Block<'ir>| -> Neighbours {
            block.last().into_iter().flat_map(Op::successors).map(|next| numbers[&next]).collect()
        };
        let successors: Vec<Neighbours> = blocks().map(successors_of).collect();
        let mut nodes: Vec<Node<'ir>> = blocks()
            .map(|block| Node { block, start: self.program.graph.add_block(), edges_in: 0, assumed: Vec::new() })
            .collect();
        nodes[0].start = self.block;
        successors.iter().flatten().for_each(|&next| nodes[next].edges_in += 1);
        let children = dominated(&successors);
        if children.iter().map(Neighbours::len).sum::<usize>() + 1 < nodes.len() {
            self.program.with_stray_blocks.push(entry);
        }

        let mut steps = vec![Step::Read(0)];
        while let Some(step) = steps.pop() {
            let number = match step {
                Step::Read(number) => number,
                Step::Forget(kept) => {
                    self.forget(kept);
                    continue;
                }
            };
            steps.push(Step::Forget(self.renamed.len()));
            steps.extend(children[number].iter().rev().map(|&child| Step::Read(child)));
            let Node { block, start, .. } = nodes[number];
            std::mem::take(&mut nodes[number].assumed).into_iter().for_each(|(value, name)| self.rename(value, name));
            self.block = start;
            if number > 0 {
                self.define_phis(block.arguments());
            }
            if let Some(branch) = self.read_block(block, exit) {
                self.read_branch(branch, &successors[number], &mut nodes);
            }
        }
    }

    fn read_branch(&mut self, op: Op<'ir>, targets: &[usize], nodes: &mut [Node<'ir>]) {
        let class = self.class(op);
        let kind = match class {
            Class::Branch => Kind::Branch,
            Class::Switch if self.width(op.operand(0)) > 0 => {
                let cases = op.attr("case_values").or_else(|| op.attr("values"));
                let cases = cases.map_or(Some(Vec::new()), |cases| cases.as_ints());
                let width = self.width(op.operand(0));
                let as_selector = |case: i64| case << (64 - width) >> (64 - width);
                cases.map_or(Kind::Opaque, |cases| Kind::Switch(cases.into_iter().map(as_selector).collect()))
            }
            _ => Kind::Opaque,
        };
        if matches!(kind, Kind::Opaque) {
            if class != Class::Jump {
                self.note_references(op);
            }
            for (successor, &target) in targets.iter().enumerate() {
                self.read_edge(op, successor, &nodes[target]);
            }
            return;
        }

        // Each edge gets a block of its own, for what it assumes.
        let selector = op.operand(0);
        let ways: SmallVec<[flow::Block; 2]> = targets.iter().map(|_| self.program.graph.add_block()).collect();
        let (width, input) = (self.width(selector), self.name(selector));
        self.add(kind.clone(), Some(op), width, &[input], 0, &ways);
        for (successor, (&target, way)) in targets.iter().zip(ways).enumerate() {
            let kept = self.renamed.len();
            self.block = way;
            match &kind {
                Kind::Switch(_) if successor == 0 => {}
                Kind::Switch(cases) => self.assume_number(selector, cases[successor - 1]),
                _ => self.assume(selector, successor == 0),
            }
            self.read_edge(op, successor, &nodes[target]);
            if nodes[target].edges_in == 1 {
                nodes[target].assumed =
                    self.renamed[kept..].iter().map(|&(value, _)| (value, self.name(value))).collect();
            }
            self.forget(kept);
        }
    }

    fn read_edge(&mut self, op: Op<'ir>, successor: usize, target: &Node<'ir>) {
        let edge = self.jump(target.start);
        if target.block.argument_count() > 0 {
            let forwarded = op.forwarded_operands(successor).unwrap_or_default();
            let sources: Names = forwarded.map(|index| self.operand(op, index)).collect();
            self.pass(edge, &sources, target.block.arguments());
        }
    }
}
