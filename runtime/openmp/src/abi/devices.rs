//! Device numbers and names, and interoperability objects. The host is the only device, and it has no foreign runtime.

use core::ffi::CStr;
use core::ptr::null;

use super::tasks::empty_task;
use super::{c_text, items};
use crate::os;
use crate::settings::{Offload, settings};
use crate::team::thread::existing_icvs;

/// The host's device number, which is also the number of other devices.
pub const HOST: i32 = 0;
// The constants of omp.h.
const INITIAL_DEVICE: i32 = -1;
const INVALID_DEVICE: i32 = -4;
pub const DEFAULT_DEVICE: i32 = -5;
// A construct passes these for no `device` clause, and for `omp_initial_device` or a false `if` clause.
const NO_CLAUSE: i32 = -1;
const HOST_FALLBACK: i32 = -2;

const HOST_NAME: &CStr = c"OMP_INITIAL_DEVICE";
/// The properties of an interoperability object, from number -1 down.
#[rustfmt::skip]
const PROPERTIES: [&CStr; 9] = [
    c"fr_id", c"fr_name", c"vendor", c"vendor_name", c"device_num", c"platform", c"device", c"device_context",
    c"targetsync",
];
const EMPTY: i32 = -1;
const OUT_OF_RANGE: i32 = -2;

/// Whether `device`, as a routine takes it, is the host. One that may not be named ends the program.
pub fn is_host(device: i32) -> bool {
    let device = if device == DEFAULT_DEVICE { existing_icvs().default_device } else { device };
    let is_host = device == HOST || device == INITIAL_DEVICE;
    if device == INVALID_DEVICE {
        os::fatal(format_args!("omp_invalid_device was used"));
    }
    if !is_host && settings().offload == Offload::Mandatory {
        os::fatal(format_args!("OMP_TARGET_OFFLOAD is mandatory, but there is no device {device}"));
    }
    is_host
}

/// For a construct, which runs on the host whichever other device it names.
pub fn check_device(device: i32) {
    if device != HOST_FALLBACK {
        is_host(if device == NO_CLAUSE { DEFAULT_DEVICE } else { device });
    }
}

fn property_name(property: i32) -> Option<&'static CStr> {
    PROPERTIES.get(usize::try_from(-1 - i64::from(property)).ok()?).copied()
}

fn pointer_to(text: Option<&CStr>) -> *const u8 {
    text.map_or(null(), |text| text.as_ptr().cast())
}

/// Fortran takes a function's text through two arguments that stand before its own.
unsafe fn give_fortran(text: *const u8, start: &mut *const u8, length: &mut usize) {
    // SAFETY: it is null or one of our C strings.
    (*start, *length) = (text, unsafe { c_text(text) }.len());
}

entry_points! {
    fn omp_get_uid_from_device(device: i32) -> *const u8 {
        pointer_to((device != INVALID_DEVICE && is_host(device)).then_some(HOST_NAME))
    }

    fn omp_get_uid_from_device_(start: &mut *const u8, length: &mut usize, device: i32) {
        // SAFETY: the ABI.
        unsafe { give_fortran(omp_get_uid_from_device(device), start, length) }
    }

    fn omp_get_uid_from_device_8_(start: &mut *const u8, length: &mut usize, device: i64) {
        // SAFETY: the ABI.
        unsafe { omp_get_uid_from_device_(start, length, device.try_into().unwrap_or(INVALID_DEVICE)) }
    }

    fn omp_get_device_from_uid(name: *const u8) -> i32 {
        // SAFETY: the ABI.
        unsafe { omp_get_device_from_uid_(name, c_text(name).len()) }
    }

    fn omp_get_device_from_uid_(name: *const u8, length: usize) -> i32 {
        // SAFETY: the ABI.
        if unsafe { items(name, length) } == HOST_NAME.to_bytes() { INITIAL_DEVICE } else { INVALID_DEVICE }
    }

    /// Every object that is made or destroyed is `omp_interop_none`.
    fn GOMP_interop(
        device: i32, made_count: i32, made: *const *mut usize, _kinds: *const i32, _preferences: *const u8,
        _used_count: i32, _used: *const usize, destroyed_count: i32, destroyed: *const *mut usize, flags: u32,
        dependences: *const usize,
    ) {
        check_device(device);
        // SAFETY: the ABI.
        unsafe {
            empty_task(dependences, flags & super::target::NOWAIT != 0);
            for &object in items(made, made_count as usize).iter().chain(items(destroyed, destroyed_count as usize)) {
                object.write(0);
            }
        }
    }

    fn omp_get_num_interop_properties(_object: usize) -> i32 {
        0
    }

    fn omp_get_interop_int | omp_get_interop_ptr | omp_get_interop_str(
        _object: usize, property: i32, outcome: Option<&mut i32>,
    ) -> *const u8 {
        if let Some(outcome) = outcome {
            *outcome = property_name(property).map_or(OUT_OF_RANGE, |_| EMPTY);
        }
        null()
    }

    fn omp_get_interop_name(_object: usize, property: i32) -> *const u8 {
        pointer_to(property_name(property))
    }

    fn omp_get_interop_type_desc(_object: usize, _property: i32) -> *const u8 {
        null()
    }

    fn omp_get_interop_rc_desc(_object: usize, outcome: i32) -> *const u8 {
        pointer_to(match outcome {
            1 => Some(c"the property has no value"),
            0 => Some(c"successful"),
            EMPTY => Some(c"the object is omp_interop_none"),
            OUT_OF_RANGE => Some(c"there is no such property"),
            -3 => Some(c"the property is an integer, for omp_get_interop_int"),
            -4 => Some(c"the property is a pointer, for omp_get_interop_ptr"),
            -5 => Some(c"the property is a string, for omp_get_interop_str"),
            _ => None,
        })
    }

    fn omp_get_interop_str_(
        start: &mut *const u8, length: &mut usize, object: usize, property: i32, outcome: Option<&mut i32>,
    ) {
        // SAFETY: the ABI.
        unsafe { give_fortran(omp_get_interop_str(object, property, outcome), start, length) }
    }

    fn omp_get_interop_name_(start: &mut *const u8, length: &mut usize, object: usize, property: i32) {
        // SAFETY: the ABI.
        unsafe { give_fortran(omp_get_interop_name(object, property), start, length) }
    }

    fn omp_get_interop_type_desc_(start: &mut *const u8, length: &mut usize, object: usize, property: i32) {
        // SAFETY: the ABI.
        unsafe { give_fortran(omp_get_interop_type_desc(object, property), start, length) }
    }

    fn omp_get_interop_rc_desc_(start: &mut *const u8, length: &mut usize, object: usize, outcome: i32) {
        // SAFETY: the ABI.
        unsafe { give_fortran(omp_get_interop_rc_desc(object, outcome), start, length) }
    }
}
