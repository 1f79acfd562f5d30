//! A compiler's settings by name, as other languages set them.

use crate::{Compiler, Error, OpenMp, Result};

impl Compiler {
    /// Sets the option of this name, which is that of its method with dashes, such as `fast-math`. A switch is `true`
    /// or `false`.
    pub fn set(self, option: &str, value: &str) -> Result<Self> {
        let expected = |what: &str| Error::Option(format!("{option} is {what}, not '{value}'"));
        let flag = || value.parse::<bool>().map_err(|_| expected("true or false"));
        let number = || value.parse::<u64>().map_err(|_| expected("a whole number"));
        Ok(match option {
            "backend" => self.backend(value.parse().map_err(|error| Error::Option(format!("{error}")))?),
            "level" => self.level(value.parse().map_err(Error::Option)?),
            "fast-math" => self.fast_math(flag()?),
            "relaxed-math" => self.relaxed_math(flag()?),
            "ignore-cost" => self.ignore_cost(flag()?),
            "serial" => self.serial(flag()?),
            "check-bounds" => self.check_bounds(flag()?),
            "perf-map" => self.perf_map(flag()?),
            "cache" => self.cache(flag()?),
            "cache-folder" => self.cache_folder(value),
            "cache-bytes" => self.cache_bytes(number()?),
            "swap-at-random" => self.swap_at_random(number()?),
            "openmp" => self.openmp(match value {
                "builtin" => OpenMp::Builtin,
                "process" => OpenMp::Process,
                _ => return Err(expected("builtin or process")),
            }),
            _ => return Err(Error::Option(format!("unknown option '{option}'"))),
        })
    }
}
