//! Keeps prompts and tools' output from reaching a team inside an observation.

use crate::domain::content::Content;
use crate::domain::event::EventKind;
use crate::domain::memory::{Extra, Kind, Memory};
use std::collections::HashSet;

/// This many letters and digits in a row make a quotation.
const QUOTATION: usize = 20;
/// An agent gives its reasons in the terms in which the task was put, so in its own sentence it takes some ten words.
const QUOTATION_IN_REASON: usize = 50;

type Letters = Vec<char>;

fn letters(text: &str) -> Letters {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A shorter text must be in a source whole.
fn shares(text: &[char], sources: &[Letters], length: usize) -> bool {
    let length = length.min(text.len()).max(1);
    let stretches: HashSet<&[char]> = text.windows(length).collect();
    sources.iter().any(|source| source.windows(length).any(|stretch| stretches.contains(stretch)))
}

/// Each keeps the space after it. A dot within `config.toml` or `v1.2` ends none.
fn sentences(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, c) in text.char_indices() {
        if matches!(c, '。' | '！' | '？' | '\n') || c == ' ' && matches!(previous, '.' | '!' | '?') {
            found.push(&text[start..at + c.len_utf8()]);
            start = at + c.len_utf8();
        }
        previous = c;
    }
    found.push(&text[start..]);
    found
}

struct Sources {
    prompts: Vec<Letters>,
    outputs: Vec<Letters>,
    replies: Vec<Letters>,
    /// They travel anyway, so naming one quotes nothing.
    files: Vec<String>,
    is_decision: bool,
}

impl Sources {
    /// `may_restate` lets the agent's own sentence repeat a few words, though no long one: that may be somebody's id.
    fn is_quoted(&self, line: &str, sources: &[Letters], may_restate: bool) -> bool {
        let whole = letters(line);
        let is_restated = may_restate && shares(&whole, &self.replies, whole.len());
        let parted = self.files.iter().fold(line.to_owned(), |line, file| line.replace(file, "\0"));
        let any_shares = |parts: std::str::Split<&[char]>, length| {
            parts.map(letters).any(|part| part.len() >= length && shares(&part, sources, length))
        };
        shares(&whole, sources, whole.len())
            || any_shares(parted.split(&['\0']), if is_restated { QUOTATION_IN_REASON } else { QUOTATION })
            || any_shares(parted.split(&['\0', ' ', '、', '，']), QUOTATION)
    }

    fn quotes_prompt(&self, line: &str) -> bool {
        self.is_quoted(line, &self.prompts, true)
    }

    fn quotes_output(&self, line: &str) -> bool {
        self.is_quoted(line, &self.outputs, self.is_decision)
    }

    fn is_own(&self, line: &str) -> bool {
        !self.quotes_prompt(line) && !self.quotes_output(line)
    }
}

/// `behind` are its events. `None` if nothing is left to call it by.
pub fn without_quotations(mut memory: Memory, behind: &[(EventKind, &Content)]) -> Option<Memory> {
    let texts = |is_wanted: fn(EventKind) -> bool| {
        behind.iter().filter(|(kind, _)| is_wanted(*kind)).map(|(_, content)| letters(&content.text)).collect()
    };
    let details = &mut memory.details;
    let paths = details.files.iter().chain(&details.files_read);
    let names = paths.clone().filter_map(|path| path.rsplit('/').next());
    let sources = Sources {
        prompts: texts(EventKind::is_request),
        outputs: texts(|kind| matches!(kind, EventKind::Tool | EventKind::Shell)),
        replies: texts(|kind| kind == EventKind::Reply),
        files: paths
            .map(String::as_str)
            .chain(names)
            .filter(|name| name.contains(['.', '/']))
            .map(String::from)
            .collect(),
        is_decision: matches!(memory.kind, Kind::Decision | Kind::TradeOff | Kind::WhyItExists)
            || details.has(Extra::Chooses),
    };
    details.subtitle.clear();
    let unlabelled = |fact: &str| fact.split_once(": ").map_or(fact, |(_, rest)| rest).to_owned();
    details.facts.retain(|fact| sources.is_own(fact) && sources.is_own(&unlabelled(fact)));
    let own_sentences = sentences(&details.narrative).into_iter().filter(|sentence| sources.is_own(sentence));
    details.narrative = own_sentences.collect::<String>().trim().into();
    // A commit's subject is in git's output too, and is no secret from the team.
    let quotes_output = !details.has(Extra::Commit) && sources.quotes_output(&memory.title);
    if quotes_output || sources.quotes_prompt(&memory.title) {
        memory.title = Some(details.narrative.clone()).filter(|narrative| !narrative.is_empty())?;
    }
    Some(memory)
}

#[test]
fn a_dot_within_a_name_ends_no_sentence() {
    assert_eq!(
        sentences("See config.toml of v1.2. Why? 好。Done"),
        ["See config.toml of v1.2. ", "Why? ", "好。", "Done"]
    );
}
