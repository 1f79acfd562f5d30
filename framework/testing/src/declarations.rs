//! The interfaces that this plugin implements and its partner asks for. Each compiles this file by itself.

use skewer_framework::interface;
use skewer_framework::interface::Portable;
use skewer_framework::prelude::*;

#[derive(Portable)]
pub enum Price<'ir> {
    Free,
    Cycles(u32),
    Depends { on: Vec<Type<'ir>>, why: String },
}

#[interface(name = "testing.priced")]
pub trait Priced<'ir> {
    fn price(&self, target: &str, lanes: &[u32]) -> Price<'ir>;

    fn is_cheap(&self) -> bool {
        matches!(self.price("any", &[1]), Price::Free)
    }
}

#[interface(name = "testing.expand")]
pub trait Expand<'ir> {
    /// Replaces the op, and gives what stands for it.
    fn expand(&self, builder: &mut Builder<'ir>, times: u32) -> Value<'ir>;
}
