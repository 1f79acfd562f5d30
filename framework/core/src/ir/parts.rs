//! Takes apart the attributes and types of any dialect.

use super::{Attr, Context, Type};
use crate::ffi::{self, MlirStringRef, Sink, mlir};

fn word<'ir>(text: MlirStringRef) -> &'ir str {
    std::str::from_utf8(ffi::borrow(text)).unwrap_or_default()
}

impl<'ir> Attr<'ir> {
    /// The name of the attribute's kind, such as `llvm.zero` or `builtin.integer`.
    pub fn name(self) -> &'ir str {
        word(mlir!(skewerAttrKindName(self.raw)))
    }

    /// The attributes that this one holds directly, in the order of its parameters.
    pub fn inner_attrs(self) -> Vec<Attr<'ir>> {
        let (inner, ()) = Sink::collect(|found| mlir!(skewerInnerAttrs(self.raw, found)));
        inner.into_iter().filter_map(Attr::maybe).collect()
    }

    /// The `add` of `#vector.kind<add>`, for the enums that `skewer-upstream` declares and the clauses of `omp`.
    pub fn as_keyword(self) -> Option<&'ir str> {
        Some(word(mlir!(skewerEnumKeyword(self.raw)))).filter(|keyword| !keyword.is_empty())
    }

    /// The last name in a reference such as `@outer::@inner`.
    pub fn as_leaf_symbol(self) -> Option<&'ir str> {
        mlir!(mlirAttributeIsASymbolRef(self.raw)).then(|| word(mlir!(mlirSymbolRefAttrGetLeafReference(self.raw))))
    }

    /// The flags of `array<i1: ...>`.
    pub fn as_bools(self) -> Option<Vec<bool>> {
        let raw = self.raw;
        let count = mlir!(mlirAttributeIsADenseBoolArray(raw)).then(|| mlir!(mlirDenseArrayGetNumElements(raw)))?;
        Some((0..count).map(|index| mlir!(mlirDenseBoolArrayGetElement(raw, index))).collect())
    }

    /// What a `#dlti.dl_spec` says for `key`, such as `dlti.endianness`.
    pub fn data_layout_entry(self, key: &str) -> Option<Attr<'ir>> {
        Attr::maybe(mlir!(skewerDataLayoutEntry(self.raw, ffi::text(key))))
    }
}

impl<'ir> Type<'ir> {
    /// The name of the type's kind, such as `async.token` or `builtin.memref`.
    pub fn name(self) -> &'ir str {
        word(mlir!(skewerTypeName(self.raw)))
    }

    /// The types that this one holds directly, in the order of its parameters.
    pub fn inner_types(self) -> Vec<Type<'ir>> {
        let (inner, ()) = Sink::collect(|found| mlir!(skewerInnerTypes(self.raw, found)));
        inner.into_iter().filter_map(Type::maybe).collect()
    }
}

impl<'ir> Context<'ir> {
    /// The attribute with this [name](Attr::name) and [keyword](Attr::as_keyword); `None` if there is none, or if its
    /// dialect cannot be loaded now.
    pub fn keyword_attr(self, name: &str, keyword: &str) -> Option<Attr<'ir>> {
        self.load_dialect_of(name);
        Attr::maybe(mlir!(skewerEnumAttr(self.raw, ffi::text(name), ffi::text(keyword))))
    }
}
