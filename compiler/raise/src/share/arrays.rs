//! Gives each array that the loop writes a role, and each read a way to be kept apart from the writes.
//!
//! Two things here must be right: which reads need no test, and that bins are only added to. The rest only guesses
//! whether the runtime's test will pass, so that a loop which is sure to fail is left to the loops inside it.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::{self, MOST_ARRAYS, Role};

use super::body::Body;
use super::nodes::{Knowledge, NodeId};
use super::pipeline::{self, COLUMNS};
use super::survey::{Access, SHARED, Survey};
use super::values::{bits, truncates_a_float};
use crate::flow::LoopId;
use crate::ir::{Opcode, Scalar, Value};
use crate::names;
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Kind, Refusal};

/// The most arrays that the address of one read is tested against, as it is made.
const MOST_FENCES: usize = 6;
/// Up to this many iterations apart, two subscripts are taken for neighbours rather than for different rows.
const NEIGHBOURHOOD: i128 = 4;

pub struct Array {
    pub kind: plan::Array,
    pub root: NodeId,
    /// Its reads and writes, as indexes into the survey's.
    pub accesses: Vec<usize>,
    /// For bins: whether nothing bounds their subscripts.
    pub is_open: bool,
    /// For a private array: whether only a callee could write it.
    pub is_undecided: bool,
}

/// How an access is known to be harmless.
#[derive(Clone, PartialEq)]
pub enum Safety {
    /// It reads what the loop cannot write.
    Apart,
    /// The runtime tests its footprint before the loop.
    Planned,
    /// The body tests its address against the windows of these arrays.
    Fenced(Vec<usize>),
}

pub struct Arrays {
    pub written: Vec<Array>,
    /// For each access.
    pub safety: Vec<Safety>,
    /// Whether the runtime must test the iterations one by one.
    pub is_by_rows: bool,
    /// Whether the iterations wait for each other; see `pipeline`.
    pub is_pipeline: bool,
}

struct Judge<'a, 'b> {
    survey: &'a mut Survey<'b>,
    body: &'a Body,
}

fn may_alias(first: &Access, second: &Access) -> bool {
    let are_distinct =
        first.root != second.root && first.root.is_identified_object() && second.root.is_identified_object();
    !are_distinct && first.touch.instruction.types_may_alias(second.touch.instruction)
}

/// For a store that adds an integer to what was there: the load, and the addition.
pub fn increment(store: Value) -> Option<[Value; 2]> {
    let sum = store.has(Opcode::LLVMStore).then(|| store.operand(0))?;
    let is_only_user = |value: Value, user: Value| value.users().eq([user]) && value.block() == user.block();
    let sides = if sum.has(Opcode::LLVMAdd) { 2 } else { sum.has(Opcode::LLVMSub).into() };
    let load =
        sum.operands().take(sides).find(|load| load.has(Opcode::LLVMLoad) && load.operand(0) == store.operand(1))?;
    let Some(Scalar::Int(bits @ 8..)) = sum.scalar() else { return None };
    let between = load.block()?.instructions().skip_while(|&each| each != load).take_while(|&each| each != store);
    let is_whole = !{ between }.any(|each| each.has(Opcode::LLVMStore));
    (is_whole && is_only_user(load, sum) && is_only_user(sum, store) && store.alignment() >= bits / 8)
        .then_some([load, sum])
}

impl Arrays {
    /// Adds to the survey's obstacles. `is_promised` if the source says that the iterations are independent.
    pub fn of(survey: &mut Survey<'_>, body: &Body, is_promised: bool) -> Self {
        let mut by_root: FxHashMap<NodeId, Vec<usize>> = FxHashMap::default();
        let mut roots = Vec::new();
        for index in 0..survey.accesses.len() {
            let Access { root, touch, .. } = survey.accesses[index];
            let root = survey.node(root);
            by_root.entry(root).or_default().push(index);
            roots.extend((touch.is_write && !roots.contains(&root)).then_some(root));
        }
        let mut judge = Judge { survey, body };
        let mut arrays = Self { written: Vec::new(), safety: Vec::new(), is_by_rows: false, is_pipeline: false };
        if roots.len() > MOST_ARRAYS {
            judge.survey.obstacles.push(Refusal::of_loop(judge.survey.flow[SHARED].place, "writes too many arrays"));
            return arrays;
        }
        for root in roots {
            let array = judge.array(root, by_root[&root].clone(), &mut arrays.is_by_rows);
            arrays.written.push(array);
        }
        let mut passed: Vec<(NodeId, Vec<usize>)> = by_root.into_iter().collect();
        passed.retain(|(root, _)| arrays.written.iter().all(|array| array.root != *root));
        passed.sort();
        let passed = passed.into_iter().filter_map(|(root, accesses)| judge.passed_array(root, accesses));
        arrays.written.extend(passed.take(MOST_ARRAYS - arrays.written.len()));
        arrays.safety =
            (0..judge.survey.accesses.len()).map(|index| judge.safety(index, &arrays, is_promised)).collect();
        let obstacles = &judge.survey.obstacles;
        if !obstacles.is_empty() && obstacles.iter().all(|each| each.kind == Kind::Neighbours) {
            // If the inner loop's iterations were independent, it would do better by itself.
            let mut shared = arrays.written.iter().filter(|array| array.kind.role == Role::Shared);
            arrays.is_pipeline = pipeline::has_the_form(judge.survey, &arrays)
                && shared.any(|array| judge.neighbours(&array.accesses, COLUMNS).is_some());
            judge.survey.obstacles.retain(|_| !arrays.is_pipeline);
        }
        arrays
    }

    pub fn array_of(&self, access: usize) -> Option<usize> {
        self.written.iter().position(|array| array.accesses.binary_search(&access).is_ok())
    }

    pub fn role_of(&self, access: usize) -> Option<Role> {
        self.array_of(access).map(|array| self.written[array].kind.role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.written.iter().any(|array| array.kind.role == role)
    }

    pub fn may_stop(&self) -> bool {
        self.written.iter().any(|array| array.is_open)
            || self.safety.iter().any(|safety| matches!(safety, Safety::Fenced(_)))
    }

    /// The loads of integers and pointers from arrays that threads have copies of.
    pub fn private_loads(&self, survey: &Survey<'_>) -> FxHashSet<Value> {
        let private =
            self.written.iter().filter(|array| array.kind.role == Role::Private).flat_map(|array| &array.accesses);
        let instructions = private.map(|&index| survey.accesses[index].touch.instruction);
        instructions.filter(|&each| may_steer(each)).collect()
    }
}

/// Whether it is a load that an address or a bound may come from.
fn may_steer(load: Value) -> bool {
    load.has(Opcode::LLVMLoad) && (bits(load).is_some() || load.users().any(truncates_a_float))
}

impl Judge<'_, '_> {
    fn refusal(&self, access: &Access, reason: &str) -> Refusal {
        let name = names::array(self.body.source(access.root), access.touch.instruction);
        let subject = format!("{name} {}", if access.touch.is_write { "written" } else { "read" });
        Refusal::named(&subject, access.touch.instruction.place(), reason)
    }

    fn object(&mut self, access: &Access, reason: &str) {
        self.survey.obstacles.push(self.refusal(access, reason));
    }

    fn knowledge(&self, access: &Access) -> Knowledge {
        self.survey.nodes[access.address].knowledge.max(self.survey.nodes[access.bytes].knowledge)
    }

    fn moves(&self, access: &Access) -> bool {
        self.survey.nodes[access.address].depths & 1 == 1
    }

    fn stride(&mut self, access: &Access) -> Polynomial {
        self.survey.nodes.stride(access.address, SHARED)
    }

    fn is_fixed(&self, root: NodeId) -> bool {
        self.survey.nodes[root].depths == 0 && self.survey.nodes[root].knowledge == Knowledge::Regular
    }

    /// For an array that the loop itself does not write. `None` if a callee is unlikely to.
    fn passed_array(&self, root: NodeId, accesses: Vec<usize>) -> Option<Array> {
        let all = || accesses.iter().map(|&index| &self.survey.accesses[index]);
        let mut arguments = all().filter(|each| each.is_argument() && !each.root.is_read_only_global()).peekable();
        arguments.peek()?;
        let is_shared = arguments.any(|each| self.moves(each));
        let suits_a_copy = |each: &Access| {
            !self.moves(each) && self.knowledge(each) <= Knowledge::Bounded && !may_steer(each.touch.instruction)
        };
        let is_undecided = self.is_fixed(root) && all().all(suits_a_copy);
        let kind = plan::Array { role: if is_shared { Role::Shared } else { Role::Private }, width: 0 };
        (is_shared || is_undecided).then_some(Array { kind, root, accesses, is_open: false, is_undecided })
    }

    fn array(&mut self, root: NodeId, accesses: Vec<usize>, is_by_rows: &mut bool) -> Array {
        let mut all: Vec<Access> = accesses.iter().map(|&index| self.survey.accesses[index]).collect();
        let first_argument = all.iter().position(Access::is_argument);
        all.retain(|access| !access.is_argument());
        let (writes, reads): (Vec<Access>, Vec<Access>) = all.iter().partition(|access| access.touch.is_write);
        let mut array = Array { kind: plan::Array::default(), root, accesses, is_open: false, is_undecided: false };
        let is_fixed = self.is_fixed(root);
        let is_linear = writes.iter().all(|write| self.stride(write) != Polynomial::default());
        let loads: Option<Vec<Value>> =
            writes.iter().map(|write| Some(increment(write.touch.instruction)?[0])).collect();
        let is_counted = loads.is_some_and(|loads| reads.iter().all(|read| loads.contains(&read.touch.instruction)));
        let width =
            self.survey.nodes.number(writes[0].bytes).filter(|_| all.iter().all(|each| each.bytes == writes[0].bytes));
        if let Some(width) = width.filter(|_| is_fixed && is_counted && !is_linear && first_argument.is_none()) {
            array.kind = plan::Array { role: Role::Bins, width: width as u8 };
            array.is_open = all.iter().any(|each| self.knowledge(each) > Knowledge::Bounded);
        } else if is_fixed && !writes.iter().any(|write| self.moves(write)) {
            array.kind.role = Role::Private;
            let is_read_first = |read: &&Access| writes.iter().any(|write| may_alias(read, write));
            let before_calls = all.iter().take(first_argument.unwrap_or(all.len()));
            if let Some(read) = before_calls.take_while(|each| !each.touch.is_write).find(is_read_first) {
                let refusal = self.refusal(read, "holds what the iteration before wrote");
                self.survey.obstacles.push(refusal.of_kind(Kind::Recurrence));
            } else if let Some(access) = all.iter().find(|each| self.knowledge(each) > Knowledge::Bounded) {
                self.object(access, "has a subscript from data, so threads cannot each have a copy");
            } else if let Some(read) = reads
                .iter()
                .find(|read| self.moves(read) && self.knowledge(read) == Knowledge::Regular && is_read_first(read))
            {
                self.object(read, "may be an element that each iteration writes");
            }
        } else if let Some(write) = writes.iter().find(|write| !self.moves(write)) {
            self.object(write, "is the same element in each iteration");
        } else if let Some(write) = writes.iter().find(|write| {
            self.knowledge(write) == Knowledge::Unknown || self.knowledge(write) == Knowledge::Bounded && !is_linear
        }) {
            self.object(write, "has a subscript from data, so two iterations may write one element");
        } else {
            *is_by_rows |= !is_linear || writes.iter().any(|write| self.knowledge(write) == Knowledge::Tabled);
            if let Some([write, other]) = self.neighbours(&array.accesses, SHARED) {
                let verb = if other.touch.is_write { "written" } else { "read" };
                let reason = format!("is {verb}{} in another iteration", names::at(other.touch.instruction.place()));
                self.survey.obstacles.push(self.refusal(&write, &reason).of_kind(Kind::Neighbours));
            }
        }
        array
    }

    /// A write among `accesses`, and one that seems to touch its element in another iteration of `the_loop`.
    fn neighbours(&mut self, accesses: &[usize], the_loop: LoopId) -> Option<[Access; 2]> {
        let mut seen = FxHashSet::default();
        let all = accesses.iter().map(|&index| self.survey.accesses[index]).filter(|each| !each.is_argument());
        let distinct: Vec<Access> =
            all.filter(|each| seen.insert((each.address, each.touch.is_write))).take(200).collect();
        let writes = distinct.iter().filter(|each| each.touch.is_write).take(16);
        let mut pairs = writes.flat_map(|&write| distinct.iter().map(move |&other| [write, other]));
        pairs.find(|[write, other]| self.seem_to_meet(write, other, the_loop))
    }

    fn seem_to_meet(&mut self, write: &Access, other: &Access, the_loop: LoopId) -> bool {
        let [stride, others] = [write, other].map(|each| self.survey.nodes.stride(each.address, the_loop));
        let Some((atoms, step)) = stride.terms().max_by_key(|(atoms, _)| atoms.len()) else { return false };
        if self.knowledge(other) > Knowledge::Bounded {
            return false;
        } else if stride != others {
            // A fixed row beside those that are written, as in an elimination, is fine. A sweep over them is not.
            let polynomial = self.survey.nodes.polynomial(other.address);
            let sweeps = polynomial.terms().any(|(own, each)| {
                let rest: Vec<Atom> = own.iter().copied().filter(|atom| !matches!(atom, Atom::Counter(_))).collect();
                rest.len() < own.len() && rest == *atoms && each.abs() == step.abs()
            });
            return (sweeps || others.coefficient(atoms) != 0) && may_alias(write, other);
        }
        let distance = self.survey.nodes.polynomial(other.address) - &self.survey.nodes.polynomial(write.address);
        let apart = distance.coefficient(atoms).abs();
        let overlaps_itself =
            self.survey.flow.loops_around(write.touch.instruction.block().expect("it is placed")).any(|inner| {
                inner > the_loop
                    && self.survey.loops.contains_key(&inner)
                    && self.survey.nodes.stride(write.address, inner) == stride
            });
        overlaps_itself
            || (9 * step.abs() / 10..=NEIGHBOURHOOD * step.abs()).contains(&apart)
                && apart > 0
                && may_alias(write, other)
    }

    fn safety(&mut self, index: usize, arrays: &Arrays, is_promised: bool) -> Safety {
        let access = self.survey.accesses[index];
        let own = arrays.array_of(index);
        if access.touch.is_write
            || access.is_argument()
            || own.is_some_and(|own| arrays.written[own].kind.role != Role::Shared)
        {
            return Safety::Planned;
        } else if own.is_none() && (access.root.is_read_only_global() || self.survey.is_unaliased(access.root)) {
            return Safety::Apart;
        }
        // An address that data picks among several arrays is bounded only by the whole stretch between them.
        let is_picked =
            access.root.opcode().is_some_and(|opcode| matches!(opcode, Opcode::LLVMPHI | Opcode::LLVMSelect)) && {
                let root = self.survey.node(access.root);
                self.survey.nodes[root].depths != 0
            };
        let knowledge = if is_picked { Knowledge::Unknown } else { self.knowledge(&access) };
        let writes = |array: &Array| {
            array
                .accesses
                .iter()
                .map(|&index| self.survey.accesses[index])
                .filter(|each| each.touch.is_write)
                .collect::<Vec<_>>()
        };
        let is_near = |(_, array): &(usize, &Array)| writes(array).iter().any(|write| may_alias(&access, write));
        if knowledge == Knowledge::Regular {
            return Safety::Planned;
        } else if !self.survey.calls.is_empty() {
            // A callee may write anything, of any type.
            if knowledge == Knowledge::Unknown {
                self.object(&access, "has a subscript from data, and a function of another file may write it");
            }
            return Safety::Planned;
        }
        let near: Vec<usize> = arrays.written.iter().enumerate().filter(is_near).map(|(index, _)| index).collect();
        let is_own_near = own.is_some_and(|own| near.contains(&own));
        if near.is_empty() {
            Safety::Apart
        } else if knowledge == Knowledge::Bounded || knowledge == Knowledge::Tabled && arrays.is_by_rows {
            Safety::Planned
        } else if is_promised
            && !is_own_near
            && near.iter().all(|&array| arrays.written[array].kind.role == Role::Shared)
        {
            Safety::Apart
        } else {
            if is_own_near {
                self.object(&access, "has a subscript from data, and may be an element that another iteration writes");
            } else if arrays.is_by_rows || near.len() > MOST_FENCES {
                self.object(
                    &access,
                    "has a subscript from data, and may overlap what is written; 'restrict' would say that it does not",
                );
            }
            Safety::Fenced(near)
        }
    }
}
