//! The `default` clause: what becomes of the values that a region uses and no clause names.

use rustc_hash::FxHashMap;
use skewer_framework::{AttrValue, Op, Position, Type, TypeKind, Value};
use skewer_omp::gomp::{self, DEFAULT_ATTRIBUTE, DefaultSharing, Sharing};
use skewer_omp::omp;
use skewer_upstream::{llvm, memref};

use super::capture::free_values;
use crate::Result;
use crate::clauses::DataClauses;
use crate::emit::Emitter;
use crate::scan::Tree;

/// The copies that the `gomp.default` of one construct asks for.
pub struct Implied<'ir> {
    /// A `gomp.shared` just before the construct that holds the originals, so that outlining keeps them up to date.
    pub originals: Op<'ir>,
    /// For each original, its stand-in and what it points to.
    pub copies: Vec<(Value<'ir>, Type<'ir>)>,
    pub is_first: bool,
}

/// Checks each `gomp.default`, and gives its region a stand-in for every variable that must be copied.
pub fn apply<'ir>(e: &Emitter<'_, 'ir>, tree: &Tree<'ir>, module: Op<'ir>) -> Result<FxHashMap<Op<'ir>, Implied<'ir>>> {
    let declared: Vec<gomp::Shared<'ir>> = module.find_all();
    let (mut implied, mut outcome) = (FxHashMap::default(), Ok(()));
    // Inner regions first: what they copy is a use in the region around them.
    for op in tree.constructs.iter().rev().map(|construct| construct.op) {
        let Some(DefaultSharing { sharing }) = op.attr(DEFAULT_ATTRIBUTE).and_then(DefaultSharing::from_attr) else {
            continue;
        };
        let owner =
            |shared: &&gomp::Shared<'ir>| shared.op.ancestors().find(|outer| outer.attr(DEFAULT_ATTRIBUTE).is_some());
        let shared: Vec<Value<'ir>> = declared
            .iter()
            .filter(|shared| owner(shared) == Some(op))
            .flat_map(|shared| shared.op.operands())
            .collect();
        let mut unnamed = free_values(op);
        unnamed.retain(|&value| !shared.contains(&value) && needs_clause(e, op, value));
        match sharing {
            Sharing::Shared => {}
            Sharing::None => {
                outcome = unnamed
                    .iter()
                    .fold(outcome, |_, &value| Err(report(op, value, "default(none) needs a clause for it")))
            }
            Sharing::Private | Sharing::Firstprivate => {
                implied
                    .extend(privatize(e, op, &unnamed, sharing == Sharing::Firstprivate)?.map(|copies| (op, copies)));
            }
        }
    }
    declared.iter().for_each(|shared| e.erase(shared.op));
    outcome.map(|()| implied)
}

fn global_of<'ir>(e: &Emitter<'_, 'ir>, value: Value<'ir>) -> Option<Op<'ir>> {
    let name = value.producer::<llvm::AddressOf>().map(|address| address.global_name);
    e.symbol(name.or_else(|| Some(value.producer::<memref::GetGlobal>()?.name))?.0)
}

/// OpenMP decides for itself on constants, threadprivate variables, and the originals of inner private copies.
fn needs_clause<'ir>(e: &Emitter<'_, 'ir>, region: Op<'ir>, value: Value<'ir>) -> bool {
    let is_constant = match global_of(e, value) {
        Some(global) => global.attr("constant").is_some() || global.is::<llvm::Func>(),
        None => value.constant().is_some(),
    };
    let is_only_a_mold = |user: Op<'ir>| {
        let is_private =
            |name: &str| e.symbol(name).and_then(Op::cast::<omp::Private>).is_some_and(|it| it.copy.entry().is_none());
        let molds = DataClauses::of(user)
            .privates
            .iter()
            .filter(|item| item.original == value && is_private(item.recipe))
            .count();
        molds == user.operands().filter(|&operand| operand == value).count()
    };
    let mut users =
        value.uses().into_iter().map(|place| place.op).filter(|&user| user != region && region.contains(user));
    !is_constant
        && value.producer::<omp::Threadprivate>().is_none()
        && users.any(|user| !user.is::<omp::Threadprivate>() && !is_only_a_mold(user))
}

fn privatize<'ir>(
    e: &Emitter<'_, 'ir>,
    op: Op<'ir>,
    values: &[Value<'ir>],
    is_first: bool,
) -> Result<Option<Implied<'ir>>> {
    // Any other value cannot change, so each thread has as good as a copy of it.
    let is_variable = |value: &Value<'ir>| {
        value.ty() == e.ptr || matches!(value.ty().kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef)
    };
    let (originals, mut copies): (Vec<Value<'ir>>, _) =
        (values.iter().copied().filter(is_variable).collect(), Vec::new());
    if originals.is_empty() {
        return Ok(None);
    }
    e.before(op);
    for &original in &originals {
        let pointee = pointee(e, original)
            .ok_or_else(|| report(op, original, "its size is not known, so it cannot be copied"))??;
        let stand_in = e.build(|b| b.add_argument(op.region(0).block(), original.ty()));
        e.replace_uses_inside(op, original, stand_in);
        copies.push((stand_in, pointee));
    }
    let originals = e.build(|b| b.at(Position::Before(op), |b| gomp::shared(b, &originals)));
    Ok(Some(Implied { originals, copies, is_first }))
}

fn pointee<'ir>(e: &Emitter<'_, 'ir>, variable: Value<'ir>) -> Option<Result<Type<'ir>>> {
    if variable.ty() != e.ptr {
        return Some(Ok(variable.ty().element()));
    }
    if let Some(alloca) = variable.producer::<llvm::Alloca>() {
        let count = usize::try_from(e.known(alloca.count)?).ok()?;
        return Some(if count == 1 { Ok(alloca.elem_type) } else { e.array_type(count, alloca.elem_type) });
    }
    if let Some(global) = global_of(e, variable) {
        return Some(Ok(global.cast::<llvm::Global>()?.global_type));
    }
    let clauses = DataClauses::of(variable.argument_of()?.parent()?);
    let mut items = clauses.privates.iter().chain(&clauses.reductions).chain(&clauses.task_reductions);
    let item = items.find(|item| item.stand_in == variable && !item.by_reference)?;
    Some(Ok(e.symbol(item.recipe)?.attr("type")?.as_type()?))
}

fn report<'ir>(region: Op<'ir>, value: Value<'ir>, problem: &str) -> skewer_framework::Failed {
    let message = format!("'{}' op uses {}: {problem}", region.name(), name_of(value));
    let first_use =
        value.uses().into_iter().map(|place| place.op).rfind(|&user| user != region && region.contains(user));
    let mut notes = vec![(value.location(), "it is defined here")];
    notes.extend(first_use.map(|user| (user.location(), "and used here")));
    region.location().error_with_notes(message, &notes)
}

/// MLIR forgets the names of values, so without one from a front end, a value is named by where it comes from.
fn name_of(value: Value<'_>) -> String {
    let place = value.location().position().map(|at| format!(" at {}:{}", at.line, at.column)).unwrap_or_default();
    let Some(op) = value.defining_op() else {
        return format!("argument {} of type '{}'{place}", value.index(), value.ty());
    };
    let variable = op.attr("bindc_name").and_then(|name| name.as_str()).map(|name| format!("'{name}'"));
    let global =
        || ["global_name", "name"].iter().find_map(|key| op.attr(key)?.as_symbol()).map(|name| format!("'@{name}'"));
    variable.or_else(global).unwrap_or_else(|| format!("the result of '{}'{place}", op.name()))
}
