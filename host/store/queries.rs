//! Reads memories.

use super::{Filter, Memories, from_json};
use crate::base::clock;
use crate::domain::event::Speaker;
use crate::domain::ids::{ProjectId, RecordId, SessionId, SessionName};
use crate::domain::memory::{Kind, Memory, Record, Status};
use anyhow::Result;
use rusqlite::params_from_iter;
use serde::{Serialize, Serializer};

/// One line of a listing.
#[derive(Clone, Serialize)]
pub struct Row {
    pub id: RecordId,
    pub record: Record,
    pub session_id: SessionName,
    /// `None` for a note, and for a teammate's record.
    pub agent: Option<String>,
    pub project: String,
    #[serde(skip)]
    pub project_id: ProjectId,
    #[serde(serialize_with = "as_iso")]
    pub created_at: i64,
    pub kind: Kind,
    #[serde(rename = "type")]
    pub work_type: String,
    /// As stored; `verdict` brings it up to date.
    pub status: Status,
    pub pinned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip)]
    pub superseded_by: Option<RecordId>,
    #[serde(skip)]
    pub branch: String,
    #[serde(skip)]
    pub speaker: Speaker,
    /// Why it has its status.
    #[serde(skip)]
    pub reason: String,
    pub title: String,
    pub tokens: u32,
    #[serde(skip)]
    pub importance: u8,
}

impl Row {
    /// Whose it is, where that is not the user's own work or words.
    pub fn attribution(&self) -> String {
        match &self.author {
            Some(author) => {
                let is_corrected = self.speaker == Speaker::User;
                let name = crate::base::text::clip(&crate::base::text::one_line(author), 24);
                format!(" [from {name}{}]", if is_corrected { ", as corrected here" } else { "" })
            }
            None if self.work_type == "note" && self.speaker != Speaker::User => {
                format!(" [noted by {}]", self.speaker.word())
            }
            None => String::new(),
        }
    }
}

fn as_iso<S: Serializer>(at: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&clock::iso(*at))
}

pub struct Stored {
    pub row: Row,
    pub memory: Memory,
}

const COLUMNS: &str =
    "m.id, m.record, sessions.uid, projects.name, m.project_id, m.created_at, m.kind, m.type, m.status,
                       m.title, m.tokens, m.importance, m.pinned, m.superseded_by, m.branch, m.speaker, m.author,
                       (SELECT agent FROM session_agents WHERE id = m.session_id)";
const TABLES: &str =
    "memories AS m CROSS JOIN sessions ON sessions.id = m.session_id CROSS JOIN projects ON projects.id = m.project_id";

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row {
        id: row.get(0)?,
        record: row.get(1)?,
        session_id: row.get(2)?,
        project: row.get(3)?,
        project_id: row.get(4)?,
        created_at: row.get(5)?,
        kind: row.get(6)?,
        work_type: row.get(7)?,
        status: row.get(8)?,
        title: row.get(9)?,
        tokens: row.get(10)?,
        importance: row.get(11)?,
        pinned: row.get(12)?,
        superseded_by: row.get(13)?,
        branch: row.get(14)?,
        speaker: row.get(15)?,
        author: row.get(16)?,
        agent: row.get(17)?,
        reason: String::new(),
    })
}

fn read_stored(found: &rusqlite::Row) -> rusqlite::Result<Stored> {
    let row = read_row(found)?;
    let memory = Memory {
        record: row.record,
        kind: row.kind,
        work_type: row.work_type.clone(),
        title: row.title.clone(),
        importance: row.importance,
        created_at: row.created_at,
        is_pinned: row.pinned,
        author: row.author.clone().unwrap_or_default(),
        speaker: row.speaker,
        branch: row.branch.clone(),
        details: from_json(found, 18)?,
        events: from_json(found, 19)?,
    };
    Ok(Stored { row, memory })
}

impl Memories<'_> {
    fn rows(&self, filter: &Filter, rest: &str, limit: usize) -> Result<Vec<Row>> {
        let (condition, values) = filter.to_sql();
        let sql =
            format!("SELECT {COLUMNS} FROM {TABLES} WHERE {condition} {rest} LIMIT {}", limit.min(i64::MAX as usize));
        self.all(&sql, params_from_iter(values), read_row)
    }

    pub(super) fn stored_where(&self, condition: &str, params: impl rusqlite::Params) -> Result<Vec<Stored>> {
        self.all(&format!("SELECT {COLUMNS}, m.details, m.events FROM {TABLES} WHERE {condition}"), params, read_stored)
    }

    /// One query for each project, so that each can follow its index.
    fn in_order(&self, filter: &Filter, order: &str, direction: i64, limit: usize) -> Result<Vec<Row>> {
        let mut rows = self.rows(&Filter { shared: None, ..filter.clone() }, order, limit)?;
        if filter.shared.is_some() {
            rows.extend(self.rows(&Filter { project: filter.shared, shared: None, ..filter.clone() }, order, limit)?);
            rows.sort_by_key(|row| (row.created_at * direction, row.id.0 * direction));
            rows.truncate(limit);
        }
        Ok(rows)
    }

    /// The latest observations of a session.
    pub fn observations_of(&self, session: &str, limit: usize) -> Result<Vec<Row>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM {TABLES} WHERE m.session_id = (SELECT id FROM sessions WHERE uid = ?1)
             AND m.record = 'observation' ORDER BY m.first_event DESC LIMIT {limit}"
        );
        self.all(&sql, [session], read_row)
    }

    pub fn summary_of(&self, session: &SessionName) -> Result<Option<Stored>> {
        // The plus keeps SQLite from walking every summary in the order of time.
        let latest = "+m.record = 'summary' ORDER BY m.created_at, m.id";
        Ok(self
            .stored_where(&format!("m.session_id = (SELECT id FROM sessions WHERE uid = ?1) AND {latest}"), [session])?
            .pop())
    }

    pub fn files_of(&self, id: RecordId) -> Result<Vec<String>> {
        Ok(self
            .one("SELECT details -> 'files' FROM memories WHERE id = ?1", [id], |row| from_json(row, 0))?
            .unwrap_or_default())
    }

    pub fn newest(&self, filter: &Filter, limit: usize) -> Result<Vec<Row>> {
        self.in_order(filter, "ORDER BY m.created_at DESC, m.id DESC", -1, limit)
    }

    /// As `newest`, but what a wrong clock dated in the future comes last.
    pub fn latest(&self, filter: &Filter, limit: usize) -> Result<Vec<Row>> {
        let future = Some(clock::now() + clock::SKEW);
        let mut rows = self.newest(&Filter { before: future, ..filter.clone() }, limit)?;
        if rows.len() < limit {
            rows.extend(self.newest(&Filter { since: future, ..filter.clone() }, limit - rows.len())?);
        }
        Ok(rows)
    }

    pub fn oldest(&self, filter: &Filter, limit: usize) -> Result<Vec<Row>> {
        self.in_order(filter, "ORDER BY m.created_at, m.id", 1, limit)
    }

    pub fn row(&self, id: RecordId) -> Result<Row> {
        let sql = format!("SELECT {COLUMNS} FROM {TABLES} WHERE m.id = ?1");
        Ok(self.db.prepare_cached(&sql)?.query_row([id], read_row)?)
    }

    /// The anchor among the observations before and after it in its project, oldest first.
    pub fn around(&self, anchor: &Row, before: usize, after: usize) -> Result<Vec<Row>> {
        let filter = Filter::of(Some(anchor.project_id), Record::Observation);
        let position = format!("({}, {})", anchor.created_at, anchor.id);
        let mut rows = self.rows(
            &filter,
            &format!("AND (m.created_at, m.id) < {position} ORDER BY m.created_at DESC, m.id DESC"),
            before,
        )?;
        rows.reverse();
        rows.push(anchor.clone());
        rows.extend(self.rows(
            &filter,
            &format!("AND (m.created_at, m.id) > {position} ORDER BY m.created_at, m.id"),
            after,
        )?);
        Ok(rows)
    }

    /// Follows a redirect, so the answer may have another id.
    pub fn get(&self, id: RecordId) -> Result<Option<Stored>> {
        Ok(self.stored_where("m.id = coalesce((SELECT new FROM redirects WHERE old = ?1), ?1)", [id])?.pop())
    }

    pub fn records_of(&self, session: SessionId) -> Result<Vec<Stored>> {
        self.stored_where("m.session_id = ?1 AND m.record != 'lesson' ORDER BY m.id", [session])
    }

    pub fn last_id(&self, project: ProjectId) -> Result<RecordId> {
        let latest = "SELECT id FROM memories WHERE +project_id = ?1 ORDER BY id DESC LIMIT 1";
        Ok(self.one(latest, [project], |row| row.get(0))?.unwrap_or(RecordId(0)))
    }

    /// Whether any record ever had this id.
    pub fn was_issued(&self, id: RecordId) -> Result<bool> {
        let sql = "SELECT 1 FROM sqlite_sequence WHERE name = 'memories' AND ?1 BETWEEN 1 AND seq";
        Ok(self.one(sql, [id], |_| Ok(()))?.is_some())
    }

    pub fn observations_before(&self, session: SessionId, time: i64) -> Result<Vec<Stored>> {
        self.stored_where(
            "m.session_id = ?1 AND m.record = 'observation' AND m.created_at < ?2 ORDER BY m.created_at",
            (session, time),
        )
    }
}
