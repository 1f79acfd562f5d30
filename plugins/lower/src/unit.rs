//! What all the functions of a module share while they are translated.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Builder, Context, Location, Op, Type};
use skewer_ssa::{self as ssa, Abi, Keep, Linkage};

use crate::Result;
use crate::emit::ScratchSymbols;
use crate::layout::{Layout, Part, Types};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Architecture {
    #[default]
    X86_64,
    Aarch64,
}

impl Architecture {
    /// The one that a triple starts with.
    pub fn named(triple: &str) -> Option<Self> {
        match triple.split('-').next() {
            Some("x86_64" | "amd64") => Some(Self::X86_64),
            Some("aarch64" | "arm64") => Some(Self::Aarch64),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}

/// The options of `skewer-to-ssa`.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub fma: bool,
    pub fast_math: bool,
    pub relaxed_math: bool,
    pub check_bounds: bool,
    pub catch_traps: bool,
    pub architecture: Architecture,
}

/// What a name stands for in the translated module.
#[derive(Clone, Copy, Default)]
pub struct Symbol<'ir> {
    /// The `ssa` type of a function; `None` for a global.
    pub function_type: Option<Type<'ir>>,
    pub defined: bool,
    pub variadic: bool,
    /// For an alias, the symbol and the offset that it stands for.
    pub alias_of: Option<(&'ir str, i64)>,
    /// The op that it is translated from, whose attributes its calls need not repeat.
    pub source: Option<Op<'ir>>,
}

/// Something that translated code refers to, and that the module gets at the end.
enum Needed<'ir> {
    Function(Type<'ir>),
    Text(Vec<u8>),
}

pub struct Unit<'ir> {
    pub context: Context<'ir>,
    pub settings: Settings,
    pub types: Types<'ir>,
    symbols: RefCell<FxHashMap<String, Symbol<'ir>>>,
    needed: RefCell<Vec<(String, Needed<'ir>)>>,
    /// The groups of which a linker keeps one.
    pub comdats: RefCell<FxHashSet<&'ir str>>,
    /// The symbols that stay though nothing names them.
    pub kept: RefCell<FxHashMap<&'ir str, Keep>>,
    /// An error once translated code has called a name that the module uses for something else.
    pub library_calls: Cell<Result>,
    /// Set once some nest has a buffer of its own.
    pub scratch: OnceCell<ScratchSymbols>,
}

impl<'ir> Unit<'ir> {
    pub fn new(context: Context<'ir>, settings: Settings) -> Self {
        let (symbols, needed) = Default::default();
        Self {
            context,
            settings,
            types: Types::new(context),
            symbols,
            needed,
            comdats: RefCell::default(),
            kept: RefCell::default(),
            library_calls: Cell::new(Ok(())),
            scratch: OnceCell::new(),
        }
    }

    pub fn layout(&self, ty: Type<'ir>, location: Location<'ir>) -> Result<Rc<Layout<'ir>>> {
        self.types.layout(ty).ok_or_else(|| location.error(format!("the type '{ty}' has no lowering to ssa")))
    }

    /// The machine types that stand for values of `types`, in order.
    pub fn flatten(
        &self,
        types: impl IntoIterator<Item = Type<'ir>>,
        location: Location<'ir>,
    ) -> Result<Vec<Type<'ir>>> {
        let mut flat = Vec::new();
        for ty in types {
            flat.extend(parts_of(&*self.layout(ty, location)?, location)?.iter().map(|part| part.ty));
        }
        Ok(flat)
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol<'ir>> {
        self.symbols.borrow().get(name).copied()
    }

    pub fn add_symbol(&self, name: &str, symbol: Symbol<'ir>) {
        self.symbols.borrow_mut().insert(name.into(), symbol);
    }

    /// Declares the function `name` unless the module has that name, and says whether it has the type `ty`.
    pub fn need_function(&self, name: &str, ty: Type<'ir>) -> bool {
        if let Some(symbol) = self.symbol(name) {
            return symbol.function_type == Some(ty);
        }
        self.add_symbol(name, Symbol { function_type: Some(ty), ..Symbol::default() });
        self.needed.borrow_mut().push((name.into(), Needed::Function(ty)));
        true
    }

    /// The name of a new global that holds `text` and a zero byte.
    pub fn need_text(&self, text: &[u8]) -> String {
        let name = self.fresh_name("text", None);
        self.needed.borrow_mut().push((name.clone(), Needed::Text(text.to_vec())));
        name
    }

    /// Takes a name that nothing in the module has.
    pub fn fresh_name(&self, stem: &str, function_type: Option<Type<'ir>>) -> String {
        let mut number = self.needed.borrow().len();
        loop {
            let name = format!("skewer.{stem}.{number}");
            if self.symbol(&name).is_none() {
                self.add_symbol(&name, Symbol { function_type, defined: true, ..Symbol::default() });
                return name;
            }
            number += 1;
        }
    }

    pub fn build_needed(&self, builder: &mut Builder<'ir>) {
        for (name, needed) in self.needed.take() {
            match needed {
                Needed::Function(ty) => {
                    let function = ssa::func(builder, &name, Linkage::External, ty, false);
                    let mut abi = Abi::default();
                    abi.always_returns = !name.starts_with(crate::translate::func::C_PREFIX);
                    abi.write(builder, function.op);
                }
                Needed::Text(text) => {
                    ssa::global(
                        builder,
                        &name,
                        Linkage::Internal,
                        text.len() as u64 + 1,
                        1,
                        Some(&text),
                        None,
                        true,
                        false,
                    );
                }
            }
        }
    }
}

pub fn parts_of<'layout, 'ir>(layout: &'layout Layout<'ir>, location: Location<'ir>) -> Result<&'layout [Part<'ir>]> {
    let refuse = || location.error(format!("a value of {} parts is too large: keep it in memory", layout.part_count));
    layout.parts().ok_or_else(refuse)
}
