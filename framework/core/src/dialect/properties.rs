//! Tells `bridge/properties.cpp` which attributes of an op another tool may have written as properties.

use super::definition::{FieldKind, OpDefinition};
use super::fields::{SEGMENT_SIZES, is_segmented};
use crate::ffi::{self, Sink};

#[repr(C)]
struct Property {
    name: ffi::MlirStringRef,
    is_optional: bool,
    segments: usize,
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustProperties(definition: &OpDefinition, sink: Sink<Property>) {
    let (mut properties, mut segments) = (Vec::new(), 0);
    for field in definition.fields {
        match &field.kind {
            FieldKind::Attribute(kind) => {
                let is_optional = (kind.accepts)(None);
                properties.push(Property { name: ffi::text(field.name), is_optional, segments: 0 });
            }
            FieldKind::Operand(_) | FieldKind::Successor => segments += 1,
            _ => {}
        }
    }
    if is_segmented(definition.fields) {
        properties.push(Property { name: ffi::text(SEGMENT_SIZES), is_optional: false, segments });
    }
    properties.sort_by_key(|property| ffi::borrow(property.name));
    properties.into_iter().for_each(|property| sink.push(property));
}
