//! The CPU quota of the process's control group.

use crate::words::{number, split_at};

/// Gives a function each line of the file whose path comes in parts.
pub type Lines<'a> = &'a dyn Fn(&[&[u8]], &mut dyn FnMut(&[u8]));

/// The tightest quota on this process's group and its ancestors, rounded up to whole CPUs; `u32::MAX` for none.
pub fn cpu_quota(lines: Lines<'_>) -> u32 {
    let mut tightest = u32::MAX;
    lines(&[b"/proc/self/mountinfo"], &mut |line| {
        let Some(mount) = Mount::parse(line) else { return };
        lines(&[b"/proc/self/cgroup"], &mut |line| {
            let mut folder = mount.folder_of(line);
            while let Some(path) = folder {
                tightest = tightest.min(mount.quota_of(path, lines).unwrap_or(u32::MAX));
                folder = path.iter().rposition(|&byte| byte == b'/').and_then(|end| path.get(..end));
            }
        });
    });
    tightest
}

fn lists_cpu(controllers: &[u8]) -> bool {
    controllers.split(|&byte| byte == b',').any(|name| name == b"cpu")
}

/// Where a hierarchy of groups that can limit CPU time is mounted.
struct Mount<'line> {
    root: &'line [u8],
    point: &'line [u8],
    is_unified: bool,
}

impl<'line> Mount<'line> {
    fn parse(line: &'line [u8]) -> Option<Self> {
        let mut fields = line.split(|&byte| byte == b' ');
        let (root, point) = (fields.nth(3)?, fields.next()?);
        fields.find(|&field| field == b"-")?;
        let (kind, options) = (fields.next()?, fields.nth(1)?);
        let is_unified = kind == b"cgroup2";
        (is_unified || kind == b"cgroup" && lists_cpu(options)).then_some(Self { root, point, is_unified })
    }

    /// The path below the mount point of the group that `line` names, if it is in this hierarchy.
    fn folder_of<'group>(&self, line: &'group [u8]) -> Option<&'group [u8]> {
        let (controllers, path) = split_at(split_at(line, b':')?.1, b':')?;
        let is_ours = if self.is_unified { controllers.is_empty() } else { lists_cpu(controllers) };
        // A container may see only its own group mounted, under a path that names the host's hierarchy.
        let root = self.root.strip_suffix(b"/").unwrap_or(self.root);
        is_ours.then(|| path.strip_prefix(root).unwrap_or_default())
    }

    fn quota_of(&self, folder: &[u8], lines: Lines<'_>) -> Option<u32> {
        // No limit is spelled `max` or `-1`.
        let read = |file: &[u8], place: usize| {
            let mut found = None;
            lines(&[self.point, folder, file], &mut |line| {
                found = line.split(|&byte| byte == b' ').nth(place).and_then(number);
            });
            found.filter(|&number| number > 0)
        };
        let (time, period) = match self.is_unified {
            true => (read(b"/cpu.max", 0)?, read(b"/cpu.max", 1)?),
            false => (read(b"/cpu.cfs_quota_us", 0)?, read(b"/cpu.cfs_period_us", 0)?),
        };
        u32::try_from(time.div_ceil(period)).ok()
    }
}

#[cfg(test)]
mod tests {
    fn quota(group: &str, mount: &str, files: &[(&str, &str)]) -> Option<u32> {
        let process = [("/proc/self/cgroup", group), ("/proc/self/mountinfo", mount)];
        let quota = super::cpu_quota(&|path, visit| {
            let file = process.iter().chain(files).find(|file| file.0.as_bytes() == path.concat());
            file.iter().flat_map(|file| file.1.lines()).for_each(|line| visit(line.as_bytes()));
        });
        (quota != u32::MAX).then_some(quota)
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
