//! What a viewer asks of the whole store: its projects, its activity, and what is new.

use super::{Activity, Event};
use crate::domain::ids::{ProjectId, RecordId, SessionName};
use anyhow::Result;
use serde::Serialize;

pub struct Listed {
    pub id: ProjectId,
    /// Its name, or its path where that is not enough.
    pub key: String,
}

/// A prompt or a tool call that is not distilled yet.
pub struct Underway {
    pub session: SessionName,
    pub root: String,
    pub event: Event,
}

#[derive(Serialize)]
pub struct Facet {
    kind: String,
    #[serde(rename = "obs_type")]
    work_type: String,
    agent: Option<String>,
    /// As stored. With files, looking at the code may give another.
    status: String,
    has_files: bool,
}

impl Activity<'_> {
    /// Changes whenever another connection has written.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.db.pragma_query_value(None, "data_version", |row| row.get(0))?)
    }

    /// The latest worked on first.
    pub fn listed_projects(&self) -> Result<Vec<Listed>> {
        let sql = "SELECT id, iif((SELECT count(*) FROM projects AS other WHERE other.name = p.name) > 1,
                                    (SELECT root FROM places WHERE project_id = p.id ORDER BY id DESC), name)
                   FROM projects AS p WHERE passages > 0 AND name != '*'
                   ORDER BY (SELECT max(created_at) FROM memories WHERE project_id = p.id
                   AND record = 'observation') DESC";
        self.all(sql, [], |row| Ok(Listed { id: row.get(0)?, key: row.get(1)? }))
    }

    /// Notes count as the first agent's, as they did before there were others.
    pub fn agents_in(&self, project: ProjectId) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT coalesce(agent, 'claude') FROM sessions JOIN session_agents USING (id)
                   WHERE place_id IN (SELECT id FROM places WHERE project_id = ?1)";
        self.all(sql, [project], |row| row.get(0))
    }

    /// The highest ids of memories and of events.
    pub fn latest_ids(&self) -> Result<(i64, i64)> {
        let sql = "SELECT (SELECT coalesce(max(id), 0) FROM memories), (SELECT coalesce(max(id), 0) FROM events)";
        Ok(self.db.query_row(sql, [], |row| row.try_into())?)
    }

    pub fn memory_ids_after(&self, id: i64, most: u32) -> Result<Vec<RecordId>> {
        self.all("SELECT id FROM memories WHERE id > ?1 ORDER BY id LIMIT ?2", (id, most), |row| row.get(0))
    }

    fn underway_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Underway>> {
        let sql = format!(
            "SELECT events.id, kind, speaker, at, content, sessions.uid, root
             FROM sessions JOIN events ON session_id = sessions.id
             JOIN places ON places.id = place_id WHERE withheld IS NULL AND {condition}"
        );
        self.all(&sql, params, |row| {
            Ok(Underway { event: super::events::read(row)?, session: row.get(5)?, root: row.get(6)? })
        })
    }

    pub fn prompts_between(&self, after: i64, last: i64) -> Result<Vec<Underway>> {
        self.underway_where(
            "events.id > ?1 AND events.id <= ?2 AND +kind = 'prompt' ORDER BY events.id DESC LIMIT 200",
            [after, last],
        )
    }

    /// The newest first.
    pub fn underway(&self, project: Option<ProjectId>) -> Result<Vec<Underway>> {
        self.underway_where(
            "sessions.id IN (SELECT id FROM sessions WHERE (pending_from IS NOT NULL OR unread > 0)
             AND (?1 IS NULL OR place_id IN (SELECT id FROM places WHERE project_id = ?1))
             AND tree IS NOT NULL ORDER BY id DESC LIMIT 4)
             AND at >= pending_from AND kind IN ('prompt', 'tool') ORDER BY at DESC LIMIT 4",
            [project],
        )
    }

    /// The times of observations from the `days` that end with the latest, each counting one.
    pub fn activity(&self, project: Option<ProjectId>, days: i64) -> Result<Vec<(i64, i64)>> {
        let of_project = project.map(|project| format!("AND project_id = {project}")).unwrap_or_default();
        let among = format!("FROM memories WHERE record = 'observation' {of_project}");
        self.all(
            &format!("SELECT created_at, 1 {among} AND created_at > (SELECT max(created_at) {among}) - ?1 * 86400000"),
            [days],
            |row| row.try_into(),
        )
    }

    /// Every combination that some observation has.
    pub fn facets(&self, project: Option<ProjectId>) -> Result<Vec<Facet>> {
        let sql = "SELECT DISTINCT kind, type, agent, status, NOT instr(details, '\"files\":[]')
                   FROM memories JOIN session_agents ON session_agents.id = session_id
                   WHERE +record = 'observation' AND (?1 IS NULL OR project_id = ?1 OR type = 'note')";
        self.all(sql, [project], |row| {
            let (kind, work_type, agent, status, has_files) = row.try_into()?;
            Ok(Facet { kind, work_type, agent, status, has_files })
        })
    }

    /// When a session began, and how many observations it has.
    pub fn extent_of(&self, session: &SessionName) -> Result<(Option<i64>, u32)> {
        let sql = "SELECT (SELECT at FROM events WHERE session_id = s.id AND withheld IS NULL ORDER BY at LIMIT 1),
                          (SELECT count(*) FROM memories WHERE session_id = s.id AND record = 'observation')
                   FROM sessions AS s WHERE uid = ?1";
        Ok(self.db.query_row(sql, [session], |row| row.try_into())?)
    }
}
