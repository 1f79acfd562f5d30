//! Copies a loop into a function of its own, with its callees inlined.
//!
//! That function is what is analysed, and then what the threads run. The host's own loop stays as it is, for when they
//! do not.

use std::ffi::CStr;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_share::plan::MOST_ARRAYS;

use super::calls;
use super::counting::{Cycle, Ending};
use super::effects::{Callees, MOST_INLINED};
use crate::flow::Flow;
use crate::ir::cursor::Cursor;
use crate::ir::outline::Provisional;
use crate::ir::{Block, Function, Opcode, Scalar, Value};
use crate::prepare::RAISED;
use crate::refusal::{Outcome, Refusal};

/// A call of this starts each iteration, and keeps track of the variables that the loop carries.
pub const CARRIES: &str = "skewer.carries";
/// These stand for the loop's end, and for any other way out of it.
pub const ENDS: &str = "skewer.ends";
pub const LEAVES: &str = "skewer.leaves";
/// LLVM's encoding of `memory(inaccessiblemem: readwrite)`.
const INACCESSIBLE_MEMORY: u64 = 0b1100;
const PASSES: &CStr = c"sroa,early-cse<memssa>,instsimplify,simplifycfg,sroa<modify-cfg>,early-cse<memssa>,instsimplify,adce,simplifycfg,loop-simplify";
/// In bytes. A worker's stack may be much smaller than the program's.
const LARGEST_FRAME: u64 = 128 << 10;

/// Its arguments are the inputs, the carried variables' initial values, the piece, the windows, and for each written
/// array the thread's own copy.
pub struct Body {
    pub provisional: Provisional,
    /// The values of the loop's function that it uses.
    pub inputs: Vec<Value>,
    pub initial_values: Vec<Value>,
}

impl Body {
    pub fn function(&self) -> Function {
        self.provisional.function()
    }

    /// What each of the first arguments is in the loop's function.
    pub fn passed(&self) -> impl Iterator<Item = Value> {
        self.inputs.iter().chain(&self.initial_values).copied()
    }

    /// What a constant or one of the first arguments is in the loop's function.
    pub fn source(&self, value: Value) -> Value {
        self.passed()
            .enumerate()
            .find(|&(index, _)| self.function().argument(index) == value)
            .map_or(value, |(_, source)| source)
    }

    pub fn piece(&self) -> Value {
        self.function().argument(self.passed().count())
    }

    pub fn windows(&self) -> Value {
        self.function().argument(self.passed().count() + 1)
    }

    pub fn copy(&self, array: usize) -> Value {
        self.function().argument(self.passed().count() + 2 + array)
    }

    pub fn of(cycle: &Cycle<'_>, ending: &Ending, flow: &Flow, name: &str, callees: &mut Callees) -> Outcome<Self> {
        let (outer, whole) = (cycle.function, cycle.whole);
        let refuse = |reason: &str| Refusal::of_loop(whole.place, reason);
        let blocks: Vec<Block> = flow.blocks.iter().copied().filter(|block| whole.blocks.contains(block)).collect();
        let carried: Vec<Value> = whole.header.phis().collect();
        let uses = |each: Value| match carried.contains(&each) {
            true => vec![each.incoming(cycle.latch)],
            false => each.operands().chain(each.called()).collect(),
        };
        let mut seen = FxHashSet::default();
        let used = blocks.iter().flat_map(|block| block.instructions()).flat_map(uses);
        let used = used.filter(|&value| {
            (value.is_argument() || value.is_instruction()) && !cycle.defines(value) && seen.insert(value)
        });
        let (locals, inputs): (Vec<Value>, Vec<Value>) = used.partition(|&value| is_local(value, cycle));
        let initial_values: Vec<Value> = carried.iter().map(|phi| phi.incoming(cycle.preheader)).collect();
        if inputs.iter().any(|input| input.store_bytes(outer).is_none())
            || carried.iter().any(|phi| phi.scalar().is_none())
        {
            return Err(refuse("uses a value that cannot be handed to a thread"));
        }

        // Its room on the stack may hold something else while the threads run.
        let is_scoped =
            |input: &Value| input.users().any(|user| cycle.defines(user) && user.calls_intrinsic("lifetime"));
        if inputs.iter().any(is_scoped) {
            return Err(refuse("has a local variable that outlives an iteration"));
        }

        let passed = inputs.iter().chain(&initial_values).map(|value| value.ty());
        let types: Vec<_> = passed.chain([outer.pointer_type(); 2 + MOST_ARRAYS]).collect();
        let body = Self { provisional: Provisional::new(name, &types, outer), inputs, initial_values };
        let function = body.function();
        function.describe_like(outer, whole.place.line);
        function.set(RAISED);
        [body.piece(), body.windows()].into_iter().for_each(Value::mark_unaliased);
        let pointers: Vec<Value> = body.passed().filter(|value| value.scalar() == Some(Scalar::Pointer)).collect();
        for (index, &input) in body.inputs.iter().enumerate().filter(|(_, input)| pointers.contains(input)) {
            if let Some(bytes) = input.readable_bytes() {
                function.add_mark(Some(index), c"dereferenceable", bytes);
                function.add_mark(Some(index), c"align", input.known_alignment());
            }
            if input.is_uncaptured_object() && pointers.iter().filter(|other| other.may_derive_from(input)).count() == 1
            {
                function.add_mark(Some(index), c"noalias", 0);
            }
        }

        let entry = function.add_block();
        let cursor = Cursor::at_end(entry);
        let mut values: Vec<[Value; 2]> =
            body.inputs.iter().enumerate().map(|(index, &input)| [input, function.argument(index)]).collect();
        values.extend(locals.iter().map(|&local| [local, cursor.copy(local, |size| size)]));
        let stub = |name: &str| {
            let block = function.add_block();
            let cursor = Cursor::at_end(block);
            cursor.call(cursor.declare(name, None, None), &[]);
            cursor.finish();
            block
        };
        let mut outside = FxHashMap::from_iter([(cycle.preheader, entry)]);
        for exit in blocks.iter().flat_map(|block| block.successors()).filter(|next| !whole.blocks.contains(next)) {
            outside.entry(exit).or_insert_with(|| stub(LEAVES));
        }
        let copies =
            function.copy_in(&blocks, &values, &outside.iter().map(|(&old, &new)| [old, new]).collect::<Vec<_>>());
        let exiting = copies[blocks.iter().position(|&block| block == ending.exiting).expect("it is in the loop")];
        exiting.redirect(outside[&ending.exit], stub(ENDS));
        cursor.jump(copies[0]);
        let phis: Vec<Value> = copies[0].phis().collect();
        for (index, phi) in phis.iter().enumerate() {
            phi.set_incoming(entry, function.argument(body.inputs.len() + index));
        }
        keep_track_of(&phis, &Cursor::before(copies[0].start()));

        let leaves = cursor.declare(LEAVES, None, None);
        let is_inlined = flatten(function, callees, |value| body.source(value));
        // A function of another file may have kept a variable's address.
        if is_inlined && !callees.follows_calls {
            body.drop_unread_stores(cycle);
        }
        leaves.delete_if_unused();
        if !is_inlined {
            return Err(refuse("calls too much code"));
        } else if function.instructions().map(Value::stack_bytes).sum::<u64>() > LARGEST_FRAME {
            return Err(refuse("has local arrays that may not fit on a thread's stack"));
        }
        Ok(body)
    }

    /// A variable that only the loop uses, and that it no longer reads, was there to be passed to a callee.
    fn drop_unread_stores(&self, cycle: &Cycle<'_>) {
        for (index, input) in self.inputs.iter().enumerate().filter(|(_, input)| input.has(Opcode::LLVMAlloca)) {
            let argument = self.function().argument(index);
            let stores: Vec<Value> = argument.users().collect();
            let is_unread = stores.iter().all(|user| user.has(Opcode::LLVMStore) && user.operand(0) != argument);
            if is_unread && input.users().all(|user| cycle.defines(user)) {
                stores.into_iter().for_each(Value::remove);
            }
        }
    }
}

/// Whether `value` is a variable that holds nothing when an iteration starts: it is never read, or lives within one.
pub fn is_local(value: Value, cycle: &Cycle<'_>) -> bool {
    if value.stack_bytes() == 0 {
        return false;
    }
    let is_end = |user: Value| user.calls_intrinsic("lifetime.end") && user.operand(0) == value;
    let is_only_written = |user: Value| user.calls_intrinsic("memcpy") && user.operand(1) != value;
    if value.users().all(is_only_written) {
        return true;
    }
    // An address that was computed from it before the loop would still lead to the original.
    if !value.users().all(|user| cycle.defines(user) || is_end(user)) {
        return false;
    }
    let starts: Vec<Value> = value.users().filter(|user| user.calls_intrinsic("lifetime.start")).collect();
    let [start] = starts[..] else { return false };
    let Some(first) = start.block().filter(|_| cycle.defines(start)) else { return false };
    if first.instructions().skip_while(|&each| each != start).any(is_end) {
        return true;
    }
    let ends: FxHashSet<Block> = value.users().filter(|&user| is_end(user)).filter_map(Value::block).collect();
    let (mut pending, mut seen) = (first.successors(), FxHashSet::default());
    while let Some(block) = pending.pop() {
        if block == cycle.whole.header {
            return false;
        } else if cycle.whole.blocks.contains(&block) && !ends.contains(&block) && seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    true
}

/// Writes a call of [`CARRIES`].
pub fn keep_track_of(values: &[Value], cursor: &Cursor) {
    let carries = cursor.declare(CARRIES, None, None);
    carries.add_mark(None, c"willreturn", 0);
    carries.add_mark(None, c"memory", INACCESSIBLE_MEMORY);
    cursor.call(carries, values);
}

/// Inlines the callees of `function`, and puts its variables in registers. False if they are too large.
/// `source` gives what an argument stands for.
pub fn flatten(function: Function, callees: &mut Callees, source: impl Fn(Value) -> Value) -> bool {
    if !inline_calls(function, callees) {
        return false;
    }
    if callees.follows_calls {
        calls::pass_copies(function, source);
    }
    function.split_records();
    function.simplify(PASSES);
    function.erase_unread_copies();
    true
}

/// False if the callees are too large. A call that might throw is one that the threads never reach.
fn inline_calls(function: Function, callees: &mut Callees) -> bool {
    let own_tags: FxHashSet<_> = function.instructions().filter_map(|each| each.metadata("tbaa")).collect();
    let mut budget = MOST_INLINED;
    loop {
        function.drop_unwinding();
        let calls: Vec<(Value, usize)> =
            function.instructions().filter_map(|each| Some((each, callees.size(each)?))).collect();
        let Some(left) = budget.checked_sub(calls.iter().map(|(_, size)| size).sum()) else { return false };
        budget = left;
        if calls.into_iter().filter(|(call, _)| call.inline_anyway()).count() == 0 {
            break;
        }
    }
    // flang's tags keep two dummy arguments apart, which is true only within one call.
    for instruction in function.instructions() {
        if instruction
            .metadata("tbaa")
            .is_some_and(|tag| !own_tags.contains(&tag) && tag.type_name().starts_with("dummy arg"))
        {
            instruction.remove_metadata("tbaa");
        }
    }
    true
}
