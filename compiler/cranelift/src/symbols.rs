//! The symbols of the object: the module's own, and those that legalisation adds.

use std::rc::Rc;

use cranelift_codegen::binemit::Reloc;
use rustc_hash::FxHashMap;
use skewer_framework::{Failed, Op};
use skewer_ssa::{self as ssa, Abi, Linkage, Placement};

use crate::elf::{Contents, Elf, Kind, Reference, Symbol};
use crate::machine::Machine;
use crate::stubs::Stub;

/// What a caller must know of a function.
#[derive(Clone, Default)]
pub struct Convention {
    /// For a variadic function, how many arguments come before the `...`.
    pub fixed: Option<usize>,
    pub abi: Abi,
}

/// How code gets at a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// It is defined here for good, so it can be called directly.
    Near,
    /// Through the linker's tables.
    Linked,
    /// Its address is read from this constant. A linker would turn a read of its own table into a 32-bit offset.
    Far(Symbol),
}

pub struct Symbols {
    pub elf: Elf,
    is_x86: bool,
    names: FxHashMap<String, Symbol>,
    /// That of each symbol, by its number.
    reaches: Vec<Reach>,
    conventions: FxHashMap<Symbol, Rc<Convention>>,
    stubs: FxHashMap<Stub, Symbol>,
}

pub fn aligned(mut placement: Placement<'_>, least: u64) -> Placement<'_> {
    placement.alignment = placement.alignment.max(Some(least));
    placement
}

impl Symbols {
    pub fn new(machine: &Machine) -> Self {
        let (names, reaches, conventions, stubs) = Default::default();
        Self { elf: Elf::new(machine), is_x86: machine.is_x86, names, reaches, conventions, stubs }
    }

    /// Adds the symbol that `op` declares or defines.
    pub fn declare(
        &mut self,
        op: Op<'_>,
        name: &str,
        kind: Kind,
        linkage: Linkage,
        is_defined: bool,
    ) -> Result<Symbol, Failed> {
        if name.contains('\0') {
            return Err(op.error("has a name that a symbol in an object file cannot have"));
        }
        let symbol = self.elf.declare(name, kind, linkage, Placement::of(op).visibility);
        self.reaches.push(if is_defined && linkage != Linkage::Weak { Reach::Near } else { Reach::Linked });
        self.names.insert(name.into(), symbol);
        Ok(symbol)
    }

    pub fn declare_function(&mut self, function: &ssa::Func<'_>) -> Result<Symbol, Failed> {
        let is_defined = function.body.entry().is_some();
        let symbol = self.declare(function.op, function.sym_name, Kind::Function, function.linkage, is_defined)?;
        let count = || function.function_type.as_function().map(|(inputs, _)| inputs.len());
        let convention = Convention { fixed: function.variadic.then(count).flatten(), abi: Abi::of(function.op) };
        self.conventions.insert(symbol, Rc::new(convention));
        Ok(symbol)
    }

    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.names.get(name).copied()
    }

    pub fn reach(&self, symbol: Symbol) -> Reach {
        self.reaches[symbol.0 as usize]
    }

    /// Has code read the address of `symbol` from a constant.
    pub fn reach_from_afar(&mut self, symbol: Symbol) {
        self.reaches[symbol.0 as usize] = Reach::Far(self.pointer_to(symbol, Placement::default()));
    }

    /// `None` unless `symbol` is one of the module's functions.
    pub fn convention(&self, symbol: Symbol) -> Option<Rc<Convention>> {
        self.conventions.get(&symbol).cloned()
    }

    /// A function or a variable of the C library, or the module's own symbol of that name.
    pub fn library(&mut self, name: &str) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let symbol = self.elf.declare(name, Kind::Function, Linkage::External, None);
            self.reaches.push(Reach::Linked);
            self.names.insert(name.into(), symbol);
            symbol
        })
    }

    fn anonymous(&mut self, kind: Kind) -> Symbol {
        self.reaches.push(Reach::Near);
        self.elf.declare(&format!(".Lskewer{}", self.reaches.len()), kind, Linkage::Internal, None)
    }

    fn define_small(
        &mut self,
        contents: Contents,
        placement: &Placement<'_>,
        bytes: &[u8],
        references: Vec<Reference>,
    ) -> Symbol {
        let symbol = self.anonymous(if contents == Contents::Code { Kind::Function } else { Kind::Data });
        self.elf
            .define(symbol, contents, placement, bytes, bytes.len() as u64, references)
            .expect("no zeros are added");
        symbol
    }

    /// Constant bytes.
    pub fn text(&mut self, text: &[u8]) -> Symbol {
        self.define_small(Contents::Constants, &Placement::default(), text, Vec::new())
    }

    /// A constant that holds the address of `target`.
    pub fn pointer_to(&mut self, target: Symbol, placement: Placement<'_>) -> Symbol {
        let reference = Reference { offset: 0, kind: Reloc::Abs8, target, addend: 0 };
        self.define_small(Contents::Addresses, &aligned(placement, 8), &[0; 8], vec![reference])
    }

    pub fn stub(&mut self, stub: Stub) -> Symbol {
        if let Some(&symbol) = self.stubs.get(&stub) {
            return symbol;
        }
        let symbol =
            self.define_small(Contents::Code, &aligned(Placement::default(), 16), &stub.code(self.is_x86), Vec::new());
        if stub.keeps_the_stack() {
            self.elf.describe_frame(symbol, None);
        }
        self.stubs.insert(stub, symbol);
        symbol
    }
}
