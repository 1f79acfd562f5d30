//! The loops of a function's control flow.

use std::ops::Index;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_dataflow::reverse_postorder;

use crate::ir::{Block, Function, Place};

/// How a loop with one way in, one way round and one way out is put together.
#[derive(Clone, Copy)]
pub struct Shape {
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// The header or the latch.
    pub exiting: Block,
    pub exit: Block,
}

impl Shape {
    /// Whether the body runs before the test does.
    pub fn is_rotated(&self) -> bool {
        self.exiting == self.latch
    }
}

/// A loop of a function. It compares greater than the loops around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub usize);

pub struct Loop {
    pub header: Block,
    pub blocks: FxHashSet<Block>,
    pub parent: Option<LoopId>,
    pub shape: Option<Shape>,
    pub place: Place,
}

pub struct Flow {
    /// The reachable blocks, in reverse post-order.
    pub blocks: Vec<Block>,
    /// In the order of their headers, so that a loop comes after those around it.
    pub loops: Vec<Loop>,
    rank: FxHashMap<Block, usize>,
    innermost: FxHashMap<Block, LoopId>,
}

impl Index<LoopId> for Flow {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.0]
    }
}

impl Flow {
    /// `None` if there is no body, or if a jump enters a loop in its middle.
    pub fn of(function: Function) -> Option<Self> {
        let (entry, mut seen) = (function.blocks().next()?, FxHashSet::default());
        let blocks = reverse_postorder(entry, |block| block.successors().into_iter(), |block| seen.insert(block));
        let rank: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut predecessors: Vec<Vec<Block>> = vec![Vec::new(); blocks.len()];
        for &block in &blocks {
            block.successors().iter().for_each(|next| predecessors[rank[next]].push(block));
        }
        let (mut loops, mut innermost) = (Vec::new(), FxHashMap::default());
        for (at, &header) in blocks.iter().enumerate() {
            let (latches, entries): (Vec<Block>, Vec<Block>) =
                predecessors[at].iter().partition(|from| rank[from] >= at);
            let Some(latch) = latches.last() else { continue };
            let (mut members, mut pending) = (FxHashSet::from_iter([header]), latches.clone());
            while let Some(block) = pending.pop() {
                if rank[&block] < at {
                    return None;
                } else if members.insert(block) {
                    pending.extend(&predecessors[rank[&block]]);
                }
            }
            let edges = members.iter().flat_map(|&from| from.successors().into_iter().map(move |to| (from, to)));
            let exits: Vec<(Block, Block)> = edges.filter(|(_, to)| !members.contains(to)).collect();
            let shape = match (&entries[..], &latches[..], &exits[..]) {
                (&[preheader], &[latch], &[(exiting, exit)]) => Some(Shape { preheader, header, latch, exiting, exit }),
                _ => None,
            };
            let shape = shape.filter(|shape| {
                [header, shape.latch].contains(&shape.exiting)
                    && shape.exiting.condition().is_some()
                    && (shape.is_rotated() || shape.latch.successors() == [header])
                    && shape.preheader.successors().len() == 1
                    && predecessors[rank[&shape.exit]].len() == 1
            });
            let place = latch.terminator().loop_place().unwrap_or_else(|| header.terminator().place());
            let parent = innermost.get(&header).copied();
            innermost.extend(members.iter().map(|&block| (block, LoopId(loops.len()))));
            loops.push(Loop { header, blocks: members, parent, shape, place });
        }
        Some(Self { blocks, loops, rank, innermost })
    }

    pub fn loop_headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost.get(&block).copied().filter(|&id| self[id].header == block)
    }

    /// The loops around `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost.get(&block).copied(), |&id| self[id].parent)
    }

    /// The loops that a value of `definition` leaves on its way to `user`, innermost first.
    pub fn loops_left(&self, definition: Block, user: Block) -> impl Iterator<Item = LoopId> {
        self.loops_around(definition).take_while(move |&id| !self[id].blocks.contains(&user))
    }

    /// The first block on every path from `branch`, which is inside a loop whose inner loops all have a shape.
    pub fn join(&self, branch: Block) -> Option<Block> {
        let ranks = |blocks: Vec<Block>| blocks.into_iter().map(|block| self.rank[&block]);
        let mut frontier: std::collections::BTreeSet<usize> = ranks(branch.successors()).collect();
        loop {
            let first = frontier.pop_first()?;
            let block = self.blocks[first];
            if frontier.is_empty() {
                return Some(block);
            }
            let onward = match self.loop_headed_by(block) {
                Some(id) => vec![self[id].shape?.exit],
                None => block.successors(),
            };
            for next in ranks(onward) {
                frontier.insert((next > first).then_some(next)?);
            }
        }
    }
}
