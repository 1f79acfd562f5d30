//! Dataflow problems and their answers in isl's YAML form.

use super::{Accesses, Flow, Target};
use crate::{Budget, Error, Result, ScheduleTree, UnionMap, yaml};

#[derive(Clone, Debug)]
enum Schedule {
    Tree(ScheduleTree),
    Map(UnionMap),
}

/// Accesses and a schedule, as read from a file.
#[derive(Clone, Debug)]
pub struct Problem {
    accesses: Accesses,
    schedule: Schedule,
    /// A blank error at the schedule, the only part that solving can find fault with.
    at_schedule: Error,
}

impl Problem {
    /// Reads the keys `sink`, `must_source`, `may_source`, `kill`, and `schedule` or `schedule_map`.
    pub fn parse(text: &str, budget: &Budget) -> Result<Problem> {
        let document = yaml::parse(text)?;
        let fields = document.fields(&["sink", "must_source", "may_source", "kill", "schedule", "schedule_map"])?;
        let relation = |value: &yaml::Value| value.union_map(budget);
        let optional = |key: &str| fields.get(key).map_or_else(|| Ok(UnionMap::default()), relation);
        let accesses = Accesses {
            sinks: relation(fields.require("sink")?)?,
            must_sources: optional("must_source")?,
            may_sources: optional("may_source")?,
            kills: optional("kill")?,
        };
        let (value, schedule) = match (fields.get("schedule"), fields.get("schedule_map")) {
            (Some(tree), None) => (tree, Schedule::Tree(ScheduleTree::from_yaml(tree, budget)?)),
            (None, Some(map)) => (map, Schedule::Map(relation(map)?)),
            _ => return Err(document.error("expected exactly one of `schedule` and `schedule_map`")),
        };
        Ok(Problem { accesses, schedule, at_schedule: value.error("") })
    }

    /// The dependences, each as `source -> [sink -> element]`.
    pub fn solve(&self, budget: &Budget) -> Result<Flow> {
        let flow = match &self.schedule {
            Schedule::Tree(tree) => self.accesses.flow_by_element(tree, budget),
            Schedule::Map(map) => self.accesses.under_map(map, Target::InstanceAndElement, budget),
        };
        flow.map_err(|error| match (error, &self.at_schedule) {
            (Error::Invalid(message), &Error::Parse { line, column, .. }) => Error::Parse { line, column, message },
            (error, _) => error,
        })
    }
}

/// Solves the [`Problem`] in `text`, and gives the four relations of its [`Flow`].
pub(crate) fn run(text: &str, budget: &Budget) -> Result<String> {
    let flow = Problem::parse(text, budget)?.solve(budget)?;
    let line = |key: &str, relation: &UnionMap| Ok(format!("{key}: \"{}\"\n", relation.coalesce(budget)?));
    let lines = [
        line("must_dependence", &flow.must_dependence),
        line("may_dependence", &flow.may_dependence),
        line("must_no_source", &flow.must_no_source),
        line("may_no_source", &flow.may_no_source),
    ];
    lines.into_iter().collect()
}
