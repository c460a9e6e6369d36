//! Byte-level steps that the rules share. Classes are ASCII, so a run always
//! ends on a character boundary.

use std::ops::Range;

pub type Hit = (Range<usize>, &'static str);

/// No rule looks further than this for a delimiter, which keeps the scan linear.
pub const REACH: usize = 512;

pub const SLOTS: usize = 1 << 13;

/// Hashes three bytes, for tables of what may start with them.
pub const fn slot(first: u8, second: u8, third: u8) -> usize {
    (u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize
}

pub fn alphanumeric(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

pub fn url_safe(byte: u8) -> bool {
    alphanumeric(byte) || matches!(byte, b'-' | b'_')
}

pub fn dotted(byte: u8) -> bool {
    url_safe(byte) || byte == b'.'
}

pub fn base64(byte: u8) -> bool {
    alphanumeric(byte) || matches!(byte, b'+' | b'/' | b'=')
}

pub fn token(byte: u8) -> bool {
    dotted(byte) || base64(byte) || matches!(byte, b'~' | b'%')
}

pub fn blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Where the run of `class` that starts at `from` ends.
pub fn run_end(bytes: &[u8], from: usize, class: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| class(byte)).count()
}

/// Like [`run_end`], but gives up after [`REACH`] bytes.
pub fn near_run_end(bytes: &[u8], from: usize, class: impl Fn(u8) -> bool) -> usize {
    run_end(&bytes[..bytes.len().min(from + REACH)], from, class)
}

/// Where the run of `class` that ends at `to` starts, at most 64 bytes back.
pub fn run_start(bytes: &[u8], to: usize, class: impl Fn(u8) -> bool) -> usize {
    to - bytes[..to].iter().rev().take(64).take_while(|&&byte| class(byte)).count()
}

/// True after a non-word byte, and after an escape such as `\n` or `%3D`.
pub fn is_word_start(bytes: &[u8], at: usize) -> bool {
    match bytes[..at] {
        [.., b'\\', b'n' | b't' | b'r'] | [] => true,
        [.., b'%', high, low] if high.is_ascii_digit() && low.is_ascii_hexdigit() => true,
        [.., last] => !alphanumeric(last),
    }
}

pub fn starts_with_any_case(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// The line so far, at most [`REACH`] bytes of it.
pub fn line_before(text: &str, at: usize) -> &str {
    let window = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    window.rsplit('\n').next().unwrap_or_default()
}

/// `first`, which are in order, and those of `more` that touch none of them.
pub fn joined(first: Vec<Hit>, mut more: Vec<Hit>) -> Vec<Hit> {
    more.retain(|(range, _)| {
        let next = first.get(first.partition_point(|(known, _)| known.end <= range.start));
        next.is_none_or(|(known, _)| known.start >= range.end)
    });
    [first, more].concat()
}
