//! Hands a dialect's description to the bridge, and answers the bridge's calls about it.

use std::sync::{Mutex, PoisonError};

use super::definition::{Arity, Dialect, Field, FieldKind, OpDefinition, ParametricDefinition, Traits};
use super::fields::{Reader, is_segmented};
use super::models;
use super::verify::{verify_op, verify_parameters};
use crate::builder::dominance;
use crate::ffi::{self, Slice, mlir};
use crate::{Attr, Block, Builder, Constants, Folded, Location, NewOp, Op, Position, Type, scope, unverified};

#[repr(C)]
struct OpTable {
    name: ffi::MlirStringRef,
    traits: u32,
    slot: u32,
    definition: &'static OpDefinition,
}

#[repr(C)]
struct ParametricTable {
    name: ffi::MlirStringRef,
    definition: &'static ParametricDefinition,
}

#[repr(C)]
struct DialectTable {
    name: ffi::MlirStringRef,
    uses: Slice<ffi::MlirStringRef>,
    ops: Slice<OpTable>,
    types: Slice<ParametricTable>,
    attributes: Slice<ParametricTable>,
    jump: ffi::MlirStringRef,
    definition: &'static Dialect,
}

// SAFETY: a table points only at statics and at leaked lists, and none of them ever changes.
unsafe impl Sync for DialectTable {}

impl Dialect {
    pub(crate) fn register(&'static self, registry: ffi::MlirDialectRegistry) {
        mlir!(skewerRegisterDialect(registry, std::ptr::from_ref(self.table()).cast()));
    }

    /// Contexts keep the table, so it is built once and never freed.
    fn table(&'static self) -> &'static DialectTable {
        static TABLES: Mutex<Vec<&'static DialectTable>> = Mutex::new(Vec::new());
        let mut tables = TABLES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(table) = tables.iter().find(|table| std::ptr::eq(table.definition, self)) {
            return table;
        }
        let op = |op: &'static OpDefinition| {
            let traits = op.traits | (op.implemented)();
            OpTable { name: ffi::text(op.name), traits: traits.bits(), slot: models::slot_for(traits), definition: op }
        };
        let parametric = |definition: &'static ParametricDefinition| ParametricTable {
            name: ffi::text(definition.name),
            definition,
        };
        let table = Box::leak(Box::new(DialectTable {
            name: ffi::text(self.name),
            uses: Slice::leak(self.uses.iter().map(|name| ffi::text(name))),
            ops: Slice::leak(self.ops.iter().map(op)),
            types: Slice::leak(self.types.iter().map(parametric)),
            attributes: Slice::leak(self.attributes.iter().map(parametric)),
            jump: ffi::text(self.ops.iter().find(|op| op.is_jump()).map_or("", |op| op.name)),
            definition: self,
        }));
        tables.push(table);
        table
    }
}

impl OpDefinition {
    fn is_jump(&self) -> bool {
        self.traits.contains(Traits::BRANCH)
            && matches!(self.fields, [Field { kind: FieldKind::Successor, arity: Arity::One, .. }])
    }

    /// The name of the attribute that holds a constant op's value.
    fn constant_field(&self) -> Option<&'static str> {
        let field = self.fields.iter().find(|field| matches!(field.kind, FieldKind::Attribute(_)));
        field.filter(|_| self.traits.contains(Traits::CONSTANT)).map(|field| field.name)
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustVerify(definition: &OpDefinition, op: ffi::MlirOperation) -> bool {
    let op = Op::wrap(op);
    let verify = || verify_op(definition, op).map_err(|message| op.error(message));
    unverified::verifying(op, || scope::guard_hook(op, "verifier", verify)).flatten().is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustVerifyParameters(
    definition: &ParametricDefinition,
    location: ffi::MlirLocation,
    parameters: ffi::MlirAttribute,
) -> bool {
    let (location, name) = (Location::wrap(location), definition.name);
    let parameters = Attr::wrap(parameters).as_array().unwrap_or_default();
    let verify =
        || verify_parameters(definition, &parameters).map_err(|message| location.error(format!("'{name}' {message}")));
    scope::guard(location, || format!("the verifier of '{name}'"), verify).flatten().is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustFold(
    definition: &OpDefinition,
    op: ffi::MlirOperation,
    known: Slice<ffi::MlirAttribute>,
    result: *mut ffi::FoldResult,
) -> bool {
    let op = Op::wrap(op);
    let folded = scope::guard_silent_hook(op, "folder", || fold(definition, &Constants { op, known: known.items() }));
    let (value, constant) = match folded.flatten() {
        Some(Folded::Value(value)) => (value.raw, Attr::raw_or_null(None)),
        Some(Folded::Constant(constant)) => (ffi::MlirValue { ptr: std::ptr::null() }, constant.raw),
        None => return false,
    };
    // SAFETY: the bridge passes room for one result.
    unsafe { result.write(ffi::FoldResult { value, constant }) };
    true
}

/// Runs a folder, and checks its answer.
fn fold<'ir>(definition: &OpDefinition, known: &Constants<'_, 'ir>) -> Result<Option<Folded<'ir>>, String> {
    let op = known.op;
    if let Some(name) = definition.constant_field() {
        return Ok(op.attr(name).map(Folded::Constant));
    }
    if op.result_count() != 1 {
        return Ok(None);
    }
    let ty = op.result(0).ty();
    let is_cast = || (definition.implemented)().contains(Traits::CAST);
    let uncast = || op.operands().next().filter(|input| is_cast() && input.ty() == ty).map(Folded::Value);
    match (definition.fold)(op, known).or_else(uncast) {
        Some(Folded::Value(value)) if value == op.result(0) => Ok(None),
        Some(Folded::Value(value)) if value.ty() != ty => Err(format!("folded {ty} to a value of type {}", value.ty())),
        Some(Folded::Value(value)) if !dominance::is_in_sight(value, op) => match op.block() {
            Some(_) => Err("gave a value that is not defined before the op".into()),
            None => Ok(None),
        },
        Some(Folded::Constant(constant)) if constant.ty() != ty && ty.element().bits().is_some() => {
            Err(format!("folded {ty} to the constant {constant}"))
        }
        folded => Ok(folded),
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustMayInline(definition: &OpDefinition, op: ffi::MlirOperation) -> bool {
    let op = Op::wrap(op);
    scope::guard_silent_hook(op, "inlining hook", || Ok((definition.may_inline)(op))).unwrap_or(false)
}

#[repr(C)]
struct ForwardedRange {
    start: usize,
    count: usize,
    segment: isize,
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustForwarded(
    definition: &OpDefinition,
    op: ffi::MlirOperation,
    successor: usize,
) -> ForwardedRange {
    forwarded(definition, Op::wrap(op), successor).unwrap_or(ForwardedRange { start: 0, count: 0, segment: -1 })
}

fn forwarded(definition: &OpDefinition, op: Op<'_>, successor: usize) -> Option<ForwardedRange> {
    let mut reader = Reader::new(op, definition.fields)?;
    let mut segment = 0;
    for field in definition.fields {
        match field.kind {
            FieldKind::Operand(_) => {
                reader.operand_range(field.arity)?;
                segment += 1;
            }
            FieldKind::Block => {
                reader.block_range(field.arity)?;
            }
            FieldKind::Successor => {
                for index in reader.block_range(field.arity)? {
                    let range = reader.operand_range(Arity::Many)?;
                    if index == successor {
                        let segment = if is_segmented(definition.fields) { segment } else { -1 };
                        return Some(ForwardedRange { start: range.start, count: range.len(), segment });
                    }
                    segment += 1;
                }
            }
            _ => {}
        }
    }
    None
}

/// Makes a constant with the first of the dialect's constant ops that accepts it, or else with `arith.constant`.
#[unsafe(no_mangle)]
extern "C" fn skewerRustMaterialize(
    dialect: &Dialect,
    rewriter: ffi::Rewriter,
    block: ffi::MlirBlock,
    before: ffi::MlirOperation,
    value: ffi::MlirAttribute,
    ty: ffi::MlirType,
    location: ffi::MlirLocation,
) -> ffi::MlirOperation {
    let (value, ty, location) = (Attr::wrap(value), Type::wrap(ty), Location::wrap(location));
    let accepts = |op: &OpDefinition| {
        op.fields.iter().all(|field| match &field.kind {
            FieldKind::Attribute(kind) => (kind.accepts)(Some(value)),
            FieldKind::Output(typing) => (typing.allows)(ty) && (typing.like.is_none() || value.ty() == ty),
            _ => false,
        })
    };
    let materialize = || {
        let own = dialect.ops.iter().find_map(|op| Some((op.name, op.constant_field().filter(|_| accepts(op))?)));
        let is_builtin = value.ty() == ty && ty.element().bits().is_some();
        let (name, field) = own.or(is_builtin.then_some(("arith.constant", "value")))?;
        let position = Op::maybe(before).map_or(Position::End(Block::wrap(block)), Position::Before);
        let new = NewOp { name, results: &[ty], attributes: &[(field, value)], ..NewOp::default() };
        Some(Builder::borrowing(rewriter, location, Some(position)).create(new).raw)
    };
    let made = scope::guard(location, || format!("dialect '{}'", dialect.name), materialize);
    made.ok().flatten().unwrap_or(ffi::MlirOperation { ptr: std::ptr::null_mut() })
}
