use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::icvs::Kind;
use super::{CpuSet, Host, MAX_ACTIVE_LEVELS, Schedule, Settings};

/// A machine with CPUs 0 to 7, where CPUs `n` and `n + 4` share a core.
fn read(variables: &[(&str, &str)]) -> (Settings, Vec<String>) {
    let variable = |name: &str| variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.into());
    let file = |path: &str| {
        let cpu = path.strip_prefix("/sys/devices/system/cpu/cpu")?.strip_suffix("/topology/thread_siblings_list")?;
        cpu.parse::<u32>().ok().map(|cpu| format!("{},{}\n", cpu % 4, cpu % 4 + 4))
    };
    Host { variable: &variable, file: &file, cpus: (0..8).collect(), quota: u32::MAX }.settings()
}

fn valid(name: &str, value: &str) -> Settings {
    let (settings, warnings) = read(&[(name, value)]);
    assert!(warnings.is_empty(), "{warnings:?}");
    settings
}

fn places(name: &str, value: &str) -> String {
    valid(name, value).places.iter().map(CpuSet::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_value_for_all_devices_counts_unless_the_host_has_its_own() {
    assert_eq!(valid("OMP_NUM_THREADS_ALL", "5").icvs.team_size, 5);
    assert_eq!(read(&[("OMP_NUM_THREADS_ALL", "5"), ("OMP_NUM_THREADS", "3")]).0.icvs.team_size, 3);
    assert_eq!(valid("OMP_NUM_THREADS_DEV", "5").icvs.team_size, 8);
    assert!(!valid("OMP_CANCELLATION_ALL", "true").cancellation);
}

#[test]
fn an_allocator_is_a_name_or_a_memory_space_with_traits() {
    let handle = |value| valid("OMP_ALLOCATOR", value).icvs.allocator;
    assert_eq!([handle("omp_high_bw_mem_space"), handle("ompx_gnu_pinned_mem_alloc")], [4, 200]);
    assert!(handle("omp_low_lat_mem_space:pinned=true, partition=nearest") > 4096);
    for bad in ["omp_default_mem_alloc:pinned=true", "omp_default_mem_space:alignment=3", "omp_const_mem_space:"] {
        assert_eq!(read(&[("OMP_ALLOCATOR", bad)]).1.len(), 1);
    }
}

#[test]
fn the_default_team_fits_the_quota_and_is_not_bound() {
    let (settings, _) = Host { variable: &|_| None, file: &|_| None, cpus: (0..8).collect(), quota: 3 }.settings();
    assert_eq!((settings.icvs.team_size, settings.cpus, settings.places.len()), (3, 8, 0));
    assert_eq!(read(&[]).0.icvs.team_size, 8);
}

#[test]
fn values_mean_what_openmp_says() {
    assert_eq!(valid("OMP_SCHEDULE", " Monotonic : guided , 4").icvs.schedule, Schedule::new(Kind::Guided, true, 4));
    assert_eq!(valid("OMP_SCHEDULE", "dynamic").icvs.schedule.chunk, 1);
    assert_eq!(valid("OMP_STACKSIZE", "100").stack_size, Some(100 << 10));
    assert_eq!(valid("OMP_STACKSIZE", "3 m").stack_size, Some(3 << 20));
    assert_eq!(valid("OMP_NUM_THREADS", "4,2").icvs.max_active_levels, MAX_ACTIVE_LEVELS);
    assert_eq!(valid("OMP_WAIT_POLICY", "passive").spin_nanoseconds, 0);
    assert!(read(&[("OMP_PLACES", "cores"), ("OMP_PROC_BIND", "false")]).0.places.is_empty());
}

#[test]
fn places_expand() {
    assert_eq!(places("OMP_PLACES", "cores(3)"), "0,4 1,5 2,6");
    assert_eq!(places("OMP_PLACES", "{0:2}:3:2"), "0-1 2-3 4-5");
    assert_eq!(places("OMP_PLACES", "{7:3:-2, !5}, 1:3, !{2}"), "3,7 1 3");
    assert_eq!(places("OMP_PLACES", "{6:4},{20}"), "6-7");
    assert_eq!(places("GOMP_CPU_AFFINITY", "3 0-4:2,7"), "3 0 2 4 7");
    assert_eq!(places("OMP_PROC_BIND", "close"), "0,4 1,5 2,6 3,7");
}

#[test]
fn a_bad_value_gets_a_warning_and_the_default() {
    for (name, value) in [
        ("OMP_NUM_THREADS", "0"),
        ("OMP_NUM_THREADS", "4294967297"),
        ("OMP_SCHEDULE", "dynamic,-1"),
        ("OMP_STACKSIZE", "99999999999999G"),
        ("OMP_PROC_BIND", "true,close"),
        ("OMP_PLACES", "{0}:4000000000"),
        ("OMP_PLACES", "{1:3:-1}"),
        ("OMP_PLACES", "{100}"),
    ] {
        let (settings, warnings) = read(&[(name, value)]);
        assert_eq!(settings, read(&[]).0);
        assert!(matches!(&warnings[..], [warning] if warning.contains(&format!("{name}='{value}'"))), "{warnings:?}");
    }
}

const SEEDS: [(&str, &str); 14] = [
    ("OMP_NUM_THREADS", "4,2"),
    ("OMP_SCHEDULE", "monotonic:dynamic,3"),
    ("OMP_PROC_BIND", "spread,close"),
    ("OMP_PLACES", "{0:2,!1}:3:2,!{2},7:2:-1"),
    ("OMP_PLACES", "cores(2)"),
    ("GOMP_CPU_AFFINITY", "0 2-6:2"),
    ("OMP_STACKSIZE", "64K"),
    ("GOMP_SPINCOUNT", "10k"),
    ("OMP_THREAD_LIMIT", "12"),
    ("OMP_MAX_ACTIVE_LEVELS", "2"),
    ("OMP_DEFAULT_DEVICE", "1"),
    ("OMP_DYNAMIC", "true"),
    ("OMP_ALLOCATOR", "omp_const_mem_alloc"),
    ("OMP_TARGET_OFFLOAD", "disabled"),
];
const PIECES: &str = "| |\t|0|1|7|4095|2147483648|18446744073709551615|-|+|,|:|!|{|}|(|)|G|é|static|false";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    /// A mutated value is refused whole, or gives settings that their own listing gives again.
    #[test]
    fn any_value_is_refused_or_round_trips(
        (name, seed) in select(&SEEDS[..]),
        edits in prop::collection::vec((0usize..32, 0usize..3, select(PIECES.split('|').collect::<Vec<_>>())), 0..4),
    ) {
        let mut value: Vec<char> = seed.chars().collect();
        for (position, removed, piece) in edits {
            let start = position % (value.len() + 1);
            value.splice(start..value.len().min(start + removed), piece.chars());
        }
        let (settings, warnings) = read(&[(name, &String::from_iter(value))]);
        if warnings.is_empty() {
            prop_assert!(settings.icvs.team_size > 0 && settings.icvs.thread_limit > 0);
            prop_assert!(settings.places.iter().all(|place| !place.is_empty() && place.iter().all(|cpu| cpu < 8)));
            let listing = settings.variables();
            let listing: Vec<(&str, &str)> = listing.iter().map(|(name, value)| (*name, value.as_str())).collect();
            prop_assert_eq!(read(&listing).0, settings);
        } else {
            prop_assert_eq!((warnings.len(), settings), (1, read(&[]).0));
        }
    }
}
