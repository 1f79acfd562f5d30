//! Artefacts on disk, each in a file that is named after all that decided its code.
//!
//! A file is written under another name and then renamed, and is checked as it is read. So processes share the folder
//! with no lock, and whatever goes wrong is a miss. The files that were used longest ago make room for new ones.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::artifact::{Digest, identity};
use crate::{Compiler, Error, Result, Source};

/// If it is set and not empty, no compiler uses a cache in the default folder.
const OFF_VARIABLE: &str = "SKEWER_NO_CACHE";
const DEFAULT_BYTES: u64 = 2 << 30;
/// Each new entry lists the folder, which must stay quick.
const MOST_ENTRIES: usize = 1000;
const EXTENSION: &str = ".skewer";

/// What a compiler has been told of the cache.
#[derive(Clone, Default)]
pub(crate) struct Choice {
    pub is_on: bool,
    pub folder: Option<PathBuf>,
    pub most_bytes: Option<u64>,
}

/// A folder that only this user can write to.
#[derive(Clone)]
pub(crate) struct Cache {
    folder: PathBuf,
    most_bytes: u64,
}

impl Choice {
    fn folder(&self) -> Option<PathBuf> {
        let absolute = |name: &str| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let default =
            || Some(absolute("XDG_CACHE_HOME").or(absolute("HOME").map(|it| it.join(".cache")))?.join("skewer"));
        self.folder.as_ref().map_or_else(default, |folder| std::path::absolute(folder).ok())
    }

    /// `None` if there is to be no cache, or there is no folder that is safe to take code from.
    pub(crate) fn open(&self) -> Option<Cache> {
        let is_vetoed = self.folder.is_none() && std::env::var_os(OFF_VARIABLE).is_some_and(|value| !value.is_empty());
        if !self.is_on || is_vetoed {
            return None;
        }
        let folder = self.folder()?;
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
        let most_bytes = self.most_bytes.unwrap_or(DEFAULT_BYTES);
        is_private(&fs::metadata(&folder).ok()?).then_some(Cache { folder, most_bytes })
    }
}

fn is_private(file: &fs::Metadata) -> bool {
    // SAFETY: this only reads a property of the process.
    file.uid() == unsafe { libc::geteuid() } && file.mode() & 0o022 == 0
}

/// The entries and the drafts in `folder`. Nothing else there is ours to remove.
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, fs::Metadata)>> {
    let is_ours = |entry: &fs::DirEntry| entry.file_name().to_str().is_some_and(|name| name.ends_with(EXTENSION));
    let listed = fs::read_dir(folder)?.filter_map(io::Result::ok).filter(is_ours);
    Ok(listed.filter_map(|entry| Some((entry.path(), entry.metadata().ok().filter(|it| !it.is_dir())?))).collect())
}

/// Refuses to write past a limit. Past that of `ulimit -f`, the system would end the process.
struct Limited<W> {
    out: W,
    room: u64,
}

impl<W: Write> Write for Limited<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.room = self.room.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        self.out.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is there to be written.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}

impl Cache {
    fn path(&self, key: &Digest) -> PathBuf {
        self.folder.join(const_hex::encode(key) + EXTENSION)
    }

    /// Has `read` read the entry for `key`.
    pub(crate) fn get<R>(&self, key: &Digest, read: impl FnOnce(&mut BufReader<File>) -> io::Result<R>) -> Option<R> {
        let file = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(self.path(key));
        let file = file.ok().filter(|file| file.metadata().is_ok_and(|it| it.is_file() && is_private(&it)))?;
        _ = file.set_modified(SystemTime::now());
        read(&mut BufReader::new(file)).ok()
    }

    /// Has `write` write the entry for `key`, which then appears whole or not at all.
    pub(crate) fn put<R>(&self, key: &Digest, write: impl FnOnce(&mut &mut dyn Write) -> io::Result<R>) -> Option<R> {
        let draft = tempfile::Builder::new().prefix("draft-").suffix(EXTENSION).tempfile_in(&self.folder).ok()?;
        let mut out = Limited { out: BufWriter::new(draft.as_file()), room: self.most_bytes.min(largest_file()) };
        let written = write(&mut (&mut out as &mut dyn Write)).ok()?;
        out.flush().ok()?;
        drop(out);
        _ = draft.as_file().set_modified(SystemTime::now());
        draft.persist(self.path(key)).ok()?;
        _ = self.trim();
        Some(written)
    }

    fn trim(&self) -> io::Result<()> {
        let mut entries = entries(&self.folder)?;
        entries.sort_by_key(|(_, file)| std::cmp::Reverse(file.modified().ok()));
        let mut bytes = 0;
        for (count, (path, file)) in entries.iter().enumerate() {
            bytes += file.len();
            if count >= MOST_ENTRIES || bytes > self.most_bytes {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// The hash of a plugin when this process first used it. The system's loader never reads it a second time.
pub(crate) fn plugin_digest(path: &Path) -> Option<Digest> {
    static KNOWN: Mutex<Vec<(PathBuf, Option<Digest>)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, digest)) = known.iter().find(|(known, _)| known == path) {
        return *digest;
    }
    let file = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|it| it.is_file()))?;
    let digest = blake3::Hasher::new().update_reader(file).ok().map(|hasher| hasher.finalize().into());
    known.push((path.into(), digest));
    digest
}

impl Compiler {
    /// Stands for all that decides the artefact. What a module imports is not part of that.
    pub(crate) fn cache_key(&self, source: Source<'_>) -> Option<Digest> {
        let plugins =
            self.plugins.iter().map(|plugin| plugin_digest(plugin.file()?)).collect::<Option<Vec<Digest>>>()?;
        let machine = (identity::build(), *identity::MATH_LIBRARY, &*identity::PROCESSOR, skewer_llvm::pipeline());
        let request = (&self.settings, &self.entry_points, self.swap_seed.is_some(), plugins, source.name);
        let description = blake3::hash(format!("{machine:?} {request:?}").as_bytes());
        Some(blake3::Hasher::new_keyed(description.as_bytes()).update(source.bytes).finalize().into())
    }

    /// Removes every entry from the cache, whether or not this compiler uses it. Gives how many bytes they held.
    pub fn clear_cache(&self) -> Result<u64> {
        let Some(folder) = self.cache.folder() else { return Ok(0) };
        let absent_is_empty = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => Ok(()),
            _ => Err(Error::Load(format!("cannot clear the cache in {}: {error}", folder.display()))),
        };
        let mut bytes = 0;
        for (path, file) in entries(&folder).or_else(|error| absent_is_empty(error).map(|()| Vec::new()))? {
            fs::remove_file(path).or_else(absent_is_empty)?;
            bytes += file.len();
        }
        Ok(bytes)
    }
}
