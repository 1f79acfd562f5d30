//! Runs a function in a process of its own, where a stray write cannot reach the caller.

use std::io::{self, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;

use crate::{Error, Function, Module, Result};

impl Module {
    /// Runs a function with no arguments and no results in a forked copy of this process, and waits for it.
    ///
    /// It needs no `unsafe`, since nothing that the code writes to memory reaches the caller. Nor do changes to the
    /// module's globals. What it prints does. A trap, a crash or an exit status other than 0 is an error.
    pub fn run_isolated(&self, name: &str) -> Result<()> {
        let function = self.function::<fn()>(name)?;
        let (status, message) =
            self.fork_and_wait(function).map_err(|error| Error::Process(format!("cannot run '{name}': {error}")))?;
        match message {
            _ if status.success() => Ok(()),
            message if message.is_empty() => Err(Error::Process(format!("'{name}' ended with {status}"))),
            message => Err(Error::Process(message)),
        }
    }

    fn fork_and_wait(&self, function: Function<'_, fn()>) -> io::Result<(ExitStatus, String)> {
        let (mut reader, writer) = io::pipe()?;
        io::stdout().flush()?;
        // SAFETY: a null stream means all, and the child would otherwise print again what they hold. The child uses only
        // the C library, the runtimes and the tiers, which all have handlers for a fork.
        let child = unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::fork()
        };
        match child {
            -1 => return Err(io::Error::last_os_error()),
            0 => self.run_as_child(function, writer),
            _ => drop(writer),
        }
        let (mut message, mut status) = (Vec::new(), 0);
        let read = reader.read_to_end(&mut message);
        // SAFETY: `status` outlives the call.
        while unsafe { libc::waitpid(child, &mut status, 0) } == -1 {
            let error = io::Error::last_os_error();
            if error.kind() != io::ErrorKind::Interrupted {
                return Err(error);
            }
        }
        read.map(|_| (ExitStatus::from_raw(status), String::from_utf8_lossy(&message).into()))
    }

    fn run_as_child(&self, function: Function<'_, fn()>, mut errors: PipeWriter) -> ! {
        // SAFETY: the first call only has this process end with its parent. Whatever the second does to memory, this
        // process ends without returning to the caller's code.
        let call = || unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            function.call().inspect(|()| self.finish())
        };
        let outcome = catch_unwind(AssertUnwindSafe(call));
        if let Ok(Err(error)) = &outcome {
            // The exit status still tells of the failure.
            let _ = write!(errors, "{error}");
        }
        // SAFETY: a null stream means all. `_exit` runs none of the parent's handlers.
        unsafe {
            let is_printed = libc::fflush(std::ptr::null_mut()) == 0;
            libc::_exit(i32::from(!(is_printed && matches!(outcome, Ok(Ok(()))))))
        }
    }
}
