//! OpenCode's database. It also holds credentials, so only `session`, `message` and `part` are ever read.
//!
//! A session's transcript is named as if it were a file in the database: `opencode.db/ses_…`.

use super::parts;
use crate::agent::added::own_words;
use crate::agent::json::{self, global_id, string};
use crate::agent::sightings::{self, Times};
use crate::agent::{Progress, Transcript};
use crate::domain::content::{Content, Key};
use crate::domain::event::{EventKind, Header, Origin, Speaker};
use crate::domain::ids::plain_id;
use anyhow::{Context, Result, anyhow};
use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::Value;
use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

/// Parts that say nothing of the work.
const SILENT: [&str; 10] =
    ["step-start", "step-finish", "reasoning", "patch", "snapshot", "file", "agent", "subtask", "retry", "compaction"];

fn open(database: &Path) -> Result<Connection> {
    let db = Connection::open_with_flags(database, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    db.busy_timeout(std::time::Duration::from_millis(500))?;
    Ok(db)
}

fn named(database: &Path, sql: &str, params: impl rusqlite::Params) -> Result<Vec<PathBuf>> {
    let ids: Vec<String> =
        open(database)?.prepare(sql)?.query_map(params, |row| row.get(0))?.collect::<Result<_, _>>()?;
    Ok(ids.iter().filter(|id| plain_id(id) == **id).map(|id| database.join(id)).collect())
}

/// Oldest first, and subagents' last.
pub fn sessions(database: &Path) -> Result<Vec<PathBuf>> {
    let found = named(database, "SELECT id FROM session ORDER BY parent_id IS NOT NULL, time_created", []);
    // As text, or it would be taken for damage to Daybook's own store.
    found.map_err(|error| {
        anyhow!("{} is not OpenCode's database: {error}\nhint: pass its opencode.db", database.display())
    })
}

fn split(transcript: &Path) -> Result<(&Path, &str)> {
    transcript.parent().zip(transcript.file_name().and_then(|name| name.to_str())).context("it names no session")
}

pub fn subagents(transcript: &Path) -> Result<Vec<PathBuf>> {
    let (database, id) = split(transcript)?;
    let below = "WITH RECURSIVE below AS (SELECT id FROM session WHERE parent_id = ?1
                 UNION SELECT session.id FROM session JOIN below ON parent_id = below.id) SELECT id FROM below";
    named(database, below, [id])
}

/// An id, a time and the JSON that goes with them.
struct Row(String, i64, String);

/// A position is the time of a message.
#[derive(Default)]
pub struct Session {
    db: Option<Connection>,
    read: Progress,
    messages: VecDeque<Row>,
    is_subagent: bool,
    origin: Option<Origin>,
    /// It follows the first prompt.
    title: Option<String>,
    /// A fork begins with copies of messages that are older than itself.
    created_at: i64,
    turn: Option<String>,
    times: Times,
    /// Some providers number their calls from one in every answer.
    call_ids: HashSet<String>,
}

fn rows(db: &Connection, sql: &str, params: impl rusqlite::Params) -> rusqlite::Result<Vec<Row>> {
    let read = |row: &rusqlite::Row| Ok(Row(row.get(0)?, row.get(1)?, row.get(2).unwrap_or_default()));
    db.prepare_cached(sql)?.query_map(params, read)?.collect()
}

impl Session {
    pub fn open(transcript: &Path, position: u64) -> Result<Self> {
        let (database, id) = split(transcript)?;
        let db = open(database)?;
        let about = "SELECT directory, title, coalesce(permission, ''), time_created FROM session WHERE id = ?1";
        let Some((folder, title, permission, created_at)): Option<(String, String, String, i64)> =
            db.query_row(about, [id], |row| row.try_into()).optional()?
        else {
            return Ok(Session::default());
        };
        let root = "WITH RECURSIVE above AS (SELECT ?1 AS id UNION SELECT parent_id FROM session JOIN above USING (id))
                    SELECT id FROM above WHERE id IS NOT NULL AND (SELECT parent_id FROM session WHERE session.id = above.id) IS NULL";
        let root: String = db.query_row(root, [id], |row| row.get(0))?;
        let since = "SELECT id, time_created, data FROM message WHERE session_id = ?1 AND time_created >= ?2 ORDER BY time_created, id";
        let messages = rows(&db, since, (id, position as i64))?.into();
        // `opencode run` has nobody to put a question to.
        let rules: Vec<Value> = serde_json::from_str(&permission).unwrap_or_default();
        let is_headless = rules.iter().any(|rule| rule["permission"] == "question" && rule["action"] == "deny");
        Ok(Session {
            read: Progress {
                session: Some(plain_id(&root)),
                folder: Some(folder),
                turn_start: position,
                ..Progress::default()
            },
            is_subagent: root != id,
            origin: is_headless.then_some(Origin::Headless),
            title: Some(title).filter(|title| position == 0 && !title.starts_with("New session - ")),
            db: Some(db),
            messages,
            created_at,
            ..Session::default()
        })
    }

    fn parsed(&mut self, Row(id, at, data): Row) -> Option<(String, i64, Value)> {
        self.read.position += data.len() as u64;
        let value = json::parse(data.as_bytes()).inspect_err(|_| self.read.bad_lines += 1).ok()?;
        Some((plain_id(&id), at, value))
    }

    fn header(&mut self, name: String, at: i64, kind: EventKind) -> Header {
        let speaker = match kind {
            EventKind::Prompt | EventKind::Interrupt => Speaker::User,
            _ if self.is_subagent => Speaker::Subagent,
            _ => Speaker::Assistant,
        };
        Header { turn: self.turn.clone(), line: Some(name), ..Header::new(kind, speaker, self.times.next(Some(at))) }
    }

    fn say(&mut self, name: String, at: i64, kind: EventKind, content: Content) {
        let header = self.header(name, at, kind);
        self.read.ready.extend(sightings::of(header, vec![content], self.read.folder.as_deref().unwrap_or_default()));
    }

    fn take_prompt(&mut self, id: String, at: i64, parts: &[Value]) {
        let Some(text) = parts::typed(parts) else { return };
        (self.read.turn_start, self.turn) = (at as u64, Some(id.clone()));
        if self.is_subagent {
            return;
        }
        self.say(
            id.clone(),
            at,
            EventKind::Prompt,
            Content::of(text).with(Key::Origin, self.origin.map_or("", Origin::word)),
        );
        if let Some(title) = self.title.take() {
            self.say(format!("{id}#title"), at, EventKind::Title, Content::of(title));
        }
    }

    fn take_call(&mut self, id: String, at: i64, part: &Value) {
        let call = global_id(self.read.session.as_deref().unwrap_or_default(), string(part, "callID"));
        let call = if self.call_ids.insert(call.clone()) { call } else { id.clone() };
        let (contents, folder) = parts::call(part, self.read.folder.as_deref().unwrap_or_default());
        let header = Header { call: Some(call), ..self.header(id, at, EventKind::Tool) };
        self.read.ready.extend(sightings::of(header, contents, &folder));
    }

    fn take_answer(&mut self, message: &Value, parts: Vec<(String, i64, Value)>) {
        let kind = if message["summary"] == true { EventKind::Compaction } else { EventKind::Reply };
        // Only a subagent's last words are kept, as its report.
        let is_kept = !self.is_subagent || kind == EventKind::Reply && message["finish"] == "stop";
        for (id, at, part) in parts {
            let is_whole = part["time"]["end"].is_number() || message["time"]["completed"].is_number();
            match string(&part, "type") {
                "tool" => self.take_call(id, at, &part),
                "text" => {
                    let text = parts::written(&part).and_then(own_words).filter(|_| is_kept && is_whole);
                    text.into_iter().for_each(|text| self.say(id.clone(), at, kind, Content::of(text)));
                }
                other => self.read.unknown_records += usize::from(!SILENT.contains(&other)),
            }
        }
    }

    fn take(&mut self, (id, at, message): (String, i64, Value), parts: Vec<Row>) {
        let parts: Vec<_> = parts.into_iter().filter_map(|part| self.parsed(part)).collect();
        match string(&message, "role") {
            _ if message["time"]["created"].as_i64().unwrap_or(at) < self.created_at => {}
            "user" => self.take_prompt(id, at, &parts.into_iter().map(|(.., part)| part).collect::<Vec<_>>()),
            "assistant" => {
                self.take_answer(&message, parts);
                if message["error"]["name"] == "MessageAbortedError" && !self.is_subagent {
                    self.say(id, at, EventKind::Interrupt, Content::default());
                }
            }
            _ => self.read.unknown_records += 1,
        }
    }
}

impl Transcript for Session {
    fn advance(&mut self) -> io::Result<bool> {
        let (Some(message), Some(db)) = (self.messages.pop_front(), &self.db) else { return Ok(false) };
        let of_message = "SELECT id, time_created, data FROM part WHERE message_id = ?1 ORDER BY id";
        let parts = rows(db, of_message, [&message.0]).map_err(io::Error::other)?;
        if let Some(message) = self.parsed(message) {
            self.take(message, parts);
        }
        Ok(true)
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.read
    }
}
