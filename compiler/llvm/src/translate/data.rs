//! The contents of globals.

use inkwell::module::Linkage;
use inkwell::values::{GlobalValue, PointerValue};
use skewer_framework::{Attr, Failed};
use skewer_ssa as ssa;

use crate::emit::{Emitter, Val};

/// In a module with much data, a global of this size or more is placed after all other data.
const LARGE_BYTES: u64 = 1 << 16;
/// LLVM takes a section of this name to be all zeros, and linkers put it after `.bss`.
const LARGE_ZEROS: &str = ".sbss.large";
const LARGE_VARIABLES: &str = ".ldata";

/// Keeps a large global from standing between the code and the small variables of other objects.
pub fn move_out_of_the_way(target: GlobalValue<'_>, global: &ssa::Global<'_>) {
    let is_zero = global.pointers.is_none() && global.data.is_some_and(|data| data.iter().all(|&byte| byte == 0));
    if global.data.is_some() && global.size >= LARGE_BYTES && target.get_section().is_none() {
        target.set_constant(false);
        target.set_section(Some(if is_zero { LARGE_ZEROS } else { LARGE_VARIABLES }));
        if target.get_linkage() == Linkage::Common {
            target.set_linkage(Linkage::WeakAny);
        }
    }
}

/// The pointers in a global's data, as offsets, symbols and addends, in order.
fn pointers<'ir>(global: &ssa::Global<'ir>) -> Result<Vec<(u64, &'ir str, i64)>, Failed> {
    let read = |pointer: &Attr<'ir>| {
        let [offset, symbol, addend] = pointer.as_array()?[..] else { return None };
        Some((offset.as_unsigned()?, symbol.as_symbol()?, addend.as_int()?))
    };
    let mut pointers: Vec<_> = global.pointers.iter().flatten().map_while(read).collect();
    pointers.sort_unstable();
    let is_whole = pointers.len() == global.pointers.as_ref().map_or(0, Vec::len);
    if is_whole && pointers.windows(2).all(|pair| pair[0].0 + 8 <= pair[1].0) {
        Ok(pointers)
    } else {
        Err(global.op.error("has pointers that overlap or cannot be read"))
    }
}

/// A packed struct of the runs of bytes, the pointers and the zeros that make up a global.
pub fn contents<'llvm>(
    emit: &Emitter<'_, 'llvm>,
    global: &ssa::Global<'_>,
    address: impl Fn(&str) -> Result<PointerValue<'llvm>, Failed>,
) -> Result<Val<'llvm>, Failed> {
    let data = global.data.unwrap_or_default();
    let bytes = |start: u64, end: u64| {
        let given = &data[data.len().min(start as usize)..data.len().min(end as usize)];
        let zeros = end - start - given.len() as u64;
        let given = (!given.is_empty()).then(|| emit.context.const_string(given, false).into());
        given.into_iter().chain((zeros > 0).then(|| emit.zero_bytes(zeros)))
    };
    let (mut fields, mut done) = (Vec::new(), 0);
    for (offset, symbol, addend) in pointers(global)? {
        fields.extend(bytes(done, offset));
        fields.push(emit.constant_offset(address(symbol)?, addend).into());
        done = offset + 8;
    }
    // In a named section, the neighbours of an empty global may count on its being empty.
    let least = u64::from(ssa::Placement::of(global.op).section.is_none());
    fields.extend(bytes(done, global.size.max(least)));
    Ok(emit.context.const_struct(&fields, true).into())
}
