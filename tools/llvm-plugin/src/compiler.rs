//! Runs the `skewer` command on raised nests.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;

use crate::options::Options;
use crate::target::Target;

/// What the loop optimiser said of a loop.
pub struct Remark {
    pub nest: String,
    pub line: u32,
    pub column: u32,
    pub text: String,
}

#[derive(Default)]
pub struct Compiled {
    /// LLVM IR.
    pub code: Vec<u8>,
    pub remarks: Vec<Remark>,
}

/// The command that was installed with this plugin, or built beside it.
fn installed() -> Option<PathBuf> {
    let plugin = Path::new(&crate::file_holding(installed as *const _)?).canonicalize().ok()?;
    ["../../bin/skewer", "skewer"].into_iter().map(|path| plugin.with_file_name(path)).find(|path| path.is_file())
}

fn remark(line: &str) -> Option<Remark> {
    let (position, text) = line.split_once(": remark: ")?;
    let (nest, line, column) = match position.split(':').collect::<Vec<&str>>()[..] {
        [nest] => (nest, 0, 0),
        [nest, line, column] => (nest, line.parse().ok()?, column.parse().ok()?),
        _ => return None,
    };
    Some(Remark { nest: nest.into(), line, column, text: in_source_terms(text) })
}

/// The optimiser names the ops of the MLIR that it was given, which the user has never seen.
fn in_source_terms(text: &str) -> String {
    let text = text.replace(" at 0:0", "");
    let Some((op, rest)) = text.strip_prefix("left as it is: the '").and_then(|rest| rest.split_once('\'')) else {
        return text;
    };
    let noun = match op {
        "scf.if" => "condition",
        "scf.for" | "scf.while" => "loop",
        "memref.load" => "read",
        "memref.store" => "write",
        _ => "operation",
    };
    format!("left as it is: the {noun}{rest}")
}

pub fn compile(mlir: &str, target: Target, has_lines: bool, options: &Options) -> Result<Compiled, String> {
    let path =
        options.compiler.clone().or_else(installed).ok_or("the skewer command is not installed with the plugin")?;
    let mut command = Command::new(&path);
    command.args([
        "build",
        "--backend=llvm",
        "--emit=llvm",
        "--remarks",
        "--target",
        target.triple,
        "--cpu",
        target.cpu,
    ]);
    command.args(options.ignore_cost.then_some("--ignore-cost")).args((!options.threads).then_some("--serial"));
    command.args(has_lines.then_some("-g"));
    let output = run(command, mlir, options).map_err(|error| format!("cannot run {}: {error}", path.display()))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() || output.stdout.is_empty() {
        return Err(format!("{} failed ({}) {}", path.display(), output.status, messages.lines().next().unwrap_or("")));
    }
    Ok(Compiled { code: output.stdout, remarks: messages.lines().filter_map(remark).collect() })
}

fn run(mut command: Command, input: &str, options: &Options) -> std::io::Result<Output> {
    // Writing to a pipe would kill the host if the command had gone.
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    let child = command.stdin(file).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (id, (sender, receiver)) = (child.id(), mpsc::channel());
    std::thread::Builder::new().spawn(move || sender.send(child.wait_with_output()))?;
    receiver.recv_timeout(options.timeout).unwrap_or_else(|_| {
        // SAFETY: this only sends a signal, to our own child.
        unsafe { libc::kill(id as libc::pid_t, libc::SIGKILL) };
        Err(std::io::ErrorKind::TimedOut.into())
    })
}
