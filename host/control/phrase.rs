//! Text to forget by. It is looked for only in what people and tools wrote, never in Daybook's own labels.

use crate::base::text::one_line;
use crate::domain::content::{Content, Key, Source};
use crate::domain::memory::Kind;
use anyhow::{Result, ensure};
use regex::Regex;

/// What git calls a first branch.
const USUAL_BRANCHES: [&str; 2] = ["main", "master"];

pub struct Phrase {
    wanted: String,
    own_marks: Regex,
}

/// Titles drop Markdown's emphasis, and people copy from titles.
fn plain(text: &str) -> String {
    one_line(&text.replace(['`', '*'], "")).to_lowercase()
}

impl Phrase {
    pub fn new(text: &str) -> Result<Self> {
        let wanted = plain(text);
        ensure!(wanted.len() >= 3, "that text is too short to forget by\nhint: give at least three letters");
        Ok(Phrase { wanted, own_marks: Regex::new(r"\[redacted:[a-z0-9-]+\]|\[… \d+ bytes left out …\]")? })
    }

    /// In any case, and across line breaks.
    pub fn is_in(&self, text: &str) -> bool {
        self.own_marks.split(text).any(|written| plain(written).contains(&self.wanted))
    }

    pub fn is_in_content(&self, content: &Content) -> bool {
        content.values().any(|(key, value)| match key {
            Some(Key::Branch) => !USUAL_BRANCHES.contains(&value) && self.is_in(value),
            Some(Key::Concepts) => {
                value.lines().any(|concept| Kind::from_word(concept).is_none() && self.is_in(concept))
            }
            Some(Key::Todos) => value.lines().filter_map(|task| task.rsplit('\t').next()).any(|it| self.is_in(it)),
            _ => Source::of(key) == Source::Written && self.is_in(value),
        })
    }
}
