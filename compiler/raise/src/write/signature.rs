//! The arguments of a raised nest: its arrays, a slot for each output and for `errno`, its inputs, and its parameters.

use std::fmt::Write;

use super::{spell, spell_scalar};
use crate::arrays::Array;
use crate::ir::{Scalar, Value};
use crate::nest::Nest;
use crate::polynomial::Polynomial;

pub struct Signature {
    /// The parameters that the function takes.
    pub parameters: Vec<usize>,
    /// Whether a last slot follows, a byte that the function sets if it has done nothing and the original is to run.
    pub can_hand_back: bool,
}

/// The type in which an output is stored.
pub fn slot(output: Value) -> Scalar {
    output.scalar().filter(|scalar| scalar.bits() >= 8).unwrap_or(Scalar::Int(8))
}

pub fn memref_type(array: &Array) -> String {
    let spell = |part: &Polynomial| part.as_constant().map_or("?".into(), |constant| constant.to_string());
    let sizes: String = array.dimensions.iter().map(|dimension| spell(&dimension.size) + "x").collect();
    let strides: Vec<String> = array.dimensions.iter().map(|dimension| spell(&dimension.stride)).collect();
    let layout = if strides.len() > 1 || strides.iter().any(|stride| stride != "1") {
        format!(", strided<[{}]>", strides.join(", "))
    } else {
        String::new()
    };
    format!("memref<{sizes}{}{layout}>", spell_scalar(array.element))
}

/// One argument, with its rank if it is a memref.
struct Argument {
    name: String,
    ty: String,
    rank: Option<usize>,
}

impl Signature {
    fn arguments(&self, nest: &Nest) -> Vec<Argument> {
        let mut all = Vec::new();
        for (index, array) in nest.arrays.arrays.iter().enumerate() {
            all.push(Argument {
                name: format!("%array{index}"),
                ty: memref_type(array),
                rank: Some(array.dimensions.len()),
            });
        }
        for (index, &output) in nest.liveness.outputs.iter().enumerate() {
            let ty = format!("memref<{}>", spell_scalar(slot(output)));
            all.push(Argument { name: format!("%output{index}"), ty, rank: Some(0) });
        }
        if !nest.liveness.checked_roots.is_empty() {
            all.push(Argument { name: "%domain_error".into(), ty: "memref<i32>".into(), rank: Some(0) });
        }
        if self.can_hand_back {
            all.push(Argument { name: "%handed_back".into(), ty: "memref<i8>".into(), rank: Some(0) });
        }
        for (index, &input) in nest.liveness.inputs.iter().enumerate() {
            let ty = if matches!(input.scalar(), Some(Scalar::Int(_))) { "i64".into() } else { spell(input) };
            all.push(Argument { name: format!("%input{index}"), ty, rank: None });
        }
        let parameter = |index: &usize| Argument { name: format!("%parameter{index}"), ty: "index".into(), rank: None };
        all.into_iter().chain(self.parameters.iter().map(parameter)).collect()
    }

    pub(super) fn declare(&self, nest: &Nest) -> String {
        self.arguments(nest)
            .iter()
            .map(|each| format!("{}: {}", each.name, each.ty))
            .collect::<Vec<String>>()
            .join(", ")
    }

    /// Tells the optimiser which arguments are slots, if the last of them hands the work back.
    pub(super) fn attributes(&self, nest: &Nest) -> String {
        let first = nest.arrays.arrays.len();
        let last = first + nest.liveness.outputs.len() + usize::from(!nest.liveness.checked_roots.is_empty());
        let slots: Vec<String> = (first..=last).map(|it| it.to_string()).collect();
        if self.can_hand_back {
            format!("attributes {{skewer.slots = array<i64: {}>}}", slots.join(", "))
        } else {
            String::new()
        }
    }

    /// An `llvm.func` called `name` that takes what the guard passes, and calls the `func.func` called `callee`.
    pub fn adapter(&self, nest: &Nest, name: &str, callee: &str) -> String {
        let (arguments, mut words, mut body) = (self.arguments(nest), Vec::new(), String::new());
        for Argument { name, ty, rank } in &arguments {
            let (word, word_type) = match *rank {
                Some(rank) => descriptor(name, rank, &mut words, &mut body),
                None if ty == "index" => {
                    words.push(format!("{name}_word: i64"));
                    (format!("{name}_word"), "i64".into())
                }
                None => {
                    words.push(format!("{name}: {ty}"));
                    continue;
                }
            };
            _ = writeln!(body, "{name} = builtin.unrealized_conversion_cast {word} : {word_type} to {ty}");
        }
        let (names, types): (Vec<&str>, Vec<&str>) = arguments.iter().map(|each| (&*each.name, &*each.ty)).unzip();
        let call = format!("func.call @{callee}({}) : ({}) -> ()", names.join(", "), types.join(", "));
        format!("llvm.func internal @{name}({}) {{\n{body}{call}\nllvm.return\n}}\n", words.join(", "))
    }
}

/// Gathers a memref's descriptor from its words, and returns its name and its type.
fn descriptor(name: &str, rank: usize, words: &mut Vec<String>, body: &mut String) -> (String, String) {
    let arrays = if rank > 0 { format!(", array<{rank} x i64>").repeat(2) } else { String::new() };
    let ty = format!("!llvm.struct<(ptr, ptr, i64{arrays})>");
    let sizes_and_strides = (3..5).flat_map(|field| (0..rank).map(move |dimension| format!("{field}, {dimension}")));
    _ = writeln!(body, "{name}_0 = llvm.mlir.poison : {ty}");
    for (at, position) in (0..3).map(|field| field.to_string()).chain(sizes_and_strides).enumerate() {
        words.push(format!("{name}_word{at}: {}", if at < 2 { "!llvm.ptr" } else { "i64" }));
        _ = writeln!(body, "{name}_{} = llvm.insertvalue {name}_word{at}, {name}_{at}[{position}] : {ty}", at + 1);
    }
    (format!("{name}_{}", 3 + 2 * rank), ty)
}
