//! What travels to a team: observations, less any line that quotes a prompt or a tool.

use super::portable::{Carrier, Line, read_lines, write_header, write_line};
use crate::base::digest;
use crate::capture::is_recorded;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::event::{EventKind, Speaker};
use crate::domain::ids::{EventId, SessionId, SessionName};
use crate::domain::memory::{Extra, Memory, Status, WORTH_INDEXING};
use crate::project::Place;
use crate::store::portable::{Event, Session};
use anyhow::{Result, ensure};
use std::collections::HashSet;

/// This many characters in common, apart from spaces and punctuation, make a quotation.
const QUOTATION: usize = 20;

fn plain(text: &str) -> Vec<char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn quotes(line: &str, sources: &[Vec<char>]) -> bool {
    let line = plain(line);
    let length = QUOTATION.min(line.len()).max(1);
    let stretches: HashSet<&[char]> = line.windows(length).collect();
    sources.iter().any(|source| source.windows(length).any(|stretch| stretches.contains(stretch)))
}

/// `None` if nothing is left to call it by.
fn fit_to_share(mut memory: Memory, behind: &[&Event<crate::scrub::Scrubbed<Content>>]) -> Option<Memory> {
    let texts = |is_wanted: fn(EventKind) -> bool| -> Vec<Vec<char>> {
        behind
            .iter()
            .filter(|event| is_wanted(event.kind))
            .filter_map(|event| Some(plain(&event.content.as_ref()?.text)))
            .collect()
    };
    let (prompts, outputs) =
        (texts(EventKind::is_request), texts(|kind| matches!(kind, EventKind::Tool | EventKind::Shell)));
    let is_own = |line: &str| !quotes(line, &prompts) && !quotes(line, &outputs);
    let details = &mut memory.details;
    details.subtitle.clear();
    details.facts.retain(|fact| is_own(fact) && is_own(fact.split_once(": ").map_or(fact, |(_, rest)| rest)));
    details.narrative = details
        .narrative
        .split_inclusive(['.', '。'])
        .filter(|sentence| is_own(sentence))
        .collect::<String>()
        .trim()
        .into();
    // A commit's subject is in git's output too, and is no secret from the team.
    let is_commit = details.has(Extra::Commit);
    if quotes(&memory.title, &prompts) || !is_commit && quotes(&memory.title, &outputs) {
        memory.title = Some(details.narrative.clone()).filter(|narrative| !narrative.is_empty())?;
    }
    Some(memory)
}

/// One of the user's own sessions, as a file. Empty if it has nothing to share.
pub fn file_of(carrier: &Carrier, session: SessionId, uid: &str, author: &str) -> Result<Vec<u8>> {
    let store = carrier.store;
    let (events, mut out) = (store.events().portable_events(session)?, Vec::new());
    let observations = store.memories().observations_before(session, i64::MAX)?.into_iter();
    for stored in
        observations.filter(|stored| stored.row.importance >= WORTH_INDEXING && stored.row.superseded_by.is_none())
    {
        let behind: Vec<_> =
            events.iter().filter(|(row, _)| stored.memory.events.contains(row)).map(|(_, event)| event).collect();
        let Some((memory, first)) = fit_to_share(stored.memory, &behind).zip(behind.first()) else { continue };
        let mut content = Memory { author: author.into(), ..memory }.to_content();
        let (paths, lines): (Vec<String>, Vec<String>) =
            store.memories().evidence(stored.row.id)?.0.into_iter().map(|(path, change)| (path, change.into())).unzip();
        for (key, value) in
            [(Key::Changed, paths.join("\n")), (Key::Lines, lines.join("\n")), (Key::Outcome, "ok".into())]
        {
            content.set(key, value);
        }
        content.set(Key::Ending, if stored.row.status == Status::Reverted { "reverted" } else { "" });
        if out.is_empty() {
            write_header(&mut out)?;
        }
        let (id, at) = (digest([uid, &first.id]), stored.row.created_at);
        let event = teammates_memory(id, at, carrier.scrubbers.scrub_uncut(vec![Raw(content)])?.remove(0));
        write_line(&mut out, &Line::Event(event))?;
    }
    Ok(out)
}

fn teammates_memory<C>(id: String, at: i64, content: C) -> Event<C> {
    let (kind, speaker, content) = (EventKind::Memory, Speaker::Teammate, Some(content));
    Event { id, at, kind, speaker, turn: None, hooked: true, record: None, digest: None, withheld: None, content }
}

/// A teammate's file is the whole truth about its own session, and can touch nothing else.
pub fn take_in(carrier: &Carrier, place: &Place, name: &str, file: &[u8]) -> Result<()> {
    let (store, id, mut events) = (carrier.store, format!("{}{}", SessionName::TEAM, digest([name])), Vec::new());
    if !file.is_empty() {
        ensure!(is_recorded(carrier.settings, place), "{} is not recorded", place.root);
        read_lines(file, |line| {
            if let Line::Event(Event { id: own, at, content: Some(mut content), .. }) = line {
                let author = Some(content.get(Key::Author))
                    .filter(|author| !author.trim().is_empty())
                    .unwrap_or("a teammate")
                    .to_owned();
                for (key, value) in [
                    (Key::Speaker, "teammate"),
                    (Key::Pinned, ""),
                    (Key::Record, "observation"),
                    (Key::Author, &author),
                ] {
                    content.set(key, value);
                }
                let (id, at) =
                    (format!("{}{}", SessionName::TEAM, digest([name, &own])), at.min(crate::base::clock::now()));
                events.push(teammates_memory(id, at, content));
            }
            Ok(())
        })?;
    }
    let session = store.events().merge_session(&Session {
        id: SessionName(id),
        project: place.name().into(),
        root_commit: None,
        remote: None,
        place: place.clone(),
        guarded: false,
        forgotten_to: None,
        agent: None,
    })?;
    let known = store.events().portable_events(session)?.into_iter();
    let gone: Vec<EventId> = known
        .filter(|(_, known)| known.withheld.is_none() && events.iter().all(|event| event.id != known.id))
        .map(|(row, _)| row)
        .collect();
    store.events().merge_events(session, &carrier.scrubbed(events)?, true)?;
    if gone.is_empty() { Ok(()) } else { store.upkeep().erase_as_told(session, gone) }
}
