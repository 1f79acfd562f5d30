//! Finds and declares functions and globals.

use super::{Attr, Op, Type};
use crate::ffi::{Role, mlir};
use crate::{Builder, Position, unverified};

impl<'ir> Op<'ir> {
    /// The nearest op within reach that holds symbols: this one, or one around it.
    fn symbol_table(self) -> Option<Op<'ir>> {
        std::iter::once(self).chain(self.ancestors()).find(|op| op.plays(Role::SymbolTable))
    }

    /// The function or global that `@name` means here. It takes a step for each symbol of the module.
    ///
    /// The module must be within reach. It is in a lowering, and in a pass that runs on the module with the patterns
    /// which that applies. It is not under stock `canonicalize`; and a verifier has [`VerifySymbols`](crate::VerifySymbols).
    pub fn lookup_symbol(self, name: &str) -> Option<Op<'ir>> {
        let body = self.symbol_table()?.regions().next()?.entry()?;
        body.ops().find(|op| op.attr("sym_name").and_then(Attr::as_str) == Some(name))
    }

    /// For a function of any dialect, the type of a call to it.
    pub fn callable_type(self) -> Option<Type<'ir>> {
        if !self.plays(Role::Callable) {
            return None;
        }
        if unverified::is_changing() {
            assert!(mlir!(skewerVerifyOp(self.raw, false)), "'{}' is malformed", self.name());
        }
        Type::maybe(mlir!(skewerCallableType(self.raw)))
    }
}

impl<'ir> Builder<'ir> {
    /// The op that `@name` means at the builder's position. If there is none, `build` makes it, at the module's start.
    ///
    /// Panics unless the module is [within reach](Op::lookup_symbol).
    #[track_caller]
    pub fn declare(&mut self, name: &str, build: impl FnOnce(&mut Self) -> Op<'ir>) -> Op<'ir> {
        let Some(table) = self.position().block().parent().and_then(Op::symbol_table) else {
            panic!("'@{name}' cannot be declared here: only a lowering, or a pass on the module, can reach its symbols")
        };
        table.lookup_symbol(name).unwrap_or_else(|| self.at(Position::start(table.region(0).block()), build))
    }
}
