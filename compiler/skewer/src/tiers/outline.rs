//! Makes a function of each place where LLVM's code may have to take over in the middle of a call.
//!
//! ```text
//! main() {                            main() {
//!   nest over 4000 x 4000 x 4000        main.skewer.0(a, b)
//!   for t in 0..n {                     for t in 0..n {
//!     nest; nest; report(t)               main.skewer.1(t, a, b)
//!   }                                   }
//! }                                   }
//! ```
//!
//! Elsewhere a nest stays where it is, and moves up with its function. A call would hide from the optimiser that arrays
//! are apart, and would part the teams of neighbouring nests.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineMap, AffineTerm, Block, Builder, Op, Position, Type, TypeKind, Value, match_op};
use skewer_poly::Nest;
use skewer_upstream::{affine, func, scf};

use super::{INFIX, definitions, symbol_names};

/// With fewer operations than this, a loop is over before LLVM could have compiled it.
const LONG_OPERATIONS: u64 = 50_000_000;
/// With fewer, a step would feel the call.
const STEP_OPERATIONS: u64 = 2000;
/// A loop with no more iterations than this is looked into, as its first step may already be too late.
const FEW_STEPS: u64 = 8;
/// Their ops do the same in any function, `alloca` aside.
const MOVABLE_DIALECTS: [&str; 13] =
    ["affine", "arith", "builtin", "cf", "complex", "index", "math", "memref", "omp", "poly", "scf", "ub", "vector"];

pub(super) fn is_loop(op: Op<'_>) -> bool {
    is_bulk(op) || matches!(op.name(), "affine.for" | "scf.for" | "scf.while")
}

/// Whether `op` is a loop that is likely to have much work, where its size is unknown.
fn is_bulk(op: Op<'_>) -> bool {
    matches!(op.name(), "poly.nest" | "affine.parallel" | "scf.parallel" | "scf.forall" | "omp.loop_nest")
}

fn holds<'ir>(block: Block<'ir>, is_wanted: impl Fn(Op<'ir>) -> bool) -> bool {
    let mut is_found = false;
    block.walk(&mut |op| is_found = is_found || is_wanted(op));
    is_found
}

pub(super) fn has_loop(function: Op<'_>) -> bool {
    let mut seen = FxHashSet::default();
    function.region(0).reverse_postorder().into_iter().any(|block| {
        seen.insert(block);
        block.successors().any(|next| seen.contains(&next)) || holds(block, is_loop)
    })
}

fn iterations(op: Op<'_>) -> Option<u64> {
    let constant = |value: Value<'_>| value.constant()?.as_int();
    let fixed = |map: AffineMap<'_>| match map.results().next().filter(|_| map.results().len() == 1)?.term() {
        AffineTerm::Constant(value) => Some(value),
        _ => None,
    };
    let (lower, upper, step) = match_op!(op {
        affine::For as it => (fixed(it.lower)?, fixed(it.upper)?, it.step.as_int()?),
        scf::For as it => (constant(it.lower)?, constant(it.upper)?, constant(it.step)?),
        else => return None,
    });
    u64::try_from(upper.checked_sub(lower)?).ok()?.checked_div(step.try_into().ok()?)
}

/// About how many ops run in `op`, if the bounds of its loops are constants.
fn operations(op: Op<'_>) -> Option<u64> {
    if let Some(nest) = op.cast::<Nest>() {
        return operations_in(nest.original.blocks());
    }
    let inside = operations_in(op.regions().flat_map(|region| region.blocks()))?;
    Some(if is_loop(op) { inside.saturating_mul(iterations(op)?) } else { inside.saturating_add(1) })
}

fn operations_in<'ir>(blocks: impl Iterator<Item = Block<'ir>>) -> Option<u64> {
    blocks.flat_map(Block::ops).try_fold(0_u64, |sum, op| Some(sum.saturating_add(operations(op)?)))
}

/// Whether `op` is known to be over before LLVM could have compiled it.
pub(super) fn is_brief(op: Op<'_>) -> bool {
    operations(op).is_some_and(|count| count < LONG_OPERATIONS)
}

fn is_passable(ty: Type<'_>) -> bool {
    match ty.kind() {
        TypeKind::Int(1 | 8 | 16 | 32 | 64) | TypeKind::Index | TypeKind::F32 | TypeKind::F64 => true,
        TypeKind::MemRef => ty.as_memref().is_some(),
        _ => ty.llvm_address_space() == Some(0),
    }
}

/// Whether `op` does the same in another function's frame.
fn is_movable(op: Op<'_>) -> bool {
    match op.name() {
        "memref.alloca" | "llvm.alloca" => op.result(0).uses().iter().all(|used| {
            let name = used.op.name();
            name.ends_with(".load") || (name.ends_with(".store") && used.op.operand(0) != op.result(0))
        }),
        // The descriptor of an unranked memref is on the stack.
        "memref.store" | "affine.store" => op.operand(0).ty().kind() != TypeKind::UnrankedMemRef,
        "func.call" | "llvm.load" | "llvm.store" | "llvm.getelementptr" => true,
        _ => MOVABLE_DIALECTS.contains(&op.dialect()) || (op.dialect() == "llvm" && op.is_pure()),
    }
}

/// The op that gives `value`, if a copy of it anywhere gives the same.
fn repeatable(value: Value<'_>) -> Option<Op<'_>> {
    value.defining_op().filter(|op| op.operand_count() == 0 && op.regions().len() == 0 && op.is_pure())
}

struct Outliner<'a, 'ir> {
    b: &'a mut Builder<'ir>,
    function: Op<'ir>,
    name: &'ir str,
    taken: &'a FxHashSet<String>,
    count: usize,
    is_eager: bool,
}

impl<'ir> Outliner<'_, 'ir> {
    /// `is_alone` says that a nest here cannot count on moving up with its function.
    fn visit(&mut self, block: Block<'ir>, is_alone: bool) {
        for op in block.ops().filter(|op| op.regions().len() > 0).collect::<Vec<_>>() {
            let is_in_branches = block.region().is_some_and(|region| region.entry() != Some(block));
            let least = if is_in_branches { STEP_OPERATIONS } else { LONG_OPERATIONS };
            if !self.is_eager && operations(op).is_some_and(|count| count < least) {
                continue;
            }
            if matches!(op.name(), "poly.nest" | "scf.parallel" | "omp.parallel") {
                if is_alone {
                    self.extract(&[op]);
                }
            } else if matches!(op.name(), "affine.for" | "scf.for" | "scf.while") {
                let has_few_steps = !self.is_eager && iterations(op).is_some_and(|count| count <= FEW_STEPS);
                // `count` can tell how long such a loop takes, and so it need not be cut into steps.
                let is_counted =
                    op.name() == "scf.for" && operations(op).is_some() && !holds(op.region(0).block(), is_bulk);
                if is_alone && is_counted && !is_brief(op) && self.extract(&[op]) {
                    continue;
                }
                for body in op.regions().flat_map(|region| region.blocks()) {
                    if has_few_steps || !self.extract_step(body) {
                        self.visit(body, true);
                    }
                }
            } else if matches!(op.name(), "affine.if" | "scf.if" | "scf.index_switch" | "scf.execute_region") {
                op.regions().flat_map(|region| region.blocks()).for_each(|arm| self.visit(arm, true));
            }
        }
    }

    fn extract_step(&mut self, body: Block<'ir>) -> bool {
        let is_worth_a_call = match operations_in([body].into_iter()) {
            _ if self.is_eager => holds(body, is_loop),
            Some(count) => count >= STEP_OPERATIONS && holds(body, is_loop),
            None => holds(body, is_bulk),
        };
        is_worth_a_call && self.extract(&body.ops().filter(|op| !op.is_terminator()).collect::<Vec<_>>())
    }

    /// Replaces `ops`, which follow each other, with a call, if that is sound.
    fn extract(&mut self, ops: &[Op<'ir>]) -> bool {
        let mut all = Vec::new();
        ops.iter().for_each(|op| op.walk(&mut |inner| all.push(inner)));
        let inside: FxHashSet<Op<'ir>> = all.iter().copied().collect();
        let is_inside = |value: Value<'ir>| {
            value.defining_op().or_else(|| value.argument_of()?.parent()).is_some_and(|owner| inside.contains(&owner))
        };
        let mut seen = FxHashSet::default();
        let captured = all.iter().flat_map(|op| op.operands()).filter(|&it| !is_inside(it) && seen.insert(it));
        let (repeated, inputs): (Vec<Value>, Vec<Value>) = captured.partition(|&it| repeatable(it).is_some());
        let escapes = |result: &Value<'ir>| result.uses().iter().any(|used| !inside.contains(&used.op));
        let outputs: Vec<Value> = ops.iter().flat_map(|op| op.results()).filter(escapes).collect();
        let [input_types, output_types] =
            [&inputs, &outputs].map(|all| all.iter().map(|it| it.ty()).collect::<Vec<_>>());
        let name = format!("{}{INFIX}{}", self.name, self.count);
        let can_pass = input_types.iter().chain(&output_types).copied().all(is_passable);
        if !can_pass || !all.iter().copied().all(is_movable) || self.taken.contains(&name) {
            return false;
        }
        self.count += 1;

        let b = &mut *self.b;
        let results = func::call(b.before(ops[0]), &name, &inputs, &output_types).results;
        for (&output, &result) in outputs.iter().zip(&results) {
            for used in output.uses().iter().filter(|used| !inside.contains(&used.op)) {
                b.set_operand(used.op, used.index, result);
            }
        }
        b.set_position(Position::Before(self.function));
        b.set_location(ops.iter().find(|&&op| is_loop(op)).unwrap_or(&ops[0]).location());
        let function = func::func(b, &name, b.context().function(&input_types, &output_types), Some("private"));
        b.build_block(function.body, &input_types, |b, arguments| {
            let mut stand_ins: FxHashMap<Value, Value> =
                inputs.iter().copied().zip(arguments.iter().copied()).collect();
            for op in repeated.into_iter().filter_map(repeatable) {
                b.clone_op(op, &mut stand_ins);
            }
            ops.iter().for_each(|&op| b.move_here(op));
            for &op in &all {
                for (index, operand) in op.operands().enumerate() {
                    if let Some(&stand_in) = stand_ins.get(&operand) {
                        b.set_operand(op, index, stand_in);
                    }
                }
            }
            func::return_(b, &outputs);
        });
        true
    }
}

pub(super) fn outline<'ir>(module: Op<'ir>, b: &mut Builder<'ir>, is_eager: bool) {
    let taken = &symbol_names(module);
    for (name, function) in definitions(module).collect::<Vec<_>>() {
        let entry = function.region(0).entry().expect("it is defined");
        // Such a function is probably a program, whose other loops are cold.
        let is_run_once = name == "main" || entry.argument_count() == 0;
        let mut outliner = Outliner { b, function, name, taken, count: 0, is_eager };
        for block in function.region(0).blocks() {
            outliner.visit(block, is_run_once || block != entry);
        }
    }
}
