//! Does a statement's integer arithmetic in fewer bits, where that stores the same, so that a vector has more lanes.
//!
//! Each wide value is replaced by its low bits. Sums and products need only the low bits of their operands. An op that
//! looks at the whole of an operand, such as a maximum, needs its range to show that the low bits tell all.
//!
//! ```text
//! c[i] = i8((i32(a[i]) + i32(b[i])) * 3)    =>    c[i] = (a[i] + b[i]) * 3, all in i8
//! ```

use rustc_hash::FxHashMap;
use skewer_framework::{Block, Builder, Op, Position, Type, Value, match_op};
use skewer_upstream::arith::{self, CastOp, IntOp, IntPredicate};

/// How far back a range is traced.
const DEEPEST: usize = 32;

/// The least and the greatest value, read as signed.
type Range = (i128, i128);

/// Narrows `body`, a statement of `nest`, if no wide value would be left in it.
pub fn narrow<'ir>(body: Block<'ir>, nest: Op<'ir>, b: &mut Builder<'ir>) {
    let ops: Vec<Op> = body.ops().collect();
    if !ops.iter().any(|op| op.cast::<arith::Cast>().is_some_and(|cast| cast.kind == CastOp::TruncI)) {
        return;
    }
    let mut ranges = Ranges::default();
    if let Some(width) = [8, 16, 32].into_iter().find(|&width| suffices(&ops, width, &mut ranges)) {
        retype(&ops, b.context().int(width), nest, b);
        let unused = body.ops().filter(|op| op.is::<arith::Constant>() && !op.result(0).is_used());
        unused.collect::<Vec<Op>>().into_iter().for_each(|op| b.erase(op));
    }
}

fn is_wider(value: Value<'_>, width: u32) -> bool {
    value.ty().bits().is_some_and(|bits| bits > width)
}

fn shift_amount(op: &arith::IntBinary<'_>) -> Option<u32> {
    op.rhs.constant()?.as_int()?.try_into().ok().filter(|&amount| Some(amount) < op.lhs.ty().bits())
}

/// Whether `ops` have values wider than `width`, and can do without all of them.
fn suffices<'ir>(ops: &[Op<'ir>], width: u32, ranges: &mut Ranges<'ir>) -> bool {
    // How many low bits of each wide value matter.
    let mut demands: FxHashMap<Value, u32> = FxHashMap::default();
    for &op in ops.iter().rev() {
        let mut wide = op.results().chain(op.operands()).filter(|&value| is_wider(value, width)).peekable();
        if op.regions().len() > 0 {
            return false;
        }
        if wide.peek().is_none() {
            continue;
        }
        let wanted = op.results().next().and_then(|result| demands.get(&result)).copied().unwrap_or(0);
        let is_integer = |value: Value<'ir>| {
            value.ty().bits().is_some_and(|bits| bits <= 64 && value.ty() == op.context().int(bits))
        };
        let Some(needed) = wide.all(is_integer).then(|| demand(op, wanted, width, ranges)).flatten() else {
            return false;
        };
        for operand in op.operands().filter(|&operand| is_wider(operand, width)) {
            demands.entry(operand).and_modify(|known| *known = needed.max(*known)).or_insert(needed);
        }
    }
    !demands.is_empty()
}

/// How many low bits of its operands `op` needs, to get `wanted` bits of its result right in `width` bits.
fn demand<'ir>(op: Op<'ir>, wanted: u32, width: u32, ranges: &mut Ranges<'ir>) -> Option<u32> {
    let mut whole = |values: &[Value<'ir>], is_signed: bool| {
        let (least, most) = if is_signed { signed(width) } else { (0, (1 << width) - 1) };
        values.iter().map(|&value| ranges.of(value, 0)).all(|(low, high)| least <= low && high <= most).then_some(width)
    };
    match_op!(op {
        arith::Constant as op => op.value.as_int().map(|_| 0),
        arith::Select as _ => Some(wanted),
        arith::Cast as op => match op.kind {
            CastOp::ExtSI | CastOp::ExtUI => (!is_wider(op.input, width)).then_some(0),
            CastOp::TruncI if is_wider(op.out, width) => Some(wanted),
            CastOp::TruncI => op.out.ty().bits(),
            _ => None,
        },
        arith::Cmpi as op => {
            use IntPredicate::{Uge, Ugt, Ule, Ult};
            whole(&[op.lhs, op.rhs], !matches!(op.predicate, Ult | Ule | Ugt | Uge))
        },
        arith::IntBinary as op => match op.kind {
            IntOp::AddI | IntOp::SubI | IntOp::MulI | IntOp::AndI | IntOp::OrI | IntOp::XOrI => Some(wanted),
            IntOp::ShLI => shift_amount(&op).filter(|&amount| amount < width).map(|_| wanted),
            IntOp::ShRSI | IntOp::ShRUI => {
                let reach = wanted + shift_amount(&op).filter(|&amount| amount < width)?;
                if reach <= width { Some(reach) } else { whole(&[op.lhs], op.kind == IntOp::ShRSI) }
            }
            IntOp::MinSI | IntOp::MaxSI => whole(&[op.lhs, op.rhs], true),
            IntOp::MinUI | IntOp::MaxUI => whole(&[op.lhs, op.rhs], false),
            _ => None,
        },
        else => None,
    })
}

fn retype<'ir>(ops: &[Op<'ir>], ty: Type<'ir>, nest: Op<'ir>, b: &mut Builder<'ir>) {
    let width = ty.bits().expect("it is an integer");
    for &op in ops {
        for (index, operand) in op.operands().enumerate().filter(|&(_, operand)| is_wider(operand, width)) {
            // It is a constant or comes from outside: all others have been narrowed already.
            let low = b.at(Position::Before(nest), |b| match operand.constant().and_then(|value| value.as_int()) {
                Some(value) => arith::int(b, ty, value << (64 - width) >> (64 - width)),
                None => arith::cast(b, CastOp::TruncI, operand, ty),
            });
            b.set_operand(op, index, low);
        }
        if op.is::<arith::Constant>() {
            continue;
        }
        let was_wide = op.results().any(|result| is_wider(result, width));
        if was_wide {
            b.set_type(op.result(0), ty);
        }
        let cast = op.cast::<arith::Cast>();
        if was_wide || cast.as_ref().is_some_and(|cast| cast.kind == CastOp::TruncI) {
            b.set_attr(op, "overflowFlags", None);
            b.set_attr(op, "isExact", None);
        }
        if let Some(cast) = cast.filter(|cast| cast.input.ty() == cast.out.ty()) {
            b.replace(op, &[cast.input]);
        }
    }
}

fn signed(bits: u32) -> Range {
    (-1 << (bits - 1), (1 << (bits - 1)) - 1)
}

#[derive(Default)]
struct Ranges<'ir>(FxHashMap<Value<'ir>, Range>);

impl<'ir> Ranges<'ir> {
    fn of(&mut self, value: Value<'ir>, depth: usize) -> Range {
        if let Some(&known) = self.0.get(&value) {
            return known;
        }
        let all = signed(value.ty().bits().unwrap_or(64).clamp(1, 64));
        let traced = value.defining_op().filter(|_| depth < DEEPEST).and_then(|op| self.of_result(op, depth + 1));
        // What leaves the type's range has wrapped around.
        let range = traced.filter(|(low, high)| all.0 <= *low && *high <= all.1).unwrap_or(all);
        self.0.insert(value, range);
        range
    }

    fn of_result(&mut self, op: Op<'ir>, depth: usize) -> Option<Range> {
        match_op!(op {
            arith::Constant as op => op.value.as_int().filter(|_| is_wider(op.out, 1)).map(|value| (value.into(), value.into())),
            arith::Select as op => {
                let (one, other) = (self.of(op.if_true, depth), self.of(op.if_false, depth));
                Some((one.0.min(other.0), one.1.max(other.1)))
            },
            arith::Cast as op => match (op.kind, op.input.ty().bits()?) {
                (CastOp::ExtSI | CastOp::TruncI, ..=64) => Some(self.of(op.input, depth)),
                (CastOp::ExtUI, bits @ ..64) => Some((0, (1 << bits) - 1)),
                _ => None,
            },
            arith::IntBinary as op => {
                let ((low, high), (least, most)) = (self.of(op.lhs, depth), self.of(op.rhs, depth));
                let corners = [low * least, low * most, high * least, high * most];
                match op.kind {
                    IntOp::AddI => Some((low + least, high + most)),
                    IntOp::SubI => Some((low - most, high - least)),
                    IntOp::MulI => corners.into_iter().min().zip(corners.into_iter().max()),
                    IntOp::MinSI => Some((low.min(least), high.min(most))),
                    IntOp::MaxSI => Some((low.max(least), high.max(most))),
                    IntOp::AndI if least >= 0 => Some((0, most)),
                    IntOp::ShLI => shift_amount(&op).map(|amount| (low << amount, high << amount)),
                    IntOp::ShRUI if low < 0 => None,
                    IntOp::ShRSI | IntOp::ShRUI => shift_amount(&op).map(|amount| (low >> amount, high >> amount)),
                    _ => None,
                }
            },
            else => None,
        })
    }
}
