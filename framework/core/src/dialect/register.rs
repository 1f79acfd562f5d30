//! Hands a dialect's description to the bridge, and answers the bridge's calls about it.

use std::sync::{Mutex, PoisonError};

use super::definition::{Arity, Dialect, Field, FieldKind, OpDefinition, ParametricDefinition, Traits};
use super::fields::{Reader, is_segmented};
use super::verify::{FOLDER_FAILED, verify_op, verify_parameters};
use crate::ffi::{self, Slice, mlir};
use crate::{Attr, Block, Builder, Constants, Folded, Location, NewOp, Op, Position, Type, scope, unverified};

#[repr(C)]
struct OpTable {
    name: ffi::MlirStringRef,
    traits: u32,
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
        let op =
            |op: &'static OpDefinition| OpTable { name: ffi::text(op.name), traits: op.traits.bits(), definition: op };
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
    let fold = || {
        let folded = match definition.constant_field() {
            Some(name) => op.attr(name).map(Folded::Constant),
            None if op.result_count() == 1 => (definition.fold)(op, &Constants { op, known: known.items() }),
            None => None,
        };
        match folded.map(|folded| (folded, op.result(0).ty())) {
            Some((Folded::Value(value), ty)) => {
                assert!(value.ty() == ty, "it folded {ty} to a value of type {}", value.ty())
            }
            Some((Folded::Constant(constant), ty)) if constant.ty() != ty && definition.constant_field().is_none() => {
                assert!(ty.element().bits().is_none(), "it folded {ty} to the constant {constant}");
            }
            _ => {}
        }
        folded.filter(|&folded| folded != Folded::Value(op.result(0)))
    };
    let (value, constant) = match scope::guard_hook(op, "folder", fold) {
        Ok(Some(Folded::Value(value))) => (value.raw, Attr::raw_or_null(None)),
        Ok(Some(Folded::Constant(constant))) => (ffi::MlirValue { ptr: std::ptr::null() }, constant.raw),
        Ok(None) => return false,
        Err(_) => {
            // A folder cannot fail its pass, but the verifier that follows can.
            mlir!(mlirOperationSetAttributeByName(op.raw, ffi::text(FOLDER_FAILED), op.context().unit_attr().raw));
            return false;
        }
    };
    // SAFETY: the bridge passes room for one result.
    unsafe { result.write(ffi::FoldResult { value, constant }) };
    true
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustMayInline(definition: &OpDefinition, op: ffi::MlirOperation) -> bool {
    let op = Op::wrap(op);
    scope::guard_hook(op, "inlining hook", || (definition.may_inline)(op)).unwrap_or(false)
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
