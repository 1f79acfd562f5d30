//! Answers the calls of `bridge/models.cpp`, and checks what an op promises through upstream's interfaces.

use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};

use super::RegionEdge;
use super::definition::{Dialect, FieldKind, OpDefinition, Traits};
use super::fields::read_parts;
use crate::ffi::{self, Role, Sink, Slice, mlir};
use crate::{Attr, Constants, EffectKind, Location, Op, Region, Type, Value, scope};

/// How many casts and ops that infer types one shared object can have. The bridge's `Slots` is the same.
const SLOTS: u32 = 256;

fn needs_slot(traits: Traits) -> bool {
    traits.intersects(Traits::CAST | Traits::INFERS_TYPES)
}

/// Refuses the dialects of a plugin if they need more slots than there are.
pub(crate) fn check_slots(dialects: &[&super::Dialect]) -> Result<(), String> {
    let ops = dialects.iter().flat_map(|dialect| dialect.ops);
    match ops.filter(|op| needs_slot(op.traits | (op.implemented)())).count() {
        count if count <= SLOTS as usize => Ok(()),
        count => Err(format!("it has {count} ops that implement Converts or InferTypes, and the limit is {SLOTS}")),
    }
}

/// A number that no other op has, for one whose interfaces need it.
pub(super) fn slot_for(traits: Traits) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    if !needs_slot(traits) {
        return 0;
    }
    let slot = NEXT.fetch_add(1, Ordering::Relaxed);
    assert!(slot < SLOTS, "one plugin can have at most {SLOTS} ops that implement Converts or InferTypes");
    slot
}

/// The part of an op's verifier that looks at its hooks.
pub(super) fn verify(definition: &OpDefinition, op: Op<'_>) -> Result<(), String> {
    let traits = (definition.implemented)();
    if traits.contains(Traits::REGION_BRANCH) {
        if !op.has_known_exits() {
            return Err("needs each way out of its regions to end in a `returns` op".into());
        }
        let filled = op.regions().filter(|region| region.entry().is_some());
        for from in [None].into_iter().chain(filled.map(Some)) {
            edges(definition, from, &Constants { op, known: &[] })?;
        }
    }
    if traits.contains(Traits::CAST) {
        if op.operand_count() != 1 || op.result_count() != 1 {
            return Err("is a cast, so it needs one operand and one result".into());
        }
        let (from, to) = (op.operand(0).ty(), op.result(0).ty());
        if from != to && !(definition.converts)(from, to) {
            return Err(format!("cannot cast {from} to {to}"));
        }
    }
    if traits.contains(Traits::INFERS_TYPES) {
        let operands: Vec<Type> = op.operands().map(Value::ty).collect();
        let inferred = (definition.infer_types)(&operands, op.context().dictionary_attr(&op.attrs()))?;
        if !op.results().map(Value::ty).eq(inferred.iter().copied()) {
            return Err(format!("must give ({})", listed(&inferred)));
        }
    }
    Ok(())
}

fn listed(types: &[Type<'_>]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<String>>().join(", ")
}

/// The edges that leave `from`, or else the start of the op, if C++ code can follow them.
fn edges<'ir>(
    definition: &OpDefinition,
    from: Option<Region<'ir>>,
    known: &Constants<'_, 'ir>,
) -> Result<Vec<RegionEdge<'ir>>, String> {
    let op = known.op;
    let ends = from.into_iter().flat_map(Region::blocks).filter_map(|block| block.last());
    let sources = ends.filter(|end| end.plays(Role::RegionTerminator)).chain(from.is_none().then_some(op));
    let available = sources.map(Op::operand_count).min().unwrap_or(usize::MAX);
    let edges = (definition.edges)(op, from, known);
    for (index, &RegionEdge { to, carried }) in edges.iter().enumerate() {
        let room = match to.map(|region| region.entry().filter(|_| region.parent() == op)) {
            Some(Some(entry)) => entry.argument_count(),
            Some(None) => return Err("has an edge to a region that is empty, or is not its own".into()),
            None => op.result_count(),
        };
        if carried > available.min(room) {
            return Err(format!("has an edge that carries {carried} values, where there are {}", available.min(room)));
        }
        if edges[..index].iter().any(|other| other.to == to) {
            return Err("has two edges to one place".into());
        }
    }
    Ok(edges)
}

#[repr(C)]
struct RawEdge {
    to: ffi::MlirRegion,
    carried: usize,
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustRegionEdges(
    definition: &OpDefinition,
    op: ffi::MlirOperation,
    from: ffi::MlirRegion,
    known: Slice<ffi::MlirAttribute>,
    sink: Sink<RawEdge>,
) {
    let op = Op::wrap(op);
    let find = || edges(definition, Region::maybe(from), &Constants { op, known: known.items() });
    for RegionEdge { to, carried } in scope::guard_silent_hook(op, "region hook", find).unwrap_or_default() {
        sink.push(RawEdge { to: to.map_or(ffi::MlirRegion { ptr: std::ptr::null_mut() }, |to| to.raw), carried });
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustEffects(definition: &OpDefinition, op: ffi::MlirOperation, sink: Sink<ffi::Effect>) {
    let Ok(Ok(parts)) = scope::catch(|| read_parts(Op::wrap(op), definition.fields)) else {
        let value = ffi::MlirValue { ptr: std::ptr::null() };
        return [EffectKind::Read, EffectKind::Write]
            .into_iter()
            .for_each(|kind| sink.push(ffi::Effect { kind, value }));
    };
    for (field, part) in definition.fields.iter().zip(&parts) {
        for &kind in field.effects {
            part.values().iter().for_each(|value| sink.push(ffi::Effect { kind, value: value.raw }));
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustConverts(definition: &OpDefinition, from: ffi::MlirType, to: ffi::MlirType) -> bool {
    let (from, to) = (Type::wrap(from), Type::wrap(to));
    let culprit = || format!("the cast '{}'", definition.name);
    scope::guard(from.context().nowhere(), culprit, || definition.can_cast(from, to)).unwrap_or(false)
}

impl OpDefinition {
    /// Whether the op is a cast, and is valid with nothing but an operand and a result of these types.
    fn can_cast<'ir>(&self, from: Type<'ir>, to: Type<'ir>) -> bool {
        let fits = |kind: &FieldKind| match kind {
            FieldKind::Operand(typing) => (typing.allows)(from),
            FieldKind::Output(typing) => (typing.allows)(to),
            FieldKind::Attribute(kind) => (kind.accepts)(None),
            _ => false,
        };
        (self.converts)(from, to) && self.fields.iter().all(|field| fits(&field.kind))
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustInferTypes(
    definition: &OpDefinition,
    location: ffi::MlirLocation,
    reports: bool,
    operands: Slice<ffi::MlirValue>,
    attributes: ffi::MlirAttribute,
    sink: Sink<ffi::MlirType>,
) -> bool {
    let (location, name) = (Location::wrap(location), definition.name);
    let infer = || {
        let operands: Vec<Type> = operands.items().iter().map(|&operand| Value::wrap(operand).ty()).collect();
        match (definition.infer_types)(&operands, Attr::wrap(attributes)) {
            Ok(types) => types.iter().for_each(|ty| sink.push(ty.raw)),
            Err(message) => {
                if reports {
                    let _ = location.error(format!("'{name}' op {message}"));
                }
                return false;
            }
        }
        true
    };
    scope::guard(location, || format!("the type inference of '{name}'"), infer).unwrap_or(false)
}

/// The functions and globals that an op can name, as its verifier sees them. All have been verified.
pub struct Symbols<'ir> {
    /// An `mlir::SymbolTableCollection *`.
    tables: *mut c_void,
    table: Op<'ir>,
}

impl<'ir> Symbols<'ir> {
    /// The op that `@name` means.
    pub fn get(&self, name: &str) -> Option<Op<'ir>> {
        Op::maybe(mlir!(skewerLookupSymbol(self.tables, self.table.raw, ffi::text(name))))
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustVerifySymbols(
    dialect: &Dialect,
    definition: &OpDefinition,
    op: ffi::MlirOperation,
    tables: *mut c_void,
) -> bool {
    let op = Op::wrap(op);
    // It is the verifier of this op that calls, and no other thread is at work in it.
    let mut around = std::iter::successors(scope::unfenced_parent(op), |&inner| scope::unfenced_parent(inner));
    let Some(table) = around.find(|outer| outer.plays(Role::SymbolTable)) else { return true };
    let symbols = Symbols { tables, table };
    let verify = || match (definition.implemented)().contains(Traits::USES_SYMBOLS) {
        true => (definition.verify_symbols)(op, &symbols),
        false => verify_call(dialect, op, &symbols),
    };
    let verdict = scope::guard_hook(op, "verifier", || scope::within(table, verify));
    verdict.and_then(|verdict| verdict.map_err(|message| op.error(message))).is_ok()
}

/// Types other than numbers may differ, as those of a function that takes any shape do.
fn verify_call<'ir>(dialect: &Dialect, call: Op<'ir>, symbols: &Symbols<'ir>) -> Result<(), String> {
    let name = call.attr("callee").and_then(Attr::as_symbol).ok_or("needs a symbol in 'callee'")?;
    let ty = symbols.get(name).and_then(Op::callable_type).and_then(Type::as_function);
    let (inputs, results) = ty.ok_or_else(|| format!("calls '@{name}', which is not a function"))?;
    let fits = |(&from, &to): (&Type<'ir>, &Type<'ir>)| {
        from == to || from.bits().is_none() || to.bits().is_none() || dialect.ops.iter().any(|op| op.can_cast(from, to))
    };
    let all_fit = |from: &[Type<'ir>], to: &[Type<'ir>]| from.len() == to.len() && from.iter().zip(to).all(fits);
    let (passed, wanted): (Vec<Type>, Vec<Type>) =
        (call.operands().map(Value::ty).collect(), call.results().map(Value::ty).collect());
    if !all_fit(&passed, &inputs) {
        return Err(format!("passes ({}) to '@{name}', which takes ({})", listed(&passed), listed(&inputs)));
    }
    if !all_fit(&results, &wanted) {
        return Err(format!("wants ({}) from '@{name}', which gives ({})", listed(&wanted), listed(&results)));
    }
    Ok(())
}
