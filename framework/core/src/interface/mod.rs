//! Interfaces that an author declares as traits, and that any plugin can implement or ask for.
//!
//! ```
//! use skewer_framework::{Op, Registry, implementation, interface};
//!
//! /// Ops that know how long they take.
//! #[interface]
//! pub trait Cost {
//!     fn cycles(&self, lanes: u32) -> u32;
//! }
//!
//! #[skewer_framework::views(name = "arith")]
//! mod arith {
//!     #[op]
//!     pub struct Divf<'ir> { pub lhs: Operand<'ir>, pub rhs: Operand<'ir>, pub out: Output<'ir> }
//! }
//!
//! impl Cost for arith::Divf<'_> {
//!     fn cycles(&self, lanes: u32) -> u32 { 10 + lanes }
//! }
//!
//! fn register(registry: &mut Registry) {
//!     registry.implement(implementation!(Cost for arith::Divf));
//! }
//!
//! fn cycles(op: Op<'_>) -> u32 {
//!     op.interface::<dyn Cost>().map_or(1, |op| op.cycles(4))
//! }
//! # fn main() {}
//! ```
//!
//! Two plugins may come from different compilers, so no Rust value passes between them. A call is a [`Message`] that
//! names the method, and whose words each say what they are.

mod call;
mod message;

pub use call::{Call, Implementation, Implementor, Subject};
pub(crate) use message::Word;
pub use message::{Message, Portable};
pub use skewer_macros::Portable;

use crate::ffi::{self, mlir};
use crate::{Context, Op, Type};

/// What [`interface`](macro@crate::interface) implements for `dyn Trait`.
pub trait Interface<'ir> {
    /// The name by which plugins know it.
    const NAME: &'static str;

    /// Runs the method that `call` asks for; `None` if there is none with such a name and such parameters.
    #[doc(hidden)]
    fn serve(&self, call: &mut Call<'_, 'ir>) -> Option<()>;
}

/// A Rust view of some types, for which an interface can be implemented. Each `#[type_def]` is one.
pub trait TypeView<'ir>: Sized {
    /// The name of the types that are one of these, such as `builtin.integer`; empty if any type may be.
    const NAME: &'static str = "";

    /// The view of `ty`, if it is one of these.
    fn view(ty: Type<'ir>) -> Option<Self>;
}

impl<'ir> Op<'ir> {
    /// The op as an `I`, such as `dyn InferShape`, if any plugin has implemented that for it.
    pub fn interface<I: Interface<'ir> + ?Sized>(self) -> Option<Implementor<'ir, I>> {
        Implementor::find(self.context(), Subject::Op, self.name(), (Some(self), None))
    }
}

impl<'ir> Type<'ir> {
    /// The type as an `I`, if any plugin has implemented that for it.
    pub fn interface<I: Interface<'ir> + ?Sized>(self) -> Option<Implementor<'ir, I>> {
        let name = std::str::from_utf8(ffi::borrow(mlir!(skewerTypeName(self.raw)))).ok()?;
        Implementor::find(self.context(), Subject::Type, name, (None, Some(self)))
    }
}

impl<'ir> Context<'ir> {
    /// The named dialect as an `I`, if any plugin has implemented that for it.
    pub fn dialect_interface<I: Interface<'ir> + ?Sized>(self, dialect: &str) -> Option<Implementor<'ir, I>> {
        Implementor::find(self, Subject::Dialect, dialect, (None, None))
    }
}

/// Describes an implementation of an interface, for [`Registry::implement`](crate::Registry::implement).
///
/// | Form | For |
/// |---|---|
/// | `Trait for View` | the ops of a typed view, yours or upstream's |
/// | `Trait for type View` | the types of a [`TypeView`] |
/// | `Trait for dialect "name" as value` | a dialect, for which `value` answers |
#[macro_export]
macro_rules! implementation {
    ($($interface:ident)::+ for dialect $name:literal as $value:expr) => {
        $crate::implementation!(@ $($interface)::+, Dialect, &[$name], |call| Some($value))
    };
    ($($interface:ident)::+ for type $view:ty) => {
        $crate::implementation!(@ $($interface)::+, Type, &[<$view as $crate::interface::TypeView>::NAME], |call| {
            <$view as $crate::interface::TypeView>::view(call.ty?)
        })
    };
    ($($interface:ident)::+ for $view:ty) => {
        $crate::implementation!(@ $($interface)::+, Op, <$view as $crate::TypedOp>::NAMES, |call| call.op?.cast::<$view>())
    };
    (@ $interface:path, $subject:ident, $names:expr, |$call:ident| $view:expr) => {{
        static IMPLEMENTATION: $crate::interface::Implementation = $crate::interface::Implementation {
            interface: <dyn $interface as $crate::interface::Interface>::NAME,
            subject: $crate::interface::Subject::$subject,
            names: $names,
            serve: |$call| {
                let view = $view?;
                if $call.method.is_empty() {
                    return Some(());
                }
                <dyn $interface as $crate::interface::Interface>::serve(&view, $call)
            },
        };
        &IMPLEMENTATION
    }};
}
