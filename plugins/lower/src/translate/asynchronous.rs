//! The `async` dialect. Each task runs as soon as it is made, when all that it waits for is already done.

use skewer_framework::Op;

use super::{Translator, unsupported};
use crate::Result;

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn asynchronous(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        match mnemonic {
            "execute" => self.define_all(op, &self.inline(op.region(0).block(), &self.all(op.operands()))?),
            "await" | "await_all" => self.define_all(op, &self.all(op.operands())),
            "create_group" => self.define_all(op, &[]),
            "add_to_group" if !op.result(0).is_used() => Ok(()),
            "runtime.num_worker_threads" => self.define(op, self.index(1)),
            "call" => self.call_named(op),
            "return" => self.give_back(op),
            _ => Err(unsupported(op)),
        }
    }
}
