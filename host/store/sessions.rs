//! Sessions, the queue of work on them, and how far their transcripts were read.

use super::{Delivery, Sessions};
use crate::domain::ids::{FIRST_AGENT, ProjectId, SessionId, SessionName};
use crate::project::Place;
use anyhow::Result;
use rusqlite::params;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Session {
    pub id: SessionId,
    pub uid: SessionName,
    pub place: Place,
    /// `None` for notes, and for a teammate's.
    pub agent: Option<String>,
    pub transcript: Option<PathBuf>,
    pub tree: Option<PathBuf>,
    pub unwitnessed_from: Option<i64>,
    pub unread: i64,
    pub pending_from: Option<i64>,
    pub revision: i64,
    pub failed: bool,
}

pub struct Cursor {
    pub turn_start: u64,
    pub length: u64,
    pub digest: String,
}

macro_rules! sessions_where {
    ($condition:literal) => {
        concat!(
            "SELECT root, stamp, git_folder, sessions.id, uid, transcript, unread, pending_from, revision, failed,
             tree, unwitnessed_from, (SELECT agent FROM session_agents WHERE id = sessions.id)
             FROM sessions JOIN places ON places.id = place_id WHERE ",
            $condition
        )
    };
}

fn read(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    Ok(Session {
        place: super::projects::read_place(row)?,
        id: row.get(3)?,
        uid: row.get(4)?,
        transcript: row.get::<_, Option<String>>(5)?.map(PathBuf::from),
        unread: row.get(6)?,
        pending_from: row.get(7)?,
        revision: row.get(8)?,
        failed: row.get(9)?,
        unwitnessed_from: row.get(11)?,
        agent: row.get(12)?,
        tree: row.get::<_, Option<String>>(10)?.map(PathBuf::from),
    })
}

impl Sessions<'_> {
    /// Which of a session's turns a time falls in, counted from 1.
    pub fn turn_number(&self, session: &str, at: i64) -> Result<i64> {
        let sql = "SELECT max(count(*), 1) FROM sessions CROSS JOIN memories ON session_id = sessions.id
                   WHERE uid = ?1 AND record = 'exchange' AND created_at <= ?2";
        Ok(self.db.prepare_cached(sql)?.query_row(rusqlite::params![session, at], |row| row.get(0))?)
    }

    /// The session's id and whether it is guarded.
    pub(super) fn known_as(&self, name: &SessionName) -> Result<Option<(SessionId, bool)>> {
        self.one("SELECT id, guarded FROM sessions WHERE uid = ?1", [name], |row| row.try_into())
    }

    /// The same, for a session that may be new. One in which nothing happened is never created.
    pub(super) fn session_for(&self, delivery: &Delivery) -> Result<Option<(SessionId, bool)>> {
        let known = self.known_as(&delivery.session)?;
        if known.is_some() || delivery.entries.is_empty() {
            return Ok(known);
        }
        let place = self.projects().place_id(&delivery.place)?;
        Ok(Some((self.add(&delivery.session, place, delivery.agent.as_deref())?, false)))
    }

    pub(super) fn add(&self, name: &SessionName, place: i64, agent: Option<&str>) -> Result<SessionId> {
        if let Some(agent) = agent.filter(|&agent| agent != FIRST_AGENT) {
            self.run("INSERT OR REPLACE INTO agents VALUES (?1, ?2)", params![name, agent])?;
        }
        self.run("INSERT INTO sessions (uid, place_id) VALUES (?1, ?2)", params![name, place])?;
        Ok(SessionId(self.db.last_insert_rowid()))
    }

    /// A hook of this agent's has given an event.
    pub fn has_heard_from(&self, agent: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM sessions JOIN session_agents USING (id) WHERE tree IS NOT NULL AND agent = ?1";
        Ok(self.one(sql, [agent], |_| Ok(()))?.is_some())
    }

    pub fn named(&self, uid: &str) -> Result<Option<Session>> {
        self.one(sessions_where!("uid = ?1"), [uid], read)
    }

    pub fn by_id(&self, id: SessionId) -> Result<Option<Session>> {
        self.one(sessions_where!("sessions.id = ?1"), [id], read)
    }

    /// The latest others that hooks saw at its place.
    pub fn beside(&self, session: &Session) -> Result<Vec<Session>> {
        let sql = sessions_where!(
            "sessions.id != ?1 AND sessions.id > ?1 - 200 AND tree IS NOT NULL AND root = ?2 ORDER BY sessions.id DESC LIMIT 12"
        );
        self.all(sql, (session.id, &session.place.root), read)
    }

    /// Its records keep their ids, and are derived again.
    pub fn move_to(&self, session: SessionId, place: &Place) -> Result<()> {
        let project = self.projects().settle(place)?.id;
        let transaction = self.write()?;
        if let Some(old) = self.project_of(session)? {
            self.lessons().replace_clues(old, session, &(i64::MIN..i64::MAX), &[])?;
            self.index().remove_passages_but_of(old, session, &[])?;
        }
        self.run("UPDATE sessions SET place_id = ?2 WHERE id = ?1", (session, self.projects().place_id(place)?))?;
        self.run(
            "UPDATE memories SET project_id = ?2 WHERE session_id = ?1 AND record != 'lesson'",
            (session, project),
        )?;
        self.upkeep().requeue(session)?;
        Ok(transaction.commit()?)
    }

    /// `None` until it is first distilled.
    pub fn project_of(&self, session: SessionId) -> Result<Option<ProjectId>> {
        let sql = "SELECT project_id FROM sessions JOIN places ON places.id = place_id WHERE sessions.id = ?1";
        Ok(self.one(sql, [session], |row| row.get(0))?.flatten())
    }

    /// Of one project or all.
    pub fn ids(&self, project: Option<ProjectId>) -> Result<Vec<SessionId>> {
        let sql =
            "SELECT sessions.id FROM sessions JOIN places ON places.id = place_id WHERE ?1 IS NULL OR project_id = ?1";
        self.all(sql, [project], |row| row.get(0))
    }

    /// The sessions whose id begins so.
    pub fn beginning(&self, start: &str) -> Result<Vec<(SessionId, SessionName)>> {
        self.all(
            "SELECT id, uid FROM sessions WHERE uid >= ?1 AND uid < ?1 || char(1114111)
             AND (uid = ?1 OR length(?1) >= 4 AND NOT EXISTS (SELECT 1 FROM sessions WHERE uid = ?1))",
            [start],
            |row| row.try_into(),
        )
    }

    /// Sessions with events to distil or a transcript to read, oldest first. An import leaves too many to load.
    pub fn with_work(&self) -> Result<Vec<SessionId>> {
        self.all("SELECT id FROM sessions WHERE pending_from IS NOT NULL OR unread > 0 ORDER BY id", [], |row| {
            row.get(0)
        })
    }

    /// The first `most` of them that are wanted, by the time from which they are pending: the latest first.
    pub fn latest_with_work(&self, most: usize, is_wanted: impl Fn(&Session) -> bool) -> Result<Vec<Session>> {
        let sql = "SELECT id FROM sessions WHERE pending_from IS NOT NULL OR unread > 0 ORDER BY pending_from DESC, id";
        let mut wanted = Vec::new();
        for id in self.all(sql, [], |row| row.get(0))? {
            if wanted.len() == most {
                break;
            }
            wanted.extend(self.by_id(id)?.filter(&is_wanted));
        }
        Ok(wanted)
    }

    /// A request that came in meanwhile stays.
    pub fn mark_read(&self, session: &Session) -> Result<()> {
        self.run(
            "UPDATE sessions SET unread = max(unread - ?2, 0), failed = 0 WHERE id = ?1",
            (session.id, session.unread),
        )
        .map(drop)
    }

    pub fn mark_witnessed(&self, session: &Session) -> Result<()> {
        self.run("UPDATE sessions SET unwitnessed_from = NULL WHERE id = ?1", [session.id]).map(drop)
    }

    pub fn mark_failed(&self, session: &Session) -> Result<()> {
        self.run("UPDATE sessions SET failed = 1 WHERE id = ?1", [session.id]).map(drop)
    }

    pub fn cursor(&self, path: &Path) -> Result<Option<Cursor>> {
        self.one("SELECT turn_start, length, digest FROM cursors WHERE path = ?1", [path.to_string_lossy()], |row| {
            Ok(Cursor {
                turn_start: row.get::<_, i64>(0)? as u64,
                length: row.get::<_, i64>(1)? as u64,
                digest: row.get(2)?,
            })
        })
    }

    pub fn set_cursor(&self, path: &Path, cursor: &Cursor) -> Result<()> {
        let values = params![path.to_string_lossy(), cursor.turn_start as i64, cursor.length as i64, cursor.digest];
        self.run("INSERT OR REPLACE INTO cursors VALUES (?1, ?2, ?3, ?4)", values).map(drop)
    }
}
