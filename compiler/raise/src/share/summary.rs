//! Describes an exported function to the loops of other files.
//!
//! A summary is the plan of one iteration of a loop that does nothing but call the function:
//!
//! ```text
//! void scale(double *row, int n) { for (int j = 0; j < n; j++) row[j] *= 2; }
//!
//! __skewer_summary1.pi32.scale:    loop j, n times { read 8 bytes at row + 8 j; write them }
//! ```
//!
//! It is a hidden constant of the object, which only a caller's plan refers to, and weakly.

use rustc_hash::FxHashSet;
use skewer_share::plan::{MOST_STACK, Step};

use super::body::{self, CARRIES, ENDS};
use super::calls::summary_name;
use super::effects::Callees;
use super::nodes::{Key, Knowledge};
use super::program;
use super::survey::{Access, Survey, calls};
use super::values::root;
use crate::flow::Flow;
use crate::ir::cursor::Cursor;
use crate::ir::outline::Provisional;
use crate::ir::{Function, IntPredicate, Opcode, Scalar, Value};
use crate::prepare::RAISED;

/// Larger functions have loops that are worth sharing themselves, and each summary stays in the program.
const MOST_INSTRUCTIONS: usize = 3000;
const MOST_STEPS: usize = 1024;

/// Whether `function`, called `symbol`, computes with floats or is in Fortran. Other code seldom has a loop that gains
/// from summaries, and would compile more slowly for them.
pub fn is_numerical(function: Function, symbol: &str) -> bool {
    let is_float = |value: Value| matches!(value.scalar(), Some(Scalar::F32 | Scalar::F64));
    let has_floats = |each: Value| is_float(each) || each.has(Opcode::LLVMStore) && is_float(each.operand(0));
    symbol.ends_with('_') || symbol.starts_with("_Q") || function.instructions().any(has_floats)
}

/// `None` if the function gets no summary.
pub fn summarise(function: Function) -> Option<()> {
    let is_fit = function.is_exported()
        && function.arguments().next().is_some()
        && [RAISED, "instrument-function-entry-inlined"].iter().all(|key| function.setting(key).is_none())
        && function.instructions().nth(MOST_INSTRUCTIONS).is_none();
    let name = is_fit.then(|| summary_name(function))?.filter(|name| function.global_named(name).is_none())?;
    let mut callees = Callees::new(function, true);
    callees.size_of(function)?;
    let provisional = loop_around(function);
    let own = provisional.function();
    let is_small = body::flatten(own, &mut callees, |value| value)
        && own.instructions().nth(MOST_INSTRUCTIONS).is_none()
        && own.instructions().map(Value::stack_bytes).sum::<u64>() <= MOST_STACK as u64;
    let flow = is_small.then(|| Flow::of(own))?.filter(|flow| !flow.loops.is_empty())?;
    let none = FxHashSet::default();
    let survey = Survey::of(own, &flow, &[], &none, true).ok().filter(|survey| survey.obstacles.is_empty())?;
    let is_bounded = |access: &Access| {
        let knowledge = survey.nodes[access.address].knowledge.max(survey.nodes[access.bytes].knowledge);
        knowledge <= Knowledge::Bounded || access.root.is_read_only_global()
    };
    let parameters: Vec<Value> = own.arguments().take(function.arguments().count()).collect();
    let (steps, keys) = survey.accesses.iter().all(is_bounded).then(|| program::summarise(&survey, &parameters))?;
    // Handing out the address of a static variable would cost the host what it knows of it.
    let address = |key: Key| match key {
        Key::Value(value) if value.is_constant() && !value.is_static_variable() => Some(value.address_if_used()),
        _ => None,
    };
    let addresses: Vec<Value> =
        keys.into_iter().map(address).collect::<Option<_>>().filter(|_| steps.len() <= MOST_STEPS)?;

    let word = |number: i64| function.integer_type(64).integer(number);
    let pinned = parameters.iter().rev().fold(0, |mask, &parameter| mask << 1 | i64::from(is_pinned(parameter)));
    let start = function.add_global("skewer.steps", Step::encode(&steps), true);
    let header = [function.own_address(), start, word(steps.len() as i64), word(pinned)];
    function.export_constant(&name, &[&header[..], &addresses].concat(), start);
    Some(())
}

/// A function with the parameters of `callee` and a count, which calls it so many times.
fn loop_around(callee: Function) -> Provisional {
    let word = callee.integer_type(64);
    let types: Vec<_> = callee.arguments().map(Value::ty).chain([word]).collect();
    let provisional = Provisional::new("skewer.summary", &types, callee);
    let function = provisional.function();
    let mut arguments: Vec<Value> = function.arguments().collect();
    let count = arguments.pop().expect("it was just added");
    let [entry, header, inside, end] = [(); 4].map(|_| function.add_block());
    Cursor::at_end(entry).jump(header);
    let cursor = Cursor::at_end(header);
    let counter = cursor.phi(word);
    counter.add_incoming(word.zero(), entry);
    cursor.branch(cursor.compare(IntPredicate::LLVMIntSLT, counter, count), inside, end);
    let cursor = Cursor::at_end(inside);
    let result = cursor.call(callee, &arguments);
    body::keep_track_of(Some(result).filter(|result| result.store_bytes(callee).is_some()).as_slice(), &cursor);
    counter.add_incoming(cursor.binary(Opcode::LLVMAdd, counter, word.integer(1)), inside);
    cursor.jump(header);
    let cursor = Cursor::at_end(end);
    cursor.call(cursor.declare(ENDS, None, None), &[]);
    cursor.finish();
    provisional
}

/// Whether the function could tell `parameter` from the address of a copy, or use it where the summary does not say.
fn is_pinned(parameter: Value) -> bool {
    if parameter.scalar() != Some(Scalar::Pointer) {
        return false;
    }
    let (mut pending, mut seen) = (vec![parameter], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            let is_harmless = match user.opcode() {
                Some(Opcode::LLVMLoad) => true,
                Some(Opcode::LLVMStore) => user.operand(0) != pointer,
                Some(Opcode::LLVMICmp) => user.operands().all(|side| side.is_null() || root(side) == parameter),
                Some(Opcode::LLVMCall) => !calls(user, CARRIES) && user.scalar() != Some(Scalar::Pointer),
                Some(Opcode::LLVMGetElementPtr | Opcode::LLVMPHI | Opcode::LLVMSelect) => {
                    pending.extend(seen.insert(user).then_some(user));
                    root(user) == parameter
                }
                _ => false,
            };
            if !is_harmless {
                return true;
            }
        }
    }
    false
}
