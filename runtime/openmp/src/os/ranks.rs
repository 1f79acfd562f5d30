//! A process's share of the CPUs, where an MPI launcher has started several on one node.
//!
//! The ranks divide the CPUs that their launcher may use. A rank that is bound has no more than its own mask anyway, so
//! the rule holds whether each is bound to a core, several to one socket, or none at all.

use core::ffi::CStr;

use super::cpus::CpuSet;
use super::quota::Lines;
use crate::words::{number, split_at};

/// Gives the value of a variable, which is empty if it is not set.
pub type Variables<'a> = &'a dyn Fn(&CStr) -> &'a [u8];

/// How many CPUs this process should keep busy at most, when the node's control group allows `quota`.
pub fn cpus_for_rank(quota: u32, variable: Variables<'_>, lines: Lines<'_>) -> u32 {
    let Some(ranks @ 2..) = ranks_on_node(variable) else { return quota };
    let own = CpuSet::available().len();
    let launchers = launcher(lines).and_then(CpuSet::of_process).map_or(0, |set| set.len());
    (u64::from(quota).min(own.max(launchers) as u64) / ranks).max(1) as u32
}

/// Open MPI's name comes first, then MPICH's and its kin's, since either may run inside a Slurm step.
fn ranks_on_node(variable: Variables<'_>) -> Option<u64> {
    let counted = number(variable(c"OMPI_COMM_WORLD_LOCAL_SIZE")).or_else(|| number(variable(c"MPI_LOCALNRANKS")));
    counted.or_else(|| tasks_on(number(variable(c"SLURM_NODEID"))?, variable(c"SLURM_STEP_TASKS_PER_NODE")))
}

/// Reads Slurm's list, in which `4(x2),3` is four tasks on each of two nodes and three on the third.
fn tasks_on(mut node: u64, list: &[u8]) -> Option<u64> {
    for item in list.split(|&byte| byte == b',') {
        let (tasks, nodes) = match split_at(item, b'(') {
            Some((tasks, [b'x', nodes @ .., b')'])) => (tasks, number(nodes)?),
            _ => (item, 1),
        };
        if node < nodes {
            return number(tasks);
        }
        node -= nodes;
    }
    None
}

/// Launchers give each rank a process group, so the parent of its leader is the launcher even behind a script.
fn launcher(lines: Lines<'_>) -> Option<usize> {
    let mut parent = None;
    lines(&[b"/proc/self/stat"], &mut |own| {
        let Some(leader) = status_field(own, 2) else { return };
        lines(&[b"/proc/", leader, b"/stat"], &mut |leaders| parent = status_field(leaders, 1).and_then(number));
    });
    parent.map(|parent| parent as usize)
}

/// After the command's name, which may hold anything, come the state, the parent and the group.
fn status_field(line: &[u8], place: usize) -> Option<&[u8]> {
    let name_end = line.iter().rposition(|&byte| byte == b')')?;
    line.get(name_end + 2..)?.split(|&byte| byte == b' ').nth(place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slurm_lists_tasks_by_runs_of_nodes() {
        let tasks: Vec<_> = (0..5).map(|node| tasks_on(node, b"4(x2),3,1")).collect();
        assert_eq!(tasks, [Some(4), Some(4), Some(3), Some(1), None]);
        assert_eq!(tasks_on(0, b""), None);
    }

    #[test]
    fn the_launcher_is_the_parent_of_the_groups_leader() {
        let found = launcher(&|path, visit| match &path.concat()[..] {
            b"/proc/self/stat" => visit(b"30 (a) b) R 29 20 1"),
            b"/proc/20/stat" => visit(b"20 (sh) S 7 20 1"),
            _ => {}
        });
        assert_eq!(found, Some(7));
    }
}
