//! Who can see a symbol, and where it goes in an object file.

use skewer_framework::{Attr, Builder, Op};
use skewer_ssa::{self as ssa, Keep, Linkage, Placement, Visibility};

use super::attributes::property;
use crate::Result;
use crate::translate::attribute;
use crate::unit::Unit;

const LONGEST_ALIAS_CHAIN: usize = 1000;
/// The section of what LLVM only keeps notes in.
const NOTES_SECTION: &str = "llvm.metadata";
// The numbers of `LLVM::comdat::Comdat`.
const SELECT_ANY: i64 = 0;
const SELECT_ALL: i64 = 3;

fn has_linkage<'ir>(unit: &Unit<'ir>, op: Op<'ir>, wanted: &str) -> bool {
    property(op, "linkage").is_some_and(|linkage| *unit.keyword(linkage) == *wanted)
}

/// Whether the body or the value of `op` only repeats that of a definition elsewhere, whose address is the real one.
/// A function that must be inlined need not have such a definition.
pub fn is_copy<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> bool {
    has_linkage(unit, op, "available_externally") && property(op, "always_inline").is_none()
}

/// The linkage of a function, a global or an alias, which is a declaration unless `defined`. `None` if LLVM's is the
/// default.
pub fn linkage<'ir>(unit: &Unit<'ir>, op: Op<'ir>, defined: bool) -> Result<Option<Linkage>> {
    let Some(linkage) = property(op, "linkage").map(|linkage| unit.keyword(linkage)) else { return Ok(None) };
    match &*linkage {
        "private" | "internal" | "available_externally" if defined => Ok(Some(Linkage::Internal)),
        "private" | "internal" | "available_externally" | "external" => Ok(None),
        "linkonce" | "linkonce_odr" | "weak" | "weak_odr" | "common" | "extern_weak" => Ok(Some(Linkage::Weak)),
        _ => Err(op.error(format!("has the linkage '{linkage}', which is not supported"))),
    }
}

/// Notes the groups that the `llvm.comdat` `table` holds.
pub fn declare_comdats<'ir>(unit: &Unit<'ir>, table: Op<'ir>) -> Result {
    for selector in table.region(0).blocks().flat_map(|block| block.ops()) {
        let name = attribute::<&str>(selector, "sym_name")?;
        match attribute(selector, "comdat")? {
            SELECT_ANY => _ = unit.comdats.borrow_mut().insert(name),
            SELECT_ALL => {}
            _ => return Err(selector.error(format!("'{name}' is selected in a way that ELF does not have"))),
        }
    }
    Ok(())
}

/// If `op` is one of the lists by which LLVM keeps symbols, how far it keeps them.
fn keeping(op: Op<'_>) -> Option<Keep> {
    match op.attr("sym_name")?.as_str()? {
        "llvm.used" => Some(Keep::Program),
        "llvm.compiler.used" => Some(Keep::Object),
        _ => None,
    }
}

/// Whether the global `op` only speaks to the compiler.
pub(super) fn is_list(op: Op<'_>) -> bool {
    keeping(op).is_some() || op.attr("sym_name").and_then(Attr::as_str) == Some("llvm.global.annotations")
}

/// Notes the symbols that the global `op` keeps, if it is such a list.
pub fn declare_kept<'ir>(unit: &Unit<'ir>, op: Op<'ir>) {
    let Some(keep) = keeping(op) else { return };
    let mut kept = unit.kept.borrow_mut();
    for address in op.find_all::<skewer_upstream::llvm::AddressOf<'ir>>() {
        let earlier = kept.entry(address.global_name.0).or_insert(keep);
        *earlier = keep.max(*earlier);
    }
}

/// Gives `symbol` the place of `source`.
pub fn place<'ir>(
    unit: &Unit<'ir>,
    builder: &mut Builder<'ir>,
    source: Op<'ir>,
    symbol: Op<'ir>,
    defined: bool,
) -> Result {
    let mut placement = Placement::default();
    placement.visibility = match property(source, "visibility_").and_then(Attr::as_int) {
        Some(1) => Some(Visibility::Hidden),
        Some(2) => Some(Visibility::Protected),
        _ => None,
    };
    if defined {
        if let Some(section) = property(source, "section") {
            let name = section.as_str().filter(|name| !name.contains('\0'));
            let name = name.ok_or_else(|| source.error("has a name that no section can have"))?;
            placement.section = Some(name).filter(|&name| !name.is_empty() && name != NOTES_SECTION);
        }
        let group = property(source, "comdat").and_then(|reference| unit.leaf_name(reference));
        placement.comdat = group.filter(|name| unit.comdats.borrow().contains(name));
        placement.keep = unit.kept.borrow().get(attribute::<&str>(source, "sym_name")?).copied();
        placement.is_common = has_linkage(unit, source, "common");
        if symbol.is::<ssa::Func<'ir>>() {
            placement.alignment = property(source, "alignment").and_then(Attr::as_unsigned).map(u64::next_power_of_two);
        }
    }
    placement.write(builder, symbol);
    Ok(())
}

pub(super) fn define_alias<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    let name = attribute::<&str>(op, "sym_name")?;
    let (mut target, mut offset) = (name, 0i64);
    for _ in 0..LONGEST_ALIAS_CHAIN {
        match unit.symbol(target) {
            Some(crate::unit::Symbol { alias_of: Some((next, distance)), .. }) => {
                (target, offset) = (next, offset.wrapping_add(distance));
            }
            Some(symbol) if symbol.defined => {
                let size = unit.types.layout(attribute(op, "alias_type")?).map_or(0, |layout| layout.size);
                let linkage = linkage(unit, op, true)?.unwrap_or(Linkage::External);
                let alias = ssa::alias(builder, name, linkage, target, offset, size);
                return place(unit, builder, op, alias, true);
            }
            _ => break,
        }
    }
    Err(op.error("never leads to a definition in this module"))
}
