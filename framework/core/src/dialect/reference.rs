//! A dialect's reference page.

use super::definition::{Arity, Dialect, Field, FieldKind, OpDefinition, ParametricDefinition, Traits};

impl Dialect {
    /// The dialect's reference page, in Markdown.
    pub fn reference(&self) -> String {
        let mut blocks = vec![
            format!("# The `{}` dialect", self.name),
            format!("<!-- Written by `skewer-opt --dialect-reference={}` from the declarations. -->", self.name),
            self.doc.into(),
        ];
        for (title, sigil, definitions) in [("## Types", '!', self.types), ("## Attributes", '#', self.attributes)] {
            blocks.extend((!definitions.is_empty()).then(|| title.into()));
            blocks.extend(definitions.iter().flat_map(|definition| parametric(sigil, definition)));
        }
        blocks.push("## Ops".into());
        // The ops that one struct declares share its fields. An empty list has no address of its own, and rustc may
        // give the equal lists of two structs one address.
        let families = self.ops.chunk_by(|one, next| {
            let shares_fields = !one.fields.is_empty() && std::ptr::eq(one.fields, next.fields);
            shares_fields && one.doc == next.doc && one.syntax.text == next.syntax.text
        });
        blocks.extend(families.flat_map(family));
        blocks.retain(|block| !block.is_empty());
        blocks.join("\n\n") + "\n"
    }
}

fn parametric(sigil: char, definition: &ParametricDefinition) -> [String; 3] {
    let names: Vec<&str> = definition.parameters.iter().map(|field| field.name).collect();
    let parameters = if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) };
    [format!("### `{sigil}{}{parameters}`", definition.name), definition.doc.into(), fields(definition.parameters)]
}

fn family(ops: &[OpDefinition]) -> [String; 5] {
    let first = &ops[0];
    let names: Vec<String> = ops.iter().map(|op| format!("`{}`", op.name)).collect();
    let (name, members) = match ops {
        [op] if op.traits.is_empty() => (op.name, String::new()),
        [op] => (op.name, format!("Traits: {}.", traits(op.traits))),
        _ => {
            let row = |op: &OpDefinition| [format!("`{}`", op.name), traits(op.traits), op.detail.into()];
            ("OP", table(["Op", "Traits", "Notes"], ops.iter().map(row)))
        }
    };
    let syntax = format!("```\n{}\n```", format!("{name} {}", first.syntax.text).trim_end());
    [format!("### {}", names.join(", ")), first.doc.into(), syntax, fields(first.fields), members]
}

fn traits(traits: Traits) -> String {
    let traits = traits.difference(Traits::VALUE_EFFECTS | Traits::ODS);
    let is_pure = traits.contains(Traits::PURE);
    let rest = if is_pure { traits.difference(Traits::PURE) } else { traits };
    let words = is_pure.then_some("PURE").into_iter().chain(rest.iter_names().map(|(name, _)| name));
    words.map(str::to_lowercase).collect::<Vec<String>>().join(", ")
}

fn fields(fields: &[Field]) -> String {
    let row = |field: &Field| {
        let kind = match &field.kind {
            FieldKind::Operand(_) => "operand",
            FieldKind::Output(_) => "result",
            FieldKind::Attribute(kind) if (kind.accepts)(None) => "optional attribute",
            FieldKind::Attribute(_) => "attribute",
            FieldKind::Region => "region",
            FieldKind::Block | FieldKind::Successor => "successor",
        };
        let kind = match field.arity {
            Arity::One => kind.into(),
            Arity::Optional => format!("optional {kind}"),
            Arity::Many => format!("{kind}s"),
        };
        let effects = field.effects.iter().map(|effect| format!(", {}s", format!("{effect:?}").to_lowercase()));
        let kind: String = [kind].into_iter().chain(effects).collect();
        let allowed = match (&field.kind, field.kind.typing()) {
            (FieldKind::Attribute(kind), _) => (kind.describe)().into(),
            (_, Some(typing)) => match typing.like {
                Some((source, None)) => format!("the type of `{}`", fields[source].name),
                Some((source, Some(_))) => format!("follows from the type of `{}`", fields[source].name),
                None => (typing.describe)(),
            },
            _ => String::new(),
        };
        [format!("`{}`", field.name), kind, allowed, field.doc.into()]
    };
    table(["Field", "Kind", "Must be", "Notes"], fields.iter().map(row))
}

/// Leaves out the columns that no row fills.
fn table<const N: usize>(titles: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.collect();
    let columns: Vec<usize> = (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let line = |row: &[String; N]| {
        let cells = columns.iter().map(|&column| row[column].replace('|', "\\|").replace('\n', " "));
        format!("| {} |", cells.collect::<Vec<String>>().join(" | "))
    };
    let head = [titles.map(String::from), titles.map(|_| "---".into())];
    if rows.is_empty() { String::new() } else { head.iter().chain(&rows).map(line).collect::<Vec<String>>().join("\n") }
}
