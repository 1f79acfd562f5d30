//! Fortran's names for the routines that differ from C's only in taking their arguments by reference. A name that
//! ends in `_8_` takes 64-bit integers or logicals. The others stand beside their C forms.

use super::affinity::*;
use super::memory::*;
use super::routines::*;
use super::target::*;

/// A Fortran argument, as C takes it.
trait Argument {
    type C;

    fn for_c(self) -> Self::C;
}

impl Argument for i32 {
    type C = i32;

    fn for_c(self) -> i32 {
        self
    }
}

impl Argument for i64 {
    type C = i32;

    fn for_c(self) -> i32 {
        self.clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }
}

impl Argument for usize {
    type C = usize;

    fn for_c(self) -> usize {
        self
    }
}

macro_rules! by_reference {
    ($($name:ident = $routine:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)*) => {
        entry_points! {
            $(fn $name($($argument: &$kind),*) $(-> $result)? {
                // SAFETY: the ABI.
                unsafe { $routine($($argument.for_c()),*) }
            })*
        }
    };
}

by_reference! {
    omp_get_dynamic_ = omp_get_dynamic() -> i32;
    omp_get_nested_ = omp_get_nested() -> i32;
    omp_in_parallel_ = omp_in_parallel() -> i32;
    omp_in_final_ = omp_in_final() -> i32;
    omp_in_explicit_task_ = omp_in_explicit_task() -> i32;
    omp_get_max_threads_ = omp_get_max_threads() -> i32;
    omp_get_num_procs_ = omp_get_num_procs() -> i32;
    omp_get_num_threads_ = omp_get_num_threads() -> i32;
    omp_get_thread_num_ = omp_get_thread_num() -> i32;
    omp_get_thread_limit_ = omp_get_thread_limit() -> i32;
    omp_get_max_active_levels_ = omp_get_max_active_levels() -> i32;
    omp_get_supported_active_levels_ = omp_get_supported_active_levels() -> i32;
    omp_get_level_ = omp_get_level() -> i32;
    omp_get_active_level_ = omp_get_active_level() -> i32;
    omp_get_cancellation_ = omp_get_cancellation() -> i32;
    omp_get_proc_bind_ = omp_get_proc_bind() -> i32;
    omp_get_num_places_ = omp_get_num_places() -> i32;
    omp_get_place_num_ = omp_get_place_num() -> i32;
    omp_get_partition_num_places_ = omp_get_partition_num_places() -> i32;
    omp_get_default_device_ = omp_get_default_device() -> i32;
    omp_get_num_devices_ = omp_get_num_devices() -> i32;
    omp_get_device_num_ = omp_get_device_num() -> i32;
    omp_get_initial_device_ = omp_get_initial_device() -> i32;
    omp_is_initial_device_ = omp_is_initial_device() -> i32;
    omp_get_num_teams_ = omp_get_num_teams() -> i32;
    omp_get_team_num_ = omp_get_team_num() -> i32;
    omp_get_max_teams_ = omp_get_max_teams() -> i32;
    omp_get_teams_thread_limit_ = omp_get_teams_thread_limit() -> i32;
    omp_get_max_task_priority_ = omp_get_max_task_priority() -> i32;
    omp_get_wtime_ = omp_get_wtime() -> f64;
    omp_get_wtick_ = omp_get_wtick() -> f64;
    omp_get_default_allocator_ = omp_get_default_allocator() -> usize;
    omp_set_dynamic_ = omp_set_dynamic(enabled: i32);
    omp_set_dynamic_8_ = omp_set_dynamic(enabled: i64);
    omp_set_nested_ = omp_set_nested(enabled: i32);
    omp_set_nested_8_ = omp_set_nested(enabled: i64);
    omp_set_num_threads_ = omp_set_num_threads(count: i32);
    omp_set_num_threads_8_ = omp_set_num_threads(count: i64);
    omp_set_max_active_levels_ = omp_set_max_active_levels(levels: i32);
    omp_set_max_active_levels_8_ = omp_set_max_active_levels(levels: i64);
    omp_set_default_device_ = omp_set_default_device(device: i32);
    omp_set_default_device_8_ = omp_set_default_device(device: i64);
    omp_set_num_teams_ = omp_set_num_teams(count: i32);
    omp_set_num_teams_8_ = omp_set_num_teams(count: i64);
    omp_set_teams_thread_limit_ = omp_set_teams_thread_limit(limit: i32);
    omp_set_teams_thread_limit_8_ = omp_set_teams_thread_limit(limit: i64);
    omp_display_env_ = omp_display_env(verbose: i32);
    omp_display_env_8_ = omp_display_env(verbose: i64);
    omp_get_ancestor_thread_num_ = omp_get_ancestor_thread_num(level: i32) -> i32;
    omp_get_ancestor_thread_num_8_ = omp_get_ancestor_thread_num(level: i64) -> i32;
    omp_get_team_size_ = omp_get_team_size(level: i32) -> i32;
    omp_get_team_size_8_ = omp_get_team_size(level: i64) -> i32;
    omp_get_place_num_procs_ = omp_get_place_num_procs(place: i32) -> i32;
    omp_get_place_num_procs_8_ = omp_get_place_num_procs(place: i64) -> i32;
    omp_set_schedule_ = omp_set_schedule(kind: i32, chunk: i32);
    omp_set_schedule_8_ = omp_set_schedule(kind: i32, chunk: i64);
    omp_pause_resource_ = omp_pause_resource(kind: i32, device: i32) -> i32;
    omp_pause_resource_all_ = omp_pause_resource_all(kind: i32) -> i32;
    omp_destroy_allocator_ = omp_destroy_allocator(handle: usize);
    omp_set_default_allocator_ = omp_set_default_allocator(handle: usize);
}
