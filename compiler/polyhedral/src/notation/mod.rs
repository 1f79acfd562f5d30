//! isl's notation, read and written.

mod arithmetic;
mod lexer;
mod meaning;
mod parser;
mod printer;
mod syntax;

pub(crate) use lexer::{Lexer, Token};
pub use parser::Parser;
