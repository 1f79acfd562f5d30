//! Turns the body into one that runs a piece of the loop, on a thread's own copies and bins.

use std::mem::offset_of;

use rustc_hash::FxHashMap;
use skewer_share::plan::{Fold, Piece, Role, TERM_BYTES, Window, takes};

use super::arrays::{Arrays, Safety, increment};
use super::body::Body;
use super::carried::{Update, Variable, counts_updates};
use super::counting::{Cycle, Growth};
use super::fences::Fences;
use super::pipeline;
use super::survey::{SHARED, Survey};
use crate::ir::cursor::Cursor;
use crate::ir::{Block, IntPredicate, Opcode, Scalar, Value};

/// A variable that the loop carries, as the body has it.
pub struct Tracked {
    pub value: Value,
    pub variable: Variable,
}

/// An addition of an ordered sum, taken out of the loop.
pub struct Addition {
    /// Which carried variable it is for.
    pub variable: usize,
    pub update: Update,
    /// A multiplication that the host may fuse with it.
    pub product: Option<Value>,
    /// What the loop hands over.
    pub operands: Vec<Value>,
}

impl Addition {
    pub fn all(tracked: &[Tracked]) -> Vec<Self> {
        let mut all = Vec::new();
        for (variable, each) in tracked.iter().enumerate() {
            let Variable::Reduced(carried, updates) = &each.variable else { continue };
            for &update in updates.iter().filter(|_| carried.fold == Fold::Ordered) {
                let may_fuse = [update.new, update.instruction]
                    .iter()
                    .all(|each| each.is_instruction() && each.fast_math().contains(&"contract"));
                let is_alone = update.new.users().count() == 1 && update.new.block() == update.instruction.block();
                let product = Some(update.new).filter(|new| {
                    new.has(Opcode::LLVMFMul) && may_fuse && is_alone && !update.instruction.has(Opcode::LLVMCall)
                });
                let operands =
                    product.unwrap_or(update.instruction).operands().filter(|&each| each != update.old).collect();
                all.push(Self { variable, update, product, operands });
            }
        }
        all
    }
}

/// A word of a record or a piece. An integer fills it, so that the runtime can read it.
pub fn store_word(cursor: &Cursor, value: Value, base: Value, offset: usize) {
    let is_integer = matches!(value.scalar(), Some(Scalar::Int(_)));
    cursor.store(if is_integer { cursor.to_word(cursor.freeze(value)) } else { value }, base, offset);
}

pub fn load_word(cursor: &Cursor, like: Value, base: Value, offset: usize) -> Value {
    match like.scalar() {
        Some(Scalar::Int(_)) => cursor.convert(cursor.load(cursor.function.integer_type(64), base, offset), like.ty()),
        _ => cursor.load(like.ty(), base, offset),
    }
}

/// What a steady variable that starts as `initial` is after so many `iterations`.
pub fn advanced(cursor: &Cursor, initial: Value, growth: Growth, iterations: Value) -> Value {
    let growth = match growth {
        Growth::Fixed(number) => cursor.word(number),
        Growth::Scaled(by, factor) => cursor.binary(Opcode::LLVMMul, cursor.to_word(by), cursor.word(factor)),
    };
    let gained = cursor.binary(Opcode::LLVMMul, iterations, growth);
    match initial.scalar() {
        Some(Scalar::Pointer) => cursor.displace(initial, gained),
        _ => cursor.binary(Opcode::LLVMAdd, initial, cursor.convert(gained, initial.ty())),
    }
}

pub struct Rewriter<'a> {
    body: &'a Body,
    /// These write before the loop, and after its last iteration.
    pub start: Cursor,
    end: Cursor,
    /// Returns with the piece not done.
    pub stop: Block,
}

/// `marker` is the call that starts each iteration.
pub fn rewrite(
    body: &Body,
    survey: &Survey<'_>,
    arrays: &Arrays,
    cycle: &Cycle<'_>,
    marker: Value,
    tracked: &[Tracked],
) {
    let (function, fences) = (body.function(), Fences::of(survey, arrays));
    let [finish, stop, never] = [(); 3].map(|_| function.add_block());
    Cursor::at_end(finish).finish();
    Cursor::at_end(stop).finish();
    Cursor::at_end(never).unreachable();
    let ending = survey.loops[&SHARED].ending.expect("the shared loop is counted");
    for &[from, to] in survey.leaves.iter().chain([&[ending.exiting, ending.exit]]) {
        from.redirect(to, never);
    }
    // A branch to nowhere would be kept as an assumption, and its bound computed for that.
    let test = ending.exiting.terminator();
    test.set_operand(0, function.integer_type(1).integer(-i64::from(ending.exiting.successors()[0] != never)));
    let (start, end) = (Cursor::before(cycle.preheader.terminator()), Cursor::before(finish.terminator()));
    let rewriter = Rewriter { body, start, end, stop };

    let first = rewriter.start.load(function.integer_type(64), body.piece(), offset_of!(Piece, first));
    let last = rewriter.start.load(function.integer_type(64), body.piece(), offset_of!(Piece, end));
    let counter =
        Cursor::before(cycle.whole.header.instructions().next().expect("a block is not empty")).phi(first.ty());
    let at_latch = Cursor::before(cycle.latch.terminator());
    counter.add_incoming(first, cycle.preheader);
    counter.add_incoming(at_latch.binary(Opcode::LLVMAdd, counter, at_latch.word(1)), cycle.latch);
    for (index, each) in tracked.iter().enumerate() {
        rewriter.variable(index, each, first, cycle);
    }
    if arrays.is_pipeline {
        pipeline::divide_columns(&rewriter, survey, body.piece());
    }
    rewriter.terms(&Addition::all(tracked));
    let done = rewriter.end.store(rewriter.end.word(1), body.piece(), offset_of!(Piece, is_done));

    let own_copies = arrays.written.iter().enumerate().filter(|(_, array)| !array.is_undecided);
    own_copies.for_each(|(index, _)| body.copy(index).mark_unaliased());
    let mut copies = FxHashMap::default();
    for (index, access) in survey.accesses.iter().enumerate() {
        match (&arrays.safety[index], arrays.array_of(index).map(|array| (array, arrays.written[array].kind.role))) {
            (_, Some((array, Role::Private))) => {
                let copy = rewriter.in_copy(access.touch.pointer(), access.root, array, &mut copies);
                access.touch.instruction.set_operand(access.touch.operand, copy);
            }
            (Safety::Planned, _)
                if survey.nodes[access.address].depths == 0 && arrays.role_of(index) != Some(Role::Bins) =>
            {
                // The runtime has shown that no iteration writes it.
                Some(access.touch.instruction)
                    .filter(|each| each.has(Opcode::LLVMLoad))
                    .into_iter()
                    .for_each(|load| load.mark("invariant.load"));
            }
            _ => {}
        }
    }
    for (index, array) in arrays.written.iter().enumerate().filter(|(_, array)| array.kind.role == Role::Bins) {
        let touches = array.accesses.iter().map(|&access| survey.accesses[access].touch);
        rewriter.bins(index, array.is_open, touches.filter(|touch| touch.is_write).map(|touch| touch.instruction));
    }
    fences.insert(&rewriter, done);
    let is_over = Cursor::before(marker).compare(IntPredicate::LLVMIntEQ, counter, last);
    Cursor::leave_if(is_over, marker, finish, false);
    let carries = marker.callee().expect("the marker is a call");
    marker.remove();
    carries.delete_if_unused();
}

impl Rewriter<'_> {
    pub fn window(&self, array: usize, field: usize) -> Value {
        self.start.load(self.start.function.integer_type(64), self.body.windows(), array * size_of::<Window>() + field)
    }

    fn variable(&self, index: usize, Tracked { value, variable }: &Tracked, first: Value, cycle: &Cycle<'_>) {
        let (start, piece) = (&self.start, self.body.piece());
        let initial = match variable {
            Variable::Overwritten => None,
            Variable::Steady(growth) => Some(advanced(start, value.incoming(cycle.preheader), *growth, first)),
            Variable::Reduced(carried, _) if carried.fold == Fold::Ordered => return,
            Variable::Reduced(carried, updates) if counts_updates(*carried) => {
                self.note_choices(index, updates);
                Some(value.ty().float(if carried.takes & takes::GREATER != 0 {
                    f64::NEG_INFINITY
                } else {
                    f64::INFINITY
                }))
            }
            Variable::Reduced(carried, updates) => {
                updates
                    .iter()
                    .filter(|_| carried.fold == Fold::Add)
                    .for_each(|update| update.instruction.allow_wrapping());
                matches!(carried.fold, Fold::Add | Fold::Xor).then(|| value.ty().zero())
            }
        };
        if let Some(initial) = initial {
            value.set_incoming(cycle.preheader, initial);
        }
        store_word(&self.end, *value, piece, offset_of!(Piece, values) + 8 * index);
    }

    /// A local word that starts as `initial`.
    pub fn accumulator(&self, initial: Value) -> Value {
        let variable = self.start.variable(1);
        self.start.store(initial, variable, 0);
        variable
    }

    fn note_choices(&self, index: usize, updates: &[Update]) {
        let byte = self.start.function.integer_type(8);
        let seen = self.accumulator(byte.zero());
        for update in updates {
            let cursor = Cursor::before(update.instruction);
            let now = cursor.select(cursor.is_nan(update.new), byte.integer(3), byte.integer(1));
            cursor.store(cursor.binary(Opcode::LLVMOr, cursor.load(byte, seen, 0), now), seen, 0);
        }
        self.end.store(self.end.load(byte, seen, 0), self.body.piece(), offset_of!(Piece, seen) + index);
    }

    /// Has each addition write its operands to the piece's terms. The chain of sums is then unused.
    fn terms(&self, additions: &[Addition]) {
        if additions.is_empty() {
            return;
        }
        let (pointer, piece) = (self.start.function.pointer_type(), self.body.piece());
        let next = self.accumulator(self.start.load(pointer, piece, offset_of!(Piece, terms)));
        for (number, addition) in additions.iter().enumerate() {
            let cursor = Cursor::before(addition.update.instruction);
            let term = cursor.load(pointer, next, 0);
            cursor.store(cursor.word(number as i64), term, 0);
            addition.operands.iter().zip(1..).for_each(|(&operand, word)| _ = cursor.store(operand, term, 8 * word));
            cursor.store(cursor.displace(term, cursor.word(TERM_BYTES as i64)), next, 0);
        }
        self.end.store(self.end.load(pointer, next, 0), piece, offset_of!(Piece, terms));
    }

    /// What `pointer`, which derives from `root`, is in the thread's copy of `array`.
    fn in_copy(&self, pointer: Value, root: Value, array: usize, copies: &mut FxHashMap<Value, Value>) -> Value {
        if let Some(&known) = copies.get(&pointer) {
            return known;
        }
        let copy = if pointer == root || !pointer.is_instruction() {
            let start = self.window(array, offset_of!(Window, start));
            let after =
                pointer.block().map(|block| if pointer.has(Opcode::LLVMPHI) { block.start() } else { pointer.next() });
            let own = after.map(Cursor::before);
            let cursor = own.as_ref().unwrap_or(&self.start);
            // Constant offsets stay in sight, for the host to tell the elements apart.
            let base =
                cursor.displace(self.body.copy(array), cursor.binary(Opcode::LLVMSub, cursor.to_word(root), start));
            if pointer == root {
                base
            } else {
                cursor.displace(base, cursor.binary(Opcode::LLVMSub, cursor.to_word(pointer), cursor.to_word(root)))
            }
        } else if pointer.has(Opcode::LLVMPHI) {
            let phi = Cursor::before(pointer).phi(pointer.ty());
            copies.insert(pointer, phi);
            for (value, from) in pointer.edges().collect::<Vec<_>>() {
                phi.add_incoming(self.in_copy(value, root, array, copies), from);
            }
            phi
        } else {
            let is_pointer = |operand: Value| operand.scalar() == Some(Scalar::Pointer);
            Cursor::before(pointer)
                .copy(pointer, |each| if is_pointer(each) { self.in_copy(each, root, array, copies) } else { each })
        };
        copies.insert(pointer, copy);
        copy
    }

    fn bins(&self, array: usize, is_open: bool, stores: impl Iterator<Item = Value>) {
        let (start, length) =
            (self.window(array, offset_of!(Window, start)), self.window(array, offset_of!(Window, length)));
        let used = self.accumulator(if is_open { self.window(array, offset_of!(Window, used)) } else { length });
        let increments: Vec<(Value, [Value; 2])> =
            stores.map(|store| (store, increment(store).expect("bins are only added to"))).collect();
        for (store, [load, sum]) in increments {
            let cursor = Cursor::before(load);
            let offset = cursor.binary(Opcode::LLVMSub, cursor.to_word(load.operand(0)), start);
            let bin = cursor.displace(self.body.copy(array), offset);
            if is_open {
                cursor.store(cursor.binary(Opcode::LLVMOr, cursor.load(offset.ty(), used, 0), offset), used, 0);
                let width = self.start.word(sum.scalar().map_or(8, Scalar::bytes) as i64 - 1);
                let limit = self.start.binary(Opcode::LLVMSub, length, width);
                Cursor::leave_if(cursor.compare(IntPredicate::LLVMIntUGE, offset, limit), load, self.stop, true);
            }
            load.set_operand(0, bin);
            load.remove_metadata("range");
            store.set_operand(1, bin);
            sum.allow_wrapping();
        }
        self.end.store(
            self.end.load(length.ty(), used, 0),
            self.body.windows(),
            array * size_of::<Window>() + offset_of!(Window, used),
        );
    }
}
