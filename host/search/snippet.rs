//! The part of a passage that shows why it was found.

use super::keywords::Keywords;
use crate::base::text::{clip, one_line};
use crate::shell::globs::without_bold;
use crate::words;
use serde::Serialize;
use std::ops::Range;

const COLUMNS: usize = 160;
/// Matches within this many bytes are shown together.
const WINDOW: usize = 130;
const LEAD_IN: usize = 40;

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct Snippet {
    pub text: String,
    /// The matching words, in order and apart.
    #[serde(skip)]
    pub matches: Vec<Range<usize>>,
}

/// Each matching word, and which of the query's terms it is.
fn matches(text: &str, keywords: &Keywords) -> Vec<(Range<usize>, usize)> {
    let terms = &keywords.query.terms;
    let matching =
        |word: words::Word| Some((word.range, terms.iter().position(|term| term.likeness(&word.term) > 0.0)?));
    let mut found: Vec<_> = words::split(text).into_iter().filter_map(matching).collect();
    found.sort_by_key(|(range, _)| range.start);
    found
}

impl Snippet {
    /// `title` is shown beside it, so it is not repeated.
    pub fn of(passage: &str, title: &str, keywords: &Keywords) -> Self {
        let lines = passage
            .strip_prefix(&format!("{title}\n"))
            .unwrap_or(passage)
            .lines()
            .map(|line| line.trim_start_matches(['#', '-', ' ']).trim_end());
        // A line with no end of its own would run into the next, which may be another speaker's.
        let ended = lines
            .filter(|line| !line.is_empty() && !line.starts_with("```"))
            .map(|line| format!("{line}{}", if line.ends_with(char::is_alphanumeric) { " · " } else { " " }));
        let text = one_line(without_bold(&ended.collect::<String>()).trim_end_matches([' ', '·']));
        let found = matches(&text, keywords);
        let worth = |first: usize| {
            let together = found[first..].iter().take_while(|(range, _)| range.end <= found[first].0.start + WINDOW);
            let terms: std::collections::BTreeSet<usize> = together.map(|&(_, term)| term).collect();
            terms.into_iter().map(|term| keywords.rarity(term)).sum::<f32>()
        };
        let best =
            (0..found.len()).rev().map(|first| (worth(first), found[first].0.start)).max_by(|a, b| a.0.total_cmp(&b.0));
        let first_match = best.map_or(0, |(_, start)| start);
        let earliest = text.ceil_char_boundary(first_match.saturating_sub(LEAD_IN));
        let before = &text[earliest..first_match];
        let after = |mark: &str, at: Option<usize>| at.map(|at| earliest + at + mark.len());
        let sentence =
            [". ", " · ", "。", "? ", "! "].into_iter().filter_map(|mark| after(mark, before.rfind(mark))).max();
        let (start, ellipsis) = match sentence {
            Some(start) => (start, ""),
            None if earliest == 0 => (0, ""),
            None => (after(" ", before.find(' ')).unwrap_or(earliest), "…"),
        };
        let text = clip(&format!("{ellipsis}{}", &text[start..]), COLUMNS);
        let mut apart: Vec<Range<usize>> = Vec::new();
        for (range, _) in
            matches(&text, keywords).into_iter().filter(|&(_, term)| keywords.query.terms[term].weight > 0.5)
        {
            match apart.last_mut().filter(|last| range.start <= last.end) {
                Some(last) => last.end = last.end.max(range.end),
                None => apart.push(range),
            }
        }
        Snippet { text, matches: apart }
    }
}
