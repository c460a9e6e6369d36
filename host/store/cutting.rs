//! Cuts a chapter's events and memories into the passages that search ranks.

use super::Event;
use crate::agent;
use crate::domain::call::{Call, Outcome};
use crate::domain::content::Key;
use crate::domain::event::{Happening, Speaker};
use crate::domain::ids::EventId;
use crate::domain::lesson::Clue;
use crate::domain::memory::{Extra, Memory, Record};
use crate::scrub::Scrubbed;
use crate::words;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use unicode_segmentation::UnicodeSegmentation;

/// In bytes; about as much as an embedding model reads at once.
const LONGEST: usize = 900;

pub struct Cut {
    pub at: i64,
    /// Positions among the memories.
    pub memory: usize,
    pub exchange: Option<usize>,
    pub is_minor: bool,
    pub text: String,
    /// Splitting words is slow, so it is done only once they are needed, or a thread is free for it.
    pub terms: Option<String>,
}

pub fn terms_of(text: &str, at: i64) -> String {
    let terms = words::split(text).into_iter().map(|word| word.term);
    terms.chain(words::dates::of_time(at)).collect::<Vec<_>>().join(" ")
}

impl Cut {
    pub fn split_words(&mut self) {
        self.terms.get_or_insert_with(|| terms_of(&self.text, self.at));
    }
}

/// All that is distilled from one span of a session.
pub struct Chapter {
    pub(super) span: Range<i64>,
    pub(super) events: Vec<Event>,
    pub(super) memories: Vec<Scrubbed<Memory>>,
    pub(super) clues: Vec<Scrubbed<Clue>>,
    /// Of the turns, and of the summary.
    pub(super) cuts: (Vec<Cut>, Vec<Cut>),
}

impl Chapter {
    pub fn new(
        span: Range<i64>,
        events: Vec<Event>,
        memories: Vec<Scrubbed<Memory>>,
        clues: Vec<Scrubbed<Clue>>,
    ) -> Self {
        Chapter { cuts: cut(&events, &memories), span, events, memories, clues }
    }

    pub fn with_words_split(mut self) -> Self {
        self.cuts.0.iter_mut().chain(&mut self.cuts.1).for_each(Cut::split_words);
        self
    }
}

/// Whole sentences, in pieces of about equal length.
fn pieces(text: &str) -> Vec<String> {
    let length = text.len().div_ceil(text.len().div_ceil(LONGEST).max(1));
    let mut pieces = vec![String::new()];
    for sentence in text.split_sentence_bounds() {
        let atoms: Vec<&str> = if sentence.len() > LONGEST {
            sentence.split_inclusive([' ', ',', '、', '，']).collect()
        } else {
            vec![sentence]
        };
        for atom in atoms {
            match pieces.last_mut().filter(|piece| piece.len() < length) {
                Some(piece) => piece.push_str(atom),
                None => pieces.push(atom.into()),
            }
        }
    }
    pieces.iter().map(|piece| piece.trim()).filter(|piece| !piece.is_empty()).map(String::from).collect()
}

/// What a call was, and its output only if that is an error or the user's own.
fn of_call(call: Call<'_>, speaker: Speaker) -> [&str; 4] {
    let shows_output = call.outcome == Outcome::Error || speaker == Speaker::User;
    [call.description, call.command(), call.path, if shows_output { call.output } else { "" }]
}

/// Its title, and those of its lines that were not simply taken from what was said.
fn own_words(observation: &Memory, events: &HashMap<EventId, &Event>) -> Vec<String> {
    let plain = |text: &str| text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<Vec<_>>();
    let behind =
        observation.events.iter().filter_map(|id| events.get(id)).filter(|event| Call::of(&event.content).is_none());
    let said: HashSet<String> = behind.flat_map(|event| plain(&event.content.text)).collect();
    let is_corrected = observation.details.has(Extra::Corrected);
    let is_new = |line: &&String| {
        is_corrected || plain(line).iter().filter(|word| !word.is_empty() && !said.contains(*word)).count() > 2
    };
    let details = &observation.details;
    let lines = [&details.subtitle, &details.narrative].into_iter().chain(&details.facts).filter(is_new);
    [&observation.title].into_iter().chain(lines).cloned().collect()
}

/// The passages of the turns, in order, and those of the summary.
fn cut(events: &[Event], memories: &[Scrubbed<Memory>]) -> (Vec<Cut>, Vec<Cut>) {
    let of_sort = |record: Record| memories.iter().enumerate().filter(move |(_, memory)| memory.record == record);
    let owners = |record: Record| -> HashMap<EventId, usize> {
        of_sort(record)
            .rev()
            .flat_map(|(position, memory)| memory.events.iter().map(move |&id| (id, position)))
            .collect()
    };
    let (observation_of, exchange_of) = (owners(Record::Observation), owners(Record::Exchange));
    let place = |event: &Event| (observation_of.get(&event.id).copied(), exchange_of.get(&event.id).copied());
    let by_id = events.iter().map(|event| (event.id, event)).collect();
    let whole = |(position, memory): (usize, &Scrubbed<Memory>)| {
        let (at, is_minor) = (memory.created_at, memory.record == Record::Summary);
        let cut = move |text| Cut { at, memory: position, exchange: None, is_minor, text, terms: None };
        pieces(&format!("{}\n{}", memory.title, memory.body())).into_iter().map(cut)
    };

    let (mut cuts, mut introduced) = (Vec::new(), HashSet::new());
    for stretch in events.chunk_by(|a, b| place(a) == place(b)) {
        let (observation, exchange) = place(&stretch[0]);
        let Some(memory) = observation.or(exchange) else { continue };
        let first_time = observation.filter(|&position| introduced.insert(position));
        let mut said = first_time.map(|position| own_words(&memories[position], &by_id)).unwrap_or_default();
        let (mut done, mut retold) = (Vec::new(), Vec::new());
        for event in stretch {
            match Happening::of(&event.header, &event.content) {
                Happening::Call(call) => {
                    let users_words = [agent::reason_for_refusing(&event.content), event.content.get(Key::Answers)];
                    said.extend(users_words.into_iter().filter(|words| !words.is_empty()).map(String::from));
                    done.extend(of_call(call, event.header.speaker));
                }
                Happening::Report(text) => retold.push(text),
                Happening::Request(text) | Happening::Reply(text) | Happening::Stated(text) => said.push(text.into()),
                Happening::Interrupt => said.push(String::new()),
            }
        }
        done.extend(retold);
        let mut seen = HashSet::from([""]);
        done.retain(|line| seen.insert(line));
        for (text, is_minor) in [(said.join("\n"), false), (done.join("\n"), true)] {
            let at = stretch[0].header.at;
            cuts.extend(pieces(&text).into_iter().map(|text| Cut {
                at,
                memory,
                exchange,
                is_minor,
                text,
                terms: None,
            }));
        }
    }
    cuts.extend(of_sort(Record::Observation).filter(|(position, _)| !introduced.contains(position)).flat_map(whole));
    (cuts, of_sort(Record::Summary).flat_map(whole).collect())
}
