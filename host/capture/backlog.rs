//! Reads transcripts: whole histories on import, and after each turn whatever
//! the hooks did not see.

use super::Gate;
use crate::agent::{self, Progress};
use crate::base::digest;
use crate::base::home::Home;
use crate::domain::event::Sighting;
use crate::domain::ids::SessionName;
use crate::project::Place;
use crate::scrub::Scrubbers;
use crate::settings::Settings;
use crate::store::{Cursor, Delivery, Entry, Payload, Session, Store};
use anyhow::{Context, Result};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// Bounds both memory and how long hooks wait for the store.
const EVENTS_PER_BATCH: usize = 200;
const BYTES_PER_BATCH: u64 = 4 << 20;

/// Of the bytes at the file's start and just before `length`.
fn edges_digest(file: &mut File, length: u64) -> Result<String> {
    let mut edges = Vec::new();
    // Too short to hold more of a record than its bookkeeping.
    let span = length.min(96);
    for start in [0, length - span] {
        file.seek(SeekFrom::Start(start))?;
        file.take(span).read_to_end(&mut edges)?;
    }
    Ok(digest([edges]))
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
        let Some(main) = session.transcript.as_ref().filter(|path| path.is_file()) else { return Ok(()) };
        let subagents = agent::DEFAULT.side_transcripts(main);
        [main].into_iter().chain(&subagents).try_for_each(|path| self.read(path).map(drop))
    }

    /// Reads what is new in one file, and returns how many bad lines it skipped.
    /// After an error the cursor stays put, so the next run reads the same lines again.
    pub fn read(&self, path: &Path) -> Result<usize> {
        let mut file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let length = file.metadata()?.len();
        let cursor = self.store.sessions().cursor(path)?.filter(|cursor| {
            cursor.length <= length
                && edges_digest(&mut file, cursor.length).is_ok_and(|digest| digest == cursor.digest)
        });
        if cursor.as_ref().is_some_and(|cursor| cursor.length == length) {
            return Ok(0);
        }
        let start = cursor.map_or(0, |cursor| cursor.turn_start);
        let mut transcript = agent::DEFAULT.read_transcript(path, start)?;
        let (mut gate, mut delivered, mut more) = (None, start, true);
        while more {
            more = transcript.advance()?;
            let Progress { session, folder, position, ready, .. } = transcript.progress();
            let is_due = !more || ready.len() >= EVENTS_PER_BATCH || *position - delivered >= BYTES_PER_BATCH;
            let Some(session) = session.as_ref().filter(|_| is_due && !ready.is_empty()) else { continue };
            let (session, folder) = (SessionName(session.clone()), folder.as_deref());
            if gate.is_none() {
                gate =
                    Gate::open(self.home, self.settings, self.place(&session, folder, path)?, folder.map(Path::new))?;
            }
            let Some(gate) = &mut gate else { return Ok(0) };
            self.deliver(gate, session, std::mem::take(ready))?;
            delivered = *position;
        }
        let &mut Progress { turn_start, position: length, bad_lines, .. } = transcript.progress();
        self.store
            .sessions()
            .set_cursor(path, &Cursor { turn_start, length, digest: edges_digest(&mut file, length)? })?;
        Ok(bad_lines)
    }

    /// A session stays in the project where it began.
    fn place(&self, session: &str, folder: Option<&str>, file: &Path) -> Result<Place> {
        let recorded = Place::of(folder.map(Path::new).or(file.parent()).unwrap_or(file));
        Ok(self
            .store
            .sessions()
            .named(session)?
            .map(|known| known.place)
            .filter(|known| !known.is_same(&recorded))
            .unwrap_or(recorded))
    }

    pub fn deliver(&self, gate: &mut Gate, session: SessionName, sightings: Vec<Sighting>) -> Result<()> {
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
        let mut scrubbed = self.scrubbers.scrub(contents)?.into_iter();
        let entries = verdicts.into_iter().filter_map(|(header, reason)| {
            Some(Entry {
                header,
                payload: reason.map(Payload::Withheld).or_else(|| scrubbed.next().map(Payload::Kept))?,
            })
        });
        let delivery = Delivery::new(session, gate.place.clone(), entries.collect());
        self.store.events().accept(&Delivery { guarded: gate.guarded, ..delivery })
    }
}
