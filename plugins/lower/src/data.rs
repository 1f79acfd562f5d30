//! Constants as the bytes that memory holds.

use skewer_framework::{Attr, Type, TypeKind};

use crate::layout::{Layout, Shape};

/// The largest constant that is not all zeros.
pub const MOST_BYTES: u64 = 1 << 32;
/// Why [`encode`] may fail, as the end of an error about a global.
pub const UNREADABLE: &str = "has an initial value that is missing, of an unknown kind, or larger than 4 GiB";

/// The first bytes of `attr` when it is stored with `layout`; the rest are zero.
pub fn encode<'ir>(attr: Attr<'ir>, layout: &Layout<'ir>) -> Option<Vec<u8>> {
    if let Some(text) = attr.as_bytes() {
        return Some(text.to_vec());
    }
    if let Some(words) = attr.words() {
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        // An `llvm` constant may be written with another type than it has.
        if let Shape::Machine(ty) = layout.shape {
            bytes = retyped(attr, ty.element())?.words()?.iter().flat_map(|word| word.to_le_bytes()).collect();
        }
        bytes.truncate(layout.size as usize);
        return Some(bytes);
    }
    if let Some(items) = attr.as_array() {
        let mut bytes = Vec::new();
        for (index, item) in items.into_iter().enumerate() {
            let (offset, member) = match &layout.shape {
                Shape::Record(fields) => fields.get(index).map(|(offset, field)| (*offset, field))?,
                Shape::Array(_, element) => (index as u64 * element.size, element),
                Shape::Machine(_) => return None,
            };
            bytes.resize(offset as usize, 0);
            bytes.extend(encode(item, member)?);
        }
        return Some(bytes);
    }
    if matches!(attr.ty().kind(), TypeKind::Vector | TypeKind::Tensor) {
        let mut innermost = layout;
        while let Shape::Array(_, element) = &innermost.shape {
            innermost = element;
        }
        return encode_elements(attr, innermost);
    }
    matches!(attr.name(), "llvm.zero" | "llvm.undef" | "llvm.poison").then(Vec::new)
}

/// The first bytes of an array of `item`s that holds the elements of `attr`. An item may be a row of them.
pub fn encode_elements<'ir>(attr: Attr<'ir>, item: &Layout<'ir>) -> Option<Vec<u8>> {
    let element = attr.ty().element();
    let bits = element.element().bits()? as usize * if element.kind() == TypeKind::Complex { 2 } else { 1 };
    let lanes = if let Shape::Machine(ty) = item.shape { ty.lanes().unwrap_or(1) as usize } else { 1 };
    let count = attr.ty().shape()?.into_iter().try_fold(1usize, |count, extent| count.checked_mul(extent? as usize))?;
    let size = item.size as usize;
    let mut raw = attr.raw_elements();
    if raw.as_ref().is_some_and(|raw| raw.iter().all(|&byte| byte == 0)) {
        return Some(Vec::new());
    }
    let total = count.div_ceil(lanes).checked_mul(size).filter(|&total| total as u64 <= MOST_BYTES)?;
    if let Some(raw) = raw.take_if(|_| bits * lanes == size * 8 && bits.is_multiple_of(8)) {
        return Some(if raw.len() == bits / 8 { raw.repeat(count) } else { raw }).filter(|bytes| bytes.len() == total);
    }
    let mut bytes = vec![0; total];
    let elements = attr.elements().or_else(|| resource_elements(&raw?, element, count))?;
    for (index, element) in elements.into_iter().enumerate() {
        if element.as_array().is_some() {
            let parts = encode(element, item)?;
            bytes[index * size..][..parts.len()].copy_from_slice(&parts);
            continue;
        }
        let (words, start) = (element.words()?, index / lanes * size * 8 + index % lanes * bits);
        for bit in (0..bits).filter(|bit| words[bit / 64] >> (bit % 64) & 1 == 1) {
            *bytes.get_mut((start + bit) / 8)? |= 1 << ((start + bit) % 8);
        }
    }
    Some(bytes)
}

/// The elements of a `dense_resource`, which gives each a whole number of bytes, also an `i1`.
fn resource_elements<'ir>(raw: &[u8], ty: Type<'ir>, count: usize) -> Option<Vec<Attr<'ir>>> {
    let bits = ty.bits()?;
    let size = bits.div_ceil(8) as usize;
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let element = |bytes: &[u8]| match bits {
        1 => ty.int_attr((bytes[0] != 0).into()),
        _ => ty.bits_attr(&bytes.chunks(8).map(word).collect::<Vec<u64>>()),
    };
    (Some(raw.len()) == count.checked_mul(size)).then(|| raw.chunks(size).map(element).collect())
}

/// The integer or float `attr` as a constant of the scalar type `ty`.
pub fn retyped<'ir>(attr: Attr<'ir>, ty: Type<'ir>) -> Option<Attr<'ir>> {
    if attr.ty() == ty {
        return Some(attr);
    }
    let (from, to) = (attr.ty().bits()?, ty.bits()?);
    match (attr.as_float(), attr.as_int()) {
        (Some(value), _) if ty.is_float() => Some(ty.float_attr(value)),
        (_, Some(value)) if ty.is_int() && from > 1 && from < to && !attr.ty().is_unsigned() => {
            Some(ty.int_attr(value))
        }
        _ => Some(ty.bits_attr(&attr.words()?)),
    }
}
