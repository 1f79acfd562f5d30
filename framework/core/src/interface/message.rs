//! The values that a method of an interface can take and give.

use std::ffi::c_void;

use smallvec::{Array, SmallVec};

use crate::{AffineMap, Attr, Block, Context, Location, Op, Region, Type, Value, ffi};

/// A number or a handle, with a tag that says which. Tags are part of the interface between plugins.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Word {
    tag: u64,
    bits: u64,
}

const ADDRESS: u64 = 0;
const INTEGER: u64 = 1;
const FLOAT: u64 = 2;

/// The arguments of a call, or its result.
pub struct Message<'ir> {
    pub(super) words: Vec<Word>,
    next: usize,
    context: Context<'ir>,
}

impl<'ir> Message<'ir> {
    /// The message starts with its context.
    pub(super) fn new(context: Context<'ir>) -> Self {
        let mut message = Self { words: Vec::with_capacity(32), next: 1, context };
        message.write_address(context.raw.ptr);
        message
    }

    /// The handles in `words` must be those of the scope `'ir`.
    pub(super) fn received(words: Vec<Word>) -> Option<Self> {
        let context = Context::maybe(ffi::MlirContext { ptr: words.first()?.bits as *mut c_void })?;
        Some(Self { words, next: 1, context })
    }

    pub(super) fn context(&self) -> Context<'ir> {
        self.context
    }

    pub(super) fn is_read(&self) -> bool {
        self.next == self.words.len()
    }

    /// Adds what `other` holds.
    pub(super) fn append(&mut self, other: &Self) {
        self.words.extend(&other.words[1..]);
    }

    fn push(&mut self, tag: u64, bits: u64) {
        self.words.push(Word { tag, bits });
    }

    fn pop(&mut self, tag: u64) -> Option<u64> {
        let word = self.words.get(self.next).filter(|word| word.tag == tag)?;
        self.next += 1;
        Some(word.bits)
    }

    pub(crate) fn write_address(&mut self, address: *const c_void) {
        self.push(ADDRESS, address as u64);
    }

    pub(crate) fn read_address(&mut self) -> Option<*mut c_void> {
        self.pop(ADDRESS).map(|bits| bits as *mut c_void)
    }
}

/// A value that can pass from one plugin to another. `#[derive(Portable)]` makes one of a struct or an enum.
pub trait Portable<'ir>: Sized {
    /// Adds the value to `message`.
    fn write(&self, message: &mut Message<'ir>);

    /// Takes a value from `message`; `None` if something else comes next.
    fn read(message: &mut Message<'ir>) -> Option<Self>;
}

macro_rules! portable {
    ($($ty:ty: $tag:expr, |$value:ident| $write:expr, |$bits:ident| $read:expr;)*) => {$(
        impl<'ir> Portable<'ir> for $ty {
            fn write(&self, message: &mut Message<'ir>) {
                let $value = *self;
                message.push($tag, $write);
            }

            fn read(message: &mut Message<'ir>) -> Option<Self> {
                let $bits = message.pop($tag)?;
                $read
            }
        }
    )*};
    ($($handle:ident($raw:ident) = $tag:literal),*) => {
        portable! { $($handle<'ir>: $tag, |it| it.raw.ptr as u64, |bits| Self::maybe(ffi::$raw { ptr: bits as _ });)* }
    };
}

portable! {
    Op(MlirOperation) = 3, Value(MlirValue) = 4, Block(MlirBlock) = 5, Region(MlirRegion) = 6, Type(MlirType) = 7,
    Attr(MlirAttribute) = 8, Location(MlirLocation) = 9, AffineMap(MlirAffineMap) = 10, Context(MlirContext) = 11
}

portable! {
    bool: INTEGER, |it| it.into(), |bits| (bits <= 1).then_some(bits == 1);
    u8: INTEGER, |it| it.into(), |bits| bits.try_into().ok();
    u32: INTEGER, |it| it.into(), |bits| bits.try_into().ok();
    u64: INTEGER, |it| it, |bits| Some(bits);
    usize: INTEGER, |it| it as u64, |bits| bits.try_into().ok();
    i32: INTEGER, |it| i64::from(it) as u64, |bits| (bits as i64).try_into().ok();
    i64: INTEGER, |it| it as u64, |bits| Some(bits as i64);
    f64: FLOAT, |it| it.to_bits(), |bits| Some(f64::from_bits(bits));
}

impl<'ir> Portable<'ir> for &'ir str {
    fn write(&self, message: &mut Message<'ir>) {
        message.context.string_attr(self).write(message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        Attr::read(message)?.as_str()
    }
}

impl<'ir> Portable<'ir> for String {
    fn write(&self, message: &mut Message<'ir>) {
        write_list(self.as_bytes(), message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        Self::from_utf8(Vec::read(message)?).ok()
    }
}

fn write_list<'ir>(items: &[impl Portable<'ir>], message: &mut Message<'ir>) {
    items.len().write(message);
    items.iter().for_each(|item| item.write(message));
}

impl<'ir, T: Portable<'ir>> Portable<'ir> for Vec<T> {
    fn write(&self, message: &mut Message<'ir>) {
        write_list(self, message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        (0..usize::read(message)?).map(|_| T::read(message)).collect()
    }
}

impl<'ir, A: Array<Item: Portable<'ir>>> Portable<'ir> for SmallVec<A> {
    fn write(&self, message: &mut Message<'ir>) {
        write_list(self, message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        Vec::read(message).map(Self::from_vec)
    }
}

impl<'ir, T: Portable<'ir>> Portable<'ir> for Option<T> {
    fn write(&self, message: &mut Message<'ir>) {
        write_list(self.as_slice(), message);
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        if bool::read(message)? { T::read(message).map(Some) } else { Some(None) }
    }
}

impl<'ir, T: Portable<'ir>, E: Portable<'ir>> Portable<'ir> for Result<T, E> {
    fn write(&self, message: &mut Message<'ir>) {
        self.is_ok().write(message);
        match self {
            Ok(value) => value.write(message),
            Err(error) => error.write(message),
        }
    }

    fn read(message: &mut Message<'ir>) -> Option<Self> {
        if bool::read(message)? { T::read(message).map(Ok) } else { E::read(message).map(Err) }
    }
}

impl<'ir> Portable<'ir> for () {
    fn write(&self, _: &mut Message<'ir>) {}

    fn read(_: &mut Message<'ir>) -> Option<Self> {
        Some(())
    }
}

impl<'ir> Portable<'ir> for crate::Failed {
    fn write(&self, _: &mut Message<'ir>) {}

    fn read(_: &mut Message<'ir>) -> Option<Self> {
        Some(Self::REPORTED)
    }
}

macro_rules! tuples {
    ($(($($ty:ident.$place:tt),*)),*) => {$(
        impl<'ir, $($ty: Portable<'ir>),*> Portable<'ir> for ($($ty,)*) {
            fn write(&self, message: &mut Message<'ir>) {
                $(self.$place.write(message);)*
            }

            fn read(message: &mut Message<'ir>) -> Option<Self> {
                Some(($($ty::read(message)?,)*))
            }
        }
    )*};
}

tuples!((A.0, B.1), (A.0, B.1, C.2), (A.0, B.1, C.2, D.3));
