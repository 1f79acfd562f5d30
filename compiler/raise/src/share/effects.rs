//! Which instructions may run on any thread, and what memory they touch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::is_followed;
use crate::ir::{Block, Function, Opcode, Scalar, Value};
use crate::prepare;

/// The functions of the C library that read only their arguments, and write only `errno`. Each has an `f` and an `l` form.
#[rustfmt::skip]
const MATH: &[&str] = &[
    "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "erf", "erfc",
    "exp", "exp10", "exp2", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod", "hypot", "ilogb", "j0", "j1",
    "jn", "ldexp", "llrint", "llround", "log", "log10", "log1p", "log2", "logb", "lrint", "lround", "nearbyint",
    "nextafter", "pow", "remainder", "rint", "round", "scalbn", "sin", "sinh", "sqrt", "tan", "tanh", "tgamma", "trunc",
    "y0", "y1", "yn", "cabs", "cacos", "cacosh", "carg", "casin", "casinh", "catan", "catanh", "ccos", "ccosh", "cexp",
    "clog", "cpow", "csin", "csinh", "csqrt", "ctan", "ctanh", "__muldc3", "__mulsc3", "__divdc3", "__divsc3",
];
/// The intrinsics that only inform the optimiser, or manage the stack.
const MARKERS: [&str; 8] = [
    "lifetime.",
    "assume",
    "expect",
    "experimental.noalias.scope.decl",
    "stacksave",
    "stackrestore",
    "prefetch",
    "is.constant",
];
/// How many instructions inlining may add to a loop, and how deep it goes.
pub const MOST_INLINED: usize = 30_000;
const DEEPEST_CALL: usize = 12;

#[derive(Clone, Copy)]
pub enum Size {
    Fixed(u64),
    Computed(Value),
    /// The address is an argument, and the callee's summary says what is done with it.
    Summarised,
}

/// One load or store, or one side of a copy.
#[derive(Clone, Copy)]
pub struct Touch {
    pub instruction: Value,
    /// Which operand is the address.
    pub operand: usize,
    pub size: Size,
    pub is_write: bool,
}

impl Touch {
    pub fn pointer(&self) -> Value {
        self.instruction.operand(self.operand)
    }
}

fn calls_math(call: Value) -> bool {
    let is_listed =
        |name: &str| MATH.contains(&name) || name.strip_suffix(['f', 'l']).is_some_and(|name| MATH.contains(&name));
    call.builtin().is_some_and(|name| is_listed(name.trim_start_matches("llvm.")))
}

/// Whether it calls the function that flang adds to a file for `**` on integers.
pub fn is_integer_power(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with("__mlir_math_ipowi_"))
}

/// What `instruction` touches, or `None` if it has some other effect or depends on its thread.
pub fn touches(instruction: Value, function: Function) -> Option<Vec<Touch>> {
    let touch = |operand: usize, size: Size, is_write: bool| {
        (instruction.operand(operand).scalar() == Some(Scalar::Pointer)).then_some(Touch {
            instruction,
            operand,
            size,
            is_write,
        })
    };
    if instruction.operands().any(Value::is_thread_dependent) {
        return None;
    }
    match instruction.opcode()? {
        Opcode::LLVMLoad | Opcode::LLVMStore if instruction.is_ordered() => None,
        Opcode::LLVMLoad => Some(vec![touch(0, Size::Fixed(instruction.store_bytes(function)?), false)?]),
        Opcode::LLVMStore => Some(vec![touch(1, Size::Fixed(instruction.operand(0).store_bytes(function)?), true)?]),
        Opcode::LLVMCall | Opcode::LLVMInvoke => {
            let name = instruction.intrinsic().unwrap_or_default();
            let is_copy = name.starts_with("memcpy.p0") || name.starts_with("memmove.p0");
            if is_copy || name.starts_with("memset.p0") {
                let size = Size::Computed(instruction.operand(2));
                let read = if is_copy { Some(touch(1, size, false)?) } else { None };
                let is_volatile = instruction.operand(3).integer() != Some(0);
                return Some(read.into_iter().chain([touch(0, size, true)?]).collect()).filter(|_| !is_volatile);
            }
            if is_integer_power(instruction) {
                return Some(Vec::new());
            }
            let is_arithmetic = !name.is_empty()
                && !name.starts_with("thread")
                && instruction.is_pure()
                && instruction.is_speculatable();
            (is_arithmetic || MARKERS.iter().any(|marker| name.starts_with(marker)) || calls_math(instruction))
                .then(Vec::new)
        }
        Opcode::LLVMAlloca | Opcode::LLVMBr | Opcode::LLVMSwitch | Opcode::LLVMRet => Some(Vec::new()),
        Opcode::LLVMUnreachable | Opcode::LLVMLandingPad | Opcode::LLVMIndirectBr | Opcode::LLVMCallBr => None,
        _ => instruction.is_pure().then(Vec::new),
    }
}

/// Roughly the time that `instruction` takes, where a load takes one. Subscripts are free.
pub fn cost(instruction: Value) -> u64 {
    use Opcode::*;
    match instruction.opcode() {
        Some(LLVMLoad | LLVMStore | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFCmp | LLVMXor | LLVMLShr | LLVMFPToSI) => 1,
        Some(LLVMFDiv) => 6,
        Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem) => 4,
        Some(LLVMCall) if MARKERS.iter().any(|marker| instruction.calls_intrinsic(marker)) => 0,
        Some(LLVMCall) => match instruction.builtin().as_deref().map(|name| name.trim_start_matches("llvm.")) {
            Some("sqrt" | "sqrtf") => 10,
            Some("fabs" | "fma" | "floor" | "ceil" | "copysign" | "trunc") => 1,
            _ if calls_math(instruction) => 50,
            _ => 2,
        },
        _ => 0,
    }
}

/// Finds the functions that are worth inlining into a loop: those that can return without an unknown effect.
pub struct Callees {
    caller: Function,
    sizes: FxHashMap<Function, Option<usize>>,
    depth: usize,
    /// Whether calls into other files are left to their summaries.
    pub follows_calls: bool,
}

impl Callees {
    pub fn new(caller: Function, follows_calls: bool) -> Self {
        Self { caller, sizes: FxHashMap::default(), depth: 0, follows_calls }
    }

    /// The instructions of the function that `call` names, if that is such a one.
    pub fn size(&mut self, call: Value) -> Option<usize> {
        self.size_of(call.callee().filter(|callee| callee.blocks().next().is_some() && !is_integer_power(call))?)
    }

    pub fn size_of(&mut self, callee: Function) -> Option<usize> {
        if let Some(&size) = self.sizes.get(&callee) {
            return size;
        }
        // A function that calls itself finds this.
        self.sizes.insert(callee, None);
        self.depth += 1;
        let is_fit = self.depth <= DEEPEST_CALL
            && self.obstacle(callee.entry(), |_| true, |block| block.terminator().has(Opcode::LLVMRet)).is_none()
            && prepare::objection(callee).is_none()
            && (callee == self.caller || !callee.is_a_hook())
            && callee.setting("target-features") == self.caller.setting("target-features")
            && callee.can_be_inlined(self.caller);
        self.depth -= 1;
        let size = is_fit.then(|| callee.instructions().count());
        self.sizes.insert(callee, size);
        size
    }

    /// An instruction with unknown effects, if there is one on each way from `start` to a goal.
    pub fn obstacle(
        &mut self,
        start: Block,
        is_inside: impl Fn(Block) -> bool,
        is_goal: impl Fn(Block) -> bool,
    ) -> Option<Value> {
        let (mut pending, mut seen, mut obstacle) = (vec![start], FxHashSet::from_iter([start]), start.terminator());
        while let Some(block) = pending.pop() {
            let (caller, follows_calls) = (self.caller, self.follows_calls);
            let is_unknown = |each: Value| touches(each, caller).is_none() && !(follows_calls && is_followed(each));
            match block.instructions().find(|&each| is_unknown(each) && self.size(each).is_none()) {
                Some(found) if !found.has(Opcode::LLVMLandingPad) => obstacle = found,
                Some(_) => {}
                None if is_goal(block) => return None,
                None => {
                    pending.extend(block.successors().into_iter().filter(|&next| is_inside(next) && seen.insert(next)))
                }
            }
        }
        Some(obstacle)
    }
}
