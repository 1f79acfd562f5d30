//! How a source function or call passes its values, in the terms of `ssa`.

use skewer_framework::{Attr, LlvmType, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{Abi, Convention, Marks, StackCopy};

use super::attributes::{self, property};
use crate::Result;
use crate::translate::Translator;
use crate::unit::{Architecture, Unit, parts_of};

/// How many registers of each kind hold arguments on aarch64.
const AARCH64_REGISTERS: usize = 8;
const STACK_ALIGNMENT: u64 = 16;
/// Back ends count the bytes of the stack arguments in 32 bits.
const LARGEST_COPY: u64 = 1 << 28;

/// How one source argument is passed.
#[derive(Clone, Copy)]
enum Way {
    Parts,
    /// AAPCS64 never splits an array between registers and the stack. One that does not fit is copied to the stack,
    /// after `padding` arguments that use up the registers of its kind.
    Spilled {
        padding: usize,
    },
}

struct Argument<'ir> {
    ty: Type<'ir>,
    way: Way,
    /// The place of its first `ssa` argument.
    first: usize,
}

/// The arguments of the `ssa` function or call that stands for a source one.
pub struct Passing<'ir> {
    arguments: Vec<Argument<'ir>>,
    pub inputs: Vec<Type<'ir>>,
    pub abi: Abi,
}

/// The attributes of one argument or result.
type Entries<'ir> = Vec<(&'ir str, Attr<'ir>)>;

/// For each of `count` values, what `op` says of it in `list`, and then what `callee` does.
fn entries<'ir>(op: Op<'ir>, callee: Option<Op<'ir>>, list: &str, count: usize) -> Vec<Entries<'ir>> {
    let mut all = vec![Vec::new(); count];
    for dictionaries in [op].into_iter().chain(callee).filter_map(|owner| owner.attr(list)?.as_array()) {
        for (entries, dictionary) in all.iter_mut().zip(dictionaries) {
            entries.extend(dictionary.as_dictionary().unwrap_or_default());
        }
    }
    all
}

fn entry<'ir>(entries: &Entries<'ir>, name: &str) -> Option<Attr<'ir>> {
    entries.iter().find(|(key, _)| key.strip_prefix("llvm.") == Some(name)).map(|&(_, value)| value)
}

/// The marks of each part of a value.
fn marks<'ir>(unit: &Unit<'ir>, op: Op<'ir>, ty: Type<'ir>, entries: &Entries<'ir>) -> Result<Vec<Marks>> {
    let count = parts_of(&*unit.layout(ty, op.location())?, op.location())?.len();
    let mut all = vec![Marks::default(); count];
    if entries.is_empty() || count == 0 {
        return Ok(all);
    }
    attributes::check_value(op, entries)?;
    let has = |name| entry(entries, name).is_some();
    let is_pointer = ty.as_llvm() == Some(LlvmType::Pointer) || ty == unit.types.ptr;
    if !is_pointer && (has("sret") || has("byval") || has("nest")) || count > 1 && has("inreg") {
        return Err(op.error(format!("cannot pass a '{ty}' as its attributes say")));
    }
    match ty.kind() {
        // Of a memref's two pointers, only the second is accessed.
        TypeKind::MemRef => all[1].noalias = has("noalias"),
        _ => all[0].noalias = is_pointer && has("noalias"),
    }
    let first = &mut all[0];
    (first.signext, first.zeroext) = (ty.is_int() && has("signext"), ty.is_int() && has("zeroext"));
    (first.sret, first.nest, first.inreg) = (has("sret"), has("nest"), has("inreg"));
    if let Some(copied) = entry(entries, "byval").and_then(Attr::as_type) {
        let layout = unit.layout(copied, op.location())?;
        let stated = entry(entries, "alignstack").or_else(|| entry(entries, "align")).and_then(Attr::as_unsigned);
        let alignment = stated.unwrap_or(layout.alignment);
        if layout.size.max(alignment) > LARGEST_COPY {
            return Err(op.error("has a byval argument whose size or alignment is above 256 MiB"));
        }
        first.byval = Some(StackCopy { size: layout.size, alignment: alignment.next_power_of_two() });
    }
    Ok(all)
}

fn convention<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> Result<Option<Convention>> {
    let Some(convention) = property(op, "CConv") else { return Ok(None) };
    let name = convention.as_keyword().ok_or_else(|| op.error("needs 'CConv' to be an #llvm.cconv"))?;
    Ok(Some(match (name, unit.settings.architecture) {
        // On both targets, LLVM's fast convention is C's.
        ("ccc" | "fastcc", _) | ("x86_64_sysvcc", Architecture::X86_64) => return Ok(None),
        ("coldcc", _) => Convention::Cold,
        ("preserve_mostcc", _) => Convention::PreserveMost,
        ("preserve_allcc", _) => Convention::PreserveAll,
        ("win64cc", _) => Convention::Win64,
        ("x86_regcallcc", Architecture::X86_64) => Convention::RegCall,
        _ => return Err(op.error(format!("has the calling convention '{name}', which is not supported"))),
    }))
}

/// The argument registers of aarch64 that are taken.
#[derive(Default)]
struct Taken {
    integers: usize,
    vectors: usize,
}

impl Taken {
    fn place<'ir>(&mut self, unit: &Unit<'ir>, ty: Type<'ir>, parts: &[Type<'ir>]) -> Way {
        let is_array = parts.len() > 1 && matches!(ty.as_llvm(), Some(LlvmType::Array { .. }));
        let is_block = is_array && parts.iter().all(|&part| part == parts[0]);
        for &part in parts {
            let is_integer = part.is_int() || part == unit.types.ptr;
            let taken = if is_integer { &mut self.integers } else { &mut self.vectors };
            if is_block {
                let free = AARCH64_REGISTERS.saturating_sub(*taken);
                *taken += parts.len();
                return if parts.len() > free { Way::Spilled { padding: free } } else { Way::Parts };
            }
            let is_pair = is_integer && part.bits() > Some(64);
            *taken = if is_pair { taken.next_multiple_of(2) + 2 } else { *taken + 1 };
        }
        Way::Parts
    }
}

impl<'ir> Passing<'ir> {
    /// That of the function or call `op`. A call need not repeat what its `callee` says.
    pub fn of(
        unit: &Unit<'ir>,
        op: Op<'ir>,
        callee: Option<Op<'ir>>,
        inputs: &[Type<'ir>],
        results: &[Type<'ir>],
    ) -> Result<Self> {
        let mut passing = Self { arguments: Vec::new(), inputs: Vec::new(), abi: Abi::default() };
        passing.abi.convention = convention(unit, op)?;
        let mut taken = Taken::default();
        for (&ty, entries) in inputs.iter().zip(entries(op, callee, "arg_attrs", inputs.len())) {
            let (parts, marks) = (unit.flatten([ty], op.location())?, marks(unit, op, ty, &entries)?);
            let takes_no_register = marks.iter().any(|marks| marks.sret || marks.nest || marks.byval.is_some());
            let way = match unit.settings.architecture {
                Architecture::Aarch64 if !takes_no_register => taken.place(unit, ty, &parts),
                _ => Way::Parts,
            };
            passing.arguments.push(Argument { ty, way, first: passing.inputs.len() });
            let Way::Spilled { padding } = way else {
                passing.inputs.extend(parts);
                passing.abi.arguments.extend(marks);
                continue;
            };
            let layout = unit.layout(ty, op.location())?;
            let alignment = entry(&entries, "alignstack").and_then(Attr::as_unsigned).unwrap_or(layout.alignment);
            let mut copy = Marks::default();
            copy.byval = Some(StackCopy { size: layout.size, alignment: alignment.clamp(8, STACK_ALIGNMENT) });
            passing.inputs.extend(std::iter::repeat_n(parts[0], padding).chain([unit.types.ptr]));
            passing.abi.arguments.extend(std::iter::repeat_n(Marks::default(), padding).chain([copy]));
        }
        for (&ty, entries) in results.iter().zip(entries(op, callee, "res_attrs", results.len())) {
            passing.abi.results.extend(marks(unit, op, ty, &entries)?);
        }
        let result_places = passing.abi.arguments.iter().filter(|marks| marks.sret).count();
        if result_places > usize::from(passing.abi.results.is_empty()) {
            return Err(op.error("has a result beside its sret argument"));
        }
        Ok(passing)
    }

    /// How many `ssa` arguments stand for the first `count` source ones.
    pub fn machine_count(&self, count: usize) -> usize {
        self.arguments.get(count).map_or(self.inputs.len(), |next| next.first)
    }

    /// Whether a caller keeps some argument in its own frame.
    pub fn spills(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument.way, Way::Spilled { .. }))
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// What a caller passes for `given`.
    pub fn arrange(&self, passing: &Passing<'ir>, given: &[Value<'ir>]) -> Result<Values<'ir>> {
        let mut passed = Values::new();
        for (argument, &value) in passing.arguments.iter().zip(given) {
            let parts = self.parts(value);
            let Way::Spilled { padding } = argument.way else {
                passed.extend(parts);
                continue;
            };
            let layout = self.layout(argument.ty)?;
            let copy = self.slot(layout.size, STACK_ALIGNMENT);
            self.store_parts(&layout, &parts, copy)?;
            passed.extend(std::iter::repeat_n(parts[0], padding).chain([copy]));
        }
        Ok(passed)
    }

    /// The parts that a callee makes of what it was `passed`.
    pub fn recover(&self, passing: &Passing<'ir>, passed: &[Value<'ir>]) -> Result<Values<'ir>> {
        let mut parts = Values::new();
        for (index, argument) in passing.arguments.iter().enumerate() {
            let own = &passed[argument.first..passing.machine_count(index + 1)];
            match (argument.way, own, passing.abi.argument(argument.first).byval) {
                (Way::Spilled { padding }, ..) => {
                    parts.extend(self.load_parts(&*self.layout(argument.ty)?, own[padding])?)
                }
                // A caller from Cranelift aligns the stack no further.
                (_, &[address], Some(StackCopy { size, alignment })) if alignment > STACK_ALIGNMENT => {
                    let aligned = self.slot(size, alignment);
                    self.copy_bytes(aligned, address, self.index(size as i64));
                    parts.push(aligned);
                }
                _ => parts.extend_from_slice(own),
            }
        }
        Ok(parts)
    }
}
