//! MLIR as a graph for the solver. Regions become blocks and edges, and so do calls.
//!
//! Where a condition tells something of a value, an [`Kind::Assume`] gives that value a new name for the code which the
//! condition guards. So one fact for each name is enough.

mod assume;
mod branches;
mod classify;
mod declared;
mod dominators;
mod functions;
mod operations;
mod regions;

use rustc_hash::FxHashMap;
use skewer_dataflow::{self as flow, Graph};
use skewer_framework::{AffineMap, Attr, Block, IntegerSet, Op, Region, Type, Value};
use skewer_ssa::{IntOp, IntPredicate};
use skewer_upstream::affine::EvaluateOp;
use smallvec::SmallVec;

use classify::Class;
use functions::Functions;
pub(crate) use operations::is_foreign;

/// An operation on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Machine(IntOp),
    FloorDiv,
    CeilDiv,
}

/// A way to take apart or put together a vector or an aggregate. The whole is the first input, where there is one.
#[derive(Clone, Debug)]
pub enum PartOp {
    /// The inputs after the whole are the coordinates of a lane.
    ExtractLane,
    /// The inputs after the whole are the new lane and its coordinates.
    InsertLane,
    /// The inputs are the lanes.
    FromLanes,
    /// Picks lanes of two vectors; the first has `left` of them.
    Shuffle {
        left: i64,
        picks: Box<[i64]>,
    },
    ExtractField(Box<[i64]>),
    InsertField(Box<[i64]>),
    FromFields,
}

/// What an instruction does. The inputs of the loops' three are the lower bound, the upper bound and the step.
#[derive(Clone, Debug)]
pub enum Kind<'ir> {
    /// Nothing is known of its outputs, and it may take any of its edges.
    Opaque,
    Int(i64),
    /// A constant that is no integer of at most 64 bits.
    Literal(Attr<'ir>),
    /// Its outputs are its inputs.
    Copy,
    /// Its op always gives this value, which is its input.
    Same(Value<'ir>),
    Binary(Arithmetic),
    Compare(IntPredicate),
    Select,
    /// Extends or truncates an integer of `from` bits.
    Resize {
        from: u8,
        signed: bool,
    },
    Affine(EvaluateOp, AffineMap<'ir>),
    InSet(IntegerSet<'ir>),
    Part(Box<PartOp>),
    /// Its op's folder tells, once an operand is constant.
    Fold,
    /// Its first input, which is known to stand in this relation to the second.
    Assume(IntPredicate),
    /// Takes its first edge if its input is true, and else its second.
    Branch,
    /// Takes the edge after that of each number if its input is that number, and else its first.
    Switch(Box<[i64]>),
    /// Takes its first edge if the loop runs at all, and else its second.
    Enter(Counting),
    /// Takes its first edge to run the loop again, and its second to leave it.
    Repeat(Counting),
    Counter(Counting),
    /// Takes the edge to each of these regions, or past them, if the op says that it may start there. The inputs are the
    /// op's operands.
    Entries(Op<'ir>, Box<[Option<Region<'ir>>]>),
}

/// How a loop compares its counter with its upper bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Below,
    BelowUnsigned,
    UpTo,
}

pub struct Instruction<'ir> {
    pub kind: Kind<'ir>,
    /// The op whose results are the outputs, or which a decided branch lets us simplify.
    pub op: Option<Op<'ir>>,
    /// The bits of its first output, or for a comparison or a branch of its inputs; 0 unless an integer of 1 to 64.
    pub width: u8,
    pub host: Host,
}

/// Names the block at whose start the constants for some code go: an index into [`Program::hosts`].
pub type Host = u32;

/// A block argument, or a result of an op with regions.
pub struct Joined<'ir> {
    pub value: Value<'ir>,
    pub name: flow::Value,
    pub host: Host,
}

/// An operand of which more may be known than of its value elsewhere.
pub struct GuardedUse<'ir> {
    pub op: Op<'ir>,
    pub index: usize,
    pub name: flow::Value,
    pub host: Host,
}

#[derive(Default)]
pub struct Program<'ir> {
    pub graph: Graph,
    pub instructions: Vec<Instruction<'ir>>,
    pub hosts: Vec<Block<'ir>>,
    pub joined: Vec<Joined<'ir>>,
    pub guarded_uses: Vec<GuardedUse<'ir>>,
    /// The entry blocks of the regions that have blocks which no branch leads to.
    pub with_stray_blocks: Vec<Block<'ir>>,
}

/// What the graph is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// With `libm`, the code will run on this process's math library.
    Constants {
        libm: bool,
        fast_math: bool,
    },
    Ranges,
}

impl<'ir> Program<'ir> {
    pub fn of(root: Op<'ir>, purpose: Purpose) -> Self {
        let mut program = Self::default();
        let start = program.graph.add_instruction(Graph::ENTRY, &[], 1, &[]);
        program.instructions.push(Instruction { kind: Kind::Opaque, op: None, width: 0, host: 0 });
        let mut reader = Reader {
            unknown: program.graph.output(start, 0),
            program,
            purpose,
            block: Graph::ENTRY,
            host: 0,
            names: FxHashMap::default(),
            renamed: Vec::new(),
            flows: Vec::new(),
            classes: FxHashMap::default(),
            widths: FxHashMap::default(),
            functions: Functions::default(),
        };
        reader.read_root(root);
        for (edge, source, target) in reader.flows {
            if let Some(phi) = reader.names.get(&target) {
                reader.program.graph.add_flow(edge, source, phi.value);
            }
        }
        reader.program
    }
}

#[derive(Clone, Copy)]
struct Name {
    value: flow::Value,
    is_assumed: bool,
}

type Names = SmallVec<[flow::Value; 4]>;

struct Reader<'ir> {
    program: Program<'ir>,
    purpose: Purpose,
    /// Stands for every value that has no name: loads, and uses ahead of their definitions in a graph region.
    unknown: flow::Value,
    block: flow::Block,
    host: Host,
    names: FxHashMap<Value<'ir>, Name>,
    /// What the assumptions in force have hidden.
    renamed: Vec<(Value<'ir>, Option<Name>)>,
    /// Flows into values that may have no name yet.
    flows: Vec<(flow::Edge, flow::Value, Value<'ir>)>,
    /// By the address of the op's name, which MLIR interns.
    classes: FxHashMap<*const u8, Class>,
    widths: FxHashMap<Type<'ir>, u8>,
    functions: Functions<'ir>,
}

/// The bits of an integer type that has 1 to 64 of them, and else 0.
pub fn width_of(ty: Type<'_>) -> u8 {
    ty.bits().filter(|&bits| bits <= 64 && ty.is_int()).unwrap_or(0) as u8
}

impl<'ir> Reader<'ir> {
    fn class(&mut self, op: Op<'ir>) -> Class {
        let name = op.name();
        *self.classes.entry(name.as_ptr()).or_insert_with(|| Class::of(name))
    }

    fn width(&mut self, value: Value<'ir>) -> u8 {
        let ty = value.ty();
        *self.widths.entry(ty).or_insert_with(|| width_of(ty))
    }

    fn name(&self, value: Value<'ir>) -> flow::Value {
        self.names.get(&value).map_or(self.unknown, |name| name.value)
    }

    fn define(&mut self, value: Value<'ir>, name: flow::Value) {
        self.names.insert(value, Name { value: name, is_assumed: false });
    }

    fn define_joined(&mut self, value: Value<'ir>, name: flow::Value) {
        self.define(value, name);
        self.program.joined.push(Joined { value, name, host: self.host });
    }

    fn define_phis(&mut self, values: impl Iterator<Item = Value<'ir>>) {
        for value in values {
            let phi = self.program.graph.add_phi();
            self.define_joined(value, phi);
        }
    }

    fn operand(&mut self, op: Op<'ir>, index: usize) -> flow::Value {
        let Some(&Name { value, is_assumed }) = self.names.get(&op.operand(index)) else { return self.unknown };
        if is_assumed {
            self.program.guarded_uses.push(GuardedUse { op, index, name: value, host: self.host });
        }
        value
    }

    fn operands(&mut self, op: Op<'ir>) -> Names {
        (0..op.operand_count()).map(|index| self.operand(op, index)).collect()
    }

    fn add(
        &mut self,
        kind: Kind<'ir>,
        op: Option<Op<'ir>>,
        width: u8,
        inputs: &[flow::Value],
        outputs: usize,
        successors: &[flow::Block],
    ) -> flow::Instruction {
        self.program.instructions.push(Instruction { kind, op, width, host: self.host });
        self.program.graph.add_instruction(self.block, inputs, outputs, successors)
    }

    /// Adds a value that the IR does not spell out.
    fn helper(&mut self, kind: Kind<'ir>, width: u8, inputs: &[flow::Value]) -> flow::Value {
        let at = self.add(kind, None, width, inputs, 1, &[]);
        self.program.graph.output(at, 0)
    }

    fn jump(&mut self, to: flow::Block) -> flow::Edge {
        let at = self.add(Kind::Opaque, None, 0, &[], 0, &[to]);
        self.program.graph.edge(at, 0)
    }

    /// Has `edge` bring `sources` to `targets`, and unknown values to any further targets.
    fn pass(&mut self, edge: flow::Edge, sources: &[flow::Value], targets: impl Iterator<Item = Value<'ir>>) {
        let sources = sources.iter().copied().chain(std::iter::repeat(self.unknown));
        self.flows.extend(sources.zip(targets).map(|(source, target)| (edge, source, target)));
    }
}
