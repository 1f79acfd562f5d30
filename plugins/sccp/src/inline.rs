//! Replaces calls of small functions, and of private ones that are called once, with their bodies.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Builder, Op, TypeKind, Value, Values, match_op};
use skewer_upstream::{affine, func};

use crate::program::is_foreign;
use crate::symbols::{self, Definition, References};

/// Inlining stops where it would nest regions deeper than this: passes walk them by recursion.
const DEEPEST_NESTING: usize = 48;
/// A function takes in no more small callees once it has this many ops.
const LARGEST_CALLER: usize = 20_000;

struct Function<'ir> {
    definition: Definition<'ir>,
    /// The calls in it, each with its callee.
    calls: Vec<(Op<'ir>, usize)>,
    callers: usize,
    /// `None` until its own calls have been inlined, which is how a cycle of calls is noticed.
    body: Option<Body>,
}

/// What decides whether a function's body can move.
#[derive(Clone, Copy, Default)]
struct Body {
    size: usize,
    depth: usize,
    must_stay: bool,
    has_affine_ops: bool,
}

/// Inlines the functions of at most `small` ops everywhere, and larger ones into their only caller.
pub fn run<'ir>(root: Op<'ir>, builder: &mut Builder<'ir>, small: usize) {
    let Some(module) = symbols::module_body(root) else { return };
    let definitions = module.ops().filter(|op| op.is::<func::Func>()).filter_map(Definition::of);
    let mut functions: Vec<Function<'ir>> =
        definitions.map(|definition| Function { definition, calls: Vec::new(), callers: 0, body: None }).collect();
    if functions.len() < 2 {
        return;
    }
    let numbers: FxHashMap<&str, usize> = functions.iter().map(|it| it.definition.name).zip(0..).collect();
    for number in 0..functions.len() {
        let calls = calls_in(functions[number].definition.op, &numbers);
        calls.iter().for_each(|&(_, callee)| functions[callee].callers += 1);
        functions[number].calls = calls;
    }

    let counted: FxHashSet<Op<'ir>> = functions.iter().flat_map(|it| &it.calls).map(|&(call, _)| call).collect();
    let is_called_once = |function: &Function<'ir>| function.callers == 1 && function.definition.is_private;
    let named = functions.iter().any(is_called_once).then(|| references(root, |op| !counted.contains(&op)));

    let (mut inlined, mut moves) = (Vec::new(), Vec::new());
    for caller in callees_first(&functions) {
        let (mut copied, mut moved) = (0, 0);
        for (call, callee) in std::mem::take(&mut functions[caller].calls) {
            let Function { definition, body: Some(body), .. } = functions[callee] else { continue };
            let has_one_use =
                is_called_once(&functions[callee]) && named.as_ref().is_some_and(|it| !it.contains(definition.name));
            if body.size <= small && (copied < LARGEST_CALLER || has_one_use) && can_inline(call, definition, body) {
                inline(call, definition, builder);
                copied += body.size;
                inlined.push(definition);
            } else if has_one_use && body.size > small && can_inline(call, definition, body) {
                moves.push((call, definition, body));
                moved += body.size;
            }
        }
        if functions[caller].callers > 0 {
            let body = Body::of(functions[caller].definition);
            functions[caller].body = Some(Body { size: body.size + moved, ..body });
        }
    }
    // Callers go first, so that each op moves once, however long the chain of calls above it.
    for (call, callee, body) in moves.into_iter().rev() {
        if can_inline(call, callee, body) {
            dissolve(call, callee, builder);
        }
    }
    erase_unused(root, inlined, builder);
}

/// A nested isolated op may have symbols of its own, so its calls are left out.
fn calls_in<'ir>(function: Op<'ir>, numbers: &FxHashMap<&str, usize>) -> Vec<(Op<'ir>, usize)> {
    let is_own = |call: Op<'ir>| call.ancestors().find(|outer| outer.is_isolated()) == Some(function);
    let calls = function.find_all::<func::Call>().into_iter().filter(|call| is_own(call.op));
    calls.filter_map(|call| Some((call.op, *numbers.get(call.callee.0)?))).collect()
}

fn callees_first(functions: &[Function<'_>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; functions.len()]);
    for start in 0..functions.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut path = vec![(start, functions[start].calls.iter())];
        while let Some((function, rest)) = path.last_mut() {
            match rest.next() {
                Some(&(_, callee)) if std::mem::replace(&mut is_seen[callee], true) => {}
                Some(&(_, callee)) => path.push((callee, functions[callee].calls.iter())),
                None => {
                    order.push(*function);
                    path.pop();
                }
            }
        }
    }
    order
}

impl Body {
    fn of(function: Definition<'_>) -> Self {
        let ends_in_return = function.entry.last().is_some_and(|last| last.is::<func::Return>());
        let must_stay = function.op.attr("no_inline").is_some()
            || copies_an_argument(function.op)
            || function.entry.next().is_some()
            || !ends_in_return;
        let mut body = Self { must_stay, ..Self::default() };
        body.add_regions(function.op, function.name, 0);
        body
    }

    fn add_regions(&mut self, owner: Op<'_>, own_name: &str, depth: usize) {
        for op in owner.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops()) {
            self.size += 1;
            self.depth = self.depth.max(depth);
            self.has_affine_ops |= op.dialect() == "affine";
            self.must_stay |=
                is_tied_to_its_function(op) || op.cast::<func::Call>().is_some_and(|it| it.callee.0 == own_name);
            self.add_regions(op, own_name, depth + 1);
        }
    }
}

/// Only a call makes the copy that `byval` asks for.
fn copies_an_argument(function: Op<'_>) -> bool {
    let arguments = function.attr("arg_attrs").and_then(|list| list.as_array()).unwrap_or_default();
    arguments.into_iter().filter_map(|marks| marks.as_dictionary()).flatten().any(|(name, _)| name == "llvm.byval")
}

/// Stack memory lasts until its function returns, and OpenMP constructs bind by where they are written. A plugin's op
/// moves if its dialect says that it may.
fn is_tied_to_its_function(op: Op<'_>) -> bool {
    match op.dialect() {
        "memref" => op.name() == "memref.alloca",
        "ssa" => !op.is_pure(),
        "llvm" => !op.is_effectless() && !matches!(op.name(), "llvm.load" | "llvm.store") || op.is_terminator(),
        "affine" | "arith" | "builtin" | "cf" | "complex" | "func" | "index" | "math" | "scf" | "ub" | "vector" => {
            false
        }
        "gomp" | "poly" => true,
        _ => !is_foreign(op) || !op.may_inline(),
    }
}

fn can_inline<'ir>(call: Op<'ir>, callee: Definition<'ir>, body: Body) -> bool {
    let around: Vec<Op<'ir>> = call.ancestors().take_while(|outer| !outer.is::<func::Func>()).collect();
    !body.must_stay
        && call.attr("no_inline").is_none()
        && callee.fits(call)
        && around.len() + body.depth < DEEPEST_NESTING
        && around.iter().all(|outer| matches!(outer.dialect(), "scf" | "affine" | "memref" | "omp"))
        && (!body.has_affine_ops || around.is_empty() || keeps_affine_operands(call, callee))
}

/// Whatever is defined at the top of a function is an affine symbol, but in a loop only some things are.
fn keeps_affine_operands<'ir>(call: Op<'ir>, callee: Definition<'ir>) -> bool {
    let is_symbol = |value: Value<'ir>| {
        value.constant().is_some()
            || value.block().and_then(|block| block.parent()).is_some_and(|it| it.is::<func::Func>())
    };
    let mut stays_valid = true;
    callee.entry.walk(&mut |op| {
        let carried = match_op!(op {
            affine::Yield as _ => return,
            affine::For as it => it.initial.len(),
            else => 0,
        });
        let operands = op.operands().take(op.operand_count() - carried);
        // The results of `affine.apply` and the counters are checked where their own operands are.
        stays_valid &= op.dialect() != "affine"
            || operands.filter(|operand| operand.ty().kind() == TypeKind::Index).all(|operand| {
                match (operand.argument_of(), operand.defining_op()) {
                    (Some(block), _) if block == callee.entry => is_symbol(call.operand(operand.index())),
                    (Some(block), _) => block.parent().is_some_and(|owner| owner.dialect() == "affine"),
                    (_, Some(source)) => source.name() == "affine.apply" || operand.constant().is_some(),
                    _ => false,
                }
            });
    });
    stays_valid
}

fn inline<'ir>(call: Op<'ir>, callee: Definition<'ir>, builder: &mut Builder<'ir>) {
    let mut copies: FxHashMap<Value<'ir>, Value<'ir>> = callee.entry.arguments().zip(call.operands()).collect();
    builder.before(call);
    for op in callee.entry.ops() {
        if op.is::<func::Return>() {
            builder.replace(call, &op.operands().map(|value| copies[&value]).collect::<Values<'ir>>());
        } else {
            builder.clone_op(op, &mut copies);
        }
    }
}

/// Moves the body of `callee` to its only call, and erases it.
fn dissolve<'ir>(call: Op<'ir>, callee: Definition<'ir>, builder: &mut Builder<'ir>) {
    let end = callee.entry.last().expect("the body ends in a return");
    builder.before(call).inline_block(callee.entry, &call.operands().collect::<Values<'ir>>());
    builder.replace(call, &end.operands().collect::<Values<'ir>>());
    builder.erase(end);
    builder.erase(callee.op);
}

/// The symbols that are named by those ops under `root` that `counts` picks.
fn references<'ir>(root: Op<'ir>, counts: impl Fn(Op<'ir>) -> bool) -> References<'ir> {
    let mut references = References::default();
    root.walk(&mut |op| {
        if !matches!(op.dialect(), "arith" | "affine" | "math" | "scf" | "cf" | "vector") && counts(op) {
            references.add(op);
        }
    });
    references
}

/// Erases those of the private functions in `inlined` that nothing names any more.
fn erase_unused<'ir>(root: Op<'ir>, mut inlined: Vec<Definition<'ir>>, builder: &mut Builder<'ir>) {
    inlined.retain(|definition| definition.is_private);
    if inlined.is_empty() {
        return;
    }
    let references = references(root, |_| true);
    for Definition { op, name, .. } in inlined {
        if op.block().is_some() && !references.contains(name) {
            builder.erase(op);
        }
    }
}
