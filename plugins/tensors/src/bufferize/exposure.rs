//! Follows the memrefs that show a tensor's buffer to the program, as `bufferization.to_buffer` does.
//!
//! One that the program frees, stores, returns or shares with a task is the program's own, as if from `memref.alloc`.
//! One whose aliases all stay in its region is freed after the last use of any. Any other goes on a list, which is
//! freed at the end of the outermost region that an alias reaches.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Builder, Op, Position, Region, Use, Value, Values, match_op};
use skewer_upstream::arith::{self, IntOp, IntPredicate};
use skewer_upstream::{affine, bufferization, builtin, func, linalg, llvm, memref, vector};

use super::flow::{self, Functions};
use super::{VIEWS, buffers};
use crate::expand;
use crate::size::Size;
use crate::support::{is_memref, loop_nest, terminator, when};

/// What becomes of a memref and its aliases.
#[derive(Default)]
struct Fate<'ir> {
    aliases: Vec<Value<'ir>>,
    is_written: bool,
    is_given: bool,
    /// The outermost region that an alias is passed on in, if any leaves the region of the memref.
    scope: Option<Region<'ir>>,
}

#[derive(Default)]
pub struct Exposures<'ir> {
    followed: FxHashSet<Value<'ir>>,
    written: FxHashSet<Value<'ir>>,
    given: FxHashSet<Value<'ir>>,
    /// For each op, the memrefs of which it uses an alias.
    users: FxHashMap<Op<'ir>, Values<'ir>>,
    /// The `to_tensor` ops that read a buffer which we free.
    readers: FxHashSet<Op<'ir>>,
    /// Those that take a followed memref itself, and which one.
    direct_readers: FxHashMap<Op<'ir>, Value<'ir>>,
}

impl<'ir> Exposures<'ir> {
    pub fn of(b: &mut Builder<'ir>, bodies: &[Op<'ir>], functions: &Functions<'ir>) -> Self {
        let mut exposures = Self::default();
        // A function that gives views only passes on the buffers of its arguments.
        for &body in bodies.iter().filter(|body| body.attr(VIEWS).is_none()) {
            let mut found = Vec::new();
            body.walk(&mut |op| {
                if op.is::<bufferization::ToBuffer>() || op.is::<func::Call>() && op.attr(VIEWS).is_some() {
                    found.extend(op.results().filter(|&result| is_memref(result)));
                }
            });
            found.into_iter().for_each(|buffer| exposures.add(b, buffer, fate(buffer, body, functions)));
        }
        exposures
    }

    fn add(&mut self, b: &mut Builder<'ir>, buffer: Value<'ir>, fate: Fate<'ir>) {
        let users = || fate.aliases.iter().flat_map(|alias| alias.uses()).map(|used| used.op);
        self.readers.extend(users().filter(|op| op.is::<bufferization::ToTensor>()));
        if fate.is_written && !buffer.producer::<bufferization::ToBuffer>().is_some_and(|it| it.read_only) {
            self.written.insert(buffer);
        }
        if fate.is_given || fate.scope.is_some() {
            self.given.insert(buffer);
        } else {
            self.followed.insert(buffer);
            let direct = buffer.uses().into_iter().filter(|used| used.op.is::<bufferization::ToTensor>());
            self.direct_readers.extend(direct.map(|used| (used.op, buffer)));
            for user in users() {
                let user = user.parent().filter(|&parent| flow::is_wrapper(parent)).unwrap_or(user);
                self.users.entry(user).or_default().push(buffer);
            }
        }
        if let Some(scope) = fate.scope.filter(|_| !fate.is_given) {
            free_at_the_end(b, buffer, scope);
        }
    }

    /// Whether we free the buffer that `value` shows, after the last use of any alias.
    pub fn is_followed(&self, value: Value<'ir>) -> bool {
        self.followed.contains(&value)
    }

    pub fn is_given(&self, value: Value<'ir>) -> bool {
        self.given.contains(&value)
    }

    pub fn is_written(&self, value: Value<'ir>) -> bool {
        self.written.contains(&value)
    }

    pub fn needs_own_buffer(&self, value: Value<'ir>) -> bool {
        self.is_given(value) || self.is_written(value)
    }

    pub fn used_by(&self, op: Op<'ir>) -> impl Iterator<Item = Value<'ir>> {
        self.users.get(&op).into_iter().flatten().copied()
    }

    pub fn shown_to(&self, to_tensor: Op<'ir>) -> Option<Value<'ir>> {
        self.direct_readers.get(&to_tensor).copied()
    }

    pub fn is_read_by(&self, to_tensor: Op<'ir>) -> bool {
        self.readers.contains(&to_tensor)
    }
}

/// Whether the op neither writes nor frees this operand, a memref. It may make a view of it.
pub fn only_reads(Use { op, index }: Use<'_>) -> bool {
    match_op!(op {
        linalg::Structured as nest => index < nest.inputs.len(),
        memref::CopyAll as _ => index == 0,
        bufferization::ToTensor as _ => true,
        bufferization::CloneBuffer as _ => true,
        memref::Load as _ => true,
        affine::Load as _ => true,
        vector::Load as _ => true,
        else => op.regions().len() == 0 && !op.is::<func::Call>() && !op.operands().any(crate::support::is_tensor) && op.is_read_only(),
    })
}

/// The parameters that an operand of a call may become.
fn parameters<'ir>(used: Use<'ir>, functions: &Functions<'ir>) -> Values<'ir> {
    let Some(call) = used.op.cast::<func::CallIndirect>().filter(|_| used.index > 0) else {
        return flow::parameter(used, functions).into_iter().collect();
    };
    let callees = functions.values().filter(|function| function.function_type == call.callee.ty());
    callees.filter_map(|callee| Some(callee.body.entry()?.argument(used.index - 1))).collect()
}

/// The results of `op` through which the memory of its operand `alias` can be reached: views, and addresses.
fn derived<'ir>(op: Op<'ir>, alias: Value<'ir>) -> impl Iterator<Item = Value<'ir>> {
    let gives_address = match is_memref(alias) {
        true => op.is::<memref::ExtractAlignedPointerAsIndex>() || op.is::<builtin::UnrealizedConversionCast>(),
        false => op.regions().len() == 0 && op.is_effectless(),
    };
    let is_derived = move |result: &Value<'ir>| is_memref(*result) || gives_address && result.ty().bits() != Some(1);
    op.results().filter(is_derived).filter(move |_| !op.is::<bufferization::CloneBuffer>())
}

/// Whether the op frees this operand, or keeps it where it cannot be followed.
fn takes_over(Use { op, index }: Use<'_>) -> bool {
    let stores = op.is::<memref::Store>() || op.is::<affine::Store>() || op.is::<llvm::Store>();
    let frees = op.is::<memref::Dealloc>() || op.is::<memref::Realloc>() || op.is::<bufferization::Dealloc>();
    stores && index == 0 || frees || op.attr("callee").and_then(Attr::as_symbol) == Some("free")
}

fn fate<'ir>(buffer: Value<'ir>, function: Op<'ir>, functions: &Functions<'ir>) -> Fate<'ir> {
    let home = buffer.block().and_then(Block::region);
    let depth = |region: Region<'ir>| region.parent().ancestors().count();
    let (mut fate, mut seen, mut pending) = (Fate::default(), FxHashSet::from_iter([buffer]), vec![buffer]);
    let mut leaves = false;
    while let Some(alias) = pending.pop() {
        let is_here = alias.is_defined_inside(function);
        fate.aliases.extend(is_here.then_some(alias));
        for used @ Use { op, .. } in alias.uses() {
            let mut next = flow::receivers(used);
            next.extend(parameters(used, functions));
            let is_passed = !next.is_empty() && !op.is::<func::CallIndirect>() || op.is_terminator();
            let in_task =
                op.ancestors().any(|outer| expand::outlives_itself(outer) && !buffer.is_defined_inside(outer));
            fate.is_given |= takes_over(used) || is_here && (op.is::<func::Return>() || in_task);
            fate.is_written |= !is_passed && !only_reads(used);
            leaves |= op.is_terminator() && op.block().and_then(Block::region) == home;
            pending.extend(next.into_iter().chain(derived(op, alias)).filter(|&value| seen.insert(value)));
        }
    }
    if leaves {
        // The regions of one loop pass values to each other, so the loop's own region is the one that they share.
        let regions = fate.aliases.iter().filter_map(|alias| alias.block()?.region());
        let outermost = regions.min_by_key(|&region| depth(region));
        let is_loop = |region: &Region<'ir>| region.parent().is::<skewer_upstream::scf::While>();
        fate.scope = outermost.filter(is_loop).and_then(|it| it.parent().block()?.region()).or(outermost);
    }
    fate
}

/// Adds `buffer` to a list, each time that it is made, and frees all on the list when `scope` ends.
fn free_at_the_end<'ir>(b: &mut Builder<'ir>, buffer: Value<'ir>, scope: Region<'ir>) {
    let Some(made) = buffer.defining_op() else { return };
    let (list_type, index) = (buffer.ty().memref(&[None]), b.context().index());
    b.before(made).set_position(Position::start(scope.block()));
    let (head, length) =
        (buffers::allocate(b, list_type.memref(&[]), &[]), buffers::allocate(b, index.memref(&[]), &[]));
    let (list, zero, one) =
        (buffers::allocate(b, list_type, &[Size::Known(1)]), arith::index(b, 0), arith::index(b, 1));
    memref::store(b, list, head, &[]);
    memref::store(b, zero, length, &[]);

    b.set_position(Position::after(made));
    let (list, count) = (memref::load(b, head, &[]), memref::load(b, length, &[]));
    let room = memref::dim(b, list, zero);
    let is_full = arith::cmpi(b, IntPredicate::Eq, count, room);
    when(b, is_full, |b| {
        let room = arith::int_binary(b, IntOp::AddI, room, room);
        let longer = memref::realloc(b, list, Some(room), list_type);
        memref::store(b, longer, head, &[]);
    });
    let (list, next) = (memref::load(b, head, &[]), arith::int_binary(b, IntOp::AddI, count, one));
    memref::store(b, buffer, list, &[count]);
    memref::store(b, next, length, &[]);

    for end in scope.blocks().map(terminator).filter(|end| end.successors().len() == 0) {
        b.set_position(Position::Before(end));
        let (list, count) = (memref::load(b, head, &[]), memref::load(b, length, &[]));
        loop_nest(b, &[Size::At(count)], &[], |b, place, _| {
            let buffer = memref::load(b, list, place);
            buffers::free(b, &[buffer]);
            Values::new()
        });
        buffers::free(b, &[list, head, length]);
    }
}
