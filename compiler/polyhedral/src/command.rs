//! The engine as functions from text to text, for a command line.

use std::str::FromStr;

use crate::{Budget, Error, Result};

/// One job of the engine, with its input and output in isl's notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// Evaluates expressions over sets and relations.
    Calc,
    /// Computes dependences from accesses and a schedule.
    Flow,
    /// Computes a schedule tree from schedule constraints.
    Schedule,
    /// Prints the loops of a schedule tree or map as C.
    Codegen,
}

impl Command {
    /// The whole output for the contents of one input file.
    pub fn run(self, text: &str, budget: &Budget) -> Result<String> {
        match self {
            Command::Calc => crate::calc::run(text, budget),
            Command::Flow => crate::flow::run(text, budget),
            Command::Schedule => crate::scheduler::run(text, budget),
            Command::Codegen => crate::codegen::run(text, budget),
        }
    }
}

impl FromStr for Command {
    type Err = Error;

    fn from_str(name: &str) -> Result<Command> {
        match name {
            "calc" => Ok(Command::Calc),
            "flow" => Ok(Command::Flow),
            "schedule" => Ok(Command::Schedule),
            "codegen" => Ok(Command::Codegen),
            _ => Err(Error::invalid(format!("unknown command `{name}`; expected calc, flow, schedule or codegen"))),
        }
    }
}
