//! Text to forget by. It is looked for only in what people and tools wrote, never in Daybook's own labels.

use crate::base::text::one_line;
use crate::model::event::Content;
use crate::model::memory::Kind;
use anyhow::{Result, ensure};
use regex::Regex;

/// The fields whose values Daybook or the client chose.
const LABELS: [&str; 10] =
    ["covers", "ending", "extra", "importance", "kind", "pinned", "record", "speaker", "tool", "type"];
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
        let is_in_field = |(key, value): &(String, String)| match key.as_str() {
            "branch" => !USUAL_BRANCHES.contains(&value.as_str()) && self.is_in(value),
            "concepts" => value.lines().any(|concept| Kind::from_word(concept).is_none() && self.is_in(concept)),
            "todos" => value.lines().filter_map(|task| task.rsplit('\t').next()).any(|subject| self.is_in(subject)),
            key => !LABELS.contains(&key) && !Content::MADE_BY_HOST.contains(&key) && self.is_in(value),
        };
        self.is_in(&content.text) || content.fields.iter().any(is_in_field)
    }
}
