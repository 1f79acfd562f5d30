//! Builtin attributes.

use smallvec::{SmallVec, smallvec};

use super::{AffineMap, Context, IntegerSet, Type, TypeKind};
use crate::ffi::{self, Slice, mlir};

handle!(
    /// A compile-time value. Equal attributes are one attribute, so floats compare by their bits.
    Attr(MlirAttribute) printed by mlirAttributePrint
);

impl<'ir> Attr<'ir> {
    pub(crate) fn raw_or_null(attr: Option<Self>) -> ffi::MlirAttribute {
        attr.map_or(ffi::MlirAttribute { ptr: std::ptr::null() }, |attr| attr.raw)
    }

    pub(crate) fn named(entry: ffi::MlirNamedAttribute) -> (&'ir str, Self) {
        let name = std::str::from_utf8(ffi::borrow(mlir!(mlirIdentifierStr(entry.name))));
        (name.unwrap_or("<not UTF-8>"), Attr::wrap(entry.attribute))
    }

    /// The context that owns the attribute.
    pub fn context(self) -> Context<'ir> {
        Context::wrap(mlir!(mlirAttributeGetContext(self.raw)))
    }

    /// The attribute's type: `none` if it has no type.
    pub fn ty(self) -> Type<'ir> {
        Type::wrap(mlir!(mlirAttributeGetType(self.raw)))
    }

    /// The bits of an integer or a float, lowest word first and zero above the type's width.
    pub fn words(self) -> Option<SmallVec<[u64; 2]>> {
        let mut words: SmallVec<[u64; 2]> = smallvec![0; 2];
        let count = mlir!(skewerAttrWords(self.raw, words.as_mut_ptr(), words.len()));
        words.resize(count, 0);
        if count > 2 {
            mlir!(skewerAttrWords(self.raw, words.as_mut_ptr(), count));
        }
        (count > 0).then_some(words)
    }

    /// An integer of at most 64 bits, sign-extended: `true` is -1.
    pub fn as_int(self) -> Option<i64> {
        let word = self.as_unsigned()?;
        let spare = 64u32.checked_sub(self.ty().bits()?)?;
        Some((word as i64).checked_shl(spare).map_or(0, |shifted| shifted >> spare))
    }

    /// An integer of at most 64 bits, zero-extended.
    pub fn as_unsigned(self) -> Option<u64> {
        let mut word = 0;
        (mlir!(mlirAttributeIsAInteger(self.raw)) && mlir!(skewerAttrWords(self.raw, &mut word, 1)) <= 1)
            .then_some(word)
    }

    /// A float, converted to `f64`.
    pub fn as_float(self) -> Option<f64> {
        mlir!(mlirAttributeIsAFloat(self.raw)).then(|| mlir!(mlirFloatAttrGetValueDouble(self.raw)))
    }

    /// The bytes of a string.
    pub fn as_bytes(self) -> Option<&'ir [u8]> {
        mlir!(mlirAttributeIsAString(self.raw)).then(|| ffi::borrow(mlir!(mlirStringAttrGetValue(self.raw))))
    }

    /// A string that is UTF-8.
    pub fn as_str(self) -> Option<&'ir str> {
        std::str::from_utf8(self.as_bytes()?).ok()
    }

    /// The name in a reference such as `@main`.
    pub fn as_symbol(self) -> Option<&'ir str> {
        let name =
            mlir!(mlirAttributeIsAFlatSymbolRef(self.raw)).then(|| mlir!(mlirFlatSymbolRefAttrGetValue(self.raw)))?;
        std::str::from_utf8(ffi::borrow(name)).ok()
    }

    /// The type that the attribute holds.
    pub fn as_type(self) -> Option<Type<'ir>> {
        mlir!(mlirAttributeIsAType(self.raw)).then(|| Type::wrap(mlir!(mlirTypeAttrGetValue(self.raw))))
    }

    /// Whether this is `unit`.
    pub fn is_unit(self) -> bool {
        mlir!(mlirAttributeIsAUnit(self.raw))
    }

    /// The affine map that the attribute holds.
    pub fn as_affine_map(self) -> Option<AffineMap<'ir>> {
        mlir!(mlirAttributeIsAAffineMap(self.raw)).then(|| AffineMap::wrap(mlir!(mlirAffineMapAttrGetValue(self.raw))))
    }

    /// The integer set that the attribute holds.
    pub fn as_integer_set(self) -> Option<IntegerSet<'ir>> {
        mlir!(mlirAttributeIsAIntegerSet(self.raw))
            .then(|| IntegerSet::wrap(mlir!(mlirIntegerSetAttrGetValue(self.raw))))
    }

    /// The items of `[a, b]`.
    pub fn as_array(self) -> Option<Vec<Attr<'ir>>> {
        let count = mlir!(mlirAttributeIsAArray(self.raw)).then(|| mlir!(mlirArrayAttrGetNumElements(self.raw)))?;
        Some((0..count).map(|index| Attr::wrap(mlir!(mlirArrayAttrGetElement(self.raw, index)))).collect())
    }

    /// The entries of `{a = 1, b}`.
    pub fn as_dictionary(self) -> Option<Vec<(&'ir str, Attr<'ir>)>> {
        let count =
            mlir!(mlirAttributeIsADictionary(self.raw)).then(|| mlir!(mlirDictionaryAttrGetNumElements(self.raw)))?;
        Some((0..count).map(|index| Attr::named(mlir!(mlirDictionaryAttrGetElement(self.raw, index)))).collect())
    }

    /// The integers of `array<i64: ...>`, `array<i32: ...>`, `[...]` or `dense<...>`.
    pub fn as_ints(self) -> Option<Vec<i64>> {
        let raw = self.raw;
        if mlir!(mlirAttributeIsADenseI32Array(raw)) {
            let indices = 0..mlir!(mlirDenseArrayGetNumElements(raw));
            Some(indices.map(|index| mlir!(mlirDenseI32ArrayGetElement(raw, index)).into()).collect())
        } else if mlir!(mlirAttributeIsADenseI64Array(raw)) {
            let indices = 0..mlir!(mlirDenseArrayGetNumElements(raw));
            Some(indices.map(|index| mlir!(mlirDenseI64ArrayGetElement(raw, index))).collect())
        } else {
            self.as_array().or_else(|| self.elements())?.into_iter().map(Attr::as_int).collect()
        }
    }

    /// The one element that `dense<1.0>` repeats.
    pub fn as_splat(self) -> Option<Attr<'ir>> {
        let splat = mlir!(mlirAttributeIsADenseElements(self.raw)) && mlir!(mlirDenseElementsAttrIsSplat(self.raw));
        splat.then(|| Attr::wrap(mlir!(mlirDenseElementsAttrGetSplatValue(self.raw))))
    }

    /// The elements of `dense<...>` or `sparse<...>`, in row-major order.
    pub fn elements(self) -> Option<Vec<Attr<'ir>>> {
        let count =
            mlir!(mlirAttributeIsAElements(self.raw)).then(|| mlir!(mlirElementsAttrGetNumElements(self.raw)))?;
        (0..count as usize).map(|index| Attr::maybe(mlir!(skewerAttrElement(self.raw, index)))).collect()
    }

    /// A copy of how MLIR stores `dense<...>` or `dense_resource<...>`: one element for a splat, and one bit for an `i1`.
    pub fn raw_elements(self) -> Option<Vec<u8>> {
        let data = mlir!(skewerAttrBytes(self.raw));
        (!data.data.is_null()).then(|| ffi::borrow(data).to_vec())
    }
}

impl<'ir> Type<'ir> {
    /// The integer or float of this type with these bits, lowest word first; bits beyond its width are dropped.
    #[track_caller]
    pub fn bits_attr(self, words: &[u64]) -> Attr<'ir> {
        let width = self.bits().expect("only integers and floats are made of bits");
        let words = if words.is_empty() { &[0] } else { words };
        Attr::wrap(mlir!(skewerAttrFromWords(self.raw, width, Slice::new(words))))
    }

    /// `value` as an integer of this type, sign-extended or wrapped; for a vector, in every lane.
    #[track_caller]
    pub fn int_attr(self, value: i64) -> Attr<'ir> {
        if self.kind() == TypeKind::Vector {
            return self.dense_attr(&[self.element().int_attr(value)]);
        }
        let width = self.bits().filter(|_| self.is_int()).expect("the type is not an integer type");
        let mut words: SmallVec<[u64; 2]> = smallvec![(value >> 63) as u64; width.div_ceil(64).max(1) as usize];
        words[0] = value as u64;
        self.bits_attr(&words)
    }

    /// `value` rounded to this float type; for a vector, in every lane.
    #[track_caller]
    pub fn float_attr(self, value: f64) -> Attr<'ir> {
        if self.kind() == TypeKind::Vector {
            return self.dense_attr(&[self.element().float_attr(value)]);
        }
        assert!(self.is_float(), "{self} is not a float type");
        Attr::wrap(mlir!(mlirFloatAttrDoubleGet(self.context().raw, self.raw, value)))
    }

    /// The constant of this vector or tensor type with these elements, or with the one element in every place.
    #[track_caller]
    pub fn dense_attr(self, elements: &[Attr<'ir>]) -> Attr<'ir> {
        let count =
            self.shape().and_then(|shape| shape.into_iter().try_fold(1i64, |count, size| count.checked_mul(size?)));
        assert!(
            count.is_some_and(|count| elements.len() == 1 || elements.len() as i64 == count),
            "wrong count for {self}"
        );
        let element = self.element();
        assert!(elements.iter().all(|item| item.ty() == element && item.words().is_some()), "wrong element for {self}");
        Attr::wrap(mlir!(mlirDenseElementsAttrGet(self.raw, elements.len() as isize, Slice::of(elements).data())))
    }

    /// This type as an attribute.
    pub fn to_attr(self) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirTypeAttrGet(self.raw)))
    }
}

impl<'ir> Context<'ir> {
    /// `unit`.
    pub fn unit_attr(self) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirUnitAttrGet(self.raw)))
    }

    /// A string, which need not be UTF-8.
    pub fn string_attr(self, text: impl AsRef<[u8]>) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirStringAttrGet(self.raw, ffi::bytes(text.as_ref()))))
    }

    /// `@name`.
    pub fn symbol_attr(self, name: &str) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirFlatSymbolRefAttrGet(self.raw, ffi::text(name))))
    }

    /// `[a, b]`.
    pub fn array_attr(self, items: &[Attr<'ir>]) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirArrayAttrGet(self.raw, items.len() as isize, Slice::of(items).data())))
    }

    /// `{a = 1, b}`; the names must differ.
    pub fn dictionary_attr(self, entries: &[(&str, Attr<'ir>)]) -> Attr<'ir> {
        let entries = self.named_attributes(entries);
        Attr::wrap(mlir!(mlirDictionaryAttrGet(self.raw, entries.len() as isize, entries.as_ptr())))
    }

    /// `array<i64: ...>`.
    pub fn i64_array_attr(self, items: &[i64]) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirDenseI64ArrayGet(self.raw, items.len() as isize, items.as_ptr())))
    }

    /// `array<i32: ...>`.
    pub fn i32_array_attr(self, items: &[i32]) -> Attr<'ir> {
        Attr::wrap(mlir!(mlirDenseI32ArrayGet(self.raw, items.len() as isize, items.as_ptr())))
    }

    /// `#linalg.iterator_type<reduction>`, or else `<parallel>`; `None` if that dialect cannot be loaded now.
    pub fn iterator_type_attr(self, is_reduction: bool) -> Option<Attr<'ir>> {
        self.load_dialect_of("linalg");
        Attr::maybe(mlir!(skewerIteratorTypeAttr(self.raw, is_reduction)))
    }

    /// Parses an attribute of any dialect; a mistake is reported as a diagnostic.
    pub fn parse_attr(self, text: &str) -> Option<Attr<'ir>> {
        let terminated = self.text_to_parse(text).ok()?;
        Attr::maybe(mlir!(mlirAttributeParseGet(self.raw, ffi::bytes(&terminated[..terminated.len() - 1]))))
    }

    pub(crate) fn named_attributes(self, entries: &[(&str, Attr<'ir>)]) -> SmallVec<[ffi::MlirNamedAttribute; 4]> {
        let name = |name: &str| mlir!(mlirIdentifierGet(self.raw, ffi::text(name)));
        entries.iter().map(|(key, value)| ffi::MlirNamedAttribute { name: name(key), attribute: value.raw }).collect()
    }
}
