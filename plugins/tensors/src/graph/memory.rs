//! The memory of temporaries: an arena that stays from call to call, and tensors that are computed only once.
//!
//! Offsets are assigned by first fit, in the order in which temporaries are first written, as in the linear scan of Poletto
//! and Sarkar with ranges of bytes for registers. Two temporaries overlap only if no call lies within both their lifetimes:
//!
//! ```text
//! a = f(x); b = g(a); c = h(b); y = k(c)   ->   a at 0, b after a, c at 0
//! ```

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use skewer_framework::{Builder, NewOp, Op, Position, Type, Value, Values};
use skewer_ssa::{FORGET_TEMPORARY, HOLD_TEMPORARY};
use skewer_upstream::arith::{self, CastOp, IntPredicate};
use skewer_upstream::func;
use skewer_upstream::memref::{self, AllocOp};

use crate::support::{choose, types_of, when};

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

fn define_zeroed<'ir>(b: &mut Builder<'ir>, module: Op<'ir>, name: &str, ty: Type<'ir>) {
    let (start, unset) = (Position::start(module.region(0).block()), b.context().unit_attr());
    b.at(start, |b| memref::global(b, name, Some("private"), ty, Some(unset), false, Some(ALIGNMENT)));
}

/// Memory that is zero when the module is loaded, and goes when it is unloaded.
pub fn zeroed<'ir>(b: &mut Builder<'ir>, module: Op<'ir>, name: &str, ty: Type<'ir>) -> Value<'ir> {
    define_zeroed(b, module, name, ty);
    memref::get_global(b, name, ty)
}

pub fn allocate<'ir>(b: &mut Builder<'ir>, element: Type<'ir>, count: Value<'ir>) -> Value<'ir> {
    memref::allocate(b, AllocOp::Alloc, &[count], &[], Some(ALIGNMENT), element.memref(&[None]))
}

/// A word that threads change at once. What one wrote before it changed the word is seen by the next that does.
pub struct Flag<'ir> {
    module: Op<'ir>,
    name: String,
}

impl<'ir> Flag<'ir> {
    pub fn new(b: &mut Builder<'ir>, module: Op<'ir>, name: &str) -> Self {
        define_zeroed(b, module, name, b.context().int(32).memref(&[]));
        Self { module, name: name.into() }
    }

    fn buffer(&self, b: &mut Builder<'ir>) -> Value<'ir> {
        memref::get_global(b, &self.name, b.context().int(32).memref(&[]))
    }

    /// Gives whether it was clear.
    fn update(&self, b: &mut Builder<'ir>, kind: i64, value: i64) -> Value<'ir> {
        let word = b.context().int(32);
        let (operands, attributes) =
            (&[arith::int(b, word, value), self.buffer(b)], &[("kind", b.context().int(64).int_attr(kind))]);
        let old =
            b.create(NewOp { name: "memref.atomic_rmw", operands, attributes, results: &[word], ..NewOp::default() });
        let zero = arith::int(b, word, 0);
        arith::cmpi(b, IntPredicate::Eq, old.result(0), zero)
    }

    /// Builds `work` to run until it has once finished. Threads that come at once all do it, and store the same values.
    pub fn once(&self, b: &mut Builder<'ir>) -> Position<'ir> {
        let (is_first, mut inside) = (self.update(b, OR, 0), b.position());
        when(b, is_first, |b| {
            let block = b.position().block();
            self.update(b, ASSIGN, 1);
            inside = Position::start(block);
        });
        inside
    }

    /// Calls a function of the JIT's ledger of temporaries, with the flag's address and then `others`.
    fn tell_ledger(&self, b: &mut Builder<'ir>, function: &str, others: &[Value<'ir>]) {
        let (buffer, context) = (self.buffer(b), b.context());
        let (name, results) = ("memref.extract_aligned_pointer_as_index", &[context.index()]);
        let address = b.create(NewOp { name, operands: &[buffer], results, ..NewOp::default() }).result(0);
        let (operands, results) = (&[arith::cast(b, CastOp::IndexCast, address, context.int(64))], &[pointer(b)]);
        let address = b.create(NewOp { name: "llvm.inttoptr", operands, results, ..NewOp::default() }).result(0);
        let arguments = [&[address], others].concat();
        func::declare(b, function, context.function(&types_of(&arguments), &[]));
        func::call(b, function, &arguments, &[]);
    }

    /// Has the JIT clear the flag if the call traps, through a new function called `name`.
    fn clear_on_trap(&self, b: &mut Builder<'ir>, name: &str) {
        let parameters = [pointer(b), b.context().int(64)];
        let ty = b.context().function(&parameters, &[]);
        b.at(Position::End(self.module.region(0).block()), |b| {
            let function = func::func(b, name, ty, Some("private"));
            b.build_block(function.body, &parameters, |b, _| {
                self.update(b, ASSIGN, 0);
                func::return_(b, &[]);
            });
        });
        let attributes = &[("value", b.context().symbol_attr(name))];
        let clear = b.create(NewOp { name: "func.constant", results: &[ty], attributes, ..NewOp::default() }).result(0);
        let unused = arith::int(b, parameters[1], 0);
        self.tell_ledger(b, HOLD_TEMPORARY, &[clear, unused]);
    }
}

fn pointer<'ir>(b: &Builder<'ir>) -> Type<'ir> {
    b.context().parse_type("!llvm.ptr").expect("the dialect is loaded")
}

/// A function's temporaries. A call that finds the kept memory in use, by another thread or further up its own stack,
/// allocates its own.
pub struct Arena<'ir> {
    bytes: Value<'ir>,
    is_busy: Flag<'ir>,
    is_kept: Value<'ir>,
    is_in_ledger: bool,
}

impl<'ir> Arena<'ir> {
    /// `on_trap` is a name for the function by which the JIT releases the arena, if the code is for the JIT.
    pub fn acquire(b: &mut Builder<'ir>, kept: Value<'ir>, is_busy: Flag<'ir>, on_trap: Option<&str>) -> Self {
        let is_kept = is_busy.update(b, ASSIGN, 1);
        let bytes = choose(b, is_kept, &[kept.ty()], |b, is_kept| {
            if !is_kept {
                return Values::from_slice(&[memref::allocate(
                    b,
                    AllocOp::Alloc,
                    &[],
                    &[],
                    Some(ALIGNMENT),
                    kept.ty(),
                )]);
            }
            if let Some(name) = on_trap {
                is_busy.clear_on_trap(b, name);
            }
            Values::from_slice(&[kept])
        });
        Self { bytes: bytes[0], is_busy, is_kept, is_in_ledger: on_trap.is_some() }
    }

    pub fn view(&self, b: &mut Builder<'ir>, offset: i64, element: Type<'ir>, count: Value<'ir>) -> Value<'ir> {
        let (operands, results) = (&[self.bytes, arith::index(b, offset), count], &[element.memref(&[None])]);
        b.create(NewOp { name: "memref.view", operands, results, ..NewOp::default() }).result(0)
    }

    pub fn release(self, b: &mut Builder<'ir>) {
        choose(b, self.is_kept, &[], |b, is_kept| {
            if is_kept {
                // First, since another thread of this call may take the arena as soon as it is free.
                if self.is_in_ledger {
                    self.is_busy.tell_ledger(b, FORGET_TEMPORARY, &[]);
                }
                self.is_busy.update(b, ASSIGN, 0);
            } else {
                memref::dealloc(b, self.bytes);
            }
            Values::new()
        });
    }
}
