//! Tests the addresses of reads that the runtime cannot bound, against the windows of the arrays that are written.
//!
//! A test before each read stops the loop before it sees a wrong value, but keeps the host from unrolling it. Where a
//! wrong value can only lead to other wrong floats, which are put back anyway, the test can wait.

use std::mem::offset_of;

use skewer_share::plan::Window;

use super::arrays::{Arrays, Safety};
use super::counting::{Cycle, Growth};
use super::effects::{Size, Touch};
use super::rewrite::Rewriter;
use super::survey::{Access, SHARED, Survey};
use crate::ir::cursor::Cursor;
use crate::ir::{Displacement, IntPredicate, Opcode, Scalar, Value};

/// An address as `base[index]`.
#[derive(Clone, Copy)]
struct Element {
    base: Value,
    index: Value,
    bytes: i64,
}

enum Method {
    /// The address is tested before each read.
    Each,
    /// One comparison clears the subscripts from zero up to the next window, and only others get the full test.
    EachIndex(Element),
    /// The greatest subscript gets that comparison, when the piece ends.
    Greatest(Element),
    /// An inner loop counts the subscript up from `first`. All that it has covered is tested before `after`.
    Sweep { element: Element, first: Value, after: Value },
}

struct Fence {
    touch: Touch,
    arrays: Vec<usize>,
    method: Method,
}

pub struct Fences(Vec<Fence>);

fn is_float(value: Value) -> bool {
    matches!(value.scalar(), Some(Scalar::F32 | Scalar::F64))
}

/// Whether floats, in registers or in written memory, only ever lead to floats.
fn floats_steer_nothing(survey: &Survey<'_>, arrays: &Arrays) -> bool {
    let only_chooses = |test: Value| test.users().all(|user| user.has(Opcode::LLVMSelect) && is_float(user));
    let keeps_floats = |each: Value| match each.opcode() {
        Some(Opcode::LLVMStore) => true,
        Some(Opcode::LLVMFCmp) => only_chooses(each),
        Some(Opcode::LLVMLoad) => is_float(each) || !super::values::root(each.operand(0)).has(Opcode::LLVMAlloca),
        _ => is_float(each) || !each.operands().any(is_float) || super::survey::calls(each, super::body::CARRIES),
    };
    let written = || arrays.written.iter().flat_map(|array| &array.accesses).map(|&index| &survey.accesses[index]);
    let reads_back = |read: &Access| !read.touch.is_write && !is_float(read.touch.instruction);
    survey.function.instructions().all(keeps_floats) && !written().any(reads_back)
}

impl Fences {
    pub fn of(survey: &Survey<'_>, arrays: &Arrays) -> Self {
        let may_wait = arrays.may_stop() && floats_steer_nothing(survey, arrays);
        let fence = |(access, safety): (&Access, &Safety)| {
            let Safety::Fenced(near) = safety else { return None };
            let method = method(survey, access, may_wait && is_float(access.touch.instruction));
            Some(Fence { touch: access.touch, arrays: near.clone(), method: method.unwrap_or(Method::Each) })
        };
        Self(survey.accesses.iter().zip(&arrays.safety).filter_map(fence).collect())
    }

    /// `done` is the store that marks the piece as done.
    pub fn insert(self, rewriter: &Rewriter<'_>, done: Value) {
        for Fence { touch, arrays, method } in self.0 {
            let at_read = Cursor::before(touch.instruction);
            let (early, bytes) = match touch.size {
                Size::Fixed(bytes) => (&rewriter.start, at_read.word(bytes as i64)),
                Size::Computed(bytes) => (&at_read, at_read.to_word(bytes)),
                Size::Summarised => unreachable!("a loop that follows calls has no fences"),
            };
            // The addresses from which a read would reach into each window.
            let overhang = early.binary(Opcode::LLVMSub, bytes, early.word(1));
            let widened = |&array: &usize| {
                let start = early.binary(Opcode::LLVMSub, rewriter.window(array, offset_of!(Window, start)), overhang);
                [start, early.binary(Opcode::LLVMAdd, rewriter.window(array, offset_of!(Window, length)), overhang)]
            };
            let windows: Vec<[Value; 2]> = arrays.iter().map(widened).collect();
            let stop_if = |condition: Value, place: Value| Cursor::leave_if(condition, place, rewriter.stop, true);
            let remembered = |value: Value| {
                let variable = rewriter.accumulator(at_read.word(0));
                at_read.store(value, variable, 0);
                move |cursor: &Cursor| cursor.load(value.ty(), variable, 0)
            };
            let test_at = |place: Value| {
                for &window in &windows {
                    let cursor = Cursor::before(place);
                    stop_if(is_inside(&cursor, cursor.to_word(touch.pointer()), window), place);
                }
            };
            match method {
                Method::Each => test_at(touch.instruction),
                Method::EachIndex(Element { base, index, bytes }) => {
                    let clear = clear_elements(&at_read, at_read.to_word(base), bytes, &windows);
                    let is_beyond = at_read.compare(IntPredicate::LLVMIntUGE, at_read.to_word(index), clear);
                    test_at(Cursor::rarely(is_beyond, touch.instruction));
                }
                Method::Greatest(Element { base, index, bytes }) => {
                    let (greatest, index) = (rewriter.accumulator(at_read.word(0)), at_read.to_word(index));
                    let old = at_read.load(index.ty(), greatest, 0);
                    let is_greater = at_read.compare(IntPredicate::LLVMIntUGT, index, old);
                    at_read.store(at_read.select(is_greater, index, old), greatest, 0);
                    let cursor = Cursor::before(done);
                    let clear = clear_elements(&cursor, remembered(at_read.to_word(base))(&cursor), bytes, &windows);
                    stop_if(
                        cursor.compare(IntPredicate::LLVMIntUGE, cursor.load(index.ty(), greatest, 0), clear),
                        done,
                    );
                }
                Method::Sweep { element, first, after } => {
                    let offset = at_read.binary(Opcode::LLVMMul, at_read.to_word(first), at_read.word(element.bytes));
                    let low = remembered(at_read.binary(Opcode::LLVMAdd, at_read.to_word(element.base), offset));
                    let high = remembered(at_read.to_word(touch.pointer()));
                    for &[start, length] in &windows {
                        let cursor = Cursor::before(after);
                        let (low, high) = (low(&cursor), high(&cursor));
                        let reach = cursor.binary(Opcode::LLVMSub, high, low);
                        let window = [
                            cursor.binary(Opcode::LLVMSub, start, reach),
                            cursor.binary(Opcode::LLVMAdd, length, reach),
                        ];
                        stop_if(is_inside(&cursor, low, window), after);
                    }
                }
            }
        }
    }
}

fn method(survey: &Survey<'_>, access: &Access, may_wait: bool) -> Option<Method> {
    let (pointer, scope) = (access.touch.pointer(), access.site.scope);
    let displacements = pointer.has(Opcode::LLVMGetElementPtr).then(|| pointer.displacements(survey.function))??;
    let [Displacement::Scaled(index, bytes @ 1..)] = displacements[..] else { return None };
    let element = Element { base: pointer.operand(0), index, bytes: bytes as i64 };
    let base_scope = survey.nodes[*survey.values.get(&element.base)?].scope;
    if base_scope == Some(scope) || index.scalar() == Some(Scalar::Int(1)) {
        return None;
    } else if !may_wait {
        return Some(Method::EachIndex(element));
    }
    let sweep = || {
        let (whole, counter) =
            (&survey.flow[scope], if index.has(Opcode::LLVMSExt) { index.operand(0) } else { index });
        let (cycle, shape) = (Cycle::of(survey.function, survey.flow, whole)?, whole.shape?);
        let is_counter = scope != SHARED && whole.header.phis().any(|phi| phi == counter);
        let rises = is_counter && matches!(cycle.growth(counter)?, Growth::Fixed(1..=64));
        let stays =
            rises && (counter.scalar() == Some(Scalar::Int(64)) || counter.incoming(cycle.latch).has_no_signed_wrap());
        stays.then(|| Method::Sweep {
            element,
            first: counter.incoming(cycle.preheader),
            after: shape.exit.terminator(),
        })
    };
    sweep().or(Some(if base_scope.is_none() { Method::Greatest(element) } else { Method::EachIndex(element) }))
}

fn is_inside(cursor: &Cursor, address: Value, [start, length]: [Value; 2]) -> Value {
    cursor.compare(IntPredicate::LLVMIntULT, cursor.binary(Opcode::LLVMSub, address, start), length)
}

/// How many elements lie between `base` and the next of `windows`.
fn clear_elements(cursor: &Cursor, base: Value, bytes: i64, windows: &[[Value; 2]]) -> Value {
    let mut gap = cursor.word(-1);
    for &window in windows {
        let own = cursor.select(
            is_inside(cursor, base, window),
            cursor.word(0),
            cursor.binary(Opcode::LLVMSub, window[0], base),
        );
        gap = cursor.select(cursor.compare(IntPredicate::LLVMIntULT, own, gap), own, gap);
    }
    cursor.binary(Opcode::LLVMUDiv, gap, cursor.word(bytes))
}
