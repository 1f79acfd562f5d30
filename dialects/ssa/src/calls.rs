//! What a call must have in common with its callee.

use skewer_framework::{Op, Symbols, Type, VerifySymbols};

use crate::Call;

impl<'ir> VerifySymbols<'ir> for Call<'ir> {
    /// As in C, a call need not agree with the `ssa` symbol that it names. Upstream's passes rely on the counts of a call
    /// to any other function.
    fn verify_symbols(&self, symbols: &Symbols<'ir>) -> Result<(), String> {
        let callee = symbols.get(self.callee.0).filter(|callee| callee.dialect() != "ssa");
        match callee.and_then(Op::callable_type).and_then(Type::as_function) {
            Some((inputs, results)) if (inputs.len(), results.len()) != (self.arguments.len(), self.results.len()) => {
                Err(format!("needs {} arguments and {} results for '@{}'", inputs.len(), results.len(), self.callee.0))
            }
            _ => Ok(()),
        }
    }
}
