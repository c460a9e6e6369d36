//! Reads the event log. Withheld events are never returned.

use super::{Events, from_json};
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header};
use crate::domain::ids::{EventId, SessionId};
use crate::scrub::Scrubbed;
use anyhow::Result;

#[derive(Clone)]
pub struct Event {
    pub id: EventId,
    pub header: Header,
    pub content: Scrubbed<Content>,
}

/// An event's place in its session, which it keeps when it is erased.
#[derive(Clone, Copy)]
pub struct Slot {
    pub event: EventId,
    pub at: i64,
    pub kind: EventKind,
    pub is_erased: bool,
}

macro_rules! events_where {
    ($condition:literal) => {
        concat!("SELECT id, kind, speaker, at, content FROM events WHERE withheld IS NULL AND ", $condition)
    };
}

pub(super) fn read(row: &rusqlite::Row) -> rusqlite::Result<Event> {
    let header = Header::new(row.get(1)?, row.get(2)?, row.get(3)?);
    Ok(Event { id: row.get(0)?, header, content: from_json(row, 4)? })
}

impl Events<'_> {
    /// A session's events in order, the forgotten and expired among them.
    pub fn outline(&self, session: SessionId) -> Result<Vec<Slot>> {
        let sql = "SELECT id, at, kind, withheld IS NOT NULL FROM events WHERE session_id = ?1
                   AND (withheld IS NULL OR withheld IN ('forgotten', 'expired')) ORDER BY at, id";
        self.all(sql, [session], |row| {
            let (event, at, kind, is_erased) = row.try_into()?;
            Ok(Slot { event, at, kind, is_erased })
        })
    }

    /// Events from `start` up to but not including `end`.
    pub fn between(&self, session: SessionId, start: i64, end: i64) -> Result<Vec<Event>> {
        self.all(events_where!("session_id = ?1 AND at >= ?2 AND at < ?3 ORDER BY at, id"), (session, start, end), read)
    }

    /// The latest calls that ran a command or changed a file.
    pub fn changing_since(&self, session: SessionId, start: i64) -> Result<Vec<Event>> {
        let latest = events_where!("session_id = ?1 AND at >= ?2 AND kind = 'tool' ORDER BY at DESC LIMIT 200");
        let mut calls = self.all(latest, (session, start), read)?;
        calls.retain(|call| call.content.has(Key::Command) || call.content.has(Key::Lines));
        Ok(calls)
    }

    /// Each session that has content from before a time, with those events; with `spares_pins`, less
    /// those behind a pinned record. What is pinned is known only once a session is distilled.
    pub fn before(&self, time: i64, spares_pins: bool) -> Result<Vec<(SessionId, Vec<EventId>)>> {
        let sql = "SELECT sessions.id, json_group_array(events.id) FROM sessions CROSS JOIN events ON session_id = sessions.id
                   WHERE holds_from < ?1 AND at < ?1 AND withheld IS NULL
                   AND (NOT ?2 OR (pending_from IS NULL OR failed OR pending_from >= ?1)
                        AND events.id NOT IN (SELECT value FROM memories, json_each(memories.events) WHERE pinned))
                   GROUP BY sessions.id";
        self.all(sql, (time, spares_pins), |row| Ok((row.get(0)?, from_json(row, 1)?)))
    }

    /// When the last thing happened that is not later than a time.
    pub fn latest_until(&self, time: i64) -> Result<Option<i64>> {
        Ok(self.db.query_row("SELECT max(at) FROM events WHERE at <= ?1", [time], |row| row.get(0))?)
    }

    pub fn session_of(&self, event: EventId) -> Result<SessionId> {
        Ok(self.db.query_row("SELECT session_id FROM events WHERE id = ?1", [event], |row| row.get(0))?)
    }

    pub fn first_prompt(&self, session: SessionId) -> Result<Option<Event>> {
        self.one(events_where!("session_id = ?1 AND kind = 'prompt' ORDER BY at, id LIMIT 1"), [session], read)
    }

    /// Adds what became known of a tool call afterwards.
    pub fn extend(&self, id: EventId, content: &Scrubbed<Content>) -> Result<()> {
        let transaction = self.write()?;
        self.run(
            "UPDATE events SET content = ?2 WHERE id = ?1 AND withheld IS NULL",
            rusqlite::params![id, serde_json::to_string(content)?],
        )?;
        self.amendments().requeue_from(id)?;
        Ok(transaction.commit()?)
    }

    pub fn called(&self, uid: &str) -> Result<Option<Event>> {
        self.one(events_where!("uid = ?1"), [uid], read)
    }

    pub fn by_id(&self, ids: &[EventId]) -> Result<Vec<Event>> {
        self.all(
            events_where!("id IN (SELECT value FROM json_each(?1)) ORDER BY at, id"),
            [serde_json::to_string(ids)?],
            read,
        )
    }

    /// The prompts and replies among the given events.
    pub fn conversation(&self, ids: &[EventId]) -> Result<Vec<Event>> {
        let among = events_where!(
            "id IN (SELECT value FROM json_each(?1)) AND kind IN ('prompt', 'queued', 'command', 'reply') ORDER BY at, id"
        );
        self.all(among, [serde_json::to_string(ids)?], read)
    }
}
