//! Keeps each session's clues, and finds them by key.

use super::{Lessons, from_json};
use crate::base::digest;
use crate::domain::ids::{EventId, ProjectId, SessionId};
use crate::domain::lesson::{Clue, Mark};
use crate::scrub::Scrubbed;
use anyhow::Result;
use rusqlite::params;
use std::collections::HashSet;
use std::ops::Range;

/// Of the clues with one key, the latest this many decide what its lesson says.
const TELLING: i64 = 40;
/// Before the id of a project whose rules and decisions lag behind its clues.
const UNHEARD: &str = "unheard-";

impl Lessons<'_> {
    fn clues_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Clue>> {
        let sql =
            format!("SELECT kind, key, text, speaker, session_id, event_id, at, marks FROM clues WHERE {condition}");
        self.all(&sql, params, |row| {
            let (kind, key, text, speaker, session, event, at) = row.try_into()?;
            Ok(Clue { kind, key, text, speaker, session, event, at, marks: from_json(row, 7)? })
        })
    }

    /// Within a transaction. The lessons that they bear on follow at once.
    pub(super) fn replace_clues(
        &self,
        project: ProjectId,
        session: SessionId,
        span: &Range<i64>,
        new: &[Scrubbed<Clue>],
    ) -> Result<()> {
        let within = "session_id = ?1 AND at >= ?2 AND at < ?3";
        let old = self.clues_where(within, (session, span.start, span.end))?;
        let new: Vec<&Clue> = new.iter().map(|clue| &**clue).collect();
        let (added, removed) =
            (new.iter().copied().filter(|it| !old.contains(it)), old.iter().filter(|it| !new.contains(it)));
        let changed: Vec<&Clue> = added.chain(removed).collect();
        if changed.is_empty() {
            return Ok(());
        }
        self.run(&format!("DELETE FROM clues WHERE {within}"), (session, span.start, span.end))?;
        for Clue { kind, key, text, speaker, event, at, marks, .. } in &new {
            let values = params![project, session, event, at, kind, key, speaker, text, serde_json::to_string(marks)?];
            self.run("INSERT INTO clues VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)", values)?;
        }
        let (said, others): (Vec<&Clue>, Vec<&Clue>) = changed.iter().partition(|clue| clue.kind.is_said());
        if !self.hears_later.get() || said.is_empty() {
            return self.refresh(project, &changed);
        }
        self.set_property(&format!("{UNHEARD}{project}"), "")?;
        self.refresh(project, &others)
    }

    /// Within a transaction.
    pub(super) fn remove_clues_of(
        &self,
        project: ProjectId,
        session: SessionId,
        events: &HashSet<EventId>,
    ) -> Result<()> {
        let mut gone = self.clues_of(session)?;
        gone.retain(|clue| events.contains(&clue.event));
        for clue in &gone {
            self.run(
                "DELETE FROM clues WHERE session_id = ?1 AND at = ?2 AND event_id = ?3",
                (session, clue.at, clue.event),
            )?;
        }
        self.refresh(project, &Vec::from_iter(&gone))
    }

    /// All that was said in a project bears on each of its rules, so many sessions are best heard together.
    /// Until [`Self::hear_the_rest`], this connection only notes that they wait.
    pub fn hear_later(&self) {
        self.hears_later.set(true);
    }

    pub fn hear_the_rest(&self) -> Result<()> {
        self.hears_later.set(false);
        let waiting = "SELECT name, CAST(substr(name, length(?1) + 1) AS INTEGER) FROM properties WHERE name > ?1 AND name < ?1 || '~'";
        for (name, project) in self.all(waiting, [UNHEARD], |row| <(String, ProjectId)>::try_from(row))? {
            let transaction = self.write()?;
            self.save_all(project, self.work_out(project, &[], &[], true)?)?;
            self.run("DELETE FROM properties WHERE name = ?1", [name])?;
            transaction.commit()?;
        }
        Ok(())
    }

    /// For a session that is distilled already. False if it has changed since it was read.
    pub fn add_clues(
        &self,
        project: ProjectId,
        session: &super::Session,
        span: &Range<i64>,
        clues: &[Scrubbed<Clue>],
    ) -> Result<bool> {
        let transaction = self.write()?;
        let is_current = self.sessions().by_id(session.id)?.is_some_and(|now| now.revision == session.revision);
        if is_current {
            self.replace_clues(project, session.id, span, clues)?;
        }
        transaction.commit()?;
        Ok(is_current)
    }

    pub fn clues_of(&self, session: SessionId) -> Result<Vec<Clue>> {
        self.clues_where("session_id = ?1", [session])
    }

    /// Oldest first.
    pub(super) fn said(&self, project: ProjectId) -> Result<Vec<Clue>> {
        self.clues_where(
            "project_id = ?1 AND kind IN ('rule', 'decision', 'correction', 'reversal') ORDER BY at, rowid",
            [project],
        )
    }

    /// The latest of each kind, and every teammate's, newest first.
    pub(super) fn counted(&self, project: ProjectId, key: &str) -> Result<Vec<Clue>> {
        let mut clues = Vec::new();
        for kinds in ["'command', 'pitfall'", "'broken', 'worked'"] {
            let own = format!("project_id = ?1 AND key = ?2 AND kind IN ({kinds}) AND speaker != 'teammate'");
            clues.extend(self.clues_where(&format!("{own} ORDER BY at DESC LIMIT {TELLING}"), (project, key))?);
        }
        clues.extend(self.clues_where("project_id = ?1 AND key = ?2 AND speaker = 'teammate'", (project, key))?);
        clues.sort_by_key(|clue| -clue.at);
        Ok(clues)
    }

    pub(super) fn is_key_of_said(&self, project: ProjectId, key: &str) -> Result<bool> {
        let said = "project_id = ?1 AND key = ?2 AND kind IN ('rule', 'decision', 'correction', 'reversal') LIMIT 1";
        Ok(!self.clues_where(said, (project, key))?.is_empty())
    }

    /// The user's own.
    pub(super) fn sessions_showing(&self, project: ProjectId, key: &str) -> Result<usize> {
        let sql = "SELECT count(DISTINCT session_id) FROM clues WHERE project_id = ?1 AND key = ?2
                   AND kind IN ('command', 'pitfall') AND speaker != 'teammate'";
        Ok(self.one(sql, (project, key), |row| row.get::<_, u32>(0))?.unwrap_or(0) as usize)
    }

    /// Oldest first.
    pub(super) fn orders(&self, project: ProjectId, key: &str) -> Result<Vec<Clue>> {
        self.clues_where(
            "project_id = ?1 AND key = ?2 AND kind IN ('pin', 'unpin', 'reword', 'retire', 'forget', 'share', 'unshare')
             ORDER BY at",
            (project, key),
        )
    }

    pub fn branch_key(branch: &str) -> String {
        digest(["branch", branch])
    }

    /// The sessions that last worked on a branch, newest first, and those that somebody attended before the others.
    pub fn last_on(&self, project: ProjectId, branch: &str, before: i64) -> Result<Vec<SessionId>> {
        let latest = "project_id = ?1 AND key = ?2 AND kind = 'branch' AND at < ?3 ORDER BY at DESC LIMIT 200";
        let mut clues = self.clues_where(latest, (project, Self::branch_key(branch), before))?;
        clues.sort_by_key(|clue| clue.marks.has(Mark::Headless));
        Ok(clues.into_iter().map(|clue| clue.session).collect())
    }

    pub fn is_headless(&self, session: &str) -> Result<bool> {
        let of_session = "session_id = (SELECT id FROM sessions WHERE uid = ?1) AND kind = 'branch' LIMIT 1";
        Ok(self.clues_where(of_session, [session])?.iter().any(|clue| clue.marks.has(Mark::Headless)))
    }
}
