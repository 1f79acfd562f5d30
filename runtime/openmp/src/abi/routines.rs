//! The routines that query and set the execution environment, and the `error` directive.

use alloc::string::String;

use crate::os::{self, cpus::CpuSet};
use crate::settings::icvs::{Kind, MAX_ACTIVE_LEVELS, Schedule};
use crate::settings::settings;
use crate::team::ancestor;
use crate::team::thread::{current, existing, existing_icvs};
use crate::text::format;

/// A `length` of `usize::MAX` means a C string.
unsafe fn directive_message(text: *const u8, length: usize) -> String {
    if text.is_null() {
        return "error directive encountered".into();
    }
    // SAFETY: the ABI.
    let text = unsafe { if length == usize::MAX { super::c_text(text) } else { super::items(text, length) } };
    format!("error directive encountered: {}", String::from_utf8_lossy(text))
}

entry_points! {
    fn omp_get_thread_num() -> i32 {
        existing().map_or(0, |member| member.number as i32)
    }

    fn omp_get_num_threads() -> i32 {
        existing().map_or(1, |member| member.team.size() as i32)
    }

    fn omp_set_num_threads(count: i32) {
        current().change_icvs(|icvs| icvs.team_size = count.max(1) as u32);
    }

    fn omp_get_max_threads() -> i32 {
        existing_icvs().team_size as i32
    }

    /// Binding narrows a thread's own mask, so then the one from the start counts.
    fn omp_get_num_procs() -> i32 {
        if settings().places.is_empty() { CpuSet::available().len() as i32 } else { settings().cpus as i32 }
    }

    fn omp_get_thread_limit() -> i32 {
        existing_icvs().thread_limit as i32
    }

    fn omp_in_parallel() -> i32 {
        existing().is_some_and(|member| member.team.region().active_level > 0).into()
    }

    fn omp_in_final() -> i32 {
        current().task().is_final.into()
    }

    fn omp_in_explicit_task() -> i32 {
        existing().is_some_and(|member| member.task().is_explicit()).into()
    }

    fn omp_set_dynamic(enabled: i32) {
        current().change_icvs(|icvs| icvs.dynamic = enabled != 0);
    }

    fn omp_get_dynamic() -> i32 {
        current().icvs().dynamic.into()
    }

    fn omp_set_nested(enabled: i32) {
        current().change_icvs(|icvs| {
            icvs.max_active_levels = if enabled != 0 { MAX_ACTIVE_LEVELS } else { icvs.max_active_levels.min(1) };
        });
    }

    fn omp_get_nested() -> i32 {
        let member = current();
        (u32::from(member.icvs().max_active_levels) > member.team.region().active_level.max(1)).into()
    }

    fn omp_set_max_active_levels(levels: i32) {
        if levels >= 0 {
            current().change_icvs(|icvs| icvs.max_active_levels = levels.min(MAX_ACTIVE_LEVELS.into()) as u8);
        }
    }

    fn omp_get_max_active_levels() -> i32 {
        current().icvs().max_active_levels.into()
    }

    fn omp_get_supported_active_levels() -> i32 {
        MAX_ACTIVE_LEVELS.into()
    }

    fn omp_get_level() -> i32 {
        existing().map_or(0, |member| member.team.region().level as i32)
    }

    fn omp_get_active_level() -> i32 {
        current().team.region().active_level as i32
    }

    fn omp_get_ancestor_thread_num(level: i32) -> i32 {
        ancestor(current(), level.into()).map_or(-1, |member| member.number as i32)
    }

    fn omp_get_team_size(level: i32) -> i32 {
        ancestor(current(), level.into()).map_or(-1, |member| member.team.size() as i32)
    }

    fn omp_set_schedule(code: i32, chunk: i32) {
        if let Some(kind) = Kind::from_code(code as u32) {
            let schedule = Schedule::new(kind, code as u32 & Schedule::MONOTONIC != 0, chunk.max(0) as u32);
            current().change_icvs(|icvs| icvs.schedule = schedule);
        }
    }

    fn omp_get_schedule(code: &mut u32, chunk: &mut i32) {
        let schedule = current().icvs().schedule;
        *code = schedule.kind as u32 | if schedule.monotonic { Schedule::MONOTONIC } else { 0 };
        *chunk = schedule.chunk as i32;
    }

    /// gfortran's `omp_lib` has no name for the monotonic bit, so Fortran gets the kind alone.
    fn omp_get_schedule_(code: &mut u32, chunk: &mut i32) {
        let schedule = current().icvs().schedule;
        (*code, *chunk) = (schedule.kind as u32, schedule.chunk as i32);
    }

    fn omp_get_schedule_8_(code: &mut u32, chunk: &mut i64) {
        let schedule = current().icvs().schedule;
        (*code, *chunk) = (schedule.kind as u32, schedule.chunk.into());
    }

    fn omp_get_cancellation() -> i32 {
        settings().cancellation.into()
    }

    fn omp_get_max_task_priority() -> i32 {
        settings().max_task_priority as i32
    }

    fn omp_get_wtime() -> f64 {
        os::now() as f64 / 1e9
    }

    fn omp_get_wtick() -> f64 {
        os::clock_tick() as f64 / 1e9
    }

    fn omp_display_env(verbose: i32) {
        settings().print(verbose != 0);
    }

    fn GOMP_warning(text: *const u8, length: usize) {
        // SAFETY: the ABI.
        os::warn(format_args!("{}", unsafe { directive_message(text, length) }));
    }

    fn GOMP_error(text: *const u8, length: usize) {
        // SAFETY: the ABI.
        os::fatal(format_args!("fatal error: {}", unsafe { directive_message(text, length) }));
    }
}
