//! Reads transcripts: whole histories on import, and after each turn whatever
//! the hooks did not see.

use super::Gate;
use crate::agent::{self, Agent, Progress};
use crate::base::home::Home;
use crate::domain::event::Sighting;
use crate::domain::ids::SessionName;
use crate::project::Place;
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Cursor, Delivery, Entry, Payload, Session, Store};
use anyhow::{Context, Result, ensure};
use std::path::Path;

/// Bounds both memory and how long hooks wait for the store.
const EVENTS_PER_BATCH: usize = 200;
const BYTES_PER_BATCH: u64 = 4 << 20;

/// What was passed over in a transcript.
#[derive(Default)]
pub struct Skipped {
    pub bad_lines: usize,
    pub unknown_records: usize,
}

/// `None` if this release does not know it.
pub fn agent_of(session: &Session) -> Option<&'static dyn Agent> {
    agent::named(session.agent.as_deref()?).ok()
}

pub struct Backlog<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub scrubbers: &'a Scrubbers,
}

impl Backlog<'_> {
    /// Reads what is new in a session's transcript and its subagents'.
    pub fn catch_up(&self, session: &Session) -> Result<()> {
        let Some((agent, main)) = agent_of(session).zip(session.transcript.as_ref()) else { return Ok(()) };
        if agent.transcript_size(main).is_none() {
            return Ok(());
        }
        let subagents = agent.side_transcripts(main, &session.uid);
        [main].into_iter().chain(&subagents).try_for_each(|path| self.read(agent, path).map(drop))
    }

    /// Where to read from. `None` if there is nothing new.
    fn start_of_news(&self, agent: &dyn Agent, path: &Path) -> Result<Option<u64>> {
        let Some(cursor) = self.store.sessions().cursor(path)? else { return Ok(Some(0)) };
        let size = agent.transcript_size(path).unwrap_or(0);
        Ok(match agent.transcript_edges(path, cursor.length)? {
            Some(edges) if edges != cursor.digest || size < cursor.length => Some(0),
            Some(_) if size == cursor.length => None,
            _ => Some(cursor.turn_start),
        })
    }

    /// Reads what is new in one transcript. After an error the cursor stays put, so the next run reads the same again.
    pub fn read(&self, agent: &dyn Agent, path: &Path) -> Result<Skipped> {
        let unreadable = || format!("cannot read {}", path.display());
        let Some(start) = self.start_of_news(agent, path).with_context(unreadable)? else {
            return Ok(Skipped::default());
        };
        let mut transcript = agent.read_transcript(path, start).with_context(unreadable)?;
        let (mut gate, mut delivered, mut more) = (None, transcript.progress().position, true);
        while more {
            more = transcript.advance().with_context(unreadable)?;
            let progress = transcript.progress();
            let is_due =
                !more || progress.ready.len() >= EVENTS_PER_BATCH || progress.position - delivered >= BYTES_PER_BATCH;
            let Some(session) = progress.session.clone().filter(|_| is_due && !progress.ready.is_empty()) else {
                continue;
            };
            if gate.is_none() {
                let (place, folder) = (self.place(&session, progress, path)?, progress.folder.as_deref());
                gate = Gate::open(self.home, self.settings, place, folder.map(Path::new))?;
            }
            let Some(gate) = &mut gate else { return Ok(Skipped::default()) };
            self.deliver(gate, Some(agent), SessionName(session), std::mem::take(&mut progress.ready))?;
            delivered = progress.position;
        }
        let &mut Progress { turn_start, position: length, bad_lines, unknown_records, .. } = transcript.progress();
        let digest = agent.transcript_edges(path, length)?.unwrap_or_default();
        self.store.sessions().set_cursor(path, &Cursor { turn_start, length, digest })?;
        Ok(Skipped { bad_lines, unknown_records })
    }

    /// A session stays in the project where it began.
    fn place(&self, session: &str, progress: &Progress, file: &Path) -> Result<Place> {
        let known = self.store.sessions().named(session)?.map(|known| known.place);
        let recorded = match (&progress.folder, &progress.project_name) {
            (None, Some(name)) => {
                ensure!(
                    known.is_some() || self.settings.capture.exclude_projects.is_empty(),
                    "{} does not say which folder it is about, so that may be an excluded one\n\
                     hint: import it from within its project",
                    file.display()
                );
                Place::unplaced(name)
            }
            (folder, _) => Place::of(folder.as_deref().map(Path::new).or(file.parent()).unwrap_or(file)),
        };
        Ok(known.filter(|known| !known.is_same(&recorded)).unwrap_or(recorded))
    }

    pub fn deliver(
        &self,
        gate: &mut Gate,
        agent: Option<&dyn Agent>,
        session: SessionName,
        sightings: Vec<Sighting>,
    ) -> Result<()> {
        let (mut verdicts, mut contents) = (Vec::new(), Vec::new());
        for mut sighting in sightings {
            let reason = gate.check(&mut sighting);
            if self.store.events().has_line(sighting.header.line.as_deref().unwrap_or_default())? {
                continue;
            }
            if reason.is_none() {
                gate.relocate(&mut sighting.content.0, sighting.folder.as_deref());
                contents.push(sighting.content);
            }
            verdicts.push((sighting.header, reason));
        }
        let mut scrubbed = self.scrubbers.scrub_in(&gate.place.folders(None), contents)?.into_iter();
        let entries = verdicts.into_iter().filter_map(|(header, reason)| {
            Some(Entry {
                header,
                payload: reason.map(Payload::Withheld).or_else(|| scrubbed.next().map(Payload::Kept))?,
            })
        });
        let delivery = Delivery::new(session, gate.place.clone(), entries.collect());
        self.store.events().accept(&Delivery {
            agent: agent.map(|it| it.name().into()),
            guarded: gate.guarded,
            ..delivery
        })
    }
}
