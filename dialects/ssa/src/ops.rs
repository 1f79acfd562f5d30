//! The declarations of the dialect.

/// Functions of basic blocks over machine values: the one form that both back ends read.
///
/// A value is a signless integer of any width, a float, a one-dimensional vector of either, or a pointer. There are
/// no aggregates: a struct is its fields. Integer arithmetic wraps.
#[skewer_framework::dialect]
pub(crate) mod ssa {
    /// An address. It is 64 bits wide.
    #[type_def]
    pub struct Ptr;

    /// Allows the signless integers.
    pub struct Bits;

    impl Constraint for Bits {
        fn allows(ty: Type<'_>) -> bool {
            matches!(ty.kind(), TypeKind::Int(bits) if bits > 0 && ty == ty.context().int(bits))
        }

        fn describe() -> String {
            "a signless integer".into()
        }
    }

    type Number = Lanes<Either<Bits, Float>>;
    /// Allows every type that an `ssa` value can have.
    pub type Machine = Either<Number, Ptr>;

    /// Allows the machine types that are vectors.
    pub struct Row;

    impl Constraint for Row {
        fn allows(ty: Type<'_>) -> bool {
            ty.lanes().is_some() && Number::allows(ty)
        }

        fn describe() -> String {
            "a one-dimensional vector of signless integers or floats".into()
        }
    }

    /// Who else can see a symbol.
    #[keywords]
    pub enum Linkage {
        /// Only this module.
        Internal,
        /// Everyone. Without a body or data, the symbol is defined elsewhere.
        External,
        /// Everyone, but another definition wins. Without a body or data, the address is null if nothing defines it.
        Weak,
    }

    /// A function; with an empty body, one that is defined elsewhere. It follows the C calling convention.
    ///
    /// `arg_attrs` and `res_attrs` may mark a value `signext`, `zeroext` or `noalias`. A pointer argument may be
    /// `sret`, the place of a returned struct, or `byval = SIZE` with `align = BYTES`, which passes a copy on the
    /// stack. `inreg` and `nest` choose registers as in LLVM.
    ///
    /// | Attribute | Meaning |
    /// | --- | --- |
    /// | `convention` | `"cold"`, `"preserve_most"`, `"preserve_all"`, `"win64"` or `"regcall"`, in place of C's. |
    /// | `returns_twice` | It is like `setjmp`. |
    /// | `always_returns` | It is never left by an exception or a `longjmp`. |
    /// | `vector_bits` | The widest vector register in which its source passes a value. |
    /// | `alignment` | That of its code. |
    /// | `llvm_attributes` | A dictionary of LLVM's attributes for its code, such as `sspstrong`. |
    ///
    /// It may also have those of `ssa.global` that say where a symbol goes.
    #[op(function, syntax = "$linkage symbol($sym_name) signature($function_type, $body)")]
    pub struct Func<'ir> {
        pub sym_name: &'ir str,
        pub linkage: Linkage,
        pub function_type: Type<'ir>,
        /// Whether further arguments may follow, as after C's `...`.
        pub variadic: bool,
        pub body: Region<'ir>,
    }

    /// Static memory of `size` bytes.
    ///
    /// | Attribute | Meaning |
    /// | --- | --- |
    /// | `visibility` | `"hidden"` or `"protected"`, as in ELF. |
    /// | `section` | The name of its section. |
    /// | `comdat` | The name of its group. Of the groups with one name, a linker keeps one. |
    /// | `keep` | Though nothing names it, it stays in the `"object"`, or also in the linked `"program"`. |
    /// | `common` | It is weak and zero, and a linker gives it the largest size that any object does. |
    #[op(symbol, syntax = "$linkage symbol($sym_name)")]
    pub struct Global<'ir> {
        pub sym_name: &'ir str,
        pub linkage: Linkage,
        pub size: u64,
        pub alignment: u64,
        /// The first bytes; the rest are zero. Without it, the global is defined elsewhere.
        pub data: Option<&'ir [u8]>,
        /// Pointers to store over `data`, each as `[offset, @symbol, addend]`.
        pub pointers: Option<Vec<Attr<'ir>>>,
        pub constant: bool,
        pub thread_local: bool,
    }

    /// Another name for the `size` bytes at `offset` in a function or a global that this module defines.
    ///
    /// It may have a `visibility` and `keep`, as `ssa.global` does.
    #[op(symbol, syntax = "$linkage symbol($sym_name) `=` $target")]
    pub struct Alias<'ir> {
        pub sym_name: &'ir str,
        pub linkage: Linkage,
        pub target: Symbol<'ir>,
        pub offset: i64,
        /// For a function, this is not read.
        pub size: u64,
    }

    /// Runs a function before the program starts, lowest priority first; or with `at_exit`, after it ends.
    #[op(syntax = "$function")]
    pub struct Constructor<'ir> {
        pub function: Symbol<'ir>,
        pub priority: u32,
        pub at_exit: bool,
    }

    /// The address of a function or a global; for a thread-local one, that of this thread's copy.
    #[op(pure, syntax = "$symbol")]
    pub struct AddressOf<'ir> {
        pub symbol: Symbol<'ir>,
        #[implied]
        pub address: Output<'ir, Ptr>,
    }

    /// Calls a function by name. A variadic one may get more arguments than its type has.
    ///
    /// It follows its callee's marks and convention, unless it has its own. With `must_tail`, it takes the place of its
    /// caller on the stack, and the next op returns its results.
    #[op(call, syntax = "$callee `(` $arguments `)` `:` functional_type($arguments, $results)")]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir, Machine>,
        pub results: Outputs<'ir, Machine>,
    }

    /// Calls a function by address. It may have marks, a `convention`, `returns_twice` and `must_tail`.
    #[op(syntax = "$callee `(` $arguments `)` `:` functional_type($arguments, $results)")]
    pub struct CallIndirect<'ir> {
        pub callee: Operand<'ir, Ptr>,
        pub arguments: Operands<'ir, Machine>,
        /// For a variadic callee, how many arguments come before the `...`.
        pub fixed: Option<u32>,
        pub results: Outputs<'ir, Machine>,
    }

    /// Leaves the function.
    #[op(returns, syntax = "($values^ `:` type($values))?")]
    pub struct Return<'ir> {
        pub values: Operands<'ir, Machine>,
    }

    /// Goes to a block.
    #[op(branch, syntax = "$to")]
    pub struct Br<'ir> {
        pub to: Successor<'ir>,
    }

    /// Goes to one of two blocks.
    #[op(branch, syntax = "$condition `,` $if_true `,` $if_false")]
    pub struct CondBr<'ir> {
        pub condition: Operand<'ir, Bool>,
        pub if_true: Successor<'ir>,
        pub if_false: Successor<'ir>,
    }

    /// Goes to the case whose value has the bits of `selector`, or else to `otherwise`.
    #[op(branch, syntax = "$selector `:` type($selector) `,` $otherwise `,` $values `[` $cases `]`")]
    pub struct Switch<'ir> {
        pub selector: Operand<'ir, Bits>,
        /// One integer of the selector's type for each case.
        pub values: Vec<Attr<'ir>>,
        pub otherwise: Successor<'ir>,
        pub cases: Vec<Successor<'ir>>,
    }

    /// Promises that control never gets here.
    #[op(terminator, syntax = "")]
    pub struct Unreachable<'ir> {}

    /// Stops the program, or the call that catches traps, with a message.
    ///
    /// Its attribute `code` is `"assertion"`, which is the default, `"division_by_zero"`, `"overflow"`,
    /// `"out_of_bounds"` or `"out_of_memory"`.
    #[op(terminator, syntax = "$message")]
    pub struct Trap<'ir> {
        pub message: &'ir str,
    }

    /// An integer, a float or a dense vector.
    #[op(constant, syntax = "$value")]
    pub struct Constant<'ir> {
        pub value: Attr<'ir>,
        #[like(value)]
        pub out: Output<'ir, Number>,
    }

    /// Some value of the type, the same at every use.
    #[op(pure, syntax = "`:` type($out)")]
    pub struct Undefined<'ir> {
        pub out: Output<'ir, Machine>,
    }

    /// The operations on two integers. A shift by the width or more gives an unspecified value.
    #[keywords(joined)]
    pub enum IntOp {
        #[op(pure, commutative)]
        Add,
        #[op(pure)]
        Sub,
        #[op(pure, commutative)]
        Mul,
        /// The high half of the signed product.
        #[op(pure, commutative)]
        SMulHi,
        /// The high half of the unsigned product.
        #[op(pure, commutative)]
        UMulHi,
        /// The quotient rounded toward zero. Traps on a zero divisor, and on the smallest integer over -1.
        SDiv,
        /// The unsigned quotient. Traps on a zero divisor.
        UDiv,
        /// The remainder with the sign of `lhs`. Traps on a zero divisor.
        SRem,
        /// The unsigned remainder. Traps on a zero divisor.
        URem,
        #[op(pure, commutative)]
        And,
        #[op(pure, commutative)]
        Or,
        #[op(pure, commutative)]
        Xor,
        #[op(pure)]
        Shl,
        #[op(pure)]
        LShr,
        #[op(pure)]
        AShr,
        #[op(pure, commutative)]
        SMin,
        #[op(pure, commutative)]
        SMax,
        #[op(pure, commutative)]
        UMin,
        #[op(pure, commutative)]
        UMax,
    }

    /// Combines two integers, lane by lane.
    #[op(effectless, same_type, syntax = "$lhs `,` $rhs `:` type($lhs)")]
    pub struct IntBinary<'ir> {
        #[mnemonic]
        pub kind: IntOp,
        pub lhs: Operand<'ir, Lanes<Bits>>,
        pub rhs: Operand<'ir, Lanes<Bits>>,
        pub out: Output<'ir, Lanes<Bits>>,
    }

    /// The operations on one integer.
    #[keywords(joined)]
    pub enum IntUnaryOp {
        /// The magnitude; the smallest integer is its own.
        Abs,
        /// The number of leading zeros; for zero, the width.
        Clz,
        /// The number of trailing zeros; for zero, the width.
        Ctz,
        Popcount,
        ByteSwap,
        BitReverse,
    }

    /// Maps an integer, lane by lane.
    #[op(pure, same_type, syntax = "$input `:` type($input)")]
    pub struct IntUnary<'ir> {
        #[mnemonic]
        pub kind: IntUnaryOp,
        pub input: Operand<'ir, Lanes<Bits>>,
        pub out: Output<'ir, Lanes<Bits>>,
    }

    /// The operations on two floats.
    #[keywords(joined)]
    pub enum FloatOp {
        FAdd,
        FSub,
        FMul,
        FDiv,
        /// The lesser, where -0.0 is less than +0.0; NaN if either is.
        Minimum,
        /// The greater, where -0.0 is less than +0.0; NaN if either is.
        Maximum,
        /// As `minimum`, but if just one is NaN, the other.
        MinNum,
        /// As `maximum`, but if just one is NaN, the other.
        MaxNum,
        /// `lhs` with the sign of `rhs`.
        CopySign,
    }

    /// Combines two floats, lane by lane.
    #[op(pure, same_type, syntax = "$lhs `,` $rhs `:` type($lhs)")]
    pub struct FloatBinary<'ir> {
        #[mnemonic]
        pub kind: FloatOp,
        pub lhs: Operand<'ir, Lanes<Float>>,
        pub rhs: Operand<'ir, Lanes<Float>>,
        pub fastmath: FastMath,
        pub out: Output<'ir, Lanes<Float>>,
    }

    /// The operations on one float. Each is exactly rounded; other functions are calls to the C library.
    #[keywords(joined)]
    pub enum FloatUnaryOp {
        FNeg,
        FAbs,
        Sqrt,
        Floor,
        Ceil,
        /// The nearest integer toward zero.
        FTrunc,
        /// The nearest integer, with ties to even.
        RoundEven,
    }

    /// Maps a float, lane by lane.
    #[op(pure, same_type, syntax = "$input `:` type($input)")]
    pub struct FloatUnary<'ir> {
        #[mnemonic]
        pub kind: FloatUnaryOp,
        pub input: Operand<'ir, Lanes<Float>>,
        pub fastmath: FastMath,
        pub out: Output<'ir, Lanes<Float>>,
    }

    /// `lhs * rhs + addend`, rounded once.
    #[op(pure, same_type, syntax = "$lhs `,` $rhs `,` $addend `:` type($lhs)")]
    pub struct Fma<'ir> {
        pub lhs: Operand<'ir, Lanes<Float>>,
        pub rhs: Operand<'ir, Lanes<Float>>,
        pub addend: Operand<'ir, Lanes<Float>>,
        pub out: Output<'ir, Lanes<Float>>,
    }

    /// Which narrow integers lie side by side in an `i32`.
    #[keywords]
    pub enum Packing {
        /// Two signed ones of 16 bits.
        Halfwords,
        /// Four signed ones of 8 bits.
        Bytes,
        /// Four of 8 bits: unsigned in the first operand, and signed in the second.
        MixedBytes,
    }

    /// In each `i32`, the sum of the products of the narrow integers that have the same place in both operands.
    #[op(pure, same_type, syntax = "$packing $lhs `,` $rhs `:` type($lhs)")]
    pub struct Dot<'ir> {
        pub packing: Packing,
        pub lhs: Operand<'ir, Lanes<IntOf<32>>>,
        pub rhs: Operand<'ir, Lanes<IntOf<32>>>,
        pub out: Output<'ir, Lanes<IntOf<32>>>,
    }

    /// How two integers or pointers are compared.
    #[keywords]
    pub enum IntPredicate {
        Eq,
        Ne,
        Slt,
        Sle,
        Sgt,
        Sge,
        Ult,
        Ule,
        Ugt,
        Uge,
    }

    /// Compares integers or pointers, lane by lane.
    #[op(pure, syntax = "$predicate $lhs `,` $rhs `:` type($lhs)")]
    pub struct Icmp<'ir> {
        pub predicate: IntPredicate,
        pub lhs: Operand<'ir, Either<Lanes<Bits>, Ptr>>,
        #[like(lhs)]
        pub rhs: Operand<'ir>,
        #[like(lhs, Type::mask)]
        pub out: Output<'ir>,
    }

    /// How two floats are compared: if either is NaN, `o...` is false and `u...` is true.
    #[keywords]
    pub enum FloatPredicate {
        Oeq,
        Ogt,
        Oge,
        Olt,
        Ole,
        One,
        Ord,
        Ueq,
        Ugt,
        Uge,
        Ult,
        Ule,
        Une,
        Uno,
    }

    /// Compares floats, lane by lane.
    #[op(pure, syntax = "$predicate $lhs `,` $rhs `:` type($lhs)")]
    pub struct Fcmp<'ir> {
        pub predicate: FloatPredicate,
        pub lhs: Operand<'ir, Lanes<Float>>,
        #[like(lhs)]
        pub rhs: Operand<'ir>,
        #[like(lhs, Type::mask)]
        pub out: Output<'ir>,
    }

    /// Picks one of two values: whole, or with a vector condition lane by lane.
    #[op(pure, syntax = "$condition `,` $if_true `,` $if_false `:` type($condition) `,` type($if_true)")]
    pub struct Select<'ir> {
        pub condition: Operand<'ir, Lanes<Bool>>,
        pub if_true: Operand<'ir, Machine>,
        #[like(if_true)]
        pub if_false: Operand<'ir>,
        #[like(if_true)]
        pub out: Output<'ir>,
    }

    /// The conversions. A float that does not fit its integer gives an unspecified value, and does not trap.
    #[keywords(joined)]
    pub enum CastOp {
        Trunc,
        ZExt,
        SExt,
        FpTrunc,
        FpExt,
        FpToSi,
        FpToUi,
        SiToFp,
        UiToFp,
        /// The same bits as another type of the same total width; lane 0 is lowest.
        Bitcast,
        /// A pointer as an `i64`.
        PtrToInt,
        /// An `i64` as a pointer.
        IntToPtr,
    }

    /// Converts a value, lane by lane.
    #[op(pure, syntax = "$input `:` type($input) `to` type($out)")]
    pub struct Cast<'ir> {
        #[mnemonic]
        pub kind: CastOp,
        pub input: Operand<'ir, Machine>,
        pub out: Output<'ir, Machine>,
    }

    /// A vector with `input` in every lane.
    #[op(pure, syntax = "$input `:` type($out)")]
    pub struct Splat<'ir> {
        #[like(out, Type::element)]
        pub input: Operand<'ir>,
        pub out: Output<'ir, Row>,
    }

    /// One lane of a vector; an unspecified value if there is no such lane.
    #[op(pure, syntax = "$vector `[` $lane `]` `:` type($vector)")]
    pub struct Extract<'ir> {
        pub vector: Operand<'ir, Row>,
        pub lane: Operand<'ir, IntOf<64>>,
        #[like(vector, Type::element)]
        pub out: Output<'ir>,
    }

    /// A vector with one lane replaced; an unspecified value if there is no such lane.
    #[op(pure, syntax = "$value `,` $vector `[` $lane `]` `:` type($vector)")]
    pub struct Insert<'ir> {
        #[like(vector, Type::element)]
        pub value: Operand<'ir>,
        pub vector: Operand<'ir, Row>,
        pub lane: Operand<'ir, IntOf<64>>,
        #[like(vector)]
        pub out: Output<'ir>,
    }

    /// Picks lanes from `lhs` followed by `rhs`; -1 picks any value.
    #[op(pure, syntax = "$lhs `,` $rhs $lanes `:` type($lhs) `to` type($out)")]
    pub struct Shuffle<'ir> {
        pub lhs: Operand<'ir, Row>,
        #[like(lhs)]
        pub rhs: Operand<'ir>,
        pub lanes: Vec<i64>,
        pub out: Output<'ir, Row>,
    }

    /// The address `offset` bytes past `base`.
    #[op(pure, syntax = "$base `,` $offset")]
    pub struct PtrAdd<'ir> {
        pub base: Operand<'ir, Ptr>,
        pub offset: Operand<'ir, IntOf<64>>,
        #[like(base)]
        pub address: Output<'ir>,
    }

    /// `size` bytes that last until the function returns, or until an earlier `stack_save` is restored.
    #[op(allocates, syntax = "$size `align` $alignment")]
    pub struct Alloca<'ir> {
        pub size: Operand<'ir, IntOf<64>>,
        pub alignment: u64,
        #[implied]
        pub address: Output<'ir, Ptr>,
    }

    /// Marks the state of the stack.
    #[op(syntax = "")]
    pub struct StackSave<'ir> {
        #[implied]
        pub mark: Output<'ir, Ptr>,
    }

    /// Frees what `alloca` has given since `mark` was made.
    #[op(syntax = "$mark")]
    pub struct StackRestore<'ir> {
        pub mark: Operand<'ir, Ptr>,
    }

    /// Reads memory, at any alignment. Lanes are packed with no gaps, and the whole is rounded up to bytes.
    ///
    /// Two accesses whose `scope`s both exist and differ never overlap within one call of their function. One that
    /// is marked `volatile` is not merged with another.
    #[op(reads, syntax = "$address `:` type($value)")]
    pub struct Load<'ir> {
        pub address: Operand<'ir, Ptr>,
        pub scope: Option<u32>,
        pub value: Output<'ir, Machine>,
    }

    /// Writes memory, as `load` reads it.
    #[op(writes, syntax = "$value `,` $address `:` type($value)")]
    pub struct Store<'ir> {
        pub value: Operand<'ir, Machine>,
        pub address: Operand<'ir, Ptr>,
        pub scope: Option<u32>,
    }

    /// Hints that memory will soon be read.
    #[op(syntax = "$address")]
    pub struct Prefetch<'ir> {
        pub address: Operand<'ir, Ptr>,
    }

    /// The memory orders of C11.
    #[keywords]
    pub enum Ordering {
        Relaxed,
        Acquire,
        Release,
        AcqRel,
        SeqCst,
    }

    /// Reads an aligned scalar in one piece. It is never removed or merged, so it also serves for `volatile`.
    #[op(syntax = "$ordering $address `:` type($value)")]
    pub struct AtomicLoad<'ir> {
        pub ordering: Ordering,
        pub address: Operand<'ir, Ptr>,
        pub value: Output<'ir, Machine>,
    }

    /// Writes an aligned scalar in one piece.
    #[op(syntax = "$ordering $value `,` $address `:` type($value)")]
    pub struct AtomicStore<'ir> {
        pub ordering: Ordering,
        pub value: Operand<'ir, Machine>,
        pub address: Operand<'ir, Ptr>,
    }

    /// What an atomic update does.
    #[keywords(joined)]
    pub enum Update {
        Exchange,
        Add,
        Sub,
        And,
        Nand,
        Or,
        Xor,
        SMin,
        SMax,
        UMin,
        UMax,
    }

    /// Updates an integer of 8, 16, 32 or 64 bits in one piece, and gives its old value.
    #[op(syntax = "$update $ordering $address `,` $value `:` type($value)")]
    pub struct AtomicRmw<'ir> {
        pub update: Update,
        pub ordering: Ordering,
        pub address: Operand<'ir, Ptr>,
        pub value: Operand<'ir, Bits>,
        #[like(value)]
        pub old: Output<'ir>,
    }

    /// Stores `desired` if memory holds `expected`, in one piece, and gives the old value.
    #[op(syntax = "$ordering $address `,` $expected `,` $desired `:` type($expected)")]
    pub struct CompareExchange<'ir> {
        pub ordering: Ordering,
        pub address: Operand<'ir, Ptr>,
        pub expected: Operand<'ir, Bits>,
        #[like(expected)]
        pub desired: Operand<'ir>,
        #[like(expected)]
        pub old: Output<'ir>,
    }

    /// Orders the memory accesses around it.
    #[op(syntax = "$ordering")]
    pub struct Fence<'ir> {
        pub ordering: Ordering,
    }

    /// Fills in the target's `va_list` at `list`, in a variadic function.
    #[op(syntax = "$list")]
    pub struct VaStart<'ir> {
        pub list: Operand<'ir, Ptr>,
    }
}
