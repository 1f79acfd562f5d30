//! The options, from `SKEWER_OPTIONS` and then from `-mllvm -skewer-options=`.

use std::path::PathBuf;
use std::time::Duration;

unsafe extern "C" {
    fn skewerCommandLineOption(index: usize) -> *const std::ffi::c_char;
}

const KNOWN: &str =
    "ignore-cost, threads=0|1, tiles=0|1, share=0|1, only=FUNCTION, skip=FUNCTION, compiler=PATH and timeout=SECONDS";

pub struct Options {
    pub ignore_cost: bool,
    pub threads: bool,
    pub tiles: bool,
    pub share: bool,
    /// The `skewer` command, if it is not the one installed with the plugin.
    pub compiler: Option<PathBuf>,
    pub timeout: Duration,
    only: Vec<String>,
    skip: Vec<String>,
}

fn switch(value: Option<&str>) -> Option<bool> {
    match value {
        None | Some("1" | "on" | "true") => Some(true),
        Some("0" | "off" | "false") => Some(false),
        Some(_) => None,
    }
}

/// Whether `name` is `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let mut parts: Vec<&str> = pattern.split('*').collect();
    let Some(rest) = name.strip_prefix(parts.remove(0)) else { return false };
    let Some(last) = parts.pop() else { return rest.is_empty() };
    parts
        .into_iter()
        .try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
        .is_some_and(|rest| rest.ends_with(last))
}

impl Options {
    pub fn from_environment() -> Result<Self, String> {
        let (compiler, only, skip) = Default::default();
        let mut options = Self {
            ignore_cost: false,
            threads: true,
            tiles: true,
            share: true,
            compiler,
            timeout: Duration::from_secs(300),
            only,
            skip,
        };
        let variable = std::env::var_os("SKEWER_OPTIONS").unwrap_or_default().to_string_lossy().into_owned();
        let flags = (0..).map_while(|index| {
            // SAFETY: the bridge returns a C string that outlives this pass, or null after the last.
            unsafe {
                skewerCommandLineOption(index)
                    .as_ref()
                    .map(|start| std::ffi::CStr::from_ptr(start).to_string_lossy().into_owned())
            }
        });
        for (text, source) in
            [(variable, "SKEWER_OPTIONS")].into_iter().chain(flags.map(|text| (text, "-skewer-options")))
        {
            for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
                let (name, value) = item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value)));
                options
                    .set(name, value)
                    .ok_or_else(|| format!("bad option '{item}' in {source}; there are {KNOWN}"))?;
            }
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: Option<&str>) -> Option<()> {
        match name {
            "ignore-cost" => self.ignore_cost = switch(value)?,
            "threads" => self.threads = switch(value)?,
            "tiles" => self.tiles = switch(value)?,
            "share" => self.share = switch(value)?,
            "only" => self.only.push(value?.into()),
            "skip" => self.skip.push(value?.into()),
            "compiler" => self.compiler = Some(value?.into()),
            "timeout" => self.timeout = Duration::from_secs(value?.parse::<u32>().ok()?.into()),
            _ => return None,
        }
        Some(())
    }

    pub fn includes(&self, function: &str) -> bool {
        let is_in = |patterns: &[String]| patterns.iter().any(|pattern| matches(pattern, function));
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.skip)
    }
}
