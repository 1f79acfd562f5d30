//! The CPU quota of the process's control group.

use alloc::string::String;

use crate::text::format;

/// The tightest quota on this process's group and its ancestors, rounded up to whole CPUs. `read` reads a file.
pub fn cpu_quota(read: &dyn Fn(&str) -> Option<String>) -> Option<u32> {
    let (groups, mounts) = (read("/proc/self/cgroup")?, read("/proc/self/mountinfo")?);
    let has_cpu = |controllers: &str| controllers.split(',').any(|name| name == "cpu");
    let quota_under = |mount: &str| {
        let (location, filesystem) = mount.split_once(" - ")?;
        let mut filesystem = filesystem.split(' ');
        let unified = match (filesystem.next()?, filesystem.nth(1)?) {
            ("cgroup2", _) => true,
            ("cgroup", options) if has_cpu(options) => false,
            _ => return None,
        };
        let group = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            (if unified { controllers.is_empty() } else { has_cpu(controllers) }).then_some(path)
        })?;
        let mut location = location.split(' ');
        let (root, mount_point) = (location.nth(3)?, location.next()?);
        // A container may see only its own group mounted, under a path that names the host's hierarchy.
        let below_mount = group.strip_prefix(root.trim_end_matches('/')).unwrap_or("");
        core::iter::successors(Some(below_mount), |path| Some(path.rsplit_once('/')?.0))
            .filter_map(|path| quota_of(&format!("{mount_point}{path}"), unified, read))
            .min()
    };
    mounts.lines().filter_map(quota_under).min()
}

fn quota_of(folder: &str, unified: bool, read: &dyn Fn(&str) -> Option<String>) -> Option<u32> {
    let file = |name: &str| read(&format!("{folder}/{name}"));
    let text = match unified {
        true => file("cpu.max")?,
        false => format!("{} {}", file("cpu.cfs_quota_us")?, file("cpu.cfs_period_us")?),
    };
    // No limit is spelled `max` or `-1`.
    let mut numbers = text.split_ascii_whitespace().map(|word| word.parse::<u64>().ok().filter(|&number| number > 0));
    u32::try_from(numbers.next()??.div_ceil(numbers.next()??)).ok()
}

#[cfg(test)]
mod tests {
    fn quota(group: &str, mount: &str, files: &[(&str, &str)]) -> Option<u32> {
        let process = [("/proc/self/cgroup", group), ("/proc/self/mountinfo", mount)];
        super::cpu_quota(&|path| process.iter().chain(files).find(|file| file.0 == path).map(|file| file.1.into()))
    }

    const UNIFIED: &str = "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw\n";

    #[test]
    fn the_tightest_ancestor_counts_rounded_up() {
        let files =
            [("/cg/a/b/cpu.max", "max 100000\n"), ("/cg/a/cpu.max", "250000 100000\n"), ("/cg/cpu.max", "800 100\n")];
        assert_eq!(quota("0::/a/b\n", UNIFIED, &files), Some(3));
    }

    #[test]
    fn no_limit_is_no_quota() {
        assert_eq!(quota("0::/\n", UNIFIED, &[("/cg/cpu.max", "max 100000\n")]), None);
        assert_eq!(quota("0::/\n", UNIFIED, &[("/cg/cpu.max", "100 0\n")]), None);
    }

    #[test]
    fn a_version_1_container_sees_its_group_at_the_mount_point() {
        let mount = "35 30 0:31 /docker/1f /cg/cpu ro - cgroup cgroup rw,cpu,cpuacct\n";
        let group = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n";
        let files = |quota| [("/cg/cpu/cpu.cfs_quota_us", quota), ("/cg/cpu/cpu.cfs_period_us", "100000\n")];
        assert_eq!(quota(group, mount, &files("50000\n")), Some(1));
        assert_eq!(quota(group, mount, &files("-1\n")), None);
    }
}
