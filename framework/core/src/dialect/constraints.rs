//! The types that an operand or a result may have.

use std::marker::PhantomData;

use crate::{Context, Type, TypeKind, Value, Values};

/// A family of types. Every type that a dialect declares is one too.
pub trait Constraint {
    /// Whether [`only`](Self::only) gives a type.
    const IS_SINGLE: bool = false;

    /// Whether `ty` is in the family.
    fn allows(ty: Type<'_>) -> bool;

    /// Finishes the sentence "operand 'x' must be ...".
    fn describe() -> String;

    /// The family's only type, if it has just one. Builders and syntax can then leave it out.
    fn only(_context: Context<'_>) -> Option<Type<'_>> {
        None
    }
}

/// Lets `Operand<'ir, C>` be a plain value.
#[doc(hidden)]
pub trait Carries<'ir> {
    type One;
    type Many;
}

impl<'ir, C> Carries<'ir> for C {
    type One = Value<'ir>;
    type Many = Values<'ir>;
}

macro_rules! constraints {
    ($($name:ident: $description:literal, |$ty:pat_param| $test:expr $(, only |$context:ident| $only:expr)?;)*) => {$(
        #[doc = concat!("Allows ", $description, ".")]
        pub struct $name;

        impl Constraint for $name {
            fn allows($ty: Type<'_>) -> bool {
                $test
            }

            fn describe() -> String {
                $description.into()
            }

            $(const IS_SINGLE: bool = true;

            fn only($context: Context<'_>) -> Option<Type<'_>> {
                Some($only)
            })?
        }
    )*};
}

constraints! {
    Any: "any type", |_| true;
    Int: "an integer", |ty| ty.is_int();
    Bool: "i1", |ty| ty.kind() == TypeKind::Int(1), only |context| context.int(1);
    Index: "index", |ty| ty.kind() == TypeKind::Index, only |context| context.index();
    Float: "a float", |ty| ty.is_float();
    Vector: "a vector", |ty| ty.kind() == TypeKind::Vector;
    MemRef: "a memref", |ty| matches!(ty.kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef);
}

/// Allows the signless integer of `BITS` bits.
pub struct IntOf<const BITS: u32>;

impl<const BITS: u32> Constraint for IntOf<BITS> {
    const IS_SINGLE: bool = true;

    fn allows(ty: Type<'_>) -> bool {
        ty == ty.context().int(BITS)
    }

    fn describe() -> String {
        format!("i{BITS}")
    }

    fn only(context: Context<'_>) -> Option<Type<'_>> {
        Some(context.int(BITS))
    }
}

/// Allows what `C` allows, and one-dimensional vectors of it.
pub struct Lanes<C>(PhantomData<C>);

impl<C: Constraint> Constraint for Lanes<C> {
    fn allows(ty: Type<'_>) -> bool {
        C::allows(if ty.lanes().is_some() { ty.element() } else { ty })
    }

    fn describe() -> String {
        format!("{} or a one-dimensional vector of such", C::describe())
    }
}

/// Allows what `A` or `B` allows.
pub struct Either<A, B>(PhantomData<(A, B)>);

impl<A: Constraint, B: Constraint> Constraint for Either<A, B> {
    fn allows(ty: Type<'_>) -> bool {
        A::allows(ty) || B::allows(ty)
    }

    fn describe() -> String {
        format!("{} or {}", A::describe(), B::describe())
    }
}
