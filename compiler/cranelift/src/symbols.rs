//! The symbols of the object: the module's own, and those that legalisation adds.

use cranelift_codegen::ir::{ArgumentExtension, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{DataDescription, DataId, FuncId, FuncOrDataId, Linkage, Module, ModuleResult};
use cranelift_object::ObjectModule;
use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Op};
use skewer_ssa as ssa;

/// What a caller must know of a function.
#[derive(Clone, Default)]
pub struct Convention {
    /// For a variadic function, how many arguments come before the `...`.
    pub fixed: Option<usize>,
    pub arguments: Vec<ArgumentExtension>,
    pub results: Vec<ArgumentExtension>,
}

impl Convention {
    fn of(function: &ssa::Func<'_>) -> Self {
        let count = || function.function_type.as_function().map(|(inputs, _)| inputs.len());
        Self {
            fixed: function.variadic.then(count).flatten(),
            arguments: extensions(function.op, "arg_attrs"),
            results: extensions(function.op, "res_attrs"),
        }
    }
}

fn extensions(function: Op<'_>, list: &str) -> Vec<ArgumentExtension> {
    let extension = |marks: Attr<'_>| {
        let marks = marks.as_dictionary().unwrap_or_default();
        let signed = marks.iter().any(|(name, _)| name.ends_with("signext"));
        if signed { ArgumentExtension::Sext } else { ArgumentExtension::Uext }
    };
    function.attr(list).and_then(Attr::as_array).unwrap_or_default().into_iter().map(extension).collect()
}

pub struct Symbols {
    pub module: ObjectModule,
    conventions: FxHashMap<FuncId, Convention>,
    variadic_thunks: FxHashMap<u32, FuncId>,
    /// Symbols that may stay undefined.
    pub weak_imports: Vec<FuncOrDataId>,
    /// The function that prints a message and aborts, once something calls it.
    pub trap: Option<FuncId>,
}

/// Each call states its own signature, so the one that is declared does not matter.
fn any_signature() -> Signature {
    Signature::new(CallConv::SystemV)
}

fn linkage(linkage: ssa::Linkage, defined: bool) -> Linkage {
    match linkage {
        _ if !defined => Linkage::Import,
        ssa::Linkage::Internal => Linkage::Local,
        ssa::Linkage::External => Linkage::Export,
        ssa::Linkage::Weak => Linkage::Preemptible,
    }
}

#[allow(clippy::result_large_err, reason = "the error is Cranelift's")]
impl Symbols {
    pub fn new(module: ObjectModule) -> Self {
        Self {
            module,
            conventions: FxHashMap::default(),
            variadic_thunks: FxHashMap::default(),
            weak_imports: Vec::new(),
            trap: None,
        }
    }

    pub fn declare_function(&mut self, function: &ssa::Func<'_>) -> ModuleResult<FuncId> {
        let defined = function.body.entry().is_some();
        let linkage = linkage(function.linkage, defined);
        let id = self.module.declare_function(function.sym_name, linkage, &any_signature())?;
        self.conventions.insert(id, Convention::of(function));
        if !defined && function.linkage == ssa::Linkage::Weak {
            self.weak_imports.push(FuncOrDataId::Func(id));
        }
        Ok(id)
    }

    pub fn declare_global(&mut self, global: &ssa::Global<'_>) -> ModuleResult<DataId> {
        let linkage = linkage(global.linkage, global.data.is_some());
        let id = self.module.declare_data(global.sym_name, linkage, !global.constant, global.thread_local)?;
        if global.data.is_none() && global.linkage == ssa::Linkage::Weak {
            self.weak_imports.push(FuncOrDataId::Data(id));
        }
        Ok(id)
    }

    pub fn convention(&self, function: FuncId) -> Convention {
        self.conventions.get(&function).cloned().unwrap_or_default()
    }

    /// A function of the C library, or the module's own symbol of that name.
    pub fn library(&mut self, name: &str) -> FuncOrDataId {
        self.module.get_name(name).unwrap_or_else(|| {
            let id = self.module.declare_function(name, Linkage::Import, &any_signature());
            FuncOrDataId::Func(id.expect("the name is new"))
        })
    }

    /// Constant bytes.
    pub fn text(&mut self, text: &str) -> DataId {
        let id = self.module.declare_anonymous_data(false, false).expect("it has no name to clash");
        let mut data = DataDescription::new();
        data.define(text.as_bytes().into());
        self.module.define_data(id, &data).expect("it is defined once");
        id
    }

    fn anonymous_function(&mut self) -> FuncId {
        self.module.declare_anonymous_function(&any_signature()).expect("it has no name to clash")
    }

    pub fn trap_function(&mut self) -> FuncId {
        let id = self.trap.unwrap_or_else(|| self.anonymous_function());
        *self.trap.insert(id)
    }

    /// An x86-64 function that goes on to the address that it was given `offset` bytes into its stack arguments.
    ///
    /// It sets `al`, in which a variadic callee expects a bound on the number of vector arguments.
    pub fn variadic_thunk(&mut self, offset: u32) -> FuncId {
        const MOV_EAX_8: [u8; 5] = [0xb8, 8, 0, 0, 0];
        const JMP_THROUGH_RSP_PLUS: [u8; 3] = [0xff, 0xa4, 0x24];
        const RETURN_ADDRESS_BYTES: u32 = 8;
        if let Some(&id) = self.variadic_thunks.get(&offset) {
            return id;
        }
        let id = self.anonymous_function();
        let code = [&MOV_EAX_8[..], &JMP_THROUGH_RSP_PLUS, &(offset + RETURN_ADDRESS_BYTES).to_le_bytes()].concat();
        self.module.define_function_bytes(id, 16, &code, &[]).expect("it is defined once");
        self.variadic_thunks.insert(offset, id);
        id
    }
}
