//! The checks that follow from a declaration.

use super::definition::{Arity, AttrKind, Field, FieldKind, OpDefinition, ParametricDefinition, Typing};
use super::fields::{Reader, SEGMENT_SIZES, is_segmented};
use crate::{Attr, Op, Type, Value, Values};

/// Checks the shape and types of `op`, and then runs its own verifier.
pub(super) fn verify_op(definition: &OpDefinition, op: Op<'_>) -> Result<(), String> {
    let fields = definition.fields;
    if is_segmented(fields) && op.attr(SEGMENT_SIZES).is_none_or(|sizes| !sizes.to_string().starts_with("array<i32")) {
        return Err(format!("needs '{SEGMENT_SIZES}', an array of i32"));
    }
    let mut reader = Reader::new(op, fields).ok_or("has too few operands, results, regions or successors")?;
    let mut values: Vec<Values> = Vec::with_capacity(fields.len());
    for field in fields {
        let read = match &field.kind {
            FieldKind::Operand(_) => reader.operands(field.arity),
            FieldKind::Output(_) => reader.outputs(field.arity),
            FieldKind::Region => reader.regions(field.arity).map(|_| Values::new()),
            FieldKind::Block => reader.blocks(field.arity).map(|_| Values::new()),
            FieldKind::Successor => reader.successors(field.arity).map(|_| Values::new()),
            FieldKind::Attribute(kind) => {
                Some(check_attribute(field, kind, op.attr(field.name)).map(|()| Values::new())?)
            }
        };
        values.push(read.ok_or_else(|| format!("has the wrong number of entries for '{}'", field.name))?);
    }
    if let Some(list) = reader.left_over() {
        return Err(format!("has too many {list}"));
    }
    let type_of = |index: usize| match fields[index].kind {
        FieldKind::Attribute(_) => op.attr(fields[index].name).map(Attr::ty),
        _ => values[index].first().map(|value| value.ty()),
    };
    for (field, values) in fields.iter().zip(&values) {
        if let FieldKind::Operand(typing) | FieldKind::Output(typing) = &field.kind {
            let expected =
                typing.like.and_then(|(source, derive)| Some((fields[source].name, derive(type_of(source)?))));
            values.iter().try_for_each(|&value| check_value(field, typing, expected, value))?;
        }
    }
    (definition.verify)(op)
}

fn check_value<'ir>(
    field: &Field,
    typing: &Typing,
    expected: Option<(&str, Type<'ir>)>,
    value: Value<'ir>,
) -> Result<(), String> {
    let role = if matches!(field.kind, FieldKind::Operand(_)) { "operand" } else { "result" };
    let (name, ty) = (field.name, value.ty());
    match expected {
        _ if !(typing.allows)(ty) => Err(format!("{role} '{name}' must be {}, not {ty}", (typing.describe)())),
        Some((source, expected)) if expected != ty => {
            Err(format!("{role} '{name}' must be {expected} to match '{source}', not {ty}"))
        }
        _ => Ok(()),
    }
}

fn check_attribute(field: &Field, kind: &AttrKind, attr: Option<Attr<'_>>) -> Result<(), String> {
    debug_assert!(field.arity == Arity::One);
    match attr {
        _ if (kind.accepts)(attr) => Ok(()),
        Some(attr) => Err(format!("attribute '{}' must be {}, not {attr}", field.name, (kind.describe)())),
        None => Err(format!("needs the attribute '{}', {}", field.name, (kind.describe)())),
    }
}

/// Checks the parameters of a type or an attribute, and then runs its own verifier.
pub(super) fn verify_parameters(definition: &ParametricDefinition, parameters: &[Attr<'_>]) -> Result<(), String> {
    if parameters.len() != definition.parameters.len() {
        return Err(format!("takes {} parameters, not {}", definition.parameters.len(), parameters.len()));
    }
    for (field, &parameter) in definition.parameters.iter().zip(parameters) {
        if let FieldKind::Attribute(kind) = &field.kind
            && !(kind.accepts)(Some(parameter))
        {
            return Err(format!("parameter '{}' must be {}, not {parameter}", field.name, (kind.describe)()));
        }
    }
    (definition.verify)(parameters)
}
