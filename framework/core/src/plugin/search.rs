//! Where plugins are looked for.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::PluginError;

/// The plugins that `SKEWER_PLUGIN_PATH` names: a list, with colons between, of files and of folders of `.so` files.
pub fn on_search_path() -> Result<Vec<PathBuf>, PluginError> {
    let list = env::var_os("SKEWER_PLUGIN_PATH").unwrap_or_default();
    let mut found = Vec::new();
    for place in env::split_paths(&list).filter(|place| !place.as_os_str().is_empty()) {
        match place.is_dir() {
            true => found.extend(libraries_in(&place, |_| true)?),
            false => found.push(place),
        }
    }
    Ok(found)
}

/// The plugins installed with the running program, in `../lib/skewer/plugins`; or in a build tree, those beside it.
pub fn installed() -> Result<Vec<PathBuf>, PluginError> {
    let program = env::current_exe().unwrap_or_default();
    let Some(programs) = program.parent() else { return Ok(Vec::new()) };
    let folder = programs.with_file_name("lib").join("skewer/plugins");
    if folder.is_dir() {
        return libraries_in(&folder, |_| true);
    }
    libraries_in(programs, is_skewers)
}

/// The plugins that are installed or on the search path, but for Skewer's own: for a host that has those linked in.
pub fn third_party() -> Result<Vec<PathBuf>, PluginError> {
    let mut found = [installed()?, on_search_path()?].concat();
    found.retain(|path| !is_skewers(&path.file_name().unwrap_or_default().to_string_lossy()));
    Ok(found)
}

fn is_skewers(file_name: &str) -> bool {
    file_name.starts_with("libskewer_") && file_name.ends_with("_plugin.so")
}

fn libraries_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, PluginError> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<PathBuf>>>();
    let mut files = list().map_err(|error| PluginError::unreadable(folder, error))?;
    files.retain(|path| {
        path.file_name().map(|name| name.to_string_lossy()).is_some_and(|name| name.ends_with(".so") && wanted(&name))
    });
    files.sort();
    Ok(files)
}
