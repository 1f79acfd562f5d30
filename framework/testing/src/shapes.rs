//! Ops of every shape, with every kind of syntax.

/// Ops of every shape.
#[skewer_framework::dialect]
pub mod t {
    /// A type with parameters.
    #[type_def]
    pub struct Boxed<'ir> {
        pub element: Type<'ir>,
        pub count: u32,
    }

    impl Verify for Boxed<'_> {
        fn verify(&self) -> Result<(), String> {
            if self.count == 0 { Err("needs a count above 0".into()) } else { Ok(()) }
        }
    }

    /// An attribute with parameters.
    #[attr_def]
    pub struct Span {
        pub low: i64,
        pub high: i64,
    }

    /// A keyword that is stored as a number.
    #[keywords(numbered)]
    pub enum Side {
        Left = 3,
        Right = 7,
    }

    /// Every notation of attributes.
    #[op(syntax = "$side $count $ratio $text $list $ty `[` $span `]` `[` $any `]` $symbol $loud")]
    pub struct Notations<'ir> {
        pub side: Side,
        pub count: u32,
        pub ratio: f64,
        pub text: &'ir str,
        pub list: Vec<i64>,
        pub ty: Type<'ir>,
        pub span: Span,
        pub any: Attr<'ir>,
        pub symbol: Symbol<'ir>,
        pub loud: bool,
    }

    /// Optional parts.
    #[op(syntax = "($first^)? (`step` $step^)? (`exact` $exact^)? (`with` $rest^ `:` type($rest))? $label")]
    pub struct Optional<'ir> {
        pub first: Option<Operand<'ir, Index>>,
        pub step: Option<i64>,
        pub exact: bool,
        pub rest: Operands<'ir>,
        pub label: Option<&'ir str>,
    }

    /// An operand that the syntax can say only beside another.
    #[op(syntax = "($main^ `and` $extra)?")]
    pub struct Dependent<'ir> {
        pub main: Option<Operand<'ir, Index>>,
        pub extra: Option<Operand<'ir, Index>>,
    }

    /// Regions, written in another order than they are declared.
    #[op(recursive_effects, syntax = "(`->` type($results)^)? $then (`else` $otherwise^)? (`cases` $cases^)?")]
    pub struct Regions<'ir> {
        pub results: Outputs<'ir>,
        pub otherwise: Region<'ir>,
        pub then: Region<'ir>,
        pub cases: Vec<Region<'ir>>,
    }

    /// A region with no terminator, which sees nothing outside.
    #[op(isolated, no_terminator)]
    pub struct Island<'ir> {
        pub body: Region<'ir>,
    }

    /// Every kind of field, in the default syntax.
    #[op]
    pub struct Plain<'ir> {
        pub one: Operand<'ir>,
        #[like(one)]
        pub twin: Operand<'ir>,
        pub maybe: Option<Operand<'ir, Float>>,
        pub many: Operands<'ir, Int>,
        pub size: u32,
        pub out: Output<'ir>,
        pub more: Outputs<'ir>,
        pub first: Region<'ir>,
        pub second: Region<'ir>,
    }

    /// Ends a region.
    #[op(returns)]
    pub struct Yield<'ir> {
        pub values: Operands<'ir>,
    }

    /// Goes to any of its blocks.
    #[op(branch)]
    pub struct Fork<'ir> {
        pub bare: Block<'ir>,
        pub others: Vec<Successor<'ir>>,
    }

    /// Goes to a block.
    #[op(branch, syntax = "$to")]
    pub struct Jump<'ir> {
        pub to: Successor<'ir>,
    }

    /// A function.
    #[op(function, syntax = "symbol($sym_name) signature($function_type, $body)")]
    pub struct Func<'ir> {
        pub sym_name: &'ir str,
        pub function_type: Type<'ir>,
        pub opaque: bool,
        pub body: Region<'ir>,
    }

    impl Inline for Func<'_> {
        fn may_inline(&self) -> bool {
            !self.opaque
        }
    }

    /// Calls a function.
    #[op(call, syntax = "$callee `(` $arguments `)` `:` functional_type($arguments, $results)")]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub results: Outputs<'ir>,
    }

    /// Ends a function without returning.
    #[op(terminator)]
    pub struct Halt<'ir> {}

    /// Reads memory.
    #[op(reads)]
    pub struct Read<'ir> {
        pub out: Output<'ir>,
    }

    /// Writes memory.
    #[op(writes)]
    pub struct Write<'ir> {
        pub value: Operand<'ir>,
    }

    /// The sum of two numbers.
    #[op(pure, commutative, same_type)]
    pub struct Add<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub sum: Output<'ir>,
    }

    impl<'ir> Fold<'ir> for Add<'ir> {
        fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
            match known.int(self.rhs) {
                Some(rhs) if rhs.unsigned() == 0 => Some(self.lhs.into()),
                Some(rhs) => Some((known.int(self.lhs)? + rhs).into()),
                None => Some((known.float(self.lhs)? + known.float(self.rhs)?).into()),
            }
        }
    }
}
