//! Keeps of a model's observation only what its events support.

use crate::base::text::one_line;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Speaker};
use crate::domain::memory::{Extra, Kind};
use crate::sandbox::Draft;
use crate::store::Event;
use crate::words::{self, Shape};
use std::collections::HashSet;

const TYPES: [&str; 6] = ["bugfix", "feature", "refactor", "discovery", "decision", "change"];
/// Of each kind, for one observation.
const MOST_LESSONS: usize = 2;

pub struct Ground {
    terms: HashSet<String>,
    /// In another language, only names and numbers can be compared.
    is_translated: bool,
}

impl Ground {
    pub fn of<'a>(events: impl IntoIterator<Item = &'a Event>, is_translated: bool) -> Self {
        let values = events.into_iter().flat_map(|event| event.content.values());
        let texts = values.filter(|&(key, _)| key != Some(Key::Lines)).map(|(_, text)| text);
        Ground { terms: texts.flat_map(words::split).map(|word| word.term).collect(), is_translated }
    }

    /// Every name and number in it occurs in the events, and at least `share` of its other words.
    fn supports(&self, text: &str, share: f32) -> bool {
        let words = words::split(text);
        let is_exact = |word: &&words::Word| {
            word.term.contains(|c: char| c.is_ascii_digit())
                || word.shape == Shape::Joined && !text[word.range.clone()].contains('-')
        };
        let (exact, plain): (Vec<_>, Vec<_>) =
            words.iter().filter(|word| word.shape != Shape::Slight).partition(is_exact);
        let found = plain.iter().filter(|word| self.terms.contains(&word.term)).count();
        !words.is_empty()
            && exact.iter().all(|word| self.terms.contains(&word.term))
            && (self.is_translated || found as f32 >= share * plain.len() as f32)
    }

    /// One to a line.
    pub fn supported(&self, statements: &[String]) -> String {
        statements
            .iter()
            .filter(|text| self.supports(text, 0.5))
            .map(|text| text.replace('\n', " "))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn sentences(&self, text: &str) -> String {
        unicode_segmentation::UnicodeSegmentation::split_sentence_bounds(text)
            .filter(|sentence| self.supports(sentence, 0.25))
            .collect::<String>()
            .trim()
            .into()
    }

    /// Empty if not even its title holds. Its files stay those that the events show.
    pub fn rewrite(&self, draft: &Draft, offline_narrative: &str) -> Content {
        let details = &draft.details;
        if !self.supports(&draft.title, 0.3) {
            return Content::default();
        }
        let mut content = Content::of(
            Some(self.sentences(&details.narrative))
                .filter(|text| !text.is_empty())
                .unwrap_or(offline_narrative.into()),
        );
        content.set(Key::Title, draft.title.as_str());
        content.set(Key::Subtitle, self.sentences(&details.subtitle));
        content.set(Key::Facts, self.supported(&details.facts));
        content.set(
            Key::Kind,
            details.extra(Extra::Kind).find(|word| Kind::from_word(word).is_some()).unwrap_or_default(),
        );
        content.set(Key::Type, details.extra(Extra::Type).find(|word| TYPES.contains(word)).unwrap_or_default());
        content.set(
            Key::Concepts,
            details.extra(Extra::Concept).filter(|word| word.len() <= 40).collect::<Vec<_>>().join("\n").to_lowercase(),
        );
        content.set(Key::Speaker, "assistant");
        content
    }
}

/// The lessons that it proposes, each with its kind before a tab. What a page or a file merely says supports none.
pub fn lessons(draft: &Draft, events: &[Event], is_translated: bool) -> String {
    let has_failed = |event: &Event| event.content.outcome() == Some(Outcome::Error);
    let is_said = |event: &Event| {
        event.header.kind.is_request()
            || event.header.kind == EventKind::Reply && event.header.speaker == Speaker::Assistant
    };
    let mut ground = Ground::of(events.iter().filter(|event| is_said(event) || has_failed(event)), is_translated);
    let done =
        events.iter().flat_map(|event| [Key::Command, Key::Path, Key::Answers].map(|key| event.content.get(key)));
    ground.terms.extend(done.flat_map(words::split).map(|word| word.term));
    let proposed = [Extra::Pitfall, Extra::Decision, Extra::Rule]
        .into_iter()
        .flat_map(|kind| draft.details.extra(kind).take(MOST_LESSONS).map(move |text| (kind, one_line(text))));
    let supported = proposed.filter(|(_, text)| ground.supports(text, 0.6));
    supported.map(|(kind, text)| format!("{}\t{text}", kind.word())).collect::<Vec<_>>().join("\n")
}
