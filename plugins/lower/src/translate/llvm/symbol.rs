//! Who can see a symbol, and where it goes in an object file.

use skewer_framework::{Attr, AttrValue, Builder, Op};
use skewer_ssa::{self as ssa, Keep, Linkage, Placement, Visibility};
use skewer_upstream::llvm::{self, Linkage as Source};

use super::attributes::property;
use crate::Result;
use crate::translate::{attribute, view};
use crate::unit::Unit;

const LONGEST_ALIAS_CHAIN: usize = 1000;
/// The section of what LLVM only keeps notes in.
const NOTES_SECTION: &str = "llvm.metadata";
// The numbers of `LLVM::comdat::Comdat`.
const SELECT_ANY: i64 = 0;
const SELECT_ALL: i64 = 3;

fn has_linkage(op: Op<'_>, wanted: Source) -> bool {
    property(op, "linkage").and_then(Source::from_attr) == Some(wanted)
}

/// Whether the body or the value of `op` only repeats that of a definition elsewhere, whose address is the real one.
/// A function that must be inlined need not have such a definition.
pub fn is_copy(op: Op<'_>) -> bool {
    has_linkage(op, Source::AvailableExternally) && property(op, "always_inline").is_none()
}

/// The linkage of a function, a global or an alias, which is a declaration unless `defined`. `None` if LLVM's is the
/// default.
pub fn linkage(op: Op<'_>, defined: bool) -> Result<Option<Linkage>> {
    let Some(linkage) = property(op, "linkage") else { return Ok(None) };
    match Source::from_attr(linkage).ok_or_else(|| op.error("needs 'linkage' to be an #llvm.linkage"))? {
        Source::Private | Source::Internal | Source::AvailableExternally => Ok(defined.then_some(Linkage::Internal)),
        Source::External => Ok(None),
        Source::Linkonce
        | Source::LinkonceOdr
        | Source::Weak
        | Source::WeakOdr
        | Source::Common
        | Source::ExternWeak => Ok(Some(Linkage::Weak)),
        Source::Appending => Err(op.error("has the linkage 'appending', which is not supported")),
    }
}

/// Notes the groups that `table` holds.
pub fn declare_comdats<'ir>(unit: &Unit<'ir>, table: llvm::Comdat<'ir>) -> Result {
    for selector in table.selectors.blocks().flat_map(|block| block.ops()) {
        let llvm::ComdatSelector { sym_name: name, selection, .. } = view(selector)?;
        match selection {
            SELECT_ANY => _ = unit.comdats.borrow_mut().insert(name),
            SELECT_ALL => {}
            _ => return Err(selector.error(format!("'{name}' is selected in a way that ELF does not have"))),
        }
    }
    Ok(())
}

/// If `name` is that of one of the lists by which LLVM keeps symbols, how far it keeps them.
fn keeping(name: &str) -> Option<Keep> {
    match name {
        "llvm.used" => Some(Keep::Program),
        "llvm.compiler.used" => Some(Keep::Object),
        _ => None,
    }
}

/// Whether the global called `name` only speaks to the compiler.
pub(super) fn is_list(name: &str) -> bool {
    keeping(name).is_some() || name == "llvm.global.annotations"
}

/// Notes the symbols that `global` keeps, if it is such a list.
pub fn declare_kept<'ir>(unit: &Unit<'ir>, global: llvm::Global<'ir>) {
    let Some(keep) = keeping(global.sym_name) else { return };
    let mut kept = unit.kept.borrow_mut();
    for address in global.op.find_all::<llvm::AddressOf<'ir>>() {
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
        let group = property(source, "comdat").and_then(Attr::as_leaf_symbol);
        placement.comdat = group.filter(|name| unit.comdats.borrow().contains(name));
        placement.keep = unit.kept.borrow().get(attribute::<&str>(source, "sym_name")?).copied();
        placement.is_common = has_linkage(source, Source::Common);
        if symbol.is::<ssa::Func<'ir>>() {
            placement.alignment = property(source, "alignment").and_then(Attr::as_unsigned).map(u64::next_power_of_two);
        }
    }
    placement.write(builder, symbol);
    Ok(())
}

pub(super) fn define_alias<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: llvm::Alias<'ir>) -> Result {
    let llvm::Alias { op, sym_name: name, alias_type, .. } = source;
    let (mut target, mut offset) = (name, 0i64);
    for _ in 0..LONGEST_ALIAS_CHAIN {
        match unit.symbol(target) {
            Some(crate::unit::Symbol { alias_of: Some((next, distance)), .. }) => {
                (target, offset) = (next, offset.wrapping_add(distance));
            }
            Some(symbol) if symbol.defined => {
                let size = unit.types.layout(alias_type).map_or(0, |layout| layout.size);
                let linkage = linkage(op, true)?.unwrap_or(Linkage::External);
                let alias = ssa::alias(builder, name, linkage, target, offset, size);
                return place(unit, builder, op, alias, true);
            }
            _ => break,
        }
    }
    Err(op.error("never leads to a definition in this module"))
}
