//! Reads a syntax string.

use super::Element;
use crate::field::{Field, Role};
use crate::support::is_word_letter;

const MARKS: &[&str] = &[",", ":", "=", "(", ")", "[", "]", "<", ">", "->", "+", "-", "*", "?", "|", "..."];

pub(super) fn elements(text: &str, fields: &[&Field]) -> Result<Vec<Element>, String> {
    let mut reader = Reader { rest: text, fields };
    let mut elements = Vec::new();
    while !reader.rest.trim().is_empty() {
        let element = if reader.take("(") { reader.group()? } else { reader.element()? };
        if reader.take("^") {
            return Err("`^` belongs inside an optional group, as in ($field^ `keyword`)?".into());
        }
        let body = if let Element::Signature(_, body) = element { Some(Element::Body(body)) } else { None };
        elements.extend([element].into_iter().chain(body));
    }
    Ok(elements)
}

struct Reader<'text> {
    rest: &'text str,
    fields: &'text [&'text Field],
}

impl<'text> Reader<'text> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.trim_start().strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Result<(), String> {
        self.take(prefix).then_some(()).ok_or_else(|| format!("expected `{prefix}` at \"{}\"", self.rest.trim()))
    }

    fn word(&mut self) -> &'text str {
        let rest = self.rest.trim_start();
        let (word, rest) = rest.split_at(rest.find(|letter| !is_word_letter(letter)).unwrap_or(rest.len()));
        self.rest = rest;
        word
    }

    fn field(&mut self, roles: &[Role], wanted: &str) -> Result<usize, String> {
        self.expect("$")?;
        let name = self.word();
        let Some(index) = self.fields.iter().position(|field| field.ident == name) else {
            let known: Vec<String> = self.fields.iter().map(|field| format!("${}", field.ident)).collect();
            return Err(format!("there is no field ${name}; the op has {}", known.join(", ")));
        };
        roles.contains(&self.fields[index].role).then_some(index).ok_or_else(|| format!("${name} is not {wanted}"))
    }

    fn element(&mut self) -> Result<Element, String> {
        const VALUES: &[Role] = &[Role::Operand, Role::Output];
        if self.take("`") {
            return self.literal();
        }
        if self.rest.trim_start().starts_with('$') {
            let written = [Role::Operand, Role::Attribute, Role::Region, Role::Block, Role::Successor];
            return self.field(&written, "written in the op: a result has only its type(...)").map(Element::Field);
        }
        if self.take("attr-dict") {
            return Ok(Element::Attributes);
        }
        let at = self.rest.trim();
        let directive = self.word();
        let element = match (directive, self.take("(")) {
            ("type", true) => Element::TypeOf(self.field(VALUES, "an operand or a result")?),
            ("symbol", true) => Element::Symbol(self.field(&[Role::Attribute], "a string attribute")?),
            ("functional_type", true) => {
                let inputs = self.field(VALUES, "an operand or a result")?;
                self.expect(",")?;
                Element::FunctionalType(inputs, self.field(VALUES, "an operand or a result")?)
            }
            ("signature", true) => {
                let ty = self.field(&[Role::Attribute], "a type attribute")?;
                self.expect(",")?;
                Element::Signature(ty, self.field(&[Role::Region], "a region")?)
            }
            _ => {
                return Err(format!(
                    "at \"{at}\", expected a `literal` in backquotes, $field, (...)?, attr-dict, type(...), \
                     functional_type(...), symbol(...) or signature(...)"
                ));
            }
        };
        self.expect(")").map(|()| element)
    }

    fn literal(&mut self) -> Result<Element, String> {
        let (text, rest) = self.rest.split_once('`').ok_or("a literal has no closing backquote")?;
        self.rest = rest;
        let is_keyword = text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_word_letter);
        if !is_keyword && !MARKS.contains(&text) {
            return Err(format!("`{text}` is neither one word nor one of: {}", MARKS.join(" ")));
        }
        Ok(Element::Literal(text.into()))
    }

    fn group(&mut self) -> Result<Element, String> {
        let (mut elements, mut anchors) = (Vec::new(), Vec::new());
        while !self.take(")") {
            if self.rest.trim().is_empty() || self.take("(") {
                return Err("an optional group must end with )? before another starts".into());
            }
            let element = self.element()?;
            match (self.take("^"), &element) {
                (_, Element::Attributes | Element::Signature(..)) => {
                    return Err("attr-dict and signature(...) cannot be optional".into());
                }
                (true, Element::Field(field) | Element::TypeOf(field) | Element::Symbol(field)) => anchors.push(*field),
                (true, _) => return Err("`^` follows $field or type($field)".into()),
                (false, _) => {}
            }
            elements.push(element);
        }
        self.expect("?")?;
        match anchors[..] {
            [anchor] => Ok(Element::Group(anchor, elements)),
            _ => Err("an optional group needs one `^`, after the field that decides whether it is written".into()),
        }
    }
}
