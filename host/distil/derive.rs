//! Makes memories from one chapter of events.

use super::Components;
use crate::base::text::{clip, one_line};
use crate::domain::call::{Action, Call, Outcome};
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Happening, Header, Speaker};
use crate::domain::ids::EventId;
use crate::domain::memory::{Amending, Kind, Memory, Record};
use crate::project::Place;
use crate::sandbox::{Draft, Work};
use crate::store::{Amendment, Event, SettledObservation, Slot};
use anyhow::Result;
use std::collections::{HashMap, HashSet};

const TITLE_COLUMNS: usize = 120;
/// As much of a prompt, command or error as a classifier needs.
const EVIDENCE_COLUMNS: usize = 1000;

fn parts<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<(&'a Header, &'a Content)> {
    events.into_iter().map(|event| (&event.header, &*event.content)).collect()
}

pub fn by_id(events: &[Event]) -> HashMap<EventId, &Event> {
    events.iter().map(|event| (event.id, event)).collect()
}

fn title(text: &str, columns: usize) -> String {
    clip(&one_line(&text[..text.floor_char_boundary(columns * 8)]), columns)
}

/// A memory of these events, dated by the first and on the branch of the last.
fn memory_of<'a>(record: Record, events: impl DoubleEndedIterator<Item = &'a Event> + Clone) -> Memory {
    let mut memory = Memory::new(record, events.clone().map(|event| event.id).collect());
    memory.created_at = events.clone().next().map_or(0, |event| event.header.at);
    memory.branch = events
        .rev()
        .map(|event| event.content.get(Key::Branch))
        .find(|branch| !branch.is_empty())
        .unwrap_or_default()
        .into();
    memory
}

fn evidence<'a>(draft: &'a Draft, events: &[Event]) -> Work<'a> {
    let mut work = Work { draft, prompts: Vec::new(), commands: Vec::new(), errors: Vec::new() };
    for Event { header, content, .. } in draft.events.iter().map(|&position| &events[position]) {
        let short = |text| clip(text, EVIDENCE_COLUMNS);
        match Happening::of(header, content) {
            Happening::Request(text) => work.prompts.push(short(text)),
            Happening::Call(call @ Call { action: Action::Ran { command }, .. }) => match call.outcome {
                Outcome::Ok => work.commands.push(short(command)),
                Outcome::Error => work.errors.push(short(call.output)),
                _ => {}
            },
            _ => {}
        }
    }
    work
}

pub fn observations(components: &Components, place: &Place, events: &[Event]) -> Result<Vec<Memory>> {
    let mut drafts = components.summarize(place, |summarizer| summarizer.observe(&parts(events)))?;
    // Its first event is an observation's identity, so two cannot share one.
    let mut taken = HashSet::new();
    drafts.retain_mut(|draft| {
        let free = draft.events.iter().position(|&position| taken.insert(position));
        free.inspect(|&free| draft.events.swap(0, free)).is_some()
    });
    let work: Vec<Work> = drafts.iter().map(|draft| evidence(draft, events)).collect();
    let labels = components.classify(place, |classifier| classifier.label(&work))?;
    let labelled = drafts.into_iter().zip(labels).map(|(mut draft, labels)| {
        draft.details.concepts = labels.concepts.iter().take(16).map(|concept| title(concept, 40)).collect();
        draft.details.extras.extend(labels.extras);
        let base = memory_of(Record::Observation, draft.events.iter().map(|&position| &events[position]));
        Memory {
            kind: Kind::from_word(&labels.kind).unwrap_or(Kind::Discovery),
            work_type: title(&labels.work_type, 40),
            title: title(&draft.title, TITLE_COLUMNS),
            speaker: draft.speaker,
            importance: draft.importance,
            details: draft.details,
            ..base
        }
    });
    Ok(labelled.collect())
}

/// `None` for a session in which nothing was asked or done.
pub fn summary(
    components: &Components,
    place: &Place,
    observations: Vec<&Memory>,
    events: &[&Event],
) -> Result<Option<Memory>> {
    if events.is_empty()
        || observations.is_empty() && !events.iter().any(|event| event.header.kind == EventKind::Prompt)
    {
        return Ok(None);
    }
    let sum_up = |summarizer: &crate::sandbox::Summarizer| {
        summarizer.sum_up(observations.iter().copied().map(draft_of).collect(), &parts(events.iter().copied()))
    };
    let details = components.summarize(place, sum_up)?;
    let mut memory = memory_of(Record::Summary, events.iter().copied());
    // Its source is how the session began and how it ended.
    let first_prompt = events.iter().find(|event| event.header.kind == EventKind::Prompt).unwrap_or(&events[0]);
    let last_reply = events.iter().rfind(|event| event.header.kind == EventKind::Reply);
    memory.events = [first_prompt].into_iter().chain(last_reply).map(|event| event.id).collect();
    memory.created_at = last_reply
        .into_iter()
        .chain(events.iter().rfind(|event| matches!(event.header.kind, EventKind::Prompt | EventKind::Tool)))
        .map(|event| event.header.at)
        .max()
        .unwrap_or(memory.created_at);
    let request =
        details.summary.as_ref().map(|summary| summary.request.as_str()).filter(|request| !request.is_empty());
    let stand_in = observations.first().filter(|_| request.is_none());
    memory.title = title(request.or(stand_in.map(|first| first.title.as_str())).unwrap_or("Session"), TITLE_COLUMNS);
    memory.speaker = stand_in.map_or(memory.speaker, |first| first.speaker);
    Ok(Some(Memory { details, ..memory }))
}

/// `None` for a turn with nothing to find. `has_lost` says that some of it was erased.
pub fn exchange(turn: &[&Event], has_lost: bool) -> Option<Memory> {
    let opening = turn
        .iter()
        .find(|event| event.header.kind.is_request())
        .or(turn.iter().find(|event| event.header.kind != EventKind::Interrupt))?;
    let is_bare_command = turn.len() == 1
        && !has_lost
        && opening.header.kind == EventKind::Command
        && !opening.content.text.contains(' ');
    let content = &opening.content;
    let words = [content.get(Key::Command), content.get(Key::Path), &content.text, content.get(Key::Tool)]
        .into_iter()
        .find(|words| !words.trim().is_empty())?;
    let speaker = if opening.header.kind == EventKind::Tool { Speaker::Tool } else { opening.header.speaker };
    (!is_bare_command).then(|| Memory {
        title: title(words, 80),
        speaker,
        ..memory_of(Record::Exchange, turn.iter().copied())
    })
}

/// Every turn, so that what is too slight for an observation can still be found.
/// An erased prompt still ends the turn before it.
pub fn exchanges(events: &[Event], outline: &[Slot]) -> Vec<Memory> {
    let by_id = by_id(events);
    let of_turn = |turn: &[Slot]| {
        let events: Vec<&Event> = turn.iter().filter_map(|slot| by_id.get(&slot.event).copied()).collect();
        exchange(&events, turn.iter().any(|slot| slot.is_erased))
    };
    outline.chunk_by(|_, next| !next.kind.starts_turn()).filter_map(of_turn).collect()
}

/// Those that begin among `events`.
pub fn settled(
    components: &Components,
    place: &Place,
    all: &[SettledObservation],
    events: &[Event],
) -> Result<Vec<Memory>> {
    let (by_id, mut memories) = (by_id(events), Vec::new());
    for settled in all.iter().filter(|settled| by_id.contains_key(&settled.events[0])) {
        let own: Vec<&Event> = settled.events.iter().filter_map(|id| by_id.get(id).copied()).collect();
        let blank = memory_of(Record::Observation, own.iter().copied());
        memories.push(match settled.restore(blank.clone()) {
            Some(memory) => memory,
            None => {
                Memory { events: blank.events, created_at: blank.created_at, ..described_anew(components, place, own)? }
            }
        });
    }
    Ok(memories)
}

/// One observation for what is left of one, even if the summarizer finds nothing to say.
fn described_anew(components: &Components, place: &Place, mut events: Vec<&Event>) -> Result<Memory> {
    events.sort_by_key(|event| (event.header.at, event.id));
    let drafts = observations(components, place, &events.iter().copied().cloned().collect::<Vec<_>>())?;
    let widest = drafts.into_iter().rev().max_by_key(|draft| draft.events.len());
    let plain = || {
        let title = exchange(&events, true).map_or("Partly forgotten".into(), |exchange| exchange.title);
        let blank = memory_of(Record::Observation, events.iter().copied());
        Memory { title, kind: Kind::Discovery, work_type: "discovery".into(), ..blank }
    };
    Ok(widest.unwrap_or_else(plain))
}

pub fn stated(event: &Event) -> Memory {
    let mut memory = Memory { speaker: event.header.speaker, ..memory_of(Record::Observation, [event].into_iter()) };
    memory.restate(&event.content);
    Memory { title: title(&memory.title, TITLE_COLUMNS), ..memory }
}

pub fn amend(memories: &mut Vec<Memory>, amendments: &[Amendment]) {
    for amendment @ Amendment { event, record, kind, content, .. } in amendments.iter().filter(|it| !it.is_withdrawn())
    {
        let candidates = memories.iter_mut().filter(|memory| memory.record == *record && memory.events.contains(event));
        let Some(memory) = candidates.min_by_key(|memory| memory.events[0] != *event) else { continue };
        match kind {
            Amending::Removal => {
                memories.retain(|memory| memory.record != *record || !memory.events.contains(event));
                continue;
            }
            Amending::Pin => memory.is_pinned = !content.text.is_empty(),
            Amending::Rewrite if !amendment.covers(memory) || amendment.is_blank() => {}
            Amending::Rewrite => memory.restate(content),
            Amending::Correction => memory.correct(content),
        }
        memory.title = title(&memory.title, TITLE_COLUMNS);
    }
}

pub fn draft_of(memory: &Memory) -> Draft {
    let Memory { title, speaker, importance, details, .. } = memory.clone();
    Draft { title, speaker, importance, details, events: Vec::new() }
}
