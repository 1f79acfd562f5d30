//! The C header that declares a module's public functions.
//!
//! A name may hold any byte, so none is written as it is unless it is a plain identifier.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use skewer_framework::Op;
use skewer_ssa as ssa;

use super::is_label;
use crate::call::C_INTERFACE;
use crate::signature::{Signatures, top_level};
use crate::{MemRefType, Signature, ValueType};

/// The words of C and C++ that cannot name a function.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t \
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int linux long main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected \
    public register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast \
    struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix \
    unsigned using virtual void volatile wchar_t while xor xor_eq";

fn is_identifier(name: &str) -> bool {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_reserved = RESERVED.split(' ').any(|word| word == name) || name.starts_with("int") && name.ends_with("_t");
    is_word && name.starts_with(|first: char| !first.is_ascii_digit()) && !is_reserved
}

/// Without a slash or a backslash, nothing can end the comment or continue its line.
fn comment(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"/\\%".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("/* {} */", text.bytes().map(escape).collect::<String>())
}

fn scalar(ty: &ValueType) -> Option<&'static str> {
    Some(match ty {
        ValueType::Int(1) => "bool",
        ValueType::Int(8) => "int8_t",
        ValueType::Int(16) => "int16_t",
        ValueType::Int(32) => "int32_t",
        ValueType::Int(64) => "int64_t",
        ValueType::F32 => "float",
        ValueType::F64 => "double",
        ValueType::Pointer => "void *",
        _ => return None,
    })
}

/// `name` declared as a `ty`.
fn typed(ty: &str, name: &str) -> String {
    if ty.ends_with('*') { format!("{ty}{name}") } else { format!("{ty} {name}") }
}

fn data_pointer(memref: &MemRefType) -> String {
    typed(scalar(&memref.element).unwrap_or("void"), "*")
}

#[derive(Default)]
struct Header {
    /// Each descriptor's definition, by its name.
    descriptors: BTreeMap<String, String>,
    identifiers: BTreeSet<String>,
    declarations: String,
}

impl Header {
    fn descriptor(&mut self, memref: &MemRefType) -> String {
        let element = match scalar(&memref.element) {
            Some("void *") => "ptr".into(),
            Some(_) => memref.element.to_string(),
            None => "void".into(),
        };
        let (rank, data) = (memref.sizes.len(), data_pointer(memref));
        let name = format!("skewer_memref_{rank}d_{element}");
        let extents = if rank == 0 { String::new() } else { format!("    int64_t sizes[{rank}], strides[{rank}];\n") };
        let guard = format!("{}_DEFINED", name.to_uppercase());
        let fields = format!("    {data}allocated;\n    {data}aligned;\n    int64_t offset;\n{extents}");
        let definition = format!("#ifndef {guard}\n#define {guard}\ntypedef struct {{\n{fields}}} {name};\n#endif\n\n");
        self.descriptors.insert(name.clone(), definition);
        name
    }

    /// The type of a value in memory.
    fn stored(&mut self, ty: &ValueType) -> Option<String> {
        if let ValueType::MemRef(memref) = ty { Some(self.descriptor(memref)) } else { scalar(ty).map(String::from) }
    }

    /// An identifier for `symbol`, and the label that ties the two if they differ.
    fn identifier(&mut self, symbol: &str) -> Option<(String, String)> {
        if is_identifier(symbol) {
            return Some((symbol.into(), String::new()));
        }
        let mut name = format!("mlir_{}", symbol.replace('.', "_"));
        while !self.identifiers.insert(name.clone()) {
            name.push('_');
        }
        is_label(symbol).then(|| (name, format!(" __asm__(\"{symbol}\")")))
    }

    /// The function itself, which takes each word of a descriptor as an argument.
    fn expanded(&mut self, function: &ssa::Func<'_>, signature: &Signature) -> Option<String> {
        let result = match &signature.results[..] {
            [] => "void",
            [only] => scalar(only)?,
            _ => return None,
        };
        let mut parameters = Vec::new();
        for (index, ty) in signature.parameters.iter().enumerate() {
            parameters.push(if let ValueType::MemRef(memref) = ty {
                let (data, rank) = (data_pointer(memref), memref.sizes.len());
                let extents =
                    ["size", "stride"].map(|word| (0..rank).map(move |axis| format!(", int64_t {word}{index}_{axis}")));
                let extents: String = extents.into_iter().flatten().collect();
                format!("{data}allocated{index}, {data}aligned{index}, int64_t offset{index}{extents}")
            } else {
                typed(scalar(ty)?, &format!("argument{index}"))
            });
        }
        if function.variadic {
            parameters.push(parameters.first().map(|_| "...".into())?);
        }
        let (name, label) = self.identifier(function.sym_name)?;
        Some(prototype(result, &name, &parameters, &label))
    }

    /// Its wrapper, which takes descriptors by address, and gives a memref or several results through a first one.
    fn wrapper(&mut self, symbol: &str, signature: &Signature) -> Option<String> {
        let (name, label) = self.identifier(symbol)?;
        let (mut text, mut parameters, mut result) = (String::new(), Vec::new(), "void");
        match &signature.results[..] {
            [] => {}
            [ValueType::MemRef(memref)] => parameters.push(format!("{} *result", self.descriptor(memref))),
            [only] => result = scalar(only)?,
            several => {
                text.push_str("typedef struct {\n");
                for (index, ty) in several.iter().enumerate() {
                    _ = writeln!(text, "    {};", typed(&self.stored(ty)?, &format!("result{index}")));
                }
                let record = format!("skewer_results_{}", name.strip_prefix(C_INTERFACE).unwrap_or(&name));
                _ = writeln!(text, "}} {record};");
                parameters.push(format!("{record} *results"));
            }
        }
        for (index, ty) in signature.parameters.iter().enumerate() {
            let by_address = if matches!(ty, ValueType::MemRef(_)) { "*" } else { "" };
            parameters.push(typed(&self.stored(ty)?, &format!("{by_address}argument{index}")));
        }
        Some(text + &prototype(result, &name, &parameters, &label))
    }
}

fn prototype(result: &str, name: &str, parameters: &[String], label: &str) -> String {
    let list = match parameters {
        [] => "void".into(),
        _ if parameters.iter().map(String::len).sum::<usize>() < 72 => parameters.join(", "),
        _ => format!("\n    {}", parameters.join(",\n    ")),
    };
    format!("{}({list}){label};\n", typed(result, name))
}

/// A hash that stays the same from one release of Rust to the next.
fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The header of `module`, which has been lowered to `ssa`.
pub(crate) fn header(module: Op<'_>, signatures: &Signatures) -> String {
    let is_public =
        |function: &ssa::Func<'_>| function.linkage != ssa::Linkage::Internal && function.body.entry().is_some();
    let functions: Vec<_> = top_level(module).filter_map(Op::cast::<ssa::Func<'_>>).filter(is_public).collect();
    let public: BTreeSet<String> = functions.iter().map(|function| function.sym_name.into()).collect();
    let mut header = Header { identifiers: public.clone(), ..Header::default() };
    for function in &functions {
        let name = function.sym_name;
        let wrapped = name.strip_prefix(C_INTERFACE).and_then(|inner| Some((inner, signatures.0.get(inner)?)));
        let (shown, signature, declaration) = match (wrapped, signatures.0.get(name)) {
            (Some((inner, signature)), _) => (inner, signature, header.wrapper(name, signature)),
            (None, Some(signature)) => (name, signature, header.expanded(function, signature)),
            (None, None) => continue,
        };
        let description = format!("{shown} : {signature}");
        _ = match declaration {
            Some(declaration) => writeln!(header.declarations, "{}\n{declaration}", comment(&description)),
            None if public.contains(&format!("{C_INTERFACE}{name}")) => Ok(()),
            None => writeln!(header.declarations, "{}\n", comment(&format!("C cannot declare {description}"))),
        };
    }
    let Header { descriptors, declarations, .. } = header;
    let guard = format!("SKEWER_MODULE_{:016X}", fnv1a(&declarations));
    let descriptors: String = descriptors.into_values().collect();
    format!(
        "/* Generated by skewer build. Offsets and strides count elements. */\n#ifndef {guard}\n#define {guard}\n\n\
         #include <stdbool.h>\n#include <stdint.h>\n\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         {descriptors}{declarations}#ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
    )
}
