//! Writes what was distilled, keeping every id that was ever shown valid.

use super::{Chapter, Event, Memories, Session};
use crate::base::text::tokens;
use crate::domain::content::Key;
use crate::domain::event::EventKind;
use crate::domain::ids::{EventId, ProjectId, RecordId};
use crate::domain::memory::{Ending, Memory, Record, Status};
use crate::rules::identity::{self, Earlier};
use anyhow::Result;
use rusqlite::params;
use std::collections::HashMap;

/// The line that `get` prints above every record.
const HEADING_TOKENS: usize = 20;

impl Memories<'_> {
    /// Replaces the memories that begin within `span` (a summary, at any time) by
    /// those made from `events`. False, with nothing written, if the session has
    /// changed since it was read.
    pub fn replace(&self, session: &Session, project: ProjectId, chapter: Chapter) -> Result<bool> {
        let Chapter { span, events, memories, clues, cuts } = chapter;
        let passages = self.index().revise_passages(project, session.id, &span, cuts)?;
        let transaction = self.write()?;
        // It also fails if another process has just written this same chapter.
        let advance = "UPDATE sessions SET pending_from = nullif(?3, 9223372036854775807), failed = 0
                       WHERE id = ?1 AND revision = ?2 AND pending_from < ?3";
        if self.run(advance, (session.id, session.revision, span.end))? == 0 {
            return Ok(false);
        }
        // The summary belongs to the last chapter, whose span has no end.
        let of_chapter = "SELECT m.id, m.record, first_event FROM memories AS m JOIN events AS e ON e.id = first_event
                          WHERE m.session_id = ?1 AND iif(m.record = 'summary' AND e.kind != 'memory',
                                                          ?3 = 9223372036854775807, at >= ?2 AND at < ?3)";
        let earlier = self.all(of_chapter, (session.id, span.start, span.end), |row| {
            Ok(Earlier { id: row.get(0)?, record: row.get(1)?, first_event: row.get(2)? })
        })?;
        let by_id: HashMap<EventId, &Event> = events.iter().map(|event| (event.id, event)).collect();
        let (new, mut ids): (Vec<&Memory>, _) = (memories.iter().map(|memory| &**memory).collect(), Vec::new());
        for (memory, kept) in new.iter().zip(identity::kept_ids(&earlier, &new)) {
            let behind: Vec<&Event> = memory.events.iter().filter_map(|id| by_id.get(id).copied()).collect();
            ids.push(self.save_memory(kept, session, project, memory, &behind)?);
        }
        self.index().save_passages(&passages, &ids)?;
        for old in earlier.iter().filter(|old| !ids.contains(&old.id)) {
            self.retire(old.id, identity::heir(old, &new).map(|position| ids[position]))?;
        }
        for (&id, memory) in ids.iter().zip(new).filter(|(_, memory)| memory.record == Record::Observation) {
            self.supersede_for(project, session.id, id, memory)?;
        }
        if session.uid.is_teammates() {
            self.follow_corrections(project)?;
        }
        self.lessons().replace_clues(project, session.id, &span, &clues)?;
        if passages.overflows || span.end == i64::MAX {
            self.upkeep().spare_no_chapter(session.id)?;
        }
        transaction.commit()?;
        Ok(true)
    }

    fn save_memory(
        &self,
        id: Option<RecordId>,
        session: &Session,
        project: ProjectId,
        memory: &Memory,
        events: &[&Event],
    ) -> Result<RecordId> {
        let body = memory.body();
        let mut cost = HEADING_TOKENS + tokens(&memory.title) + tokens(&body);
        if memory.record == Record::Exchange {
            let said =
                events.iter().filter(|event| event.header.kind.is_request() || event.header.kind == EventKind::Reply);
            cost += said.map(|event| tokens(&event.content.text)).sum::<usize>();
        }
        let is_dead_end = memory.details.ending() == Some(Ending::Reverted);
        let status = if is_dead_end { Status::Reverted } else { Status::Unverified };
        let upsert = "INSERT INTO memories (id, project_id, session_id, record, first_event, created_at, kind, type,
                          importance, speaker, branch, tokens, title, details, events, status, pinned, author)
                      VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, nullif(?18, ''))
                      ON CONFLICT (id) DO UPDATE
                      SET (first_event, created_at, kind, type, importance, speaker, branch, tokens, title, details,
                           events, status, pinned) = (?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17)";
        let values = params![
            id,
            project,
            session.id,
            memory.record,
            memory.events[0],
            memory.created_at,
            memory.kind,
            memory.work_type,
            memory.importance,
            memory.speaker,
            memory.branch,
            cost as i64,
            memory.title,
            serde_json::to_string(&memory.details)?,
            serde_json::to_string(&memory.events)?,
            status,
            memory.is_pinned,
            memory.author
        ];
        self.run(upsert, values)?;
        let id = id.unwrap_or(RecordId(self.db.last_insert_rowid()));
        if memory.record == Record::Observation {
            self.save_evidence(id, events, &session.place.root, is_dead_end)?;
            self.save_leads(project, id, memory)?;
            if session.uid.is_teammates() && events.iter().any(|event| event.content.has(Key::Parent)) {
                self.note_correction(project, id)?;
            }
        }
        Ok(id)
    }

    pub(super) fn retire(&self, old: RecordId, heir: Option<RecordId>) -> Result<()> {
        self.run("DELETE FROM memories WHERE id = ?1", [old])?;
        self.run("UPDATE memories SET superseded_by = NULL WHERE superseded_by = ?1", [old])?;
        if let Some(heir) = heir {
            self.run("UPDATE redirects SET new = ?2 WHERE new = ?1", [old, heir])?;
            self.run("INSERT INTO redirects VALUES (?1, ?2)", [old, heir])?;
        }
        Ok(())
    }
}
