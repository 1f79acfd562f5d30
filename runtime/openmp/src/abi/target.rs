//! `target` and `teams`. The host is the only device, so data is already where it is wanted, and the teams of a
//! league run one after another.

use alloc::vec::Vec;
use core::ffi::c_void;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::devices::{DEFAULT_DEVICE, HOST, check_device, is_host};
use super::items;
use super::tasks::empty_task;
use crate::memory::Buffer;
use crate::settings::icvs::UNLIMITED;
use crate::settings::settings;
use crate::task::{Dependences, Request};
use crate::team::thread::current;
use crate::team::{Body, region};

pub const NOWAIT: u32 = 1;
/// The low byte of a map kind. The high byte is the logarithm of the alignment.
const FIRSTPRIVATE: u16 = 12;
/// After a `firstprivate` array: the address of its descriptor's address, and in place of a size, the word to set.
const ATTACH: u16 = 80;

/// What `omp_set_num_teams` and `omp_set_teams_thread_limit` have set, or zero.
static TEAMS: AtomicU32 = AtomicU32::new(0);
static TEAMS_THREAD_LIMIT: AtomicU32 = AtomicU32::new(0);

fn first_set(choices: &[u32]) -> u32 {
    choices.iter().copied().find(|&choice| choice != 0).unwrap_or(0)
}

/// A target region, with its own copies of its `firstprivate` variables.
struct Launch {
    body: Body,
    addresses: Vec<*mut u8>,
    _copies: Vec<Buffer>,
    thread_limit: Option<u32>,
}

/// The `thread_limit` clause among a target region's arguments. Each is a word with the device in bits 0 to 6, the
/// argument's number in bits 8 to 15, and its value above them or, if bit 7 is set, in the next word.
unsafe fn thread_limit(mut arguments: *const isize) -> Option<u32> {
    const THREAD_LIMIT_ON_ALL_DEVICES: isize = 2 << 8;
    const VALUE_FOLLOWS: isize = 1 << 7;
    // SAFETY: the ABI: the list is null, or ends with a zero.
    unsafe {
        loop {
            let word = *arguments.as_ref().filter(|&&word| word != 0)?;
            let (value, length) = if word & VALUE_FOLLOWS == 0 { (word >> 16, 1) } else { (*arguments.add(1), 2) };
            if word & 0xffff & !VALUE_FOLLOWS == THREAD_LIMIT_ON_ALL_DEVICES {
                return (value > 0).then(|| value.min(UNLIMITED as isize) as u32);
            }
            arguments = arguments.add(length);
        }
    }
}

unsafe fn run_as_initial_thread(body: Body, addresses: *mut c_void, thread_limit: Option<u32>) {
    let outer = current();
    let member = region::begin_initial(outer.thread);
    member.change_icvs(|icvs| icvs.thread_limit = thread_limit.unwrap_or(icvs.thread_limit));
    // SAFETY: the ABI.
    unsafe { member.run_body_of_call(body, addresses) };
    region::end_initial(member, Some(outer));
}

unsafe extern "C" fn launch(data: *mut c_void) {
    // SAFETY: `GOMP_target_ext` stored it, and the task runs once.
    unsafe {
        let mut launch = data.cast::<Launch>().read();
        run_as_initial_thread(launch.body, launch.addresses.as_mut_ptr().cast(), launch.thread_limit);
    }
}

fn limit_threads(clause: u32) {
    if let limit @ 1.. = first_set(&[clause, TEAMS_THREAD_LIMIT.load(Relaxed), settings().teams_thread_limit]) {
        current().change_icvs(|icvs| icvs.thread_limit = limit.min(UNLIMITED));
    }
}

fn begin_league(teams: u32, thread_limit: u32) {
    let group = current().contention_group();
    group.team_number.set(0);
    group.last_team.set(first_set(&[teams, TEAMS.load(Relaxed), settings().teams, 1]) - 1);
    limit_threads(thread_limit);
}

/// Moves on to the league's next team, or returns false and ends the league.
fn next_team() -> bool {
    let group = current().contention_group();
    let more = group.team_number.get() < group.last_team.get();
    group.team_number.set(if more { group.team_number.get() + 1 } else { 0 });
    if !more {
        group.last_team.set(0);
    }
    more
}

entry_points! {
    fn GOMP_target_ext(
        device: i32, body: Body, count: usize, addresses: *const *mut u8, sizes: *const usize, kinds: *const u16,
        flags: u32, dependences: *const usize, arguments: *const isize,
    ) {
        check_device(device);
        let (member, deferrable) = (current(), flags & NOWAIT != 0);
        // SAFETY: the ABI.
        unsafe {
            // An undeferred region copies the values that the tasks before it leave.
            let dependences = if deferrable { Dependences::new(dependences) } else {
                empty_task(dependences, false);
                None
            };
            let (mut addresses, mut copies) = (items(addresses, count).to_vec(), Vec::new());
            let (sizes, kinds) = (items(sizes, count), items(kinds, count));
            for index in (0..count).filter(|&index| kinds[index] & 0xff == FIRSTPRIVATE) {
                if addresses[index].is_null() {
                    continue;
                }
                let copy = Buffer::zeroed(sizes[index], 1 << (kinds[index] >> 8));
                copy.start().copy_from_nonoverlapping(addresses[index], sizes[index]);
                addresses[index] = copy.start();
                if kinds.get(index + 1).is_some_and(|kind| kind & 0xff == ATTACH) {
                    let descriptor = *addresses[index + 1].cast::<*mut *mut u8>();
                    descriptor.add(sizes[index + 1]).write(copy.start());
                }
                copies.push(copy);
            }
            let region = Launch { body, addresses, _copies: copies, thread_limit: thread_limit(arguments) };
            let request = Request {
                size: size_of::<Launch>(),
                alignment: align_of::<Launch>(),
                deferrable,
                dependences,
                discardable: false,
                ..Request::plain(launch)
            };
            member.spawn(&request, |data, _| data.cast::<Launch>().write(region));
        }
    }

    fn GOMP_target(device: i32, body: Body, _table: *const c_void, _count: usize, addresses: *mut c_void) {
        check_device(device);
        // SAFETY: the ABI.
        unsafe { run_as_initial_thread(body, addresses, None) }
    }

    fn GOMP_target_update_ext | GOMP_target_enter_exit_data(
        device: i32, _count: usize, _addresses: *const c_void, _sizes: *const usize, _kinds: *const u16, flags: u32,
        dependences: *const usize,
    ) {
        check_device(device);
        // SAFETY: the ABI.
        unsafe { empty_task(dependences, flags & NOWAIT != 0) }
    }

    fn GOMP_target_data | GOMP_target_data_ext | GOMP_target_update(device: i32) {
        check_device(device);
    }

    /// Nothing was mapped, and code for other devices is never run.
    fn GOMP_target_end_data | GOMP_offload_register | GOMP_offload_register_ver | GOMP_offload_unregister
        | GOMP_offload_unregister_ver() {}

    /// Older code runs the region once, so the league has one team.
    fn GOMP_teams(_teams: u32, thread_limit: u32) {
        limit_threads(thread_limit);
    }

    /// Compiled code runs the region for as long as this returns true.
    fn GOMP_teams4(fewest_teams: u32, _most_teams: u32, thread_limit: u32, first: bool) -> bool {
        if first {
            begin_league(fewest_teams, thread_limit);
        }
        first || next_team()
    }

    fn GOMP_teams_reg(body: Body, data: *mut c_void, teams: u32, thread_limit: u32, _flags: u32) {
        let (task, outer) = (current().task(), current().icvs());
        begin_league(teams, thread_limit);
        let inner = task.icvs.get();
        loop {
            // SAFETY: the ABI.
            unsafe { current().run_body_of_call(body, data) };
            if !next_team() {
                return task.icvs.set(outer);
            }
            task.icvs.set(inner);
        }
    }

    fn omp_get_num_teams() -> i32 {
        current().contention_group().last_team.get() as i32 + 1
    }

    fn omp_get_team_num() -> i32 {
        current().contention_group().team_number.get() as i32
    }

    fn omp_set_num_teams(count: i32) {
        if count > 0 {
            TEAMS.store(count as u32, Relaxed);
        }
    }

    fn omp_get_max_teams() -> i32 {
        first_set(&[TEAMS.load(Relaxed), settings().teams]) as i32
    }

    fn omp_set_teams_thread_limit(limit: i32) {
        if limit > 0 {
            TEAMS_THREAD_LIMIT.store(limit as u32, Relaxed);
        }
    }

    fn omp_get_teams_thread_limit() -> i32 {
        first_set(&[TEAMS_THREAD_LIMIT.load(Relaxed), settings().teams_thread_limit]) as i32
    }

    fn omp_set_default_device(device: i32) {
        if device != DEFAULT_DEVICE {
            current().change_icvs(|icvs| icvs.default_device = device);
        }
    }

    fn omp_get_default_device() -> i32 {
        current().icvs().default_device
    }

    fn omp_get_num_devices | omp_get_initial_device | omp_get_device_num() -> i32 {
        HOST
    }

    fn omp_is_initial_device() -> i32 {
        1
    }

    /// Ends the calling thread's idle workers. It fails inside a region.
    fn omp_pause_resource_all(_kind: i32) -> i32 {
        let member = current();
        if member.team.region().level > 0 {
            return -1;
        }
        member.thread.release_teams();
        0
    }

    fn omp_pause_resource(kind: i32, device: i32) -> i32 {
        // SAFETY: it has no precondition.
        if is_host(device) { unsafe { omp_pause_resource_all(kind) } } else { -1 }
    }
}
