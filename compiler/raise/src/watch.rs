//! Has a nest count its runs for `SKEWER_REPORT`. Once its site is known to be quiet, that costs a load and two branches.

use skewer_share::plan::{self, Site, Verdict};

use crate::flow::Shape;
use crate::ir::cursor::Cursor;
use crate::ir::{Block, Function, IntPredicate, Opcode, Place, Value};
use crate::names;
use crate::search::Found;

/// LLVM's encoding of `memory(argmem: readwrite, inaccessiblemem: readwrite)`.
const OWN_MEMORY: u64 = 0b1111;

pub struct Watch {
    /// The nest's [`Site`].
    pub site: Value,
    /// The jump into the nest's guard, and the block after the nest.
    entry: Value,
    exit: Block,
    place: Place,
    /// Local variables.
    start: Value,
    verdict: Value,
}

impl Watch {
    /// `verdict` stands until another is noted.
    pub fn new(entry: Value, exit: Block, place: Place, verdict: Verdict) -> Self {
        let cursor = Cursor::before(entry);
        let site = cursor.function.add_global("skewer.site", &[0; size_of::<Site>()], false);
        let watch = Self { site, entry, exit, place, start: cursor.variable(1), verdict: cursor.variable(1) };
        watch.note_before(entry, verdict);
        watch
    }

    /// For a nest whose guard has just been inserted. Unless costs are ignored, that tests its work first.
    pub fn of_guard(function: Function, Found { nest, name, .. }: &Found, ignore_cost: bool) -> Self {
        let (preheader, Shape { exiting, exit, .. }, place) = (nest.ends[0].preheader, nest.ends[1], nest.places[0]);
        let first = if ignore_cost { Verdict::AssumptionFailed } else { Verdict::TooSmall };
        let watch = Self::new(preheader.terminator(), exit, place, first);
        watch.note_before(preheader.successors()[0].successors()[0].start(), Verdict::AssumptionFailed);
        let calls = function
            .instructions()
            .filter(|each| each.has(Opcode::LLVMCall) && each.callee().is_some_and(|callee| callee.name() == *name));
        calls.collect::<Vec<Value>>().into_iter().for_each(|call| watch.note_before(call, Verdict::HandedBack));
        for from in exit.predecessors().into_iter().filter(|&from| from != exiting) {
            watch.note_before(from.terminator(), Verdict::Optimised);
        }
        watch
    }

    pub fn note(&self, cursor: &Cursor, verdict: Value) {
        cursor.store(verdict, self.verdict, 0);
    }

    fn note_before(&self, instruction: Value, verdict: Verdict) {
        let cursor = Cursor::before(instruction);
        self.note(&cursor, cursor.function.integer_type(32).integer(verdict as i64));
    }

    /// Adds the calls. That splits blocks, so it comes after all guards. `name` is that of the function.
    pub fn finish(self, name: &str) {
        let cursor = Cursor::before(self.entry).placed(self.place);
        let function = cursor.function;
        let (word, half, pointer) = (function.integer_type(64), function.integer_type(32), function.pointer_type());
        let enter = cursor.declare(plan::ENTER, Some(&[pointer]), Some(word));
        let leave = cursor.declare(plan::LEAVE, Some(&[pointer, pointer, word, half]), None);
        for callee in [enter, leave] {
            callee.add_mark(None, c"memory", OWN_MEMORY);
            callee.add_mark(None, c"willreturn", 0);
            callee.add_mark(None, c"cold", 0);
        }
        cursor.store(word.zero(), self.start, 0);
        let may_be_wanted = cursor.compare(IntPredicate::LLVMIntEQ, cursor.load_relaxed(half, self.site), half.zero());
        let cursor = Cursor::before(Cursor::rarely(may_be_wanted, self.entry));
        cursor.store(cursor.call(enter, &[self.site]), self.start, 0);

        let after = self.exit.start();
        let cursor = Cursor::before(after).placed(self.place);
        let start = cursor.load(word, self.start, 0);
        let cursor = Cursor::before(Cursor::rarely(cursor.compare(IntPredicate::LLVMIntNE, start, word.zero()), after));
        let line = if self.place.line > 0 { format!(":{}", self.place.line) } else { String::new() };
        let title = format!("{}{line} in {}\0", function.file_name(), names::plain(name));
        let title = function.add_global("skewer.name", title.as_bytes(), true);
        cursor.call(leave, &[self.site, title, start, cursor.load(half, self.verdict, 0)]);
    }
}
