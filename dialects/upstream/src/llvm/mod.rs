//! The `llvm` dialect.

mod control;
mod symbols;
mod values;

pub use control::*;
pub use ops::*;
pub use symbols::*;
pub use values::*;

crate::enum_attributes! {
    /// Who can see a symbol, and what a linker does with several definitions of it.
    Linkage = "llvm.linkage" {
        External = "external", AvailableExternally = "available_externally", Linkonce = "linkonce",
        LinkonceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Appending = "appending",
        Internal = "internal", Private = "private", ExternWeak = "extern_weak", Common = "common",
    }
    /// Whether a call may, must or must not reuse its caller's frame.
    TailCall = "llvm.tailcallkind" { Unmarked = "none", Never = "notail", Must = "musttail", May = "tail" }
}

/// The memory orders, with LLVM's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    /// C11's `relaxed`.
    Monotonic = 2,
    /// `acquire`
    Acquire = 4,
    /// `release`
    Release = 5,
    /// `acq_rel`
    AcqRel = 6,
    /// `seq_cst`
    SeqCst = 7,
}

#[skewer_framework::views(name = "llvm")]
mod ops {
    /// A function.
    #[op]
    pub struct Func<'ir> {
        pub sym_name: &'ir str,
        pub function_type: Type<'ir>,
        pub body: Region<'ir>,
    }

    /// Calls a function by name.
    #[op]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub bundles: Operands<'ir>,
        pub op_bundle_sizes: Attr<'ir>,
        pub var_callee_type: Option<Type<'ir>>,
        pub results: Outputs<'ir>,
    }

    /// Static memory.
    #[op(name = "mlir.global")]
    pub struct Global<'ir> {
        pub sym_name: &'ir str,
        pub global_type: Type<'ir>,
        pub linkage: Attr<'ir>,
        pub value: Option<Attr<'ir>>,
        pub constant: bool,
        #[name = "thread_local_"]
        pub thread_local: bool,
        pub initializer: Region<'ir>,
    }

    /// The address of a global or a function.
    #[op(name = "mlir.addressof")]
    pub struct AddressOf<'ir> {
        pub global_name: Symbol<'ir>,
        pub address: Output<'ir>,
    }

    /// The value with no bit set.
    #[op(name = "mlir.zero")]
    pub struct Zero<'ir> {
        pub out: Output<'ir>,
    }

    /// Room on the stack.
    #[op]
    pub struct Alloca<'ir> {
        pub count: Operand<'ir>,
        pub elem_type: Type<'ir>,
        pub address: Output<'ir>,
    }

    /// Reads memory.
    #[op]
    pub struct Load<'ir> {
        pub address: Operand<'ir>,
        pub alignment: Option<i64>,
        pub ordering: Option<i64>,
        #[name = "volatile_"]
        pub volatile: bool,
        pub value: Output<'ir>,
    }

    /// Writes memory.
    #[op]
    pub struct Store<'ir> {
        pub value: Operand<'ir>,
        pub address: Operand<'ir>,
        pub alignment: Option<i64>,
        pub ordering: Option<i64>,
    }

    /// The address of a member. In `path`, `i32::MIN` stands for the next of `indices`.
    #[op(name = "getelementptr")]
    pub struct ElementAddress<'ir> {
        pub base: Operand<'ir>,
        pub indices: Operands<'ir>,
        #[name = "rawConstantIndices"]
        pub path: Attr<'ir>,
        pub elem_type: Type<'ir>,
        #[like(base)]
        pub address: Output<'ir>,
    }

    /// The conversions of addresses.
    #[keywords(joined)]
    pub enum CastOp {
        PtrToInt,
        IntToPtr,
    }

    /// Converts an address.
    #[op]
    pub struct Cast<'ir> {
        #[mnemonic]
        pub kind: CastOp,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// A member of an aggregate.
    #[op(name = "extractvalue")]
    pub struct ExtractValue<'ir> {
        pub container: Operand<'ir>,
        pub position: Vec<i64>,
        pub out: Output<'ir>,
    }

    /// What an `atomicrmw` does.
    #[keywords(numbered)]
    pub enum Update {
        Exchange,
        Add,
        Sub,
        And,
        Nand,
        Or,
        Xor,
        Max,
        Min,
        UMax,
        UMin,
    }

    /// Updates memory in one piece, and gives the old value.
    #[op(name = "atomicrmw")]
    pub struct AtomicRmw<'ir> {
        pub bin_op: Update,
        pub address: Operand<'ir>,
        pub value: Operand<'ir>,
        pub ordering: i64,
        #[like(value)]
        pub old: Output<'ir>,
    }

    /// Stores `desired` if memory holds `expected`, and gives the old value and whether it did.
    #[op(name = "cmpxchg")]
    pub struct CompareExchange<'ir> {
        pub address: Operand<'ir>,
        pub expected: Operand<'ir>,
        pub desired: Operand<'ir>,
        pub success_ordering: i64,
        pub failure_ordering: i64,
        pub outcome: Output<'ir>,
    }

    /// Orders the memory accesses around it.
    #[op]
    pub struct Fence<'ir> {
        pub ordering: i64,
    }

    /// Copies bytes.
    #[op(name = "intr.memcpy")]
    pub struct Memcpy<'ir> {
        pub target: Operand<'ir>,
        pub source: Operand<'ir>,
        pub size: Operand<'ir>,
        #[name = "isVolatile"]
        pub volatile: Attr<'ir>,
    }

    /// Marks the state of the stack.
    #[op(name = "intr.stacksave")]
    pub struct StackSave<'ir> {
        pub mark: Output<'ir>,
    }

    /// Frees the stack back to a mark.
    #[op(name = "intr.stackrestore")]
    pub struct StackRestore<'ir> {
        pub mark: Operand<'ir>,
    }
}
