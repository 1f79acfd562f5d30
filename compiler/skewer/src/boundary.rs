//! Where a module meets other code, each value must be passed as that code expects.
//!
//! A back end has a way to pass anything, and within a module both sides agree on it. But some ways are its own: a
//! vector wider than its registers goes as several, and Cranelift knows only C's convention. A function with such a
//! signature is *private*. It may be called by name, but it cannot be imported or exported, nor its address be taken.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, AttrValue, Builder, Failed, Op, Type, TypeKind, Value, match_op};
use skewer_pipelines::{Backend, Target};
use skewer_ssa::{self as ssa, Abi, Linkage};
use target_lexicon::Architecture;

use crate::signature::{Signatures, top_level};

/// Cranelift aligns the stack no further at a call.
const STACK_ALIGNMENT: u64 = 16;

/// What the code is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// This process.
    Process,
    /// A whole program, or a listing.
    Program,
    /// An object or a library, which exists to be called.
    Library,
    /// Text that is not the back end's work.
    Text,
}

struct Rules<'target> {
    target: &'target Target,
    is_x86: bool,
    is_cranelift: bool,
}

impl Rules<'_> {
    /// Why other code would pass these values otherwise than we do, as the end of a sentence; `None` if it would not.
    fn difference<'ir>(&self, abi: &Abi, inputs: &[Type<'ir>], results: &[Type<'ir>]) -> Option<String> {
        let only_llvm = |what: String| Some(format!("{what}, which is not supported by Cranelift; use --backend=llvm"));
        let widest = abi.vector_bits.unwrap_or(u32::MAX);
        for &ty in inputs.iter().chain(results) {
            // C has no vector of any other element, so there is no other way to agree with.
            let Some((lanes, lane_bits @ (8 | 16 | 32 | 64))) = ty.lanes().zip(ty.element().bits()) else { continue };
            let bits = lanes.next_power_of_two().saturating_mul(lane_bits);
            let registers = self.target.clone().with_backend(Backend::Llvm).vector_bits().min(widest);
            if bits > registers {
                return Some(format!(
                    "passes a {ty}, which C would pass in memory, as its vector registers have {registers} bits; \
                     pass a pointer, or use --backend=llvm for a processor with wider ones"
                ));
            }
            let is_odd = !self.is_x86
                && if lanes == 1 { ty.element().kind() != TypeKind::F64 } else { bits < 64 && ty.element().is_int() };
            if self.is_cranelift && (bits > self.target.vector_bits() || is_odd) {
                return only_llvm(format!("passes a {ty} in one register"));
            }
        }
        if !self.is_cranelift {
            return None;
        }
        if let Some(convention) = abi.convention {
            return only_llvm(format!("has the calling convention '{}'", convention.keyword()));
        }
        if abi.arguments.iter().chain(&abi.results).any(|marks| marks.nest || marks.inreg) {
            return only_llvm("has a value marked 'nest' or 'inreg'".into());
        }
        let is_extended = |ty: &Type<'_>| self.is_x86 && ty.kind() == TypeKind::OtherFloat(80);
        if results.iter().any(is_extended) { only_llvm("returns an f80".into()) } else { None }
    }

    /// As [`difference`](Self::difference), for a call of what may be other code.
    fn difference_at<'ir>(&self, abi: &Abi, arguments: &[Value<'ir>], results: &[Value<'ir>]) -> Option<String> {
        let mut copies = abi.arguments.iter().filter_map(|marks| marks.byval);
        if self.is_cranelift && copies.any(|copy| copy.alignment > STACK_ALIGNMENT) {
            return Some(
                "passes a copy aligned to more than 16 bytes, which is not supported by Cranelift; use --backend=llvm"
                    .into(),
            );
        }
        let inputs: Vec<Type<'_>> = arguments.iter().map(|argument| argument.ty()).collect();
        self.difference(abi, &inputs, &results.iter().map(|result| result.ty()).collect::<Vec<_>>())
    }
}

struct Function {
    abi: Abi,
    /// Whether its calls are sure to run this module's code.
    is_ours: bool,
    difference: Option<String>,
}

/// Refuses `module` if other code could meet one of its private functions, and fits its symbols to `destination`. A
/// module that defines `entry` is a program, whose private functions just stop being public.
pub(crate) fn check<'ir>(
    module: Op<'ir>,
    builder: &mut Builder<'ir>,
    target: &Target,
    destination: Destination,
    entry: &str,
    signatures: &mut Signatures,
) -> Result<(), Failed> {
    let is_x86 = crate::backend::triple(target).architecture == Architecture::X86_64;
    let rules = Rules { target, is_x86, is_cranelift: target.backend() != Backend::Llvm };
    let is_library = destination == Destination::Library && !signatures.0.contains_key(entry);
    let mut functions = FxHashMap::default();
    for function in top_level(module).filter_map(Op::cast::<ssa::Func<'ir>>) {
        let (name, abi) = (function.sym_name, Abi::of(function.op));
        if !is_plain(&abi, is_x86) {
            signatures.make_uncallable(name);
        }
        let (inputs, results) = function.function_type.as_function().unwrap_or_default();
        let difference = rules.difference(&abi, &inputs, &results).filter(|_| destination != Destination::Text);
        let is_defined = function.body.entry().is_some();
        if let Some(difference) = difference.as_ref().filter(|_| is_defined && function.linkage != Linkage::Internal) {
            if is_library {
                return Err(function.op.location().error(format!("'{name}' is public, and {difference}")));
            }
            if destination == Destination::Library {
                function.op.location().warning(format!("'{name}' is not exported, as it {difference}"));
            }
            builder.set_attr(function.op, "linkage", Linkage::Internal.to_attr(module.context()));
            builder.set_attr(function.op, "comdat", None);
        }
        functions.insert(name, Function { abi, is_ours: is_defined, difference });
    }
    if destination == Destination::Text {
        return Ok(());
    }
    for item in top_level(module) {
        // What this process defines may be any distance away, whatever the module believes.
        if destination == Destination::Process && item.attr("visibility").is_some() {
            builder.set_attr(item, "visibility", None);
        }
        let inner = item.regions().flat_map(|body| body.blocks()).flat_map(|block| block.ops());
        [item].into_iter().chain(inner).try_for_each(|op| check_uses(op, &rules, &functions))?;
    }
    Ok(())
}

/// Whether the `ssa` types of a function are all that a C caller needs to know.
pub(crate) fn is_plain(abi: &Abi, is_x86: bool) -> bool {
    let is_special = |marks: &ssa::Marks| marks.byval.is_some() || marks.nest || marks.inreg || marks.sret && !is_x86;
    abi.convention.is_none() && !abi.arguments.iter().any(is_special)
}

fn check_uses(op: Op<'_>, rules: &Rules<'_>, functions: &FxHashMap<&str, Function>) -> Result<(), Failed> {
    let refuse = |start: String, difference: Option<String>| match difference {
        Some(difference) => Err(op.location().error(format!("{start} {difference}"))),
        None => Ok(()),
    };
    let take_address = |name: &str| match functions.get(name) {
        Some(Function { is_ours: true, difference: difference @ Some(_), .. }) => {
            refuse(format!("other code may call '{name}' through this address, and it"), difference.clone())
        }
        _ => Ok(()),
    };
    match_op!(op {
        ssa::Call as call => match functions.get(call.callee.0).filter(|callee| !callee.is_ours) {
            Some(callee) => {
                let difference = rules.difference_at(&callee.abi.at_call(op), &call.arguments, &call.results);
                refuse(format!("this call of '{}'", call.callee.0), difference)
            }
            None => Ok(()),
        },
        ssa::CallIndirect as call => {
            refuse("this call".into(), rules.difference_at(&Abi::of(op), &call.arguments, &call.results))
        },
        ssa::AddressOf as address => take_address(address.symbol.0),
        ssa::Alias as alias => take_address(alias.target.0),
        ssa::Global as global => {
            let entries = global.pointers.into_iter().flatten().filter_map(Attr::as_array).flatten();
            entries.filter_map(Attr::as_symbol).try_for_each(take_address)
        },
        else => Ok(()),
    })
}
