//! Reading numbers and words from bytes, without allocating. Case and the spaces around words do not matter.

pub const DEFAULT_SPIN_NANOSECONDS: u64 = 100_000;
pub const ACTIVE_SPIN_NANOSECONDS: u64 = 100_000_000;
/// `GOMP_SPINCOUNT` counts turns of a loop; we measure time.
pub const NANOSECONDS_PER_SPIN: u64 = 10;

/// What stands before and after the first `separator`.
pub fn split_at(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let mut parts = text.splitn(2, |&byte| byte == separator);
    parts.next().zip(parts.next())
}

pub fn number(text: &[u8]) -> Option<u64> {
    scaled(text, &[("", 1)])
}

/// The value of `OMP_STACKSIZE`, in bytes.
pub fn stack_size(text: &[u8]) -> Option<usize> {
    let bytes = scaled(text, &[("", 1 << 10), ("b", 1), ("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30)])?;
    usize::try_from(bytes).ok().filter(|&bytes| bytes >= 16 << 10)
}

/// The value of `OMP_WAIT_POLICY`, as nanoseconds to spin.
pub fn wait_policy(text: &[u8]) -> Option<u64> {
    keyword(text, &[("active", ACTIVE_SPIN_NANOSECONDS), ("passive", 0)])
}

/// The value of `GOMP_SPINCOUNT`, as nanoseconds to spin.
pub fn spin_count(text: &[u8]) -> Option<u64> {
    let units = &[("", 1), ("k", 1_000), ("m", 1_000_000), ("g", 1_000_000_000), ("t", 1_000_000_000_000)];
    let spins = keyword(text, &[("infinite", u64::MAX), ("infinity", u64::MAX)]).or_else(|| scaled(text, units))?;
    Some(spins.saturating_mul(NANOSECONDS_PER_SPIN))
}

pub fn keyword<T: Copy>(text: &[u8], words: &[(&str, T)]) -> Option<T> {
    let text = text.trim_ascii();
    let is_spelled =
        |word: &str| text.iter().map(u8::to_ascii_lowercase).eq(word.bytes().map(|it| it.to_ascii_lowercase()));
    words.iter().find(|(word, _)| is_spelled(word)).map(|&(_, meaning)| meaning)
}

fn scaled(text: &[u8], units: &[(&str, u64)]) -> Option<u64> {
    let text = text.trim_ascii();
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (digits, unit) = text.split_at_checked(length).filter(|_| length > 0)?;
    let value = digits.iter().try_fold(0u64, |value, digit| value.checked_mul(10)?.checked_add((digit - b'0').into()));
    value?.checked_mul(keyword(unit, units)?)
}
