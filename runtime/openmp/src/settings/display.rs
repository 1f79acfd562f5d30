//! The listing that `OMP_DISPLAY_ENV` asks for.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Settings;
use super::values::{BINDINGS, KINDS, OFFLOADS};
use crate::os::{self, cpus::CpuSet};
use crate::text::format;
use crate::words::{ACTIVE_SPIN_NANOSECONDS, NANOSECONDS_PER_SPIN};

impl Settings {
    pub fn print(&self, verbose: bool) {
        let mut listing = String::from("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP = '201511'\n");
        for (name, value) in self.variables().iter().filter(|(name, _)| verbose || name.starts_with("OMP_")) {
            listing += &format!("  {name} = '{value}'\n");
        }
        os::print(format_args!("{listing}OPENMP DISPLAY ENVIRONMENT END\n"));
    }

    /// Each variable, with a value that would give these settings.
    pub(super) fn variables(&self) -> [(&'static str, String); 20] {
        let icvs = &self.icvs;
        let flag = |set: bool| String::from(if set { "TRUE" } else { "FALSE" });
        let modifier = if icvs.schedule.monotonic { "MONOTONIC" } else { "NONMONOTONIC" };
        let chunk = if icvs.schedule.chunk == 0 { String::new() } else { format!(",{}", icvs.schedule.chunk) };
        let policy = if self.spin_nanoseconds >= ACTIVE_SPIN_NANOSECONDS { "ACTIVE" } else { "PASSIVE" };
        [
            ("OMP_DYNAMIC", flag(icvs.dynamic)),
            ("OMP_NESTED", flag(icvs.max_active_levels > 1)),
            ("OMP_NUM_THREADS", list(self.team_sizes.iter().map(u32::to_string))),
            ("OMP_SCHEDULE", format!("{modifier}:{}{chunk}", name(icvs.schedule.kind, &KINDS))),
            ("OMP_PROC_BIND", list(self.bindings.iter().map(|&binding| name(binding, &BINDINGS)))),
            ("OMP_PLACES", list(self.places.iter().map(place))),
            ("OMP_STACKSIZE", self.stack_size.map_or("0".into(), |bytes| format!("{bytes}B"))),
            ("OMP_WAIT_POLICY", policy.into()),
            ("OMP_THREAD_LIMIT", icvs.thread_limit.to_string()),
            ("OMP_MAX_ACTIVE_LEVELS", icvs.max_active_levels.to_string()),
            ("OMP_NUM_TEAMS", self.teams.to_string()),
            ("OMP_TEAMS_THREAD_LIMIT", self.teams_thread_limit.to_string()),
            ("OMP_CANCELLATION", flag(self.cancellation)),
            ("OMP_DEFAULT_DEVICE", icvs.default_device.to_string()),
            ("OMP_MAX_TASK_PRIORITY", self.max_task_priority.to_string()),
            ("OMP_DISPLAY_AFFINITY", flag(self.display_affinity)),
            ("OMP_AFFINITY_FORMAT", self.affinity_format.clone()),
            ("OMP_ALLOCATOR", self.allocator_text.clone()),
            ("OMP_TARGET_OFFLOAD", name(self.offload, &OFFLOADS)),
            ("GOMP_SPINCOUNT", self.spin_nanoseconds.div_ceil(NANOSECONDS_PER_SPIN).to_string()),
        ]
    }
}

fn name<T: PartialEq>(value: T, names: &[(&str, T)]) -> String {
    names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name).into()
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

fn place(cpus: &CpuSet) -> String {
    let interval =
        |(first, last)| if first == last { format!("{first}") } else { format!("{first}:{}", last - first + 1) };
    format!("{{{}}}", list(cpus.runs().map(interval)))
}
