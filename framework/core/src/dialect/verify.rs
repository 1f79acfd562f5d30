//! The checks that follow from a declaration.

use super::definition::{AttrKind, Field, FieldKind, OpDefinition, ParametricDefinition, Traits, Typing};
use super::elementwise;
use super::fields::{Part, SEGMENT_SIZES, is_segmented, read_parts};
use crate::ffi::mlir;
use crate::{Attr, Op, Type, Value};

/// Checks the shape and types of `op`, then runs its own verifier, and last checks what its traits promise to MLIR.
pub(super) fn verify_op(definition: &OpDefinition, op: Op<'_>) -> Result<(), String> {
    let fields = definition.fields;
    let is_i32_array = |sizes: Attr| mlir!(mlirAttributeIsADenseI32Array(sizes.raw));
    if is_segmented(fields) && !op.attr(SEGMENT_SIZES).is_some_and(is_i32_array) {
        return Err(format!("needs '{SEGMENT_SIZES}', an array of i32"));
    }
    let parts = read_parts(op, fields)?;
    let type_of = |index: usize| match &parts[index] {
        Part::Attribute(attr) => attr.map(Attr::ty),
        part => part.values().first().map(|value| value.ty()),
    };
    let is_elementwise = (definition.implemented)().contains(Traits::ELEMENTWISE);
    let declared = |ty| if is_elementwise { elementwise::element(ty) } else { ty };
    for (field, part) in fields.iter().zip(&parts) {
        if let Some(typing) = field.kind.typing() {
            let expected = typing.like.and_then(|(source, derive)| {
                let ty = declared(type_of(source)?);
                Some((fields[source].name, derive.map_or(ty, |derive| derive(ty))))
            });
            part.values().iter().try_for_each(|value| check_type(field, typing, expected, declared(value.ty())))?;
        }
    }
    if is_elementwise {
        elementwise::verify_shapes(op)?;
    }
    (definition.verify)(op)?;
    if definition.traits.contains(Traits::FUNCTION) {
        check_function(op)?;
    }
    if definition.traits.contains(Traits::RETURNS) {
        check_return(op)?;
    }
    super::models::verify(definition, op)
}

fn function_type(op: Op<'_>) -> Option<(Vec<Type<'_>>, Vec<Type<'_>>)> {
    op.attr("function_type")?.as_type()?.as_function()
}

fn check_function(op: Op<'_>) -> Result<(), String> {
    let (inputs, _) = function_type(op).ok_or("needs a function type in 'function_type'")?;
    if op.region(0).entry().is_some_and(|entry| !entry.arguments().map(Value::ty).eq(inputs)) {
        return Err("must start with a block whose arguments are those of its function type".into());
    }
    check_signature_attributes(op, op.attr("function_type"))
}

/// Checks that `arg_attrs` and `res_attrs` have one dictionary for each argument and result of the function type.
pub(super) fn check_signature_attributes<'ir>(op: Op<'ir>, ty: Option<Attr<'ir>>) -> Result<(), String> {
    let (inputs, results) = ty.and_then(|ty| ty.as_type()?.as_function()).unwrap_or_default();
    for (name, count) in [("arg_attrs", inputs.len()), ("res_attrs", results.len())] {
        let fits = |items: Vec<Attr>| items.len() == count && items.iter().all(|item| item.as_dictionary().is_some());
        if op.attr(name).is_some_and(|given| !given.as_array().is_some_and(fits)) {
            return Err(format!("needs an array of {count} dictionaries in '{name}'"));
        }
    }
    Ok(())
}

fn check_return(op: Op<'_>) -> Result<(), String> {
    match op.parent().and_then(function_type) {
        Some((_, results)) if !op.operands().map(Value::ty).eq(results.iter().copied()) => {
            let results: Vec<String> = results.iter().map(Type::to_string).collect();
            Err(format!("must return ({}), as its function does", results.join(", ")))
        }
        _ => Ok(()),
    }
}

fn check_type<'ir>(
    field: &Field,
    typing: &Typing,
    expected: Option<(&str, Type<'ir>)>,
    ty: Type<'ir>,
) -> Result<(), String> {
    let role = if matches!(field.kind, FieldKind::Operand(_)) { "operand" } else { "result" };
    let name = field.name;
    match expected {
        _ if !(typing.allows)(ty) => Err(format!("{role} '{name}' must be {}, not {ty}", (typing.describe)())),
        Some((source, expected)) if expected != ty => {
            Err(format!("{role} '{name}' must be {expected} to match '{source}', not {ty}"))
        }
        _ => Ok(()),
    }
}

impl AttrKind {
    /// Gives `attr` back if the field called `name` can hold it.
    pub(super) fn check<'ir>(&self, name: &str, attr: Option<Attr<'ir>>) -> Result<Option<Attr<'ir>>, String> {
        match attr {
            _ if (self.accepts)(attr) => Ok(attr),
            Some(attr) => Err(format!("attribute '{name}' must be {}, not {attr}", (self.describe)())),
            None => Err(format!("needs the attribute '{name}', {}", (self.describe)())),
        }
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
