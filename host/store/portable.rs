//! A session as it travels between stores, and how two accounts of one are merged.
//! The merge gives the same result in any order.

use super::{Amendment, Events, from_json};
use crate::domain::call::Outcome;
use crate::domain::content::Content;
use crate::domain::event::{EventKind, Speaker, Withheld};
use crate::domain::ids::{EventId, ProjectId, SessionId, SessionName, plain_id};
use crate::domain::memory::{Amending, Record};
use crate::project::{Fingerprint, Place};
use crate::scrub::Scrubbed;
use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
pub struct Session {
    pub id: SessionName,
    pub project: String,
    pub root_commit: Option<String>,
    pub remote: Option<String>,
    pub place: Place,
    pub guarded: bool,
    pub forgotten_to: Option<i64>,
    /// Left out for the first agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct Event<C> {
    pub id: String,
    pub at: i64,
    pub kind: EventKind,
    pub speaker: Speaker,
    pub turn: Option<String>,
    pub hooked: bool,
    pub record: Option<String>,
    pub digest: Option<String>,
    pub withheld: Option<Withheld>,
    pub content: Option<C>,
}

#[derive(Deserialize, Serialize)]
pub struct Amended<C> {
    pub event: String,
    pub record: Record,
    pub kind: Amending,
    pub at: i64,
    pub content: C,
}

type Clean = Scrubbed<Content>;

impl Event<Clean> {
    /// The digest of the old text would let someone test a guess at what is now masked.
    pub fn mask(&mut self, masked: Clean) {
        if self.content.as_ref().is_some_and(|old| **old != *masked) && self.digest.is_some() {
            self.digest = Some(super::intake::digest_of(self.speaker, &masked));
        }
        self.content = Some(masked);
    }
}

impl Events<'_> {
    /// Each session's row, id and revision, by id; of one project or all.
    pub fn revisions(&self, project: Option<ProjectId>) -> Result<Vec<(SessionId, SessionName, i64)>> {
        let sql = "SELECT sessions.id, uid, revision FROM sessions JOIN places ON places.id = place_id
                   WHERE ?1 IS NULL OR project_id = ?1 ORDER BY uid";
        self.all(sql, [project], |row| row.try_into())
    }

    pub fn portable_session(&self, session: SessionId) -> Result<Session> {
        let sql = "SELECT root, stamp, git_folder, uid, coalesce(name, ''), root_commit, remote, guarded, forgotten_to,
                          (SELECT agent FROM agents WHERE session = uid)
                   FROM sessions JOIN places ON places.id = place_id LEFT JOIN projects ON projects.id = project_id
                   WHERE sessions.id = ?1";
        Ok(self.db.query_row(sql, [session], |row| {
            let place = super::projects::read_place(row)?;
            Ok(Session {
                id: row.get(3)?,
                project: row.get(4)?,
                root_commit: row.get(5)?,
                remote: row.get(6)?,
                place,
                guarded: row.get(7)?,
                forgotten_to: row.get(8)?,
                agent: row.get(9)?,
            })
        })?)
    }

    /// With their rows' ids.
    pub fn portable_events(&self, session: SessionId) -> Result<Vec<(EventId, Event<Clean>)>> {
        let sql = "SELECT id, uid, at, kind, speaker, turn, hooked, record, digest, withheld, content FROM events
                   WHERE session_id = ?1 ORDER BY at, uid";
        self.all(sql, [session], |row| {
            let (row_id, id, at, kind, speaker, turn, hooked, record, digest, withheld) = row.try_into()?;
            Ok((
                row_id,
                Event { id, at, kind, speaker, turn, hooked, record, digest, withheld, content: from_json(row, 10)? },
            ))
        })
    }

    /// The same repository under another path is the same project; a fork with another remote is not.
    fn known_project(&self, session: &Session) -> Result<Option<ProjectId>> {
        let same_history = "SELECT id FROM projects WHERE root_commit = ?1
                            AND (remote IS NULL OR ?2 IS NULL OR remote = ?2) ORDER BY remote IS NOT ?2";
        let same_folder = "SELECT project_id FROM places JOIN projects ON projects.id = project_id WHERE root = ?1
                           AND (root_commit IS NULL OR ?2 IS NULL)";
        let known = self.one(same_history, params![session.root_commit, session.remote], |row| row.get(0))?;
        Ok(known.or(self.one(same_folder, params![session.place.root, session.root_commit], |row| row.get(0))?))
    }

    /// Where its project is on the other machine, and on this one.
    pub fn places_for(&self, session: &Session) -> Result<Vec<Place>> {
        let here = self.known_project(session)?.map_or(Ok(Vec::new()), |project| self.projects().places_of(project))?;
        Ok([session.place.clone()].into_iter().chain(here).collect())
    }

    fn project_for(&self, session: &Session) -> Result<ProjectId> {
        let known = self.known_project(session)?;
        let id = known.map_or_else(
            || {
                self.db.query_row("INSERT INTO projects (name) VALUES (?1) RETURNING id", [&session.project], |row| {
                    row.get(0)
                })
            },
            Ok,
        )?;
        self.projects().set_fingerprint(
            id,
            &Fingerprint {
                root_commit: session.root_commit.clone(),
                remote: session.remote.clone().filter(|_| known.is_none()),
            },
        )?;
        Ok(id)
    }

    /// Returns its row.
    pub fn merge_session(&self, session: &Session) -> Result<SessionId> {
        let transaction = self.write()?;
        if self.sessions().named(&session.id)?.is_none() {
            let place = self.projects().place_id(&session.place)?;
            if self.projects().recorded(&session.place)?.is_none() {
                self.run("UPDATE places SET project_id = ?2 WHERE id = ?1", (place, self.project_for(session)?))?;
            }
            self.sessions().add(&session.id, place, session.agent.as_deref().map(plain_id).as_deref())?;
        }
        let update = "UPDATE sessions SET guarded = guarded OR ?2,
                          forgotten_to = coalesce(max(forgotten_to, ?3), forgotten_to, ?3)
                      WHERE uid = ?1 RETURNING id";
        let row =
            self.db.query_row(update, params![session.id, session.guarded, session.forgotten_to], |row| row.get(0))?;
        transaction.commit()?;
        Ok(row)
    }

    /// A deletion beats content, and the fuller content the poorer. With `is_latest`, what comes in beats any content.
    pub fn merge_events(&self, session: SessionId, events: &[Event<Clean>], is_latest: bool) -> Result<()> {
        let transaction = self.write()?;
        let (mut changed, mut forgotten) = (false, Vec::new());
        for event in events {
            let content = event.content.as_ref().map(serde_json::to_string).transpose()?;
            let is_unfinished = event.withheld == Some(Withheld::Unscrubbed)
                || event.content.as_ref().is_some_and(|content| content.outcome() == Some(Outcome::Unfinished));
            let twin = "SELECT id, session_id, withheld FROM events WHERE uid = ?1
                        UNION ALL SELECT id, session_id, withheld FROM events WHERE record = ?2";
            match self.one(twin, params![event.id, event.record], |row| {
                <(EventId, SessionId, Option<Withheld>)>::try_from(row)
            })? {
                None => {
                    let Event { id, at, kind, speaker, turn, hooked, record, digest, withheld, .. } = event;
                    let insert = "INSERT INTO events (uid, session_id, at, kind, speaker, turn, hooked,
                        record, digest, withheld, unfinished, content, logged)
                                  VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, 1)";
                    changed |= self.run(
                        insert,
                        params![
                            id,
                            session,
                            at,
                            kind,
                            speaker,
                            turn,
                            hooked,
                            record,
                            digest,
                            withheld,
                            is_unfinished,
                            content
                        ],
                    )? > 0;
                }
                Some((id, owner, None))
                    if event
                        .withheld
                        .is_some_and(|reason| reason == Withheld::Forgotten || reason == Withheld::Replaced) =>
                {
                    forgotten.push((owner, id))
                }
                Some((id, _, None | Some(Withheld::Unscrubbed))) if content.is_some() => {
                    let fuller = "UPDATE events SET content = ?2, unfinished = ?3, withheld = NULL WHERE id = ?1
                        AND content IS NOT ?2
                                  AND (?4 OR (NOT ?3, length(?2), ?2) > (NOT unfinished, coalesce(length(content), 0), coalesce(content, '')))";
                    changed |= self.run(fuller, params![id, content, is_unfinished, is_latest])? > 0;
                    let claim = "UPDATE OR IGNORE events SET record = ?2, at = ?3, kind = ?4 WHERE id = ?1
                        AND record IS NULL AND ?2 IS NOT NULL";
                    changed |= self.run(claim, params![id, event.record, event.at, event.kind])? > 0;
                }
                Some(_) => {}
            }
        }
        if changed {
            self.upkeep().note_oldest_content(session)?;
            self.upkeep().requeue(session)?;
        }
        transaction.commit()?;
        forgotten.sort_unstable();
        forgotten.chunk_by(|a, b| a.0 == b.0).try_for_each(|events| {
            self.upkeep().erase_as_told(events[0].0, events.iter().map(|&(_, id)| id).collect(), Withheld::Forgotten)
        })
    }

    pub fn merge_amendment(&self, Amended { event, record, kind, at, content }: Amended<Clean>) -> Result<()> {
        let event = self.one("SELECT id FROM events WHERE uid = ?1", [event], |row| row.get(0))?;
        event.map_or(Ok(()), |event| self.amendments().put(&Amendment { event, record, kind, at, content }))
    }
}
