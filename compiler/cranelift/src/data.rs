//! Globals and constructors.

use cranelift_codegen::binemit::Reloc;
use skewer_framework::{Attr, Failed, Op};
use skewer_ssa::{self as ssa, Placement};

use crate::elf::{Contents, Reference, Symbol};
use crate::symbols::{Reach, Symbols, aligned};

/// Code reaches data by 32-bit offsets. A module with more data than this keeps its large globals out of the way.
const NEAR_BYTES: u64 = 1 << 30;
const LARGE_BYTES: u64 = 1 << 16;
/// The priority of a constructor that states none. It runs in the order of linking, after those that do.
const DEFAULT_PRIORITY: u32 = 65535;

/// Decides which of `globals` may be far from the code.
pub fn mark_far(symbols: &mut Symbols, globals: &[(Symbol, ssa::Global<'_>)]) {
    if globals.iter().fold(0, |sum, (_, global)| global.size.saturating_add(sum)) <= NEAR_BYTES {
        return;
    }
    for (symbol, global) in globals {
        if !global.thread_local && (global.size >= LARGE_BYTES || global.data.is_some()) {
            symbols.reach_from_afar(*symbol);
        }
    }
}

pub fn define_global(symbols: &mut Symbols, symbol: Symbol, global: &ssa::Global<'_>) -> Result<(), Failed> {
    let Some(start) = global.data else { return Ok(()) };
    let read = |&pointer: &Attr<'_>| {
        reference(symbols, pointer).ok_or_else(|| global.op.error(format!("cannot hold {pointer}")))
    };
    let references: Vec<Reference> = global.pointers.iter().flatten().map(read).collect::<Result<_, _>>()?;
    let placement = aligned(Placement::of(global.op), global.alignment);
    // In a named section, the neighbours of an empty global may count on its being empty.
    let size = global.size.max(placement.section.is_none().into());
    let is_zero = references.is_empty() && start.iter().all(|&byte| byte == 0);
    let is_large = matches!(symbols.reach(symbol), Reach::Far(_)) && size >= LARGE_BYTES;
    let contents = match () {
        () if global.thread_local && is_zero => Contents::ThreadLocalZeros,
        () if global.thread_local => Contents::ThreadLocals,
        () if is_zero && is_large => Contents::LargeZeros,
        () if is_large => Contents::LargeVariables,
        () if is_zero && !(global.constant && placement.section.is_some()) => Contents::Zeros,
        () if !global.constant => Contents::Variables,
        () if references.is_empty() => Contents::Constants,
        () => Contents::Addresses,
    };
    if placement.is_common && contents == Contents::Zeros {
        symbols.elf.define_common(symbol, size, global.alignment);
        return Ok(());
    }
    let defined = symbols.elf.define(symbol, contents, &placement, start, size, references);
    defined.ok_or_else(|| global.op.error("is too large to hold in memory"))
}

fn reference(symbols: &Symbols, pointer: Attr<'_>) -> Option<Reference> {
    let [offset, symbol, addend] = pointer.as_array()?[..] else { return None };
    let target = symbols.find(symbol.as_symbol()?)?;
    Some(Reference { offset: offset.as_unsigned()?, kind: Reloc::Abs8, target, addend: addend.as_int()? })
}

/// Lists `function`, which `definition` defines or declares.
pub fn add_constructor(
    symbols: &mut Symbols,
    constructor: &ssa::Constructor<'_>,
    function: Symbol,
    definition: Op<'_>,
) {
    let list = if constructor.at_exit { ".fini_array" } else { ".init_array" };
    let section: String = match constructor.priority {
        DEFAULT_PRIORITY => list.into(),
        priority => format!("{list}.{priority:05}"),
    };
    let mut placement = Placement::default();
    // If the linker drops the function, the entry must go too.
    (placement.section, placement.comdat) = (Some(section.as_str()), Placement::of(definition).comdat);
    symbols.pointer_to(function, placement);
}
