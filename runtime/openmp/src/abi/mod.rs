//! The C entry points, with the names and signatures of GCC's libgomp. They only translate arguments.
//!
//! Every one is unsafe to call for the same reason, which `// SAFETY: the ABI.` stands for: the caller must pass what
//! GCC's generated code passes, or what the OpenMP specification requires of a program.

/// Defines C functions, several names at a time, and a `lookup` that finds them by name.
///
/// None returns to compiled code whose call has trapped, so any of them may give up early in that case.
macro_rules! entry_points {
    ($($(#[doc = $doc:literal])* fn $($name:ident)|+ ($($parameters:tt)*) $(-> $result:ty)? $body:block)*) => {
        $(entry_points!(@define [$($name)+] ($($parameters)*) ($($result)?) $body);)*

        pub(super) fn lookup(name: &str) -> Option<*const ()> {
            match name {
                $($(stringify!($name) => Some($name as *const ()),)+)*
                _ => None,
            }
        }
    };
    (@define [$($name:ident)+] $parameters:tt $result:tt $body:block) => {
        $(entry_points!(@one $name $parameters $result $body);)+
    };
    (@one $name:ident ($($parameters:tt)*) ($($result:ty)?) $body:block) => {
        #[allow(non_snake_case, unused_braces, clippy::let_unit_value)]
        #[cfg_attr(standalone, unsafe(no_mangle))]
        pub(super) unsafe extern "C" fn $name($($parameters)*) $(-> $result)? {
            #[allow(clippy::redundant_closure_call, reason = "the body may return early")]
            let result = (|| $(-> $result)? { $body })();
            crate::traps::leave_if_trapped();
            result
        }
    };
}

mod affinity;
mod device_memory;
mod devices;
mod doacross;
mod fortran;
mod locks;
mod loops;
mod memory;
mod parallel;
mod routines;
mod target;
mod tasks;

pub fn lookup(name: &str) -> Option<*const ()> {
    let modules = [
        affinity::lookup,
        device_memory::lookup,
        devices::lookup,
        doacross::lookup,
        doacross::lookup_variadic,
        fortran::lookup,
        locks::lookup,
        loops::lookup,
        memory::lookup,
        parallel::lookup,
        routines::lookup,
        target::lookup,
        tasks::lookup,
    ];
    modules.iter().find_map(|lookup| lookup(name))
}

/// # Safety
/// `start` must point to `length` items, unless it is null or there are none.
unsafe fn items<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() || length == 0 { &[] } else { unsafe { core::slice::from_raw_parts(start, length) } }
}

/// # Safety
/// `text` must be null or a C string.
unsafe fn c_text<'a>(text: *const u8) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if text.is_null() { &[] } else { unsafe { core::ffi::CStr::from_ptr(text.cast()) }.to_bytes() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_exported_name_can_be_looked_up() {
        let words = include_str!("../../libgomp.map").split_whitespace().filter_map(|word| word.strip_suffix(';'));
        let names: Vec<&str> = words.filter(|word| word.contains('_') && !word.contains('.')).collect();
        assert!(names.contains(&"GOMP_parallel") && names.contains(&"omp_set_num_threads_8_"));
        assert_eq!(names.into_iter().find(|name| super::lookup(name).is_none()), None);
    }
}
