//! `vector.print`, through the helpers that upstream's runner has.

use skewer_framework::{AttrValue, Type, TypeKind, Value, Values};
use skewer_upstream::vector::{self, Punctuation};

use super::grid::Shape;
use crate::Result;
use crate::translate::Translator;

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn print(&self, vector::Print { value, punctuation, text, .. }: vector::Print<'ir>) -> Result {
        match value {
            Some(value) if value.ty().kind() == TypeKind::Vector => {
                self.print_rows(&Shape::of(value.ty()).0, &self.parts(value), value.ty().element())?
            }
            Some(value) => self.print_scalar(self.one(value), value.ty())?,
            None => {}
        }
        if let Some(text) = text {
            self.call_library("printString", &[self.address_of(&self.unit.need_text(text))], &[]);
            return Ok(());
        }
        match punctuation.and_then(Punctuation::from_attr).unwrap_or(Punctuation::Newline) {
            Punctuation::Newline => self.punctuate("printNewline"),
            Punctuation::Comma => self.punctuate("printComma"),
            Punctuation::Open => self.punctuate("printOpen"),
            Punctuation::Close => self.punctuate("printClose"),
            Punctuation::Nothing => {}
        }
        Ok(())
    }

    fn punctuate(&self, helper: &str) {
        self.call_library(helper, &[], &[]);
    }

    fn print_rows(&self, extents: &[usize], rows: &[Value<'ir>], element: Type<'ir>) -> Result {
        self.punctuate("printOpen");
        if let [outer, inner @ ..] = extents
            && !inner.is_empty()
        {
            for (number, group) in rows.chunks(rows.len() / outer).enumerate() {
                if number > 0 {
                    self.punctuate("printComma");
                }
                self.print_rows(inner, group, element)?;
            }
        } else {
            self.print_scalar(self.lane(rows[0], 0), element)?;
            self.each_lane(self.lane_count(rows[0]) - 1, &[], |before, _| {
                self.punctuate("printComma");
                self.print_scalar(self.extract(rows[0], self.add(before, self.index(1))), element)
                    .map(|()| Values::new())
            })?;
        }
        self.punctuate("printClose");
        Ok(())
    }

    fn print_scalar(&self, value: Value<'ir>, ty: Type<'ir>) -> Result {
        let (helper, argument) = match ty.kind() {
            TypeKind::F32 => ("printF32", value),
            TypeKind::OtherFloat(..32) => ("printF32", self.computable(value)),
            TypeKind::F64 => ("printF64", value),
            TypeKind::F16 => ("printF16", self.as_integer(value)),
            TypeKind::BF16 => ("printBF16", self.as_integer(value)),
            TypeKind::Index => ("printU64", value),
            TypeKind::Int(..=64) if ty.is_unsigned() => ("printU64", self.resize(value, self.types.i64, false)),
            TypeKind::Int(bits @ ..=64) => ("printI64", self.resize(value, self.types.i64, bits > 1)),
            _ => return Err(self.location().error(format!("a value of type '{ty}' cannot be printed"))),
        };
        self.call_library(helper, &[argument], &[]);
        Ok(())
    }
}
