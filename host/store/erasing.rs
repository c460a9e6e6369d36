//! Takes content out of the store, down to the bytes on disk.
//!
//! An erasure also blanks what was derived from it and marks the store as unswept,
//! in one transaction. So a run that is cut short shows nothing that should be gone,
//! and the next one finishes the job.

use super::passages::ids_of_session;
use super::{Chores, Event, Slot, Stored, Upkeep};
use crate::base::clock;
use crate::domain::event::{EventKind, Withheld};
use crate::domain::ids::{EventId, RecordId, SessionId};
use crate::domain::memory::{Amending, Details, Memory, Record};
use crate::rules::identity::{self, Rehung, Remains};
use anyhow::{Result, bail};
use rusqlite::params;
use std::collections::HashSet;
use std::time::{Duration, Instant};

const UNSWEPT: &str = "unswept";
const STRAY: &str = "stray-";

/// What goes from one session, and what becomes of its records.
pub struct Erasure {
    pub session: SessionId,
    pub reason: Withheld,
    pub events: Vec<EventId>,
    /// Corrections and rewrites that go although their event stays.
    pub amendments: Vec<(EventId, Record, Amending)>,
    pub gone: Vec<RecordId>,
    /// These keep their text. Any other record is derived again, under its id.
    pub unchanged: Vec<RecordId>,
}

impl Upkeep<'_> {
    /// Carries out all of them or none. `strays` are digests of what only project files hold, to be removed there.
    pub fn erase<'a>(&self, erasures: impl IntoIterator<Item = &'a Erasure>, strays: &[String]) -> Result<()> {
        let transaction = self.write()?;
        for erasure in erasures {
            let (outline, records) =
                (self.events().outline(erasure.session)?, self.memories().records_of(erasure.session)?);
            let distilled: HashSet<EventId> = records.iter().flat_map(|it| it.memory.events.iter().copied()).collect();
            let until = outline.iter().rfind(|slot| distilled.contains(&slot.event)).map_or(i64::MIN, |slot| slot.at);
            let observations = self.erase_from_session(erasure, records)?;
            if until > i64::MIN {
                let any_event = opening(&self.events().outline(erasure.session)?);
                self.amendments().settle(erasure.session, &observations, until.min(clock::now()), any_event)?;
            }
        }
        strays.iter().try_for_each(|digest| self.set_property(&format!("{STRAY}{digest}"), ""))?;
        Ok(transaction.commit()?)
    }

    /// Follows an erasure that another store planned, whose settlements arrive with it.
    pub fn erase_as_told(&self, session: SessionId, events: Vec<EventId>, reason: Withheld) -> Result<()> {
        let transaction = self.write()?;
        let (records, erased) =
            (self.memories().records_of(session)?, HashSet::<EventId>::from_iter(events.iter().copied()));
        let is_untouched = |stored: &&Stored| {
            stored.row.record != Record::Summary && stored.memory.events.iter().all(|event| !erased.contains(event))
        };
        let unchanged = records.iter().filter(is_untouched).map(|stored| stored.row.id).collect();
        let erasure = Erasure { session, reason, events, amendments: Vec::new(), gone: Vec::new(), unchanged };
        self.erase_from_session(&erasure, records)?;
        Ok(transaction.commit()?)
    }

    /// Returns the distilled observations that remain, each with whether it keeps its text.
    fn erase_from_session(&self, erasure: &Erasure, records: Vec<Stored>) -> Result<Vec<(Memory, bool)>> {
        let session = erasure.session;
        // Until its transcript record is known, an event can be recognised only by its digest.
        self.run(
            "UPDATE events SET withheld = ?2, content = NULL, unfinished = 0, digest = iif(record IS NULL, digest, NULL)
             WHERE id IN (SELECT value FROM json_each(?1))",
            params![serde_json::to_string(&erasure.events)?, erasure.reason],
        )?;
        erasure
            .amendments
            .iter()
            .try_for_each(|&(event, record, kind)| self.amendments().withdraw(event, record, kind))?;
        let observations = self.mend_records(erasure, records)?;
        self.run(
            "DELETE FROM amendments WHERE event_id IN (SELECT id FROM events WHERE session_id = ?1 AND withheld IS NOT NULL)",
            [session],
        )?;
        self.amendments().drop_stale_settled_text(session)?;
        self.blank_derived(session, &erasure.unchanged)?;
        self.note_oldest_content(session)?;
        if erasure.reason == Withheld::Forgotten {
            // Other tools date a session's end a little later than its last event.
            let guard = "UPDATE sessions SET guarded = 1, forgotten_to = iif(holds_from IS NULL,
                             min(?2, (SELECT max(at) FROM events WHERE session_id = ?1) + 3600000), forgotten_to)
                         WHERE id = ?1";
            self.run(guard, (session, clock::now()))?;
        }
        Ok(observations)
    }

    /// Deletes the records that are gone, and hangs the others, with their pins and corrections, on events that remain.
    fn mend_records(&self, erasure: &Erasure, records: Vec<Stored>) -> Result<Vec<(Memory, bool)>> {
        let outline = self.events().outline(erasure.session)?;
        let events_where = |is_wanted: fn(&Slot) -> bool| -> HashSet<EventId> {
            outline.iter().filter(|slot| is_wanted(slot)).map(|slot| slot.event).collect()
        };
        let remains = Remains {
            kept: events_where(|slot| !slot.is_erased),
            stated: events_where(|slot| slot.kind == EventKind::Memory),
            opening: opening(&outline),
        };
        if let Some(opening) = remains.opening {
            let lost: Vec<EventId> = erasure.events.iter().copied().filter(|it| !remains.stated.contains(it)).collect();
            self.move_amendments(Record::Summary, &lost, opening)?;
        }
        let rehung = identity::rehang(&records.iter().map(|it| &it.memory).collect::<Vec<_>>(), &remains);
        let mut observations = Vec::new();
        for (Stored { row, mut memory }, rehung) in records.into_iter().zip(rehung) {
            let (first, is_unchanged) = (memory.events[0], erasure.unchanged.contains(&row.id));
            let Some(Rehung { left, lost }) = rehung.filter(|_| !erasure.gone.contains(&row.id)) else {
                self.memories().retire(row.id, None)?;
                continue;
            };
            self.move_amendments(row.record, &lost, left[0])?;
            if !is_unchanged && row.record != Record::Exchange {
                left.iter().try_for_each(|&event| self.amendments().withdraw(event, row.record, Amending::Rewrite))?;
            }
            let update = "UPDATE memories SET first_event = ?2, events = ?3 WHERE id = ?1";
            self.run(update, params![row.id, left[0], serde_json::to_string(&left)?])?;
            if row.record == Record::Observation && !remains.stated.contains(&first) {
                memory.events = left;
                observations.push((memory, is_unchanged));
            }
        }
        Ok(observations)
    }

    fn move_amendments(&self, record: Record, from: &[EventId], to: EventId) -> Result<()> {
        let sql = "UPDATE OR IGNORE amendments SET event_id = ?3
                   WHERE event_id IN (SELECT value FROM json_each(?2)) AND record = ?1 AND kind != 'rewrite'";
        self.run(sql, params![record, serde_json::to_string(from)?, to]).map(drop)
    }

    pub(super) fn note_oldest_content(&self, session: SessionId) -> Result<()> {
        let sql =
            "UPDATE sessions SET holds_from = (SELECT min(at) FROM events WHERE session_id = ?1 AND withheld IS NULL)
                   WHERE id = ?1";
        self.run(sql, [session]).map(drop)
    }

    /// Has the session distilled again from its start.
    pub fn requeue(&self, session: SessionId) -> Result<()> {
        self.run("UPDATE sessions SET pending_from = ?2, revision = revision + 1 WHERE id = ?1", (session, i64::MIN))
            .map(drop)
    }

    /// Keeps the ids of the session's memories, and nothing else of any but the `spared`.
    fn blank_derived(&self, session: SessionId, spared: &[RecordId]) -> Result<()> {
        if let Some(project) = self.sessions().project_of(session)? {
            self.lessons().replace_clues(project, session, &(i64::MIN..i64::MAX), &[])?;
        }
        let blanked = "(SELECT id FROM memories WHERE session_id = ?1 AND record != 'lesson'
                        AND id NOT IN (SELECT value FROM json_each(?2)))";
        let (spared, blank) = (serde_json::to_string(spared)?, serde_json::to_string(&Details::default())?);
        self.run(
            &format!("UPDATE memories SET title = '', branch = '', importance = 0, details = ?3 WHERE id IN {blanked}"),
            params![session, spared, blank],
        )?;
        for derived in [
            "DELETE FROM verdicts WHERE memory_id",
            "DELETE FROM cues WHERE memory_id",
            "UPDATE memories SET superseded_by = NULL WHERE superseded_by",
        ] {
            self.run(&format!("{derived} IN {blanked}"), params![session, spared])?;
        }
        if let Some(project) = self.sessions().project_of(session)? {
            self.index().remove_passages(project, session, ids_of_session(project, session))?;
        }
        self.add_chores(session, Chores::REWRITE)?;
        self.mark_unswept()?;
        self.requeue(session)
    }

    pub fn replace_contents(&self, session: SessionId, events: &[Event]) -> Result<()> {
        let transaction = self.write()?;
        for Event { id, header, content } in events {
            let sql = "UPDATE events SET content = ?2, digest = iif(digest IS NULL, NULL, ?3) WHERE id = ?1
                       AND withheld IS NULL";
            let digest = super::intake::digest_of(header.speaker, content);
            self.run(sql, params![id, serde_json::to_string(content)?, digest])?;
        }
        self.blank_derived(session, &[])?;
        Ok(transaction.commit()?)
    }

    pub fn strays(&self) -> Result<HashSet<String>> {
        let sql = "SELECT substr(name, length(?1) + 1) FROM properties WHERE name > ?1 AND name < ?1 || '~'";
        Ok(self.all(sql, [STRAY], |row| row.get(0))?.into_iter().collect())
    }

    pub fn clear_strays(&self, digests: &HashSet<String>) -> Result<()> {
        let delete = "DELETE FROM properties WHERE name = ?1 || ?2";
        digests.iter().try_for_each(|digest| self.run(delete, [STRAY, digest]).map(drop))
    }

    /// The mark is new each time, so that a sweep clears only what it has seen.
    pub fn mark_unswept(&self) -> Result<()> {
        self.set_property(UNSWEPT, &uuid::Uuid::new_v4().to_string())
    }

    pub fn unswept_mark(&self) -> Result<Option<String>> {
        Ok(Some(self.property(UNSWEPT)?).filter(|mark| !mark.is_empty()))
    }

    /// An erasure has not reached the disk or the project files yet.
    pub fn is_erasing(&self) -> Result<bool> {
        let files_wait = !self.chores(Chores::REWRITE | Chores::REWRITING)?.is_empty() || !self.strays()?.is_empty();
        Ok(files_wait || self.unswept_mark()?.is_some())
    }

    /// Rewrites the search index and the file, and empties the WAL.
    pub fn sweep(&self, mark: &str) -> Result<()> {
        self.activity().drop_old_injections()?;
        self.lessons().drop_unused_keys()?;
        // The copy that VACUUM makes can be larger than memory.
        self.db.execute_batch("INSERT INTO search (search) VALUES ('optimize'); PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
        let started = Instant::now();
        // SQLite waits for readers and writers, but not for a hook's own checkpoint.
        while self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            if started.elapsed() > super::PATIENCE / 2 {
                bail!(
                    "another program is reading the store, so old bytes are still on disk\nhint: close it, and run `daybook process`"
                );
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        self.run("UPDATE properties SET value = '' WHERE name = ?1 AND value = ?2", [UNSWEPT, mark]).map(drop)
    }
}

/// The event that a session's summary hangs on.
fn opening(outline: &[Slot]) -> Option<EventId> {
    let mut kept = outline.iter().filter(|slot| !slot.is_erased);
    kept.clone().find(|slot| slot.kind == EventKind::Prompt).or(kept.next()).map(|slot| slot.event)
}
