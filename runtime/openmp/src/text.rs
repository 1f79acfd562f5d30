//! Formatting into a string.

/// As `alloc::format!`, whose precompiled code would make the C libraries need an unwinder.
macro_rules! format {
    ($($arguments:tt)*) => {{
        let mut text = alloc::string::String::new();
        let _ = core::fmt::write(&mut text, format_args!($($arguments)*));
        text
    }};
}

pub(crate) use format;
