//! The syntax of an op that declares none: `%a, %b rest(%c : i8) [^next] {attributes} : i32, i32 -> i1 {region}`.

use crate::field::{Arity, Field, Role};

pub(super) fn syntax(fields: &[&Field]) -> String {
    let with = |role: Role| fields.iter().copied().filter(move |field| field.role == role);
    let single = |role: Role| with(role).filter(|field| field.arity == Arity::One);
    let varying = |role: Role| with(role).filter(|field| field.arity != Arity::One).map(|field| &field.ident);
    let types = |mark: &str, role: Role| {
        let unknown = single(role).filter(|field| field.like.is_none() && !field.implied);
        let types: Vec<String> = unknown.map(|field| format!("type(${})", field.ident)).collect();
        (!types.is_empty()).then(|| format!("`{mark}` {}", types.join(" `,` ")))
    };

    let operands: Vec<String> = single(Role::Operand).map(|field| format!("${}", field.ident)).collect();
    let mut parts = vec![operands.join(" `,` ")];
    parts.extend(varying(Role::Operand).map(|name| format!("(`{name}` `(` ${name}^ `:` type(${name}) `)`)?")));
    parts.extend(with(Role::Block).chain(with(Role::Successor)).map(|field| format!("`[` ${} `]`", field.ident)));
    parts.extend(types(":", Role::Operand));
    let results = types("->", Role::Output);
    let rest = varying(Role::Output).map(|name| match results {
        Some(_) => format!("(`{name}` `(` type(${name})^ `)`)?"),
        None => format!("(`->` type(${name})^)?"),
    });
    parts.extend(results.clone().into_iter().chain(rest));
    parts.extend(with(Role::Region).enumerate().map(|(index, Field { ident, .. })| match index {
        0 => format!("${ident}"),
        _ => format!("`{ident}` ${ident}"),
    }));
    parts.join(" ").trim().to_owned()
}
