//! What the project files hold, and what is still to be done for a session after it is distilled.

use super::{Event, Upkeep};
use crate::domain::ids::{EventId, ProjectId, SessionId, SessionName};
use anyhow::Result;
use rusqlite::params;
use std::path::{Path, PathBuf};

pub struct Chores {
    pub session: SessionId,
    pub uid: SessionName,
    pub folder: Option<PathBuf>,
    pub bits: u8,
}

impl Chores {
    pub const LOG: u8 = 1;
    pub const SAVE_CONTEXT: u8 = 2;
    /// Something of it was forgotten or masked.
    pub const REWRITE: u8 = 4;
    /// Takes the place of `REWRITE` while that is done, so that a new request is not lost.
    pub const REWRITING: u8 = 32;
    pub const FOR_FILES: u8 = 39;
    pub const MODEL_OBSERVATIONS: u8 = 8;
    pub const MODEL_SUMMARY: u8 = 16;
    pub const FOR_MODEL: u8 = 24;
    /// It was distilled before there were lessons.
    pub const LEARN: u8 = 64;
    /// It has ended, and the user wants a sync then.
    pub const SYNC: u8 = 128;
}

impl Upkeep<'_> {
    /// The sessions that have any of these, with those alone.
    pub fn chores(&self, bits: u8) -> Result<Vec<Chores>> {
        self.all(
            "SELECT id, uid, tree, chores & ?1 FROM sessions WHERE chores > 0 AND chores & ?1 ORDER BY id",
            [bits],
            |row| {
                Ok(Chores {
                    session: row.get(0)?,
                    uid: row.get(1)?,
                    folder: row.get::<_, Option<String>>(2)?.map(PathBuf::from),
                    bits: row.get(3)?,
                })
            },
        )
    }

    pub fn has_chores(&self, bits: u8) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM sessions WHERE chores > 0 AND chores & ?1", [bits], |_| Ok(()))?.is_some())
    }

    pub fn add_chores(&self, session: SessionId, bits: u8) -> Result<()> {
        self.run("UPDATE sessions SET chores = chores | ?2 WHERE id = ?1", params![session, bits]).map(drop)
    }

    pub fn clear_chores(&self, session: SessionId, bits: u8) -> Result<()> {
        self.run("UPDATE sessions SET chores = chores & ~?2 WHERE id = ?1", params![session, bits]).map(drop)
    }

    /// A session's events that history.md does not have yet.
    pub fn unlogged_events(&self, session: SessionId) -> Result<Vec<Event>> {
        let sql = "SELECT id, kind, speaker, at, content FROM events WHERE session_id = ?1 AND withheld IS NULL
                   AND NOT logged AND uid NOT LIKE ?2 || '%' ORDER BY at, id";
        self.all(sql, (session, crate::domain::ids::ABRIDGED), super::events::read)
    }

    pub fn sessions_in_order(&self, project: ProjectId) -> Result<Vec<(SessionId, SessionName)>> {
        let sql = "SELECT sessions.id, uid FROM sessions JOIN places ON places.id = place_id WHERE project_id = ?1
                   AND holds_from IS NOT NULL ORDER BY holds_from";
        self.all(sql, [project], |row| row.try_into())
    }

    pub fn mark_logged(&self, events: &[Event]) -> Result<()> {
        let ids: Vec<EventId> = events.iter().map(|event| event.id).collect();
        self.run(
            "UPDATE events SET logged = 1 WHERE id IN (SELECT value FROM json_each(?1))",
            [serde_json::to_string(&ids)?],
        )
        .map(drop)
    }

    pub fn note_output(&self, folder: &Path, context: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO outputs VALUES (?1, ?2) ON CONFLICT DO UPDATE SET context = ?2 WHERE ?2 IS NOT NULL";
        self.run(sql, params![folder.to_string_lossy(), context]).map(drop)
    }

    pub fn outputs(&self) -> Result<Vec<PathBuf>> {
        self.all("SELECT folder FROM outputs", [], |row| row.get::<_, String>(0).map(PathBuf::from))
    }

    pub fn wrote_context(&self, digest: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM outputs WHERE context = ?1", [digest], |_| Ok(()))?.is_some())
    }
}
