//! Symbols and calls.

use cranelift_codegen::ir::immediates::Imm64;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self, AbiParam, ExtFuncData, ExternalName, GlobalValueData, InstBuilder, Signature, Type, UserExternalName,
};
use skewer_framework::{Failed, Op, Value, match_op};
use skewer_ssa::{self as ssa, Abi};

use super::memory::plain;
use super::{Emitter, Translator};
use crate::elf::{Kind, Symbol};
use crate::refuse;
use crate::shape::{Legal, Parts, Shape};
use crate::symbols::{Convention, Reach};

/// A caller passes a copy word by word, and Cranelift counts a function's arguments in 16 bits.
const MOST_COPIED_BYTES: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub enum Callee {
    Symbol(Symbol),
    Address(ir::Value),
}

impl Emitter<'_> {
    pub(super) fn signature(&self, params: Vec<AbiParam>, returns: Vec<AbiParam>) -> Signature {
        Signature { params, returns, call_conv: self.machine.isa.default_call_conv() }
    }

    fn name(&mut self, symbol: Symbol) -> ExternalName {
        ExternalName::user(self.builder.func.declare_imported_user_function(UserExternalName::new(0, symbol.0)))
    }

    /// Every address is read from memory, so data may be any distance from code.
    pub(super) fn address_of(&mut self, symbol: Symbol) -> ir::Value {
        let reach = self.symbols.reach(symbol);
        if let Reach::Far(constant) = reach {
            let constant = self.address_of(constant);
            return self.ins().load(I64, plain(), constant, 0);
        }
        let (name, tls) = (self.name(symbol), self.symbols.elf.kind(symbol) == Kind::ThreadLocal);
        let data = GlobalValueData::Symbol { name, offset: Imm64::new(0), colocated: reach == Reach::Near, tls };
        let global = self.builder.create_global_value(data);
        if tls { self.ins().tls_value(I64, global) } else { self.ins().symbol_value(I64, global) }
    }

    pub(super) fn callee_address(&mut self, callee: Callee) -> ir::Value {
        match callee {
            Callee::Symbol(symbol) => self.address_of(symbol),
            Callee::Address(address) => address,
        }
    }

    pub(super) fn call_with(&mut self, callee: Callee, signature: Signature, arguments: &[ir::Value]) -> Parts {
        let signature = self.builder.import_signature(signature);
        let call = match callee {
            Callee::Symbol(symbol) if self.symbols.elf.kind(symbol) == Kind::Function => {
                let (name, colocated) = (self.name(symbol), self.symbols.reach(symbol) == Reach::Near);
                let function =
                    self.builder.import_function(ExtFuncData { name, signature, colocated, patchable: false });
                self.ins().call(function, arguments)
            }
            _ => {
                let address = self.callee_address(callee);
                self.ins().call_indirect(signature, address, arguments)
            }
        };
        self.builder.inst_results(call).into()
    }

    pub(super) fn call_plain(&mut self, callee: Symbol, arguments: &[ir::Value], results: &[Type]) -> Parts {
        let params = arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))).collect();
        let signature = self.signature(params, results.iter().copied().map(AbiParam::new).collect());
        self.call_with(Callee::Symbol(callee), signature, arguments)
    }

    pub(super) fn call_library(&mut self, name: &str, arguments: &[ir::Value], results: &[Type]) -> Parts {
        let callee = self.symbols.library(name);
        self.call_plain(callee, arguments, results)
    }
}

impl<'ir> Translator<'_, 'ir> {
    fn symbol(&self, op: Op<'ir>, name: &str) -> Result<Symbol, Failed> {
        self.emit.symbols.find(name).ok_or_else(|| op.error(format!("names '{name}', which is not declared")))
    }

    /// Translates `op` if it calls or names a symbol.
    pub(super) fn call_op(&mut self, op: Op<'ir>) -> Result<bool, Failed> {
        match_op!(op {
            ssa::Call as it => {
                let callee = self.symbol(op, it.callee.0)?;
                let declared = self.emit.symbols.convention(callee);
                let declared = declared.ok_or_else(|| op.error("calls what is not a function"))?;
                let convention = Convention { fixed: declared.fixed, abi: declared.abi.at_call(op) };
                self.call(op, Callee::Symbol(callee), &convention, &it.arguments)?;
            },
            ssa::CallIndirect as it => {
                let convention = Convention { fixed: it.fixed.map(|count| count as usize), abi: Abi::of(op) };
                self.call(op, Callee::Address(self.word(it.callee)), &convention, &it.arguments)?;
            },
            ssa::AddressOf as it => {
                let symbol = self.symbol(op, it.symbol.0)?;
                let address = self.emit.address_of(symbol);
                self.set_pointer(it.address, address);
            },
            ssa::VaStart as it => {
                let (named, room) = self.variadic.ok_or_else(|| op.error("is outside a variadic function"))?;
                let (list, saved) = (self.word(it.list), self.address_in_frame(room));
                self.emit.start_argument_list(list, named, saved);
            },
            else => return Ok(false),
        });
        Ok(true)
    }

    fn call(
        &mut self,
        op: Op<'ir>,
        callee: Callee,
        convention: &Convention,
        arguments: &[Value<'ir>],
    ) -> Result<(), Failed> {
        if convention.abi.must_tail {
            return Err(refuse(op, "that must be a tail call"));
        }
        let copies = convention.abi.arguments.iter().filter_map(|marks| marks.byval);
        if copies.fold(0, |sum: u64, copy| sum.saturating_add(copy.size).saturating_add(copy.alignment))
            > MOST_COPIED_BYTES
        {
            return Err(refuse(op, "with more than 256 KiB of byval arguments"));
        }
        let arguments: Vec<Legal> = arguments.iter().map(|&argument| self.get(argument)).collect();
        let shapes: Vec<Shape> = op.results().map(|result| self.shape(result)).collect();
        let returned = self.emit.call(callee, convention, &arguments, &shapes);
        self.values.extend(op.results().zip(returned));
        Ok(())
    }
}
