//! How a function or a call passes its values, beyond what their types say.

use skewer_framework::{Attr, Builder, Context, Op};

use crate::marking::{read, read_word, word, write};

/// A calling convention other than C's, as LLVM defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// `coldcc`.
    Cold,
    /// `preserve_mostcc`.
    PreserveMost,
    /// `preserve_allcc`.
    PreserveAll,
    /// `win64cc`, which C calls `ms_abi`.
    Win64,
    /// `x86_regcallcc`.
    RegCall,
}

const CONVENTIONS: [(&str, Convention); 5] = [
    ("cold", Convention::Cold),
    ("preserve_most", Convention::PreserveMost),
    ("preserve_all", Convention::PreserveAll),
    ("win64", Convention::Win64),
    ("regcall", Convention::RegCall),
];

impl Convention {
    /// The word that the IR has for it.
    pub fn keyword(self) -> &'static str {
        word(&CONVENTIONS, Some(self)).expect("each convention is listed")
    }
}

/// Memory that is passed by value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackCopy {
    /// How many bytes are copied.
    pub size: u64,
    /// The alignment of the copy, a power of two.
    pub alignment: u64,
}

/// What `arg_attrs` or `res_attrs` say of one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marks {
    /// A narrow integer is widened with its sign.
    pub signext: bool,
    /// It is widened with zeros, as it is with neither mark.
    pub zeroext: bool,
    /// Only this pointer reaches its memory.
    pub noalias: bool,
    /// It points to where the function leaves its result.
    pub sret: bool,
    /// LLVM's `inreg`.
    pub inreg: bool,
    /// It is the static chain of a nested function.
    pub nest: bool,
    /// What it points to is copied among the arguments on the stack.
    pub byval: Option<StackCopy>,
}

impl Marks {
    fn flags(&mut self) -> [(&'static str, &mut bool); 6] {
        [
            ("signext", &mut self.signext),
            ("zeroext", &mut self.zeroext),
            ("noalias", &mut self.noalias),
            ("sret", &mut self.sret),
            ("inreg", &mut self.inreg),
            ("nest", &mut self.nest),
        ]
    }

    fn read(dictionary: Attr<'_>) -> Option<Self> {
        let entries = dictionary.as_dictionary()?;
        let find = |mark: &str| {
            let entry = entries.iter().find(|(name, _)| name.strip_prefix("llvm.").unwrap_or(name) == mark);
            entry.map(|&(_, value)| value)
        };
        let mut marks = Self::default();
        for (name, flag) in marks.flags() {
            *flag = find(name).is_some();
        }
        if let Some(size) = find("byval") {
            let alignment = find("align")?.as_unsigned().filter(|bytes| bytes.is_power_of_two())?;
            marks.byval = Some(StackCopy { size: size.as_unsigned()?, alignment });
        }
        Some(marks)
    }

    fn to_attr(mut self, context: Context<'_>) -> Attr<'_> {
        let mut entries = Vec::new();
        if let Some(StackCopy { size, alignment }) = self.byval {
            let number = |bytes: u64| context.int(64).int_attr(bytes as i64);
            entries.extend([("byval", number(size)), ("align", number(alignment))]);
        }
        let set = self.flags().into_iter().filter(|(_, flag)| **flag);
        entries.extend(set.map(|(name, _)| (name, context.unit_attr())));
        context.dictionary_attr(&entries)
    }
}

/// What the attributes of a function or a call say of how it is called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abi {
    /// `None` for C's.
    pub convention: Option<Convention>,
    /// The marks of the first arguments. The rest have none.
    pub arguments: Vec<Marks>,
    /// The marks of the first results.
    pub results: Vec<Marks>,
    /// Whether it may return again later, as `setjmp` does.
    pub returns_twice: bool,
    /// Whether it is known that no exception or `longjmp` leaves it.
    pub always_returns: bool,
    /// Whether the call must use no stack.
    pub must_tail: bool,
    /// The widest vector register in which its source passes a value, if that is known.
    pub vector_bits: Option<u32>,
}

impl Abi {
    /// That of `op`, which has been verified.
    pub fn of(op: Op<'_>) -> Self {
        Self::read(op).unwrap_or_default()
    }

    /// That of `call`, whose callee has this one.
    pub fn at_call(&self, call: Op<'_>) -> Self {
        let own = Self::of(call);
        let either = |own: Vec<Marks>, declared: &[Marks]| if own.is_empty() { declared.to_vec() } else { own };
        Self {
            convention: own.convention.or(self.convention),
            arguments: either(own.arguments, &self.arguments),
            results: either(own.results, &self.results),
            returns_twice: own.returns_twice || self.returns_twice,
            must_tail: own.must_tail,
            ..*self
        }
    }

    /// The marks of the argument at `index`.
    pub fn argument(&self, index: usize) -> Marks {
        self.arguments.get(index).copied().unwrap_or_default()
    }

    /// The marks of the result at `index`.
    pub fn result(&self, index: usize) -> Marks {
        self.results.get(index).copied().unwrap_or_default()
    }

    pub(crate) fn read(op: Op<'_>) -> Result<Self, String> {
        let marks = |list: &str| {
            let dictionaries = read::<Option<Vec<Attr<'_>>>>(op, list)?.unwrap_or_default();
            let malformed = |marks| format!("cannot have {marks} in '{list}'");
            dictionaries
                .into_iter()
                .map(|marks| Marks::read(marks).ok_or_else(|| malformed(marks)))
                .collect::<Result<_, _>>()
        };
        Ok(Self {
            convention: read_word(op, "convention", &CONVENTIONS)?,
            arguments: marks("arg_attrs")?,
            results: marks("res_attrs")?,
            returns_twice: read(op, "returns_twice")?,
            always_returns: read(op, "always_returns")?,
            must_tail: read(op, "must_tail")?,
            vector_bits: read(op, "vector_bits")?,
        })
    }

    /// Adds these attributes to `op`. A function needs marks for all of its arguments, or for none.
    pub fn write<'ir>(&self, builder: &mut Builder<'ir>, op: Op<'ir>) {
        for (list, marks) in [("arg_attrs", &self.arguments), ("res_attrs", &self.results)] {
            if marks.iter().any(|&marks| marks != Marks::default()) {
                write(builder, op, list, marks.iter().map(|marks| marks.to_attr(op.context())).collect::<Vec<_>>());
            }
        }
        write(builder, op, "convention", self.convention.map(Convention::keyword));
        write(builder, op, "returns_twice", self.returns_twice);
        write(builder, op, "always_returns", self.always_returns);
        write(builder, op, "must_tail", self.must_tail);
        write(builder, op, "vector_bits", self.vector_bits);
    }
}

/// The attributes of LLVM that a function or a module asks for, each with its value, if it has one.
pub fn llvm_attributes(op: Op<'_>) -> Vec<(&str, Attr<'_>)> {
    op.attr("llvm_attributes").or_else(|| op.attr("ssa.llvm_flags")).and_then(Attr::as_dictionary).unwrap_or_default()
}
