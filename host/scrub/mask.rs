//! Masks findings and shortens long text to its start and end.

use crate::domain::component::Finding;
use std::ops::Range;

/// Scrubbers see this much beyond each cut, so a secret that straddles one is
/// still whole to them. The longest PEM key fits.
const MARGIN: usize = 14 * 1024;

const OPENING: &str = "[redacted:";
const LONGEST_MASK: usize = OPENING.len() + 33;

fn is_label_byte(byte: &u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')
}

/// Of each mask in a text.
pub fn labels_in(text: &str) -> impl Iterator<Item = &str> {
    let labels = text.split(OPENING).skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    labels.filter(|label| label.len() <= 32 && label.as_bytes().iter().all(is_label_byte))
}

pub struct Excerpt {
    /// The text, less any of its middle that is too far from what is kept to matter.
    text: String,
    /// The part of `text` that is not kept.
    gap: Range<usize>,
    omitted: usize,
}

impl Excerpt {
    pub fn new(mut text: String, limit: usize) -> Self {
        if text.len() <= limit {
            return Excerpt { gap: text.len()..text.len(), omitted: 0, text };
        }
        let head = text.floor_char_boundary(limit / 2);
        let tail = text.len() - text.ceil_char_boundary(text.len() - limit / 2);
        let omitted = text.len() - head - tail;
        if omitted > 2 * MARGIN + 8 {
            text.replace_range(
                text.ceil_char_boundary(head + MARGIN)..text.floor_char_boundary(text.len() - tail - MARGIN),
                "\n",
            );
        }
        Excerpt { gap: head..text.len() - tail, omitted, text }
    }

    pub fn to_scan(&self) -> &str {
        &self.text
    }

    /// With a `*` for each byte that was found, so that offsets stay as they are.
    pub fn blanked(&self, findings: &[Finding]) -> String {
        let mut bytes = self.text.clone().into_bytes();
        findings.iter().for_each(|finding| bytes[finding.range.clone()].fill(b'*'));
        String::from_utf8_lossy(&bytes).into()
    }

    /// So that scrubbing again changes nothing, a mask is not masked.
    fn is_in_mask(&self, range: &Range<usize>) -> bool {
        let near = self.text.ceil_char_boundary(range.end.saturating_sub(LONGEST_MASK));
        let window = &self.text[near..self.text.floor_char_boundary(range.start + OPENING.len()).max(near)];
        let Some(start) = window.rfind(OPENING).map(|at| near + at).filter(|&start| start <= range.start) else {
            return false;
        };
        let label = self.text[start + OPENING.len()..].bytes().take(33).take_while(is_label_byte).count();
        let close = start + OPENING.len() + label;
        self.text[close..].starts_with(']') && range.end <= close + 1
    }

    pub fn masked(&self, mut findings: Vec<Finding>) -> String {
        // A range in blanked text may end inside a character that was there.
        for Finding { range, .. } in &mut findings {
            *range = self.text.floor_char_boundary(range.start)..self.text.ceil_char_boundary(range.end);
        }
        findings.retain(|finding| !self.is_in_mask(&finding.range));
        findings.sort_by_key(|finding| finding.range.start);
        let head = mask(&self.text, 0..self.gap.start, &findings);
        if self.omitted == 0 {
            return head;
        }
        format!(
            "{head}\n[… {} bytes left out …]\n{}",
            self.omitted,
            mask(&self.text, self.gap.end..self.text.len(), &findings)
        )
    }
}

fn mask(text: &str, kept: Range<usize>, findings: &[Finding]) -> String {
    let mut masked = String::with_capacity(kept.len());
    let mut done = kept.start;
    for Finding { range, label } in findings {
        let (start, end) = (range.start.max(kept.start), range.end.min(kept.end));
        if start >= end || end <= done {
            continue;
        }
        if start >= done {
            let is_plain = (1..=32).contains(&label.len()) && label.as_bytes().iter().all(is_label_byte);
            // A label must not bring back what it hides.
            let is_safe =
                is_plain && (label.len() < 16 && !label.contains(&text[start..end]) || !text.contains(label.as_str()));
            masked.extend([&text[done..start], OPENING, if is_safe { label } else { "secret" }, "]"]);
        }
        done = end;
    }
    masked + &text[done..kept.end]
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::base::seeded())]
        #[test]
        fn nothing_found_survives_any_cut(parts in prop::collection::vec(("[a語 ]{0,9}", 1..4000_usize, 0..9_usize), 1..6), limit in 2..200_usize) {
            let text: String = parts.iter().map(|(filler, times, secret)| filler.repeat(*times / 2) + &"秘".repeat(*secret)).collect();
            let excerpt = Excerpt::new(text.clone(), limit);
            let found = excerpt.to_scan().match_indices('秘').flat_map(|(at, _)| [at..at + 3, at..at + 3, at..at]);
            let masked = excerpt.masked(found.map(|range| Finding { range, label: "秘".into() }).collect());
            prop_assert!(!masked.contains('秘'));
            let visible = masked.replace("[redacted:secret]", "");
            prop_assert!(visible.len() <= limit + 40);
            if text.len() <= limit {
                prop_assert_eq!(visible, text.replace('秘', ""));
            }
        }
    }
}
