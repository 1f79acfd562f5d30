//! Writes the affine ops of one loop or function as `scf`, `arith`, `memref` and `vector` ops.

use skewer_framework::{
    AffineExpr, AffineMap, AffineTerm, FastMath, Op, Position, Region, Type, TypeKind, Value, Values, match_op,
};
use skewer_upstream::affine::{self, EvaluateOp};
use skewer_upstream::arith::{self, AtomicKind, FloatOp, IntOp, IntPredicate};
use skewer_upstream::{builtin, memref, scf, vector};

use crate::Result;
use crate::emit::{Emitter, types_of};

/// Lowers `root` and all in it. Gives the op that stands for `root`, and leaves the emitter before it.
pub fn all_in<'ir>(e: &Emitter<'_, 'ir>, root: Op<'ir>) -> Result<Op<'ir>> {
    let mut ops = Vec::new();
    root.walk(&mut |op| ops.extend((op.dialect() == "affine" && !op.is::<affine::Yield>()).then_some(op)));
    let mut new_root = root;
    for op in ops {
        e.before(op);
        if let Some(new) = lower(e, op)? {
            e.build(|b| b.replace(op, &new.results().collect::<Values>()));
            new_root = if op == root { new } else { new_root };
        }
    }
    e.before(new_root);
    Ok(new_root)
}

/// The op that takes the place of `op`; `None` if it has gone already, or has no map and can stay.
fn lower<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>) -> Result<Option<Op<'ir>>> {
    if let Some(affine::Evaluate { kind, operands, map, .. }) = op.cast() {
        let pick = if kind == EvaluateOp::Max { IntOp::MaxSI } else { IntOp::MinSI };
        let value = extreme(e, op, pick, &apply(e, map, &operands))?;
        e.build(|b| b.replace(op, &[value]));
        return Ok(None);
    }
    if let Some(it) = op.cast::<affine::For>() {
        let lower = extreme(e, op, IntOp::MaxSI, &apply(e, it.lower, &it.lower_operands))?;
        let upper = extreme(e, op, IntOp::MinSI, &apply(e, it.upper, &it.upper_operands))?;
        let step = e.index(it.step.as_int().ok_or_else(|| op.error("needs 'step' to be an integer"))?);
        let new = e.build(|b| scf::for_(b, lower, upper, step, &it.initial, false, &types_of(&it.initial)));
        take_body(e, it.body, new.body);
        return Ok(Some(new.op));
    }
    if let Some(it) = op.cast::<affine::If>() {
        let (dimensions, symbols) = it.operands.split_at(it.condition.dimension_count());
        let tests = it.condition.constraints().map(|(expression, is_equality)| {
            let value = evaluate(e, expression, dimensions, symbols);
            e.compare(if is_equality { IntPredicate::Eq } else { IntPredicate::Sle }, e.index(0), value)
        });
        let holds = tests.reduce(|all, test| e.binary(IntOp::AndI, all, test)).unwrap_or_else(|| e.truth(true));
        let new = e.build(|b| scf::if_(b, holds, &types_of(&it.results)));
        take_body(e, it.then, new.then);
        take_body(e, it.otherwise, new.otherwise);
        return Ok(Some(new.op));
    }
    match op.cast() {
        Some(nest) => parallel(e, nest).map(Some),
        None => Ok(access(e, op)),
    }
}

/// The access with plain subscripts that stands for `op`. It keeps the attributes of `op` other than its map.
fn access<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>) -> Option<Op<'ir>> {
    let new = match_op!(op {
        affine::Load as it => {
            let at = apply(e, it.map, &it.operands);
            e.build(|b| memref::load(b, it.memref, &at)).defining_op()?
        },
        affine::Store as it => {
            let at = apply(e, it.map, &it.operands);
            e.build(|b| memref::store(b, it.value, it.memref, &at))
        },
        affine::Prefetch as it => {
            let at = apply(e, it.map, &it.operands);
            e.build(|b| memref::prefetch(b, it.memref, &at, it.is_write, it.locality, it.is_data))
        },
        affine::VectorLoad as it => {
            let at = apply(e, it.map, &it.operands);
            e.build(|b| vector::load(b, it.memref, &at, it.value.ty())).defining_op()?
        },
        affine::VectorStore as it => {
            let at = apply(e, it.map, &it.operands);
            e.build(|b| vector::store(b, it.value, it.memref, &at))
        },
        else => return None,
    });
    for (name, value) in op.attrs().into_iter().filter(|(name, _)| *name != "map") {
        e.build(|b| b.set_attr(new, name, Some(value)));
    }
    Some(new)
}

fn take_body<'ir>(e: &Emitter<'_, 'ir>, from: Region<'ir>, to: Region<'ir>) {
    let Some(end) = from.entry().and_then(|block| block.last()) else { return };
    e.build(|b| {
        b.move_block(from.block(), to, None);
        b.at(Position::Before(end), |b| scf::yield_(b, &end.operands().collect::<Values>()));
        b.erase(end);
    });
}

fn evaluate<'ir>(
    e: &Emitter<'_, 'ir>,
    expression: AffineExpr<'ir>,
    dimensions: &[Value<'ir>],
    symbols: &[Value<'ir>],
) -> Value<'ir> {
    let of = |inner| evaluate(e, inner, dimensions, symbols);
    match expression.term() {
        AffineTerm::Dimension(place) => dimensions[place],
        AffineTerm::Symbol(place) => symbols[place],
        AffineTerm::Constant(number) => e.index(number),
        AffineTerm::Add(lhs, rhs) => e.add(of(lhs), of(rhs)),
        AffineTerm::Mul(lhs, rhs) => e.mul(of(lhs), of(rhs)),
        AffineTerm::FloorDiv(lhs, rhs) => e.binary(IntOp::FloorDivSI, of(lhs), of(rhs)),
        AffineTerm::CeilDiv(lhs, rhs) => e.binary(IntOp::CeilDivSI, of(lhs), of(rhs)),
        AffineTerm::Mod(lhs, rhs) => {
            let (dividend, divisor) = (of(lhs), of(rhs));
            e.sub(dividend, e.mul(e.binary(IntOp::FloorDivSI, dividend, divisor), divisor))
        }
    }
}

fn apply<'ir>(e: &Emitter<'_, 'ir>, map: AffineMap<'ir>, inputs: &[Value<'ir>]) -> Values<'ir> {
    let (dimensions, symbols) = inputs.split_at(map.dimension_count());
    map.results().map(|result| evaluate(e, result, dimensions, symbols)).collect()
}

fn extreme<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>, pick: IntOp, candidates: &[Value<'ir>]) -> Result<Value<'ir>> {
    let best = candidates.iter().copied().reduce(|best, value| e.binary(pick, best, value));
    best.ok_or_else(|| op.error("has a map with no result"))
}

fn parallel<'ir>(e: &Emitter<'_, 'ir>, nest: affine::Parallel<'ir>) -> Result<Op<'ir>> {
    let affine::Parallel { op, lower, upper, operands: inputs, .. } = nest;
    let (lower_inputs, upper_inputs) = inputs.split_at(lower.input_count());
    let bounds = |map, inputs, groups: Vec<i64>, pick| {
        let mut candidates = apply(e, map, inputs).into_iter();
        let group = |size: i64| extreme(e, op, pick, &candidates.by_ref().take(size as usize).collect::<Values>());
        groups.into_iter().map(group).collect::<Result<Values>>()
    };
    let mut lower = bounds(lower, lower_inputs, nest.lower_groups.0, IntOp::MaxSI)?;
    let mut upper = bounds(upper, upper_inputs, nest.upper_groups.0, IntOp::MinSI)?;
    let mut steps: Values = nest.steps.0.into_iter().map(|step| e.index(step)).collect();
    let body = nest.body.block();
    if steps.is_empty() {
        // An `scf.parallel` needs a counter.
        (lower, upper, steps) = ([e.index(0)][..].into(), [e.index(1)][..].into(), [e.index(1)][..].into());
        e.build(|b| b.add_argument(body, e.index));
    }
    let reductions = nest.reductions.0.into_iter().map(Reduction::of);
    let reductions = reductions.collect::<Option<Vec<_>>>().ok_or_else(|| op.error("cannot reduce by assignment"))?;
    let initial: Values = reductions.iter().zip(op.results()).map(|(it, result)| it.start(e, result.ty())).collect();
    let new = e.build(|b| scf::parallel(b, &lower, &upper, &steps, &initial, &types_of(&initial)));
    let end = body.last().ok_or_else(|| op.error("has no terminator"))?;
    e.build(|b| b.move_block(body, new.body, None));
    let values: Values = end.operands().collect();
    let reduce = e.at(Position::Before(end), || e.build(|b| scf::reduce(b, &values, values.len())));
    e.erase(end);
    for ((reduction, region), value) in reductions.into_iter().zip(reduce.combiners).zip(values) {
        let block = e.build(|b| b.append_block(region, &[value.ty(); 2]));
        e.at(Position::End(block), || {
            let combined = reduction.combine(e, block.argument(0), block.argument(1));
            e.build(|b| scf::reduce_return(b, combined));
        });
    }
    Ok(new.op)
}

#[derive(Clone, Copy)]
enum Reduction {
    Int(IntOp),
    Float(FloatOp),
}

impl Reduction {
    /// `None` for assignment.
    fn of(kind: AtomicKind) -> Option<Self> {
        Some(match kind {
            AtomicKind::AddF => Self::Float(FloatOp::AddF),
            AtomicKind::AddI => Self::Int(IntOp::AddI),
            AtomicKind::AndI => Self::Int(IntOp::AndI),
            AtomicKind::MaximumF => Self::Float(FloatOp::MaximumF),
            AtomicKind::MaxNumF => Self::Float(FloatOp::MaxNumF),
            AtomicKind::MaxS => Self::Int(IntOp::MaxSI),
            AtomicKind::MaxU => Self::Int(IntOp::MaxUI),
            AtomicKind::MinimumF => Self::Float(FloatOp::MinimumF),
            AtomicKind::MinNumF => Self::Float(FloatOp::MinNumF),
            AtomicKind::MinS => Self::Int(IntOp::MinSI),
            AtomicKind::MinU => Self::Int(IntOp::MinUI),
            AtomicKind::MulF => Self::Float(FloatOp::MulF),
            AtomicKind::MulI => Self::Int(IntOp::MulI),
            AtomicKind::OrI => Self::Int(IntOp::OrI),
            AtomicKind::XOrI => Self::Int(IntOp::XOrI),
            AtomicKind::Assign => return None,
        })
    }

    fn start<'ir>(self, e: &Emitter<'_, 'ir>, ty: Type<'ir>) -> Value<'ir> {
        let float = |number| e.build(|b| arith::constant(b, ty.float_attr(number)));
        let int = |number| e.int(signless(ty), number);
        let top_bit = || e.binary(IntOp::ShLI, int(1), int(ty.element().bits().map_or(0, i64::from) - 1));
        let start = match self {
            Self::Float(FloatOp::MulF) => float(1.0),
            Self::Float(FloatOp::MaximumF) => float(f64::NEG_INFINITY),
            Self::Float(FloatOp::MinimumF) => float(f64::INFINITY),
            Self::Float(FloatOp::MaxNumF | FloatOp::MinNumF) => float(f64::NAN),
            Self::Float(_) => float(0.0),
            Self::Int(IntOp::MulI) => int(1),
            Self::Int(IntOp::AndI | IntOp::MinUI) => int(-1),
            Self::Int(IntOp::MaxSI) => top_bit(),
            Self::Int(IntOp::MinSI) => e.sub(top_bit(), int(1)),
            Self::Int(_) => int(0),
        };
        retyped(e, start, ty)
    }

    fn combine<'ir>(self, e: &Emitter<'_, 'ir>, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
        let bits = |value: Value<'ir>| retyped(e, value, signless(value.ty()));
        match self {
            Self::Float(kind) => e.build(|b| arith::float_binary(b, kind, lhs, rhs, FastMath::empty())),
            Self::Int(kind) => retyped(e, e.binary(kind, bits(lhs), bits(rhs)), lhs.ty()),
        }
    }
}

/// `arith` takes no `si32` or `ui32`, which a maximum or a minimum may have.
fn signless(ty: Type<'_>) -> Type<'_> {
    match ty.kind() {
        TypeKind::Int(bits) => ty.context().int(bits),
        _ => ty,
    }
}

fn retyped<'ir>(e: &Emitter<'_, 'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if value.ty() == ty { value } else { e.build(|b| builtin::unrealized_conversion_cast(b, value, ty)) }
}
