//! What the checker reports.

use std::fmt::{self, Display, Formatter};

use crate::{Budget, Int, Map, Result, Tuple};

/// A dependence that a tree breaks, with a pair of instances that shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Violation {
    /// What is wrong.
    pub kind: ViolationKind,
    /// The node at fault, as for [`crate::Node::at`] on the root.
    pub path: Vec<usize>,
    /// The member at fault, if the node is a band.
    pub member: Option<usize>,
    /// All the dependences between the two statements.
    pub dependence: Map,
    /// The example's values of the parameters of `dependence`.
    pub parameters: Vec<Int>,
    /// The instance that must run first.
    pub source: Vec<Int>,
    /// The instance that depends on it.
    pub sink: Vec<Int>,
}

/// The ways in which a tree can be wrong about a dependence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViolationKind {
    /// The sink runs before the source, or may do so.
    Order,
    /// A band is marked permutable, but the dependence runs backward in one of its members.
    Permutable,
    /// A member is marked coincident, but carries the dependence.
    Coincident,
}

impl Violation {
    /// A violation shown by one pair of `culprits`, if there is any.
    pub(super) fn from_example(
        kind: ViolationKind,
        path: &[usize],
        member: Option<usize>,
        dependence: &Map,
        culprits: &Map,
        budget: &Budget,
    ) -> Result<Option<Violation>> {
        let Some(point) = culprits.sample(budget)? else { return Ok(None) };
        let space = dependence.space();
        let (parameters, pair) = point.split_at(space.n_params());
        Ok(Some(Violation {
            kind,
            path: path.to_vec(),
            member,
            dependence: dependence.clone(),
            parameters: parameters.to_vec(),
            source: pair[..space.n_in()].to_vec(),
            sink: pair[space.n_in()..][..space.n_out()].to_vec(),
        }))
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let space = self.dependence.space();
        let instance = |tuple: &Option<Tuple>, values: &[Int]| {
            let values: Vec<String> = values.iter().map(Int::to_string).collect();
            format!("{}[{}]", tuple.as_ref().and_then(Tuple::name).unwrap_or(""), values.join(", "))
        };
        let (source, sink) = (instance(&space.domain, &self.source), instance(&space.range, &self.sink));
        let member = self.member.unwrap_or(0);
        match self.kind {
            ViolationKind::Order => write!(f, "{source} must run before {sink}, and would not"),
            ViolationKind::Permutable => {
                write!(f, "the band is not permutable: member {member} runs backward from {source} to {sink}")
            }
            ViolationKind::Coincident => write!(f, "member {member} is not parallel: {sink} depends on {source}"),
        }?;
        for (index, (name, value)) in space.params.iter().zip(&self.parameters).enumerate() {
            write!(f, "{} {name} = {value}", if index == 0 { ", with" } else { "," })?;
        }
        write!(f, "; the dependence is {}", self.dependence)
    }
}
