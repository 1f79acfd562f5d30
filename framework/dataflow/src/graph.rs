//! A program, as far as the solver needs to know it.

use std::ops::Range;

macro_rules! numbered {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            /// How many of its kind were added before it, for use in a client's own tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

numbered! {
    /// Instructions that can all run once any of them can.
    Block,
    /// Something that computes values, chooses among edges, or both.
    Instruction,
    /// A phi, or an output of an instruction.
    Value,
    /// A way from an instruction to a block.
    Edge,
}

/// An instruction's block and outputs, and its part of the graph's lists.
struct Entry {
    block: Block,
    inputs: Range<u32>,
    outputs: Range<u32>,
    edges: Range<u32>,
}

/// What one edge brings to one phi.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    pub edge: Edge,
    pub source: Value,
    pub phi: Value,
}

/// Blocks of instructions in SSA form. Any instruction may have edges, so calls and nested regions fit too.
///
/// Any order gives a right answer. Adding things in the order in which they run gives it soonest, and has the solver
/// widen only where there is a cycle.
pub struct Graph {
    pub(crate) block_count: u32,
    pub(crate) value_count: u32,
    entries: Vec<Entry>,
    inputs: Vec<Value>,
    pub(crate) targets: Vec<Block>,
    pub(crate) flows: Vec<Flow>,
}

impl Default for Graph {
    fn default() -> Self {
        let (entries, inputs, targets, flows) = Default::default();
        Self { block_count: 1, value_count: 0, entries, inputs, targets, flows }
    }
}

fn count(items: usize) -> u32 {
    items.try_into().expect("a graph holds fewer than 2^32 things of a kind")
}

fn append<T: Copy>(list: &mut Vec<T>, items: &[T]) -> Range<u32> {
    let start = count(list.len());
    list.extend_from_slice(items);
    start..count(list.len())
}

impl Graph {
    /// The block in which every run starts.
    pub const ENTRY: Block = Block(0);

    /// Adds an empty block.
    pub fn add_block(&mut self) -> Block {
        self.block_count += 1;
        Block(self.block_count - 1)
    }

    /// Adds a value that is whatever the feasible edges bring to it: a phi, or a block argument.
    pub fn add_phi(&mut self) -> Value {
        self.value_count += 1;
        Value(self.value_count - 1)
    }

    /// Adds an instruction with `outputs` new values, and one edge to each of `successors`.
    pub fn add_instruction(
        &mut self,
        block: Block,
        inputs: &[Value],
        outputs: usize,
        successors: &[Block],
    ) -> Instruction {
        let outputs = self.value_count..count(self.value_count as usize + outputs);
        self.value_count = outputs.end;
        let (inputs, edges) = (append(&mut self.inputs, inputs), append(&mut self.targets, successors));
        self.entries.push(Entry { block, inputs, outputs, edges });
        Instruction(count(self.entries.len() - 1))
    }

    /// Says that `phi` gets `source` when `edge` is taken.
    pub fn add_flow(&mut self, edge: Edge, source: Value, phi: Value) {
        self.flows.push(Flow { edge, source, phi });
    }

    /// All instructions, in the order in which they were added.
    pub fn instructions(&self) -> impl ExactSizeIterator<Item = Instruction> + DoubleEndedIterator + Clone + use<> {
        (0..count(self.entries.len())).map(Instruction)
    }

    /// The block that holds `instruction`.
    #[inline]
    pub fn block(&self, instruction: Instruction) -> Block {
        self.entries[instruction.index()].block
    }

    /// The values that `instruction` reads.
    #[inline]
    pub fn inputs(&self, instruction: Instruction) -> &[Value] {
        let Range { start, end } = self.entries[instruction.index()].inputs;
        &self.inputs[start as usize..end as usize]
    }

    /// The values that `instruction` computes.
    #[inline]
    pub fn outputs(&self, instruction: Instruction) -> impl ExactSizeIterator<Item = Value> + use<> {
        self.entries[instruction.index()].outputs.clone().map(Value)
    }

    /// One output; panics if there is none.
    pub fn output(&self, instruction: Instruction, index: usize) -> Value {
        self.outputs(instruction).nth(index).expect("the instruction has no such output")
    }

    /// The edges that leave `instruction`, one for each successor.
    #[inline]
    pub fn edges(&self, instruction: Instruction) -> impl ExactSizeIterator<Item = Edge> + use<> {
        self.entries[instruction.index()].edges.clone().map(Edge)
    }

    /// One edge; panics if there is none.
    pub fn edge(&self, instruction: Instruction, successor: usize) -> Edge {
        let Range { start, end } = self.entries[instruction.index()].edges;
        assert!(successor < (end - start) as usize, "the instruction has no such successor");
        Edge(start + successor as u32)
    }
}
