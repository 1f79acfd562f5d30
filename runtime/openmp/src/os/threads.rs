//! POSIX threads.

use core::ffi::c_void;
use core::ptr::null_mut;

/// `pthread_t`.
pub type Handle = usize;
pub type Start = extern "C" fn(*mut c_void) -> *mut c_void;

/// Room for a `pthread_attr_t` of either architecture.
type Attributes = [u64; 8];
const CANCELLATION_DISABLED: i32 = 1;

unsafe extern "C" {
    safe fn pthread_self() -> Handle;
    safe fn pthread_attr_init(attributes: &mut Attributes) -> i32;
    safe fn pthread_setcancelstate(state: i32, old: &mut i32) -> i32;
    safe fn sched_getcpu() -> i32;
    safe fn __errno_location() -> *mut i32;
    fn pthread_attr_setstacksize(attributes: &mut Attributes, bytes: usize) -> i32;
    fn pthread_attr_destroy(attributes: &mut Attributes) -> i32;
    fn pthread_create(handle: &mut Handle, attributes: &Attributes, start: Start, argument: *mut c_void) -> i32;
    fn pthread_join(handle: Handle, result: *mut *mut c_void) -> i32;
}

pub fn this_thread() -> Handle {
    pthread_self()
}

/// A number that no other live thread has, and that is not zero.
pub fn identity() -> usize {
    __errno_location().addr()
}

/// `usize::MAX` if the kernel will not say.
pub fn current_cpu() -> usize {
    sched_getcpu() as usize
}

/// Starts a joinable thread, if the system allows one more. It leaves `errno` as it was.
///
/// # Safety
/// `start(argument)` must be safe to call.
pub unsafe fn spawn(start: Start, argument: *mut c_void, stack_size: Option<usize>) -> Option<Handle> {
    let (mut handle, mut attributes) = (0, Attributes::default());
    pthread_attr_init(&mut attributes);
    // SAFETY: the attributes are initialised, `errno` is this thread's own, and the rest is the caller's promise.
    unsafe {
        let errno = *__errno_location();
        if let Some(bytes) = stack_size {
            pthread_attr_setstacksize(&mut attributes, bytes);
        }
        let error = pthread_create(&mut handle, &attributes, start, argument);
        pthread_attr_destroy(&mut attributes);
        *__errno_location() = errno;
        (error == 0).then_some(handle)
    }
}

/// Waits for a thread to end. The caller is not cancelled meanwhile.
///
/// # Safety
/// `thread` must come from [`spawn`], and be joined only once.
pub unsafe fn join(thread: Handle) {
    let mut state = 0;
    pthread_setcancelstate(CANCELLATION_DISABLED, &mut state);
    // SAFETY: the caller's promise.
    unsafe { pthread_join(thread, null_mut()) };
    pthread_setcancelstate(state, &mut 0);
}
