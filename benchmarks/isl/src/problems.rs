//! The problems to time, as the text that both engines read.

use std::path::Path;

use skewer_polyhedral::scheduler::{Constraints, Options};
use skewer_polyhedral::{Budget, ScheduleTree};

use crate::Failure;

#[path = "../../../compiler/polyhedral/tests/polyhedral/scheduling/nests.rs"]
mod nests;

use nests::{POLYBENCH, Sizes, nests, tile_all};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Flow,
    Schedule,
    Codegen,
}

pub struct Problem {
    pub job: Job,
    /// The set of problems that this is summed up with.
    pub suite: &'static str,
    pub name: String,
    pub text: String,
}

/// Each kernel's flow dependences; a schedule for all its dependences; and the loops of that schedule, tiled.
pub fn kernels() -> Result<Vec<Problem>, Failure> {
    let mut problems = Vec::new();
    for (sizes, suite) in [(Sizes::Parametric, "kernels, parametric"), (Sizes::Constant, "kernels, constant")] {
        for nest in nests(POLYBENCH, sizes) {
            let budget = Budget::default();
            let domain = ScheduleTree::parse(&nest.tree, &budget)?.domain;
            let dependences = nest.dependences(&budget)?;
            let flow = format!("sink: \"{}\"\nmust_source: \"{}\"\nschedule: {}\n", nest.reads, nest.writes, nest.tree);
            let mut schedule = format!("domain: \"{domain}\"\n");
            for kind in ["validity", "proximity", "coincidence"] {
                schedule += &format!("{kind}: \"{dependences}\"\n");
            }
            let mut tree = Constraints::from_dependences(domain, dependences).schedule(&Options::default(), &budget)?;
            tile_all(&mut tree.root, 32)?;
            for (job, text) in [(Job::Flow, flow), (Job::Schedule, schedule), (Job::Codegen, tree.to_string())] {
                problems.push(Problem { job, suite, name: nest.name.clone(), text });
            }
        }
    }
    Ok(problems)
}

/// The problems in the `test_inputs` folder of isl's source.
pub fn test_inputs(root: &Path) -> Result<Vec<Problem>, Failure> {
    let folders: [(&str, Job, &[&str]); 4] = [
        ("flow", Job::Flow, &["ai"]),
        ("schedule", Job::Schedule, &["sc"]),
        ("codegen", Job::Codegen, &["st", "in"]),
        ("codegen/cloog", Job::Codegen, &["st", "in"]),
    ];
    let mut problems = Vec::new();
    for (folder, job, extensions) in folders {
        let folder = root.join(folder);
        let entries = std::fs::read_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Failure>>()?;
        paths.retain(|path| path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)));
        paths.sort();
        for path in paths {
            let name = path.strip_prefix(root)?.display().to_string();
            problems.push(Problem { job, suite: "isl's tests", name, text: std::fs::read_to_string(path)? });
        }
    }
    Ok(problems)
}
