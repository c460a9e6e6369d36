//! Writes what was distilled, keeping every id that was ever shown valid.

use super::{Event, Session, Store, cutting};
use crate::base::text::tokens;
use crate::model::event::EventKind;
use crate::model::memory::{Memory, Record, Status};
use crate::scrub::Scrubbed;
use anyhow::Result;
use rusqlite::params;
use std::collections::{HashMap, HashSet};

/// The line that `get` prints above every record.
const HEADING_TOKENS: usize = 20;

impl Store {
    /// Replaces the memories that begin within `span` (a summary, at any time) by
    /// those made from `events`. False, with nothing written, if the session has
    /// changed since it was read.
    pub fn replace_memories(
        &self,
        session: &Session,
        project: i64,
        span: std::ops::Range<i64>,
        events: &[Event],
        memories: &[Scrubbed<Memory>],
    ) -> Result<bool> {
        let passages = self.revise_passages(project, session.id, &span, cutting::cut(events, memories))?;
        let transaction = self.write()?;
        // It also fails if another process has just written this same chapter.
        let advance = "UPDATE sessions SET pending_from = nullif(?3, 9223372036854775807), failed = 0
                       WHERE id = ?1 AND revision = ?2 AND pending_from < ?3";
        if self.run(advance, [session.id, session.revision, span.end])? == 0 {
            return Ok(false);
        }
        // The summary belongs to the last chapter, whose span has no end.
        let of_chapter = "SELECT m.id, m.record, first_event FROM memories AS m JOIN events AS e ON e.id = first_event
                          WHERE m.session_id = ?1 AND iif(m.record = 'summary' AND e.kind != 'memory',
                                                          ?3 = 9223372036854775807, at >= ?2 AND at < ?3)";
        let earlier: Vec<(i64, Record, i64)> =
            self.all(of_chapter, [session.id, span.start, span.end], |row| row.try_into())?;
        let by_id: HashMap<i64, &Event> = events.iter().map(|event| (event.id, event)).collect();
        // A session has one summary, which keeps its id, unless an import brought several.
        let summaries = memories.iter().filter(|memory| memory.record == Record::Summary).count();
        let earlier_summaries = earlier.iter().filter(|(_, record, _)| *record == Record::Summary).count();
        let mut saved = Vec::new();
        for memory in memories {
            let id = earlier.iter().find(|(_, record, first)| {
                *record == memory.record
                    && (*first == memory.events[0]
                        || *record == Record::Summary && summaries == 1 && earlier_summaries == 1)
            });
            let behind: Vec<&Event> = memory.events.iter().filter_map(|id| by_id.get(id).copied()).collect();
            saved.push((self.save_memory(id.map(|found| found.0), session.id, project, memory, &behind)?, memory));
        }
        self.save_passages(&passages, &saved.iter().map(|&(id, _)| id).collect::<Vec<_>>())?;
        let kept: HashSet<i64> = saved.iter().map(|&(id, _)| id).collect();
        for (old, record, first_event) in earlier.into_iter().filter(|(id, ..)| !kept.contains(id)) {
            // A summary stands for its whole session, so no other record's id may come to mean it, nor the reverse.
            let may_inherit =
                |heir: Record| heir == record || (record, heir) == (Record::Observation, Record::Exchange);
            let heirs =
                saved.iter().filter(|(_, memory)| may_inherit(memory.record) && memory.events.contains(&first_event));
            let heir = heirs.min_by_key(|(_, memory)| memory.record != record);
            self.retire(old, heir.map(|&(id, _)| id))?;
        }
        for (id, memory) in saved.iter().filter(|(_, memory)| memory.record == Record::Observation) {
            self.supersede_for(project, session.id, *id, memory)?;
        }
        transaction.commit()?;
        Ok(true)
    }

    fn save_memory(
        &self,
        id: Option<i64>,
        session: i64,
        project: i64,
        memory: &Memory,
        events: &[&Event],
    ) -> Result<i64> {
        let body = memory.body();
        let mut cost = HEADING_TOKENS + tokens(&memory.title) + tokens(&body);
        if memory.record == Record::Exchange {
            let said =
                events.iter().filter(|event| event.header.kind.is_request() || event.header.kind == EventKind::Reply);
            cost += said.map(|event| tokens(&event.content.text)).sum::<usize>();
        }
        let is_dead_end = memory.details.extra("ending").last() == Some("reverted");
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
            session,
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
        let id = id.unwrap_or(self.db.last_insert_rowid());
        if memory.record == Record::Observation {
            self.save_evidence(id, events)?;
            self.save_cues(project, id, memory)?;
        }
        Ok(id)
    }

    pub(super) fn retire(&self, old: i64, heir: Option<i64>) -> Result<()> {
        self.run("DELETE FROM memories WHERE id = ?1", [old])?;
        self.run("UPDATE memories SET superseded_by = NULL WHERE superseded_by = ?1", [old])?;
        if let Some(heir) = heir {
            self.run("UPDATE redirects SET new = ?2 WHERE new = ?1", [old, heir])?;
            self.run("INSERT INTO redirects VALUES (?1, ?2)", [old, heir])?;
        }
        Ok(())
    }
}
