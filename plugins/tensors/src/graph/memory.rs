//! The memory of temporaries: an arena that stays from call to call, and tensors that are computed only once.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use skewer_framework::{Builder, NewOp, Op, Position, Type, Value, Values};
use skewer_upstream::arith::{self, IntPredicate};
use skewer_upstream::memref::{self, AllocOp};

use crate::support::{choose, when};

const ALIGNMENT: i64 = 64;
/// The numbers of `arith::AtomicRMWKind`'s `assign` and `ori`.
const ASSIGN: i64 = 3;
const OR: i64 = 14;

/// A temporary's bytes, and the calls from the first to the last that touch it.
pub struct Lifetime {
    pub bytes: i64,
    pub calls: RangeInclusive<usize>,
}

/// Gives each temporary the lowest offset at which it meets no other while it lives, and the size of all. They come in the
/// order of their first calls.
pub fn plan_offsets(lifetimes: &[Lifetime]) -> (Vec<i64>, i64) {
    let mut live: BTreeMap<i64, (i64, usize)> = BTreeMap::new();
    let (mut offsets, mut size) = (Vec::new(), 0);
    for Lifetime { bytes, calls } in lifetimes {
        live.retain(|_, (_, last)| *last >= *calls.start());
        // The spare line keeps tensors whose sizes are powers of two out of each other's cache sets.
        let room = (*bytes as u64).next_multiple_of(ALIGNMENT as u64) as i64 + ALIGNMENT;
        let mut offset = 0;
        for (&start, &(end, _)) in &live {
            if start - offset >= room {
                break;
            }
            offset = end;
        }
        live.insert(offset, (offset + room, *calls.end()));
        offsets.push(offset);
        size = size.max(offset + room);
    }
    (offsets, size)
}

/// Memory that is zero when the module is loaded, and goes when it is unloaded.
pub fn zeroed<'ir>(b: &mut Builder<'ir>, module: Op<'ir>, name: &str, ty: Type<'ir>) -> Value<'ir> {
    let (start, unset) = (Position::start(module.region(0).block()), b.context().unit_attr());
    b.at(start, |b| memref::global(b, name, Some("private"), ty, Some(unset), false, Some(ALIGNMENT)));
    memref::get_global(b, name, ty)
}

pub fn allocate<'ir>(b: &mut Builder<'ir>, element: Type<'ir>, count: Value<'ir>) -> Value<'ir> {
    memref::allocate(b, AllocOp::Alloc, &[count], &[], Some(ALIGNMENT), element.memref(&[None]))
}

/// A word that threads change at once. What one wrote before it changed the word is seen by the next that does.
#[derive(Clone, Copy)]
pub struct Flag<'ir>(Value<'ir>);

impl<'ir> Flag<'ir> {
    pub fn new(b: &mut Builder<'ir>, module: Op<'ir>, name: &str) -> Self {
        Self(zeroed(b, module, name, b.context().int(32).memref(&[])))
    }

    /// Gives whether it was clear.
    fn update(self, b: &mut Builder<'ir>, kind: i64, value: i64) -> Value<'ir> {
        let word = b.context().int(32);
        let (operands, attributes) =
            (&[arith::int(b, word, value), self.0], &[("kind", b.context().int(64).int_attr(kind))]);
        let old =
            b.create(NewOp { name: "memref.atomic_rmw", operands, attributes, results: &[word], ..NewOp::default() });
        let zero = arith::int(b, word, 0);
        arith::cmpi(b, IntPredicate::Eq, old.result(0), zero)
    }

    /// Builds `work` to run until it has once finished. Threads that come at once all do it, and store the same values.
    pub fn once(self, b: &mut Builder<'ir>) -> Position<'ir> {
        let (is_first, mut inside) = (self.update(b, OR, 0), b.position());
        when(b, is_first, |b| {
            let block = b.position().block();
            self.update(b, ASSIGN, 1);
            inside = Position::start(block);
        });
        inside
    }
}

/// A function's temporaries. A call that finds the kept memory in use, by another thread or further up its own stack,
/// allocates its own.
pub struct Arena<'ir> {
    bytes: Value<'ir>,
    is_busy: Flag<'ir>,
    is_kept: Value<'ir>,
}

impl<'ir> Arena<'ir> {
    pub fn acquire(b: &mut Builder<'ir>, kept: Value<'ir>, is_busy: Flag<'ir>) -> Self {
        let is_kept = is_busy.update(b, ASSIGN, 1);
        let bytes = choose(b, is_kept, &[kept.ty()], |b, is_kept| {
            let own = |b| memref::allocate(b, AllocOp::Alloc, &[], &[], Some(ALIGNMENT), kept.ty());
            Values::from_slice(&[if is_kept { kept } else { own(b) }])
        });
        Self { bytes: bytes[0], is_busy, is_kept }
    }

    pub fn view(&self, b: &mut Builder<'ir>, offset: i64, element: Type<'ir>, count: Value<'ir>) -> Value<'ir> {
        let (operands, results) = (&[self.bytes, arith::index(b, offset), count], &[element.memref(&[None])]);
        b.create(NewOp { name: "memref.view", operands, results, ..NewOp::default() }).result(0)
    }

    pub fn release(self, b: &mut Builder<'ir>) {
        choose(b, self.is_kept, &[], |b, is_kept| {
            if is_kept {
                self.is_busy.update(b, ASSIGN, 0);
            } else {
                memref::dealloc(b, self.bytes);
            }
            Values::new()
        });
    }
}
