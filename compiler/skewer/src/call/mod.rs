//! Calls of compiled functions, checked against their signatures.

mod dynamic;
pub(crate) mod frame;
mod isolated;
mod memref;

use std::marker::PhantomData;
use std::num::NonZeroU16;

use skewer_runtime::traps::Call;

pub use self::dynamic::{Owner, Value};
use self::frame::Frame;
pub use self::memref::{In, InOut, Owned};
use crate::{Error, Module, Result, Signature, ValueType};

/// The prefix of MLIR's wrappers, which take memrefs by address, and return one through a first argument.
pub(crate) const C_INTERFACE: &str = "_mlir_ciface_";

/// Runs `work` while the compiled code that this thread calls gets teams of `threads`, whatever `OMP_NUM_THREADS` says.
pub fn with_threads<R>(threads: NonZeroU16, work: impl FnOnce() -> R) -> R {
    skewer_runtime::with_team_size(threads.into(), work)
}

/// Traits that cannot be named outside the crate, which keeps their methods private.
mod sealed {
    use super::{Frame, ValueType};

    pub trait Described {
        /// The type, in MLIR's words.
        fn describe() -> String;
        fn matches(ty: &ValueType) -> bool;
    }

    pub trait Pass<P> {
        fn pass(self, ty: &ValueType, frame: &mut Frame) -> Result<(), String>;
    }

    pub trait Receive: Sized {
        /// Whether the function is called through its C interface, with the address of the result.
        const IN_MEMORY: bool = false;
        fn describe_all() -> String;
        fn matches_all(results: &[ValueType]) -> bool;
        /// From the first integer and float result registers, or else from the result's memory.
        fn receive(words: &[u64]) -> Self;
    }

    pub trait Prototype {
        const RESULT_IN_MEMORY: bool;
        fn describe() -> String;
        fn matches(signature: &crate::Signature) -> bool;
    }
}

use sealed::{Described, Pass, Receive};

/// A number that can be passed, returned, or held in a buffer: an integer of 8 to 64 bits, `f32` or `f64`.
pub trait Element: Described + Copy + 'static {}

/// What stands for a parameter in a [`Prototype`]: an [`Element`], `bool`, a raw pointer, [`In`] or [`InOut`].
pub trait Parameter: Described {}

/// What can be passed for the parameter `P`.
pub trait Argument<P>: Pass<P> {}

/// What stands for the results in a [`Prototype`]: `()`, an [`Element`], `bool`, a raw pointer or [`Owned`].
pub trait Returned: Receive {}

/// The type of a compiled function, written as a Rust function pointer of up to 12 parameters.
pub trait Prototype: sealed::Prototype {}

impl<T: Described> Parameter for T {}
impl<P, T: Pass<P>> Argument<P> for T {}
impl<T: Receive> Returned for T {}
impl<T: sealed::Prototype> Prototype for T {}

macro_rules! scalars {
    ($([$($generic:ident)?] $ty:ty: $expected:expr, $push:ident($to_bits:expr), $from_words:expr;)*) => {$(
        impl<$($generic)?> Described for $ty {
            fn describe() -> String {
                $expected.to_string()
            }

            fn matches(ty: &ValueType) -> bool {
                *ty == $expected
            }
        }

        impl<$($generic)?> Pass<$ty> for $ty {
            fn pass(self, _: &ValueType, frame: &mut Frame) -> std::result::Result<(), String> {
                let to_bits: fn(Self) -> u64 = $to_bits;
                frame.$push(to_bits(self));
                Ok(())
            }
        }

        impl<$($generic)?> Receive for $ty {
            fn describe_all() -> String {
                Self::describe()
            }

            fn matches_all(results: &[ValueType]) -> bool {
                matches!(results, [only] if Self::matches(only))
            }

            fn receive(words: &[u64]) -> Self {
                let from_words: fn(&[u64]) -> Self = $from_words;
                from_words(words)
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        scalars!([] $ty: ValueType::Int(<$ty>::BITS), push_integer(|value| value as _), |words| words[0] as _;);
        impl Element for $ty {}
    )*};
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize);
scalars! {
    [] bool: ValueType::Int(1), push_integer(u64::from), |words| words[0] & 1 == 1;
    [] f32: ValueType::F32, push_float(|value| value.to_bits().into()), |words| f32::from_bits(words[1] as u32);
    [] f64: ValueType::F64, push_float(f64::to_bits), |words| f64::from_bits(words[1]);
    [T] *const T: ValueType::Pointer, push_integer(|value| value as u64), |words| words[0] as _;
    [T] *mut T: ValueType::Pointer, push_integer(|value| value as u64), |words| words[0] as _;
}
impl Element for f32 {}
impl Element for f64 {}

impl Receive for () {
    fn describe_all() -> String {
        String::new()
    }

    fn matches_all(results: &[ValueType]) -> bool {
        results.is_empty()
    }

    fn receive(_: &[u64]) {}
}

/// A function of a [`Module`], whose type is known to be `P`.
pub struct Function<'module, P> {
    module: &'module Module,
    address: usize,
    signature: &'module Signature,
    prototype: PhantomData<fn() -> P>,
}

impl<P> Clone for Function<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Function<'_, P> {}

impl<P> std::fmt::Debug for Function<'_, P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Function({})", self.signature)
    }
}

impl Module {
    /// A public function, if it has the type `P`, such as `fn(f64, In<f64>, InOut<f64>) -> i32`.
    pub fn function<P: Prototype>(&self, name: &str) -> Result<Function<'_, P>> {
        let signature = self.signature(name)?;
        if !P::matches(signature) {
            return Err(Error::Signature {
                name: name.into(),
                actual: signature.to_string(),
                requested: P::describe(),
            });
        }
        let symbol = if P::RESULT_IN_MEMORY { format!("{C_INTERFACE}{name}") } else { name.into() };
        let address = self.image().export(&symbol).ok_or(Error::NoFunction(symbol))?;
        Ok(Function { module: self, address, signature, prototype: PhantomData })
    }
}

impl<P> Function<'_, P> {
    fn pass<Q>(&self, frame: &mut Frame, argument: impl Argument<Q>, index: &mut usize) -> Result<()> {
        let ty = &self.signature.parameters[*index];
        let refuse = |problem: String| Error::Argument { index: *index, expected: ty.to_string(), problem };
        argument.pass(ty, frame).map_err(refuse)?;
        *index += 1;
        Ok(())
    }

    /// # Safety
    /// As for `call`.
    unsafe fn invoke<R: Returned>(&self, fill: impl FnOnce(&mut Frame, &mut usize) -> Result<()>) -> Result<R> {
        let mut frame = Frame::new(R::IN_MEMORY);
        let mut memory = Vec::new();
        if let (true, [ValueType::MemRef(result)]) = (R::IN_MEMORY, &self.signature.results[..]) {
            memory = vec![0; memref::descriptor_words(result.sizes.len())];
            frame.push_integer(memory.as_mut_ptr() as u64);
        }
        fill(&mut frame, &mut 0)?;
        // SAFETY: the arguments agree with the signature, and the caller promises the rest.
        let registers = unsafe {
            self.module.image().start();
            frame.call(self.address, &Call::default())?
        };
        Ok(R::receive(if R::IN_MEMORY { &memory } else { &registers }))
    }
}

/// Implements the prototype of so many parameters, and each shorter one.
macro_rules! prototypes {
    () => {
        prototypes!(@one);
    };
    ($first:ident $First:ident $($argument:ident $P:ident)*) => {
        prototypes!(@one $first $First $($argument $P)*);
        prototypes!($($argument $P)*);
    };
    (@one $($argument:ident $P:ident)*) => {
        impl<R: Returned, $($P: Parameter),*> sealed::Prototype for fn($($P),*) -> R {
            const RESULT_IN_MEMORY: bool = R::IN_MEMORY;

            fn describe() -> String {
                let parameters: &[String] = &[$($P::describe()),*];
                format!("({}) -> ({})", parameters.join(", "), R::describe_all())
            }

            fn matches(signature: &Signature) -> bool {
                let tests: &[fn(&ValueType) -> bool] = &[$($P::matches),*];
                tests.len() == signature.parameters.len()
                    && tests.iter().zip(&signature.parameters).all(|(matches, ty)| matches(ty))
                    && R::matches_all(&signature.results)
            }
        }

        impl<R: Returned, $($P: Parameter),*> Function<'_, fn($($P),*) -> R> {
            /// Calls the function, unless a buffer contradicts the sizes or the layout in its type. A trap is an error.
            ///
            /// # Safety
            /// Compiled code is not checked. It must stay within its buffers, write to no [`In`], keep no address
            /// after it returns, and race with no other call. So must the module's constructors and destructors.
            #[allow(clippy::too_many_arguments, reason = "one for each of the function's")]
            pub unsafe fn call(&self, $($argument: impl Argument<$P>),*) -> Result<R> {
                let fill = |_frame: &mut Frame, _index: &mut usize| {
                    $(self.pass(_frame, $argument, _index)?;)*
                    Ok(())
                };
                // SAFETY: the caller's promise.
                unsafe { self.invoke(fill) }
            }
        }
    };
}

prototypes!(a A b B c C d D e E f F g G h H i I j J k K l L);
