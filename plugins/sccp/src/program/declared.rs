//! Reads an op that tells how its regions run through MLIR's region-branch interface.

use skewer_dataflow as flow;
use skewer_framework::{Op, Region, RegionFlow};

use super::regions::Exit;
use super::{Kind, Reader, is_foreign};

/// The edges of one such op, each with the block that it leads to.
pub(super) struct Ways<'ir> {
    edges: Vec<(RegionFlow<'ir>, flow::Block)>,
    /// The block that each region starts in.
    starts: Vec<(Region<'ir>, flow::Block)>,
}

impl<'ir> Reader<'ir> {
    /// `None` for an op that does not tell. Upstream's parallel and asynchronous ops tell of more order than there is.
    pub(super) fn ways_through(&mut self, op: Op<'ir>, after: flow::Block) -> Option<Ways<'ir>> {
        if op.is_isolated() || op.is_terminator() || !is_foreign(op) && op.name() != "memref.alloca_scope" {
            return None;
        }
        let flows = op.region_flows()?;
        let starts: Vec<_> = op.regions().map(|region| (region, self.program.graph.add_block())).collect();
        let start_of = |to| starts.iter().find(|(region, _)| Some(*region) == to).map_or(after, |&(_, start)| start);
        let edges =
            flows.into_iter().map(|flow| (start_of(flow.to), flow)).map(|(block, flow)| (flow, block)).collect();
        Some(Ways { edges, starts })
    }

    pub(super) fn read_declared(&mut self, op: Op<'ir>, ways: Ways<'ir>, inputs: &[flow::Value]) {
        self.note_references(op);
        let entries = ways.edges.iter().filter(|(flow, _)| flow.from == op).map(|(flow, _)| flow.to).collect();
        self.branch(&ways, op, Kind::Entries(op, entries), inputs);
        let starts = ways.starts.clone();
        let exit = Exit::Declared(ways);
        for (region, start) in starts {
            self.block = start;
            self.define_phis(region.entry().into_iter().flat_map(|entry| entry.arguments()));
            self.read_region(region, &exit);
        }
    }

    /// Adds the edges that leave the terminator `end`.
    pub(super) fn follow(&mut self, ways: &Ways<'ir>, end: Op<'ir>, operands: &[flow::Value]) {
        self.branch(ways, end, Kind::Opaque, operands);
    }

    fn branch(&mut self, ways: &Ways<'ir>, from: Op<'ir>, kind: Kind<'ir>, operands: &[flow::Value]) {
        let leaving = ways.edges.iter().filter(|(flow, _)| flow.from == from);
        let targets: Vec<flow::Block> = leaving.clone().map(|&(_, block)| block).collect();
        let at = self.add(kind, None, 0, operands, 0, &targets);
        for ((flow, _), edge) in leaving.zip(self.program.graph.edges(at)) {
            for (target, operand) in flow.values() {
                self.flows.push((edge, operand.map_or(self.unknown, |index| operands[index]), target));
            }
        }
    }
}
