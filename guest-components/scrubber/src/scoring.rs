//! Secrets with no format of their own. A value is one if its shape and its surroundings together score enough.

use crate::candidates::{self, is_in_word};
use crate::cues::Cue;
use crate::scan::{Hit, REACH, joined, near_run_end, run_end, run_start, token};
use crate::surroundings::Surroundings;
use crate::words::Words;
use crate::{layouts, stems};
use std::cell::LazyCell;
use std::ops::Range;

pub const ENOUGH: i32 = 10;
/// A cue bears on this many lines below it.
const LINES_BELOW: usize = 3;
/// In bytes. Plain words are looked at only this near to a cue that can speak for them.
const CLOSE: usize = 100;

/// With every byte where it was.
fn in_lower_case(text: &str) -> Vec<u8> {
    let mut lower = text.as_bytes().to_ascii_lowercase();
    for (at, upper) in text.char_indices().filter(|&(_, c)| ('À'..'\u{2000}').contains(&c)) {
        if let Some(small) = upper.to_lowercase().next().filter(|small| small.len_utf8() == upper.len_utf8()) {
            small.encode_utf8(&mut lower[at..]);
        }
    }
    lower
}

/// An option such as `-p`, or the `@` of a login.
fn has_short_cue(line: &[u8]) -> bool {
    let is_option = |three: &[u8]| three[..2] == *b" -" && b"pwakxuns".contains(&three[2]);
    let has_windows_option = || line.windows(4).any(|four| four == b" /p:" || four == b" /p ");
    line.contains(&b'-') && line.windows(3).any(is_option)
        || line.contains(&b'/') && has_windows_option()
        || line.contains(&b'@') && line.contains(&b':')
}

/// The lines that have a cue.
fn cued_lines(text: &str, lower: &[u8], stems: &[(usize, Cue)]) -> Vec<Range<usize>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let has_stem = stems.get(stems.partition_point(|&(at, _)| at < start)).is_some_and(|&(at, _)| at < end);
        if has_stem || has_short_cue(&lower[start..end]) {
            lines.push(start..end);
        }
        start = end;
    }
    lines
}

/// Each cued line with those below it, and joined where they meet.
fn stretches(text: &str, lines: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut all: Vec<Range<usize>> = Vec::new();
    for line in lines {
        let end = line.end + text[line.end..].split_inclusive('\n').take(LINES_BELOW).map(str::len).sum::<usize>();
        match all.last_mut().filter(|last| line.start <= last.end) {
            Some(last) => last.end = end,
            None => all.push(line.start..end),
        }
    }
    all
}

/// A quick look that spares most words the scoring.
fn has_a_chance(lower: &[u8], start: usize, stems: &[(usize, Cue)]) -> bool {
    let word = &lower[start..near_run_end(lower, start, is_in_word)];
    let is_unusual = word.len() >= 6 && word.iter().any(|byte| byte.is_ascii_digit() || b"!#@$%&*^~".contains(byte));
    let is_long = word.split(|byte| !byte.is_ascii_alphabetic()).any(|letters| letters.len() >= 14);
    let is_pointed_at = matches!(
        lower[..start],
        [.., b'"' | b'\'' | b':' | b'%' | b','] | [.., b'-', _] | [.., b'-', _, b' '] | [.., b'/', b' ']
    );
    let speaks_for_it = |&(at, cue): &(usize, Cue)| match cue {
        Cue::Password | Cue::Token => true,
        Cue::Other => is_pointed_at || matches!(lower[at], b'p' | b'_' | b'-' | b' ' | b'c' | b'k' | b's' | b'm'),
        _ => is_pointed_at,
    };
    let close = &stems[stems.partition_point(|&(at, _)| at + CLOSE < start)..];
    let mut close = close.iter().take_while(|&&(at, _)| at < start + CLOSE / 2);
    is_unusual
        || is_long
        || (word.len() >= 4 || is_pointed_at) && close.any(speaks_for_it)
        || is_pointed_at && word.len() >= 9
        || word.len() >= 9 && matches!(lower.get(start + word.len()), None | Some(b'\n'))
}

/// Within a picture's `data:` URL, or the name of a resource.
fn is_in_data(lower: &[u8], start: usize) -> bool {
    let word = &lower[run_start(lower, start, is_in_word)..start];
    word.windows(5).any(|five| five == b"data:" || five == b"arn:a") || word.ends_with(b"arn:")
}

/// A passphrase without quotes: small words from its label to the end of the line.
fn bare_phrase(lower: &[u8], text: &str, start: usize) -> Option<Hit> {
    let (&(b':' | b'='), label) = lower[..start].trim_ascii_end().split_last()? else { return None };
    let is_labelled = |names: &[&str]| names.iter().any(|name| label.trim_ascii_end().ends_with(name.as_bytes()));
    let end = near_run_end(text.as_bytes(), start, |byte| byte.is_ascii_lowercase() || byte == b' ');
    let lengths = || text[start..end].split(' ').map(str::len);
    let is_announced = || label[label.len().saturating_sub(CLOSE / 2)..].windows(6).any(|word| word == b"phrase");
    let is_phrase = is_labelled(&["phrase", "mnemonic", "seed"]) && lengths().count() >= 3
        || lengths().count() >= 12 && is_announced();
    let is_app_password = is_labelled(&["password", "pass"]) && lengths().eq([4; 4]);
    let ends_line = matches!(lower.get(end), None | Some(b'\n' | b'\r'));
    (ends_line && (is_phrase || is_app_password)).then_some((start..end, "password"))
}

fn scored<'a>(text: &'a str, start: usize, words: impl Fn() -> &'a Words<'a>) -> Option<Hit> {
    candidates::at(text, start).find_map(|candidate| {
        let (points, cue) = Surroundings::of(words(), &candidate)?.judge();
        let Range { start, mut end } = candidate.range;
        if end - start >= REACH - 8 {
            end = run_end(text.as_bytes(), end, token);
        }
        let label = if cue == Cue::Password { "password" } else { "secret" };
        (candidate.shape.points() + points >= ENOUGH).then_some((start..end, label))
    })
}

/// `known` are the hits so far, in order, which are not looked at again.
pub fn find(text: &str, known: &[Hit]) -> Vec<Hit> {
    let lower = in_lower_case(text);
    let stems: Vec<(usize, Cue)> = stems::all_in(&lower).collect();
    let lines = cued_lines(text, &lower, &stems);
    let (laid_out, mut hits) = (layouts::find(text, lines.iter().map(|line| line.start)), Vec::new());
    let is_known =
        |at: usize| known.get(known.partition_point(|(it, _)| it.end <= at)).is_some_and(|(it, _)| it.start <= at);
    for stretch in stretches(text, &lines) {
        let (words, mut done) = (LazyCell::new(|| Words::of(text, stretch.clone(), &stems)), 0);
        for start in stretch.clone().filter(|&at| candidates::may_begin(text.as_bytes(), at)) {
            if start < done || !has_a_chance(&lower, start, &stems) || is_known(start) || is_in_data(&lower, start) {
                continue;
            }
            if let Some(hit) = bare_phrase(&lower, text, start).or_else(|| scored(text, start, || &words)) {
                done = hit.0.end;
                hits.push(hit);
            }
        }
    }
    // A cell's borders are known better than a word's.
    joined(laid_out, hits)
}
