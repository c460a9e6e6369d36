//! Gathers one chapter's clues: the summarizer's, and those that need no judgement.

use super::{Components, queue};
use crate::base::digest;
use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Origin, Speaker};
use crate::domain::ids::EventId;
use crate::domain::lesson::{Clue, ClueKind, Mark, Marks};
use crate::domain::memory::Memory;
use crate::sandbox::RawClue;
use crate::scrub::Scrubbed;
use crate::settings::Settings;
use crate::store::{Amendment, Chores, Event, Lessons, Session, Store, chapters};
use anyhow::Result;
use std::collections::BTreeMap;

type Proposals = BTreeMap<EventId, String>;

pub const LESSON_COLUMNS: usize = 320;
const MOST_CLUES: usize = 2000;

fn clue(session: &Session, event: &Event, kind: ClueKind, key: String, text: &str) -> Clue {
    let (text, speaker) = (clip(&one_line(text), LESSON_COLUMNS), event.header.speaker);
    Clue {
        kind,
        key,
        text,
        speaker,
        session: session.id,
        event: event.id,
        at: event.header.at,
        marks: Marks::default(),
    }
}

fn is_agents_reply(event: &Event) -> bool {
    event.header.kind == EventKind::Reply && event.header.speaker == Speaker::Assistant
}

fn said_key(text: &str) -> String {
    digest(["said", &one_line(text).to_lowercase()])
}

/// Whatever a component says, the user's rule comes only from where the user speaks, and a command only from a call.
fn checked(session: &Session, events: &[Event], found: RawClue) -> Option<Clue> {
    let (kind, event) = (ClueKind::from_word(&found.kind)?, &events[found.event]);
    let content = &event.content;
    let is_typed = event.header.kind.is_request() && content.get(Key::Origin) != Origin::Machine.word();
    let is_answer = content.has(Key::Answers) || !crate::agent::reason_for_refusing(content).is_empty();
    let is_answer = is_answer || kind == ClueKind::Decision && !crate::agent::approved_plan(content).is_empty();
    let is_agents = is_agents_reply(event);
    let (key, speaker) = match kind {
        _ if kind.is_said() && (is_typed || is_answer) => (said_key(&found.text), Speaker::User),
        _ if kind.is_counted() && content.has(Key::Command) => (digest(["counted", &found.key]), Speaker::Tool),
        ClueKind::Rule | ClueKind::Decision if is_agents => {
            (digest(["noted", &said_key(&found.text)]), Speaker::Assistant)
        }
        ClueKind::Pitfall | ClueKind::Note if is_agents => {
            (digest(["noted", kind.word(), &found.key]), Speaker::Assistant)
        }
        _ => return None,
    };
    let known = found.extras.into_iter().filter(|(name, _)| Mark::from_word(name).is_some());
    let marks = Marks(known.collect());
    let marks = if kind == ClueKind::Pitfall && is_agents { marks.with(Mark::Worded, "true") } else { marks };
    Some(Clue { speaker, marks, ..clue(session, event, kind, key, &found.text) })
}

/// An order about a lesson, or a lesson that was added, imported or shared by a teammate.
fn stated(session: &Session, event: &Event) -> Option<Clue> {
    let content = Some(&event.content).filter(|_| event.header.kind == EventKind::Notice)?;
    let (kind, text) = (ClueKind::from_word(content.get(Key::Order))?, content.get(Key::Title));
    if event.header.speaker == Speaker::Teammate {
        let marks = Marks::from_lines(content.get(Key::Facts)).with(Mark::Author, content.get(Key::Author));
        let key = if kind.is_said() { digest(["shared", &said_key(text)]) } else { content.get(Key::Lesson).into() };
        return Some(Clue { marks, ..clue(session, event, kind, key, text) });
    }
    if kind.is_counted() {
        let marks = Marks::default().with(Mark::Worded, "true").with(Mark::Proven, "true");
        let marks = marks.with(Mark::Job, content.get(Key::Type));
        return Some(Clue { marks, ..clue(session, event, kind, digest([kind.word(), &said_key(text)]), text) });
    }
    let key = if kind.is_said() { said_key(text) } else { content.get(Key::Lesson).into() };
    Some(clue(session, event, kind, key, text))
}

/// The last call on each branch. A session that only talked has none.
fn branches(session: &Session, events: &[Event]) -> Vec<Clue> {
    let is_attended = |event: &Event| event.header.kind.is_request() && !event.content.has(Key::Origin);
    let is_headless = events.iter().any(|event| event.header.kind.is_request()) && !events.iter().any(is_attended);
    let marks = Marks(Vec::from_iter(is_headless.then(|| (Mark::Headless.word().into(), "true".into()))));
    let mut calls = events.iter().filter(|event| event.header.kind == EventKind::Tool).peekable();
    let opening = events.first().filter(|_| is_headless && calls.peek().is_none());
    let last: BTreeMap<&str, &Event> =
        calls.chain(opening).map(|event| (event.content.get(Key::Branch), event)).collect();
    let on_branch = |(branch, event)| Clue {
        marks: marks.clone(),
        ..clue(session, event, ClueKind::Branch, Lessons::branch_key(branch), "")
    };
    last.into_iter().map(on_branch).collect()
}

/// What a model provider drew from these observations, by the last reply in each.
pub fn proposals(memories: &[Memory], amendments: &[Amendment], events: &[Event]) -> Proposals {
    let proposing = amendments.iter().filter(|amendment| amendment.content.has(Key::Proposed));
    let placed = proposing.filter_map(|amendment| {
        let memory = memories.iter().find(|it| it.events.contains(&amendment.event) && amendment.covers(it))?;
        let reply = events.iter().rfind(|event| is_agents_reply(event) && memory.events.contains(&event.id))?;
        Some((reply.id, amendment.content.get(Key::Proposed).to_owned()))
    });
    placed.collect()
}

pub fn clues(
    components: &Components,
    session: &Session,
    events: &[Event],
    proposals: &Proposals,
) -> Result<Vec<Scrubbed<Clue>>> {
    // Events from before `root` was kept have only the project's to go by.
    let rooted = |Event { content, .. }: &Event| {
        let lacks_root = content.has(Key::Command) && !content.has(Key::Root);
        if lacks_root { (**content).clone().with(Key::Root, &session.place.root) } else { (**content).clone() }
    };
    let shown = |event: &Event| rooted(event).with(Key::Proposed, proposals.get(&event.id).map_or("", String::as_str));
    let contents: Vec<Content> = events.iter().map(shown).collect();
    let parts: Vec<_> = events.iter().map(|event| &event.header).zip(&contents).collect();
    let found = if parts.is_empty() { Vec::new() } else { components.find_clues(&session.place, &parts)? };
    let mut clues: Vec<Clue> =
        found.into_iter().filter_map(|found| checked(session, events, found)).take(MOST_CLUES).collect();
    clues.extend(events.iter().filter_map(|event| stated(session, event)));
    clues.extend(branches(session, events));
    components.scrubbers.scrub(clues.into_iter().map(Raw).collect())
}

/// Gives the sessions from before there were lessons their clues, and leaves their records as they are.
pub fn catch_up(home: &Home, settings: &Settings, store: &Store) -> Result<()> {
    let waiting = store.upkeep().chores(Chores::LEARN)?;
    let Some(components) = (!waiting.is_empty()).then(|| Components::load(home, settings)).transpose()? else {
        return Ok(());
    };
    for chores in waiting.iter().rev() {
        let _turn = queue::patient_turn(home)?;
        let Some(session) = store.sessions().by_id(chores.session)? else { continue };
        let (project, mut is_done) = (store.projects().settle(&session.place)?.id, true);
        for span in chapters::of(&store.events().outline(session.id)?) {
            let events = store.events().between(session.id, span.start, span.end)?;
            let found = clues(&components, &session, &events, &Proposals::new())?;
            is_done &= store.lessons().add_clues(project, &session, &span, &found)?;
        }
        if is_done {
            store.upkeep().clear_chores(session.id, Chores::LEARN)?;
        }
    }
    Ok(())
}
