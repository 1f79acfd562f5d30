//! How much work a loop has, as far as that is known before it runs, and whether tiles would gain more than threads.

use rustc_hash::FxHashMap;
use skewer_share::plan::{Code, LEAST_WORK, Role};

use super::arrays::Arrays;
use super::body::Body;
use super::nodes::{Key, Knowledge, NodeId};
use super::survey::{Access, Event, SHARED, Survey};
use crate::flow::LoopId;
use crate::ir::cursor::Cursor;
use crate::ir::{IntPredicate, Opcode, Scalar, Value};
use crate::polynomial::Polynomial;

/// Each count and each product is cut off here, so none overflows.
const CEILING: i64 = 1 << 30;
/// The iterations assumed of an inner loop whose count comes from data.
const USUAL_COUNT: i64 = 32;
/// How many accesses of one loop are compared with each other.
const MOST_COMPARED: usize = 32;
/// A loop of fewer iterations is one that the host unrolls.
pub const SHORT_LOOP: i64 = 16;

/// A number that the loop's own function can compute cheaply, and without a trap.
#[derive(Clone)]
pub enum Formula {
    Number(i64),
    Value(Value),
    /// What this load, of the body, reads at that address.
    Load(Value, Box<Formula>),
    Binary(Opcode, Box<[Formula; 2]>),
    /// Between zero and a ceiling.
    Clamped(Box<Formula>, i64),
}

impl Formula {
    fn binary(opcode: Opcode, left: Self, right: Self) -> Self {
        match (opcode, &left, &right) {
            (Opcode::LLVMAdd, Self::Number(a), Self::Number(b)) => Self::Number(a.wrapping_add(*b)),
            (Opcode::LLVMSub, Self::Number(a), Self::Number(b)) => Self::Number(a.wrapping_sub(*b)),
            (Opcode::LLVMMul, Self::Number(a), Self::Number(b)) => Self::Number(a.wrapping_mul(*b)),
            (Opcode::LLVMSDiv, Self::Number(a), Self::Number(b @ 1..)) => Self::Number(a / b),
            _ => Self::Binary(opcode, Box::new([left, right])),
        }
    }

    fn clamped(self, ceiling: i64) -> Self {
        if let Self::Number(number) = self {
            Self::Number(number.clamp(0, ceiling))
        } else {
            Self::Clamped(self.into(), ceiling)
        }
    }

    /// For a count or a work.
    pub fn most(&self) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Clamped(inner, ceiling) => inner.most().min(*ceiling),
            Self::Binary(Opcode::LLVMMul, parts) if parts.iter().all(Self::is_natural) => {
                parts[0].most().saturating_mul(parts[1].most())
            }
            Self::Binary(Opcode::LLVMAdd, parts) if parts.iter().all(Self::is_natural) => {
                parts[0].most().saturating_add(parts[1].most())
            }
            _ => i64::MAX,
        }
    }

    fn is_natural(&self) -> bool {
        match self {
            Self::Number(number) => *number >= 0,
            Self::Binary(Opcode::LLVMMul | Opcode::LLVMAdd, parts) => parts.iter().all(Self::is_natural),
            other => matches!(other, Self::Clamped(..)),
        }
    }

    pub fn write(&self, cursor: &Cursor) -> Value {
        match self {
            Self::Number(number) => cursor.word(*number),
            Self::Value(value) => cursor.to_word(cursor.freeze(*value)),
            Self::Load(load, address) => {
                let address = address.write_pointer(cursor);
                cursor.to_word(cursor.freeze(cursor.plain_load(*load, address)))
            }
            Self::Binary(opcode, parts) => cursor.binary(*opcode, parts[0].write(cursor), parts[1].write(cursor)),
            Self::Clamped(inner, ceiling) => {
                let (value, zero, ceiling) = (inner.write(cursor), cursor.word(0), cursor.word(*ceiling));
                let natural = cursor.select(cursor.compare(IntPredicate::LLVMIntSGT, value, zero), value, zero);
                cursor.select(cursor.compare(IntPredicate::LLVMIntSLT, natural, ceiling), natural, ceiling)
            }
        }
    }

    fn write_pointer(&self, cursor: &Cursor) -> Value {
        match self {
            Self::Value(value) => *value,
            Self::Binary(_, parts) => cursor.displace(parts[0].write_pointer(cursor), parts[1].write(cursor)),
            _ => unreachable!("only a pointer and an offset are loaded from"),
        }
    }
}

pub struct Estimate {
    /// Errs on the high side.
    pub work: Formula,
    pub count: Formula,
    /// Whether it has inner loops that are not short, or calls that may.
    pub is_nest: bool,
    /// The most long loops around an access that one of them repeats. Zero if there is no such access.
    pub reuse_depth: usize,
    /// The same without the shared loop.
    pub inner_reuse_depth: usize,
    /// Whether an inner loop takes longer strides than one around it.
    pub is_transposed: bool,
    /// Whether each iteration of an inner loop waits for the one before, so that vectors would pay across an outer one.
    pub has_recurrence: bool,
    /// The most work that may go with one term of an ordered sum.
    pub work_for_a_term: i64,
}

struct Estimator<'a, 'b> {
    survey: &'a mut Survey<'b>,
    body: &'a Body,
    counts: FxHashMap<LoopId, Formula>,
    budget: usize,
}

impl Estimate {
    pub fn of(survey: &mut Survey<'_>, arrays: &Arrays, body: &Body) -> Self {
        let mut estimator = Estimator { survey, body, counts: FxHashMap::default(), budget: 0 };
        let mut ids: Vec<LoopId> = estimator.survey.loops.keys().copied().collect();
        ids.sort();
        for &id in &ids {
            let count = estimator.count(id);
            estimator.counts.insert(id, count);
        }
        let terms = estimator.survey.events.iter().filter(|(_, event)| matches!(event, Event::Term));
        let work_for_a_term =
            terms.map(|(site, _)| estimator.work_of_an_iteration(site.scope).most()).min().unwrap_or(i64::MAX);
        let is_long = |id: &LoopId| estimator.counts[id].most() >= SHORT_LOOP;
        let (mut reuse_depth, mut inner_reuse_depth, mut is_transposed) = (0, 0, false);
        let survey = &mut *estimator.survey;
        for index in (0..survey.accesses.len()).filter(|&index| arrays.role_of(index) != Some(Role::Private)) {
            let access = survey.accesses[index];
            let around: Vec<LoopId> =
                survey.flow.loops_around(survey.flow[access.site.scope].header).filter(is_long).collect();
            let node = survey.nodes[access.address];
            let changes = around.iter().filter(|&&id| node.depths >> survey.depth(id) & 1 == 1).count();
            if node.knowledge != Knowledge::Regular || changes == 0 || access.is_argument() {
                continue;
            } else if changes < around.len() {
                reuse_depth = reuse_depth.max(around.len());
            }
            let inner = around.iter().filter(|&&id| id != SHARED).count();
            if (1..inner).contains(&(changes - usize::from(node.depths & 1 == 1 && around.contains(&SHARED)))) {
                inner_reuse_depth = inner_reuse_depth.max(inner);
            }
            let length = |stride: Polynomial| stride.terms().map(|(atoms, each)| (atoms.len(), each.abs())).max();
            let strides: Vec<_> =
                around.iter().filter_map(|&id| length(survey.nodes.stride(access.address, id))).collect();
            is_transposed |= strides.iter().any(|stride| *stride < strides[0]);
        }
        // No order of loops frees an ordered sum.
        let has_recurrence = work_for_a_term == i64::MAX
            && ids[1..].iter().filter(|id| is_long(id)).any(|&id| is_recurrence(survey, id));
        let is_nest = ids[1..].iter().any(is_long) || !survey.calls.is_empty();
        Self {
            work: estimator.work(SHARED),
            count: estimator.counts[&SHARED].clone(),
            is_nest,
            reuse_depth,
            inner_reuse_depth,
            is_transposed,
            has_recurrence,
            work_for_a_term,
        }
    }

    pub fn is_too_small(&self) -> bool {
        self.work.most() < LEAST_WORK as i64
    }
}

/// Whether loop `id` carries a float, or reads the element that it wrote last.
fn is_recurrence(survey: &mut Survey<'_>, id: LoopId) -> bool {
    let own = survey.accesses.iter().filter(|access| access.site.scope == id).take(MOST_COMPARED);
    let (writes, reads): (Vec<Access>, Vec<Access>) = own.partition(|access| access.touch.is_write);
    let carries_a_float =
        survey.flow[id].header.phis().any(|phi| matches!(phi.scalar(), Some(Scalar::F32 | Scalar::F64)));
    carries_a_float
        || writes.iter().any(|write| {
            let before = survey.nodes.polynomial(write.address) - &survey.nodes.stride(write.address, id);
            reads.iter().any(|read| survey.nodes.polynomial(read.address) == before)
        })
}

impl Estimator<'_, '_> {
    fn work_of_an_iteration(&self, id: LoopId) -> Formula {
        let (mut own, mut inner) = (0, Formula::Number(0));
        for (_, event) in self.survey.events.iter().filter(|(site, _)| site.scope == id) {
            match *event {
                Event::Work(units) => own += units as i64,
                Event::Call(_) => own += CEILING,
                Event::Loop(id) => inner = Formula::binary(Opcode::LLVMAdd, inner, self.work(id)),
                _ => {}
            }
        }
        Formula::binary(Opcode::LLVMAdd, inner, Formula::Number(own)).clamped(CEILING)
    }

    fn work(&self, id: LoopId) -> Formula {
        Formula::binary(Opcode::LLVMMul, self.counts[&id].clone(), self.work_of_an_iteration(id)).clamped(CEILING)
    }

    fn count(&mut self, id: LoopId) -> Formula {
        let count = self.survey.loops[&id].count;
        self.budget = 24;
        let ceiling = self.room(id);
        let is_from_data = self.survey.nodes[count].knowledge != Knowledge::Regular;
        let formula = self.formula(count, id == SHARED);
        formula.unwrap_or(Formula::Number(if is_from_data { USUAL_COUNT } else { CEILING })).clamped(ceiling)
    }

    /// How many iterations fit in the smallest variable that the loop sweeps.
    fn room(&mut self, id: LoopId) -> i64 {
        let mut room = CEILING;
        for index in 0..self.survey.accesses.len() {
            let access = self.survey.accesses[index];
            let is_inside = self.survey.flow[id].blocks.contains(&self.survey.flow[access.site.scope].header);
            let Some(bytes) = is_inside.then(|| self.body.source(access.root).object_bytes()).flatten() else {
                continue;
            };
            if let Some(stride) =
                self.survey.nodes.stride(access.address, id).as_constant().filter(|&stride| stride != 0)
            {
                room = room.min((i128::from(bytes) / stride.abs() + 1).min(CEILING.into()) as i64);
            }
        }
        room
    }

    /// With `is_sure`, the loop is sure to make the loads in `id` at once.
    fn formula(&mut self, id: NodeId, is_sure: bool) -> Option<Formula> {
        self.budget = self.budget.checked_sub(1)?;
        let operation = self.survey.nodes[id].operation;
        let [a, b, c] = operation.operands;
        let opcode = match operation.code {
            Code::Constant => return Some(Formula::Number(operation.number)),
            Code::Key => {
                return Some(match self.survey.nodes.keys[operation.number as usize] {
                    Key::Value(value) => {
                        let source = self.body.source(value);
                        source.integer().map_or(Formula::Value(source), |number| Formula::Number(number as i64))
                    }
                    Key::Loaded(load) => Formula::Load(load, Formula::Value(load.operand(0)).into()),
                });
            }
            Code::Truncate | Code::Unsigned => return self.formula(a?, is_sure),
            Code::Load => return self.load(id, a?, is_sure),
            Code::Count => {
                let (start, limit, growth) =
                    (self.formula(a?, is_sure)?, self.formula(b?, is_sure)?, self.survey.nodes.number(c?)?);
                let distance = if growth > 0 {
                    Formula::binary(Opcode::LLVMSub, limit, start)
                } else {
                    Formula::binary(Opcode::LLVMSub, start, limit)
                };
                let steps = Formula::binary(
                    Opcode::LLVMSDiv,
                    distance,
                    Formula::Number(growth.checked_abs().filter(|&size| size > 0)?),
                );
                let is_inclusive = [skewer_share::plan::Test::AtMost, skewer_share::plan::Test::AtLeast]
                    .iter()
                    .any(|&test| test as u16 == operation.tag);
                return Some(Formula::binary(Opcode::LLVMAdd, steps, Formula::Number(is_inclusive.into())));
            }
            Code::Add => Opcode::LLVMAdd,
            Code::Subtract => Opcode::LLVMSub,
            Code::Multiply => Opcode::LLVMMul,
            Code::Divide if self.survey.nodes.number(b?)? > 0 => Opcode::LLVMSDiv,
            Code::ShiftRight if (0..64).contains(&self.survey.nodes.number(b?)?) => Opcode::LLVMAShr,
            _ => return None,
        };
        Some(Formula::binary(opcode, self.formula(a?, is_sure)?, self.formula(b?, is_sure)?))
    }

    /// A load at a fixed offset from a value, if it is inside a variable or the loop's header starts with it.
    fn load(&mut self, id: NodeId, address: NodeId, is_sure: bool) -> Option<Formula> {
        let (base, offset) = self.survey.nodes.split(address);
        let Formula::Value(pointer) = self.formula(base, false)? else { return None };
        let is_this = |access: &&Access| self.survey.values.get(&access.touch.instruction) == Some(&id);
        let load = self.survey.accesses.iter().find(is_this)?.touch.instruction;
        let is_inside = pointer.readable_bytes().is_some_and(|bytes| {
            offset >= 0 && offset as u64 + load.scalar().map_or(8, |it| it.bytes() as u64) <= bytes
        });
        let is_first = is_sure && load.block() == Some(self.survey.flow[SHARED].header);
        let address = Formula::Binary(Opcode::LLVMAdd, Box::new([Formula::Value(pointer), Formula::Number(offset)]));
        (pointer.scalar() == Some(Scalar::Pointer) && (is_inside || is_first))
            .then(|| Formula::Load(load, address.into()))
    }
}
