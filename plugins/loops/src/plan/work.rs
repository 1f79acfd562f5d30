//! The arithmetic of one iteration, sorted by the loops that it varies with.

use rustc_hash::FxHashMap;
use skewer_framework::{FastMath, Op, Value};
use skewer_poly as poly;
use skewer_upstream::arith::{self, FloatOp, IntOp};
use skewer_upstream::{math, scf};

use super::Settings;
use super::axis::function_changes;
use super::profile::{Mask, Movement, bit};
use crate::affine_map;
use crate::linear::Linear;
use crate::model::Statement;

/// The cycles for which a division or a square root keeps its unit, and until its result is there.
const DIVISION_CYCLES: f64 = 5.0;
const DIVISION_LATENCY: f64 = 13.0;
/// The cycles of a call of a math function, and the instructions of an inline approximation.
const CALL_CYCLES: f64 = 25.0;
const APPROXIMATION: f64 = 20.0;
/// What a loop that the model cannot count is taken to run.
const UNCOUNTED_ITERATIONS: f64 = 16.0;
/// How often a condition on data is taken to hold. Underrating the work only makes the planner more careful.
const CONDITION_HOLDS: f64 = 0.25;

#[derive(Clone, Copy, Default)]
pub struct Operations {
    /// Instructions for the vector units.
    pub simple: f64,
    /// Cycles of the divider.
    pub dividing: f64,
    /// Cycles that each lane takes by itself.
    pub per_lane: f64,
}

#[derive(Default)]
pub struct Work {
    pub by_variation: Vec<(Mask, Operations)>,
    /// The cycles from loading a value that an earlier iteration stored to storing the next.
    pub latency: f64,
    /// How many loops the statements stood in, which they may keep apart.
    pub bodies: usize,
}

impl Work {
    pub fn of(statements: &[&Statement<'_>], movements: &[Option<Movement>], settings: &Settings) -> Self {
        let mut bodies: Vec<&[i64]> = statements.iter().map(|it| &it.position[..it.depth()]).collect();
        bodies.dedup();
        let mut work = Self { bodies: bodies.len(), ..Self::default() };
        for statement in statements {
            work.add(statement, movements, settings);
        }
        work
    }

    fn add<'ir>(&mut self, statement: &Statement<'ir>, movements: &[Option<Movement>], settings: &Settings) {
        let moves = |functions: &[Linear]| {
            let is_moved = |movement: &Movement| {
                function_changes(functions, &movement.direction).is_none_or(|it| it.iter().any(|&change| change != 0))
            };
            let places = movements.iter().enumerate().filter(|(_, it)| it.as_ref().is_some_and(is_moved));
            places.fold(0, |all, (place, _)| all | bit(place))
        };
        let writes = || statement.accesses.iter().filter(|access| access.writes);
        let is_update = |read| writes().any(|write| write.is_same_element(read));
        let has_update = statement.accesses.iter().any(|access| !access.writes && is_update(access));
        let (mut varies, mut ready): (FxHashMap<Value, Mask>, FxHashMap<Value, f64>) = Default::default();
        statement.body.walk(&mut |op| {
            let mut mask = op.operands().filter_map(|it| varies.get(&it)).fold(0, |all, one| all | one);
            let mut start = op.operands().filter_map(|it| ready.get(&it).copied()).reduce(f64::max);
            let (mut operations, latency) = price(op, settings);
            if let Some(access) = statement.access(op) {
                operations = Operations::default();
                mask |= access.subscripts.affine().map_or(0, moves);
                if access.writes {
                    self.latency = self.latency.max(start.unwrap_or(1.0));
                } else if if has_update { is_update(access) } else { statement.writes_to(access.array) } {
                    start = Some(0.0);
                }
            } else if let Some(apply) = op.cast::<poly::Apply>() {
                mask = moves(&affine_map::read_all(apply.function).unwrap_or_default());
            }
            let mut weight = 1.0;
            for outer in op.ancestors().take_while(|outer| !outer.is::<poly::Statement>()) {
                weight *= if outer.is::<scf::If>() { CONDITION_HOLDS } else { UNCOUNTED_ITERATIONS };
                mask = Mask::MAX;
            }
            mask |= if op.regions().len() > 0 { Mask::MAX } else { 0 };
            varies.extend(op.results().map(|result| (result, mask)));
            ready.extend(op.results().filter_map(|result| Some((result, start? + latency))));
            self.count(mask, operations, weight);
        });
    }

    fn count(&mut self, mask: Mask, operations: Operations, weight: f64) {
        let at = self.by_variation.iter().position(|(own, _)| *own == mask).unwrap_or(self.by_variation.len());
        if at == self.by_variation.len() {
            self.by_variation.push((mask, Operations::default()));
        }
        let total = &mut self.by_variation[at].1;
        total.simple += operations.simple * weight;
        total.dividing += operations.dividing * weight;
        total.per_lane += operations.per_lane * weight;
    }

    /// How many instructions vary with all of `mask`, so that neither hoisting nor packing can spare them.
    pub fn joint(&self, mask: Mask) -> f64 {
        self.by_variation.iter().filter(|(own, _)| own & mask == mask).map(|(_, it)| it.simple + it.dividing).sum()
    }
}

/// What `op` takes, and its latency.
fn price(op: Op<'_>, settings: &Settings) -> (Operations, f64) {
    let simple = |simple: f64, latency: f64| (Operations { simple, ..Operations::default() }, latency);
    let division = (Operations { dividing: DIVISION_CYCLES, ..Operations::default() }, DIVISION_LATENCY);
    let per_lane = |per_lane: f64| (Operations { per_lane, ..Operations::default() }, 2.0 * per_lane);
    let float_latency = settings.machine.fma_latency;
    let allows = |flags: FastMath, flag: FastMath| settings.fast_math || flags.contains(flag);
    if let Some(binary) = op.cast::<arith::FloatBinary>() {
        let is_fused_into = |user: Op<'_>| {
            let sum = user.cast::<arith::FloatBinary>().filter(|sum| matches!(sum.kind, FloatOp::AddF | FloatOp::SubF));
            sum.is_some_and(|sum| allows(sum.fastmath & binary.fastmath, FastMath::CONTRACT))
        };
        return match binary.kind {
            FloatOp::MulF if settings.machine.has_fma && binary.out.uses().iter().all(|it| is_fused_into(it.op)) => {
                simple(0.0, 0.0)
            }
            FloatOp::AddF | FloatOp::SubF | FloatOp::MulF => simple(1.0, float_latency),
            FloatOp::DivF => division,
            FloatOp::RemF => per_lane(CALL_CYCLES),
            FloatOp::MinimumF | FloatOp::MaximumF | FloatOp::MinNumF | FloatOp::MaxNumF => {
                simple(4.0, 1.5 * float_latency)
            }
        };
    }
    if let Some(unary) = op.cast::<math::Unary>() {
        use math::UnaryOp::*;
        return match unary.kind {
            AbsF | Floor | Ceil | Trunc | RoundEven => simple(1.0, float_latency),
            Sqrt | Rsqrt => division,
            _ if allows(unary.fastmath, FastMath::AFN) => simple(APPROXIMATION, 2.0 * APPROXIMATION),
            _ => per_lane(CALL_CYCLES),
        };
    }
    if let Some(binary) = op.cast::<arith::IntBinary>() {
        use IntOp::*;
        return match binary.kind {
            DivSI | DivUI | CeilDivSI | CeilDivUI | FloorDivSI | RemSI | RemUI => {
                per_lane(if binary.rhs.constant().is_some() { 1.5 } else { 8.0 })
            }
            MulI => simple(1.0, 3.0),
            _ => simple(1.0, 1.0),
        };
    }
    match op.cast::<math::Binary>() {
        Some(binary) if binary.kind != math::BinaryOp::CopySign => per_lane(CALL_CYCLES),
        _ if op.is::<arith::Constant>() || op.is_terminator() => simple(0.0, 0.0),
        _ if op.dialect() == "math" => simple(1.0, float_latency),
        _ => {
            let instructions = op.elementwise_cost().map_or(1.0, f64::from);
            simple(instructions, instructions)
        }
    }
}
