//! Calls of functions in other files. What they touch is not known here: the plan names each callee's summary, which
//! `summary` writes when that file is compiled, and the runtime reads both.

use skewer_share::plan::{MOST_ARGUMENTS, SUMMARY};

use super::effects::{self, Size, Touch};
use super::nodes::{Key, NodeId};
use super::survey::{Access, Event, Site, Survey};
use super::values::{bits, root};
use crate::ir::cursor::Cursor;
use crate::ir::{Function, Opcode, Scalar, Value};

/// How the names start of the functions of compilers, their runtimes and MPI, none of which has a summary.
const SYSTEM: [&str; 12] =
    ["llvm.", "skewer", "__", "_Fortran", "_ZSt", "_ZNS", "_ZNKS", "omp_", "GOMP_", "pthread_", "MPI_", "mpi_"];

/// The metadata of a variable from [`pass_copies`].
const COPY: &str = "skewer.copy";

#[derive(Clone, Copy)]
pub enum Argument {
    Number(NodeId),
    /// An index into the survey's accesses.
    Pointer(usize),
    /// An address in the body's own stack frame.
    Local(NodeId),
    /// The same for the copy of an integer, which the callee must not write.
    Variable {
        value: NodeId,
        bits: u8,
    },
}

pub struct Call {
    pub name: String,
    pub summary: NodeId,
    pub callee: NodeId,
    pub arguments: Vec<Argument>,
}

/// The symbol of the summary, if `function` can have one. Since it spells the parameters, a caller that disagrees on
/// them finds none.
pub fn summary_name(function: Function) -> Option<String> {
    let name = function.name();
    if SYSTEM.iter().any(|prefix| name.starts_with(prefix)) || function.is_unlike_own_code() {
        return None;
    }
    let letter = |argument: Value| match argument.scalar() {
        Some(Scalar::Pointer) => "p".to_string(),
        Some(Scalar::Int(bits)) => format!("i{bits}"),
        _ => "f".to_string(),
    };
    let letters: Vec<String> = function.arguments().map(letter).collect();
    (letters.len() <= MOST_ARGUMENTS).then(|| format!("{SUMMARY}.{}.{name}", letters.concat()))
}

/// Whether it calls a function of another file that may have a summary. One that is passed only constants, as a timer
/// or a source of random numbers is, can be there only for its effects.
pub fn is_followed(instruction: Value) -> bool {
    let Some(callee) = instruction.callee().filter(|callee| callee.blocks().next().is_none()) else { return false };
    let is_data = |argument: Value| {
        let is_variable = argument.scalar() == Some(Scalar::Pointer) && !root(argument).is_read_only_global();
        is_variable || !argument.is_constant()
    };
    instruction.operands().any(is_data)
        && !instruction.operands().any(Value::is_thread_dependent)
        && summary_name(callee).is_some()
        && effects::touches(instruction, callee).is_none()
}

/// Has calls take a copy of each integer variable that `function` sets and passes by reference, as Fortran does with
/// its counters. The variable's value is then known across the call. The runtime refuses a callee that writes a copy,
/// or that reaches the variable in another way. `source` gives what an argument of `function` stands for.
pub fn pass_copies(function: Function, source: impl Fn(Value) -> Value) {
    let variables: Vec<Value> = function.arguments().chain(function.entry().instructions()).collect();
    for variable in variables {
        let Some(ty) = source(variable).integer_variable_type(function) else { continue };
        let mut calls: Vec<Value> = variable.users().filter(|&user| is_followed(user)).collect();
        let is_plain = |user: Value| {
            user.has(Opcode::LLVMLoad)
                || user.has(Opcode::LLVMStore) && user.operand(0) != variable
                || user.calls_intrinsic("lifetime")
                || calls.contains(&user)
        };
        let is_set = variable.users().any(|user| user.has(Opcode::LLVMStore));
        if calls.is_empty() || !is_set || !variable.users().all(is_plain) {
            continue;
        }
        calls.dedup();
        for call in calls {
            let copy = Cursor::before(call).copy_variable(variable, ty);
            copy.mark(COPY);
            call.replace_operand(variable, copy);
        }
        if variable.is_argument() {
            variable.mark_unaliased();
        }
    }
}

/// What a `copy` was set to for `call`, if that is still in the call's block.
fn contents(copy: Value, call: Value) -> Option<Value> {
    let before = call.block()?.instructions().take_while(|&each| each != call);
    let store = before.filter(|each| each.has(Opcode::LLVMStore) && each.operand(1) == copy).last()?;
    Some(store.operand(0))
}

impl Survey<'_> {
    pub(super) fn call(&mut self, call: Value, site: Site) {
        let callee = call.callee().expect("it is followed");
        let summary = callee.optional_constant(&summary_name(callee).expect("it is followed"));
        let arguments = (0..call.operands().count()).map(|index| self.argument(call, index, site)).collect();
        let [summary, address] = [summary, callee.address()].map(|value| self.nodes.key(Key::Value(value)));
        self.events.push((site, Event::Call(self.calls.len())));
        self.calls.push(Call { name: callee.name(), summary, callee: address, arguments });
    }

    fn argument(&mut self, call: Value, operand: usize, site: Site) -> Argument {
        let (value, scope, nothing) = (call.operand(operand), Some(site.scope), self.nodes.constant(0));
        if value.scalar() != Some(Scalar::Pointer) {
            return Argument::Number(if bits(value).is_some() { self.seen_in(value, scope) } else { nothing });
        }
        let (address, root) = (self.seen_in(value, scope), root(value));
        if value.is_null() {
            return Argument::Number(address);
        } else if root.has(Opcode::LLVMAlloca) && root.metadata(COPY).is_some() {
            return match contents(value, call).and_then(|held| Some((held, bits(held)?))) {
                Some((held, bits)) => Argument::Variable { value: self.seen_in(held, scope), bits },
                None => Argument::Variable { value: self.unknown(64, scope), bits: 64 },
            };
        } else if root.has(Opcode::LLVMAlloca) {
            return Argument::Local(address);
        }
        let touch = Touch { instruction: call, operand, size: Size::Summarised, is_write: false };
        self.accesses.push(Access { touch, root, address, bytes: nothing, site });
        Argument::Pointer(self.accesses.len() - 1)
    }

    /// Whether a callee can tell the iterations apart, and so may write elements of its own choice.
    pub fn passes_the_counter(&self) -> bool {
        self.calls.iter().flat_map(|call| &call.arguments).any(|argument| match *argument {
            Argument::Number(value) | Argument::Variable { value, .. } => self.nodes[value].depths & 1 == 1,
            Argument::Pointer(_) | Argument::Local(_) => false,
        })
    }
}
