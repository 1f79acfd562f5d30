//! What the environment and the machine decide, read once.

mod allocators;
mod display;
pub mod icvs;
mod places;
#[cfg(test)]
mod tests;
mod values;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use self::icvs::{Binding, Icvs, MAX_ACTIVE_LEVELS, Schedule, UNLIMITED};
use crate::os::{self, cpus::CpuSet};
use crate::sync::platform::{SPIN_NANOSECONDS, USABLE_CPUS};
use crate::text::format;
use crate::words::{self, DEFAULT_SPIN_NANOSECONDS};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Offload {
    Default,
    Mandatory,
    Disabled,
}

#[derive(PartialEq, Debug)]
pub struct Settings {
    /// What an initial task starts with.
    pub icvs: Icvs,
    /// The default allocator, as the environment gave it.
    allocator_text: String,
    /// Team sizes by nesting level. Deeper levels inherit.
    pub team_sizes: Vec<u32>,
    /// Binding policies by nesting level. Deeper levels inherit.
    pub bindings: Vec<Binding>,
    /// Empty when threads are not bound.
    pub places: Vec<CpuSet>,
    /// The CPUs in the affinity mask.
    pub cpus: u32,
    /// `cpus`, capped by the control group's quota and by this rank's share of the node.
    pub usable_cpus: u32,
    pub stack_size: Option<usize>,
    pub spin_nanoseconds: u64,
    pub cancellation: bool,
    pub max_task_priority: u32,
    pub teams: u32,
    pub teams_thread_limit: u32,
    pub offload: Offload,
    pub display_affinity: bool,
    pub affinity_format: String,
    /// `Some(verbose)` to print the settings once they are read.
    display: Option<bool>,
}

/// Where settings come from, so that tests can stand in for the machine.
struct Host<'a> {
    variable: &'a dyn Fn(&str) -> Option<String>,
    file: &'a dyn Fn(&str) -> Option<String>,
    cpus: CpuSet,
    /// How many CPUs the control group, and the other MPI ranks on this node, leave to the process.
    quota: u32,
}

/// Whether `name` sets something that each device has its own of. With the suffix `_ALL`, it then sets the host's too.
fn has_device_forms(name: &str) -> bool {
    let global =
        ["CANCELLATION", "DEFAULT_DEVICE", "DISPLAY_AFFINITY", "DISPLAY_ENV", "MAX_TASK_PRIORITY", "TARGET_OFFLOAD"];
    name.strip_prefix("OMP_").is_some_and(|name| !global.contains(&name))
}

struct Reader<'a> {
    host: &'a Host<'a>,
    warnings: Vec<String>,
}

impl Reader<'_> {
    /// The value of the variable `name`. If `parse` refuses it, a warning says what was `expected`.
    fn read<T>(&mut self, name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let for_all_devices = format!("{name}_ALL");
        let names = [name, &for_all_devices].into_iter().take(if has_device_forms(name) { 2 } else { 1 });
        let (name, text) = names.into_iter().find_map(|name| Some((name, (self.host.variable)(name)?)))?;
        let value = parse(text.trim_ascii());
        if value.is_none() {
            self.warnings.push(format!("ignoring {name}='{text}': expected {expected}"));
        }
        value
    }

    fn flag(&mut self, name: &str) -> Option<bool> {
        self.read(name, "true or false", |text| values::keyword(text, &[("true", true), ("false", false)]))
    }

    fn count(&mut self, name: &str) -> Option<u32> {
        self.read(name, "a whole number", values::count)
    }

    fn positive(&mut self, name: &str) -> Option<u32> {
        self.read(name, "a positive number", values::positive)
    }

    fn stack_size(&mut self, name: &str) -> Option<usize> {
        self.read(name, "a size from 16K up, such as 512K or 8M", |text| words::stack_size(text.as_bytes()))
    }

    fn spin_nanoseconds(&mut self) -> u64 {
        let policy = self.read("OMP_WAIT_POLICY", "active or passive", |text| words::wait_policy(text.as_bytes()));
        let spins = self.read("GOMP_SPINCOUNT", "a number or infinite", |text| words::spin_count(text.as_bytes()));
        spins.or(policy).unwrap_or(DEFAULT_SPIN_NANOSECONDS)
    }

    /// Places imply binding, and binding implies places.
    fn bindings_and_places(&mut self) -> (Vec<Binding>, Vec<CpuSet>) {
        let host = self.host;
        let bindings =
            self.read("OMP_PROC_BIND", "true, false, or a list of primary, close and spread", values::bindings);
        let expected =
            "threads, cores, ll_caches, numa_domains, sockets, or a list of available CPUs such as {0,1},{2:2}";
        let places = self.read("OMP_PLACES", expected, |text| places::parse(text, host)).or_else(|| {
            self.read("GOMP_CPU_AFFINITY", "available CPUs, such as 0 2-6:2", |text| places::parse_cpus(text, host))
        });
        match (bindings, places) {
            (Some(bindings), places) if bindings != [Binding::False] => {
                (bindings, places.or_else(|| places::parse("cores", host)).unwrap_or_default())
            }
            (None, Some(places)) => ([Binding::True].into(), places),
            _ => ([Binding::False].into(), Vec::new()),
        }
    }

    fn settings(&mut self) -> Settings {
        let cpus = self.host.cpus.len().max(1) as u32;
        let usable_cpus = cpus.min(self.host.quota);
        let team_sizes = self.read("OMP_NUM_THREADS", "a list of positive numbers", values::team_sizes);
        let team_sizes = team_sizes.unwrap_or_else(|| [usable_cpus].into());
        let (bindings, places) = self.bindings_and_places();
        let nested = self.flag("OMP_NESTED").unwrap_or(team_sizes.len() > 1 || bindings.len() > 1);
        let levels = self.count("OMP_MAX_ACTIVE_LEVELS").unwrap_or(if nested { u32::MAX } else { 1 });
        let schedule = self.read("OMP_SCHEDULE", "[modifier:]static|dynamic|guided|auto[,chunk]", values::schedule);
        let expected = "a predefined allocator, or a memory space with traits such as :alignment=64,pinned=true";
        let allocator = self.read("OMP_ALLOCATOR", expected, |text| Some((allocators::parse(text)?, text.into())));
        let (allocator, allocator_text) = allocator.unwrap_or_else(|| (1, "omp_default_mem_alloc".into()));
        let icvs = Icvs {
            team_size: team_sizes[0],
            thread_limit: self.positive("OMP_THREAD_LIMIT").unwrap_or(UNLIMITED),
            schedule: schedule.unwrap_or(Schedule::DEFAULT),
            default_device: self.count("OMP_DEFAULT_DEVICE").unwrap_or(0) as i32,
            allocator,
            max_active_levels: levels.min(MAX_ACTIVE_LEVELS.into()) as u8,
            dynamic: self.flag("OMP_DYNAMIC").unwrap_or(false),
            binding: bindings[0],
        };
        let offload = self.read("OMP_TARGET_OFFLOAD", "default, mandatory or disabled", |text| {
            values::keyword(text, &values::OFFLOADS)
        });
        let display = self.read("OMP_DISPLAY_ENV", "true, false or verbose", |text| {
            values::keyword(text, &[("false", None), ("true", Some(false)), ("verbose", Some(true))])
        });
        Settings {
            icvs,
            allocator_text,
            team_sizes,
            bindings,
            places,
            cpus,
            usable_cpus,
            stack_size: self.stack_size("OMP_STACKSIZE").or_else(|| self.stack_size("GOMP_STACKSIZE")),
            spin_nanoseconds: self.spin_nanoseconds(),
            cancellation: self.flag("OMP_CANCELLATION").unwrap_or(false),
            max_task_priority: self.count("OMP_MAX_TASK_PRIORITY").unwrap_or(0),
            teams: self.positive("OMP_NUM_TEAMS").unwrap_or(0),
            teams_thread_limit: self.positive("OMP_TEAMS_THREAD_LIMIT").unwrap_or(0),
            offload: offload.unwrap_or(Offload::Default),
            display_affinity: self.flag("OMP_DISPLAY_AFFINITY").unwrap_or(false),
            affinity_format: (self.host.variable)("OMP_AFFINITY_FORMAT")
                .or_else(|| (self.host.variable)("OMP_AFFINITY_FORMAT_ALL"))
                .unwrap_or_else(|| "level %L thread %i affinity %A".into()),
            display: display.flatten(),
        }
    }
}

impl Host<'_> {
    /// The settings, and a warning for each bad value.
    fn settings(&self) -> (Settings, Vec<String>) {
        let mut reader = Reader { host: self, warnings: Vec::new() };
        (reader.settings(), reader.warnings)
    }
}

static SETTINGS: AtomicPtr<Settings> = AtomicPtr::new(core::ptr::null_mut());

#[inline]
pub fn settings() -> &'static Settings {
    // SAFETY: published settings are never changed or freed.
    unsafe { SETTINGS.load(Acquire).as_ref() }.unwrap_or_else(read_settings)
}

/// Threads may race here: the first to finish wins. A lock could be left held by `fork`.
#[cold]
fn read_settings() -> &'static Settings {
    let quota = os::quota::cpu_quota(&os::kernel::read_lines);
    let quota = os::ranks::cpus_for_rank(quota, &|name| os::variable_bytes(name), &os::kernel::read_lines);
    let host = Host { variable: &os::environment_variable, file: &os::read_file, cpus: CpuSet::available(), quota };
    let (ours, warnings) = host.settings();
    USABLE_CPUS.store(ours.usable_cpus, Relaxed);
    SPIN_NANOSECONDS.store(ours.spin_nanoseconds, Relaxed);
    let ours = Box::into_raw(Box::new(ours));
    if SETTINGS.compare_exchange(core::ptr::null_mut(), ours, AcqRel, Acquire).is_ok() {
        warnings.iter().for_each(|warning| os::warn(format_args!("{warning}")));
        if let Some(verbose) = settings().display {
            settings().print(verbose);
        }
    } else {
        // SAFETY: it was not published.
        drop(unsafe { Box::from_raw(ours) });
    }
    settings()
}
