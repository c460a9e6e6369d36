//! The export format: JSON Lines of the event log. `docs/sharing.md` describes it.

use crate::agent::LARGEST_INPUT;
use crate::base::home::Home;
use crate::base::text::{clip, one_line};
use crate::capture::is_recorded_anywhere;
use crate::capture::pauses::{Pause, Pauses};
use crate::catalog::Catalog;
use crate::domain::call::Outcome;
use crate::domain::content::{Content, Key, Raw};
use crate::domain::ids::{EventId, ProjectId, SessionId, SessionName, plain_id};
use crate::evidence::Change;
use crate::scrub::{Scrubbed, Scrubbers};
use crate::settings::Settings;
use crate::store::portable::{Amended, Event, Session};
use crate::store::{Amendment, Store};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

const VERSION: u32 = 1;
const EVENTS_PER_BATCH: usize = 200;

#[derive(Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Line<C> {
    Daybook {
        version: u32,
    },
    Pause(Pause),
    /// The events and amendments that follow are its own.
    Session(Session),
    Event(Event<C>),
    Amendment(Amended<C>),
}

pub(super) fn write_line<C: Serialize>(out: &mut impl Write, line: &Line<C>) -> Result<()> {
    Ok(writeln!(out, "{}", serde_json::to_string(line)?)?)
}

pub(super) fn write_header(out: &mut impl Write) -> Result<()> {
    write_line::<Content>(out, &Line::Daybook { version: VERSION })
}

/// Of one project or all. Returns how many sessions that was.
pub fn export(
    home: &Home,
    settings: &Settings,
    store: &Store,
    project: Option<ProjectId>,
    out: &mut impl Write,
    progress: &dyn Fn(usize, usize),
) -> Result<usize> {
    let carrier = Carrier { home, settings, store, scrubbers: &Scrubbers::load(&Catalog::open(home, settings)?)? };
    let _snapshot = store.snapshot()?;
    write_header(out)?;
    for pause in Pauses::load(home)?.ended().filter(|_| project.is_none()) {
        write_line::<Content>(out, &Line::Pause(pause))?;
    }
    let sessions = store.events().revisions(project)?;
    for (done, &(session, ..)) in sessions.iter().enumerate() {
        progress(done, sessions.len());
        carrier.write_session(session, out)?;
    }
    out.flush()?;
    Ok(sessions.len())
}

fn event_id(id: &str) -> String {
    if id.len() <= 300 && id.bytes().all(|byte| byte.is_ascii_graphic()) { id.into() } else { plain_id(id) }
}

/// Scrubbers skip the fields that the host makes, so these must be what the host would make.
pub fn checked(mut content: Content) -> Raw<Content> {
    content.make_names_plain();
    for (key, value) in content.fields_mut().1 {
        match key {
            Some(Key::Lines) => {
                let changes: Vec<String> = value.split('\n').map(|line| Change::from(line.to_owned()).into()).collect();
                *value = changes.join("\n");
            }
            Some(Key::SettledUntil) if value.parse::<i64>().is_err() => value.clear(),
            Some(Key::SettledEvents) => *value = value.split_whitespace().map(event_id).collect::<Vec<_>>().join(" "),
            Some(Key::Head) if !value.bytes().all(|byte| byte.is_ascii_hexdigit()) => value.clear(),
            Some(Key::Outcome) => *value = Outcome::from_word(value).unwrap_or(Outcome::Unknown).word().into(),
            _ => {}
        }
    }
    Raw(content)
}

/// Takes sessions in and out. Either way, they pass the scrubbers that are in use today.
pub struct Carrier<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub scrubbers: &'a Scrubbers,
}

fn damaged(line: usize) -> Result<()> {
    bail!("line {line} is damaged\nhint: what came before it is imported; repair or remove the line, and import again")
}

/// There is no such file, or it is empty or an earlier export.
pub fn may_replace(path: &Path) -> bool {
    let is_export = |file: File| {
        let first = BufReader::new(file.take(200)).lines().next();
        first.is_none_or(|line| line.is_ok_and(|line| read_lines(line.as_bytes(), |_| Ok(())).is_ok()))
    };
    !path.exists() || path.is_file() && File::open(path).is_ok_and(is_export)
}

/// Calls `take` with each line after the first, which must say what the file is.
pub(super) fn read_lines(mut input: impl BufRead, mut take: impl FnMut(Line<Content>) -> Result<()>) -> Result<()> {
    let (mut bytes, mut has_header) = (Vec::new(), false);
    for number in 1.. {
        bytes.clear();
        if (&mut input).take(LARGEST_INPUT as u64).read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        match serde_json::from_slice(text) {
            _ if text.is_empty() => {}
            Ok(Line::Daybook { version }) => {
                ensure!(
                    version <= VERSION,
                    "a newer Daybook wrote it, in version {version} of the format\nhint: upgrade Daybook"
                );
                has_header = true;
            }
            Ok(Line::Event(Event { content: None, withheld: None, .. })) if has_header => return damaged(number),
            Ok(line) if has_header => take(line)?,
            // Serde's own message could quote the text.
            _ if has_header => return damaged(number),
            _ => break,
        }
    }
    let hint = "`daybook export FILE` writes one; transcripts go to `daybook import transcripts`";
    ensure!(has_header, "it is not an export of Daybook's, in UTF-8\nhint: {hint}");
    Ok(())
}

impl Carrier<'_> {
    pub(super) fn write_session(&self, session: SessionId, out: &mut impl Write) -> Result<()> {
        write_line::<Content>(out, &Line::Session(self.store.events().portable_session(session)?))?;
        // Read first, so that each has its event among those that are read next.
        let amendments = self.store.amendments().of(session)?;
        let mut events = self.store.events().portable_events(session)?;
        let ids: HashMap<EventId, String> = events.iter().map(|(row, event)| (*row, event.id.clone())).collect();
        for batch in events.chunks_mut(EVENTS_PER_BATCH) {
            let stored = batch.iter().filter_map(|(_, event)| event.content.clone()).collect();
            let with_content = batch.iter_mut().filter(|(_, event)| event.content.is_some());
            with_content.zip(self.scrubbers.scrub_again(&[], stored)?).for_each(|((_, event), new)| event.mask(new));
        }
        events.into_iter().try_for_each(|(_, event)| write_line(out, &Line::Event(event)))?;
        let contents = self.scrubbers.scrub_again(&[], amendments.iter().map(|it| it.content.clone()).collect())?;
        for (Amendment { event, record, kind, at, .. }, content) in amendments.into_iter().zip(contents) {
            write_line(out, &Line::Amendment(Amended { event: ids[&event].clone(), record, kind, at, content }))?;
        }
        Ok(())
    }

    pub(super) fn scrubbed(&self, events: Vec<Event<Content>>) -> Result<Vec<Event<Scrubbed<Content>>>> {
        let kept = |event: &Event<Content>| event.content.clone().filter(|_| event.withheld.is_none());
        let mut contents =
            self.scrubbers.scrub_uncut(events.iter().filter_map(kept).map(checked).collect())?.into_iter();
        let id = |id: String| event_id(&id);
        let clean = events.into_iter().map(|event| {
            let Event { at, kind, speaker, hooked, withheld, .. } = event;
            let content = withheld.is_none().then(|| contents.next()).flatten();
            Event {
                id: id(event.id),
                at,
                kind,
                speaker,
                turn: event.turn.map(id),
                hooked,
                record: event.record.map(id),
                digest: event.digest.map(id),
                withheld,
                content,
            }
        });
        Ok(clean.collect())
    }

    pub(super) fn read(&self, input: impl BufRead) -> Result<()> {
        let (mut session, mut batch) = (None, Vec::new());
        let flush = |session: Option<SessionId>, batch: &mut Vec<_>| {
            let events = std::mem::take(batch);
            session
                .filter(|_| !events.is_empty())
                .map_or(Ok(()), |session| self.store.events().merge_events(session, &self.scrubbed(events)?, false))
        };
        let read = read_lines(input, |line| {
            if !matches!(line, Line::Event(_)) || batch.len() >= EVENTS_PER_BATCH {
                flush(session, &mut batch)?;
            }
            match line {
                Line::Event(event) => batch.push(event),
                Line::Session(mut found) => {
                    (found.id, found.project, found.place.tree) = (
                        SessionName(plain_id(&found.id)),
                        clip(&one_line(&found.project), 200),
                        found.place.root.clone().into(),
                    );
                    session = is_recorded_anywhere(self.settings, &self.store.events().places_for(&found)?)
                        .then(|| self.store.events().merge_session(&found))
                        .transpose()?;
                }
                Line::Amendment(Amended { event, record, kind, at, content }) => {
                    let content = self.scrubbers.scrub_uncut(vec![checked(content)])?.remove(0);
                    self.store.events().merge_amendment(Amended { event, record, kind, at, content })?;
                }
                Line::Pause(pause) => Pauses::adopt(self.home, pause)?,
                Line::Daybook { .. } => {}
            }
            Ok(())
        });
        flush(session, &mut batch).and(read)
    }
}

pub fn import(home: &Home, settings: &Settings, store: &Store, input: impl BufRead) -> Result<()> {
    Carrier { home, settings, store, scrubbers: &Scrubbers::load(&Catalog::open(home, settings)?)? }.read(input)
}
