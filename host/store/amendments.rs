//! Pins, corrections and rewrites. They hang on events, so they outlive any rebuild.

use super::{Amendments, from_json};
use crate::domain::content::{Content, Key};
use crate::domain::ids::{EventId, SessionId};
use crate::domain::memory::{Amending, Memory, Record};
use crate::scrub::Scrubbed;
use anyhow::Result;
use rusqlite::params;

#[derive(Clone)]
pub struct Amendment {
    pub event: EventId,
    pub record: Record,
    pub kind: Amending,
    pub at: i64,
    pub content: Scrubbed<Content>,
}

impl Amendment {
    pub fn extent(memory: &Memory) -> String {
        format!(
            "{}@{}",
            memory.events.len(),
            if memory.record == Record::Summary { memory.created_at / 1000 % 1_000_000 } else { 0 }
        )
    }

    /// A rewrite that has only its mark: the model gave nothing usable.
    pub fn is_blank(&self) -> bool {
        self.kind == Amending::Rewrite && self.content.named_fields().len() == 1 && !self.is_settlement()
    }

    /// A correction or rewrite that was forgotten. It stays, so that no older copy comes back.
    pub fn is_withdrawn(&self) -> bool {
        matches!(self.kind, Amending::Correction | Amending::Rewrite) && *self.content == Content::default()
    }

    /// It is a rewrite of the memory as it is, and not from before the work went on.
    pub fn covers(&self, memory: &Memory) -> bool {
        self.kind == Amending::Rewrite && self.content.get(Key::Covers) == Self::extent(memory)
    }
}

impl Amendments<'_> {
    /// The latest of its kind wins. Has the session distilled again from that event.
    pub fn put(&self, amendment: &Amendment) -> Result<()> {
        let Amendment { event, record, kind, at, content } = amendment;
        let transaction = self.write()?;
        let content = &if amendment.is_settlement() { self.still_valid(content)? } else { (**content).clone() };
        let changed = self.run(
            "INSERT INTO amendments SELECT id, ?2, ?3, ?4, ?5 FROM events WHERE id = ?1 AND withheld IS NULL
             ON CONFLICT DO UPDATE SET at = ?4, content = ?5 WHERE at <= ?4 AND content != ?5",
            params![event, record, kind, at, serde_json::to_string(content)?],
        )?;
        if changed > 0 {
            self.requeue_from(*event)?;
        }
        Ok(transaction.commit()?)
    }

    pub(super) fn withdraw(&self, event: EventId, record: Record, kind: Amending) -> Result<()> {
        let sql = "UPDATE amendments SET content = ?4, at = max(at + 1, ?5)
                   WHERE (event_id, record, kind) = (?1, ?2, ?3) AND content != ?4";
        let nothing = serde_json::to_string(&Content::default())?;
        self.run(sql, params![event, record, kind, nothing, crate::base::clock::now()]).map(drop)
    }

    pub fn drop_blank_rewrites(&self, session: SessionId) -> Result<()> {
        for Amendment { event, record, kind, .. } in self.of(session)?.into_iter().filter(Amendment::is_blank) {
            self.run(
                "DELETE FROM amendments WHERE (event_id, record, kind) = (?1, ?2, ?3)",
                params![event, record, kind],
            )?;
        }
        Ok(())
    }

    pub(super) fn requeue_from(&self, event: EventId) -> Result<()> {
        let sql = "UPDATE sessions SET pending_from = coalesce(min(pending_from, at), at), revision = revision + 1
                   FROM events WHERE events.id = ?1 AND sessions.id = session_id";
        self.run(sql, [event]).map(drop)
    }

    /// In the order in which they apply.
    pub fn of(&self, session: SessionId) -> Result<Vec<Amendment>> {
        let sql =
            "SELECT event_id, a.record, a.kind, a.at, a.content FROM events CROSS JOIN amendments AS a ON event_id = id
                   WHERE session_id = ?1 ORDER BY a.kind != 'rewrite', a.at";
        self.all(sql, [session], |row| {
            Ok(Amendment {
                event: row.get(0)?,
                record: row.get(1)?,
                kind: row.get(2)?,
                at: row.get(3)?,
                content: from_json(row, 4)?,
            })
        })
    }
}
