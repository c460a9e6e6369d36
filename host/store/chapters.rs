//! Cuts a long session into chapters, so that a new turn costs no more than the
//! last chapter does, however long the session has grown.

use super::Slot;
use std::ops::Range;

/// After this many events, the next request opens a chapter.
const LONG: usize = 500;
/// A single turn is cut here.
const LONGEST: usize = 1200;

/// Spans of time that together cover all of it. Erased events count, so that erasing moves no border.
pub fn of(outline: &[Slot]) -> Vec<Range<i64>> {
    let last_kept = outline.iter().rposition(|slot| !slot.is_erased).map_or(0, |last| last + 1);
    let mut starts = vec![i64::MIN];
    let mut length = 0;
    for &Slot { at, kind, .. } in &outline[..last_kept] {
        if (length >= LONGEST || length >= LONG && kind.starts_turn()) && starts.last() != Some(&at) {
            starts.push(at);
            length = 0;
        }
        length += 1;
    }
    starts.iter().zip(starts.iter().skip(1).chain([&i64::MAX])).map(|(&start, &end)| start..end).collect()
}
