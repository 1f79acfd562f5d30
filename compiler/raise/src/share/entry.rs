//! The record in which the loop's function hands its values to the threads, and the function that unpacks it.
//!
//! A record is the plan's keys, the carried variables, and the body's inputs, in words of eight bytes.

use std::mem::offset_of;

use skewer_share::plan::{MOST_ARRAYS, Piece, Role, TERM_BYTES, Window};

use super::arrays::Arrays;
use super::body::Body;
use super::rewrite::{Addition, load_word};
use crate::ir::cursor::Cursor;
use crate::ir::outline::Provisional;
use crate::ir::{Block, IntPredicate, Opcode, Value};
use crate::prepare::RAISED;

/// Where each value is in the record, in bytes.
pub struct Layout {
    pub carried: Vec<usize>,
    pub inputs: Vec<usize>,
    pub words: usize,
}

impl Layout {
    pub fn of(body: &Body, keys: usize) -> Self {
        let mut words = keys + body.initial_values.len();
        let mut place = |input: &Value| {
            let offset = 8 * words;
            words += input.store_bytes(body.function()).unwrap_or(8).div_ceil(8) as usize;
            offset
        };
        let inputs = body.inputs.iter().map(&mut place).collect();
        Self { carried: (keys..keys + body.initial_values.len()).map(|word| 8 * word).collect(), inputs, words }
    }
}

/// The function that the runtime calls with the record, a piece, and the thread's windows.
pub fn entry(body: &Body, layout: &Layout, arrays: &Arrays, additions: &[Addition]) -> Provisional {
    let pointer = body.function().pointer_type();
    let provisional = Provisional::new(&format!("{}.piece", body.function().name()), &[pointer; 3], body.function());
    let function = provisional.function();
    function.set(RAISED);
    function.add_mark(Some(0), c"noalias", 0);
    let [record, piece, windows] = [0, 1, 2].map(|index| function.argument(index));
    let mut block = function.add_block();
    if !additions.is_empty() {
        let (cursor, adding) = (Cursor::at_end(block), function.add_block());
        block = function.add_block();
        cursor.branch(cursor.compare(IntPredicate::LLVMIntEQ, windows, pointer.zero()), adding, block);
        add_terms(adding, record, piece, layout, additions);
    }
    let cursor = Cursor::at_end(block);
    let offsets = layout.inputs.iter().chain(&layout.carried);
    let mut arguments: Vec<Value> =
        body.passed().zip(offsets).map(|(like, &offset)| load_word(&cursor, like, record, offset)).collect();
    arguments.extend([piece, windows]);
    for array in 0..MOST_ARRAYS {
        let field =
            |offset: usize| cursor.load(function.integer_type(64), windows, array * size_of::<Window>() + offset);
        let address = match arrays.written.get(array).map(|array| array.kind.role) {
            Some(Role::Private) => {
                cursor.binary(Opcode::LLVMAdd, field(offset_of!(Window, start)), field(offset_of!(Window, copy)))
            }
            Some(Role::Bins) => field(offset_of!(Window, copy)),
            _ => cursor.word(0),
        };
        arguments.push(cursor.cast(Opcode::LLVMIntToPtr, address, pointer));
    }
    cursor.call(body.function(), &arguments);
    cursor.finish();
    // It keeps its name, its lines, and what is known of its arguments.
    body.function().add_mark(None, c"noinline", 0);
    provisional
}

/// Makes the additions whose terms lie between the piece's `first` and its `terms`, on the sums in the record.
fn add_terms(start: Block, record: Value, piece: Value, layout: &Layout, additions: &[Addition]) {
    let cursor = Cursor::at_end(start);
    let (function, pointer) = (cursor.function, cursor.function.pointer_type());
    let [first, end] =
        [offset_of!(Piece, first), offset_of!(Piece, terms)].map(|offset| cursor.load(pointer, piece, offset));
    let [header, mut block, done] = [(); 3].map(|_| function.add_block());
    cursor.jump(header);
    Cursor::at_end(done).finish();
    let cursor = Cursor::at_end(header);
    let term = cursor.phi(pointer);
    term.add_incoming(first, start);
    let next = cursor.displace(term, cursor.word(TERM_BYTES as i64));
    cursor.branch(cursor.compare(IntPredicate::LLVMIntEQ, term, end), done, block);
    for (number, Addition { variable, update, product, operands }) in additions.iter().enumerate() {
        let mut own = block;
        if number + 1 < additions.len() {
            let cursor = Cursor::at_end(block);
            (own, block) = (function.add_block(), function.add_block());
            let tag = cursor.load(function.integer_type(64), term, 0);
            cursor.branch(cursor.compare(IntPredicate::LLVMIntEQ, tag, cursor.word(number as i64)), own, block);
        }
        let cursor = Cursor::at_end(own);
        let handed = |operand: Value| match operands.iter().position(|&each| each == operand) {
            Some(word) => cursor.load(operand.ty(), term, 8 * (word + 1)),
            None => cursor.load(operand.ty(), record, layout.carried[*variable]),
        };
        let sum = cursor.copy(update.instruction, |operand| {
            if Some(operand) == *product { cursor.copy(operand, handed) } else { handed(operand) }
        });
        cursor.store(sum, record, layout.carried[*variable]);
        cursor.jump(header);
        term.add_incoming(next, own);
    }
}
