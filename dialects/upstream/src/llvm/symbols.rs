//! The ops that stand in a module beside functions and globals.

pub use ops::*;

#[skewer_framework::views(name = "llvm")]
mod ops {
    use crate::llvm::Linkage;

    /// A second name for the address that its region gives.
    #[op(name = "mlir.alias")]
    pub struct Alias<'ir> {
        pub sym_name: &'ir str,
        pub alias_type: Type<'ir>,
        pub linkage: Linkage,
        pub initializer: Region<'ir>,
    }

    /// The functions to run before the program.
    #[op(name = "mlir.global_ctors")]
    pub struct Constructors<'ir> {
        #[name = "ctors"]
        pub functions: Vec<Attr<'ir>>,
        pub priorities: Vec<Attr<'ir>>,
        pub data: Vec<Attr<'ir>>,
    }

    /// The functions to run after the program.
    #[op(name = "mlir.global_dtors")]
    pub struct Destructors<'ir> {
        #[name = "dtors"]
        pub functions: Vec<Attr<'ir>>,
        pub priorities: Vec<Attr<'ir>>,
        pub data: Vec<Attr<'ir>>,
    }

    /// A table of the groups of sections of which a linker keeps one.
    #[op]
    pub struct Comdat<'ir> {
        pub sym_name: &'ir str,
        pub selectors: Region<'ir>,
    }

    /// One such group, with the number of its rule of selection.
    #[op]
    pub struct ComdatSelector<'ir> {
        pub sym_name: &'ir str,
        #[name = "comdat"]
        pub selection: i64,
    }

    /// What the module says of itself as a whole.
    #[op]
    pub struct ModuleFlags<'ir> {
        pub flags: Vec<Attr<'ir>>,
    }

    /// Arguments for the linker.
    #[op]
    pub struct LinkerOptions<'ir> {
        pub options: Vec<&'ir str>,
    }
}
