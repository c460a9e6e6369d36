//! Takes content out of the store, down to the bytes on disk.
//!
//! An erasure also blanks what was derived from it and marks the store as unswept,
//! in one transaction. So a run that is cut short shows nothing that should be gone,
//! and the next one finishes the job.

use super::sweeping::STRAY;
use super::{Chores, Event, Slot, Stored, Upkeep, chapters};
use crate::base::clock;
use crate::domain::event::{EventKind, Withheld};
use crate::domain::ids::{EventId, RecordId, SessionId};
use crate::domain::memory::{Amending, Details, Memory, Record};
use crate::rules::identity::{self, Rehung, Remains};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashSet;
use std::ops::Range;

/// Before a session's id: the revision after an erasure, and the only times at which that left work to do.
const TOUCHED: &str = "touched-";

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
        let erased: HashSet<&EventId> = erasure.events.iter().collect();
        let unchanged: HashSet<&RecordId> = erasure.unchanged.iter().collect();
        let (intact, touched): (Vec<&Stored>, Vec<&Stored>) = records
            .iter()
            .partition(|it| unchanged.contains(&it.row.id) && it.memory.events.iter().all(|id| !erased.contains(id)));
        let intact: Vec<RecordId> = intact.iter().map(|it| it.row.id).collect();
        // The summary is made again in any case.
        let of_records = touched.iter().filter(|it| it.row.record != Record::Summary).flat_map(|it| &it.memory.events);
        let amended = erasure.amendments.iter().map(|(event, ..)| event);
        let touched: HashSet<EventId> = of_records.chain(erased).chain(amended).copied().collect();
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
        self.blank_records(session, &erasure.unchanged)?;
        self.redo_around(session, &touched, &intact)?;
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

    /// Takes out these events' clues, and the passages of all but the `intact` records.
    /// Has only their chapters distilled again, so that a long session costs no more than a short one.
    fn redo_around(&self, session: SessionId, events: &HashSet<EventId>, intact: &[RecordId]) -> Result<()> {
        let outline = self.events().outline(session)?;
        let times: Vec<i64> = outline.iter().filter(|slot| events.contains(&slot.event)).map(|slot| slot.at).collect();
        let mut spans = chapters::of(&outline);
        spans.retain(|span| span.end == i64::MAX || times.iter().any(|at| span.contains(at)));
        if let Some(project) = self.sessions().project_of(session)? {
            self.lessons().remove_clues_of(project, session, events)?;
            self.index().remove_passages_but_of(project, session, intact)?;
        }
        let was_distilled = self.sessions().by_id(session)?.is_some_and(|it| it.pending_from.is_none());
        let sql = "UPDATE sessions SET pending_from = coalesce(min(pending_from, ?2), ?2), revision = revision + 1
                   WHERE id = ?1 RETURNING revision";
        let revision: i64 = self.db.query_row(sql, (session, spans[0].start), |row| row.get(0))?;
        let starts: Vec<i64> = spans.iter().map(|span| span.start).collect();
        if was_distilled {
            self.set_property(&format!("{TOUCHED}{session}"), &serde_json::to_string(&(revision, starts))?)?;
        }
        Ok(())
    }

    /// An erasure is all that has happened to the session since it was distilled, and did not reach this chapter.
    pub fn is_untouched(&self, session: &super::Session, chapter: &Range<i64>) -> Result<bool> {
        let touched = serde_json::from_str::<(i64, Vec<i64>)>(&self.property(&format!("{TOUCHED}{}", session.id))?);
        Ok(touched.is_ok_and(|(revision, starts)| revision == session.revision && !starts.contains(&chapter.start)))
    }

    pub(super) fn spare_no_chapter(&self, session: SessionId) -> Result<()> {
        self.run("DELETE FROM properties WHERE name = ?1", [format!("{TOUCHED}{session}")]).map(drop)
    }

    /// Keeps the ids of the session's memories, and nothing else of any but the `spared`.
    fn blank_records(&self, session: SessionId, spared: &[RecordId]) -> Result<()> {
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
        self.add_chores(session, Chores::REWRITE)?;
        self.mark_unswept()
    }

    pub fn replace_contents(&self, session: SessionId, events: &[Event]) -> Result<()> {
        let transaction = self.write()?;
        for Event { id, header, content } in events {
            let sql = "UPDATE events SET content = ?2, digest = iif(digest IS NULL, NULL, ?3) WHERE id = ?1
                       AND withheld IS NULL";
            let digest = super::intake::digest_of(header.speaker, content);
            self.run(sql, params![id, serde_json::to_string(content)?, digest])?;
        }
        self.blank_records(session, &[])?;
        self.redo_around(session, &self.events().outline(session)?.iter().map(|slot| slot.event).collect(), &[])?;
        Ok(transaction.commit()?)
    }
}

/// The event that a session's summary hangs on.
fn opening(outline: &[Slot]) -> Option<EventId> {
    let mut kept = outline.iter().filter(|slot| !slot.is_erased);
    kept.clone().find(|slot| slot.kind == EventKind::Prompt).or(kept.next()).map(|slot| slot.event)
}
