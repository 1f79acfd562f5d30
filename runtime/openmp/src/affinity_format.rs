//! The text that describes a thread's affinity, as `OMP_AFFINITY_FORMAT` lays it out.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::os::{self, cpus::CpuSet};
use crate::settings::settings;
use crate::sync::locked::Locked;
use crate::team::thread::current;
use crate::text::format;

const FIELDS: [(&str, u8); 10] = [
    ("{team_num}", b't'),
    ("{num_teams}", b'T'),
    ("{nesting_level}", b'L'),
    ("{thread_num}", b'n'),
    ("{num_threads}", b'N'),
    ("{ancestor_tnum}", b'a'),
    ("{host}", b'H'),
    ("{process_id}", b'P'),
    ("{native_thread_id}", b'i'),
    ("{thread_affinity}", b'A'),
];
const WIDEST_FIELD: usize = 1 << 20;

/// What `omp_set_affinity_format` last set.
static CHOSEN: Locked<Option<Vec<u8>>> = Locked::new(None);

pub fn set(format: &[u8]) {
    CHOSEN.with(|chosen| *chosen = Some(format.into()));
}

pub fn get() -> Vec<u8> {
    CHOSEN.with(|chosen| chosen.clone()).unwrap_or_else(|| settings().affinity_format.as_bytes().into())
}

/// Describes the calling thread. An empty `format` means the one that is set.
pub fn capture(format: &[u8]) -> Vec<u8> {
    if format.is_empty() { expand(&get(), &field) } else { expand(format, &field) }
}

pub fn display(format: &[u8]) {
    os::print(format_args!("{}\n", String::from_utf8_lossy(&capture(format))));
}

fn field(letter: u8) -> Option<String> {
    let member = current();
    let region = member.team.region();
    Some(match letter {
        b't' => member.contention_group().team_number.get().to_string(),
        b'T' => (member.contention_group().last_team.get() + 1).to_string(),
        b'L' => region.level.to_string(),
        b'n' => member.number.to_string(),
        b'N' => region.size.to_string(),
        b'a' => region.parent.map_or(-1, |parent| i64::from(parent.number)).to_string(),
        b'H' => os::host_name(),
        b'P' => os::process_id().to_string(),
        b'i' => format!("{:#x}", os::this_thread()),
        b'A' => {
            member.placement.get().place.map_or_else(CpuSet::available, |at| settings().places[at as usize]).to_string()
        }
        _ => return None,
    })
}

/// A `%` that starts no valid field stands for itself.
fn expand(mut format: &[u8], field: &dyn Fn(u8) -> Option<String>) -> Vec<u8> {
    let mut text = Vec::new();
    while let [first, rest @ ..] = format {
        format = rest;
        if *first != b'%' {
            text.push(*first);
        } else if let Some((value, rest)) = expand_field(rest, field) {
            text.extend_from_slice(value.as_bytes());
            format = rest;
        } else {
            text.push(b'%');
            format = rest.strip_prefix(b"%").unwrap_or(rest);
        }
    }
    text
}

/// Expands `[[0].][width]name`, and returns what follows it too.
fn expand_field<'a>(format: &'a [u8], field: &dyn Fn(u8) -> Option<String>) -> Option<(String, &'a [u8])> {
    let (filler, format) = match format {
        [b'0', b'.', rest @ ..] => (Some("0"), rest),
        [b'.', rest @ ..] => (Some(" "), rest),
        _ => (None, format),
    };
    let (digits, format) = format.split_at(format.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let width = digits.iter().fold(0, |width, digit| WIDEST_FIELD.min(width * 10 + usize::from(digit - b'0')));
    let long_name = FIELDS.iter().find_map(|(name, letter)| Some((letter, format.strip_prefix(name.as_bytes())?)));
    let (&letter, rest) = long_name.or(format.split_first())?;
    let mut value = field(letter)?;
    let missing = width.saturating_sub(value.len());
    match filler {
        None => value += &" ".repeat(missing),
        Some("0") if !matches!(letter, b'H' | b'A') => {
            let prefix = ["-", "0x"].iter().find(|prefix| value.starts_with(**prefix)).map_or(0, |prefix| prefix.len());
            value.insert_str(prefix, &"0".repeat(missing));
        }
        Some(_) => value.insert_str(0, &" ".repeat(missing)),
    }
    Some((value, rest))
}

#[cfg(test)]
mod tests {
    fn expand(format: &str) -> String {
        let values = [(b'n', "7"), (b'a', "-1"), (b'H', "box")];
        let field = |letter| values.iter().find(|value| value.0 == letter).map(|value| value.1.into());
        String::from_utf8(super::expand(format.as_bytes(), &field)).unwrap()
    }

    #[test]
    fn fields_are_padded_as_asked() {
        assert_eq!(expand("%n|%3n|%.3{thread_num}|%0.3n|%0.4a|%0.4H|%%n"), "7|7  |  7|007|-001| box|%n");
    }

    #[test]
    fn what_is_not_a_field_is_copied() {
        assert_eq!(expand("%z %{nothing} é%.3"), "%z %{nothing} é%.3");
    }
}
